"""Opens the input by its kind. Parquet and Feather need no more than Arrow."""

import csv
import os
import shutil
import sys
from argparse import Namespace
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow as pa

from rankroc._cli.reading.cells import tidy
from rankroc._cli.reading.delimited import open_text
from rankroc._cli.reading.packages import FORMATS, open_package_file
from rankroc._cli.reading.source import Batch, Source
from rankroc._cli.reading.workbook import open_workbook


@contextmanager
def opened(options: Namespace) -> Iterator[Source]:
    """Open the input, whose kind is told by its first bytes or, for `FORMATS`, by its name."""
    with TemporaryDirectory(prefix="rankroc-") as folder, ExitStack() as files:
        path, magic = Path(options.file), b"PAR1"
        if options.file == "-" or (path.exists() and not (path.is_file() or path.is_dir())):
            given = sys.stdin.buffer if options.file == "-" else path.open("rb")
            with given, (path := Path(folder, "input")).open("wb") as copy:
                shutil.copyfileobj(given, copy)
        if not path.is_dir():
            with path.open("rb") as file:
                magic = file.read(6)
        suffix = Path(options.file).suffix.lower()
        if suffix not in FORMATS and magic.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
            yield open_workbook(path, options)
        elif options.sheet is not None:
            raise ValueError("--sheet has no effect, as the input is not a workbook")
        elif suffix not in FORMATS and not magic.startswith((b"PAR1", b"ARROW1", b"FEA1")):
            try:
                yield open_text(path, options, Path(folder, "utf-8"), files)
            except UnicodeError:
                raise ValueError(
                    f"the input is not {options.encoding} text; save it as CSV UTF-8, or name its "
                    "encoding, as in --encoding cp1252 or --encoding utf-16"
                ) from None
            except csv.Error as error:
                raise ValueError(f"{error}; look for a quote that is not closed") from None
        elif options.no_header:
            raise ValueError("--no-header has no effect, as the input's columns have names")
        elif suffix in FORMATS:
            yield open_package_file(path, suffix, options)
        else:
            yield _open_columnar(path, magic, files)


def _open_columnar(path: Path, magic: bytes, files: ExitStack) -> Source:
    from pyarrow import feather, parquet

    if path.is_dir():
        if not (table := parquet.read_table(path)).num_columns:
            raise ValueError(f"the folder {path} holds no Parquet files; name a file")
        return _source(table.schema, table.to_batches)
    file = files.enter_context(pa.OSFile(os.fsencode(path)))
    if magic.startswith(b"PAR1"):
        reader = parquet.ParquetFile(file, pre_buffer=False)
        return _source(reader.schema_arrow, reader.iter_batches)
    table = feather.read_table(file)
    return _source(table.schema, table.to_batches)


def _source(schema: pa.Schema, read: Callable[[], Iterable[pa.RecordBatch]]) -> Source:
    def batches(_: object) -> Generator[Batch, None, None]:
        done = 0
        for batch in read():
            yield np.arange(len(batch)) + done + 1, list(map(_plain, batch.columns))
            done += len(batch)

    names = ["" if name.startswith("__index_level_") else tidy(name) for name in schema.names]
    return Source(names, batches)


def _plain(cells: pa.Array) -> pa.Array:
    """Return the same values in Arrow's basic layout."""
    if isinstance(cells, pa.ExtensionArray):
        return _plain(cells.storage)
    if isinstance(cells, pa.DictionaryArray):
        return _plain(cells.dictionary).take(cells.indices)
    basic = str(cells.type).removeprefix("large_").removesuffix("_view")
    return cells.cast(basic) if basic in ("string", "binary") else cells
