"""Scores in a type that the kernel reads, with exactly the order and ties given."""

import math
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np

from rankroc._inputs.arrays import (
    EXACT_INTEGERS,
    Values,
    blocks,
    either,
    factorize,
    keeps_subnormals,
    may_be_rounded,
    take,
)
from rankroc._types import Array


def as_scores(values: Values, name: str) -> Values:
    """Check the type. Numbers that no native type holds become their ranks, with `levels`."""
    data = values.data
    if values.levels is not None:
        if values.ordered or values.ranked:
            return values
        raise TypeError(
            f"{name} holds text or unordered categories; pass numbers, or an ordered categorical "
            "with one list of categories for all its chunks"
        )
    if data.dtype.kind in "biuf":
        return values if data.dtype.itemsize <= 8 else _from_long_doubles(values)
    if data.dtype == object:
        return _from_builtins(values) or _from_objects(factorize(values, name), name)
    if data.dtype.kind == "V" and np.can_cast(data.dtype, np.float32):  # Such as JAX's bfloat16.
        steps = np.float32(1) + np.float32(0.5) ** np.arange(24, dtype=np.float32)
        epsilon = float(steps[steps.astype(data.dtype).astype(np.float32) == steps][-1] - 1)
        return values._replace(data=data.astype(np.float32), epsilon=epsilon)
    raise TypeError(f"{name} has dtype {data.dtype}; pass real numbers, or an ordered categorical")


@keeps_subnormals
def _from_builtins(values: Values) -> Values | None:
    """Convert Python floats, integers and None directly, if a native type holds them exactly."""
    flat = values.data.ravel()
    kinds = {kind for block in blocks(flat.size) for kind in set(map(type, flat[block]))}
    kinds.discard(type(None))
    narrow = kinds in ({np.float32}, {np.float16})  # Thresholds are rounded to the scores' type.
    if not narrow and not kinds <= {int, bool, float, np.float64}:
        return None
    whole = kinds <= {int, bool}
    dtype: type = kinds.pop() if narrow else np.int64 if whole else np.float64
    data: Array = np.empty(flat.size, dtype)
    absent = np.empty(flat.size, bool)
    for block in blocks(flat.size):
        absent[block] = np.equal(flat[block], None)  # type: ignore[call-overload]
        try:
            data[block] = np.where(absent[block], 0, flat[block])
        except OverflowError:
            return None
        if not whole and may_be_rounded(data[block], flat[block]):
            return None
    shape = values.data.shape
    return Values(
        data.reshape(shape), either(values.mask, absent.reshape(shape) if absent.any() else None)
    )


@keeps_subnormals
def _from_long_doubles(values: Values) -> Values:
    with np.errstate(over="ignore", under="ignore"):
        doubles = values.data.astype(np.float64)
    if ((doubles == values.data) | np.isnan(doubles)).all():
        return values._replace(data=doubles)
    missing = np.isnan(values.data)
    levels, ranks = np.unique(values.data, return_inverse=True)
    mask = either(values.mask, missing if missing.any() else None)
    return Values(ranks.reshape(values.data.shape), mask, levels, ranked=True)


@keeps_subnormals
def _from_objects(coded: Values, name: str) -> Values:
    assert coded.levels is not None
    levels = list(coded.levels)
    present = coded.data if coded.mask is None else coded.data[~coded.mask]
    if not all(issubclass(k, Real | Decimal | np.bool_) for k in set(map(type, levels))):
        used = set(present.ravel().tolist())
        for code, level in enumerate(levels):
            if not isinstance(level, Real | Decimal | np.bool_):
                if code in used:
                    raise TypeError(
                        f"{name} holds {level!r}, which is not a real number; pass numbers"
                    )
                levels[code] = 0
    if all(map(_is_exact_float, levels)):
        return Values(np.array([*levels, np.nan], np.float64)[coded.data], coded.mask)
    ascending, ranks = np.unique(np.array(levels, object), return_inverse=True)
    return Values(ranks[coded.data], coded.mask, ascending, ranked=True)


def _is_exact_float(number: Any) -> bool:
    try:
        return bool(float(number) == number)
    except OverflowError:
        return False


@keeps_subnormals
def thresholds_from(distinct: Values, higher: bool) -> Array:
    """Return a threshold that no score meets, then some scores in order, exactly."""
    scores, levels = distinct.data, distinct.levels
    if levels is not None:
        scores = take(
            levels if isinstance(levels, np.ndarray) else np.fromiter(levels, object), scores
        )
    large = scores.dtype.kind in "iu" and max(map(abs, scores[[0, -1]].tolist())) > EXACT_INTEGERS
    thresholds = np.empty(
        len(scores) + 1, object if large else np.promote_types(scores.dtype, np.float64)
    )
    for block in blocks(len(scores)):
        thresholds[1:][block] = scores[block]
    beyond = math.inf if higher else -math.inf
    thresholds[0] = None if distinct.ordered else math.nan if scores[0] == beyond else beyond
    return thresholds


def is_numeric(scores: Values) -> bool:
    """Whether the scores are finite numbers of a native type, where they are not missing."""
    infinite = scores.data.dtype.kind == "f" and np.isinf(scores.data).any()
    return scores.levels is None and not infinite


def require_numbers(scores: Values) -> None:
    """Refuse scores that have only an order."""
    if not is_numeric(scores):
        raise ValueError(
            "a density needs finite floats or integers as scores; use method 'binormal-ml'"
        )
