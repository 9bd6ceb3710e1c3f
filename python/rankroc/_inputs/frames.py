"""Data frames: their columns and names, and the indexes of pandas inputs."""

import sys
from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import combinations, product
from typing import Any, NamedTuple

import numpy as np

from rankroc._inputs.adapters import LazyInputError, is_instance, is_sparse, read_values
from rankroc._inputs.arrays import Values
from rankroc._inputs.axes import only_column
from rankroc._types import Array, Data, Value


class ColumnNames(NamedTuple):
    """What labels the results for a data frame."""

    names: Any
    pandas: bool

    def attach(self, values: Array) -> Value:
        """Return a Series for pandas, else a dict."""
        if self.pandas:
            return sys.modules["pandas"].Series(values, index=self.names)
        return dict(zip(self.names, values.tolist(), strict=True))

    def at_each(self, horizons: tuple[Any, ...], crossed: bool = True) -> "ColumnNames":
        """Name the pairs of a horizon and a column: every pair, or each horizon with its own."""
        pairs = list(
            product(horizons, self.names) if crossed else zip(horizons, self.names, strict=True)
        )
        if not self.pandas:
            return ColumnNames(pairs, pandas=False)
        index = sys.modules["pandas"].MultiIndex.from_tuples(pairs, names=["horizon", None])
        return ColumnNames(index, pandas=True)


def column_names(value: Data, name: str) -> ColumnNames | None:
    """Return the names if `value` is a data frame, or a dict of columns."""
    if isinstance(value, np.ndarray | list):
        return None
    if isinstance(value, Mapping) and not is_sparse(value):
        return ColumnNames(list(value), pandas=False)
    if is_instance(value, "pandas", "DataFrame"):
        return ColumnNames(value.columns, pandas=True)
    if is_instance(value, "polars", "DataFrame"):
        return ColumnNames(value.columns, pandas=False)
    if is_instance(value, "pyarrow", "Table", "RecordBatch"):
        repeated = [key for key, count in Counter(value.column_names).items() if count > 1]
        if repeated:
            raise ValueError(f"{name} has two columns named {repeated[0]!r}; rename one")
        return ColumnNames(value.column_names, pandas=False)
    return None


def read_columns(frame: Data, name: str) -> Values | list[Values]:
    """Read a frame as one array of columns by rows where that is free, else column by column."""
    if len(frame if isinstance(frame, Mapping) else frame.columns) == 0:
        raise ValueError(f"{name} is a data frame with no columns; pass at least one")
    if isinstance(frame, Mapping):
        return _read_mapping(frame, name)
    columns: Iterable[Data]
    if is_instance(frame, "pandas", "DataFrame"):
        if _is_one_array(frame):
            return Values(frame.to_numpy().T)
        columns = (column for _, column in frame.items())
    elif is_instance(frame, "polars", "DataFrame") and _is_short_and_plain(frame):
        return Values(frame.to_numpy().T)
    else:
        columns = frame.get_columns() if hasattr(frame, "get_columns") else frame.columns
    return [read_values(column, name) for column in columns]


def _read_mapping(columns: Mapping[Any, Data], name: str) -> list[Values]:
    try:
        arrays = [read_values(column, f"{name}[{key!r}]") for key, column in columns.items()]
    except LazyInputError as error:
        raise TypeError(str(error)) from None
    arrays = [only_column(one) if one.data.shape[1:] == (1,) else one for one in arrays]
    for key, column in zip(columns, arrays, strict=True):
        if column.data.shape != arrays[0].data.shape[:1]:
            raise ValueError(
                f"{name}[{key!r}] has shape {column.data.shape}; pass vectors of one length"
            )
    return arrays


def _is_short_and_plain(frame: Data) -> bool:
    """Whether a polars frame is faster to copy as floats, in which a null is NaN."""
    dtypes = set(frame.dtypes)
    return _is_small(frame) and len(dtypes) == 1 and dtypes.pop().is_float()


def _is_small(frame: Data) -> bool:
    """Whether handing over its columns one by one takes longer than copying them."""
    return bool(frame.shape[0] <= 4096 and frame.shape[0] * frame.shape[1] <= 1 << 22)


def _is_one_array(frame: Data) -> bool:
    dtypes = set(frame.dtypes.tolist())
    dtype = dtypes.pop()
    if dtypes or not isinstance(dtype, np.dtype) or dtype.kind not in "biuf":
        return False
    if _is_small(frame):
        return True
    return np.may_share_memory(frame.iloc[:1].to_numpy(), frame.iloc[:1, 0].to_numpy())


def is_default_index(index: Any) -> bool:
    """Whether a pandas index is 0, 1, 2, ..."""
    return bool(index.equals(sys.modules["pandas"].RangeIndex(len(index))))


def is_reordering(first: Any, second: Any) -> bool:
    """Whether two pandas indexes that differ hold the same keys."""
    if len(first) != len(second) or first.nlevels != second.nlevels:
        return False
    return bool(first.isin(second).all() and second.isin(first).all())


def indexes_of(arguments: Mapping[str, Data]) -> dict[str, Any]:
    """Collect the indexes of the pandas arguments, and of xarray's vectors."""
    pandas = sys.modules.get("pandas")
    indexes = {}
    for name, value in arguments.items() if pandas else ():
        assert pandas is not None
        if isinstance(value, indexed := pandas.Series | pandas.DataFrame):
            indexes[name] = value.index
        elif is_instance(value, "xarray", "DataArray"):
            if value.ndim == 1 and value.dims[0] in value.indexes:
                indexes[name] = value.indexes[value.dims[0]]
        elif (index := getattr(value, "_row_index", None)) is not None:  # Of a Survival.
            indexes[name] = index
        elif isinstance(value, list | tuple) and value and not np.isscalar(value[0]):
            indexes |= _indexes_within(name, enumerate(value), indexed)
        elif isinstance(value, Mapping) and not is_sparse(value):
            indexes |= _indexes_within(name, value.items(), indexed)
    return indexes


def _indexes_within(name: str, items: Iterable[tuple[Any, Data]], indexed: Any) -> dict[str, Any]:
    return {f"{name}[{key!r}]": item.index for key, item in items if isinstance(item, indexed)}


def common_index(arguments: Mapping[str, Data]) -> Any:
    """Return the index that names the rows, or None. Refuse indexes that disagree."""
    distinct: dict[str, Any] = {}
    for name, index in indexes_of(arguments).items():
        if any(len(index) != len(other) or index.equals(other) for other in distinct.values()):
            continue
        for other_name, other in distinct.items():
            if not (is_default_index(index) or is_default_index(other)) or is_reordering(
                index, other
            ):
                raise misaligned(other_name, name)
        distinct[name] = index
    return (
        min(distinct.values(), key=is_default_index)
        if len(distinct) > 1
        else next(iter(distinct.values()), None)
    )


def refuse_transposed(arguments: Mapping[str, Data], axis: int | None) -> None:
    """Refuse xarray arguments whose dimensions or coordinates do not line up by position."""
    if "xarray" not in sys.modules:
        return
    named = {n: v for n, v in arguments.items() if is_instance(v, "xarray", "DataArray")}
    for (name, first), (other, second) in combinations(named.items(), 2):
        for dim in set(first.dims) & set(second.dims):
            ndim = max(first.ndim, second.ndim)
            subjects = (axis if isinstance(axis, int) else -1) % ndim
            places = {
                subjects if one.ndim == 1 else one.dims.index(dim) + ndim - one.ndim
                for one in (first, second)
            }
            if len(places) > 1:
                raise ValueError(
                    f"{name} has the dimensions {first.dims} and {other} has {second.dims}; "
                    "transpose them alike, and pass the subjects' as axis="
                )
            both = dim in first.indexes and dim in second.indexes
            if both and not first.indexes[dim].equals(second.indexes[dim]):
                raise ValueError(
                    f"{name} and {other} have different {dim!r} coordinates; align them with "
                    f"xarray.align, or pass {other}.to_numpy() to match them by position"
                )


def misaligned(first: str, second: str) -> ValueError:
    """Name both remedies for indexes that disagree."""
    return ValueError(
        f"{first} and {second} have different pandas indexes; pass {second}.reindex({first}.index) "
        f"to match rows by key, or {second}.to_numpy() to match them by position"
    )


def in_order_of(weights: Data, names: list[Any]) -> Data:
    """Arrange weights that carry names, along the last axis. A name left out gets 0."""
    if isinstance(weights, list | tuple):
        return [in_order_of(row, names) for row in weights]
    columns = column_names(weights, "weights")
    if columns is None and not is_instance(weights, "pandas", "Series"):
        return weights
    keys = list(weights.index if columns is None else columns.names)
    if (
        not isinstance(weights, Mapping)
        and keys == list(range(len(keys)))
        and set(keys) != set(names)
    ):
        return weights
    times = Counter(names)
    if unclear := [key for key, count in Counter(keys).items() if times[key] * count != 1]:
        raise ValueError(
            f"the weights name {unclear[0]!r}, which is not one classifier among {names[:20]}; "
            "use those names once each, or pass a list to go by position"
        )
    given = {key: np.asarray(weights[key], float) for key in keys}
    return np.stack(np.broadcast_arrays(*(given.get(name, 0.0) for name in names)), -1)
