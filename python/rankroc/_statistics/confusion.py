"""The measures of a yes-or-no call, each as a ratio made of (TP, FN, FP, TN)."""

from functools import lru_cache
from typing import NamedTuple, TypeAlias

import numpy as np

from rankroc import _core
from rankroc._design.moments import Sizes
from rankroc._inputs.options import number
from rankroc._types import Array, Numbers

Terms = tuple[float, float, float, float]
Cells: TypeAlias = tuple[Numbers, Numbers, Numbers, Numbers]


class Ratio(NamedTuple):
    """A ratio of two sums. With `of_rates`, the four are shares of their class, not amounts."""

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

    def linearised(self, amounts: Cells, sizes: Sizes) -> tuple[Numbers, Cells]:
        """Return the value, and its derivative by each amount. Both are finite."""
        fields = _core.linearised_ratio(
            *amounts, *self.numerator, *self.denominator, self.of_rates, sizes.n_negatives
        )
        return fields[0], fields[1:]


class FScore(Ratio):
    """TP / (TP + w FN + (1 - w) FP), where w = beta^2 / (1 + beta^2)."""

    is_proportion = False


class OddsRatio(Ratio):
    """(TP * TN) / (FN * FP)."""

    def of(self, amounts: Array, rates: Array) -> Array:
        """Evaluate it where the four lie along the last axis."""
        with np.errstate(divide="ignore", invalid="ignore"):
            return rates[..., 0] * rates[..., 3] / (rates[..., 1] * rates[..., 2])  # type: ignore[no-any-return]

    def sums(self, amounts: Cells) -> tuple[Numbers, Numbers]:
        """Return the numerator and the denominator."""
        tpr, fnr, fpr, tnr = _rates(amounts)
        return tpr * tnr, fnr * fpr

    def linearised(self, amounts: Cells, sizes: Sizes) -> tuple[Numbers, Cells]:
        """Return the value, and its derivative by each amount. Both are finite."""
        fields = _core.linearised_odds_ratio(*amounts, sizes.n_positives, sizes.n_negatives)
        return fields[0], fields[1:]


def _rates(amounts: Cells) -> Cells:
    tp, fn, fp, tn = amounts
    return tp / (tp + fn), fn / (tp + fn), fp / (fp + tn), tn / (fp + tn)


def f_score(beta: float) -> FScore:
    """Return F-beta, for which sensitivity matters `beta` times as much as PPV."""
    if not 1e-6 <= number(beta, "beta") <= 1e6:
        raise ValueError(f"beta is {beta!r}; pass a positive number from 1e-6 to 1e6, such as 2")
    square = float(beta) ** 2
    weights = (1, square / (1 + square), 1 / (1 + square), 0)
    return FScore(f"F{float(beta):g} score", (1, 0, 0, 0), weights)


MEASURES = {
    "sensitivity": Ratio("Sensitivity", (1, 0, 0, 0), (1, 1, 0, 0)),
    "specificity": Ratio("Specificity", (0, 0, 0, 1), (0, 0, 1, 1)),
    "ppv": Ratio("PPV", (1, 0, 0, 0), (1, 0, 1, 0)),
    "npv": Ratio("NPV", (0, 0, 0, 1), (0, 1, 0, 1)),
    "accuracy": Ratio("Accuracy", (1, 0, 0, 1), (1, 1, 1, 1)),
    "youden": Ratio("Youden's index", (1, 0, -1, 0), (1, 1, 0, 0), True, (-1.0, 1.0)),
    "positive_likelihood_ratio": Ratio("LR+", (1, 0, 0, 0), (0, 0, 1, 0), True, (0.0, np.inf)),
    "negative_likelihood_ratio": Ratio("LR-", (0, 1, 0, 0), (0, 0, 0, 1), True, (0.0, np.inf)),
    "diagnostic_odds_ratio": OddsRatio(
        "Diagnostic odds ratio", (1, 0, 0, 1), (0, 1, 1, 0), True, (0.0, np.inf)
    ),
    "f1": f_score(1),
}
MEASURE_NAMES = (*MEASURES, "fbeta")


def check_beta(name: str, beta: float | None) -> None:
    """Require `beta` with "fbeta", and with no other measure or criterion."""
    if name != "fbeta" and beta is not None:
        raise ValueError(f"beta has no effect on {name!r}; leave it out, or pass 'fbeta'")
    if name == "fbeta":
        if beta is None:
            raise ValueError("'fbeta' needs beta; pass beta=2, say, to favour sensitivity")
        f_score(beta)


@lru_cache
def ratio_of(measure: str, prevalence: float | None, beta: float | None) -> Ratio:
    """Return a measure whose options have been checked."""
    ratio = MEASURES[measure] if beta is None else f_score(beta)
    return ratio.at_prevalence(None if prevalence is None else float(prevalence))
