"""A file as a table: its column names, and its rows a batch at a time."""

import codecs
import csv
import io
import os
import re
import shutil
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Protocol

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from rankroc._cli.arguments import DELIMITERS
from rankroc._cli.reading.cells import folded, tidy

HEAD_ROWS = 100  # The header is sought among this many.
SNIFFED_CHARACTERS = 12_000


class Source(Protocol):
    """A table. `delimiter` is None unless it was typed or saved as text."""

    names: list[str]
    delimiter: str | None
    blank: str  # What an empty cell may have been.

    def batches(self) -> Iterator[list[pa.Array]]:
        """Yield the columns of some rows."""

    def place(self, row: int) -> str:
        """Say where a row, counted from 0, is in the file."""


@contextmanager
def opened(options: Namespace) -> Iterator[Source]:
    """Open the input, whose kind is told by its first bytes."""
    with TemporaryDirectory(prefix="rankroc-") as folder:
        path = Path(options.file)
        if options.file == "-" or (path.exists() and not path.is_file()):
            copy = Path(folder, "input")
            given = sys.stdin.buffer if options.file == "-" else path.open("rb")
            with given, copy.open("wb") as spool:
                shutil.copyfileobj(given, spool)
            path = copy
        with path.open("rb") as file:
            magic = file.read(4)
        workbook = magic in (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
        if options.sheet is not None and not workbook:
            raise ValueError("--sheet has no effect, as the input is not a workbook")
        if workbook:
            _save_sheet(path, options, sheet := Path(folder, "sheet"))
            source: Source = Delimited(sheet, options.label, "utf-8", ",")
            source.delimiter, source.blank = None, "no value, or an error such as #DIV/0!,"
            yield source
        elif magic == b"PAR1":
            yield Parquet(path)
        else:
            try:
                delimiter = DELIMITERS.get(options.delimiter)
                text = Delimited(path, options.label, options.encoding, delimiter)
                yield text.without_spaces(Path(folder, "tight")) if text.is_spaced else text
            except UnicodeError:
                raise ValueError(
                    f"the input is not {options.encoding} text; save it as CSV UTF-8, or name its "
                    "encoding, as in --encoding cp1252 or --encoding utf-16"
                ) from None


def _header_among(rows: list[list[Any]], label: str) -> int | None:
    """Find the first well-filled row that names the label's column. Above it may be a title."""
    wanted = folded(label)
    filled = [sum(cell != "" for cell in row) for row in rows]
    most = max(filled, default=0)
    for k in sorted(range(len(rows)), key=lambda k: 2 * filled[k] <= most):
        if any(folded(str(cell)) == wanted for cell in rows[k]):
            return k
    return None


def _save_sheet(path: Path, options: Namespace, copy: Path) -> None:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with path.open("rb") as file:
            book = CalamineWorkbook.from_filelike(file)
        names = book.sheet_names
        if options.sheet is not None:
            names = [name for name in names if folded(name) == folded(options.sheet)]
        sheets = {name: book.get_sheet_by_name(name, load_merged_cells=False) for name in names}
    except CalamineError as error:
        raise ValueError(f"the workbook cannot be read: {error}") from None
    if not sheets:
        raise ValueError(f"there is no sheet {options.sheet!r}; there are {book.sheet_names}")
    fitting = [
        name
        for name, sheet in sheets.items()
        if _header_among(list(islice(sheet.iter_rows(), HEAD_ROWS)), options.label) is not None
    ]
    if len(fitting) > 1:
        raise ValueError(f"the sheets {fitting} all have {options.label!r}; choose with --sheet")
    with copy.open("w", encoding="utf-8", newline="") as file:
        for row in sheets[(fitting or names)[0]].iter_rows():
            csv.writer(file).writerow(map(_as_typed, row))


def _as_typed(cell: Any) -> str:
    return repr(cell).removesuffix(".0") if isinstance(cell, float) else tidy(str(cell))


class Delimited:
    """Text. CleverCSV finds the delimiter, and Arrow reads the rows."""

    blank = "no value"

    def __init__(self, path: Path, label: str, encoding: str, delimiter: str | None) -> None:
        self._path, self._encoding = os.fsencode(path), codecs.lookup(encoding).name
        with self._text() as file:
            sample = file.read(SNIFFED_CHARACTERS)
        if not sample.strip():
            raise ValueError("the input is empty")
        if "\0" in sample:
            raise UnicodeError
        self.delimiter: str | None = delimiter or _sniff(sample)
        self._separator, self._label = self.delimiter, label
        self.is_spaced = f'{self._separator} "' in re.sub(" +", " ", sample)
        with self._text() as file:
            reader = self._reader(file)
            head = [(row, reader.line_num) for row in islice(reader, HEAD_ROWS)]
        rows = [row for row, _ in head]
        header = _header_among(rows, label)
        if header is None:
            first = max(rows[:10], key=lambda row: sum(bool(cell.strip()) for cell in row))
            raise ValueError(no_column(label, "--label", list(map(tidy, first))))
        self._header, self._skipped_lines = header + 1, head[header][1]
        below = [row for row in rows[header + 1 :] if "".join(row).strip()]
        self.names = _fitted([tidy(cell) for cell in rows[header]], below, self._separator)
        self._row_bytes = sum(len(cell) + 1 for row in (rows[header], *below[:1]) for cell in row)
        self._blank_rows: list[int] = []

    def without_spaces(self, copy: Path) -> "Delimited":
        """Save a copy with no space before an opening quote, which Arrow would take for text."""
        with self._text() as file, copy.open("w", encoding="utf-8", newline="") as tight:
            csv.writer(tight, delimiter=self._separator).writerows(self._reader(file))
        return Delimited(copy, self._label, "utf-8", self._separator)

    def _reader(self, file: io.TextIOWrapper) -> Any:
        return csv.reader(file, delimiter=self._separator, skipinitialspace=True)

    def _stream(self) -> Any:
        zipped = self._path.lower().endswith(b".gz")
        return pa.input_stream(pa.OSFile(self._path), compression="gzip" if zipped else None)

    def _text(self) -> io.TextIOWrapper:
        encoding = "utf-8-sig" if self._encoding == "utf-8" else self._encoding
        return io.TextIOWrapper(self._stream(), encoding, newline="")

    def batches(self) -> Iterator[list[pa.Array]]:
        """Yield the columns of some rows, as text."""
        ragged: list[Any] = []
        self._blank_rows = []

        def on_ragged(row: Any) -> str:
            if row.text.replace(self._separator, "").strip():
                ragged.append(row)
                return "error"
            self._blank_rows.append(row.number - self._skipped_lines - 1)
            return "skip"

        keys = [str(k) for k in range(len(self.names))]
        reading = pyarrow.csv.ReadOptions(
            use_threads=False,
            block_size=min(max(1 << 20, 32 * self._row_bytes), 1 << 28),
            skip_rows=self._skipped_lines,
            column_names=keys,
            encoding=self._encoding,
        )
        parsing = pyarrow.csv.ParseOptions(
            delimiter=self._separator,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=on_ragged,
        )
        typing = pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(keys, pa.string()))
        done = 0
        try:
            for batch in pyarrow.csv.open_csv(self._stream(), reading, parsing, typing):
                self._refuse_stray_quote(columns := batch.columns, done)
                done += len(batch)
                yield columns
        except pa.ArrowInvalid as error:
            if "UTF8" in str(error):
                raise UnicodeError from None
            if ragged:
                row = ragged[0]
                raise ValueError(
                    f"row {row.number - self._skipped_lines + self._header} has "
                    f"{row.actual_columns} cells, but the header has {row.expected_columns}: "
                    f"{row.text[:60]!r}"
                ) from None
            if "Empty CSV" not in str(error) and "Could not skip" not in str(error):
                raise

    def _refuse_stray_quote(self, columns: list[pa.Array], first_row: int) -> None:
        """Find a cell that has swallowed the rows after it, as one that opens a quote does."""
        cells = pa.concat_arrays(columns)
        content = cells.buffers()[2].to_pybytes()
        if b"\n" not in content and b"\r" not in content:
            return
        column = columns[list(map(folded, self.names)).index(folded(self._label))]
        labels = {label.strip() for label in column.unique().to_pylist()} - {""}
        for k in pc.indices_nonzero(pc.match_substring_regex(cells, "[\r\n]")).to_pylist():
            words = cells[k].as_py()
            pieces = {p.strip() for line in words.splitlines() for p in line.split(self._separator)}
            if words.count(self._separator) >= len(columns) - 1 and labels & pieces:
                place = self.place(first_row + k % len(columns[0]))
                raise ValueError(f"a quote in {place} is not closed, and takes in the next rows")

    def place(self, row: int) -> str:
        """Give the row's number as a spreadsheet shows it."""
        for blank in self._blank_rows:
            row += blank <= row
        return f"row {self._header + row + 1} (data row {row + 1})"


def _fitted(names: list[str], rows: list[list[str]], delimiter: str) -> list[str]:
    """Give the header the width of the rows, where it is clear why they differ."""
    if not rows:
        return names
    width = len(rows[0])
    if not "".join(names[width:] + rows[0][len(names) :]).strip():  # A delimiter ends the line.
        return (names + [""] * width)[:width]
    # R writes no header over row names. Between commas, an extra cell may be a decimal comma.
    named = all(len(row) == len(names) + 1 for row in rows) and delimiter != ","
    return ["", *names] if named and len({row[0] for row in rows}) == len(rows) > 2 else names


def _sniff(sample: str) -> str:
    candidates = [mark for mark in ",;\t|" if mark in sample] or [","]
    if len(candidates) == 1:
        return candidates[0]
    import clevercsv  # It takes longer to import than a small file takes to analyse.

    lines = sample.splitlines()
    whole = lines[:-1] if len(sample) == SNIFFED_CHARACTERS and len(lines) > 1 else lines
    dialect = clevercsv.Sniffer().sniff("\n".join(whole), delimiters=candidates)
    if dialect is None:
        raise ValueError("the delimiter is unclear; name it with --delimiter")
    return dialect.delimiter or ","


class Parquet:
    """A Parquet file, whose columns keep their types."""

    delimiter: str | None = None
    blank = "no value"

    def __init__(self, path: Path) -> None:
        from pyarrow import parquet

        self._file = parquet.ParquetFile(pa.OSFile(os.fsencode(path)))
        index = (self._file.schema_arrow.pandas_metadata or {}).get("index_columns", [])
        unnamed = {name for name in index if str(name).startswith("__index_level_")}
        self.names = ["" if n in unnamed else tidy(n) for n in self._file.schema_arrow.names]

    def batches(self) -> Iterator[list[pa.Array]]:
        """Yield the columns of some rows."""
        for batch in self._file.iter_batches():
            yield batch.columns

    def place(self, row: int) -> str:
        """Count the rows from 1."""
        return f"row {row + 1}"


def no_column(name: str, option: str, names: list[str]) -> str:
    """Say that an option names a column that is not there."""
    return f"{option}: there is no column {name!r}; there are {listed(names)}"


def listed(names: list[Any], most: int = 40) -> str:
    """Quote some names."""
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(repr(str(name)[:100]) for name in names[:most]) + more
