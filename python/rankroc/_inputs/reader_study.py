"""The rows of a reader study, arranged by treatment, reader and case."""

import math
from typing import Any, NamedTuple

import numpy as np

from rankroc._inputs.arrays import put
from rankroc._inputs.keys import class_codes, read_group_keys
from rankroc._inputs.samples import Sample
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
    rows = np.full(sample.rows, -1)
    if sample.rows == math.prod(shape):
        put(rows, cells, np.arange(sample.rows))
    scores = np.asarray(sample.scores[0])
    blank = (scores != scores) | (False if sample.score_mask is None else sample.score_mask)
    if rows.min() >= 0 and not blank.any():
        return Readings(keys[0], keys[1], keys[2], rows.reshape(shape))
    present, counts = np.unique(cells, return_counts=True)
    if counts.max() > 1:
        repeated = name_of(int(present[(counts > 1).argmax()]))
        raise ValueError(f"the reading of {repeated} is repeated; pass each once")
    # Cells match their positions up to the first gap, so counting the matches finds it.
    gap = int(np.count_nonzero(present == np.arange(sample.rows)))
    cell = gap if gap < math.prod(shape) else int(cells[blank.argmax()])
    raise ValueError(
        f"the reading of {name_of(cell)} is missing; "
        "every reader must rate every case under every treatment"
    )
