"""The influences of Wu and Lee's measures."""

from collections.abc import Iterator

import numpy as np

from rankroc._kernel.calls import RiskSpreadFields
from rankroc._statistics.risk_rows import RiskRows, Term
from rankroc._types import Floats


def spread_terms(fields: RiskSpreadFields, rows: RiskRows) -> Iterator[Term]:
    """Yield Gini, Pietra and scaled Brier. Each is a mean over prevalence * (1 - prevalence)."""
    total = rows.weights.sum(axis=1, keepdims=True)
    prevalence = rows.total(rows.outcomes) / total
    gaps, errors = rows.risks - prevalence, rows.outcomes - prevalence
    scale = prevalence * (1 - prevalence)

    def term(measure: Floats, on_mean: Floats) -> Term:
        on_mean = on_mean - rows.total(on_mean) / total
        return measure, (on_mean - measure * (1 - 2 * prevalence) * errors) / (scale * total)

    yield term(rows.own(fields.gini), _summed_distances(gaps, rows.weights) / total)
    mean_sign = rows.total(np.sign(gaps)) / total
    yield term(rows.own(fields.pietra), (abs(gaps) - mean_sign * errors) / 2)
    mean_gap = rows.total(gaps) / total
    yield term(rows.own(fields.scaled_brier), gaps * gaps - 2 * mean_gap * errors)


def _summed_distances(values: Floats, weights: Floats) -> Floats:
    """Return the sum over j of w_j * |x_i - x_j|, for each i along the last axis."""
    order = values.argsort(axis=1)
    x, w = np.take_along_axis(values, order, 1), np.take_along_axis(weights, order, 1)
    below, sums = w.cumsum(axis=1), (w * x).cumsum(axis=1)
    distances = np.empty_like(values)
    np.put_along_axis(
        distances, order, x * (2 * below - below[:, -1:]) - 2 * sums + sums[:, -1:], 1
    )
    return distances
