"""The measures of a yes-or-no call, each as a ratio of two sums over (TP, FN, FP, TN)."""

from typing import NamedTuple

import numpy as np

from rankroc._types import Array

Terms = tuple[float, float, float, float]


class Ratio(NamedTuple):
    """With `of_rates`, the four are shares of their class in place of amounts."""

    words: str
    numerator: Terms
    denominator: Terms
    of_rates: bool = False
    bounds: tuple[float, float] = (0.0, 1.0)

    @property
    def depends_on_prevalence(self) -> bool:
        """Whether it adds up amounts of both classes."""
        return not self.of_rates and any(self.denominator[:2]) and any(self.denominator[2:])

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
