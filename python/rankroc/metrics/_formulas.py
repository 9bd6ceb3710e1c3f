"""scikit-learn's metrics of predicted classes, as formulas in the counts at many thresholds."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from rankroc._types import Array


class Counts(NamedTuple):
    """The four cells at each threshold."""

    tn: Array
    fp: Array
    fn: Array
    tp: Array

    @property
    def negatives(self) -> float:
        """The amount of class 0."""
        return float(self.tn[0] + self.fp[0])

    @property
    def positives(self) -> float:
        """The amount of class 1."""
        return float(self.fn[0] + self.tp[0])

    @property
    def total(self) -> float:
        """The amount of both classes."""
        return self.negatives + self.positives

    def swapped(self) -> "Counts":
        """Return the cells with class 0 as the positive one."""
        return Counts(*self[::-1])

    def shares(self) -> "Counts":
        """Return the cells as shares of the total, whose products cannot overflow."""
        return Counts(*(cell / self.total for cell in self))


def _accuracy(c: Counts, normalize: bool = True) -> Any:
    return (c.tp + c.tn) / (c.total if normalize else 1)


def _errors(c: Counts, normalize: bool = True) -> Any:
    return (c.fp + c.fn) / (c.total if normalize else 1)


def _balanced_accuracy(c: Counts, adjusted: bool = False) -> Any:
    both = c.tp / c.positives + c.tn / c.negatives
    return both - 1 if adjusted else both / 2


def _matthews(counts: Counts) -> Any:
    c = counts.shares()
    margins = c.positives * c.negatives * (c.tp + c.fp) * (c.tn + c.fn)
    return (c.tp * c.tn - c.fp * c.fn) / np.sqrt(margins)


def _kappa(counts: Counts) -> Any:
    c = counts.shares()
    return 1 - (c.fp + c.fn) / (c.negatives * (c.tp + c.fp) + c.positives * (c.tn + c.fn))


def _matrix(c: Counts) -> Any:
    return np.stack(c, axis=1).reshape(-1, 2, 2)


def _precision(c: Counts) -> Any:
    return c.tp / (c.tp + c.fp)


def _recall(c: Counts) -> Any:
    return c.tp / (c.tp + c.fn)


def _jaccard(c: Counts) -> Any:
    return c.tp / (c.tp + c.fp + c.fn)


def _f_score(c: Counts, beta: float = 1) -> Any:
    return (1 + beta**2) * c.tp / (beta**2 * (c.tp + c.fn) + c.tp + c.fp)


def _over_classes(
    of_class: Callable[..., Any],
    c: Counts,
    average: str | None = "binary",
    pos_label: int = 1,
    zero_division: Any = None,  # It is the metric's own to apply.
    **options: Any,
) -> Any:
    measure = partial(of_class, **options)
    if average == "binary":
        return measure(c if pos_label == 1 else c.swapped())
    if average == "micro":
        return measure(Counts(*map(np.add, c, c.swapped())))
    zero, one = measure(c.swapped()), measure(c)
    if average is None:
        return np.column_stack([zero, one])
    share = 0.5 if average == "macro" else c.positives / c.total
    return (1 - share) * zero + share * one


CLASS_OPTIONS = {"average", "pos_label", "zero_division"}
# Each metric's formula, and the options that it knows.
FORMULAS: dict[str, tuple[Callable[..., Any], set[str]]] = {
    "accuracy_score": (_accuracy, {"normalize"}),
    "balanced_accuracy_score": (_balanced_accuracy, {"adjusted"}),
    "cohen_kappa_score": (_kappa, set()),
    "confusion_matrix": (_matrix, set()),
    "f1_score": (partial(_over_classes, _f_score), CLASS_OPTIONS),
    "fbeta_score": (partial(_over_classes, _f_score), CLASS_OPTIONS | {"beta"}),
    "hamming_loss": (_errors, set()),
    "jaccard_score": (partial(_over_classes, _jaccard), CLASS_OPTIONS),
    "matthews_corrcoef": (_matthews, set()),
    "precision_score": (partial(_over_classes, _precision), CLASS_OPTIONS),
    "recall_score": (partial(_over_classes, _recall), CLASS_OPTIONS),
    "zero_one_loss": (_errors, {"normalize"}),
}
# The values of each option that the formulas hold for, and that scikit-learn takes in silence.
USUAL_VALUES: dict[str, Callable[[Any], bool]] = {
    "adjusted": lambda value: isinstance(value, bool),
    "average": lambda value: value in ("binary", "micro", "macro", "weighted", None),
    "beta": lambda value: isinstance(value, int | float) and 0 <= value < 1e9,
    "normalize": lambda value: isinstance(value, bool),
    "pos_label": lambda value: value in (0, 1),
    "zero_division": lambda value: value in ("warn", 0, 1) or value != value,
}


def from_counts(name: str, counts: Counts, options: dict[str, Any], weighted: bool) -> Array | None:
    """Return a metric at each threshold, NaN where it is 0 / 0, or None if no formula applies."""
    formula, known = FORMULAS[name]
    usual = all(
        key in known and isinstance(value, str | int | float | None) and USUAL_VALUES[key](value)
        for key, value in options.items()
    )
    if (
        not (usual and counts.positives and counts.negatives)
        or ("beta" in known and "beta" not in options)
        or (options.get("average", "binary") != "binary" and options.get("pos_label", 1) != 1)
    ):
        return None
    with np.errstate(divide="ignore", invalid="ignore"):
        values: Array = formula(counts, **options)
    return values.astype(np.int64) if formula is _matrix and not weighted else values
