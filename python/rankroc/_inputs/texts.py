"""Columns of text as codes into their distinct words, which come sorted."""

from contextvars import ContextVar
from typing import Any

import numpy as np

from rankroc import _core
from rankroc._inputs.arrays import Values, either, if_any
from rankroc._types import Array

# How many threads may code a column, whichever reader of containers comes upon it.
TEXT_THREADS = ContextVar("text_threads", default=1)


def from_arrow_text(column: Any) -> Values:
    """Read a polars or Arrow column. Before polars 1.3 and pyarrow 16 they offer no stream."""
    if not hasattr(column, "__arrow_c_stream__"):
        objects = Values(np.asarray(column, object))
        return from_numpy_text(objects) or objects
    codes, words = _core.arrow_text_codes(column.__arrow_c_stream__(), TEXT_THREADS.get())
    return Values(codes, if_any(codes < 0), words)


def from_numpy_text(values: Values) -> Values | None:
    """Read a vector of Python's or numpy's strings. Anything else gives None."""
    data = values.data
    if data.dtype.kind in "US" and data.itemsize:
        return _from_fixed_width(data)._replace(mask=values.mask)
    if not len(data) or not (data[0] is None or isinstance(data[0], str)):
        return None
    if (coded := _core.list_text_codes(data.tolist(), TEXT_THREADS.get())) is None:
        return None
    codes, words = coded
    return Values(codes, either(values.mask, if_any(codes < 0)), words)


def _from_fixed_width(data: Array) -> Values:
    codes, raw = _core.fixed_width_codes(data, TEXT_THREADS.get())
    words = np.frombuffer(b"".join(raw), data.dtype)
    order = words.argsort(kind="stable")  # Past Latin-1, it is not that of the bytes.
    places = np.empty(len(order), codes.dtype)
    places[order] = np.arange(len(order))
    return Values(places.take(codes), None, words[order].tolist())
