"""`rankroc rank`."""

from argparse import Namespace
from typing import Any

import numpy as np

import rankroc
from rankroc._cli.commands.design import (
    describe_design,
    design_facts,
    design_of,
    drawn_by_bootstrap,
    is_complex,
)
from rankroc._cli.commands.outcomes import (
    EVERY_ROW,
    known,
    outcomes,
    require_both_classes,
    require_follow_up,
    truth,
)
from rankroc._cli.commands.wording import (
    ADJUSTMENTS,
    at_horizon,
    describe_horizon,
    describe_outcomes,
    row_counts,
)
from rankroc._cli.output.findings import Figures, Findings, only
from rankroc._cli.reading.dataset import Dataset, load
from rankroc._types import Array, Data

SHOWN_FEATURES = 20
MOST_DRAWN_CLASSES = 30
PLAIN_TESTS = (
    "Mann-Whitney",
    "The p-values are Mann and Whitney's, corrected for ties, and were {adjusted}. They test that "
    "a feature has one distribution in both classes, so they can also be small at an AUC of 0.5 "
    "where the classes differ in spread and in size.",
)
DESIGN_TESTS = (
    "design-based",
    "The p-values are from score tests that the AUC is 0.5, on its linearisation variance under "
    "that design (a method of rankroc's own), and were {adjusted}.",
)
CENSORED_TESTS = (
    "influence-based",
    "The AUC is the cumulative/dynamic one (Uno and others 2007). The p-values are from score "
    "tests that it is 0.5 (a method of rankroc's own), on the variance from its influence "
    "function, which includes the estimation of the weights. They were {adjusted}.",
)


def _ranking_options(options: Namespace) -> dict[str, Any]:
    if options.resamples is not None and options.top_k is None:
        raise ValueError("--resamples has no effect without --top-k")
    if options.specificity is not None and options.statistic == "auc":
        raise ValueError("--specificity needs --statistic partial-auc or --statistic sensitivity")
    specificity = options.specificity or 0.9
    statistic = {
        "auc": rankroc.AUC(),
        "partial-auc": rankroc.PartialAUC(fpr=(0, round(1 - specificity, 15))),
        "sensitivity": rankroc.SensitivityAt(specificity),
    }[options.statistic]
    settings = {
        "statistic": statistic,
        "alternative": options.alternative,
        "adjust": options.adjust,
    }
    if options.top_k is None:
        return settings
    count = options.resamples or 2000
    return settings | {"top_k": options.top_k, "n_resamples": count, "rng": options.seed}


def _count_subjects(data: Dataset, values: Array) -> int:
    """Count those who have a feature and an outcome. The result's `n_censored` is of all rows."""
    used = np.ma.filled(values == values, False)
    if data.weights is None:
        return int(np.count_nonzero(used))
    weights = data.weights[used & (data.weights > 0)]
    return int(weights.sum(dtype=float)) if data.weight_type == "frequency" else len(weights)


def rank(options: Namespace) -> Findings:
    """Rank the columns by how well each separates the classes."""
    settings, data = _ranking_options(options), load(options)
    codes, levels = data.labels
    y, design, censored = outcomes(data), design_of(data), data.times is not None
    labels: Data = np.ma.array(codes, mask=codes < 0)
    if censored:
        require_follow_up(data, y, EVERY_ROW, "in the data")
        labels = truth(data, y)
    elif data.weights is not None and len(levels) == 2:
        require_both_classes(y, data.weights, "the data have", "an AUC needs both classes")
    features = known(data, y)
    result = rankroc.rank_features(labels, features, nan_policy="omit", **design, **settings)

    def best(count: int) -> dict[str, Any]:
        columns = result.top(count).to_dict()
        if censored:
            analysed = [_count_subjects(data, features[name]) for name in columns["feature"]]
            columns["n_censored"] = analysed - columns["n_positives"] - columns["n_negatives"]
        return columns | {key: [levels[k] for k in columns[key]] for key in only(columns, "class")}

    def figures() -> Figures:
        from rankroc import plot

        for code in range(min(len(levels), MOST_DRAWN_CLASSES)) if result.classes else [1]:
            order = result.order[code] if result.classes else result.order
            curves = {}
            for name in np.array(result.names, object)[order[:5]]:
                area = result.auc[name][code] if result.classes else result.auc[name]
                lower = {"two-sided": area < 0.5, "greater": False}.get(options.alternative, True)
                if area == area:
                    curves[name + " (lower)" * lower] = rankroc.roc(
                        labels if censored else labels == code,
                        features[name],
                        direction="lower" if lower else "higher",
                        nan_policy="omit",
                        **design,
                    )
            target = (
                f"the event{at_horizon(data)}"
                if censored
                else f"“{levels[code]}” in {data.columns['label']}"
            )
            caption = f"ROC curves of the best features for {target}"
            yield caption, plot.roc(curves, interval=False)

    shown = best(options.show or SHOWN_FEATURES)
    resampled = (
        f"The probability of being among the best {options.top_k} is from {result.n_resamples:,} "
        f"bootstrap replicates of {drawn_by_bootstrap(data)}, with seed {options.seed}."
        if options.top_k
        else f"Nothing was resampled, so the seed ({options.seed}) has no effect."
    )
    top = f", and the probability of being in the top {options.top_k}" if options.top_k else ""
    tests, described = (
        CENSORED_TESTS if censored else DESIGN_TESTS if is_complex(data) else PLAIN_TESTS
    )
    sentences = [
        describe_outcomes(data),
        describe_horizon(data),
        describe_design(data),
        "A row with a missing value was left out for that feature only, and one with no outcome "
        "for all." * bool(np.any(result.n_omitted)),
        "Each class was set against the rest." * bool(result.classes),
        f"{len(data.scores):,} features were ranked by their score, the {result.name}, following "
        f"Pepe and others (2003). The search and the tests were {options.alternative}.",
        described.format(adjusted=ADJUSTMENTS[options.adjust]),
        f"The best features' figures are flattered by their selection. {resampled}",
    ]
    lacking = {"time": data.times is not None and np.isnan(data.times), "label": codes < 0}
    notes = [
        f"left out {count:,} of {len(y):,} rows that lack {data.columns[role]!r}"
        for role, rows in lacking.items()
        if censored and (count := np.count_nonzero(data.counted(np.asarray(rows))))
    ]
    return Findings(
        "Ranking of features",
        " ".join(filter(None, sentences)),
        [
            f"The best {min(options.show or SHOWN_FEATURES, len(data.scores)):,} of "
            f"{len(data.scores):,} features by their score, the {result.name}{at_horizon(data)}, "
            f"with {tests} p-values ({options.alternative}) {ADJUSTMENTS[options.adjust]}{top}",
            only(shown, "class", "rank", "feature", "auc", "standard_error", *result.shown)
            | row_counts(shown),
        ],
        {"features": best(options.show or len(data.scores))},
        {},
        {"statistic": result.name, **only(vars(options), "alternative", "adjust", "top_k", "seed")}
        | design_facts(data),
        figures,
        data.notes + notes,
    )
