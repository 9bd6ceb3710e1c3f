"""Many small logistic regressions at once."""

from rankroc._inputs.read_sample import NAMES, make_sample
from rankroc._kernel import calls
from rankroc._kernel.execution import Execution
from rankroc._types import Array


def fit_logistic(labels: Array, covariates: list[Array], workers: int | None) -> Array:
    """Return the intercepts, then each covariate's coefficients; NaN where no fit exists.

    Each array has a row for each data set. There are one to four covariates.
    """
    sample = make_sample(NAMES, (labels, covariates[0]), None, None, "higher", "raise", -1)
    return calls.logistic(sample, covariates, Execution(workers, False))
