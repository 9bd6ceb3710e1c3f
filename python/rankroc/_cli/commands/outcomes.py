"""The outcomes of a data set with two classes."""

import numpy as np

from rankroc._cli.reading.keys import Keys
from rankroc._types import Array

Outcomes = np.ma.MaskedArray[tuple[int, ...], np.dtype[np.bool_]]


def outcomes(labels: Keys) -> Outcomes:
    """Return whether each row is positive, with the missing masked."""
    return np.ma.MaskedArray(labels.codes == 1, labels.codes < 0)


def require_both_classes(y: Outcomes, weights: Array | None, subject: str, remedy: str) -> None:
    """Refuse rows that lack a class."""
    complete = ~np.ma.getmaskarray(y)
    used = complete if weights is None else complete & (weights > 0)
    for name, members in (("positives", y.data), ("negatives", ~y.data)):
        if not (members & used).any():
            weighed = " with a weight above 0" * bool((members & complete).any())
            raise ValueError(f"{subject} no {name}{weighed}; {remedy}")
