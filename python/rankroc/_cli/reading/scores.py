"""Which columns are scores, and which mark their numbers use for decimals."""

from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

import numpy as np

from rankroc._cli.reading.cells import Kind
from rankroc._cli.reading.scan import Numbers, Scan
from rankroc._inputs.values import EXACT_INTEGERS
from rankroc._types import Array

EITHER = {Kind.POINT: Kind.EITHER_POINT, Kind.COMMA: Kind.EITHER_COMMA}
MARKS = {"point": Kind.POINT, "comma": Kind.COMMA}


def why_skipped(name: str, column: Numbers, probabilities: bool) -> str | None:
    """Say why a column that nobody named holds no scores. A stray cell is never the reason."""
    present, words = len(column.kinds) - column.counts[Kind.MISSING], column.counts[Kind.TEXT]
    if present == 0:
        return "empty"
    if 2 * words > present:
        return "text"
    if column.counts[Kind.TRUTH] == present:
        return "true or false"
    if not name:
        return "no header"
    if probabilities and 2 * np.count_nonzero((column.values < 0) | (column.values > 1)) > present:
        return "not probabilities"
    return None


def settle(
    scan: Scan, used: list[int], decimal: str | None, all_columns: Callable[[], Iterable[Numbers]]
) -> list[Array]:
    """Return the values of the columns in use, or say which cell is no number or is ambiguous.

    What a column leaves open is decided by all the file's columns, in use or not.
    """
    for k in used:
        counts = scan.numbers[k].counts
        numbers = counts[Kind.PLAIN : Kind.TRUTH].any()
        for stray in (Kind.TEXT, Kind.TRUTH) if numbers else (Kind.TEXT,):
            if counts[stray]:
                raise ValueError(
                    f"{_first(scan, k, stray)}, which is not a number; correct it, or name the "
                    "columns to use with --scores"
                )

    @cache
    def in_file() -> list[Kind]:
        columns = [c for c in all_columns() if why_skipped("named", c, False) is None]
        return [mark for mark in EITHER if any(column.counts[mark] for column in columns)]

    return [_exact(scan, k, _with_mark(scan, k, decimal, in_file)) for k in used]


def _first(scan: Scan, column: int, kind: Kind) -> str:
    return scan.cell(column, (scan.numbers[column].kinds == kind).argmax())


def _with_mark(scan: Scan, k: int, decimal: str | None, in_file: Callable[[], list[Kind]]) -> Array:
    values, kinds, counts = scan.numbers[k]
    own = sorted((mark for mark in EITHER if counts[mark]), key=lambda mark: -counts[mark])
    marks = [MARKS[decimal]] if decimal else own[:1]
    if stray := [mark for mark in own if mark not in marks]:
        raise ValueError(
            f"{_first(scan, k, stray[0])}, but its decimal mark is a {marks[0].name.lower()}"
        )
    unclear = [kind for kind in EITHER.values() if counts[kind]]
    if not unclear:
        return values
    delimiter = scan.source.delimiter
    if not marks and delimiter is not None:
        marks = in_file()
    if not marks and unclear == [Kind.EITHER_POINT]:
        # Beside 850, 1.200 may well be 1200, if the file could have decimal commas.
        hundreds = (abs(values[kinds == Kind.PLAIN]) >= 100).any()
        if delimiter in (None, ",") or (delimiter != ";" and not hundreds):
            return values
    grouping = [kind for kind in unclear if len(marks) != 1 or kind != EITHER[marks[0]]]
    if not grouping:
        return values
    grouped = np.isin(kinds, grouping)
    # Among numbers with decimals, a lone 1,234 is as likely a slip for 1.234.
    if len(marks) != 1 or (not decimal and (values[~grouped & np.isfinite(values)] % 1).any()):
        raise ValueError(
            f"{_first(scan, k, grouping[-1])}, in which the mark may be for decimals or for "
            "thousands; correct it, or name the decimal mark with --decimal point or "
            "--decimal comma"
        )
    # Rounding undoes the error of the product. A percentage keeps two decimals.
    return np.where(grouped, np.round(values * 1000, 2), values)


def _exact(scan: Scan, k: int, values: Array) -> Array:
    """Read integers again where floats would tie them."""
    plain = scan.numbers[k].counts[[Kind.MISSING, Kind.PLAIN]].sum() == len(values)
    if not plain or not (abs(values) >= EXACT_INTEGERS).any():
        return values
    exact: list[Any] = [
        int(text) if text and text.strip().lstrip("+-").isdecimal() else value
        for text, value in zip(scan.texts(k), values.tolist(), strict=True)
    ]
    return np.array(exact, object)
