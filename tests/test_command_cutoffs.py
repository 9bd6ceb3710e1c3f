"""The cut-offs, the groups and the missing values of `rankroc compare`."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn import metrics

import rankroc

NAMES = ["alpha", "beta", "risk"]
approx = pytest.approx


@pytest.fixture
def run(command, scores, tmp_path):
    def on_scores(*words, table=scores):
        table.to_csv(path := tmp_path / "scores.csv", index=False)
        return command("compare", path, "--label", "outcome", "--positive", "yes", *words)

    return on_scores


@pytest.fixture
def result(run):
    def parsed(*words, **table):
        status, output, _ = run(*words, "--format", "json", **table)
        assert status == 0
        return json.loads(output, parse_constant=pytest.fail)

    return parsed


def counts(row):
    return [row[f"cutoff_{key}"] for key in ("tn", "fp", "fn", "tp")]


def limits(row, key):
    return [row[f"{key}_low"], row[f"{key}_high"]]


@pytest.mark.parametrize(
    ("words", "merit"),
    [
        ((), metrics.balanced_accuracy_score),
        (("--prevalence", 0.01), metrics.balanced_accuracy_score),
        (("--criterion", "accuracy"), metrics.accuracy_score),
        (("--criterion", "f1"), metrics.f1_score),
    ],
)
def test_no_cutoff_beats_the_chosen_one(result, scores, words, merit):
    (row,) = result("--scores", "beta", "--lower", "beta", *words)["summary"]
    y, called = scores.outcome == "yes", scores.beta <= row["cutoff"]
    assert merit(y, called) == approx(max(merit(y, scores.beta <= t) for t in scores.beta))
    assert counts(row) == metrics.confusion_matrix(y, called).ravel().tolist()
    assert row["cutoff_rule"] == f"<= {row['cutoff']:g}"


def test_a_rare_outcome_gets_a_useful_cutoff_and_the_old_fields_keep_their_meaning(result, rng):
    y = np.arange(2000) < 100
    table = pd.DataFrame({"outcome": np.where(y, "yes", "no"), "a": rng.normal(size=2000) + y})
    (row,) = result(table=table)["summary"]
    assert row["tpr"] < 0.1 < 0.5 < row["cutoff_sensitivity"]
    assert row["accuracy"] == approx(((table.a >= row["threshold"]) == y).mean())
    assert row["accuracy"] >= 0.95 > row["cutoff_accuracy"]


@pytest.mark.parametrize("clustered", [False, True])
def test_the_limits_at_a_chosen_cutoff_allow_for_the_choice(result, scores, clustered):
    table = scores.assign(patient=[f"P{k // 2:02}" for k in range(60)])
    words = ("--scores", "risk", "--alpha", 0.1, "--seed", 4, *("--cluster", "patient") * clustered)
    (row,) = result(*words, table=table)["summary"]
    cluster = table.patient if clustered else None
    curve = rankroc.roc(table.outcome == "yes", table.risk, cluster=cluster)
    best = curve.best_interval(confidence_level=0.9, rng=4)
    assert limits(row, "cutoff") == [best.threshold.low, best.threshold.high]
    assert limits(row, "cutoff_sensitivity") == [best.sensitivity.low, best.sensitivity.high]
    assert limits(row, "cutoff_specificity") == [best.specificity.low, best.specificity.high]
    assert limits(row, "cutoff_ppv") == [None, None]


def test_with_folds_only_a_given_cutoff_has_limits(result):
    words = ("--scores", "alpha", "risk", "--threshold", "risk=0.5")
    chosen, given = result(*words, "--folds", "site")["summary"]
    assert counts(chosen) == counts(result(*words)["summary"][0])
    assert limits(chosen, "cutoff_sensitivity") == [None, None]
    assert given["cutoff_sensitivity_low"] < given["cutoff_sensitivity"]


def test_a_given_cutoff_has_wilsons_limits_and_bayes_predictive_values(result, scores):
    (row,) = result("--scores", "risk", "--threshold", 0.5, "--prevalence", 0.02)["summary"]
    tn, fp, fn, tp = metrics.confusion_matrix(scores.outcome == "yes", scores.risk >= 0.5).ravel()
    assert (counts(row), row["cutoff_criterion"]) == ([tn, fp, fn, tp], "given")
    wilson = stats.binomtest(tn, tn + fp).proportion_ci(method="wilson")
    assert limits(row, "cutoff_specificity") == approx(list(wilson))
    true, false = 0.02 * tp / (tp + fn), 0.98 * fp / (fp + tn)
    assert row["cutoff_ppv_low"] < row["cutoff_ppv"] == approx(true / (true + false))


def test_each_marker_can_have_its_own_cutoff(result, run):
    summary = result("--threshold", "RISK=0.5", "alpha=-1e-1")["summary"]
    assert [row["cutoff_criterion"] for row in summary] == ["given", "youden", "given"]
    assert [row["cutoff"] for row in summary[::2]] == [-0.1, 0.5]
    summary = result("--threshold", -1, "beta=2000", "--by", "site")["summary"]
    assert [row["cutoff"] for row in summary] == [-1, -1, 2000, 2000, -1, -1]
    words = " ".join(run("--threshold", "risk=0.5")[1].split())
    assert all(some in words for some in ("Cut-offs were given for risk", "flatters"))
    assert "flatters" not in run("--threshold", 0.5)[1]


def test_a_cutoff_beyond_all_scores_is_named(run):
    status, _, notes = run("--scores", "risk", "--threshold", 50)
    assert status == 0
    assert "at the cut-off of 'risk': every score is on one side" in notes


@pytest.mark.parametrize("values", [[1] * 6, [1, 2, 3, 4, 5, np.inf], [np.inf] * 6, [6, 5, 4] * 2])
@pytest.mark.parametrize("criterion", ["youden", "topleft", "accuracy", "f1"])
def test_useless_markers_have_a_cutoff_too(result, run, values, criterion):
    table = pd.DataFrame({"outcome": ["yes"] * 2 + ["no"] * 4, "a": values})
    words = ("--scores", "a", "--criterion", criterion)
    (row,) = result(*words, table=table)["summary"]
    assert row["cutoff_sensitivity"] == row["cutoff_tp"] / 2
    assert row["cutoff_specificity"] == row["cutoff_tn"] / 4
    assert run(*words, table=table)[0] == 0


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        (("--threshold", 1, 2), 1, "name each, as in --threshold alpha=1"),
        (("--threshold", "site=1"), 1, "'site', which is not among the scores in use: 'alpha'"),
        (("--threshold", "risk=1", "Risk=2"), 1, "names 'risk' twice"),
        (("--threshold", 1, "--criterion", "f1"), 1, "--criterion has no effect"),
        (("--threshold", "nan"), 2, "not a number"),
        (("--threshold", "risk="), 2, "not a number"),
        (("--prevalence", 2), 2, "between 0 and 1"),
    ],
)
def test_errors(run, words, status, message):
    outcome = run(*words)
    assert outcome[:2] == (status, "")
    assert message in outcome[2]


def test_by_compares_like_with_like_and_adjusts_for_no_more(result, run, scores):
    table = scores.assign(site=np.tile(list("abc"), 20))
    output = result("--by", "site", "--adjust", "bonferroni", table=table)
    curves = {row["name"]: (row["marker"], row["group"]) for row in output["summary"]}
    assert len({(pair["first"], pair["second"]) for pair in output["pairs"]}) == 18
    for pair in output["pairs"]:
        (marker, group), (other, other_group) = curves[pair["first"]], curves[pair["second"]]
        assert (marker == other) != (group == other_group)
        assert pair["between"] == ("groups" if marker == other else "markers")
        assert pair["adjusted_pvalue"] == approx(min(1, 18 * pair["pvalue"]))
    joint = {(row["between"], row["within"]): row["pvalue"] for row in output["joint_by"]}
    sites = dict(list(table.groupby("site")))
    across = rankroc.compare_all([rankroc.roc(x.outcome == "yes", x.risk) for x in sites.values()])
    within = rankroc.compare_all(sites["b"][NAMES], y_true=sites["b"].outcome == "yes")
    assert len(joint) == 6
    assert joint["groups", "risk"] == approx(across.joint.pvalue)
    assert joint["markers", "b"] == approx(within.joint.pvalue)
    words = " ".join(run("--by", "site", table=table)[1].split())
    assert f"risk a c {across.pairs.difference[1]:.3f} (" in words
    assert f"b beta risk {within.pairs.difference[2]:.3f} (" in words


def test_missing_values_are_counted_for_each_marker(result, run):
    table = pd.DataFrame(
        {
            "outcome": ["yes", "no"] * 5 + [None],
            "a": [None, None, None, 1, 7, 2, 9, 8, 5, 3, 1],
            "b": [4, None, 3, 1, 7, 2, 9, 8, 5, 6, 1],
        }
    )
    summary = result("--omit-missing", table=table)["summary"]
    assert [(row["n_missing"], row["n_omitted"]) for row in summary] == [(3, 4), (1, 4)]
    words = " ".join(run("--omit-missing", table=table)[1].split())
    assert words.startswith("Of 11 rows, 7 were analysed: 3 positive (42.9%) and 4 negative.")
    assert "Among negatives outcome 1 0 0 a 3 2 1 b 1 0 1" in words


def test_a_negative_threshold_may_have_an_exponent(result):
    assert result("--scores", "alpha", "--threshold", "-1e-3")["summary"][0]["cutoff"] == -0.001


def test_one_pair_is_not_said_to_be_adjusted(run):
    assert "Holm" not in run("--scores", "alpha", "risk")[1]
    assert "Holm" in run()[1]
