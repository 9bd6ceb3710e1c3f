"""ROC AUC and average precision, for two classes, many classes and many labels."""

import math
from collections.abc import Callable
from functools import partial
from numbers import Real
from typing import Any

import numpy as np

from rankroc._analyses.marker.values import measure, small_auc
from rankroc._statistics.definitions import AVERAGE_PRECISION, WHOLE_AUC, PartialAUC, Statistic
from rankroc._types import Array, Data, Value
from rankroc._warnings import warn
from rankroc.metrics import _arguments as read
from rankroc.metrics._curves import NO_POSITIVES
from rankroc.metrics._signals import invalid_parameter, warn_undefined

# From which rows are positive, the scores and the weights: one value, or one for each column.
Metric = Callable[[Array, Array, Array | None], Value]
ONE_CLASS = "y_true has only one class with any weight, so the ROC AUC is NaN"


def roc_auc_score(
    y_true: Data,
    y_score: Data,
    *,
    average: str | None = "macro",
    sample_weight: Data | None = None,
    max_fpr: float | None = None,
    multi_class: str = "raise",
    labels: Data | None = None,
) -> Value:
    """Return the area under the ROC curve, ties counting half.

    Parameters
    ----------
    y_true
        Two classes, of which the greater is positive; several classes; or a matrix of indicators.
    y_score
        One score per row, or one column per class or label. For several classes, probabilities.
    average
        Over the columns: "macro", "weighted" by positives, "micro" over all cells, "samples" over
        the rows, or None for each column's value.
    sample_weight
        Non-negative weights.
    max_fpr
        Use the area up to this false positive rate, standardised so that chance is 0.5.
    multi_class
        For several classes: each against the rest ("ovr"), or each pair ("ovo").
    labels
        For several classes, those of the columns, sorted.

    Examples
    --------
    >>> from rankroc.metrics import roc_auc_score
    >>> roc_auc_score([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8])
    0.75
    """
    read.check_choice("average", average, read.AVERAGES)
    read.check_choice("multi_class", multi_class, ("raise", "ovr", "ovo"))
    if max_fpr is not None and not (isinstance(max_fpr, Real) and 0 < max_fpr <= 1):
        raise invalid_parameter("max_fpr", max_fpr, "a number in (0, 1], or None")
    classes = None if labels is None else read.as_array(labels, "labels")
    read.check_alignment(y_true, y_score, sample_weight)
    whole = max_fpr is None or max_fpr == 1
    if whole and sample_weight is None and (value := _plain_auc(y_true, y_score)) is not None:
        return value
    target, scores = read.read_target(y_true), read.as_numbers(y_score, "y_score")
    read.check_rows(len(target.values), len(scores), "y_score")
    weights = read.as_weights(sample_weight, len(scores))
    if target.kind == "multiclass" or (
        target.kind == "binary" and scores.ndim == 2 and scores.shape[1] > 2
    ):
        if not whole:
            raise ValueError("max_fpr does not apply to more than two classes; leave it out")
        read.check_columns(y_score, target.classes if classes is None else classes.tolist())
        return _multiclass_auc(target, scores, weights, classes, multi_class, average)
    statistic = WHOLE_AUC if whole else PartialAUC(fpr=(0, float(max_fpr or 1)), standardize=True)
    if target.kind == "multilabel":
        return _averaged(partial(_auc, statistic), target, scores, weights, average)
    if len(target.classes) < 2:
        warn_undefined(ONE_CLASS)
        return np.nan
    return _auc(
        statistic, target.equals(target.classes[1]), read.as_column(scores, "y_score"), weights
    )


def _plain_auc(y_true: Data, y_score: Data) -> float | None:
    """Serve short arrays with labels 0/1, -1/1 or bool, where the kernel's checks are enough."""
    value = small_auc(y_true, y_score, "higher", "raise", None)
    if value is None or np.count_nonzero(np.isinf(y_score)):
        return None
    return value


def average_precision_score(
    y_true: Data,
    y_score: Data,
    *,
    average: str | None = "macro",
    pos_label: Any = 1,
    sample_weight: Data | None = None,
) -> Value:
    """Return the mean precision at the positives' scores, with no interpolation.

    The options are those of `roc_auc_score`. With several classes, each is taken against the rest.
    `pos_label` applies to two classes only.

    Examples
    --------
    >>> from rankroc.metrics import average_precision_score
    >>> round(average_precision_score([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8]), 4)
    0.8333
    """
    read.check_choice("average", average, read.AVERAGES)
    read.check_pos_label(pos_label, optional=False)
    read.check_alignment(y_true, y_score, sample_weight)
    target = read.read_target(y_true)
    if target.kind == "binary" and len(target.classes) == 2 and pos_label not in target.classes:
        raise ValueError(f"pos_label={pos_label!r} is not in y_true; pass one of {target.classes}")
    if target.kind != "binary" and pos_label != 1:
        raise ValueError(f"pos_label does not apply to {target.kind} targets; leave it out")
    scores = read.as_numbers(y_score, "y_score")
    read.check_rows(len(target.values), len(scores), "y_score")
    weights = read.as_weights(sample_weight, len(scores))
    if target.kind == "binary":
        return _precision(target.equals(pos_label), read.as_column(scores, "y_score"), weights)
    if target.kind == "multiclass":
        read.check_columns(y_score, target.classes)
        target = _indicators(target, target.classes)
    return _averaged(_precision, target, scores, weights, average, any_labels=True)


def _auc(statistic: Statistic, positive: Array, scores: Array, weights: Array | None) -> Value:
    values = measure(read.sample_of(positive, scores, weights), statistic)
    if math.isnan(values if scores.ndim == 1 else np.sum(values)):
        warn_undefined(ONE_CLASS)
    return values


def _precision(positive: Array, scores: Array, weights: Array | None) -> Value:
    values = measure(read.sample_of(positive, scores, weights), AVERAGE_PRECISION)
    if scores.ndim == 1 and values >= 0:
        return values
    # Of the vectors that lack a class, those with positives are perfect.
    perfect = (positive if weights is None else positive[weights > 0]).any(axis=0)
    if not perfect.all():
        warn(NO_POSITIVES, UserWarning)
    return float(perfect) if scores.ndim == 1 else np.where(np.isnan(values), perfect, values)


def _indicators(target: read.Target, classes: list[Any]) -> read.Target:
    return read.Target("multilabel", np.array([target.equals(c) for c in classes]).T, [False, True])


def _averaged(
    metric: Metric,
    target: read.Target,
    scores: Array,
    weights: Array | None,
    average: str | None,
    any_labels: bool = False,
) -> Value:
    """Combine a metric over a matrix of indicators."""
    if scores.shape != target.values.shape:
        raise ValueError(
            f"y_score has shape {scores.shape}, not {target.values.shape}; "
            "pass one column per class or label"
        )
    if not any_labels and len(target.classes) == 2 and target.classes not in ([0, 1], [-1, 1]):
        raise ValueError(f"y_true is a matrix with the values {target.classes}; pass 0 and 1")
    positive = target.values if target.values.dtype == bool else target.equals(1)
    if average == "micro":
        repeated = None if weights is None else weights.repeat(scores.shape[1])
        return metric(positive.ravel(), scores.ravel(), repeated)
    shares = None
    if average == "samples":
        positive, scores, shares, weights = positive.T, scores.T, weights, None
    elif average == "weighted":
        shares = (
            target.values.sum(axis=0) if weights is None else weights.astype(float) @ target.values
        )
        if np.isclose(shares.sum(), 0):
            return 0
    values = metric(positive, scores, weights)
    if average is None:
        return values
    return float(
        np.average(values if shares is None else np.where(shares == 0, 0, values), weights=shares)
    )


def _multiclass_auc(
    target: read.Target,
    scores: Array,
    weights: Array | None,
    labels: Array | None,
    scheme: str,
    average: str | None,
) -> Value:
    if scheme == "raise":
        raise ValueError("y_true has more than two classes; pass multi_class='ovr' or 'ovo'")
    if scores.ndim != 2 or not np.allclose(1, scores.sum(axis=1)):
        raise ValueError(
            "with more than two classes, y_score needs a column for each, and rows that sum to 1"
        )
    if average == "samples" or (average == "micro" and scheme == "ovo"):
        raise ValueError(
            f"average={average!r} does not apply to {scheme!r}; pass 'macro' or 'weighted'"
        )
    if average is None and scheme == "ovo":
        raise NotImplementedError(
            "multi_class='ovo' has no value per class; pass average='macro' or 'weighted'"
        )
    classes = target.classes if labels is None else read.as_column(labels, "labels").tolist()
    if classes != sorted(set(classes)) or not set(target.classes) <= set(classes):
        raise ValueError(f"labels is {classes}; pass every class of y_true once, sorted")
    if len(classes) != scores.shape[1]:
        raise ValueError(
            f"y_score has {scores.shape[1]} columns; pass one per class, {len(classes)}"
        )
    if scheme == "ovr":
        value = _averaged(
            partial(_auc, WHOLE_AUC), _indicators(target, classes), scores, weights, average
        )
        return value if average is None else float(value)
    if weights is not None:
        raise ValueError(
            "sample_weight does not apply to multi_class='ovo'; leave it out, or use 'ovr'"
        )
    return _one_against_one(target, scores, classes, weighted=average == "weighted")


def _one_against_one(
    target: read.Target, scores: Array, classes: list[Any], weighted: bool
) -> Value:
    """Average over the pairs of classes that occur (Hand and Till).

    A class's mean AUC against each other class is its AUC against the rest, with weights that make
    all classes equally large. So no pair is visited.
    """
    if len(classes) > len(target.classes):
        scores = scores[:, [classes.index(label) for label in target.classes]]
    positive = _indicators(target, target.classes).values
    codes = positive.argmax(axis=1)
    sizes = np.bincount(codes)
    balanced = _auc(WHOLE_AUC, positive, scores, None if np.ptp(sizes) == 0 else 1 / sizes[codes])
    if not weighted:
        return float(np.mean(balanced))
    # A pair weighs the sum of its sizes. The other class's gives the plain AUC against the rest.
    plain = _auc(WHOLE_AUC, positive, scores, None)
    shares = np.concatenate([sizes * (len(sizes) - 1), len(codes) - sizes])
    return float(np.average(np.concatenate([balanced, plain]), weights=shares))
