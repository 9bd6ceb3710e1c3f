"""DeLong's test on arrays."""

from typing import Any

import numpy as np

from rankroc._analyses.accepts_dask import lazily
from rankroc._analyses.compare.conclusion import conclude
from rankroc._analyses.compare.methods import paired_delong, unpaired_delong
from rankroc._analyses.setting import setting_of
from rankroc._inputs.adapters import LazyInputError
from rankroc._inputs.axes import axis_for
from rankroc._inputs.options import checked_margin, tail_probability
from rankroc._inputs.read_sample import DIRECTIONS, directions, make_sample, result_names
from rankroc._inputs.samples import Sample
from rankroc._inputs.weights import for_inference
from rankroc._results.base import finish
from rankroc._results.comparisons import Comparison
from rankroc._statistics.definitions import WHOLE_AUC
from rankroc._types import Alternative, Data, Direction, NanPolicy, WeightType

PAIRED = ("y_true", "score_a", "score_b", "sample_weight")
FIRST = ("y_true", "score_a", "sample_weight")
SECOND = ("y_true_b", "score_b", "sample_weight_b")


def delong_test(
    y_true: Data,
    score_a: Data,
    score_b: Data,
    *,
    y_true_b: Data | None = None,
    margin: float | None = None,
    confidence_level: float = 0.95,
    alternative: Alternative = "two-sided",
    pos_label: Any = None,
    direction: Direction | tuple[Direction, Direction] = "higher",
    sample_weight: Data | None = None,
    weight_type: WeightType | None = None,
    sample_weight_b: Data | None = None,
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
    margin
        As for `compare`.
    confidence_level, alternative
        As in scipy.stats. "greater" means that the first AUC is the larger.
    direction
        As for `auc`, or a pair with one word for each marker.
    sample_weight, weight_type, sample_weight_b
        As for `auc_interval`. In an unpaired test, `sample_weight_b` weighs the second sample.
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
    if margin is not None:
        margin = checked_margin(margin, 1.0)
    if (sample_weight_b is not None) != (y_true_b is not None and sample_weight is not None):
        raise ValueError(
            "pass sample_weight_b if, and only if, both y_true_b and sample_weight are given"
        )
    try:
        if y_true_b is None:
            data = (y_true, score_a, score_b)
            sample = make_sample(
                PAIRED, data, sample_weight, pos_label, direction, nan_policy, axis
            )
        else:
            sides = (
                (FIRST, y_true, score_a, sample_weight),
                (SECOND, y_true_b, score_b, sample_weight_b),
            )
            sample, second = (
                make_sample(
                    names,
                    (y, x),
                    w,
                    pos_label,
                    DIRECTIONS[not higher],
                    nan_policy,
                    axis_for(axis, y, x, w),
                )
                for (names, y, x, w), higher in zip(sides, directions(direction, 2), strict=True)
            )
    except LazyInputError:
        return lazily(delong_test, locals())
    sample = for_inference(sample, weight_type)
    if y_true_b is None:
        found = paired_delong(sample, workers, progress)
        pairing = "paired: both markers share y_true"
    else:
        first, sample = sample, _naming_sample(sample, second)
        found = unpaired_delong(first, for_inference(second, weight_type), workers, progress)
        pairing = "unpaired: score_b has its own labels"
    result = conclude(
        found,
        WHOLE_AUC,
        y_true_b is None,
        pairing,
        "delong",
        confidence_level,
        alternative,
        tail,
        margin,
        None,
        setting_of((direction,) * 2 if isinstance(direction, str) else tuple(direction), sample),
    )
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
