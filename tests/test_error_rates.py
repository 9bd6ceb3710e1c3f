"""Short runs of examples/error_rates.py."""

import pytest

import error_rates


@pytest.mark.parametrize("setting", error_rates.SETTINGS, ids=str)
def test_the_default_interval_covers(setting):
    assert 0.925 < error_rates.coverage(*setting, "logit", runs=6000) < 0.98


def test_the_textbook_interval_does_not():
    assert error_rates.coverage(0.95, 20, 20, "delong", runs=6000) < 0.9


def test_tests_hold_their_level():
    for name, size in error_rates.sizes(100, runs=4000):
        assert 0.035 < size < 0.065, name
