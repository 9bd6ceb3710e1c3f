"""What the text of a cell means."""

import math
import re
import unicodedata
from enum import IntEnum

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rankroc._types import Array

NO_VALUE = ("", "na", "n/a", "nan", "null", "#n/a", "<na>", ".")
# As a label, "none" may well be a class.
NO_NUMBER = (*NO_VALUE, "none", "-", "?")
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\ufeff\u200b]")


class Kind(IntEnum):
    """How a cell is written. The value of an `EITHER` cell takes its mark for the decimal one."""

    MISSING = 0
    PLAIN = 1
    POINT = 2
    COMMA = 3
    EITHER_POINT = 4  # Such as 1.234, in which the mark may also group thousands.
    EITHER_COMMA = 5
    TRUTH = 6
    TEXT = 7


def tidy(text: str) -> str:
    """Drop outer spaces, and make one space of any other run of spaces or control characters."""
    return " ".join(_CONTROLS.sub(" ", unicodedata.normalize("NFC", text)).split())


def folded(text: str) -> str:
    """Return what other spellings of a header or a label have in common: "1" for " 1.0"."""
    words = unicodedata.normalize("NFKC", tidy(text)).casefold()
    return re.sub(r"^(-?\d+)[.,]0{1,2}$", r"\1", words)


def _notation(mark: str, group: str) -> re.Pattern[str]:
    whole = rf"(\d+|[1-9]\d{{0,2}}([{group}]\d{{3}})+|[1-9]\d{{0,2}}([ ']\d{{3}})+)"
    return re.compile(rf"[+-]?(({whole}([{mark}]\d*)?|[{mark}]\d+)(e[+-]?\d+)?|inf(inity)?)", re.A)


_WITH_POINT, _WITH_COMMA = _notation(".", ","), _notation(",", ".")


def read_cell(text: str) -> tuple[float, Kind]:
    """Read a number in any of the usual notations."""
    words = unicodedata.normalize("NFKC", tidy(text)).lower().replace("\N{MINUS SIGN}", "-")
    if words in NO_NUMBER:
        return math.nan, Kind.MISSING
    if words in ("true", "false"):
        return float(words == "true"), Kind.TRUTH
    digits, scale = words.removesuffix("%").rstrip(), 100 if words.endswith("%") else 1
    point, comma = _WITH_POINT.fullmatch(digits), _WITH_COMMA.fullmatch(digits)
    if not (point or comma):
        return math.nan, Kind.TEXT
    if point and comma:
        either = Kind.EITHER_POINT if "." in digits else Kind.EITHER_COMMA
        kind, dropped = either if "." in digits or "," in digits else Kind.PLAIN, "[ ']"
    else:
        kind, dropped = (Kind.POINT, "[ ',]") if point else (Kind.COMMA, "[ '.]")
    bare = re.sub(dropped, "", digits).replace(",", ".")
    if scale == 1:
        return float(bare), kind
    # Moving the exponent rounds once, so 12.3% ties with 0.123.
    number, _, exponent = bare.partition("e")
    return float(bare if "inf" in bare else f"{number}e{int(exponent or 0) - 2}"), kind


def read_cells(cells: pa.Array) -> tuple[Array, Array]:
    """Return the value and the kind of each of many cells, as `read_cell` would."""
    for prepare in (None, _bare):
        ready = cells if prepare is None else prepare(cells)
        for mark in ".,":
            if (found := _read_at_once(ready, mark)) is not None:
                return found
    coded = cells.fill_null("").dictionary_encode()
    distinct = np.array([read_cell(text) for text in coded.dictionary.to_pylist()], float)
    codes = coded.indices.to_numpy()
    return distinct[codes, 0], distinct[:, 1].astype(np.uint8)[codes]


def _bare(cells: pa.Array) -> pa.Array:
    trimmed = pc.ascii_trim_whitespace(cells)
    absent = pc.is_in(pc.ascii_lower(trimmed), pa.array(NO_NUMBER))
    return pc.if_else(absent, pa.scalar(None, trimmed.type), trimmed)


def _read_at_once(cells: pa.Array, mark: str) -> tuple[Array, Array] | None:
    """Read cells that Arrow's own parser takes, once their decimal mark is a point."""
    try:
        # A failure costs Arrow far more than a success, so a few cells go first.
        for some in (cells[:64], cells):
            if mark == "," and pc.any(pc.match_substring(some, ".")).as_py():
                return None
            numbers = (pc.replace_substring(some, ",", ".") if mark == "," else some).cast("f8")
    except pa.ArrowInvalid:
        return None
    values = numbers.to_numpy(zero_copy_only=False)
    place = pc.find_substring(cells, mark).fill_null(-1).to_numpy()
    sure, either = (
        (Kind.POINT, Kind.EITHER_POINT) if mark == "." else (Kind.COMMA, Kind.EITHER_COMMA)
    )
    kinds = np.where(place < 0, np.uint8(Kind.PLAIN), np.uint8(sure))
    three = pc.binary_length(cells).fill_null(0).to_numpy() - place == 4
    if (rows := np.flatnonzero(three & (place > 0))).size:
        pattern = rf"^[+-]?[1-9]\d{{0,2}}[{mark}]\d{{3}}$"
        grouped = pc.match_substring_regex(cells.take(rows), pattern)
        kinds[rows[grouped.to_numpy(zero_copy_only=False)]] = either
    kinds[np.isnan(values)] = Kind.MISSING
    return values, kinds
