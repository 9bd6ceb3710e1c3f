"""Curves, and the area under any of them."""

from typing import Any

import numpy as np

from rankroc._core import Keep
from rankroc._inputs.arrays import keeps_subnormals, take
from rankroc._kernel.points import points_of
from rankroc._types import Array, Data
from rankroc._warnings import warn
from rankroc.metrics import _arguments as read
from rankroc.metrics._signals import warn_undefined

NO_POSITIVES = (
    "y_true has no positive with any weight, so recall is taken to be 1 at every threshold"
)


def _walk(
    y_true: Data, y_score: Data, pos_label: Any, sample_weight: Data, drop: Any, keep: Keep
) -> tuple[Array, Array, Array, read.Target]:
    """Return false and true positives from the origin on, and the later points' thresholds."""
    read.check_pos_label(pos_label, optional=True)
    read.check_flag("drop_intermediate", drop)
    read.check_alignment(y_true, y_score, sample_weight)
    target = read.read_target(y_true)
    if target.kind == "multilabel":
        raise ValueError("y_true is a matrix of labels, but a curve takes one column")
    if pos_label is None:
        if target.classes not in ([0, 1], [-1, 1], [0], [-1], [1]):
            raise ValueError(
                f"y_true has the labels {target.classes[:10]}; name the positive one in pos_label"
            )
        pos_label = 1
    scores = read.as_column(read.as_numbers(y_score, "y_score", TypeError), "y_score")
    read.check_rows(len(target.values), len(scores), "y_score")
    sample = read.sample_of(
        target.equals(pos_label), scores, read.as_weights(sample_weight, len(scores))
    )
    points = points_of(sample, keep if drop else Keep.ALL)
    return points.negatives, points.positives, take(scores, points.examples), target


@keeps_subnormals
def _from_infinity(thresholds: Array) -> Array:
    extended = np.empty(len(thresholds) + 1)
    extended[0], extended[1:] = np.inf, thresholds
    return extended


def _rate(amounts: Array, rate: str, kind: str) -> Array:
    if amounts[-1] > 0:
        return np.divide(amounts, amounts[-1], out=amounts)  # type: ignore[no-any-return]
    warn_undefined(f"y_true has no {kind} with any weight, so the {rate} rate is NaN")
    return np.full(len(amounts), np.nan)


def roc_curve(
    y_true: Data,
    y_score: Data,
    *,
    pos_label: Any = None,
    sample_weight: Data | None = None,
    drop_intermediate: bool = True,
) -> tuple[Array, Array, Array]:
    """Return (fpr, tpr, thresholds), with thresholds falling from infinity.

    `drop_intermediate` leaves out points between two equal steps.

    Examples
    --------
    >>> from rankroc.metrics import roc_curve
    >>> roc_curve([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8])[1]
    array([0. , 0.5, 0.5, 1. , 1. ])
    """
    fp, tp, thresholds, _ = _walk(
        y_true, y_score, pos_label, sample_weight, drop_intermediate, Keep.BENDS
    )
    return (
        _rate(fp, "false positive", "negative"),
        _rate(tp, "true positive", "positive"),
        _from_infinity(thresholds),
    )


def precision_recall_curve(
    y_true: Data,
    y_score: Data,
    *,
    pos_label: Any = None,
    sample_weight: Data | None = None,
    drop_intermediate: bool = False,
) -> tuple[Array, Array, Array]:
    """Return (precision, recall, thresholds), with thresholds rising.

    The last point is precision 1 at recall 0, and has no threshold. `drop_intermediate` leaves out
    the inner points of a run with one recall.

    Examples
    --------
    >>> from rankroc.metrics import precision_recall_curve
    >>> precision_recall_curve([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8])[1]
    array([1. , 1. , 0.5, 0.5, 0. ])
    """
    fp, tp, thresholds, _ = _walk(
        y_true, y_score, pos_label, sample_weight, drop_intermediate, Keep.NEAR_POSITIVES
    )
    precision = np.add(fp, tp, out=fp)
    np.divide(tp[1:], precision[1:], out=precision[1:])
    precision[0] = 1
    if tp[-1] > 0:
        tp /= tp[-1]
    else:
        warn(NO_POSITIVES, UserWarning)
        tp[1:] = 1
    return precision[::-1].copy(), tp[::-1].copy(), thresholds[::-1]


def det_curve(
    y_true: Data,
    y_score: Data,
    pos_label: Any = None,
    sample_weight: Data | None = None,
    drop_intermediate: bool = False,
) -> tuple[Array, Array, Array]:
    """Return (fpr, fnr, thresholds), with thresholds rising.

    The curve runs from the first threshold that misses no positive to the last that has no false
    positive. `drop_intermediate` leaves out the inner points of a run with one fnr.

    Examples
    --------
    >>> from rankroc.metrics import det_curve
    >>> det_curve([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8])[1]
    array([0. , 0.5, 0.5])
    """
    fp, tp, thresholds, target = _walk(
        y_true, y_score, pos_label, sample_weight, drop_intermediate, Keep.NEAR_POSITIVES
    )
    if len(target.classes) != 2:
        raise ValueError(
            f"a DET curve needs exactly two classes, but y_true has {len(target.classes)}"
        )
    thresholds = _from_infinity(thresholds)
    # Here the origin is a point like any other, so the one after it may be an inner point too.
    if drop_intermediate and len(tp) > 2 and tp[2] == 0:
        fp, tp, thresholds = (np.delete(values, 1) for values in (fp, tp, thresholds))
    span = slice(fp.searchsorted(0, "right") - 1, tp.searchsorted(tp[-1]) + 1)
    return fp[span][::-1] / fp[-1], (tp[-1] - tp[span][::-1]) / tp[-1], thresholds[span][::-1]


def confusion_matrix_at_thresholds(
    y_true: Data, y_score: Data, *, pos_label: Any = None, sample_weight: Data | None = None
) -> tuple[Array, Array, Array, Array, Array]:
    """Return (tn, fp, fn, tp, thresholds), at each distinct score from the highest down.

    Examples
    --------
    >>> from rankroc.metrics import confusion_matrix_at_thresholds
    >>> confusion_matrix_at_thresholds([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8])[3]
    array([1., 1., 2., 2.])
    """
    fp, tp, thresholds, _ = _walk(y_true, y_score, pos_label, sample_weight, False, Keep.ALL)
    return fp[-1] - fp[1:], fp[1:], tp[-1] - tp[1:], tp[1:], thresholds


def auc(x: Data, y: Data) -> float:
    """Return the trapezoid area under the points (x, y), where x only rises or only falls.

    To get an AUC from labels and scores, call `roc_auc_score`.

    Examples
    --------
    >>> from rankroc.metrics import auc
    >>> auc([0, 0.5, 1], [0, 1, 1])
    0.75
    """
    xs, ys = (read.as_column(read.as_array(v, name), name) for v, name in ((x, "x"), (y, "y")))
    if len(xs) != len(ys) or len(xs) < 2:
        raise ValueError(f"x has {len(xs)} values and y has {len(ys)}; pass two or more points")
    falls = (xs[1:] < xs[:-1]).any()
    if falls and not (xs[1:] <= xs[:-1]).all():
        raise ValueError("x both rises and falls; pass the points in order of x")
    # Integers are widened before any arithmetic can wrap around.
    xs, ys = (v.astype(np.float64) if v.dtype.kind in "biu" else v for v in (xs, ys))
    area = float(((xs[1:] - xs[:-1]) * (ys[1:] + ys[:-1]) / 2).sum())
    return -area if falls else area
