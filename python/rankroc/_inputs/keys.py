"""Keys of any type that name subjects or groups."""

from numbers import Number

import numpy as np

from rankroc import _core
from rankroc._inputs.axes import only_column
from rankroc._inputs.frames import column_names
from rankroc._inputs.values import Values, either, factorize, read_values
from rankroc._types import Array, Data


def read_ids(ids: Data, rows: int) -> Array:
    """Return a private copy of one distinct key per row."""
    values = read_group_keys(ids, rows, "ids", sort=False)
    if values.mask is not None:
        raise ValueError("ids has missing values; pass an id for every row")
    data = values.data
    keys = data.copy() if values.levels is None else np.fromiter(values.levels, object)[data]
    repeats = _twins(data)[0]
    if len(repeats):
        raise ValueError(
            f"id {keys[repeats[:1]].tolist()[0]!r} is repeated; pass one row per subject"
        )
    return keys


def match_keys(first: Array, second: Array) -> Array:
    """For each of the first distinct keys, its position among the second, or -1."""
    kinds = _kind(first), _kind(second)
    if kinds[0] != kinds[1]:
        raise TypeError(
            f"one curve's ids are {kinds[0]} and the other's {kinds[1]}; give both one type"
        )
    if first.dtype.kind == second.dtype.kind != "O":
        both = np.concatenate([first, second])
    else:
        both = factorize(Values(np.concatenate([first, second], dtype=object)), "ids").data
    one, other = _twins(both)
    rows = np.full(len(first), -1)
    rows[np.minimum(one, other)] = np.maximum(one, other) - len(first)
    return rows


def _kind(keys: Array) -> str:
    """Name a family of keys that can equal each other."""
    if keys.dtype.kind in "mM":
        return keys.dtype.type.__name__
    if isinstance(keys[0], str):
        return "text"
    return "numbers" if isinstance(keys[0], Number | np.bool_) else type(keys[0]).__name__


def _twins(keys: Array) -> tuple[Array, Array]:
    """Return the positions of pairs of equal keys."""
    order, starts = _core.segments(sortable(keys), (1, None))
    places = starts[:-1][np.diff(starts) > 1]
    return order[places].astype(np.intp), order[places + 1].astype(np.intp)


def sortable(keys: Array) -> Array:
    """View dates and durations as the integers that the kernel reads."""
    if keys.dtype.kind not in "mM":
        return keys
    return keys.view(np.dtype(np.int64).newbyteorder(keys.dtype.byteorder))


def read_group_keys(groups: Data, rows: int, name: str = "groups", sort: bool = True) -> Values:
    """Return keys that the kernel can sort into the groups' order, with the missing masked."""
    values = _one_per_row(groups, name, rows)
    kind = values.data.dtype.kind
    if values.levels is not None or (kind in "biu"):
        return values
    if kind in "mM" or (kind == "f" and values.data.dtype.itemsize <= 8):
        missing = np.isnan(values.data)
        return values._replace(mask=either(values.mask, missing if missing.any() else None))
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
    if column_names(keys, name) is not None:
        raise TypeError(f"{name} is a data frame; pass one column, or a list of tuples")
    compound = isinstance(keys, list) and len(keys) > 0 and isinstance(keys[0], tuple)
    values = Values(np.fromiter(keys, object)) if compound else read_values(keys, name)
    if values.data.shape == (rows, 1):
        values = only_column(values)
    if values.data.shape != (rows,):
        raise ValueError(
            f"{name} has shape {values.data.shape}; pass one key for each of the {rows} rows"
        )
    return values
