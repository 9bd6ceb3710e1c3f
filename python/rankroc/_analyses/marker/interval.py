"""Confidence intervals for one marker."""

from typing import Any

import numpy as np

from rankroc import _core
from rankroc._analyses.accepts_dask import lazily
from rankroc._analyses.setting import setting_of
from rankroc._design.cohorts import is_exchangeable
from rankroc._inference import intervals
from rankroc._inference.bootstrap import DEFAULT_RESAMPLES, alone, plan_for, resample, widened
from rankroc._inference.covariance import delong_of
from rankroc._inference.distributions import normal_quantile
from rankroc._inference.intervals import wilson_low
from rankroc._inference.other_variances import (
    BINOMIALS,
    VARIANCES,
    binomial_limits,
    classical_estimate,
)
from rankroc._inputs.adapters import LazyInputError
from rankroc._inputs.options import tail_probability
from rankroc._inputs.read_sample import NAMES, make_sample
from rankroc._inputs.samples import PROPAGATE, Sample
from rankroc._inputs.scores import require_numbers
from rankroc._inputs.thresholds import dichotomised
from rankroc._inputs.weights import for_inference
from rankroc._kernel import calls
from rankroc._kernel.execution import Execution
from rankroc._results.base import finish
from rankroc._results.estimates import Estimate
from rankroc._scalars import NAN, counts, sqrt, where
from rankroc._statistics.definitions import (
    AUC,
    WHOLE_AUC,
    AtThreshold,
    Statistic,
    as_statistic,
    choose_method,
)
from rankroc._types import Alternative, Data, Direction, NanPolicy, Seed, Value, WeightType
from rankroc._warnings import ONE_MEMBER, warn_where

LIMITS = {
    "logit": intervals.logit_limits,
    "delong": intervals.delong_limits,
    "score": intervals.score_limits,
}
BOOTSTRAPS = ("bootstrap", "bca")
METHODS = (*LIMITS, *VARIANCES, *BINOMIALS, "wilson", *BOOTSTRAPS)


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
    """Return a statistic with its interval, for one vector or for each in a batch.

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
        `AUC()`, `PartialAUC`, `AveragePrecision`, `SensitivityAt`, `SpecificityAt`,
        `AtThreshold` or `SmoothAUC`.
    method
        None picks an analytic interval where one exists, else the bootstrap. For the AUC that is
        "logit": Student's interval on the logit scale, which falls back on Newcombe's "score" where
        the standard error is 0. "delong" is the textbook interval that pROC and SAS print, which
        covers too rarely at a high AUC. "wilson" is for a plain proportion at a threshold.
        "bootstrap" is the percentile interval, and "bca" corrects it for bias and skew.
        "hanley-mcneil", "exponential", "bamber", "binomial" and "binomial-unrounded" reproduce
        other programs.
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
    AUC 0.875, 95% CI 0.184 to 0.995 (DeLong, logit scale; higher scores are positive;
    4 positives, 4 negatives)
    """
    try:
        sample = make_sample(
            NAMES, (y_true, y_score), sample_weight, pos_label, direction, nan_policy, axis
        )
    except LazyInputError:
        return lazily(auc_interval, locals())
    sample = for_inference(sample, weight_type)
    statistic = as_statistic(statistic)
    if isinstance(statistic, AtThreshold):
        sample = dichotomised(sample, *statistic._thresholds(1))
    elif statistic.needs_values:
        given = sample.described().arguments[NAMES[1]]
        for column in given if isinstance(given, list) else [given]:
            require_numbers(column)
    resampling = (n_resamples, stratified, rng)
    return interval_of(
        sample,
        direction,
        statistic,
        method,
        confidence_level,
        alternative,
        resampling,
        workers,
        progress,
    )


def interval_of(
    sample: Sample,
    direction: str,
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
    method = choose_method(method, METHODS, _fitting_methods(statistic, sample), statistic)
    tail = tail_probability(confidence_level, alternative)
    plan = plan_for(statistic.depends_on_prevalence, method, *resampling, by_default)
    replicates = None
    if plan is not None:
        replicates = None if sample.shape else np.full(plan.n_resamples, np.nan)
        m, n, omitted, estimate, _, _, standard_error, low, high, lone = resample(
            alone(sample),
            statistic,
            plan,
            workers,
            progress,
            widened(tail, sample),
            method == "bca",
            replicates,
        )
        if replicates is not None:
            replicates.flags.writeable = False
    elif isinstance(statistic, AtThreshold):
        m, n, omitted = delong_of(sample, workers, progress)[:3]
        estimate, standard_error, low, high = _wilson(sample, statistic, tail, workers)
        lone = False
    else:
        classical = method in VARIANCES
        found = (
            classical_estimate(sample, method, workers, progress)
            if classical
            else delong_of(sample, workers, progress)
        )
        m, n, omitted, estimate = found[:4]
        standard_error = sqrt(found.variance)
        low, high = (
            binomial_limits(found, tail, method == "binomial")
            if method in BINOMIALS
            else LIMITS["delong" if classical else method](found, tail)
        )
        lone = (standard_error != standard_error) & (estimate >= 0)
        if method == "logit" and not sample.shape and standard_error == 0:
            method = "score"
    warn_where(lone, ONE_MEMBER)
    if method == "wilson":
        undefined = (
            (estimate != estimate)
            & (m > 0)
            & (n > 0)
            & ((omitted == 0) | (sample.nan_policy != PROPAGATE))
        )
        warn_where(undefined, f"{statistic.name} is 0 / 0, and so NaN")
    flat = (standard_error == 0) | (low == high)
    if method == "bca" or (plan is not None and by_default):
        warn_where(flat, "nearly all bootstrap replicates are equal, so the limits are NaN")
        warn_where(
            (standard_error > 0) & (low != low),
            "all replicates lie on one side of the estimate, so the BCa limits are NaN",
        )
        low, high = where(flat, NAN, low), where(flat, NAN, high)
    elif method in ("delong", "bootstrap", *VARIANCES):
        warn_where(flat, "the interval has no width, and is not to be trusted")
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
            **setting_of(direction, sample),
        }
    )
    return finish(result, sample)


def _fitting_methods(statistic: Statistic, sample: Sample) -> tuple[str, ...]:
    counted = is_exchangeable(alone(sample))
    if isinstance(statistic, AUC):
        return (*LIMITS, *BOOTSTRAPS, *(VARIANCES + BINOMIALS) * counted)
    if isinstance(statistic, AtThreshold) and not statistic.ratio.of_rates and counted:
        return ("wilson", *BOOTSTRAPS)
    return BOOTSTRAPS


def _wilson(
    sample: Sample, statistic: AtThreshold, tail: float, workers: int | None
) -> tuple[Value, ...]:
    """Return a plain proportion, its standard error and Wilson's limits."""
    ratio = statistic.ratio
    hits, size = (
        calls.measure_or_nan(
            sample,
            _core.Statistic.call_ratio(
                numerator=terms, denominator=(0, 0, 0, 0), of_rates=ratio.of_rates
            ),
            Execution(workers, False),
        )
        for terms in (ratio.numerator, ratio.denominator)
    )
    size = where(size > 0, size, NAN)
    share, k = hits / size, normal_quantile(tail) ** 2 / size
    return (
        share,
        sqrt(share * (1 - share) / size),
        wilson_low(share, k),
        1 - wilson_low(1 - share, k),
    )
