"""The moments of what `calibration` estimates, from the model or under a design."""

from typing import NamedTuple

import numpy as np

from rankroc import _core
from rankroc._design.caution import cautious
from rankroc._design.cohorts import Cohort
from rankroc._design.covariance import unbiased
from rankroc._design.degrees_of_freedom import NORMAL
from rankroc._design.moments import Moments, Sizes, cautious_df, rounded_to_zero
from rankroc._kernel import pooled
from rankroc._kernel.calls import CalibrationFields, RiskBins, SplineFit
from rankroc._kernel.execution import Execution
from rankroc._kernel.fields import CalibrationSquares
from rankroc._records import combined
from rankroc._scalars import NAN, greater, sqrt, where
from rankroc._statistics.risk_rows import PooledSums, each_field, pooled_sums
from rankroc._types import Floats, Numbers

N_SQUARES, TERMS = len(CalibrationSquares._fields), 5  # The terms are the spline's.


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
    spline: Floats | None = None  # The covariance of its coefficients, as (..., 1, 5, 5).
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
    fit: CalibrationFields,
    bins: RiskBins,
    spline: SplineFit | None,
    cohort: Cohort,
    execution: Execution,
) -> tuple[CalibrationMoments, Numbers]:
    """Return the moments under sampling weights, clusters, strata or censoring.

    Also return the mean risk, in which censored rows count too.
    """
    table, factor, df, n_units = _sums(fit, bins, spline, cohort, execution)
    mean_risk, centre, information, *squares, product = each_field(table[..., :N_SQUARES])
    shift, intercept, ratio, prevalence, of_brier, spiegelhalter, level, slope = (
        rounded_to_zero(factor * one) for one in squares
    )
    effects = DesignEffects(level, slope, factor * product)
    # These are distances from intercept 0 and slope 1, in the model's standard errors.
    level_gap = (fit.intercept + (fit.slope - 1) * centre) * sqrt(information)
    slope_gap = (fit.slope - 1) / sqrt(where(fit.slope_variance > 0, fit.slope_variance, NAN))
    brier = Moments(fit.brier, of_brier, df, _sizes(fit)._replace(n_units=n_units))
    # With one class there are no cautious sizes.
    has_both, careful = fit.n_positives * fit.n_negatives > 0, cautious(brier, cohort, execution)
    if has_both is not True:
        careful = combined([careful, brier], lambda pair: where(has_both, *pair))
    others = table[..., N_SQUARES:] * np.asarray(factor)[..., None]
    moments = CalibrationMoments(
        shift,
        intercept,
        slope * fit.slope_variance,
        ratio + 0 * fit.expected,
        prevalence,
        careful,
        _wald(level_gap, slope_gap, effects),
        careful.df,
        cautious_df(careful),
        n_units,
        spiegelhalter,
        effects,
        np.asarray(rounded_to_zero(others[..., TERMS**2 :])),
        others[..., : TERMS**2].reshape(*table.shape[:-1], 1, TERMS, TERMS),
        _least_effect(fit, cohort),
    )
    return moments, mean_risk + 0 * fit.expected


def _sums(
    fit: CalibrationFields,
    bins: RiskBins,
    spline: SplineFit | None,
    cohort: Cohort,
    execution: Execution,
) -> PooledSums:
    total, n_bins = fit.n_positives + fit.n_negatives, bins.size.shape[-1]
    fits = fit.shift, fit.shift_variance, fit.intercept, fit.slope, fit.slope_variance
    estimates = np.array([total, *fits, fit.brier]).reshape(7, -1).T
    each_bin = np.array(bins).reshape(len(bins), -1, n_bins).transpose(1, 2, 0)
    splines = spline and np.concatenate(
        [
            spline.knots.reshape(-1, TERMS),
            spline.coefficients.reshape(-1, TERMS),
            spline.inverse_information.reshape(-1, TERMS**2),
        ],
        axis=1,
    )

    def of_block(some: slice, block: pooled.Block, risks: Floats) -> Floats:
        own = estimates[some], each_bin[some], None if splines is None else splines[some]
        return pooled.calibration_squares(block, risks, *own, execution)

    return pooled_sums(of_block, N_SQUARES + TERMS**2 + n_bins, cohort)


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
