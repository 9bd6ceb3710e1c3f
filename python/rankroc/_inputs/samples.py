"""Labels and scores, checked and laid out for the kernel."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from rankroc import _core
from rankroc._inputs.arrays import Values, either
from rankroc._inputs.frames import ColumnNames
from rankroc._types import Array

RAISE, OMIT, PROPAGATE = _core.NanPolicy.RAISE, _core.NanPolicy.OMIT, _core.NanPolicy.PROPAGATE
NAN_POLICIES = {"raise": RAISE, "omit": OMIT, "propagate": PROPAGATE}
UNTYPED = _core.WeightType.UNTYPED
FREQUENCY, SAMPLING = _core.WeightType.FREQUENCY, _core.WeightType.SAMPLING
WEIGHT_TYPES = {"frequency": FREQUENCY, "sampling": SAMPLING}

# An array with the subjects on its last axis, or the columns of a data frame.
Operand = Array | tuple[Array, ...]


class Source(NamedTuple):
    """What results and messages need to know of the caller's arguments."""

    arguments: Mapping[str, Values | list[Values]]
    pos_label: Any
    columns: ColumnNames | None
    row_index: Any


class Sample(NamedTuple):
    """One vector or a batch. The kernel reads the leading fields, `_core.FIELDS["Sample"]`."""

    shape: tuple[int, ...]
    rows: int
    scores: tuple[Operand, ...]
    higher: tuple[bool, ...]
    nan_policy: _core.NanPolicy
    names: tuple[str, ...]  # Of the arguments: the labels, each marker, and the weights.
    labels: Array
    weights: Array | None = None
    label_mask: Array | None = None
    score_mask: Operand | None = None
    positive_label: Array | None = None
    # For scores that are the tie groups of a curve, how many groups there are.
    groups: tuple[int, ...] | None = None
    weight_type: _core.WeightType = UNTYPED
    source: Source | None = None
    clusters: Array | None = None  # For a curve, each row's cluster, numbered from 0.

    def described(self) -> Source:
        """Return the source, which plain arrays do not need until a message is worded."""
        if self.source is not None:
            return self.source
        arrays = zip(self.names, (self.labels, *self.scores, self.weights), strict=True)
        arguments = {name: Values(np.asarray(data)) for name, data in arrays if data is not None}
        return Source(arguments, None, None, None)


def one_vector(sample: Sample) -> tuple[Sample, Values]:
    """Refuse a batch, unless it is a single column. Return the vector and its scores as read."""
    name = sample.names[1]
    scores = sample.described().arguments[name]
    if not sample.shape:
        assert isinstance(scores, Values)
        return sample, scores
    if sample.shape != (1,) or sample.described().columns is None or sample.labels.ndim > 1:
        raise ValueError(
            f"{name} is a batch of shape {sample.shape}, but this takes one vector; "
            "pass one at a time"
        )
    scores = scores[0] if isinstance(scores, list) else scores._replace(data=scores.data[0])
    return sample._replace(shape=(), scores=(scores.data,), score_mask=scores.mask), scores


def columns_of(sample: Sample) -> list[Values]:
    """Return the vectors of a batch with one axis, as they were read."""
    scores = sample.described().arguments[sample.names[1]]
    if isinstance(scores, list):
        return scores
    masks = [None] * len(scores.data) if scores.mask is None else scores.mask
    return [
        scores._replace(data=data, mask=mask) for data, mask in zip(scores.data, masks, strict=True)
    ]


def missing_in_any(sample: Sample) -> Array | None:
    """Mark the rows in which any vector of a batch with one axis lacks its score."""
    absent = None
    for column in columns_of(sample):
        absent = either(absent, column.mask)
        if column.data.dtype.kind == "f" and np.isnan(column.data.min()):
            absent = either(absent, np.isnan(column.data))
    return absent


def complete_in_all(sample: Sample) -> Sample:
    """Make a row that one vector of a batch lacks missing in all."""
    if sample.labels.ndim > 1 or getattr(sample.weights, "ndim", 1) > 1:
        raise ValueError("the classifiers must share one vector of labels, and one of weights")
    return (
        sample._replace(score_mask=missing_in_any(sample)) if sample.nan_policy == OMIT else sample
    )
