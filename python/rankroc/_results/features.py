"""A ranking of features."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from rankroc._inputs.options import integer
from rankroc._results.base import Result
from rankroc._results.layout import Part
from rankroc._results.table import Table
from rankroc._types import Array, Value


@dataclass(frozen=True, repr=False, eq=False)
class FeatureRanking(Result):
    """How well each feature separates the classes, in the order of the columns.

    With more than two classes each field has a row for each class, set against the rest.

    Attributes
    ----------
    auc, standard_error
        The chance that a positive has the higher value, never folded about 0.5, and DeLong's
        standard error.
    direction
        Whether the positives are "higher" or "lower", or "neither" if the AUC is 0.5 or NaN.
    statistic, pvalue, adjusted_pvalue
        Mann and Whitney's z, corrected for ties. The adjustment is over one class's features.
    score
        What the features are ranked by: the chosen statistic of each, turned round where low values
        are taken to point to the positives.
    order
        The features' positions, best first. Equal scores go by the AUC, then by position.
    top_probability
        The share of bootstrap replicates in which the feature is among the `top_k` best, or None.
    n_positives, n_negatives
        The samples used.
    names, classes
        A data frame's column names, and the classes if there are more than two; otherwise None.
    name, alternative, adjust, top_k, n_resamples
        The statistic in words, and the options used.
    """

    auc: Value
    standard_error: Value
    direction: Value
    statistic: Value
    pvalue: Value
    adjusted_pvalue: Value
    score: Value
    order: Array
    top_probability: Value
    n_positives: Value
    n_negatives: Value
    names: list[Any] | None
    classes: list[Any] | None
    name: str
    alternative: str
    adjust: str
    top_k: int | None
    n_resamples: int | None

    shown: ClassVar = ("auc", "direction", "score", "pvalue", "adjusted_pvalue", "top_probability")
    per_vector: ClassVar = (
        *("auc", "standard_error", "direction", "score", "statistic", "pvalue", "adjusted_pvalue"),
        *("top_probability", "n_positives", "n_negatives"),
    )

    def top(self, count: int = 10) -> Table:
        """Return a row for each of the best features, of each class if there are several."""
        if integer(count, "count") < 1:
            raise ValueError(f"count is {count}; pass a positive number")
        return Table(self._rows(np.atleast_2d(self.order)[:, :count]))

    def to_dict(self) -> dict[str, Any]:
        """Return a row for each feature, in the order of the columns, class after class."""
        return self._rows(np.indices(np.atleast_2d(self.order).shape)[1])

    def _rows(self, places: Array) -> dict[str, Any]:
        def chosen(value: Value) -> Array:
            array = np.array(list(value.values())).T if isinstance(value, dict) else value
            return np.take_along_axis(np.atleast_2d(array), places, 1).ravel()

        columns: dict[str, Any] = {}
        if self.classes is not None:
            columns["class"] = [label for label in self.classes for _ in range(places.shape[1])]
        names, positions = self.names, places.ravel()
        columns["feature"] = positions if names is None else [names[j] for j in positions.tolist()]
        columns["rank"] = chosen(self.order.argsort()) + 1
        return columns | {key: chosen(getattr(self, key)) for key in self._vector_fields()}

    def _parts(self) -> list[Part]:
        best = self.top(10 if self.classes is None else max(1, 12 // len(self.classes))).to_dict()
        keys = ("class", "feature", *self.shown)
        title = (
            f"The best of {self.order.shape[-1]:,} features by {self.name} "
            f"({self.alternative} Mann-Whitney; adjustment: {self.adjust})"
        )
        return [title, {key: best[key] for key in keys if key in best}]
