"""Arithmetic that serves a float and an array alike, without numpy's cost on a float.

Undefined values are made NaN before a division, so that neither kind raises or warns.
"""

import importlib
import math
from collections.abc import Callable
from functools import cache
from typing import overload

import numpy as np

from rankroc._core import clip as clip
from rankroc._core import counts as counts
from rankroc._core import greater as greater
from rankroc._core import lesser as lesser
from rankroc._core import sqrt as sqrt
from rankroc._core import where as where
from rankroc._types import Flags, Floats, Numbers

# The builtin, with a type that mypy can follow through a union.
absolute: Callable[[Numbers], Numbers] = abs  # type: ignore[assignment]
NAN, INF = math.nan, math.inf
BLOCK = 1 << 15


def negated(condition: Flags) -> Flags:
    """As numpy.logical_not."""
    return condition ^ True


def like(model: Numbers, value: Numbers) -> Numbers:
    """Return a value in the shape of a model."""
    if type(model) is float or np.shape(value) == np.shape(model):
        return value
    return np.full(np.shape(model), value)


@cache
def _function(name: str) -> Callable[..., Floats]:
    import scipy.special

    return getattr(scipy.special, name)  # type: ignore[no-any-return]


@cache
def _on_floats(name: str) -> Callable[..., float]:
    """Return scipy's version for scalars, which spares the cost of a ufunc."""
    return getattr(importlib.import_module("scipy.special.cython_special"), name)  # type: ignore[no-any-return]


@overload
def special(name: str, *arguments: float) -> float: ...
@overload
def special(name: str, first: Floats, /, *arguments: Numbers) -> Floats: ...
@overload
def special(name: str, *arguments: Numbers) -> Numbers: ...
def special(name: str, *arguments: Numbers) -> Numbers:
    """Call a function of scipy.special."""
    for argument in arguments:
        if type(argument) is not float:
            break
    else:
        return _on_floats(name)(*arguments)
    small = all(np.size(argument) <= BLOCK for argument in arguments)
    return _function(name)(*arguments) if small else in_blocks(_function(name), *arguments)


def in_blocks(function: Callable[..., Floats], *arguments: Numbers) -> Floats:
    """Apply an elementwise function a block at a time, which stays in cache and hears Ctrl-C."""
    arrays = np.broadcast_arrays(*arguments)
    result = np.empty(arrays[0].size)
    columns = [array.reshape(-1) for array in arrays]
    for start in range(0, result.size, BLOCK):
        result[start : start + BLOCK] = function(
            *(column[start : start + BLOCK] for column in columns)
        )
    return result.reshape(arrays[0].shape)
