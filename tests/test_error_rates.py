"""Seeded simulations, with short runs of those in examples/."""

import numpy as np
import pytest
from scipy.special import ndtr, ndtri

import error_rates
import null_rejections
import rankroc


@pytest.mark.parametrize("setting", error_rates.SETTINGS, ids=str)
def test_the_default_interval_covers(setting):
    assert 0.925 < error_rates.coverage(*setting, "logit", runs=6000) < 0.98


def test_the_textbook_interval_does_not():
    assert error_rates.coverage(0.95, 20, 20, "delong", runs=6000) < 0.9


def test_tests_hold_their_level():
    for name, size in error_rates.sizes(100, runs=4000):
        assert 0.035 < size < 0.065, name


@pytest.mark.parametrize("design", null_rejections.DESIGNS)
def test_every_test_under_every_design(design):
    tests = [test for test in null_rejections.TESTS if null_rejections.applies(test, design)]
    rates = [null_rejections.rejections(test, design, runs=300) for test in tests]
    assert max(rates) < 0.1
    assert 0.03 < np.mean(rates) < 0.065


def test_a_simultaneous_band_covers_the_whole_curve(rng):
    y, covered = np.arange(200) < 80, np.zeros(2)
    for _ in range(300):
        curve = rankroc.roc(y, rng.normal(size=200) + y)
        for simultaneous in (False, True):
            band = curve.band(simultaneous, n_resamples=300, rng=rng)
            truth = ndtr(1 + ndtri(band.fpr))
            covered[int(simultaneous)] += ((band.low <= truth) & (truth <= band.high))[
                1:
            ].all() / 300
    assert covered[0] < 0.7
    assert 0.92 < covered[1] < 0.995


@pytest.mark.parametrize("scheme", ["ovo", "ovr"])
def test_the_multiclass_interval_covers(rng, scheme):
    y = np.repeat([0, 1, 2], [30, 50, 90])
    results = [
        rankroc.multiclass_auc(y, rng.normal(size=(170, 3)) + np.eye(3)[y], scheme=scheme)
        for _ in range(1000)
    ]
    assert 0.93 < np.mean([r.low <= ndtr(0.5**0.5) <= r.high for r in results]) < 0.975
