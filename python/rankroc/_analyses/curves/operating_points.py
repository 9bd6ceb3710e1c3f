"""Points of one curve: at given thresholds or rates, and the best ones."""

import math
from typing import Any, NamedTuple

import numpy as np

from rankroc import _core
from rankroc._analyses.curves.sorted_marker import SortedMarker
from rankroc._inputs.arrays import is_missing
from rankroc._inputs.options import choice, flag, number, proportion, rates
from rankroc._inputs.thresholds import count_reaching, missing_thresholds, read_thresholds
from rankroc._kernel import calls
from rankroc._results.points import OperatingPoints
from rankroc._statistics.confusion import MEASURES
from rankroc._types import Array


def points_at(
    marker: SortedMarker,
    threshold: Any,
    sensitivity: Any,
    specificity: Any,
    prevalence: float | None,
    interpolate: bool,
) -> OperatingPoints:
    """Look up points by one of three coordinates."""
    given = [value for value in (threshold, sensitivity, specificity) if value is not None]
    if len(given) != 1:
        raise ValueError("pass exactly one of threshold=, sensitivity= and specificity=")
    if not flag(interpolate, "interpolate") and threshold is not None:
        raise ValueError("interpolate has no effect with threshold=; leave it out")
    if threshold is not None:
        given[0] = read_thresholds(threshold)
    shape = np.shape(given[0])
    if marker.is_undefined:
        return describe(marker, np.full((*shape, 2), np.nan), np.full(shape, np.nan), prevalence)
    if threshold is not None:
        thresholds = given[0].reshape(-1)
        _refuse_missing(marker, thresholds)
        places = count_reaching(marker.distinct, thresholds, marker.higher)
        places = places.reshape(shape)
        return describe(marker, marker.points[places], given[0], prevalence, places)
    along = int(specificity is None)
    called = rates(sensitivity, "sensitivity") if along else 1 - rates(specificity, "specificity")
    other_rate, attained, exact = calls.points_at(
        marker.points, bool(along), called.ravel().tolist()
    )
    amounts, thresholds = marker.points[attained].astype(float), marker.thresholds[attained]
    if interpolate:
        between = ~exact
        amounts[between, along] = called.ravel()[between] * marker.points[-1, along]
        amounts[between, 1 - along] = other_rate[between] * marker.points[-1, 1 - along]
        thresholds[between] = np.nan
    amounts, thresholds = amounts.reshape(*shape, 2), thresholds.reshape(shape)
    return describe(marker, amounts, thresholds, prevalence, attained.reshape(shape))


def _refuse_missing(marker: SortedMarker, thresholds: Array) -> None:
    """Refuse NaN and None, except at the head of the curve's own thresholds."""
    missing = missing_thresholds(thresholds)
    if len(thresholds) > 1 and is_missing(marker.thresholds[0]):
        missing[0] = False
    if missing.any():
        raise ValueError(
            "threshold is missing (NaN or None); an interpolated point has none, so pass "
            "interpolate=False to find a real threshold"
        )


def borders(marker: SortedMarker, places: Array) -> Array | None:
    """Return the scores on either side of some points, from which their thresholds are printed."""
    data = marker.distinct.data
    if marker.distinct.levels is not None or marker.distinct.epsilon is not None or not len(data):
        return None
    return data.take(np.add.outer(places, [-1, 0]), mode="clip")


def describe(
    marker: SortedMarker,
    called: Array,
    thresholds: Array,
    prevalence: float | None,
    places: Array | None = None,
) -> OperatingPoints:
    """Work out every measure from the negatives and positives called, on the last axis."""
    prevalence = None if prevalence is None else proportion(prevalence, "prevalence")
    called = called.astype(np.int64 if called.dtype.kind == "u" else float)
    n, m = marker.points[-1].tolist()
    amounts = np.stack([called[..., 1], m - called[..., 1], called[..., 0], n - called[..., 0]], -1)
    shares = amounts / [m, m, n, n]
    fields = {
        key: ratio.at_prevalence(prevalence).of(amounts, shares) for key, ratio in MEASURES.items()
    }
    fields.update(
        zip(("tp", "fn", "fp", "tn"), np.moveaxis(amounts, -1, 0), strict=True),
        threshold=thresholds,
    )
    values = {key: value if value.ndim else value.item() for key, value in fields.items()}
    return OperatingPoints._of(
        values
        | {
            "prevalence": m / (m + n) if prevalence is None else prevalence,
            "direction": marker.direction,
            "_borders": None if places is None else borders(marker, places),
        }
    )


class Criterion(NamedTuple):
    """What makes a threshold the best."""

    name: str
    prevalence: float | None
    kernel: _core.Criterion
    costs: tuple[float, float]  # Of a false positive and of a miss, as the kernel has them.


def read_criterion(criterion: str, cost: float, prevalence: float | None) -> Criterion:
    """Check the options of `Roc.best`."""
    choice(criterion, "criterion", ("youden", "topleft", "accuracy"))
    if not 0 < number(cost, "cost") < math.inf:
        raise ValueError(f"cost is {cost!r}; pass the positive cost of a miss, in false positives")
    share = 0.5 if prevalence is None else proportion(prevalence, "prevalence")
    scale = 2.0 ** -math.frexp(max(1.0, cost))[1]  # Exact, so ties stay ties.
    of_rates = criterion != "accuracy" or prevalence is not None
    costs = (1 - share) * scale, float(cost) * scale * share
    kernel = _core.Criterion(
        false_positive_cost=costs[0],
        miss_cost=costs[1],
        of_rates=of_rates,
        squared=criterion == "topleft",
    )
    return Criterion(criterion, prevalence, kernel, costs)


def best_points(marker: SortedMarker, criterion: Criterion) -> OperatingPoints:
    """Describe every optimum."""
    best = np.array(
        [0] if marker.is_undefined else calls.best_points(marker.points, criterion.kernel)
    )
    return describe(
        marker, marker.points[best], marker.thresholds[best], criterion.prevalence, best
    )
