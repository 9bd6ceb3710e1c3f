"""Long vectors, whose fits start from condensed rows and whose quantiles are selected in pieces."""

import numpy as np
import pytest
from scipy.special import expit, logit

import rankroc

N = 140_003
SHAPES = {
    "plain": lambda p: p,
    "rounded": lambda p: p.round(3).clip(0.001, 0.999),
    "piled": lambda p: np.where(abs(p - 0.4) < 0.1, 0.4, p),
    "far": lambda p: np.where(np.arange(N) % 5000 == 1, p**40, p),
    "sorted": np.sort,
}


def draw(shape):
    rng = np.random.default_rng(4)
    p = SHAPES[shape](expit(1.5 * rng.normal(size=N) - 0.5))
    return rng.random(N) < expit(0.2 + 0.8 * logit(p)), p


def newton(y, terms, weights, offset=0.0):
    """Return the coefficients and their variances."""
    coefficients = np.zeros(len(terms))
    for _ in range(12):
        risks = expit(coefficients @ terms + offset)
        inverse = np.linalg.inv(terms * (weights * risks * (1 - risks)) @ terms.T)
        coefficients += inverse @ (terms @ (weights * (y - risks)))
    return coefficients, inverse.diagonal()


@pytest.mark.parametrize(
    ("shape", "weighted"), [("plain", True), ("plain", False), ("rounded", False), ("far", False)]
)
def test_fits_match_plain_newton(shape, weighted):
    y, p = draw(shape)
    counts = 1 + weighted * (np.arange(N) % 3)
    design = {"sample_weight": counts, "weight_type": "frequency"} if weighted else {}
    result, x, ones = rankroc.calibration(y, p, **design), logit(p), np.ones(N)
    both, variances = newton(y, np.array([ones, x]), counts)
    shift, shift_variance = newton(y, ones[None], counts, x)
    ours = result.intercept, result.slope, result.intercept_in_the_large
    np.testing.assert_allclose([one.estimate for one in ours], [*both, *shift], rtol=1e-9)
    np.testing.assert_allclose(
        [one.standard_error**2 for one in ours], [*variances, *shift_variance], rtol=1e-7
    )
    knots = np.quantile(x.repeat(counts), np.linspace(0.05, 0.95, 5))
    np.testing.assert_allclose(result.smooth.knots, knots, rtol=1e-12)
    cubes = np.maximum(x - knots[:, None], 0) ** 3
    ratios = (knots[4] - knots[:3, None]) / (knots[4] - knots[3])
    terms = np.vstack([ones, x, cubes[:3] - ratios * cubes[3] + (ratios - 1) * cubes[4]])
    distances = abs(expit(newton(y, terms, counts)[0] @ terms) - p).repeat(counts)
    expected = [distances.mean(), *np.quantile(distances, [0.5, 0.9])]
    np.testing.assert_allclose([result.ici, result.e50, result.e90], expected, atol=1e-8)


@pytest.mark.parametrize("n_bins", [1, 10, 32])
@pytest.mark.parametrize("shape", SHAPES)
def test_selected_bins_match_sorted_ones(shape, n_bins):
    y, p = draw(shape)
    twos = {"sample_weight": np.full(N - 3, 2), "weight_type": "frequency"}
    by_sorting = rankroc.calibration(y[3:], p[3:], n_bins=n_bins, smooth=False, **twos).curve
    selected = rankroc.calibration(y[3:].repeat(2), p[3:].repeat(2), n_bins=n_bins, smooth=False)
    np.testing.assert_array_equal(selected.curve.n, by_sorting.n)
    np.testing.assert_array_equal(selected.curve.observed, by_sorting.observed)
    np.testing.assert_allclose(selected.curve.predicted, by_sorting.predicted, rtol=1e-10)


def test_threads_do_not_change_a_bit():
    y, p = (np.tile(column, 3) for column in draw("plain"))
    assert rankroc.calibration(y, p, workers=1) == rankroc.calibration(y, p, workers=3)
