"""Reads arrays, lists, tensors and data-frame columns as numpy arrays, losing nothing."""

import sys
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from rankroc._types import Array, Data

EXACT_INTEGERS = 2**53


class Values(NamedTuple):
    """An argument's data. With `levels`, the data are positions in that sequence."""

    data: Array
    mask: Array | None = None
    levels: Sequence[Any] | Array | None = None
    ordered: bool = False


def is_instance(value: object, module: str, *names: str) -> bool:
    """Whether `value` is of a class of an optional package, without importing that package."""
    package = sys.modules.get(module)
    return package is not None and isinstance(value, tuple(getattr(package, n) for n in names))


def read_values(value: Data, name: str) -> Values:
    """Read anything but a data frame."""
    if type(value) is np.ndarray:
        values = Values(value)
    elif isinstance(value, list | tuple):
        values = _from_sequence(value, name)
    elif is_instance(value, "numpy.ma", "MaskedArray"):
        values = Values(np.asarray(value.data), _if_any(np.ma.getmask(value)))
    elif is_instance(value, "pandas", "Series", "Index") or is_instance(
        value, "pandas.api.extensions", "ExtensionArray"
    ):
        values = _from_pandas(value)
    elif is_instance(value, "polars", "Series"):
        values = _from_polars(value)
    elif is_instance(value, "pyarrow", "Array", "ChunkedArray"):
        values = _from_arrow(value)
    elif is_instance(value, "torch", "Tensor"):
        values = _from_torch(value, name)
    else:
        values = Values(np.asarray(value))
    if values.data.ndim == 0:
        raise TypeError(
            f"{name} is of type {type(value).__name__}; "
            "pass an array, list or column with one value per subject"
        )
    return values


def is_missing(value: Any) -> bool:
    """Whether one object is None, NaN, NaT or pandas.NA."""
    if value is None or value is getattr(sys.modules.get("pandas"), "NA", None):
        return True
    return bool(value != value)  # noqa: PLR0124


def factorize(values: Values, name: str) -> Values:
    """Replace values of any type by codes into their distinct values, and mask the missing."""
    items = values.data.ravel().tolist()
    if values.data.dtype == object:
        # Python compares its own integers and floats exactly; numpy's scalars round first.
        kinds = set(map(type, items))
        if any(issubclass(kind, np.number) for kind in kinds):
            items = [item.item() if isinstance(item, np.number) else item for item in items]
    try:
        distinct = dict.fromkeys(items, -1)
    except TypeError as error:
        raise TypeError(f"{name} must hold single values, but has an {error}") from None
    levels = [level for level in distinct if not is_missing(level)]
    distinct.update(zip(levels, range(len(levels)), strict=True))
    codes = np.fromiter(map(distinct.__getitem__, items), np.int64, len(items))
    codes = codes.reshape(values.data.shape)
    return Values(codes, either(values.mask, _if_any(codes < 0)), levels)


def either(first: Array | None, second: Array | None) -> Array | None:
    """Combine two optional masks."""
    if first is None or second is None:
        return second if first is None else first
    return first | second


def _if_any(mask: Any) -> Array | None:
    return np.asarray(mask) if mask.any() else None


def _from_sequence(value: Sequence[Any], name: str) -> Values:
    try:
        data = np.asarray(value)
    except ValueError:
        raise ValueError(
            f"{name} has rows of different lengths; pass equally long vectors"
        ) from None
    if data.ndim > 1 and not all(
        type(row) is np.ndarray and row.dtype == data.dtype for row in value
    ):
        rows = [read_values(row, name) for row in value]
        if any(row.levels is not None for row in rows):
            raise TypeError(f"{name} is a list of categorical or text columns; pass a data frame")
        return stack(rows)
    # numpy would turn [1, "a", nan] into text, and round large integers that stand beside floats.
    if data.dtype.kind in "US" or (
        data.dtype == np.float64 and (abs(data) >= EXACT_INTEGERS).any()
    ):
        return Values(np.array(value, dtype=object))
    return Values(data)


def stack(rows: Sequence[Values]) -> Values:
    """Join vectors along a new first axis, as objects where no numeric type holds them all."""
    same = len({row.data.dtype for row in rows}) == 1
    small = same or all(_fits_float(row.data) for row in rows)
    data = np.stack([row.data for row in rows], dtype=None if small else object)
    if all(row.mask is None for row in rows):
        return Values(data)
    present = np.zeros(data.shape[1:], bool)
    return Values(data, np.stack([present if row.mask is None else row.mask for row in rows]))


def _fits_float(data: Array) -> bool:
    if data.dtype.kind in "iu" and data.size:
        return int(data.min()) >= -EXACT_INTEGERS and int(data.max()) <= EXACT_INTEGERS
    return data.dtype.kind in "biuf"


def _from_pandas(column: Any) -> Values:
    pandas = sys.modules["pandas"]
    dtype = column.dtype
    if isinstance(dtype, np.dtype):
        return Values(np.asarray(getattr(column, "values", column)))
    array = getattr(column, "array", column)
    if isinstance(dtype, pandas.CategoricalDtype):
        return Values(
            array.codes, _if_any(array.codes < 0), dtype.categories.tolist(), dtype.ordered
        )
    if isinstance(dtype, pandas.ArrowDtype):
        return _from_arrow(sys.modules["pyarrow"].array(array))
    if isinstance(dtype, pandas.StringDtype):
        codes, levels = array.factorize()
        return Values(codes, _if_any(codes < 0), levels.tolist())
    if dtype.kind in "biuf" and hasattr(dtype, "numpy_dtype"):
        return Values(array.to_numpy(dtype.numpy_dtype, na_value=0), _if_any(array.isna()))
    return Values(np.asarray(array))


def _from_polars(column: Any) -> Values:
    polars = sys.modules["polars"]
    dtype = column.dtype
    mask = column.is_null().to_numpy() if column.has_nulls() else None
    if dtype in (polars.String, polars.Categorical, polars.Enum):
        ordered = dtype == polars.Enum
        if not ordered:
            column = column.cast(polars.String)
            column = column.cast(polars.Enum(column.unique().drop_nulls()))
        codes = column.to_physical().fill_null(0).to_numpy()
        return Values(codes, mask, column.dtype.categories.to_list(), ordered)
    if dtype.is_integer() and "128" in str(dtype):
        return Values(np.array(column.to_list(), dtype=object))
    if dtype.is_integer() or dtype == polars.Boolean:
        return Values(
            (column if mask is None else column.fill_null(strategy="zero")).to_numpy(), mask
        )
    if dtype.is_nested():
        raise TypeError(f"a polars column of type {dtype} is nested; pass one value per subject")
    return Values(column.to_numpy(), mask)


def _from_arrow(column: Any) -> Values:
    arrow = sys.modules["pyarrow"]
    if isinstance(column, arrow.ChunkedArray):
        column = column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
    if arrow.types.is_string(column.type) or arrow.types.is_large_string(column.type):
        column = column.dictionary_encode()
    mask = column.is_null().to_numpy(zero_copy_only=False) if column.null_count else None
    if arrow.types.is_dictionary(column.type):
        levels = factorize(
            Values(np.array(column.dictionary.to_pylist() or [None], object)), "levels"
        )
        codes = levels.data[column.indices.fill_null(0).to_numpy()]
        return Values(codes, either(mask, _if_any(codes < 0)), levels.levels, column.type.ordered)
    if mask is not None and (arrow.types.is_integer(column.type) or column.type == arrow.bool_()):
        column = column.fill_null(arrow.scalar(0).cast(column.type))
    return Values(column.to_numpy(zero_copy_only=False), mask)


def _from_torch(tensor: Any, name: str) -> Values:
    if tensor.device.type != "cpu":
        raise TypeError(f"{name} is a tensor on {tensor.device}; pass {name}.cpu()")
    if tensor.is_floating_point() and tensor.element_size() < 4:  # numpy lacks bfloat16.
        tensor = tensor.float()
    return Values(tensor.numpy(force=True))
