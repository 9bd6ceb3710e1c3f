"""A table of typed columns, whatever file it came from."""

from collections.abc import Callable, Generator, Iterator, Mapping, Sequence, Set
from itertools import islice
from typing import NamedTuple, TypeVar

import numpy as np
import pyarrow as pa

from rankroc._types import Array

Cell = TypeVar("Cell")
# The numbers of some rows, as a spreadsheet shows them, and those rows' columns.
Batch = tuple[Array, list[pa.Array]]
# A workbook's column, in which each cell is a number or text.
MIXED = pa.struct({"cell number": pa.float64(), "cell text": pa.string()})


class Source(NamedTuple):
    """Each call of `batches` starts again. Close what it returns, which may hold a file open.

    It is given the positions of the columns that are needed, and may leave the others empty if
    the format has no blank rows. `value_labels` has, by position, the label of each folded code.
    """

    names: list[str]
    batches: Callable[[Set[int]], Generator[Batch, None, None]]
    header_row: int = 0
    delimiter: str | None = None
    value_labels: Mapping[int, Mapping[str, str]] = {}
    has_blank_rows: bool = True


def in_batches(
    rows: Iterator[tuple[int, Sequence[Cell]]], as_column: Callable[[Sequence[Cell]], pa.Array]
) -> Generator[Batch, None, None]:
    """Turn numbered rows into columns."""
    while some := dict(islice(rows, 1024)):
        yield np.array(list(some)), list(map(as_column, zip(*some.values(), strict=True)))
