"""The moments of the AUC in each group of rows, under every design.

Arrays have a row for each model and a column for each group. In a survey a group is a domain: the
units outside it stay in their strata, with no influence.
"""

from typing import Any, NamedTuple

import numpy as np

from rankroc import _core
from rankroc._design.caution import needs_caution, with_cautious_sizes
from rankroc._design.cohorts import Cohort
from rankroc._design.covariance import unbiased
from rankroc._design.degrees_of_freedom import NORMAL
from rankroc._design.moments import Moments, Sizes
from rankroc._inputs.grouping import Grouping
from rankroc._inputs.samples import FREQUENCY
from rankroc._kernel import calls
from rankroc._kernel.execution import Execution
from rankroc._kernel.fields import CautiousFields, GroupFields, UnitFields
from rankroc._scalars import INF, NAN
from rankroc._statistics.censored_groups import (
    add_censoring_terms,
    censored_moments,
    censored_sizes,
    split_outcome,
    with_own_weights,
)
from rankroc._statistics.delong import from_units
from rankroc._statistics.folds import over_folds, spread_of_folds
from rankroc._statistics.group_links import Links, has_split_unit, unit_links
from rankroc._types import Array, Floats, Numbers
from rankroc._warnings import warn


@_core.record
class GroupMoments(NamedTuple):
    """What the kernel found, and with intervals the moments that the default takes."""

    fields: GroupFields
    examples: Array  # A row of each group.
    n_one_class: int
    n_censored: Floats | None = None
    moments: Moments | None = None
    corrected_variance: Floats | None = None
    links: list[Links] | None = None


def group_moments(
    cohort: Cohort, grouping: Grouping, intervals: bool, execution: Execution
) -> GroupMoments:
    """Estimate each model in each group."""
    sample, design, _ = cohort
    units, clustered, folds = design
    censored = sample.censoring is not None
    if not intervals and not censored:
        fields, examples, _, n_one_class = calls.aucs_by_key(sample, *grouping[:2], execution)
        return GroupMoments(fields, examples, n_one_class)
    group_of_row = _group_of_row(grouping) if censored or units or folds else None
    parts = split_outcome(sample, group_of_row) if censored else []
    cohort = cohort._replace(sample=with_own_weights(sample, parts))
    linked = design.stratified or (
        units is not None and has_split_unit(units, group_of_row, grouping.missing)
    )
    clusters = design.checked_units().of_row if units is not None else None
    fields, examples, influences, n_one_class = calls.aucs_by_key(
        cohort.sample, grouping.keys, grouping.missing, execution, intervals,
        clusters if clustered else None, linked,
    )  # fmt: skip
    n_censored = None
    if censored:
        fields, n_censored = censored_sizes(parts, fields)
    if not intervals:
        return GroupMoments(fields, examples, n_one_class, n_censored)

    moments, cautious_sizes = _as_independent(fields)
    corrected, links = fields.corrected_variance, None
    if units is not None:
        totals = _unit_fields(fields, clustered)
        if linked:
            assert influences is not None
            add_censoring_terms(parts, fields.auc, influences, execution)
            uncentred, totals, links = unit_links(
                cohort, group_of_row, fields, totals, influences, execution
            )
            if design.stratified:
                corrected = corrected * totals.squares / np.where(uncentred > 0, uncentred, 1)
        moments = Moments(fields.auc, *from_units(totals, design))
    if sample.censoring is not None:
        moments, cautious_sizes = censored_moments(parts, design, fields, execution)
        if sample.censoring.weight_type == FREQUENCY and units is None:
            # The kernel has taken each row for one subject. Correct for the smaller class instead.
            m, n = moments.sizes.effective
            corrected = np.asarray(moments.variance * unbiased(np.maximum(np.minimum(m, n), 2)))
    if folds is not None:
        moments, links = _over_folds(cohort, grouping, group_of_row, moments, execution)
        corrected = np.asarray(moments.variance)
    if needs_caution(cohort):
        moments = with_cautious_sizes(moments, cautious_sizes, design)
    return GroupMoments(fields, examples, n_one_class, n_censored, moments, corrected, links)


def _as_independent(fields: GroupFields) -> tuple[Moments, CautiousFields]:
    """Return the moments of independent rows, and the cautious sizes if the design has any."""
    m, n = effective = fields.n_positives, fields.n_negatives
    if fields.effective_positives is not None:
        effective = fields.effective_positives, fields.effective_negatives
    variance = fields.positive_variance + fields.negative_variance
    moments = Moments(fields.auc, variance, NORMAL, Sizes(m, n, fields.n_omitted, effective))
    return moments, CautiousFields(
        m, n, fields.n_omitted, fields.cautious_positives, fields.cautious_negatives,
        fields.kish_positives, fields.kish_negatives,
    )  # fmt: skip


def _group_of_row(grouping: Grouping) -> Array:
    """Give the groups codes in order. A row with no key has -1."""
    rows = slice(None) if grouping.missing is None else ~grouping.missing
    codes = np.full(len(grouping.keys), -1)
    codes[rows] = calls.unit_codes(grouping.keys[rows])[0]
    return codes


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


def _over_folds(
    cohort: Cohort, grouping: Grouping, group_of_row: Any, whole: Moments, execution: Execution
) -> tuple[Moments, list[Links]]:
    """Average each group's AUC over the folds. It is NaN unless every fold has both classes."""
    folds = cohort.design.folds
    assert folds is not None
    count, aucs = folds.n_folds, np.asarray(whole.estimate)
    keys = group_of_row * count + folds.of_row
    sample = cohort.sample
    if sample.censoring is not None:
        sample = with_own_weights(sample, split_outcome(sample, keys))
    cells, examples, *_ = calls.aucs_by_key(sample, keys, grouping.missing, execution.again())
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
