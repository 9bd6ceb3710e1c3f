"""The standard errors and limits of one AUC that SPSS, Stata and MedCalc print."""

from rankroc._inference.intervals import DeLong
from rankroc._inputs.samples import Sample
from rankroc._kernel import calls
from rankroc._kernel.execution import Execution
from rankroc._scalars import NAN, special, where
from rankroc._types import Value

VARIANCES = ("hanley-mcneil", "exponential", "bamber")
BINOMIALS = ("binomial", "binomial-unrounded")


def exponential_variance(auc: Value, m: Value, n: Value) -> Value:
    """Return Hanley and McNeil's (1982) variance for exponentially distributed scores."""
    shared = 1 + (m - 1) * (1 - auc) / (2 - auc) + (n - 1) * auc / (1 + auc)
    return auc * (1 - auc) * shared / where(m * n > 0, m * n, NAN)


def classical_estimate(
    sample: Sample, method: str, workers: int | None, progress: bool | None
) -> DeLong:
    """Estimate each AUC with one of VARIANCES in place of DeLong's."""
    fields, (ties, by_positives, by_negatives) = calls.delong_with_ties(
        sample, Execution(workers, progress)
    )
    found = DeLong(*fields)
    auc = found.auc
    m, n = (where(size > 1, size, NAN) for size in found[:2])
    # The mean squared distance of each class's components from the AUC.
    positives, negatives = found.positive_variance * (m - 1), found.negative_variance * (n - 1)
    if method == "exponential":
        variance = exponential_variance(auc, m, n)
    elif method == "hanley-mcneil":
        q1, q2 = (
            negatives + by_positives / (12 * n * m * m),
            positives + by_negatives / (12 * m * n * n),
        )
        variance = (auc * (1 - auc) + (m - 1) * q1 + (n - 1) * q2) / (m * n)
    else:
        single_pair = auc * (1 - auc) - ties / (4 * m * n)
        variance = (m * negatives + n * positives - single_pair) / ((m - 1) * (n - 1))
        variance = where(variance < 0, 0.0, variance)
    return found._replace(positive_variance=variance, negative_variance=0.0)


def binomial_limits(found: DeLong, tail: float, rounded: bool) -> tuple[Value, Value]:
    """Return Clopper and Pearson's limits, as if the AUC were a share of the subjects."""
    size = found.n_positives + found.n_negatives
    hits = (found.auc * size + 0.5) // 1 if rounded else found.auc * size
    low = special("betaincinv", where(hits > 0, hits, NAN), size - hits + 1, tail)
    high = 1 - special("betaincinv", where(hits < size, size - hits, NAN), hits + 1, tail)
    return where(hits == 0, 0.0, low), where(hits == size, 1.0, high)
