"""Warnings about data that give no answer, or a misleading one."""

import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import numpy as np

from rankroc._nesting import NESTING

# The messages that `warn_where` has given within `each_warning_once`.
_GIVEN: ContextVar[set[str] | None] = ContextVar("given", default=None)


class DegenerateDataWarning(UserWarning):
    """The data leave a result undefined, or defined but misleading."""


def warn(message: str, category: type[Warning] = DegenerateDataWarning) -> None:
    """Warn at the first caller outside this package."""
    if category is DegenerateDataWarning and NESTING.get() is not None:
        return
    level = 1
    frame: Any = sys._getframe()
    while frame and frame.f_globals.get("__name__", "").partition(".")[0] == "rankroc":
        level, frame = level + 1, frame.f_back
    warnings.warn(message, category, stacklevel=level)


def warn_where(affected: Any, message: str) -> None:
    """Warn once if one vector, or any in a batch, is affected."""
    if affected is False:
        return
    count = int(np.count_nonzero(affected))
    if not count:
        return
    if (given := _GIVEN.get()) is None:
        prefix = f"in {count:,} of {affected.size:,} vectors, " if np.ndim(affected) else ""
        warn(prefix + message)
    elif message not in given:
        given.add(message)
        warn(message)


@contextmanager
def each_warning_once() -> Iterator[None]:
    """For a call that makes batches of its own, and several passes: count no vectors."""
    token = _GIVEN.set(set())
    try:
        yield
    finally:
        _GIVEN.reset(token)


ONE_MEMBER = "a class has one member or lies in one cluster, so what needs a variance is NaN"
