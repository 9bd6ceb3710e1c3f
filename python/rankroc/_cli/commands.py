"""The commands, each from its options to its findings."""

import warnings
from argparse import Namespace
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

import rankroc
from rankroc._cli.compare import MOST_REPORTED, compare
from rankroc._cli.dataset import load, require_both_classes
from rankroc._cli.findings import Findings, in_panels, only
from rankroc._cli.wording import ADJUSTMENTS, describe_outcomes
from rankroc._results import text
from rankroc._results.warnings import warn
from rankroc._types import Array

Figures = Iterator[tuple[str, Any]]
SHOWN_FEATURES = 20
MOST_DRAWN_CLASSES = 30


def calibrate(options: Namespace) -> Findings:
    """Check each column of probabilities."""
    data = load(options)
    if options.report is not None and len(data.scores) > MOST_REPORTED:
        raise ValueError(f"a report takes up to {MOST_REPORTED} models; choose some with --scores")
    y, level = data.outcomes(), 1 - options.alpha
    settings = {"test": options.test, "confidence_level": level, "n_bins": options.bins}
    results = {name: _calibration(y, name, risks, settings) for name, risks in data.scores.items()}
    summary = _stacked({name: result.to_dict() for name, result in results.items()})
    curve = _stacked({name: result.curve.to_dict() for name, result in results.items()})

    def figures() -> Figures:
        from rankroc import plot

        for names in in_panels(list(results), 3):
            yield "Calibration curves", plot.calibration({name: results[name] for name in names})

    interval, test = text.level(level, "two-sided"), text.method(options.test)
    limits = [f"{key}{end}" for key in ("slope", "intercept") for end in ("", "_low", "_high")]
    pvalues = [f"{key}_pvalue" for key in ("slope", "intercept", "joint", "spiegelhalter")]
    methods = (
        f"{describe_outcomes(data)} Each model was judged on the rows that have its prediction. "
        "The outcome was regressed on the predicted log odds (Cox 1958), with Wald intervals. "
        f"Slope 1, intercept 0 given slope 1, and both together were tested by {test} tests. The "
        "scaled Brier score is 1 less the ratio of the Brier score to that of predicting the "
        f"prevalence. The curves have up to {options.bins} bins of about equal size, with Wilson's "
        f"{interval}. Nothing was resampled, so there is no seed."
    )
    return Findings(
        "Calibration of risk models",
        methods,
        [
            f"Calibration slope and intercept, with {interval}",
            only(summary, "name", *limits),
            f"Tests of slope 1, of intercept 0 at slope 1, and of both ({test})",
            only(summary, "name", *pvalues),
            "Overall",
            only(summary, "name", *rankroc.Calibration.per_vector),
        ],
        {"summary": summary, "curve": curve},
        {},
        {"alpha": options.alpha, "test": options.test},
        figures,
        data.notes,
    )


def _calibration(y: Any, name: str, risks: Array, settings: dict[str, Any]) -> rankroc.Calibration:
    """Check one column, and put its name into any warning."""
    require_both_classes(y[risks == risks], f"the rows that have a value of {name!r} have")
    with warnings.catch_warnings(record=True) as caught:
        result = rankroc.calibration(y, risks, nan_policy="omit", **settings)
    for warning in caught:
        warn(f"column {name!r}: {str(warning.message).replace('y_prob', 'it')}")
    return result


def _stacked(tables: dict[str, dict[str, Any]]) -> dict[str, Any]:
    keys = list(next(iter(tables.values())))
    names = [name for name, table in tables.items() for _ in table[keys[0]]]
    return {"name": names} | {k: np.concatenate([t[k] for t in tables.values()]) for k in keys}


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
    found = {"statistic": statistic, "alternative": options.alternative, "adjust": options.adjust}
    if options.top_k is None:
        return found
    count = options.resamples or 2000
    return found | {"top_k": options.top_k, "n_resamples": count, "rng": options.seed}


def rank(options: Namespace) -> Findings:
    """Rank the columns by how well each separates the classes."""
    settings, data = _ranking_options(options), load(options)
    codes, levels = data.labels
    labels = np.ma.array(codes, mask=codes < 0)
    result = rankroc.rank_features(labels, data.scores, nan_policy="omit", **settings)

    def best(count: int) -> dict[str, Any]:
        columns = result.top(count).to_dict()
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
                        labels == code,
                        data.scores[name],
                        direction="lower" if lower else "higher",
                        nan_policy="omit",
                    )
            yield f"The best features for {levels[code]}", plot.roc(curves, interval=False)

    shown = best(options.show or SHOWN_FEATURES)
    resampled = (
        f"The probability of being among the best {options.top_k} is from {result.n_resamples:,} "
        f"bootstrap replicates of whole samples within each class, with seed {options.seed}."
        if options.top_k
        else f"Nothing was resampled, so the seed ({options.seed}) has no effect."
    )
    methods = (
        f"{describe_outcomes(data)} {'Each class was set against the rest. ' * (len(levels) > 2)}"
        f"{len(data.scores):,} features were ranked by their score, the {result.name}, following "
        f"Pepe and others (2003). The search and the tests were {options.alternative}. The "
        "p-values are Mann and Whitney's, corrected for ties, and were "
        f"{ADJUSTMENTS[options.adjust]}. The best features' figures are flattered by their "
        f"selection. {resampled}"
    )
    return Findings(
        "Ranking of features",
        methods,
        [
            f"The best of {len(data.scores):,} features by {result.name}",
            only(shown, "class", "rank", "feature", "auc", "standard_error", *result.shown),
        ],
        {"features": best(options.show or len(data.scores))},
        {},
        {"statistic": result.name, **only(vars(options), "alternative", "adjust", "top_k", "seed")},
        figures,
        data.notes,
    )


def wu_lee(options: Namespace) -> Findings:
    """Run the simulation study."""
    study = rankroc.studies.wu_lee(options.scheme, options.replicates, options.seed)
    methods = (
        f"Scheme {options.scheme} of Wu and Lee (2014) was simulated {options.replicates:,} times, "
        f"with seed {options.seed}. In each replicate, four logistic models were fitted to 500 "
        "subjects and measured on 500 others. Gini, Pietra and scaled Brier are Wu and Lee's "
        "measures of the spread of predicted risks, not the outcome-based ones of those names."
    )
    return Findings(
        "Wu and Lee's study",
        methods,
        study._parts(),
        {"results": study.to_dict()},
        {},
        only(vars(options), "scheme", "replicates", "seed"),
        lambda: [("Predicted risks", study.plot())],
        [],
    )


COMMANDS: dict[str, Callable[[Namespace], Findings]] = {
    "compare": compare,
    "calibrate": calibrate,
    "rank": rank,
    "wu-lee": wu_lee,
}
