"""What the plots share: figures, line styles, labels and legends."""

import textwrap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import takewhile
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

# Okabe and Ito's colours, which colour-blind readers tell apart, less the two palest.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#000000", "#CC79A7", "#E69F00")
DASHES = ("-", (0, (5, 2)), (0, (1, 1.3)), (0, (6, 1.5, 1, 1.5)))
MARKERS = ("o", "s", "^", "D", "v", "P", "X", "*")
GREY = "0.55"
SERIES = "rankroc-series"  # Starts the identifier of a line, by which later calls count them.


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
    style = {"color": COLOURS[k % len(COLOURS)], "linestyle": DASHES[dash], "gid": f"{SERIES}-{k}"}
    if markers:
        return style | {"marker": MARKERS[(k + turn // 2) % len(MARKERS)], "markersize": 4.5}
    if turn:
        marker = MARKERS[(turn - 1) % len(MARKERS)]
        return style | {"marker": marker, "markersize": 4.5, "markevery": (0.03 * dash, 0.14)}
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


def named(given: Any, kinds: Any, what: str) -> Iterator[tuple[Any, Any]]:
    """Yield (name or None, item) from one item, an iterable or a dict of them."""
    several = isinstance(given, Iterable) and not isinstance(given, kinds)
    items = given if several else [given]
    for name, item in given.items() if isinstance(given, Mapping) else ((None, x) for x in items):
        if not isinstance(item, kinds):
            raise TypeError(f"cannot plot a {type(item).__name__}; pass {what}")
        yield getattr(item, "name", None) if name is None else name, item


def caption(name: Any, facts: str) -> str:
    """Join a name and its figures, on one line if they fit."""
    if name is None:
        return facts
    words = plain(name)
    fits = len(words.rpartition("\n")[2] + facts.partition("\n")[0]) < 52
    return words + (": " if fits else ":\n") + facts


def finish(ax: Axes, corners: Sequence[Any], own_figure: bool) -> Axes:
    """Add a legend in the first corner where it hides no curve, or else beside the axes."""
    labels = ax.get_legend_handles_labels()[1]
    lines = sum(label.count("\n") + 1 for label in labels)
    if not labels:
        return ax
    for corner in corners:
        box = ax.legend(fontsize="small", handlelength=3, loc=corner).get_window_extent()
        paths = (line.get_transform().transform_path(line.get_path()) for line in series_on(ax))
        hides = any(path.intersects_bbox(box, filled=False) for path in paths)
        if box.height < ax.bbox.height / 2 and not hides:
            return ax
    legend = ax.legend(
        fontsize="small" if lines <= 24 else "x-small",
        handlelength=3,
        loc="center left",
        bbox_to_anchor=(1.02, 0.5),
        ncols=1 + lines // 46,
        frameon=False,
    )
    if own_figure and isinstance(figure := ax.figure, Figure):
        box = legend.get_window_extent()
        width, height = 5.3 + box.width / figure.dpi, max(5.0, 0.8 + box.height / figure.dpi)
        figure.set_layout_engine("none")
        figure.set_size_inches(width, height)
        ax.set_position((0.7 / width, 0.5 - 1.95 / height, 4.3 / width, 4.3 / height))
    return ax
