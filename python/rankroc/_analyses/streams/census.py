"""Reading one batch, and what must be known of all batches besides their tally."""

from typing import Any, NamedTuple

import numpy as np

from rankroc import _core
from rankroc._analyses.streams.tally import EMPTY, Tally
from rankroc._inputs.adapters import adopted, is_instance, read_values
from rankroc._inputs.arrays import Values
from rankroc._inputs.axes import only_column
from rankroc._inputs.labels import check_pos_label, label_error
from rankroc._inputs.options import choice
from rankroc._inputs.read_sample import HIGHER, NAMES, REFUSE, directions, make_sample
from rankroc._inputs.samples import NAN_POLICIES, SAMPLING, WEIGHT_TYPES, one_vector
from rankroc._inputs.survival import Survival
from rankroc._inputs.weights import weight_error, with_weight_type
from rankroc._kernel import calls
from rankroc._kernel.execution import Execution
from rankroc._types import Data


class Options(NamedTuple):
    """What all batches of a stream share."""

    pos_label: Any
    direction: str
    weight_type: str | None
    nan_policy: str


def read_options(pos_label: Any, direction: Any, weight_type: Any, nan_policy: Any) -> Options:
    """Check the options before there are data."""
    check_pos_label(pos_label)
    directions(direction, 1)
    if weight_type is not None:
        choice(weight_type, "weight_type", WEIGHT_TYPES)
    choice(nan_policy, "nan_policy", NAN_POLICIES)
    return Options(pos_label, direction, weight_type, nan_policy)


@_core.record
class Census(NamedTuple):
    """The totals of some batches, and the kind of their labels and scores."""

    n_rows: int = 0  # Those in use.
    n_positives: int = 0
    n_omitted: int = 0
    weight: float | None = None  # The sum of the weights, if any were given.
    negative_label: Any = None  # Each is None until a row has had it.
    positive_label: Any = None
    categories: list[Any] | None = None  # Of ordered categorical scores, which are kept as codes.
    epsilon: float | None = None  # As in Values.


NOBODY = Census()
BFLOAT16_EPSILON = 2.0**-7
CLOSED = _core.inbox()
CLOSED.close()


def read_batch(
    labels: Data, scores: Data, weights: Data | None, options: Options, execution: Execution
) -> tuple[Tally, Census]:
    """Check a batch, which may be empty or lack a class, and copy its rows."""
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
    if type(value) is not np.ndarray and not is_instance(value, "torch", "Tensor"):
        return adopted(value, name), None
    values = read_values(value, name)
    if values.data.shape[1:] == (1,):
        values = only_column(values)
    return values.data, values.epsilon


def _is_empty(value: Data) -> bool:
    if hasattr(value, "shape"):
        return bool(value.shape) and value.shape[0] == 0
    return hasattr(value, "__len__") and len(value) == 0


def combined(a: Census, b: Census, options: Options) -> Census:
    """Add two censuses, or refuse batches that cannot be parts of one data set."""
    negative = b.negative_label if a.negative_label is None else a.negative_label
    positive = b.positive_label if a.positive_label is None else a.positive_label
    if b.negative_label is not None and b.negative_label != negative:
        raise _label_error([negative, b.negative_label, positive], options)
    if a.n_rows and b.n_rows and a.categories != b.categories:
        raise ValueError(
            f"y_score has {_kind(b)} here, but had {_kind(a)}; pass numbers in every batch, "
            "or one list of ordered categories"
        )
    weight = None
    if a.weight is not None or b.weight is not None:
        weight = (a.weight or 0.0) + (b.weight or 0.0)
        frequencies = options.weight_type == "frequency"
        if weight > (2**53 if frequencies else 1e290):
            raise weight_error(np.empty(0), NAMES[2], frequencies)
    scale = a if a.n_rows else b
    return Census(
        a.n_rows + b.n_rows,
        a.n_positives + b.n_positives,
        a.n_omitted + b.n_omitted,
        weight,
        negative,
        positive,
        scale.categories,
        scale.epsilon if scale.epsilon == b.epsilon or not b.n_rows else None,
    )


def _kind(census: Census) -> str:
    return "numbers" if census.categories is None else f"the categories {census.categories!r:.80}"


def _label_error(labels: list[Any], options: Options) -> ValueError:
    seen = [label for label in labels if label is not None]
    if options.pos_label is None and len(seen) == 2:  # 0 and -1, where 1 is positive.
        seen.append(1)
    return label_error(Values(np.arange(len(seen)), None, seen), options.pos_label, NAMES[0])


def is_undefined(census: Census, options: Options) -> bool:
    """Whether a missing value makes every result NaN. Data that lack a class are refused."""
    if census.negative_label is None or census.positive_label is None:
        if census.negative_label is census.positive_label and not census.n_omitted:
            raise ValueError("there are no rows yet; pass batches with both classes to update()")
        raise _label_error([census.negative_label, census.positive_label], options)
    if census.n_omitted and options.nan_policy == "propagate":
        return True
    if not 0 < census.n_positives < census.n_rows:
        raise ValueError("only one class is left once missing or weightless rows are dropped")
    return False
