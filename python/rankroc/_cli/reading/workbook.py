"""A sheet of a workbook, read by calamine."""

from argparse import Namespace
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, islice, pairwise
from pathlib import Path
from typing import cast

import pyarrow as pa
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, CellError

from rankroc._cli.reading.cells import folded
from rankroc._cli.reading.header import HEAD_ROWS, header_among, read_header
from rankroc._cli.reading.source import MIXED, Source, in_batches


def open_workbook(path: Path, options: Namespace) -> Source:
    """Choose the sheet that has the label's column."""
    try:
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            names = [n for n in book.sheet_names if folded(n) == folded(options.sheet or n)]
            if not names:
                raise ValueError(f"there is no sheet {options.sheet!r}, only {book.sheet_names}")
            file.seek(0)
            merges = b"opendocument" not in file.read(100)  # calamine cannot list those of ODS.
            sheets = {n: book.get_sheet_by_name(n, load_merged_cells=merges) for n in names}
    except CalamineError as error:
        advice = "; delete any stray cells far from the table" * ("Cell limit" in str(error))
        raise ValueError(f"the workbook cannot be read: {error}{advice}") from None
    label = None if options.no_header else options.label
    fitting = [name for name in names if header_among(_head(sheets[name]), label) is not None]
    if len(fitting) > 1:
        raise ValueError(f"the sheets {fitting} all have {options.label!r}; choose with --sheet")
    sheet = sheets[(fitting or names)[0]]
    skip, columns = read_header(_head(sheet), options)
    return Source(columns, lambda _: in_batches(_rows(sheet, skip, merges), _as_column), skip)


def _head(sheet: CalamineSheet) -> list[list[str]]:
    rows: Iterator[Sequence[object]] = sheet.iter_rows(preserve_errors=True)
    return [list(map(_spelled, row)) for row in islice(rows, HEAD_ROWS)]


def _rows(sheet: CalamineSheet, skip: int, merges: bool) -> Iterator[tuple[int, Sequence[object]]]:
    """Yield the rows that are not empty. A merged cell's value stands in each of its rows."""
    repeats, (_, margin) = defaultdict(list), sheet.start or (0, 0)
    for (top, left), (bottom, _) in sheet.merged_cell_ranges if merges else []:
        if top >= skip and 0 <= left - margin < sheet.width:
            for k in range(top, min(bottom, sheet.total_height)):
                repeats[k + 1].append(left - margin)
    rows = cast(Iterator[list[object]], sheet.iter_rows(preserve_errors=True))
    for k, (above, row) in enumerate(pairwise(chain([[]], rows))):
        for column in repeats.get(k, ()):
            row[column] = above[column]
        if k >= skip and row.count("") < len(row):
            yield k + 1, row


def _spelled(cell: object) -> str:
    if isinstance(cell, float):
        return str(cell).removesuffix(".0")
    return cell.value if isinstance(cell, CellError) else str(cell).strip()


def _as_column(cells: Sequence[object]) -> pa.Array:
    pairs = [(c, None) if type(c) in (int, float) else (None, _spelled(c)) for c in cells]
    return pa.array(pairs, MIXED)
