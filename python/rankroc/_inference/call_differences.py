"""The default comparison of a measure at a threshold, for two markers or for many."""

import math
from typing import NamedTuple

import numpy as np

from rankroc._design.cohorts import Cohort, Study, in_given_order, markers_of_study
from rankroc._design.degrees_of_freedom import NORMAL, satterthwaite
from rankroc._design.moments import (
    Difference,
    JointMoments,
    Moments,
    apart,
    cautious_df,
    gap_between,
)
from rankroc._inference.call_limits import call_limits, denominator_size, warn_of_no_calls
from rankroc._inference.continuity import Corrected
from rankroc._inference.intervals import warn_of_one_member
from rankroc._inference.ladder import RUNGS, Distances, Ladder, combined_side
from rankroc._inference.pivots import ANCHOR, AnyPivot, pivot_conclusion
from rankroc._inference.scales import Limits
from rankroc._inference.tango import tango_pivot
from rankroc._inference.tests import Conclusion
from rankroc._inputs.options import Confidence
from rankroc._inputs.samples import as_batch
from rankroc._kernel.execution import Execution
from rankroc._records import pick
from rankroc._scalars import INF, NAN, absolute, clip, greater, lesser, like, sqrt, where
from rankroc._statistics.call_moments import (
    CallMoments,
    as_observed,
    call_joint,
    call_moments,
    is_zero_over_zero,
    paired_variance,
)
from rankroc._statistics.confusion import Ratio
from rankroc._statistics.definitions import AtThreshold
from rankroc._statistics.delong import fused
from rankroc._statistics.estimation import by_vector
from rankroc._types import Array, Numbers

TANGO_METHODS = ("corrected-tango", "tango")
# Stands for an infinite half-width, on which the arithmetic would give NaN.
UNBOUNDED = 1e60
TAILS = [math.erfc(rung / math.sqrt(2)) / 2 for rung in RUNGS]


class Caller(NamedTuple):
    """What a comparison needs to know of one marker."""

    moments: Moments  # Finite, and sized by the classes that the measure rests on.
    observed: Moments
    below: Distances
    above: Distances
    # The variance from changing the call of one subject in each class.
    one_call: Numbers


def caller_from(ratio: Ratio, marker: CallMoments) -> Caller:
    """Find a marker's own limits, and how much one call moves it."""
    moments = marker.moments
    limits = [call_limits(ratio, marker, NORMAL, tail) for tail in TAILS]
    tp, fn, fp, tn = ratio.linearised(marker.cells, moments.sizes)[1]
    positive, negative = marker.subject_weights()
    size = lesser(*moments.sizes.effective) if ratio.of_rates else denominator_size(ratio, marker)
    return Caller(
        moments._replace(sizes=moments.sizes._replace(effective=(size, size))),
        as_observed(ratio, marker),
        tuple(greater(moments.estimate - low, 0.0) for low, _ in limits),
        tuple(clip(high - moments.estimate, 0.0, UNBOUNDED) for _, high in limits),
        ((tp - fn) * positive) ** 2 + ((fp - tn) * negative) ** 2,
    )


def call_difference(
    ratio: Ratio, study: Study, execution: Execution
) -> tuple[Difference, Caller, Caller]:
    """Subtract the later of two markers from the earlier."""
    for cohort in study.cohorts:  # For the errors and the warnings.
        fused(cohort, execution)
    quiet, first = execution.again(), study.blocks[0][0]
    markers = [call_moments(ratio, cohort, quiet) for cohort in markers_of_study(study)]
    a, b = (caller_from(ratio, marker) for marker in markers)
    difference = apart(a.moments, b.moments)
    if len(study.blocks) == 2:
        return difference, a, b
    if first.is_exchangeable:
        in_order = markers if first.members[0] < first.members[1] else markers[::-1]
        variance = paired_variance(ratio, first, in_order[0], in_order[1], quiet)
    else:

        def of_vector(one: Study, _: int) -> Numbers:
            return float(call_joint(ratio, one, quiet).difference_variances[0, 1])

        variance = by_vector(study, of_vector, quiet)
    return difference._replace(variance=variance, same_subjects=len(first.members) == 2), a, b


def all_callers(ratio: Ratio, study: Study, execution: Execution) -> Caller:
    """Describe each marker of a study."""
    cohorts = (Cohort(as_batch(c.sample), c.design.on_its_own()) for c in study.cohorts)
    return in_given_order(
        study, [caller_from(ratio, call_moments(ratio, c, execution.again())) for c in cohorts]
    )


def pair_from(
    joint: JointMoments, callers: Caller, first: Array, second: Array
) -> tuple[Difference, Caller, Caller]:
    """As `call_difference`, for some pairs of many markers."""
    a, b = pick(callers, first), pick(callers, second)
    difference = apart(a.moments, b.moments)._replace(
        variance=joint.difference_variances[first, second],
        same_subjects=joint.same_subjects[first, second],
    )
    return difference, a, b


def joint_of_callers(joint: JointMoments, callers: Caller) -> JointMoments:
    """Prepare joint moments for contrasts. An infinite estimate, or 0 / 0, leaves one open."""
    finite, usual = np.isfinite(callers.observed.estimate), RUNGS.index(ANCHOR)
    unbounded = np.where(np.isnan(callers.moments.estimate), NAN, INF)  # NaN if scores are missing.
    each = callers.observed._replace(
        estimate=np.where(finite, callers.observed.estimate, NAN),
        variance=np.where(finite, callers.observed.variance, NAN),
        class_variances=joint.each.class_variances,
    )
    return joint._replace(
        each=each,
        covariance=np.where(finite & finite[:, None], joint.covariance, NAN),
        half_widths=np.where(
            finite, np.array([callers.below[usual], callers.above[usual]]), unbounded
        ),
        one_call=np.sqrt(callers.one_call),
    )


def call_conclusion(
    statistic: AtThreshold,
    method: str,
    pair: tuple[Difference, Caller, Caller],
    confidence: Confidence,
    margin: float | None,
) -> tuple[Difference, Conclusion]:
    """Test a difference and give its interval. Also return the difference as it is reported."""
    difference, a, b = pair
    warn_of_one_member(difference)
    warn_of_no_calls(
        statistic,
        is_zero_over_zero(a.moments, a.observed) | is_zero_over_zero(b.moments, b.observed),
    )
    pivot: AnyPivot
    if method in TANGO_METHODS:
        pivot = tango_pivot(difference, a.moments.sizes.effective[0])
    else:
        pivot = _mover(*pair)
    if method != "tango":
        pivot = Corrected(pivot, difference.estimate, sqrt(greater(a.one_call, b.one_call)) / 2)
    conclusion = pivot_conclusion(pivot, statistic, confidence, margin)
    low, high = conclusion.limits
    limits = Limits(
        where(low < -(UNBOUNDED**0.5), -INF, low), where(high > UNBOUNDED**0.5, INF, high)
    )
    with np.errstate(invalid="ignore"):
        estimate = gap_between(a.observed.estimate, b.observed.estimate)
    reported = difference._replace(
        estimate=estimate,
        variance=where(absolute(estimate) < INF, difference.variance, absolute(estimate)),
        a=like(estimate, a.observed.estimate),
        b=like(estimate, b.observed.estimate),
    )
    return reported, conclusion._replace(limits=limits)


def _mover(difference: Difference, a: Caller, b: Caller) -> Ladder:
    """Combine the markers' limits.

    A small sample with few disagreements overstates their correlation. So we add half a subject
    whom only the first gets wrong, and half a subject whom only the second does.
    """
    variances = [one.moments.variance + one.one_call / 2 for one in (a, b)]
    covariance = (a.moments.variance + b.moments.variance - difference.variance) / 2
    product = sqrt(variances[0] * variances[1])
    correlation = clip(covariance / where(product > 0, product, INF), -1.0, 1.0)
    dfs = cautious_df(a.moments), cautious_df(b.moments)
    return Ladder(
        difference.estimate,
        where(difference.same_subjects, lesser(*dfs), satterthwaite(variances, dfs)),
        combined_side(a.below, b.above, correlation),
        combined_side(a.above, b.below, correlation),
    )
