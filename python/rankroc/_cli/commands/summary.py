"""The table of `rankroc compare` that has a row for each curve."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

import rankroc
from rankroc._cli.commands.wording import row_counts
from rankroc._cli.output.findings import Columns, only
from rankroc._cli.reading.dataset import Dataset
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
        "fpr": best.fp.item(k) / curve.n_negatives,
        "tpr": best.sensitivity.item(k),
        **only(vars(curve), "n_positives", "n_negatives", "n_omitted"),
    }
    return {key: [value] for key, value in row.items()}


def with_intervals(
    result: rankroc.MultipleComparison, areas: list[rankroc.Estimate]
) -> rankroc.MultipleComparison:
    """Put a named method's intervals in place of the summary's default ones."""
    columns = {key: np.array([getattr(area, key) for area in areas]) for key in OF_INTERVAL}
    return replace(result, summary=rankroc.Table(result.summary.to_dict() | columns))


def rules(data: Dataset, thresholds: Array | Sequence[float]) -> dict[str, list[object]]:
    """Return each curve's direction, its threshold, and the rule that calls a row positive."""
    groups = len(thresholds) // len(data.scores)
    columns: dict[str, list[object]] = {"threshold": [], "direction": [], "rule": []}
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


def for_people(summary: Columns) -> Columns:
    """Choose the columns to print. A threshold keeps all its digits, and so its point."""
    signs = (rule.replace(">=", "≥").replace("<=", "≤") for rule in summary["rule"])
    return (
        only(summary, "name", "direction", "auc", "standard_error", "low", "high", "accuracy")
        | {"threshold": list(signs)}
        | only(summary, "fpr", "tpr")
        | row_counts(summary)
    )
