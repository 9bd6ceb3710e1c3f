"""The sizes and degrees of freedom that the default methods use under weights and clusters."""

from typing import TypeVar

import numpy as np

from rankroc._design.cohorts import Cohort
from rankroc._design.degrees_of_freedom import kish_less_one, lost_to_weights
from rankroc._design.design import Design
from rankroc._design.moments import Difference, Moments, Sizes
from rankroc._inputs.samples import FREQUENCY, SAMPLING, Sample
from rankroc._kernel import calls, pairs
from rankroc._kernel.execution import Execution
from rankroc._kernel.fields import CautiousFields
from rankroc._scalars import lesser
from rankroc._types import Numbers

M = TypeVar("M", Moments, Difference)


def needs_caution(cohort: Cohort) -> bool:
    """Whether a few heavy rows or large clusters may carry much of a class."""
    return cohort.sample.weight_type == SAMPLING or cohort.design.clustered


def cautious_sizes(
    sample: Sample, clusters: calls.Units | None, execution: Execution
) -> CautiousFields:
    """Size each class by its heavy rows, or by its clusters if those are given."""
    if sample.ordering is not None:
        return pairs.cautious_sizes(sample, clusters, execution.again())
    censoring = sample.censoring
    if censoring is None or (clusters is not None and censoring.weight_type != FREQUENCY):
        return calls.cautious_sizes(sample, clusters, execution.again())
    m, n, _, kish_m, kish_n, heavy_m, heavy_n = censoring.sizes(sample.shape)
    if clusters is None:
        return CautiousFields(m, n, 0.0, heavy_m, heavy_n, kish_m, kish_n)
    # The kernel would take a row of many subjects for a heavy one. Given their numbers in place of
    # W, it says only how many the clusters can be worth.
    assert sample.weights is not None
    subjects = sample._replace(
        weights=np.sign(sample.weights) * censoring.counted, weight_type=FREQUENCY
    )
    most = calls.cautious_sizes(subjects, clusters, execution.again())
    return calls.cautious_sizes(sample, clusters, execution.again())._replace(
        positives=lesser(heavy_m, most.positives), negatives=lesser(heavy_n, most.negatives)
    )


def cautious(moments: M, cohort: Cohort, execution: Execution) -> M:
    """Size each class by its heavy rows and its clusters, and lower the degrees of freedom."""
    if not needs_caution(cohort):
        return moments
    clusters = cohort.design.units if cohort.design.clustered else None
    sizes = cautious_sizes(cohort.sample, clusters, execution)
    moments = with_cautious_sizes(moments, sizes, cohort.design)
    if not (isinstance(moments, Difference) and has_pooled_rows(cohort)):
        return moments
    part = share_of_cases(moments.sizes) * moments.variance
    return moments._replace(class_variances=(part, moments.variance - part))


def with_cautious_sizes(moments: M, sizes: CautiousFields, design: Design) -> M:
    """As `cautious`, from sizes that the kernel has given."""
    effective = sizes.positives, sizes.negatives
    if design.folds is not None:
        effective = sizes.positives / design.folds.repeats, sizes.negatives / design.folds.repeats
    if design.clustered:
        df = kish_less_one(sizes.kish_positives, sizes.kish_negatives)
    else:
        df = lesser(
            lost_to_weights(sizes.kish_positives, sizes.n_positives),
            lost_to_weights(sizes.kish_negatives, sizes.n_negatives),
        )
    return moments._replace(
        df=lesser(moments.df, df), sizes=moments.sizes._replace(effective=effective)
    )


def has_pooled_rows(cohort: Cohort) -> bool:
    """Whether censoring alone keeps the variance of an AUC from being split by class."""
    design = cohort.design
    return cohort.sample.censoring is not None and not design.is_complex and design.folds is None


def share_of_cases(sizes: Sizes) -> Numbers:
    """Split such a variance in inverse proportion to the sizes, for Welch's degrees of freedom."""
    m, n = sizes.effective
    return n / (m + n)
