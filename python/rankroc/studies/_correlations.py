"""The correlations between a model's markers."""

import math
from typing import Any, TypeAlias

import numpy as np

from rankroc._inputs.options import checked_correlation

Matrix: TypeAlias = tuple[tuple[float, ...], ...]
# How far rounding may have taken a matrix from being one of correlations.
TOLERANCE = 1e-12
# Memory, and the time to draw a row, grow with the square of the correlated markers.
MOST_CORRELATED = 2000


def read_correlation(value: Any) -> float | Matrix:
    """Require a correlation, or a square and symmetric matrix of them."""
    if isinstance(value, str) or not np.iterable(value):
        return checked_correlation(value)
    try:
        matrix = np.array(value, float)
    except (TypeError, ValueError):
        raise TypeError(f"correlation is {value!r}; pass a number or a square matrix") from None
    if matrix.ndim != 2 or not 0 < len(matrix) == matrix.shape[1]:
        raise ValueError(f"correlation has shape {matrix.shape}; pass a number or a square matrix")
    if not (abs(matrix) <= 1 + TOLERANCE).all():
        raise ValueError("correlation has values outside [-1, 1], or NaN; pass correlations")
    if max(abs(matrix - matrix.T).max(), abs(matrix.diagonal() - 1).max()) > TOLERANCE:
        raise ValueError("correlation must be symmetric with 1 on its diagonal; pass such a matrix")
    return tuple(map(tuple, matrix.tolist()))


def cholesky_rows(correlation: float | Matrix, markers: int) -> list[list[float]] | None:
    """Return the Cholesky factor's rows up to the diagonal: none for independent markers.

    The result is None if no markers can have these correlations. LAPACK is not used, since its
    last bits depend on the CPU and it refuses a correlation of 1.
    """
    if correlation == 0:
        return []
    if markers > MOST_CORRELATED:
        raise ValueError(
            f"there are {markers:,} markers, and the limit is {MOST_CORRELATED:,} if they have a "
            "correlation; pass fewer, or correlation=0"
        )
    rest = np.array(np.broadcast_to(correlation, (markers, markers)), float)
    np.fill_diagonal(rest, 1)
    if np.count_nonzero(rest) == markers:
        return []
    factor = np.zeros_like(rest)
    for k in range(markers):
        if rest[k, k] > TOLERANCE:
            factor[k:, k] = column = rest[k:, k] / math.sqrt(rest[k, k])
            rest[k:, k:] -= column[:, None] * column
        elif rest[k, k] < -1000 * TOLERANCE or abs(rest[k:, k]).max() > math.sqrt(TOLERANCE):
            return None
    return [row[: k + 1] for k, row in enumerate(factor.tolist())]
