"""What must be known of all batches of a stream besides their tally."""

from typing import Any, NamedTuple

import numpy as np

from rankroc import _core
from rankroc._inputs.arrays import Values
from rankroc._inputs.labels import check_pos_label, label_error
from rankroc._inputs.options import choice
from rankroc._inputs.read_sample import NAMES, directions
from rankroc._inputs.samples import NAN_POLICIES, WEIGHT_TYPES
from rankroc._inputs.weights import weight_error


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
