"""Checks of single options."""

import operator
from collections.abc import Collection
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from rankroc import _core
from rankroc._core import MAX_ROWS
from rankroc._types import Alternative, Array

ALTERNATIVES = ("two-sided", "greater", "less")


def choice(value: Any, name: str, allowed: Collection[str]) -> str:
    """Require one of a few words."""
    if isinstance(value, str) and value in allowed:
        return value
    raise ValueError(f"{name} is {value!r}; pass one of {', '.join(map(repr, allowed))}")


def only_one(options: dict[str, Any]) -> tuple[str, Any]:
    """Require exactly one option that is not None, and return its name and value."""
    given = [option for option in options.items() if option[1] is not None]
    if len(given) != 1:
        *others, last = options
        raise ValueError(f"pass exactly one of {'=, '.join(others)}= and {last}=")
    return given[0]


def integer(value: Any, name: str) -> int:
    """Require a whole number."""
    if isinstance(value, bool) or not hasattr(value, "__index__"):
        raise TypeError(f"{name} is {value!r}; pass an integer")
    return operator.index(value)


def count_of(value: Any, name: str, least: int = 1, most: int | None = None) -> int:
    """Require a whole number that is positive, or else within some limits."""
    count = integer(value, name)
    if count < least or (most is not None and count > most):
        wanted = (
            "a positive number" if most is None else f"from {least} up to the limit of {most:,}"
        )
        raise ValueError(f"{name} is {count:,}; pass {wanted}")
    return count


def within_limit(rows: int, name: str) -> None:
    """Refuse a vector that is too long, before anything of its size is made."""
    if rows > MAX_ROWS:
        raise ValueError(f"{name} has {rows:,} rows; the limit is {MAX_ROWS:,} per vector")


def number(value: Any, name: str) -> float:
    """Require a real number."""
    if type(value) is not float and (isinstance(value, bool) or not isinstance(value, Real)):
        raise TypeError(f"{name} is {value!r}; pass a number")
    return float(value)


def proportion(value: Any, name: str) -> float:
    """Require a number strictly between 0 and 1."""
    result = number(value, name)
    if not 0 < result < 1:
        raise ValueError(f"{name} is {value!r}; pass a number between 0 and 1, both excluded")
    return result


def flag(value: Any, name: str) -> bool:
    """Require True or False."""
    if not isinstance(value, bool | np.bool_):
        raise TypeError(f"{name} is {value!r}; pass True or False")
    return bool(value)


def optional_flag(value: Any, name: str) -> bool | None:
    """Require True, False or None."""
    return None if value is None else flag(value, name)


def rate_range(value: Any, name: str) -> tuple[float, float]:
    """Require two rising numbers in [0, 1]."""
    if not isinstance(value, tuple | list | np.ndarray) or len(value) != 2:
        raise TypeError(f"{name} is {value!r}; pass a range such as (0, 0.2)")
    low, high = number(value[0], name), number(value[1], name)
    if not (low >= 0 and low + 1e-12 <= high <= 1):
        raise ValueError(f"{name} is {value!r}; pass (low, high) with 0 <= low < high <= 1")
    return low, high


def rates(value: Any, name: str) -> Array:
    """Require a number in [0, 1], or an array of them."""
    array = np.asarray(value)
    if array.dtype.kind not in "iuf":
        raise TypeError(f"{name} is {value!r}; pass numbers from 0 to 1")
    if not ((array >= 0) & (array <= 1)).all():
        raise ValueError(f"{name} is {value!r}; pass numbers from 0 to 1")
    return array.astype(float)


def checked_margin(value: Any, widest: float) -> float | None:
    """Require None, or a positive margin that a difference could exceed."""
    if value is not None and not 0 < number(value, "margin") < widest:
        raise ValueError(f"margin is {value!r}; pass a positive number below {widest:g}")
    return None if value is None else float(value)


@_core.record
class Confidence(NamedTuple):
    """A checked `confidence_level` and `alternative`."""

    level: float
    alternative: Alternative
    tail: float  # The probability beyond each finite limit.


USUAL_CONFIDENCE = Confidence(0.95, "two-sided", (1 - 0.95) / 2)


def read_confidence(confidence_level: Any, alternative: Any = "two-sided") -> Confidence:
    """Check the two options."""
    if type(confidence_level) is float and (confidence_level, alternative) == (0.95, "two-sided"):
        return USUAL_CONFIDENCE
    level = proportion(confidence_level, "confidence_level")
    if choice(alternative, "alternative", ALTERNATIVES) == "two-sided":
        return Confidence(level, alternative, (1 - level) / 2)
    if level <= 0.5:
        raise ValueError(f"confidence_level is {level}; a one-sided interval needs more than 0.5")
    return Confidence(level, alternative, 1 - level)


def checked_correlation(value: Any) -> float:
    """Require a number from -1 to 1."""
    if not -1 <= number(value, "correlation") <= 1:
        raise ValueError(f"correlation is {value!r}; pass a number from -1 to 1")
    return float(value)
