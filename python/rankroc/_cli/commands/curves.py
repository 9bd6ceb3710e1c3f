"""The curves of `rankroc compare`, for labels or at one horizon: their areas and their plots."""

import math
from argparse import Namespace
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

import rankroc
from rankroc._cli.commands.compare_methods import METHODS, keywords
from rankroc._cli.commands.design import count_clusters, design_of, subpopulation
from rankroc._cli.commands.outcomes import (
    EVERY_ROW,
    Outcomes,
    Rows,
    known,
    outcomes,
    require_both_classes,
    require_follow_up,
    truth,
)
from rankroc._cli.commands.pairs import like_with_like
from rankroc._cli.commands.summary import rules, summary_of_one, with_intervals
from rankroc._cli.commands.wording import level_of
from rankroc._cli.output.findings import Figures, in_panels
from rankroc._cli.reading.dataset import Dataset
from rankroc._types import Array, Data, Direction

MOST_DIFFERENCES = 28  # More are left to the matrix.
MOST_MARKED = 3  # The cut-offs' labels would hide more curves.
Curves = dict[str, Callable[[], rankroc.Roc]]


def folds_of(data: Dataset, y: Outcomes, rows: Rows) -> Array | None:
    """Put incomplete rows in a fold that has complete ones, so that they make no empty fold."""
    if data.folds is None:
        return None
    folds, incomplete = data.folds[rows], np.ma.getmaskarray(y[rows])
    positives, negatives = (set(folds[(y[rows] == k).filled(False)].tolist()) for k in (1, 0))
    if data.times is not None:  # Those who have the event later are controls too.
        negatives |= positives
    if positives != negatives or len(positives) < 2:
        raise ValueError(
            f"--folds needs two or more folds in {data.columns['folds']!r}, each with both "
            "classes; cross-validate with folds that are stratified by class"
        )
    return np.where(incomplete, folds[incomplete.argmin()], folds)


def complete_outcomes(data: Dataset) -> Outcomes:
    """Mask the rows that lack anything, so that every table and plot is of the same subjects."""
    y = outcomes(data)
    for values in data.scores.values():
        y.mask |= values != values
    if data.groups is not None:
        y.mask |= data.groups.codes < 0
    if data.weights is not None:
        y.mask |= np.isnan(data.weights)
    if data.times is None:
        require_both_classes(y, data.weights, "the complete rows have", "an AUC needs both classes")
    else:
        require_follow_up(data, y, EVERY_ROW, "in the complete rows")
    return y


def group_rows(data: Dataset, y: Outcomes) -> dict[str, Rows]:
    """Return the rows of each group. Without groups there is one, which has no name."""
    if data.groups is None:
        return {"": EVERY_ROW}
    codes, levels = data.groups
    _, *members = np.split(codes.argsort(kind="stable"), np.bincount(codes + 1).cumsum()[:-1])
    for level, rows in zip(levels, members, strict=True):
        group = f"the group {level!r} of {data.columns['by']!r}"
        if data.times is None:
            weights = None if data.weights is None else data.weights[rows]
            remedy = "an AUC needs both classes, so merge the group with another"
            require_both_classes(y[rows], weights, f"{group} has", remedy)
        else:
            require_follow_up(data, y, rows, f"in {group}")
    return dict(zip(levels, members, strict=True))


def marker_in(
    data: Dataset, y: Outcomes, score: str, rows: Rows
) -> tuple[Data, Array, dict[str, Any]]:
    """Return the library's outcomes, scores and keywords for one marker in one group."""
    if isinstance(rows, slice):
        design = design_of(data)
    elif data.strata is None:
        # Row numbers pair the classifiers within a group, and nothing across groups.
        design = design_of(data, rows) | {"ids": rows}
    else:
        design, rows = subpopulation(data, rows), EVERY_ROW
    design["folds"] = folds_of(data, y, rows)
    design |= {"direction": "lower" if score in data.lower else "higher", "nan_policy": "omit"}
    return truth(data, y, rows), known(data, y)[score][rows], design


def curves_of(data: Dataset, y: Outcomes, members: dict[str, Rows]) -> Curves:
    """Say how to make each curve. They are made when needed, as each is larger than its column."""

    def curve(score: str, rows: Rows, name: str) -> rankroc.Roc:
        outcome, scores, design = marker_in(data, y, score, rows)
        return rankroc.roc(outcome, scores, name=name, **design)

    curves: Curves = {}
    for score in data.scores:
        for level, rows in members.items():
            name = score if data.groups is None else f"{score} ({level})"
            if name in curves:
                raise ValueError(f"two curves would be named {name!r}; rename a column")
            curves[name] = partial(curve, score, rows, name)
    return curves


def compare_curves(
    data: Dataset, y: Outcomes, curves: Curves, options: Namespace, **more: Any
) -> rankroc.MultipleComparison:
    """Compare all pairs. Without groups the curves are not made, and any statistic will do."""
    named = keywords(METHODS[options.method].comparison, options.seed) | more
    named |= {"adjust": options.adjust, "confidence_level": 1 - options.alpha}
    if data.groups is not None:
        return rankroc.compare_all({name: make() for name, make in curves.items()}, **named)
    direction: dict[str, Direction] = dict.fromkeys(data.lower, "lower")
    return rankroc.compare_all(
        known(data, y),
        y_true=truth(data, y),
        direction=direction,
        **design_of(data),
        folds=folds_of(data, y, EVERY_ROW),
        nan_policy="omit",
        **named,
    )


def curve_figures(
    curves: Curves,
    cutoffs: list[float],
    groups: int,
    options: Namespace,
    when: str = "",
) -> Figures:
    """Draw the curves, a few to a panel, and mark each finite cut-off."""
    from rankroc import plot

    rng, level = np.random.default_rng(options.seed), 1 - options.alpha
    by_default = METHODS[options.method].interval is None  # A legend has no other interval.
    panels = in_panels(list(curves), 3 if options.bands else 6, groups)
    cutoff_of = dict(zip(curves, cutoffs or [math.nan] * len(curves), strict=True))
    for k, names in enumerate(panels, 1):
        axes, marked = None, len(names) <= MOST_MARKED and bool(cutoffs)
        for name in names:
            curve, cutoff = curves[name](), cutoff_of[name]
            axes = plot.roc(
                curve,
                ax=axes,
                interval=by_default,
                confidence_level=level,
                band=options.bands,
                thresholds=curve.at(threshold=cutoff) if marked and math.isfinite(cutoff) else None,
                rng=rng,
            )
        assert axes is not None
        caption = f"ROC curves{when}{' with pointwise bands' * options.bands}"
        caption += f" ({k} of {len(panels)})" * (len(panels) > 1)
        yield caption + ". A labelled circle marks each cut-off" * marked, axes


def area_figures(
    result: rankroc.MultipleComparison | None, groups: int, options: Namespace
) -> Figures:
    """Draw the areas and their differences."""
    from rankroc import plot

    if result is not None:
        yield f"Areas under the curves, each with its {level_of(options)}", plot.forest(result)
        if len(result.pairs) <= MOST_DIFFERENCES and result.method != "venkatraman":
            yield (
                f"Differences between the areas, each with its unadjusted {level_of(options)}",
                plot.forest(result, differences=True),
            )
        if len(result.names) > 2 and groups in (1, len(result.names)):
            yield "All pairs", plot.pairs(result, alpha=options.alpha)


def areas_of(
    data: Dataset, y: Outcomes, members: dict[str, Rows], curves: Curves, options: Namespace
) -> tuple[rankroc.MultipleComparison | None, dict[str, Any]]:
    """Return the comparison of the curves, if there are several, and a row for each."""
    level = 1 - options.alpha
    named = keywords(METHODS[options.method].interval, options.seed)
    if len(curves) > 1:
        result = like_with_like(data, compare_curves(data, y, curves, options))
        if named["method"]:
            areas = [make().interval(confidence_level=level, **named) for make in curves.values()]
            result = with_intervals(result, areas)
        summary = result.summary.to_dict()
    elif options.method == "venkatraman":
        raise ValueError("--method venkatraman compares curves, and there is one; leave it out")
    else:
        (make,) = curves.values()
        result, summary = None, summary_of_one(make(), level, named)
    summary |= rules(data, summary["threshold"])
    if data.clusters is not None:
        counts = [count_clusters(data, y, rows) for rows in members.values()]
        summary["n_clusters"] = counts * len(data.scores)
    return result, summary
