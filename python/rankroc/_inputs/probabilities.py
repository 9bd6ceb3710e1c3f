"""Labels with predicted probabilities."""

from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from rankroc._inputs.arrays import Values
from rankroc._inputs.errors import range_error
from rankroc._inputs.read_sample import with_markers
from rankroc._inputs.samples import Sample, reweighted
from rankroc._warnings import warn

ARGUMENTS = ("y_true", "y_prob", "sample_weight")
MOST_BINS = 1000
MOST_FALLING = 1 / 3  # Models that were fitted for each horizon apart may cross now and then.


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
    sample = sample._replace(source=source._replace(arguments=arguments))
    if sample.censoring is not None and sample.censoring.has_several_horizons:
        return _at_own_horizons(sample, markers)
    return with_markers(sample, markers)


def _at_own_horizons(sample: Sample, markers: list[Values | list[Values]]) -> Sample:
    """Match the risks' first axis with the horizons, where a marker would be crossed with them."""
    assert sample.censoring is not None
    horizons, shape = sample.censoring.horizon, sample.shape[1:]
    for name, marker in zip(sample.names[1:-1], markers, strict=True):
        own = marker.data.shape[:-1] if isinstance(marker, Values) else (len(marker),)
        if len(own) == len(shape) and own[:1] == (len(horizons),):
            continue
        if len(horizons) == 1:
            return with_markers(sample, markers)
        raise horizons_error(name, own, len(horizons))
    columns = sample.described().columns
    names = [] if columns is None else list(columns.names)
    if names != list(horizons) and set(names) == set(horizons):
        raise ValueError(
            f"the risks' columns are {names}, but the horizons are {list(horizons)}; "
            "put them in one order"
        )
    sample = with_markers(sample._replace(shape=shape), markers)
    _warn_of_falling_risks(sample)
    labels, weights = sample.labels, sample.weights
    assert weights is not None
    if weights.shape[1] > 1:  # Missing risks, or the caller's weights, differ by horizon.
        return reweighted(sample)
    censoring = sample.censoring
    assert censoring is not None
    censoring = censoring._replace(table=censoring.table[:, :, 0])
    return sample._replace(labels=labels[:, 0], weights=weights[:, 0], censoring=censoring)


def _warn_of_falling_risks(sample: Sample) -> None:
    """Catch chances of survival, or as many models as horizons, passed for the horizons' risks."""
    assert sample.censoring is not None
    horizons = sample.censoring.horizon
    order = sorted(range(len(horizons)), key=horizons.__getitem__)
    steps = [(a, b) for a, b in pairwise(order) if horizons[a] < horizons[b]]
    in_order = steps == list(pairwise(range(len(horizons))))
    for name, risks in zip(sample.names[1:-1], sample.scores, strict=True):
        if in_order and isinstance(risks, np.ndarray):
            falls = int(np.count_nonzero(risks[1:] < risks[:-1]))
        else:
            falls = sum(int(np.count_nonzero(risks[b] < risks[a])) for a, b in steps)
        if falls > MOST_FALLING * (count := len(steps) * risks[0].size):
            warn(
                f"{falls / count:.0%} of the risks in {name} fall from one horizon to the next, "
                "which a risk of the event by then cannot; for chances of survival pass 1 - those, "
                "and for several models an array of shape (horizons, models, subjects)"
            )


def horizons_error(name: str, shape: tuple[int, ...], count: int) -> ValueError:
    """Explain that a batch of risks of some shape does not match so many horizons."""
    held = f"a batch of shape {shape}" if shape else "one vector"
    return ValueError(
        f"{name} is {held}, but a risk belongs to one horizon and there are {count}; pass a column "
        f"for each horizon, or an array of shape ({count}, subjects) or ({count}, models, subjects)"
    )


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
