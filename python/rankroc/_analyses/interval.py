"""Confidence intervals for one marker."""

from typing import Any

import numpy as np

from rankroc import _core
from rankroc._analyses import auc_limits
from rankroc._analyses.auc_limits import ONE_MEMBER, DeLong
from rankroc._analyses.lazy import lazily
from rankroc._analyses.numeric import NAN, counts, finish, sqrt, where
from rankroc._analyses.resampling import DEFAULT_RESAMPLES, plan_for, resample
from rankroc._analyses.statistics import WHOLE_AUC, Statistic, choose_method
from rankroc._inputs.options import tail_probability
from rankroc._inputs.prepare import NAMES, make_sample
from rankroc._inputs.sample import Sample
from rankroc._inputs.values import LazyInputError
from rankroc._inputs.weights import for_inference
from rankroc._results.inference import Estimate
from rankroc._results.warnings import warn_where
from rankroc._runtime.run import run
from rankroc._types import Alternative, Data, Direction, NanPolicy, Seed, WeightType

LIMITS = {
    "logit": auc_limits.logit_limits,
    "delong": auc_limits.delong_limits,
    "score": auc_limits.score_limits,
}


def auc_interval(
    y_true: Data,
    y_score: Data,
    *,
    statistic: Statistic = WHOLE_AUC,
    method: str | None = None,
    confidence_level: float = 0.95,
    alternative: Alternative = "two-sided",
    n_resamples: int = DEFAULT_RESAMPLES,
    stratified: bool | None = None,
    rng: Seed = None,
    pos_label: Any = None,
    direction: Direction = "higher",
    sample_weight: Data | None = None,
    weight_type: WeightType | None = None,
    nan_policy: NanPolicy = "raise",
    axis: int | None = None,
    workers: int | None = None,
    progress: bool | None = None,
) -> Estimate:
    """Return the AUC with a confidence interval, for one vector or for each in a batch.

    Ties count half. The standard error is that of DeLong, DeLong and Clarke-Pearson (Biometrics
    1988; 44: 837-845), or the bootstrap's.

    Parameters
    ----------
    y_true, y_score, pos_label, direction, nan_policy, axis, workers, progress
        As for `auc`.
    sample_weight, weight_type
        Non-negative weights, and what they are: "frequency" if each counts that many identical
        subjects, "sampling" if they reflect unequal chances of selection.
    statistic
        `AUC()`, `PartialAUC(...)` or `AveragePrecision()`. The last two take the bootstrap.
    method
        "logit", the default, is Student's interval on the logit scale; where the standard error
        is 0 it falls back on "score", Newcombe's interval. "delong" is the textbook interval that
        pROC and SAS print, which covers too rarely at a high AUC. "bootstrap" is the percentile
        interval.
    confidence_level, alternative
        As in scipy.stats. "greater" gives a lower limit alone, and "less" an upper one.
    n_resamples, stratified, rng
        For the bootstrap only: how many replicates, whether each keeps the class sizes (it does
        unless the statistic depends on prevalence), and whatever
        `numpy.random.default_rng` takes.

    Examples
    --------
    >>> import rankroc
    >>> rankroc.auc_interval([0, 0, 0, 0, 1, 1, 1, 1], [1, 2, 3, 6, 4, 5, 7, 8])
    AUC 0.875, 95% CI 0.184 to 0.995 (DeLong, logit scale; 4 positives, 4 negatives)
    """
    try:
        sample = make_sample(
            NAMES, (y_true, y_score), sample_weight, pos_label, direction, nan_policy, axis
        )
    except LazyInputError:
        return lazily(auc_interval, locals())
    sample = for_inference(sample, weight_type)
    resampling = (n_resamples, stratified, rng)
    return interval_of(
        sample, statistic, method, confidence_level, alternative, resampling, workers, progress
    )


def interval_of(
    sample: Sample,
    statistic: Statistic,
    method: str | None,
    confidence_level: float,
    alternative: str,
    resampling: tuple[Any, Any, Seed],
    workers: int | None,
    progress: bool | None,
) -> Estimate:
    """Estimate a statistic of a checked sample."""
    by_default = method is None
    method = choose_method(statistic, method, tuple(LIMITS))
    tail = tail_probability(confidence_level, alternative)
    plan = plan_for(statistic, method, *resampling)
    replicates = None
    if plan is None:
        found = DeLong(*run(_core.delong, sample, workers, progress))
        m, n, omitted, estimate = found[:4]
        standard_error = sqrt(found.variance)
        low, high = LIMITS[method](found, tail)
        if method == "logit" and not sample.shape and standard_error == 0:
            method = "score"
    else:
        replicates = None if sample.shape else np.full(plan.n_resamples, np.nan)
        m, n, omitted, estimate, _, _, standard_error, low, high = resample(
            sample, statistic, plan, tail, workers, progress, replicates
        )
        if replicates is not None:
            replicates.flags.writeable = False
    warn_where(((m == 1) | (n == 1)) & (estimate >= statistic.bounds[0]), ONE_MEMBER)
    flat = standard_error == 0
    if plan is not None and by_default:
        warn_where(flat, "all bootstrap replicates are equal, so the limits are NaN")
        low, high = where(flat, NAN, low), where(flat, NAN, high)
    elif method in ("delong", "bootstrap"):
        warn_where(
            flat, "the standard error is 0, so the interval has no width and is not to be trusted"
        )
    if alternative == "greater":
        high = where(high >= low, statistic.bounds[1], high)
    elif alternative == "less":
        low = where(high >= low, statistic.bounds[0], low)
    result = Estimate._of(
        {
            "estimate": estimate,
            "standard_error": standard_error,
            "low": low,
            "high": high,
            "confidence_level": float(confidence_level),
            "alternative": alternative,
            "method": method,
            "name": statistic.name,
            "n_positives": counts(m),
            "n_negatives": counts(n),
            "n_omitted": counts(omitted),
            "n_resamples": plan and plan.n_resamples,
            "replicates": replicates,
        }
    )
    return finish(result, sample)
