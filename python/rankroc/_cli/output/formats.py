"""Findings as a table, as CSV and as JSON, in pieces: there can be millions of pairs."""

import csv
import io
import json
import math
import textwrap
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import repeat

import numpy as np

from rankroc import __version__
from rankroc._cli.output import tables
from rankroc._cli.output.findings import Columns, Findings

ROWS_AT_ONCE = 4096
LINE_LENGTH = 100
# A spreadsheet runs a cell that starts so.
FORMULA = ("=", "+", "-", "@", "\t", "\r")


def _length(columns: Columns) -> int:
    return len(next(iter(columns.values()), ()))


def _pieces(columns: Columns) -> Iterator[dict[str, Sequence[object]]]:
    """Yield some rows at a time, as columns of Python values."""
    for start in range(0, _length(columns), ROWS_AT_ONCE):
        piece = {key: values[start : start + ROWS_AT_ONCE] for key, values in columns.items()}
        yield {key: v.tolist() if isinstance(v, np.ndarray) else v for key, v in piece.items()}


def as_table(findings: Findings) -> Iterator[str]:
    """Lay out every row of the results, and then the methods."""
    for words, columns in tables.captioned(findings.parts):
        yield f"{_wrapped(words)}\n"
        if columns is not None:
            line = "  ".join(
                f"%{'-' * tables.holds_text(values)}{tables.width(key, values)}s"
                for key, values in columns.items()
            )
            yield (line % tuple(map(tables.heading, columns))).rstrip() + "\n"
            for piece in _pieces(columns):
                rows = zip(*map(tables.cells, piece, piece.values()), strict=True)
                yield "".join((line % row).rstrip() + "\n" for row in rows)
        yield "\n"
    paragraphs = "\n\n".join(map(_wrapped, findings.methods.split("\n")))
    yield f"Methods\n{paragraphs}\n"


def _wrapped(words: str) -> str:
    return textwrap.fill(words, LINE_LENGTH, break_long_words=False, break_on_hyphens=False)


def as_csv(findings: Findings) -> Iterator[str]:
    """Write one rectangle. With several tables, its first column says which a row belongs to."""
    named = dict(findings.tables)
    for name, record in findings.records.items():
        if record is not None:
            named[name] = {key: [value] for key, value in record.items()}
    keys = ["table"] if len(named) > 1 else []
    keys += {key: None for columns in named.values() if _length(columns) for key in columns}
    yield _csv_lines([keys])
    for name, columns in named.items():
        for piece in _pieces(columns):
            cells = {key: map(_csv_cell, values) for key, values in piece.items()}
            filled = (cells.get(key, repeat(name if key == "table" else "")) for key in keys)
            yield _csv_lines(zip(*filled, strict=False))


def _csv_lines(rows: Iterable[Iterable[object]]) -> str:
    file = io.StringIO()
    csv.writer(file, lineterminator="\n").writerows(rows)
    return file.getvalue()


def _csv_cell(value: object) -> object:
    if isinstance(value, str):
        return "'" + value if value.startswith(FORMULA) else value
    return "" if value != value else value


def as_json(findings: Findings) -> Iterator[str]:
    """Write one object, in which a table is a list of objects."""
    yield "{"
    for name, columns in findings.tables.items():
        yield f'\n "{name}": ['
        template = "\n  {" + ",".join(f'\n   "{key}": %s' for key in columns) + "\n  }"
        for k, piece in enumerate(_pieces(columns)):
            rows = zip(*map(_json_cells, piece.values()), strict=True)
            yield "," * (k > 0) + ",".join(template % row for row in rows)
        yield "\n ]," if _length(columns) else "],"
    rest = _finite({**findings.records, **findings.facts, "version": __version__})
    yield json.dumps(rest, indent=1, ensure_ascii=False).removeprefix("{") + "\n"


def _json_cells(values: Sequence[object]) -> list[str]:
    # One call encodes the column. JSON escapes a line break within a value.
    lines = json.dumps(list(map(_finite, values)), ensure_ascii=False, separators=("\n", ":"))
    return lines[1:-1].split("\n")


def _finite(value: object) -> object:
    """Put null for NaN and the infinities, which JSON lacks."""
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    return {key: _finite(item) for key, item in value.items()} if isinstance(value, dict) else value


FORMATS: dict[str, Callable[[Findings], Iterator[str]]] = {
    "table": as_table,
    "csv": as_csv,
    "json": as_json,
}
