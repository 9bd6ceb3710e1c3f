"""The test of one AUC against a fixed value."""

import math
from typing import Any

from rankroc._analyses.accepts_dask import lazily
from rankroc._analyses.setting import setting_of
from rankroc._inference.covariance import delong_of
from rankroc._inference.distributions import pvalue
from rankroc._inference.intervals import score_variance_factor
from rankroc._inputs.adapters import LazyInputError
from rankroc._inputs.options import ALTERNATIVES, choice, proportion
from rankroc._inputs.read_sample import NAMES, make_sample
from rankroc._inputs.samples import SAMPLING, Sample
from rankroc._inputs.weights import for_inference
from rankroc._results.base import finish
from rankroc._results.estimates import HypothesisTest
from rankroc._scalars import INF, counts, filled, sqrt, where
from rankroc._types import Alternative, Data, Direction, NanPolicy, Value, WeightType
from rankroc._warnings import ONE_MEMBER, warn_where


def auc_test(
    y_true: Data,
    y_score: Data,
    *,
    null: float = 0.5,
    alternative: Alternative = "two-sided",
    pos_label: Any = None,
    direction: Direction = "higher",
    sample_weight: Data | None = None,
    weight_type: WeightType | None = None,
    nan_policy: NanPolicy = "raise",
    axis: int | None = None,
    workers: int | None = None,
    progress: bool | None = None,
) -> HypothesisTest:
    """Test whether the AUC is `null`, for one vector or for each in a batch.

    At 0.5 this is the test of Mann and Whitney (Ann Math Stat 1947; 18: 50-60) in its normal
    approximation, corrected for ties and not for continuity. At any other value, and under
    sampling weights, it rejects exactly when the default interval of `auc_interval`
    omits that value.

    Parameters
    ----------
    y_true, y_score, pos_label, direction, nan_policy, axis, workers, progress
        As for `auc`.
    sample_weight, weight_type
        Non-negative weights, and what they are: "frequency" if each counts that many identical
        subjects, "sampling" if they reflect unequal chances of selection.
    null
        The AUC under the null hypothesis.
    alternative
        "two-sided", or whether the AUC is "greater" or "less" than `null`.

    Examples
    --------
    >>> import rankroc
    >>> rankroc.auc_test([0, 0, 0, 0, 1, 1, 1, 1], [1, 2, 3, 6, 4, 5, 7, 8])
    AUC 0.875 against 0.5, z = 1.73, p = 0.0833 (Mann-Whitney; higher scores are positive;
    4 positives, 4 negatives)
    """
    try:
        sample = make_sample(
            NAMES, (y_true, y_score), sample_weight, pos_label, direction, nan_policy, axis
        )
    except LazyInputError:
        return lazily(auc_test, locals())
    sample = for_inference(sample, weight_type)
    return significance_of(sample, direction, null, alternative, workers, progress)


def mann_whitney(auc: Value, null_variance: Value, alternative: str) -> tuple[Value, Value]:
    """Return z and the p-value. Constant scores give 0 and 1: every permutation is as extreme."""
    constant = null_variance == 0
    z = (auc - 0.5) / sqrt(where(constant, 1.0, null_variance))
    return z, where(constant, 1.0, pvalue(z, None, alternative))


def significance_of(
    sample: Sample,
    direction: str,
    null: float,
    alternative: str,
    workers: int | None,
    progress: bool | None,
) -> HypothesisTest:
    """Test the AUC of a checked sample."""
    null = proportion(null, "null")
    choice(alternative, "alternative", ALTERNATIVES)
    found = delong_of(sample, workers, progress)
    m, n, omitted, auc = found[:4]
    if null == 0.5 and sample.weight_type != SAMPLING and sample.clusters is None:
        statistic, p = mann_whitney(auc, found.null_variance, alternative)
        method, df = "mann-whitney", None
    else:
        warn_where((found.variance != found.variance) & (auc >= 0), ONE_MEMBER)
        centre, standard_error = found.on_logit_scale()
        flat = found.variance == 0
        statistic = where(
            flat,
            (auc - null) / sqrt(null * (1 - null) * score_variance_factor(found, null)),
            (centre - math.log(null / (1 - null))) / standard_error,
        )
        method, df = "score" if flat is True else "logit", found.df
        p = pvalue(statistic, df, alternative)
    result = HypothesisTest._of(
        {
            "statistic": statistic,
            "df": filled(auc, INF) if df is None else df,
            "pvalue": p,
            "estimate": auc,
            "null": null,
            "alternative": alternative,
            "method": method,
            "n_positives": counts(m),
            "n_negatives": counts(n),
            "n_omitted": counts(omitted),
            **setting_of(direction, sample),
        }
    )
    return finish(result, sample)
