"""`rankroc compare`."""

import math
from argparse import Namespace
from collections.abc import Callable
from functools import partial

import numpy as np

import rankroc
from rankroc._analyses.compare.all_pairs import MOST_CURVES
from rankroc._cli.commands.compare_methods import (
    METHODS,
    check_options,
    describe_draws,
    describe_intervals,
    describe_tests,
    keywords,
)
from rankroc._cli.commands.cutoffs import (
    cutoff_parts,
    describe_cutoffs,
    find_cutoffs,
    given_cutoffs,
)
from rankroc._cli.commands.design import count_clusters, design_facts, design_of, subpopulation
from rankroc._cli.commands.outcomes import Outcomes, outcomes, require_both_classes
from rankroc._cli.commands.pairs import joint_fields, joint_tests, like_with_like, pair_parts
from rankroc._cli.commands.summary import (
    auc_table,
    members_of,
    participants,
    rules,
    summary_of_one,
    with_intervals,
)
from rankroc._cli.commands.wording import describe_outcomes, level_of
from rankroc._cli.output.findings import Columns, Figures, Findings, in_panels, only
from rankroc._cli.output.report import MOST_REPORTED
from rankroc._cli.reading.dataset import Dataset, load
from rankroc._inference.choice import FOLD_METHOD
from rankroc._results import text
from rankroc._results.layout import Part
from rankroc._types import Array, Direction

MOST_DIFFERENCES = 28  # More are left to the matrix.
MOST_MARKED = 3  # The cut-offs' labels would hide more curves.
Rows = Array | slice
Curves = dict[str, Callable[[], rankroc.Roc]]


def compare(options: Namespace) -> Findings:
    """Compare classifiers, or groups of rows."""
    check_options(options)
    data = load(options)
    count = len(data.scores) * (1 if data.groups is None else len(data.groups.levels))
    limit = MOST_CURVES if options.report is None else MOST_REPORTED
    if count > limit:
        place = " in a report" * (options.report is not None)
        raise ValueError(
            f"there are {count:,} curves, and the limit{place} is {limit:,}; "
            "choose some with --scores, or screen them with rankroc rank"
        )
    given = given_cutoffs(data, options)
    y, level = _complete_outcomes(data), 1 - options.alpha
    members = _members(data, y)
    curves = _curves(data, y, members)
    named = keywords(METHODS[options.method].interval, options.seed)
    if count > 1:
        result = like_with_like(data, _compare_all(data, y, curves, options))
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
    at_cutoffs, spelt, resampled = find_cutoffs(data, curves, given, options)
    summary |= members_of(data, members) | at_cutoffs
    omitted = int(np.count_nonzero(data.counted(np.ma.getmaskarray(y))))
    left_out = [f"left out {omitted:,} of {len(y):,} rows as incomplete"] if omitted else []
    of_interval = named["method"] or ("shrunken-wilson" if data.folds is None else FOLD_METHOD)
    area = "Area under the ROC curve (AUC)" if data.folds is None else "Mean AUC over the folds"
    parts: list[Part] = [
        *participants(data, y),
        f"{area} with {level_of(options)} ({text.method(of_interval)})",
        auc_table(summary, level_of(options)),
    ]
    tables: dict[str, Columns] = {"summary": summary, "pairs": {}}
    joints: Columns = {}
    if result is not None:
        significant = result.pairs.adjusted_pvalue < options.alpha
        tables["pairs"] = result.pairs.to_dict() | {"significant": significant}
        joints = joint_tests(
            data, result, lambda names: _compare_all(data, y, only(curves, *names), options)
        )
        parts += pair_parts(data, result, tables["pairs"], joints, options)
    if data.groups is not None:
        tables["joint_by"] = joints
    paragraphs = [
        _describe_rows(data, omitted) + describe_intervals(data, options),
        [] if result is None else describe_tests(data, options, result, joints),
        [
            *describe_cutoffs(data, given, resampled, options),
            describe_draws(data, options, resampled),
        ],
    ]
    return Findings(
        "Comparison of ROC curves",
        "\n".join(" ".join(filter(None, sentences)) for sentences in paragraphs if sentences),
        parts + cutoff_parts(summary, spelt, options),
        tables,
        {"joint": None if result is None else joint_fields(result.joint)},
        only(vars(options), "alpha", "adjust", "prevalence")
        | {"interval_method": of_interval, "comparison_method": result and result.method}
        | {"n_rows": len(y), "n_omitted": omitted}
        | design_facts(data),
        partial(_figures, curves, summary["cutoff"], len(members), result, options),
        data.notes + left_out,
    )


def _folds_of(data: Dataset, y: Outcomes, rows: Rows) -> Array | None:
    """Put incomplete rows in a fold that has complete ones, so that they make no empty fold."""
    if data.folds is None:
        return None
    folds, incomplete = data.folds[rows], np.ma.getmaskarray(y[rows])
    positives, negatives = (set(folds[(y[rows] == k).filled(False)].tolist()) for k in (1, 0))
    if positives != negatives or len(positives) < 2:
        raise ValueError(
            f"--folds needs two or more folds in {data.columns['folds']!r}, each with both "
            "classes; cross-validate with folds that are stratified by class"
        )
    return np.where(incomplete, folds[incomplete.argmin()], folds)


def _complete_outcomes(data: Dataset) -> Outcomes:
    """Mask the rows that lack anything, so that every table and plot is of the same subjects."""
    y = outcomes(data.labels)
    for values in data.scores.values():
        y.mask |= values != values
    if data.groups is not None:
        y.mask |= data.groups.codes < 0
    if data.weights is not None:
        y.mask |= np.isnan(data.weights)
    require_both_classes(y, data.weights, "the complete rows have", "an AUC needs both classes")
    return y


def _members(data: Dataset, y: Outcomes) -> dict[str, Rows]:
    """Return the rows of each group. Without groups there is one, which has no name."""
    if data.groups is None:
        return {"": slice(None)}
    codes, levels = data.groups
    _, *members = np.split(codes.argsort(kind="stable"), np.bincount(codes + 1).cumsum()[:-1])
    for level, rows in zip(levels, members, strict=True):
        require_both_classes(
            y[rows],
            None if data.weights is None else data.weights[rows],
            f"the group {level!r} of {data.columns['by']!r} has",
            "an AUC needs both classes, so merge the group with another",
        )
    return dict(zip(levels, members, strict=True))


def _curves(data: Dataset, y: Outcomes, members: dict[str, Rows]) -> Curves:
    """Say how to make each curve. They are made when needed, as each is larger than its column."""

    def curve(score: str, rows: Rows, name: str) -> rankroc.Roc:
        if isinstance(rows, slice):
            design = design_of(data)
        elif data.strata is None:
            # Row numbers pair the classifiers within a group, and nothing across groups.
            design = design_of(data, rows) | {"ids": rows}
        else:
            design, rows = subpopulation(data, rows), slice(None)
        return rankroc.roc(
            y[rows],
            data.scores[score][rows],
            **design,
            folds=_folds_of(data, y, rows),
            name=name,
            direction="lower" if score in data.lower else "higher",
            nan_policy="omit",
        )

    curves: Curves = {}
    for score in data.scores:
        for level, rows in members.items():
            name = score if data.groups is None else f"{score} ({level})"
            if name in curves:
                raise ValueError(f"two curves would be named {name!r}; rename a column")
            curves[name] = partial(curve, score, rows, name)
    return curves


def _compare_all(
    data: Dataset, y: Outcomes, curves: Curves, options: Namespace
) -> rankroc.MultipleComparison:
    named = keywords(METHODS[options.method].comparison, options.seed)
    named |= {"adjust": options.adjust, "confidence_level": 1 - options.alpha}
    if data.groups is not None:
        return rankroc.compare_all({name: make() for name, make in curves.items()}, **named)
    direction: dict[str, Direction] = dict.fromkeys(data.lower, "lower")
    return rankroc.compare_all(
        data.scores,
        y_true=y,
        direction=direction,
        **design_of(data),
        folds=_folds_of(data, y, slice(None)),
        nan_policy="omit",
        **named,
    )


def _figures(
    curves: Curves,
    cutoffs: list[float],
    groups: int,
    result: rankroc.MultipleComparison | None,
    options: Namespace,
) -> Figures:
    from rankroc import plot

    rng, level = np.random.default_rng(options.seed), 1 - options.alpha
    by_default = METHODS[options.method].interval is None  # A legend has no other interval.
    panels = in_panels(list(curves), 3 if options.bands else 6, groups)
    cutoff_of = dict(zip(curves, cutoffs, strict=True))
    for k, names in enumerate(panels, 1):
        axes, marked = None, len(names) <= MOST_MARKED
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
        caption = f"ROC curves{' with pointwise bands' * options.bands}"
        caption += f" ({k} of {len(panels)})" * (len(panels) > 1)
        yield caption + ". A labelled circle marks each cut-off" * marked, axes
    if result is not None:
        yield f"Areas under the curves, each with its {level_of(options)}", plot.forest(result)
        if len(result.pairs) <= MOST_DIFFERENCES and result.method != "venkatraman":
            yield (
                f"Differences between the areas, each with its unadjusted {level_of(options)}",
                plot.forest(result, differences=True),
            )
        if len(result.names) > 2 and groups in (1, len(result.names)):
            yield "All pairs", plot.pairs(result, alpha=options.alpha)


def _describe_rows(data: Dataset, omitted: int) -> list[str]:
    lower = f", except for {', '.join(data.lower)}, where lower ones do" * bool(data.lower)
    return [
        describe_outcomes(data),
        f"Rows with a missing value, {omitted:,} in all, were left out." * bool(omitted),
        f"Higher scores point to the positives{lower}.",
    ]
