"""Whole columns of a stored matrix, a block at a time.

Each tile is read once. Where a tile holds only some rows of its columns, the tiles go to a
temporary file, from which the columns are put together.
"""

from collections.abc import Iterable, Iterator
from itertools import chain, pairwise
from tempfile import TemporaryFile
from typing import IO, Any

import numpy as np

from rankroc._inputs.adapters import is_sparse
from rankroc._inputs.arrays import keeps_subnormals
from rankroc._inputs.features import Compressed
from rankroc._inputs.stored_matrices import StoredMatrix, cuts, sparse_matrix
from rankroc._kernel.execution import Execution
from rankroc._kernel.features import by_columns
from rankroc._types import Array

# A stretch of rows or columns, and those of them that a view has. None stands for all.
Stretch = tuple[slice, Array | None]


def column_blocks(matrix: StoredMatrix, execution: Execution) -> Iterator[Any]:
    """Yield arrays or sparse matrices. A view's columns come once each, in the order stored."""
    strips = _stretches(matrix.row_edges, matrix.rows)
    height = sum(map(_length, strips))
    order = view_order(matrix.rows)
    for panel in _stretches(matrix.column_edges, matrix.columns):
        tiles = (_tile(matrix, strip, panel) for strip in strips)
        blocks = tiles if len(strips) == 1 else _through_file(tiles, height, execution)
        yield from blocks if order is None else (block[order] for block in blocks)


def view_order(chosen: Array | None) -> Array | None:
    """Return each chosen position's place among the distinct ones, unless they ascend."""
    if chosen is None or (np.diff(chosen) > 0).all():
        return None
    return np.unique(chosen, return_inverse=True)[1]


def _stretches(edges: list[int], chosen: Array | None) -> list[Stretch]:
    if chosen is None:
        return [(slice(*ends), None) for ends in pairwise(edges)]
    distinct = np.unique(chosen)
    parts = np.split(distinct, distinct.searchsorted(edges[1:-1]))
    return [
        (slice(start, stop), None if len(part) == stop - start else part - start)
        for (start, stop), part in zip(pairwise(edges), parts, strict=True)
        if len(part)
    ]


def _length(stretch: Stretch) -> int:
    span, chosen = stretch
    return int(span.stop - span.start) if chosen is None else len(chosen)


def _tile(matrix: StoredMatrix, strip: Stretch, panel: Stretch) -> Any:
    tile = matrix.read(strip[0], panel[0])
    if is_sparse(tile) and not (matrix.rows is None and matrix.columns is None):
        tile.check_format()  # scipy's indexing trusts the indices.
    tile = tile if strip[1] is None else tile[strip[1]]
    tile = tile if panel[1] is None else tile[:, panel[1]]
    return tile if is_sparse(tile) or not _is_mostly_zero(tile) else _as_sparse(tile)


def _is_mostly_zero(tile: Array) -> bool:
    """Whether a dense tile is much less work as a sparse one, in a type that scipy can hold."""
    if not tile.dtype.isnative or tile.dtype == np.float16:
        return False
    some = tile[:: 1 + len(tile) // 64]
    return bool(np.count_nonzero(some != 0) < some.size / 5)


@keeps_subnormals
def _as_sparse(tile: Array) -> Any:
    """Several times faster than scipy's own conversion."""
    from scipy import sparse

    height, width = tile.shape
    places = np.flatnonzero(tile != 0)
    starts = places.searchsorted(np.arange(height + 1) * width)
    indices = (places % width).astype(np.uint32)
    return sparse_matrix(sparse.csr_array, (starts, indices, tile.take(places)), (height, width))


def _through_file(tiles: Iterator[Any], height: int, execution: Execution) -> Iterator[Any]:
    tiles = chain([first := next(tiles)], tiles)
    dense, width, dtype = not is_sparse(first), first.shape[1], first.dtype
    del first
    with TemporaryFile(prefix="rankroc-") as file:
        if dense:
            yield from _dense_columns(file, tiles, (height, width), dtype)
        else:
            yield from _sparse_columns(file, tiles, dtype, execution)


def _dense_columns(
    file: IO[bytes], tiles: Iterable[Any], shape: tuple[int, int], dtype: np.dtype[Any]
) -> Iterator[Array]:
    """Write each part of a tile where its block will lie, so that a block is read in one go."""
    height, width = shape
    bands, done = list(pairwise(cuts(np.arange(width + 1), height))), 0
    for tile in tiles:
        values = keeps_subnormals(tile.toarray)() if is_sparse(tile) else tile
        for start, stop in bands:
            file.seek((start * height + done * (stop - start)) * dtype.itemsize)
            file.write(np.ascontiguousarray(values[:, start:stop]).data)
        done += len(values)
    del tile, values
    for start, stop in bands:
        block = _read(file, start * height * dtype.itemsize, height * (stop - start), dtype)
        yield block.reshape(height, -1)


def _sparse_columns(
    file: IO[bytes], tiles: Iterable[Any], dtype: np.dtype[Any], execution: Execution
) -> Iterator[Any]:
    """Write each tile by columns: its indices, then its values."""
    from scipy import sparse

    def write(tile: Any) -> tuple[int, int, Array]:
        tile = tile if is_sparse(tile) else _as_sparse(tile)
        tile = tile if tile.format in ("csr", "csc") else tile.tocsc()
        given = Compressed(
            tile.indptr.astype(np.uintp), tile.indices, tile.data, tile.format == "csr"
        )
        starts, indices, values, _ = by_columns(given, tile.shape, execution)
        place, entries = file.tell(), int(starts[-1])
        file.write(np.ascontiguousarray(indices[:entries], np.uint32).data)
        file.write(np.ascontiguousarray(values[:entries], dtype).data)
        return place, tile.shape[0], starts.astype(np.min_scalar_type(entries))

    def read(place: int, height: int, starts: Array, first: int, stop: int) -> Any:
        own = starts[first : stop + 1]
        skipped, count, entries = int(own[0]), int(own[-1] - own[0]), int(starts[-1])
        indices = _read(file, place + 4 * skipped, count, np.dtype(np.uint32))
        values = _read(file, place + 4 * entries + dtype.itemsize * skipped, count, dtype)
        return sparse_matrix(
            sparse.csc_array, (own - own[0], indices, values), (height, stop - first)
        )

    written = list(map(write, tiles))
    totals = np.zeros(len(written[0][2]), np.int64)
    for *_, starts in written:
        totals += starts.astype(np.int64)
    for band in pairwise(cuts(totals)):
        yield sparse.vstack([read(*tile, *band) for tile in written], "csc")


def _read(file: IO[bytes], place: int, count: int, dtype: np.dtype[Any]) -> Array:
    file.seek(place)
    return np.frombuffer(file.read(count * dtype.itemsize), dtype, count)
