"""Files as people save them give the clean file's result, or a message that names the cause."""

import gzip
import io
import json
import re
import tempfile

import numpy as np
import pandas as pd
import psutil
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rankroc._cli.reading.cells import read_cell, read_cells

LABEL = ("--label", "outcome", "--positive", "yes", "--format", "json")


@pytest.fixture
def read(command, tmp_path):
    def compare(content, *words, name="scores [1].csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        status, output, error = command("compare", tmp_path / name, *LABEL, *words)
        return error if status else json.loads(output.lower())

    return compare


def european(text):
    return text.replace(",", ";").replace(".", ",")


def with_thousands(text, mark):
    return re.sub(r"(\d)(\d{3},\d;)", rf"\1{mark}\2", european(text))


SAVED = {
    "semicolons and decimal commas": european,
    "tabs and decimal commas": lambda text: european(text).replace(";", "\t"),
    "quoted decimal commas": lambda text: re.sub(r"(-?\d+)\.(\d+)", r'"\1,\2"', text),
    "thousands points": lambda text: with_thousands(text, "."),
    "thousands spaces": lambda text: with_thousands(text, "\u202f"),
    "only spaces": lambda text: text.replace(",", " "),
    "aligned by spaces": lambda text: text.replace(",", "   ").replace("\nP1 ", "\n P1"),
    "byte-order mark": lambda text: "\ufeff" + re.sub(r"(?m)^\w+,", "", text),
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "title": lambda text: "Outcome\nScores, by site; 2026\n\n" + text,
    "padded title": lambda text: european("Study of outcome,,,,,\n,,,,,\n" + text),
    "empty rows": lambda text: text.replace("\nP2", "\n\n,,,,,\n  \n,,\nP2") + "\n\n",
    "spaces": lambda text: text.replace(",", " , ").replace("yes ", "yes\xa0"),
    "quotes after spaces": lambda text: re.sub(r",([a-z]+)", r', "\1"', text),
    "letter case": lambda text: text[:500].upper() + text[500:],
    "delimiter after rows": lambda text: re.sub(r"(?m)h$", "h,", text),
    "delimiter after header": lambda text: text.replace("site", "site,"),
    "minus signs": lambda text: text.replace("-", "\N{MINUS SIGN}"),
    "percentages": lambda text: re.sub(r"0\.(\d\d)(\d*)(?=,[ns]o[ru])", r"\1.\g<2>0%", text),
    "a line break in a cell": lambda text: text.replace("P7,", '"P, a, b, c, d, e\n7",'),
    "a delimiter in quotes after a space": lambda text: text.replace(",north", ', "north, 2"'),
    "row names as R writes them": lambda text: text.removeprefix("patient,").replace(",", "\t"),
}


@pytest.mark.parametrize("how", SAVED)
def test_the_result_is_that_of_a_clean_file(read, scores, how):
    clean = scores.to_csv(index=False, lineterminator="\n")
    assert SAVED[how](clean) != clean
    assert read(SAVED[how](clean)) == read(clean)


def test_other_formats(read, scores, tmp_path):
    clean = scores.to_csv(index=False)
    expected = read(clean)
    assert read(scores[::-1][::-1].set_axis(scores.index.to_numpy() ** 2).to_parquet()) == expected
    assert read(gzip.compress(clean.encode()), name="scores.csv.gz") == expected
    assert read(clean.encode("utf-16"), "--encoding", "utf-16") == expected
    with pd.ExcelWriter(path := tmp_path / "book.xlsx") as book:
        pd.DataFrame({"notes": ["none"]}).to_excel(book, sheet_name="About")
        scores.to_excel(book, sheet_name="All", startrow=3, startcol=1)
    assert read(path.read_bytes()) == expected
    with pd.ExcelWriter(path, "openpyxl", mode="a") as book:
        scores.assign(beta=["high", *scores.beta[1:]]).to_excel(book, sheet_name="New", startrow=2)
    assert "choose with --sheet" in read(path.read_bytes())
    assert read(path.read_bytes(), "--sheet", "all") == expected
    assert "'beta' has 'high' in row 4 " in read(path.read_bytes(), "--sheet", "New")


@pytest.mark.parametrize("row", [0, 30, 59_999])
@pytest.mark.parametrize("cell", ["<0.1", "1.2.3", "12 5", "#DIV/0!"])
def test_one_stray_cell_is_an_error_that_says_where(read, scores, row, cell):
    table = pd.concat([scores] * (row // 60 + 1), ignore_index=True).astype({"beta": object})
    table.loc[row, "beta"] = cell
    content = "Title\n\n" + table.to_csv(index=False, lineterminator="\n").replace(
        "site\n", "site\n \n"
    )
    assert f"column 'beta' has {cell!r} in row {row + 5} " in read(content)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('outcome,a\nyes,"1,234"\nno,987\n', "--decimal point or --decimal comma"),
        ("outcome;a\nyes;1.234\nno;987\n", "--decimal point or --decimal comma"),
        ("outcome\ta\nyes\t1.200\nno\t850\n", "--decimal point or --decimal comma"),
        ("outcome\ta\nyes\t0.5\nno\t1,234\n", "'1,234' in row 3"),
        ("outcome,a\nyes,1\nno,2\nno,TRUE\n", "'TRUE' in row 4"),
        ("outcome;a\nyes;0,5\nno;0,25\nno;0.5\n", "'0.5' in row 4 (data row 3), but its decimal"),
        ("outcome,a\nyes,0,5\nno,0,25\n", "row 2 has 3 cells, but the header has 2"),
        ("outcome,a,b\nyes,1,2\nno,3\n", "row 3 has 2 cells"),
        ('outcome,a,b\nyes,1,x\nno,2,y\nno,0,"z\nyes,5,z\nno,4,z\n', "quot"),
        ("outcome,a,a\nyes,1,2\nno,3,4\n", "2 columns are named 'a'"),
        ("outcome,a\nyes,1\nno,2\nyse,3\nno,1\nyes,1\n", "'yse' is first in row 4"),
        ("outcome,a\nyes,x\nno,y\n", "no column holds scores; skipped 'a' (text)"),
        ("outcome,a\n", "no rows"),
        ("outcome,a", "no rows"),
        ("", "empty"),
        ("outcome,é\nyes,1\nno,2\n".encode("cp1252"), "--encoding"),
        (b"PK\x03\x04 broken", "workbook cannot be read"),
        (b"PAR1 broken", "Parquet"),
    ],
)
def test_what_cannot_be_read_is_explained(read, content, message):
    assert message in read(content)


@pytest.mark.parametrize(("mark", "auc"), [("point", 1), ("comma", 0)])
def test_the_decimal_mark_can_be_named(read, mark, auc):
    assert read('outcome,a\nyes,"1,234"\nno,987\n', "--decimal", mark)["summary"][0]["auc"] == auc


def test_large_integers_do_not_tie(read):
    table = pd.DataFrame({"outcome": ["no", "no", "yes", "yes"], "a": 2**60 + np.arange(4)})
    for content in (table.to_csv(index=False), table.to_parquet()):
        assert read(content)["summary"][0]["auc"] == 1


def test_a_wide_file_with_a_text_column_among_the_numbers(command, rng, tmp_path):
    table = pd.DataFrame(rng.normal(size=(20, 3000)).round(3)).add_prefix("g")
    table.insert(1500, "outcome", ["yes", "no"] * 10)
    table.insert(700, "note", "x")
    table.to_csv(path := tmp_path / "wide.csv", index=False)
    result = json.loads(command("rank", path, *LABEL)[1])["features"]
    values = table.filter(regex=r"^g")
    wins = np.sign(values[::2].to_numpy()[:, None] - values[1::2].to_numpy()).mean(axis=(0, 1))
    expected = dict(zip(values, (wins + 1) / 2, strict=True))
    assert {row["feature"]: row["auc"] for row in result} == pytest.approx(expected)


@given(
    st.lists(
        st.text("0019.,-+e ", max_size=7) | st.sampled_from(["NA", "inf", "nan"]),
        min_size=1,
        max_size=3,
    )
)
def test_cells_read_together_are_read_as_they_are_alone(cells):
    result = np.transpose(read_cells(pa.array(cells)))
    np.testing.assert_array_equal(result, [read_cell(cell) for cell in cells])


ODD_CELLS = [
    "P001",
    "2020-01-31",
    "Not  Done",
    "-Infinity",
    "True",
    ".a",
    "1 234",
    "1'234,5",
    "5 %",
]
ODD_CELLS += ["\N{FULLWIDTH DIGIT ONE}", "\N{MINUS SIGN}2", "\t3", "1.234", "1,234", "1e999", "É1"]


@given(st.lists(st.text("019.,-+eE %'x", max_size=7) | st.sampled_from(ODD_CELLS), max_size=20))
def test_cells_among_text_are_read_as_they_are_alone(cells):
    result = np.transpose(read_cells(pa.array(["text", *cells]), {"not done"}))[1:]
    expected = [read_cell("" if cell == "Not  Done" else cell) for cell in cells]
    np.testing.assert_array_equal(result, np.reshape(expected, (-1, 2)))


def test_names_and_plain_numbers_are_not_parsed_one_by_one(read, monkeypatch):
    monkeypatch.setattr("rankroc._cli.reading.cells.read_cell", pytest.fail)
    rows = (f"P{k},2020-01-{k},{('no', 'yes')[k % 2]},{k % 2 + k / 100}" for k in range(10, 30))
    assert read("\n".join(["name,day,outcome,score", *rows]))["summary"][0]["auc"] == 1


@pytest.mark.parametrize("words", [(), ("--scores", "count")])
def test_the_choice_of_columns_does_not_change_how_one_is_read(read, words):
    content = "outcome\tcount\tage\nyes\t1.200\t40,5\nno\t850\t41,5\n"
    assert read(content, *words)["summary"][0]["auc"] == 1


def test_true_and_false_are_scores_on_request(read):
    content = pd.DataFrame({"outcome": ["yes", "no"], "t": [True, False]}).to_parquet()
    assert "'t' (true or false)" in read(content)
    assert read(content, "--scores", "t")["summary"][0]["auc"] == 1


Y = [0, 0, 1, 0, 1, 1, 0, 1]
S = [0.1, 0.4, 0.35, 0.2, 0.8, 0.7, 0.6, 0.9]


@pytest.fixture
def compare(command, tmp_path):
    """Saves columns with no header of their own, and returns each AUC or the error."""

    def areas(columns, *words):
        rows = (",".join(map(str, row)) for row in zip(*columns, strict=True))
        (tmp_path / "table.csv").write_text("\n".join(rows))
        status, output, error = command("compare", tmp_path / "table.csv", *words, "--format=json")
        return error if status else {r["name"]: r["auc"] for r in json.loads(output)["summary"]}

    return areas


@pytest.mark.parametrize(
    ("labels", "name"), [(Y, 1), (Y, 0), (Y, 7), ([["no", "yes"][k] for k in Y], "yes")]
)
def test_a_row_of_data_is_never_taken_for_the_header(compare, labels, name):
    assert "no header" in compare([labels, S], "--label", name)
    assert "no header" in compare([[f"P{k}" for k in range(8)], labels, S], "--label", name)


def test_columns_without_a_header_go_by_number(compare):
    assert compare([Y, S], "--no-header", "--label", 1) == {"2": 0.875}
    assert "'x' in row 3," in compare([Y, [*S[:2], "x", *S[3:]]], "--no-header", "--label", 1)


def test_headers_that_look_like_data(compare):
    assert compare([[0, *Y], [1, *S]], "--label", 0) == {"1": 0.875}
    assert "no header" in compare([[0, *Y], [1, 1, 0, 1, 0, 1, 1, 0, 0]], "--label", 0)
    assert compare([[2021, *Y], [2020, *S]], "--label", 2021) == {"2020": 0.875}
    cases = ["case", *(["control", "case"][k] for k in Y)]
    assert compare([cases, ["s", *S]], "--label", "case", "--positive", "case") == {"s": 0.875}


@pytest.mark.parametrize("spelling", ["{:.18e}", "{:.3f}", "{:+d}", "{:02d}"])
@pytest.mark.parametrize(("words", "auc"), [((), 0.875), (("--positive", 0), 0.125)])
def test_labels_are_numbers_in_any_notation(compare, spelling, words, auc):
    labels = ["y", *map(spelling.format, Y)]
    assert compare([labels, ["s", *S]], "--label", "y", *words) == {"s": auc}


def test_percentages_and_bare_numbers_do_not_mix(compare):
    percents = ["s", *(f"{100 * s:.2f}%" for s in S)]
    assert compare([["y", *Y], ["s", 0, *percents[2:]]], "--label", "y") == {"s": 0.875}
    assert "'41.75' in row 9" in compare([["y", *Y], [*percents[:-1], 41.75]], "--label", "y")
    assert "'90%' in row 9" in compare([["y", *Y], ["s", *S[:-1], "90%"]], "--label", "y")


@pytest.mark.parametrize("start", [0, 1, 1001])
def test_row_numbers_are_scores_only_on_request(compare, start):
    columns = [["n", *range(start, start + 8)], ["y", *Y], ["s", *S]]
    assert compare(columns, "--label", "y") == {"s": 0.875}
    assert compare(columns, "--label", "y", "--scores", "n") == {"n": 0.75}
    assert "'n' (row numbers)" in compare(columns[:2], "--label", "y")


@pytest.mark.parametrize("name", ["ID", "patient_id", "Study Id", "subjectID"])
def test_identifiers_are_scores_only_on_request(compare, name):
    columns = [[name, *range(100, 180, 10)], ["y", *Y], ["s", *S]]
    assert compare(columns, "--label", "y") == {"s": 0.875}
    assert compare(columns, "--label", "y", "--scores", name) == {name: 0.75}
    assert f"{name!r} (identifiers)" in compare(columns[:2], "--label", "y")
    assert compare([["y", *Y], [name, *S]], "--label", "y") == {name: 0.875}


@pytest.mark.parametrize("name", ["lipid", "LIPID", "ID1", "BID"])
def test_other_names_with_id_are_scores(compare, name):
    assert compare([["y", *Y], [name, *range(100, 180, 10)]], "--label", "y") == {name: 0.75}


@pytest.mark.parametrize(
    ("cell", "words"),
    [
        *((cell, ()) for cell in (".a", ".Z", "._", "#NULL!")),
        ("-99.0", ("--missing", -99, 999)),
        ("Not Done", ("--missing", "not done")),
    ],
)
def test_missing_codes(compare, cell, words):
    columns = [["y", *Y, 1, cell], ["s", *S, cell, 0.5]]
    assert "counts as missing" in compare(columns, "--label", "y", *words)
    assert compare(columns, "--label", "y", "--omit-missing", *words) == {"s": 0.875}


def test_a_missing_code_may_have_a_thousands_mark(compare):
    columns = [["y", 0, 1, 0], ["s", 850, '"1,200"', '"9,999"']]
    words = ("--decimal", "point", "--missing", 9999, "--omit-missing")
    assert compare(columns, "--label", "y", *words) == {"s": 1}


def test_a_group_may_be_named_na(compare):
    columns = [["y", *Y], ["s", *S], ["region", *["NA"] * 4, *["EU"] * 4]]
    words = ("--label", "y", "--by", "region")
    assert "--not-missing" in compare(columns, *words)
    assert compare(columns, *words, "--not-missing", "NA") == {"s (EU)": 1, "s (NA)": 2 / 3}


def test_rows_after_a_late_blank_one_are_read_once(read, scores):
    clean = pd.concat([scores] * 600).to_csv(index=False)
    assert read(clean[:-9000] + clean[-9000:].replace("\nP2,", "\n  \nP2,")) == read(clean)


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet", "feather"])
@pytest.mark.parametrize("cell", ["1", "x"])
def test_no_file_is_open_when_the_temporary_folder_goes(command, monkeypatch, suffix, cell):
    def cleanup(folder):
        left.extend(file.path for file in psutil.Process().open_files() if folder.name in file.path)
        remove(folder)

    left, remove, content = [], tempfile.TemporaryDirectory.cleanup, io.BytesIO()
    table = pd.DataFrame({"y": Y, "s": [cell, *map(str, S[1:])]})
    getattr(table, f"to_{suffix}".replace("xlsx", "excel"))(content)
    monkeypatch.setattr(tempfile.TemporaryDirectory, "cleanup", cleanup)
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(content.getvalue())))
    status, _, _ = command("compare", "-", "--label", "y", "--encoding", "cp1252")
    assert (status, left) == (int(cell == "x"), [])
