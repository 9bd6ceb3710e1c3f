"""The hand-over of a call on Dask arrays. Dask is imported only then."""

import importlib
import inspect
from collections.abc import Callable, Mapping
from typing import Any, TypeVar, cast

R = TypeVar("R")


def lazily(function: Callable[..., R], scope: Mapping[str, Any]) -> R:
    """Return the lazy result of a public function, given the local variables of its call."""
    arguments = {name: scope[name] for name in inspect.signature(function).parameters}
    return cast("R", importlib.import_module("rankroc._dask.batches").call(function, arguments))
