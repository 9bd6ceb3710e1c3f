"""Curves that cross."""

import numpy as np
import pytest

import rankroc
import rankroc.metrics
from rankroc import roc


def sector_figures(result):
    signs = np.sign(result.sectors.difference)
    return (
        [result.area_a, result.area_b, result.difference],
        [int((signs == s).sum()) for s in (1, -1, 0)],
        result.n_crossings,
    )


def test_comp2roc_data(published):
    """The geometry functions of Comp2ROC 1.1.4."""
    a, b, y = published("comp2roc_zhang.csv").to_numpy().T
    areas, *counts = sector_figures(
        rankroc.crossings(roc(y, a), roc(y, b), paired=True, n_resamples=50)
    )
    assert (areas, counts) == (
        pytest.approx([0.9197104943, 0.9257568031, -0.0060463087], abs=6e-11),
        [[26, 39, 36], 1],
    )
    data = published("comp2roc_cas2015.csv")
    curves = [roc(rows.died, rows.crib) for _, rows in data.groupby("sex", sort=False)]
    areas, *counts = sector_figures(rankroc.crossings(*curves, n_resamples=50))
    assert (areas, counts) == (
        pytest.approx([0.8269800395, 0.8876595772, -0.0606795377], abs=6e-11),
        [[6, 94, 1], 2],
    )


def test_crossing_curves_lead_on_opposite_sides(rng):
    y = np.arange(2000) % 2
    a, b = (
        roc(y, rng.normal(size=2000) * (1 + 2 * y) + y),
        roc(y, rng.normal(size=2000) * (3 - 2 * y) + y),
    )
    result = rankroc.crossings(a, b, n_resamples=500, rng=0)
    assert [
        leader
        for leader, real in zip(result.regions.leader, result.regions.significant, strict=True)
        if real
    ] == ["a", "b"]
    assert result.pvalue == 1 / 501
    same = rankroc.crossings(a, a, method="bootstrap", n_resamples=50)
    assert (same.n_crossings, same.pvalue, abs(same.sectors.high).max()) == (0, 1, 0)


@pytest.mark.parametrize("paired", [True, False])
def test_equal_curves_rarely_have_a_significant_region(rng, paired):
    y, found = np.arange(200) % 2, []
    for noise in rng.normal(size=(500, 3, 200)):
        a, b = (roc(y, paired * noise[0] + x + y) for x in noise[1:])
        found.append(
            rankroc.crossings(
                a, b, paired=paired, n_resamples=200, rng=rng
            ).regions.significant.any()
        )
    assert 0.005 < np.mean(found) < 0.07
