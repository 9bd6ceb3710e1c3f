"""`rankroc calibrate`."""

import warnings
from argparse import Namespace
from typing import Any

import numpy as np

import rankroc
from rankroc._cli.commands.outcomes import outcomes, require_both_classes
from rankroc._cli.commands.wording import describe_outcomes
from rankroc._cli.output.findings import Figures, Findings, in_panels, only
from rankroc._cli.output.report import MOST_REPORTED
from rankroc._cli.reading.dataset import load
from rankroc._results import text
from rankroc._results.warnings import warn
from rankroc._types import Array


def calibrate(options: Namespace) -> Findings:
    """Check each column of probabilities."""
    data = load(options)
    if options.report is not None and len(data.scores) > MOST_REPORTED:
        raise ValueError(f"a report takes up to {MOST_REPORTED} models; choose some with --scores")
    y, level = outcomes(data.labels), 1 - options.alpha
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
