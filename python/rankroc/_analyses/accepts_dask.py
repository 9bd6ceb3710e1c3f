"""The hand-over of a call on Dask arrays. Dask is imported only then."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec, TypeVar, cast

from rankroc._inputs.adapters import LazyInputError

P = ParamSpec("P")
R = TypeVar("R")


def accepts_dask(function: Callable[P, R]) -> Callable[P, R]:
    """Let a function give a lazy result when an argument is a Dask array."""

    @wraps(function)
    def call(*arguments: P.args, **options: P.kwargs) -> R:
        try:
            return function(*arguments, **options)
        except LazyInputError:
            bound = inspect.signature(function).bind(*arguments, **options)
        from rankroc._dask.batches import lazily

        bound.apply_defaults()
        return cast("R", lazily(call, bound.arguments))

    return call


def delayed_curve(data: dict[str, Any], keys: dict[str, Any], options: dict[str, Any]) -> Any:
    """Hand over a call of `roc`, which is too short to pay for the wrapper above."""
    from rankroc._dask.batches import lazy_curve

    return lazy_curve(data, keys, options)
