"""The statistics that intervals and comparisons can be about."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from rankroc._inputs.options import choice, flag, rate_range

KernelForm = tuple[int, float, float, bool]


class Statistic:
    """A number that describes a ROC curve. Each is computed in the kernel."""

    depends_on_prevalence: ClassVar[bool] = False

    @property
    def name(self) -> str:
        """The statistic in words."""
        raise NotImplementedError

    @property
    def bounds(self) -> tuple[float, float]:
        """The least and the greatest possible value."""
        return 0.0, 1.0

    def _kernel_form(self) -> KernelForm:
        raise NotImplementedError


@dataclass(frozen=True)
class AUC(Statistic):
    """The area under the whole ROC curve."""

    @property
    def name(self) -> str:
        """The statistic in words."""
        return "AUC"

    def _kernel_form(self) -> KernelForm:
        return 0, 0.0, 1.0, False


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
        _, low, high, _ = self._kernel_form()
        area = "Standardised partial AUC" if self.standardize else "Partial AUC"
        return f"{area} ({'TPR' if self.fpr is None else 'FPR'} {low:g} to {high:g})"

    @property
    def bounds(self) -> tuple[float, float]:
        """The least and the greatest possible value."""
        _, low, high, _ = self._kernel_form()
        if not self.standardize:
            return 0.0, high - low
        chance = 1 - (low + high) / 2 if self.fpr is None else (low + high) / 2
        return (1 - chance / (1 - chance)) / 2, 1.0

    def _kernel_form(self) -> KernelForm:
        low, high = self.fpr or self.tpr or (0.0, 1.0)
        return 2 if self.fpr is None else 1, low, high, self.standardize


@dataclass(frozen=True)
class AveragePrecision(Statistic):
    """The mean precision at the positives, as `average_precision` gives it."""

    depends_on_prevalence: ClassVar[bool] = True

    @property
    def name(self) -> str:
        """The statistic in words."""
        return "Average precision"

    def _kernel_form(self) -> KernelForm:
        return 3, 0.0, 1.0, False


WHOLE_AUC = AUC()
AVERAGE_PRECISION = AveragePrecision()


def choose_method(statistic: Statistic, method: Any, analytic: Sequence[str]) -> str:
    """Resolve `method`. The analytic methods, of which the first is the default, need the AUC."""
    if not isinstance(statistic, Statistic):
        raise TypeError(f"statistic is {statistic!r}; pass an instance such as rankroc.AUC()")
    whole = isinstance(statistic, AUC)
    if method is None:
        return analytic[0] if whole else "bootstrap"
    chosen = choice(method, "method", (*analytic, "bootstrap"))
    if chosen in analytic and not whole:
        raise ValueError(f"method={chosen!r} is for the whole AUC only; pass method='bootstrap'")
    return chosen
