"""Points of one curve: at given thresholds or rates, and the best ones."""

import math
from typing import Any, NamedTuple

import numpy as np

from rankroc import _core
from rankroc._analyses.curves.sorted_marker import SortedMarker
from rankroc._inputs.arrays import is_missing
from rankroc._inputs.options import choice, flag, number, only_one, proportion, rates
from rankroc._inputs.thresholds import count_reaching, missing_thresholds, read_thresholds
from rankroc._kernel import calls
from rankroc._results.points import OperatingPoints, points_from
from rankroc._statistics.confusion import check_beta
from rankroc._types import Array
from rankroc._warnings import warn

F_SCORES = "f1", "fbeta"
SAME_SHARE = 1e-12  # By how much rounding may leave a predictive value short.


def points_at(
    marker: SortedMarker, coordinates: dict[str, Any], prevalence: float | None, interpolate: bool
) -> OperatingPoints:
    """Look up points by the one coordinate that is not None."""
    name, value = only_one(coordinates)
    if not flag(interpolate, "interpolate") and name == "threshold":
        raise ValueError("interpolate has no effect with threshold=; leave it out")
    given = read_thresholds(value) if name == "threshold" else rates(value, name)
    shape = given.shape
    if marker.is_undefined:
        return describe(marker, np.full((*shape, 2), np.nan), np.full(shape, np.nan), prevalence)
    if name == "threshold":
        _refuse_missing(marker, given.reshape(-1))
        places = count_reaching(marker.distinct, given.reshape(-1), marker.higher).reshape(shape)
        return describe(marker, marker.points[places], given, prevalence, places)
    if name in ("ppv", "npv"):
        return _at_predictive_value(marker, name, given, prevalence)
    along = int(name == "sensitivity")
    called = given if along else 1 - given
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


def _at_predictive_value(
    marker: SortedMarker, name: str, wanted: Array, prevalence: float | None
) -> OperatingPoints:
    """Find the most sensitive points with at least some PPVs, or the most specific for NPVs."""
    # An NPV is the PPV of the curve walked from its other end, with the classes exchanged.
    points = marker.points if name == "ppv" else (marker.points[-1] - marker.points)[::-1, ::-1]
    wrong, right = points.T
    weight = 1.0  # Of a wrong call, beside a right one.
    if prevalence is not None:
        share = proportion(prevalence, "prevalence")
        odds = share / (1 - share) if name == "ppv" else (1 - share) / share
        weight = float(right[-1]) / float(wrong[-1]) / odds
    with np.errstate(invalid="ignore"):
        values = right / (right + weight * wrong)
    best_from_end = np.maximum.accumulate(np.nan_to_num(values[::-1], copy=False, nan=-1))
    last = len(points) - 1 - np.searchsorted(best_from_end, wanted.ravel() * (1 - SAME_SHARE))
    unmet = last < 0
    places = np.searchsorted(right, right[last])  # As many right calls, and the fewest wrong.
    if name == "npv":
        places = len(points) - 1 - places
    amounts, thresholds = marker.points[places], marker.thresholds[places]
    if unmet.any():
        warn(
            f"no threshold has {name} {wanted.ravel()[unmet].min():g} or more (the greatest is "
            f"{best_from_end[-1]:.4g}), so that point is NaN"
        )
        amounts = np.where(unmet[:, None], np.nan, amounts)
        thresholds[unmet] = np.nan
    shape = wanted.shape
    amounts, thresholds = amounts.reshape(*shape, 2), thresholds.reshape(shape)
    return describe(marker, amounts, thresholds, prevalence, places.reshape(shape))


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


def borders(marker: SortedMarker, places: Array | int) -> Array | None:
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
    return points_from(
        amounts,
        amounts / [m, m, n, n],
        thresholds,
        prevalence,
        prevalence=m / (m + n) if prevalence is None else prevalence,
        direction=marker.direction,
        _borders=None if places is None else borders(marker, places),
    )


class Criterion(NamedTuple):
    """What makes a threshold the best."""

    name: str
    prevalence: float | None
    kernel: _core.Criterion
    costs: tuple[float, float]  # Of a false positive and of a miss, as the kernel has them.
    beta: float | None


def read_criterion(
    criterion: str, cost: float, prevalence: float | None, beta: float | None
) -> Criterion:
    """Check the options of `Roc.best`."""
    check_beta(choice(criterion, "criterion", ("youden", "topleft", "accuracy", *F_SCORES)), beta)
    if not 0 < number(cost, "cost") < math.inf:
        raise ValueError(f"cost is {cost!r}; pass the positive cost of a miss, in false positives")
    if criterion in F_SCORES and cost != 1:
        raise ValueError(f"cost has no effect on {criterion!r}; pass 'fbeta' with beta= instead")
    if beta is not None:  # 1 / F - 1 is in proportion to (FP + beta^2 FN) / TP.
        cost = float(beta) ** 2
    share = 0.5 if prevalence is None else proportion(prevalence, "prevalence")
    scale = 2.0 ** -math.frexp(max(1.0, cost))[1]  # Exact, so ties stay ties.
    costs = (1 - share) * scale, float(cost) * scale * share
    kernel = _core.Criterion(
        false_positive_cost=costs[0],
        miss_cost=costs[1],
        of_rates=criterion in ("youden", "topleft") or prevalence is not None,
        squared=criterion == "topleft",
        per_true_positive=criterion in F_SCORES,
    )
    return Criterion(criterion, prevalence, kernel, costs, None if beta is None else float(beta))


def best_points(marker: SortedMarker, criterion: Criterion) -> OperatingPoints:
    """Describe every optimum."""
    best = np.array(
        [0] if marker.is_undefined else calls.best_points(marker.points, criterion.kernel)
    )
    return describe(
        marker, marker.points[best], marker.thresholds[best], criterion.prevalence, best
    )
