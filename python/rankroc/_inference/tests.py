"""Tests of one estimate, and of one difference with its interval and its margin."""

from typing import Any, NamedTuple

import numpy as np

from rankroc import _core
from rankroc._design.cohorts import Cohort
from rankroc._design.moments import Difference, Moments
from rankroc._inference.choice import FOLD_METHOD
from rankroc._inference.distributions import pvalue, quantile
from rankroc._inference.interval_methods import Request, default_moments, interval_method
from rankroc._inference.intervals import Bounds, bounded, warn_of_one_member
from rankroc._inference.scales import (
    SCALES,
    SHRUNKEN,
    Limits,
    Scale,
    method_used,
)
from rankroc._inputs.options import USUAL_CONFIDENCE, Confidence, choice
from rankroc._kernel import calls
from rankroc._kernel.execution import Execution
from rankroc._scalars import INF, NAN, negated, sqrt, where
from rankroc._statistics.definitions import Statistic
from rankroc._statistics.delong import delong_moments
from rankroc._statistics.estimation import moments_of
from rankroc._types import Numbers
from rankroc._warnings import warn_where


@_core.record
class Outcome(NamedTuple):
    """A test statistic, its degrees of freedom and its p-value."""

    statistic: Numbers
    df: Numbers
    pvalue: Numbers


@_core.record
class Conclusion(NamedTuple):
    """All that is inferred about a difference."""

    limits: Limits
    outcome: Outcome
    noninferiority_pvalue: Numbers | None = None
    equivalence_pvalue: Numbers | None = None


def test(moments: Moments, null: float, scale: Scale, alternative: str) -> Outcome:
    """Test an estimate against a value."""
    statistic, df = scale.pivot(moments, null)
    return Outcome(statistic, df, pvalue(statistic, df, alternative))


def mann_whitney(auc: Numbers, null_variance: Numbers, alternative: str) -> Outcome:
    """Test that both classes have one distribution. Constant scores give z = 0 and p = 1."""
    constant = null_variance == 0
    z = (auc - 0.5) / sqrt(where(constant, 1.0, null_variance))
    return Outcome(z, INF, where(constant, 1.0, pvalue(z, INF, alternative)))


def wald_conclusion(
    difference: Difference,
    bounds: Bounds,
    confidence: Confidence,
    margin: float | None,
    lower_is_better: bool = False,
) -> Conclusion:
    """Refer a difference over its standard error to the normal distribution or Student's t."""
    estimate, df, widest = difference.estimate, difference.df, bounds[1] - bounds[0]
    standard_error = for_limits = sqrt(difference.variance)
    if (varies := standard_error > 0) is True or np.all(varies):
        statistic = estimate / standard_error
    else:
        statistic, for_limits = _allow_for_zero_variance(difference, bounds)
    half_width = quantile(confidence.tail, df) * for_limits
    limits = Limits(estimate - half_width, estimate + half_width)
    limits = bounded(limits, (-widest, widest), confidence)
    outcome = Outcome(statistic, df, pvalue(statistic, df, confidence.alternative))
    if margin is None:
        return Conclusion(limits, outcome, None, None)
    flat = standard_error == 0
    warn_where(
        flat & (estimate == 0), "the estimated variance is 0, so the margin's p-values are NaN"
    )
    usable = where(flat, NAN, standard_error)
    above, below = (estimate + margin) / usable, (estimate - margin) / usable
    return with_margin(limits, outcome, above, below, lower_is_better)


def with_margin(
    limits: Limits, outcome: Outcome, above: Numbers, below: Numbers, lower_is_better: bool
) -> Conclusion:
    """Add two one-sided tests, from their statistics at minus and at plus the margin."""
    not_worse, not_better = pvalue(above, outcome.df, "greater"), pvalue(below, outcome.df, "less")
    if lower_is_better:
        not_worse, not_better = not_better, not_worse
    return Conclusion(
        limits, outcome, not_worse, where(not_better > not_worse, not_better, not_worse)
    )


def _allow_for_zero_variance(difference: Difference, bounds: Bounds) -> tuple[Numbers, Numbers]:
    """Return the test statistic, and the standard error, which is NaN if it means nothing."""
    estimate, flat = difference.estimate, difference.variance == 0
    warn_where(
        flat & (estimate != 0),
        "the markers differ but the estimated variance is 0, so the p-value and limits are NaN",
    )
    same = flat & (estimate == 0)
    extreme = same & ((difference.a == bounds[0]) | (difference.a == bounds[1]))
    warn_where(
        extreme, "both markers are at the statistic's bound, so the data cannot tell them apart"
    )
    # Two markers that rank the same subjects alike do not differ; other zeros are the sample's.
    exact = same & difference.same_subjects & negated(extreme)
    warn_where(
        same & negated(exact | extreme), "the estimated variance is 0, so the limits are NaN"
    )
    usable = where(flat, NAN, difference.variance)
    return where(same, 0.0, estimate / sqrt(usable)), sqrt(where(exact, 0.0, usable))


TEST_METHODS = ("shrunken-wilson", "mann-whitney", *SCALES, FOLD_METHOD)


def test_auc(
    cohort: Cohort,
    null: float,
    alternative: str,
    method: Any,
    execution: Execution,
    statistic: Statistic,
) -> tuple[str, Moments, Outcome]:
    """Test each vector's AUC against a value. Also return the method's name, and the moments."""
    if method is not None:
        choice(method, "method", TEST_METHODS)
    if method == "mann-whitney":
        if null != 0.5 or cohort.sample.ordering is not None or not cohort.is_exchangeable:
            raise ValueError(
                "method='mann-whitney' tests an AUC of 0.5 on exchangeable subjects, with no "
                "censoring, clusters, strata, folds or sampling weights; pass no method"
            )
        fields = calls.delong(cohort.sample, execution)
        return (
            method,
            delong_moments(fields),
            mann_whitney(fields.auc, fields.null_variance, alternative),
        )
    name, chosen = interval_method(method, statistic, cohort)
    if method is None or chosen.is_default:
        moments, _ = default_moments(Request(statistic, cohort, USUAL_CONFIDENCE, None, execution))
    else:
        moments = moments_of(statistic, cohort, execution)
        warn_of_one_member(moments)
    outcome = test(moments, null, SCALES.get(name, SHRUNKEN), alternative)
    if null == 0.5 and alternative != "two-sided":  # Constant scores are no evidence either way.
        constant = (moments.variance == 0) & (moments.estimate == 0.5)
        outcome = outcome._replace(pvalue=where(constant, 1.0, outcome.pvalue))
    return method_used(name, moments), moments, outcome
