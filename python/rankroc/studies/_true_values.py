"""The value of a statistic in a population, from the distributions of the scores in each class."""

import math
from collections.abc import Callable, Iterable
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from rankroc._inputs.options import number
from rankroc._inputs.read_sample import NAMES, make_sample
from rankroc._kernel import calls
from rankroc._kernel.execution import Execution
from rankroc._scalars import special
from rankroc._statistics.definitions import (
    AUC,
    AtThreshold,
    AveragePrecision,
    PartialAUC,
    SensitivityAt,
    SpecificityAt,
    Statistic,
)
from rankroc._types import Floats

OfCurve = AUC | PartialAUC | SensitivityAt | SpecificityAt | AveragePrecision
# Less than 1e-16 of a class lies beyond this many standard deviations.
WIDEST_PROBIT = 8.3


class Distribution(NamedTuple):
    """The continuous scores of one class."""

    share_above: Callable[[float], float]
    threshold_at: Callable[[float], float]  # Its inverse.


class Continuous(NamedTuple):
    """A marker whose scores never tie."""

    negatives: Distribution
    positives: Distribution
    auc: float

    def rates(self, threshold: float) -> tuple[float, float]:
        """Return the FPR and the TPR."""
        return self.negatives.share_above(threshold), self.positives.share_above(threshold)

    def evaluate(self, statistic: OfCurve, prevalence: float) -> float:
        """Return a statistic of the true curve."""
        match statistic:
            case SensitivityAt():
                return self._tpr_at(1 - statistic.specificity)
            case SpecificityAt():
                return 1 - self._fpr_at(statistic.sensitivity)
            case PartialAUC():
                return self._partial_auc(statistic)
            case AveragePrecision():
                odds_against = (1 - prevalence) / prevalence
                return self._over_tpr(
                    lambda tpr: tpr / (tpr + odds_against * self._fpr_at(tpr)), 0, 1
                )
        return self.auc

    def _tpr_at(self, fpr: float) -> float:
        return self.positives.share_above(self.negatives.threshold_at(fpr))

    def _fpr_at(self, tpr: float) -> float:
        return self.negatives.share_above(self.positives.threshold_at(tpr))

    def _over_tpr(self, function: Callable[[float], float], low: float, high: float) -> float:
        return _integral(function, low, high, map(self._tpr_at, _landmarks()))

    def _partial_auc(self, statistic: PartialAUC) -> float:
        low, high = statistic._range()
        width = high - low
        chance = width * (low + high) / 2
        if statistic.fpr is None:
            area, chance = width - self._over_tpr(self._fpr_at, low, high), width - chance
        else:
            area = _integral(self._tpr_at, low, high, map(self._fpr_at, _landmarks()))
        return (1 + (area - chance) / (width - chance)) / 2 if statistic.standardize else area


class Discrete(NamedTuple):
    """A marker with a list of possible scores, and the chance of each in each class."""

    scores: Floats
    negatives: Floats
    positives: Floats

    def rates(self, threshold: float) -> tuple[float, float]:
        """Return the FPR and the TPR."""
        called = self.scores >= threshold
        fpr, tpr = (float(x[called].sum() / x.sum()) for x in (self.negatives, self.positives))
        return fpr, tpr

    def evaluate(self, statistic: OfCurve, prevalence: float) -> float:
        """Return a statistic of the true curve, which is that of a weighted sample."""
        data = np.repeat([False, True], len(self.scores)), np.tile(self.scores, 2)
        weights = np.concatenate([(1 - prevalence) * self.negatives, prevalence * self.positives])
        sample = make_sample(NAMES, data, weights, None, "higher", "raise", None)
        return float(calls.measure(sample, statistic._kernel_form(), Execution(1, False)))


Distributions = Continuous | Discrete


def true_values(
    markers: list[Distributions], statistic: Statistic, prevalence: float | None
) -> tuple[float, ...]:
    """Return each marker's true value."""
    if not isinstance(statistic, OfCurve | AtThreshold):
        raise ValueError(
            f"a model knows no true value of {statistic!r}; pass AUC, PartialAUC, SensitivityAt, "
            "SpecificityAt, AveragePrecision or AtThreshold, or estimate it from one large study"
        )
    if not statistic.depends_on_prevalence:
        prevalence = 0.5
    elif prevalence is None:
        raise ValueError(f"{statistic.name} depends on the share of positives; pass prevalence")
    if not isinstance(statistic, AtThreshold):
        return tuple(marker.evaluate(statistic, prevalence) for marker in markers)
    thresholds = (
        statistic._thresholds(len(markers))
        if isinstance(statistic.threshold, tuple)
        else (statistic.threshold,) * len(markers)
    )
    values = []
    for marker, threshold in zip(markers, thresholds, strict=True):
        fpr, tpr = marker.rates(number(threshold, "threshold"))
        rates = np.array([tpr, 1 - tpr, fpr, 1 - fpr])
        amounts = rates * np.repeat([prevalence, 1 - prevalence], 2)
        values.append(float(statistic.ratio.of(amounts, rates)))
    return tuple(values)


def _landmarks() -> list[float]:
    """Return rates that span a class."""
    return [special("ndtr", z) for z in (-8.0, -2.0, 0.0, 2.0, 8.0)]


def _integral(
    function: Callable[[float], float], low: float, high: float, bends: Iterable[float]
) -> float:
    """Integrate over a range of rates, on the probit scale, where a curve has no steep ends.

    `bends` are the rates at the other class's landmarks. If that class is narrow the curve is
    nearly a step there, which quadrature could miss.
    """
    from scipy.integrate import quad

    def on_probit_scale(z: float) -> float:
        return function(special("ndtr", z)) * math.exp(-z * z / 2) / math.sqrt(2 * math.pi)

    probits = [special("ndtri", float(x)) for x in (low, high, *bends) if low <= x <= high]
    ends = np.unique(np.clip(probits, -WIDEST_PROBIT, WIDEST_PROBIT))
    pieces = (
        quad(on_probit_scale, start, stop, epsabs=1e-13, epsrel=1e-11, limit=200)[0]
        for start, stop in pairwise(ends)
    )
    return math.fsum(pieces)
