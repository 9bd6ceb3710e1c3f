"""Sample weights, and what they stand for."""

from typing import Any

import numpy as np

from rankroc._inputs.arrays import EXACT_INTEGERS, Values, keeps_subnormals
from rankroc._inputs.options import choice
from rankroc._inputs.samples import FREQUENCY, SAMPLING, UNTYPED, WEIGHT_TYPES, Sample, reweighted
from rankroc._inputs.scores import as_scores
from rankroc._types import Array

LEAST_WEIGHT = 1e-300  # The kernel refuses a class that weighs less in all.
WIDEST_RANGE = 1e80


@keeps_subnormals
def as_weights(values: Values, name: str) -> Array:
    """Return numbers that the kernel reads, with NaN for the missing. It checks their range."""
    if values.levels is not None:
        raise TypeError(f"{name} holds text or categories; pass numbers")
    data, mask, levels, *_ = as_scores(values, name)
    if levels is not None:
        data = np.asarray(levels, np.float64)[data]
    return data if mask is None else np.where(mask, np.nan, data.astype(np.float64))


def with_weight_type(sample: Sample, weight_type: Any) -> Sample:
    """Record what the weights stand for, if that is given."""
    if weight_type is None:
        return sample
    kind = WEIGHT_TYPES[choice(weight_type, "weight_type", WEIGHT_TYPES)]
    censoring = sample.censoring
    weights = (censoring or sample).weights
    if weights is None:
        raise ValueError("weight_type has no effect without sample_weight; leave it out")
    if censoring is None:
        return sample._replace(weight_type=kind)
    # Whatever the caller's weights are, W holds no counts.
    sample = sample._replace(weight_type=SAMPLING, censoring=censoring._replace(weight_type=kind))
    if kind != FREQUENCY:
        return sample
    if (weights % 1 > 0).any() or (np.nansum(weights, -1, np.float64) > EXACT_INTEGERS).any():
        raise weight_error(weights, sample.names[-1], True)
    return reweighted(sample)


def for_inference(sample: Sample, weight_type: Any = None) -> Sample:
    """Require that weights have a type, on which their variance depends."""
    if weight_type is not None:
        return with_weight_type(sample, weight_type)
    if sample.weights is not None and sample.weight_type == UNTYPED:
        raise ValueError(
            "inference with sample_weight needs weight_type beside it: 'frequency' if a weight "
            "counts identical subjects, 'sampling' if it reflects the chance of selection"
        )
    return sample


def require_narrow_range(weights: Array | None, name: str) -> None:
    """Refuse weights whose products and inverses would leave the range of a float.

    Inverse weights of censoring and the pairs of a concordance can rest on the lightest rows alone.
    """
    if weights is None or weights.dtype.kind != "f" or weights.itemsize < 8 or not weights.size:
        return
    # For a short vector, argmin and argmax are much quicker than min and max.
    if (
        weights.item(weights.argmin())
        > weights.item(weights.argmax()) / WIDEST_RANGE + LEAST_WEIGHT
    ):
        return
    heaviest = np.fmax.reduce(weights, -1, keepdims=True)
    floor = np.maximum(heaviest, LEAST_WEIGHT * WIDEST_RANGE) / WIDEST_RANGE
    light = (weights > 0) & (weights < np.where(floor < np.inf, floor, 0))
    if light.any():
        raise ValueError(
            f"{name} holds {weights[light][0]}, but for a Survival or a concordance each weight "
            f"must be at least {LEAST_WEIGHT} and {1 / WIDEST_RANGE:g} of the largest; "
            "scale the weights up, or set the negligible ones to 0"
        )


@keeps_subnormals
def weight_error(weights: Array, name: str, frequencies: bool) -> ValueError:
    """Explain why the kernel refused the weights."""
    bad = weights[(weights < 0) | np.isinf(weights)]
    if bad.size:
        return ValueError(f"{name} holds {bad[0]}; pass finite weights that are not negative")
    if frequencies and (bad := weights[weights % 1 > 0]).size:
        return ValueError(
            f"{name} holds {bad[0]}, but frequencies are whole numbers; "
            "pass counts, or weight_type='sampling'"
        )
    light = ((weights > 0) & (weights < np.float64(LEAST_WEIGHT))).any()
    if light and (np.nansum(weights / 1e290, -1) <= 1).all():
        return ValueError(
            f"{name} adds up to less than {LEAST_WEIGHT} in a class, where floating point loses "
            "its digits; pass larger weights"
        )
    limit = "2^53" if frequencies else "1e290"
    return ValueError(f"{name} adds up to more than {limit}; pass smaller weights")
