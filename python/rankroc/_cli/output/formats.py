"""Findings as a table, as CSV and as JSON, in pieces: there can be millions of pairs."""

import csv
import io
import json
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import repeat

import numpy as np

from rankroc import __version__
from rankroc._cli.output.findings import Columns, Findings
from rankroc._results import text
from rankroc._types import Array

ROWS_AT_ONCE = 4096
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
    """Lay out every row, with a blank line between a table and what follows."""
    for k, part in enumerate(findings.parts, 1):
        if isinstance(part, str):
            yield f"{part}\n"
            continue
        widest = (text.cells({key: _extremes(values)}, None)[0][0] for key, values in part.items())
        line = "  ".join(f"%{max(map(len, cells))}s" for cells in widest) + "\n"
        yield line % tuple(part)
        for piece in _pieces(part):
            _, *rows = zip(*text.cells(piece, None)[0], strict=True)
            yield "".join(line % row for row in rows)
        yield "\n" * (k < len(findings.parts))


def _extremes(values: Array | Sequence[object]) -> list[object]:
    """Choose a few values of a column, among which is the one that prints widest."""
    if not isinstance(values, np.ndarray) or values.dtype.kind != "f":
        return list(set(values))
    finite = np.isfinite(values)
    sides = (values[finite & (values < 0)], values[finite & (values >= 0)], values[~finite])
    return [float(pick(side)) for side in sides if side.size for pick in (np.min, np.max)]


def as_csv(findings: Findings) -> Iterator[str]:
    """Write one rectangle. With several tables, its first column says which a row belongs to."""
    tables = dict(findings.tables)
    for name, record in findings.records.items():
        if record is not None:
            tables[name] = {key: [value] for key, value in record.items()}
    keys = ["table"] if len(tables) > 1 else []
    keys += {key: None for columns in tables.values() if _length(columns) for key in columns}
    yield _csv_lines([keys])
    for name, columns in tables.items():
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
