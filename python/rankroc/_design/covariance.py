"""From influences to variances and covariances, under every design.

A variance is a sum of parts, each a factor times a sum of squared totals of influences.

| Design | Totals of | Factor |
| --- | --- | --- |
| Independent rows | Each row, class by class | n / (n - 1), for a class of n |
| Clusters (Obuchowski 1997) | Each cluster | f = K / (K - 1), for K clusters |
| | Each class within each cluster | K_c / (K_c - 1) - f, where K_c hold the class |
| Strata | Each unit, less its stratum's mean | K / (K - 1), for a stratum of K |

Influences that sum to 0 only over all rows are not split by class. Their one part has the totals of
each row or each cluster, and K / (K - 1) for K of those, as for a mean in a survey.
"""

from collections.abc import Sequence
from functools import lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np

from rankroc._design.cohorts import Cohort, Study, in_given_order, share_units
from rankroc._design.degrees_of_freedom import (
    NORMAL,
    fold_df,
    units_less_strata,
    welch_by_sample,
)
from rankroc._design.design import Design
from rankroc._design.moments import (
    NEGLIGIBLE,
    JointMoments,
    Moments,
    Sizes,
    rounded_to_zero,
    sample_df,
)
from rankroc._design.rows import RowsByClass, rows_observed
from rankroc._inputs.arrays import put, take
from rankroc._scalars import NAN, where
from rankroc._types import Array, Floats, Numbers

# With fewer rows than this, a call for each estimate would take longer than its sums.
SHORT_ROWS = 500


class Influence(NamedTuple):
    """Several estimates on the same rows, and what each row adds to the error of each.

    The values include the rows' weights, and no other scaling. With `by_class` they sum to 0 within
    each class. Those of an estimate that depends on prevalence do so only over all rows.
    """

    estimates: Floats  # (k,)
    values: Floats  # (k, rows in use)
    rows: RowsByClass
    sizes: Sizes
    by_class: bool = True


class VariancePart(NamedTuple):
    """Adds factor * totals @ totals.T to a covariance matrix."""

    factor: Numbers
    totals: Floats


def unbiased(count: Numbers) -> Numbers:
    """Return count / (count - 1), which is NaN if there are too few to vary."""
    return count / where(count > 1, count - 1, NAN)


def cluster_factors(n_clusters: Numbers, holding: Sequence[Numbers]) -> list[Numbers]:
    """Return the factor of the clusters' totals, then that of each class's."""
    whole = unbiased(n_clusters)
    return [whole, *(unbiased(count) - whole for count in holding)]


def parts_of(influence: Influence, design: Design) -> list[VariancePart]:
    """Split the covariance of some estimates into its parts."""
    values, (places, classes, frequencies) = influence.values, influence.rows
    if not influence.by_class:
        if design.is_complex:
            of_row, n_units, _ = design.checked_units()
            count = _count(_held(take(of_row, places), n_units))
        else:
            count = float(len(places) if frequencies is None else frequencies.sum())
        return [pooled_part(values, places, frequencies, design, count)]
    if not design.is_complex:
        if frequencies is None:
            return [VariancePart(unbiased(float(c.stop - c.start)), values[:, c]) for c in classes]
        counts = [frequencies[c] for c in classes]
        return [
            VariancePart(unbiased(float(count.sum())), values[:, c] / np.sqrt(count))
            for c, count in zip(classes, counts, strict=True)
        ]
    of_row, n_units, strata = design.checked_units()
    units = take(of_row, places)
    totals = _totals(values, units, n_units)
    held = [_held(units[c], n_units) for c in classes]
    if strata is not None:
        varies = min(map(_count, held)) > 1
        return [VariancePart(1.0 if varies else NAN, _within_strata(totals, strata))]
    factors = cluster_factors(_count(_held(units, n_units)), list(map(_count, held)))
    # Two classes keep a column for every unit, which lines them up with other cohorts'.
    by_class = [
        _totals(values[:, c], units[c], n_units)[:, own if len(classes) > 2 else slice(None)]
        for c, own in zip(classes, held, strict=True)
    ]
    return list(map(VariancePart, factors, [totals, *by_class]))


def pooled_part(
    values: Floats,
    places: Array | slice,
    frequencies: Floats | None,
    design: Design,
    units_in_use: Numbers,
) -> VariancePart:
    """Return the one part of some rows' influences that sum to 0 only over both classes."""
    factor = pooled_factor(design, units_in_use)
    if not design.is_complex:
        totals = values if frequencies is None else values / np.sqrt(frequencies)
        return VariancePart(factor, totals)
    of_row, n_units, strata = design.checked_units()
    totals = _totals(values, take(of_row, places), n_units)
    return VariancePart(factor, totals if strata is None else _within_strata(totals, strata))


def pooled_factor(design: Design, units_in_use: Numbers) -> Numbers:
    """Return the factor of that part. With strata, each one's is already in its totals."""
    return 1.0 if design.stratified else unbiased(units_in_use)


def design_df(design: Design, n_units: Numbers, n_strata: Numbers) -> Numbers:
    """Return the degrees of freedom of a variance, given the units and any strata in use."""
    if not design.is_complex:
        return NORMAL
    return units_less_strata(n_units, n_strata if design.stratified else 1.0)


def _within_strata(totals: Floats, strata: Array) -> Floats:
    """Centre the units' totals in each stratum, and scale them by the root of its factor."""
    sizes = np.bincount(strata).astype(np.float64)
    totals -= (_totals(totals, strata, len(sizes)) / sizes)[:, strata]
    totals *= np.sqrt(unbiased(sizes[strata]))
    return totals


def _totals(values: Floats, units: Array, n_units: int) -> Floats:
    if len(values) > 1 and len(units) < SHORT_ROWS:
        cells = units + n_units * np.arange(len(values))[:, None]
        sums = np.bincount(cells.ravel(), values.ravel(), len(values) * n_units)
        return sums.astype(np.float64, copy=False).reshape(-1, n_units)
    return np.array([np.bincount(units, row, n_units) for row in values], np.float64)


def _held(units: Array, n_units: int) -> Array:
    held = np.zeros(n_units, bool)
    put(held, units, True)
    return held


def _count(held: Array) -> float:
    return float(np.count_nonzero(held))


def moments_from(influence: Influence, design: Design) -> Moments:
    """Return each estimate's own moments."""
    return _moments(influence, design, parts_of(influence, design))


def _moments(influence: Influence, design: Design, parts: list[VariancePart]) -> Moments:
    variances = [rounded_to_zero(f * np.einsum("ij,ij->i", totals, totals)) for f, totals in parts]
    estimates, variance, sizes = influence.estimates, sum(variances), influence.sizes
    if not design.is_complex:
        return Moments(estimates, variance, NORMAL, sizes, tuple(variances) * influence.by_class)
    of_row, n_units, _ = design.checked_units()
    units = take(of_row, influence.rows.places)
    if design.clustered:
        holding = (_count(_held(units[c], n_units)) for c in influence.rows.classes)
        sizes = sizes._replace(effective=tuple(holding))
    held = _held(units, n_units)
    return Moments(
        estimates, variance, _unit_df(held, design), sizes._replace(n_units=_count(held))
    )


def _unit_df(held: Array, design: Design) -> Numbers:
    strata = design.checked_units().strata
    n_strata = 0 if strata is None else len(np.unique(strata[held]))
    return design_df(design, _count(held), float(n_strata))


class Block(NamedTuple):
    """The joint moments of cohorts that share units, and are independent of all others."""

    each: list[Moments]  # For each cohort.
    covariance: Floats
    difference_variances: Floats
    positive_covariance: Floats | None = None


def block_from(influences: Sequence[Influence], designs: Sequence[Design]) -> Block:
    """Combine the influences of linked cohorts."""
    own = list(map(parts_of, influences, designs))
    each = list(map(_moments, influences, designs, own))
    parts = own[0]
    if len(own) > 1:
        parts = [VariancePart(1.0, np.vstack(list(map(_by_unit, own, influences, designs))))]
    covariance, differences, first_part = covariances(parts)
    if designs[0].is_complex or not influences[0].by_class:
        return Block(each, covariance, differences)
    if len(own) > 1:
        first_part, start = np.full_like(covariance, NAN), 0
        for (factor, totals), *_ in own:
            among = slice(start, start := start + len(totals))
            first_part[among, among] = factor * (totals @ totals.T)
    return Block(each, covariance, differences, first_part)


def covariances(parts: list[VariancePart]) -> tuple[Floats, Floats, Floats]:
    """Return the covariance, the variance of each difference, and the first part's covariance."""
    first_part, *others = (factor * (totals @ totals.T) for factor, totals in parts)
    covariance = sum(others, first_part)
    sums = (own := covariance.diagonal()) + own[:, None]
    variances = sums - 2 * covariance
    first, second = (variances < 1e-7 * sums).nonzero()
    for i, j in zip(first[upper := first < second], second[upper], strict=True):
        gaps = ((factor, totals[i] - totals[j]) for factor, totals in parts)
        variances[i, j] = variances[j, i] = sum(factor * (gap @ gap) for factor, gap in gaps)
    variances[variances < NEGLIGIBLE] = 0
    return covariance, variances, first_part


def scaled(parts: list[VariancePart]) -> Floats:
    """Put parts side by side, so that products of rows are covariances."""
    return np.hstack([np.sqrt(factor) * totals for factor, totals in parts])


def _by_unit(parts: list[VariancePart], influence: Influence, design: Design) -> Floats:
    """Return scaled totals in columns that are the same for all linked cohorts."""
    if design.is_complex:
        return scaled(parts)
    of_row, n_units, _ = design.checked_units()
    totals = np.zeros((len(influence.values), n_units))
    totals[:, of_row[influence.rows.places]] = scaled(parts)
    return totals


def shared_df(first: Cohort, second: Cohort) -> float:
    """Return the degrees of freedom of a difference between linked cohorts."""
    if first.design.folds is not None:
        return fold_df(first.design.folds.n_folds, first.design.folds.repeats)
    if not first.design.is_complex:
        return NORMAL
    units = [c.design.checked_units().of_row[rows_observed(c.sample)] for c in (first, second)]
    held = _held(np.concatenate(units), first.design.checked_units().count)
    return float(_unit_df(held, first.design))


@lru_cache(typed=True)
def _constant(value: float, count: int) -> Array:
    """Return a read-only square matrix that holds one number."""
    return np.broadcast_to(value, (count, count))


def joint_from(study: Study, blocks: Sequence[Block]) -> JointMoments:
    """Put independent blocks together, in the order in which the markers were given."""
    each = in_given_order(
        study,
        [
            m._replace(class_variances=m.class_variances or (NAN, NAN))
            for block in blocks
            for m in block.each
        ],
    )
    count, (first, *others) = len(np.asarray(each.variance)), study.cohorts
    if not others and list(first.members) == list(range(count)):
        _, covariance, differences, positives = blocks[0]
        df, same = _constant(shared_df(first, first), count), _constant(True, count)
        return JointMoments(each, covariance, df, same, differences, positives)
    variance, own_df = np.asarray(each.variance), np.asarray(sample_df(each))
    covariance, differences = np.zeros((count, count)), variance + variance[:, None]
    df = np.array(welch_by_sample(variance[:, None], own_df[:, None], variance, own_df))
    positives = np.full_like(covariance, NAN)
    for linked, block in zip(study.blocks, blocks, strict=True):
        among = np.ix_(*[np.concatenate([cohort.members for cohort in linked])] * 2)
        covariance[among], differences[among] = block.covariance, block.difference_variances
        if block.positive_covariance is not None:
            positives[among] = block.positive_covariance
        for first, second in product(linked, linked):
            if first is second or share_units(first, second):
                df[np.ix_(first.members, second.members)] = shared_df(first, second)
    undefined = np.isnan(each.estimate)
    covariance[undefined] = covariance[:, undefined] = NAN
    cohort_of = np.asarray(in_given_order(study, range(len(study.cohorts))))
    return JointMoments(
        each, covariance, df, cohort_of == cohort_of[:, None], differences, positives
    )
