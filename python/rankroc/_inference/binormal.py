"""How the components of an AUC vary if the scores are normal with equal variances."""

import math
from functools import cache

import numpy as np

from rankroc._scalars import special
from rankroc._types import Array


@cache
def _nodes() -> tuple[Array, Array]:
    return np.polynomial.legendre.leggauss(64)


def win_covariance(auc_a: float, auc_b: float, correlation: float) -> float:
    """Return the covariance of two events of these chances, whose normal variables so correlate."""
    if not (0 < auc_a < 1 and 0 < auc_b < 1):
        return 0.0
    h, k = special("ndtri", auc_a), special("ndtri", auc_b)
    # Plackett's integral over the correlation, in the angle that makes it smooth.
    nodes, weights = _nodes()
    end = math.asin(correlation)
    angles = end * (nodes + 1) / 2
    density = np.exp(-((h - k) ** 2) / (2 * np.cos(angles) ** 2) - h * k / (1 + np.sin(angles)))
    return float(weights @ density) * end / (4 * math.pi)


def correlation_of_aucs(auc: float, correlation: float, subjects: float) -> float:
    """Return Hanley and McNeil's r, from the mean AUC and the scores' within-class correlation.

    This closed form gives their table of 1983 at 100 subjects, and also the values outside it.
    """
    covariance, variance = (
        win_covariance(auc, auc, rho) + (subjects - 2) * win_covariance(auc, auc, rho / 2)
        for rho in (correlation, 1.0)
    )
    return covariance / variance if variance else 0.0
