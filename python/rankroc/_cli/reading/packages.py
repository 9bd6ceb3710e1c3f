"""The files of Stata, SPSS and SAS, read by pyreadstat."""

import os
from argparse import Namespace
from collections import Counter
from collections.abc import Generator, Mapping, Set
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rankroc._cli.reading.cells import NO_VALUE, folded, tidy
from rankroc._cli.reading.scan import as_text
from rankroc._cli.reading.source import Batch, Source

# By the end of a file's name: what it is called, and pyreadstat's function.
FORMATS = {
    ".dta": ("Stata", "read_dta"),
    ".sav": ("SPSS", "read_sav"),
    ".zsav": ("SPSS", "read_sav"),
    ".por": ("SPSS portable", "read_por"),
    ".sas7bdat": ("SAS", "read_sas7bdat"),
    ".xpt": ("SAS transport", "read_xport"),
}


def open_package_file(path: Path, suffix: str, options: Namespace) -> Source:
    """Read the names and value labels now, and later only the columns that are asked for."""
    _, header = _read(path, suffix, options, metadataonly=True)
    if _is_cut_short(path, suffix):
        raise _unreadable(suffix, "its end is missing")
    names: list[str] = header.column_names
    labels = {k: _spelled(header.variable_value_labels.get(n, {})) for k, n in enumerate(names)}
    missing = (NO_VALUE | options.missing) - options.not_missing

    def batches(needed: Set[int]) -> Generator[Batch, None, None]:
        cells, _ = _read(path, suffix, options, usecols=[names[k] for k in needed])
        count = len(next(iter(cells.values())))
        columns = [pa.nulls(count)] * len(names)
        for k in needed:
            absent = [code for code, label in labels[k].items() if folded(label) in missing]
            column = _column(cells.pop(names[k]), header.readstat_variable_types[names[k]])
            columns[k] = _without(column, absent)
        if count:
            yield np.arange(count) + 1, columns

    distinct = {k: _told_apart(some) for k, some in labels.items() if some}
    return Source(list(map(tidy, names)), batches, value_labels=distinct, has_blank_rows=False)


def _read(path: Path, suffix: str, options: Namespace, **what: Any) -> tuple[Any, Any]:
    """Call pyreadstat, which gives None for every missing code that the file declares."""
    import pyreadstat

    read = getattr(pyreadstat, FORMATS[suffix][1])
    if options.encoding != "utf-8":  # Otherwise the file's own declaration holds.
        if suffix == ".por":
            raise ValueError("--encoding has no effect, as a portable file has its own characters")
        what["encoding"] = options.encoding
    try:
        cells, header = read(path.absolute(), output_format="dict", **what)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, ValueError, OverflowError) as e:
        raise _unreadable(suffix, str(e)) from None
    return cells, header


def _is_cut_short(path: Path, suffix: str) -> bool:
    """Catch the two losses that pyreadstat lets pass: SAS's last rows, and Stata's value labels."""
    if suffix == ".xpt":  # It has records of 80 bytes, and no count of its rows.
        return path.stat().st_size % 80 > 0
    with path.open("rb") as file:
        if file.read(11) != b"<stata_dta>":
            return False
        file.seek(-100, os.SEEK_END)
        return b"</stata_dta>" not in file.read()


def _unreadable(suffix: str, reason: str) -> ValueError:
    remedy = "it may be damaged or of another kind, so save it again"
    if any(word in reason for word in ("codec", "encoding", "character set")):
        remedy = "name the encoding of its text, as in --encoding cp1252"
    kind = FORMATS[suffix][0]
    return ValueError(f"the input cannot be read as a {kind} file ({reason}); {remedy}")


def _column(cells: list[object], stored_as: str) -> pa.Array:
    if not pa.types.is_floating((column := pa.array(cells)).type) or stored_as != "float":
        return column
    # Stata's default type has single precision. Its 0.1 is 0.1, not 0.10000000149.
    return column.cast(pa.float32()).cast(pa.string()).cast(pa.float64())


def _without(column: pa.Array, codes: list[str]) -> pa.Array:
    if not codes:
        return column
    absent = pc.is_in(pc.utf8_lower(as_text(column)), pa.array(codes))
    return pc.if_else(absent, pa.scalar(None, column.type), column)


def _spelled(labels: Mapping[object, str]) -> dict[str, str]:
    """Spell each code as its cells will be. Stata's labels of .a to .z match no cell."""
    spelled = {folded(as_text(pa.array([code]))[0].as_py()): tidy(w) for code, w in labels.items()}
    return {code: label for code, label in spelled.items() if label}


def _told_apart(labels: dict[str, str]) -> dict[str, str]:
    """Add the code to a label that several codes share."""
    counts = Counter(map(folded, labels.values()))
    return {code: w if counts[folded(w)] == 1 else f"{w} ({code})" for code, w in labels.items()}
