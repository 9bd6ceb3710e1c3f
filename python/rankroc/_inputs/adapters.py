"""Reads arrays, lists, tensors and data-frame columns as numpy arrays, losing nothing."""

import importlib
import sys
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from graphlib import CycleError, TopologicalSorter
from importlib.util import find_spec
from typing import Any

import numpy as np

from rankroc import _core
from rankroc._inputs.arrays import (
    EXACT_INTEGERS,
    Values,
    either,
    factorize,
    if_any,
    keeps_subnormals,
    may_be_rounded,
    stack,
)
from rankroc._inputs.texts import from_arrow_text
from rankroc._types import Array, Data

NUMPY_PROTOCOLS = ("__array__", "__array_interface__", "__array_struct__", "_length_")
NUMPY_READS = (list, tuple, np.ndarray, str, bytes)


class LazyInputError(TypeError):
    """An argument is a Dask collection. The functions that take one catch this."""


def is_lazy(value: object) -> bool:
    """Whether `value` is a Dask collection."""
    return hasattr(type(value), "__dask_graph__") and value.__dask_graph__() is not None  # type: ignore[attr-defined]


def is_instance(value: object, module: str, *names: str) -> bool:
    """Whether `value` is of a class of an optional package, without importing that package."""
    package = sys.modules.get(module)
    return package is not None and isinstance(value, tuple(getattr(package, n) for n in names))


def is_sparse(value: object) -> bool:
    """Whether `value` is a sparse matrix or array of scipy."""
    return is_instance(value, "scipy.sparse", "sparray", "spmatrix")


def adopted(value: Data, name: str) -> Data:
    """Take over an object that offers only DLPack or Arrow's protocol. A stream gives data once."""
    if isinstance(value, np.ndarray | list | tuple) or hasattr(value, "__array__"):
        return value
    if hasattr(value, "__dlpack__"):
        return np.from_dlpack(value)
    if not (hasattr(value, "__arrow_c_stream__") or hasattr(value, "__arrow_c_array__")):
        return value
    if find_spec("pyarrow") is None:
        raise TypeError(f"{name} offers its data only as Arrow; install pyarrow, or pass an array")
    arrow = importlib.import_module("pyarrow")
    data = arrow.chunked_array(
        value if hasattr(value, "__arrow_c_stream__") else [arrow.array(value)]
    )
    if not arrow.types.is_struct(data.type):
        return data
    return arrow.table(data.flatten(), [field.name for field in data.type])


def read_values(value: Data, name: str) -> Values:
    """Read anything but a data frame."""
    values = _read(value, name)
    if values.data.ndim == 0:
        raise _not_an_array(value, name)
    if (fields := values.data.dtype.names) and len(fields) == 2 and name.startswith("y_true"):
        event, time = fields if values.data.dtype[0].kind == "b" else fields[::-1]
        raise TypeError(
            f"{name} is a structured array; pass one of its fields or, for a censored outcome, "
            f"rankroc.Survival({name}[{time!r}], {name}[{event!r}])"
        )
    return values


def _read(value: Data, name: str) -> Values:
    if type(value) is np.ndarray:
        return Values(value)
    if type(value) is Values:
        return value
    if isinstance(value, list | tuple | deque):
        return _from_sequence(value, name)
    if is_instance(value, "numpy.ma", "MaskedArray"):
        return Values(np.asarray(value.data), if_any(np.ma.getmask(value)))
    if is_instance(value, "pandas", "Series", "Index") or is_instance(
        value, "pandas.api.extensions", "ExtensionArray"
    ):
        return _from_pandas(value)
    if is_instance(value, "polars", "Series"):
        return _from_polars(value)
    if is_instance(value, "pyarrow", "Array", "ChunkedArray"):
        return _from_arrow(value)
    if is_instance(value, "torch", "Tensor"):
        return from_torch(value, name)
    if is_lazy(value):
        raise LazyInputError(
            f"{name} is a Dask collection, which is not taken here; pass {name}.compute()"
        )
    if is_sparse(value):
        raise TypeError(
            f"{name} is sparse, which only rank_features takes as X; here pass {name}.toarray()"
        )
    if (taken := adopted(value, name)) is not value:
        return _read(taken, name)
    if is_opaque(value):
        raise _not_an_array(value, name)
    return Values(np.asarray(value))


def is_opaque(value: object) -> bool:
    """Whether numpy would read an object by indexing it, which can go on without end."""
    known = isinstance(value, Sequence) or any(hasattr(value, name) for name in NUMPY_PROTOCOLS)
    return not known and hasattr(value, "__getitem__")


def _not_an_array(value: object, name: str) -> TypeError:
    wanted = "an array, list or column with one value per subject"
    if is_instance(value, "anndata", "AnnData"):
        wanted = f"its matrix, {name}.X"
    return TypeError(f"{name} is of type {type(value).__name__}; pass {wanted}")


@keeps_subnormals
def _from_sequence(value: Sequence[Any], name: str) -> Values:
    value = list(value) if isinstance(value, deque) else value
    if (plain := _core.plain_list(value)) is not None:
        return Values(plain)
    if value and isinstance(value[0], str):
        return Values(np.fromiter(value, object, len(value)))
    if value and hasattr(value[0], "__len__") and not isinstance(value[0], NUMPY_READS):
        return _from_rows(value, name)
    try:
        data = np.asarray(value)
    except ValueError:
        raise _ragged(name) from None
    if data.ndim > 1:
        if all(type(row) is np.ndarray and row.dtype == data.dtype for row in value):
            return Values(data)
        lists = data.ndim == 2 and set(map(type, value)) <= {list, tuple}
        if (
            lists
            and data.dtype.kind in "biuf"
            and not (abs(data) >= np.float64(EXACT_INTEGERS)).any()
        ):
            return Values(data)
        return _from_rows(value, name)
    # numpy would turn [1, "a", nan] into text, and round large integers that stand beside floats.
    if data.dtype.kind in "US" or (data.dtype.kind == "f" and may_be_rounded(data, value)):
        return Values(np.array(value, dtype=object))
    return Values(data)


def _from_rows(value: Sequence[Any], name: str) -> Values:
    """Read a list of containers, each by its own rules."""
    rows = [_read(row, name) for row in value]
    if len({row.data.shape for row in rows}) > 1:
        raise _ragged(name)
    if any(row.levels is not None for row in rows):
        raise TypeError(f"{name} is a list of categorical or text columns; pass a data frame")
    return stack(rows)


def _ragged(name: str) -> ValueError:
    return ValueError(f"{name} has rows of different lengths; pass equally long vectors")


def _from_pandas(column: Any) -> Values:
    pandas = sys.modules["pandas"]
    dtype = column.dtype
    if isinstance(dtype, np.dtype):
        return Values(np.asarray(getattr(column, "values", column)))
    array = getattr(column, "array", column)
    if isinstance(dtype, pandas.CategoricalDtype):
        return Values(
            array.codes, if_any(array.codes < 0), dtype.categories.tolist(), dtype.ordered
        )
    in_arrow = isinstance(dtype, pandas.StringDtype) and dtype.storage != "python"
    if in_arrow or isinstance(dtype, pandas.ArrowDtype):
        return _from_arrow(sys.modules["pyarrow"].array(array))
    if isinstance(dtype, pandas.StringDtype):
        codes, levels = pandas.factorize(array, sort=True)
        return Values(codes, if_any(codes < 0), levels.tolist())
    if dtype.kind in "biuf" and hasattr(dtype, "numpy_dtype"):
        return Values(array.to_numpy(dtype.numpy_dtype, na_value=0), if_any(array.isna()))
    return Values(np.asarray(array))


def _from_polars(column: Any) -> Values:
    polars = sys.modules["polars"]
    dtype = column.dtype
    mask = column.is_null().to_numpy() if column.has_nulls() else None
    if dtype == polars.Enum:
        codes = column.to_physical().fill_null(0).to_numpy()
        return Values(codes, mask, dtype.categories.to_list(), True)
    if dtype == polars.String:
        return from_arrow_text(column)
    if dtype == polars.Categorical:
        return _from_polars_categories(column, mask)
    if dtype.is_integer() and "128" in str(dtype):
        return Values(np.array(column.to_list(), dtype=object))
    if dtype.is_integer() or dtype == polars.Boolean:
        return Values(
            (column if mask is None else column.fill_null(strategy="zero")).to_numpy(), mask
        )
    if getattr(dtype, "time_zone", None) is not None:
        times = column.drop_nulls().unique().sort()
        return _zoned(
            column.dt.epoch(dtype.time_unit).fill_null(0).to_numpy(), mask, times.to_list()
        )
    if dtype.is_nested():
        raise TypeError(f"a polars column of type {dtype} is nested; pass one value per subject")
    return Values(column.to_numpy(), mask)


def _zoned(ticks: Array, mask: Array | None, times: list[Any]) -> Values:
    """Give times codes into the distinct ones, ascending, which keep their zone as objects."""
    distinct = np.unique(ticks if mask is None else ticks[~mask])
    return Values(distinct.searchsorted(ticks), mask, times)


def _from_polars_categories(column: Any, mask: Array | None) -> Values:
    """Give the words codes in alphabetical order."""
    polars = sys.modules["polars"]
    codes = column.to_physical().cast(polars.Int64).fill_null(-1).to_numpy()
    # One row for each code. The last place takes the nulls.
    table = np.full(codes.max(initial=-1) + 2, -1, np.int64)
    table[codes] = np.arange(len(codes))
    used = np.flatnonzero(table[:-1] >= 0)
    words = column.gather(table[used]).cast(polars.String)
    order = words.arg_sort()
    ranks = np.zeros(len(table), np.uint32)
    ranks[used[order.to_numpy()]] = np.arange(len(used))
    return Values(ranks.take(codes), mask, words.gather(order).to_list())


def _from_arrow(column: Any) -> Values:
    arrow = sys.modules["pyarrow"]
    if str(column.type) in ("string", "large_string", "string_view"):
        is_chunked = isinstance(column, arrow.ChunkedArray)
        return from_arrow_text(column if is_chunked else arrow.chunked_array([column]))
    if isinstance(column, arrow.ChunkedArray):
        if arrow.types.is_dictionary(column.type) and column.type.ordered and column.num_chunks > 1:
            return _from_ordered_chunks(column)
        column = column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
    compute = importlib.import_module("pyarrow.compute")
    if arrow.types.is_run_end_encoded(column.type):
        return _from_arrow(compute.run_end_decode(column))
    if getattr(column.type, "tz", None) is not None:
        distinct = column.unique().drop_null().sort()
        codes, mask, *_ = _from_arrow(compute.index_in(column, distinct))
        return Values(codes, mask, distinct.to_pylist())
    mask = column.is_null().to_numpy(zero_copy_only=False) if column.null_count else None
    if arrow.types.is_dictionary(column.type):
        levels = factorize(
            Values(np.array(column.dictionary.to_pylist() or [None], object)), "levels"
        )
        codes = levels.data[column.indices.fill_null(0).to_numpy()]
        return Values(codes, either(mask, if_any(codes < 0)), levels.levels, column.type.ordered)
    if mask is not None and (arrow.types.is_integer(column.type) or column.type == arrow.bool_()):
        column = column.fill_null(arrow.scalar(0).cast(column.type))
    return Values(column.to_numpy(zero_copy_only=False), mask)


def _from_ordered_chunks(column: Any) -> Values:
    """Join chunks that each list their own categories, in order if those lists settle one."""
    joined = _from_arrow(column.combine_chunks())
    code_of = {level: k for k, level in enumerate(joined.levels or ())}
    sorter: TopologicalSorter[int] = TopologicalSorter()
    for chunk in column.chunks:
        codes = [code_of[level] for level in chunk.dictionary.to_pylist() if level in code_of]
        for k, code in enumerate(codes):
            sorter.add(code, *codes[max(0, k - 1) : k])
    order: list[int] = []
    with suppress(CycleError):
        sorter.prepare()
        while len(ready := sorter.get_ready()) == 1:
            order += ready
            sorter.done(*ready)
    if len(order) < len(code_of) or not order:
        return joined._replace(ordered=False)
    levels = list(code_of)
    return Values(np.argsort(order)[joined.data], joined.mask, [levels[k] for k in order], True)


def from_torch(tensor: Any, name: str) -> Values:
    """Read a tensor on the CPU, whether or not it requires a gradient."""
    if not tensor.is_cpu:
        raise TypeError(f"{name} is a tensor on {tensor.device}; pass {name}.cpu()")
    torch = sys.modules["torch"]
    if tensor.is_floating_point() and tensor.dtype not in (torch.half, torch.float, torch.double):
        return Values(tensor.float().numpy(force=True), epsilon=torch.finfo(tensor.dtype).eps)
    return Values(tensor.numpy(force=True))
