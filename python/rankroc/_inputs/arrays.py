"""An argument's values with their mask, and array steps that stay exact and hear Ctrl-C."""

import sys
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import wraps
from typing import Any, NamedTuple, ParamSpec, TypeVar

import numpy as np

from rankroc import _core
from rankroc._types import Array

P = ParamSpec("P")
R = TypeVar("R")
EXACT_INTEGERS = 2**53
BLOCK = 1 << 17
NUMPY_NUMBERS = (np.number, np.bool_, np.ndarray)


@_core.record
class Values(NamedTuple):
    """An argument's data. With `levels`, the data are positions in that sequence."""

    data: Array
    mask: Array | None = None
    levels: Sequence[Any] | Array | None = None
    ordered: bool = False
    epsilon: float | None = None  # Of a floating type that numpy lacks, such as bfloat16.
    ranked: bool = False  # The levels are ascending numbers that no native type holds.


def keeps_subnormals(function: Callable[P, R]) -> Callable[P, R]:
    """Make numpy's casts and comparisons exact in a process that flushes tiny numbers to 0."""

    @wraps(function)
    def exact(*arguments: P.args, **options: P.kwargs) -> R:
        with _core.KeepSubnormals():
            return function(*arguments, **options)

    return exact


def is_missing(value: Any) -> bool:
    """Whether one object is None, NaN, NaT or pandas.NA, or a tuple that holds one."""
    if value is None or value is getattr(sys.modules.get("pandas"), "NA", None):
        return True
    return any(map(is_missing, value)) if type(value) is tuple else bool(value != value)


def blocks(size: int) -> Iterator[slice]:
    """Cut work that numpy or a builtin would do in one stretch, so that Ctrl-C is heard."""
    return (slice(start, start + BLOCK) for start in range(0, size, BLOCK))


def take(values: Array, places: Array | slice) -> Array:
    """Return values[places], a block at a time."""
    if isinstance(places, slice) or len(places) <= BLOCK:
        return values[places]
    taken = np.empty(len(places), values.dtype)
    for block in blocks(len(places)):
        taken[block] = values[places[block]]
    return taken


def put(target: Array, places: Array, values: Any) -> None:
    """Set target[places] to one value or to an array of them, a block at a time."""
    for block in blocks(len(places)):
        target[places[block]] = values[block] if np.ndim(values) else values


def stable_order(codes: Array, count: int) -> Array:
    """Order rows by codes below `count`. numpy sorts by radix if they fit 16 bits."""
    return codes.astype(np.min_scalar_type(count), copy=False).argsort(kind="stable")


def factorize(values: Values, name: str) -> Values:
    """Replace values of any type by codes into their distinct values, and mask the missing."""
    flat = values.data.ravel()
    codes = np.empty(flat.size, np.int64)
    known: dict[Any, int] = {}
    levels: list[Any] = []
    for block in blocks(flat.size):
        items = flat[block].tolist()
        if flat.dtype == object and any(
            issubclass(k, NUMPY_NUMBERS) for k in set(map(type, items))
        ):
            items = list(map(as_builtin, items))
        try:
            unseen = [item for item in dict.fromkeys(items) if item not in known]
        except TypeError as error:
            raise TypeError(f"{name} must hold single values, but has an {error}") from None
        known.update(dict.fromkeys(unseen, -1))
        fresh = [item for item in unseen if not is_missing(item)]
        known.update(zip(fresh, range(len(levels), len(levels) + len(fresh)), strict=True))
        levels += fresh
        codes[block] = np.fromiter(map(known.__getitem__, items), np.int64, len(items))
    shaped = codes.reshape(values.data.shape)
    return Values(shaped, either(values.mask, if_any(shaped < 0)), levels)


def as_builtin(item: Any) -> Any:
    """Turn a numpy number into Python's, which compare exactly where numpy's round first."""
    if not isinstance(item, NUMPY_NUMBERS) or item.ndim:
        return item
    if item is np.ma.masked:
        return None
    value = item.item()
    if isinstance(value, np.longdouble):
        return Fraction(*value.as_integer_ratio()) if np.isfinite(value) else float(value)
    return value


def either(first: Array | None, second: Array | None) -> Array | None:
    """Combine two optional masks."""
    if first is None or second is None:
        return second if first is None else first
    return first | second


def if_any(mask: Any) -> Array | None:
    """Drop a mask that marks nothing."""
    return np.asarray(mask) if np.count_nonzero(mask) else None


def may_be_rounded(floats: Array, originals: Any) -> bool:
    """Whether any of the numbers that became these floats was a large integer."""
    large = np.flatnonzero(
        (floats >= np.float64(EXACT_INTEGERS)) | (floats <= -np.float64(EXACT_INTEGERS))
    )
    return not all(isinstance(originals[k], float | np.floating) for k in large)


@keeps_subnormals
def stack(rows: Sequence[Values]) -> Values:
    """Join vectors along a new first axis, as objects where no numeric type holds them all."""
    arrays = [row.data for row in rows]
    data = np.stack(arrays, dtype=common_type(arrays))
    epsilon = rows[0].epsilon if len({row.epsilon for row in rows}) == 1 else None
    if all(row.mask is None for row in rows):
        return Values(data, epsilon=epsilon)
    present = np.zeros(data.shape[1:], bool)
    return Values(data, np.stack([present if row.mask is None else row.mask for row in rows]))


def common_type(arrays: Sequence[Array]) -> type[object] | None:
    """Return `object` if numpy's own choice of a type for all the arrays could round."""
    same = len({array.dtype for array in arrays}) == 1
    whole = not same and all(array.dtype.kind in "bi" for array in arrays)
    return None if same or whole or all(map(_fits_float, arrays)) else object


def _fits_float(data: Array) -> bool:
    if data.dtype.kind in "iu" and data.size:
        return int(data.min()) >= -EXACT_INTEGERS and int(data.max()) <= EXACT_INTEGERS
    return data.dtype.kind in "biuf"
