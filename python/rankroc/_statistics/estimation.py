"""The moments of any statistic that has influences, under any design."""

from collections.abc import Callable, Sequence
from itertools import starmap
from typing import TypeAlias, TypeVar

import numpy as np

from rankroc._design.censoring import with_censoring
from rankroc._design.cohorts import Cohort, Study
from rankroc._design.covariance import Block, Influence, block_from, joint_from
from rankroc._design.moments import Difference, JointMoments, Moments, apart
from rankroc._design.rows import RowsByClass, rows_by_class
from rankroc._inputs.probabilities import with_probabilities
from rankroc._inputs.samples import Sample, as_batch, scores_as_read, vector_of
from rankroc._inputs.scores import require_numbers
from rankroc._inputs.thresholds import dichotomised
from rankroc._kernel.execution import Execution
from rankroc._records import combined, pick, stacked
from rankroc._statistics.concordance import Concordance, concordance_difference, concordance_moments
from rankroc._statistics.definitions import AUC, AtThreshold, RowMean, Statistic
from rankroc._statistics.delong import fused, fused_difference, fused_moments
from rankroc._statistics.row_means import mean_difference, mean_moments

T = TypeVar("T")
InfluenceOf: TypeAlias = Callable[[Sample, RowsByClass, Execution], Influence]


def moments_of(statistic: Statistic, cohort: Cohort, execution: Execution) -> Moments:
    """Estimate one marker, or each vector of a batch."""
    if type(statistic) is AUC:
        return fused_moments(cohort, execution)
    if isinstance(statistic, RowMean):
        return mean_moments(statistic._row_values, cohort, execution)[0]
    if isinstance(statistic, Concordance):
        return concordance_moments(cohort, execution)
    inner = execution.again() if cohort.sample.shape else execution

    def of_vector(study: Study, number: int) -> Moments:
        return pick(joint_of(statistic._influence, study, inner).each, 0)

    return by_vector(Study([[cohort._replace(members=(0,))]], "paired", ""), of_vector, execution)


def difference_of(statistic: Statistic, study: Study, execution: Execution) -> Difference:
    """Subtract the later of two markers from the earlier."""
    first = study.blocks[0]
    if len(study.blocks) == 2:
        a, b = (
            moments_of(statistic, first[0], execution),
            moments_of(statistic, study.blocks[1][0], execution),
        )
        return as_given(study, apart(a, b))
    if len(first) == 1 and (type(statistic) is AUC or isinstance(statistic, RowMean | Concordance)):
        if isinstance(statistic, RowMean):
            difference = mean_difference(statistic._row_values, first[0], execution)
        elif isinstance(statistic, Concordance):
            difference = concordance_difference(first[0], execution)
        else:
            difference = fused_difference(first[0], execution)
        return difference if first[0].members[0] < first[0].members[1] else difference.reversed()
    inner = execution.again() if any(cohort.sample.shape for cohort in first) else execution

    def of_vector(study: Study, number: int) -> Difference:
        joint = joint_of(statistic._influence, study, inner)
        return pick(joint.difference(np.array([0]), np.array([1])), 0)

    return by_vector(study, of_vector, execution)


def joint_of(influence_of: InfluenceOf, study: Study, execution: Execution) -> JointMoments:
    """Estimate all markers of a study together."""

    def block(cohorts: list[Cohort]) -> Block:
        samples = [as_batch(cohort.sample) for cohort in cohorts]
        influences = [
            with_censoring(
                influence_of(sample, rows_by_class(sample), execution), sample, execution
            )
            for sample in samples
        ]
        return block_from(influences, [cohort.design for cohort in cohorts])

    return joint_from(study, list(map(block, study.blocks)))


def first_pass(cohort: Cohort, execution: Execution) -> Moments | Difference:
    """Give a cohort's errors and warnings, its sizes, and NaN where no statistic is defined."""
    return (fused if cohort.sample.ordering is None else concordance_moments)(cohort, execution)


def by_vector(study: Study, compute: Callable[[Study, int], T], execution: Execution) -> T:
    """Run a method of single vectors on each of a batch. It also gets each one's number."""
    shape = np.broadcast_shapes(*(cohort.sample.shape for cohort in study.cohorts))
    if not shape:
        return compute(study, 0)
    for cohort in study.cohorts:  # The batch as a whole gives the errors and the warnings.
        first_pass(cohort, execution)

    def of_vector(number: int, index: tuple[int, ...]) -> T:
        blocks = [
            [c._replace(sample=vector_of(c.sample, index, shape)) for c in b] for b in study.blocks
        ]
        return compute(study._replace(blocks=blocks), number)

    if 0 in shape:  # The stand-in shows which fields there are.
        return combined([of_vector(0, ())], lambda one: np.empty(shape, np.asarray(one).dtype))
    return stacked(list(starmap(of_vector, enumerate(np.ndindex(shape)))), shape)


def sample_for(
    statistic: Statistic, sample: Sample, members: Sequence[int] = (0,), markers: int = 1
) -> Sample:
    """Return the sample that the kernel evaluates a statistic on, for some of a few markers."""
    if statistic.needs_probabilities:
        sample = with_probabilities(sample, statistic.name)
    if isinstance(statistic, AtThreshold):
        return dichotomised(sample, [statistic._thresholds(markers)[k] for k in members])
    if statistic.needs_values and not statistic.needs_probabilities:
        statistic._check(sample)
        for columns in scores_as_read(sample):
            for column in columns:
                require_numbers(column)
    return sample


def as_given(study: Study, difference: Difference) -> Difference:
    """Turn a difference from the order of the cohorts to that in which the markers were given."""
    swapped = study.blocks[0][0].members[0] > study.blocks[-1][-1].members[-1]
    return difference.reversed() if swapped else difference
