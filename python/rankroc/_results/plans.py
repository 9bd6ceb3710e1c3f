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


@dataclass(frozen=True, repr=False, eq=False)
class WidthPlan(Result):
    """The subjects that a study needs for intervals of a wanted width.

    Attributes
    ----------
    n_subjects
        The total.
    n_positives, n_negatives
        The class sizes. With a prevalence they are only expected, and rounded.
    measures
        "AUC", "sensitivity", "specificity", or "sensitivity and specificity".
    width
        The full width, from the lower limit to the upper.
    assurance
        The probability that no interval is wider, or None if the plan is for the mean width.
    confidence_level, prevalence
        As asked for. The prevalence is None if the class sizes are fixed.
    method
        The interval that was planned for.
    """

    n_subjects: int
    n_positives: int
    n_negatives: int
    measures: str
    width: float
    assurance: float | None
    confidence_level: float
    prevalence: float | None
    method: str

    def _parts(self) -> list[Part]:
        sizes = text.sizes(self.n_positives, self.n_negatives, 0).replace(", ", " and ")
        if self.prevalence is not None:
            sizes = (
                f"{self.n_subjects:,} subjects at prevalence {self.prevalence:g} (about {sizes})"
            )
        goal = f"{self.width:g} on average"
        if self.method == "buderer":
            goal = f"{self.width:g} at the expected values"
        elif self.assurance is not None:
            goal = f"at most {self.width:g} with probability {self.assurance:g}"
        interval = f"{text.level(self.confidence_level, 'two-sided')} of {self.measures}"
        return [f"{sizes}, for a full width of {goal} ({interval}; {text.method(self.method)})"]
