"""Intervals and tests against their formulas, scipy and published figures."""

import numpy as np
import pytest
from scipy import stats

import rankroc
import reference
from rankroc import DegenerateDataWarning


@pytest.mark.parametrize("level", [0.5, 0.95, 0.999])
def test_logit_interval(two_markers, level):
    y, a, _ = two_markers
    result = rankroc.auc_interval(y, a.round(1), method="logit", confidence_level=level)
    assert (result.low, result.high) == pytest.approx(
        reference.logit_interval(y, a.round(1), level)
    )
    assert result == rankroc.roc(y, a.round(1)).interval(method="logit", confidence_level=level)


@pytest.mark.parametrize("shift", [-50, 0, 1, 50])
@pytest.mark.parametrize(("m", "n"), [(2, 2), (3, 400), (60, 40)])
def test_score_interval(rng, shift, m, n):
    y = np.arange(m + n) < m
    result = rankroc.auc_interval(y, rng.normal(size=m + n) + shift * y, method="score")
    expected = reference.score_interval(result.estimate, m, n)
    assert (result.low, result.high) == pytest.approx(expected, abs=1e-11)


@pytest.mark.parametrize("method", ["logit", "delong", "score"])
def test_one_sided_intervals(two_markers, method):
    curve = rankroc.roc(*two_markers[:2])
    both = curve.interval(method=method, confidence_level=0.9)
    greater, less = (
        curve.interval(method=method, alternative=side) for side in ("greater", "less")
    )
    assert (greater.low, greater.high, less.low, less.high) == pytest.approx(
        (both.low, 1, 0, both.high)
    )


@pytest.mark.parametrize("alternative", ["two-sided", "greater", "less"])
def test_mann_whitney_matches_scipy(two_markers, alternative):
    y, x = two_markers[0], two_markers[2].round()
    expected = stats.mannwhitneyu(x[y], x[~y], use_continuity=False, alternative=alternative)
    result = rankroc.auc_test(y, x, method="mann-whitney", alternative=alternative)
    assert result.pvalue == pytest.approx(expected.pvalue)


@pytest.mark.parametrize("shift", [0, 100])
def test_other_nulls_invert_the_default_interval(two_markers, shift):
    y, a, _ = two_markers
    curve = rankroc.roc(y, a + shift * y)
    assert curve.test(curve.interval().low).pvalue == pytest.approx(0.05)


def test_constant_scores():
    curve = rankroc.roc([0, 0, 1, 1], [3, 3, 3, 3])
    assert (curve.test().statistic, curve.test().pvalue) == (0, 1)
    assert curve.interval(method="logit").low == pytest.approx(
        reference.score_interval(0.5, 2, 2)[0]
    )


@pytest.mark.parametrize("method", ["delong", "bootstrap"])
def test_an_interval_without_width_warns(method):
    with pytest.warns(DegenerateDataWarning, match="no width"):
        assert rankroc.auc_interval([0, 0, 1, 1], [1, 2, 3, 4], method=method).low == 1


@pytest.mark.parametrize(
    "analyse",
    [
        lambda y, x: rankroc.auc_interval(y, x).low,
        lambda y, x: rankroc.auc_interval(y, x, method="bootstrap").low,
        lambda y, x: rankroc.auc_test(y, x, null=0.7).pvalue,
        lambda y, x: rankroc.delong_test(y, x, x[::-1]).pvalue,
        lambda y, x: rankroc.delong_test(y, x, x, y_true_b=[0, 1, 0, 1]).pvalue,
    ],
)
def test_a_class_of_one_has_no_variance(analyse):
    with pytest.warns(DegenerateDataWarning, match="one member"):
        assert np.isnan(analyse([0, 0, 1, 0], [1, 2, 3, 4]))


def test_a_difference_without_variance_has_no_pvalue():
    with pytest.warns(DegenerateDataWarning, match="variance is 0"):
        result = rankroc.delong_test([0, 0, 1, 1], [1, 2, 3, 4], [1, 1, 1, 1])
    assert result.difference == 0.5
    assert np.isnan([result.pvalue, result.low, result.high]).all()


def test_a_monotone_transform_makes_no_difference(two_markers):
    y, a, _ = two_markers
    result = rankroc.delong_test(y, a, np.exp(-a), direction=("higher", "lower"))
    assert (result.statistic, result.pvalue, result.low, result.high) == (0, 1, 0, 0)


def test_two_perfect_markers_warn():
    with pytest.warns(DegenerateDataWarning, match="cannot tell them apart"):
        assert rankroc.delong_test([0, 0, 1, 1], [1, 2, 3, 4], [2, 1, 4, 3]).pvalue == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"confidence_level": 95}, "confidence_level is 95"),
        ({"alternative": "two.sided"}, "alternative is 'two.sided'"),
        ({"method": "DeLong"}, "method is 'DeLong'"),
        ({"method": "bootstrap", "n_resamples": 1}, "n_resamples is 1"),
    ],
)
def test_bad_options(two_markers, options, message):
    with pytest.raises(ValueError, match=message):
        rankroc.auc_interval(*two_markers[:2], **options)


def test_sas_example(published):
    """SAS/STAT, PROC LOGISTIC, "Comparing Receiver Operating Characteristic Curves"."""
    data = published("delong1988_sas.csv")
    curves = {
        name: rankroc.roc(data.popind, data[name], pos_label=0, direction="lower")
        for name in ("alb", "totscore", "tp")
    }
    for name, row in {
        "alb": (0.7366, 0.0927, 0.5549, 0.9182),
        "totscore": (0.7258, 0.1028, 0.5243, 0.9273),
        "tp": (0.6478, 0.1000, 0.4518, 0.8439),
    }.items():
        r = curves[name].interval(method="delong")
        assert (r.estimate, r.standard_error, r.low, r.high) == pytest.approx(row, abs=5e-5)
    for name, row in {
        "alb": (0.0108, 0.0953, -0.1761, 0.1976, 0.0127, 0.9102),
        "tp": (-0.0780, 0.1046, -0.2830, 0.1271, 0.5554, 0.4561),
    }.items():
        r = rankroc.compare(curves[name], curves["totscore"], method="delong")
        found = (r.difference, r.standard_error, r.low, r.high, r.statistic**2, r.pvalue)
        assert found == pytest.approx(row, abs=5e-5)


def test_hanley_and_mcneil_ratings(published):
    """Stata's roctab on the CT ratings of Hanley and McNeil (1982)."""
    table = published("hanley1982.csv")
    rows = table.loc[table.index.repeat(table["count"])]
    result = rankroc.auc_interval(rows.disease, rows.rating, method="delong")
    assert (result.low, result.high) == pytest.approx((0.83295, 0.95339), abs=5e-6)


def test_rounding_is_not_mistaken_for_bootstrap_variance():
    y, tail = [0] * 20 + [1] * 30, [0, 1] * 15
    a, b = rankroc.roc(y, [0] * 20 + tail), rankroc.roc(y, [1] * 20 + tail)
    with pytest.warns(DegenerateDataWarning, match="variance is 0"):
        assert np.isnan(rankroc.compare(a, b, paired=True, method="bootstrap", rng=0).pvalue)


def test_an_unpaired_batch_against_one_vector(two_markers):
    y, a, b = two_markers
    result = rankroc.delong_test(y, [a, b], b, y_true_b=y, axis=1)
    assert result.pvalue.tolist() == [rankroc.delong_test(y, a, b, y_true_b=y).pvalue, 1]
