"""The validation of predicted probabilities."""

from typing import Any

from rankroc import _core
from rankroc._analyses.accepts_dask import accepts_dask
from rankroc._analyses.fields import cohort_fields, size_fields
from rankroc._analyses.risk.arguments import read_risks
from rankroc._analyses.risk.binned_curve import binned_curve
from rankroc._analyses.risk.calibration_tests import calibration_tests, matched_limits
from rankroc._analyses.risk.smooth_curve import is_smoothed, smooth_fields
from rankroc._design.caution import cautious_sizes
from rankroc._design.censoring import in_subjects
from rankroc._design.cohorts import Cohort
from rankroc._design.design import DesignKeys
from rankroc._design.moments import Moments, Sizes
from rankroc._inference.call_limits import proportion_limits
from rankroc._inference.distributions import quantile
from rankroc._inference.interval_methods import Request, interval_method
from rankroc._inference.intervals import bounded
from rankroc._inference.scales import Limits
from rankroc._inputs.options import Confidence, choice, count_of, read_confidence
from rankroc._inputs.probabilities import MOST_BINS, read_cuts
from rankroc._inputs.samples import Sample
from rankroc._kernel import calls
from rankroc._kernel.calls import CalibrationFields
from rankroc._kernel.execution import Execution, execution_of
from rankroc._results.base import finish
from rankroc._results.estimates import Estimate
from rankroc._results.risks import Calibration
from rankroc._scalars import INF, NAN, counts, greater, lesser, sqrt, where
from rankroc._statistics.calibration import CalibrationMoments, design_moments, model_moments
from rankroc._statistics.censored_risks import (
    counted_in_subjects,
    subjects_by_class,
)
from rankroc._statistics.risks import BrierScore
from rankroc._types import Data, NanPolicy, Numbers, WeightType
from rankroc._warnings import warn_where

BRIER = BrierScore()
TESTS = ("likelihood-ratio", "wald")
OBSTACLES = {
    _core.Obstacle.ONE_CLASS: "one class is absent, or has only risks of exactly 0 or 1, so the "
    "intercepts, the slope and the smooth curve are NaN",
    _core.Obstacle.CONSTANT: "y_prob is constant up to rounding, so the slope, the intercept "
    "fitted with it and their tests are NaN",
    _core.Obstacle.SEPARATED: "y_prob separates the classes, so no finite slope fits best, and it, "
    "the intercept fitted with it, their tests and the smooth curve are NaN",
    _core.Obstacle.NOT_CONVERGED: "the logistic fit did not converge, so what depends on it is NaN",
}
REFUTED = (
    "a risk of exactly 0 or 1 failed, which refutes calibration, so the tests of the intercept and "
    "the slope reject; if that comes from rounding, pass the unrounded probabilities"
)
ONE_UNIT = "the rows in use lie in one cluster, so the intervals and tests are NaN"
ONE_SUBJECT: Numbers = 1.0


@accepts_dask
def calibration(
    y_true: Data,
    y_prob: Data,
    *,
    test: str = "likelihood-ratio",
    confidence_level: float = 0.95,
    n_bins: int | None = None,
    bin_edges: Data | None = None,
    smooth: bool | None = None,
    pos_label: Any = None,
    sample_weight: Data | None = None,
    weight_type: WeightType | None = None,
    cluster: Data | None = None,
    strata: Data | None = None,
    folds: Data | None = None,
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
        The predicted probability of the positive class, on data that the model has not seen. For
        a `Survival`, that of the event by the horizon; several horizons each need their own, along
        the batch's first axis.
    test
        "likelihood-ratio" or "wald". The coefficients' limits are Wald's, but one that would
        contradict the likelihood-ratio test is moved to agree with it. Under a design, the
        likelihood ratio has the correction of Rao and Scott (Ann Stat 1984; 12: 46-60).
    confidence_level
        Of every interval.
    n_bins
        How many bins of about equal weight the calibration curve has at most: 10 by default.
    bin_edges
        In place of `n_bins`, increasing risks at which a new bin starts. The first bin starts at 0
        and the last ends at 1, whether or not those are given.
    smooth
        Whether to fit the smooth curve, which `ici`, `e50` and `e90` need too. By default it is
        fitted for one vector and for named columns, but not for a batch in an array.
    sample_weight, weight_type, cluster, strata
        As for `auc_interval`. Sampling weights, clusters, strata and censoring give sandwich
        variances.
    folds
        Refused: the fits cannot allow for overlapping training sets.

    Returns
    -------
    A `Calibration`. For a batch, its numbers are arrays.

    Examples
    --------
    >>> import rankroc
    >>> result = rankroc.calibration([0, 0, 1, 0, 1, 1], [0.1, 0.2, 0.4, 0.6, 0.7, 0.9])
    >>> result.slope
    Calibration slope 1.465, 95% CI -0.775 to 3.706 (Wald, matched to the test; 3 positives,
    3 negatives)
    """
    choice(test, "test", TESTS)
    confidence, execution = read_confidence(confidence_level), execution_of(workers, progress)
    keys = DesignKeys(cluster, strata, folds)
    cohort = read_risks(
        "calibration",
        (y_true, y_prob),
        sample_weight,
        weight_type,
        keys,
        pos_label,
        nan_policy,
        axis,
    )
    sample = cohort.sample
    n_bins, cuts = _read_bins(n_bins, bin_edges, sample)
    smooth = is_smoothed(smooth, sample)
    subjects = subjects_by_class(sample) if smooth else None
    fit, bins, spline = calls.calibration(sample, n_bins, cuts, smooth, subjects, execution)
    m, n = fit.n_positives, fit.n_negatives
    fit, bins = counted_in_subjects(fit, bins, sample)
    # The kernel leaves these NaN where it has judged no row.
    certain_positives = where(fit.certain_positives > 0, fit.certain_positives, 0.0)
    certain_negatives = where(fit.certain_negatives > 0, fit.certain_negatives, 0.0)
    failed = where(fit.certain_failed > 0, fit.certain_failed, 0.0)
    _report_obstacles(fit, failed, sample, nan_policy)
    if cohort.is_exchangeable:
        moments, subject_weight = model_moments(fit), ONE_SUBJECT
    else:
        moments, mean_risk = design_moments(fit, bins, spline, cohort, execution)
        if sample.censoring is not None:  # The kernel has left out the risks of the censored.
            fit = fit._replace(expected=mean_risk * (m + n))
        subject_weight = _heavy_weight(fit, cohort, execution)
        warn_where((moments.shift != moments.shift) & (fit.shift == fit.shift), ONE_UNIT)
    sizes = in_subjects(Sizes(m, n, fit.n_omitted, (m, n), moments.n_units), sample)
    design = cohort_fields(cohort, sizes) | size_fields(sizes)
    all_rows = design | {"confidence_level": confidence.level, "alternative": "two-sided"}
    fitted_rows = all_rows.copy()
    fitted_rows["n_positives"] = counts(sizes.n_positives - certain_positives)
    fitted_rows["n_negatives"] = counts(sizes.n_negatives - certain_negatives)
    critical = quantile(confidence.tail, moments.fit_df)
    tests = calibration_tests(fit, moments, test, failed > 0, design.get("horizon"))

    def estimate(
        name: str,
        value: Numbers,
        error: Numbers,
        limits: tuple[Numbers, Numbers],
        method: str,
        rows: dict[str, object],
    ) -> Estimate:
        fields = rows.copy()
        fields["name"], fields["estimate"], fields["standard_error"] = name, value, error
        (fields["low"], fields["high"]), fields["method"] = limits, method
        return finish(Estimate._of(fields), sample)

    def coefficient(
        name: str, value: Numbers, variance: Numbers, ideal: float = 0.0, tested: str = ""
    ) -> Estimate:
        error, method = sqrt(variance), "wald"
        limits = value - critical * error, value + critical * error
        if tested and test != "wald":
            limits = matched_limits(limits, value, ideal, tests[tested].statistic, critical)
            method = "matched-wald"
        return estimate(name, value, error, limits, method, fitted_rows)

    negligible = fit.expected <= fit.observed * 1e-308  # It is 0, or the ratio would overflow.
    ratio = where(negligible & (m > 0), INF, fit.observed / where(negligible, NAN, fit.expected))
    ratio_limits = _ratio_limits(fit, moments, subject_weight, confidence.tail)
    brier_method, brier_limits = _brier_limits(moments.brier, cohort, confidence, execution)
    total = where(m + n > 0, m + n, NAN)
    variance = where(n == 0, 0 * fit.brier, fit.observed / total * ((total - fit.observed) / total))
    result: dict[str, Any] = {
        "intercept": coefficient("Calibration intercept", fit.intercept, moments.intercept),
        "slope": coefficient("Calibration slope", fit.slope, moments.slope, 1.0, "slope_test"),
        "intercept_in_the_large": coefficient(
            "Intercept at slope 1", fit.shift, moments.shift, 0.0, "intercept_test"
        ),
        "brier": fit.brier,
        "brier_interval": estimate(
            BRIER.name,
            fit.brier,
            sqrt(moments.brier.variance),
            brier_limits,
            brier_method,
            all_rows,
        ),
        "null_brier": variance,
        "scaled_brier": 1 - fit.brier / where(variance > 0, variance, NAN),
        "observed_over_expected": ratio,
        "observed_over_expected_interval": estimate(
            "Observed over expected",
            ratio,
            sqrt(moments.ratio),
            ratio_limits,
            "modified-wilson",
            all_rows,
        ),
        "curve": binned_curve(bins, moments, subject_weight, confidence, sample),
        "n_certain": counts(certain_positives + certain_negatives),
        "n_certain_failed": counts(failed),
        **smooth_fields(spline, moments.spline, sample, subject_weight, confidence.level, critical),
        **design,
    }
    for key, one in tests.items():
        result[key] = finish(one, sample)
    return finish(Calibration._of(result), sample)


def _read_bins(
    n_bins: int | None, bin_edges: Any, sample: Sample
) -> tuple[int, list[float] | None]:
    """Return the number of bins, and the cuts between them if the caller chose those."""
    if bin_edges is None:
        return 10 if n_bins is None else count_of(n_bins, "n_bins", most=MOST_BINS), None
    if n_bins is not None:
        raise ValueError("n_bins and bin_edges both set the bins; pass one of them")
    cuts = read_cuts(bin_edges, sample)
    return len(cuts) + 1, cuts


def _report_obstacles(
    fit: CalibrationFields, failed: Numbers, sample: Sample, nan_policy: NanPolicy
) -> None:
    if nan_policy == "omit" or sample.weights is not None:
        empty = fit.n_positives + fit.n_negatives == 0
        if nan_policy == "propagate":
            empty &= fit.n_omitted == 0
        weighted = sample.weights is not None
        message = "every row lacks y_true or y_prob" + ", or has no weight" * weighted
        if not sample.shape and empty:
            raise ValueError(
                f"{message}; pass at least one row that has {'all three' if weighted else 'both'}"
            )
        warn_where(empty, f"{message}, which gives NaN")
    if (fit.obstacle > 0) is not False:
        for obstacle, message in OBSTACLES.items():
            warn_where(fit.obstacle == obstacle, message)
    warn_where(failed > 0, REFUTED)
    warn_where(
        (fit.excess_variance == 0) & (failed == 0),
        "y_prob holds only 0, 0.5 or 1, so Spiegelhalter's z is NaN",
    )


def _heavy_weight(fit: CalibrationFields, cohort: Cohort, execution: Execution) -> Numbers:
    """Return the weight of a heavy subject, in the class that has the heavier ones."""
    sizes = cautious_sizes(cohort.sample, None, execution)
    negatives = fit.n_positives + fit.n_negatives - fit.observed
    weight = greater(fit.observed / sizes.positives, negatives / sizes.negatives)
    return where(weight > 0, weight, 1.0)


def _ratio_limits(
    fit: CalibrationFields, moments: CalibrationMoments, subject_weight: Numbers, tail: float
) -> Limits:
    """Give the prevalence the ratio's relative error, and divide its limits by the mean risk.

    Near 1 a prevalence cannot vary as much as the mean risk may. The variance that it cannot carry
    widens the limits by MOVER.
    """
    total = where(fit.expected > 1e-140, fit.n_positives + fit.n_negatives, NAN)
    mean_risk = fit.expected / total
    variance = moments.ratio * mean_risk * mean_risk
    share, size = fit.observed / total, total / subject_weight
    carried = lesser(variance, greater(moments.prevalence, share * (1 - share) / size))
    low, high = proportion_limits(share, size, carried, moments.df, tail)
    if (variance > carried) is not False:
        rest = quantile(tail, moments.df) ** 2 * (variance - carried)
        low = where(rest > 0, greater(share - sqrt((share - low) ** 2 + rest), 0.0), low)
        high = where(rest > 0, share + sqrt((high - share) ** 2 + rest), high)
    return Limits(low / mean_risk, high / mean_risk)


def _brier_limits(
    moments: Moments, cohort: Cohort, confidence: Confidence, execution: Execution
) -> tuple[str, Limits]:
    """Return the name and the limits of `BrierScore`'s default method."""
    name, chosen = interval_method(None, BRIER, cohort)
    assert chosen.limits is not None
    limits = chosen.limits(Request(BRIER, cohort, confidence, None, execution), moments)
    return name, bounded(limits, BRIER.bounds, confidence)
