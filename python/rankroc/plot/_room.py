"""The part of a figure that one plot may fill, and how the plot is kept within it."""

from collections.abc import Iterable
from itertools import pairwise

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.gridspec import GridSpec
from matplotlib.layout_engine import ConstrainedLayoutEngine, TightLayoutEngine
from matplotlib.textpath import text_to_path
from matplotlib.ticker import AutoLocator
from matplotlib.transforms import Bbox

from rankroc._types import Array

# Lengths are in inches, and sizes of type in points.
NARROW, MARGIN = 4.5, 0.04
NARROW_SIZES = {"large": 9.0, "medium": 8.0, "small": 7.0, "x-small": 6.0}
LETTER = 0.6 / 72  # The width of a typical letter, for each point of its size.
PASSES = 8
TITLE = 0.2  # Left free above a plot, since the user may yet add a title.
# Text is measured at the figure's resolution. At another it may take up this share more.
SLACK = 0.07


def room_of(ax: Axes) -> Bbox:
    """Return the axes' cell of the figure in pixels, up to halfway to its neighbours."""
    figure, spec = ax.figure, ax.get_subplotspec()
    room = figure.bbox.frozen().get_points()
    if spec is not None and spec.get_topmost_subplotspec() is spec:
        grid = spec.get_gridspec()
        across = np.cumsum(np.append(0, grid.get_width_ratios()))
        down = np.cumsum(np.append(0, grid.get_height_ratios()))
        x = across[[spec.colspan.start, spec.colspan.stop]] / across[-1]
        y = 1 - down[[spec.rowspan.stop, spec.rowspan.start]] / down[-1]
        room = figure.bbox.p0 + np.column_stack([x, y]) * figure.bbox.size
    elif not is_alone(ax):  # Placed by hand among others: it has its box and the usual margins.
        box = ax.get_position(original=True).transformed(figure.transSubfigure).get_points()
        room = np.clip(box + figure.dpi * np.array([[-0.6, -0.55], [0.1, 0.3]]), *room)
    return Bbox(room).padded(-MARGIN * figure.dpi)


def inches(ax: Axes) -> float:
    """Return the width of the room."""
    return float(room_of(ax).width / ax.figure.dpi)


def is_narrow(ax: Axes) -> bool:
    """Whether the room is about one column of a journal."""
    return inches(ax) < NARROW


def is_alone(ax: Axes) -> bool:
    """Whether the figure has no other plot."""
    return isinstance(ax.figure, Figure) and ax.figure.axes == [ax]


def type_size(ax: Axes, name: str) -> float:
    """Return one of matplotlib's named sizes, made smaller in a narrow room."""
    size = FontProperties(size=name).get_size_in_points()
    return min(size, NARROW_SIZES[name]) if is_narrow(ax) else size


def letters(width: float, size: float) -> int:
    """Return about how many letters fit in a width."""
    return max(8, int(width / (LETTER * size)))


def text_width(labels: Iterable[str], size: float) -> float:
    """Return the width of the longest line in some labels."""
    font, lines = FontProperties(size=size), "\n".join(labels).splitlines()
    widths = (text_to_path.get_text_width_height_descent(x, font, False)[0] for x in lines)
    return 1.04 * max(widths, default=0) / 72  # On a screen, hinting widens letters.


def shrink_type(ax: Axes) -> None:
    """Set the title, labels and ticks in a journal's sizes, if the room is narrow."""
    if not is_narrow(ax):
        return
    for words, name in (
        (ax.title, "large"),
        (ax.xaxis.label, "medium"),
        (ax.yaxis.label, "medium"),
    ):
        words.set_fontsize(min(float(words.get_fontsize()), NARROW_SIZES[name]))
    for axis in (ax.xaxis, ax.yaxis):
        size = float(axis.get_major_ticks(1)[0].label1.get_fontsize())
        axis.set_tick_params(labelsize=min(size, NARROW_SIZES["small"]))
        axis.get_offset_text().set_fontsize(min(size, NARROW_SIZES["small"]))


def grow(ax: Axes, wider: float, taller: float) -> None:
    """Add inches to the figure of a plot that is alone in it."""
    if is_alone(ax) and isinstance(ax.figure, Figure) and max(wider, taller) > 0:
        ax.figure.set_size_inches(ax.figure.get_size_inches() + np.maximum([wider, taller], 0))


def fit(ax: Axes) -> None:
    """Lay the axes out so that their labels and legend lie within the room, and ticks apart."""
    figure = ax.figure.figure
    engine = figure.get_layout_engine()
    automatic = isinstance(engine, ConstrainedLayoutEngine | TightLayoutEngine)
    # An engine shares the figure out in its own way.
    room = figure.bbox if automatic else room_of(ax)
    for _ in range(PASSES):
        if engine is not None and automatic:
            engine.execute(figure)
        extent = ax.get_tightbbox()
        assert extent is not None
        slack = 0 if automatic else SLACK * np.abs(extent.get_points() - ax.bbox.get_points())
        excess = np.maximum(np.array([room.p0 - extent.p0, extent.p1 - room.p1]) + slack, 0)
        if not _thin_ticks(ax) and excess.max() < 1:
            return
        if automatic:
            continue
        if _is_plain_panel(ax):
            _tighten(ax)
            room = figure.bbox
        else:
            _move_sides(ax, ax.bbox.get_points() + excess * [[1], [-1]], excess > 0)


def spread(ax: Axes) -> None:
    """Let axes that must make way for text start from the whole of their room."""
    if _is_plain_panel(ax):
        _tighten(ax)
    elif ax.get_subplotspec() is not None:
        title = 0 if ax.get_title() else TITLE * ax.figure.dpi
        _move_sides(ax, room_of(ax).get_points() - [[0, 0], [0, title]], np.full((2, 2), True))


def _is_plain_panel(ax: Axes) -> bool:
    """Whether the axes are one of several that only the figure's margins place."""
    figure = ax.figure
    if is_alone(ax) or not isinstance(figure, Figure) or figure.get_layout_engine() is not None:
        return False
    specs = [other.get_subplotspec() for other in figure.axes]
    grids = [spec and spec.get_topmost_subplotspec().get_gridspec() for spec in specs]
    return ax in figure.axes and all(
        isinstance(grid, GridSpec) and not grid.locally_modified_subplot_params() for grid in grids
    )


def _tighten(ax: Axes) -> None:
    """Move all panels together: one moved alone would mislead the user's own tight_layout()."""
    TightLayoutEngine().execute(ax.figure.figure)


def _move_sides(ax: Axes, sides: Array, moved: Array) -> None:
    to_pixels, in_layout = ax.figure.transSubfigure, ax.get_in_layout()
    box = np.where(moved, sides, ax.get_position(original=True).transformed(to_pixels).get_points())
    if (box[1] - box[0]).min() < 0.3 * ax.figure.dpi:
        return
    place, spec = Bbox(box).transformed(to_pixels.inverted()), ax.get_subplotspec()
    if is_alone(ax) and spec and spec.get_geometry()[:2] == (1, 1):
        # A later tight_layout() starts from the figure's margins.
        ax.figure.subplotpars.update(*place.extents)
    ax.set_position(place)
    ax.set_in_layout(in_layout)


def _thin_ticks(ax: Axes) -> bool:
    """Take fewer ticks along x if their labels touch, and say whether they did."""
    locator, (low, high) = ax.xaxis.get_major_locator(), sorted(ax.get_xlim())
    if not isinstance(locator, AutoLocator):
        return False
    shown = [label for label in ax.get_xticklabels() if low <= label.get_position()[0] <= high]
    boxes = [label.get_window_extent().padded(ax.figure.dpi / 50) for label in shown]
    crowded = len(boxes) > 2 and any(a.overlaps(b) for a, b in pairwise(boxes))
    if crowded:
        locator.set_params(nbins=len(boxes) - 2)
    return crowded
