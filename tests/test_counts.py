"""Intervals and comparisons of the measures at a threshold."""

from itertools import product

import numpy as np
import pytest
from scipy import optimize, stats

import rankroc
from rankroc import AtThreshold
from rankroc._statistics.confusion import MEASURES

RATIOS = "positive_likelihood_ratio", "negative_likelihood_ratio"
ALL = [(name, None) for name in MEASURES] + [(name, 0.1) for name in ("ppv", "npv", "accuracy")]
# Of Tango's interval, by scoreci.mp in R's PropCIs 0.3-0: only the first, only the second, all.
TANGO = {
    (40, 20, 160): (0.0308645, 0.2180643),
    (1, 7, 21): (-0.5172323, -0.0260030),
    (0, 0, 30): (-0.1135135, 0.1135134),
    (5, 0, 12): (0.0731333, 0.6804887),
    (0, 10, 10): (-1, -0.4449344),
}


def of_table(cells, measure, prevalence=None, **options):
    """The interval for TP, FN, FP and TN."""
    y, called = np.repeat([1, 1, 0, 0], cells), np.repeat([1, 0, 1, 0], cells)
    statistic = AtThreshold(1, measure, prevalence=prevalence)
    return rankroc.auc_interval(y, called, statistic=statistic, **options)


def of_pairs(first, second, size, measure="sensitivity", **options):
    """Compare two markers that are both right on all other positives, and on 20 negatives."""
    rows = [first, second, size - first - second, 20]
    y, a, b = (np.repeat(column, rows) for column in ([1, 1, 1, 0], [1, 0, 1, 0], [0, 1, 1, 0]))
    return rankroc.auc_difference(y, a, b, statistic=AtThreshold((1, 1), measure), **options)


def wilson(hits, size):
    return tuple(stats.binomtest(hits, size).proportion_ci(method="wilson"))


@pytest.mark.parametrize(("hits", "size"), [*product([0, 1, 2, 3, 4], [12, 50, 51])])
def test_wilson_is_modified_for_the_smallest_counts_only(hits, size):
    low, high = wilson(hits, size)
    plain = of_table([hits, size - hits, 1, 1], "sensitivity", method="wilson")
    assert (plain.low, plain.high) == pytest.approx((low, high))
    if hits in ([1, 2, 3] if size > 50 else [1, 2]):
        low = stats.chi2.ppf(0.05, 2 * hits) / (2 * size)
    result = of_table([hits, size - hits, 1, 1], "sensitivity")
    assert (result.low, result.high) == pytest.approx((low, high))
    mirrored = of_table([1, 1, hits, size - hits], "specificity")
    assert (mirrored.low, mirrored.high) == pytest.approx((1 - high, 1 - low))
    assert (result.method, result.n_resamples) == ("modified-wilson", None)


@pytest.mark.parametrize("size", [10, 13, 25, 50, 51, 200])
def test_exact_coverage_of_a_proportion(size):
    y, hits = np.arange(size + 1) < size, np.arange(size + 1)
    statistic = AtThreshold(1, "sensitivity")
    result = rankroc.auc_interval(y, hits < hits[:, None], statistic=statistic, axis=1)
    truths = np.linspace(0, 1, 4001)[:, None]
    covers = (result.low <= truths) & (truths <= result.high)
    assert (stats.binom.pmf(hits, size, truths) * covers).sum(axis=1).min() > 0.9


def test_youden_is_newcombes_difference():
    (low_a, high_a), (low_b, high_b) = wilson(56, 70), wilson(48, 80)
    result = of_table([56, 14, 48, 32], "youden")
    assert result.low == pytest.approx(0.2 - np.hypot(0.8 - low_a, high_b - 0.6))
    assert result.high == pytest.approx(0.2 + np.hypot(high_a - 0.8, 0.6 - low_b))


def test_a_likelihood_ratio_ends_where_the_difference_of_rates_would_omit_zero():
    (low_a, high_a), (low_b, high_b) = wilson(36, 40), wilson(16, 80)
    low = optimize.brentq(lambda q: 0.9 - q * 0.2 - np.hypot(0.9 - low_a, q * (high_b - 0.2)), 1, 5)
    high = optimize.brentq(
        lambda q: 0.9 - q * 0.2 + np.hypot(high_a - 0.9, q * (0.2 - low_b)), 4, 9
    )
    result = of_table([36, 4, 16, 64], RATIOS[0])
    assert (result.low, result.high) == pytest.approx((low, high))
    # Koopman's limits, by riskscoreci in PropCIs.
    assert (result.low, result.high) == pytest.approx((2.9396, 7.1522), rel=0.02)


def test_one_false_negative_shows_no_effect():
    result = of_table([40, 1, 62, 10], RATIOS[1])
    assert 0 < result.low < result.estimate < 1 < result.high


def test_predictive_values_follow_from_the_likelihood_ratios():
    cells, odds = [36, 4, 16, 64], 0.1 / 0.9
    positive, negative = (of_table(cells, name) for name in RATIOS)
    ppv, npv = of_table(cells, "ppv", 0.1), of_table(cells, "npv", 0.1)
    assert [p / (1 - p) for p in (ppv.low, ppv.high)] == pytest.approx(
        [odds * positive.low, odds * positive.high]
    )
    assert [(1 - p) / p for p in (npv.high, npv.low)] == pytest.approx(
        [odds * negative.low, odds * negative.high]
    )


DESIGNS = [
    {},
    {"cluster": np.arange(24) % 8},
    {"strata": np.arange(24) % 2},
    {"folds": np.arange(24) % 4},
    {"sample_weight": 1 + np.arange(24) % 5, "weight_type": "sampling"},
]


@pytest.mark.filterwarnings("ignore:.* is 0 / 0")
@pytest.mark.parametrize(("measure", "prevalence"), ALL)
@pytest.mark.parametrize("design", DESIGNS)
def test_empty_cells_have_limits_and_tests(measure, prevalence, design):
    y, rank = np.arange(24) < 12, np.arange(24) % 12
    calls = np.array([rank < np.where(y, tp, fp) for tp, fp in product([0, 5, 12], repeat=2)])
    statistic = AtThreshold(1, measure, prevalence=prevalence)
    batch = rankroc.auc_interval(y, calls, statistic=statistic, **design)
    assert (batch.low < batch.high).all()
    assert not ((batch.estimate < batch.low - 1e-12) | (batch.high + 1e-12 < batch.estimate)).any()
    for k, row in enumerate(calls):
        one = rankroc.auc_interval(y, row, statistic=statistic, **design)
        assert (one.low, one.high) == pytest.approx((batch.low[k], batch.high[k]))

    statistic = AtThreshold([1] * 9, measure, prevalence=prevalence)
    many = rankroc.compare_all(dict(enumerate(calls)), y_true=y, statistic=statistic, **design)
    assert 0 <= many.joint.pvalue <= 1
    first, second = np.triu_indices(9, 1)
    statistic = AtThreshold([1, 1], measure, prevalence=prevalence)
    pairs = rankroc.auc_difference(y, calls[first], calls[second], statistic=statistic, **design)
    assert (pairs.low < pairs.high).all()
    assert np.array_equal(pairs.pvalue < 0.05, (pairs.low > 0) | (pairs.high < 0))
    for field in ("difference", "low", "high", "pvalue"):
        np.testing.assert_allclose(many.pairs[field], getattr(pairs, field), 1e-6, 1e-9)


def test_an_infinite_likelihood_ratio_can_be_shown_to_be_larger():
    y, rank = np.arange(200) < 100, np.arange(200) % 100
    a, b = rank < np.where(y, 80, 0), rank < np.where(y, 80, 30)
    result = rankroc.auc_difference(y, a, b, statistic=AtThreshold((1, 1), RATIOS[0]))
    assert 0 < result.low < result.difference == result.high == np.inf
    assert result.pvalue < 1e-6


def test_no_calls_leave_a_predictive_value_open():
    with pytest.warns(rankroc.DegenerateDataWarning, match="0 / 0"):
        result = of_table([0, 5, 0, 5], "ppv")
    assert np.isnan(result.estimate)
    assert (result.low, result.high) == (0, 1)


@pytest.mark.parametrize(("measure", "prevalence"), ALL)
@pytest.mark.parametrize("kind", ["plain", "clusters", "weights"])
def test_large_samples_agree_with_the_bootstrap(rng, measure, prevalence, kind):
    cluster = np.arange(6000) // 3
    y = rng.random(6000) < 0.4
    a = y + rng.normal(size=2000)[cluster] + 0.5 * rng.normal(size=6000)
    b = a + rng.normal(size=6000)
    design = {
        "plain": {},
        "clusters": {"cluster": cluster},
        "weights": {"sample_weight": rng.uniform(0.2, 3, 6000), "weight_type": "sampling"},
    }[kind]
    for function, scores in ((rankroc.auc_interval, [a]), (rankroc.auc_difference, [a, b])):
        statistic = AtThreshold([0.5] * len(scores), measure, prevalence=prevalence)
        result = function(y, *scores, statistic=statistic, **design)
        drawn = function(
            y, *scores, statistic=statistic, method="bootstrap", n_resamples=1500, rng=1, **design
        )
        assert result.standard_error == pytest.approx(drawn.standard_error, rel=0.07)
        assert result.high - result.low == pytest.approx(3.92 * result.standard_error, rel=0.05)


def test_folds_pool_the_counts_and_take_nadeau_and_bengios_variance(rng):
    y, folds, x = np.arange(100) < 50, np.arange(100) % 5, rng.normal(size=100)
    by_fold = [np.mean(x[y & (folds == k)] >= 0) for k in range(5)]
    result = rankroc.auc_interval(y, x, statistic=AtThreshold(0, "sensitivity"), folds=folds)
    assert result.estimate == pytest.approx(np.mean(by_fold))
    assert result.standard_error**2 == pytest.approx(np.var(by_fold, ddof=1) * (1 / 5 + 1 / 4))


@pytest.mark.parametrize("counts", TANGO)
def test_tango_matches_r(counts):
    result = of_pairs(*counts, method="tango")
    assert (result.low, result.high) == pytest.approx(TANGO[counts], abs=3e-7)
    default, half = of_pairs(*counts), 0.5 / counts[2] + 1e-12
    assert 0 <= result.low - default.low <= half
    assert 0 <= default.high - result.high <= half


@pytest.mark.parametrize("method", [None, "tango"])
@pytest.mark.parametrize("measure", ["sensitivity", "accuracy"])
def test_the_test_of_no_difference_is_mcnemars(method, measure):
    result = of_pairs(3, 11, 40, measure, method=method)
    assert result.pvalue == pytest.approx(stats.chi2.sf(8**2 / 14, 1))
    assert of_pairs(0, 0, 40, measure, method=method).pvalue == 1


@pytest.mark.parametrize(
    ("measure", "method"), [("sensitivity", "tango"), ("sensitivity", None), ("youden", None)]
)
@pytest.mark.parametrize("counts", [(3, 5, 40), (0, 0, 100), (6, 1, 15)])
def test_a_margin_at_the_limit_is_just_significant(measure, method, counts):
    low = of_pairs(*counts, measure, method=method).low
    result = of_pairs(*counts, measure, method=method, margin=-low)
    assert result.noninferiority_pvalue == pytest.approx(0.025)


@pytest.mark.parametrize("size", [10, 12, 18, 30])
def test_exact_size_of_non_inferiority_when_the_first_marker_is_never_the_better(size):
    y, lost = np.arange(size + 1) < size, np.arange(size + 1)
    statistic = AtThreshold((1, 1), "sensitivity")
    for margin in np.arange(0.02, 0.5, 0.01):
        result = rankroc.auc_difference(
            y, y & (lost >= lost[:, None]), y, statistic=statistic, margin=margin, axis=1
        )
        assert stats.binom.pmf(lost, size, margin) @ (result.noninferiority_pvalue < 0.05) < 0.07


def test_tango_is_refused_where_it_does_not_apply():
    with pytest.raises(ValueError, match=r"does not apply to PPV.*; pass"):
        of_pairs(3, 4, 20, "ppv", method="tango")
    with pytest.raises(ValueError, match="pass method='mover-wilson'"):
        of_pairs(3, 4, 20, method="tango", cluster=np.arange(40) % 6)


def test_a_contrast_may_leave_out_an_infinite_likelihood_ratio(rng):
    y = np.arange(40) < 20
    scores = {"a": 2.0 * y, "b": rng.normal(size=40) + y, "c": rng.normal(size=40) + y}
    statistic = AtThreshold((0.5, 0.5, 0.5), "positive_likelihood_ratio")
    many = rankroc.compare_all(scores, y_true=y, statistic=statistic)
    contrast = many.contrast([0, 0.5, 0.5])
    assert 0 <= contrast.low < many.estimate[1:].mean() < contrast.high < many.estimate[0] == np.inf


@pytest.mark.parametrize(
    ("measure", "threshold", "expected"),
    [("positive_likelihood_ratio", 0.5, [-np.inf, np.inf]), ("ppv", 9, [-1, 1])],
)
@pytest.mark.filterwarnings("ignore::rankroc.DegenerateDataWarning")
def test_a_contrast_with_an_empty_cell_rules_nothing_out(rng, measure, threshold, expected):
    y = np.arange(40) < 20
    scores = {"a": 2.0 * y, "b": rng.normal(size=40) + y, "c": rng.normal(size=40) + y}
    options = {"y_true": y, "statistic": AtThreshold((threshold, 0.5, 0.5), measure)}
    contrast = rankroc.compare_all(scores, **options).contrast([1, -0.5, -0.5])
    assert [contrast.low, contrast.high] == expected
    scores["a"][0] = np.nan
    lacking = rankroc.compare_all(scores, **options, nan_policy="propagate")
    assert np.isnan(lacking.contrast([1, -0.5, -0.5]).low)


@pytest.mark.parametrize(
    ("positives", "statistic", "message"),
    [
        (20, AtThreshold((9, 9, 0), "ppv"), "PPV .* is 0 / 0"),
        (1, AtThreshold((0, 0, 0), "youden"), "a class has one member"),
        (1, rankroc.PartialAUC(fpr=(0, 0.2)), "a class has one member"),
    ],
)
def test_many_classifiers_warn_once_and_count_no_vectors(rng, positives, statistic, message):
    y, scores = np.arange(40) < positives, list(rng.normal(size=(3, 40)))
    with pytest.warns(rankroc.DegenerateDataWarning, match=f"^{message}") as given:
        rankroc.compare_all(scores, y_true=y, statistic=statistic)
    assert [warning.filename for warning in given] == [__file__]
