"""Bare statistics of one vector or a batch."""

from typing import Any

import numpy as np

from rankroc._analyses.accepts_dask import accepts_dask
from rankroc._core import small_auc as small_auc
from rankroc._inputs.read_sample import NAMES, at_horizons, beside_outcome, make_sample
from rankroc._inputs.samples import Sample
from rankroc._inputs.survival import Survival
from rankroc._kernel import calls
from rankroc._kernel.execution import BY_DEFAULT, Execution, execution_of, report_one_class
from rankroc._results.base import labelled
from rankroc._statistics.definitions import AVERAGE_PRECISION, WHOLE_AUC, PartialAUC, Statistic
from rankroc._types import Data, Direction, NanPolicy, Numbers, Value


def auc(
    y_true: Data,
    y_score: Data,
    *,
    pos_label: Any = None,
    direction: Direction = "higher",
    sample_weight: Data | None = None,
    nan_policy: NanPolicy = "raise",
    axis: int | None = None,
    workers: int | None = None,
    progress: bool | None = None,
) -> Value:
    """Return the area under the ROC curve of one vector of scores, or of each in a batch.

    The AUC is the share of (positive, negative) pairs in which the positive scores higher, a tie
    counting half (Hanley and McNeil, Radiology 1982; 143: 29-36). Pairs are counted exactly.

    Parameters
    ----------
    y_true
        Labels of two classes: one vector that a batch shares, or one for each of its vectors.
        Or a `Survival` with a horizon. Several horizons are the batch's first axis.
    y_score
        Scores, compared exactly as given. Axes other than the subjects' make a batch.
    pos_label
        The positive class. Needed unless the labels are 0/1, -1/1 or bool.
    direction
        Whether "higher" or "lower" scores point to the positive class. Never guessed.
    sample_weight
        Non-negative weights. A pair counts with the product of its two.
    nan_policy
        On a missing value, "raise" an error, "omit" the row, or "propagate" NaN.
    axis
        The axis of subjects. None means the last, and is refused where that could mislead.
    workers
        Threads. None means RANKROC_NUM_THREADS, else OMP_NUM_THREADS, else all CPUs on offer.
    progress
        None shows a bar on a terminal or in a notebook after two seconds. True or False forces it.

    Returns
    -------
    A float for one vector, an array for a batch, and values by column name for a data frame.

    Examples
    --------
    >>> import rankroc
    >>> rankroc.auc([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8])
    0.75
    >>> rankroc.auc([0, 0, 1, 1], [[1, 2, 3, 4], [4, 3, 2, 1], [1, 1, 1, 1]])
    array([1. , 0. , 0.5])
    """
    value = small_auc(
        y_true, y_score, direction, nan_policy, sample_weight, pos_label, axis, workers, progress
    )
    if value is not None:
        return value
    return _measure(
        y_true,
        y_score,
        WHOLE_AUC,
        pos_label,
        direction,
        sample_weight,
        nan_policy,
        axis,
        workers,
        progress,
    )


def partial_auc(
    y_true: Data,
    y_score: Data,
    *,
    fpr: tuple[float, float] | None = None,
    tpr: tuple[float, float] | None = None,
    standardize: bool = False,
    pos_label: Any = None,
    direction: Direction = "higher",
    sample_weight: Data | None = None,
    nan_policy: NanPolicy = "raise",
    axis: int | None = None,
    workers: int | None = None,
    progress: bool | None = None,
) -> Value:
    """Return the area under a part of the ROC curve, for one vector or for each in a batch.

    Tied scores make a straight stretch, which is interpolated at the ends of the range.

    Parameters
    ----------
    y_true, y_score, pos_label, direction, sample_weight, nan_policy, axis, workers, progress
        As for `auc`.
    fpr, tpr
        One of them, as (low, high). Over `fpr` the area is that under sensitivity; over `tpr`, that
        under specificity.
    standardize
        Rescale so that chance is 0.5 and a perfect marker 1 (McClish, Med Decis Making 1989; 9:
        190-195). A curve below the diagonal gives less than 0.5.

    Returns
    -------
    As `auc`: a float, an array, or values by column name.

    Examples
    --------
    >>> import rankroc
    >>> rankroc.partial_auc([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8], fpr=(0, 0.5))
    0.25
    """
    statistic = PartialAUC(fpr=fpr, tpr=tpr, standardize=standardize)
    return _measure(
        y_true,
        y_score,
        statistic,
        pos_label,
        direction,
        sample_weight,
        nan_policy,
        axis,
        workers,
        progress,
    )


def average_precision(
    y_true: Data,
    y_score: Data,
    *,
    pos_label: Any = None,
    direction: Direction = "higher",
    sample_weight: Data | None = None,
    nan_policy: NanPolicy = "raise",
    axis: int | None = None,
    workers: int | None = None,
    progress: bool | None = None,
) -> Value:
    """Return the average precision of one vector of scores, or of each in a batch.

    It is the mean, over the positives, of the precision at each one's score. Tied scores enter
    together, and nothing is interpolated, as in scikit-learn. The options are `auc`'s.

    Returns
    -------
    As `auc`: a float, an array, or values by column name.

    Examples
    --------
    >>> import rankroc
    >>> round(rankroc.average_precision([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8]), 4)
    0.8333
    """
    return _measure(
        y_true,
        y_score,
        AVERAGE_PRECISION,
        pos_label,
        direction,
        sample_weight,
        nan_policy,
        axis,
        workers,
        progress,
    )


@accepts_dask
def _measure(
    y_true: Data,
    y_score: Data,
    statistic: Statistic,
    pos_label: Any,
    direction: Direction,
    sample_weight: Data | None,
    nan_policy: NanPolicy,
    axis: int | None,
    workers: int | None,
    progress: bool | None,
) -> Value:
    data, execution = (y_true, y_score), execution_of(workers, progress)
    if type(y_true) is Survival and statistic is WHOLE_AUC:
        sample = beside_outcome(NAMES, data, sample_weight, pos_label, direction, nan_policy, axis)
        values = _aucs_at_horizons(sample, execution)
    else:
        sample = make_sample(
            NAMES, data, sample_weight, pos_label, direction, nan_policy, axis, None, True
        )
        values = calls.measure(sample, statistic._kernel_form(), execution)
    # scipy's resampling functions pass `axis`, and need numpy's float, as its reductions give.
    return labelled(values, sample) if axis is None or sample.shape else np.float64(values)


def _aucs_at_horizons(sample: Sample, execution: Execution) -> Numbers:
    """Spare a sample from `beside_outcome` its labels and weights, unless a message needs them."""
    aucs, one_class = calls.bare_horizon_aucs(sample, execution)
    if one_class:
        report_one_class(at_horizons(sample), one_class)
    return aucs


def measure(sample: Sample, statistic: Statistic) -> Numbers:
    """Evaluate a statistic on each vector. One that lacks a class gives NaN, with no warning."""
    return calls.measure_or_nan(sample, statistic._kernel_form(), BY_DEFAULT)
