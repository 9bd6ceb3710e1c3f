"""The covariance of the smooth calibration curve's coefficients under a design."""

from collections.abc import Iterator
from functools import partial
from itertools import combinations_with_replacement

import numpy as np

from rankroc._design.cohorts import Cohort
from rankroc._design.moments import Sizes
from rankroc._kernel import calls
from rankroc._kernel.calls import SplineFit
from rankroc._kernel.execution import Execution
from rankroc._scalars import special
from rankroc._statistics.risk_rows import RiskRows, Term, moments_of_terms
from rankroc._types import Floats

TERMS = 5
PAIRS = list(combinations_with_replacement(range(TERMS), 2))


def spline_covariance(fit: SplineFit, cohort: Cohort, sizes: Sizes, execution: Execution) -> Floats:
    """Return each vector's sandwich covariance, in the shape of the inverse information."""
    each = moments_of_terms(partial(_pair_terms, fit), len(PAIRS), cohort, sizes, execution)
    of_sums = np.empty_like(fit.inverse_information)
    for (j, k), moments in zip(PAIRS, each, strict=True):
        of_sums[..., 0, j, k] = of_sums[..., 0, k, j] = moments.variance
    variances = of_sums.diagonal(0, -2, -1) / 4
    return np.asarray((of_sums - variances[..., None] - variances[..., None, :]) / 2)


def _pair_terms(fit: SplineFit, rows: RiskRows) -> Iterator[Term]:
    """Yield the sum of each two coefficients, with each row's influence on it."""
    knots, coefficients = (
        x.reshape(-1, TERMS)[rows.vectors] for x in (fit.knots, fit.coefficients)
    )
    inverse = fit.inverse_information.reshape(-1, TERMS, TERMS)[rows.vectors]
    scores = calls.spline_terms(knots, rows.risks)
    scores *= rows.outcomes[:, None] - special("expit", coefficients[:, None] @ scores)
    for j, k in PAIRS:
        influences = (inverse[:, [j]] + inverse[:, [k]]) @ scores
        yield Term(coefficients[:, [j]] + coefficients[:, [k]], influences[:, 0])
