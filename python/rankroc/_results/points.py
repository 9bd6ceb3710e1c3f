"""Operating points and bands."""

from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np

from rankroc._inputs.options import integer
from rankroc._inputs.thresholds import shortest_text
from rankroc._results import text
from rankroc._results.base import Result, VectorResult
from rankroc._results.estimates import Estimate
from rankroc._results.layout import Part
from rankroc._statistics.confusion import MEASURES, Ratio, f_score
from rankroc._types import Array, Value

COUNTS = ("tp", "fn", "fp", "tn")
# The measures that are worked out when they are read.
DERIVED = ("diagnostic_odds_ratio", "f1")


@dataclass(frozen=True, repr=False, eq=False)
class OperatingPoints(VectorResult):
    """How a marker performs at one threshold, or at each of several.

    Attributes
    ----------
    threshold
        NaN for a point that is interpolated between two thresholds, or lies on a smooth curve.
    sensitivity, specificity, youden, positive_likelihood_ratio, negative_likelihood_ratio
        `youden` is sensitivity + specificity - 1.
    ppv, npv, accuracy, prevalence
        The first three are at that prevalence. A ratio of 0 to 0 is NaN.
    tp, fn, fp, tn
        The sample's counts, or its weights. They are fractions where interpolated, and NaN on a
        smooth curve.
    direction
        The curve's. A row is called positive at or above the threshold, or at or below for "lower".
    """

    threshold: Value
    sensitivity: Value
    specificity: Value
    ppv: Value
    npv: Value
    accuracy: Value
    youden: Value
    positive_likelihood_ratio: Value
    negative_likelihood_ratio: Value
    tp: Value
    fn: Value
    fp: Value
    tn: Value
    prevalence: float
    direction: str | None = None

    # The scores on either side of each threshold. It is no field, so `asdict` leaves it out.
    _borders: ClassVar[Array | None] = None
    shown: ClassVar = ("threshold", "sensitivity", "specificity", "ppv", "npv", "accuracy")
    per_vector: ClassVar = (
        *shown,
        *("youden", "positive_likelihood_ratio", "negative_likelihood_ratio"),
        *COUNTS,
        *DERIVED,
    )

    @property
    def diagnostic_odds_ratio(self) -> Value:
        """The positive likelihood ratio over the negative one."""
        return self._measure(MEASURES["diagnostic_odds_ratio"])

    @property
    def f1(self) -> Value:
        """The harmonic mean of sensitivity and PPV."""
        return self._measure(MEASURES["f1"])

    def fbeta(self, beta: float) -> Value:
        """Return the F score for which sensitivity matters `beta` times as much as PPV."""
        return self._measure(f_score(beta))

    def point(self, index: int = 0) -> Self:
        """Return one of the points, with scalar fields. Of `Roc.best`'s, 0 is the strictest."""
        count = np.size(self.sensitivity)
        if not -count <= integer(index, "index") < count:
            raise IndexError(f"index is {index}, but there are {count} points; count from 0")
        stored = (key for key in self.per_vector if key not in DERIVED)
        fields = {key: np.asarray(getattr(self, key)).item(index) for key in stored}
        borders = None if self._borders is None else self._borders.reshape(-1, 2)[index]
        return self._of(vars(self) | fields | {"_borders": borders})

    def _measure(self, ratio: Ratio) -> Value:
        shares = shares_from(self.sensitivity, self.specificity)
        return _plain(ratio.at_prevalence(self.prevalence).of(shares, shares))

    def _sentence(self) -> str:
        if self.sensitivity != self.sensitivity:
            place = "Undefined point"
        elif self.threshold == self.threshold:
            place = f"Threshold {text.rule(self.direction)}{self._threshold_text(0)}"
        else:
            place = "Interpolated" if self.tp == self.tp else "On the smooth curve"
        return (
            f"{place}: sensitivity {self.sensitivity:.3f}, specificity {self.specificity:.3f}, "
            f"PPV {self.ppv:.3f}, NPV {self.npv:.3f} (at prevalence {self.prevalence:.3g})"
        )

    def _title(self) -> str:
        rule = f" (positive if {text.rule(self.direction)}threshold)" * bool(self.direction)
        return f"Operating points at prevalence {self.prevalence:.3g}{rule}"

    def _threshold_text(self, point: int, digits: int = 6) -> str:
        threshold = np.asarray(self.threshold).item(point)
        borders = None if self._borders is None else self._borders.reshape(-1, 2)[point]
        return shortest_text(threshold, borders, self.direction == "higher", digits)

    def _shown_columns(self) -> dict[str, Any]:
        columns = super()._shown_columns()
        return columns | {"threshold": text.Cells(len(columns["threshold"]), self._threshold_text)}


def shares_from(sensitivity: Array, specificity: Array) -> Array:
    """Put TP, FN, FP and TN, as shares of their class, on a last axis."""
    return np.stack([sensitivity, 1 - sensitivity, 1 - specificity, specificity], -1)


def points_from(
    amounts: Array, shares: Array, thresholds: Array, known: float | None, **others: Any
) -> OperatingPoints:
    """Work out the measures from the four amounts and their shares, at any `known` prevalence."""
    fields = {
        key: ratio.at_prevalence(known).of(amounts, shares)
        for key, ratio in MEASURES.items()
        if key not in DERIVED
    }
    fields.update(zip(COUNTS, np.moveaxis(amounts, -1, 0), strict=True), threshold=thresholds)
    return OperatingPoints._of({key: _plain(value) for key, value in fields.items()} | others)


def _plain(value: Array) -> Value:
    return value if value.ndim else value.item()


@dataclass(frozen=True, repr=False, eq=False)
class BestThreshold(Result):
    """The best threshold, chosen anew in each bootstrap replicate.

    Attributes
    ----------
    criterion, beta
        What "best" means. `beta` is None unless that is "fbeta".
    threshold, sensitivity, specificity
        The sample's own optimum (the middle one of several), with limits for the population's.
        These rates flatter the threshold, since the same data chose it.
    out_of_bag
        How the replicates' thresholds did on the subjects that they had left out. This estimates
        performance on new subjects, a little pessimistically.
    """

    criterion: str
    threshold: Estimate
    sensitivity: Estimate
    specificity: Estimate
    out_of_bag: OperatingPoints
    beta: float | None = None

    def _parts(self) -> list[Part]:
        best, later = self.threshold, self.out_of_bag
        beta = "" if self.beta is None else f", beta {self.beta:g}"
        sentence = (
            f"Best threshold ({self.criterion}{beta}) {best._figures()}: "
            f"sensitivity {self.sensitivity.estimate:.3f}, "
            f"specificity {self.specificity.estimate:.3f}; "
            f"out of bag {later.sensitivity:.3f} and {later.specificity:.3f} "
            f"({best._method()})"
        )
        return [sentence]

    def _notebook_parts(self) -> list[Part]:
        names = ("sensitivity", "specificity")
        columns = {k: [getattr(getattr(self, name), k) for name in names] for k in Estimate.shown}
        return [*self._parts(), {"name": names} | columns]


@dataclass(frozen=True, repr=False, eq=False)
class Band(VectorResult):
    """Confidence limits for the sensitivity along a curve.

    Attributes
    ----------
    specificity, fpr
        The grid, both ways.
    tpr, low, high
        The sensitivity there, and its limits.
    simultaneous, confidence_level, method
        As used. A simultaneous band covers the whole curve at once.
    n_resamples
        None unless bootstrapped.
    """

    specificity: Array
    fpr: Array
    tpr: Array
    low: Array
    high: Array
    simultaneous: bool
    confidence_level: float
    n_resamples: int | None
    method: str = "bootstrap"

    shown: ClassVar = ("fpr", "tpr", "low", "high")
    per_vector: ClassVar = ("specificity", *shown)

    def _title(self) -> str:
        kind = "Simultaneous" if self.simultaneous else "Pointwise"
        method = text.method(self.method, self.n_resamples)
        return f"{kind} {100 * self.confidence_level:.10g}% band ({method})"


@dataclass(frozen=True, eq=False)
class Components(Result):
    """DeLong's structural components, in row order. Each class's mean is the AUC.

    Attributes
    ----------
    positives
        For each positive, the share of negatives that it outranks, ties counting half.
    negatives
        For each negative, the share of positives that outrank it, ties counting half.
    """

    positives: Array
    negatives: Array

    def _is_single(self) -> bool:
        return False
