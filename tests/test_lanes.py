"""Short vectors of a batch are sorted side by side, and must get the bits that they get alone."""

import numpy as np
import pytest
from scipy import stats
from scipy.special import expit

import rankroc

KINDS = {
    "normal": lambda x: x,
    "ratings": np.round,
    "tenths": lambda x: np.round(x) / 10,
    "integers": lambda x: (5 * x).astype(np.int16),
    "float32": lambda x: x.astype(np.float32),
    "piled": lambda x: expit(15 * x),
    "close": lambda x: np.where(x > 2, 1e300, 1 + x * 1e-13),
    "columns": np.asfortranarray,
    "some-nan": lambda x: np.where(x > 3.9, np.nan, x),
}


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("rows", [16, 17, 100, 257])
@pytest.mark.parametrize("own_labels", [False, True])
def test_a_batch_has_the_moments_of_its_vectors(kind, rows, own_labels, each_isa):
    rng = np.random.default_rng(rows)
    y = np.tile(np.arange(rows) % 3 == 0, (35, 1))
    y = rng.permuted(y, axis=1) if own_labels else y
    x = KINDS[kind](rng.standard_normal(y.shape) + y / 2)
    options = {"method": "logit", "nan_policy": "omit", "direction": ("higher", "lower")[rows % 2]}
    alone = [rankroc.auc_interval(*vector, **options) for vector in zip(y, x, strict=True)]
    for _ in each_isa():
        batch = rankroc.auc_interval(y if own_labels else y[0], x, axis=-1, **options)
        for field in ("estimate", "standard_error", "n_positives", "n_omitted"):
            np.testing.assert_array_equal(getattr(batch, field), [getattr(a, field) for a in alone])


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("rows", [16, 100, 257])
@pytest.mark.parametrize("shared_second", [False, True])
def test_a_paired_batch_has_the_moments_of_its_pairs(kind, rows, shared_second, each_isa):
    rng = np.random.default_rng(rows)
    y = np.arange(rows) % 3 == 0
    a = KINDS[kind](rng.standard_normal((35, rows)) + y / 2)
    b = rng.integers(9, size=rows if shared_second else a.shape)
    pairs = zip(a, np.broadcast_to(b, a.shape), strict=True)
    alone = [rankroc.delong_test(y, *pair, nan_policy="omit") for pair in pairs]
    for _ in each_isa():
        batch = rankroc.delong_test(y, a, b, axis=-1, nan_policy="omit")
        for field in ("statistic", "standard_error"):
            np.testing.assert_array_equal(getattr(batch, field), [getattr(r, field) for r in alone])


@pytest.mark.parametrize("rows", [20, 63, 64, 65, 1000, 8192])
@pytest.mark.parametrize("rows_per_score", [0.2, 2, 12])
@pytest.mark.parametrize("floor", [0, 0.4])
def test_many_small_tie_groups_give_the_variances_of_midranks(
    rows, rows_per_score, floor, each_isa
):
    rng = np.random.default_rng(rows)
    y = rng.permutation(rows) < 0.4 * rows
    levels = 2 + int(rows / rows_per_score)
    x = np.maximum(rng.integers(levels, size=rows) + y, int(floor * levels)) / 7
    ranks = stats.rankdata(x)
    components = [(ranks[own] - stats.rankdata(x[own])) / (~own).sum() for own in (y, ~y)]
    variance = sum(own.var(ddof=1) / len(own) for own in components)
    pvalue = stats.mannwhitneyu(x[y], x[~y], method="asymptotic", use_continuity=False).pvalue
    for _ in each_isa():
        result = rankroc.auc_interval(y, x, method="delong")
        assert result.estimate == pytest.approx(components[0].mean(), rel=1e-13)
        assert result.standard_error**2 == pytest.approx(variance, rel=1e-12)
        assert rankroc.auc_test(y, x, method="mann-whitney").pvalue == pytest.approx(pvalue)
