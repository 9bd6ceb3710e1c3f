"""Small inputs on which other ROC software went wrong."""

import numpy as np
import pandas as pd
import pytest

import rankroc

Y = [0, 0, 1, 1]


def every_auc(y, x, **options):
    """The AUC as each function reports it."""
    return {
        rankroc.auc(y, x, **options),
        rankroc.roc(y, x, **options).auc,
        rankroc.auc_test(y, x, **options).estimate,
        rankroc.auc_interval(y, x, **options).estimate,
        rankroc.auc_interval(y, x, method="bootstrap", n_resamples=5, **options).estimate,
        rankroc.delong_test(y, x, x, **options).estimate_b,
    }


def refused_everywhere(y, x, message, **options):
    for function in (rankroc.auc, rankroc.roc, rankroc.auc_test, rankroc.auc_interval):
        with pytest.raises(ValueError, match=message):
            function(y, x, **options)
    with pytest.raises(ValueError, match=message):
        rankroc.delong_test(y, x, x, **options)


pytestmark = pytest.mark.filterwarnings("ignore::rankroc.DegenerateDataWarning")


@pytest.mark.parametrize(
    ("scores", "expected"),
    [
        ([4, 3, 2, 1], 0),
        ([0, 0, 1e-300, 1e-300], 1),
        ([1, 1, np.nextafter(1, 2), np.nextafter(1, 2)], 1),
        (2**60 + np.arange(4), 1),
        ([2**60, 0.5, 2**60 + 1, 2**60 + 1], 1),
        ([-1, 2**63, 2**63 + 1, 2**63 + 1], 1),
        ([10**400, 10**400, 10**400 + 1, np.inf], 1),
        ([0, np.inf, np.inf, np.inf], 0.75),
        ([-0.0, -0.0, 0.0, 0.0], 0.5),
    ],
)
def test_scores_are_compared_exactly(scores, expected):
    assert every_auc(Y, scores) == {expected}


def test_noise_averages_one_half_in_resamples_too(rng):
    y, noise = np.arange(40) % 2, rng.normal(size=(4000, 40))
    assert rankroc.auc(y, noise).mean() == pytest.approx(0.5, abs=0.006)
    result = rankroc.auc_interval(y, np.arange(40) // 2, method="bootstrap", rng=1)
    assert result.replicates.mean() == pytest.approx(0.5, abs=0.008)


@pytest.mark.parametrize("labels", [[1, 1, 2, 2], ["ill", "ill", "well", "well"], [0, 0, 2, 2]])
def test_label_order_is_never_guessed(labels):
    refused_everywhere(labels, [1, 2, 3, 4], "pass pos_label=")
    assert every_auc(labels, [1, 2, 3, 4], pos_label=labels[0]) == {0}


def test_a_stray_label_is_listed():
    refused_everywhere(
        ["no", "no", "yes", "Yes"], [1, 2, 3, 4], "'no', 'yes', 'Yes'", pos_label="yes"
    )


@pytest.mark.parametrize(
    "scores", [[0.1, np.nan, 0.3, 0.8], np.ma.array([0.1, 0.9, 0.3, 0.8], mask=[0, 1, 0, 0])]
)
def test_missing_scores_are_not_ranked(scores):
    refused_everywhere(Y, scores, "1 missing value .*nan_policy='omit'")
    assert every_auc(Y, scores, nan_policy="omit") == {1}


def test_ties_need_not_be_adjacent(rng):
    y, x = rng.integers(2, size=300), rng.integers(5, size=300)
    orders = [rng.permutation(300), np.argsort(x), np.argsort(y)]
    assert len(set().union(*(every_auc(y[order], x[order]) for order in orders))) == 1


def test_pair_count_does_not_overflow():
    assert every_auc(np.arange(200_000) >= 100_000, np.arange(200_000)) == {1}


def test_float16_is_as_float64(rng):
    y, x = rng.integers(2, size=50_000), rng.normal(size=50_000).astype(np.float16)
    assert every_auc(y, x) == every_auc(y, x.astype(float))


@pytest.mark.parametrize("direction", ["higher", "lower"])
@pytest.mark.parametrize(
    "scores",
    [
        1 + np.arange(4) * 2.0**-52,
        2**60 + np.arange(4),
        np.uint64(2**64 - 4) + np.arange(4, dtype=np.uint64),
        np.array([-np.inf, 0, 1, np.inf]),
        np.array([0.1, 0.2, 0.2, 0.3], np.float32),
        1 + np.arange(4) * np.finfo(np.longdouble).eps,
    ],
)
def test_each_threshold_reproduces_its_point(scores, direction):
    y = np.array([False, True, False, True])
    curve = rankroc.roc(y, scores, direction=direction)
    assert len(curve.thresholds) == len(np.unique(scores)) + 1
    for threshold, fpr, tpr in zip(curve.thresholds, curve.fpr, curve.tpr, strict=True):
        called = scores >= threshold if direction == "higher" else scores <= threshold
        assert (called[~y].mean(), called[y].mean()) == (fpr, tpr)


def test_misaligned_series_are_refused():
    refused_everywhere(pd.Series(Y), pd.Series([1, 2, 3, 4], [3, 2, 1, 0]), "reindex.*to_numpy")


def test_pairing_survives_missing_values(two_markers):
    y, a, b = two_markers
    expected = rankroc.auc_difference(y[2:], a[2:], b[2:])
    a[0] = b[1] = np.nan
    curves = [rankroc.roc(y, x, nan_policy="omit") for x in (a, b)]
    for result in rankroc.compare(*curves), rankroc.auc_difference(y, a, b, nan_policy="omit"):
        assert (result.paired, result.n_omitted, result.pvalue) == (True, 2, expected.pvalue)


def test_expanded_rating_tables_are_not_paired():
    y, ratings = np.repeat([0, 1], 30), np.tile([1, 2, 3], 2)
    a = rankroc.roc(y, np.repeat(ratings, [15, 10, 5, 5, 10, 15]))
    b = rankroc.roc(y, np.repeat(ratings, [20, 5, 5, 8, 10, 12]))
    with pytest.raises(ValueError, match="paired=True or paired=False"):
        rankroc.compare(a, b)


@pytest.mark.parametrize("paired", [True, False])
@pytest.mark.parametrize("options", [{}, {"method": "bootstrap", "rng": 3}])
def test_swapping_curves_changes_only_the_sign(two_markers, paired, options):
    a, b = (rankroc.roc(two_markers[0], x) for x in two_markers[1:])
    one, other = (rankroc.compare(*pair, paired=paired, **options) for pair in ((a, b), (b, a)))
    assert one.difference == -other.difference > 0
    assert (one.statistic, one.low) == pytest.approx((-other.statistic, -other.high), rel=1e-12)


@pytest.mark.parametrize("method", ["delong", "bootstrap"])
def test_a_model_against_its_double(two_markers, method):
    y, a, _ = two_markers
    result = rankroc.compare(rankroc.roc(y, a), rankroc.roc(y, 2 * a), method=method)
    assert (result.statistic, result.pvalue) == (0, 1)


@pytest.mark.parametrize(("method", "used"), [(None, "shrunken-wilson"), ("logit", "score")])
def test_the_interval_does_not_collapse(method, used):
    result = rankroc.auc_interval([0, 0, 0, 1, 1, 1], [1, 2, 3, 4, 5, 6], method=method)
    assert (result.method, result.high) == (used, 1)
    assert result.low < 0.6


@pytest.mark.parametrize("method", ["logit", "delong", "score", "bootstrap"])
def test_limits_stay_in_range(method):
    y, x = np.arange(20) >= 10, np.array([*range(9), 10.5, *range(10, 20)])
    result = rankroc.auc_interval(y, [x, -x], method=method)
    assert ((result.low >= 0) & (result.low < result.high) & (result.high <= 1)).all()


@pytest.mark.parametrize("option", [{"rng": 1}, {"n_resamples": 2000}, {"stratified": True}])
def test_an_ignored_option_is_an_error(two_markers, option):
    curve = rankroc.roc(*two_markers[:2])
    with pytest.raises(ValueError, match="has no effect"):
        rankroc.auc_interval(*two_markers[:2], method="logit", **option)
    with pytest.raises(ValueError, match="has no effect"):
        rankroc.compare(curve, curve, method="delong", **option)
    with pytest.raises(TypeError, match="conf_level"):
        curve.interval(conf_level=0.9)
