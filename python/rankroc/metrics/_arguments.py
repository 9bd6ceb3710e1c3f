"""Reads arguments by scikit-learn's rules, which differ from the rest of rankroc's."""

from itertools import combinations
from numbers import Real
from typing import Any, Literal, NamedTuple

import numpy as np

from rankroc import _core
from rankroc._inputs.adapters import adopted, is_instance, is_opaque, is_sparse, read_values
from rankroc._inputs.arrays import factorize, may_be_rounded
from rankroc._inputs.frames import (
    column_names,
    indexes_of,
    is_default_index,
    is_reordering,
    misaligned,
)
from rankroc._inputs.names import are_in_other_places, positions_in
from rankroc._inputs.options import within_limit
from rankroc._inputs.read_sample import NAMES, make_sample
from rankroc._inputs.samples import Sample
from rankroc._types import Array, Data
from rankroc.metrics._signals import invalid_parameter

AVERAGES = ("macro", "micro", "samples", "weighted", None)


class Target(NamedTuple):
    """Labels and their sorted classes. If `coded`, the values are positions among those."""

    kind: Literal["binary", "multiclass", "multilabel"]
    values: Array
    classes: list[Any]
    coded: bool = False

    def equals(self, label: Any) -> Array:
        """Mark the entries that have a label."""
        if label not in self.classes:
            return np.zeros(self.values.shape, bool)
        place = self.classes.index(label)
        return self.values == (place if self.coded else self.classes[place])  # type: ignore[no-any-return]


def check_choice(name: str, value: Any, allowed: tuple[str | None, ...]) -> None:
    """Require one of a few words."""
    if not (value is None or isinstance(value, str)) or value not in allowed:
        raise invalid_parameter(name, value, f"one of {allowed}")


def check_flag(name: str, value: Any) -> None:
    """Require True or False."""
    if not isinstance(value, bool | np.bool_):
        raise invalid_parameter(name, value, "True or False")


def check_pos_label(value: Any, optional: bool) -> None:
    """Require a single label."""
    if not (optional if value is None else isinstance(value, int | str | Real | np.bool_)):
        raise invalid_parameter("pos_label", value, "a number, a string or a bool")


def check_alignment(y_true: Data, y_score: Data, sample_weight: Data) -> None:
    """Refuse inputs with the same row keys, or the same column names, in different orders."""
    if type(y_true) is type(y_score) is np.ndarray:
        return
    first, second = column_names(y_true, NAMES[0]), column_names(y_score, NAMES[1])
    if first and second and are_in_other_places(first.names, second.names):
        raise ValueError("y_true and y_score name their columns in different orders; reorder one")
    indexes = indexes_of(dict(zip(NAMES, (y_true, y_score, sample_weight), strict=True)))
    for (name_a, a), (name_b, b) in combinations(indexes.items(), 2):
        if not (a.equals(b) or is_default_index(a) or is_default_index(b)) and is_reordering(a, b):
            raise misaligned(name_a, name_b)


def check_columns(y_score: Data, classes: list[Any]) -> None:
    """Refuse a data frame whose columns name the classes in another order."""
    columns = column_names(y_score, "y_score")
    positions = columns and positions_in(columns.names, classes)
    if positions and positions != sorted(positions):
        raise ValueError(
            f"y_score's columns name the classes in another order than {classes}; reorder them"
        )


def as_array(value: Data, name: str) -> Array:
    """Convert as numpy would, refusing masked entries."""
    if type(value) is np.ndarray and value.ndim:
        return value
    if (plain := _core.plain_list(value)) is not None:
        return plain
    if is_sparse(value):
        raise invalid_parameter(name, "sparse", f"{name}.toarray()")
    value = adopted(value, name)
    if (
        np.isscalar(value)
        or is_opaque(value)
        or not (hasattr(value, "__len__") or hasattr(value, "__array__"))
    ):
        raise invalid_parameter(name, value, "an array")
    if np.ma.is_masked(value):
        raise ValueError(f"{name} has masked entries; drop those rows first")
    if is_instance(value, "pandas", "DataFrame") and np.asarray(value.iloc[:1]).dtype == object:
        return np.column_stack([as_array(column, name) for _, column in value.items()])
    array = np.asarray(value.values if is_instance(value, "pandas", "Series") else value)
    if array.ndim == 0:
        raise ValueError(f"{name} is of type {type(value).__name__}; pass an array")
    return array


def as_column(array: Array, name: str) -> Array:
    """Require one value per row."""
    if array.ndim == 2 and array.shape[1] == 1:
        return array[:, 0]
    if array.ndim != 1:
        hint = f"; of class probabilities, pass {name}[:, 1]" * (array.shape[1:] == (2,))
        raise ValueError(f"{name} has shape {array.shape}, but must have one value per row{hint}")
    return array


def as_numbers(value: Data, name: str, text_error: type[Exception] = ValueError) -> Array:
    """Require finite real numbers."""
    array = as_array(value, name)
    kind = array.dtype.kind
    if kind in "mM" and not np.isnat(array).any():
        return array.astype(np.int64)
    if kind == "O":
        if text_error is TypeError and any(isinstance(item, str) for item in array.flat):
            raise TypeError(f"{name} holds text; pass real numbers")
        floats = as_numbers(array.astype(np.float64), name)
        return array if may_be_rounded(floats.ravel(), array.ravel()) else floats
    if kind not in "biuf":
        raise (ValueError if kind == "c" else text_error)(
            f"{name} has dtype {array.dtype}; pass real numbers"
        )
    if kind == "f" and np.count_nonzero(np.isfinite(array)) < array.size:
        raise ValueError(f"{name} holds NaN or infinity; drop those rows first")
    return array


def as_weights(value: Data, rows: int) -> Array | None:
    """Require one weight per row, not all zero."""
    if value is None:
        return None
    weights = as_column(as_numbers(value, "sample_weight"), "sample_weight")
    check_rows(rows, len(weights), "sample_weight")
    if weights.min() < 0:
        raise ValueError(f"sample_weight holds {weights.min()}; pass weights that are not negative")
    return weights


def check_rows(expected: int, actual: int, name: str) -> None:
    """Require as many rows as there are labels."""
    if actual != expected:
        raise ValueError(f"y_true has {expected} rows but {name} has {actual}; pass one per row")


def read_target(y_true: Data) -> Target:
    """Tell two classes from several, and from a matrix of indicators."""
    if is_instance(y_true, "pandas", "Series") and y_true.dtype == "str":
        return _text_target(read_values(y_true, "y_true"))
    labels = as_array(y_true, "y_true")
    if labels.size == 0:
        raise ValueError("y_true is empty; pass at least one row")
    within_limit(len(labels), "y_true")
    kind = labels.dtype.kind
    if kind == "S" or isinstance(labels.flat[0], bytes):
        raise TypeError("y_true holds bytes; pass strings or integers")
    if kind in "OUT":
        if not isinstance(labels.flat[0], str):
            raise ValueError("y_true has dtype object but is not text; convert it to integers")
        return _text_target(factorize(read_values(as_column(labels, "y_true"), "y_true"), "y_true"))
    classes = _numeric_classes(labels)
    if labels.ndim == 2 and labels.shape[1] > 1 and len(classes) <= 2:
        return Target("multilabel", labels, classes)
    return Target(
        "binary" if len(classes) <= 2 else "multiclass", as_column(labels, "y_true"), classes
    )


def _text_target(values: Any) -> Target:
    if values.mask is not None or not len(values.data):
        raise ValueError("y_true is empty or has missing labels; drop those rows first")
    classes = sorted(values.levels)
    place = {label: k for k, label in enumerate(classes)}
    codes = np.array([place[label] for label in values.levels])[values.data]
    return Target("binary" if len(classes) <= 2 else "multiclass", codes, classes, coded=True)


def _numeric_classes(labels: Array) -> list[Any]:
    kind = labels.dtype.kind
    if kind == "b":
        count = np.count_nonzero(labels)
        return [False] * bool(count < labels.size) + [True] * bool(count)
    if kind not in "iuf":
        raise ValueError(f"y_true has dtype {labels.dtype}; pass integers or strings")
    low, high = labels.min().item(), labels.max().item()
    if low == high:
        classes = [low]
    elif (kind != "f" and high - low == 1) or np.count_nonzero(
        (labels == low) | (labels == high)
    ) == labels.size:
        classes = [low, high]
    else:
        classes = np.unique(labels).tolist()
    if kind == "f" and not all(float(label).is_integer() for label in classes):
        raise ValueError(
            "y_true holds NaN, infinity or fractions; pass class labels first and scores second"
        )
    return classes


def sample_of(positive: Array, scores: Array, weights: Array | None) -> Sample:
    """Hand over checked arrays, with the subjects on the first axis."""
    if weights is not None and not np.count_nonzero(weights):
        raise ValueError("sample_weight is zero everywhere; pass some weight")
    axis = None if scores.ndim == 1 else 0
    return make_sample(NAMES, (positive, scores), weights, None, "higher", "raise", axis)
