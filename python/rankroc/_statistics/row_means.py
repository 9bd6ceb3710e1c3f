"""Statistics that are a weighted mean of a number for each row, such as a loss.

A row's influence is (w_i / W) * (value_i - mean). That needs no sort, so a batch is taken a block
of vectors at a time, even if each has labels, weights and missing rows of its own.
"""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from rankroc._design.cohorts import Cohort
from rankroc._design.covariance import Influence, pooled_part
from rankroc._design.moments import Difference, Moments, gap_between, rounded_to_zero
from rankroc._design.rows import RowsByClass, positive_rows
from rankroc._inputs.samples import FREQUENCY, RAISE, Sample
from rankroc._kernel import calls
from rankroc._kernel.execution import Execution
from rankroc._scalars import NAN, where
from rankroc._statistics.blocks import blocks_of, weights_in_use
from rankroc._statistics.delong import fused, sizes_and_df
from rankroc._types import Array, Floats, Numbers

# From scores, which are negated if lower ones point to the positives, and who is positive.
RowValues: TypeAlias = Callable[[Floats, Array], Floats]


def mean_influence(
    row_values: RowValues, sample: Sample, rows: RowsByClass, execution: Execution
) -> Influence:
    """Estimate each vector of a batch with one axis. One that cannot be used has NaN."""
    sizes, _ = sizes_and_df(Cohort(sample), execution)
    estimates, values = np.empty(sample.shape), np.empty((*sample.shape, len(rows.places)))
    for some, block in blocks_of(sample):
        means, (influences,) = _influences(row_values, block)
        estimates[some], values[some] = means[0], influences[:, rows.places]
    _refuse_missing(estimates, sample, execution)
    unusable = np.isnan(sizes.effective[0])
    estimates[unusable] = values[unusable] = NAN
    return Influence(estimates, values, rows, sizes, by_class=False)


def mean_moments(row_values: RowValues, cohort: Cohort, execution: Execution) -> list[Moments]:
    """Estimate each of a cohort's markers, and then, if there are two, their difference."""
    sample, design = cohort.sample, cohort.design
    sizes, df = sizes_and_df(cohort, execution)
    censored = 0.0 if sample.censoring is None else sample.censoring.sizes(sample.shape).n_censored
    n_units = np.ravel(sizes.n_units if design.is_complex else sum(sizes[:2]) + censored)
    markers = len(sample.scores)
    estimates, variances = np.empty((2, 2 * markers - 1, len(n_units)))
    for some, block in blocks_of(sample):
        means, influences = _influences(row_values, block)
        counts = block.weights if block.weight_type == FREQUENCY else None
        if block.censoring is not None:
            for values in influences:
                calls.add_censoring_term(block.censoring, values, execution)
            counts = block.censoring.counted if block.censoring.weight_type == FREQUENCY else None
        if markers == 2:
            means.append(np.asarray(gap_between(*means)))
            influences.append(influences[0] - influences[1])
        frequencies = None if counts is None else np.where(counts > 0, counts, 1.0)
        for k, values in enumerate(influences):
            factor, totals = pooled_part(values, slice(None), frequencies, design, n_units[some])
            estimates[k, some] = means[k]
            variances[k, some] = factor * np.einsum("ij,ij->i", totals, totals)
    _refuse_missing(estimates, sample, execution)

    def shaped(values: Floats) -> Numbers:
        numbers = values.reshape(sample.shape) if sample.shape else values.item()
        return where(sizes.effective[0] > 0, numbers, NAN)

    return [
        Moments(shaped(estimate), rounded_to_zero(shaped(variance)), df, sizes)
        for estimate, variance in zip(estimates, variances, strict=True)
    ]


def mean_difference(row_values: RowValues, cohort: Cohort, execution: Execution) -> Difference:
    """Subtract the second of two markers on the same rows from the first."""
    a, b, gap = mean_moments(row_values, cohort, execution)
    return Difference(*gap, a.estimate, b.estimate, b.sizes, True, (a, b))


def _refuse_missing(estimates: Floats, sample: Sample, execution: Execution) -> None:
    """Have the kernel raise its error for a NaN score, which it looks for only when it sorts."""
    if sample.nan_policy == RAISE and np.isnan(estimates).any():
        fused(Cohort(sample), execution.again())


def _influences(row_values: RowValues, block: Sample) -> tuple[list[Floats], list[Floats]]:
    """Return each marker's means, and the influences of all rows. One not in use has 0."""
    shape, positive = (*block.shape, block.rows), positive_rows(block)
    weights = weights_in_use(block)
    means, influences = [], []
    # Scores that are not in use may be anything, and a vector may have no row in use.
    with np.errstate(all="ignore"):
        shares = 1 / block.rows if weights is None else weights / weights.sum(-1, keepdims=True)
        for scores, higher in zip(block.scores, block.higher, strict=True):
            signed = np.multiply(scores, 2 * higher - 1, out=np.empty(shape), dtype=np.float64)
            values = row_values(signed, positive)
            if weights is None:
                means.append(values.mean(axis=1))
            else:
                np.copyto(values, 0.0, where=weights == 0)
                means.append((values * shares).sum(axis=1))
            values -= means[-1][:, None]
            values *= shares
            influences.append(values)
    return means, influences
