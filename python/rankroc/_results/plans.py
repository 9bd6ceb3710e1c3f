"""The size of a planned study."""

from dataclasses import dataclass

from rankroc._results import text
from rankroc._results.base import Result
from rankroc._results.layout import Part


@dataclass(frozen=True, repr=False, eq=False)
class SampleSize(Result):
    """The subjects that a study needs. In an unpaired comparison, each of its two samples does.

    Attributes
    ----------
    n_positives, n_negatives
        Rounded up, and moved if a simulation of a small study misses the power.
    unrounded_positives, unrounded_negatives
        As the formula gives them.
    power, alpha
        As asked for.
    method
        The test that was planned for, or None in a plan stored by release 0.1.0.
    """

    n_positives: int
    n_negatives: int
    unrounded_positives: float
    unrounded_negatives: float
    power: float
    alpha: float
    method: str | None = None

    def _parts(self) -> list[Part]:
        sentence = (
            f"{self.n_positives:,} positives and {self.n_negatives:,} negatives per curve, "
            f"for power {self.power:g} at level {self.alpha:g}"
        )
        return [f"{sentence} ({text.method(self.method)})" if self.method else sentence]
