"""Values of Python's own types, which JSON, loggers and data frames take."""

from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np

from rankroc._stored import Stored

Plain: TypeAlias = bool | int | float | str | None
Record: TypeAlias = dict[str, Plain]


def is_scalar(value: Any) -> bool:
    """Tell one value from an array, a result or any other container."""
    return isinstance(value, str | bytes | np.generic) or not (
        hasattr(value, "__len__") or isinstance(value, Stored)
    )


def plain(value: Any) -> Plain:
    """Return a scalar as a bool, int, float or str. Any other, such as a decimal, is text."""
    if value is None or type(value) in (float, int, str, bool):
        return value  # type: ignore[no-any-return]
    if isinstance(value, np.bool_):
        return bool(value)
    if isinstance(value, int | np.integer) and not isinstance(value, np.timedelta64):
        return int(value)
    if isinstance(value, float | np.floating):
        return float(value)
    return str(value)


def record_of(values: Mapping[str, Any]) -> Record:
    """Keep the scalars. A pair, as of degrees of freedom, gets the endings `_1` and `_2`."""
    record: Record = {}
    for key, value in values.items():
        if type(value) is tuple and len(value) == 2 and all(map(is_scalar, value)):
            record |= {f"{key}_1": plain(value[0]), f"{key}_2": plain(value[1])}
        elif value is not None and is_scalar(value):
            record[key] = plain(value)
    return record
