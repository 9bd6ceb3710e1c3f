"""Westfall and Young's correction, against every permutation of small data and by simulation."""

import itertools

import numpy as np
import pytest
from scipy import sparse, stats

import rankroc
from rankroc import rank_features


def max_t(y, x, **options):
    return rank_features(y, x, adjust="max-t", **{"rng": 0, **options}).adjusted_pvalue


def z_values(chosen, x, alternative):
    """Mann and Whitney's z for each row of labels and each feature."""
    present = ~np.isnan(x)
    used, sizes = present.sum(axis=0), chosen @ present
    ranks = np.nan_to_num(stats.rankdata(x, axis=0, nan_policy="omit") - (used + 1) / 2)
    with np.errstate(invalid="ignore"):
        z = chosen @ ranks / np.sqrt(sizes * (used - sizes) / used / (used - 1) * (ranks**2).sum(0))
    return {"two-sided": abs(z), "greater": z, "less": -z}[alternative]


def step_down(y, x, permuted, alternative="two-sided"):
    observed = z_values(1.0 * y[None], x, alternative)[0]
    z = np.nan_to_num(z_values(1.0 * permuted, x, alternative), nan=-np.inf)
    order, p, highest = np.argsort(-observed), np.empty(len(observed)), 0
    for step, j in enumerate(order):
        p[j] = highest = max(highest, np.mean(z[:, order[step:]].max(1) >= observed[j] - 1e-9))
    return p


@pytest.mark.parametrize("alternative", ["two-sided", "greater", "less"])
@pytest.mark.parametrize("positives", [4, 9])
@pytest.mark.parametrize("missing", [False, True])
def test_it_approaches_the_answer_from_all_permutations(rng, alternative, positives, missing):
    y = rng.permutation(12) < positives
    x = rng.normal(size=(12, 9)) + rng.normal(size=(12, 1)) + np.outer(y, np.linspace(-3, 3, 9))
    x[:, ::2] = x[:, ::2].round()
    if missing:
        x[[0, 3, 5, 7], [1, 1, 2, 8]] = np.nan
    every = np.array([np.isin(range(12), c) for c in itertools.combinations(range(12), positives)])
    options = {"alternative": alternative, "nan_policy": "omit", "n_resamples": 100_000}
    found, exact = max_t(y, x, **options), step_down(y, x, every, alternative)
    assert (abs(found - exact) <= 4.5 * np.sqrt(exact * (1 - exact) / 1e5) + 1e-5).all()
    assert (max_t(y, sparse.csr_array(x), **options) == found).all()


def test_sums_past_32_bits_follow_the_normal_limit(rng):
    y = rng.random(120_000) < 0.5
    x = rng.normal(size=(120_000, 1)) + 0.006 * y[:, None]
    found = rank_features(y, x, adjust="max-t", n_resamples=500, rng=0)
    assert found.adjusted_pvalue == pytest.approx(found.pvalue, abs=0.08)
    assert max_t(y, x + 100 * y[:, None], n_resamples=99) == [0.01]


def test_threads_and_storage_change_nothing(rng):
    y, x = rng.integers(3, size=300), rng.poisson(0.7, (300, 400)) * rng.choice([-1, 1], (300, 400))
    expected = max_t(y, x, workers=1, n_resamples=300)
    for matrix in (x, sparse.csc_array(x), sparse.csr_matrix(x), x.astype("f4")):
        assert (max_t(y, matrix, workers=3, n_resamples=300) == expected).all()
    assert (max_t(y, x[:, ::-1], n_resamples=300) == expected[:, ::-1]).all()
    assert (max_t(y, x, n_resamples=300, rng=1) != expected).any()


def test_each_class_is_a_family_of_its_own(rng):
    y, x = rng.integers(4, size=80), rng.poisson(1.0, (80, 30))
    x[y == 2, :3] += 1
    assert (max_t(y, x)[2] == max_t(y == 2, x)).all()
    pair = np.isin(y, (1, 2))
    for matrix in (x, sparse.csr_array(x)):
        assert (max_t(y, matrix, reference=1)[1] == max_t(y[pair] == 2, x[pair])).all()
    unlabelled = np.where(pair, y == 2, np.nan)
    assert (max_t(unlabelled, x, nan_policy="omit") == max_t(y[pair] == 2, x[pair])).all()


def test_copies_constants_and_missing_features_cost_nothing(rng):
    y, x = np.arange(30) < 12, rng.normal(size=(30, 4))
    more = np.c_[x, x, np.ones(30), np.r_[np.nan, x[1:, 0]]]
    for alternative in ("two-sided", "less"):
        alone = max_t(y, x, alternative=alternative)
        found = max_t(y, more, nan_policy="propagate", alternative=alternative)
        np.testing.assert_array_equal(found, [*alone, *alone, 1, np.nan])


def test_it_goes_with_top_k_and_any_statistic(rng):
    y, x = np.arange(30) < 12, rng.normal(size=(30, 8))
    options = {"top_k": 2, "rng": 0, "statistic": rankroc.SensitivityAt(0.8)}
    both = rank_features(y, x, adjust="max-t", **options)
    assert (both.top_probability == rank_features(y, x, **options).top_probability).all()
    assert (both.adjusted_pvalue == max_t(y, x)).all()
    assert "adjustment: max-t" in str(both)


@pytest.mark.parametrize("counts", [False, True])
def test_the_family_wise_error_holds_beside_real_effects(counts):
    rng, y = np.random.default_rng(1), np.arange(24) < 9
    errors = np.zeros(2)
    for _ in range(1000):
        x = rng.normal(size=(24, 40)) + 1.5 * rng.normal(size=(24, 1))
        x[y, :10] += 6
        x = rng.poisson(np.exp(x / 2)) if counts else x
        found = max_t(y, x, n_resamples=199, rng=rng), rank_features(y, x, adjust="holm")
        errors += (found[0][10:] <= 0.05).any(), (found[1].adjusted_pvalue[10:] <= 0.05).any()
    assert 30 <= errors[0] <= 70
    assert errors[1] < errors[0]  # Holm's correction ignores the correlation.


def test_designs_and_too_many_permutations_are_refused():
    y, x = np.arange(12) % 3, np.arange(24.0).reshape(12, 2)
    weights = {"sample_weight": np.ones(12), "weight_type": "sampling"}
    for design in ({"cluster": np.arange(12) // 2}, {"strata": np.arange(12) // 6}, weights):
        with pytest.raises(ValueError, match=r"permutes the labels of single rows.*'holm'"):
            max_t(y, x, **design)
    with pytest.raises(ValueError, match="limit of 3,333,333"):
        max_t(y, x, n_resamples=10**7)
