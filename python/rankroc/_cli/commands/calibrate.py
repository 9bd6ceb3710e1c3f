"""`rankroc calibrate`."""

import warnings
from argparse import Namespace
from collections.abc import Mapping
from typing import Any

import numpy as np

import rankroc
from rankroc._cli.commands.calibrate_parts import calibration_parts, describe_calibration
from rankroc._cli.commands.design import describe_design, design_facts, shared_options
from rankroc._cli.commands.outcomes import (
    EVERY_ROW,
    Outcomes,
    known,
    outcomes,
    require_follow_up,
    truth,
)
from rankroc._cli.commands.side_by_side import side_by_side
from rankroc._cli.commands.summary import OF_INTERVAL
from rankroc._cli.commands.wording import at_horizon, describe_horizon, describe_outcomes, level_of
from rankroc._cli.output.findings import Columns, Figures, Findings, in_panels
from rankroc._cli.output.report import MOST_REPORTED
from rankroc._cli.reading.dataset import Dataset, load
from rankroc._warnings import warn

IN_THE_LARGE = "intercept_in_the_large"
MOST_DRAWN_ALONE = 6


def calibrate(options: Namespace) -> Findings:
    """Check each column of probabilities, and then set them side by side."""
    data = load(options)
    if options.report is not None and len(data.scores) > MOST_REPORTED:
        raise ValueError(f"a report takes up to {MOST_REPORTED} models; choose some with --scores")
    y = outcomes(data)
    if data.weights is not None:
        y.mask |= np.isnan(data.weights)
    results, rows = {}, {}
    for name in data.scores:
        results[name], rows[name] = _judged(data, y, name, options)
    summary = _stacked(rows)
    tables = {
        "summary": summary,
        "curve": _stacked({name: r.curve.to_dict() for name, r in results.items()}),
        "smooth": _stacked({name: r.smooth.to_dict() for name, r in results.items() if r.smooth}),
    }
    together = side_by_side(data, y, options)
    paragraphs = [
        [describe_outcomes(data), describe_horizon(data), describe_design(data)],
        describe_calibration(data, summary, options),
        [*together.methods, "Nothing was resampled, so there is no seed."],
    ]

    def figures() -> Figures:
        yield from _figures(data, results, options)
        yield from together.figures()

    return Findings(
        f"Calibration and net benefit of risk models{at_horizon(data)}",
        "\n".join(" ".join(filter(None, sentences)) for sentences in paragraphs),
        calibration_parts(data, summary, options) + together.parts,
        tables | together.tables,
        {},
        {"alpha": options.alpha, "test": options.test} | together.facts | design_facts(data),
        figures,
        data.notes + together.notes,
    )


def _judged(
    data: Dataset, y: Outcomes, name: str, options: Namespace
) -> tuple[rankroc.Calibration, Columns]:
    """Return one column's calibration and its row of the summary. Warnings get its name."""
    risks = data.scores[name]
    if not y[risks == risks].count():
        raise ValueError(f"no row has both an outcome and a value of {name!r}; see --scores")
    if data.times is not None:
        with_risk = np.ma.MaskedArray(y.data, y.mask | (risks != risks))
        require_follow_up(data, with_risk, EVERY_ROW, f"in the rows that have {name!r}")
    pair, common = (truth(data, y), known(data, y)[name]), shared_options(data, options)
    with warnings.catch_warnings(record=True) as caught:
        result = rankroc.calibration(*pair, test=options.test, n_bins=options.bins, **common)
        area = brier = None
        if result.n_positives and result.n_negatives:
            brier = rankroc.auc_interval(*pair, statistic=rankroc.BrierScore(), **common)
            area = rankroc.auc_interval(*pair, **common)
    for message in dict.fromkeys(str(warning.message) for warning in caught):
        warn(f"column {name!r}: {message.replace('y_prob', 'it')}")
    row = _led_by_the_large(result.to_dict())
    row["auc"] = [np.nan if area is None else area.estimate]
    for prefix, estimate in (("brier", brier), ("auc", area)):
        row |= {f"{prefix}_{key}": [getattr(estimate, key, np.nan)] for key in OF_INTERVAL}
    row["n_knots"] = [len(result.smooth.knots) if result.smooth else 0]
    row["n_missing"] = [np.count_nonzero(data.counted(risks != risks))]
    if data.clusters is not None:
        row["n_clusters"] = [result.n_clusters]
    return result, row


def _led_by_the_large(columns: Columns) -> dict[str, Any]:
    """Lead with calibration in the large and its test, which also has the keys `intercept_...`."""
    estimate = {key: values for key, values in columns.items() if key.startswith(IN_THE_LARGE)}
    test = {f"{IN_THE_LARGE}_{key}": columns[f"intercept_{key}"] for key in ("statistic", "pvalue")}
    return {**estimate, **test, **columns}


def _stacked(tables: Mapping[str, Columns]) -> Columns:
    keys = list(next(iter(tables.values())))
    names = [name for name, table in tables.items() for _ in table[keys[0]]]
    return {"name": names} | {k: np.concatenate([t[k] for t in tables.values()]) for k in keys}


def _figures(
    data: Dataset, results: Mapping[str, rankroc.Calibration], options: Namespace
) -> Figures:
    from rankroc import plot

    up, down = ("positives", "negatives") if data.times is None else ("cases", "controls")
    alone = len(results) <= MOST_DRAWN_ALONE
    for names in in_panels(list(results), 1 if alone else 3):
        bins = ", and bins of about equal size with their limits" * (len(names) == 1)
        yield (
            f"Calibration of {', '.join(names)}{at_horizon(data)}: the smooth curve with its "
            f"pointwise {level_of(options)}{bins}. Below are the risks of the {up} (up) and of the "
            f"{down} (down)",
            plot.calibration({name: results[name] for name in names}),
        )
