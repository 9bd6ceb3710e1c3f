"""Runs an array function on each block of a Dask batch."""

import math
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import dask.array as da
import numpy as np
from dask.delayed import Delayed

from rankroc._analyses.curves.roc import roc
from rankroc._analyses.fields import design_fields
from rankroc._dask.long_inference import infer_from_sums, is_long, needs_only_sums
from rankroc._dask.long_vector import auc_of_chunks, curve_of_chunks, inference_on_chunks
from rankroc._dask.ordered_outcomes import is_concordance, with_outcome_kept
from rankroc._dask.outcomes import WithOutcomes, add_axis_of_horizons, take_outcomes
from rankroc._dask.packing import pack, packed_type, unpacked
from rankroc._design.cohorts import Cohort
from rankroc._design.design import DesignKeys, keep_design
from rankroc._design.linking import linked
from rankroc._inference.bootstrap import streams_from
from rankroc._inputs.adapters import adopted, is_instance, is_lazy, read_values
from rankroc._inputs.arrays import Values, factorize
from rankroc._inputs.axes import axis_for, batch_shape, subjects_last
from rankroc._inputs.frames import column_names, common_index, refuse_transposed
from rankroc._inputs.labels import distinct_labels, label_error
from rankroc._inputs.samples import RAISE, Sample
from rankroc._inputs.scores import as_scores
from rankroc._inputs.survival import Survival
from rankroc._inputs.weights import as_weights
from rankroc._results.base import Result, VectorResult
from rankroc._statistics.definitions import AUC
from rankroc._types import Array, Data

# The arguments that share subjects, each set led by its labels.
FIRST = ("y_true", "y_score", "y_prob", "score_a", "score_b", "sample_weight")
SECOND = ("y_true_b", "score_b", "sample_weight_b")
KEYS = ("cluster", "strata", "folds", "cluster_b", "strata_b", "folds_b")


# By argument: the categories or precision of scores, which a Dask array cannot carry.
Scales = dict[str, Values]


class _OnScales:
    """A function that gives its arguments back their categories, exact numbers or precision."""

    def __init__(self, function: Callable[..., Any], scales: Scales) -> None:
        self._function, self._scales, self.__name__ = function, scales, function.__name__

    def __call__(self, **arguments: Any) -> Any:
        for name, scale in self._scales.items():
            data, mask, *_ = read_values(arguments[name], name)
            arguments[name] = scale._replace(
                data=data.astype(scale.data.dtype, copy=False), mask=mask
            )
        return self._function(**arguments)


def lazily(function: Callable[..., Any], arguments: Mapping[str, Any]) -> Any:
    """Return a Dask array, or a result object whose fields are Dask arrays."""
    if is_concordance(arguments):
        function, arguments = with_outcome_kept(function, arguments)
    second = SECOND if arguments.get("y_true_b") is not None else ()
    scales: Scales = {}
    given = [
        [n for n in names if arguments.get(n) is not None]
        for names in ([n for n in FIRST if n not in second], second)
        if names
    ]
    outcomes, arguments = take_outcomes(arguments, given)
    samples = [
        _arranged({n: arguments[n] for n in names}, arguments["axis"], scales) for names in given
    ]
    options = {k: v for k, v in arguments.items() if not any(k in sample for sample in samples)}
    design = _read_keys(options, samples, arguments)
    bare_auc = "method" not in options and isinstance(options.get("statistic"), AUC)
    if outcomes:
        of_risks = getattr(options.get("statistic"), "needs_probabilities", "y_prob" in arguments)
        add_axis_of_horizons(samples, outcomes, of_risks)
        function, bare_auc = WithOutcomes(function, outcomes), False
        design["horizon"] = next(iter(outcomes.values())).horizon
    if "smooth" in options and options["smooth"] is None:  # As for a batch, even for one vector.
        options["smooth"] = False
    options.update(_execution_options(options), axis=-1)
    name = function.__name__
    function = _OnScales(function, scales) if scales and not bare_auc else function
    template = _try_options(function, samples, options)
    if bare_auc and all(array.ndim == 1 for array in samples[0].values()):
        return auc_of_chunks(samples[0], options)
    if getattr(template, "n_resamples", None):
        options["rng"] = streams_from(arguments["rng"], len(samples))
    if not isinstance(template, VectorResult):
        return _map_vectors(function, samples, options, np.dtype(float))
    single = all(array.ndim == 1 for sample in samples for array in sample.values())
    dtype = packed_type(template, single, bool(design.get("n_clusters")))
    if single and not design and needs_only_sums(name, options, template) and is_long(samples[0]):
        infer = partial(infer_from_sums, name, options, dtype)
        return unpacked(template, inference_on_chunks(samples[0], options, infer, dtype), design)
    return unpacked(template, _map_vectors(function, samples, options, dtype), design)


def lazy_curve(data: dict[str, Data], keys: dict[str, Data], options: dict[str, Any]) -> Delayed:
    """Return the curve of one vector, from the tallies of its chunks."""
    if isinstance(data["y_true"], Survival):
        keys = {"a Survival": data["y_true"]}
    for key, value in keys.items():
        if value is not None:
            raise ValueError(
                f"{key} needs the rows, which the curve of a Dask array does not keep; "
                "pass arrays in memory, such as y_score.compute()"
            )
    scales: Scales = {}
    arrays = _arranged({name: x for name, x in data.items() if x is not None}, None, scales)
    options = options | _execution_options(options)
    if shape := _checked_shape(arrays):
        raise ValueError(
            f"y_score is a batch of shape {shape}, but this takes one vector; pass one at a time"
        )
    weights = [1, 1] if "sample_weight" in arrays else None
    tried: dict[str, Any] = options | {"pos_label": None, "sample_weight": weights}
    roc([0, 1], [0, 1], **tried)  # Wrong options are refused now.
    return curve_of_chunks(arrays, options, scales.get("y_score"))


def _execution_options(options: Mapping[str, Any]) -> dict[str, Any]:
    if options["progress"]:
        raise ValueError(
            "progress has no effect on a lazy result; use Dask's progress bar to compute it"
        )
    # Dask already runs one task on each core.
    return {"progress": False, "workers": 1 if options["workers"] is None else options["workers"]}


def _read_keys(
    options: dict[str, Any], samples: list[dict[str, da.Array]], arguments: Mapping[str, Any]
) -> dict[str, object]:
    """Bring the keys of a design into memory, since every task needs all. Return their counts."""
    if all(options.get(key) is None for key in KEYS):
        return {}
    cohorts, kept = [], []
    for sample, names in zip(samples, (KEYS[:3], KEYS[3:]), strict=False):
        given = {
            key: options[key].compute() if is_lazy(options[key]) else options[key] for key in names
        }
        common_index({name: arguments[name] for name in sample} | given)
        rows = next(iter(sample.values())).shape[-1]
        stand_in = Sample((1,), rows, (np.empty(0),), (True,), RAISE, (), np.empty(0))
        kept.append(keep_design(DesignKeys(*given.values()), stand_in)[0])
        cohorts.append(Cohort(stand_in))
        options.update(zip(names, kept[-1], strict=True))
    blocks = linked(cohorts, kept)
    for first, *_ in blocks:
        if first.design.stratified:
            first.design.checked_units()
    counts = design_fields(blocks)
    return {key: counts[key] for key in ("n_clusters", "n_strata", "n_folds")}


def _arranged(given: Mapping[str, Data], axis: int | None, scales: Scales) -> dict[str, da.Array]:
    common_index(given)
    refuse_transposed(given, axis)
    arrays = {name: _as_dask(adopted(value, name), name, scales) for name, value in given.items()}
    for name, array in arrays.items():
        if any(map(math.isnan, array.shape)):
            raise ValueError(
                f"{name} has chunks of unknown size; call {name}.compute_chunk_sizes()"
            )
    values = {name: Values(array) for name, array in arrays.items()}
    arranged = subjects_last(values, axis_for(axis, *arrays.values()), frames=False)
    return {name: values.data for name, values in arranged.items()}


def _as_dask(value: Data, name: str, scales: Scales) -> Any:
    if is_lazy(value) and is_instance(value, "xarray", "DataArray"):
        return value.data
    if isinstance(value, da.Array):
        return value
    if is_lazy(value) or column_names(value, name) is not None:
        raise TypeError(
            f"{name} is a {type(value).__name__} in a call on Dask data; pass arrays, "
            "such as .to_dask_array(lengths=True) or .to_numpy()"
        )
    values = read_values(value, name)
    if name.startswith("sample_weight"):
        values = Values(as_weights(values, name))
    elif not name.startswith("y_true"):
        values = as_scores(values, name)
        if values.levels is not None or values.epsilon is not None:
            scales[name] = values._replace(data=np.empty(0, values.data.dtype), mask=None)
    elif values.levels is not None:
        values = Values(np.fromiter([*values.levels, None], object)[values.data], values.mask)
    return da.from_array(
        values.data if values.mask is None else np.ma.array(values.data, mask=values.mask),
        chunks=-1,
    )


def _checked_shape(sample: Mapping[str, da.Array]) -> tuple[int, ...]:
    """Return the shape of the batch."""
    shape = batch_shape({name: array.shape for name, array in sample.items()})
    name, labels = next(iter(sample.items()))
    if labels.shape[-1] == 0:
        raise ValueError(f"{name} is empty; pass subjects of both classes")
    return shape


def _try_options(
    function: Callable[..., Any], samples: list[dict[str, da.Array]], options: Mapping[str, Any]
) -> Any:
    """Check shapes and options now. Return the result for a batch of no vectors."""
    for sample in samples:
        _checked_shape(sample)
    empty = {name: np.ones((0, 2)) for sample in samples for name in sample}
    # A caller's generator must stay as it is.
    seed = {"rng": 0} if options.get("rng") is not None else {}
    keys = {key: [0, not key.startswith("strata")] for key in KEYS if options.get(key) is not None}
    return function(**empty, **{**options, "pos_label": None, **seed, **keys})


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
    # Each vector's place on each axis, from which a block knows its shape.
    for axis, length in zip(axes, shape, strict=True):
        operands += [da.arange(length, chunks=-1), (axis,)]
    # A block sees only its own labels, so each also gets those of the first.
    labels = {
        name: array
        for name, array in (next(iter(sample.items())) for sample in samples)
        if array.ndim > 1
    }
    for array in labels.values():
        first = array.blocks[(0,) * array.ndim].map_blocks(
            _two_labels, chunks=(2,), drop_axis=range(array.ndim - 1), meta=np.empty(0, object)
        )
        operands += [first, (-len(operands),)]
    shared = [name for name, array in labels.items() if array.size == array.shape[-1]]
    task = partial(_run_block, function, names, list(labels), shared, options, shape, dtype)
    meta = np.empty((0,) * len(shape), dtype)
    return da.blockwise(
        task, axes, *operands, concatenate=True, meta=meta, token=function.__name__.lstrip("_")
    )


def _two_labels(block: Array) -> Array:
    """Return a block's first two distinct labels, padded with None."""
    values = read_values(block, "y_true")
    labels = distinct_labels(
        values if values.data.dtype.kind in "biuf" else factorize(values, "y_true")
    )
    return np.fromiter([*labels, None, None][:2], object)


def _whole_vectors(array: da.Array) -> da.Array:
    if array.numblocks[-1] == 1:
        return array
    # Joining along the subjects would swell the blocks, so the other axes are cut finer.
    return array.rechunk((*["auto"] * (array.ndim - 1), -1))


def _run_block(
    function: Callable[..., Any],
    names: list[str],
    checked: list[str],
    shared: list[str],
    options: Mapping[str, Any],
    shape: tuple[int, ...],
    dtype: np.dtype[Any],
    *blocks: Array,
) -> Array:
    places = blocks[len(names) : len(names) + len(shape)]
    arrays = dict(zip(names, blocks, strict=False))
    for name, known in zip(checked, blocks[len(names) + len(shape) :], strict=True):
        labels = list(
            dict.fromkeys(x for x in (*known, *_two_labels(arrays[name])) if x is not None)
        )
        if len(labels) > 2:
            raise label_error(
                Values(np.arange(len(labels)), None, labels), options["pos_label"], name
            )
        if name not in shared:  # A block of one vector must not be taken for shared labels.
            full = (*map(len, places), arrays[name].shape[-1])
            mask = np.ma.getmask(arrays[name])
            spread = np.broadcast_to(np.ma.getdata(arrays[name]), full)
            arrays[name] = (
                spread
                if mask is np.ma.nomask
                else np.ma.array(spread, mask=np.broadcast_to(mask, full))
            )
    result = function(**arrays, **options)
    if not isinstance(result, Result):
        return np.asarray(result)
    packed = np.empty(tuple(map(len, places)), dtype)
    pack(result, packed)
    return packed
