"""The moments of what `calibration` estimates, from the model or under a design."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from rankroc import _core
from rankroc._design.caution import cautious
from rankroc._design.cohorts import Cohort
from rankroc._design.covariance import unbiased
from rankroc._design.degrees_of_freedom import NORMAL
from rankroc._design.moments import Moments, Sizes, cautious_df, rounded_to_zero
from rankroc._kernel.calls import CalibrationFields, RiskBins
from rankroc._kernel.execution import Execution
from rankroc._records import combined
from rankroc._scalars import NAN, greater, special, sqrt, where
from rankroc._statistics.risk_rows import RiskRows, Term, moments_of_terms
from rankroc._types import Floats, Numbers


class DesignEffects(NamedTuple):
    """The covariance of the fit's level and slope, in units in which the model's is the identity.

    The level is the fitted log odds at the point where the model makes it independent of the slope.
    """

    level: Numbers
    slope: Numbers
    both: Numbers


@_core.record
class CalibrationMoments(NamedTuple):
    """The variances of the kernel's estimates, and what the tests need beside them."""

    shift: Numbers
    intercept: Numbers
    slope: Numbers
    ratio: Numbers  # Observed over expected.
    prevalence: Numbers
    brier: Moments
    joint_wald: Numbers
    df: Numbers = NORMAL
    # A fit's sandwich variance rests on the rarer class, so it may have fewer.
    fit_df: Numbers = NORMAL
    n_units: Numbers = 0.0
    spiegelhalter_effect: Numbers = 1.0  # Its variance over that of independent rows.
    # Under a design only.
    effects: DesignEffects | None = None
    bins: Floats | None = None
    least_effect: Numbers = 0.0  # That the likelihood-ratio test of the slope takes.


def observed_over_expected(fit: CalibrationFields) -> Numbers:
    """Return the ratio, or NaN where next to nothing is expected."""
    return fit.observed / where(fit.expected > 1e-140, fit.expected, NAN)


def model_moments(fit: CalibrationFields) -> CalibrationMoments:
    """Return the moments of exchangeable rows, from the kernel's sums alone."""
    n, ratio = fit.n_positives + fit.n_negatives, observed_over_expected(fit)
    # The sum of (y - ratio * p)^2, in which the Brier score supplies that of y * p.
    twice_products = fit.observed + fit.squared_risks - n * fit.brier
    squares = greater(fit.observed + ratio * (ratio * fit.squared_risks - twice_products), 0.0)
    variance = unbiased(n) * squares / where(ratio == ratio, fit.expected, NAN) ** 2
    spread = greater(fit.fourth_power_errors - n * fit.brier * fit.brier, 0.0)
    brier_variance = rounded_to_zero(unbiased(n) * spread / where(n > 0, n * n, NAN))
    brier = Moments(fit.brier, brier_variance, NORMAL, _sizes(fit))
    return CalibrationMoments(
        fit.shift_variance,
        fit.intercept_variance,
        fit.slope_variance,
        variance,
        unbiased(n) * fit.observed * (n - fit.observed) / where(n > 0, n, NAN) ** 3,
        brier,
        fit.joint_wald,
    )


def _sizes(fit: CalibrationFields) -> Sizes:
    classes = fit.n_positives, fit.n_negatives
    return Sizes(*classes, fit.n_omitted, classes)


def design_moments(
    fit: CalibrationFields, bins: RiskBins, cohort: Cohort, execution: Execution
) -> CalibrationMoments:
    """Return the moments under sampling weights, clusters or strata."""
    count = 9 + bins.size.shape[-1]
    each = moments_of_terms(partial(_terms, fit, bins), count, cohort, _sizes(fit), execution)
    shift, intercept, level, slope, both, ratio, prevalence, brier, spiegelhalter, *of_bins = each
    effects = DesignEffects(
        level.variance, slope.variance, (both.variance - level.variance - slope.variance) / 2
    )
    # With one class there are no cautious sizes.
    has_both, careful = fit.n_positives * fit.n_negatives > 0, cautious(brier, cohort, execution)
    brier = combined([careful, brier], lambda pair: where(has_both, *pair))
    return CalibrationMoments(
        shift.variance,
        intercept.variance,
        slope.variance * fit.slope_variance,
        ratio.variance,
        prevalence.variance,
        brier,
        _wald(level.estimate, slope.estimate, effects),
        brier.df,
        cautious_df(brier),
        shift.sizes.n_units,
        spiegelhalter.variance,
        effects,
        np.stack([one.variance for one in of_bins], axis=-1),
        _least_effect(fit, cohort),
    )


def _least_effect(fit: CalibrationFields, cohort: Cohort) -> Numbers:
    """Return the design effect that censoring would have if each class's weights were equal.

    Few controls with heavy weights often give a sandwich that is far less.
    """
    if (censoring := cohort.sample.censoring) is None:
        return 0.0
    m, n = censoring.sizes(cohort.sample.shape)[:2]
    total = where(m * n > 0, fit.n_positives + fit.n_negatives, NAN)
    return fit.observed * (total - fit.observed) / total * (m + n) / where(m * n > 0, m * n, NAN)


def _wald(level: Numbers, slope: Numbers, effects: DesignEffects) -> Numbers:
    """Return the chi-square of two estimates, or NaN if their covariance is singular."""
    a, c, b = effects
    determinant = where(a * c - b * b > 1e-10 * a * c, a * c - b * b, NAN)
    return (c * level * level - 2 * b * level * slope + a * slope * slope) / determinant


def _terms(fit: CalibrationFields, bins: RiskBins, rows: RiskRows) -> Iterator[Term]:
    """Yield the estimates and their influences, in the order that `design_moments` unpacks."""
    yield from _fit_terms(fit, rows)
    y, p, total = rows.outcomes, rows.risks, rows.weights.sum(axis=1, keepdims=True)
    ratio = rows.own(observed_over_expected(fit))
    expected = rows.own(fit.expected)
    yield Term(ratio, y / expected, -ratio * p / expected)
    prevalence = rows.total(y) / total
    yield Term(prevalence, (y - prevalence) / total)
    yield Term(rows.own(fit.brier), ((y - p) ** 2 - rows.own(fit.brier)) / total)
    excess = (y - p) * (1 - 2 * p)
    excess -= rows.total(excess) / total
    # On this scale independent rows have a variance of 1.
    yield Term(rows.own(fit.brier_excess), excess / sqrt(rows.total(excess * excess)))
    weights, positives, largest = (
        field.reshape(-1, field.shape[-1])[rows.vectors].T[..., None]
        for field in (bins.weight, bins.positives, bins.largest)
    )
    binned = np.zeros(p.shape, bool)
    for weight, share, top in zip(weights, positives / weights, largest, strict=True):
        inside = (p <= top) & ~binned & (weight > 0)
        binned |= inside
        yield Term(share, inside * ((y - share) / weight))


def _fit_terms(fit: CalibrationFields, rows: RiskRows) -> Iterator[Term]:
    """Yield each row's score times the inverse information. A risk of 0 or 1 has no score."""
    fitted = (rows.risks > 0) & (rows.risks < 1)
    log_odds = special("logit", np.where(fitted, rows.risks, 0.5))
    shift, intercept, slope = map(rows.own, (fit.shift, fit.intercept, fit.slope))
    residuals = fitted * (rows.outcomes - special("expit", log_odds + shift))
    yield Term(shift, residuals * rows.own(fit.shift_variance))

    risks = special("expit", intercept + slope * log_odds)
    residuals, spreads = fitted * (rows.outcomes - risks), fitted * risks * (1 - risks)
    information = rows.total(spreads)
    centre = rows.total(spreads * log_odds) / information
    level_error, slope_error = 1 / np.sqrt(information), np.sqrt(rows.own(fit.slope_variance))
    on_level, on_slope = residuals * level_error, residuals * (log_odds - centre) * slope_error
    yield Term(intercept, on_level * level_error - on_slope * (centre * slope_error))
    # These are distances from intercept 0 and slope 1, in the model's standard errors.
    level_gap = (intercept + (slope - 1) * centre) / level_error
    slope_gap = (slope - 1) / slope_error
    yield Term(level_gap, on_level)
    yield Term(slope_gap, on_slope)
    yield Term(level_gap + slope_gap, on_level + on_slope)
