"""The validation of predicted probabilities."""

from typing import Any

import numpy as np

from rankroc import _core
from rankroc._analyses.fields import estimate_fields, size_fields
from rankroc._analyses.risk.smooth_curve import smooth_fields
from rankroc._design.cohorts import Cohort
from rankroc._design.degrees_of_freedom import NORMAL
from rankroc._design.moments import Moments, Sizes
from rankroc._inference.distributions import normal_quantile, pvalue
from rankroc._inference.interval_methods import Interval
from rankroc._inference.scales import wald_limits, wilson_limits
from rankroc._inputs.options import Confidence, choice, count_of, read_confidence
from rankroc._inputs.probabilities import probability_sample
from rankroc._inputs.samples import Sample
from rankroc._kernel import calls
from rankroc._kernel.execution import Execution
from rankroc._results.base import finish
from rankroc._results.estimates import Estimate
from rankroc._results.risks import Calibration, CalibrationCurve, CalibrationTest
from rankroc._scalars import INF, NAN, clip, counts, special, sqrt, where
from rankroc._types import Data, Flags, NanPolicy, Numbers
from rankroc._warnings import warn_where

TESTS = ("likelihood-ratio", "wald")
MOST_BINS = 1000
OBSTACLES = {
    _core.Obstacle.ONE_CLASS: "one class is absent, or has only risks of exactly 0 or 1, so the "
    "intercepts and the slope are NaN",
    _core.Obstacle.CONSTANT: "y_prob is constant up to rounding, so the slope, the intercept "
    "fitted with it and their tests are NaN",
    _core.Obstacle.SEPARATED: "y_prob separates the classes, so no finite slope fits best, and it, "
    "the intercept fitted with it and their tests are NaN",
    _core.Obstacle.NOT_CONVERGED: "the logistic fit did not converge, so what depends on it is NaN",
}
REFUTED = (
    "a risk of exactly 0 or 1 failed, which refutes calibration, so the tests of the intercept and "
    "the slope reject; if that comes from rounding, pass the unrounded probabilities"
)


def calibration(
    y_true: Data,
    y_prob: Data,
    *,
    test: str = "likelihood-ratio",
    confidence_level: float = 0.95,
    n_bins: int = 10,
    smooth: bool | None = None,
    pos_label: Any = None,
    nan_policy: NanPolicy = "raise",
    axis: int | None = None,
    workers: int | None = None,
    progress: bool | None = None,
) -> Calibration:
    """Check predicted probabilities against outcomes, for one vector or for each in a batch.

    The outcome is regressed on the predicted log odds (Cox, Biometrika 1958; 45: 562-565). Where
    that fit does not exist (one class, constant predictions, separation), its fields are NaN and a
    warning names the cause. Nothing is clipped: risks of exactly 0 or 1 are left out of the fits
    and counted, and if one of them failed, the tests of the intercept and the slope reject.

    Parameters
    ----------
    y_true, pos_label, nan_policy, axis, workers, progress
        As for `auc`, but one class is enough.
    y_prob
        The predicted probability of the positive class, on data that the model has not seen.
    test
        "likelihood-ratio" or "wald". The intervals are Wald's under both.
    confidence_level
        Of the intercepts, the slope and the curve.
    n_bins
        How many points the calibration curve has at most.
    smooth
        Whether to fit the smooth curve, which `ici`, `e50` and `e90` need too. By default it is
        fitted for one vector and for named columns, but not for a batch in an array.

    Returns
    -------
    A `Calibration`. For a batch, its numbers are arrays.

    Examples
    --------
    >>> import rankroc
    >>> result = rankroc.calibration([0, 0, 1, 0, 1, 1], [0.1, 0.2, 0.4, 0.6, 0.7, 0.9])
    >>> result.slope
    Calibration slope 1.465, 95% CI -0.775 to 3.706 (Wald; 3 positives, 3 negatives)
    """
    wald = choice(test, "test", TESTS) == "wald"
    confidence = read_confidence(confidence_level)
    n_bins = count_of(n_bins, "n_bins", most=MOST_BINS)
    sample = probability_sample(y_true, y_prob, pos_label, nan_policy, axis)
    fit, bins = calls.calibration(sample, n_bins, Execution(workers, progress))
    m, n, expected, brier = fit.n_positives, fit.n_negatives, fit.expected, fit.brier
    shift, shift_variance, slope, slope_variance = (
        fit.shift,
        fit.shift_variance,
        fit.slope,
        fit.slope_variance,
    )
    as_given, shifted, fitted = fit.given_deviance, fit.shifted_deviance, fit.fitted_deviance
    # The kernel leaves these NaN where it has judged no row.
    certain_positives, certain_negatives, failed = (
        where(count > 0, count, 0.0)
        for count in (fit.certain_positives, fit.certain_negatives, fit.certain_failed)
    )
    refuted = failed > 0
    if nan_policy == "omit":
        _report_empty(m + n == 0, sample)
    for obstacle, message in OBSTACLES.items():
        warn_where(fit.obstacle == obstacle, message)
    warn_where(refuted, REFUTED)
    warn_where(
        (fit.excess_variance == 0) & (failed == 0),
        "y_prob holds only 0, 0.5 or 1, so Spiegelhalter's z is NaN",
    )
    fitted_sizes = Sizes(m - certain_positives, n - certain_negatives, fit.n_omitted, ())

    def estimate(name: str, value: Numbers, variance: Numbers) -> Estimate:
        moments = Moments(value, variance, NORMAL, fitted_sizes)
        interval = Interval(moments, wald_limits(moments, confidence.tail))
        return finish(Estimate._of(estimate_fields(interval, name, "wald", confidence)), sample)

    def chi_square(hypothesis: str, df: int, by_wald: Numbers, drop: Numbers) -> CalibrationTest:
        # A risk of 0 or 1 that was wrong has likelihood 0 under each null hypothesis.
        value = where(refuted, INF, by_wald if wald else clip(drop, 0.0, INF))
        p = pvalue(sqrt(value), NORMAL, "two-sided") if df == 1 else special("chdtrc", 2.0, value)
        return _test(sample, value, df, p, hypothesis, test)

    score = fit.brier_excess / sqrt(where(fit.excess_variance > 0, fit.excess_variance, NAN))
    score = where(refuted & (fit.excess_variance == 0), INF, score)
    ratio = m / where(expected == 0, NAN, expected)
    total = where(m * n > 0, m + n, NAN)
    result = {
        "intercept": estimate("Calibration intercept", fit.intercept, fit.intercept_variance),
        "slope": estimate("Calibration slope", slope, slope_variance),
        "intercept_in_the_large": estimate("Intercept at slope 1", shift, shift_variance),
        "slope_test": chi_square("Slope 1", 1, (slope - 1) ** 2 / slope_variance, shifted - fitted),
        "intercept_test": chi_square(
            "Intercept 0 at slope 1", 1, shift**2 / shift_variance, as_given - shifted
        ),
        "joint_test": chi_square("Intercept 0 and slope 1", 2, fit.joint_wald, as_given - fitted),
        "spiegelhalter": _test(
            sample, score, INF, pvalue(score, NORMAL, "two-sided"), "Risks right", "spiegelhalter"
        ),
        "brier": brier,
        "scaled_brier": 1 - brier / (m / total * (n / total)),
        "observed_over_expected": where((expected == 0) & (m > 0), INF, ratio),
        "curve": _curve(bins, confidence, sample),
        "n_certain": counts(certain_positives + certain_negatives),
        "n_certain_failed": counts(failed),
        **smooth_fields(Cohort(sample), smooth, confidence, Execution(workers, progress)),
    }
    return finish(Calibration._of(result | size_fields(Sizes(m, n, fit.n_omitted, ()))), sample)


def _report_empty(empty: Flags, sample: Sample) -> None:
    message = "every row lacks y_true or y_prob"
    if not sample.shape and empty:
        raise ValueError(f"{message}; pass at least one row that has both")
    warn_where(empty, f"{message}, which gives NaN")


def _test(
    sample: Sample, statistic: Numbers, df: float, p: Numbers, hypothesis: str, method: str
) -> CalibrationTest:
    return finish(CalibrationTest(statistic, df, p, hypothesis, method), sample)


def _curve(bins: calls.RiskBins, confidence: Confidence, sample: Sample) -> CalibrationCurve:
    if sample.shape:
        size = np.where(bins.size > 0, bins.size, NAN)
    else:
        filled = np.count_nonzero(bins.size)
        bins = calls.RiskBins._make(field[:filled] for field in bins)
        size = bins.size
    observed = bins.positives / size
    low, high = map(
        np.asarray, wilson_limits(observed, normal_quantile(confidence.tail) ** 2 / size)
    )
    columns = sample.source and sample.source.columns
    names = list(columns.names) if columns else None
    with _core.KeepSubnormals():
        predicted, largest = bins.expected / size, bins.largest.max(axis=-1, initial=0.0)
    points = (predicted, observed, low, high, bins.size.astype(np.int64))
    return CalibrationCurve(
        *points, confidence.level, names, largest if sample.shape else float(largest)
    )
