"""scikit-learn's warning and exception classes where it is installed, and stand-ins otherwise."""

import importlib
from typing import Any

from rankroc._warnings import warn


class UndefinedMetricWarning(UserWarning):
    """A metric is not defined for the data."""


class InvalidParameterError(ValueError, TypeError):
    """An argument has a type or value that the function does not take."""


def _theirs(module: str, stand_in: type) -> Any:
    try:
        return getattr(importlib.import_module(module), stand_in.__name__)
    except ImportError:
        return stand_in


def warn_undefined(message: str) -> None:
    """Warn that a metric is not defined."""
    warn(message, _theirs("sklearn.exceptions", UndefinedMetricWarning))


def invalid_parameter(name: str, value: Any, remedy: str) -> Exception:
    """Return the error for an argument that is not allowed."""
    kind: type[Exception] = _theirs("sklearn.utils._param_validation", InvalidParameterError)
    return kind(f"{name} is {value!r}; pass {remedy}")
