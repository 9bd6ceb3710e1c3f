"""A ranking of features."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from rankroc._inputs.expression import LOGARITHMS
from rankroc._inputs.options import count_of
from rankroc._results import text
from rankroc._results.base import VectorResult
from rankroc._results.layout import Part
from rankroc._results.table import Table
from rankroc._types import Array, Value

SCANPY_COLUMNS = {
    "group": "class",
    "names": "feature",
    "scores": "statistic",
    "logfoldchanges": "logfoldchanges",
    "pvals": "pvalue",
    "pvals_adj": "adjusted_pvalue",
    "pct_nz_group": "share_expressed",
    "pct_nz_reference": "share_expressed_reference",
}


@dataclass(frozen=True, repr=False, eq=False)
class FeatureRanking(VectorResult):
    """How well each feature separates the classes, in the order of the columns.

    With more than two classes and no `pos_label`, each field has a row for each class, set against
    the rest or the `reference`.

    Attributes
    ----------
    auc, standard_error
        The chance that a positive has the higher value, never folded about 0.5, and its
        standard error: DeLong's, or under censoring that from its influence function.
    direction
        Whether the positives are "higher" or "lower", or "neither" if the AUC is 0.5 or NaN.
    statistic, pvalue, adjusted_pvalue
        Mann and Whitney's z, corrected for ties, or with clusters, strata or sampling weights the
        statistic of `auc_test`. The adjustment is over one class's features.
    score
        What the features are ranked by: the chosen statistic of each, turned round where low values
        are taken to point to the positives.
    order
        The features' positions, best first. Equal scores go by the AUC, then by position.
    top_probability
        The share of bootstrap replicates in which the feature is among the `top_k` best, or None.
    mean, mean_reference, share_expressed, share_expressed_reference
        The mean of the values as given, and the share of them that are not 0, in the class and in
        what it is set against. None unless there is a `scale`, a `reference` or an AnnData.
    log2_fold_change
        log2 of the ratio of the two mean amounts, with the logarithm of `scale` undone first. It is
        infinite if one mean is 0, NaN if both are, and None without a `scale`.
    n_positives, n_negatives, n_omitted
        The samples used, and those that lack the feature or a class.
    names, classes
        The features' names, if X has any, and the classes if each has a row; otherwise None.
    pos_label
        The positive class, or None if each class has a row. It and `n_omitted` are None in a result
        stored by release 0.1.0.
    name, alternative, adjust, top_k, n_resamples, reference, scale
        The statistic in words, and the options used.
    method, weight_type, n_clusters, n_strata
        The test, and the design.
    horizon, n_censored
        For a `Survival`, its horizon, and how many of all the samples were censored by then.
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
    n_omitted: Value = None
    pos_label: Any = None
    method: str = "mann-whitney"
    weight_type: str | None = None
    n_clusters: int | None = None
    n_strata: int | None = None
    reference: Any = None
    scale: str | None = None
    mean: Value = None
    mean_reference: Value = None
    share_expressed: Value = None
    share_expressed_reference: Value = None
    log2_fold_change: Value = None
    horizon: Any = None
    n_censored: int | None = None

    shown: ClassVar = ("auc", "direction", "score", "pvalue", "adjusted_pvalue", "top_probability")
    per_vector: ClassVar = (
        *("auc", "standard_error", "direction", "score", "statistic", "pvalue", "adjusted_pvalue"),
        *("top_probability", "n_positives", "n_negatives", "n_omitted"),
        *("mean", "mean_reference", "share_expressed", "share_expressed_reference"),
        "log2_fold_change",
    )

    def top(self, count: int = 10) -> Table:
        """Return a row for each of the best features, of each class if there are several."""
        return Table(self._rows(np.atleast_2d(self.order)[:, : count_of(count, "count")]))

    def to_dict(self) -> dict[str, Any]:
        """Return a row for each feature, in the order of the columns, class after class."""
        return self._rows(np.indices(np.atleast_2d(self.order).shape)[1])

    def scanpy_table(self) -> Table:
        """Return the columns of `scanpy.get.rank_genes_groups_df`, each group by falling z.

        `logfoldchanges` is scanpy's approximation: it undoes the logarithm of each mean, and adds
        1e-9 to both. On logarithms it therefore differs from `log2_fold_change`.
        """
        if self.scale is None:
            raise ValueError(
                "the table has fold changes, which depend on what the values are; pass "
                "scale='log1p' or scale='linear' to rank_features"
            )
        rows = self._rows(np.argsort(-_by_class(self.statistic), kind="stable"))
        means = np.array([rows["mean"], rows["mean_reference"]])
        if (logarithm := LOGARITHMS[self.scale]) is not None:
            means = (np.expm1 if logarithm[1] else np.exp)(means * logarithm[0])
        with np.errstate(invalid="ignore"):
            own, other = np.log2(means + 1e-9)
            rows["logfoldchanges"] = own - other
        return Table({name: rows[key] for name, key in SCANPY_COLUMNS.items() if key in rows})

    def _rows(self, places: Array) -> dict[str, Any]:
        def chosen(value: Value) -> Array:
            return np.take_along_axis(_by_class(value), places, 1).ravel()

        columns: dict[str, Any] = {}
        if self.classes is not None:
            columns["class"] = [label for label in self.classes for _ in range(places.shape[1])]
        names, positions = self.names, places.ravel()
        columns["feature"] = positions if names is None else [names[j] for j in positions.tolist()]
        columns["rank"] = chosen(self.order.argsort()) + 1
        return columns | {key: chosen(getattr(self, key)) for key in self._vector_fields()}

    def _parts(self) -> list[Part]:
        best = self.top(10 if self.classes is None else max(1, 12 // len(self.classes))).to_dict()
        omitted = _by_class(0 if self.n_omitted is None else self.n_omitted).max(axis=0)
        keys = (
            "class",
            "feature",
            *self.shown,
            "log2_fold_change",
            *["n_omitted"] * bool(omitted.any()),
        )
        setting = text.brackets(
            f"{self.alternative} {text.method(self.method, None, text.is_beyond_delong(self))}",
            f"adjustment: {self.adjust}",
            text.horizon(self.horizon),
            text.design(self.weight_type, self.n_clusters, self.n_strata),
        )
        title = f"The best of {self.order.shape[-1]:,} features by {self.name} {setting}"
        lines = [title, self._class_sizes()]
        if omitted.any():
            lines.append(
                f"Missing values in {np.count_nonzero(omitted):,} of the features: "
                f"up to {omitted.max():,} of the samples omitted from each"
            )
        return ["\n".join(lines), {key: best[key] for key in keys if key in best}]

    def _class_sizes(self) -> str:
        positives, negatives = _by_class(self.n_positives), _by_class(self.n_negatives)
        bound = "up to " * bool(np.ptp(positives, axis=1).any() or np.ptp(negatives, axis=1).any())
        against = "against the rest" if self.reference is None else f"against {self.reference}"
        if self.classes is None:
            name = "Samples" if self.pos_label is None else f"Class {self.pos_label} {against}"
            counts = int(positives.max()), int(negatives.max()), 0, self.n_censored
            return f"{name}: {bound}{text.sizes(*counts)}"
        sizes = [
            f"{label} ({bound}{size:,})"
            for label, size in zip(
                self.classes[: text.TABLE_ROWS], positives.max(axis=1), strict=False
            )
        ]
        more = ["..."] * (len(self.classes) > len(sizes))
        return f"Each of {len(self.classes):,} classes {against}: {', '.join(sizes + more)}"


def _by_class(value: Value) -> Array:
    """Return a field with a row for each class and a column for each feature."""
    return np.atleast_2d(np.array(list(value.values())).T if isinstance(value, dict) else value)
