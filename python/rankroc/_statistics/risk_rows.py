"""Where the influences of estimates from predicted probabilities meet the design."""

import math
from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple, TypeAlias

import numpy as np

from rankroc._design.cohorts import Cohort
from rankroc._design.covariance import Influence, moments_from
from rankroc._design.moments import Moments, Sizes
from rankroc._design.rows import RowsByClass, in_classes, positive_rows
from rankroc._inputs.samples import FREQUENCY, Operand, Sample
from rankroc._scalars import NAN
from rankroc._types import Array, Floats, Numbers

# How many risks are taken at a time, and how many influences are held at a time.
BLOCK_RISKS, BLOCK_INFLUENCES = 1 << 15, 1 << 20


class RiskRows(NamedTuple):
    """Some vectors of a batch that use the same rows. The arrays are (vectors, rows in use)."""

    vectors: Array  # Their places in the flattened batch.
    outcomes: Floats  # 1 or 0.
    risks: Floats
    weights: Floats  # As the kernel takes them: sampling weights are scaled to a mean of 1.

    def own(self, field: Numbers) -> Floats:
        """Return these vectors' values of a field of the batch, as a column."""
        return np.reshape(field, (-1, 1))[self.vectors]

    def total(self, values: Floats) -> Floats:
        """Return each vector's weighted sum, as a column."""
        return np.asarray((self.weights * values).sum(axis=1, keepdims=True))


# An estimate of each vector, as a column, and its influences before the rows' weights are applied.
Term: TypeAlias = tuple[Floats, Floats]


def moments_of_terms(
    terms_of: Callable[[RiskRows], Iterator[Term]], count: int, cohort: Cohort, sizes: Sizes
) -> list[Moments]:
    """Return the moments of the `count` estimates that `terms_of` yields for each vector."""
    sample = cohort.sample
    estimates, variances = np.full((2, count, math.prod(sample.shape)), NAN)
    df, n_units = np.full((2, math.prod(sample.shape)), NAN)
    for block, rows in _blocks(sample):
        terms, step = terms_of(block), max(1, BLOCK_INFLUENCES // block.risks.size)
        for first in range(0, count, step):
            with np.errstate(all="ignore"):  # What does not exist is NaN.
                values, influences = zip(*islice(terms, step), strict=True)
                weighted = (np.stack(influences) * block.weights).reshape(-1, len(rows.places))
                influence = Influence(np.ravel(values), weighted, rows, sizes, by_class=False)
                moments = moments_from(influence, cohort.design)
            place = slice(first, first + step), block.vectors
            estimates[place] = np.reshape(moments.estimate, (len(values), -1))
            variances[place] = np.reshape(moments.variance, (len(values), -1))
            df[block.vectors], n_units[block.vectors] = moments.df, moments.sizes.n_units

    def shaped(field: Floats) -> Numbers:
        return field.reshape(sample.shape) if sample.shape else float(field[0])

    sizes = sizes._replace(n_units=shaped(n_units))
    return [
        Moments(shaped(estimate), shaped(variance), shaped(df), sizes)
        for estimate, variance in zip(estimates, variances, strict=True)
    ]


def _blocks(sample: Sample) -> Iterator[tuple[RiskRows, RowsByClass]]:
    """Yield the vectors that have a row in use, together if they use the same."""
    count, step = math.prod(sample.shape), max(1, BLOCK_RISKS // sample.rows)
    for first in range(0, count, step):
        vectors = np.arange(first, min(first + step, count))
        risks = _dense(sample.scores[0], sample, vectors).astype(np.float64, copy=False)
        labels = _dense(sample.labels, sample, vectors)
        weights = np.ones_like(risks)
        if sample.weights is not None:
            weights = _dense(sample.weights, sample, vectors).astype(np.float64, copy=False)
        used = (risks == risks) & (labels == labels) & (weights > 0)
        for mask in (sample.label_mask, sample.score_mask):
            if mask is not None:
                used &= ~_dense(mask, sample, vectors)
        outcomes = positive_rows(sample._replace(labels=labels)).astype(np.float64)
        # Frequencies enter the design, so those of a batch may differ as little as its rows.
        frequencies = sample.weight_type == FREQUENCY
        alike = (used == used[0]).all() and not (frequencies and (weights != weights[0]).any())
        for some in [slice(None)] if alike else [slice(k, k + 1) for k in range(len(vectors))]:
            places = np.flatnonzero(used[some][0])
            if not len(places):
                continue
            y, p, w = (x[some].take(places, axis=1) for x in (outcomes, risks, weights))
            if not frequencies:
                w = w / w.sum(axis=1, keepdims=True) * len(places)
            rows = in_classes([places], weights[some][0] if frequencies else None)
            yield RiskRows(vectors[some], y, p, w), rows


def _dense(operand: Operand, sample: Sample, vectors: Array) -> Array:
    """Copy some vectors of an argument."""
    if isinstance(operand, tuple):
        return np.array([operand[k % len(operand)] for k in vectors])
    shape = sample.shape or (1,)
    return np.asarray(
        np.broadcast_to(operand, (*shape, sample.rows))[np.unravel_index(vectors, shape)]
    )
