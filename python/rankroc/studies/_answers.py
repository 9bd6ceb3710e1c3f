"""Reading what an analysis returns into columns, with a value for each study."""

from collections.abc import Mapping
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from rankroc._scalars import NAN
from rankroc._types import Floats

FIELDS = ("estimate", "difference", "standard_error", "low", "high", "pvalue")
SHAPES = "numbers, an object or dict with some of " + ", ".join(FIELDS) + ", or a dict of those"
ONE_AT_A_TIME = "If it takes one study at a time, pass vectorized=False."


class Answers(NamedTuple):
    """What an analysis gave for some studies, for one row of the table."""

    part: Any  # The result's key, if the analysis gives a dict of several. Else None.
    columns: dict[str, Floats]  # Those of FIELDS that it has, with a value for each study.
    result: Any  # One of its results, which may name its statistic, direction and level.


def require_same_parts(first: list[Any], other: list[Any]) -> None:
    """Require that studies gave results of the same names."""
    if first != other:
        raise ValueError(
            f"some studies gave the results {first}, and others {other}; return the same keys "
            "in the same order, with NaN for an answer that is missing"
        )


def parts_of(result: Any) -> Mapping[Any, Any]:
    """Return an analysis's results by name. A single one has the key None."""
    is_dict = isinstance(result, Mapping) and result and result.keys().isdisjoint(FIELDS)
    return result if is_dict and all(map(_named_fields, result.values())) else {None: result}


def answers_of_batch(part: Any, result: Any, count: int) -> Answers:
    """Read the result for `count` studies."""
    return _checked(part, _fields_of(result), result, count)


def answers_of_each(part: Any, results: list[Any]) -> Answers:
    """Join single studies' results. The fullest stands for all, since a failure may be a NaN."""
    rows = list(map(_fields_of, results))
    names = dict.fromkeys(name for row in rows for name in row)
    columns = {name: [row.get(name, NAN) for row in rows] for name in names}
    fullest = max(range(len(rows)), key=lambda k: len(rows[k]))
    if "difference" in rows[fullest] and "estimate" not in rows[fullest]:
        columns.pop("estimate", None)
    return _checked(part, columns, results[fullest], len(rows))


def _checked(part: Any, columns: dict[str, Any], result: Any, count: int) -> Answers:
    arrays = {name: _as_floats(values) for name, values in columns.items()}
    for name, values in arrays.items():
        if values.shape != (count,):
            raise ValueError(
                f"its {name} has the shape {values.shape} for {count:,} studies; "
                f"return one number for each study. {ONE_AT_A_TIME}"
            )
    return Answers(part, arrays, result)


def _as_floats(values: Any) -> Floats:
    if isinstance(values, np.ma.MaskedArray):  # A masked answer is a failure.
        values = np.where(values.mask, NAN, values.data)
    return np.asarray(values, np.float64)


def _named_fields(result: Any) -> dict[str, Any]:
    if isinstance(result, Mapping):
        given = {name: result.get(name) for name in FIELDS}
    else:
        given = {name: getattr(result, name, None) for name in FIELDS}
    if getattr(result, "method", None) == "venkatraman":  # Its NaN limits are no failure.
        given |= dict.fromkeys(("standard_error", "low", "high"))
    return {name: value for name, value in given.items() if value is not None}


def _fields_of(result: Any) -> dict[str, Any]:
    fields = _named_fields(result)
    if not fields and (isinstance(result, Real | list) or hasattr(result, "__array__")):
        return {"estimate": result}
    if not fields or ("low" in fields) != ("high" in fields):
        kind = "one limit alone" if fields else f"a {type(result).__name__}"
        raise TypeError(f"it returned {kind}; return {SHAPES}")
    return fields
