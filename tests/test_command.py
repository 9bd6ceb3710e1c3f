"""The commands' results, formats and errors."""

import csv
import io
import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import rankroc
from rankroc._cli.output import formats
from rankroc._cli.output.findings import Findings
from rankroc._results import text

LABEL = ("--label", "outcome", "--positive", "yes")
NAMES = ["alpha", "beta", "risk"]
approx = pytest.approx


@pytest.fixture
def run(command, scores, tmp_path):
    def on_scores(name, *words, table=scores):
        table.to_csv(tmp_path / "scores.csv", index=False)
        return command(name, tmp_path / "scores.csv", *LABEL, *words)

    return on_scores


def parsed(outcome):
    status, output, _ = outcome
    assert status == 0
    return json.loads(output, parse_constant=pytest.fail)


def column(rows, key):
    return [row[key] for row in rows]


def test_the_published_example_of_sas(command, published, tmp_path):
    published("delong1988_sas.csv").to_csv(path := tmp_path / "sas.csv", index=False)
    names = ("alb", "totscore", "tp")
    options = ("--label", "popind", "--positive", 0, "--scores", *names, "--lower", *names)
    found = parsed(command("compare", path, *options, "--format", "json"))
    assert column(found["summary"], "auc") == approx([0.7366, 0.7258, 0.6478], abs=5e-5)
    assert column(found["summary"], "threshold") == [3, 2, 4]
    assert found["joint"]["statistic"] == approx(2.5340, abs=5e-5)
    assert found["pairs"][0]["pvalue"] == approx(0.9102, abs=5e-5)


def test_compare_says_what_it_used_and_prints_everything(run, scores):
    status, output, notes = run("compare", "--lower", "beta", "--alpha", "0.1")
    assert status == 0
    assert notes.splitlines() == [
        "rankroc: used 'alpha', 'beta', 'risk'",
        "rankroc: skipped 'patient', 'site' (text)",
    ]
    area = rankroc.auc(scores.outcome == "yes", -scores.beta)
    assert all(words in output for words in (f"{area:.4f}", "90% CI", "chi-square(2)", "second"))


def test_groups_are_independent_and_classifiers_within_them_paired(run, scores):
    found = parsed(run("compare", "--by", "site", "--scores", "alpha,risk", "--format", "json"))
    curves = {
        f"{name} ({site})": rankroc.roc(rows.outcome == "yes", rows[name])
        for name in ("alpha", "risk")
        for site, rows in scores.groupby("site")
    }
    assert column(found["summary"], "name") == list(curves)
    for pair in found["pairs"]:
        same = pair["first"][-7:] == pair["second"][-7:]
        expected = rankroc.compare(curves[pair["first"]], curves[pair["second"]], paired=same)
        assert pair["pvalue"] == approx(expected.pvalue)


def test_repeated_rows_with_cluster_change_nothing_and_with_id_are_refused(run, scores):
    thrice = pd.concat([scores, scores, scores.assign(patient=scores.patient.str.lower())])
    once = parsed(run("compare", "--id", "patient", "--format", "json"))
    found = parsed(run("compare", "--cluster", "patient", "--format", "json", table=thrice))
    for table in ("summary", "pairs"):
        errors = column(once[table], "standard_error")
        assert column(found[table], "standard_error") == approx(errors)
    assert (
        "'P0' in row 62 (data row 61) and in row 2"
        in run("compare", "--id", "patient", table=thrice)[2]
    )


def test_missing_rows_are_left_out_of_all_only_on_request(run, scores):
    holed = scores.assign(alpha=scores.alpha.mask(scores.index == 4))
    assert "'alpha' has no value in row 6 (data row 5)" in run("compare", table=holed)[2]
    found = parsed(run("compare", "--omit-missing", "--format", "json", table=holed))
    expected = parsed(run("compare", "--format", "json", table=scores.drop(4)))
    assert found["pairs"] == [approx(pair) for pair in expected["pairs"]]
    assert column(found["summary"], "n_omitted") == [1, 1, 1]


def test_json_is_valid_where_values_are_not_finite(run, scores):
    lone = scores.assign(outcome=["yes"] + ["no"] * 59)
    outcome = run("compare", "--format", "json", table=lone)
    assert parsed(outcome)["summary"][0]["standard_error"] is None
    assert "warning: " in outcome[2]


def test_one_classifier_has_a_summary_alone(run):
    found = parsed(run("compare", "--scores", "RISK", "--format", "json"))
    assert (column(found["summary"], "name"), found["pairs"], found["joint"]) == (
        ["risk"],
        [],
        None,
    )


def test_csv_is_one_rectangle_in_which_names_are_no_formulas(run, scores):
    names = {"alpha": "=1+1", "beta": "@x", "risk": '-a,"b"'}
    output = run("compare", "--format", "csv", table=scores.rename(columns=names))[1]
    rows = list(csv.DictReader(io.StringIO(output)))
    assert column(rows, "table") == ["summary"] * 3 + ["pairs"] * 3 + ["joint"]
    assert column(rows[:3], "name") == [f"'{name}" for name in names.values()]
    assert float(rows[5]["difference"]) < 0


def test_calibrate(run, scores):
    outcome = run("calibrate", "--test", "wald", "--bins", 4, "--format", "json")
    found = parsed(outcome)
    expected = rankroc.calibration(scores.outcome == "yes", scores.risk, test="wald", n_bins=4)
    assert found["summary"][0]["joint_pvalue"] == expected.joint_test.pvalue
    assert column(found["curve"], "observed") == expected.curve.observed.tolist()
    assert "'alpha', 'beta' (not probabilities)" in outcome[2]
    wrong = int(scores.outcome[0] != "yes")
    for value, words in ((wrong, "column 'risk': a risk of exactly 0"), (1.2, "'1.2' in row 2")):
        edited = scores.assign(risk=scores.risk.mask(scores.index == 0, value))
        assert words in run("calibrate", table=edited)[2]


def test_rank(run, command, scores, tmp_path):
    found = parsed(run("rank", "--statistic", "sensitivity", "--top-k", 1, "--format", "json"))
    options = {"statistic": rankroc.SensitivityAt(0.9), "top_k": 1, "rng": 0}
    expected = rankroc.rank_features(scores.outcome == "yes", scores[NAMES], **options).top()
    assert column(found["features"], "feature") == expected.feature
    assert column(found["features"], "top_probability") == expected.top_probability.tolist()
    scores.assign(site=np.tile(list("abc"), 20)).to_csv(path := tmp_path / "three.csv", index=False)
    found = parsed(command("rank", path, "--label", "site", "--show", 1, "--format", "json"))
    assert column(found["features"], "class") == ["a", "b", "c"]


def test_wu_lee(command):
    found = parsed(command("wu-lee", "--replicates", 20, "--seed", 3, "--format", "json"))
    assert (
        column(found["results"], "mean") == rankroc.studies.wu_lee(1, 20, 3).means.ravel().tolist()
    )


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        (("--label", "result"), 1, "no column 'result'; there are 'patient', 'outcome'"),
        (("--positive", "ill"), 1, "has 'no', 'yes'"),
        (("--label", "alpha"), 1, "values, not two"),
        (("--scores", "site"), 1, "'north' in row 2"),
        (("--scores", "outcome"), 1, "the --label column"),
        (("--lower", "site"), 1, "not among the scores"),
        (("--by", "outcome"), 1, "has no positives"),
        (("--bands",), 1, "no effect without --report"),
        (("--sheet", "a"), 1, "not a workbook"),
        (("--encoding", "klingon"), 1, "unknown encoding"),
        (("--alpha", "5"), 2, "between 0 and 1"),
        (("--report", "out.txt"), 2, "must end in .html or .pdf"),
        (("--lowr", "alpha"), 2, "unrecognized"),
    ],
)
def test_errors_are_one_line(run, words, status, message):
    found, output, error = run("compare", *words)
    assert (found, output, error.count("\n")) == (status, "", 1)
    assert message in error


def test_as_a_process_on_standard_input(scores):
    words = [sys.executable, "-m", "rankroc", "compare", "-", *LABEL, "--format", "json"]
    for content in (scores.to_csv(sep="\t").encode(), scores.to_parquet()):
        done = subprocess.run(words, input=content, capture_output=True, check=True)
        assert column(json.loads(done.stdout)["summary"], "name") == NAMES


def test_help_loads_no_analysis():
    words = [sys.executable, "-X", "importtime", "-m", "rankroc", "compare", "--help"]
    done = subprocess.run(words, capture_output=True, text=True, check=True)
    assert "--omit-missing" in done.stdout
    assert not any(name in done.stderr for name in ("_analyses", "pyarrow", "scipy"))


def test_a_missing_extra_is_named(command, monkeypatch):
    monkeypatch.setitem(sys.modules, "clevercsv", None)
    assert command("wu-lee") == (
        1,
        "",
        "rankroc: error: the command needs clevercsv; install rankroc[cli]\n",
    )


def test_a_threshold_is_printed_in_full(run, scores):
    close = scores.assign(risk=1 - 1e-7 * (1 - scores.risk))
    (row,) = parsed(run("compare", "--scores", "risk", "--format", "json", table=close))["summary"]
    assert repr(row["threshold"]) in run("compare", "--scores", "risk", table=close)[1]


@pytest.mark.parametrize("name", ["table", "csv", "json"])
def test_many_pairs_are_written_in_pieces(run, rng, scores, monkeypatch, name):
    table = pd.DataFrame(rng.random((60, 9))).add_prefix("g").assign(outcome=scores.outcome)
    whole = run("compare", "--format", name, table=table)
    monkeypatch.setattr(formats, "ROWS_AT_ONCE", 5)
    assert run("compare", "--format", name, table=table) == whole


@pytest.mark.parametrize("name", ["table", "csv", "json"])
def test_the_output_is_never_held_whole(rng, name):
    pairs = {"first": ["a"] * 100_000, "difference": rng.normal(size=100_000)}
    findings = Findings("", "", [pairs], {"pairs": pairs}, {}, {}, list, [])
    sizes = [len(piece) for piece in formats.FORMATS[name](findings)]
    assert max(sizes) < sum(sizes) / 20


def test_columns_line_up_whatever_they_hold():
    values = np.array([0.5, -1e-120, np.nan, 12345.6, -np.inf, 0])
    table = {"x": values, "y": values[::-1] * 1e6, "z": np.full(6, np.nan), "n": [1, 1000] * 3}
    findings = Findings("", "", [table], {}, {}, {}, list, [])
    assert "".join(formats.as_table(findings)) == text.table(table, None) + "\n"
