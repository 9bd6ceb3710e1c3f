import itertools
from collections import Counter

import numpy as np
import pytest
from scipy import stats

import rankroc
import reference


def bootstrap(y, x, **options):
    return rankroc.auc_interval(y, x, method="bootstrap", **options)


@pytest.mark.parametrize("stratified", [True, False])
def test_replicates_follow_the_exact_distribution(stratified):
    y, x = np.array([0, 1, 0, 1, 0], bool), np.array([1, 2, 2, 4, 3])
    pools = [np.flatnonzero(y == label) if stratified else range(5) for label in y]
    draws = [list(rows) for rows in itertools.product(*pools) if 0 < y[list(rows)].sum() < 5]
    exact = Counter(reference.auc_by_pairs(y[rows], x[rows]) for rows in draws)
    found = Counter(bootstrap(y, x, n_resamples=200_000, stratified=stratified, rng=4).replicates)
    assert found.keys() == exact.keys()
    expected = [200_000 * count / len(draws) for count in exact.values()]
    assert stats.chisquare([found[value] for value in exact], expected).pvalue > 0.001


@pytest.mark.parametrize("n_resamples", [2, 999, 20_000])
def test_summary_of_replicates(two_markers, n_resamples):
    result = bootstrap(*two_markers[:2], n_resamples=n_resamples, confidence_level=0.9, rng=0)
    assert (result.low, result.high) == pytest.approx(np.quantile(result.replicates, [0.05, 0.95]))
    assert result.standard_error == pytest.approx(result.replicates.std(ddof=1))


@pytest.mark.parametrize(("n", "n_resamples"), [(500, 2000), (300_000, 3)])
@pytest.mark.parametrize("stratified", [True, False])
def test_one_seed_gives_the_same_bits_everywhere(each_isa, rng, n, n_resamples, stratified):
    y, a, b = rng.integers(2, size=n), *rng.normal(size=(2, n))
    curves = rankroc.roc(y, a), rankroc.roc(y, b)
    options = {
        "method": "bootstrap",
        "n_resamples": n_resamples,
        "stratified": stratified,
        "rng": 9,
    }
    results = [
        (
            rankroc.auc_interval(y, a, workers=k, **options),
            rankroc.compare(*curves, workers=k, **options),
        )
        for _ in each_isa()
        for k in (1, 2, 7)
    ]
    assert all(result == results[0] for result in results)
    assert curves[0].interval(**options) == results[0][0]


def test_the_vectors_of_a_batch_share_their_draws(two_markers):
    y, a, _ = two_markers
    one, other = (bootstrap(y, [a] * 40, rng=1, workers=workers) for workers in (1, 5))
    assert one == other
    assert set(one.standard_error) == {bootstrap(y, a, rng=1).standard_error}
    assert one.replicates is None


def test_a_generator_advances(two_markers, rng):
    assert bootstrap(*two_markers[:2], rng=rng) != bootstrap(*two_markers[:2], rng=rng)


@pytest.mark.parametrize("paired", [True, False])
def test_standard_error_of_a_difference_is_near_delongs(rng, paired):
    y, shared = rng.integers(2, size=2000), 3 * rng.normal(size=2000)
    curves = [rankroc.roc(y, shared + rng.normal(size=2000) + y) for _ in range(2)]
    resampled = rankroc.compare(*curves, paired=paired, method="bootstrap", n_resamples=8000, rng=2)
    analytic = rankroc.compare(*curves, paired=paired)
    assert resampled.standard_error == pytest.approx(analytic.standard_error, rel=0.03)
