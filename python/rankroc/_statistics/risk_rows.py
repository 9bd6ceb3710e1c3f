"""Where the influences of estimates from predicted probabilities meet the design."""

import math
from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple, TypeAlias

import numpy as np

from rankroc._design.censoring import with_censoring
from rankroc._design.cohorts import Cohort
from rankroc._design.covariance import Influence, moments_from
from rankroc._design.moments import Moments, Sizes
from rankroc._design.rows import RowsByClass, in_classes, positive_rows, rows_observed
from rankroc._inputs.samples import FREQUENCY, Sample
from rankroc._kernel.execution import Execution
from rankroc._scalars import NAN
from rankroc._statistics.blocks import blocks_of, weights_in_use
from rankroc._types import Array, Floats, Numbers

BLOCK_INFLUENCES = 1 << 20  # How many are held at a time.


class RiskRows(NamedTuple):
    """Some vectors of a batch that use the same rows. The arrays are (vectors, rows in use).

    Any rows that were censored by the horizon come last.
    """

    vectors: Array  # Their places in the flattened batch.
    outcomes: Floats  # 1 or 0.
    risks: Floats
    weights: Floats  # As the kernel takes them: sampling weights are scaled to a mean of 1.
    # For what needs no outcome. They have the same sum, and differ only under censoring, where
    # they are the caller's weights, which censored rows have too.
    risk_weights: Floats

    def own(self, field: Numbers) -> Floats:
        """Return these vectors' values of a field of the batch, as a column."""
        return np.reshape(field, (-1, 1))[self.vectors]

    def total(self, values: Floats) -> Floats:
        """Return each vector's weighted sum, as a column."""
        return np.asarray((self.weights * values).sum(axis=1, keepdims=True))

    def risk_total(self, values: Floats) -> Floats:
        """As `total`, for values that need no outcome."""
        return np.asarray((self.risk_weights * values).sum(axis=1, keepdims=True))


class Term(NamedTuple):
    """An estimate of each vector, as a column, and its influences before weights are applied."""

    estimate: Floats
    by_weights: Floats
    by_risk_weights: Floats | None = None


TermsOf: TypeAlias = Callable[[RiskRows], Iterator[Term]]


def moments_of_terms(
    terms_of: TermsOf, count: int, cohort: Cohort, sizes: Sizes, execution: Execution
) -> list[Moments]:
    """Return the moments of the `count` estimates that `terms_of` yields for each vector."""
    sample = cohort.sample
    estimates, variances = np.full((2, count, math.prod(sample.shape)), NAN)
    df, n_units = np.full((2, math.prod(sample.shape)), NAN)
    for group, rows, block in _groups(sample):
        terms, step = terms_of(group), max(1, BLOCK_INFLUENCES // group.risks.size)
        for first in range(0, count, step):
            with np.errstate(all="ignore"):  # What does not exist is NaN.
                some = list(islice(terms, step))
                influence = _influence(some, group, rows, block, execution)
                moments = moments_from(influence, cohort.design)
            place = slice(first, first + step), group.vectors
            estimates[place] = np.reshape(moments.estimate, (len(some), -1))
            variances[place] = np.reshape(moments.variance, (len(some), -1))
            df[group.vectors], n_units[group.vectors] = moments.df, moments.sizes.n_units
    sizes = sizes._replace(n_units=shaped(n_units, sample))
    return [
        Moments(shaped(estimate, sample), shaped(variance, sample), shaped(df, sample), sizes)
        for estimate, variance in zip(estimates, variances, strict=True)
    ]


def shaped(field: Floats, sample: Sample) -> Numbers:
    """Give a number for each vector the shape of the batch, or make one vector's a float."""
    return field.reshape(sample.shape) if sample.shape else float(field[0])


def risk_rows(sample: Sample) -> Iterator[RiskRows]:
    """Yield the vectors that have a row in use, together if they use the same."""
    return (group for group, _, _ in _groups(sample))


def _influence(
    terms: list[Term], group: RiskRows, rows: RowsByClass, block: Sample, execution: Execution
) -> Influence:
    """Weight the terms. Only what comes through the inverse weights of censoring depends on G."""
    known = slice(len(rows.places))
    values = np.empty((len(terms), len(group.vectors), known.stop))
    for own, term in zip(values, terms, strict=True):
        np.multiply(term.by_weights[:, known], group.weights[:, known], out=own)
    estimates, sizes = np.ravel([term.estimate for term in terms]), Sizes(NAN, NAN, NAN, (NAN, NAN))
    influence = Influence(estimates, values.reshape(-1, known.stop), rows, sizes, by_class=False)
    influence = with_censoring(influence, block, execution)
    for own, term in zip(np.split(influence.values, len(terms)), terms, strict=True):
        if term.by_risk_weights is not None:
            own[:] += term.by_risk_weights * group.risk_weights
    return influence


def _groups(sample: Sample) -> Iterator[tuple[RiskRows, RowsByClass, Sample]]:
    """As `risk_rows`, with the rows whose outcome is known, and the block that they lie in."""
    frequencies = sample.weight_type == FREQUENCY
    for among, block in blocks_of(sample):
        vectors, in_use = np.arange(among.start, among.stop), weights_in_use(block)
        outcomes, risks, weights = (
            np.broadcast_to(x, (len(vectors), sample.rows))
            for x in (positive_rows(block), block.scores[0], 1.0 if in_use is None else in_use)
        )
        used = weights > 0
        # Frequencies enter the design, so those of a batch may differ as little as its rows.
        alike = (used == used[0]).all() and not (frequencies and (weights != weights[0]).any())
        for some in [slice(None)] if alike else [slice(k, k + 1) for k in range(len(vectors))]:
            places = known = np.flatnonzero(used[some][0])
            if not len(known):
                continue
            if block.censoring is not None:
                censored = np.flatnonzero(rows_observed(block) & (block.weights == 0))
                places = np.concatenate([known, censored])
            y, p, w = (
                x[some].take(places, axis=1).astype(np.float64, copy=False)
                for x in (outcomes, risks, weights)
            )
            risk_weights = w = w if frequencies else _scaled(w, len(known))
            if block.censoring is not None:
                counted = block.censoring.counted
                own = np.ones(len(places)) if counted is None else counted[places]
                risk_weights = np.broadcast_to(_scaled(own, len(known)), w.shape)
            rows = in_classes([known], weights[some][0] if frequencies else None)
            yield RiskRows(vectors[some], y, p, w, risk_weights), rows, block


def _scaled(weights: Floats, total: int) -> Floats:
    return np.asarray(weights / weights.sum(axis=-1, keepdims=True) * total)
