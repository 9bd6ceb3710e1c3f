"""Turns the kernel's error codes into messages, by looking at the input again."""

import math
from typing import Any

import numpy as np

from rankroc._core import BadInputError, Cause
from rankroc._inputs.arrays import Values, either
from rankroc._inputs.censoring import Censoring
from rankroc._inputs.labels import distinct_labels, label_error
from rankroc._inputs.samples import FREQUENCY, RAISE, Sample
from rankroc._inputs.survival import time_in_words
from rankroc._inputs.weights import weight_error


def explain(sample: Sample, error: BadInputError) -> ValueError:
    """Say what the kernel refused. If the input has no such fault, it has changed since."""
    source, cause = sample.described(), error.cause
    if cause == Cause.LABELS:
        return label_error(_labels(sample), source.pos_label, sample.names[0])
    if cause == Cause.WEIGHTS:
        assert sample.weights is not None
        return weight_error(sample.weights, sample.names[-1], sample.weight_type == FREQUENCY)
    if cause == Cause.PROBABILITIES:
        name = sample.names[1]
        return range_error(source.arguments[name], name) or ValueError(*error.args)
    for name, values in source.arguments.items():
        count = sum(map(_count_missing, [values] if isinstance(values, Values) else values))
        if count:
            return ValueError(
                f"{name} has {count:,} missing value{'s' * (count > 1)} (NaN, None or masked); "
                f"pass nan_policy='omit' to drop {'them' if name == 'X' else 'those rows'}"
            )
    return ValueError(*error.args)


def one_class_error(sample: Sample) -> ValueError | None:
    """Return the error for a single vector, or for shared labels, that lacks a class."""
    shared = sample.labels.size == sample.rows and math.prod(sample.shape) > 1
    if sample.labels.ndim > 1 and not shared:
        return None
    if sample.censoring is not None:
        return _horizon_error(sample.censoring, sample.shape)
    labels = _labels(sample)
    if len(distinct_labels(labels)) < 2:
        return label_error(labels, sample.described().pos_label, sample.names[0])
    weights = sample.weights
    if weights is not None and weights.ndim == 1:
        weighed = labels._replace(mask=either(labels.mask, weights == 0))
        if len(distinct_labels(weighed)) < 2:
            return ValueError(f"{sample.names[-1]} is zero for a whole class; both need weight")
    if sample.shape:
        return None
    return ValueError("only one class is left once missing rows are dropped; both are needed")


def _horizon_error(censoring: Censoring, shape: tuple[int, ...]) -> ValueError | None:
    sizes, horizon = censoring.sizes(shape), censoring.horizon
    words = time_in_words(horizon[0] if censoring.has_several_horizons else horizon)
    who = "nobody" if censoring.counted is None else "nobody with a score and a weight"
    if not np.any(sizes.n_cases):
        return ValueError(f"{who} has the event by the horizon {words}; pass a later horizon")
    if not np.any(sizes.n_controls):
        return ValueError(f"{who} is followed beyond the horizon {words}; pass an earlier horizon")
    return None


def no_pair_error(sample: Sample, vectors: int) -> ValueError | None:
    """Return the error for a concordance if the vectors with no pair are all there are."""
    assert sample.ordering is not None
    if vectors < math.prod(sample.shape) or getattr(sample.weights, "ndim", 1) > 1:
        return None
    within = " of one group" * (sample.ordering.groups is not None)
    may_drop = sample.weights is not None or sample.nan_policy != RAISE
    return ValueError(
        f"{sample.names[0]} has no comparable pair{' among the rows that count' * may_drop}; "
        f"two subjects{within} must differ in grade, or one must outlive the other's event, "
        "which must come by any horizon"
    )


def _labels(sample: Sample) -> Values:
    labels = sample.described().arguments[sample.names[0]]
    assert isinstance(labels, Values)
    return labels


def range_error(given: Values | list[Values], name: str) -> ValueError | None:
    """Name the first value that is no probability, if there is one."""
    for values in [given] if isinstance(given, Values) else given:
        for data, mask in _blocks(values):
            if (bad := data[((data < 0) | (data > 1)) & ~mask]).size:
                return ValueError(
                    f"{name} holds {bad[0]}; pass probabilities from 0 to 1, "
                    "not percentages, log odds or scores"
                )
    return None


def _count_missing(values: Values) -> int:
    return sum(int(np.count_nonzero((data != data) | mask)) for data, mask in _blocks(values))


def _blocks(values: Values) -> Any:
    """Yield the data and the mask a block at a time, since a batch may be larger than memory."""
    operands = [values.data, False if values.mask is None else values.mask]
    return np.nditer(operands, ["external_loop", "buffered", "zerosize_ok"], buffersize=1 << 16)
