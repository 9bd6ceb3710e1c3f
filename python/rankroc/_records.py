"""Steps on named tuples whose numbers have one entry for each vector of a batch."""

from collections.abc import Callable, Sequence
from operator import itemgetter, methodcaller
from typing import Any, TypeVar, cast

import numpy as np

from rankroc import _core
from rankroc._types import Array

T = TypeVar("T")


def combined(records: Sequence[T], combine: Callable[[list[Any]], object]) -> T:
    """Apply a function to each field's values in several records, and to nested fields too."""
    first = records[0]
    if first is None or not isinstance(first, tuple):
        return cast("T", first if first is None else combine(list(records)))
    fields = [combined(same, combine) for same in zip(*cast("Any", records), strict=True)]
    return cast("T", first._make(fields) if hasattr(first, "_make") else tuple(fields))


def pick(record: T, index: Array | int) -> T:
    """Take some vectors, or one as floats. A float stands for all vectors."""
    take = methodcaller("item", index) if isinstance(index, int) else itemgetter(index)
    return _core.map_fields(record, np.ndarray, take)


def broadcast(record: T, shape: tuple[int, ...]) -> T:
    """Give every field the shape of a batch."""

    def filled(value: Any) -> object:
        whole = type(value) is np.ndarray and value.shape == shape
        return value.copy() if whole else np.full(shape, value)

    return _core.map_fields(record, object, filled)


def stacked(records: Sequence[T], shape: tuple[int, ...]) -> T:
    """Join the records of single vectors into that of a batch."""
    return combined(records, lambda values: np.reshape(values, shape))
