"""From a statistic that takes the inverse weights of censoring as known, to one that does not."""

import numpy as np

from rankroc._design.covariance import Influence
from rankroc._design.moments import Sizes
from rankroc._design.rows import RowsByClass
from rankroc._inputs.samples import FREQUENCY, Sample
from rankroc._kernel import calls
from rankroc._kernel.execution import Execution
from rankroc._scalars import NAN, where
from rankroc._types import Array, Floats


def with_censoring(influence: Influence, sample: Sample, execution: Execution) -> Influence:
    """Add to any influences the term for estimating G, if the outcome is censored.

    The vectors of the sample share their subjects and one horizon. The rows then end with those
    that were censored by the horizon, which are in neither class.
    """
    censoring = sample.censoring
    if censoring is None:
        return influence
    places, classes, _ = influence.rows
    values = np.zeros((len(influence.values), sample.rows))
    values[:, places] = influence.values
    add_term_in_place(values, sample, execution)
    assert sample.weights is not None
    censored = sample.weights == 0
    if censoring.counted is not None:
        censored &= censoring.counted > 0
    places = np.concatenate([places, np.flatnonzero(censored)], dtype=np.uint32, casting="unsafe")
    given = frequencies_of(sample)
    frequencies = None if given is None else given[places]
    if influence.by_class and min(censoring.sizes(())[:2]) == 1:
        values.fill(NAN)  # A class of one shows no variance, though the pooled rows would.
    rows = RowsByClass(places, classes, frequencies)
    sizes = in_subjects(influence.sizes, sample)
    return Influence(influence.estimates, values.take(places, axis=1), rows, sizes, by_class=False)


def add_term_in_place(values: Floats, sample: Sample, execution: Execution) -> None:
    """As `with_censoring`, for vectors of influences that have every row, in the rows' order."""
    if sample.censoring is not None:
        calls.add_censoring_term(sample.censoring, values, execution)


def frequencies_of(sample: Sample) -> Array | None:
    """Return how many subjects each row stands for, if the caller's weights say so."""
    if sample.censoring is None:
        return sample.weights if sample.weight_type == FREQUENCY else None
    return sample.censoring.counted if sample.censoring.weight_type == FREQUENCY else None


def in_subjects(sizes: Sizes, sample: Sample) -> Sizes:
    """Mend the sizes of independent rows, where the kernel has ignored their frequencies."""
    censoring = sample.censoring
    if censoring is None or censoring.weight_type != FREQUENCY:
        return sizes
    own, usable = censoring.sizes(sample.shape), sizes.effective[0] > 0
    effective = where(usable, own.kish_cases, NAN), where(usable, own.kish_controls, NAN)
    return sizes._replace(n_positives=own.n_cases, n_negatives=own.n_controls, effective=effective)
