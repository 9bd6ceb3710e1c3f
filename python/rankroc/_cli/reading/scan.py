"""One pass over a table, which keeps typed numbers as they are and parses text."""

import re
from collections.abc import Iterator, Set
from contextlib import closing, suppress
from itertools import groupby
from typing import NamedTuple
from uuid import UUID

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rankroc._cli.reading.cells import Kind, read_cell, read_cells
from rankroc._cli.reading.source import MIXED, Batch, Source
from rankroc._types import Array

CELLS_AT_ONCE = 1 << 14
_TEXT = re.compile(r"[^\W\deE]\w\w|\d[-/:]")


class Numbers:
    """A column read as numbers, with each cell's `Kind`. Values among the `codes` are missing."""

    def __init__(self, values: Array, kinds: Array, codes: Set[str]) -> None:
        for code in codes:
            absent = values == read_cell(code)[0]
            values[absent], kinds[absent] = np.nan, Kind.MISSING
        self.values, self.kinds, self.flags = values, kinds, int(np.bitwise_or.reduce(kinds))

    def count(self, flags: int) -> int:
        """Count the cells that have any of some flags."""
        return self.flags & flags and int(np.count_nonzero(self.where(flags)))

    def where(self, flags: int) -> Array:
        """Mark the cells that have any of some flags."""
        return self.kinds & np.uint8(flags) > 0


class Scan(NamedTuple):
    """The rows that are not blank, by column position. `rows` has their numbers in the file."""

    source: Source
    rows: Array
    keys: dict[int, pa.Array]
    numbers: dict[int, Numbers]

    def place(self, marked: Array) -> str:
        """Say where the first of some marked rows is in the file."""
        row, header = self.rows[marked.argmax()], self.source.header_row
        return f"row {row}" + f" (data row {row - header})" * bool(header)

    def cell(self, column: int, marked: Array) -> str:
        """Say what and where the first of some marked cells is."""
        words = (self.texts(column)[int(marked.argmax())].as_py() or "").strip()
        shown = repr(words[:60]) if words else "no value"
        return f"column {self.source.names[column]!r} has {shown} in {self.place(marked)}"

    def texts(self, column: int) -> pa.Array:
        """Read a whole column again."""
        return as_text(scan(self.source, [*self.keys, column], [], set()).keys[column])


def as_text(cells: pa.Array) -> pa.Array:
    """Spell a column of any type, so that values that differ stay different."""
    if cells.type == MIXED:
        return pc.coalesce(cells.field(1), cells.field(0).cast(pa.string()))
    with suppress(pa.ArrowNotImplementedError, pa.ArrowInvalid):
        words, is_binary = cells.cast(pa.string()), "binary" in str(cells.type)
        if not is_binary or pc.all(pc.utf8_is_printable(words), min_count=0).as_py():
            return words
    return pa.array([None if c is None else _spelled(c) for c in cells.to_pylist()], pa.string())


def _spelled(cell: object) -> str:
    if isinstance(cell, bytes):
        return str(UUID(bytes=cell)) if len(cell) == 16 else f"0x{cell.hex()}"
    return str(cell)


def scan(source: Source, keys: list[int], numeric: list[int], codes: Set[str]) -> Scan:
    """Keep some columns as they are, and read others as numbers. The first key is the label."""
    parts: dict[int, list[pa.Array]] = {key: [] for key in keys}
    places: list[Array] = []
    slabs: dict[tuple[int, ...], list[tuple[Array, Array]]] = {}
    with closing(source.batches({*keys, *numeric})) as batches:
        filled = _without_blank_rows(batches, keys[0]) if source.has_blank_rows else batches
        for rows, columns in filled:
            places.append(rows)
            for key, some in parts.items():
                some.append(columns[key])
            slabs = slabs or {slab: [] for slab in _slabs(columns, numeric)}
            for slab, pieces in slabs.items():
                first, *rest = (columns[k] for k in slab)
                cells = pa.concat_arrays([first, *rest]) if rest else first
                pieces.append(_read_numbers(cells, codes))
    if not places:
        raise ValueError("the input has a header but no rows")
    numbers: dict[int, Numbers] = {}
    for slab in list(slabs):
        values, kinds = (
            np.hstack([piece.reshape(len(slab), -1) for piece in arrays])
            for arrays in zip(*slabs.pop(slab), strict=True)
        )
        numbers |= {k: Numbers(values[j], kinds[j], codes) for j, k in enumerate(slab)}
        pa.default_memory_pool().release_unused()
    whole = {key: pa.concat_arrays(parts.pop(key)) for key in list(parts)}
    return Scan(source, np.concatenate(places), whole, numbers)


def _without_blank_rows(batches: Iterator[Batch], label: int) -> Iterator[Batch]:
    for rows, columns in batches:
        blank = np.arange(len(rows))
        for cells in (columns[label], *columns):
            lengths = pc.binary_length(pc.utf8_trim_whitespace(as_text(cells.take(blank))))
            if not (blank := blank[lengths.fill_null(0).to_numpy() == 0]).size:
                break
        if (kept := np.delete(np.arange(len(rows)), blank)).size:
            yield rows[kept], [cells.take(kept) for cells in columns] if blank.size else columns


def _slabs(columns: list[pa.Array], numeric: list[int]) -> Iterator[tuple[int, ...]]:
    """Group the columns of a wide table, which has too few rows in a batch to pay for a call."""
    width = max(1, CELLS_AT_ONCE // len(columns[0]))

    def family(k: int) -> tuple[object, bool]:
        # Text among numbers would slow the parsing of both.
        first = columns[k][0].as_py() if pa.types.is_string(columns[k].type) else None
        return columns[k].type, bool(first and _TEXT.search(first))

    for _, group in groupby(numeric, family):
        same = tuple(group)
        yield from (same[k : k + width] for k in range(0, len(same), width))


def _read_numbers(cells: pa.Array, codes: Set[str]) -> tuple[Array, Array]:
    if cells.type == MIXED:
        typed = cells.field(0).to_numpy(zero_copy_only=False)
        values, kinds = read_cells(cells.field(1), codes)
        return np.where(np.isnan(typed), values, typed), kinds * np.isnan(typed)
    if pa.types.is_nested(cells.type) or pa.types.is_timestamp(cells.type):  # Slow as text.
        return np.full(len(cells), np.nan), np.full(len(cells), Kind.TEXT, np.uint8)
    if pa.types.is_decimal(cells.type):  # Arrow's direct cast makes 0.35 0.35000000000000003.
        cells = cells.cast(pa.string()).cast(pa.float64())
    elif pa.types.is_integer(cells.type):
        cells = cells.cast(pa.float64(), safe=False)
    elif not pa.types.is_floating(cells.type):
        return read_cells(as_text(cells), codes)
    values = cells.to_numpy(zero_copy_only=False)
    return values, np.isnan(values) * np.uint8(Kind.MISSING)
