"""The smooth curve, the Brier scores and the net benefit of `rankroc calibrate`."""

import json

import numpy as np
import pandas as pd
import pytest

import rankroc

approx = pytest.approx


@pytest.fixture
def models(rng):
    risk = rng.uniform(0.02, 0.9, 200)
    table = pd.DataFrame({"y": (rng.random(200) < risk).astype(int), "new": risk, "old": risk**3})
    return table.assign(old=table.old.mask(table.index < 7), y=table.y.mask(table.index == 9))


@pytest.fixture
def run(command, models, tmp_path):
    def calibrate(*words, table=models):
        table.to_csv(path := tmp_path / "models.csv", index=False)
        return command("calibrate", path, "--label", "y", "--omit-missing", *words)

    return calibrate


def test_each_model_is_judged_on_its_own_rows(run, models):
    result = json.loads(run("--format", "json", "--alpha", 0.1)[1])
    assert [(row["n_missing"], row["n_omitted"]) for row in result["summary"]] == [(0, 1), (7, 8)]
    for row in result["summary"]:
        y, risk = models[["y", row["name"]]].dropna().to_numpy().T
        fit = rankroc.calibration(y, risk, confidence_level=0.9)
        assert (row["ici"], row["e50"], row["e90"]) == approx((fit.ici, fit.e50, fit.e90))
        assert row["observed_over_expected_low"] == approx(fit.observed_over_expected_interval.low)
        brier = rankroc.auc_interval(y, risk, statistic=rankroc.BrierScore(), confidence_level=0.9)
        assert row["brier"] == approx(np.mean((y - risk) ** 2))
        assert (row["brier_low"], row["brier_high"]) == approx((brier.low, brier.high))
        curve = [point["observed"] for point in result["smooth"] if point["name"] == row["name"]]
        assert curve == approx(fit.smooth.observed)


def test_models_are_set_side_by_side_on_the_complete_rows(run, models):
    result, rows = (
        json.loads(run("--format", "json", "--thresholds", 0.4, 0.15)[1]),
        models.dropna(),
    )
    assert result["n_complete"] == 192
    (pair,) = result["pairs"]
    assert pair["difference"] == approx(
        np.mean((rows.y - rows.new) ** 2 - (rows.y - rows.old) ** 2)
    )
    assert [point["threshold"] for point in result["net_benefit"]] == [0.15, 0.4] * 2
    for point in result["net_benefit"]:
        gain = np.where(rows.y, 1, -point["threshold"] / (1 - point["threshold"]))
        treated = rows[point["name"]] >= point["threshold"]
        assert (point["net_benefit"], point["treat_all"]) == approx(
            ((gain * treated).mean(), gain.mean())
        )
        assert point["low"] < point["net_benefit"] < point["high"]


def test_the_report_has_results_then_figures_then_methods(run, tmp_path):
    output = " ".join(run("--report", tmp_path / "out.html")[1].split())
    assert "Missing prediction Missing outcome Rows left out" in output
    assert all(words in output for words in ("< 0.001", "on the 192 complete rows", "Mean (ICI)"))
    assert "_" not in output
    page = (tmp_path / "out.html").read_text("utf-8")
    order = (
        "Mean (ICI)",
        "Differences in Brier",
        "Calibration of old",
        "Decision curves",
        "Vickers",
    )
    places = [page.index(words) for words in order]
    assert places == sorted(places)


@pytest.mark.parametrize("threshold", [0, 1, 20, "nan"])
def test_a_threshold_is_a_probability(run, threshold):
    status, _, error = run("--thresholds", threshold)
    assert status == 2
    assert "not a number between 0 and 1" in error


def test_models_with_no_rows_in_common_are_still_judged(run, models, tmp_path):
    apart = models.assign(new=models.new[:100], old=models.old[100:])
    status, output, notes = run("--format", "json", "--report", tmp_path / "out.pdf", table=apart)
    result = json.loads(output)
    assert (status, len(result["summary"]), result["pairs"], result["net_benefit"]) == (
        0,
        2,
        [],
        [],
    )
    assert "need both classes among the complete rows" in notes
