"""One pass over a table, which turns its cells into numbers and codes."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rankroc._cli.reading.cells import Kind, read_cells
from rankroc._cli.reading.sources import Source
from rankroc._types import Array

CELLS_AT_ONCE = 1 << 14


class Numbers(NamedTuple):
    """A column read as numbers. `counts` says how many cells are of each `Kind`."""

    values: Array
    kinds: Array
    counts: Array


class Scan(NamedTuple):
    """The rows that are not blank, by column position. `rows` has their places in the source."""

    source: Source
    rows: Array
    keys: dict[int, pa.ChunkedArray]
    numbers: dict[int, Numbers]

    def place(self, row: Any) -> str:
        """Say where one of these rows is in the file."""
        return self.source.place(int(self.rows[row]))

    def cell(self, column: int, row: Any) -> str:
        """Read a cell again, and say what and where it is."""
        left, place = int(self.rows[row]), self.place(row)
        for columns in self.source.batches():
            if left < len(columns[column]):
                words = (as_text(columns[column])[left].as_py() or "").strip()
                shown = repr(words[:60]) if words else self.source.blank
                return f"column {self.source.names[column]!r} has {shown} in {place}"
            left -= len(columns[column])
        raise ValueError("the input changed while it was read")

    def texts(self, column: int) -> list[str | None]:
        """Read a whole column again."""
        parts = [as_text(columns[column]) for columns in self.source.batches()]
        return list(pa.chunked_array(parts).take(self.rows).to_pylist())


def as_text(cells: pa.Array) -> pa.Array:
    """Spell a column of any type. What has no spelling, such as a list, becomes its type's name."""
    try:
        return cells if cells.type == pa.string() else cells.cast(pa.string())
    except (pa.ArrowNotImplementedError, pa.ArrowInvalid):
        return pa.repeat(str(cells.type), len(cells))


def scan(source: Source, keys: list[int], numeric: list[int]) -> Scan:
    """Read some columns as text and some as numbers. The first key is the label."""
    texts: dict[int, list[pa.Array]] = {key: [] for key in keys}
    places: list[Array] = []
    slabs: dict[tuple[int, ...], tuple[bytearray, bytearray]] = {}  # Which grow without a copy.
    start = 0
    for columns in source.batches():
        kept, size = _filled_rows(columns, keys[0]), len(columns[0])
        places.append(start + kept)
        start += size
        if len(kept) == 0:
            continue
        if len(kept) < size:
            columns = [column.take(kept) for column in columns]  # noqa: PLW2901
        for key, parts in texts.items():
            parts.append(pc.utf8_trim_whitespace(as_text(columns[key])))
        slabs = slabs or {slab: (bytearray(), bytearray()) for slab in _slabs(columns, numeric)}
        for slab, stores in slabs.items():
            for store, found in zip(stores, _read_slab([columns[k] for k in slab]), strict=True):
                store.extend(found.T.tobytes())
    if not any(map(len, places)):
        raise ValueError("the input has a header but no rows")
    numbers: dict[int, Numbers] = {}
    while slabs:
        slab, stores = slabs.popitem()
        values, kinds = (
            np.ascontiguousarray(np.frombuffer(store, dtype).reshape(-1, len(slab)).T)
            for store, dtype in zip(stores, (np.float64, np.uint8), strict=True)
        )
        counts = np.column_stack([np.count_nonzero(kinds == kind, axis=1) for kind in Kind])
        numbers.update(zip(slab, map(Numbers, values, kinds, counts), strict=True))
    pa.default_memory_pool().release_unused()
    chunked = {key: pa.chunked_array(parts) for key, parts in texts.items()}
    return Scan(source, np.concatenate(places), chunked, {k: numbers[k] for k in numeric})


def _filled_rows(columns: list[pa.Array], label: int) -> Array:
    blank = np.arange(len(columns[0]))
    for cells in (columns[label], *columns):
        some = cells if len(blank) == len(cells) else cells.take(blank)
        lengths = pc.binary_length(pc.utf8_trim_whitespace(as_text(some))).fill_null(0)
        if not (blank := blank[lengths.to_numpy() == 0]).size:
            break
    return np.delete(np.arange(len(columns[0])), blank)


def _is_native(kind: pa.DataType) -> bool:
    return bool(
        pa.types.is_floating(kind) or pa.types.is_integer(kind) or pa.types.is_decimal(kind)
    )


def _slabs(columns: list[pa.Array], numeric: list[int]) -> Iterator[tuple[int, ...]]:
    """Group the columns of a wide table, which has too few rows in a batch to pay for a call."""
    width = max(1, CELLS_AT_ONCE // len(columns[0]))
    for _, group in groupby(numeric, lambda k: columns[k].type):
        same = tuple(group)
        yield from (same[k : k + width] for k in range(0, len(same), width))


def _read_slab(columns: list[pa.Array]) -> tuple[Array, Array]:
    cells = columns[0] if len(columns) == 1 else pa.concat_arrays(columns)
    if _is_native(cells.type):
        values = cells.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)
        kinds = np.where(np.isnan(values), np.uint8(Kind.MISSING), np.uint8(Kind.PLAIN))
    else:
        values, kinds = read_cells(as_text(cells))
    return values.reshape(len(columns), -1), kinds.reshape(len(columns), -1)
