"""The result of the Wu and Lee study."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from rankroc._extras import draw
from rankroc._results.base import Result
from rankroc._results.layout import Part
from rankroc._types import Array

MODELS = ("baseline", "ordinary marker", "gray-zone marker", "gray-zone marker x kernel")
MEASURES = ("auc", "gini", "pietra", "scaled_brier")
RISK_EDGES = np.linspace(0, 1, 51)
QUANTITIES = {
    "mean": "means",
    "standard_error": "standard_errors",
    "improvement": "improvements",
    "improvement_error": "improvement_errors",
    "relative_improvement": "relative_improvements",
    "relative_improvement_error": "relative_improvement_errors",
}


@dataclass(frozen=True, repr=False, eq=False)
class WuLeeStudy(Result):
    """Means over the replicates. Each table has a row for each model and a column for each measure.

    Attributes
    ----------
    models
        The baseline; with the ordinary marker; with the gray-zone marker; and with the gray-zone
        marker times its kernel, which is the form in which it acts.
    measures
        The AUC, and Wu and Lee's Gini, Pietra and scaled Brier (see `rankroc.risk_spread`).
    means, standard_errors
        The means and their Monte Carlo errors.
    improvements, improvement_errors
        Each mean less the baseline's, and its Monte Carlo error.
    relative_improvements, relative_improvement_errors
        The same as a share of the baseline's mean.
    risk_counts, risk_edges
        Histograms of all predicted risks, by model, outcome (0 or 1) and bin, and the bins' edges.
    scheme, n_replicates
        As given.
    """

    models: tuple[str, ...]
    measures: tuple[str, ...]
    means: Array
    standard_errors: Array
    improvements: Array
    improvement_errors: Array
    relative_improvements: Array
    relative_improvement_errors: Array
    risk_counts: Array
    risk_edges: Array
    scheme: int
    n_replicates: int

    def plot(self, ax: Any = None, **options: Any) -> Any:
        """Draw it with `rankroc.plot.risk_histograms`, and return the axes."""
        return draw("risk_histograms", self, ax=ax, **options)

    def to_dict(self) -> dict[str, Any]:
        """Return columns with a row for each model and measure."""
        keys = {
            "model": [model for model in self.models for _ in self.measures],
            "measure": list(self.measures) * len(self.models),
        }
        return keys | {key: getattr(self, field).ravel() for key, field in QUANTITIES.items()}

    def _is_single(self) -> bool:
        return False

    def _parts(self) -> list[Part]:
        def table(values: Array, errors: Array, template: str, first: int) -> dict[str, Any]:
            cells = np.vectorize(template.format)(values, errors)[first:].T.tolist()
            return {"model": self.models[first:]} | dict(zip(self.measures, cells, strict=True))

        percent = 100 * self.relative_improvements, 100 * self.relative_improvement_errors
        return [
            f"Wu and Lee's scheme {self.scheme}: means of {self.n_replicates:,} replicates "
            "(Monte Carlo error)",
            table(self.means, self.standard_errors, "{:.4f} ({:.4f})", 0),
            "Improvement on the baseline",
            table(self.improvements, self.improvement_errors, "{:+.4f} ({:.4f})", 1),
            "Relative improvement, %",
            table(*percent, "{:+.2f} ({:.2f})", 1),
        ]


def summarise(
    scheme: int, count: int, sums: Array, products: Array, histograms: Array
) -> WuLeeStudy:
    """Make the result from the sums and cross products of each model's measures."""
    shape = (len(MODELS), len(MEASURES))
    covariance = (products - np.outer(sums, sums) / count) / (count - 1) / count
    means, variances = (sums / count).reshape(shape), covariance.diagonal().reshape(shape)
    with_baseline = np.einsum("imm->im", covariance.reshape(shape * 2)[:, :, 0])
    ratios = means / means[0]

    def error_of_gap(factor: Any) -> Array:
        variance = variances - 2 * factor * with_baseline + factor**2 * variances[0]
        return np.sqrt(np.maximum(variance, 0))  # type: ignore[no-any-return]

    return WuLeeStudy(
        MODELS,
        MEASURES,
        means,
        np.sqrt(variances),
        means - means[0],
        error_of_gap(1),
        ratios - 1,
        error_of_gap(ratios) / means[0],  # By the delta method.
        histograms,
        RISK_EDGES.copy(),
        scheme,
        count,
    )
