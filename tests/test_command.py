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
from rankroc._cli.output import formats, tables
from rankroc._cli.output.findings import Findings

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
    result = parsed(command("compare", path, *options, "--method", "delong", "--format", "json"))
    assert column(result["summary"], "low") == approx([0.5549, 0.5243, 0.4518], abs=5e-5)
    assert column(result["summary"], "auc") == approx([0.7366, 0.7258, 0.6478], abs=5e-5)
    assert column(result["summary"], "threshold") == [3, 2, 4]
    assert result["joint"]["statistic"] == approx(2.5340, abs=5e-5)
    assert result["pairs"][0]["pvalue"] == approx(0.9102, abs=5e-5)


def test_compare_says_what_it_used_and_prints_everything(run, scores):
    status, output, notes = run("compare", "--lower", "beta", "--alpha", "0.1")
    assert status == 0
    assert notes.splitlines() == [
        "rankroc: used 'alpha', 'beta', 'risk'",
        "rankroc: skipped 'patient', 'site' (text)",
    ]
    area = rankroc.auc(scores.outcome == "yes", -scores.beta)
    assert all(words in output for words in (f"{area:.3f}", "90% CI", "T-square(2)", "Second"))


def test_groups_are_independent_and_classifiers_within_them_paired(run, scores):
    result = parsed(run("compare", "--by", "site", "--scores", "alpha,risk", "--format", "json"))
    curves = {
        f"{name} ({site})": rankroc.roc(rows.outcome == "yes", rows[name])
        for name in ("alpha", "risk")
        for site, rows in scores.groupby("site")
    }
    assert column(result["summary"], "name") == list(curves)
    for pair in result["pairs"]:
        same = pair["first"][-7:] == pair["second"][-7:]
        expected = rankroc.compare(curves[pair["first"]], curves[pair["second"]], paired=same)
        assert pair["pvalue"] == approx(expected.pvalue)


def test_repeated_rows_with_cluster_change_nothing_and_with_id_are_refused(run, scores):
    thrice = pd.concat([scores, scores, scores.assign(patient=scores.patient.str.lower())])
    once = parsed(run("compare", "--id", "patient", "--format", "json"))
    result = parsed(run("compare", "--cluster", "patient", "--format", "json", table=thrice))
    for table in ("summary", "pairs"):
        errors = column(once[table], "standard_error")
        assert column(result[table], "standard_error") == approx(errors)
    assert (
        "'P0' in row 62 (data row 61) and in row 2"
        in run("compare", "--id", "patient", table=thrice)[2]
    )


def test_missing_rows_are_left_out_of_all_only_on_request(run, scores):
    holed = scores.assign(alpha=scores.alpha.mask(scores.index == 4))
    assert "'alpha' has no value in row 6 (data row 5)" in run("compare", table=holed)[2]
    result = parsed(run("compare", "--omit-missing", "--format", "json", table=holed))
    expected = parsed(run("compare", "--format", "json", table=scores.drop(4)))
    assert result["pairs"] == [approx(pair) for pair in expected["pairs"]]
    assert column(result["summary"], "n_omitted") == [1, 1, 1]


def test_json_is_valid_where_values_are_not_finite(run, scores):
    single = scores.assign(outcome=["yes"] + ["no"] * 59)
    outcome = run("compare", "--format", "json", table=single)
    assert parsed(outcome)["summary"][0]["standard_error"] is None
    assert "warning: " in outcome[2]


def test_one_classifier_has_a_summary_alone(run):
    result = parsed(run("compare", "--scores", "RISK", "--format", "json"))
    assert (column(result["summary"], "name"), result["pairs"], result["joint"]) == (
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
    result = parsed(outcome)
    expected = rankroc.calibration(scores.outcome == "yes", scores.risk, test="wald", n_bins=4)
    assert result["summary"][0]["joint_pvalue"] == expected.joint_test.pvalue
    assert column(result["curve"], "observed") == expected.curve.observed.tolist()
    assert "'alpha', 'beta' (not probabilities)" in outcome[2]
    wrong = int(scores.outcome[0] != "yes")
    for value, words in ((wrong, "column 'risk': a risk of exactly 0"), (1.2, "'1.2' in row 2")):
        edited = scores.assign(risk=scores.risk.mask(scores.index == 0, value))
        assert words in run("calibrate", table=edited)[2]


def test_rank(run, command, scores, tmp_path):
    result = parsed(run("rank", "--statistic", "sensitivity", "--top-k", 1, "--format", "json"))
    options = {"statistic": rankroc.SensitivityAt(0.9), "top_k": 1, "rng": 0}
    expected = rankroc.rank_features(scores.outcome == "yes", scores[NAMES], **options).top()
    assert column(result["features"], "feature") == expected.feature
    assert column(result["features"], "top_probability") == expected.top_probability.tolist()
    scores.assign(site=np.tile(list("abc"), 20)).to_csv(path := tmp_path / "three.csv", index=False)
    result = parsed(command("rank", path, "--label", "site", "--show", 1, "--format", "json"))
    assert column(result["features"], "class") == ["a", "b", "c"]


def test_wu_lee(command):
    result = parsed(command("wu-lee", "--replicates", 20, "--seed", 3, "--format", "json"))
    assert (
        column(result["results"], "mean") == rankroc.studies.wu_lee(1, 20, 3).means.ravel().tolist()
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
    result, output, error = run("compare", *words)
    assert (result, output, error.count("\n")) == (status, "", 1)
    assert message in error


def test_as_a_process_on_standard_input(scores):
    words = [sys.executable, "-m", "rankroc", "compare", "-", *LABEL, "--format", "json"]
    for content in (scores.to_csv(sep="\t").encode(), scores.to_parquet()):
        done = subprocess.run(words, input=content, capture_output=True, check=True)
        assert column(json.loads(done.stdout)["summary"], "name") == NAMES


def test_the_process_does_not_import_pandas(scores):
    words = [sys.executable, "-X", "importtime", "-m", "rankroc", "compare", "-", *LABEL]
    done = subprocess.run(
        words, input=scores.to_csv(), capture_output=True, encoding="utf-8", check=True
    )
    assert "pyarrow" in done.stderr
    assert "pandas.core" not in done.stderr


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


def test_a_printed_cutoff_calls_the_same_rows_positive(run, scores):
    close = scores.assign(risk=1 - 1e-7 * np.sqrt(1 - scores.risk))
    (row,) = parsed(run("compare", "--scores", "risk", "--format", "json", table=close))["summary"]
    printed = run("compare", "--scores", "risk", table=close)[1].split("≥ ")[1].split()[0]
    assert (close.risk >= float(printed)).sum() == row["cutoff_tp"] + row["cutoff_fp"]
    assert len(printed) < len(repr(row["cutoff"]))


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
    table |= {"with_limits": tables.intervals(values, values - 1, values[::-1])}
    table |= {"pvalue": np.array([0, 0.00099, 0.001, 0.0424, 1, np.nan])}
    findings = Findings("", "So.", ["Odd", table], {}, {}, {}, list, [])
    caption, *lines, _, heading, methods = "".join(formats.as_table(findings)).splitlines()
    assert (caption, heading, methods) == ("Table 1. Odd", "Methods", "So.")
    assert len(set(map(len, lines))) == 1
    pvalues = [line[-7:].strip() for line in lines]
    assert pvalues == ["p-value", "< 0.001", "< 0.001", "0.001", "0.042", "> 0.999", "n/a"]


def test_narrow_intervals_get_the_digits_that_tell_their_limits_apart():
    column = tables.intervals([0.71234], [0.71221], [0.71247])
    assert tables.cells("auc", column) == ["0.7123 (0.7122 to 0.7125)"]


def test_one_perfect_classifier_gives_no_warning(run, scores):
    perfect = scores.assign(risk=scores.risk + (scores.outcome == "yes"))
    outcome = run("compare", "--scores", "risk", "--format", "json", table=perfect)
    assert parsed(outcome)["summary"][0]["auc"] == 1
    assert "warning" not in outcome[2]


@pytest.mark.parametrize("words", [(), ("--lower", "a"), ("--cluster", "patient")])
def test_a_classifier_alone_has_the_summary_that_it_has_among_others(run, rng, words):
    for _ in range(15):
        y = rng.permutation(12) < rng.integers(2, 11)
        table = pd.DataFrame({"outcome": np.where(y, "yes", "no"), "patient": [*range(6)] * 2})
        table = table.assign(a=rng.integers(0, 4, 12) + y * rng.integers(5), b=rng.random(12))
        alone, among = (
            parsed(run("compare", *words, "--scores", names, "--format", "json", table=table))
            for names in ("a", "a,b")
        )
        assert alone["summary"][0] == approx(among["summary"][0])
        assert list(alone["summary"][0]) == list(among["summary"][0])


def test_compare_gives_directions_rules_omitted_rows_and_clusters(run, scores):
    holed = scores.assign(alpha=scores.alpha.mask(scores.index < 3), patient=scores.index // 2)
    words = ("compare", "--lower", "beta", "--cluster", "patient", "--omit-missing")
    summary = parsed(run(*words, "--format", "json", table=holed))["summary"]
    assert column(summary, "direction") == ["higher", "lower", "higher"]
    assert summary[1]["rule"] == f"<= {summary[1]['threshold']:g}"
    assert (column(summary, "n_omitted"), column(summary, "n_clusters")) == ([3] * 3, [29] * 3)
    output = " ".join(run(*words, table=holed)[1].split())
    assert "The other 3 lacked a value" in output
    assert "Negatives Clusters alpha higher" in output
    assert " 29 beta lower " in output
    assert f"beta ≤ {summary[1]['cutoff']:g} " in output
    by_site = parsed(run(*words, "--by", "site", "--format", "json", table=holed))["summary"]
    assert column(by_site, "n_clusters") == [28, 29] * 3


def test_rank_names_its_tests_and_counts_its_rows(run, scores):
    holed = scores.assign(alpha=scores.alpha.mask(scores.index < 3))
    words = ("rank", "--omit-missing", "--alternative", "less", "--show", 2, "--top-k", 1)
    output = " ".join(run(*words, table=holed)[1].split("Methods")[0].split())
    assert all(some in output for some in ("2 of 3", "(less)", "Benjamini and Hochberg", "top 1"))
    rows = parsed(run("rank", "--omit-missing", "--format", "json", table=holed))["features"]
    assert {row["feature"]: row["n_omitted"] for row in rows} == {"alpha": 3, "beta": 0, "risk": 0}


def test_calibrate_leads_with_calibration_in_the_large_and_its_own_pvalue(run, scores):
    expected = rankroc.calibration(scores.outcome == "yes", scores.risk)
    _, large, slope, *_ = (table.splitlines() for table in run("calibrate")[1].split("\n\n"))
    assert large[0].startswith("Table 2. Calibration in the large")
    for line, fit, test in (
        (large[-1], expected.intercept_in_the_large, expected.intercept_test),
        (slope[-1], expected.slope, expected.slope_test),
    ):
        numbers = f"{fit.estimate:.3f} ({fit.low:.3f} to {fit.high:.3f})"
        assert f"risk {numbers} {tables.pvalue(test.pvalue)} " in " ".join(line.split())
    (row,) = parsed(run("calibrate", "--format", "json"))["summary"]
    assert list(row)[1] == "intercept_in_the_large"
    assert row["intercept_in_the_large_pvalue"] == expected.intercept_test.pvalue


def test_calibrate_fits_around_a_certain_risk_and_counts_it(run):
    risks = [0.05, 0.1, 0.2, 0.25, 0.4, 0.45, 0.6, 0.7, 0.8, 0.85, 0.9, 1]
    y = np.array([0, 0, 1, 0, 0, 1, 0, 1, 1, 0, 1, 1])
    table = pd.DataFrame({"outcome": np.where(y, "yes", "no"), "risk": risks})
    output = run("calibrate", table=table)[1]
    assert "0.614 (" in output
    assert "Risks of 0 or 1 Of which failed risk 1 0" in " ".join(output.split())


@pytest.mark.parametrize(("outcome", "brier"), [("no", 0.055), ("yes", 0.655)])
def test_calibrate_takes_one_class(run, outcome, brier):
    table = pd.DataFrame({"outcome": outcome, "risk": [0.1, 0.2, 0.1, 0.4]})
    result = run("calibrate", "--format", "json", table=table)
    assert parsed(result)["summary"][0]["brier"] == approx(brier)
    assert "one class is absent" in result[2]
    assert "it needs both classes" in run("compare", table=table)[2]


@pytest.mark.parametrize(
    ("option", "interval", "comparison", "words"),
    [
        (None, None, None, "Wilson score method"),
        ("delong", "delong", "delong", "(DeLong)"),
        ("logit", "logit", "delong", "logit scale"),
        ("bootstrap", "bootstrap", "bootstrap", "2,000 bootstrap replicates"),
        ("hanley-mcneil", "hanley-mcneil", "hanley-mcneil", "Hanley and McNeil"),
        ("venkatraman", None, "venkatraman", "Tests of whole curves"),
    ],
)
def test_a_method_gives_the_librarys_numbers(run, scores, option, interval, comparison, words):
    given = ("--scores", "alpha", "risk", "--seed", 5, *(("--method", option) if option else ()))
    result = parsed(run("compare", *given, "--format", "json"))
    curves = [rankroc.roc(scores.outcome == "yes", scores[name]) for name in ("alpha", "risk")]
    areas = [
        c.interval(method=interval, rng=5 if interval == "bootstrap" else None) for c in curves
    ]
    draws = {"rng": 5} if comparison in ("bootstrap", "venkatraman") else {}
    pair = rankroc.compare(*curves, method=comparison, **draws)
    assert column(result["summary"], "low") == approx([area.low for area in areas])
    assert result["pairs"][0]["pvalue"] == approx(pair.pvalue)
    assert (result["interval_method"], result["comparison_method"]) == (
        areas[0].method,
        pair.method,
    )
    assert words in " ".join(run("compare", *given)[1].split())
    if option != "venkatraman":
        alone = parsed(run("compare", *given[:2], *given[3:], "--format", "json"))
        assert alone["summary"][0]["low"] == approx(areas[0].low)


def test_folds(run, scores):
    table = scores.assign(fold=np.arange(60) // 20 + 1.0)
    table.loc[3, ["outcome", "fold"]] = None
    given = ("--folds", "fold", "--omit-missing")
    result = parsed(run("compare", *given, "--format", "json", table=table))
    kept = table.dropna()
    expected = rankroc.compare_all(kept[NAMES], y_true=kept.outcome == "yes", folds=kept.fold)
    for key in ("auc", "low", "high"):
        assert column(result["summary"], key) == approx(expected.summary[key])
    assert column(result["pairs"], "pvalue") == approx(expected.pairs.pvalue)
    assert "Mean AUC over the folds with 95% CI (Nadeau" in run("compare", *given, table=table)[1]
    grouped = parsed(run("compare", *given, "--by", "site", "--format", "json", table=table))
    north = kept[kept.site == "north"]
    area = rankroc.auc_interval(north.outcome == "yes", north.alpha, folds=north.fold)
    assert grouped["summary"][0]["low"] == approx(area.low)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (("--folds", "site", "--method", "delong"), "--method does not go with --folds"),
        (("--folds", "site", "--cluster", "patient"), "--cluster does not go with --folds"),
        (("--folds", "site", "--bands", "--report", "x.html"), "--bands does not go with --folds"),
        (("--cluster", "site", "--method", "venkatraman"), "needs independent rows"),
        (("--scores", "risk", "--method", "venkatraman"), "there is one"),
        (("--folds", "patient"), "each with both classes"),
    ],
)
def test_methods_and_designs_that_do_not_go_together(run, words, message):
    status, output, error = run("compare", *words)
    assert (status, output) == (1, "")
    assert message in error
