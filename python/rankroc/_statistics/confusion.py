"""The measures of a yes-or-no call, each as a ratio of two sums over (TP, FN, FP, TN)."""

from typing import NamedTuple, TypeAlias

import numpy as np

from rankroc._scalars import greater, where
from rankroc._types import Array, Numbers

Terms = tuple[float, float, float, float]
Cells: TypeAlias = tuple[Numbers, Numbers, Numbers, Numbers]


class Ratio(NamedTuple):
    """With `of_rates`, the four are shares of their class in place of amounts."""

    words: str
    numerator: Terms
    denominator: Terms
    of_rates: bool = False
    bounds: tuple[float, float] = (0.0, 1.0)
    is_net: bool = False  # It takes a cost of the false positives from the true ones.

    @property
    def is_proportion(self) -> bool:
        """Whether it is the share of some subjects among others."""
        return not (self.of_rates or self.is_net)

    @property
    def depends_on_prevalence(self) -> bool:
        """Whether it adds up amounts of both classes."""
        return not self.of_rates and any(self.denominator[:2]) and any(self.denominator[2:])

    @property
    def is_linear(self) -> bool:
        """Whether its denominator is the same whatever the calls."""
        tp, fn, fp, tn = self.denominator
        return tp == fn and fp == tn

    def at_prevalence(self, prevalence: float | None) -> "Ratio":
        """Weigh the classes by a given prevalence in place of the sample's."""
        if prevalence is None or not self.depends_on_prevalence:
            return self
        p, q = prevalence, 1 - prevalence
        above, below = (
            (t[0] * p, t[1] * p, t[2] * q, t[3] * q) for t in (self.numerator, self.denominator)
        )
        return self._replace(numerator=above, denominator=below, of_rates=True)

    def of(self, amounts: Array, rates: Array) -> Array:
        """Evaluate it where the four lie along the last axis."""
        cells = rates if self.of_rates else amounts
        with np.errstate(divide="ignore", invalid="ignore"):
            return (cells * self.numerator).sum(-1) / (cells * self.denominator).sum(-1)  # type: ignore[no-any-return]

    def sums(self, amounts: Cells) -> tuple[Numbers, Numbers]:
        """Return the numerator and the denominator."""
        tp, fn, fp, tn = _rates(amounts) if self.of_rates else amounts
        (a, b, c, d), (e, f, g, h) = self.numerator, self.denominator
        return a * tp + b * fn + c * fp + d * tn, e * tp + f * fn + g * fp + h * tn

    def linearised(self, amounts: Cells, n_negatives: Numbers) -> tuple[Numbers, Cells]:
        """Return the value, and its derivative by each amount.

        Both are finite: a denominator of 0 is taken as the rate of half a negative.
        """
        top, bottom = self.sums(amounts)
        bottom = where(bottom == 0, 0.5 / greater(n_negatives, 1.0), bottom)
        value = top / bottom
        (a, b, c, d), (e, f, g, h) = self.numerator, self.denominator
        slopes = (
            (a - value * e) / bottom,
            (b - value * f) / bottom,
            (c - value * g) / bottom,
            (d - value * h) / bottom,
        )
        if not self.of_rates:
            return value, slopes
        tp, fn, fp, tn = amounts
        tpr, fnr, fpr, tnr = _rates(amounts)
        up, down = (slopes[0] - slopes[1]) / (tp + fn), (slopes[2] - slopes[3]) / (fp + tn)
        return value, (up * fnr, -up * tpr, down * tnr, -down * fpr)


def _rates(amounts: Cells) -> Cells:
    tp, fn, fp, tn = amounts
    return tp / (tp + fn), fn / (tp + fn), fp / (fp + tn), tn / (fp + tn)


MEASURES = {
    "sensitivity": Ratio("Sensitivity", (1, 0, 0, 0), (1, 1, 0, 0)),
    "specificity": Ratio("Specificity", (0, 0, 0, 1), (0, 0, 1, 1)),
    "ppv": Ratio("PPV", (1, 0, 0, 0), (1, 0, 1, 0)),
    "npv": Ratio("NPV", (0, 0, 0, 1), (0, 1, 0, 1)),
    "accuracy": Ratio("Accuracy", (1, 0, 0, 1), (1, 1, 1, 1)),
    "youden": Ratio("Youden's index", (1, 0, -1, 0), (1, 1, 0, 0), True, (-1.0, 1.0)),
    "positive_likelihood_ratio": Ratio("LR+", (1, 0, 0, 0), (0, 0, 1, 0), True, (0.0, np.inf)),
    "negative_likelihood_ratio": Ratio("LR-", (0, 1, 0, 0), (0, 0, 0, 1), True, (0.0, np.inf)),
}
