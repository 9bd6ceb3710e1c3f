"""The rows of a reader study, arranged by treatment, reader and case."""

from typing import Any, NamedTuple

import numpy as np

from rankroc._inputs.keys import class_codes, read_group_keys
from rankroc._inputs.sample import Sample
from rankroc._inputs.values import take
from rankroc._types import Array, Data


class Readings(NamedTuple):
    """The keys of each factor, sorted, and the row of each (treatment, reader, case)."""

    treatments: list[Any]
    readers: list[Any]
    cases: list[Any]
    rows: Array


def arrange_readings(sample: Sample, treatment: Data, reader: Data, case: Data) -> Readings:
    """Require exactly one reading of each case by each reader under each treatment."""
    keys, codes = [], []
    for name, given in (("treatment", treatment), ("reader", reader), ("case", case)):
        values = read_group_keys(given, sample.rows, name)
        if values.mask is not None:
            raise ValueError(f"{name} has missing values; pass a key for every row")
        own, distinct = class_codes(values, slice(None))
        codes.append(own)
        keys.append(distinct)
    shape = tuple(map(len, keys))

    def name_of(cell: int) -> str:
        i, j, k = cell // (shape[1] * shape[2]), cell // shape[2] % shape[1], cell % shape[2]
        return f"reader {keys[1][j]!r}, treatment {keys[0][i]!r}, case {keys[2][k]!r}"

    cells = (codes[0] * shape[1] + codes[1]) * shape[2] + codes[2]
    rows = cells.argsort()
    in_order = take(cells, rows)
    repeated = np.flatnonzero(in_order[1:] == in_order[:-1])
    if len(repeated):
        raise ValueError(
            f"the reading of {name_of(in_order[repeated[0]])} is repeated; pass each once"
        )
    gaps = np.flatnonzero(in_order != np.arange(sample.rows))
    absent = [*gaps[:1], *[sample.rows] * (sample.rows < shape[0] * shape[1] * shape[2])]
    scores = np.asarray(sample.scores[0])
    blank = np.flatnonzero(
        (scores != scores) | (False if sample.score_mask is None else sample.score_mask)
    )
    if absent or len(blank):
        cell = absent[0] if absent else cells[blank[0]]
        raise ValueError(
            f"the reading of {name_of(int(cell))} is missing; "
            "every reader must rate every case under every treatment"
        )
    return Readings(keys[0], keys[1], keys[2], rows.reshape(shape))
