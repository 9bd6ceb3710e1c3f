"""From a file and the options that name its columns, to labels, scores and keys."""

from argparse import Namespace
from collections import Counter
from collections.abc import Iterable
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import pyarrow.compute as pc

from rankroc._cli.reading.cells import NO_VALUE, Kind, folded, tidy
from rankroc._cli.reading.scan import Numbers, Scan, scan
from rankroc._cli.reading.scores import settle, why_skipped
from rankroc._cli.reading.sources import listed, no_column, opened
from rankroc._types import Array

ROLES = ("label", "id", "cluster", "by")
STANDARD = ({"0", "1"}, {"-1", "1"}, {"false", "true"})
MOST_GROUPS = 5000


class Keys(NamedTuple):
    """A column of categories. A missing one has the code -1."""

    codes: Array
    levels: list[str]


class Dataset(NamedTuple):
    """With two classes, the positive one has the code 1. `columns` names each role's column."""

    labels: Keys
    scores: dict[str, Array]
    lower: list[str]
    clusters: Array | None
    groups: Keys | None
    columns: dict[str, str]
    notes: list[str]

    def outcomes(self) -> Any:
        """Return whether each row is positive, with the missing masked."""
        return np.ma.array(self.labels.codes == 1, mask=self.labels.codes < 0)


class Header:
    """Finds columns by name, in any letter case unless that is ambiguous."""

    def __init__(self, names: list[str]) -> None:
        self.names = names
        self._places: dict[str, list[int]] = {}
        for k, name in enumerate(names):
            self._places.setdefault(folded(name), []).append(k)

    def find(self, name: str, option: str) -> int:
        """Return one column's position."""
        alike = self._places.get(folded(name), [])
        found = [k for k in alike if self.names[k] == tidy(name)] or alike
        if not found:
            raise ValueError(no_column(name, option, self.names))
        if len(found) > 1:
            raise ValueError(f"{option}: {len(found)} columns are named {name!r}; rename one")
        return found[0]

    def find_all(self, names: list[str], option: str) -> list[int]:
        """As `find`, for names that may also be joined by commas."""
        parts = ([name] if folded(name) in self._places else name.split(",") for name in names)
        each = chain.from_iterable(parts)
        return list(dict.fromkeys(self.find(name, option) for name in each))


def load(options: Namespace) -> Dataset:
    """Read the input of a command."""
    with opened(options) as source:
        header, names = Header(source.names), source.names
        given = {role: getattr(options, role, None) for role in ROLES}
        keys = {role: header.find(n, f"--{role}") for role, n in given.items() if n is not None}
        others = [k for k in range(len(names)) if k not in keys.values()]
        wanted = header.find_all(options.scores, "--scores") if options.scores else others
        if taken := [role for role, k in keys.items() if k in wanted]:
            raise ValueError(
                f"--scores names {given[taken[0]]!r}, which is the --{taken[0]} column"
            )
        lower = header.find_all(getattr(options, "lower", None) or [], "--lower")
        found = scan(source, list(keys.values()), wanted)
        used, notes = _choose(found, others, options)
        if unused := [names[k] for k in lower if k not in used]:
            raise ValueError(f"--lower names {unused[0]!r}, which is not among the scores in use")

        def all_columns() -> Iterable[Numbers]:
            whole = scan(source, [keys["label"]], others) if options.scores else found
            return whole.numbers.values()

        values = settle(found, used, options.decimal, all_columns)
        coded = {role: _keys(found, k, role) for role, k in keys.items()}
        _refuse_missing(found, coded, keys, used, options.omit_missing)
        if "id" in keys:
            _refuse_repeats(found, keys["id"], coded["id"].codes)
        if "cluster" in keys:
            count = np.count_nonzero(np.bincount(coded["cluster"].codes + 1)[1:])
            notes.append(f"found {count:,} clusters in {names[keys['cluster']]!r}")
        if options.command == "calibrate":
            _refuse_improbable(found, dict(zip(used, values, strict=True)))
        return Dataset(
            _classes(found, keys["label"], coded["label"], options),
            {names[k]: column for k, column in zip(used, values, strict=True)},
            [names[k] for k in lower],
            coded["cluster"].codes if "cluster" in coded else None,
            coded.get("by"),
            {role: names[k] for role, k in keys.items()},
            notes,
        )


def require_both_classes(y: Any, subject: str) -> None:
    """Refuse some rows of `Dataset.outcomes` that lack a class."""
    if not 0 < np.count_nonzero(y.filled(False)) < y.count():
        raise ValueError(f"{subject} no {'negatives' if y.filled(False).any() else 'positives'}")


def _choose(found: Scan, others: list[int], options: Namespace) -> tuple[list[int], list[str]]:
    names = found.source.names
    if options.scores:
        reasons = {k: "not in --scores" for k in others if k not in found.numbers}
    else:
        probabilities = options.command == "calibrate"
        reasons = {
            k: reason
            for k, column in found.numbers.items()
            if (reason := why_skipped(names[k], column, probabilities))
        }
    used = [k for k in found.numbers if k not in reasons]
    by_reason: dict[str, list[str]] = {}
    for k, reason in reasons.items():
        if names[k] or reason != "empty":
            by_reason.setdefault(reason, []).append(names[k] or f"column {k + 1}")
    skipped = "; ".join(f"{listed(some)} ({reason})" for reason, some in by_reason.items())
    if not used:
        raise ValueError(f"no column holds scores; skipped {skipped or 'none'}")
    name, count = Counter(names[k] for k in used).most_common(1)[0]
    if count > 1:
        raise ValueError(f"{count} columns are named {name!r}; rename one")
    notes = [f"used {listed([names[k] for k in used])}"]
    return used, notes + [f"skipped {skipped}"] * bool(skipped)


def _keys(found: Scan, column: int, role: str) -> Keys:
    """Give a column codes. Letter case matters only in an id. Classes and groups are sorted."""
    cells = found.keys[column].combine_chunks().fill_null("")
    if role == "cluster":  # As `folded`, for more values than Python could take.
        cells = pc.replace_substring_regex(pc.utf8_lower(cells), r"^(-?\d+)[.,]00?$", r"\1")
    coded = cells.dictionary_encode()
    codes, words = coded.indices.to_numpy(), coded.dictionary.to_pylist()
    if role in ("id", "cluster"):
        absent = np.array([len(word) < 5 and word.lower() in NO_VALUE for word in words])
        return Keys(np.where(absent[codes], -1, codes), [])
    if len(words) > 4 * MOST_GROUPS:
        name = found.source.names[column]
        raise ValueError(
            f"column {name!r} has {len(words):,} values, too many for classes or groups"
        )
    forms = [folded(word) for word in words]
    # Each category is shown in its most common spelling.
    spellings = {forms[k]: tidy(words[k]) for k in np.bincount(codes).argsort(kind="stable")}
    order = sorted(set(forms) - set(NO_VALUE), key=lambda f: (len(f) * f.isdecimal(), f))
    places = {form: k for k, form in enumerate(order)}
    table = np.array([places.get(form, -1) for form in forms], np.int16)
    return Keys(table[codes], [spellings[form] for form in order])


def _refuse_missing(
    found: Scan, coded: dict[str, Keys], keys: dict[str, int], used: list[int], omit: bool
) -> None:
    def refuse(column: int, absent: Array, remedy: str) -> None:
        if count := int(np.count_nonzero(absent)):
            more = f", as do {count - 1:,} more" * (count > 1)
            cell = found.cell(column, absent.argmax())
            raise ValueError(f"{cell}, which counts as missing{more}; {remedy}")

    remedy = "pass --omit-missing to leave such rows out"
    for role, (codes, _) in coded.items():
        if role in ("id", "cluster"):
            refuse(keys[role], (codes < 0) & (coded["label"].codes >= 0), f"--{role} needs one")
        elif not omit:
            refuse(keys[role], codes < 0, remedy)
    for k in used:
        if not omit and found.numbers[k].counts[Kind.MISSING]:
            refuse(k, found.numbers[k].kinds == Kind.MISSING, remedy)


def _refuse_repeats(found: Scan, column: int, codes: Array) -> None:
    counts = np.bincount(codes + 1)[1:]
    if (counts > 1).any():
        first, second, *_ = np.flatnonzero(codes == counts.argmax())
        raise ValueError(
            f"{found.cell(column, second)} and in {found.place(first)}; --id needs one row for "
            "each subject, and compare takes several with --cluster"
        )


def _refuse_improbable(found: Scan, scores: dict[int, Array]) -> None:
    for k, values in scores.items():
        if (outside := (values < 0) | (values > 1)).any():
            raise ValueError(f"{found.cell(k, outside.argmax())}, which is not a probability")


def _classes(found: Scan, column: int, labels: Keys, options: Namespace) -> Keys:
    codes, levels = labels
    forms, has = list(map(folded, levels)), f"column {found.source.names[column]!r} has"
    if len(levels) > 2:
        several = options.command == "rank" and options.positive is None
        if several and len(levels) <= max(20, len(codes) / 2):
            return labels
        rarest = np.bincount(codes + 1)[1:].argmin()
        raise ValueError(
            f"{has} {len(levels):,} values, not two: {listed(levels, 6)}; "
            f"{levels[rarest]!r} is first in {found.place((codes == rarest).argmax())}"
        )
    if len(levels) < 2:
        raise ValueError(f"{has} only {listed(levels) or 'missing values'}; it needs both classes")
    if options.positive is None and set(forms) not in STANDARD:
        raise ValueError(f"{has} {listed(levels)}; say which is positive with --positive")
    wanted = max(forms) if options.positive is None else folded(options.positive)
    if wanted not in forms:
        raise ValueError(f"--positive is {options.positive!r}, but {has} {listed(levels)}")
    if wanted == forms[1]:
        return labels
    return Keys(np.where(codes < 0, codes, 1 - codes), levels[::-1])
