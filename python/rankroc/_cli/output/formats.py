"""Findings as a table, as CSV and as JSON."""

import csv
import io
import json
import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from rankroc import __version__
from rankroc._cli.output.findings import Columns, Findings
from rankroc._results.layout import as_text

# A spreadsheet runs a cell that starts so.
FORMULA = ("=", "+", "-", "@", "\t", "\r")


def _rows(columns: Columns) -> Iterator[dict[str, Any]]:
    values = [c.tolist() if isinstance(c, np.ndarray) else c for c in columns.values()]
    return (dict(zip(columns, row, strict=True)) for row in zip(*values, strict=True))


def as_table(findings: Findings) -> str:
    """Lay out every row, with a blank line after each table."""
    blocks = (as_text([part], None) + "\n" * (not isinstance(part, str)) for part in findings.parts)
    return "\n".join(blocks).rstrip()


def as_csv(findings: Findings) -> str:
    """Write one rectangle. With several tables, its first column says which a row belongs to."""
    tables: dict[str, list[Any]] = {name: list(_rows(c)) for name, c in findings.tables.items()}
    tables |= {name: [record] for name, record in findings.records.items() if record is not None}
    rows = [
        {"table": name} | row if len(tables) > 1 else row
        for name, some in tables.items()
        for row in some
    ]
    file = io.StringIO()
    writer = csv.DictWriter(
        file, list({key: 0 for row in rows for key in row}), lineterminator="\n"
    )
    writer.writeheader()
    writer.writerows({key: _csv_cell(value) for key, value in row.items()} for row in rows)
    return file.getvalue().removesuffix("\n")


def _csv_cell(value: Any) -> Any:
    if isinstance(value, str):
        return "'" + value if value.startswith(FORMULA) else value
    return "" if value != value else value


def as_json(findings: Findings) -> str:
    """Write one object, in which a table is a list of objects."""
    tables = {name: list(_rows(columns)) for name, columns in findings.tables.items()}
    whole = {**tables, **findings.records, **findings.facts, "version": __version__}
    return json.dumps(_finite(whole), indent=1, allow_nan=False, ensure_ascii=False)


def _finite(value: Any) -> Any:
    """Put null for NaN and the infinities, which JSON lacks."""
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_finite, value))
    return None if isinstance(value, float) and not math.isfinite(value) else value


FORMATS: dict[str, Callable[[Findings], str]] = {"table": as_table, "csv": as_csv, "json": as_json}
