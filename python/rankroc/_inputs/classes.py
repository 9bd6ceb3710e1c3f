"""Labels of several classes, with a column of scores for each."""

from typing import Any, NamedTuple

import numpy as np

from rankroc._inputs.frames import column_names, common_index
from rankroc._inputs.keys import class_codes, read_group_keys
from rankroc._inputs.options import choice
from rankroc._inputs.prepare import NAMES, make_sample
from rankroc._inputs.sample import NAN_POLICIES, columns_of, missing_in_any
from rankroc._inputs.values import either
from rankroc._types import Array, Data


class ManyClasses(NamedTuple):
    """The complete rows. `codes` are positions in `classes`, which are in column order."""

    classes: list[Any]
    codes: Array
    columns: list[Array]
    weights: Array | None
    n_omitted: int


def read_classes(
    y_true: Data, y_score: Data, labels: Data | None, weights: Data | None, nan_policy: str
) -> ManyClasses:
    """Check the arguments of a multiclass analysis."""
    choice(nan_policy, "nan_policy", NAN_POLICIES)
    if not hasattr(y_true, "__len__"):
        raise TypeError(f"y_true is of type {type(y_true).__name__}; pass one label per subject")
    common_index(dict(zip(NAMES, (y_true, y_score, weights), strict=True)))
    keys = read_group_keys(y_true, len(y_true), "y_true")
    sample = make_sample(
        NAMES, (np.zeros(len(y_true), bool), y_score), weights, None, "higher", "raise", 0
    )
    if len(sample.shape) != 1 or sample.shape[0] < 2 or getattr(sample.weights, "ndim", 1) > 1:
        raise ValueError(
            "y_score needs a column for each class, and sample_weight one value per row"
        )
    absent = either(keys.mask, missing_in_any(sample))
    if sample.weights is not None:
        absent = either(absent, np.isnan(sample.weights))
    omitted = 0 if absent is None else int(np.count_nonzero(absent))
    if omitted and nan_policy == "raise":
        raise ValueError(
            f"{omitted:,} rows have missing values; pass nan_policy='omit' to drop them"
        )
    rows = ~absent if absent is not None and omitted else slice(None)

    codes, present = class_codes(keys, rows)
    classes = _classes_by_column(present, labels, column_names(y_score, "y_score"), sample.shape[0])
    places = np.array([classes.index(label) for label in present])
    columns = [column.data[rows] for column in columns_of(sample)]
    return ManyClasses(
        classes,
        places[codes],
        columns,
        None if sample.weights is None else sample.weights[rows],
        omitted,
    )


def _as_text(label: Any) -> str:
    """Spell a label as a column name would, though a missing label has made the others floats."""
    return str(label).removesuffix(".0")


def _classes_by_column(
    present: list[Any], labels: Data | None, frame: Any, width: int
) -> list[Any]:
    by_text = {_as_text(label): label for label in present}
    if labels is not None:
        classes = labels.tolist() if hasattr(labels, "tolist") else list(labels)
    elif frame is not None and set(frame.names) == set(present):
        classes = list(frame.names)
    elif frame is not None and set(map(_as_text, frame.names)) == set(by_text):
        classes = [by_text[_as_text(name)] for name in frame.names]
    else:
        try:
            classes = sorted(present)
        except TypeError:
            raise TypeError("the classes cannot be sorted; pass labels= in column order") from None
    if len(classes) != width or len(present) != width or set(classes) != set(present):
        raise ValueError(
            f"y_true has the classes {present[:20]}, but y_score has {width} columns"
            f"{'' if labels is None else f' for {classes[:20]}'}; pass one column for each class"
        )
    return classes
