"""Bare statistics of one vector or a batch."""

from typing import Any

from rankroc import _core
from rankroc._analyses.numeric import labelled
from rankroc._analyses.statistics import WHOLE_AUC, Statistic
from rankroc._core import small_auc
from rankroc._inputs.sample import Sample, make_sample
from rankroc._runtime.run import run
from rankroc._types import Data, Direction, NanPolicy, Value

NAMES = ("y_true", "y_score")


def auc(
    y_true: Data,
    y_score: Data,
    *,
    pos_label: Any = None,
    direction: Direction = "higher",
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
    y_score
        Scores, compared exactly as given. Axes other than the subjects' make a batch.
    pos_label
        The positive class. Needed unless the labels are 0/1, -1/1 or bool.
    direction
        Whether "higher" or "lower" scores point to the positive class. Never guessed.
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
    value = small_auc(y_true, y_score, direction, nan_policy, pos_label, axis, workers, progress)
    if value is not None:
        return value
    sample = make_sample(NAMES, (y_true, y_score), pos_label, direction, nan_policy, axis)
    return labelled(measure(sample, WHOLE_AUC, workers, progress), sample)


def measure(
    sample: Sample, statistic: Statistic, workers: int | None, progress: bool | None
) -> Value:
    """Evaluate a statistic on each vector."""
    return run(_core.measure, sample, workers, progress, statistic._kernel_form())[0]
