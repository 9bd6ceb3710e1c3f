"""Columns of categories: classes, groups, clusters, strata and ids."""

from argparse import Namespace
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rankroc._cli.reading.cells import NO_VALUE, folded, read_cell, tidy
from rankroc._cli.reading.header import listed
from rankroc._cli.reading.scan import Scan, as_text
from rankroc._inputs.features import most_classes
from rankroc._types import Array

MOST_SPELLINGS = 20_000


class Keys(NamedTuple):
    """A column of categories. A missing one has the code -1. A value label names its level."""

    codes: Array
    levels: list[str]


def read_keys(table: Scan, column: int, role: str, options: Namespace) -> Keys:
    """Give a column codes. Letter case matters only in an id. Classes and groups are sorted."""
    missing = (NO_VALUE | (set() if role == "id" else options.missing)) - options.not_missing
    cells = pc.utf8_trim_whitespace(as_text(table.keys[column])).fill_null("")
    if role in ("cluster", "strata"):  # As `folded`, but in Arrow: there may be millions.
        cells = pc.replace_substring_regex(pc.utf8_lower(cells), r"^(-?\d+)[.,]00?$", r"\1")
    coded = cells.dictionary_encode()
    codes = coded.indices.to_numpy()
    if role in ("id", "cluster", "strata"):
        absent = pc.is_in(pc.utf8_lower(cells), pa.array(list(missing), pa.string()))
        return Keys(np.where(absent.to_numpy(zero_copy_only=False), -1, codes), [])
    if (count := len(coded.dictionary)) > MOST_SPELLINGS:
        name = table.source.names[column]
        raise ValueError(f"column {name!r} has {count:,} values, too many for classes or groups")
    words = coded.dictionary.to_pylist()
    keys = list(map(folded, words))
    # Each category is shown in its most common spelling.
    spellings = {keys[k]: tidy(words[k]) for k in np.bincount(codes).argsort(kind="stable")}
    order = sorted(set(keys) - missing, key=lambda key: (len(key) * key.isdecimal(), key))
    places = {key: k for k, key in enumerate(order)}
    recoded = np.array([places.get(key, -1) for key in keys], np.int16)[codes]
    labels = table.source.value_labels.get(column, {})
    return Keys(recoded, [labels.get(key, spellings[key]) for key in order])


def as_classes(table: Scan, column: int, labels: Keys, options: Namespace) -> Keys:
    """Check the classes. Of two, the positive one gets the code 1."""
    (codes, levels), has = labels, f"column {table.source.names[column]!r} has"
    if len(levels) > 2:
        several = options.command == "rank" and options.positive is None
        if several and len(levels) <= most_classes(len(codes)):
            return labels
        rarest = np.bincount(codes + 1)[1:].argmin()
        raise ValueError(
            f"{has} {len(levels):,} values, not two: {listed(levels, 6)}; "
            f"{levels[rarest]!r} is first in {table.place(codes == rarest)}; recode them as two, "
            "or declare the others with --missing and pass --omit-missing"
        )
    if len(levels) < (1 if options.command == "calibrate" else 2):
        raise ValueError(f"{has} only {listed(levels) or 'missing values'}; it needs both classes")
    spellings = spellings_of(table, column, levels)
    if options.positive is None and not (spellings := list(filter(are_truths, spellings))):
        raise ValueError(f"{has} {listed(levels)}; say which is positive with --positive")
    wanted = options.positive[-1] if options.positive else "1"
    matches = marked(wanted, spellings)
    if len(levels) == 2 and sum(matches) != 1:
        raise ValueError(f"--positive is {wanted!r}, but {has} {listed(levels)}")
    names = dict(zip(matches, levels, strict=True))
    recoded = np.array([*matches, -1], np.int16)[codes]
    return Keys(recoded, [names.get(False, ""), names.get(True, wanted)])


def spellings_of(table: Scan, column: int, levels: list[str]) -> list[list[str]]:
    """Return the levels as they print, and then with codes in place of any value labels."""
    # A value label comes before its code: R writes the factor levels 0 and 1 as the codes 1 and 2.
    code_of = {label: code for code, label in table.source.value_labels.get(column, {}).items()}
    return [levels, [code_of.get(level, level) for level in levels]]


def marked(wanted: str, spellings: list[list[str]]) -> list[bool]:
    """Mark the levels that an option's value names, by the first spelling in which it names any."""
    return max((_matches(wanted, values) for values in spellings), key=any)


def are_truths(values: list[str]) -> bool:
    """Whether the values are 0 and 1, -1 and 1, or false and true."""
    numbers = {read_cell(value)[0] for value in values}
    return numbers <= {0, 1} or numbers <= {-1, 1}


def _matches(wanted: str, values: list[str]) -> list[bool]:
    """Mark the values that are spelled as wanted or, failing that, are the same number."""
    matches = [folded(value) == folded(wanted) for value in values]
    return matches if any(matches) else [read_cell(v)[0] == read_cell(wanted)[0] for v in values]
