"""Labels and scores, checked and laid out for the kernel."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from rankroc import _core
from rankroc._inputs.arrays import Values, either, if_any
from rankroc._inputs.censoring import Censoring, inverse_weights
from rankroc._inputs.frames import ColumnNames
from rankroc._inputs.ordering import Ordering
from rankroc._inputs.survival import are_several
from rankroc._types import Array

RAISE, OMIT, PROPAGATE = _core.NanPolicy.RAISE, _core.NanPolicy.OMIT, _core.NanPolicy.PROPAGATE
NAN_POLICIES = {"raise": RAISE, "omit": OMIT, "propagate": PROPAGATE}
UNTYPED = _core.WeightType.UNTYPED
FREQUENCY, SAMPLING = _core.WeightType.FREQUENCY, _core.WeightType.SAMPLING
WEIGHT_TYPES = {"frequency": FREQUENCY, "sampling": SAMPLING}

# An array with the subjects on its last axis, or the columns of a data frame.
Operand = Array | tuple[Array, ...]


@_core.record
class Source(NamedTuple):
    """What results and messages need to know of the caller's arguments."""

    arguments: Mapping[str, Values | list[Values]]
    pos_label: Any
    columns: ColumnNames | None
    row_index: Any


@_core.record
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
    counted: bool = False  # The caller gave no weights: the frequencies are a tally's counts.
    summed: Any = None  # In place of rows that fit in no memory, their DeLongFields.
    censoring: Censoring | None = None  # If the labels and the weights stand for a `Survival`.
    ordering: Ordering | None = None  # For a concordance. The positives can then lead pairs.

    @property
    def given(self) -> "Censoring | Sample":
        """What holds the caller's own `weights` and `weight_type`, which censoring replaces."""
        return self.censoring or self

    @property
    def horizon(self) -> Any:
        """That of a `Survival`, a tuple of several, or None."""
        outcome = self.censoring or self.ordering
        return outcome and outcome.horizon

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
    require_one_horizon(sample)
    if sample.shape != (1,) or sample.described().columns is None or sample.labels.ndim > 1:
        raise ValueError(
            f"{name} is a batch of shape {sample.shape}, but this takes one vector; "
            "pass one at a time"
        )
    scores = scores[0] if isinstance(scores, list) else scores._replace(data=scores.data[0])
    vector = sample._replace(shape=(), scores=(scores.data,), score_mask=scores.mask)
    return reweighted(vector), scores


def require_one_horizon(sample: Sample) -> None:
    """Refuse the batch that several horizons make."""
    if are_several(sample.horizon):
        raise ValueError(
            f"{sample.names[0]} has a list of horizons, but this takes one; "
            "pass its .at(horizon) for each in turn"
        )


def has_own_horizons(sample: Sample) -> bool:
    """Whether each of several horizons has scores of its own, as risks do, and shares none."""
    if sample.censoring is None or not sample.censoring.has_several_horizons:
        return False
    scores = sample.scores[0]
    return (2 if isinstance(scores, tuple) else scores.ndim) > len(sample.shape)


def reweighted(sample: Sample) -> Sample:
    """Estimate the inverse weights of any censoring, from the rows that have all their scores."""
    if sample.censoring is None:
        return sample
    missing = missing_scores(sample)
    labels, weights, censoring = inverse_weights(sample.censoring, missing, len(sample.shape))
    return sample._replace(labels=labels, weights=weights, label_mask=None, censoring=censoring)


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
    require_one_horizon(sample)
    given = sample.given
    if sample.labels.ndim > 1 or getattr(given.weights, "ndim", 1) > 1:
        raise ValueError("the classifiers must share one vector of labels, and one of weights")
    if sample.nan_policy == OMIT:
        sample = sample._replace(score_mask=missing_in_any(sample))
    if sample.censoring is None or sample.weights is None or sample.weights.ndim == 1:
        return sample
    # Unless its row is omitted, a missing score leaves the weights of the other vectors alone.
    missing = None if sample.nan_policy == PROPAGATE else missing_in_any(sample)
    _, weights, censoring = inverse_weights(sample.censoring, missing, 1)
    return sample._replace(weights=weights, censoring=censoring)


def with_only(sample: Sample, markers: Sequence[int]) -> Sample:
    """Keep some markers, and the rows that are complete in all that there were."""
    scores, higher = (tuple(field[k] for k in markers) for field in (sample.scores, sample.higher))
    groups = sample.groups and tuple(sample.groups[k] for k in markers)
    names = (sample.names[0], *(sample.names[1 + k] for k in markers), sample.names[-1])
    return sample._replace(scores=scores, higher=higher, groups=groups, names=names)  # type: ignore[arg-type]


def as_batch(sample: Sample) -> Sample:
    """Make the markers of one vector a batch, in which a row that one lacks is missing in all."""
    if sample.shape:
        return sample
    columns = [np.asarray(scores) for scores in sample.scores]
    batch = in_one_direction(with_nan_masked(sample), columns, sample.higher)
    return batch._replace(groups=sample.groups and (max(sample.groups),), source=sample.described())


def with_nan_masked(sample: Sample) -> Sample:
    """Mask the rows of each vector in which any marker is NaN."""
    if sample.groups or sample.nan_policy == RAISE:
        return sample
    return sample._replace(score_mask=missing_scores(sample))


def missing_scores(sample: Sample) -> Array | None:
    """Mark the rows of each vector in which any marker is masked or NaN."""
    mask = None if sample.score_mask is None else np.asarray(sample.score_mask)
    for scores in sample.scores:
        absent = (
            np.array([x != x for x in scores]) if isinstance(scores, tuple) else scores != scores
        )
        mask = either(mask, if_any(absent))
    return mask


def with_rows(sample: Sample, rows: Array) -> Sample:
    """Keep some rows of every vector. The weights of any censoring come from those rows alone."""

    def some(operand: Operand) -> Operand:
        return tuple(x[rows] for x in operand) if isinstance(operand, tuple) else operand[..., rows]

    optional = {
        key: getattr(sample, key) for key in ("labels", "weights", "label_mask", "score_mask")
    }
    part = sample._replace(
        rows=len(rows),
        scores=tuple(map(some, sample.scores)),
        source=sample.described(),
        ordering=sample.ordering and sample.ordering.of_rows(rows),
        **{key: some(operand) for key, operand in optional.items() if operand is not None},  # type: ignore[arg-type]
    )
    if sample.censoring is None:
        return part
    outcome, weights, weight_type, _, _ = sample.censoring
    own = None if weights is None else weights[..., rows]
    return reweighted(
        part._replace(censoring=Censoring(outcome._with_rows(rows), own, weight_type))
    )


def in_one_direction(sample: Sample, columns: list[Array], higher: Sequence[bool]) -> Sample:
    """Make a batch of columns. Negated floats and complemented integers lose nothing."""
    turned = tuple(
        data if up == higher[0] else -data if data.dtype.kind == "f" else ~data
        for data, up in zip(columns, higher, strict=True)
    )
    return sample._replace(shape=(len(columns),), scores=(turned,), higher=(higher[0],))


def vector_of(sample: Sample, index: tuple[int, ...], shape: tuple[int, ...]) -> Sample:
    """Take one vector of a batch, which is broadcast to a shape. An empty one gives a stand-in."""
    if 0 in shape:
        labels = np.arange(sample.rows) % 2 == 1
        scores = (np.zeros(sample.rows),) * len(sample.scores)
        if sample.ordering is not None:
            labels = sample.labels.reshape(-1, sample.rows)[-1]
        known = (), sample.rows, scores, sample.higher, RAISE, sample.names, labels
        return Sample(*known, ordering=sample.ordering)

    def one(operand: Operand) -> Array:
        if isinstance(operand, tuple):
            return operand[index[-1] % len(operand)]
        return np.broadcast_to(operand, (*shape, sample.rows))[index]  # type: ignore[no-any-return]

    optional = {key: getattr(sample, key) for key in ("weights", "label_mask", "score_mask")}
    return sample._replace(
        shape=(),
        scores=tuple(map(one, sample.scores)),
        labels=one(sample.labels),
        source=sample.described()._replace(columns=None),
        censoring=sample.censoring and sample.censoring.of_vector(index, shape),
        **{key: one(operand) for key, operand in optional.items() if operand is not None},  # type: ignore[arg-type]
    )


def vectors_of(sample: Sample) -> list[Sample]:
    """List the vectors of a batch, or the only one."""
    if not sample.shape:
        return [sample]
    return [vector_of(sample, index, sample.shape) for index in np.ndindex(sample.shape)]


def scores_as_read(sample: Sample) -> list[list[Values]]:
    """Return each marker's array, or the columns of its data frame."""
    markers = (sample.described().arguments[name] for name in sample.names[1:-1])
    return [marker if isinstance(marker, list) else [marker] for marker in markers]
