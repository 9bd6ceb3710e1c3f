"""Points of one curve: at given thresholds or rates, the best ones, and how those will perform."""

import math
from typing import TYPE_CHECKING, Any

import numpy as np

from rankroc import _core
from rankroc._analyses.setting import setting_of
from rankroc._inference.bootstrap import Plan, alone, draws_for, widened
from rankroc._inputs.arrays import is_missing
from rankroc._inputs.options import choice, flag, number, proportion, rates
from rankroc._inputs.thresholds import count_reaching, missing_thresholds, read_thresholds
from rankroc._kernel import calls
from rankroc._kernel.execution import Execution
from rankroc._results.estimates import Estimate
from rankroc._results.points import Band, BestThreshold, OperatingPoints
from rankroc._statistics.confusion import MEASURES
from rankroc._types import Array
from rankroc._warnings import ONE_MEMBER, warn_where

if TYPE_CHECKING:
    from rankroc._analyses.curves.roc import Roc


def points_at(
    curve: "Roc",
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
    if math.isnan(curve.auc):
        return _describe(curve, np.full((*shape, 2), np.nan), np.full(shape, np.nan), prevalence)
    if threshold is not None:
        thresholds = given[0].reshape(-1)
        _refuse_missing(curve, thresholds)
        places = count_reaching(curve._distinct, thresholds, curve.direction == "higher")
        places = places.reshape(shape)
        return _describe(curve, curve._points[places], given[0], prevalence, places)
    along = int(specificity is None)
    called = rates(sensitivity, "sensitivity") if along else 1 - rates(specificity, "specificity")
    at = calls.points_at(curve._points, bool(along), called.ravel().tolist())
    attained = at.attained
    amounts, thresholds = curve._points[attained].astype(float), curve.thresholds[attained]
    if interpolate:
        between = ~at.exact
        amounts[between, along] = called.ravel()[between] * curve._points[-1, along]
        amounts[between, 1 - along] = at.other_rate[between] * curve._points[-1, 1 - along]
        thresholds[between] = np.nan
    amounts, thresholds = amounts.reshape(*shape, 2), thresholds.reshape(shape)
    return _describe(curve, amounts, thresholds, prevalence, attained.reshape(shape))


def _refuse_missing(curve: "Roc", thresholds: Array) -> None:
    """Refuse NaN and None, except at the head of the curve's own thresholds."""
    missing = missing_thresholds(thresholds)
    if len(thresholds) > 1 and is_missing(curve.thresholds[0]):
        missing[0] = False
    if missing.any():
        raise ValueError(
            "threshold is missing (NaN or None); an interpolated point has none, so pass "
            "interpolate=False to find a real threshold"
        )


def _borders(curve: "Roc", places: Array) -> Array | None:
    """Return the scores on either side of some points, from which their thresholds are printed."""
    data = curve._distinct.data
    if curve._distinct.levels is not None or curve._distinct.epsilon is not None or not len(data):
        return None
    return data.take(np.add.outer(places, [-1, 0]), mode="clip")


def _describe(
    curve: "Roc",
    called: Array,
    thresholds: Array,
    prevalence: float | None,
    places: Array | None = None,
) -> OperatingPoints:
    """Work out every measure from the negatives and positives called, on the last axis."""
    prevalence = None if prevalence is None else proportion(prevalence, "prevalence")
    called = called.astype(np.int64 if called.dtype.kind == "u" else float)
    n, m = curve._points[-1].tolist()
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
            "direction": curve.direction,
            "_borders": None if places is None else _borders(curve, places),
        }
    )


def criterion_form(criterion: str, cost: float, prevalence: float | None) -> _core.Criterion:
    """Return the costs of a false positive and a miss, whether of rates, and whether squared."""
    choice(criterion, "criterion", ("youden", "topleft", "accuracy"))
    if not 0 < number(cost, "cost") < math.inf:
        raise ValueError(f"cost is {cost!r}; pass the positive cost of a miss, in false positives")
    share = 0.5 if prevalence is None else proportion(prevalence, "prevalence")
    scale = 2.0 ** -math.frexp(max(1.0, cost))[1]  # Exact, so ties stay ties.
    of_rates = criterion != "accuracy" or prevalence is not None
    return _core.Criterion(
        false_positive_cost=(1 - share) * scale,
        miss_cost=float(cost) * scale * share,
        of_rates=of_rates,
        squared=criterion == "topleft",
    )


def best_points(curve: "Roc", form: _core.Criterion, prevalence: float | None) -> OperatingPoints:
    """Describe every optimum."""
    best = [0] if math.isnan(curve.auc) else calls.best_points(curve._points, form)
    return _describe(curve, curve._points[best], curve.thresholds[best], prevalence, np.array(best))


def resample_best(
    curve: "Roc",
    criterion: str,
    form: _core.Criterion,
    prevalence: float | None,
    confidence_level: float,
    plan: Plan,
    workers: int | None,
    progress: bool | None,
) -> BestThreshold:
    """Choose the threshold anew in each replicate, and try it on the subjects left out."""
    level = proportion(confidence_level, "confidence_level")
    best = best_points(curve, form, prevalence)
    *columns, lone = calls.choices(
        *draws_for(alone(curve._sample), plan), Execution(workers, progress), form
    )
    choices = np.column_stack(columns)
    lone = bool(lone) or min(curve.n_positives, curve.n_negatives) == 1
    warn_where(lone, ONE_MEMBER)
    defined = len(choices) > 0 and not lone
    tail = widened((1 - level) / 2, curve._sample)
    tails = [tail, 1 - tail]

    def estimate(key: str, replicates: Array, limits: Any) -> Estimate:
        numeric = defined and replicates.dtype != object and bool(np.isfinite(replicates).all())
        low, high = limits if defined else (np.nan, np.nan)
        if low == high and key != "threshold":
            warn_where(True, f"nearly all replicates have the same {key}, so its limits are NaN")
            low = high = np.nan
        values = getattr(best, key).tolist()
        return Estimate(
            estimate=values[len(values) // 2],
            standard_error=float(replicates.std(ddof=1)) if numeric else math.nan,
            low=low,
            high=high,
            confidence_level=level,
            alternative="two-sided",
            method="bootstrap",
            name=key.capitalize(),
            n_positives=curve.n_positives,
            n_negatives=curve.n_negatives,
            n_omitted=curve.n_omitted,
            n_resamples=plan.n_resamples,
            replicates=replicates,
            **setting_of(curve.direction, curve._sample),
        )

    choices = choices if defined else np.zeros((2, 7))
    points = choices[:, 0].astype(np.intp)
    # The limits are observed scores, rounded outwards.
    ends = [
        np.quantile(points, tails[0], method="lower"),
        np.quantile(points, tails[1], method="higher"),
    ]
    ends = ends[:: -1 if curve.direction == "higher" else 1]
    limits = curve.thresholds[np.array(ends)].tolist()
    rate = {"sensitivity": choices[:, 2].copy(), "specificity": 1 - choices[:, 1]}
    estimates = {
        key: estimate(key, values, np.quantile(values, tails).tolist())
        for key, values in rate.items()
    }
    left_out, called = choices[:, 3:5].sum(axis=0), choices[:, 5:].sum(axis=0)
    shares = called / np.where(left_out > 0, left_out, np.nan)
    threshold = estimate(
        "threshold", curve.thresholds[points], [math.nan if is_missing(x) else x for x in limits]
    )
    chosen = np.array(threshold.estimate, curve.thresholds.dtype)
    higher = curve.direction == "higher"
    (place,) = count_reaching(curve._distinct, chosen.reshape(1), higher)
    vars(threshold)["_borders"] = _borders(curve, np.array([place, *ends]))
    out_of_bag = _describe(curve, shares * curve._points[-1], chosen, prevalence, place)
    return BestThreshold(criterion, threshold, **estimates, out_of_bag=out_of_bag)


def band_of(
    curve: "Roc",
    specificity: Any,
    simultaneous: bool,
    confidence_level: float,
    plan: Plan,
    workers: int | None,
    progress: bool | None,
) -> Band:
    """Bootstrap the sensitivity over a grid of specificities."""
    level = proportion(confidence_level, "confidence_level")
    grid = (
        np.arange(100, -1, -1) / 100
        if specificity is None
        else rates(specificity, "specificity").ravel()
    )
    arguments = (
        (1 - grid).tolist(),
        widened((1 - level) / 2, curve._sample),
        flag(simultaneous, "simultaneous"),
    )
    samples, draws = draws_for(alone(curve._sample), plan)
    tpr, low, high, lone = calls.band(samples, draws, Execution(workers, progress), *arguments)
    if lone or min(curve.n_positives, curve.n_negatives) == 1:
        warn_where(True, ONE_MEMBER)
        low[:] = high[:] = np.nan
    elif curve.auc in (0, 1):
        warn_where(True, "the classes are separated in every replicate, so the band is NaN")
        low[:] = high[:] = np.nan
    return Band(grid, 1 - grid, tpr, low, high, bool(simultaneous), level, plan.n_resamples)
