"""`rankroc compare`."""

from argparse import Namespace
from collections.abc import Callable
from functools import partial

import numpy as np

import rankroc
from rankroc._analyses.compare.all_pairs import MOST_CURVES
from rankroc._cli.commands.outcomes import Outcomes, outcomes, require_both_classes
from rankroc._cli.commands.summary import for_people, rules, summary_of_one
from rankroc._cli.commands.wording import ADJUSTMENTS, describe_outcomes
from rankroc._cli.output.findings import Columns, Figures, Findings, in_panels, only
from rankroc._cli.output.report import MOST_REPORTED
from rankroc._cli.reading.dataset import Dataset, load
from rankroc._results import text
from rankroc._results.layout import Part
from rankroc._types import Array, Direction

MOST_DIFFERENCES = 28  # More are left to the matrix.
Rows = Array | slice
Curves = dict[str, Callable[[], rankroc.Roc]]


def compare(options: Namespace) -> Findings:
    """Compare classifiers, or groups of rows."""
    if options.bands and options.report is None:
        raise ValueError("--bands has no effect without --report")
    data = load(options)
    count = len(data.scores) * (1 if data.groups is None else len(data.groups.levels))
    limit = MOST_CURVES if options.report is None else MOST_REPORTED
    if count > limit:
        place = " in a report" * (options.report is not None)
        raise ValueError(
            f"there are {count:,} curves, and the limit{place} is {limit:,}; "
            "choose some with --scores, or screen them with rankroc rank"
        )
    y, level = _complete_outcomes(data), 1 - options.alpha
    members = _members(data, y)
    curves = _curves(data, y, members)
    result = _compare_all(data, y, curves, options) if count > 1 else None
    if result is None:
        (make,) = curves.values()
        summary = summary_of_one(make(), level)
    else:
        summary = result.summary.to_dict()
    summary |= rules(data, summary["threshold"])
    if data.clusters is not None:
        used = [data.clusters[rows][~np.ma.getmaskarray(y[rows])] for rows in members.values()]
        summary["n_clusters"] = [len(np.unique(some)) for some in used] * len(data.scores)
    interval, omitted = text.level(level, "two-sided"), len(y) - int(y.count())
    left_out = [f"left out {omitted:,} of {len(y):,} rows as incomplete"] if omitted else []
    title = f"AUC with {interval}, and the most accurate threshold on these rows"
    parts: list[Part] = ["; ".join([title, *left_out]), for_people(summary)]
    pairs: Columns = {}
    joint = None
    if result is not None:
        significant = result.pairs.adjusted_pvalue < options.alpha
        pairs = result.pairs.to_dict() | {"significant": significant}
        joint = only(vars(result.joint), "statistic", "df", "pvalue", "reference")
        parts += [
            f"Joint test that all AUCs are equal: {result.joint._outcome()}",
            f"Pairs, first minus second, with unadjusted {interval} "
            f"(adjustment of p-values: {options.adjust})",
            only(pairs, "first", "second", "difference", "low", "high", "pvalue", "adjusted_pvalue")
            | {"significant": np.array(["no", "yes"], object)[significant.view(np.uint8)]},
        ]
    return Findings(
        "Comparison of ROC curves",
        _methods(data, options, result, omitted),
        parts,
        {"summary": summary, "pairs": pairs},
        {"joint": joint},
        {"alpha": options.alpha, "adjust": options.adjust, "n_rows": len(y), "n_omitted": omitted},
        partial(_figures, curves, len(members), result, options),
        data.notes + left_out,
    )


def _complete_outcomes(data: Dataset) -> Outcomes:
    """Mask the rows that lack anything, so that every table and plot is of the same subjects."""
    y = outcomes(data.labels)
    for values in data.scores.values():
        y.mask |= values != values
    if data.groups is not None:
        y.mask |= data.groups.codes < 0
    require_both_classes(y, "the complete rows have")
    return y


def _members(data: Dataset, y: Outcomes) -> dict[str, Rows]:
    """Return the rows of each group. Without groups there is one, which has no name."""
    if data.groups is None:
        return {"": slice(None)}
    codes, levels = data.groups
    _, *members = np.split(codes.argsort(kind="stable"), np.bincount(codes + 1).cumsum()[:-1])
    for level, rows in zip(levels, members, strict=True):
        require_both_classes(y[rows], f"the group {level!r} of {data.columns['by']!r} has")
    return dict(zip(levels, members, strict=True))


def _curves(data: Dataset, y: Outcomes, members: dict[str, Rows]) -> Curves:
    """Say how to make each curve. They are made when needed, as each is larger than its column."""

    def curve(score: str, rows: Rows, name: str) -> rankroc.Roc:
        return rankroc.roc(
            y[rows],
            data.scores[score][rows],
            # Row numbers pair the classifiers within a group, and nothing across groups.
            ids=None if isinstance(rows, slice) else rows,
            cluster=None if data.clusters is None else data.clusters[rows],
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
    run = partial(rankroc.compare_all, adjust=options.adjust, confidence_level=1 - options.alpha)
    if data.groups is not None:
        return run({name: make() for name, make in curves.items()})
    direction: dict[str, Direction] = dict.fromkeys(data.lower, "lower")
    return run(data.scores, y_true=y, direction=direction, cluster=data.clusters, nan_policy="omit")


def _figures(
    curves: Curves, groups: int, result: rankroc.MultipleComparison | None, options: Namespace
) -> Figures:
    from rankroc import plot

    rng, level = np.random.default_rng(options.seed), 1 - options.alpha
    panels = in_panels(list(curves), 3 if options.bands else 6, groups)
    for k, names in enumerate(panels, 1):
        made = (curves[name]() for name in names)
        caption = f"ROC curves{' with pointwise bands' * options.bands}"
        yield (
            caption + f" ({k} of {len(panels)})" * (len(panels) > 1),
            plot.roc(made, confidence_level=level, band=options.bands, rng=rng),
        )
    if result is not None:
        yield "Areas under the curves", plot.forest(result)
        if len(result.pairs) <= MOST_DIFFERENCES:
            yield "Differences between the areas", plot.forest(result, differences=True)
        if len(result.names) > 2:
            yield "All pairs", plot.pairs(result, alpha=options.alpha)


def _methods(
    data: Dataset, options: Namespace, result: rankroc.MultipleComparison | None, omitted: int
) -> str:
    lower = f", except for {', '.join(data.lower)}, where lower ones do" * bool(data.lower)
    level = f"{100 * (1 - options.alpha):.10g}%"
    sentences = [
        describe_outcomes(data),
        f"Rows with a missing value, {omitted:,} in all, were left out." * bool(omitted),
        f"Higher scores point to the positives{lower}.",
        "The area under each ROC curve (AUC) is the Mann-Whitney statistic, with ties counting "
        "half, and its variance is that of DeLong, DeLong and Clarke-Pearson (1988).",
        f"The {level} intervals are Student's on the logit scale, or Newcombe's (2006) where the "
        "variance is 0.",
        "Each threshold is the score with the highest accuracy on these same data, which "
        "flatters it. A score that equals the threshold is called positive.",
    ]
    if data.clusters is not None:
        sentences.append(
            f"Rows with the same {data.columns['cluster']} form a cluster, and variances follow "
            "Obuchowski (1997)."
        )
    if result is not None:
        if len(data.scores) > 1:
            sentences.append("Classifiers were compared by DeLong's test for the same subjects.")
        if data.groups is not None:
            shared = ", but for the covariance from any clusters that they share"
            sentences.append(
                f"The groups of {data.columns['by']} were compared as independent samples"
                f"{shared * (data.clusters is not None)}."
            )
        sentences += [
            f"The p-values of the pairs were {ADJUSTMENTS[options.adjust]} and judged at "
            f"{options.alpha:g}; the intervals of the differences are not adjusted.",
            f"The joint test is a Wald test, with the {result.joint.reference} distribution.",
        ]
    sentences.append(
        f"The bands are percentiles of 2,000 bootstrap replicates, with seed {options.seed}."
        if options.bands
        else f"Nothing was resampled, so the seed ({options.seed}) has no effect."
    )
    return " ".join(filter(None, sentences))
