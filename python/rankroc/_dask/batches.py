"""Runs an array function on each block of a Dask batch."""

import math
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import dask.array as da
import numpy as np

from rankroc._analyses.measures import auc
from rankroc._analyses.resampling import Streams, streams_from
from rankroc._dask.long_vector import auc_of_chunks
from rankroc._inputs.axes import axis_for, batch_shape, subjects_last
from rankroc._inputs.frames import column_names
from rankroc._inputs.values import Values, is_lazy, read_values
from rankroc._results.base import Result
from rankroc._types import Array, Data

# The arguments that share subjects, each set led by its labels.
FIRST = ("y_true", "y_score", "score_a", "score_b", "sample_weight")
SECOND = ("y_true_b", "score_b", "sample_weight_b")


def call(function: Callable[..., Any], arguments: Mapping[str, Any]) -> Any:
    """Return a Dask array, or a result object whose fields are Dask arrays."""
    second = SECOND if arguments.get("y_true_b") is not None else ()
    samples = [
        _arranged(
            {n: arguments[n] for n in names if arguments.get(n) is not None}, arguments["axis"]
        )
        for names in ([n for n in FIRST if n not in second], second)
        if names
    ]
    options = {k: v for k, v in arguments.items() if not any(k in sample for sample in samples)}
    if options["progress"]:
        raise ValueError(
            "progress has no effect on a lazy result; use Dask's progress bar to compute it"
        )
    # Dask already runs one task on each core.
    options.update(
        axis=-1, progress=False, workers=1 if options["workers"] is None else options["workers"]
    )
    template = _try_options(function, samples, options)
    if function is auc and all(array.ndim == 1 for array in samples[0].values()):
        return auc_of_chunks(samples[0], options)
    if getattr(template, "n_resamples", None):
        options["rng"] = streams_from(arguments["rng"])
    fields = {
        key: np.asarray(getattr(template, key)).dtype for key in getattr(template, "per_vector", ())
    }
    blocks = _map_vectors(function, samples, options, np.dtype(list(fields.items()) or float))
    return template._of(vars(template) | {key: blocks[key] for key in fields}) if fields else blocks


def _arranged(given: Mapping[str, Data], axis: int | None) -> dict[str, da.Array]:
    arrays = {name: Values(_as_dask(value, name)) for name, value in given.items()}
    return {
        name: values.data
        for name, values in subjects_last(
            arrays, axis_for(axis, *(v.data for v in arrays.values())), frames=False
        ).items()
    }


def _as_dask(value: Data, name: str) -> Any:
    if isinstance(value, da.Array):
        return value
    if is_lazy(value) or column_names(value, name) is not None:
        raise TypeError(
            f"{name} is a {type(value).__name__} in a call on Dask data; pass arrays, "
            "such as .to_dask_array(lengths=True) or .to_numpy()"
        )
    values = read_values(value, name)
    data = values.data
    if values.levels is not None and (name.startswith("y_true") or not values.ordered):
        data = np.fromiter([*values.levels, None], object)[data]
    return da.from_array(
        data if values.mask is None else np.ma.array(data, mask=values.mask), chunks=-1
    )


def _try_options(
    function: Callable[..., Any], samples: list[dict[str, da.Array]], options: Mapping[str, Any]
) -> Any:
    """Check shapes and options now. Return the result for a batch of no vectors."""
    for sample in samples:
        for name, array in sample.items():
            if any(map(math.isnan, array.shape)):
                raise ValueError(
                    f"{name} has chunks of unknown size; call {name}.compute_chunk_sizes()"
                )
        batch_shape({name: array.shape for name, array in sample.items()})
        if array.shape[-1] == 0:
            raise ValueError(f"{name} is empty; an AUC needs subjects of both classes")
    empty = {name: np.ones((0, 2)) for sample in samples for name in sample}
    seed = (
        {"rng": 0} if options.get("rng") is not None else {}
    )  # A caller's generator stays as it is.
    return function(**empty, **{**options, "pos_label": None, **seed})


def _map_vectors(
    function: Callable[..., Any],
    samples: list[dict[str, da.Array]],
    options: Mapping[str, Any],
    dtype: np.dtype[Any],
) -> da.Array:
    shape = np.broadcast_shapes(
        *(array.shape[:-1] for sample in samples for array in sample.values())
    )
    axes = tuple(range(len(shape)))
    names, operands = [], []
    for k, sample in enumerate(samples):
        for name, array in sample.items():
            names.append(name)
            operands += [_whole_vectors(array), (*axes[len(axes) + 1 - array.ndim :], -1 - k)]
    # Each vector's place on each axis, from which a block knows its random streams.
    for axis, length in zip(axes, shape, strict=True):
        operands += [da.arange(length, chunks=-1), (axis,)]
    task = partial(_run_block, function, names, options, shape, dtype)
    meta = np.empty((0,) * len(shape), dtype)
    return da.blockwise(task, axes, *operands, concatenate=True, meta=meta, token=function.__name__)


def _whole_vectors(array: da.Array) -> da.Array:
    if array.numblocks[-1] == 1:
        return array
    # Joining along the subjects would swell the blocks, so the other axes are cut finer.
    return array.rechunk((*["auto"] * (array.ndim - 1), -1))


def _run_block(
    function: Callable[..., Any],
    names: list[str],
    options: Mapping[str, Any],
    shape: tuple[int, ...],
    dtype: np.dtype[Any],
    *blocks: Array,
) -> Array:
    streams, places = options.get("rng"), blocks[len(names) :]
    if isinstance(streams, Streams) and shape:
        numbers = np.ravel_multi_index(np.ix_(*places), shape).ravel()
        options = {**options, "rng": Streams(streams.seed, numbers)}
    result = function(**dict(zip(names, blocks, strict=False)), **options)
    if not isinstance(result, Result):
        return np.asarray(result)
    packed = np.empty(tuple(map(len, places)), dtype)
    for key in result.per_vector:
        packed[key] = getattr(result, key)
    return packed
