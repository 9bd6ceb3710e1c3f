"""Whole columns of a stored matrix or a view of one, a block at a time. Each tile is read once."""

from collections.abc import Iterator
from contextlib import closing
from itertools import pairwise
from typing import Any

import numpy as np

from rankroc._inputs.adapters import is_sparse
from rankroc._inputs.stored_matrices import StoredMatrix, as_sparse
from rankroc._kernel.execution import Execution
from rankroc._kernel.scratch_file import columns_through_file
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
        blocks = tiles if len(strips) == 1 else columns_through_file(tiles, height, execution)
        with closing(blocks):  # A traceback would otherwise keep the file.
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
    return tile if is_sparse(tile) or not _is_mostly_zero(tile) else as_sparse(tile)


def _is_mostly_zero(tile: Array) -> bool:
    """Whether a dense tile is much less work as a sparse one, in a type that scipy can hold."""
    if not tile.dtype.isnative or tile.dtype == np.float16:
        return False
    some = tile[:: 1 + len(tile) // 64]
    return bool(np.count_nonzero(some != 0) < some.size / 5)
