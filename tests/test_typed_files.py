"""Workbooks, Parquet and Feather keep their types, and give what the library gives."""

import csv
import datetime
import json
import re
import uuid
from decimal import Decimal

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
from pyarrow import feather, parquet

import rankroc

Y = [0, 0, 1, 0, 1, 1, 0, 1]
S = [0.1, 0.4, 0.35, 0.2, 0.8, 0.7, 0.6, 0.9]
approx = pytest.approx


@pytest.fixture
def compare(command):
    def summary(path, *words):
        status, output, error = command("compare", path, "--label", "y", "--format", "json", *words)
        return error if status else json.loads(output)["summary"]

    return summary


@pytest.fixture
def workbook(tmp_path):
    def save(*merges, cells=(), **columns):
        book = openpyxl.Workbook()
        for row in [list(columns), *zip(*columns.values(), strict=True)]:
            book.active.append([None, *row])
        for merge in merges:
            book.active.merge_cells(merge)
        for place, value in dict(cells).items():
            book.active[place] = value
        book.create_sheet("Empty")
        book.save(tmp_path / "book.xlsx")
        return tmp_path / "book.xlsx"

    return save


@pytest.fixture
def arrow_file(tmp_path):
    def save(**columns):
        parquet.write_table(pa.table(columns), tmp_path / "table.parquet")
        return tmp_path / "table.parquet"

    return save


@pytest.mark.parametrize("seed", range(12))
def test_every_format_gives_what_the_library_gives(command, tmp_path, seed):
    rng = np.random.default_rng(seed)
    n = int(rng.integers(30, 1500))
    y = rng.permutation(n) < n * rng.uniform(0.3, 0.7)
    labels = [(0, 1), (False, True), ("well", "ill"), (1.0, 2.0)][seed % 4]
    table = pd.DataFrame(
        {
            "y": np.array(labels)[y.astype(int)],
            "rating": rng.integers(0, 5, n) + y,
            "thousandths": (rng.uniform(1, 9, n) + y).round(3),
            "scaled": [float(f"{v:.9e}") for v in (rng.normal(size=n) - y) * 10.0 ** (seed - 9)],
            "patient": rng.integers(0, n // 2, n),
        }
    )
    table.loc[rng.choice(n, 3), "thousandths"] = np.nan
    cluster = table.patient if seed % 3 else None
    names = ["rating", "thousandths", "scaled"]
    expected = rankroc.compare_all(
        table[names], y_true=y, cluster=cluster, direction={"scaled": "lower"}, nan_policy="omit"
    )
    words = ["--label", "y", "--positive", labels[1], "--lower", "scaled", "--omit-missing"]
    words += ["--cluster", "patient"] if seed % 3 else ["--scores", *names]
    for suffix, save in {
        "csv": table.to_csv,
        "xlsx": table.to_excel,
        "parquet": table.to_parquet,
        "feather": table.to_feather,
    }.items():
        save(path := tmp_path / f"table.{suffix}")
        result = json.loads(command("compare", path, *words, "--format", "json")[1])
        for key in ("name", "auc", "threshold", "n_omitted"):
            assert [row[key] for row in result["summary"]] == list(expected.summary[key])
        assert [row["pvalue"] for row in result["pairs"]] == approx(expected.pairs.pvalue, 1e-9, 0)


def test_the_decimal_mark_applies_to_text_cells_only(compare, workbook):
    path = workbook(y=[0, 0, 1, 1], s=[1.125, "2,5", 3.625, "1.200"])
    (row,) = compare(path, "--decimal", "comma")
    assert (row["auc"], row["threshold"]) == (1, 3.625)


def test_a_column_may_mix_numbers_and_text(compare, workbook):
    path = workbook(y=[0, "0", 1, 0, " 1", 1, 0, 1], s=[" 0.1", "0,4", *S[2:]])
    assert "'0,4' in row 3" in compare(path)
    path = workbook(y=[0, "0", 1, 0, " 1", 1, 0, 1], s=[" 0,1", "0,4", *S[2:]])
    assert compare(path)[0]["auc"] == 0.875


def test_other_text_cells_show_what_a_mark_means(compare, workbook, arrow_file):
    for save in (workbook, arrow_file):
        assert "--decimal" in compare(save(y=[0, 1], s=["850", "1.200"]))
        assert compare(save(y=[0, 1], s=["850", "1.200"], age=["40,5", "41"]))[0]["auc"] == 1


def test_merged_cells_hold_their_value(compare, workbook):
    site = ["north", *[None] * 3, "south", *[None] * 3]
    path = workbook("D2:D5", "D6:D9", "A1:A30", "H4:J5", y=Y, s=S, site=site)
    rows = compare(path, "--by", "site")
    assert [(row["name"], row["auc"]) for row in rows] == [("s (north)", 2 / 3), ("s (south)", 1)]


@pytest.mark.parametrize("place", ["C50000", "XFD9"])
def test_a_space_far_from_the_table_changes_nothing(compare, workbook, place):
    assert compare(workbook(y=Y, s=S, cells={place: " "})) == compare(workbook(y=Y, s=S))


def test_a_sheet_too_large_to_load_is_refused(compare, workbook):
    assert "delete any stray cells" in compare(workbook(y=Y, s=S, cells={"XFD1048576": " "}))


def test_an_error_cell_is_missing_only_if_it_says_so(compare, workbook):
    path = workbook(y=[*Y, 1, 0], s=[*S, "#N/A", "#DIV/0!"])
    assert "'#DIV/0!' in row 11" in compare(path, "--omit-missing")
    (row,) = compare(path, "--omit-missing", "--missing", "#DIV/0!")
    assert (row["auc"], row["n_omitted"]) == (0.875, 2)


@pytest.mark.parametrize(
    "make",
    [
        lambda k: pa.array([uuid.UUID(int=j << 100).bytes for j in k], pa.uuid()),
        lambda k: pa.array([bytes([j]) for j in k]),
        lambda k: pa.array([bytes([200, j]) for j in k], pa.binary(2)),
        lambda k: pa.array([datetime.date(2020, 1, 1) + datetime.timedelta(j) for j in k]),
        lambda k: pa.array(k, pa.timestamp("ns", "Europe/Paris")),
        lambda k: pa.array([f"p{j}" for j in k]).dictionary_encode(),
        lambda k: pa.array([f"p{j}" for j in k], pa.large_string()),
        lambda k: pa.array([2**60 + j for j in k]),
        lambda k: pa.array([{"site": j % 7, "bed": j // 7} for j in k]),
    ],
)
def test_keys_of_any_type_keep_their_clusters(compare, arrow_file, rng, make):
    y, s, patient = rng.random(360) < 0.5, rng.random(360), list(range(120)) * 3
    (row,) = compare(arrow_file(y=y, s=s, patient=make(patient)), "--cluster", "patient")
    expected = rankroc.roc(y, s, cluster=patient).interval()
    assert row["standard_error"] == approx(expected.standard_error)


def test_decimals_are_rounded_correctly(compare, arrow_file):
    s = pa.array(map(Decimal, ["0.10", "0.20", "0.35", "0.70"]), pa.decimal128(5, 2))
    assert compare(arrow_file(y=[0, 0, 1, 1], s=s))[0]["threshold"] == 0.35


def test_bytes_that_spell_words_are_labels(compare, arrow_file):
    path = arrow_file(y=[[b"no", b"yes"][k] for k in Y], s=S, vector=[[k] for k in Y])
    assert [row["auc"] for row in compare(path, "--positive", "yes")] == [0.875]


def test_feather_and_a_folder_of_parquet_files(compare, tmp_path):
    table = pa.table({"y": Y, "s": S, "site": pa.array(["a", "b"] * 4, pa.string_view())})
    feather.write_feather(table, tmp_path / "table.arrow")
    assert compare(tmp_path / "table.arrow", "--cluster", "site")[0]["auc"] == 0.875
    (folder := tmp_path / "parts").mkdir()
    (folder / "_SUCCESS").touch()
    assert "holds no Parquet files" in compare(folder)
    parquet.write_to_dataset(table.drop_columns("site"), folder, partition_cols=["y"])
    assert compare(folder)[0]["auc"] == 0.875


def test_a_float32_threshold_has_its_own_digits(compare, arrow_file):
    (row,) = compare(arrow_file(y=[0, 0, 1, 1, 1], s=np.float32([1, 5, 6.1, 6.1, 7.4])))
    assert (row["threshold"], row["rule"]) == (6.1, ">= 6.1")


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64", "int64"])
@pytest.mark.parametrize("direction", ["higher", "lower"])
def test_a_printed_threshold_reproduces_its_point(command, arrow_file, rng, dtype, direction):
    for _ in range(5):
        y, steps = rng.permutation(40) < rng.integers(5, 30), rng.integers(1, 20, 40)
        steps += 5 * (y == (direction == "higher"))
        s = 2**60 + steps if dtype == "int64" else (steps / 65).astype(dtype)
        words = ["compare", arrow_file(y=y, s=s), "--label", "y"]
        words += ["--lower", "s"] if direction == "lower" else []
        (row,) = json.loads(command(*words, "--format", "json")[1])["summary"]
        (line,) = csv.DictReader(command(*words, "--format", "csv")[1].splitlines())
        shown = re.search(r"[≥≤] (\S+)", command(*words)[1])[1]
        curve = rankroc.roc(y, s, direction=direction)
        accurate = row["tpr"], 1 - row["fpr"]
        youden = row["cutoff_sensitivity"], row["cutoff_specificity"]
        for rates, number, texts in (
            (accurate, row["threshold"], [line["threshold"], row["rule"][3:]]),
            (youden, row["cutoff"], [shown, line["cutoff"], row["cutoff_rule"][3:]]),
        ):
            for printed in (*texts, str(number or texts[0])):
                point = curve.at(threshold=int(printed) if printed.isdecimal() else float(printed))
                assert (point.sensitivity, point.specificity) == approx(rates)
