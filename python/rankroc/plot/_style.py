"""What the plots share: figures, line styles, labels and legends."""

import re
import textwrap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import takewhile
from typing import Any

from matplotlib.axes import Axes
from matplotlib.legend import Legend
from matplotlib.lines import Line2D
from matplotlib.transforms import ScaledTranslation, blended_transform_factory

from rankroc._inputs.survival import each_horizon
from rankroc._results import text
from rankroc.plot import _ink, _room

# Okabe and Ito's colours, which colour-blind readers tell apart, less the two palest.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#000000", "#CC79A7", "#E69F00")
DASHES = ("-", (0, (5, 2)), (0, (1, 1.3)), (0, (6, 1.5, 1, 1.5)))
MARKERS = ("o", "s", "^", "D", "v", "P", "X", "*")
GREY = "0.55"
SERIES = "rankroc-series"  # Starts the identifier of a line, by which later calls count them.
LEAST_SIDE = 1.9  # The inches to which a legend may squeeze the axes.
LEGEND_GAP = 0.04
WIDE = 7.5  # Inches in which the longest names fit beside their rows.
MOST_LINES_BELOW = 16  # A longer legend goes beside a figure that is ours to widen.


def axes_for(ax: Axes | None, width: float = 5.2, height: float = 5.0) -> Axes:
    """Return the given axes, or those of a new figure."""
    if ax is not None:
        return ax
    from matplotlib import pyplot

    return pyplot.subplots(figsize=(width, height), layout="compressed")[1]


def unit_square(ax: Axes, x_label: str, y_label: str, diagonal: bool = True) -> None:
    """Set up axes of two rates, unless an earlier call has."""
    if series_on(ax):
        return
    if diagonal:
        ax.plot([0, 1], [0, 1], color="0.75", linewidth=0.8, zorder=1)
    ax.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02), xlabel=x_label, ylabel=y_label)
    ax.set_box_aspect(1)


def series_on(ax: Axes) -> list[Line2D]:
    """Return the series that this package has drawn."""
    return [line for line in ax.lines if (line.get_gid() or "").startswith(SERIES)]


def next_style(ax: Axes, markers: bool = False) -> dict[str, Any]:
    """Return a line style. The first 32 differ from each other without their colours."""
    k = len(series_on(ax))
    turn, dash = divmod(k, len(DASHES))
    style: dict[str, Any] = {
        "color": COLOURS[k % len(COLOURS)],
        "linestyle": DASHES[dash],
        "gid": f"{SERIES}-{k}",
    }
    if _room.is_narrow(ax):
        style["linewidth"] = 1.2
    size = 3.5 if _room.is_narrow(ax) else 4.5
    if markers:
        return style | {"marker": MARKERS[(k + turn // 2) % len(MARKERS)], "markersize": size}
    if turn:
        marker = MARKERS[(turn + dash) % len(MARKERS)]
        return style | {"marker": marker, "markersize": size, "markevery": (0.03 * dash, 0.14)}
    return style


def plain(name: Any, width: int = 44, lines: int = 3) -> str:
    """Wrap a name, and keep matplotlib from reading it as a formula or as a hidden label."""
    words = " ".join(str(name).split())
    wrapped = textwrap.wrap(words, width)
    if len(wrapped) > lines:  # Names often differ only at their end.
        head = wrapped[lines - 1][: width // 2 - 1]
        wrapped[lines - 1 :] = [f"{head}…{words[-(width // 2) :]}"]
    text = "\n".join(wrapped).replace("$", r"\$")
    return " " + text if text.startswith("_") else text


def distinct(names: Iterable[Any], width: int, lines: int) -> list[str]:
    """As `plain`. If that would make names alike, what all of them share is cut instead."""
    words = list(map(str, names))
    if len({plain(name, width, lines) for name in words}) < len(set(words)):
        for _ in ("start", "end"):
            shared = len(list(takewhile(lambda c: len(set(c)) == 1, zip(*words, strict=False)))) - 6
            words = [("…" + name[shared:] if shared > 0 else name)[::-1] for name in words]
    return [plain(name, width, lines) for name in words]


def fitted(names: Sequence[Any], width: float, size: float, lines: int) -> list[str]:
    """As `distinct`, in lines of at most `width` inches and 64 letters."""
    letters = min(64, _room.letters(1.2 * width, size))
    while True:
        labels = distinct(names, letters, lines)
        needed = _room.text_width(labels, size)
        if needed <= width or letters <= 8:
            return labels
        letters = max(8, min(letters - 1, round(letters * width / needed)))


def named(given: Any, kinds: Any, what: str) -> Iterator[tuple[Any, Any]]:
    """Yield (name or None, item) from one item, an iterable or a dict of them."""
    several = isinstance(given, Iterable) and not isinstance(given, kinds)
    items = given if several else [given]
    for name, item in given.items() if isinstance(given, Mapping) else ((None, x) for x in items):
        if not isinstance(item, kinds):
            raise TypeError(f"cannot plot a {type(item).__name__}; pass {what}")
        yield getattr(item, "name", None) if name is None else name, item


def curve_titles(
    key: Any, names: Sequence[Any] | None, horizon: Any, count: int, first: int = 0
) -> list[str | None]:
    """Name a result's curves by its key, their names or else numbers, and their horizons."""
    horizons = each_horizon(horizon)
    each, titles = count // len(horizons), []
    for k in range(count):
        name = names[k] if names else first + k % each if each > 1 else None
        title = ": ".join(str(part) for part in (key, name) if part is not None)
        titles.append(", ".join(filter(None, [title, text.horizon(horizons[k // each])])) or None)
    return titles


def caption(name: Any, facts: str) -> str:
    """Join a name and its figures, on one line if they fit."""
    if name is None:
        return facts
    words = plain(name)
    fits = len(words.rpartition("\n")[2] + facts.partition("\n")[0]) < 52
    return words + (": " if fits else ":\n") + facts


def label_rows(ax: Axes, names: Sequence[Any], width: float, row_height: float) -> float:
    """Name the rows 0, 1, ... from the top, and make the figure tall enough for them.

    Names stand to the left if they fit in `width` inches, and else each above its row. A row
    needs `row_height` inches for what is drawn in it. Returns the share of a row that it may fill.
    """
    size = _room.type_size(ax, "small")
    beside = fitted(names, width, size, 2)
    above = _room.inches(ax) < WIDE and any("…" in label for label in beside)
    labels = fitted(names, _room.inches(ax) - 0.1, size, 3) if above else beside
    lines = max(label.count("\n") + 1 for label in labels)
    text_height = 1.25 * size / 72 * lines + (0.07 if above else 0.02)
    pitch = text_height + row_height if above else max(text_height, row_height)
    _room.grow(ax, 0, pitch * len(labels) + 0.75 - _room.room_of(ax).height / ax.figure.dpi)
    if above:
        lift = row_height / pitch / 2
        places = [k - lift for k in range(len(labels))]
        backing = {"facecolor": ax.get_facecolor(), "linewidth": 0, "pad": 0.5}
        ax.set_yticks(places, labels, ha="left", va="bottom", bbox=backing)
        ax.tick_params(axis="y", length=0, pad=0)
        ax.spines[["left", "top", "right"]].set_visible(False)
        ax.set_ylim(len(labels) - 1 + lift + 0.1, lift - 1.05)
    else:
        ax.set_yticks(range(len(labels)), labels)
        ax.set_ylim(len(labels) - 0.4, -0.6)
    ax.tick_params(axis="y", labelsize=size)
    _room.spread(ax)
    return 0.8 * row_height / pitch if above else 0.7


def finish(ax: Axes, corners: Sequence[Any] = (), own_figure: bool = False) -> Axes:
    """Lay out a plot, once all is drawn, so that no text covers data or leaves its room.

    The legend takes the first of `corners` in which it covers nothing. Otherwise it goes below the
    axes, or beside them where that leaves them larger. A figure that is not our own keeps its
    width, and grows taller only if the axes would be too low to read.
    """
    if (earlier := ax.get_legend()) is not None:
        earlier.remove()
    _room.shrink_type(ax)
    _room.fit(ax)
    if ax.get_legend_handles_labels()[1] and not _legend_in_corner(ax, corners):
        _legend_outside(ax, own_figure)
        _room.fit(ax)
    _ink.place_point_labels(ax, series_on(ax))
    return ax


def _legend(ax: Axes, size: float, width: int | None = None, **options: Any) -> Legend:
    """Make the legend, with lines of at most `width` letters."""
    handles, labels = ax.get_legend_handles_labels()
    if width is not None:
        labels = [_rewrapped(label, width) for label in labels]
    options |= {"handlelength": 3, "handletextpad": 0.6, "labelspacing": 0.35, "columnspacing": 1.2}
    return ax.legend(handles, labels, fontsize=size, **options)


def _rewrapped(label: str, width: int) -> str:
    if re.search(r"(?<!\\)\$", label):  # The user's own formula.
        return label
    lines = label.replace(r"\$", "$").split("\n")
    return "\n".join(textwrap.fill(line, width) for line in lines).replace("$", r"\$")


def _legend_in_corner(ax: Axes, corners: Sequence[Any]) -> bool:
    """Put the legend in the first corner that is free, and say whether one is."""
    for corner in corners:
        box = _legend(ax, _room.type_size(ax, "small"), loc=corner).get_window_extent()
        if box.height > ax.bbox.height / 2 or box.width > 0.96 * ax.bbox.width:
            return False
        if not _ink.covers(ax, box):
            return True
    return False


def _legend_outside(ax: Axes, own_figure: bool) -> None:
    dpi, room = ax.figure.dpi, _room.room_of(ax)
    lines = sum(label.count("\n") + 1 for label in ax.get_legend_handles_labels()[1])
    size = _room.type_size(
        ax, "small" if lines <= (6 if _room.is_narrow(ax) else 24) else "x-small"
    )
    box = _legend(
        ax, size, loc="center left", bbox_to_anchor=(1, 0.5), ncols=1 + lines // 46, frameon=False
    ).get_window_extent()
    # How large a square each place leaves for the axes and their labels.
    beside = min(room.width - box.width, room.height) if box.height < ax.bbox.height else 0
    below = min(room.width, room.height - box.height)
    if lines <= MOST_LINES_BELOW if own_figure else beside < max(below, LEAST_SIDE * dpi):
        _legend_below(ax, size, own_figure)
        return
    if own_figure:
        _room.grow(ax, box.width / dpi, (box.height - ax.bbox.height) / dpi)
    ax.set_anchor("W")
    _room.spread(ax)


def _legend_below(ax: Axes, size: float, own_figure: bool) -> None:
    figure, room, labels = ax.figure, _room.room_of(ax), ax.xaxis.get_tightbbox()
    depth = (ax.bbox.y0 - labels.y0 if labels else 0) / figure.dpi + LEGEND_GAP
    under_labels = ax.transAxes + ScaledTranslation(0, -depth, figure.dpi_scale_trans)
    middle = (room.x0 + room.width / 2 - figure.bbox.x0) / figure.bbox.width
    options: dict[str, Any] = {
        "loc": "upper center",
        "bbox_to_anchor": (middle, 0),
        "bbox_transform": blended_transform_factory(figure.transSubfigure, under_labels),
        "frameon": False,
        "borderpad": 0,
        "borderaxespad": 0.2,
    }
    widest = room.width / (1 + _room.SLACK)
    box = _legend(ax, size, **options).get_window_extent()
    count = len(ax.get_legend_handles_labels()[1])
    if (columns := min(count, int(widest / (box.width + 1.2 * size * figure.dpi / 72)))) > 1:
        box = _legend(ax, size, ncols=columns, **options).get_window_extent()
    if box.width > widest:
        size = _room.type_size(ax, "x-small")
        for width in range(64, 11, -4):
            if (box := _legend(ax, size, width, **options).get_window_extent()).width <= widest:
                break
    height = (1 + _room.SLACK) * box.height / figure.dpi
    left = room.height / figure.dpi - height - depth - 0.25
    _room.grow(ax, 0, height if own_figure else LEAST_SIDE - left)
    ax.set_anchor("S")
    _room.spread(ax)
