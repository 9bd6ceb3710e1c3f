"""Smooth curves."""

from dataclasses import dataclass
from typing import Any

from rankroc._results.base import Result
from rankroc._results.layout import Part
from rankroc._types import Array


@dataclass(frozen=True, eq=False)
class GoodnessOfFit(Result):
    """Pearson's chi-square `statistic`, with `df` and `pvalue`.

    It suits ratings. The runs of continuous scores hold too few subjects each for it to mean much.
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
        clusters, and with weights that are not frequencies.
    cutpoints
        Of "binormal-ml": the borders between categories, on the negatives' standard normal scale.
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
