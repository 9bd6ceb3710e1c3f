"""Smooth curves."""

from copy import copy
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rankroc._inputs.options import only_one, proportion, rates
from rankroc._kernel import calls
from rankroc._results.base import Result
from rankroc._results.layout import Part
from rankroc._results.points import COUNTS, OperatingPoints, points_from, shares_from
from rankroc._scalars import NAN, special
from rankroc._types import Array


@dataclass(frozen=True, eq=False)
class GoodnessOfFit(Result):
    """Pearson's chi-square `statistic`, with `df` and `pvalue`.

    It has a cell for each distinct score in each class, and `df` is the number of distinct scores
    less 3. It is a test for ratings. With more than 20 distinct scores, many cells expect almost
    nobody and the statistic does not follow chi-square, so `pvalue` is NaN.
    """

    statistic: float
    df: int
    pvalue: float


@dataclass(frozen=True, repr=False, eq=False)
class SmoothRoc(Result):
    """A smooth ROC curve. A field that its method lacks is None.

    Attributes
    ----------
    method, auc, fpr, tpr
        The points run from (0, 0) to (1, 1).
    a, b
        Of a binormal curve, TPR = Phi(a + b * probit(FPR)).
    bandwidth
        Of "density".
    standard_error, a_standard_error, b_standard_error, log_likelihood, goodness_of_fit
        Of "binormal-ml", from the observed information. The first is the AUC's. They are NaN with
        clusters, strata, folds or sampling weights.
    cutpoints
        Of "binormal-ml": the borders between categories, on the negatives' standard normal scale.
    prevalence
        The sample's. It is None for a curve stored by release 0.1.0.
    """

    method: str
    auc: float
    fpr: Array
    tpr: Array
    a: float | None = None
    b: float | None = None
    bandwidth: float | None = None
    standard_error: float | None = None
    a_standard_error: float | None = None
    b_standard_error: float | None = None
    log_likelihood: float | None = None
    cutpoints: Array | None = None
    goodness_of_fit: GoodnessOfFit | None = None
    prevalence: float | None = None

    def at(
        self, *, sensitivity: Any = None, specificity: Any = None, prevalence: float | None = None
    ) -> OperatingPoints:
        """Return the point at a sensitivity or a specificity, or at each of several.

        A binormal curve is evaluated by its formula, and a density's is interpolated. The points
        have no threshold and no counts. Predictive values, accuracy and F scores use `prevalence`,
        else the sample's.
        """
        name, value = only_one({"sensitivity": sensitivity, "specificity": specificity})
        given = rates(value, name)
        if name == "sensitivity":
            shares = shares_from(given, 1 - self._other_rate(given, True))
        else:
            shares = shares_from(self._other_rate(1 - given, False), given)
        if prevalence is None:
            prevalence = NAN if self.prevalence is None else self.prevalence
        else:
            prevalence = proportion(prevalence, "prevalence")
        unknown = np.full_like(given, NAN)
        points = points_from(shares, shares, unknown, prevalence, prevalence=prevalence)
        return replace(points, **{count: copy(points.threshold) for count in COUNTS})

    def _other_rate(self, rate: Array, is_tpr: bool) -> Array:
        """Return the FPR at each TPR, or the TPR at each FPR."""
        if self.a is None or self.b is None:
            points = np.column_stack([self.fpr, self.tpr])
            return calls.points_at(points, is_tpr, rate.ravel().tolist())[0].reshape(rate.shape)
        probit = special("ndtri", rate)
        other = (probit - self.a) / self.b if is_tpr else self.a + self.b * probit
        return np.asarray(special("ndtr", other))

    def to_dict(self) -> dict[str, Any]:
        """Return the points as columns, for `pandas.DataFrame` or `polars.DataFrame`."""
        return {"fpr": self.fpr, "tpr": self.tpr}

    def _parts(self) -> list[Part]:
        error = "" if self.standard_error is None else f", SE {self.standard_error:.3g}"
        shape = (
            f"bandwidth {self.bandwidth:.6g}"
            if self.a is None
            else f"a = {self.a:.3f}, b = {self.b:.3f}"
        )
        return [f"Smooth ROC curve: AUC {self.auc:.3f}{error} ({self.method}; {shape})"]

    def _notebook_parts(self) -> list[Part]:
        fitted = {key: value for key, value in vars(self).items() if isinstance(value, float)}
        return [*self._parts(), {key: [value] for key, value in fitted.items()}]
