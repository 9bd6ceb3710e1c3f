"""Labels of several classes, with a column of scores for each."""

from collections.abc import Mapping, Set
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np

from rankroc._inputs.adapters import adopted
from rankroc._inputs.arrays import either, stable_order
from rankroc._inputs.frames import column_names, common_index
from rankroc._inputs.keys import class_codes, count_rows, read_group_keys
from rankroc._inputs.names import numbers_in, positions_in
from rankroc._inputs.options import choice
from rankroc._inputs.read_sample import NAMES, make_sample
from rankroc._inputs.samples import NAN_POLICIES, Sample, columns_of, missing_in_any
from rankroc._types import Array, Data, Direction

SAY_WHICH = "pass labels= with the class of each column, in column order"


class ManyClasses(NamedTuple):
    """The classes that occur, in column order, each with its complete rows and its column."""

    classes: list[Any]
    members: list[Array]
    columns: list[Array]
    sample: Sample  # Holds the weights and the direction. Its labels are a stand-in.
    n_omitted: int


def read_classes(
    y_true: Data,
    y_score: Data,
    labels: Data | None,
    weights: Data | None,
    direction: Direction,
    nan_policy: str,
    beside: Mapping[str, Data],
) -> ManyClasses:
    """Check the arguments of a multiclass analysis."""
    choice(nan_policy, "nan_policy", NAN_POLICIES)
    y_true, y_score = adopted(y_true, "y_true"), adopted(y_score, "y_score")
    n_rows = count_rows(y_true, "y_true")
    common_index(dict(zip(NAMES, (y_true, y_score, weights), strict=True)) | dict(beside))
    keys = read_group_keys(y_true, n_rows, "y_true")
    sample = make_sample(
        NAMES, (np.zeros(n_rows, bool), y_score), weights, None, direction, "raise", 0
    )
    if len(sample.shape) != 1 or sample.shape[0] < 2 or getattr(sample.weights, "ndim", 1) > 1:
        raise ValueError(
            "y_score needs a column for each class, and sample_weight one value per row"
        )
    left_out = missing = either(keys.mask, missing_in_any(sample))
    if sample.weights is not None:
        missing = either(missing, np.isnan(sample.weights)) & (sample.weights != 0)
        left_out = missing | (sample.weights == 0)
    omitted = 0 if missing is None else int(np.count_nonzero(missing))
    if omitted and nan_policy == "raise":
        raise ValueError(
            f"{omitted:,} rows have missing values; pass nan_policy='omit' to drop them"
        )
    _, labelled = class_codes(keys, slice(None) if keys.mask is None else ~keys.mask)
    frame = column_names(y_score, "y_score")
    names = None if frame is None else list(frame.names)
    by_column = _classes_by_column(labelled, labels, names, sample.shape[0])

    rows = ~left_out if left_out is not None and left_out.any() else slice(None)
    codes, present = class_codes(keys, rows)
    if len(present) < 2:
        raise ValueError(f"the rows in use have the classes {present}; an AUC needs two")
    column_of = {label: k for k, label in enumerate(by_column)}
    used, places = np.unique([column_of[label] for label in present], return_inverse=True)
    columns = columns_of(sample)
    codes = places[codes]
    order = np.arange(n_rows)[rows][stable_order(codes, len(used))]
    members = np.split(order, np.bincount(codes).cumsum()[:-1])
    return ManyClasses(
        [by_column[k] for k in used], members, [columns[k].data for k in used], sample, omitted
    )


def _classes_by_column(
    present: list[Any], labels: Data | None, names: list[Any] | None, width: int
) -> list[Any]:
    if isinstance(labels, Set | Mapping):
        raise TypeError(f"labels is a {type(labels).__name__}; {SAY_WHICH}, as a list")
    if labels is None:
        classes = _inferred_classes(present, names) if len(present) == width else present
    else:
        classes = labels.tolist() if hasattr(labels, "tolist") else list(labels)
    if not len(classes) == len(set(classes)) == width or not set(present) <= set(classes):
        raise ValueError(
            f"y_true has the classes {present[:20]}, but y_score has {width} columns"
            f"{'' if labels is None else f' for {classes[:20]}'}; "
            f"pass one column for each class, or {SAY_WHICH.removeprefix('pass ')}"
        )
    if labels is not None and names is not None:
        _refuse_contradiction(classes, names)
    return classes


def _refuse_contradiction(classes: list[Any], names: list[Any]) -> None:
    """Refuse labels that go against the column names, unless those only count the columns."""
    positions, numbers = positions_in(names, classes), numbers_in(names)
    if positions not in (None, list(range(len(names)))) and numbers != list(
        map(Decimal, range(len(names)))
    ):
        raise ValueError(
            f"labels is {classes[:20]}, but y_score has the columns {names[:20]}; leave labels "
            "out to go by the names, or pass an array to go by position"
        )


def _inferred_classes(present: list[Any], names: list[Any] | None) -> list[Any]:
    """Go by the column names, or else by the sorted classes where nothing speaks against that."""
    if names is not None and (positions := positions_in(names, present)) is not None:
        return [present[k] for k in positions]
    try:
        ascending = sorted(present)
    except TypeError:
        raise TypeError(f"the classes cannot be sorted; {SAY_WHICH}") from None
    if ascending != present:
        raise ValueError(
            f"the categories of y_true are in the order {present[:20]}, which is not sorted, so "
            f"the columns could follow either order; {SAY_WHICH}"
        )
    if names is not None:
        numbers = numbers_in(names)
        if numbers != sorted(numbers) if numbers else isinstance(present[0], str):
            raise ValueError(
                f"y_score's columns {names[:20]} do not name the classes {present[:20]}; "
                f"{SAY_WHICH}"
            )
    return ascending
