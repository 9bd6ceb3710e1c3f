"""What is kept of an analysis's answers, and the measures of performance that follow from it.

The measures and their Monte Carlo errors are those of Morris, White and Crowther (Stat Med 2019;
38: 2074-2102), table 6.
"""

import math
from typing import NamedTuple

import numpy as np

from rankroc import _core
from rankroc._scalars import NAN
from rankroc._types import Floats
from rankroc.studies._histogram import Histogram, histogram_of


class TallyOptions(NamedTuple):
    """The options of `simulate` that say what is counted."""

    alpha: float
    median_width: bool


class Spread(NamedTuple):
    """How many values are not NaN, their mean, and their sum of squares about it."""

    n: int
    mean: float
    squares: float

    def merged(self, other: "Spread") -> "Spread":
        """Pool two sets of values."""
        if not (self.n and other.n):
            return self if self.n else other
        n, gap = self.n + other.n, other.mean - self.mean
        mean = self.mean + gap * other.n / n if math.isfinite(gap) else self.mean + other.mean
        return Spread(n, mean, self.squares + other.squares + gap * gap * self.n * other.n / n)

    @property
    def deviation(self) -> float:
        """The standard deviation."""
        return math.sqrt(self.squares / (self.n - 1)) if self.n > 1 else NAN

    @property
    def error(self) -> float:
        """The standard error of the mean."""
        return self.deviation / math.sqrt(self.n or NAN)


class Tally(NamedTuple):
    """The answers for one row of the table. A count that does not apply is NaN."""

    name: str
    n_studies: int
    true_value: float
    confidence_level: float
    estimates: Spread
    variances: Spread
    widths: Spread
    covered: float
    rejected: float
    failed: int
    histogram: Histogram | None  # Of the widths, if their median is wanted.

    def merged(self, other: "Tally") -> "Tally":
        """Add the tally of more studies. If all of either's failed, it may know no counts."""
        first, second = self.histogram, other.histogram
        return Tally(
            self.name,
            self.n_studies + other.n_studies,
            _either(self.true_value, other.true_value),
            _either(self.confidence_level, other.confidence_level),
            self.estimates.merged(other.estimates),
            self.variances.merged(other.variances),
            self.widths.merged(other.widths),
            _either(self.covered + other.covered, self.covered, other.covered),
            _either(self.rejected + other.rejected, self.rejected, other.rejected),
            self.failed + other.failed,
            first.merged(second) if first and second else first or second,
        )

    def measures(self) -> dict[str, tuple[float, float]]:
        """Return each measure with its Monte Carlo error."""
        estimates, variances = self.estimates, self.variances
        empirical, modelled = estimates.deviation, math.sqrt(variances.mean)
        return {
            "mean": (estimates.mean, estimates.error),
            "bias": (estimates.mean - self.true_value, estimates.error + 0 * self.true_value),
            "empirical_se": (empirical, empirical / math.sqrt(max(2, 2 * estimates.n - 2))),
            "mean_se": (modelled, variances.error / (2 * modelled) if modelled else 0.0),
            "coverage": self._share(self.covered),
            "width": (self.widths.mean, self.widths.error),
            "median_width": self.histogram.median() if self.histogram else (NAN, NAN),
            "rejection": self._share(self.rejected),
            "failed": self._share(self.failed),
        }

    def _share(self, count: float) -> tuple[float, float]:
        share = count / self.n_studies
        return share, math.sqrt(share * (1 - share) / self.n_studies)


def _either(*values: float) -> float:
    for value in values:
        if not math.isnan(value):
            return value
    return NAN


def tally_of(
    name: str, columns: dict[str, Floats], true_value: float, level: float, options: TallyOptions
) -> Tally:
    """Summarise some studies. A NaN limit is a miss, and a NaN p-value rejects nothing."""
    estimates = columns.get("estimate", columns.get("difference"))
    n_studies = len(next(iter(columns.values())))
    errors, low, high, pvalues = map(columns.get, ("standard_error", "low", "high", "pvalue"))
    spreads, covered, rejected, failed = _core.performance(
        n_studies, estimates, errors, low, high, pvalues, true_value, options.alpha
    )
    histogram = None
    if options.median_width and low is not None and high is not None:
        with np.errstate(invalid="ignore", over="ignore"):  # Limits may be infinite.
            histogram = histogram_of(high - low)
    return Tally(
        name,
        n_studies,
        true_value,
        level,
        Spread(*spreads[0]),
        Spread(*spreads[1]),
        Spread(*spreads[2]),
        NAN if low is None or math.isnan(true_value) else covered,
        NAN if pvalues is None else rejected,
        failed,
        histogram,
    )
