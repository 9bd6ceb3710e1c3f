"""The moments and pivots behind the default comparison of two markers, or of many."""

from collections.abc import Sequence

import numpy as np

from rankroc import _core
from rankroc._design.caution import cautious, has_pooled_rows, needs_caution, share_of_cases
from rankroc._design.cohorts import Cohort, Study, in_given_order, markers_of_study
from rankroc._design.degrees_of_freedom import NORMAL
from rankroc._design.moments import Difference, JointMoments, Moments
from rankroc._inference.bootstrap import BootstrapOptions, bootstrap_difference
from rankroc._inference.interval_methods import Request, default_limits
from rankroc._inference.intervals import Bounds, warn_of_one_member
from rankroc._inference.pivots import Pivot, mover_pivot, paired_pivot
from rankroc._inference.rate_limits import for_comparison, is_at_fixed_rate
from rankroc._inputs.options import USUAL_CONFIDENCE
from rankroc._inputs.samples import as_batch
from rankroc._kernel.execution import Execution
from rankroc._records import combined, pick
from rankroc._scalars import greater, where
from rankroc._statistics.definitions import AUC, RowMean, Statistic
from rankroc._statistics.estimation import difference_of
from rankroc._statistics.folds import fold_difference
from rankroc._types import Array, Numbers


def default_difference(
    statistic: Statistic, study: Study, options: BootstrapOptions | None, execution: Execution
) -> tuple[Difference, Pivot]:
    """Subtract the later of two markers from the earlier."""
    first = study.blocks[0][0]
    if first.design.folds is not None:
        difference = fold_difference(statistic, study, execution)
    elif options is None:
        difference = difference_of(statistic, study, execution)
        warn_of_one_member(difference)
    else:
        difference = bootstrap_difference(statistic, study, options, execution)
    is_auc, same_subjects = isinstance(statistic, AUC), len(first.members) == 2
    if is_auc and same_subjects:
        return difference, paired_pivot(cautious(difference, first, execution))
    if is_auc and not (needs_caution(first) or needs_caution(study.blocks[-1][-1])):
        a, b = difference.markers
        return difference, mover_pivot(difference, (_auc_half_widths(a), _auc_half_widths(b)))
    cohorts = markers_of_study(study)
    markers = tuple(map(cautious, difference.markers, cohorts, [execution] * 2))
    widths = [
        _half_widths(statistic, *pair, execution) for pair in zip(markers, cohorts, strict=True)
    ]
    with_markers = difference._replace(markers=markers, same_subjects=same_subjects)
    return difference, _mover(statistic, with_markers, widths)


def _mover(
    statistic: Statistic, difference: Difference, widths: Sequence[Sequence[Numbers]]
) -> Pivot:
    """Combine two markers' half-widths."""
    if not isinstance(statistic, RowMean):
        least = least_distance(statistic.bounds, difference.markers[0])
        return mover_pivot(difference, widths, least)
    # Means over the same rows differ the less, the closer their scores are, so they need no least
    # distance. Their difference may be skewed either way, so each takes its longer side for both.
    same = difference.same_subjects
    return mover_pivot(difference, [[where(same, greater(*own), x) for x in own] for own in widths])


def least_distance(bounds: Bounds, moments: Moments) -> Numbers:
    """Say how far off the 95% limits of a difference lie if the markers agree on every subject."""
    return _core.least_distance(bounds[1] - bounds[0], *moments.sizes.effective)


def _auc_half_widths(moments: Moments) -> Sequence[Numbers]:
    m, n = moments.sizes.effective
    return _core.shrunken_half_widths(moments.estimate, moments.variance, m, n)


def _half_widths(
    statistic: Statistic, moments: Moments, cohort: Cohort, execution: Execution
) -> Sequence[Numbers]:
    """Say how far a marker's default 95% limits lie from it, before Student's t widens them."""
    if isinstance(statistic, AUC):
        return _auc_half_widths(moments)
    request = Request(statistic, cohort, USUAL_CONFIDENCE, None, execution.again())
    low, high = default_limits(request, moments._replace(df=NORMAL))
    estimate = moments.estimate
    below, above = greater(estimate - low, 0.0), greater(high - estimate, 0.0)
    if is_at_fixed_rate(statistic, cohort):
        return [for_comparison(below, estimate), for_comparison(above, 1 - estimate)]
    return [below, above]


def with_caution(
    statistic: Statistic, study: Study, joint: JointMoments, execution: Execution
) -> JointMoments:
    """Give joint moments the cautious sizes and the half-widths that the defaults need."""
    if isinstance(statistic, AUC) and not any(map(needs_caution, study.cohorts)):
        return joint._replace(half_widths=np.array(_auc_half_widths(joint.each)))
    each, widths = [], []
    for sample, design, members in study.cohorts:
        cohort = Cohort(as_batch(sample), design.on_its_own())
        each.append(cautious(pick(joint.each, np.asarray(members)), cohort, execution))
        widths.append(tuple(_half_widths(statistic, each[-1], cohort, execution)))
    joint = joint._replace(each=in_given_order(study, each))
    if isinstance(statistic, AUC) and all(map(has_pooled_rows, study.cohorts)):
        shares = np.asarray(share_of_cases(joint.each.sizes))
        joint = joint._replace(positive_covariance=joint.covariance * shares)
    return joint._replace(
        half_widths=np.array(in_given_order(study, widths)),
        of_row_means=isinstance(statistic, RowMean),
    )


def pair_pivots(
    joint: JointMoments, first: Array, second: Array, statistic: Statistic
) -> tuple[Difference, Pivot]:
    """Return the differences of some pairs of markers, after `with_caution`."""
    assert joint.half_widths is not None
    difference = joint.difference(first, second)
    same, pivots = np.asarray(difference.same_subjects) & isinstance(statistic, AUC), []
    if paired := np.count_nonzero(same):
        pivots.append(paired_pivot(difference._replace(df=difference.markers[0].df)))
    if paired < len(same):
        widths = [list(joint.half_widths[:, k]) for k in (first, second)]
        pivots.append(_mover(statistic, difference, widths))
    if len(pivots) == 1:
        return difference, pivots[0]
    return difference, combined(pivots, lambda values: np.where(same, *values))
