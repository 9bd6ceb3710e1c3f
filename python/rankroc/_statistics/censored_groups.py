"""Groups of a censored outcome, each with its own estimate G of the chance of being uncensored.

Centres differ in their follow-up, so one G for all of them would bias each one's AUC.
"""

from typing import Any, NamedTuple

import numpy as np

from rankroc._design.caution import cautious_sizes
from rankroc._design.cohorts import Cohort
from rankroc._design.design import INDEPENDENT, Design
from rankroc._design.moments import Moments, Sizes
from rankroc._inputs.arrays import stable_order
from rankroc._inputs.samples import Sample, vectors_of, with_rows
from rankroc._kernel import calls
from rankroc._kernel.execution import Execution
from rankroc._kernel.fields import CautiousFields, GroupFields
from rankroc._scalars import NAN
from rankroc._statistics.delong import fused_moments
from rankroc._types import Array, Floats


class Part(NamedTuple):
    """One group's rows, and those as a sample of their own."""

    rows: Array
    sample: Sample


def split_outcome(sample: Sample, group_of_row: Any) -> list[Part]:
    """List the groups in ascending order. A row with a negative code is in none."""
    order = stable_order(np.maximum(group_of_row, -1) + 1, int(group_of_row.max(initial=0)) + 2)
    order = order[np.count_nonzero(group_of_row < 0) :]
    each = np.split(order, np.flatnonzero(np.diff(group_of_row[order])) + 1)
    return [Part(rows, with_rows(sample, rows)) for rows in each if len(rows)]


def with_own_weights(sample: Sample, parts: list[Part]) -> Sample:
    """Give each row the inverse weight of censoring from its own group."""
    if not parts:
        return sample
    weights = np.array(sample.weights, np.float64)
    for rows, part in parts:
        weights[..., rows] = part.weights
    return sample._replace(weights=weights)


def censored_sizes(parts: list[Part], fields: GroupFields) -> tuple[GroupFields, Floats]:
    """Count cases and controls with their frequencies. Also return how many were censored."""
    table = np.empty((3, *fields.auc.shape))
    for k, (_, part) in enumerate(parts):
        assert part.censoring is not None
        table[..., k] = np.array(part.censoring.sizes(part.shape)[:3]).reshape(3, -1)
    return fields._replace(n_positives=table[0], n_negatives=table[1]), table[2]


def add_censoring_terms(
    parts: list[Part], aucs: Floats, influences: Floats, execution: Execution
) -> None:
    """Add to each model's influences the terms for estimating each group's G."""
    for k, (rows, part) in enumerate(parts):
        for model, one in enumerate(vectors_of(part)):
            if not np.isnan(aucs[model, k]):
                assert one.censoring is not None
                values = influences[None, model].take(rows, axis=1)
                calls.add_censoring_term(one.censoring, values, execution)
                influences[model, rows] = values[0]


def censored_moments(
    parts: list[Part], design: Design, fields: GroupFields, execution: Execution
) -> tuple[Moments, CautiousFields]:
    """Return each group's moments without any folds, and its cautious sizes."""
    table, quiet = np.full((8, *fields.auc.shape), NAN), execution.again()
    undefined = np.isnan(fields.auc)
    for k in np.flatnonzero(~undefined.all(axis=0)):
        rows, part = parts[k]
        own = _design_of_rows(design, rows)
        moments = fused_moments(Cohort(part, own), quiet)
        cautious = cautious_sizes(part, own.units if own.clustered else None, quiet)
        numbers = moments.variance, moments.df, *moments.sizes.effective, *cautious[3:]
        for column, values in zip(table, numbers, strict=True):
            column[:, k] = np.ravel(values)
    table[:, undefined] = NAN
    variance, df, m, n = table[:4]
    counts = fields.n_positives, fields.n_negatives, fields.n_omitted
    moments = Moments(fields.auc, variance, df, Sizes(*counts, (m, n)))
    return moments, CautiousFields(*counts, *table[4:])


def _design_of_rows(design: Design, rows: Array) -> Design:
    """Keep the clusters of some rows. A survey keeps all its units, since a group is a domain."""
    if design.units is None:
        return INDEPENDENT
    of_row = design.units.of_row[rows]
    if design.stratified:
        return design._replace(units=design.units._replace(of_row=of_row))
    return design._replace(units=calls.Units(*calls.unit_codes(of_row)))
