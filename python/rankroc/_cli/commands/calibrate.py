"""`rankroc calibrate`."""

import warnings
from argparse import Namespace
from collections.abc import Mapping

import numpy as np

import rankroc
from rankroc._cli.commands.outcomes import Outcomes, outcomes
from rankroc._cli.commands.wording import describe_outcomes, row_counts
from rankroc._cli.output.findings import Columns, Figures, Findings, in_panels, only
from rankroc._cli.output.report import MOST_REPORTED
from rankroc._cli.reading.dataset import load
from rankroc._results import text
from rankroc._results.layout import Part
from rankroc._types import Array
from rankroc._warnings import warn

IN_THE_LARGE = "intercept_in_the_large"


def calibrate(options: Namespace) -> Findings:
    """Check each column of probabilities."""
    data = load(options)
    if options.report is not None and len(data.scores) > MOST_REPORTED:
        raise ValueError(f"a report takes up to {MOST_REPORTED} models; choose some with --scores")
    y, level = outcomes(data.labels), 1 - options.alpha
    results = {name: _calibration(y, name, risks, options) for name, risks in data.scores.items()}
    summary = _stacked({name: _summary(result) for name, result in results.items()})
    curve = _stacked({name: result.curve.to_dict() for name, result in results.items()})

    def figures() -> Figures:
        from rankroc import plot

        for names in in_panels(list(results), 3):
            yield "Calibration curves", plot.calibration({name: results[name] for name in names})

    interval, test = text.level(level, "two-sided"), text.method(options.test)
    overall = only(summary, "name", "brier", "scaled_brier", "observed_over_expected")
    parts: list[Part] = [
        f"Calibration in the large (the intercept at slope 1), with {interval} and a test of 0",
        _fit(summary, IN_THE_LARGE),
        f"Calibration slope, with {interval} and a test of 1",
        _fit(summary, "slope"),
        f"Tests of intercept 0 and slope 1 together ({test}, as above), and Spiegelhalter's",
        only(summary, "name", "joint_pvalue", "spiegelhalter_pvalue"),
        "Overall",
        overall | row_counts(summary),
    ]
    if summary["n_certain"].any():
        parts += [
            "Risks of exactly 0 or 1, left out of the fits. One that failed refutes calibration",
            only(summary, "name", "n_certain", "n_certain_failed"),
        ]
    methods = (
        f"{describe_outcomes(data)} Each model was judged on the rows that have its prediction. "
        "The outcome was regressed on the predicted log odds (Cox 1958), with Wald intervals. "
        "Calibration in the large is the intercept at slope 1. That it is 0, that the slope is 1, "
        f"and both together were tested by {test} tests. Risks of exactly 0 or 1 were left out of "
        "these fits, and where one failed the tests reject. The scaled Brier score is 1 less the "
        "ratio of the Brier score to that of predicting the prevalence. The curves have up to "
        f"{options.bins} bins of about equal size, with Wilson's {interval}. "
        "Nothing was resampled, so there is no seed."
    )
    return Findings(
        "Calibration of risk models",
        methods,
        parts,
        {"summary": summary, "curve": curve},
        {},
        {"alpha": options.alpha, "test": options.test},
        figures,
        data.notes,
    )


def _calibration(y: Outcomes, name: str, risks: Array, options: Namespace) -> rankroc.Calibration:
    """Check one column, and put its name into any warning."""
    if not y[risks == risks].count():
        raise ValueError(f"no row has both an outcome and a value of {name!r}; see --scores")
    with warnings.catch_warnings(record=True) as caught:
        result = rankroc.calibration(
            y,
            risks,
            test=options.test,
            confidence_level=1 - options.alpha,
            n_bins=options.bins,
            nan_policy="omit",
        )
    for warning in caught:
        warn(f"column {name!r}: {str(warning.message).replace('y_prob', 'it')}")
    return result


def _summary(result: rankroc.Calibration) -> Columns:
    """Lead with calibration in the large and its test, which also has the keys `intercept_...`."""
    columns = result.to_dict()
    estimate = {key: values for key, values in columns.items() if key.startswith(IN_THE_LARGE)}
    test = {f"{IN_THE_LARGE}_{key}": columns[f"intercept_{key}"] for key in ("statistic", "pvalue")}
    return estimate | test | columns


def _fit(summary: Columns, key: str) -> Columns:
    """Put an estimate beside its limits and its own p-value."""
    rest = {part: summary[f"{key}_{part}"] for part in ("low", "high", "pvalue")}
    return {"name": summary["name"], "estimate": summary[key]} | rest


def _stacked(tables: Mapping[str, Columns]) -> Columns:
    keys = list(next(iter(tables.values())))
    names = [name for name, table in tables.items() for _ in table[keys[0]]]
    return {"name": names} | {k: np.concatenate([t[k] for t in tables.values()]) for k in keys}
