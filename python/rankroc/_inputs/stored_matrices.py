"""Matrices in files and Dask arrays, as grids of tiles that each fit in memory."""

import math
import sys
from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from rankroc._inputs.adapters import is_instance, is_lazy, is_sparse
from rankroc._inputs.arrays import keeps_subnormals
from rankroc._types import Array, Data

# The values in a tile, unless a single chunk, row or column has more.
TILE_VALUES = 1 << 23


class StoredMatrix(NamedTuple):
    """`read(rows, columns)` gives the tile between neighbouring edges, dense or sparse."""

    row_edges: list[int]
    column_edges: list[int]
    read: Callable[[slice, slice], Any]
    # The rows and columns of a view, in its order.
    rows: Array | None = None
    columns: Array | None = None

    @property
    def shape(self) -> tuple[int, int]:
        """That of the view, if it is one."""
        return (
            self.row_edges[-1] if self.rows is None else len(self.rows),
            self.column_edges[-1] if self.columns is None else len(self.columns),
        )


def is_in_file(matrix: Data) -> bool:
    """Whether a matrix is an array of h5py or Zarr, or a sparse dataset of anndata."""
    return (
        is_instance(matrix, "h5py", "Dataset")
        or is_instance(matrix, "zarr", "Array")
        or is_instance(matrix, "anndata.abc", "CSRDataset", "CSCDataset")
    )


def as_stored(matrix: Data) -> StoredMatrix | None:
    """Lay a grid over a matrix, unless it is in memory."""
    if isinstance(matrix, StoredMatrix):
        return matrix
    if is_lazy(matrix):
        matrix = matrix.data if is_instance(matrix, "xarray", "DataArray") else matrix
        if not is_instance(matrix, "dask.array", "Array"):
            raise TypeError(
                f"X is a Dask {type(matrix).__name__}; pass an array, such as "
                "X.to_dask_array(lengths=True)"
            )
        if any(map(math.isnan, matrix.shape)):
            raise ValueError("X has chunks of unknown size; call X.compute_chunk_sizes()")
    elif not is_in_file(matrix):
        return None
    if len(matrix.shape) != 2 or 0 in matrix.shape:
        raise ValueError("X needs a row for each sample and a column for each feature")
    refuse_if_not_numbers(matrix.dtype)
    if is_lazy(matrix):
        starts = [np.cumsum((0, *sizes)) for sizes in matrix.chunks]
        read = partial(_read_chunks, matrix.to_delayed(), starts, matrix.dtype)
        return StoredMatrix(*_grid(*starts), read)
    if hasattr(matrix, "group"):
        return _compressed_grid(matrix)
    steps = matrix.chunks or (1, matrix.shape[1])
    starts = [
        np.append(np.arange(0, n, step), n) for n, step in zip(matrix.shape, steps, strict=True)
    ]
    return StoredMatrix(*_grid(*starts), lambda rows, columns: matrix[rows, columns])


def refuse_if_not_numbers(dtype: np.dtype[Any]) -> None:
    """Refuse a type that the kernel cannot read in place."""
    if dtype.kind not in "biuf" or dtype.itemsize > 8:
        raise TypeError(f"X has dtype {dtype}; pass real numbers of up to 64 bits")


def cuts(starts: Array, each: int = 1) -> list[int]:
    """Cut a run of pieces into stretches of one tile at most. A unit has `each` values."""
    places = [0]
    while places[-1] < len(starts) - 1:
        last = starts.searchsorted(int(starts[places[-1]]) + TILE_VALUES // each, "right") - 1
        places.append(max(int(last), places[-1] + 1))
    return places


def _grid(row_starts: Array, column_starts: Array) -> tuple[list[int], list[int]]:
    """Gather chunks into tiles, of whole columns where those fit."""
    height = int(row_starts[-1])
    if height * int(np.diff(column_starts).max()) > TILE_VALUES:
        height = int(np.diff(row_starts).max())
    columns = np.unique(column_starts[cuts(column_starts, height)])
    rows = np.unique(row_starts[cuts(row_starts, int(np.diff(columns).max()))])
    return rows.tolist(), columns.tolist()


def _compressed_grid(matrix: Any) -> StoredMatrix:
    """Read stretches of the three arrays of anndata's format, which its own slicing would copy."""
    from scipy import sparse

    by_rows, (n_rows, n_columns) = matrix.format == "csr", matrix.shape
    values, indices = matrix.group["data"], matrix.group["indices"]
    starts = matrix.group["indptr"][:].astype(np.int64)
    if (
        len(starts) != 1 + (n_rows if by_rows else n_columns)
        or (np.diff(starts, prepend=0) < 0).any()
        or starts[-1] > min(values.shape[0], indices.shape[0])
    ):
        raise ValueError("X has index pointers out of order; the sparse matrix is corrupt")

    def read(rows: slice, columns: slice) -> Any:
        lines = rows if by_rows else columns
        own = starts[lines.start : lines.stop + 1]
        entries = slice(int(own[0]), int(own[-1]))
        return sparse_matrix(
            sparse.csr_array if by_rows else sparse.csc_array,
            (own - own[0], indices[entries], values[entries]),
            (rows.stop - rows.start, columns.stop - columns.start),
        )

    if by_rows:
        return StoredMatrix(cuts(starts), [0, n_columns], read)
    return StoredMatrix([0, n_rows], cuts(starts), read)


def sparse_matrix(layout: Any, arrays: Sequence[Array], shape: tuple[int, int]) -> Any:
    """Wrap indptr, indices and data. scipy would widen the indices to the type of indptr."""
    starts, indices, values = arrays[:3]
    narrow = max(*shape, len(values)) < 2**31
    if narrow and indices.dtype == np.uint32:
        indices = indices.view(np.int32)
    return layout((values, indices, starts.astype(np.int32 if narrow else np.int64)), shape)


@keeps_subnormals
def as_sparse(tile: Array) -> Any:
    """Return a dense tile as CSR, several times faster than scipy does."""
    from scipy import sparse

    height, width = tile.shape
    places = np.flatnonzero(tile != 0)
    starts = places.searchsorted(np.arange(height + 1) * width)
    indices = (places % width).astype(np.uint32)
    return sparse_matrix(sparse.csr_array, (starts, indices, tile.take(places)), (height, width))


def _read_chunks(
    chunks: Array, starts: list[Array], dtype: np.dtype[Any], rows: slice, columns: slice
) -> Any:
    from scipy import sparse

    down, across = (
        [k for k, (a, b) in enumerate(pairwise(edges)) if span.start <= a < b <= span.stop]
        for edges, span in zip(starts, (rows, columns), strict=True)
    )
    (computed,) = sys.modules["dask"].compute(chunks[np.ix_(down, across)].tolist())
    grid = [[_checked_chunk(chunk, dtype) for chunk in line] for line in computed]
    if len(down) == len(across) == 1:
        tile = grid[0][0]
    elif any(is_sparse(chunk) for line in grid for chunk in line):
        layout = sparse.csc_array if len(down) == 1 else sparse.csr_array
        tile = sparse.bmat([[layout(chunk) for chunk in line] for line in grid])
    else:
        tile = np.block(grid)
    if tile.shape != (rows.stop - rows.start, columns.stop - columns.start):
        raise ValueError("X has chunks of other shapes than it says; call X.compute_chunk_sizes()")
    return tile


def _checked_chunk(chunk: Any, dtype: np.dtype[Any]) -> Any:
    if np.ma.is_masked(chunk):
        raise TypeError("X has masked chunks; fill them with NaN by dask.array.ma.filled")
    if not np.can_cast(chunk.dtype, dtype):
        raise TypeError(f"X has dtype {dtype}, but a chunk of {chunk.dtype}; pass the true dtype")
    if not hasattr(chunk, "tocsr"):
        return np.asarray(chunk, dtype)
    chunk = chunk if is_sparse(chunk) and chunk.format == "csc" else chunk.tocsr()
    return chunk.astype(dtype, copy=False)
