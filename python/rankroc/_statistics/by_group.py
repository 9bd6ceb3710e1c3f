"""The moments of the AUC in each group of rows, under every design.

Arrays have a row for each model and a column for each group. In a survey a group is a domain: the
units outside it stay in their strata, with no influence.
"""

from typing import Any, NamedTuple

import numpy as np

from rankroc import _core
from rankroc._design.caution import cautious, needs_caution, with_cautious_sizes
from rankroc._design.cohorts import Cohort
from rankroc._design.covariance import unbiased
from rankroc._design.degrees_of_freedom import NORMAL
from rankroc._design.moments import Moments, Sizes
from rankroc._design.rows import positive_rows, rows_in_use
from rankroc._inputs.arrays import put, take
from rankroc._inputs.grouping import Grouping
from rankroc._inputs.samples import Sample, vector_of
from rankroc._kernel import calls
from rankroc._kernel.execution import Execution
from rankroc._kernel.fields import CautiousFields, GroupFields, UnitFields
from rankroc._scalars import INF, NAN
from rankroc._statistics.delong import from_units, sizes_and_df
from rankroc._statistics.folds import over_folds, spread_of_folds
from rankroc._types import Array, Floats, Numbers
from rankroc._warnings import warn


class Links(NamedTuple):
    """What ties one model's groups together: units, strata or folds that they share.

    A sparse matrix T has a row for each group, and T @ diag(signs) @ T.T is their covariance.
    """

    values: Floats
    columns: Array
    starts: Array
    signs: Floats
    # No sum over the groups rests on more than the whole sample does.
    df: float
    positives: float
    negatives: float

    def matrix(self) -> Any:
        """Return T."""
        from scipy.sparse import csr_array

        shape = len(self.starts) - 1, len(self.signs)
        return csr_array((self.values, self.columns, self.starts), shape)


@_core.record
class GroupMoments(NamedTuple):
    """What the kernel found, and with intervals the moments that the default takes."""

    fields: GroupFields
    examples: Array  # A row of each group.
    n_one_class: int
    moments: Moments | None = None
    corrected_variance: Floats | None = None
    links: list[Links] | None = None


def group_moments(
    cohort: Cohort, grouping: Grouping, intervals: bool, execution: Execution
) -> GroupMoments:
    """Estimate each model in each group."""
    sample, (units, clustered, folds) = cohort.sample, cohort.design
    if not intervals:
        fields, examples, _, n_one_class = calls.aucs_by_key(sample, *grouping[:2], execution)
        return GroupMoments(fields, examples, n_one_class)
    group_of_row = None if units is None and folds is None else _group_of_row(grouping)
    linked = cohort.design.stratified or (
        units is not None and _is_split(units, group_of_row, grouping.missing)
    )
    clusters = cohort.design.checked_units().of_row if units is not None else None
    fields, examples, influences, n_one_class = calls.aucs_by_key(
        sample, grouping.keys, grouping.missing, execution, intervals,
        clusters if clustered else None, linked,
    )  # fmt: skip
    m, n = fields.n_positives, fields.n_negatives
    effective = (m, n)
    if fields.effective_positives is not None:
        effective = fields.effective_positives, fields.effective_negatives
    sizes = Sizes(m, n, fields.n_omitted, effective)
    variance = fields.positive_variance + fields.negative_variance
    moments, corrected = Moments(fields.auc, variance, NORMAL, sizes), fields.corrected_variance
    links = None
    if folds is not None:
        moments, links = _over_folds(cohort, grouping, group_of_row, moments, execution)
        corrected = np.asarray(moments.variance)
    elif units is not None:
        totals = _unit_fields(fields, clustered)
        if linked:
            assert influences is not None
            raw, totals, links = _linked(
                cohort, group_of_row, fields, totals, influences, execution
            )
            if cohort.design.stratified:
                corrected = corrected * totals.squares / np.where(raw > 0, raw, 1)
        moments = Moments(fields.auc, *from_units(totals, cohort.design))
    if needs_caution(cohort):
        cautious_sizes = CautiousFields(
            m, n, fields.n_omitted, fields.cautious_positives, fields.cautious_negatives,
            fields.kish_positives, fields.kish_negatives,
        )  # fmt: skip
        moments = with_cautious_sizes(moments, cautious_sizes, cohort.design)
    return GroupMoments(fields, examples, n_one_class, moments, corrected, links)


def _group_of_row(grouping: Grouping) -> Array:
    """Give the groups codes in order. A row with no key has -1."""
    rows = slice(None) if grouping.missing is None else ~grouping.missing
    codes = np.full(len(grouping.keys), -1)
    codes[rows] = calls.unit_codes(grouping.keys[rows])[0]
    return codes


def _is_split(units: calls.Units, group_of_row: Any, missing: Array | None) -> bool:
    """Say whether a unit has rows in two groups."""
    rows = slice(None) if missing is None else ~missing
    of_row, groups = units.of_row[rows], group_of_row[rows]
    group_of_unit = np.empty(units.count, groups.dtype)
    put(group_of_unit, of_row, groups)
    return not np.array_equal(take(group_of_unit, of_row), groups)


def _unit_fields(fields: GroupFields, clustered: bool) -> UnitFields:
    """Take the kernel's sums by cluster. Without clusters each row is a unit."""
    m, n = fields.n_positives, fields.n_negatives
    squares = fields.squares, fields.positive_squares, fields.negative_squares
    counts = (fields.n_units, fields.positive_units, fields.negative_units)
    return UnitFields(
        m, n, fields.n_omitted, fields.auc, NAN, NAN, *squares,
        *(counts if clustered else (m + n, m, n)), 1.0,
        fields.effective_positives, fields.effective_negatives,
    )  # fmt: skip


def _linked(
    cohort: Cohort,
    group_of_row: Any,
    fields: GroupFields,
    totals: UnitFields,
    influences: Floats,
    execution: Execution,
) -> tuple[Floats, UnitFields, list[Links]]:
    """Total the influences by group and unit. Return their plain squares first."""
    from scipy.sparse import csr_array, hstack

    of_row, n_units, strata = cohort.design.checked_units()
    raw, squares, n_strata = np.empty((3, *fields.auc.shape))
    holding = np.stack([totals.negative_units, totals.positive_units], 1)
    class_weights = np.stack([fields.negative_weight, fields.positive_weight], 1)
    links, n_groups = [], fields.auc.shape[1]
    for k, one in enumerate(_models(cohort.sample)):
        auc = fields.auc[k]
        rows = np.flatnonzero(rows_in_use(one) & np.append(auc == auc, False)[group_of_row])
        groups, classes = group_of_row[rows], positive_rows(one)[rows].astype(np.intp)
        values, held = influences[k, rows], holding[k][classes, groups]
        if strata is None:
            values *= np.sqrt(unbiased(np.maximum(held, 2)))
        # A class in one unit shows no error about its own AUC, so take that about the mean AUC.
        if (alone := held < 2).any():
            weights = 1 if one.weights is None else one.weights[rows[alone]]
            shares = weights / class_weights[k][classes[alone], groups[alone]]
            values[alone] += shares * (auc[groups[alone]] - np.nanmean(auc))
        matrix = csr_array((values, (groups, of_row[rows])), (n_groups, n_units))
        signs = np.ones(n_units)
        if strata is not None:
            raw[k], size = matrix.power(2) @ signs, np.bincount(strata).astype(np.float64)
            stratum = strata[of_row[rows]]
            scaled = values / np.sqrt(size - 1)[stratum]
            by_stratum = csr_array((scaled, (groups, stratum)), (n_groups, len(size)))
            matrix.data *= np.sqrt(unbiased(size))[strata[matrix.indices]]
            matrix = csr_array(hstack([matrix, by_stratum], "csr"))
            signs = np.append(signs, -np.ones(len(size)))
            squares[k], n_strata[k] = matrix.power(2) @ signs, np.diff(by_stratum.indptr)
        whole = cohort._replace(sample=one)
        sizes, df = sizes_and_df(whole, execution.again())
        bounds = cautious(Moments(NAN, NAN, df, sizes), whole, execution)
        limits = map(float, (bounds.df, *bounds.sizes.effective))
        links.append(Links(matrix.data, matrix.indices, matrix.indptr, signs, *limits))
    if strata is not None:
        totals = totals._replace(squares=np.where(np.isnan(fields.auc), NAN, squares))
        totals = totals._replace(n_strata=n_strata)
    return raw, totals, links


def _models(sample: Sample) -> list[Sample]:
    if not sample.shape:
        return [sample]
    return [vector_of(sample, index, sample.shape) for index in np.ndindex(sample.shape)]


def _over_folds(
    cohort: Cohort, grouping: Grouping, group_of_row: Any, whole: Moments, execution: Execution
) -> tuple[Moments, list[Links]]:
    """Average each group's AUC over the folds. It is NaN unless every fold has both classes."""
    folds = cohort.design.folds
    assert folds is not None
    count, aucs = folds.n_folds, np.asarray(whole.estimate)
    keys = group_of_row * count + folds.of_row
    cells, examples, *_ = calls.aucs_by_key(
        cohort.sample, keys, grouping.missing, execution.again()
    )
    groups = group_of_row[examples]
    in_every_fold = np.bincount(groups, minlength=aucs.shape[1]) == count
    values = cells.auc[:, in_every_fold[groups]].reshape(len(aucs), in_every_fold.sum(), count)
    some = over_folds(values, whole.sizes, folds)
    estimate, variance = np.full((2, *aucs.shape), NAN)
    estimate[:, in_every_fold], variance[:, in_every_fold] = some.estimate, some.variance
    lost = np.isnan(estimate) & ~np.isnan(aucs)
    if lost.any() and np.isnan(estimate).all():
        raise ValueError(
            "no group has both classes in every fold; pass fewer folds, stratified by group and "
            "class. If each group lies in one fold, leave folds out to treat the scores as given"
        )
    if lost.any():
        n_lost = np.count_nonzero(lost.any(axis=0))
        warn(f"{n_lost:,} of {aucs.shape[1]:,} groups lack a class in some fold and give NaN")
    factor, gaps = spread_of_folds(values, folds)
    columns = np.tile(np.arange(count), in_every_fold.sum())
    starts, df = np.append(0, count * in_every_fold.cumsum()), float(some.df)
    scaled: Numbers = np.sqrt(factor) * np.nan_to_num(gaps)
    links = [
        Links(own.ravel(), columns, starts, np.ones(count), df, INF, INF)
        for own in np.asarray(scaled)
    ]
    return some._replace(estimate=estimate, variance=variance), links
