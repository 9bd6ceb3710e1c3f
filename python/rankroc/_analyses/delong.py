"""DeLong's test on arrays."""

from typing import Any

import numpy as np

from rankroc._analyses.difference import conclude, paired_delong, unpaired_delong
from rankroc._analyses.numeric import finish
from rankroc._analyses.statistics import WHOLE_AUC
from rankroc._inputs.options import tail_probability
from rankroc._inputs.sample import Sample, directions, make_sample, result_names
from rankroc._results.inference import Comparison
from rankroc._types import Alternative, Data, Direction, NanPolicy

NAMES = ("y_true", "score_a", "score_b")


def delong_test(
    y_true: Data,
    score_a: Data,
    score_b: Data,
    *,
    y_true_b: Data | None = None,
    confidence_level: float = 0.95,
    alternative: Alternative = "two-sided",
    pos_label: Any = None,
    direction: Direction | tuple[Direction, Direction] = "higher",
    nan_policy: NanPolicy = "raise",
    axis: int | None = None,
    workers: int | None = None,
    progress: bool | None = None,
) -> Comparison:
    """Compare two AUCs, for one pair of vectors or for each pair in a batch.

    The test is that of DeLong, DeLong and Clarke-Pearson (Biometrics 1988; 44: 837-845), with ties
    counting half. It does not apply to nested models scored on the data they were fitted to.

    Parameters
    ----------
    y_true, pos_label, axis, workers, progress
        As for `auc`.
    score_a, score_b
        Two markers. The difference is the first's AUC minus the second's.
    y_true_b
        The labels of `score_b` if it was measured on other subjects. The test is then unpaired.
    confidence_level, alternative
        As in scipy.stats. "greater" means that the first AUC is the larger.
    direction
        As for `auc`, or a pair with one word for each marker.
    nan_policy
        As for `auc`. In a paired test, "omit" keeps the rows that are complete in both markers.

    Examples
    --------
    >>> import rankroc
    >>> y = [0, 0, 0, 0, 1, 1, 1, 1]
    >>> result = rankroc.delong_test(y, [1, 2, 3, 6, 4, 5, 7, 8], [5, 1, 7, 3, 2, 8, 4, 6])
    >>> result.difference, round(result.pvalue, 3)
    (0.25, 0.386)
    """
    tail = tail_probability(confidence_level, alternative)
    if y_true_b is None:
        sample = make_sample(
            NAMES, (y_true, score_a, score_b), pos_label, direction, nan_policy, axis
        )
        found = paired_delong(sample, workers, progress)
        pairing = "paired: both markers share y_true"
    else:
        one, other = ("higher" if higher else "lower" for higher in directions(direction, 2))
        first = make_sample(NAMES[:2], (y_true, score_a), pos_label, one, nan_policy, axis)
        second = make_sample(
            ("y_true_b", "score_b"), (y_true_b, score_b), pos_label, other, nan_policy, axis
        )
        sample = _naming_sample(first, second)
        found = unpaired_delong(first, second, workers, progress)
        pairing = "unpaired: score_b has its own labels"
    result = conclude(found, WHOLE_AUC, pairing, None, confidence_level, alternative, tail)
    return finish(result, sample)


def _naming_sample(first: Sample, second: Sample) -> Sample:
    """Check that two batches broadcast, and return the one whose columns name the results."""
    try:
        shape = np.broadcast_shapes(first.shape, second.shape)
    except ValueError:
        raise ValueError(
            f"score_a and score_b are batches of {first.shape} and {second.shape}, "
            "which do not broadcast"
        ) from None
    sources = {"score_a": first.described(), "score_b": second.described()}
    named = {name: source.columns for name, source in sources.items() if source.columns}
    return first._replace(source=sources["score_a"]._replace(columns=result_names(named, shape)))
