"""Calibration and the spread of risks, against R's answers and a slow fit."""

import pickle
from decimal import Decimal

import dask.array as da
import numpy as np
import pandas as pd
import polars as pl
import pytest
from matplotlib.figure import Figure
from scipy import optimize, stats
from scipy.special import expit, log_expit, logit

import rankroc
from rankroc import DegenerateDataWarning

approx = pytest.approx


def slow_fit(y, columns, offset=0):
    """The coefficients, their standard errors and the deviance."""
    x = np.column_stack([np.ones(len(y)), *columns])
    sign = np.where(y, 1, -1)

    def loss(b):
        return -log_expit(sign * (x @ b + offset)).sum()

    def information(b):
        return x.T * (expit(x @ b + offset) * expit(-x @ b - offset)) @ x

    def gradient(b):
        return x.T @ (expit(x @ b + offset) - y)

    rough = optimize.minimize(loss, np.zeros(x.shape[1]), method="Powell").x
    b = optimize.root(gradient, rough, jac=information, tol=1e-13).x
    return b, np.sqrt(np.linalg.inv(information(b)).diagonal()), 2 * loss(b)


@pytest.fixture
def risks(rng):
    p = expit(1.5 * rng.normal(size=300) - 0.5)
    return rng.random(300) < expit(0.3 + 0.7 * logit(p)), p


def test_pima_matches_glm_and_rms(published):
    """R 4.2.2's glm and rms 6.5.0's val.prob, on a model of MASS's Pima.tr scored on Pima.te."""
    data = published("pima_te_predictions.csv")
    found, wald = (
        rankroc.calibration(data.y, data.p, test=t) for t in ("likelihood-ratio", "wald")
    )
    for estimate, expected in (
        (found.intercept, (-0.08817425453, 0.1562462529)),
        (found.slope, (0.95338187735, 0.1100887011)),
        (found.intercept_in_the_large, (-0.06460797322, 0.1479268122)),
    ):
        assert (estimate.estimate, estimate.standard_error) == approx(expected, rel=1e-6)
    for test, expected in (
        (found.slope_test, (0.1750416636, 1, 0.6756694474)),
        (found.intercept_test, (0.1916187718, 1, 0.6615727291)),
        (found.joint_test, (0.3666604354, 2, 0.8324932064)),
        (wald.slope_test, (0.1793180736, 1, 0.6719599334)),
        (wald.joint_test, (0.3743982169, 2, 0.8292786036)),
        (found.spiegelhalter, (-0.017841705486, np.inf, 0.985765133881)),
    ):
        assert (test.statistic, test.df, test.pvalue) == approx(expected, rel=1e-6)
    assert wald.intercept_test.pvalue == approx(0.6622880646)
    assert (found.brier, found.scaled_brier) == approx((0.139310593981, 0.3682737108))
    spread = rankroc.risk_spread(data.y, data.p)
    assert (spread.gini, spread.pietra, spread.scaled_brier) == approx(
        (0.7235653738, 0.5587708796, 0.3813426468)
    )


@pytest.mark.parametrize("n", [13, 300, 140_001])
@pytest.mark.parametrize(("shift", "stretch"), [(0, 1), (-60, 12), (3, -0.01), (-700, 5)])
def test_the_fits_match_a_slow_one(rng, n, shift, stretch):
    truth = rng.normal(size=n)
    y, p = rng.random(n) < expit(truth), expit(shift + stretch * truth.clip(-1.5, 1.5))
    found, odds = rankroc.calibration(y, p), logit(p)
    (_, slope), (_, error), deviance = slow_fit(y, [odds - odds.mean()])
    assert (found.slope.estimate, found.slope.standard_error) == approx((slope, error), rel=1e-7)
    assert (expit(found.intercept.estimate + slope * odds) - y).mean() == approx(0, abs=1e-8)
    assert expit(found.intercept_in_the_large.estimate + odds).mean() == approx(y.mean())
    given = -2 * log_expit(np.where(y, odds, -odds)).sum()
    assert found.joint_test.statistic == approx(given - deviance, rel=1e-7)
    assert found.observed_over_expected == approx(y.sum() / p.sum())


def test_the_tests_hold_their_level_and_the_intervals_cover(rng):
    p = expit(rng.normal(size=(4000, 400)) - 1)
    found = rankroc.calibration(rng.random(p.shape) < p, p, axis=1)
    for test in (found.slope_test, found.intercept_test, found.joint_test, found.spiegelhalter):
        assert np.mean(test.pvalue < 0.05) == approx(0.05, abs=0.012)
    assert np.mean((found.slope.low < 1) & (found.slope.high > 1)) == approx(0.95, abs=0.012)


def test_the_bits_do_not_depend_on_threads_or_instruction_set(rng, each_isa):
    p = rng.random(300_001)
    y = rng.random(len(p)) < p
    found = [rankroc.calibration(y, p, workers=w) for _ in each_isa() for w in (1, 3)]
    assert all(one == found[0] for one in found)


@pytest.mark.parametrize("distinct", [5, 2_000, 2_000_000])
@pytest.mark.parametrize("analyse", [rankroc.calibration, rankroc.risk_spread])
def test_nor_do_they_where_weighted_risks_are_tied(rng, each_isa, analyse, distinct):
    p = (rng.integers(distinct, size=70_000) + 0.5) / distinct
    y = rng.random(len(p)) < p
    weighted = {"sample_weight": rng.random(len(p)), "weight_type": "sampling"}
    found = [analyse(y, p, workers=w, **weighted) for _ in each_isa() for w in (1, 3)]
    assert all(one == found[0] for one in found)


def test_a_batch_and_a_frame_equal_their_vectors(risks, rng):
    y, p = risks
    batch = np.array([p, p**2, np.where(rng.random(300) < 0.1, np.nan, p)])
    each = [rankroc.calibration(y, row, nan_policy="omit") for row in batch]
    expected = pd.concat([pd.DataFrame(one.to_dict()) for one in each], ignore_index=True)
    found = rankroc.calibration(y, batch, nan_policy="omit", smooth=True)
    pd.testing.assert_frame_equal(pd.DataFrame(found.to_dict()), expected)
    np.testing.assert_array_equal(found.curve.observed, [one.curve.observed for one in each])
    named = rankroc.calibration(y, pl.DataFrame({"a": p, "b": p**2}))
    assert named.slope.estimate["b"] == each[1].slope.estimate
    assert named.to_dict()["name"] == named.curve.to_dict()["name"][::10] == ["a", "b"]
    assert pickle.loads(pickle.dumps(named)) == named != found
    assert np.isnan(rankroc.calibration(y, batch, nan_policy="propagate").brier[2])


def test_the_curve_has_equal_bins_and_wilson_limits(risks):
    y, p = risks
    curve = rankroc.calibration(y, p, n_bins=6, confidence_level=0.9).curve
    bins = np.argsort(p).reshape(6, 50)
    assert (curve.predicted, curve.observed) == (approx(p[bins].mean(1)), approx(y[bins].mean(1)))
    limits = [stats.binomtest(k, 50).proportion_ci(0.9, "wilson") for k in y[bins].sum(1)]
    np.testing.assert_allclose(np.c_[curve.low, curve.high], limits, atol=1e-12)


def test_tied_risks_share_a_bin_in_any_row_order(risks, rng):
    y, p = risks[0], np.digitize(risks[1], [0.3, 0.6]) / 4 + 0.25
    order = rng.permutation(300)
    curve = rankroc.calibration(y, p).curve
    assert curve == rankroc.calibration(y[order], p[order]).curve
    assert (curve.predicted.tolist(), curve.n.sum()) == ([0.25, 0.5, 0.75], 300)


@pytest.mark.parametrize(
    ("p", "cause", "shifts"),
    [
        ([0, 0, 0.4, 0.8], "only risks of exactly 0 or 1", False),
        ([0, 0.3, 0.4, 1], "separates", True),
        ([0.3, 0.1 + 0.2] * 2, "constant", True),
        ([0.1, 0.2, 0.3, 0.4], "separates", True),
        ([0.1, 0.3, 0.3, 0.4], "separates", True),
        ([0.9, 0.8, 0.3, 0.4], "separates", True),
    ],
)
def test_a_fit_that_does_not_exist_is_named(p, cause, shifts):
    with pytest.warns(DegenerateDataWarning, match=cause):
        found = rankroc.calibration([0, 0, 1, 1], p)
    assert np.isnan([found.slope.estimate, found.intercept.low, found.joint_test.pvalue]).all()
    assert np.isfinite(found.intercept_test.pvalue) == shifts
    assert found.brier == approx(np.mean((np.array(p) - [0, 0, 1, 1]) ** 2))
    assert "undefined" in str(found)


@pytest.mark.parametrize("function", [rankroc.calibration, rankroc.risk_spread])
@pytest.mark.parametrize("bad", [-1e-300, 1.0000000000000002, 40, np.inf, Decimal("1.1")])
def test_other_numbers_than_probabilities_are_refused(function, bad):
    with pytest.raises(ValueError, match=f"y_prob holds {bad}.*; pass probabilities"):
        function([0, 0, 1, 1], [0.5, 0.2, bad, 0.3])


def test_decimals_are_numbers_and_categories_are_not():
    y, p = [0, 0, 1, 1], [0.1, 0.6, 0.4, 0.8]
    assert rankroc.calibration(y, [Decimal(str(x)) for x in p]) == rankroc.calibration(y, p)
    with pytest.raises(TypeError, match="categories"):
        rankroc.calibration(y, pd.Categorical(list("abab"), ordered=True))


@pytest.mark.parametrize("decimals", [1, 15])
def test_risk_spread_follows_its_definition_and_ignores_who_is_positive(risks, rng, decimals):
    y, p = risks[0], risks[1].round(decimals)
    found, v = rankroc.risk_spread(y, p), y.var()
    assert found.gini == approx(abs(p[:, None] - p).mean() / (2 * v))
    assert found.pietra == approx(abs(p - y.mean()).mean() / (2 * v))
    assert found.scaled_brier == approx(((p - y.mean()) ** 2).mean() / v)
    assert rankroc.risk_spread(rng.permutation(y), p) == found
    assert rankroc.risk_spread(y, da.from_array(np.array([p, p]))).gini.compute()[1] == found.gini


@pytest.mark.parametrize(
    ("y", "p", "shift"),
    [  # The second and third are from bisection with 400 digits.
        (
            np.repeat([1, 1, 0, 0], [4, 1, 1, 4]),
            np.repeat([1 - 2**-50, 2**-48] * 2, [4, 1, 1, 4]),
            -np.log(2),
        ),
        ([0, 1, 0], [3e-48, 8e-57, 2.5e-3], 57.7),
        ([0, 1, 1], [0.5, 0.5, 1e-300], 345.7),
        ([0] * 2 + [1] * 5, [1e-6] * 2 + [1 - 1e-6] * 5, np.log(2.5) / 2),
    ],
)
@pytest.mark.filterwarnings("ignore:y_prob separates")
def test_the_shift_is_found_where_the_likelihood_is_nearly_level(y, p, shift):
    assert rankroc.calibration(y, p).intercept_in_the_large.estimate == approx(shift, rel=1e-3)


@pytest.mark.filterwarnings("ignore:.*y_prob (separates|is constant)")
@pytest.mark.parametrize("n", [3, 6, 40, 300])
def test_every_fit_that_exists_converges(rng, n):
    y = rng.permuted(np.tile(np.arange(n) % 2, (3000, 1)), axis=1)
    odds = rng.normal(size=y.shape) + (2 * y - 1) * rng.uniform(-1, 3, (3000, 1))
    odds *= 10 ** rng.uniform(-3, 2.7, (3000, 1))
    p = expit(odds).clip(10 ** -rng.uniform(6, 300, (3000, 1)), 1 - 1e-15)
    found = rankroc.calibration(y, p, axis=1)
    assert np.isfinite(found.intercept_test.pvalue).all()


def test_the_spread_of_one_lazy_vector(risks):
    y, p = risks
    assert rankroc.risk_spread(y, da.from_array(p, 100)).compute() == rankroc.risk_spread(y, p)


OUTCOMES = [0, 0, 1, 0, 0, 1, 0, 1, 1, 0, 1, 1]
WITH_A_CERTAINTY = [0.05, 0.1, 0.2, 0.25, 0.4, 0.45, 0.6, 0.7, 0.8, 0.85, 0.9, 1]
FITS = ("intercept", "slope", "intercept_in_the_large")
FIT_TESTS = ("intercept_test", "slope_test", "joint_test")


@pytest.mark.parametrize("test", ["likelihood-ratio", "wald"])
def test_a_certain_prediction_that_came_true_is_left_out_of_the_fits(test):
    result = rankroc.calibration(OUTCOMES, WITH_A_CERTAINTY, test=test)
    assert result.slope.estimate == approx(0.613592, abs=1e-6)  # rms's val.prob.
    rest = rankroc.calibration(OUTCOMES[:-1], WITH_A_CERTAINTY[:-1], test=test)
    assert all(getattr(result, key) == getattr(rest, key) for key in FITS + FIT_TESTS)
    assert (result.n_positives, result.n_certain, result.n_certain_failed) == (6, 1, 0)
    assert result.brier == approx(np.mean(np.subtract(OUTCOMES, WITH_A_CERTAINTY) ** 2))
    assert result.curve.n.sum() == 12
    assert str(result).endswith("exactly 0 or 1, left out of the fits: 1; none failed")


@pytest.mark.parametrize("test", ["likelihood-ratio", "wald"])
@pytest.mark.parametrize("outcome", [0, 1])
def test_a_certain_prediction_that_failed_refutes_calibration(test, outcome):
    y, p = [*OUTCOMES, outcome], [*WITH_A_CERTAINTY, 1 - outcome]
    with pytest.warns(DegenerateDataWarning, match="failed, which refutes calibration"):
        result = rankroc.calibration(y, p, test=test)
    assert result.slope.estimate == approx(0.613592, abs=1e-6)
    assert [getattr(result, key).pvalue for key in FIT_TESTS] == [0, 0, 0]
    assert str(result).endswith("fits: 2; 1 failed, which refutes calibration")


@pytest.mark.filterwarnings("ignore::rankroc.DegenerateDataWarning")
def test_hard_calls_are_rejected_only_if_one_is_wrong():
    result = rankroc.calibration([0, 0, 1, 1], [[0, 0, 1, 1], [0, 1, 1, 1]])
    for test in (result.joint_test, result.spiegelhalter):
        np.testing.assert_array_equal(test.pvalue, [np.nan, 0])
    assert (result.n_certain.tolist(), result.n_certain_failed.tolist()) == ([4, 4], [0, 1])
    assert str(result).splitlines()[1].split()[-2:] == ["n_certain", "n_certain_failed"]


def test_many_certain_predictions_on_several_threads(rng):
    p = rng.integers(0, 11, 300_000) / 10
    y, inner = rng.random(len(p)) < p, (p > 0) & (p < 1)
    result = rankroc.calibration(y, p, workers=3)
    assert result.slope == rankroc.calibration(y[inner], p[inner]).slope
    assert result.n_certain == (~inner).sum()


@pytest.mark.parametrize(
    ("y", "options", "brier", "ratio"),
    [
        ([0] * 4, {}, 0.055, 0),
        ([1] * 4, {}, 0.655, 5),
        (["no"] * 4, {"pos_label": "yes"}, 0.055, 0),
    ],
)
def test_one_class_gives_what_needs_no_fit(y, options, brier, ratio):
    p = np.array([0.1, 0.2, 0.1, 0.4])
    z = (((ratio > 0) - p) @ (1 - 2 * p)) / np.sqrt((1 - 2 * p) ** 2 @ (p * (1 - p)))
    for given in ((y, p), (y, [p, p]), ([y, y], [p, p])):
        with pytest.warns(DegenerateDataWarning, match="one class is absent"):
            result = rankroc.calibration(*given, axis=-1, **options)
        assert result.brier == approx(brier)
        assert result.observed_over_expected == approx(ratio)
        assert result.spiegelhalter.statistic == approx(z)
        assert np.isnan([result.slope.estimate, result.scaled_brier]).all()
        assert np.all(result.curve.n.sum(-1) == 4)
        assert repr(result)


@pytest.mark.filterwarnings("ignore::rankroc.DegenerateDataWarning")
def test_nothing_observed_over_nothing_expected_is_undefined():
    ratios = rankroc.calibration([[0, 0, 0], [0, 0, 1]], [0, 0, 0], axis=-1).observed_over_expected
    np.testing.assert_array_equal(ratios, [np.nan, np.inf])


def test_no_complete_row(risks):
    y, p = risks
    with pytest.raises(ValueError, match="every row lacks y_true or y_prob; pass"):
        rankroc.calibration(y, p * np.nan, nan_policy="omit")
    with pytest.warns(DegenerateDataWarning, match="in 1 of 2 vectors, every row lacks"):
        result = rankroc.calibration(y, [p, p * np.nan], nan_policy="omit")
    assert np.isnan(result.brier).tolist() == [False, True]


@pytest.mark.parametrize("function", [rankroc.calibration, rankroc.risk_spread])
def test_a_stray_label_is_not_taken_for_a_negative(function):
    with pytest.raises(ValueError, match="more than two values"):
        function(["no", "yes", "Yes"], [0.1, 0.8, 0.9], pos_label="yes")


def test_bins_that_ties_leave_over_go_to_the_other_rows():
    p = np.repeat([0.01, 0.1, 0.5, 0.9], [270, 10, 10, 10])
    y = np.concatenate([np.arange(n) < k for n, k in ((270, 3), (10, 9), (10, 5), (10, 1))])
    curve = rankroc.calibration(y, p).curve
    assert curve.predicted == approx([0.01, 0.1, 0.5, 0.9])
    assert curve.observed == approx([3 / 270, 0.9, 0.5, 0.1])


@pytest.mark.parametrize(
    ("below", "sizes"), [(0, [900] + [100] * 9), (300, [100] * 3 + [900] + [100] * 6)]
)
def test_the_rows_beside_a_large_tie_are_shared_evenly(rng, below, sizes):
    others = np.linspace(0.1, 0.9, 900)
    p = np.r_[others, np.full(900, others[below] - 1e-6)]
    assert rankroc.calibration(rng.random(1800) < p, p).curve.n.tolist() == sizes


@pytest.mark.filterwarnings("ignore::rankroc.DegenerateDataWarning")
def test_every_bin_is_used_while_distinct_risks_last(rng):
    for _ in range(300):
        sizes = np.ceil(rng.lognormal(0, 2, rng.integers(1, 40))).astype(int)
        p, n_bins = np.repeat(np.linspace(0.1, 0.9, len(sizes)), sizes), int(rng.integers(1, 30))
        curve = rankroc.calibration(rng.random(len(p)) < p, rng.permutation(p), n_bins=n_bins).curve
        assert len(curve.n) == min(n_bins, len(sizes))
        assert set(curve.n.cumsum()) <= set(sizes.cumsum())
        assert curve.predicted == approx(
            [part.mean() for part in np.split(p, curve.n.cumsum()[:-1])]
        )


def test_each_printed_estimate_stands_beside_its_own_pvalue(risks):
    y, p = risks
    result = rankroc.calibration(y, p)
    pairs = (
        (result.intercept_in_the_large, result.intercept_test),
        (result.slope, result.slope_test),
    )
    for line, name, (fit, test) in zip(
        str(result).splitlines()[:2], ("in the large", "slope"), pairs, strict=True
    ):
        assert line.startswith(f"Calibration {name} {fit.estimate:.3f}, ")
        assert line.endswith(f"p = {test.pvalue:.3g}")
    headings = ["in_the_large", "in_the_large_pvalue", "slope", "slope_pvalue"]
    head, row = map(str.split, str(rankroc.calibration(y, {"a": p})).splitlines()[1:])
    assert head[1:5] == headings
    numbers = [number for fit, test in pairs for number in (fit.estimate, test.pvalue)]
    assert list(map(float, row[1:5])) == approx(numbers, abs=1e-4)
    assert "".join(f"<th>{heading}</th>" for heading in headings) in result._repr_html_()


def test_the_plot_includes_the_largest_risk(rng):
    p = np.r_[rng.uniform(0.01, 0.05, 4999), 0.8]
    y = rng.random(5000) < p
    for given in (p, {"low": p / 2, "high": p}):
        result = rankroc.calibration(y, given)
        axes = result.plot(Figure().subplots())
        assert 0.8 <= axes.get_xlim()[1] == axes.get_ylim()[1] < 0.9


@pytest.mark.filterwarnings("ignore::rankroc.DegenerateDataWarning")
@pytest.mark.parametrize("design", [{}, {"cluster": np.arange(80) // 2}], ids=["plain", "clusters"])
def test_a_coefficients_interval_agrees_with_its_test(rng, design):
    log_odds = rng.normal(-1, 1.5, 80)
    y, risks = rng.random((600, 80)) < expit(0.7 * log_odds), np.tile(expit(log_odds), (600, 1))
    found, wald = (
        rankroc.calibration(y, risks, axis=1, test=t, **design)
        for t in ("likelihood-ratio", "wald")
    )
    for key, test, ideal in (
        ("intercept_in_the_large", "intercept_test", 0),
        ("slope", "slope_test", 1),
    ):
        fit, plain, rejects = (
            getattr(found, key),
            getattr(wald, key),
            getattr(found, test).pvalue < 0.05,
        )
        assert np.array_equal((fit.low > ideal) | (fit.high < ideal), rejects)
        moved = (fit.low != plain.low) | (fit.high != plain.high)
        assert np.array_equal(moved, ((plain.low > ideal) | (plain.high < ideal)) != rejects)
    k = np.flatnonzero(moved)[0]
    alone = rankroc.calibration(y[k], risks[k], **design).slope
    assert (alone.low, alone.high) == approx((fit.low[k], fit.high[k]))
    if (
        not design
    ):  # The moved limit is about the profile likelihood's: a slope of 1 there is critical.
        at_limit = rankroc.calibration(y[k], expit(alone.high * log_odds))
        assert at_limit.slope_test.pvalue == approx(0.05, abs=0.003)
