"""Any metric of predicted classes, at every threshold."""

import sys
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from rankroc._inputs.arrays import keeps_subnormals
from rankroc._types import Array, Data
from rankroc.metrics import _arguments as read
from rankroc.metrics._curves import confusion_matrix_at_thresholds
from rankroc.metrics._formulas import FORMULAS, Counts, from_counts
from rankroc.metrics._signals import invalid_parameter

Metric = Callable[..., Any]
# The true and the predicted class of each cell, in the order of `Counts`.
TRUE, PREDICTED = np.array([0, 0, 1, 1]), np.array([0, 1, 0, 1], np.int32)


def metric_at_thresholds(
    y_true: Data,
    y_score: Data,
    metric_func: Metric,
    *,
    sample_weight: Data | None = None,
    metric_params: dict[str, Any] | None = None,
) -> tuple[Array, Array]:
    """Return (values, thresholds) of a metric, at each distinct score from the highest down.

    A row is predicted 1 if its score is at or above the threshold, and else 0. scikit-learn's
    accuracy, balanced accuracy, precision, recall, F, Jaccard, Matthews and kappa scores, zero-one
    and Hamming losses and confusion matrix come from the counts, for labels 0 and 1. Any other
    function is called on all rows at each threshold.

    Parameters
    ----------
    metric_func
        Called as `metric_func(y_true, y_pred, **metric_params)`, with any `sample_weight`.

    Examples
    --------
    >>> from rankroc.metrics import accuracy_score, metric_at_thresholds
    >>> metric_at_thresholds([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8], accuracy_score)[0]
    array([0.75, 0.5 , 0.75, 0.5 ])
    """
    if not callable(metric_func):
        raise invalid_parameter("metric_func", metric_func, "a function of y_true and y_pred")
    if not isinstance(metric_params, dict | None):
        raise invalid_parameter("metric_params", metric_params, "a dict, or None")
    options = metric_params or {}
    if isinstance(metric_func, partial) and not metric_func.args:
        options, metric_func = metric_func.keywords | options, metric_func.func
    if options.get("sample_weight") is not None:
        raise ValueError(
            "sample_weight is among the metric's parameters, where it would not follow the sorted "
            "rows; pass it to metric_at_thresholds itself"
        )
    options = {key: value for key, value in options.items() if key != "sample_weight"}
    name = getattr(metric_func, "__name__", "")
    if name in FORMULAS and metric_func is getattr(sys.modules.get("sklearn.metrics"), name, None):
        return _from_counts(y_true, y_score, sample_weight, metric_func, options)
    return _from_rows(y_true, y_score, sample_weight, partial(metric_func, **options))


def _from_counts(
    y_true: Data, y_score: Data, sample_weight: Data, metric: Metric, options: dict[str, Any]
) -> tuple[Array, Array]:
    target = read.read_target(y_true)
    if not set(target.classes) <= {0, 1}:
        raise ValueError(
            f"y_true has the labels {target.classes[:10]}, but {metric.__name__} would compare "
            "them with predictions of 0 and 1; pass y_true == the positive label"
        )
    *cells, thresholds = confusion_matrix_at_thresholds(
        y_true, y_score, sample_weight=sample_weight
    )
    counts, weighted = Counts(*cells), sample_weight is not None

    def by_metric(place: int) -> Any:
        """Call the metric itself, on a row for each cell that is not empty."""
        amounts = np.array([cell[place] for cell in counts], float if weighted else np.int64)
        filled = amounts > 0
        return metric(TRUE[filled], PREDICTED[filled], sample_weight=amounts[filled], **options)

    values = from_counts(metric.__name__, counts, options, weighted)
    if values is None:
        return np.asarray([by_metric(place) for place in range(len(thresholds))]), thresholds
    # Where a formula divides 0 by 0, the metric has its own value and warning.
    for place in np.unique(np.isnan(values).nonzero()[0]):
        values[place] = by_metric(place)
    return values, thresholds


def _from_rows(
    y_true: Data, y_score: Data, sample_weight: Data, metric: Metric
) -> tuple[Array, Array]:
    read.check_alignment(y_true, y_score, sample_weight)
    labels = read.as_column(read.as_array(y_true, "y_true"), "y_true")
    if not len(labels) or (labels.dtype.kind == "f" and not np.isfinite(labels).all()):
        raise ValueError("y_true is empty or has missing labels; drop those rows first")
    scores = read.as_column(read.as_numbers(y_score, "y_score", TypeError), "y_score")
    read.check_rows(len(labels), len(scores), "y_score")
    weights = read.as_weights(sample_weight, len(scores))
    order, ends = _falling(scores, weights)
    if weights is not None:
        metric = partial(metric, sample_weight=weights[order].astype(float))
    labels, ranks = labels[order], np.arange(len(order))
    values = [metric(labels, (ranks <= end).astype(np.int32)) for end in ends]
    return np.asarray(values), scores[order[ends]]


@keeps_subnormals
def _falling(scores: Array, weights: Array | None) -> tuple[Array, Array]:
    """Return the rows with weight by falling score, and the last place of each distinct score."""
    order = (len(scores) - 1 - scores[::-1].argsort(kind="stable"))[::-1]  # Ties keep their order.
    if weights is not None:
        order = order[weights[order] > 0]
    if not len(order):
        raise ValueError("sample_weight is zero everywhere; pass some weight")
    ordered = scores[order]
    return order, np.append(np.flatnonzero(ordered[1:] != ordered[:-1]), len(order) - 1)
