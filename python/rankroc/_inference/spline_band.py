"""Pointwise limits for a spline of the log odds."""

import numpy as np

from rankroc import _core
from rankroc._kernel import calls
from rankroc._scalars import special
from rankroc._types import Floats, Numbers


def band_at(
    risks: Floats,
    knots: Floats,
    coefficients: Floats,
    covariances: list[Floats],
    quantile: Numbers,
) -> Floats:
    """Return the curve, its lower limits and its upper limits, each in the shape of `risks`.

    Each point takes the largest variance that any of the coefficients' covariances gives it.
    """
    terms = calls.spline_terms(knots, risks)
    variance: Numbers = 0.0
    for covariance in covariances:
        variance = np.maximum(variance, ((covariance @ terms) * terms).sum(axis=-2))
    centre, half_width = (coefficients[..., None, :] @ terms)[..., 0, :], quantile * variance**0.5
    with _core.KeepSubnormals():
        return np.asarray(
            special("expit", np.array([centre, centre - half_width, centre + half_width]))
        )
