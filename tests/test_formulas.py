"""The kernel's Student's t, and how its formulas take floats and arrays."""

import numpy as np
import pytest
from scipy import special

import rankroc
from rankroc import _core
from rankroc._inference.distributions import pvalue, quantile

DFS = np.r_[0.5, 1, 2, 3, np.geomspace(1.01, 1e7, 80), 17.999, 18, 18.001, np.inf]


def test_tails_match_scipy():
    t = np.r_[0, np.geomspace(1e-2, 1e6, 120)][:, None]
    expected = special.stdtr(DFS, -t)
    for sign, alternative, factor in ((1, "two-sided", 2), (1, "greater", 1), (-1, "less", 1)):
        given = pvalue(sign * t, DFS, alternative)
        np.testing.assert_allclose(given, factor * expected, rtol=1e-9, atol=1e-280)
    np.testing.assert_allclose(pvalue(t, DFS, "less"), 1 - expected, rtol=1e-9)


@pytest.mark.parametrize("tail", [1e-16, 1e-9, 0.0005, 0.025, 0.2, 0.4999, 0.5, 0.9])
def test_quantiles_invert_the_tails(tail):
    critical = quantile(tail, DFS)
    np.testing.assert_allclose(pvalue(critical, DFS, "greater"), tail, rtol=1e-12)
    assert critical.tolist() == [quantile(tail, df) for df in DFS.tolist()]
    np.testing.assert_allclose(quantile(tail, np.tile(DFS, 20))[: len(DFS)], critical, rtol=1e-11)


def test_undefined_and_infinite_arguments():
    assert np.isnan([pvalue(np.nan, 5.0, "less"), pvalue(1.0, np.nan, "less")]).all()
    assert np.isnan([quantile(0.025, np.nan), quantile(0.025, 0.0)]).all()
    assert [pvalue(t, 5.0, "less") for t in (-np.inf, 0.0, np.inf)] == [0, 0.5, 1]


def test_formulas_broadcast_any_numbers():
    shares, ks = np.linspace(0, 1, 14)[::2], np.array([[1], [3]], np.int32)
    low, high = _core.wilson_limits(shares, ks)
    assert low.shape == high.shape == (2, 7)
    assert (low[1, 2], high[1, 2]) == _core.wilson_limits(shares[2], 3)
    assert _core.wilson_limits(np.empty((0, 3)), 1.0)[0].shape == (0, 3)
    long = np.linspace(0, 1, 70_000)
    assert _core.wilson_limits(long, 0.1)[0][-1] == _core.wilson_limits(1.0, 0.1)[0]
    with pytest.raises(ValueError, match="broadcast"):
        _core.wilson_limits(shares, np.ones(3))
    with pytest.raises(TypeError, match="expected 2 numbers"):
        _core.wilson_limits(0.5)


@pytest.mark.parametrize(
    "statistic",
    [
        rankroc.PartialAUC(fpr=(0, 0.5)),
        rankroc.PartialAUC(tpr=(0.5, 1), standardize=True),
        rankroc.AveragePrecision(),
        rankroc.SensitivityAt(0.5),
    ],
)
def test_identical_markers_keep_some_width(statistic):
    rng, y = np.random.default_rng(0), np.arange(40) % 2
    span = statistic.bounds[1] - statistic.bounds[0]
    for shift in (0, 0.5, 1, 2, 10):
        x = rng.normal(size=40) + shift * y
        options = {"statistic": statistic, "n_resamples": 200, "rng": 0}
        many = rankroc.compare_all([x, x, x], y_true=y, **options)
        pair = rankroc.auc_difference(y, x, x, **options)
        for result in (many.contrast([1, -0.5, -0.5]), many.pairs, pair):
            assert np.all(np.minimum(-result.low, result.high) > span / 20)
