"""Keys of any type that name subjects."""

import numpy as np

from rankroc._inputs.values import Values, factorize, read_values
from rankroc._types import Array, Data


def read_ids(ids: Data, rows: int) -> Array:
    """Return a private copy of one distinct key per row."""
    values = read_values(ids, "ids")
    if values.data.shape != (rows,):
        raise ValueError(
            f"ids has shape {values.data.shape}; pass one id for each of the {rows} rows"
        )
    if values.levels is None and values.data.dtype.kind in "OT":
        values = factorize(values, "ids")
    data = values.data
    if values.mask is not None or (data != data).any():  # noqa: PLR0124
        raise ValueError("ids has missing values; pass an id for every row")
    keys = data.copy() if values.levels is None else np.fromiter(values.levels, object)[data]
    order = np.argsort(data)
    repeats = order[1:][data[order[1:]] == data[order[:-1]]]
    if len(repeats):
        raise ValueError(
            f"id {keys[repeats[:1]].tolist()[0]!r} is repeated; pass one row per subject"
        )
    return keys


def match_keys(first: Array, second: Array) -> Array:
    """For each of the first distinct keys, its position among the second, or -1."""
    if first.dtype.kind == second.dtype.kind and first.dtype != object:
        order, wanted = np.argsort(second), np.argsort(first)
        places = np.empty(len(first), np.intp)
        places[wanted] = np.searchsorted(second[order], first[wanted])
        rows = order[np.minimum(places, len(second) - 1)]
        return np.where(second[rows] == first, rows, -1)
    if isinstance(first[0], str) != isinstance(second[0], str):
        raise TypeError(
            f"one curve's ids are text and the other's are not ({first[0]!r}, {second[0]!r}); "
            "give both one type"
        )
    both = np.concatenate([second.astype(object), first.astype(object)])
    codes = factorize(Values(both), "ids").data[len(second) :]
    return np.where(codes < len(second), codes, -1)
