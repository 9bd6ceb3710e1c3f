"""ROC and precision-recall curves."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from rankroc._analyses.curves.roc import Roc
from rankroc._analyses.marker.values import measure
from rankroc._inputs.options import choice, flag
from rankroc._inputs.samples import UNTYPED
from rankroc._inputs.thresholds import MOST_DIGITS
from rankroc._nesting import generator_from
from rankroc._results import text
from rankroc._results.crossings import Crossings
from rankroc._results.points import Band, OperatingPoints
from rankroc._results.smooth import SmoothRoc
from rankroc._statistics.definitions import AVERAGE_PRECISION, PartialAUC
from rankroc._types import Array, Seed
from rankroc.plot import _ink, _room
from rankroc.plot import _style as style
from rankroc.plot._thinning import corners, envelope

X_LABEL, Y_LABEL = "False positive rate (1 \N{MINUS SIGN} specificity)", "Sensitivity"
CURVES = "curves from rankroc.roc"
CORNERS = ("lower right", "upper left")
HATCHES = ("////", "....")


def roc(
    curves: Any,
    *,
    ax: Axes | None = None,
    interval: bool = True,
    confidence_level: float = 0.95,
    band: bool | str | Band = False,
    partial: PartialAUC | tuple[float, float] | None = None,
    thresholds: Any = None,
    rng: Seed = None,
) -> Axes:
    """Draw ROC curves, with their AUCs and intervals in the legend.

    A long curve is drawn from the points that can be seen, so 10^7 take no longer than 10^4.

    Parameters
    ----------
    curves
        One curve, empirical or smooth, or a list or dict of them.
    ax
        The axes. Curves added to the same axes get new styles.
    interval, confidence_level
        Whether the legend has each AUC's default interval, and the level of intervals and bands.
    band, rng
        True or "pointwise", "simultaneous", or the result of `Roc.band`; and the seed, which a band
        needs only with clusters, strata or sampling weights.
    partial
        A `PartialAUC`, or a range of false positive rates, whose area is shaded and reported.
    thresholds
        Scores to mark on each curve, "best" for Youden's optimum, or the result of `Roc.at`.

    Returns
    -------
    The axes.

    Examples
    --------
    >>> import rankroc, rankroc.plot
    >>> ax = rankroc.plot.roc({"a": rankroc.roc([0, 0, 1, 1], [1, 3, 2, 4])}, interval=False)
    >>> ax.get_legend().get_texts()[0].get_text()
    'a: AUC 0.750'
    """
    flag(interval, "interval")
    if isinstance(band, str):
        choice(band, "band", ("pointwise", "simultaneous"))
    elif not isinstance(band, Band):
        flag(band, "band")
    if partial is not None and not isinstance(partial, PartialAUC):
        partial = PartialAUC(fpr=partial)
    axes, generator = style.axes_for(ax), generator_from(rng)
    style.unit_square(axes, X_LABEL, Y_LABEL)
    empirical = 0
    for name, curve in style.named(curves, Roc | SmoothRoc, CURVES):
        look, facts = style.next_style(axes), f"AUC {curve.auc:.3f}"
        if isinstance(curve, SmoothRoc):
            label = style.caption(name, f"{facts} ({curve.method})")
            axes.plot(curve.fpr, curve.tpr, label=label, **look)
            continue
        if empirical and (isinstance(band, Band) or isinstance(thresholds, OperatingPoints)):
            raise ValueError("a given band or point belongs to one curve; plot the curves in turn")
        empirical += 1
        (fpr, tpr), sample = _visible(curve), curve._marker.cohort.sample
        # Weights of no stated type have no interval.
        if interval and (sample.weights is None or sample.weight_type != UNTYPED):
            estimate = curve.interval(confidence_level=confidence_level)
            # With folds the interval is of their mean, which is not the pooled curve's area.
            words = "AUC" if estimate.n_folds is None else "Mean AUC over folds"
            value = text.fixed(estimate.estimate, estimate.standard_error)
            facts = f"{words} {value} ({text.interval(estimate)})"
        if partial is not None:
            _shade(axes, fpr, tpr, partial, look["color"])
            area = measure(sample, partial)
            pooled = "" if curve._marker.cohort.design.folds is None else ", pooled"
            facts += f"\n{partial.name} {area:.3g}{pooled}"
        if isinstance(band, Band) or band:
            options: dict[str, Any] = {"confidence_level": confidence_level, "rng": generator}
            limits = (
                band if isinstance(band, Band) else curve.band(band == "simultaneous", **options)
            )
            _band(axes, limits, look)
        axes.plot(fpr, tpr, label=_caption(name, curve, facts), **look)
        if thresholds is not None:
            _mark(axes, curve, thresholds, look["color"])
    if not empirical and (band is not False or partial is not None or thresholds is not None):
        raise ValueError("band, partial and thresholds have no effect on a smooth curve")
    return style.finish(axes, CORNERS, ax is None)


def precision_recall(curves: Any, *, ax: Axes | None = None) -> Axes:
    """Draw precision against recall, in the steps whose area is the average precision.

    `curves` is one curve from `rankroc.roc`, or a list or dict of them. A grey line marks the
    prevalence, which is the precision of guessing.

    Returns
    -------
    The axes.

    Examples
    --------
    >>> import rankroc, rankroc.plot
    >>> ax = rankroc.plot.precision_recall(rankroc.roc([0, 0, 1, 1], [1, 3, 2, 4]))
    >>> ax.get_legend().get_texts()[0].get_text()
    'average precision 0.833'
    """
    axes = style.axes_for(ax)
    style.unit_square(axes, "Recall (sensitivity)", "Precision (PPV)", diagonal=False)
    for name, curve in style.named(curves, Roc, CURVES):
        false, true = curve._marker.points[min(1, len(curve._marker.points) - 1) :].T
        recall, precision = envelope(true / true[-1], true / (true + false))
        value = measure(curve._marker.cohort.sample, AVERAGE_PRECISION)
        axes.axhline(precision[-1], color="0.75", linewidth=0.8, zorder=1)
        axes.plot(
            np.append(0, recall),
            np.append(precision[0], precision),
            drawstyle="steps-pre",
            label=_caption(name, curve, f"average precision {value:.3f}"),
            **style.next_style(axes),
        )
    return style.finish(axes, ("lower left", "upper right"), ax is None)


def crossings(result: Crossings, *, ax: Axes | None = None) -> Axes:
    """Draw two curves from `rankroc.crossings`, and hatch the regions in which each one leads.

    A region in which the lead is significant is also tinted.

    Returns
    -------
    The axes.
    """
    if not isinstance(result, Crossings):
        raise TypeError("pass the result of rankroc.crossings")
    axes = style.axes_for(ax)
    style.unit_square(axes, X_LABEL, Y_LABEL)
    names, colours, outlines = {}, {}, []
    for key, curve in zip("ab", result.curves, strict=True):
        names[key], look = key if curve.name is None else curve.name, style.next_style(axes)
        colours[key] = look["color"]
        outlines.append(_visible(curve))
        axes.plot(*outlines[-1], label=_caption(names[key], curve, f"AUC {curve.auc:.3f}"), **look)
    # A region lies between two rays from the corner (1, 0), so it is cut out by angle.
    angles = [np.arctan2(tpr, 1 - fpr) for fpr, tpr in outlines]
    step, labelled = np.pi / 2 / len(result.sectors), set()
    for leader, significant, low, high in zip(
        result.regions.leader, result.regions.significant, *_sector_ranges(result), strict=True
    ):
        first, second = (
            _between_rays(*outline, own, low * step, high * step)
            for outline, own in zip(outlines, angles, strict=True)
        )
        label = f"{style.plain(names[leader])} leads{', significantly' * bool(significant)}"
        axes.fill(
            *np.concatenate([first, second[:, ::-1]], axis=1),
            facecolor=(colours[leader], 0.35 * significant),
            edgecolor=colours[leader],
            hatch=HATCHES[leader == "b"],
            linewidth=0,
            label=None if label in labelled else label,
        )
        labelled.add(label)
    return style.finish(axes, CORNERS, ax is None)


def _sector_ranges(result: Crossings) -> tuple[Array, Array]:
    """Return the first sector of each region, and the one after its last."""
    uneven = np.flatnonzero(abs(result.sectors.difference) > 0)
    signs = np.sign(result.sectors.difference[uneven])
    return uneven[np.diff(signs, prepend=0) != 0], uneven[np.diff(signs, append=0) != 0] + 1


def _between_rays(fpr: Array, tpr: Array, angles: Array, low: float, high: float) -> Array:
    def meeting(angle: float) -> list[float]:
        across = tpr * np.cos(angle) - (1 - fpr) * np.sin(angle)
        return [float(np.interp(0, across, rate)) for rate in (fpr, tpr)]

    inside = (angles > low) & (angles < high)
    return np.column_stack([meeting(low), np.array([fpr[inside], tpr[inside]]), meeting(high)])


def _visible(curve: Roc) -> tuple[Array, Array]:
    fpr, tpr = (curve._marker.points[corners(curve._marker.points)] / curve._marker.points[-1]).T
    return fpr, tpr


def _shade(ax: Axes, fpr: Array, tpr: Array, partial: PartialAUC, colour: str) -> None:
    along, across = (tpr, fpr) if partial.fpr is None else (fpr, tpr)
    low, high = partial.fpr or partial.tpr or (0, 1)
    inside = (along >= low) & (along <= high)
    places = np.r_[low, along[inside], high]
    heights = np.r_[np.interp(low, along, across), across[inside], np.interp(high, along, across)]
    fill: Any = ax.fill_betweenx if partial.fpr is None else ax.fill_between
    fill(places, heights, float(partial.fpr is None), color=colour, alpha=0.2, linewidth=0)


def _band(ax: Axes, band: Band, look: dict[str, Any]) -> None:
    order = band.fpr.argsort()
    fpr, low, high = band.fpr[order], band.low[order], band.high[order]
    ax.fill_between(fpr, low, high, color=look["color"], alpha=0.13, linewidth=0)
    for edge in (low, high):
        ax.plot(fpr, edge, color=look["color"], linestyle=look["linestyle"], linewidth=0.5)


def _caption(name: Any, curve: Roc, facts: str) -> str:
    """Name a curve, with any horizon, before its figures."""
    if curve.horizon is not None:
        (name,) = style.curve_titles(name, None, curve.horizon, 1)
    return style.caption(name, facts)


def _mark(ax: Axes, curve: Roc, thresholds: Any, colour: str) -> None:
    best = isinstance(thresholds, str) and thresholds == "best"
    are_points = best or isinstance(thresholds, OperatingPoints)
    points = curve.best() if best else thresholds if are_points else curve.at(threshold=thresholds)
    columns = points.to_dict()
    fpr, tpr = 1 - columns["specificity"], columns["sensitivity"]
    ax.scatter(fpr, tpr, 30, "white", edgecolors=colour, linewidths=1.5, zorder=4)
    size = _room.type_size(ax, "x-small" if _room.is_narrow(ax) else "small")
    # Of tied optima only the middle one is labelled.
    for k in [len(fpr) // 2] if best else range(len(fpr)):
        if columns["threshold"][k] == columns["threshold"][k]:
            words = points._threshold_text(k, 3 if are_points else MOST_DIGITS)
            _ink.label_point(ax, style.plain(words), fpr[k], tpr[k], colour, size)
