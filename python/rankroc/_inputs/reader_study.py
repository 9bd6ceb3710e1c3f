"""The rows of a reader study, arranged by treatment, reader and case."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from rankroc import _core
from rankroc._inputs.arrays import Values, put, take
from rankroc._inputs.keys import compact_codes, read_group_keys
from rankroc._inputs.samples import Sample
from rankroc._types import Array, Data

MOST_TREATMENTS = 5000


class Panel(NamedTuple):
    """Cells that hold the same cases. A cell is one reader's ratings under one treatment."""

    treatments: Array  # Of each cell.
    readers: Array
    cases: Array  # Ascending.
    rows: Array  # (cells, cases)


class Factors(NamedTuple):
    """The keys of each factor, sorted. An algorithm is the first treatment, and its only reader."""

    treatments: list[Any]
    readers: list[Any]
    cases: Sequence[Any]
    algorithm: int | None  # Its place among the readers.

    @property
    def has_one_treatment(self) -> bool:
        """Whether all the readers work under the same."""
        return len(self.treatments) == 1 + (self.algorithm is not None)

    def is_algorithm(self, treatment: int) -> bool:
        """Whether a treatment stands for the algorithm."""
        return self.algorithm is not None and treatment == 0

    def cell_name(self, treatment: int, reader: int) -> str:
        """Name a cell in a message."""
        if self.is_algorithm(treatment):
            return f"algorithm {self.readers[reader]!r}"
        if self.has_one_treatment:
            return f"reader {self.readers[reader]!r}"
        return f"reader {self.readers[reader]!r}, treatment {self.treatments[treatment]!r}"


class Readings(NamedTuple):
    """A long table, in panels."""

    factors: Factors
    panels: list[Panel]
    used: Array | slice  # The rows that are not omitted.
    case_of_row: Array  # For those rows.
    n_omitted: int

    @property
    def is_full_table(self) -> bool:
        """Whether every reader rates every case under every treatment. Cells are then in order."""
        treatments, readers = self.factors[:2]
        return len(self.panels[0].readers) == len(treatments) * len(readers)


def arrange_readings(
    sample: Sample, treatment: Data | None, reader: Data, case: Data, algorithm: Any, omit: bool
) -> Readings:
    """Require at most one reading of each case by each reader under each treatment."""
    blank = _blank_rows(sample)
    used, n_omitted = _rows_to_use(sample, blank, omit)
    readers, reader_keys = _codes(read_group_keys(reader, sample.rows, "reader"), used, "reader")
    cases, case_keys = _codes(read_group_keys(case, sample.rows, "case"), used, "case")
    cases = cases.astype(np.intp)  # They index long arrays, which is slow in any other type.
    place = (
        None
        if algorithm is None
        else _place_of(algorithm, list(reader_keys), n_omitted > 0 and omit)
    )
    by_people = None if place is None else readers != place
    treatments, treatment_keys = _treatments(treatment, sample.rows, used, by_people, len(cases))
    factors = Factors(treatment_keys, list(reader_keys), case_keys, place)

    def name_of(k: int) -> str:
        return f"{factors.cell_name(treatments[k], readers[k])}, case {case_keys[cases[k]]!r}"

    if n_omitted and not omit:
        raise ValueError(
            f"the reading of {name_of(int(blank[used].argmax()))} is missing its rating, label or "
            "weight; pass nan_policy='omit' to drop such rows"
        )
    n_cells = len(treatment_keys) * len(reader_keys)
    cells = np.multiply(treatments, len(reader_keys), dtype=np.int64)
    cells += readers
    if len(cells) != n_cells * len(case_keys):
        cells, n_cells = _core.unit_codes(cells)
    order = _order(cells, n_cells, cases, len(case_keys))
    if isinstance(order, int):
        remedy = ", or say in treatment how they differ" if treatment is None else ""
        if factors.is_algorithm(treatments[order]):
            remedy = ", under any one treatment"
        raise ValueError(f"the reading of {name_of(order)} is repeated; pass each once{remedy}")
    panels = [
        Panel(
            treatments[own[:, 0]].astype(np.intp),
            readers[own[:, 0]].astype(np.intp),
            take(cases, own[0]),
            own if isinstance(used, slice) else used[own],
        )
        for own in _by_cases(order, cells, n_cells, cases, len(case_keys), place is not None)
    ]
    return Readings(factors, panels, used, cases, n_omitted)


def _blank_rows(sample: Sample) -> Array:
    blank = np.zeros(sample.rows, bool)
    for values in (np.asarray(sample.scores[0]), sample.labels, sample.weights):
        if values is not None and values.dtype.kind == "f":
            blank |= np.isnan(values)
    for mask in (sample.score_mask, sample.label_mask):
        if mask is not None:
            blank |= mask
    return blank


def _rows_to_use(sample: Sample, blank: Array, omit: bool) -> tuple[Array | slice, int]:
    """Also count the blank rows. One of weight 0 is absent whatever it lacks, and not counted."""
    if not blank.any():
        return slice(None), 0
    absent = blank & (sample.weights is not None and sample.weights == 0)
    dropped = blank if omit else absent
    if dropped.all():
        raise ValueError("every reading lacks its rating, label or weight; pass some that do not")
    return np.flatnonzero(~dropped), int(np.count_nonzero(blank & ~absent))


def _codes(keys: Values, rows: Array | slice, name: str) -> tuple[Array, Sequence[Any]]:
    if keys.mask is not None and keys.mask[rows].any():
        raise ValueError(f"{name} has missing values; pass a key for every row")
    return compact_codes(keys, rows)


def _place_of(algorithm: Any, readers: list[Any], some_omitted: bool) -> int:
    if not isinstance(algorithm, tuple) and np.ndim(algorithm):
        raise TypeError("algorithm is a sequence; pass the one key that its rows have in reader")
    if algorithm not in readers:
        some = ", ".join(map(repr, readers[:8])) + ", ..." * (len(readers) > 8)
        which = "the readers left by nan_policy='omit'" if some_omitted else "the readers"
        raise ValueError(
            f"algorithm is {algorithm!r}, but {which} are {some}; "
            "pass the key that its rows have in reader"
        )
    if len(readers) == 1:
        raise ValueError("the algorithm is the only reader; for its AUC alone call auc_interval")
    return readers.index(algorithm)


def _treatments(
    given: Data | None, rows: int, used: Array | slice, by_people: Array | None, count: int
) -> tuple[Array, list[Any]]:
    """Give each row in use its treatment. The algorithm's rows get their own, whatever they had."""
    keys: Sequence[Any]
    if given is None:
        codes, keys = np.zeros(count if by_people is None else by_people.sum(), int), ["readers"]
    else:
        own = used if by_people is None else np.arange(rows)[used][by_people]
        codes, keys = _codes(read_group_keys(given, rows, "treatment"), own, "treatment")
    if len(keys) > MOST_TREATMENTS:
        raise ValueError(
            f"treatment has {len(keys):,} values, and the limit is {MOST_TREATMENTS:,}; pass fewer"
        )
    if by_people is None:
        return codes, list(keys)
    with_algorithm = np.zeros(count, int)
    with_algorithm[by_people] = codes + 1
    return with_algorithm, ["algorithm", *keys]


def _order(cells: Array, n_cells: int, cases: Array, n_cases: int) -> Array | int:
    """Sort the readings by cell and then case, or return one that is repeated."""
    ranks = np.multiply(cells, n_cases, dtype=np.int64)  # Within 64 bits, if read as unsigned.
    ranks += cases
    if len(ranks) != n_cells * n_cases:  # In a full table they are ranks already.
        ranks, _ = _core.unit_codes(ranks.view(np.uint64))
    order, places = np.full(len(ranks), -1), np.arange(len(ranks))
    put(order, ranks, places)
    return order if order.min() >= 0 else int((take(order, ranks) != places).argmax())


def _by_cases(
    order: Array, cells: Array, n_cells: int, cases: Array, n_cases: int, first_apart: bool
) -> list[Array]:
    """Stack the readings of the cells that hold the same cases."""
    if len(order) == n_cells * n_cases:
        full = order.reshape(n_cells, n_cases)
        return [full[:1], full[1:]] if first_apart else [full]
    each = np.split(order, np.bincount(cells).cumsum()[:-1])
    alike: dict[bytes, list[Array]] = {b"": [each.pop(0)]} if first_apart else {}
    for own in each:
        alike.setdefault(take(cases, own).tobytes(), []).append(own)
    return list(map(np.array, alike.values()))
