"""Forest plots, and the matrix of all pairs."""

import math
import textwrap
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap

from rankroc._inputs.options import flag, proportion
from rankroc._inputs.survival import time_in_words
from rankroc._results import text
from rankroc._results.comparisons import Comparison
from rankroc._results.estimates import Estimate
from rankroc._results.groups import GroupAucs
from rankroc._results.many import MultipleComparison
from rankroc.plot import _room
from rankroc.plot import _style as style

MOST_ROWS = 500
MOST_WRITTEN = 10  # The largest matrix whose cells hold numbers.
NUMBER_WIDTH = 0.36  # The inches that a cell needs to hold a number.
MINUS = "\N{MINUS SIGN}"


def forest(results: Any, *, ax: Axes | None = None, differences: bool = False) -> Axes:
    """Draw estimates or differences with their intervals, one to a row.

    Parameters
    ----------
    results
        The result of `compare_all`; that of `auc_by_group` with intervals, to which each model's
        pooled AUC is added as a diamond; or an `Estimate` or `Comparison`, of one vector or a
        batch, or a list or dict of those. At most 500 rows.
    ax
        The axes.
    differences
        For `compare_all`, draw the differences of all pairs in place of the AUCs.

    Returns
    -------
    The axes.

    Examples
    --------
    >>> import rankroc, rankroc.plot
    >>> result = rankroc.auc_interval([0, 0, 1, 1], {"a": [1, 3, 2, 4], "b": [1, 4, 2, 3]})
    >>> [label.get_text() for label in rankroc.plot.forest(result).get_yticklabels()]
    ['a', 'b']
    """
    differences = flag(differences, "differences")
    pooled: list[int] = []
    if isinstance(results, MultipleComparison):
        rows, title, reference = _rows_of_many(results, differences)
    elif isinstance(results, GroupAucs):
        (rows, title, pooled), reference = _rows_of_groups(results, differences), 0.5
    else:
        rows, title, reference = _rows_of_each(results, differences)
    _refuse_too_many(len(rows))
    names, values, errors, lows, highs = zip(*rows, strict=True)
    labels = style.distinct(names, 56, 2)
    widest = max(len(line) for label in labels for line in label.split("\n"))
    axes = style.axes_for(ax, 6.2 + 0.06 * widest, _height(labels))
    places = np.arange(len(rows))
    if reference is not None:
        axes.axvline(reference, color=style.GREY, linewidth=0.8, linestyle="--", zorder=1)
    colours = [style.COLOURS[3 if k in pooled else 0] for k in range(len(rows))]
    axes.hlines(places, lows, highs, colours)
    others = np.delete(places, pooled)
    axes.plot(np.take(values, others), others, "s", color=style.COLOURS[0], markersize=5)
    if pooled:
        axes.plot(np.take(values, pooled), pooled, "D", color=style.COLOURS[3], markersize=5.5)
    figures = list(map(_figures, values, errors, lows, highs))
    size = _room.type_size(axes, "x-small" if _room.is_narrow(axes) else "small")
    right = axes.secondary_yaxis("right")
    right.set_ticks(places, [words.replace("-", MINUS) for words in figures], size=size)
    right.tick_params(length=0)
    right.spines[:].set_visible(False)
    free = _room.inches(axes) - _room.text_width(figures, size)
    style.label_rows(axes, names, max(0.4 * free, free - 2.5), 0.13)
    axes.set_xlabel(textwrap.fill(title, _room.letters(free, _room.type_size(axes, "medium"))))
    return style.finish(axes)


def _figures(value: float, error: float, low: float, high: float) -> str:
    if value != value:
        return "undefined"
    spelt = [text.fixed(float(x), error) for x in (value, low, high)]
    return f"{spelt[0]} (no interval)" if low != low else "{} ({} to {})".format(*spelt)


def _height(labels: list[str]) -> float:
    """Return the inches that rows with these labels need."""
    return 0.9 + len(labels) * (0.08 + 0.14 * max(label.count("\n") + 1 for label in labels))


def _rows_of_many(
    result: MultipleComparison, differences: bool
) -> tuple[list[Any], str, float | None]:
    table = result.pairs if differences else result.summary
    _refuse_too_many(len(table))
    names = (
        [f"{a} {MINUS} {b}" for a, b in zip(table["first"], table["second"], strict=True)]
        if differences
        else result.names
    )
    is_auc = result.name == "AUC"
    values = "difference" if differences else "auc" if is_auc else "estimate"
    keys = (values, "standard_error", "low", "high")
    title = f"{'Difference in ' * differences}{style.plain(result.name, 70)}"
    rows = list(zip(names, *(table[key] for key in keys), strict=True))
    level = text.level(result.confidence_level, "two-sided")
    return rows, f"{title} ({level})", 0 if differences else 0.5 if is_auc else None


def _rows_of_groups(result: GroupAucs, differences: bool) -> tuple[list[Any], str, list[int]]:
    """List each model's groups and then its pooled AUC. Also return where the pooled rows are."""
    if differences:
        raise ValueError("groups have no differences; pass the result of compare_all")
    if result.confidence_level is None:
        raise ValueError("these groups have no intervals; pass auc_by_group intervals=True")
    keys = list(result.key_columns.values())
    count, models = len(keys[0]), math.prod(result._shape())
    if not count * models:
        raise ValueError("there is nothing to plot; pass some groups and some scores")
    _refuse_too_many((count + 1) * models)
    columns, pooled = result.to_dict(), result.pooled().to_dict()
    names = [*(", ".join(map(str, key)) for key in zip(*keys, strict=True)), "Pooled by pairs"]
    rows: list[Any] = []
    for k in range(models):
        prefix = f"{columns['name'][k * count]}: " if models > 1 else ""
        numbers = (
            [*columns[key][k * count : (k + 1) * count], pooled[own][k]]
            for key, own in zip(GroupAucs.shown, Estimate.shown, strict=False)
        )
        rows += zip((prefix + name for name in names), *numbers, strict=True)
    title = f"AUC ({text.level(result.confidence_level, 'two-sided')})"
    return rows, title, list(range(count, len(rows), count + 1))


def _rows_of_each(results: Any, differences: bool) -> tuple[list[Any], str, float | None]:
    rows: list[Any] = []
    titles, reference = set(), None
    what = "the result of compare_all or auc_by_group, or estimates or comparisons"
    for key, result in style.named(results, Estimate | Comparison, what):
        compared, columns = isinstance(result, Comparison), result.to_dict()
        if differences and not compared:
            raise ValueError("estimates have no differences; pass the result of compare_all")
        values = columns["difference" if compared else "estimate"]
        _refuse_too_many(len(rows) + len(values))
        names = columns.get("name", range(len(rows) + 1, len(rows) + 1 + len(values)))
        if "horizon" in columns:
            times = [f"horizon {time_in_words(horizon)}" for horizon in columns["horizon"]]
            named = "name" in columns or len(times) > len(result.horizon)
            names = list(map("{}, {}".format, names, times)) if named else times
        if isinstance(results, Mapping):
            names = [key] if len(values) == 1 else [f"{key}: {name}" for name in names]
        rows += zip(names, values, *(columns[k] for k in Estimate.shown[1:]), strict=True)
        level = text.level(result.confidence_level, result.alternative)
        titles.add(f"{'Difference in ' * compared}{style.plain(result.name, 70)} ({level})")
        reference = 0 if compared else 0.5 if result.name == "AUC" else None
    if not rows:
        raise ValueError(f"there is nothing to plot; pass {what}")
    return (rows, titles.pop(), reference) if len(titles) == 1 else (rows, "Estimate", None)


def _refuse_too_many(rows: int) -> None:
    if rows > MOST_ROWS:
        raise ValueError(f"the plot would have {rows:,} rows; the limit is {MOST_ROWS}")


def pairs(
    result: MultipleComparison, *, ax: Axes | None = None, alpha: float | None = None
) -> Axes:
    """Draw the matrix of all pairs from `compare_all`, with the significant ones dark.

    Up to ten classifiers, the cells above the diagonal hold the row's AUC less the column's, and
    those below it the adjusted p-value. With more, or in cells too small for numbers, a triangle
    points up where the row is better. `alpha` is by default 1 less the confidence level. It takes
    at most 500 classifiers.

    Returns
    -------
    The axes.
    """
    if not isinstance(result, MultipleComparison):
        raise TypeError("pass the result of rankroc.compare_all")
    alpha = 1 - result.confidence_level if alpha is None else proportion(alpha, "alpha")
    count = len(result.names)
    _refuse_too_many(count)
    significant, gaps = result.adjusted_pvalues < alpha, result.estimate[:, None] - result.estimate
    written = count <= MOST_WRITTEN
    side = min(40, max(3.2, (0.52 if written else 0.17) * count))
    axes = style.axes_for(ax, side + 3.2, side + 1)
    size = _room.type_size(axes, "small" if written and not _room.is_narrow(axes) else "x-small")
    labels, cell = _matrix_labels(axes, result.names, size)
    written &= cell >= NUMBER_WIDTH
    number_size = min(_room.type_size(axes, "small" if cell > 0.5 else "x-small"), 17 * cell)
    shades = ListedColormap(["white", "0.92", style.COLOURS[0]])
    cells = np.where(np.eye(count, dtype=bool), 0, 1 + significant)
    edges = np.arange(count + 1) - 0.5
    axes.pcolormesh(edges, edges, cells, cmap=shades, vmin=0, vmax=2, edgecolors="white", lw=0.5)
    for i, j in np.ndindex(count * written, count):
        p = result.adjusted_pvalues[i, j]
        words = f"{gaps[i, j]:+.3f}".replace("-", MINUS) if i < j else f"{p:.3f}"
        words = "<0.001" if i > j and p < 0.001 else words.replace("nan", "n/a")
        ink = "white" if significant[i, j] else "black"
        axes.text(j, i, words * (i != j), ha="center", va="center", color=ink, size=number_size)
    for marker, side_of in (("^", gaps > 0), ("v", gaps < 0)) * (not written):
        rows, columns = np.nonzero(significant & side_of)
        axes.scatter(columns, rows, min(25, (40 * cell) ** 2), "white", marker=marker, linewidths=0)
    # Where the cells are smaller than the type, only some rows and columns are named.
    size = min(size, max(5.0, 60 * cell))
    rows = np.arange(0, count, math.ceil(size / (65 * cell)))
    columns = np.arange(0, count, math.ceil(_room.LETTER * size * (len(str(count)) + 0.5) / cell))
    axes.set_yticks(rows, [labels[k] for k in rows])
    axes.set_xticks(columns, [str(k + 1) for k in columns])
    key = (
        f"Above: row {MINUS} column. Below: p-value."
        if written
        else "▲ row better, ▼ column better."
    )
    legend = f"{key}\nDark: p < {alpha:.3g} (adjustment: {result.adjust})"
    axes.set_xlabel(legend, size=_room.type_size(axes, "small"), loc="right")
    axes.tick_params(length=0, labelsize=size)
    axes.spines[:].set_visible(False)
    axes.set(ylim=(count - 0.5, -0.5), aspect="equal")
    _room.spread(axes)
    return style.finish(axes)


def _matrix_labels(ax: Axes, names: Sequence[Any], size: float) -> tuple[list[str], float]:
    """Return the numbered names of the rows, and the inches that they leave for each cell."""
    width, height = np.array(_room.room_of(ax).size) / ax.figure.dpi
    name_width = min(0.36 * width, 34 * _room.LETTER * size)
    cell = min(width - name_width - 0.3, height - 0.75) / len(names)
    short = style.fitted(names, name_width, size, int(np.clip(cell * 72 / (1.25 * size), 1, 3)))
    labels = [f"{name} [{k}]" for k, name in enumerate(short, 1)]
    side = min(width - _room.text_width(labels, size) - 0.1, height - 0.75)
    return labels, max(side, 0.3) / len(names)
