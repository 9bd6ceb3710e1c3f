"""The standard errors and limits of one AUC that SPSS, Stata and MedCalc print."""

from rankroc._design.degrees_of_freedom import NORMAL
from rankroc._design.moments import Moments
from rankroc._inference.proportions import clopper_pearson
from rankroc._inference.scales import Limits
from rankroc._inputs.samples import Sample
from rankroc._kernel import calls
from rankroc._kernel.execution import Execution
from rankroc._scalars import NAN, where
from rankroc._statistics.delong import sizes_from
from rankroc._types import Numbers

VARIANCES = ("hanley-mcneil", "exponential", "bamber")


def exponential_variance(auc: Numbers, m: Numbers, n: Numbers) -> Numbers:
    """Return Hanley and McNeil's (1982) variance for exponentially distributed scores."""
    shared = 1 + (m - 1) * (1 - auc) / (2 - auc) + (n - 1) * auc / (1 + auc)
    return auc * (1 - auc) * shared / where(m * n > 0, m * n, NAN)


def classical_moments(sample: Sample, method: str, execution: Execution) -> Moments:
    """Estimate each AUC with one of VARIANCES in place of DeLong's."""
    fields, ties = calls.delong_with_ties(sample, execution)
    auc = fields.auc
    m, n = (where(size > 1, size, NAN) for size in (fields.n_positives, fields.n_negatives))
    # The mean squared distance of each class's components from the AUC.
    positives, negatives = fields.positive_variance * (m - 1), fields.negative_variance * (n - 1)
    if method == "exponential":
        variance = exponential_variance(auc, m, n)
    elif method == "hanley-mcneil":
        q1 = negatives + ties.by_positives / (12 * n * m * m)
        q2 = positives + ties.by_negatives / (12 * m * n * n)
        variance = (auc * (1 - auc) + (m - 1) * q1 + (n - 1) * q2) / (m * n)
    else:
        single_pair = auc * (1 - auc) - ties.pairs / (4 * m * n)
        variance = (m * negatives + n * positives - single_pair) / ((m - 1) * (n - 1))
        variance = where(variance < 0, 0.0, variance)
    return Moments(auc, variance, NORMAL, sizes_from(fields))


def binomial_limits(moments: Moments, tail: float, rounded: bool) -> Limits:
    """Return Clopper and Pearson's limits, as if the AUC were a share of the subjects."""
    size = moments.sizes.n_positives + moments.sizes.n_negatives
    hits = (moments.estimate * size + 0.5) // 1 if rounded else moments.estimate * size
    return clopper_pearson(hits, size, tail)
