"""Keys of any type that name subjects or groups."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import date, datetime
from numbers import Number
from typing import Any

import numpy as np

from rankroc import _core
from rankroc._inputs.adapters import adopted, read_values
from rankroc._inputs.arrays import Values, either, factorize, put, take
from rankroc._inputs.axes import only_column
from rankroc._inputs.frames import column_names, read_columns
from rankroc._inputs.options import within_limit
from rankroc._inputs.texts import from_numpy_text
from rankroc._types import Array, Codes, Data


def read_keys(given: Data, rows: int, name: str) -> tuple[Array, Array]:
    """Return a private copy of one key per row, and the keys numbered from 0."""
    data, _, levels, *_ = _complete_keys(given, rows, name)
    return data.copy() if levels is None else np.fromiter(levels, object)[data], _dense_codes(data)


def read_codes(given: Data, rows: int, name: str) -> tuple[Codes, int]:
    """Return one key per row, numbered from 0, and how many keys there are."""
    plain = type(given) is np.ndarray and given.shape == (rows,) and given.dtype.kind in "iu"
    return _core.unit_codes(given if plain else sortable(_complete_keys(given, rows, name).data))


def _complete_keys(given: Data, rows: int, name: str) -> Values:
    values = read_group_keys(given, rows, name, sort=False)
    if values.mask is not None:
        raise ValueError(f"{name} has missing values; pass a key for every row")
    return values


def count_rows(labels: Data, name: str) -> int:
    """Return the length of a column, within the limit."""
    if not hasattr(labels, "__len__"):
        raise TypeError(f"{name} is of type {type(labels).__name__}; pass one label per subject")
    within_limit(len(labels), name)
    return len(labels)


def read_ids(ids: Data, rows: int) -> Array:
    """Return a private copy of one distinct key per row."""
    keys, codes = read_keys(ids, rows, "ids")
    if codes.max() < rows - 1:
        (key,) = keys[codes == np.bincount(codes).argmax()][:1].tolist()
        raise ValueError(f"id {key!r} is repeated; for several rows per subject pass cluster=")
    return keys


def joint_codes(arrays: Sequence[Array], name: str) -> list[Array]:
    """Give the keys of several arrays codes from 0, in common."""
    kinds = sorted({_kind(keys) for keys in arrays if len(keys)})
    if len(kinds) > 1:
        raise TypeError(
            f"one curve's {name} are {kinds[0]} and another's {kinds[1]}; give both one type"
        )
    if len({keys.dtype.kind for keys in arrays}) == 1 and arrays[0].dtype != object:
        together = np.concatenate(arrays)
    else:
        together = factorize(Values(np.concatenate(arrays, dtype=object)), name).data
    return np.split(
        _dense_codes(together), np.cumsum([len(keys) for keys in arrays[:-1]], dtype=int)
    )


def class_codes(keys: Values, rows: Array | slice) -> tuple[Array, list[Any]]:
    """Return each of some rows' position among their classes, and those classes in order."""
    codes, classes = compact_codes(keys, rows)
    return codes.astype(np.int64), list(classes)


def compact_codes(keys: Values, rows: Array | slice) -> tuple[Array, Sequence[Any]]:
    """As `class_codes`, with unsigned 32-bit codes, and consecutive integers as a range."""
    data = keys.data[rows]
    codes, count = _core.unit_codes(sortable(data))
    classes: Sequence[Any] = ()
    if count and data.dtype.kind in "iu":
        classes = range(int(data.min()), int(data.max()) + 1)[: count + 1]
    if len(classes) != count:
        distinct = np.empty(count, data.dtype)
        put(distinct, codes, data)
        classes = distinct.tolist()
    return codes, classes if keys.levels is None else [keys.levels[k] for k in classes]


def match_keys(first: Array, second: Array) -> Array:
    """For each of the first distinct keys, its position among the second, or -1."""
    if first.dtype == second.dtype != object and np.array_equal(first, second):
        return np.arange(len(first))
    codes, other_codes = joint_codes([first, second], "ids")
    places = np.full(len(first) + len(second), -1)
    put(places, other_codes, np.arange(len(second)))
    return take(places, codes)


def _kind(keys: Array) -> str:
    """Name a family of keys that can equal each other."""
    if keys.dtype.kind in "mM":
        return keys.dtype.type.__name__
    if isinstance(keys[0], str):
        return "text"
    if isinstance(keys[0], datetime):
        return "datetime"
    return "numbers" if isinstance(keys[0], Number | np.bool_) else type(keys[0]).__name__


def _dense_codes(keys: Array) -> Array:
    """Give native keys codes in ascending order."""
    return _core.unit_codes(sortable(keys))[0].astype(np.int64)


def sortable(keys: Array) -> Array:
    """View dates and durations as the integers that the kernel reads."""
    if keys.dtype.kind not in "mM":
        return keys
    return keys.view(np.dtype(np.int64).newbyteorder(keys.dtype.byteorder))


def read_group_keys(groups: Data, rows: int, name: str = "groups", sort: bool = True) -> Values:
    """Return keys that the kernel can sort into the groups' order, with the missing masked."""
    within_limit(rows, name)
    values = _one_per_row(groups, name, rows)
    kind = values.data.dtype.kind
    if values.levels is not None or (kind in "biu"):
        return values
    if kind in "mM" or (kind == "f" and values.data.dtype.itemsize <= 8):
        missing = np.isnan(values.data)
        return values._replace(mask=either(values.mask, missing if missing.any() else None))
    if sort and (words := from_numpy_text(values)) is not None:
        return words
    coded = factorize(values, name)
    assert coded.levels is not None
    if not sort:
        return coded
    try:
        order = sorted(range(len(coded.levels)), key=coded.levels.__getitem__)
    except TypeError:  # Keys of mixed types stay in the order in which they first appear.
        return coded
    ranks = np.zeros(len(order) + 1, np.int64)
    ranks[order] = np.arange(len(order))
    return Values(ranks[coded.data], coded.mask, [coded.levels[code] for code in order])


def _one_per_row(keys: Data, name: str, rows: int) -> Values:
    keys = adopted(keys, name)
    if not isinstance(keys, Values) and column_names(keys, name) is not None:
        table = read_columns(keys, name)
        columns = table if isinstance(table, list) else list(map(Values, table.data))
        keys = (
            columns[0] if len(columns) == 1 else list(zip(*map(_as_objects, columns), strict=True))
        )
    if isinstance(keys, Values):
        values = keys
    elif (plain := _core.plain_list(keys)) is not None and plain.ndim == 1:
        values = Values(plain)
    elif isinstance(keys, list | tuple) and tuple in set(map(type, keys)):
        values = Values(np.fromiter(keys, object))
    else:
        values = read_values(keys, name)
    if values.data.shape == (rows, 1):
        values = only_column(values)
    if values.data.shape != (rows,):
        raise ValueError(
            f"{name} has shape {values.data.shape}; pass one key for each of the {rows} rows"
        )
    return values


def _as_objects(column: Values) -> list[Any]:
    data = (
        column.data
        if column.levels is None
        else np.fromiter([*column.levels, None], object)[column.data]
    )
    items = list(data) if data.dtype.kind in "mM" else data.tolist()
    return (
        items
        if column.mask is None
        else [None if gone else x for x, gone in zip(items, column.mask, strict=True)]
    )


def as_native(keys: Array) -> Array:
    """Give Python objects a numpy type where one holds them all, so that tables can use them."""
    native: dict[type, Any] = {int: np.int64, float: np.float64, bool: np.bool_, date: "M8[D]"}
    dtype = native.get(type(keys[0])) if len(keys) else None
    if dtype and len(set(map(type, keys))) == 1:
        with suppress(OverflowError):
            return keys.astype(dtype)
    return keys
