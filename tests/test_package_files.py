"""Files of Stata, SPSS and SAS give what a clean CSV gives. `answers/haven.R` wrote R's."""

import datetime
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest

HAVEN = Path(__file__).parent / "answers" / "haven"
OF_HAVEN = ["dta", "sav", "zsav", "xpt", "sas7bdat"]
WRITERS = {"dta": "dta", "sav": "sav", "por": "por", "xpt": "xport"}
COMMON = ("--label", "outcome", "--omit-missing", "--format", "json")
CLEAN = pd.read_csv(HAVEN / "clean.csv")


@pytest.fixture
def run(command):
    def parsed(path, *words, name="compare"):
        status, output, error = command(name, path, *COMMON, *words)
        return error if status else json.loads(output.lower())  # A portable file has capitals.

    return parsed


@pytest.fixture
def save(tmp_path):
    def write(table, suffix, **options):
        path = tmp_path / f"table.{suffix}"
        getattr(pyreadstat, f"write_{WRITERS[suffix]}")(table, path, **options)
        return path

    return write


@pytest.mark.parametrize("suffix", OF_HAVEN)
def test_missing_codes_in_havens_files_are_never_scores(run, suffix):
    for name, scores in (("compare", "marker,risk"), ("rank", "marker"), ("calibrate", "risk")):
        words = ("--positive", 2, "--scores", scores)
        expected = run(HAVEN / "clean.csv", *words, name=name)
        assert isinstance(expected, dict)
        assert run(HAVEN / f"table.{suffix}", *words, name=name) == expected


@pytest.mark.parametrize("suffix", WRITERS)
def test_pyreadstats_files_with_text_dates_and_an_empty_row(run, save, tmp_path, suffix):
    table = CLEAN.assign(note="seen", day=[datetime.date(2020, 1, 1 + k % 9) for k in range(40)])
    table.loc[4, ["marker", "risk", "site"]] = np.nan
    table.to_csv(tmp_path / "clean.csv", index=False)
    for words in (("--positive", 2), ("--positive", 2, "--scores", "Marker")):
        expected = run(tmp_path / "clean.csv", *words)
        assert expected["n_rows"] == 40
        result = run(save(table, suffix), *words)
        assert result["pairs"] == expected["pairs"]
        assert [row["auc"] for row in result["summary"]] == [r["auc"] for r in expected["summary"]]
        assert result["n_omitted"] == expected["n_omitted"]


def test_missing_codes_in_pyreadstats_files(run, save):
    expected = run(HAVEN / "clean.csv", "--positive", 2)
    tagged = CLEAN.assign(marker=[m if m == m else "z" for m in CLEAN.marker])
    assert (
        run(save(tagged, "dta", missing_user_values={"marker": ["z"]}), "--positive", 2) == expected
    )
    coded = CLEAN.fillna({"marker": -3}).assign(outcome=CLEAN.outcome.map({1: "a", 2: "b"}))
    ranges = {"marker": [{"lo": -9, "hi": -1}], "outcome": ["x"]}
    assert run(save(coded.fillna("x"), "sav", missing_ranges=ranges), "--positive", "b") == expected


def test_missing_codes_in_a_portable_file(run, save):
    coded = CLEAN.fillna({"marker": -3, "outcome": 9})
    path = save(coded, "por")
    # pyreadstat writes none, so add the records of a value (8) and of a range (B).
    text = path.read_bytes().replace(b"\r\n", b"")
    for name, record in ((b"OUTCOME", b"89/"), (b"MARKER", b"B-9/-1/")):
        text = text.replace(name + b"5/8/2/5/8/2/", name + b"5/8/2/5/8/2/" + record)
    lines = (text[k : k + 80].ljust(80, b"Z") + b"\r\n" for k in range(0, len(text), 80))
    path.write_bytes(b"".join(lines))
    result, expected = (run(file, "--positive", 2) for file in (path, HAVEN / "clean.csv"))
    assert result["n_omitted"] == 4
    assert result["pairs"] == expected["pairs"]


def test_a_missing_code_stops_the_command_unless_it_may_be_omitted(command):
    status, _, error = command("compare", HAVEN / "table.sav", "--label", "outcome")
    assert status == 1
    assert "'outcome' has no value in row 5, which counts as missing; pass --omit-missing" in error


@pytest.mark.parametrize("suffix", ["dta", "sav"])
def test_value_labels_name_outcomes_and_groups(run, command, suffix):
    path = HAVEN / f"table.{suffix}"
    assert run(path, "--positive", "Ill") == run(path, "--positive", 2)
    assert (
        run(path, "--positive", "well") == run(path, "--positive", 1) != run(path, "--positive", 2)
    )
    assert "has 'well', 'ill'; say which is positive" in run(path)
    result = run(path, "--positive", "ill", "--by", "site", "--scores", "risk")
    assert [row["name"] for row in result["summary"]] == ["risk (south)", "risk (north)"]
    notes = command("compare", path, *COMMON, "--positive", "ill")[2]
    assert "used 'marker', 'risk'" in notes
    assert "skipped 'site' (labelled categories)" in notes
    named = ("--positive", 2, "--scores", "site")
    assert run(path, *named) == run(HAVEN / "clean.csv", *named)


def test_a_label_comes_before_a_code_and_codes_0_and_1_need_no_positive(run, save):
    expected = run(HAVEN / "clean.csv", "--positive", 2)
    factor = save(CLEAN, "sav", variable_value_labels={"outcome": {1: "0", 2: "1"}})
    assert run(factor) == run(factor, "--positive", 1) == expected
    labels = {"outcome": {0: "well", 1: "ill"}}
    assert (
        run(save(CLEAN.eval("outcome = outcome - 1"), "sav", variable_value_labels=labels))
        == expected
    )


def test_missing_takes_labels_and_codes_that_share_a_label_stay_apart(run, save):
    labels = {"marker": {99.5: "Too low"}, "outcome": {8: "N/A"}, "site": {1: "ward", 2: "ward"}}
    path = save(CLEAN.fillna({"marker": 99.5, "outcome": 8}), "sav", variable_value_labels=labels)
    words = ("--positive", 2, "--scores", "marker", "--missing", "too low")
    assert run(path, *words) == run(HAVEN / "clean.csv", *words)
    names = [row["name"] for row in run(path, *words, "--by", "site")["summary"]]
    assert names == ["marker (ward (1))", "marker (ward (2))"]


def test_statas_single_precision_reads_as_it_prints(run, tmp_path):
    CLEAN.astype("float32").to_stata(path := tmp_path / "TABLE.DTA", write_index=False)
    assert run(path, "--positive", 2) == run(HAVEN / "clean.csv", "--positive", 2)


def test_only_the_columns_in_use_are_read(run, monkeypatch):
    read, asked = pyreadstat.read_dta, []

    def spy(path, **options):
        asked.append(options.get("metadataonly") or sorted(options["usecols"]))
        return read(path, **options)

    monkeypatch.setattr(pyreadstat, "read_dta", spy)
    run(HAVEN / "table.dta", "--positive", 2, "--scores", "RISK")
    assert asked == [True, ["outcome", "risk"]]


@pytest.mark.parametrize("suffix", [*OF_HAVEN, "por"])
def test_a_damaged_file_is_one_clear_error(command, save, tmp_path, suffix):
    whole = (save(CLEAN, "por") if suffix == "por" else HAVEN / f"table.{suffix}").read_bytes()
    for content in (b"", (HAVEN / "clean.csv").read_bytes(), whole[:300], whole[:-333]):
        (path := tmp_path / f"damaged.{suffix}").write_bytes(content)
        status, output, error = command("compare", path, *COMMON, "--positive", 2)
        assert (status, output, error.count("\n")) == (1, "", 1)
        assert "cannot be read as a S" in error
        assert "may be damaged" in error


def test_options_for_other_files_and_an_empty_table(run, save):
    assert "--no-header has no effect" in run(HAVEN / "table.dta", "--no-header")
    assert "--sheet has no effect" in run(HAVEN / "table.dta", "--sheet", "a")
    assert "--encoding has no effect" in run(save(CLEAN, "por"), "--encoding", "cp1252")
    assert "a header but no rows" in run(save(CLEAN[:0], "dta"))


def test_text_in_an_undeclared_encoding(run, save):
    path = save(CLEAN.assign(outcome=CLEAN.outcome.map({1: "sain", 2: "bless?"})), "xpt")
    path.write_bytes(path.read_bytes().replace(b"bless?", "blessé".encode("cp1252")))
    assert "--encoding cp1252" in run(path, "--positive", "blessé")
    result = run(path, "--positive", "blessé", "--encoding", "cp1252")
    assert result == run(HAVEN / "clean.csv", "--positive", 2)
