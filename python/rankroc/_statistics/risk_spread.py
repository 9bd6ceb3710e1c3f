"""Wu and Lee's measures with their influences."""

from collections.abc import Iterator

import numpy as np

from rankroc._statistics.risk_rows import RiskRows, Term
from rankroc._types import Floats


def spread_terms(rows: RiskRows) -> Iterator[Term]:
    """Yield Gini, Pietra and scaled Brier. Each is a mean over prevalence * (1 - prevalence).

    Only the prevalence needs outcomes.
    """
    total = rows.weights.sum(axis=1, keepdims=True)
    prevalence = rows.total(rows.outcomes) / total
    gaps, errors = rows.risks - prevalence, rows.outcomes - prevalence
    scale = prevalence * (1 - prevalence)

    def term(values: Floats, slope: Floats | float = 0.0, of_pairs: bool = False) -> Term:
        """Take the mean of `values`, which grows by `slope` with the prevalence."""
        mean = rows.risk_total(values) / total
        measure = mean / scale / (1 + of_pairs)
        by_prevalence = (slope - measure * (1 - 2 * prevalence)) / (scale * total)
        return Term(measure, by_prevalence * errors, (values - mean) / (scale * total))

    yield term(_summed_distances(gaps, rows.risk_weights) / total, of_pairs=True)
    yield term(abs(gaps) / 2, -rows.risk_total(np.sign(gaps)) / (2 * total))
    yield term(gaps * gaps, -2 * rows.risk_total(gaps) / total)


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
