"""A logistic regression in each of many studies."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from rankroc._inputs.predictors import predictor_names, read_predictors, read_regressions
from rankroc._kernel import logistic
from rankroc._kernel.execution import Execution
from rankroc._kernel.logistic import FitStatus
from rankroc._results.base import Result
from rankroc._results.layout import Part
from rankroc._types import Data, Flags, Floats
from rankroc._warnings import warn

FAILURES = {
    FitStatus.SEPARATED: "separated classes",
    FitStatus.COLLINEAR: "collinear predictors",
    FitStatus.NOT_CONVERGED: "no convergence",
}


@dataclass(frozen=True, repr=False, eq=False)
class LogisticFit(Result):
    """The logistic regression of each study.

    Attributes
    ----------
    coefficients
        (studies, 1 + predictors), with the intercept first. NaN where a study has no fit.
    converged
        Whether each study has a fit.
    separated
        Whether it has none because some combination of the predictors separates the classes,
        completely or with ties on the boundary. A study with one class counts as separated.
    collinear
        Whether it has none because a predictor is constant or a combination of the others, or so
        nearly so that a variance is inflated 10^9 times. Separation is then not looked for.
    """

    coefficients: Floats
    converged: Flags
    separated: Flags
    collinear: Flags
    _names: tuple[str, ...] | None = None  # Of the columns, if X was a data frame.

    def predict(self, X: Data, *, workers: int | None = None) -> Floats:
        """Return the risks as (studies, rows), NaN where a study has no fit.

        `X` is (studies, rows, predictors), or (rows, predictors) to give all studies the same rows.
        After a fit to a data frame, a data frame must have the same columns in the same order.
        """
        predictors, (*studies, terms) = read_predictors(X), self.coefficients.shape
        try:
            shape = np.broadcast_shapes(studies, predictors.shape[:-2])
        except ValueError:
            shape = None
        if shape is None or predictors.shape[-1] != terms - 1:
            wanted = ", ".join(map(str, [*studies, "rows", terms - 1]))
            raise ValueError(f"X has shape {predictors.shape}; pass ({wanted}), as in the fit")
        names = predictor_names(X)
        if names and self._names and names != self._names:
            raise ValueError(
                f"X has the columns {list(names)}; pass {list(self._names)}, as in the fit"
            )
        coefficients = np.ascontiguousarray(np.broadcast_to(self.coefficients, (*shape, terms)))
        return logistic.risks(coefficients, predictors, workers)

    def to_dict(self) -> dict[str, Any]:
        """Return columns with a row per study, for `pandas.DataFrame` or `polars.DataFrame`."""
        intercepts, *slopes = self.coefficients.reshape(-1, self.coefficients.shape[-1]).T
        flags = {key: np.ravel(vars(self)[key]) for key in ("converged", "separated", "collinear")}
        return {"intercept": intercepts} | {f"x{k}": x for k, x in enumerate(slopes)} | flags

    def _is_single(self) -> bool:
        return self.coefficients.ndim == 1

    def _record_fields(self) -> dict[str, Any]:
        return {key: column[0] for key, column in self.to_dict().items()}

    def _parts(self) -> list[Part]:
        fitted, studies = np.count_nonzero(self.converged), np.size(self.converged)
        return [f"Logistic regression: {fitted:,} of {studies:,} converged", self.to_dict()]


def fit_logistic(
    y_true: Data,
    X: Data,
    *,
    pos_label: Any = None,
    workers: int | None = None,
    progress: bool | None = None,
) -> LogisticFit:
    """Fit a logistic regression to each study, by maximum likelihood with no penalty.

    An intercept is added. A study whose estimate does not exist (Albert and Anderson, Biometrika
    1984; 71: 1-10) or is not unique gets NaN and a flag, and one warning counts such studies.

    Parameters
    ----------
    y_true
        (rows,) for labels that all studies share, or (studies, rows).
    X
        (studies, rows, predictors), or (rows, predictors) if there is one study or all share them.
        The studies may take several axes. At most 500 predictors, all finite.
    pos_label, workers, progress
        As for `rankroc.auc`.

    Returns
    -------
    A `LogisticFit`.

    Examples
    --------
    >>> from rankroc.studies import fit_logistic
    >>> fit = fit_logistic([0, 0, 1, 0, 1, 1], [[0], [0], [0], [1], [1], [1]])
    >>> fit.coefficients.round(3)
    array([-0.693,  1.386])
    >>> fit.predict([[0], [1]]).round(3)
    array([0.333, 0.667])
    """
    sample, predictors = read_regressions(y_true, X, pos_label)
    coefficients, statuses = logistic.fit(sample, predictors, Execution(workers, progress))
    converged = statuses == FitStatus.CONVERGED
    if not converged.all():
        counts = {cause: np.count_nonzero(statuses == key) for key, cause in FAILURES.items()}
        causes = ", ".join(f"{count:,} with {cause}" for cause, count in counts.items() if count)
        warn(f"{sum(counts.values()):,} of {statuses.size:,} fits give NaN: {causes}")
    flags = converged, statuses == FitStatus.SEPARATED, statuses == FitStatus.COLLINEAR
    converged, separated, collinear = flags if statuses.ndim else map(bool, flags)
    return LogisticFit(coefficients, converged, separated, collinear, predictor_names(X))
