"""The tables and the methods of `rankroc calibrate` that are about each model alone."""

from argparse import Namespace
from typing import Any

import numpy as np

from rankroc._cli.commands.design import is_complex
from rankroc._cli.commands.wording import at_horizon, level_of, row_counts
from rankroc._cli.output.findings import Columns, only
from rankroc._cli.output.tables import estimates, intervals
from rankroc._cli.reading.dataset import Dataset
from rankroc._results import text
from rankroc._results.layout import Part

DISTANCES = {"ici": "Mean (ICI)", "e50": "Median (E50)", "e90": "90th percentile (E90)"}


def calibration_parts(data: Dataset, summary: Columns, options: Namespace) -> list[Part]:
    """Lay out the rows used, the fits, the smooth curve's distances, AUCs and Brier scores."""
    level, models = level_of(options), {"model": summary["name"]}
    area = "AUC, or C statistic" if data.times is None else f"AUC{at_horizon(data)}"

    def with_limits(words: str, key: str) -> dict[str, Any]:
        limits = summary[f"{key}_low"], summary[f"{key}_high"]
        return {f"{words} ({level})": intervals(summary[key], *limits)}

    parts: list[Part] = [
        *_rows_used(data, summary),
        "Calibration in the large: the intercept at slope 1, with a test of 0, and observed over "
        f"expected {'positives' if data.times is None else 'events'}",
        models
        | with_limits("Intercept", "intercept_in_the_large")
        | {"pvalue": summary["intercept_in_the_large_pvalue"]}
        | with_limits("Observed over expected", "observed_over_expected"),
        "Calibration slope, with a test of 1, a joint test of intercept 0 and slope 1, and "
        "Spiegelhalter's test",
        models
        | with_limits("Slope", "slope")
        | {"pvalue": summary["slope_pvalue"]}
        | only(summary, "joint_pvalue", "spiegelhalter_pvalue"),
        "Distance between the predicted risks and the smooth calibration curve",
        models
        | {words: summary[key] for key, words in DISTANCES.items()}
        | {"knots": summary["n_knots"]},
    ]
    if summary["n_certain"].any():
        parts += [
            "Risks of exactly 0 or 1, left out of the fits. One that failed refutes calibration",
            models | only(summary, "n_certain", "n_certain_failed"),
        ]
    return [
        *parts,
        f"Discrimination, as the area under the ROC curve ({area}), and Brier scores, "
        "of which lower is better",
        models
        | with_limits("AUC", "auc")
        | with_limits("Brier score", "brier")
        | {"scaled Brier score": estimates(summary["scaled_brier"])},
    ]


def _rows_used(data: Dataset, summary: Columns) -> list[Part]:
    table = {"model": summary["name"]} | row_counts(summary)
    caption = f"{'Subjects' if data.weight_type == 'frequency' else 'Rows'} analysed"
    caption += f", by their state{at_horizon(data)}" * (data.times is not None)
    if "omitted" not in table:
        return [f"{caption}. No value was missing", table]
    label = "outcome" if data.times is None else "event"
    lacking = {label: np.count_nonzero(data.counted(data.labels.codes < 0))}
    if data.times is not None:
        lacking["time"] = np.count_nonzero(data.counted(np.isnan(data.times)))
    if data.weights is not None:
        lacking["weight"] = np.count_nonzero(np.isnan(data.weights))
    table["missing prediction"] = summary["n_missing"]
    table |= {f"missing {k}": [int(n)] * len(summary["name"]) for k, n in lacking.items() if n}
    table["rows left out"] = table.pop("omitted")
    return [f"{caption}, and missing values", table]


def describe_calibration(data: Dataset, summary: Columns, options: Namespace) -> list[str]:
    """Say how each model was judged."""
    level, test = level_of(options), text.method(options.test)
    censored = data.times is not None
    corrected = options.test != "wald" and (is_complex(data) or censored)
    prevalence = "cumulative incidence" if censored else "prevalence"
    return [
        "Each model's calibration, AUC and Brier score are of the rows that have its prediction.",
        "The predictions are taken as risks of the event by the horizon, and all measures and fits "
        "use the weights for censoring. The AUC is the cumulative/dynamic one (Uno and others "
        "2007), and the Brier score that of Graf and others (1999). Variances come from influence "
        "functions that include the estimation of the weights." * censored,
        "The outcome was regressed on the predicted log odds (Cox 1958), with Wald intervals.",
        "A limit that would contradict its test was moved to agree with it."
        * (options.test != "wald"),
        "All variances are linearisation (sandwich) estimates for the design." * is_complex(data),
        "Calibration in the large is the intercept at slope 1. That it is 0, that the slope is 1, "
        f"and both together were tested by {test} tests"
        f"{', with the correction of Rao and Scott (1984)' * corrected}.",
        "The smooth curve is a logistic regression on a restricted cubic spline of the predicted "
        "log odds, with a pointwise Wald band. The integrated calibration index (ICI), E50 and E90 "
        "are the mean, median and 90th percentile of the distance between it and the risks (Austin "
        "and Steyerberg 2019).",
        "Risks of exactly 0 or 1 were left out of these fits, and where one failed the tests "
        "reject." * bool(summary["n_certain"].any()),
        f"The binned curves have up to {options.bins} bins of about equal size, with Wilson's "
        f"{level}.",
        f"The interval of observed over expected is Wilson's for the {prevalence}, modified near 0 "
        "and 1 and given the ratio's relative error, and widened by any variance that a prevalence "
        "cannot have. Those of the AUC and the Brier score are Wilson score intervals on a "
        "shrunken variance (a method of rankroc's own).",
        "The scaled Brier score is 1 less the ratio of the Brier score to that of predicting the "
        f"{prevalence}.",
    ]
