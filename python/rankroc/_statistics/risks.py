"""The statistics of predicted probabilities."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from rankroc import _core
from rankroc._inputs.options import number, proportion
from rankroc._statistics.confusion import Ratio
from rankroc._statistics.definitions import AtThreshold, RowMean
from rankroc._types import Array, Floats

_BRIER_SCORE = _core.Statistic.brier_score()


@dataclass(frozen=True)
class BrierScore(RowMean):
    """The mean of (outcome - predicted probability)^2, where a positive's outcome is 1.

    Lower is better. So a negative difference favours the first of two models, and the first is
    non-inferior if the difference is below the margin.

    Examples
    --------
    >>> import rankroc
    >>> y, risks = [0, 0, 1, 0, 1, 1], [0.1, 0.2, 0.4, 0.6, 0.7, 0.9]
    >>> round(rankroc.auc_interval(y, risks, statistic=rankroc.BrierScore()).estimate, 3)
    0.145
    """

    name = "Brier score"
    lower_is_better = True
    needs_probabilities = True

    def _row_values(self, scores: Floats, positive: Array) -> Floats:
        scores -= positive
        return np.square(scores, out=scores)

    def _kernel_form(self) -> _core.Statistic:
        return _BRIER_SCORE


@dataclass(frozen=True)
class NetBenefit(AtThreshold):
    """The net benefit of treating those whose predicted probability reaches a threshold.

    That is TP / n - (FP / n) * threshold / (1 - threshold) (Vickers and Elkin, Med Decis Making
    2006; 26: 565-574). `decision_curve` gives it at many thresholds.

    Parameters
    ----------
    threshold
        The probability at which treating and not treating are equally good, from 0 to below 1.
        All models of a comparison share it.
    prevalence
        A known prevalence to use in place of the sample's, as in a case-control study.

    Examples
    --------
    >>> import rankroc
    >>> y, risks = [0, 0, 1, 0, 1, 1], [0.1, 0.2, 0.4, 0.6, 0.7, 0.9]
    >>> round(rankroc.auc_interval(y, risks, statistic=rankroc.NetBenefit(0.25)).estimate, 3)
    0.444
    """

    measure: str = field(default="net_benefit", init=False, repr=False)
    beta: None = field(default=None, init=False, repr=False)
    needs_probabilities = True

    def __post_init__(self) -> None:
        threshold = number(self.threshold, "threshold")
        given = np.array([self.threshold if isinstance(self.threshold, np.floating) else threshold])
        object.__setattr__(self, "threshold", threshold_probabilities(given, "threshold").item())
        if self.prevalence is not None:
            proportion(self.prevalence, "prevalence")

    @property
    def ratio(self) -> Ratio:
        """How the measure follows from the four counts."""
        return net_benefit_ratio(self.threshold / (1 - self.threshold), self.prevalence)

    def _thresholds(self, markers: int) -> tuple[Any, ...]:
        return (self.threshold,) * markers


def net_benefit_ratio(odds: Any, prevalence: float | None) -> Ratio:
    """Return the measure at the odds of one threshold, or with arrays for terms, at many."""
    most_positive, most_negative = (
        (1.0, 1.0) if prevalence is None else (prevalence, 1 - prevalence)
    )
    bounds = 0.0 - most_negative * odds, most_positive
    ratio = Ratio("Net benefit", (1, 0, -odds, 0), (1, 1, 1, 1), bounds=bounds, is_net=True)
    return ratio.at_prevalence(prevalence)


def threshold_probabilities(given: Array, name: str) -> Floats:
    """Require each to be at least 0 and below 1.

    One that only rounding put above a short decimal is lowered to it. Otherwise 3 * 0.1, which
    prints as 0.3, would leave all risks of 0.3 untreated.
    """
    thresholds = given.astype(np.float64)
    for bad in thresholds[~((thresholds >= 0) & (thresholds < 1))][:1]:
        why = ", at which a false positive costs infinitely much" * bool(bad == 1)
        raise ValueError(
            f"{name} {'holds' if name.endswith('s') else 'is'} {bad:g}{why}; "
            "pass probabilities from 0 to below 1, not percentages"
        )
    tolerance = max(float(np.finfo(given.dtype).eps), 1e-12) if given.dtype.kind == "f" else 0.0
    short = np.minimum(thresholds.round(4), thresholds)
    return np.where(thresholds - short <= tolerance * thresholds, short, thresholds)
