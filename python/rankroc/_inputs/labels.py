"""Labels in a type that the kernel reads, and what to say when they are not two classes."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from rankroc._inputs.arrays import Values, blocks, factorize, is_missing
from rankroc._types import Array

MOST_LISTED = 6


def check_pos_label(pos_label: Any) -> None:
    """Refuse anything but None or one label."""
    if pos_label is not None and (np.ndim(pos_label) != 0 or is_missing(pos_label)):
        raise ValueError(f"pos_label is {pos_label!r}; pass the one label of the positive class")


def as_labels(values: Values, pos_label: Any, name: str) -> tuple[Values, Array | None]:
    """Return numeric labels and, unless it is 1, the positive one as an array of their type."""
    check_pos_label(pos_label)
    dtype = values.data.dtype
    if values.levels is None and (dtype.kind not in "biuf" or dtype.itemsize > 8):
        values = _two_strings(values) or factorize(values, name)
    if values.levels is None:
        return values, None if pos_label is None else _as_number(values, pos_label, name)
    levels = list(values.levels)
    if pos_label is None and not (_is_standard(levels) or _is_standard(distinct_labels(values))):
        raise label_error(values, pos_label, name)
    wanted = 1 if pos_label is None else pos_label
    # An absent label gets a code that no row has, which leaves one class or too many.
    code = levels.index(wanted) if wanted in levels else len(levels)
    if code > np.iinfo(values.data.dtype).max:
        raise label_error(values, pos_label, name)
    return values, np.array([code], values.data.dtype)


def _two_strings(values: Values) -> Values | None:
    """Encode text with two values by two comparisons, many times faster than hashing."""
    data = values.data
    if data.dtype.kind not in "US" or data.size == 0:
        return None
    differs = data != data.flat[0]
    other = data.flat[differs.argmax()]
    if not np.array_equal(data == other, differs):
        return None
    return Values(differs.view(np.uint8), values.mask, [data.flat[0].item(), other.item()])


def _as_number(values: Values, pos_label: Any, name: str) -> Array:
    try:
        with np.errstate(all="ignore"):
            positive = np.array([pos_label], values.data.dtype)
            if positive[0] == pos_label:
                return positive
    except (TypeError, ValueError, OverflowError):
        pass
    if not distinct_labels(values):  # A stream's batch of missing labels may be of any type.
        return np.ones(1, values.data.dtype)
    raise label_error(values, pos_label, name)


def _is_standard(distinct: Sequence[Any]) -> bool:
    return all(x in (0, 1) for x in distinct) or all(x in (-1, 1) for x in distinct)


def distinct_labels(values: Values) -> list[Any]:
    """List the labels that occur, stopping once there are too many to show."""
    distinct: set[Any] = set()
    for block in blocks(values.data.size):
        part = values.data[block] if values.data.ndim == 1 else values.data.flat[block]
        unseen = part == part
        if values.mask is not None:
            unseen &= ~values.mask.flat[block]
        for label in distinct:
            unseen &= part != label
        distinct.update(np.unique(part[unseen]).tolist())
        if len(distinct) > MOST_LISTED:
            break
    codes = sorted(distinct)[: MOST_LISTED + 1]
    return codes if values.levels is None else [values.levels[code] for code in codes]


def label_error(values: Values, pos_label: Any, name: str) -> ValueError:
    """Explain why the labels are not a positive and a negative class."""
    distinct = distinct_labels(values)
    listed = ", ".join(map(repr, distinct[:MOST_LISTED])) + (
        ", ..." if len(distinct) > MOST_LISTED else ""
    )
    if len(distinct) > 2:
        swapped = len(distinct) > MOST_LISTED and values.data.dtype.kind == "f"
        return ValueError(
            f"{name} has more than two values: {listed}; "
            + ("labels come first and scores second" if swapped else "recode them as two classes")
        )
    if not distinct:
        return ValueError(f"every label in {name} is missing; both classes are needed")
    if pos_label is not None and pos_label not in distinct:
        return ValueError(
            f"pos_label={pos_label!r} is not in {name}, which has {listed}; pass one of those"
        )
    if len(distinct) == 1 and (pos_label is not None or _is_standard(distinct)):
        return ValueError(f"{name} has only one class, {listed}; both classes are needed")
    if len(distinct) == 1:
        return ValueError(
            f"{name} has only one class here, {listed}; pass both classes, and pos_label="
        )
    return ValueError(
        f"{name} has the values {listed}; pass pos_label= to say which one is positive"
    )
