"""From a caller's arguments to a Sample."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from rankroc import _core
from rankroc._inputs.adapters import adopted, read_values
from rankroc._inputs.arrays import Values, either, stack
from rankroc._inputs.axes import batch_shape, subjects_last
from rankroc._inputs.censoring import Censoring, inverse_weights
from rankroc._inputs.fast_path import plain_batch, plain_vectors
from rankroc._inputs.frames import (
    ColumnNames,
    column_names,
    common_index,
    read_columns,
    refuse_transposed,
)
from rankroc._inputs.labels import as_labels
from rankroc._inputs.names import are_in_other_places
from rankroc._inputs.options import choice, within_limit
from rankroc._inputs.ordering import OrderedOutcome
from rankroc._inputs.samples import (
    NAN_POLICIES,
    RAISE,
    SAMPLING,
    UNTYPED,
    Operand,
    Sample,
    Source,
    missing_scores,
)
from rankroc._inputs.scores import as_scores
from rankroc._inputs.survival import NOT_TAKEN, Survival, are_several, time_in_words
from rankroc._inputs.weights import as_weights, require_narrow_range, weight_error
from rankroc._types import Data

NAMES = ("y_true", "y_score", "sample_weight")
DIRECTIONS = ("higher", "lower")
# The defaults are recognised by identity, which spares a small call their checks.
HIGHER, REFUSE = "higher", "raise"
ALL_HIGHER = {2: (True,), 3: (True, True)}


def directions(direction: Any, markers: int) -> tuple[bool, ...]:
    """Return, per marker, whether higher scores point to the positive class."""
    if markers == 2 and isinstance(direction, tuple | list) and len(direction) == 2:
        return tuple(choice(word, "direction", DIRECTIONS) == "higher" for word in direction)
    return (choice(direction, "direction", DIRECTIONS) == "higher",) * markers


def make_sample(
    names: tuple[str, ...],
    data: tuple[Data, ...],
    weights: Data | None,
    pos_label: Any,
    direction: Any,
    nan_policy: Any,
    axis: int | None,
    beside: Mapping[str, Data] | None = None,
    censored: bool = False,
) -> Sample:
    """Check labels, one or two markers, and weights. `names` are theirs, in that order.

    Arguments `beside` them are only checked for a pandas index that disagrees. The labels may be a
    `Survival` only if `censored`, by which the caller promises to allow for `Sample.censoring`.
    """
    higher = ALL_HIGHER[len(data)] if direction is HIGHER else directions(direction, len(data) - 1)
    policy = RAISE
    if nan_policy is not REFUSE:
        policy = NAN_POLICIES[choice(nan_policy, "nan_policy", NAN_POLICIES)]
    arrays = data if weights is None else (*data, weights)
    if pos_label is None:
        rows = axis is None and _core.plain_rows(*arrays)
        plain = None if rows or axis is not None or beside else plain_vectors(arrays)
        if plain and (rows := _core.plain_rows(*plain)):
            data, weights = plain[: len(data)], None if weights is None else plain[-1]
        if rows:
            return Sample((), rows, data[1:], higher, policy, names, data[0], weights)
        if len(arrays) == 2 and (batch := plain_batch(data[0], data[1], axis)) is not None:
            return Sample(batch.shape[:1], batch.shape[1], (batch,), higher, policy, names, data[0])
    if isinstance(data[0], Survival):
        if not censored:
            raise TypeError(NOT_TAKEN)
        return at_horizons(
            beside_outcome(names, data, weights, pos_label, direction, nan_policy, axis, beside)
        )

    given = {name: adopted(value, name) for name, value in zip(names, arrays, strict=False)}
    refuse_transposed(given, axis)
    arguments, named = _read_arguments(given, axis)
    shape, rows = _measure(arguments)
    columns = result_names(named, shape)
    row_index = common_index({**given, **(beside or {})})
    labels, positive = as_labels(_stacked(arguments[names[0]]), pos_label, names[0])
    arguments[names[0]] = labels
    for name in names[1:-1]:
        arguments[name] = _checked_scores(arguments[name], name, columns)
    if weights is not None:
        weights = as_weights(_stacked(arguments[names[-1]]), names[-1])
        arguments[names[-1]] = Values(weights)
    source = Source(arguments, pos_label, columns, row_index)
    known = (shape, rows, (), higher, policy, names, labels.data, weights, labels.mask)
    sample = Sample(*known, positive_label=positive, source=source)
    return with_markers(sample, [arguments[name] for name in names[1:-1]])


def beside_outcome(
    names: tuple[str, ...],
    data: tuple[Data, ...],
    weights: Data | None,
    pos_label: Any,
    direction: Any,
    nan_policy: Any,
    axis: int | None,
    beside: Mapping[str, Data] | None = None,
) -> Sample:
    """As `make_sample` for a `Survival`, but with no true labels yet, and the caller's weights."""
    outcome = data[0]
    check_horizons(outcome, pos_label, names[0])
    index = outcome._row_index
    if index is not None:
        beside = _with_indexed({names[0]: outcome}, beside)
    arrays = np.zeros(len(outcome), bool), *data[1:]
    sample = make_sample(names, arrays, weights, None, direction, nan_policy, axis, beside)
    require_narrow_range(sample.weights, names[-1])
    if index is not None and sample.source is None:
        sample = sample._replace(source=sample.described()._replace(row_index=index))
    shape = (len(outcome._reaches),) * are_several(outcome._horizon) + sample.shape
    return sample._replace(shape=shape, censoring=Censoring(outcome, sample.weights, UNTYPED))


def _with_indexed(
    outcome: Mapping[str, Data], beside: Mapping[str, Data] | None
) -> dict[str, Data]:
    """Check an outcome's index against the design's, which plain scores would leave unread."""
    both = {**outcome, **(beside or {})}
    if beside:
        common_index(both)
    return both


def check_horizons(outcome: Survival, pos_label: Any, name: str) -> None:
    """Require horizons that somebody is followed beyond."""
    if not outcome._reaches:
        raise ValueError(
            f"{name} is a Survival with no horizon, and this needs one to tell cases from "
            "controls; pass Survival(time, event, horizon=...), or call rankroc.concordance"
        )
    if pos_label is not None:
        raise ValueError(
            "pos_label has no effect on a Survival; code the event of interest as 1 in its event"
        )
    if max(outcome._reaches) == outcome._timeline.times:
        horizon = outcome.horizon
        if are_several(horizon):
            horizon = horizon[outcome._reaches.index(outcome._timeline.times)]
        raise ValueError(
            f"nobody is followed beyond the horizon {time_in_words(horizon)}, since the last time "
            f"is {time_in_words(outcome.time.max())}; pass an earlier horizon"
        )


def at_horizons(sample: Sample) -> Sample:
    """Give a sample from `beside_outcome` its labels and its weights W."""
    assert sample.censoring is not None
    own, source = sample.weights, sample.source
    if own is not None and ((own < 0) | np.isinf(own)).any():
        raise weight_error(own, sample.names[-1], False)
    missing = missing_scores(sample)
    if missing is not None or own is not None:  # A message must speak of the caller's weights.
        source = sample.described()
    labels, weights, censoring = inverse_weights(sample.censoring, missing, len(sample.shape))
    return sample._replace(
        labels=labels,
        weights=weights,
        weight_type=SAMPLING if own is None else UNTYPED,
        source=source,
        censoring=censoring,
    )


def ordered_sample(
    names: tuple[str, ...],
    data: tuple[Data, ...],
    weights: Data | None,
    pos_label: Any,
    direction: Any,
    nan_policy: Any,
    axis: int | None,
    beside: Mapping[str, Data] | None = None,
) -> Sample:
    """As `make_sample`, with an `OrderedOutcome` for the labels."""
    if pos_label is not None:
        raise ValueError(
            "pos_label has no effect on a concordance, whose outcome has an order; leave it out"
        )
    outcome: OrderedOutcome = data[0]
    labels, ordering, indexed, _ = outcome
    first = labels if labels.ndim == 1 else labels[0]
    beside = _with_indexed(indexed, beside) if indexed else beside
    sample = make_sample(
        names, (first, *data[1:]), weights, None, direction, nan_policy, axis, beside
    )
    require_narrow_range(sample.weights, names[-1])
    if labels.ndim == 1:
        return sample._replace(ordering=ordering)
    return sample._replace(
        shape=(len(labels), *sample.shape),
        labels=labels.reshape(len(labels), *[1] * len(sample.shape), -1),
        source=sample.described(),
        ordering=ordering,
    )


def with_markers(sample: Sample, markers: list[Values | list[Values]]) -> Sample:
    """Set the scores, and the mask of rows that any marker lacks."""
    scores = [m.data if isinstance(m, Values) else tuple(c.data for c in m) for m in markers]
    return sample._replace(
        scores=tuple(scores), score_mask=_joint_mask(markers, sample.shape, sample.rows)
    )


def _measure(arguments: Mapping[str, Values | list[Values]]) -> tuple[tuple[int, ...], int]:
    """Return the batch's shape and the number of rows."""
    shapes = {name: _shape_of(values) for name, values in arguments.items()}
    shape = batch_shape(shapes)
    name, (*_, rows) = next(iter(shapes.items()))
    if rows == 0:
        raise ValueError(f"{name} is empty; pass subjects of both classes")
    within_limit(rows, name)
    return shape, rows


def _read_arguments(
    given: Mapping[str, Data], axis: int | None
) -> tuple[dict[str, Values | list[Values]], dict[str, ColumnNames]]:
    """Read each argument with its subjects last, and the column names of those that are frames."""
    label_name = next(iter(given))
    arrays: dict[str, Values] = {}
    tables: dict[str, Values | list[Values]] = {}
    named: dict[str, ColumnNames] = {}
    for name, value in given.items():
        columns = column_names(value, name)
        if columns is None:
            arrays[name] = read_values(value, name)
            continue
        table = read_columns(value, name)
        if len(columns.names) == 1 and (name == label_name or name.startswith("sample_weight")):
            arrays[name] = table[0] if isinstance(table, list) else Values(table.data[0])
        else:
            tables[name], named[name] = table, columns
    arranged = subjects_last(arrays, axis, frames=bool(tables)) if arrays else {}
    arguments = {name: tables[name] if name in tables else arranged[name] for name in given}
    return arguments, named


def result_names(named: Mapping[str, ColumnNames], shape: tuple[int, ...]) -> ColumnNames | None:
    """Choose the names of the widest frame of scores. Columns are matched by position."""
    if not named:
        return None
    name = max(named, key=lambda key: (len(named[key].names), key != "y_true"))
    if shape != (len(named[name].names),):
        raise ValueError(
            f"{name} is a data frame, so the batch must have one axis, not shape {shape}"
        )
    for other, columns in named.items():
        if (
            other != name
            and len(columns.names) > 1
            and are_in_other_places(named[name].names, columns.names)
        ):
            raise ValueError(
                f"{name} and {other} share column names in different places; put them in one order"
            )
    return named[name]


def _shape_of(values: Values | list[Values]) -> tuple[int, ...]:
    return values.data.shape if isinstance(values, Values) else (len(values), len(values[0].data))


def _stacked(values: Values | list[Values]) -> Values:
    if isinstance(values, Values):
        return values
    return stack([column if column.levels is None else _decoded(column) for column in values])


def _decoded(column: Values) -> Values:
    assert column.levels is not None
    return Values(np.fromiter([*column.levels, None], object)[column.data], column.mask)


def _checked_scores(
    values: Values | list[Values], name: str, columns: ColumnNames | None
) -> Values | list[Values]:
    if isinstance(values, Values):
        return as_scores(values, name)
    assert columns is not None
    if len(values) != len(columns.names):  # One column, beside a wider frame.
        return as_scores(values[0], name)
    return [
        as_scores(column, f"column {key!r} of {name}")
        for key, column in zip(columns.names, values, strict=True)
    ]


def _joint_mask(
    markers: list[Values | list[Values]], shape: tuple[int, ...], rows: int
) -> Operand | None:
    whole = None
    for marker in markers:
        if isinstance(marker, Values):
            whole = either(whole, marker.mask)
    tables = [m for m in markers if isinstance(m, list) and any(c.mask is not None for c in m)]
    if not tables:
        return whole
    masks = list(np.broadcast_to(False if whole is None else whole, (*shape[-1:], rows)))
    for table in tables:
        masks = [m if c.mask is None else m | c.mask for m, c in zip(masks, table, strict=True)]
    return tuple(masks)
