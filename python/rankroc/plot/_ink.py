"""Where a plot has drawn, so that legends and labels can keep clear of it."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PathCollection
from matplotlib.lines import Line2D
from matplotlib.path import Path
from matplotlib.text import Annotation, Text
from matplotlib.transforms import Bbox

from rankroc._types import Array

POINT_LABEL = "rankroc-point"
# In points: the gap that text keeps from a line, and the radius of a marked point.
CLEARANCE, RADIUS = 2.5, 4.0
MOST_TRIES = 3000  # Places for one label, before it takes the nearest that has no text.


def covers(ax: Axes, box: Bbox) -> bool:
    """Whether a box in pixels lies on any line, point, area, text or inset of the axes."""
    box = box.padded(CLEARANCE * ax.figure.dpi / 72)
    texts = [text for text in ax.texts if text.get_gid() != POINT_LABEL]
    return (
        any(path.intersects_bbox(box, filled=False) for path in _lines(ax.lines))
        or any(path.intersects_bbox(box, filled=filled) for path, filled in _shapes(ax))
        or any(box.overlaps(other.get_window_extent()) for other in (*texts, *ax.child_axes))
    )


def _lines(lines: Iterable[Line2D]) -> list[Path]:
    return [line.get_transform().transform_path(line.get_path()) for line in lines]


def _shapes(ax: Axes) -> Iterator[tuple[Path, bool]]:
    """Yield the outline of each patch and member of a collection, and whether it is an area."""
    for patch in ax.patches:
        yield patch.get_transform().transform_path(patch.get_path()), True
    for group in ax.collections:
        if isinstance(group, PathCollection):
            for centre in group.get_offset_transform().transform(group.get_offsets()):
                yield Path.circle(tuple(centre), RADIUS * ax.figure.dpi / 72), True
        else:
            for path in group.get_paths():
                filled = not isinstance(group, LineCollection)
                yield group.get_transform().transform_path(path), filled


def label_point(ax: Axes, words: str, x: float, y: float, colour: str, size: float) -> None:
    """Write beside a point. `place_point_labels` finds the place, once all is drawn."""
    ax.annotate(
        words,
        (x, y),
        (0, 0),
        textcoords="offset points",
        ha="center",
        va="center",
        size=size,
        gid=POINT_LABEL,
        in_layout=False,
        bbox={"facecolor": "white", "edgecolor": colour, "linewidth": 0.7, "pad": 1.5},
        arrowprops={
            "arrowstyle": "-",
            "color": colour,
            "linewidth": 0.7,
            "shrinkA": 0,
            "shrinkB": 3,
        },
    )


def place_point_labels(ax: Axes, curves: list[Line2D]) -> None:
    """Move each label to the nearest place that is clear of curves, points and other text."""
    labels = [t for t in ax.texts if isinstance(t, Annotation) and t.get_gid() == POINT_LABEL]
    if not labels:
        return
    point = ax.figure.dpi / 72
    # Points nearest the empty corner of a ROC plot go first, and leave the others a way past.
    labels.sort(key=lambda label: label.xy[1] - label.xy[0])
    anchors = ax.transData.transform([label.xy for label in labels])
    taken = [Bbox([centre, centre]).padded(RADIUS * point) for centre in anchors]
    taken += [legend.get_window_extent()] if (legend := ax.get_legend()) else []
    paths, inside = _lines(curves), ax.bbox
    steps = [np.arange(low, high, 3 * point) for low, high in inside.get_points().T]
    places = np.stack(np.meshgrid(*steps), axis=-1).reshape(-1, 2)
    clear: dict[tuple[float, float], bool] = {}
    sizes = [Text.get_window_extent(label).size for label in labels]
    half = np.max(sizes, axis=0) / 2 + CLEARANCE * point
    places = places[((places - half > inside.p0) & (places + half < inside.p1)).all(axis=1)]

    written: list[Bbox] = []
    leaders: list[Path] = []

    def is_clear(place: Array) -> bool:
        if (key := (place[0], place[1])) not in clear:
            box = Bbox([place - half, place + half])
            clear[key] = not any(path.intersects_bbox(box, filled=False) for path in paths)
        return clear[key]

    def is_untangled(anchor: Array, place: Array) -> bool:
        """Whether no line from a point to its label would run through another label."""
        box, own = Bbox([place - half, place + half]), Path([anchor, place])
        pairs = [(leader, box) for leader in leaders] + [(own, other) for other in written]
        return not any(line.intersects_bbox(text, filled=False) for line, text in pairs)

    for label, anchor in zip(labels, anchors, strict=True):
        for box in taken + written[-1:]:
            places = places[((places + half < box.p0) | (places - half > box.p1)).any(axis=1)]
        # Below and to the right is where a ROC curve leaves most space.
        nearest = places[np.argsort(np.hypot(*(places - anchor - [point, -point]).T))]
        label.set_visible(len(nearest) > 0)
        if not len(nearest):
            continue
        tried = nearest[:MOST_TRIES]
        best = filter(partial(is_untangled, anchor), filter(is_clear, tried))
        place = next(chain(best, filter(is_clear, tried), nearest))
        label.set_position(tuple((place - anchor) / point))
        written.append(Bbox([place - half, place + half]))
        leaders.append(Path([anchor, place]))
