"""Decides whether two curves share subjects, and which rows belong together."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from rankroc import _core
from rankroc._design.design import DesignKeys
from rankroc._inputs.arrays import take
from rankroc._inputs.frames import is_default_index
from rankroc._inputs.keys import joint_codes, match_keys
from rankroc._types import Array

UNLABELLED = 2
Rows = Array | slice
ALL = slice(None)
FEW_ROWS = 10_000  # Copying so many takes less time than a call to numpy.


@_core.record
class Subjects(NamedTuple):
    """What one curve knows of its rows, before any were dropped."""

    classes: Array  # 0, 1 or UNLABELLED.
    used: Array
    groups: Array
    pos_label: Any
    ids: Array | None
    row_index: Any
    keys: DesignKeys  # Private copies, as arrays.
    tallied: bool = False  # The rows are a tally's entries, which say nothing about subjects.


@_core.record
class Pairing(NamedTuple):
    """The reason in words and, if fully paired, the second curve's row for each of the first's."""

    reason: str
    rows: Rows | None = None
    partial: bool = False


def decide_pairing(a: Subjects, b: Subjects, paired: bool | None) -> Pairing:
    """Apply the first rule that fits: `paired`, ids, pandas indexes, then the labels."""
    if paired is False:
        return Pairing("unpaired, as requested")
    if a.tallied or b.tallied:
        raise ValueError(
            "a curve from an Accumulator or a Dask array keeps no rows, so it cannot be paired; "
            "pass paired=False if the curves are of different subjects, and for the same subjects "
            "pass their labels and both scores to auc_difference"
        )
    if (a.ids is None) != (b.ids is None):
        raise ValueError("only one of the curves has ids; pass ids= to both or to neither")
    if a.ids is not None and b.ids is not None:
        return _by_ids(a, b, match_keys(a.ids, b.ids), required=bool(paired))
    pairing = _by_index(a, b, required=bool(paired))
    if pairing is not None:
        return pairing
    return _by_position(a, b) if paired else _by_labels(a, b)


def _conflicts(a: Subjects, b: Subjects, rows_a: Rows, rows_b: Rows) -> Array:
    """Mark the matched rows that are negative in one curve and positive in the other."""
    return a.classes[rows_a] + take(b.classes, rows_b) == 1  # type: ignore[no-any-return]


def _by_ids(a: Subjects, b: Subjects, rows: Array, required: bool) -> Pairing:
    assert a.ids is not None
    shared = rows >= 0
    if not shared.any():
        if required:
            raise ValueError("paired=True, but the curves share no id; pass the same subjects")
        return Pairing("unpaired: the curves share no id")
    conflicts = _conflicts(a, b, shared, rows[shared])
    if conflicts.any():
        key = a.ids[shared][conflicts][:1].tolist()[0]
        raise ValueError(
            f"id {key!r} is positive in one curve and negative in the other; check ids and labels"
        )
    if not shared.all() or len(rows) != len(b.classes):
        if required:
            raise ValueError(
                f"paired=True, but the curves share only {shared.sum():,} of their ids; "
                "leave paired out for a partly paired analysis"
            )
        return Pairing(f"partly paired by id: {shared.sum():,} subjects are in both", partial=True)
    return Pairing("paired by id", rows)


def _by_index(a: Subjects, b: Subjects, required: bool) -> Pairing | None:
    first, second = a.row_index, b.row_index
    if first is None or second is None or first.equals(second):
        return None
    defaults = is_default_index(first), is_default_index(second)
    comparable = _are_comparable(first, second, defaults)
    if comparable and not required and not first.isin(second).any():
        return Pairing("unpaired: the pandas indexes share no key")
    if first.is_unique and second.is_unique and first.nlevels == second.nlevels:
        rows = second.get_indexer(first)
        shared = rows >= 0
        same_keys = shared.all() and len(first) == len(second)
        agree = shared.any() and not _conflicts(a, b, shared, rows[shared]).any()
        if same_keys and agree:
            return Pairing("paired by pandas index", rows)
        if agree and not all(defaults):
            raise ValueError(
                f"the curves' pandas indexes share {shared.sum():,} keys, but not all; pass ids= "
                "to both curves if those are the same subjects, or paired=False if they are not"
            )
        if same_keys:
            defaults = False, False
    if required and not any(defaults):
        raise ValueError(
            "paired=True, but the pandas indexes do not match row to row with equal labels; "
            "pass ids=, or arrays to pair by position"
        )
    if comparable and not required and not any(defaults) and _have_same_labels(a, b):
        raise ValueError(
            "the labels match row by row, but the pandas indexes name other subjects; pass ids= "
            "to both curves, arrays to pair by position, or paired=False"
        )
    return None


def kind_of_keys(index: Any) -> tuple[int, bool]:
    """Return what two indexes must have in common if their keys are to name the same subjects."""
    return index.nlevels, index.dtype.kind in "iuf"


def _are_comparable(first: Any, second: Any, defaults: tuple[bool, bool]) -> bool:
    """Whether two indexes can be keys of one table.

    A default index can be only if the other rises too. Beside a shuffled one, it has been reset.
    """
    rising = first.is_monotonic_increasing and second.is_monotonic_increasing
    return kind_of_keys(first) == kind_of_keys(second) and (rising or not any(defaults))


def _have_same_labels(a: Subjects, b: Subjects) -> bool:
    if len(a.classes) <= FEW_ROWS and a.classes.tobytes() == b.classes.tobytes():
        return True
    return len(a.classes) == len(b.classes) and not _conflicts(a, b, ALL, ALL).any()


def _by_position(a: Subjects, b: Subjects) -> Pairing:
    if len(a.classes) != len(b.classes):
        raise ValueError(
            f"paired=True, but the curves have {len(a.classes):,} and {len(b.classes):,} rows; "
            "pass ids= to match them"
        )
    conflicts = _conflicts(a, b, ALL, ALL)
    if conflicts.any():
        raise ValueError(
            f"paired=True, but the labels differ, first in row {conflicts.argmax()}; "
            "pass ids= to match the rows"
        )
    return Pairing("paired by position, as requested", ALL)


def _by_labels(a: Subjects, b: Subjects) -> Pairing:
    if len(a.classes) != len(b.classes):
        return Pairing("unpaired: the curves have different numbers of rows")
    if not _have_same_labels(a, b):
        opposite = not ((a.classes == b.classes) & (a.classes != UNLABELLED)).any()
        if opposite and a.pos_label != b.pos_label:
            raise ValueError(
                "the curves have the same labels but opposite positive classes; give both one "
                "pos_label and use direction=, or pass paired=False"
            )
        return Pairing("unpaired: the label sequences differ")
    if (
        _is_sorted_within_classes(a)
        and _is_sorted_within_classes(b)
        and not _same_ranks(a, b, a.used & b.used)
    ):
        raise ValueError(
            "the labels match, but both curves' scores are sorted within each class, so the row "
            "order may say nothing about subjects; pass paired=True or paired=False"
        )
    return Pairing("paired by position, inferred from identical label sequences", ALL)


def _is_sorted_within_classes(subjects: Subjects) -> bool:
    # A glance at the first rows settles nearly every case.
    last: dict[int, int] = {}
    steps = set()
    classes, used, groups = subjects.classes, subjects.used, subjects.groups
    for own, counts, group in zip(
        classes[:24].tolist(), used[:24].tolist(), groups[:24].tolist(), strict=True
    ):
        if counts:
            if last.get(own, group) != group:
                steps.add((own, group > last[own]))
                if (own, group < last[own]) in steps:
                    return False
            last[own] = group
    for wanted in (0, 1):
        ranks = groups[used & (classes == wanted)]
        if (ranks[1:] < ranks[:-1]).any() and (ranks[1:] > ranks[:-1]).any():
            return False
    return True


def _same_ranks(a: Subjects, b: Subjects, rows: Array) -> bool:
    first, second = (np.unique(s.groups[rows], return_inverse=True)[1] for s in (a, b))
    return np.array_equal(first, second)


def possible_partners(subjects: Sequence[Subjects], paired: bool | None) -> list[list[int]]:
    """Give each curve tokens. Curves that share none are unpaired, and need no closer look."""
    if paired is False:
        return [[k] for k in range(len(subjects))]
    if paired or len(subjects) == 2:
        return [[0]] * len(subjects)
    ids = [s.ids for s in subjects if s.ids is not None]
    if len(ids) == len(subjects):
        return first_holders(joint_codes(ids, "ids"))
    indexes = [s.row_index for s in subjects if s.row_index is not None]
    keyed = [index for index in indexes if not is_default_index(index)]
    if not ids and len(keyed) == len(subjects) and len(set(map(kind_of_keys, keyed))) == 1:
        codes, _ = keyed[0].append(keyed[1:]).factorize(use_na_sentinel=False)
        return first_holders(np.split(codes, np.cumsum([len(index) for index in keyed[:-1]])))
    if ids or keyed or any((s.classes == UNLABELLED).any() for s in subjects):
        return [[0]] * len(subjects)
    # Opposite labels get one token too, as they are an error.
    return [[hash((s.classes ^ s.classes[0]).tobytes())] for s in subjects]


def first_holders(codes: Sequence[Array]) -> list[list[int]]:
    """Name, for each array of keys, the first arrays that hold any of them."""
    first = np.empty(1 + max(int(keys.max()) for keys in codes), np.intp)
    for k in reversed(range(len(codes))):
        first[codes[k]] = k
    return [np.flatnonzero(np.bincount(first[keys])).tolist() for keys in codes]
