"""The moments of a cross-validated statistic.

The estimate is the mean over K folds, and its variance s^2 * (1 / K + test size / training size).
The second term allows for the training sets' overlap (Nadeau and Bengio, Machine Learning 2003;
52: 239-281). Where a subject is in r test sets we put (2r - 1) / K for 1 / K, since repeats add no
subjects.
"""

import numpy as np

from rankroc._design.cohorts import Cohort, Study
from rankroc._design.covariance import Block, VariancePart, covariances, joint_from
from rankroc._design.degrees_of_freedom import fold_df
from rankroc._design.design import Folds
from rankroc._design.moments import (
    Difference,
    JointMoments,
    Moments,
    Sizes,
    apart,
    gap_between,
    rounded_to_zero,
)
from rankroc._inputs.arrays import stable_order
from rankroc._inputs.samples import Sample, as_batch, with_nan_masked, with_only, with_rows
from rankroc._kernel import calls
from rankroc._kernel.execution import Execution
from rankroc._scalars import NAN
from rankroc._statistics.definitions import Statistic
from rankroc._statistics.estimation import as_given, first_pass, moments_of
from rankroc._types import Array, Floats, Numbers
from rankroc._warnings import warn_where


def fold_rows(folds: Folds) -> list[Array]:
    """List each fold's rows."""
    order = stable_order(folds.of_row, folds.n_folds)
    return np.split(order, np.bincount(folds.of_row, minlength=folds.n_folds).cumsum()[:-1])


def by_fold(statistic: Statistic, cohort: Cohort, execution: Execution) -> tuple[Floats, Sizes]:
    """Evaluate each marker in each fold, as (markers, *batch, folds). Also return the sizes."""
    assert cohort.design.folds is not None
    whole, quiet = first_pass(Cohort(cohort.sample), execution), execution.again()
    sample, markers = with_nan_masked(cohort.sample), range(len(cohort.sample.scores))

    def estimate(one: Sample) -> Numbers:
        if statistic._is_in_kernel:
            return calls.measure(one, statistic._kernel_form(), quiet)
        return moments_of(statistic, Cohort(one), quiet).estimate

    parts = (with_rows(sample, rows) for rows in fold_rows(cohort.design.folds))
    values = np.stack(
        [np.array([estimate(with_only(part, [k])) for k in markers]) for part in parts], -1
    )
    undefined = np.isnan(values).any(axis=(0, -1)) & ~np.isnan(whole.estimate)
    lack = "a class" if sample.ordering is None else "a comparable pair"
    message = f"{statistic.name} is undefined in a fold, as where it lacks {lack}"
    shared = sample.labels.ndim == 1 and (undefined | np.isnan(whole.estimate)).all()
    if shared and undefined.any():
        raise ValueError(f"{message}; pass fewer folds, stratified by class")
    warn_where(undefined, f"{message}, which gives NaN")
    values[:, np.isnan(whole.estimate)] = NAN
    return values, per_repeat(whole.sizes, cohort.design.folds)


def per_repeat(sizes: Sizes, folds: Folds) -> Sizes:
    """Count a subject once, though it is in several test sets."""
    if folds.repeats == 1:
        return sizes
    m, n, omitted = ((size / folds.repeats + 0.5) // 1 for size in sizes[:3])
    return Sizes(m, n, omitted, tuple(size / folds.repeats for size in sizes.effective))


def spread_of_folds(values: Floats, folds: Folds) -> VariancePart:
    """Return the variance of the mean along the last axis."""
    with np.errstate(invalid="ignore"):
        gaps = values - values[..., :1]  # So that equal values have a variance of exactly 0.
        gaps -= gaps.mean(axis=-1, keepdims=True)
    return VariancePart(fold_factor(folds), gaps)


def fold_factor(folds: Folds) -> float:
    """Return what turns the squared gaps of the folds from their mean into its variance."""
    share = (2 * folds.repeats - 1) / folds.n_folds + folds.test_over_train
    return share / (folds.n_folds - 1)


def over_folds(values: Floats, sizes: Sizes, folds: Folds) -> Moments:
    """Return the moments of the mean along the last axis."""
    factor, gaps = spread_of_folds(values, folds)
    mean, variance = values.mean(axis=-1), rounded_to_zero(factor * (gaps**2).sum(axis=-1))
    moments = Moments(mean, variance, fold_df(folds.n_folds, folds.repeats), sizes)
    return (
        moments
        if values.ndim > 1
        else moments._replace(estimate=float(mean), variance=float(variance))
    )


def fold_moments(statistic: Statistic, cohort: Cohort, execution: Execution) -> Moments:
    """Estimate one marker, or each vector of a batch."""
    assert cohort.design.folds is not None
    values, sizes = by_fold(statistic, cohort, execution)
    return over_folds(values[0], sizes, cohort.design.folds)


def fold_difference(statistic: Statistic, study: Study, execution: Execution) -> Difference:
    """Subtract the later of two markers from the earlier, fold by fold if they are paired."""
    first, *others = study.cohorts
    if others:
        a, b = (fold_moments(statistic, cohort, execution) for cohort in study.cohorts)
        return as_given(study, apart(a, b))
    assert first.design.folds is not None
    values, sizes = by_fold(statistic, first, execution)
    with np.errstate(invalid="ignore"):
        a, b, gap = (
            over_folds(x, sizes, first.design.folds) for x in (*values, values[0] - values[1])
        )
    estimate = gap_between(a.estimate, b.estimate)
    return as_given(
        study,
        Difference(
            estimate, gap.variance, gap.df, sizes, (), a.estimate, b.estimate, sizes, True, (a, b)
        ),
    )


def fold_joint(statistic: Statistic, study: Study, execution: Execution) -> JointMoments:
    """Estimate all markers of a study together."""
    blocks = []
    for sample, design, _ in study.cohorts:
        assert design.folds is not None
        (values,), sizes = by_fold(statistic, Cohort(as_batch(sample), design), execution)
        covariance, differences, _ = covariances([spread_of_folds(values, design.folds)])
        blocks.append(Block([over_folds(values, sizes, design.folds)], covariance, differences))
    return joint_from(study, blocks)
