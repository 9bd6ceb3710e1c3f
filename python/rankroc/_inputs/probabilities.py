"""Labels with predicted probabilities."""

from functools import partial
from typing import Any

import numpy as np

from rankroc._inputs.arrays import Values
from rankroc._inputs.errors import range_error
from rankroc._inputs.read_sample import with_markers
from rankroc._inputs.samples import Sample

ARGUMENTS = ("y_true", "y_prob", "sample_weight")
MOST_BINS = 1000


def as_probabilities(sample: Sample) -> Sample:
    """Take the scores of a sample that was read with ARGUMENTS for the numbers that they are."""
    if sample.source is None:
        return sample
    given = sample.source.arguments["y_prob"]
    numbers = (
        _as_probabilities(given)
        if isinstance(given, Values)
        else list(map(_as_probabilities, given))
    )
    source = sample.source._replace(arguments={**sample.source.arguments, "y_prob": numbers})
    return with_markers(sample._replace(source=source), [numbers])


def with_probabilities(sample: Sample, purpose: str) -> Sample:
    """Require that each marker holds probabilities, and give it them as native numbers."""
    source, names = sample.described(), sample.names[1:-1]
    markers: list[Values | list[Values]] = []
    for name, higher in zip(names, sample.higher, strict=True):
        check = partial(checked_probabilities, name=name, higher=higher, purpose=purpose)
        given = source.arguments[name]
        markers.append(check(given) if isinstance(given, Values) else list(map(check, given)))
    arguments = {**source.arguments, **dict(zip(names, markers, strict=True))}
    return with_markers(sample._replace(source=source._replace(arguments=arguments)), markers)


def checked_probabilities(values: Values, name: str, higher: bool, purpose: str) -> Values:
    """Return scores as native numbers, if they can be probabilities of the positive class."""
    if not higher:
        raise ValueError(
            f"{purpose} needs probabilities of the positive class, so direction='lower' has no "
            "meaning; pass 1 - probability, or the other class as pos_label"
        )
    numbers = _as_probabilities(values, name)
    plainly_in_range = not numbers.data.size or 0 <= numbers.data.min() <= numbers.data.max() <= 1
    if not plainly_in_range and (error := range_error(numbers, name)):
        raise error
    return numbers


def read_cuts(bin_edges: Any, sample: Sample) -> list[float]:
    """Return the edges that lie between bins, as precise as the probabilities are."""
    try:
        edges = np.asarray(bin_edges, np.float64)
    except (TypeError, ValueError):
        raise TypeError("bin_edges must hold numbers, such as [0.05, 0.1, 0.2]") from None
    if edges.ndim != 1 or not edges.size:
        raise ValueError(
            "bin_edges must be a list of risks, such as [0.05, 0.1, 0.2]; "
            "for a number of bins pass n_bins"
        )
    if np.isnan(edges).any():
        raise ValueError("bin_edges has a missing value; pass only risks from 0 to 1")
    if (bad := edges[(edges < 0) | (edges > 1)]).size:
        raise ValueError(f"bin_edges holds {bad[0]}; pass risks from 0 to 1, not percentages")
    if (edges[1:] <= edges[:-1]).any():
        raise ValueError("bin_edges must increase; sort them, and give each once")
    cuts = edges[(edges > 0) & (edges < 1)]
    if len(cuts) >= MOST_BINS:
        raise ValueError(f"bin_edges makes {len(cuts) + 1:,} bins; pass at most {MOST_BINS:,}")
    # In single precision 0.7 is below the edge 0.7, and would fall in the bin before.
    risks = sample.scores[0]
    dtype = np.result_type(*{x.dtype for x in risks}) if isinstance(risks, tuple) else risks.dtype
    rounded = cuts.astype(dtype) if dtype.kind == "f" and dtype.itemsize < 8 else cuts
    return [float(cut) for cut in np.where(rounded > 0, rounded, cuts)]


def _as_probabilities(values: Values, name: str = "y_prob") -> Values:
    """Undo the ranks that stand in for decimals and fractions."""
    if values.ordered:
        raise TypeError(f"{name} holds categories; pass probabilities")
    if values.levels is None:
        return values
    return Values(np.asarray(values.levels, np.float64)[values.data], values.mask)
