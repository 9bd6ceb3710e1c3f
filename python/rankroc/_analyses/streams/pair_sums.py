"""The AUC and DeLong's variance from tallies that each hold one range of scores."""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from rankroc._analyses.streams.census import Census, Options, is_undefined
from rankroc._analyses.streams.tally import Tally
from rankroc._core import Keep
from rankroc._inputs.read_sample import NAMES
from rankroc._inputs.samples import FREQUENCY, RAISE, Sample
from rankroc._kernel import calls
from rankroc._kernel.execution import Execution
from rankroc._types import Array

ZERO = Fraction(0)


class PairSums(NamedTuple):
    """Sums within one range. A row's placement is the other class below it, ties counting half."""

    negatives: Fraction = ZERO
    positives: Fraction = ZERO
    twice: Fraction = ZERO  # Twice the sum of the positives' placements.
    # Only on request: each class's sum of squared placements, and the sum over the tie groups of
    # size * rows below * (rows below + size).
    negative_squares: Fraction = ZERO
    positive_squares: Fraction = ZERO
    rank_spread: Fraction = ZERO


def pair_sums(tally: Tally, execution: Execution, squares: bool = False) -> PairSums:
    """Sum over one range. Pairs of whole amounts are counted exactly."""
    if not tally.size:
        return PairSums()
    negatives, positives, *_ = calls.curve_points(tally.sample(), Keep.ALL, execution)
    n, m = Fraction(negatives[-1]), Fraction(positives[-1])
    whole = max(n, m) < 2**53 and not any(
        column is not None and column.dtype.kind == "f" and (column != np.floor(column)).any()
        for column in (tally.amounts, tally.weights)
    )
    x, y, scale = negatives, positives, Fraction(1)
    if whole:
        kind = np.int64 if 2 * n * m < 2**63 else object
        x, y = (counts.astype(np.int64).astype(kind, copy=False) for counts in (x, y))
    elif n and m:  # Products of raw weights could overflow or vanish.
        x, y, scale = x / x[-1], y / y[-1], n * m
    (twice,) = (np.diff(y) * (x[1:] + x[:-1])).sum(keepdims=True).tolist()
    sums = PairSums(n, m, Fraction(twice) * scale)
    if not squares:
        return sums
    rows = negatives + positives
    return sums._replace(
        negative_squares=_squares(negatives, positives, n * m - sums.twice / 2),
        positive_squares=_squares(positives, negatives, sums.twice / 2),
        rank_spread=Fraction((np.diff(rows) * rows[:-1] * rows[1:]).sum()),
    )


def _squares(own: Array, other: Array, placements: Fraction) -> Fraction:
    """Square about the mean, so that rounding is small beside the variance."""
    if not own[-1]:
        return ZERO
    mean = placements / Fraction(own[-1])
    gaps = (other[1:] + other[:-1]) / 2 - float(mean)
    return Fraction((np.diff(own) * gaps * gaps).sum()) + mean * placements


def total(ranges: Sequence[PairSums]) -> PairSums:
    """Join ascending ranges. Each raises the placements of all later ones."""
    below = PairSums()
    for own in ranges:
        n, m, rows = below.negatives, below.positives, below.negatives + below.positives
        own_rows, against = (
            own.negatives + own.positives,
            2 * own.negatives * own.positives - own.twice,
        )
        below = PairSums(
            n + own.negatives,
            m + own.positives,
            below.twice + own.twice + 2 * n * own.positives,
            below.negative_squares + own.negative_squares + m * (against + m * own.negatives),
            below.positive_squares + own.positive_squares + n * (own.twice + n * own.positives),
            below.rank_spread + own.rank_spread + rows * own_rows * (rows + own_rows),
        )
    return below


def auc_from(sums: PairSums, direction: str) -> float:
    """Return the share of concordant pairs."""
    share = min(sums.twice / (2 * sums.negatives * sums.positives), Fraction(1))
    return float(share if direction == "higher" else 1 - share)


def summed_sample(sums: PairSums, census: Census, options: Options) -> Sample:
    """Return a sample with no rows, but with what the kernel would make of the real ones."""
    n, m = sums.negatives, sums.positives

    def variance(own: Fraction, other: Fraction, placements: Fraction, squares: Fraction) -> float:
        spread = max(squares - placements**2 / own, ZERO)
        return float(spread / (own * (own - 1) * other**2)) if own > 1 else np.nan

    estimates: tuple[float, ...] = (np.nan,) * 6
    if not is_undefined(census, options):
        estimates = (
            auc_from(sums, options.direction),
            variance(m, n, sums.twice / 2, sums.positive_squares),
            variance(n, m, n * m - sums.twice / 2, sums.negative_squares),
            float(sums.rank_spread / ((m + n) * (m + n - 1) * 4 * m * n)),
            float(m),
            float(n),
        )
    fields = calls.DeLongFields(float(m), float(n), float(census.n_omitted), *estimates)
    nothing = np.empty(0)
    sample = Sample((), 0, (nothing,), (True,), RAISE, NAMES, nothing, summed=fields)
    if census.weight is None:
        return sample
    return sample._replace(weights=nothing, weight_type=FREQUENCY)
