"""What all result objects share."""

import math
import sys
from dataclasses import fields
from typing import Any, ClassVar, Self, TypeVar, cast

import numpy as np

from rankroc._inputs.adapters import is_lazy
from rankroc._inputs.samples import Sample
from rankroc._inputs.survival import are_several
from rankroc._results.layout import Part, Printable
from rankroc._results.plain_values import Record, is_scalar, record_of
from rankroc._stored import Stored
from rankroc._types import Array, Value

# Under this key, a lazy result keeps the array of records from which its fields are taken.
RECORDS = "_records"


class Result(Stored, Printable):
    """A frozen record. Two are equal if all their public fields are, NaN included."""

    __dataclass_fields__: ClassVar[dict[str, Any]]

    @classmethod
    def _of(cls, values: dict[str, Any]) -> Self:
        # A frozen dataclass's own __init__ would take a quarter of a small test's time.
        result = object.__new__(cls)
        object.__setattr__(result, "__dict__", values)
        return result

    def _fields(self) -> dict[str, Any]:
        return {f.name: getattr(self, f.name) for f in fields(self) if not f.name.startswith("_")}

    def to_record(self) -> Record:
        """Return a single result as a flat dictionary of Python's bool, int, float and str.

        `json.dumps`, a logger and a group-by take it. Arrays, tables and fields that are None are
        left out. A batch or a table has no one record: call its `to_dict`.
        """
        if _lazy_members(self):
            raise ValueError(f"this {type(self).__name__} is lazy; call compute() first")
        if not self._is_single():
            raise ValueError(
                f"this {type(self).__name__} has many rows, so it is not one record; "
                "call to_dict() for its columns"
            )
        return record_of(self._record_fields())

    def _is_single(self) -> bool:
        return True

    def _record_fields(self) -> dict[str, Any]:
        return with_inner_figures(self._fields())

    def _compared(self) -> dict[str, Any]:
        return self._fields()

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, type(self)):
            return NotImplemented
        return _same(self._compared(), other._compared())

    def __hash__(self) -> int:
        numbers = (x for x in self._fields().values() if isinstance(x, int | float) and x == x)
        return hash((type(self), *numbers))


class VectorResult(Result):
    """A result that prints as a sentence for one vector, and as a table for a batch."""

    # The fields that a batch has one of per vector, and those of them that its table shows.
    per_vector: ClassVar[tuple[str, ...]]
    shown: ClassVar[tuple[str, ...]]

    def _parts(self) -> list[Part]:
        first = getattr(self, self.shown[0])
        if is_lazy(first):
            return [f"<lazy {type(self).__name__} of shape {first.shape}; call .compute()>"]
        if isinstance(first, np.ndarray) or hasattr(first, "keys"):
            return [self._title(), self._shown_columns()]
        return [self._sentence()]

    def _notebook_parts(self) -> list[Part]:
        parts = self._parts()
        whole = len(parts) > 1 or is_lazy(getattr(self, self.shown[0]))
        return parts if whole else [*parts, self._shown_columns()]

    def _shown_columns(self) -> dict[str, Any]:
        columns = self.to_dict()
        omissions = [k for k in ("n_omitted", "n_omitted_b") if np.any(columns.get(k, 0))]
        keys = "horizon", "name", *self.shown, *omissions
        if "horizon" in columns:
            keys += tuple(k for k in ("n_positives", "n_negatives", "n_censored") if k not in keys)
        return {key: columns[key] for key in keys if key in columns}

    def compute(self, **options: Any) -> Self:
        """Return the result with all its Dask arrays computed at once. The options are Dask's."""
        lazy = _lazy_members(self)
        if not lazy:
            return self
        compute, members = sys.modules["dask"].compute, dict(vars(self))
        records = members.pop(RECORDS, {}).get("array")
        # A task for each field and block would take far longer than the records themselves.
        if records is not None and _are_fields_of(records, lazy):
            computed = _fields_from(compute(records, **options)[0], lazy)
        else:
            (computed,) = compute(lazy, **options)
        return cast("Self", _filled(self._of(members), computed))

    def _computed(self) -> Self:
        """Return a result that was lazy as a call on arrays in memory would give it."""
        return self

    def to_dict(self) -> dict[str, Any]:
        """Return columns with a row per vector, for `pandas.DataFrame` or `polars.DataFrame`."""
        first = getattr(self, self.shown[0])
        columns: dict[str, Any] = {"name": list(first.keys())} if hasattr(first, "keys") else {}
        if are_several(horizons := getattr(self, "horizon", None)):
            each = len(flat(first)) // len(horizons)
            names = {key: [name for _, name in pairs] for key, pairs in columns.items()}
            columns = {"horizon": [h for h in horizons for _ in range(each)]} | names
        return columns | {key: flat(getattr(self, key)) for key in self._vector_fields()}

    def _is_single(self) -> bool:
        return is_scalar(getattr(self, self.shown[0]))

    def _record_fields(self) -> dict[str, Any]:
        row = {key: column[0] for key, column in self.to_dict().items()}
        return row | {key: x for key, x in self._fields().items() if not isinstance(x, Result)}

    def _vector_fields(self) -> list[str]:
        return [
            key for key in self.per_vector if key == "threshold" or getattr(self, key) is not None
        ]

    def _sentence(self) -> str:
        raise NotImplementedError

    def _title(self) -> str:
        raise NotImplementedError


def with_inner_figures(members: dict[str, Any]) -> dict[str, Any]:
    """Put the main figures of each result among the members in its place, as `slope_low`."""
    flattened: dict[str, Any] = {}
    for key, member in members.items():
        if not isinstance(member, Result):
            flattened[key] = member
            continue
        figures = member._fields()
        for name in (*getattr(member, "shown", ()), "statistic", "df", "pvalue"):
            flattened[key if name == "estimate" else f"{key}_{name}"] = figures.get(name)
    return flattened


def members_of(value: Any) -> dict[str, Any]:
    """Return a result's fields, or the items of a tuple or list by their places as text."""
    if isinstance(value, VectorResult):
        return vars(value)
    return {str(k): x for k, x in enumerate(value)} if type(value) in (tuple, list) else {}


def with_members(value: Any, changed: dict[str, Any]) -> Any:
    """Return a copy with some of those replaced."""
    members = members_of(value) | changed
    return value._of(members) if isinstance(value, VectorResult) else type(value)(members.values())


def _lazy_members(value: Any) -> dict[str, Any]:
    """Return the Dask arrays, and a dictionary for each member that holds some."""
    each = {key: x if is_lazy(x) else _lazy_members(x) for key, x in members_of(value).items()}
    return {key: x for key, x in each.items() if is_lazy(x) or x}


def field_name(records: Any, path: tuple[str, ...]) -> str:
    """Name the Dask array of a field, given its keys in the records."""
    return f"{'.'.join(path)}-{records.name}"


def _are_fields_of(records: Any, lazy: dict[str, Any], path: tuple[str, ...] = ()) -> bool:
    """Whether none has been replaced or assigned to, which gives a Dask array a new name."""
    return all(
        _are_fields_of(records, x, (*path, key))
        if isinstance(x, dict)
        else x.name == field_name(records, (*path, key))
        for key, x in lazy.items()
    )


def _fields_from(records: Array, lazy: dict[str, Any]) -> dict[str, Any]:
    return {
        key: _fields_from(records[key], x) if isinstance(x, dict) else np.array(records[key])
        for key, x in lazy.items()
    }


def _filled(value: Any, computed: Any) -> Any:
    if not isinstance(computed, dict):
        return computed if np.ndim(computed) else computed.item()
    members = members_of(value)
    whole = with_members(value, {key: _filled(members[key], x) for key, x in computed.items()})
    return whole._computed() if isinstance(whole, VectorResult) else whole


def with_names(
    columns: dict[str, Any], vectors: Array, names: list[Any] | None, shape: tuple[int, ...]
) -> dict[str, Any]:
    """Add the `name` of each row's vector, given its place in the batch, after any `horizon`.

    Vectors that have no names are numbered from 0 at each horizon.
    """
    first = {"horizon": columns["horizon"]} if "horizon" in columns else {}
    if names:
        return first | {"name": [names[k] for k in vectors]} | columns
    if first and len(shape) == 1:
        return columns
    return first | {"name": vectors % math.prod(shape[len(first) :])} | columns


def flat(value: Any) -> Any:
    """Return a field as one column."""
    return np.ravel(list(value.values()) if isinstance(value, dict) else np.asarray(value))


def _same(first: Any, second: Any) -> bool:
    if first is second or isinstance(first, Result | str):
        return first is second or (type(first) is type(second) and bool(first == second))
    if hasattr(first, "keys") or hasattr(second, "keys"):
        if not (hasattr(first, "keys") and hasattr(second, "keys")) or list(first.keys()) != list(
            second.keys()
        ):
            return False
        return _same([value for _, value in first.items()], [value for _, value in second.items()])
    if isinstance(first, list | tuple) and isinstance(second, list | tuple):
        return len(first) == len(second) and all(map(_same, first, second))
    first, second = np.asarray(first), np.asarray(second)
    return first.shape == second.shape and bool(
        ((first == second) | ((first != first) & (second != second))).all()
    )


R = TypeVar("R", bound=VectorResult)


def labelled(values: Value, sample: Sample) -> Value:
    """Label a batch's values by column, and by any horizons, if they came from a data frame."""
    source = sample.source
    if source is None or source.columns is None:
        return values
    if are_several(sample.horizon):
        pairs = source.columns.at_each(sample.horizon, crossed=len(sample.shape) > 1)
        return pairs.attach(values.ravel())
    return source.columns.attach(values)


def finish(result: R, sample: Sample) -> R:
    """Label each per-vector field of a new result."""
    if sample.source is not None and sample.source.columns is not None:
        vars(result).update(
            {key: labelled(getattr(result, key), sample) for key in result._vector_fields()}
        )
    return result
