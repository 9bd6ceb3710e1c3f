"""pROC's answers on generated data, stored by answers/proc.R."""

import json
from pathlib import Path

import pytest
from pytest import approx  # noqa: PT013

import rankroc

SETS = json.loads((Path(__file__).parent / "answers/proc.json").read_text())["sets"]
each_set = pytest.mark.parametrize("data", SETS, ids=["continuous", "ratings", "unbalanced"])


@each_set
def test_curve_and_interval(data):
    curve = rankroc.roc(data["y"], data["a"])
    assert curve.tpr == approx(data["sensitivities"], abs=1e-12)
    assert 1 - curve.fpr == approx(data["specificities"], abs=1e-12)
    result = curve.interval(method="delong")
    found = (curve.auc, result.standard_error**2, result.low, result.high)
    assert found == approx((data["auc"], data["variance"], *data["interval"]), rel=1e-11)


@each_set
def test_paired_delong(data):
    y, a, b, expected = data["y"], data["a"], data["b"], data["paired"]
    curves = rankroc.roc(y, a), rankroc.roc(y, b)
    for r in rankroc.delong_test(y, a, b), rankroc.compare(*curves, method="delong"):
        found = (r.statistic, r.pvalue, r.low, r.high)
        assert found == approx((expected["z"], expected["p"], *expected["interval"]), rel=1e-10)
    assert rankroc.delong_test(y, a, b, alternative="greater").pvalue == approx(
        expected["p_greater"]
    )


@each_set
def test_unpaired_delong(data):
    other, expected = SETS[(SETS.index(data) + 1) % len(SETS)], data["unpaired"]
    for r in (
        rankroc.delong_test(data["y"], data["a"], other["b"], y_true_b=other["y"]),
        rankroc.compare(
            rankroc.roc(data["y"], data["a"]), rankroc.roc(other["y"], other["b"]), method="delong"
        ),
    ):
        assert not r.paired
        assert (r.statistic, r.df, r.pvalue) == approx(tuple(expected.values()), rel=1e-10)


@each_set
def test_bootstrap_agrees_in_distribution(data):
    a, b = (rankroc.roc(data["y"], data[name]) for name in "ab")
    options = {"method": "bootstrap", "n_resamples": 100_000, "rng": 0}
    result = a.interval(**options)
    assert (result.low, result.high) == approx(data["bootstrap_interval"], abs=0.004)
    assert rankroc.compare(a, b, **options).statistic == approx(data["bootstrap_z"], rel=0.02)
