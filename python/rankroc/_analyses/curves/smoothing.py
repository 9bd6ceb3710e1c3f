"""Smooth curves."""

import math

import numpy as np

from rankroc._design.cohorts import Cohort
from rankroc._inputs.weights import for_inference
from rankroc._kernel import calls
from rankroc._kernel.execution import Execution
from rankroc._results.smooth import GoodnessOfFit, SmoothRoc
from rankroc._scalars import special
from rankroc._statistics.definitions import SmoothAUC

POINTS = 512
MOST_TESTED_SCORES = 20  # More leave so many cells nearly empty that Pearson's test is not valid.
NO_FIT = {
    "binormal": "a binormal line needs two points inside the unit square that differ in both rates",
    "binormal-ml": "no finite maximum of the likelihood was found: the data are a step, or nearly",
    "density": "the scores are constant or too extreme, so they have no density",
}


def smooth_curve(
    cohort: Cohort, statistic: SmoothAUC, n_distinct: int, execution: Execution
) -> SmoothRoc:
    """Fit one curve, to a sample with `n_distinct` different scores."""
    method, sample = statistic.method, cohort.sample
    if method != "binormal":  # The bandwidth and the standard errors depend on the weights' type.
        for_inference(sample)
    fit = calls.smooth(sample, statistic._kernel_form(), execution)
    if math.isnan(fit.bandwidth if method == "density" else fit.a):
        raise ValueError(f"{NO_FIT[method]}; use the empirical curve")
    if method == "density":
        fpr, tpr = (fit.points / fit.points[-1]).T.copy()
        return SmoothRoc(method, fit.density_auc, fpr, tpr, bandwidth=fit.bandwidth)
    a, b = fit.a, fit.b
    scale = math.hypot(1, b)
    tpr = np.linspace(0, 1, POINTS)
    fpr = special("ndtr", (special("ndtri", tpr) - a) / b)
    auc = special("ndtr", a / scale)
    if method == "binormal":
        return SmoothRoc(method, auc, fpr, tpr, a, b)
    # The likelihood's own errors and test hold for independent subjects only.
    independent = cohort.is_exchangeable
    variance_a, variance_b, covariance, log_likelihood, pearson = (
        (fit.variance_a, fit.variance_b, fit.covariance, fit.log_likelihood, fit.pearson)
        if independent
        else [math.nan] * 5
    )
    by_a = math.exp(-((a / scale) ** 2) / 2) / math.sqrt(2 * math.pi) / scale
    by_b = -by_a * a * b / scale**2
    # The fit merges neighbouring scores of one class. That leaves Pearson's statistic as it is, and
    # the data chose the merges, so each score keeps its degree of freedom.
    df = n_distinct - 3
    testable = df > 0 and n_distinct <= MOST_TESTED_SCORES
    return SmoothRoc(
        method,
        auc,
        fpr,
        tpr,
        a,
        b,
        standard_error=math.sqrt(
            by_a**2 * variance_a + by_b**2 * variance_b + 2 * by_a * by_b * covariance
        ),
        a_standard_error=math.sqrt(variance_a),
        b_standard_error=math.sqrt(variance_b),
        log_likelihood=log_likelihood,
        cutpoints=fit.cuts,
        goodness_of_fit=GoodnessOfFit(
            pearson, df, special("chdtrc", float(df), pearson) if testable else math.nan
        ),
    )
