"""The moments and pivots behind the default comparison of two markers, or of many."""

import numpy as np

from rankroc._design.caution import cautious
from rankroc._design.cohorts import Cohort, Study, in_given_order, markers_of_study
from rankroc._design.degrees_of_freedom import NORMAL
from rankroc._design.moments import Difference, JointMoments, Moments
from rankroc._inference.bootstrap import BootstrapOptions, bootstrap_difference
from rankroc._inference.interval_methods import Request, default_limits
from rankroc._inference.intervals import warn_of_one_member
from rankroc._inference.pivots import Pivot, mover_pivot, paired_pivot
from rankroc._inference.rate_limits import for_comparison, is_at_fixed_rate
from rankroc._inputs.options import USUAL_CONFIDENCE
from rankroc._inputs.samples import as_batch
from rankroc._kernel.execution import Execution
from rankroc._records import combined, pick
from rankroc._scalars import greater
from rankroc._statistics.definitions import AUC, Statistic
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
    if len(first.members) == 2 and isinstance(statistic, AUC):
        return difference, paired_pivot(cautious(difference, first, execution))
    cohorts = markers_of_study(study)
    markers = tuple(map(cautious, difference.markers, cohorts, [execution] * 2))
    widths = [
        _half_widths(statistic, *pair, execution) for pair in zip(markers, cohorts, strict=True)
    ]
    return difference, mover_pivot(
        difference._replace(markers=markers, same_subjects=len(first.members) == 2), widths
    )


def _half_widths(
    statistic: Statistic, moments: Moments, cohort: Cohort, execution: Execution
) -> list[Numbers]:
    """Say how far a marker's default 95% limits lie from it, before Student's t widens them."""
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
    each, widths = [], []
    for sample, design, members in study.cohorts:
        cohort = Cohort(as_batch(sample), design.on_its_own())
        each.append(cautious(pick(joint.each, np.asarray(members)), cohort, execution))
        widths.append(tuple(_half_widths(statistic, each[-1], cohort, execution)))
    return joint._replace(
        each=in_given_order(study, each), half_widths=np.array(in_given_order(study, widths))
    )


def pair_pivots(
    joint: JointMoments, first: Array, second: Array, is_auc: bool
) -> tuple[Difference, Pivot]:
    """Return the differences of some pairs of markers, after `with_caution`."""
    assert joint.half_widths is not None
    difference = joint.difference(first, second)
    same, pivots = np.asarray(difference.same_subjects) & is_auc, []
    if same.any():
        pivots.append(paired_pivot(difference._replace(df=difference.markers[0].df)))
    if not same.all():
        pivots.append(
            mover_pivot(difference, [list(joint.half_widths[:, k]) for k in (first, second)])
        )
    return difference, combined(pivots, lambda values: np.where(same, values[0], values[-1]))
