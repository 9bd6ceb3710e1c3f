"""Delimited text. CleverCSV finds the delimiter, and Arrow reads the rows.

Arrow reads ahead on its own threads, which abort or hang the process if they touch a Python object
as it exits. So Arrow is given no Python file, codec or callback.
"""

import codecs
import csv
import io
import os
import re
import shutil
from argparse import Namespace
from collections.abc import Generator, Iterator
from contextlib import ExitStack, suppress
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from rankroc._cli.arguments import DELIMITERS
from rankroc._cli.reading.header import HEAD_ROWS, Header, listed, read_header
from rankroc._cli.reading.source import Batch, Source, in_batches
from rankroc._types import Array

SNIFFED_CHARACTERS = 12_000


def open_text(path: Path, options: Namespace, copy: Path, files: ExitStack) -> Source:
    """Find the delimiter and the header. Text in another encoding is copied as UTF-8."""
    if codecs.lookup(options.encoding).name != "utf-8":
        with _text(path, options.encoding) as given, copy.open("wb") as utf8:
            shutil.copyfileobj(given, codecs.getwriter("utf-8")(utf8), 1 << 20)
        path = copy
    with _text(path) as file:
        sample = file.read(SNIFFED_CHARACTERS)
    if "\0" in sample:
        raise UnicodeError
    delimiter = DELIMITERS.get(options.delimiter) or _sniff(sample)
    with _text(path) as file:
        reader = csv.reader(file, delimiter=delimiter, skipinitialspace=True)
        head = [(row, reader.line_num) for row in islice(reader, HEAD_ROWS)]
    skip, names = read_header([row for row, _ in head], options)
    below = [row for row, _ in head[skip:] if "".join(row).strip()]
    names = _fitted(names, below, delimiter)
    keys = [str(k) for k in range(len(names))]
    row_bytes = sum(len(cell) + 1 for row in (names, *below[:1]) for cell in row)
    reading = pyarrow.csv.ReadOptions(use_threads=False, column_names=keys)
    reading.skip_rows = head[skip - 1][1] if skip else 0
    reading.block_size = min(max(1 << 20, 32 * row_bytes), 1 << 28)
    parsing = pyarrow.csv.ParseOptions(newlines_in_values=True, ignore_empty_lines=False)
    parsing.delimiter = delimiter
    typing = pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(keys, pa.string()))

    def batches(_: object) -> Generator[Batch, None, None]:
        done = skip
        # Python reads what Arrow cannot: a space before a quote, and rows of another width.
        if f'{delimiter} "' not in re.sub(" +", " ", sample):
            # Arrow may still be reading ahead when it gives up. If its file were closed then, that
            # read could take bytes from the next one to get the same descriptor.
            stream = files.enter_context(_bytes(path))
            with suppress(pa.ArrowInvalid):
                for batch in pyarrow.csv.open_csv(stream, reading, parsing, typing):
                    numbers = np.arange(len(batch)) + done + 1
                    yield _checked(numbers, batch.columns, source, options.label)
                    done += len(batch)
                return
        with _text(path) as file:
            rows = enumerate(csv.reader(file, delimiter=delimiter, skipinitialspace=True), 1)
            for batch in in_batches(_even(islice(rows, done, None), len(names)), pa.array):
                yield _checked(*batch, source, options.label)

    source = Source(names, batches, skip, delimiter)
    return source


def _bytes(path: Path) -> pa.NativeFile:
    compression = "gzip" if path.suffix.lower() == ".gz" else None
    return pa.input_stream(pa.OSFile(os.fsencode(path)), compression)


def _text(path: Path, encoding: str = "utf-8-sig") -> io.TextIOWrapper:
    return io.TextIOWrapper(_bytes(path), encoding, newline="")


def _even(rows: Iterator[tuple[int, list[str]]], width: int) -> Iterator[tuple[int, list[str]]]:
    for number, row in rows:
        if len(row) == width:
            yield number, row
        elif "".join(row).strip():
            problem = f"row {number} has {len(row)} cells, but the header has {width}"
            raise ValueError(f"{problem}: {listed(row, 6)}")


def _checked(rows: Array, columns: list[pa.Array], source: Source, label: str) -> Batch:
    """Refuse a cell that has swallowed the rows after it, as one that opens a quote does."""
    cells, delimiter = pa.concat_arrays(columns), source.delimiter
    content = cells.buffers()[2].to_pybytes()
    if b"\n" in content or b"\r" in content:
        column = columns[Header(source.names).find(label, "--label")]
        labels = {word.strip() for word in column.unique().to_pylist()} - {""}
        for k in pc.indices_nonzero(pc.match_substring_regex(cells, "[\r\n]")).to_pylist():
            words = cells[k].as_py()
            pieces = (p.strip() for line in words.splitlines() for p in line.split(delimiter))
            if words.count(delimiter) >= len(columns) - 1 and labels.intersection(pieces):
                row = rows[k % len(rows)]
                raise ValueError(f"a quote in row {row} is not closed, and takes in the next rows")
    return rows, columns


def _fitted(names: list[str], rows: list[list[str]], delimiter: str) -> list[str]:
    """Give the header the width of the rows, where it is clear why they differ."""
    first = rows[0] if rows else names
    if not "".join(names[len(first) :] + first[len(names) :]).strip():  # A delimiter ends the line.
        return (names + [""] * len(first))[: len(first)]
    # R writes no header over row names. Between commas, an extra cell may be a decimal comma.
    named = all(len(row) == len(names) + 1 for row in rows) and delimiter != ","
    return ["", *names] if named and len({row[0] for row in rows}) == len(rows) > 2 else names


def _sniff(sample: str) -> str:
    candidates = [mark for mark in ",;\t|" if mark in sample] or [" "]
    if len(candidates) == 1:
        return candidates[0]
    import clevercsv  # It takes longer to import than a small file takes to analyse.

    lines = sample.splitlines()
    whole = lines[:-1] if len(sample) == SNIFFED_CHARACTERS and len(lines) > 1 else lines
    if (dialect := clevercsv.Sniffer().sniff("\n".join(whole), delimiters=candidates)) is None:
        raise ValueError("the delimiter is unclear; name it with --delimiter")
    return dialect.delimiter or ","
