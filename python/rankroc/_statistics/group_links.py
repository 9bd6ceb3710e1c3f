"""The covariances of groups that share clusters or strata."""

from typing import Any, NamedTuple

import numpy as np

from rankroc._design.caution import cautious
from rankroc._design.cohorts import Cohort
from rankroc._design.covariance import unbiased
from rankroc._design.moments import Moments
from rankroc._design.rows import positive_rows, rows_observed
from rankroc._inputs.arrays import put, take
from rankroc._inputs.samples import vectors_of
from rankroc._kernel import calls
from rankroc._kernel.execution import Execution
from rankroc._kernel.fields import GroupFields, UnitFields
from rankroc._scalars import NAN
from rankroc._statistics.delong import sizes_and_df
from rankroc._types import Array, Floats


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


def has_split_unit(units: calls.Units, group_of_row: Any, missing: Array | None) -> bool:
    """Say whether a unit has rows in two groups."""
    rows = slice(None) if missing is None else ~missing
    of_row, groups = units.of_row[rows], group_of_row[rows]
    group_of_unit = np.empty(units.count, groups.dtype)
    put(group_of_unit, of_row, groups)
    return not np.array_equal(take(group_of_unit, of_row), groups)


def unit_links(
    cohort: Cohort,
    group_of_row: Any,
    fields: GroupFields,
    totals: UnitFields,
    influences: Floats,
    execution: Execution,
) -> tuple[Floats, UnitFields, list[Links]]:
    """Total the influences by group and unit.

    Under strata, return each group's sum of squared totals before they are centred, and `totals`
    with the sum after. Then come each model's links.
    """
    from scipy.sparse import csr_array, hstack

    of_row, n_units, strata = cohort.design.checked_units()
    raw, squares, n_strata = np.empty((3, *fields.auc.shape))
    holding = np.stack([totals.negative_units, totals.positive_units], 1)
    class_weights = np.stack([fields.negative_weight, fields.positive_weight], 1)
    links, n_groups = [], fields.auc.shape[1]
    for k, one in enumerate(vectors_of(cohort.sample)):
        auc = fields.auc[k]
        rows = np.flatnonzero(rows_observed(one) & np.append(auc == auc, False)[group_of_row])
        groups, classes = group_of_row[rows], positive_rows(one)[rows].astype(np.intp)
        values, held = influences[k, rows], holding[k][classes, groups]
        if strata is None:
            values *= np.sqrt(unbiased(np.maximum(held, 2)))
        # A class in one unit shows no error about its own AUC, so take that about the mean AUC.
        if (alone := held < 2).any():
            weights = 1 if one.weights is None else one.weights[rows[alone]]
            shares = weights / class_weights[k][classes[alone], groups[alone]]
            values[alone] += shares * (auc[groups[alone]] - np.nanmean(auc))
        matrix = _cell_totals(values, groups, of_row[rows], (n_groups, n_units))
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


def _cell_totals(values: Floats, groups: Array, units: Array, shape: tuple[int, int]) -> Any:
    """Add up values by group and unit. The kernel numbers the cells faster than scipy can."""
    from scipy.sparse import csr_array

    keys = groups.astype(np.uint64) * np.uint64(shape[1]) + units
    cells, count = calls.unit_codes(keys)
    columns = np.empty(count, np.int64)
    put(columns, cells, keys.view(np.int64))
    firsts = np.arange(shape[0] + 1) * shape[1]
    starts = columns.searchsorted(firsts)
    columns -= firsts[:-1].repeat(np.diff(starts))
    return csr_array((np.bincount(cells, values, count), columns, starts), shape, np.float64)
