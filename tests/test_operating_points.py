from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import rankroc
from rankroc import AtThreshold, SensitivityAt, SpecificityAt
from samples import labelled_scores
from test_proc import each_set

MEASURES = {
    "sensitivity": lambda tp, fn, fp, tn: tp / (tp + fn),
    "specificity": lambda tp, fn, fp, tn: tn / (tn + fp),
    "ppv": lambda tp, fn, fp, tn: tp / (tp + fp),
    "npv": lambda tp, fn, fp, tn: tn / (tn + fn),
    "accuracy": lambda tp, fn, fp, tn: (tp + tn) / (tp + fn + fp + tn),
    "youden": lambda tp, fn, fp, tn: tp / (tp + fn) - fp / (fp + tn),
    "positive_likelihood_ratio": lambda tp, fn, fp, tn: tp / (tp + fn) / (fp / (fp + tn)),
    "negative_likelihood_ratio": lambda tp, fn, fp, tn: fn / (tp + fn) / (tn / (fp + tn)),
}


def table(y, called):
    return [
        int(np.sum((y == label) & (called == call)))
        for label in (True, False)
        for call in (True, False)
    ]


@each_set
def test_points_match_proc(data):
    curve = rankroc.roc(data["y"], data["a"])
    for found, expected in (
        (curve.best(), data["best"]),
        (curve.best("topleft", cost=3, prevalence=0.1), data["topleft"]),
    ):
        for key, values in pd.DataFrame(expected[::-1]).select_dtypes("number").items():
            assert getattr(found, key) == pytest.approx(values.to_numpy())
    assert curve.at(specificity=[0.5, 0.83, 0.9, 1]).sensitivity == pytest.approx(
        data["sensitivity_at"]
    )
    assert curve.at(sensitivity=[0.5, 0.8, 0.93, 1]).specificity == pytest.approx(
        data["specificity_at"]
    )
    assert curve.interval(SensitivityAt(0.9), method="bootstrap").estimate == pytest.approx(
        data["sensitivity_at"][2]
    )
    assert curve.interval(SpecificityAt(0.8), method="bootstrap").estimate == pytest.approx(
        data["specificity_at"][1]
    )
    band = curve.band(specificity=[0.7, 0.9], method="bootstrap", n_resamples=20_000, rng=0)
    assert np.c_[band.low, band.high] == pytest.approx(np.array(data["band"]), abs=0.035)


@given(labelled_scores(most=30), st.sampled_from(["higher", "lower"]))
def test_every_threshold_gives_its_own_point(sample, direction):
    curve = rankroc.roc(*sample, direction=direction)
    points = curve.at(threshold=curve.thresholds)
    np.testing.assert_array_equal(points.sensitivity, curve.tpr)
    np.testing.assert_allclose(1 - points.specificity, curve.fpr, atol=1e-15)


@given(
    labelled_scores(most=40),
    st.sampled_from(["youden", "topleft", "accuracy"]),
    st.sampled_from([1, 3]),
    st.sampled_from([None, 0.1]),
)
def test_all_exact_optima(sample, criterion, cost, prevalence):
    y, x = sample
    m, n = int(y.sum()), int((~y).sum())
    share = (
        Fraction(1, 10)
        if prevalence
        else Fraction(m, m + n)
        if criterion == "accuracy"
        else Fraction(1, 2)
    )
    power = 1 + (criterion == "topleft")
    tables = [
        table(y, called)
        for called in [np.zeros(len(y), bool), *(x >= t for t in np.unique(x)[::-1])]
    ]
    losses = [
        cost * share * Fraction(fn, m) ** power + (1 - share) * Fraction(fp, n) ** power
        for _, fn, fp, _ in tables
    ]
    best = rankroc.roc(y, x).best(criterion, cost=cost, prevalence=prevalence)
    assert np.c_[best.tp, best.fn, best.fp, best.tn].tolist() == [
        t for t, loss in zip(tables, losses, strict=True) if loss == min(losses)
    ]


def test_tied_optima_are_all_found():
    assert len(rankroc.roc(np.arange(26) % 2, np.arange(26)).best().threshold) == 13


@pytest.mark.parametrize("measure", MEASURES)
def test_measures_at_a_threshold(two_markers, measure):
    y, a, b = two_markers
    expected = MEASURES[measure](*table(y, a >= 0.7))
    assert getattr(rankroc.roc(y, a).at(threshold=0.7), measure) == pytest.approx(expected)
    assert rankroc.roc(y, -a, direction="lower").interval(
        AtThreshold(-0.7, measure)
    ).estimate == pytest.approx(expected)
    assert rankroc.auc_interval(y, [b, a], statistic=AtThreshold(0.7, measure)).estimate[
        1
    ] == pytest.approx(expected)
    result = rankroc.compare(
        rankroc.roc(y, a), rankroc.roc(y, b), statistic=AtThreshold((0.7, 0.2), measure)
    )
    assert result.difference == pytest.approx(expected - MEASURES[measure](*table(y, b >= 0.2)))


def test_predictive_values_at_a_given_prevalence(two_markers):
    curve = rankroc.roc(*two_markers[:2])
    point = curve.at(threshold=0.7, prevalence=0.02)
    expected = (
        0.02 * point.sensitivity / (0.02 * point.sensitivity + 0.98 * (1 - point.specificity))
    )
    assert (
        point.ppv
        == curve.interval(AtThreshold(0.7, "ppv", prevalence=0.02)).estimate
        == pytest.approx(expected)
    )


def test_wilson_matches_scipy(two_markers):
    y, a, _ = two_markers
    tp, _, fp, _ = table(y, a >= 0.7)
    result = rankroc.auc_interval(y, a, statistic=AtThreshold(0.7, "ppv"), method="wilson")
    assert (result.method, (result.low, result.high)) == (
        "wilson",
        pytest.approx(stats.binomtest(tp, tp + fp).proportion_ci(method="wilson")),
    )


def test_prevalence_varies_in_the_bootstrap_of_a_predictive_value(rng):
    y = rng.random(4000) < 0.1
    curve, statistic = rankroc.roc(y, rng.normal(size=4000) + y), AtThreshold(-1, "ppv")
    resampled = curve.interval(statistic, method="bootstrap", rng=rng)
    assert resampled.standard_error == pytest.approx(
        curve.interval(statistic).standard_error, rel=0.06
    )


@pytest.mark.parametrize(
    ("scores", "threshold", "called"),
    [
        (2**60 + np.arange(4), 2**60 + 2, 2),
        (np.arange(4), 1.5, 2),
        (np.arange(4, dtype=np.uint8), -5, 4),
        (np.float32([0.1, 0.5, 0.7, 0.9]), 0.7, 2),
        ([Fraction(k, 3) for k in range(4)], Fraction(2, 3), 2),
        (pd.Categorical(list("abcd"), ordered=True), "b", 3),
    ],
)
def test_thresholds_are_compared_in_the_scores_type(scores, threshold, called):
    y = [0, 1, 0, 1]
    point = rankroc.roc(y, scores).at(threshold=threshold)
    assert point.tp + point.fp == called
    assert (
        rankroc.auc_interval(y, scores, statistic=AtThreshold(threshold, "accuracy")).estimate
        == point.accuracy
    )


def test_a_rate_between_points(two_markers):
    curve = rankroc.roc(*two_markers[:2])
    assert np.isnan(curve.at(specificity=0.91).threshold)
    real = curve.at(specificity=0.91, interpolate=False)
    assert real == curve.at(threshold=real.threshold)
    assert real.sensitivity == curve.tpr[curve.fpr <= 0.09].max()
    assert pl.DataFrame(curve.at(sensitivity=[0.2, 0.9]).to_dict()).shape == (2, 15)


def test_the_best_threshold_is_optimistic_and_out_of_bag_is_not(rng):
    y = np.arange(100) < 50
    results = [
        rankroc.roc(y, rng.normal(size=100)).best_interval(n_resamples=100, rng=rng)
        for _ in range(300)
    ]
    assert np.mean([r.sensitivity.estimate + r.specificity.estimate - 1 for r in results]) > 0.1
    assert np.mean([r.out_of_bag.youden for r in results]) == pytest.approx(0, abs=0.015)


def test_the_best_thresholds_interval_is_that_of_resampled_rows(two_markers, rng):
    y, a, _ = two_markers
    result = rankroc.roc(y, a).best_interval(method="bootstrap", n_resamples=20_000, rng=rng)
    expected = []
    for _ in range(3000):
        rows = np.concatenate(
            [rng.choice(pool, len(pool)) for pool in (np.flatnonzero(y), np.flatnonzero(~y))]
        )
        expected.append(np.median(rankroc.roc(y[rows], a[rows]).best().threshold))
    assert result.threshold.replicates.mean() == pytest.approx(np.mean(expected), abs=0.04)
    assert {result.threshold.low, result.threshold.high} <= set(a)
    assert result.threshold.low <= result.threshold.estimate < result.threshold.high
    assert str(result).startswith("Best threshold (youden) ")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda c: c.at(), "exactly one"),
        (lambda c: c.at(sensitivity=90), "from 0 to 1"),
        (lambda c: c.best("closest"), "criterion is 'closest'"),
        (lambda c: c.best(cost=0), "cost is 0"),
        (lambda c: c.best_interval("accuracy", stratified=True), "depends on prevalence"),
        (
            lambda c: c.interval(AtThreshold(0, "youden"), method="wilson"),
            "does not apply to Youden's index .*; pass method=",
        ),
        (lambda c: AtThreshold(0, "sensitivity", prevalence=0.1), "no effect"),
        (lambda c: rankroc.compare(c, c, statistic=AtThreshold(0, "ppv")), "one for each marker"),
    ],
)
def test_what_makes_no_sense_is_refused(two_markers, call, message):
    with pytest.raises(ValueError, match=message):
        call(rankroc.roc(*two_markers[:2]))


def test_long_sums_of_weights_still_attain_a_rate():
    y = np.repeat([0, 1, 0], [10_000, 100, 10_000])
    assert (
        rankroc.roc(y, -np.arange(len(y)), sample_weight=np.full(len(y), 0.1))
        .at(specificity=0.5)
        .sensitivity
        == 1
    )


def test_a_bootstrap_that_cannot_vary_gives_nan(two_markers):
    y, a, _ = two_markers
    separated = rankroc.roc(y, y + a / 100)
    for call in (
        lambda: rankroc.roc(y, a).interval(SensitivityAt(0), method="bca", rng=0).low,
        lambda: separated.band(True, method="bootstrap").low[5],
        lambda: separated.best_interval(method="bootstrap").sensitivity.low,
    ):
        with pytest.warns(rankroc.DegenerateDataWarning, match="NaN"):
            assert np.isnan(call())
