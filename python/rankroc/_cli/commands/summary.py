"""What `rankroc compare` says of each curve, and of the rows that it used."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np

import rankroc
from rankroc._cli.commands.design import describe_weighted
from rankroc._cli.commands.outcomes import Outcomes
from rankroc._cli.commands.wording import row_counts
from rankroc._cli.output.findings import Columns, only
from rankroc._cli.output.tables import intervals
from rankroc._cli.reading.dataset import Dataset
from rankroc._cli.reading.follow_up import CENSORED, COMPETING, EVENT
from rankroc._inputs.survival import time_in_words
from rankroc._results.layout import Part
from rankroc._types import Array

OF_INTERVAL = ("standard_error", "low", "high")


def summary_of_one(curve: rankroc.Roc, level: float, method: dict[str, Any]) -> dict[str, Any]:
    """Describe a single curve as `compare_all` describes each of several."""
    area, best = curve.interval(confidence_level=level, **method), curve.best("accuracy")
    # The strictest is first. One that calls no row positive is taken only if nothing equals it.
    k = int(len(best.tp) > 1 and best.tp[0] + best.fp[0] == 0)
    row = {
        "name": curve.name,
        "auc": area.estimate,
        **only(vars(area), *OF_INTERVAL),
        "somers_d": 2 * area.estimate - 1,
        "accuracy": best.accuracy.item(k),
        "threshold": best.threshold.item(k),
        "fpr": best.fp.item(k) / (best.fp.item(k) + best.tn.item(k)),
        "tpr": best.sensitivity.item(k),
        **only(vars(curve), "n_positives", "n_negatives", "n_omitted"),
    }
    if area.horizon is not None:
        row["n_censored"] = area.n_censored
    return {key: [value] for key, value in row.items()}


def with_intervals(
    result: rankroc.MultipleComparison, areas: list[rankroc.Estimate]
) -> rankroc.MultipleComparison:
    """Put a named method's intervals in place of the summary's default ones."""
    columns = {key: np.array([getattr(area, key) for area in areas]) for key in OF_INTERVAL}
    return replace(result, summary=rankroc.Table(result.summary.to_dict() | columns))


def rules(data: Dataset, thresholds: Array | Sequence[float]) -> dict[str, list[Any]]:
    """Return each curve's direction, its threshold, and the rule that calls a row positive."""
    groups = len(thresholds) // len(data.scores)
    columns: dict[str, list[Any]] = {"threshold": [], "direction": [], "rule": []}
    for k, name in enumerate(name for name in data.scores for _ in range(groups)):
        threshold = _shortest(thresholds[k], data.scores[name])
        direction, sign = ("lower", "<=") if name in data.lower else ("higher", ">=")
        # Where infinity is a score, the threshold that no score meets is NaN.
        rule = "never" if math.isnan(threshold) else f"{sign} {threshold}".removesuffix(".0")
        for column, value in zip(columns.values(), (threshold, direction, rule), strict=True):
            column.append(value)
    return columns


def _shortest(threshold: float, scores: Array) -> float:
    """Return the float32 score 6.1 as 6.1, not as 6.099999904632568."""
    if scores.dtype.kind != "f":
        return float(threshold) if isinstance(threshold, np.floating) else threshold
    score = scores.dtype.type(threshold)
    short = float(str(score))
    return short if scores.dtype.type(short) == score else float(score)


def members_of(data: Dataset, members: Mapping[str, Array | slice]) -> dict[str, list[Any]]:
    """Return each curve's marker, any group, and how many of its rows lack that marker's value."""
    columns: dict[str, list[Any]] = {"marker": [name for name in data.scores for _ in members]}
    if data.groups is not None:
        columns["group"] = list(members) * len(data.scores)
    lacking = (data.counted(values != values) for values in data.scores.values())
    counts = [int(np.count_nonzero(mask[rows])) for mask in lacking for rows in members.values()]
    return columns | {"n_missing": counts}


def curve_names(summary: Columns) -> dict[str, Any]:
    """Return the columns that head each row of a table of curves."""
    return only(summary, "marker", "group")


def auc_table(summary: Columns, level: str) -> Columns:
    """Choose the columns to print beside the AUCs."""
    area = intervals(summary["auc"], summary["low"], summary["high"])
    counts = {key: values for key, values in row_counts(summary).items() if key != "omitted"}
    return curve_names(summary) | only(summary, "direction") | {f"AUC ({level})": area} | counts


def left_out(omitted: int, n_rows: int) -> list[str]:
    """Return any note on incomplete rows."""
    return [f"left out {omitted:,} of {n_rows:,} rows as incomplete"] if omitted else []


def _endings(data: Dataset, y: Outcomes) -> str:
    """Count the ways in which follow-up ended, and give its range."""
    assert data.times is not None
    used = data.counted(~np.ma.getmaskarray(y))
    counts, times = np.bincount(data.labels.codes[used], minlength=3), data.times[used]
    first, last = (time_in_words(float(str(time))) for time in (times.min(), times.max()))
    return (
        f"{counts[EVENT]:,} had the event ({counts[EVENT] / len(times):.1%})"
        + f", {counts[COMPETING]:,} a competing event," * bool(data.labels.levels[COMPETING])
        + f" and {counts[CENSORED]:,} were censored, at times from {first} to {last}"
    )


def participants(data: Dataset, y: Outcomes) -> list[Part]:
    """Say how many rows were analysed, and which columns the others lack."""
    incomplete = np.ma.getmaskarray(y)
    used, positives, omitted = (
        int(np.count_nonzero(data.counted(rows)))
        for rows in (~incomplete, y.filled(False), incomplete)
    )
    weightless = len(y) - used - omitted
    kinds = f"{positives:,} positive ({positives / used:.1%}) and {used - positives:,} negative"
    line = (
        f"Of {len(y):,} rows, {used:,} were analysed: "
        f"{kinds if data.times is None else _endings(data, y)}.{describe_weighted(data, y)}"
    ) + f" Another {weightless:,} had weight 0." * bool(weightless)
    if not omitted:
        return [f"{line} No value was missing{' from the rest' * bool(weightless)}."]
    keys = {"label": data.labels, "by": data.groups}
    numbers = {"time": data.times, "weight": data.weights}
    lacking = chain(
        ((data.columns[role], key.codes < 0) for role, key in keys.items() if key is not None),
        ((data.columns[role], np.isnan(x)) for role, x in numbers.items() if x is not None),
        ((name, values != values) for name, values in data.scores.items()),
    )
    codes = data.labels.codes
    others = (codes >= 0) & ~y.data
    classes = [data.counted(some) for some in (np.ones(len(y), bool), y.data, others)]
    rows = [(name, *(int((mask & some).sum()) for some in classes)) for name, mask in lacking]
    among = ("positives", "negatives") if data.times is None else ("events", "the others")
    headings = "column", "missing", *(f"among {kind}" for kind in among)
    return [
        f"{line} The other {omitted:,} lacked a value, and were left out for every marker.",
        "Missing values",
        dict(zip(headings, zip(*rows, strict=True), strict=True)),
    ]
