"""What the text of a cell means."""

import math
import re
import unicodedata
from collections.abc import Set
from enum import IntEnum
from string import ascii_lowercase

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rankroc._types import Array

# Stata and SAS also write .a to .z, and SPSS writes #NULL!.
NO_VALUE = {"", "na", "n/a", "nan", "null", "#n/a", "#null!", "<na>", "."}
NO_VALUE |= {f".{letter}" for letter in f"{ascii_lowercase}_"}
# As a label, "none" may well be a class.
NO_NUMBER = NO_VALUE | {"none", "-", "?"}
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\ufeff\u200b]")


class Kind(IntEnum):
    """Flags for how a cell is written. A typed number or a plain integer has none."""

    MISSING = 1
    TEXT = 2
    TRUTH = 4
    PERCENT = 8
    POINT = 16  # The decimal mark.
    COMMA = 32
    EITHER_POINT = 64  # Such as 1.234. For now, its mark is read as a decimal one.
    EITHER_COMMA = 128


MARKS = (".", Kind.POINT), (",", Kind.COMMA)
EITHER = {Kind.POINT: Kind.EITHER_POINT, Kind.COMMA: Kind.EITHER_COMMA}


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


def read_cell(text: str) -> tuple[float, int]:
    """Read a number in any of the usual notations."""
    words = unicodedata.normalize("NFKC", tidy(text)).lower().replace("\N{MINUS SIGN}", "-")
    if words in NO_NUMBER:
        return math.nan, Kind.MISSING
    if words in ("true", "false"):
        return float(words == "true"), Kind.TRUTH
    digits = words.removesuffix("%").rstrip()
    point, comma = _WITH_POINT.fullmatch(digits), _WITH_COMMA.fullmatch(digits)
    if not (point or comma):
        return math.nan, Kind.TEXT
    if point and comma:
        kind = Kind.EITHER_POINT * ("." in digits) | Kind.EITHER_COMMA * ("," in digits)
        dropped = "[ ']"
    else:
        kind, dropped = (Kind.POINT, "[ ',]") if point else (Kind.COMMA, "[ '.]")
    bare = re.sub(dropped, "", digits).replace(",", ".")
    if digits == words or "inf" in bare:
        return float(bare), kind
    # Moving the exponent rounds once, so 12.3% is 0.123.
    number, _, exponent = bare.partition("e")
    return float(f"{number}e{int(exponent or 0) - 2}"), kind | Kind.PERCENT


def read_cells(cells: pa.Array, codes: Set[str] = frozenset()) -> tuple[Array, Array]:
    """As `read_cell`, for many cells. Words among the folded `codes` are missing too."""
    for prepare in (None, _bare):
        ready = cells if prepare is None else prepare(cells)
        for mark, kind in MARKS:
            if (numbers := _read_at_once(ready, mark, kind)) is not None:
                return numbers
    return _read_mixed(cells.fill_null(""), codes)


def _read_mixed(cells: pa.Array, codes: Set[str]) -> tuple[Array, Array]:
    """Leave to Python only the distinct cells that are neither plain numbers nor plainly text."""
    coded = cells.dictionary_encode()
    words, places = coded.dictionary, coded.indices.to_numpy()
    values, kinds = np.full(len(words), np.nan), np.full(len(words), Kind.TEXT, np.uint8)
    rest = np.flatnonzero(~_plainly_text(words, codes))
    for mark, kind in MARKS:
        plain = _matching(words.take(rest), rf"^-?\d+([{mark}]\d+)?(e[+-]?\d{{1,3}})?$")
        if plain.any() and (numbers := _read_at_once(words.take(rest[plain]), mark, kind)):
            values[rest[plain]], kinds[rest[plain]] = numbers
            rest = rest[~plain]
    for k, word in zip(rest.tolist(), words.take(rest).to_pylist(), strict=True):
        values[k], kinds[k] = read_cell("" if codes and folded(word) in codes else word)
    return values[places], kinds[places]


def _plainly_text(cells: pa.Array, codes: Set[str]) -> Array:
    """Mark names, dates and the like. It may miss some text, but marks nothing else."""
    squeezed = pc.ascii_lower(pc.replace_substring(cells, " ", ""))
    special = [word.replace(" ", "") for word in (*NO_NUMBER, *codes, "true", "false")]
    known = pc.is_in(squeezed, pa.array(special)).to_numpy(zero_copy_only=False)
    numeric = _matching(squeezed, r"^[+-]?([\d.,']*(e[+-]?\d+)?|inf|infinity)%?$")
    # Other characters may be spellings of digits, or of a code.
    return np.asarray(_matching(cells, "^[ -~]*$") & ~known & ~numeric)


def _matching(cells: pa.Array, pattern: str) -> Array:
    return np.asarray(pc.match_substring_regex(cells, pattern).to_numpy(zero_copy_only=False))


def _bare(cells: pa.Array) -> pa.Array:
    trimmed = pc.ascii_trim_whitespace(cells)
    absent = pc.is_in(pc.ascii_lower(trimmed), pa.array(list(NO_NUMBER)))
    return pc.if_else(absent, pa.scalar(None, trimmed.type), trimmed)


def _read_at_once(cells: pa.Array, mark: str, kind: Kind) -> tuple[Array, Array] | None:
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
    kinds = (place >= 0) * np.uint8(kind)
    three = pc.binary_length(cells).fill_null(0).to_numpy() - place == 4
    if (rows := np.flatnonzero(three & (place > 0))).size:
        pattern = rf"^[+-]?[1-9]\d{{0,2}}[{mark}]\d{{3}}$"
        kinds[rows[_matching(cells.take(rows), pattern)]] = EITHER[kind]
    kinds[np.isnan(values)] = Kind.MISSING
    return values, kinds
