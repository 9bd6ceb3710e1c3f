"""The outcomes of a data set with two classes."""

import numpy as np

from rankroc._cli.reading.keys import Keys

Outcomes = np.ma.MaskedArray[tuple[int, ...], np.dtype[np.bool_]]


def outcomes(labels: Keys) -> Outcomes:
    """Return whether each row is positive, with the missing masked."""
    return np.ma.MaskedArray(labels.codes == 1, labels.codes < 0)


def require_both_classes(y: Outcomes, subject: str) -> None:
    """Refuse rows that lack a class."""
    positives = np.count_nonzero(y.data & ~y.mask)
    if not 0 < positives < y.count():
        raise ValueError(f"{subject} no {'negatives' if positives else 'positives'}")
