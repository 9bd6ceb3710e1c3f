"""The keys that sort rows into groups: one column, or several packed into one integer."""

from typing import Any, NamedTuple

import numpy as np

from rankroc import _core
from rankroc._inputs.adapters import adopted
from rankroc._inputs.arrays import Values, either, take
from rankroc._inputs.frames import column_names, read_columns
from rankroc._inputs.keys import as_native, read_group_keys, sortable
from rankroc._inputs.texts import TEXT_THREADS
from rankroc._types import Array, Data

MOST_CODES = 2**63


@_core.record
class Grouping(NamedTuple):
    """Each row's group."""

    keys: Array  # Native, and ascending in the groups' order.
    missing: Array | None
    columns: list[Values]
    names: list[Any] | None  # Of the columns, if there are several.

    def keys_at(self, rows: Array) -> list[Array]:
        """Return each column's keys in some rows."""
        return [
            take(data, rows)
            if levels is None
            else take(as_native(np.fromiter(levels, object, len(levels))), take(data, rows))
            for data, _, levels, *_ in self.columns
        ]


def read_grouping(groups: Data, rows: int, threads: int) -> Grouping:
    """Read one key per row. Several columns order the groups by the first, then by the next."""
    if type(groups) is np.ndarray and groups.shape == (rows,) and groups.dtype.kind in "biu":
        return Grouping(groups, None, [Values(groups)], None)
    token = TEXT_THREADS.set(threads)
    try:
        return _read_any_keys(adopted(groups, "groups"), rows)
    finally:
        TEXT_THREADS.reset(token)


def _read_any_keys(groups: Data, rows: int) -> Grouping:
    frame = column_names(groups, "groups")
    if frame is None or len(frame.names) < 2:
        keys = read_group_keys(groups, rows)
        return Grouping(keys.data, keys.mask, [keys], None)
    table, names = read_columns(groups, "groups"), list(frame.names)
    given = table if isinstance(table, list) else map(Values, table.data)
    columns = [
        read_group_keys(column, rows, f"column {name!r} of groups")
        for name, column in zip(names, given, strict=True)
    ]
    missing = None
    for column in columns:
        missing = either(missing, column.mask)
    return Grouping(_packed(columns), missing, columns, names)


def _packed(columns: list[Values]) -> Array:
    """Take the columns' codes as the digits of one number."""
    packed, count = _codes(columns[0])
    for column in columns[1:]:
        codes, base = _codes(column)
        if count * base > MOST_CODES:
            packed, count = _core.unit_codes(packed)
        count *= base
        kind = np.uint32 if count < 2**32 else np.uint64
        packed = np.multiply(packed, kind(base), dtype=kind, casting="unsafe")
        np.add(packed, codes, out=packed, dtype=kind, casting="unsafe")
    return packed


def _codes(column: Values) -> tuple[Array, int]:
    """Return ascending codes from 0, and a bound on them. A missing key has any code."""
    data, mask, levels, *_ = column
    if mask is not None:
        data = np.where(mask, np.zeros((), data.dtype), data)
    return _core.unit_codes(sortable(data)) if levels is None else (data, max(len(levels), 1))
