"""Confidence intervals for one marker."""

from typing import Any

import numpy as np

from rankroc import _core
from rankroc._analyses import auc_limits
from rankroc._analyses.auc_limits import ONE_MEMBER, DeLong
from rankroc._analyses.measures import NAMES
from rankroc._analyses.numeric import counts, finish, sqrt, where
from rankroc._analyses.resampling import DEFAULT_RESAMPLES, plan_for, resample
from rankroc._analyses.statistics import WHOLE_AUC, Statistic, as_statistic
from rankroc._inputs.options import choice, tail_probability
from rankroc._inputs.sample import Sample, make_sample
from rankroc._results.inference import Estimate
from rankroc._results.warnings import warn_where
from rankroc._runtime.run import run
from rankroc._types import Alternative, Data, Direction, NanPolicy, Seed

LIMITS = {
    "logit": auc_limits.logit_limits,
    "delong": auc_limits.delong_limits,
    "score": auc_limits.score_limits,
}
METHODS = (*LIMITS, "bootstrap")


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
    statistic
        What to estimate.
    method
        "logit", the default, is Student's interval on the logit scale; where the standard error
        is 0 it falls back on "score", Newcombe's interval. "delong" is the textbook interval that
        pROC and SAS print, which covers too rarely at a high AUC. "bootstrap" is the percentile
        interval.
    confidence_level, alternative
        As in scipy.stats. "greater" gives a lower limit alone, and "less" an upper one.
    n_resamples, stratified, rng
        For the bootstrap only: how many replicates, whether each keeps the class sizes (the
        default), and whatever `numpy.random.default_rng` takes.

    Examples
    --------
    >>> import rankroc
    >>> rankroc.auc_interval([0, 0, 0, 0, 1, 1, 1, 1], [1, 2, 3, 6, 4, 5, 7, 8])
    AUC 0.875, 95% CI 0.184 to 0.995 (DeLong, logit scale; 4 positives, 4 negatives)
    """
    sample = make_sample(NAMES, (y_true, y_score), pos_label, direction, nan_policy, axis)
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
    statistic = as_statistic(statistic)
    method = "logit" if method is None else choice(method, "method", METHODS)
    tail = tail_probability(confidence_level, alternative)
    plan = plan_for(method, *resampling)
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
        m, n, omitted, estimate, _, standard_error, low, high = resample(
            sample, statistic, plan, tail, workers, progress, replicates
        )
        if replicates is not None:
            replicates.flags.writeable = False
    warn_where(((m == 1) | (n == 1)) & (estimate >= 0), ONE_MEMBER)
    if method in ("delong", "bootstrap"):
        warn_where(
            standard_error == 0,
            "the standard error is 0, so the interval has no width; the default method avoids this",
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
