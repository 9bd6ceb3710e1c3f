"""Tiles that hold some rows each, turned into blocks of whole columns through a temporary file."""

import errno
from collections.abc import Generator, Iterable, Iterator
from itertools import chain, pairwise
from tempfile import TemporaryFile, gettempdir
from typing import IO, Any

import numpy as np

from rankroc._inputs.adapters import is_sparse
from rankroc._inputs.arrays import keeps_subnormals
from rankroc._inputs.features import Compressed
from rankroc._inputs.stored_matrices import as_sparse, cuts, sparse_matrix
from rankroc._kernel.execution import Execution
from rankroc._kernel.features import by_columns
from rankroc._types import Array

NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
START, INDEX = np.dtype(np.int64), np.dtype(np.uint32)


def columns_through_file(
    tiles: Iterator[Any], height: int, execution: Execution
) -> Generator[Any, None, None]:
    """Yield the columns in order. Only this user can read the file, and no crash leaves it."""
    tiles = chain([first := next(tiles)], tiles)
    dense, width, dtype = not is_sparse(first), first.shape[1], first.dtype
    del first
    try:
        with TemporaryFile(prefix="rankroc-") as file:
            if dense:
                yield from _dense_columns(file, tiles, (height, width), dtype)
            else:
                yield from _sparse_columns(file, tiles, width, dtype, execution)
    except OSError as error:
        if error.errno not in NO_ROOM:
            raise
        raise OSError(
            error.errno,
            f"{error.strerror}: X is stored by rows, so it passes through a temporary file of "
            f"about its uncompressed size in {gettempdir()}; make room there, start Python with "
            "TMPDIR set to another disk, or store X by columns (CSC)",
        ) from error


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
    file: IO[bytes], tiles: Iterable[Any], width: int, dtype: np.dtype[Any], execution: Execution
) -> Iterator[Any]:
    """Write each tile as CSC: the starts of its columns, its indices, then its values."""
    from scipy import sparse

    all_starts = np.zeros(width + 1, START)  # Those of the tiles stacked.

    def write(tile: Any) -> tuple[int, int, int]:
        tile = tile if is_sparse(tile) else as_sparse(tile)
        tile = tile if tile.format in ("csr", "csc") else tile.tocsc()
        given = Compressed(
            tile.indptr.astype(np.uintp), tile.indices, tile.data, tile.format == "csr"
        )
        starts, indices, values, _ = by_columns(given, tile.shape, execution)
        place, entries = file.tell(), int(starts[-1])
        all_starts[:] += starts.astype(START)
        for part, kind in ((starts, START), (indices[:entries], INDEX), (values[:entries], dtype)):
            file.write(np.ascontiguousarray(part, kind).data)
        return place, tile.shape[0], entries

    def read(place: int, height: int, entries: int, first: int, stop: int) -> Any:
        starts = _read(file, place + START.itemsize * first, stop + 1 - first, START)
        skipped, count = int(starts[0]), int(starts[-1] - starts[0])
        place += all_starts.nbytes
        indices = _read(file, place + INDEX.itemsize * skipped, count, INDEX)
        place += INDEX.itemsize * entries
        values = _read(file, place + dtype.itemsize * skipped, count, dtype)
        return sparse_matrix(
            sparse.csc_array, (starts - skipped, indices, values), (height, stop - first)
        )

    written = list(map(write, tiles))
    # Each tile's start of a column takes room too.
    for band in pairwise(cuts(all_starts + len(written) * np.arange(width + 1))):
        yield sparse.vstack([read(*tile, *band) for tile in written], "csc")


def _read(file: IO[bytes], place: int, count: int, dtype: np.dtype[Any]) -> Array:
    file.seek(place)
    return np.frombuffer(file.read(count * dtype.itemsize), dtype, count)
