"""Finds the axis of subjects, and broadcasts the others."""

from collections.abc import Mapping

import numpy as np

from rankroc._inputs.arrays import Values
from rankroc._inputs.options import integer
from rankroc._types import Data


def subjects_last(
    arguments: Mapping[str, Values], axis: int | None, frames: bool
) -> dict[str, Values]:
    """Move the subjects to the last axis. The first argument is the labels."""
    label_name = next(iter(arguments))
    if axis is not None:
        axis = integer(axis, "axis")
    if frames:
        if axis not in (None, 0, -2):
            raise ValueError(
                f"axis is {axis}, but a data frame's subjects are its rows; leave axis out"
            )
        axis = 0
    arranged = {}
    for name, values in arguments.items():
        shape = values.data.shape
        column = len(shape) == 2 and shape[1] == 1
        arranged[name] = (
            only_column(values)
            if column and (name == label_name or axis not in (0, -2))
            else values
        )
    ndim = max(values.data.ndim for values in arranged.values())
    if axis is None:
        _refuse_if_misleading(arranged, label_name)
        return arranged
    limit = max(values.data.ndim for values in arguments.values())
    if not -limit <= axis < limit and not frames:
        raise ValueError(
            f"axis is {axis}, but the inputs have {limit} axes; pass the axis of subjects"
        )
    return {
        name: values if values.data.ndim == 1 else _move(values, axis, ndim)
        for name, values in arranged.items()
    }


def axis_for(axis: int | None, *values: Data) -> int | None:
    """Drop an `axis` that is meant for another sample, if this one's inputs are all vectors."""
    return axis if axis is None or any(map(_is_batch, values)) else None


def _is_batch(value: Data) -> bool:
    if not isinstance(value, list | tuple):
        return len(getattr(value, "shape", ())) > 1
    return bool(value) and (
        isinstance(value[0], list | tuple) or bool(getattr(value[0], "shape", ()))
    )


def only_column(values: Values) -> Values:
    """Make an (n, 1) column a vector."""
    mask = None if values.mask is None else values.mask[:, 0]
    return values._replace(data=values.data[:, 0], mask=mask)


def _move(values: Values, axis: int, ndim: int) -> Values:
    leading = (None,) * (ndim - values.data.ndim)
    order = [k for k in range(ndim) if k != axis % ndim] + [axis % ndim]
    mask = None if values.mask is None else values.mask[leading].transpose(order)
    return values._replace(data=values.data[leading].transpose(order), mask=mask)


def _refuse_if_misleading(arguments: Mapping[str, Values], label_name: str) -> None:
    labels = arguments[label_name].data
    if labels.ndim > 1:
        raise ValueError(
            f"{label_name} has shape {labels.shape}; pass axis= to say where the subjects lie"
        )
    rows = len(labels)
    for name, values in arguments.items():
        shape = values.data.shape
        if shape.count(rows) > 1:
            raise ValueError(
                f"{name} has shape {shape}, with two axes as long as the {rows} labels; "
                "pass axis= to say which one holds the subjects"
            )
        if shape[-1] != rows and rows in shape:
            remedy = f"pass axis={shape.index(rows)} if the subjects lie along that axis"
            if shape == (rows, 2):
                remedy = f"if these are class probabilities, pass {name}[:, 1]; otherwise {remedy}"
            raise ValueError(f"{name} has shape {shape} beside {rows} labels; {remedy}")


def batch_shape(shapes: Mapping[str, tuple[int, ...]]) -> tuple[int, ...]:
    """Check the lengths, which are last, and broadcast the rest. The first is the labels'."""
    (label_name, label_shape), *others = shapes.items()
    for name, shape in others:
        if shape[-1] != label_shape[-1]:
            raise ValueError(
                f"{label_name} has {label_shape[-1]} subjects but {name} has {shape[-1]}; "
                "pass one value per subject"
            )
    batches = {shape[:-1] for shape in shapes.values()} - {()}
    if len(batches) < 2:
        return batches.pop() if batches else ()
    try:
        return np.broadcast_shapes(*batches)
    except ValueError:
        listed = " and ".join(f"{name} has {shape[:-1]}" for name, shape in shapes.items())
        raise ValueError(f"the axes other than the subjects' do not broadcast: {listed}") from None
