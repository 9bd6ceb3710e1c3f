"""A result as an array with a record for each vector, which Dask can cut into blocks."""

from functools import partial, reduce
from operator import getitem
from typing import Any

import dask.array as da
import numpy as np

from rankroc._results.base import RECORDS, VectorResult, field_name, members_of, with_members
from rankroc._results.estimates import Estimate
from rankroc._types import Array


def packed_type(template: Any, single: bool, clustered: bool) -> np.dtype[Any]:
    """Return the record, from the result for no vectors. Inner results make inner records."""
    fields: list[Any] = []
    for key, value in members_of(template).items():
        if isinstance(value, np.ndarray) and value.shape[:1] == (0,):
            fields.append((key, value.dtype, value.shape[1:]))
        elif (inner := packed_type(value, single, clustered)).names:
            fields.append((key, inner))
    if single and isinstance(template, VectorResult):
        # For one vector, the method, the number of clusters and the replicates are lazy too.
        fields += [("method", "U32")] * hasattr(template, "method")
        fields += [("n_clusters", int)] * (clustered and hasattr(template, "n_clusters"))
        if isinstance(template, Estimate) and template.n_resamples:
            fields.append(("replicates", float, (template.n_resamples,)))
    return np.dtype(fields)


def pack(result: Any, packed: Array) -> None:
    """Write a block's result into its records."""
    members = members_of(result)
    for key in packed.dtype.names or ():
        value = members[key] if key in members else getattr(result, key)
        if packed[key].dtype.names:
            pack(value, packed[key])
        elif packed.ndim == 0 and np.ndim(value) == 1:  # One vector's curve leaves out empty bins.
            packed[key] = np.nan if value.dtype.kind == "f" else 0
            packed[key][: len(value)] = value
        else:
            packed[key] = value


def unpacked(template: Any, blocks: Any, design: dict[str, object]) -> Any:
    """Return a result whose fields are those of a Dask array of records."""
    result = _with_fields(template, blocks, (), blocks.dtype, design)
    return with_members(result, {RECORDS: {"array": blocks}})


def _with_fields(
    template: Any,
    blocks: Any,
    path: tuple[str, ...],
    dtype: np.dtype[Any],
    design: dict[str, object],
) -> Any:
    members = members_of(template)
    changed = {key: count for key, count in design.items() if hasattr(template, key)}
    for key in dtype.names or ():
        if dtype[key].names:
            changed[key] = _with_fields(members[key], blocks, (*path, key), dtype[key], design)
        else:
            changed[key] = _field(blocks, (*path, key), dtype[key])
    return with_members(template, changed)


def _field(blocks: Any, path: tuple[str, ...], dtype: np.dtype[Any]) -> Any:
    """As indexing by each key in turn, but in one step and with no hashing."""
    axes = tuple(range(blocks.ndim + dtype.ndim))
    return da.blockwise(
        partial(reduce, getitem, path),
        axes,
        blocks,
        axes[: blocks.ndim],
        name=field_name(blocks, path),
        new_axes=dict(zip(axes[blocks.ndim :], dtype.shape, strict=True)),
        align_arrays=False,
        meta=np.empty((0,) * len(axes), dtype.base),
    )
