"""What the plots share: figures, line styles, labels and legends."""

import textwrap
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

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


def series_on(ax: Axes) -> int:
    """Count the series that this package has drawn."""
    return sum((line.get_gid() or "").startswith(SERIES) for line in ax.lines)


def next_style(ax: Axes, markers: bool = False) -> dict[str, Any]:
    """Return a line style. The first 32 differ from each other without their colours."""
    k = series_on(ax)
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


def finish(ax: Axes, corner: str, own_figure: bool) -> Axes:
    """Add a legend in a corner, or beside the axes if it would hide the curves."""
    labels = ax.get_legend_handles_labels()[1]
    lines = sum(label.count("\n") + 1 for label in labels)
    options: dict[str, Any] = {"fontsize": "small", "handlelength": 3, "loc": corner}
    beside = lines > 7
    if beside:
        columns = 1 + lines // 46
        options |= {"loc": "center left", "bbox_to_anchor": (1.02, 0.5), "ncols": columns}
        options |= {"frameon": False, "fontsize": "small" if lines <= 24 else "x-small"}
    if labels:
        legend, figure = ax.legend(**options), ax.figure
        if beside and own_figure and isinstance(figure, Figure):
            box = legend.get_window_extent()
            width, height = 5.3 + box.width / figure.dpi, max(5.0, 0.3 + box.height / figure.dpi)
            figure.set_layout_engine("none")
            figure.set_size_inches(width, height)
            ax.set_position((0.7 / width, 0.5 - 1.95 / height, 4.3 / width, 4.3 / height))
    return ax
