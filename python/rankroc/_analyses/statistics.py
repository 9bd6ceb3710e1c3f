"""The statistics that intervals and comparisons can be about."""

from dataclasses import dataclass
from typing import Any

KernelForm = tuple[int, float, float, bool]


class Statistic:
    """A number that describes a ROC curve. Each is computed in the kernel."""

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


WHOLE_AUC = AUC()


def as_statistic(statistic: Any) -> Statistic:
    """Require an instance of a statistic."""
    if not isinstance(statistic, Statistic):
        raise TypeError(f"statistic is {statistic!r}; pass an instance such as rankroc.AUC()")
    return statistic
