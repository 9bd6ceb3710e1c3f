"""Reading a stream's batches, each into a tally and a census."""

from contextlib import suppress

import numpy as np

from rankroc import _core
from rankroc._analyses.streams.census import NOBODY, Census, Options
from rankroc._analyses.streams.tally import EMPTY, Tally
from rankroc._inputs.adapters import adopted, from_torch, is_instance
from rankroc._inputs.read_sample import HIGHER, NAMES, REFUSE, make_sample
from rankroc._inputs.samples import SAMPLING, one_vector
from rankroc._inputs.survival import Survival
from rankroc._inputs.weights import with_weight_type
from rankroc._kernel import calls
from rankroc._kernel.execution import Execution
from rankroc._types import Array, Data

BFLOAT16_EPSILON = 2.0**-7
CLOSED = _core.inbox()
CLOSED.close()


def read_batch(
    labels: Data,
    scores: Data,
    weights: Data | None,
    options: Options,
    execution: Execution,
    earlier: Census = NOBODY,
) -> tuple[Tally, Census]:
    """Check a batch, which may be empty or lack a class, and copy its rows.

    It is read faster if `earlier` batches have shown both labels.
    """
    epsilon = None
    if type(labels) is not np.ndarray or labels.ndim != 1:
        if isinstance(labels, Survival):
            raise TypeError(
                "y_true is a Survival, whose weights for censoring need all subjects at once; "
                "pass the whole outcome to auc or roc"
            )
        labels, _ = _unwrapped(labels, NAMES[0])
    if type(scores) is not np.ndarray or scores.ndim != 1:
        scores, epsilon = _unwrapped(scores, NAMES[1])
    if weights is not None:
        weights, _ = _unwrapped(weights, NAMES[2])
    if _is_empty(labels) and _is_empty(scores) and (weights is None or _is_empty(weights)):
        return EMPTY, NOBODY
    pos_label, _, weight_type, nan_policy = options
    if weight_type is not None and weights is None:
        raise ValueError(
            f"weight_type is {weight_type!r}, but this batch came without sample_weight; "
            "pass weights with every batch, or leave out weight_type"
        )
    classes = None if pos_label is None else _known_classes(labels, earlier)
    if classes is not None:
        labels, pos_label = classes, None
    policy = REFUSE if nan_policy == REFUSE else "omit"
    sample = make_sample(NAMES, (labels, scores), weights, pos_label, HIGHER, policy, None)
    if weight_type is not None:
        sample = with_weight_type(sample, weight_type)
    read = None
    if sample.shape or sample.source is not None:
        sample, read = one_vector(sample)
    positive, kept, weights, n_positives, n_omitted, weight, first, second = calls.kept_rows(
        sample, execution
    )
    negative_label = None if first < 0 else sample.labels.item(first)
    positive_label = None if second < 0 else sample.labels.item(second)
    if classes is not None:
        negative_label = None if first < 0 else earlier.negative_label
        positive_label = None if second < 0 else earlier.positive_label
    categories = None
    if read is not None:
        names = sample.described().arguments[NAMES[0]].levels  # type: ignore[union-attr]
        if names is not None:
            negative_label = None if first < 0 else names[negative_label]  # type: ignore[index]
            positive_label = None if second < 0 else names[positive_label]  # type: ignore[index]
        epsilon = epsilon or read.epsilon
        if read.ranked:  # Ranks mean nothing beside those of another batch.
            kept = np.asarray(read.levels)[kept]
        elif read.levels is not None:
            categories = list(read.levels)
    census = Census(
        len(positive),
        n_positives,
        n_omitted,
        None if weights is None else weight,
        negative_label,
        positive_label,
        categories,
        epsilon,
    )
    if sample.weight_type == SAMPLING:
        return Tally(positive, kept, None, weights), census
    return Tally(positive, kept, weights, None), census


def _known_classes(labels: Data, earlier: Census) -> Array | None:
    """Return which rows are positive, or None unless each plainly has one of the earlier labels."""
    negative, positive = earlier.negative_label, earlier.positive_label
    if type(positive) not in (str, int) or type(negative) is not type(positive):
        return None
    if type(labels) is np.ndarray:
        if labels.dtype.kind in ("U" if type(positive) is str else "iu"):
            classes: Array = labels == positive
            return classes if np.array_equal(labels != negative, classes) else None
        labels = labels.tolist() if labels.dtype == object else None
    if type(labels) in (list, tuple):
        with suppress(KeyError, TypeError):  # Another label, or one that cannot be hashed.
            return np.frombuffer(bytes(map({negative: 0, positive: 1}.__getitem__, labels)), bool)
    return None


def read_inbox(inbox: _core.Inbox) -> tuple[Tally, Census]:
    """Copy the rows that an inbox has so far."""
    rows = inbox.rows()
    if rows is None:
        return EMPTY, NOBODY
    positive, scores, n_positives, bfloat16 = rows
    n_rows = len(positive)
    labels = 0 if n_positives < n_rows else None, 1 if n_positives else None
    epsilon = BFLOAT16_EPSILON if bfloat16 else None
    return Tally(positive, scores), Census(n_rows, n_positives, 0, None, *labels, None, epsilon)


def inbox_for(census: Census, options: Options) -> _core.Inbox:
    """Return an inbox, which is closed unless any batch that it would take fits the stream."""
    standard = options.pos_label in (None, 1) and census.negative_label in (None, 0)
    if standard and options.weight_type is None and census.categories is None:
        return _core.inbox()
    return CLOSED


def _unwrapped(value: Data, name: str) -> tuple[Data, float | None]:
    """Turn a tensor or an (n, 1) array into a vector, which the quick checks accept."""
    epsilon = None
    if type(value) is not np.ndarray:
        if not is_instance(value, "torch", "Tensor"):
            return adopted(value, name), None
        values = from_torch(value, name)
        value, epsilon = values.data, values.epsilon
    if value.ndim < 2:
        return value, epsilon
    if value.shape[1:] != (1,):
        raise ValueError(
            f"{name} has shape {value.shape}, but a stream takes one vector; pass {name}[:, 1] of "
            f"two classes' columns, or {name}.reshape(-1) if each entry is a subject"
        )
    return value[:, 0], epsilon


def _is_empty(value: Data) -> bool:
    if hasattr(value, "shape"):
        return bool(value.shape) and value.shape[0] == 0
    return hasattr(value, "__len__") and len(value) == 0
