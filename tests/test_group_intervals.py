"""Intervals by group, the pooled AUC, and the test of heterogeneity."""

import pickle

import numpy as np
import pytest
from scipy import stats

import rankroc

N = 600
DESIGNS = {
    "plain": (),
    "frequencies": ("frequency",),
    "sampling": ("sampling",),
    "nested clusters": ("nested",),
    "crossing clusters": ("cluster",),
    "weighted clusters": ("cluster", "sampling"),
    "repeated clusters": ("cluster", "frequency"),
    "strata": ("strata", "sampling"),
    "survey": ("strata", "cluster", "sampling"),
    "folds": ("folds",),
    "weighted folds": ("folds", "sampling"),
}
quiet = pytest.mark.filterwarnings("ignore::rankroc.DegenerateDataWarning")


def study(rng, parts=(), n_groups=3):
    y, keys = rng.random(N) < 0.4, rng.integers(n_groups, size=N)
    x = np.where(rng.random(N) < 0.03, np.nan, (y + rng.normal(size=N)).round(1))
    design = {"nan_policy": "omit"}
    for part in parts:
        if part in ("frequency", "sampling"):
            design |= {"sample_weight": rng.integers(4, size=N), "weight_type": part}
        elif part == "nested":
            design["cluster"] = 15 * keys + rng.integers(15, size=N)
        else:
            design[part] = rng.integers(25 if part == "cluster" else 4, size=N)
    return y, x, keys, design


@pytest.mark.parametrize("name", DESIGNS)
def test_each_group_has_the_interval_of_its_rows(rng, name):
    y, x, keys, design = study(rng, DESIGNS[name])
    result = rankroc.auc_by_group(y, x, keys, intervals=True, confidence_level=0.9, **design)
    for k in range(3):
        # Rows outside the group are omitted, so a survey keeps all its units.
        own = rankroc.auc_interval(
            y, np.where(keys == k, x, np.nan), confidence_level=0.9, **design
        )
        found = [result.auc[k], result.standard_error[k], result.low[k], result.high[k]]
        assert found == pytest.approx([own.estimate, own.standard_error, own.low, own.high], 1e-10)
        assert (result.n_positives[k], result.method) == (own.n_positives, own.method)
    stored = pickle.loads(pickle.dumps(result))
    assert (stored.pooled(), stored.heterogeneity) == (result.pooled(), result.heterogeneity)
    batch = rankroc.auc_by_group(y, [-x, x], keys, intervals=True, confidence_level=0.9, **design)
    assert batch.pooled().low[1] == pytest.approx(result.pooled().low)
    assert batch.heterogeneity.pvalue == pytest.approx([result.heterogeneity.pvalue] * 2)


@pytest.mark.parametrize("name", ["crossing clusters", "survey", "folds"])
def test_copies_of_one_group_are_worth_one(rng, name):
    y, x, _, design = study(rng, DESIGNS[name])
    twice = {
        key: value if isinstance(value, str) else np.tile(value, 2) for key, value in design.items()
    }
    result = rankroc.auc_by_group(
        np.tile(y, 2), np.tile(x, 2), np.arange(2 * N) // N, intervals=True, **twice
    )
    alone = rankroc.auc_interval(y, x, **design)
    assert 0.99 < result.pooled().standard_error / alone.standard_error < 1.1
    assert result.heterogeneity.pvalue == 1


@quiet
@pytest.mark.parametrize("weighted", [False, True])
def test_the_pooled_estimates(rng, weighted):
    y, x, keys = rng.random(N) < 0.3, rng.normal(size=N).round(1), rng.integers(90, size=N)
    w = rng.random(N) if weighted else np.ones(N)
    result = rankroc.auc_by_group(y, x, keys, sample_weight=1e200 * w if weighted else None)
    pairs = (keys[:, None] == keys) * np.outer(w * y, w * ~y)
    wins = (x[:, None] > x) + 0.5 * (x[:, None] == x)
    assert result.pooled().estimate == pytest.approx((pairs * wins).sum() / pairs.sum())
    used = ~np.isnan(result.auc)
    aucs, sizes = result.auc[used], np.bincount(keys, w)[result.groups][used]
    assert result.pooled("rows").estimate == pytest.approx(np.average(aucs, weights=sizes))
    equal = result.pooled("equal")
    assert (equal.estimate, equal.standard_error) == pytest.approx((aucs.mean(), stats.sem(aucs)))
    assert equal.name == "Pooled AUC (random groups, equal weights)"
    assert equal.n_positives == result.n_positives[used].sum()


def test_large_groups_agree_with_the_textbook(rng):
    y, keys = rng.random(90_000) < 0.4, np.arange(90_000) % 3
    result = rankroc.auc_by_group(
        y, y * (1 + 0.02 * keys) + rng.normal(size=90_000), keys, intervals=True
    )
    pooled, test = result.pooled("equal"), result.heterogeneity
    assert "fixed groups" in pooled.name
    assert pooled.standard_error == pytest.approx(np.linalg.norm(result.standard_error) / 3)
    weights = result.standard_error**-2
    cochran = weights @ (result.auc - np.average(result.auc, weights=weights)) ** 2
    assert (test.statistic * test.df, test.df) == pytest.approx((cochran, 2), 0.02)
    assert test.pvalue == pytest.approx(stats.chi2.sf(cochran, 2), 0.1)


@pytest.mark.parametrize("n_groups", [3, 50])
@pytest.mark.parametrize("weights", ["pairs", "rows", "equal"])
@quiet
def test_the_call_alone_says_whether_groups_are_fixed(rng, n_groups, weights):
    y, x, keys, design = study(rng, n_groups=n_groups)
    bare, full = (rankroc.auc_by_group(y, x, keys, intervals=i, **design) for i in (False, True))
    assert full.pooled(weights) == full.pooled(weights, groups="fixed")
    assert bare.pooled(weights).low == pytest.approx(full.pooled(weights, groups="random").low)


def test_one_group_pools_to_its_own_interval(rng):
    y, x, _, design = study(rng)
    result = rankroc.auc_by_group(y, x, np.zeros(N), intervals=True, **design)
    assert result.pooled().low == pytest.approx(rankroc.auc_interval(y, x, **design).low)
    assert np.isnan(result.heterogeneity.pvalue)
    assert "Heterogeneity undefined" in repr(result)


def test_frequencies_stand_for_repeated_rows(rng):
    y, x, keys, design = study(rng, ["frequency"])
    rows = np.repeat(range(N), design["sample_weight"])
    given = rankroc.auc_by_group(y, x, keys, intervals=True, **design)
    repeated = rankroc.auc_by_group(y[rows], x[rows], keys[rows], intervals=True, nan_policy="omit")
    assert given.pooled().low == pytest.approx(repeated.pooled().low)
    assert given.heterogeneity.pvalue == pytest.approx(repeated.heterogeneity.pvalue)


@quiet
@pytest.mark.parametrize("ratings", [False, True])
def test_many_tiny_groups_show_heterogeneity_only_where_there_is_some(rng, ratings):
    keys, y = np.arange(120_000) // 6, rng.random(120_000) < 0.3
    noise = rng.normal(size=120_000) * np.where(y, 1 + 3 * (keys % 2), 1)
    tests = []
    for shift in (0, keys % 4 // 2):
        x = np.sign(noise + y * shift) if ratings else noise + y * shift
        tests.append(rankroc.auc_by_group(y, x, keys, intervals=True).heterogeneity)
    assert tests[0].statistic == pytest.approx(1, abs=0.04)
    assert tests[1].pvalue < 0.01


def test_a_group_with_one_positive_is_pooled_but_not_tested(rng):
    keys = np.arange(60) // 15
    y = np.arange(60) % 15 < np.array([0, 1, 5, 5])[keys]
    message = "1 of 4 groups have one class and give NaN; 1 of 4 groups have a class of one member"
    with pytest.warns(rankroc.DegenerateDataWarning, match=message):
        result = rankroc.auc_by_group(y, rng.normal(size=60), keys, intervals=True)
    pooled = result.pooled("equal")
    assert pooled.low < pooled.estimate == pytest.approx(result.auc[1:].mean())
    assert result.heterogeneity.n_groups == 2


def test_a_group_that_misses_a_fold(rng):
    y, x, keys, design = study(rng, ["folds"])
    y[(keys == 0) & (design["folds"] == 1)] = False
    with pytest.warns(rankroc.DegenerateDataWarning, match="1 of 3 groups lack a class in some"):
        result = rankroc.auc_by_group(y, x, keys, intervals=True, **design)
    assert np.isnan([*result.low, result.pooled().low]).tolist() == [True, False, False, False]
    with pytest.raises(ValueError, match="no group has both classes in every fold"):
        rankroc.auc_by_group(y, x, design["folds"], intervals=True, **design)


def test_a_missing_score_propagates_to_its_models_sums(rng):
    y, x, keys = np.arange(60) % 2, rng.normal(size=(2, 60)), np.arange(60) // 20
    x[0, 0] = np.nan
    result = rankroc.auc_by_group(y, x, keys, intervals=True, nan_policy="propagate")
    assert np.isnan(result.auc).sum() == 1
    assert (
        np.isnan([result.pooled().estimate, result.heterogeneity.pvalue]).tolist() == [[1, 0]] * 2
    )


def test_perfect_groups_pool_to_more_than_each_shows():
    y = np.arange(60) % 2
    result = rankroc.auc_by_group(y, y, np.arange(60) // 20, intervals=True)
    assert result.low.max() < result.pooled().low < rankroc.auc_interval(y, y).low


def test_options_that_need_each_other(rng):
    y, x, keys = [0, 1] * 4, range(8), [0] * 4 + [1] * 4
    bare = rankroc.auc_by_group(y, x, keys)
    assert bare.low is bare.heterogeneity is None
    with pytest.raises(ValueError, match="pass intervals=True"):
        rankroc.auc_by_group(y, x, keys, cluster=keys)
    with pytest.raises(ValueError, match="needs weight_type"):
        rankroc.auc_by_group(y, x, keys, intervals=True, sample_weight=[1] * 8)
    with pytest.raises(ValueError, match="fixed groups need their variances"):
        bare.pooled(groups="fixed")
    with pytest.raises(ValueError, match="weights is 'users'"):
        bare.pooled("users")


@quiet
def test_the_forest_plot():
    figure = pytest.importorskip("matplotlib.figure")
    y, x = [0, 1] * 4 + [0, 1, 1], [1, 2, 3, 4, 2, 1, 3, 4, 1, 2, 3]
    keys = {"site": list("aaaabbbbccd"), "year": [1] * 11}
    result = rankroc.auc_by_group(y, {"m": x, "n": x}, keys, intervals=True)
    axes = result.plot(ax=figure.Figure().subplots())
    names = [label.get_text() for label in axes.get_yticklabels()]
    assert names[3:6] == ["m: d, 1", "m: Pooled by pairs", "n: a, 1"]
    figures = [label.get_text() for label in axes.child_axes[0].get_yticklabels()]
    assert figures[2:4] == ["1.000 (no interval)", "undefined"]
    assert axes.lines[-1].get_xydata().tolist() == [[pytest.approx(2 / 3), k] for k in (4, 9)]
    with pytest.raises(ValueError, match="pass auc_by_group intervals=True"):
        rankroc.auc_by_group(y, x, keys).plot()
