"""Statistics that are a weighted mean of a number for each row, such as a loss.

A row's influence is (w_i / W) * (value_i - mean). That needs no sort, so a batch is taken a block
of vectors at a time, even if each has labels, weights and missing rows of its own.
"""

import math
from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from rankroc._design.censoring import add_term_in_place, frequencies_of
from rankroc._design.cohorts import Cohort
from rankroc._design.covariance import Influence, pooled_part, unbiased
from rankroc._design.moments import Difference, Moments, gap_between, rounded_to_zero
from rankroc._design.rows import RowsByClass, positive_rows
from rankroc._inputs.samples import RAISE, Sample
from rankroc._kernel import calls
from rankroc._kernel.execution import Execution
from rankroc._scalars import NAN
from rankroc._statistics.blocks import blocks_of, weights_in_use
from rankroc._statistics.delong import fused, sizes_and_df
from rankroc._types import Array, Floats

# From scores, which are negated if lower ones point to the positives, and who is positive.
RowValues: TypeAlias = Callable[[Floats, Array], Floats]
AT_ONCE = 1 << 20  # Up to so many scores, all horizons are taken in one block.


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
    n_units = np.ravel(sizes.n_units if design.is_complex else sizes[0] + sizes[1] + censored)
    if sample.censoring is None or design.is_complex:
        table = _from_influences(row_values, cohort, n_units, execution)
    else:
        table = _at_horizons(row_values, sample, execution)
        table[1] *= unbiased(n_units)
    if len(sample.scores) == 2:
        table[0, 2] = gap_between(table[0, 0], table[0, 1])
    _refuse_missing(table[0], sample, execution)
    table = np.where(sizes.effective[0] > 0, table.reshape(*table.shape[:2], *sample.shape), NAN)
    estimates, variances = table if sample.shape else table.tolist()
    return [
        Moments(estimates[k], rounded_to_zero(variances[k]), df, sizes)
        for k in range(len(estimates))
    ]


def mean_difference(row_values: RowValues, cohort: Cohort, execution: Execution) -> Difference:
    """Subtract the second of two markers on the same rows from the first."""
    a, b, gap = mean_moments(row_values, cohort, execution)
    return Difference(*gap, a.estimate, b.estimate, b.sizes, True, (a, b))


def _from_influences(
    row_values: RowValues, cohort: Cohort, n_units: Floats, execution: Execution
) -> Floats:
    """Return the estimates and the variances, as (2, markers and any difference, vectors)."""
    sample, design, _ = cohort
    markers = len(sample.scores)
    table = np.empty((2, 2 * markers - 1, len(n_units)))
    for some, block in blocks_of(sample):
        table[0, :markers, some], influences = _influences(row_values, block)
        for values in influences:
            add_term_in_place(values, block, execution)
        if markers == 2:
            influences.append(influences[0] - influences[1])
        counts = frequencies_of(block)
        frequencies = None if counts is None else np.where(counts > 0, counts, 1.0)
        for k, values in enumerate(influences):
            factor, totals = pooled_part(values, slice(None), frequencies, design, n_units[some])
            table[1, k, some] = factor * np.einsum("ij,ij->i", totals, totals)
    return table


def _at_horizons(row_values: RowValues, sample: Sample, execution: Execution) -> Floats:
    """As `_from_influences` for independent censored rows, by a fused kernel and with divisor n."""
    assert sample.censoring is not None
    count, counted = math.prod(sample.shape), sample.censoring.counted
    at_once = (
        0 < count * sample.rows <= AT_ONCE
        and (counted is None or counted.ndim == 1)
        and not any(isinstance(scores, tuple) for scores in sample.scores)
    )
    table = np.empty((2, 2 * len(sample.scores) - 1, count))
    for some, block in [(slice(None), sample)] if at_once else blocks_of(sample):
        assert block.censoring is not None
        with np.errstate(all="ignore"):  # Scores that are not in use may be anything.
            each = _values(row_values, block)
            if len(each) == 2:
                each.append(each[0] - each[1])
        for k, values in enumerate(each):
            table[:, k, some] = calls.horizon_means(block.censoring, values, execution)
    return table


def _values(row_values: RowValues, block: Sample) -> list[Floats]:
    """Return each marker's number for every row."""
    shape, positive = (*block.shape, block.rows), positive_rows(block)
    return [
        row_values(
            np.multiply(scores, 2 * higher - 1, out=np.empty(shape), dtype=np.float64), positive
        )
        for scores, higher in zip(block.scores, block.higher, strict=True)
    ]


def _refuse_missing(estimates: Floats, sample: Sample, execution: Execution) -> None:
    """Have the kernel raise its error for a NaN score, which it looks for only when it sorts."""
    if sample.nan_policy == RAISE and np.count_nonzero(np.isnan(estimates)):
        fused(Cohort(sample), execution.again())


def _influences(row_values: RowValues, block: Sample) -> tuple[list[Floats], list[Floats]]:
    """Return each marker's means, and the influences of all rows. One not in use has 0."""
    weights = weights_in_use(block)
    means, influences = [], []
    # Scores that are not in use may be anything, and a vector may have no row in use.
    with np.errstate(all="ignore"):
        shares = 1 / block.rows if weights is None else weights / weights.sum(-1, keepdims=True)
        for values in _values(row_values, block):
            if weights is None:
                means.append(values.mean(axis=1))
            else:
                np.copyto(values, 0.0, where=weights == 0)
                means.append((values * shares).sum(axis=1))
            np.subtract(values, means[-1][:, None], out=values)
            influences.append(np.multiply(values, shares, out=values))
    return means, influences
