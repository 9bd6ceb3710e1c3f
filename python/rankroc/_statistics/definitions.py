"""The statistics that intervals and comparisons can be about."""

from dataclasses import KW_ONLY, dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from rankroc import _core
from rankroc._design.covariance import Influence
from rankroc._design.rows import RowsByClass
from rankroc._inputs.arrays import is_missing
from rankroc._inputs.options import choice, flag, number, proportion, rate_range, rates
from rankroc._inputs.samples import FREQUENCY, Sample
from rankroc._kernel.execution import Execution
from rankroc._scalars import lesser
from rankroc._statistics.confusion import MEASURE_NAMES, OddsRatio, Ratio, check_beta, ratio_of
from rankroc._statistics.delong import auc_influence
from rankroc._statistics.row_means import mean_influence
from rankroc._stored import Stored
from rankroc._types import Array, Floats, Numbers

# Making one of the kernel's statistics takes as long as a small AUC, so they are kept.
_AUC = _core.Statistic.auc()
_AVERAGE_PRECISION = _core.Statistic.average_precision()
SMOOTHERS = {
    "binormal": _core.Statistic.binormal_auc(),
    "binormal-ml": _core.Statistic.likelihood_auc(),
    "density": _core.Statistic.density_auc(),
}


@lru_cache
def _partial_auc(over_tpr: bool, span: tuple[float, float], standardize: bool) -> _core.Statistic:
    low, high = span
    return _core.Statistic.partial_auc(
        over_tpr=over_tpr, low=low, high=high, standardize=standardize
    )


class Statistic(Stored):
    """A number that describes how well some scores tell the classes apart."""

    @property
    def depends_on_prevalence(self) -> bool:
        """Whether it changes with the share of positives, which resampling must then vary."""
        return False

    @property
    def name(self) -> str:
        """The statistic in words."""
        raise NotImplementedError

    @property
    def bounds(self) -> tuple[float, float]:
        """The least and the greatest possible value."""
        return 0.0, 1.0

    @property
    def needs_values(self) -> bool:
        """Whether it depends on the scores themselves, beyond their order."""
        return False

    @property
    def needs_probabilities(self) -> bool:
        """Whether the scores must be predicted probabilities of the positive class."""
        return False

    @property
    def lower_is_better(self) -> bool:
        """Whether a better marker has less of it, which decides what is non-inferior."""
        return False

    @property
    def has_influence(self) -> bool:
        """Whether its variance has a closed form. Otherwise it is bootstrapped."""
        return type(self)._influence is not Statistic._influence

    @property
    def _is_in_kernel(self) -> bool:
        return type(self)._kernel_form is not Statistic._kernel_form

    def _effective_sizes(self, positives: Numbers, negatives: Numbers) -> tuple[Numbers, Numbers]:
        """Return how many subjects of each class inform it, for the shrunken Wilson interval."""
        return positives, negatives

    def _check(self, sample: Sample) -> None:
        """Refuse data on which a statistic that needs the scores' values would be wrong."""

    def _influence(self, sample: Sample, rows: RowsByClass, execution: Execution) -> Influence:
        """Estimate each vector of a batch with one axis, with the influences of some rows."""
        raise NotImplementedError

    def _kernel_form(self) -> _core.Statistic:
        raise NotImplementedError


class RowMean(Statistic):
    """The weighted mean of a number for each row."""

    depends_on_prevalence = True
    needs_values = True

    def _row_values(self, scores: Floats, positive: Array) -> Floats:
        """Return those numbers. It may write over the scores."""
        raise NotImplementedError

    def _effective_sizes(self, positives: Numbers, negatives: Numbers) -> tuple[Numbers, Numbers]:
        return (positives + negatives,) * 2

    def _influence(self, sample: Sample, rows: RowsByClass, execution: Execution) -> Influence:
        return mean_influence(self._row_values, sample, rows, execution)


@dataclass(frozen=True)
class AUC(Statistic):
    """The area under the whole ROC curve."""

    name = "AUC"
    bounds = 0.0, 1.0

    def _influence(self, sample: Sample, rows: RowsByClass, execution: Execution) -> Influence:
        return auc_influence(sample, rows, execution)[0]

    def _kernel_form(self) -> _core.Statistic:
        return _AUC


@dataclass(frozen=True, kw_only=True)
class PartialAUC(Statistic):
    """The area under the curve over a range of one rate. The options are `partial_auc`'s."""

    fpr: tuple[float, float] | None = None
    tpr: tuple[float, float] | None = None
    standardize: bool = False

    def __post_init__(self) -> None:
        if (self.fpr is None) == (self.tpr is None):
            raise ValueError(
                "pass a range of exactly one rate, such as fpr=(0, 0.2) or tpr=(0.9, 1)"
            )
        rate = "tpr" if self.fpr is None else "fpr"
        object.__setattr__(self, rate, rate_range(getattr(self, rate), rate))
        object.__setattr__(self, "standardize", flag(self.standardize, "standardize"))

    @property
    def name(self) -> str:
        """The statistic in words."""
        low, high = self._range()
        area = "Standardised partial AUC" if self.standardize else "Partial AUC"
        return f"{area} ({'TPR' if self.fpr is None else 'FPR'} {low:g} to {high:g})"

    @property
    def bounds(self) -> tuple[float, float]:
        """The least and the greatest possible value."""
        low, high = self._range()
        if not self.standardize:
            return 0.0, high - low
        chance = 1 - (low + high) / 2 if self.fpr is None else (low + high) / 2
        return (1 - chance / (1 - chance)) / 2, 1.0

    def _effective_sizes(self, positives: Numbers, negatives: Numbers) -> tuple[Numbers, Numbers]:
        low, high = self._range()
        if self.fpr is None:
            return (lesser(positives * (high - low), negatives),) * 2
        return (lesser(positives, negatives * (high - low)),) * 2

    def _range(self) -> tuple[float, float]:
        return self.fpr or self.tpr or (0.0, 1.0)

    def _kernel_form(self) -> _core.Statistic:
        return _partial_auc(self.fpr is None, self._range(), self.standardize)


@dataclass(frozen=True)
class AveragePrecision(Statistic):
    """The mean precision at the positives, as `average_precision` gives it."""

    @property
    def depends_on_prevalence(self) -> bool:
        """Whether it changes with the share of positives, which resampling must then vary."""
        return True

    @property
    def name(self) -> str:
        """The statistic in words."""
        return "Average precision"

    def _effective_sizes(self, positives: Numbers, negatives: Numbers) -> tuple[Numbers, Numbers]:
        return positives, lesser(positives, negatives)

    def _kernel_form(self) -> _core.Statistic:
        return _AVERAGE_PRECISION


@dataclass(frozen=True)
class SensitivityAt(Statistic):
    """The sensitivity at a specificity: the best that has it, or else interpolated."""

    specificity: float

    def __post_init__(self) -> None:
        rates(number(self.specificity, "specificity"), "specificity")

    @property
    def name(self) -> str:
        """The statistic in words."""
        return f"Sensitivity (at specificity {self.specificity:g})"

    def _kernel_form(self) -> _core.Statistic:
        return _core.Statistic.sensitivity_at(float(self.specificity))


@dataclass(frozen=True)
class SpecificityAt(Statistic):
    """The specificity at a sensitivity: the best that has it, or else interpolated."""

    sensitivity: float

    def __post_init__(self) -> None:
        rates(number(self.sensitivity, "sensitivity"), "sensitivity")

    @property
    def name(self) -> str:
        """The statistic in words."""
        return f"Specificity (at sensitivity {self.sensitivity:g})"

    def _kernel_form(self) -> _core.Statistic:
        return _core.Statistic.specificity_at(float(self.sensitivity))


@dataclass(frozen=True)
class AtThreshold(Statistic):
    """A measure of the calls made at a fixed threshold.

    Parameters
    ----------
    threshold
        In a comparison, a pair with one for each marker.
    measure
        "sensitivity", "specificity", "ppv", "npv", "accuracy", "youden",
        "positive_likelihood_ratio", "negative_likelihood_ratio", "diagnostic_odds_ratio", "f1" or
        "fbeta".
    prevalence
        For predictive values, accuracy and F scores, a known prevalence to use in place of the
        sample's.
    beta
        For "fbeta", how many times as much sensitivity matters as PPV.

    Notes
    -----
    The default intervals and comparisons follow from the counts, with no bootstrap. With `folds`
    the estimate is that of the pooled counts.
    """

    threshold: Any
    measure: str
    _: KW_ONLY
    prevalence: float | None = None
    beta: float | None = None

    def __post_init__(self) -> None:
        check_beta(choice(self.measure, "measure", MEASURE_NAMES), self.beta)
        if hasattr(self.threshold, "keys"):
            raise TypeError(
                "threshold has names; pass a list with one for each marker, in their order"
            )
        if isinstance(self.threshold, list | np.ndarray):
            given = np.array(self.threshold, object).ravel().tolist()
            object.__setattr__(self, "threshold", given[0] if len(given) == 1 else tuple(given))
        if any(
            map(
                is_missing,
                self.threshold if isinstance(self.threshold, tuple) else [self.threshold],
            )
        ):
            raise ValueError(f"threshold is {self.threshold!r}; pass a score")
        if self.prevalence is not None:
            proportion(self.prevalence, "prevalence")
            if not ratio_of(self.measure, None, self.beta).depends_on_prevalence:
                raise ValueError(f"prevalence has no effect on {self.measure}; leave it out")

    @cached_property
    def ratio(self) -> Ratio:
        """How the measure follows from the four counts."""
        return ratio_of(self.measure, self.prevalence, self.beta)

    def _state(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key != "ratio"}

    @property
    def name(self) -> str:
        """The statistic in words."""
        given = "" if self.prevalence is None else f", prevalence {self.prevalence:g}"
        return f"{self.ratio.words} (at threshold {self.threshold}{given})"

    @property
    def bounds(self) -> tuple[float, float]:
        """The least and the greatest possible value."""
        return self.ratio.bounds

    @property
    def depends_on_prevalence(self) -> bool:
        """Whether it changes with the share of positives, which resampling must then vary."""
        return self.ratio.depends_on_prevalence

    @property
    def lower_is_better(self) -> bool:
        """Whether a better marker has less of it, which decides what is non-inferior."""
        return self.measure == "negative_likelihood_ratio"

    def _thresholds(self, markers: int) -> tuple[Any, ...]:
        given = self.threshold if isinstance(self.threshold, tuple) else (self.threshold,)
        if len(given) != markers:
            wanted = {1: "one threshold", 2: "a pair, with one for each marker"}.get(
                markers, "one for each marker"
            )
            raise ValueError(f"threshold is {self.threshold!r}; pass {wanted}")
        return given

    def _kernel_form(self) -> _core.Statistic:
        ratio = self.ratio
        return _core.Statistic.call_ratio(
            numerator=ratio.numerator,
            denominator=ratio.denominator,
            of_rates=ratio.of_rates,
            of_products=isinstance(ratio, OddsRatio),
        )


@dataclass(frozen=True)
class SmoothAUC(Statistic):
    """The area under a smooth curve, which a bootstrap fits anew in each replicate.

    `method` is "binormal", "binormal-ml" or "density", as for `Roc.smooth`. Where no such curve
    fits, the estimate is NaN, and the default limits and tests are those of the empirical AUC.
    """

    method: str = "binormal"

    def __post_init__(self) -> None:
        choice(self.method, "method", SMOOTHERS)

    @property
    def name(self) -> str:
        """The statistic in words."""
        return f"Smooth AUC ({self.method})"

    @property
    def needs_values(self) -> bool:
        """Whether it depends on the scores themselves, beyond their order."""
        return self.method == "density"

    def _check(self, sample: Sample) -> None:
        if sample.censoring is not None and sample.censoring.weight_type == FREQUENCY:
            raise ValueError(
                "a density's bandwidth cannot count the subjects of a censored outcome with "
                "frequencies; repeat each row as often as its frequency, or use a binormal curve"
            )

    def _kernel_form(self) -> _core.Statistic:
        return SMOOTHERS[self.method]


WHOLE_AUC = AUC()
AVERAGE_PRECISION = AveragePrecision()


def as_statistic(statistic: Any) -> Statistic:
    """Require an instance of a statistic."""
    if not isinstance(statistic, Statistic):
        raise TypeError(f"statistic is {statistic!r}; pass an instance such as rankroc.AUC()")
    return statistic
