"""Weights, strata and clusters reach every command."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import rankroc

SURVEY = ("--weight", "w", "--weight-type", "sampling", "--strata", "region", "--cluster", "town")
FREQUENCY = ("--weight", "w", "--weight-type", "frequency")
COMMANDS = ["compare", "calibrate", "rank"]
approx = pytest.approx


@pytest.fixture
def survey(rng):
    rows = np.arange(240)
    risk = rng.uniform(0.05, 0.9, 240)
    return pd.DataFrame(
        {
            "y": (rng.random(240) < risk).astype(int),
            "a": risk.round(3),
            "b": (0.5 * risk + rng.uniform(0.02, 0.45, 240)).round(3),
            "w": rng.uniform(0.1, 1, 240).round(3),  # These could pass for probabilities.
            "region": rows // 60 / 4,
            "town": rows // 6 % 10 / 10,
        }
    )


@pytest.fixture
def run(command, tmp_path):
    def on_table(name, table, *words, form="json"):
        table.to_csv(path := tmp_path / "table.csv", index=False)
        status, output, error = command(name, path, "--label", "y", "--format", form, *words)
        return (
            error if status else json.loads(output) if form == "json" else " ".join(output.split())
        )

    return on_table


def design(table):
    keys = {"strata": table.region, "cluster": table.town}
    return keys | {"sample_weight": table.w, "weight_type": "sampling"}


@pytest.mark.parametrize("scores", ["a", "a,b"])
@pytest.mark.parametrize("name", COMMANDS)
def test_frequencies_give_what_repeated_rows_give(run, survey, rng, name, scores):
    table = survey.assign(w=rng.integers(0, 4, 240))
    result = run(name, table, *FREQUENCY, "--scores", scores)
    expected = run(name, table.loc[table.index.repeat(table.w)], "--scores", scores)
    tables = {"compare": "summary pairs", "calibrate": "summary curve smooth pairs net_benefit"}
    for key in tables.get(name, "features").split():
        for row, same in zip(result[key], expected[key], strict=True):
            assert row == approx(same)


def test_a_survey_reaches_compare(run, survey):
    result = run("compare", survey, *SURVEY)
    expected = rankroc.compare_all(survey[["a", "b"]], y_true=survey.y, **design(survey))
    assert [row["name"] for row in result["summary"]] == ["a", "b"]
    assert [row["low"] for row in result["summary"]] == approx(expected.summary.low)
    assert result["pairs"][0]["pvalue"] == approx(expected.pairs.pvalue[0])
    assert result["summary"][0]["n_clusters"] == 40
    assert (result["weight"], result["weight_type"], result["strata"]) == (
        "w",
        "sampling",
        "region",
    )
    assert run("compare", survey, *SURVEY, "--scores", "a")["summary"] == [
        approx(result["summary"][0])
    ]


@pytest.mark.parametrize("clustered", [True, False])
def test_a_group_within_strata_is_a_subpopulation(run, survey, rng, clustered):
    # The second group has one town in the first region.
    group = np.where((survey.region == 0) & (survey.town > 0), 0, rng.integers(0, 2, 240))
    words = (*SURVEY[: None if clustered else -2], "--by", "group", "--scores", "a,b")
    result = run("compare", survey.assign(group=group), *words, "--method", "logit")
    for k, row in enumerate(result["summary"]):
        keys = design(survey) | {"sample_weight": survey.w * (group == k % 2)}
        keys |= {} if clustered else {"cluster": None}
        area = rankroc.auc_interval(survey.y, survey["ab"[k // 2]], method="logit", **keys)
        assert (row["auc"], row["standard_error"]) == approx((area.estimate, area.standard_error))
        assert (row["n_positives"], row["n_omitted"]) == (area.n_positives, 0)
    (pair,) = (p for p in result["pairs"] if (p["first"], p["second"]) == ("a (1)", "b (1)"))
    expected = rankroc.delong_test(survey.y, survey.a, survey.b, **keys)
    assert pair["standard_error"] == approx(expected.standard_error)


def test_a_survey_reaches_rank(run, survey):
    rows = run("rank", survey, *SURVEY, "--top-k", 1, "--resamples", 50)["features"]
    assert [row["feature"] for row in rows] == ["a", "b"]
    assert rows[0]["pvalue"] == approx(
        rankroc.auc_test(survey.y, survey.a, **design(survey)).pvalue
    )


def test_a_survey_reaches_calibrate(run, survey):
    result, keys = run("calibrate", survey, *SURVEY, "--thresholds", 0.3), design(survey)
    first, _ = result["summary"]
    expected = rankroc.calibration(survey.y, survey.a, **keys)
    assert (first["slope_low"], first["ici"]) == approx((expected.slope.low, expected.ici))
    assert first["n_clusters"] == 40
    brier = rankroc.auc_interval(survey.y, survey.a, statistic=rankroc.BrierScore(), **keys)
    assert first["brier_low"] == approx(brier.low)
    benefit = rankroc.auc_interval(survey.y, survey.a, statistic=rankroc.NetBenefit(0.3), **keys)
    assert result["net_benefit"][0]["low"] == approx(benefit.low)
    both = rankroc.auc_difference(
        survey.y, survey.a, survey.b, statistic=rankroc.BrierScore(), **keys
    )
    assert result["pairs"][0]["pvalue"] == approx(both.pvalue)


@pytest.mark.parametrize("name", COMMANDS)
def test_the_methods_name_the_design(run, survey, tmp_path, name):
    output = run(name, survey, *SURVEY, "--report", tmp_path / "out.html", form="table")
    for words in ("sampling weights in w", "4 strata of region", "same town within a stratum"):
        assert words in output
        assert words in (tmp_path / "out.html").read_text("utf-8")
    assert not any(words in output for words in ("Obuchowski", "Mann and Whitney's"))


@pytest.mark.parametrize("name", COMMANDS)
def test_a_row_without_weight_may_lack_anything_else(run, survey, name):
    table, words = survey[["y", "a", "w"]].copy(), SURVEY[:4]
    key = "features" if name == "rank" else "summary"
    (expected,) = run(name, table[3:], *words)[key]
    table.loc[:2, "w"], table.loc[0, "y"], table.loc[1, "a"] = 0, np.nan, np.nan
    results = [run(name, table, *words)]
    table.loc[2, "w"] = np.nan
    assert "'w' has no value in row 4 (data row 3)" in run(name, table, *words)
    results.append(run(name, table, *words, "--omit-missing"))
    for omitted, result in enumerate(results):
        same = {field: expected[field] for field in {"auc", "slope", "n_positives"} & set(expected)}
        assert result[key][0] == approx(result[key][0] | same | {"n_omitted": omitted})


@pytest.mark.parametrize(
    ("edit", "words", "message"),
    [
        ({}, ("--weight", "w"), "--weight needs --weight-type"),
        ({}, ("--weight-type", "sampling"), "no effect without --weight"),
        ({}, FREQUENCY, "row 2 (data row 1), but a frequency is a whole number"),
        ({}, (*FREQUENCY, "--strata", "region"), "frequencies need --cluster"),
        ({}, (*SURVEY, "--scores", "a,w"), "the --weight column"),
        ({}, (*SURVEY, "--scores", "region"), "the --strata column"),
        ({}, (*SURVEY, "--method", "hanley-mcneil"), "needs independent rows"),
        ({}, (*SURVEY[:4], "--method", "venkatraman"), "with sampling weights leave --method out"),
        ({}, ("--strata", "region", "--folds", "town"), "--strata does not go with --folds"),
        ({"w": -1}, SURVEY, "has '-1.0' in row 7 (data row 6), but a weight is finite"),
        ({"w": np.inf}, SURVEY, "but a weight is finite"),
        ({"region": np.nan, "y": np.nan}, (*SURVEY, "--omit-missing"), "--strata needs one"),
        ({"region": 9}, SURVEY, "'9.0' in row 7 (data row 6), a stratum of one cluster"),
        ({"region": 9}, ("--strata", "region"), "a stratum of one row"),
    ],
)
def test_designs_that_cannot_be(run, survey, edit, words, message):
    for column, value in edit.items():
        survey[column] = survey[column].mask(survey.index == 5, value)
    assert message in run("compare", survey, *words)


def test_rows_of_weight_0_are_neither_analysed_nor_missing(run, survey):
    survey.loc[:29, "w"] = 0
    survey.loc[25:31, "a"] = survey.loc[:4, "y"] = np.nan
    positives, words = int(survey.y[32:].sum()), (*SURVEY, "--omit-missing", "--scores", "a")
    text = run("compare", survey, *words, form="table")
    assert f"Of 240 rows, 208 were analysed: {positives} positive" in text
    assert "Another 30 had weight 0. The other 2 lacked a value" in text
    for name in ("compare", "calibrate"):
        (row,) = run(name, survey, *words)["summary"]
        assert [row["n_positives"], row["n_missing"], row["n_omitted"]] == [positives, 2, 2]


@pytest.mark.parametrize("name", ["compare", "rank"])
def test_a_class_without_weight_is_named(run, survey, name):
    assert "no negatives with a weight above 0" in run(name, survey.assign(w=survey.y), *FREQUENCY)


@pytest.mark.parametrize(
    ("weight", "kind", "expected"),
    [
        (1000, "frequency", "2,000 1,000 1,000 3,000"),
        (1e-3, "sampling", "0.002000 0.001000 0.001000 0.003000"),
    ],
)
def test_weighted_counts_print_with_the_digits_they_need(run, weight, kind, expected):
    table = pd.DataFrame({"y": [1, 1, 1, 0, 0, 0, 0], "a": [9, 8, 1, 7, 2, 3, 4], "w": weight})
    words = ("--weight", "w", "--weight-type", kind, "--threshold", 5)
    assert f"True negatives a {expected} " in run("compare", table, *words, form="table")


def test_calibrate_reports_discrimination(run, survey):
    (row,) = run("calibrate", survey, *SURVEY, "--scores", "a")["summary"]
    area = rankroc.auc_interval(survey.y, survey.a, **design(survey))
    assert row["auc"] == approx(roc_auc_score(survey.y, survey.a, sample_weight=survey.w))
    assert [row["auc_low"], row["auc_high"]] == approx([area.low, area.high])
