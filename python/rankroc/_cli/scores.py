"""Which columns are scores, and which mark their numbers use for decimals."""

from typing import Any

import numpy as np

from rankroc._cli.cells import Kind
from rankroc._cli.scan import Numbers, Scan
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
    if not name:
        return "no header"
    if probabilities and 2 * np.count_nonzero((column.values < 0) | (column.values > 1)) > present:
        return "not probabilities"
    return None


def settle(scan: Scan, used: list[int], decimal: str | None) -> list[Array]:
    """Return the values of the columns in use, or say which cell is no number or is ambiguous."""
    for k in used:
        if scan.numbers[k].counts[Kind.TEXT]:
            raise ValueError(
                f"{_first(scan, k, Kind.TEXT)}, which is not a number; correct it, or name the "
                "columns to use with --scores"
            )
    totals = sum(scan.numbers[k].counts for k in used)
    in_file = [mark for mark in EITHER if np.asarray(totals)[mark]]
    return [_exact(scan, k, _with_mark(scan, k, decimal, in_file)) for k in used]


def _first(scan: Scan, column: int, kind: Kind) -> str:
    return scan.cell(column, (scan.numbers[column].kinds == kind).argmax())


def _with_mark(scan: Scan, k: int, decimal: str | None, in_file: list[Kind]) -> Array:
    values, kinds, counts = scan.numbers[k]
    own = sorted((mark for mark in EITHER if counts[mark]), key=lambda mark: -counts[mark])
    marks = [MARKS[decimal]] if decimal else own or in_file
    if stray := [mark for mark in own if mark != marks[0]]:
        raise ValueError(
            f"{_first(scan, k, stray[0])}, but its decimal mark is a {marks[0].name.lower()}"
        )
    unclear = [kind for kind in EITHER.values() if counts[kind]]
    if not unclear:
        return values
    if not marks and unclear == [Kind.EITHER_POINT] and scan.source.delimiter != ";":
        return values
    if len(marks) != 1:
        raise ValueError(
            f"{_first(scan, k, unclear[-1])}, in which the mark may be for decimals or for "
            "thousands; name the decimal mark with --decimal point or --decimal comma"
        )
    grouped = np.isin(kinds, [kind for kind in unclear if kind != EITHER[marks[0]]])
    # Rounding undoes the error of the product. A percentage keeps two decimals.
    return np.where(grouped, np.round(values * 1000, 2), values) if grouped.any() else values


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
