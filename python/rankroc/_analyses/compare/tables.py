"""From the covariance of many AUCs to their tables and contrasts."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from rankroc._analyses.compare.conclusion import Difference, gap_between, limits_and_test
from rankroc._extras import draw
from rankroc._inference.contrasts import wald_test
from rankroc._inference.covariance import NEGLIGIBLE, Joint
from rankroc._inference.distributions import quantile
from rankroc._inference.intervals import logit_limits
from rankroc._inference.multiplicity import adjusted
from rankroc._inputs.frames import in_order_of
from rankroc._results import text
from rankroc._results.comparisons import Contrast
from rankroc._results.estimates import SIZES
from rankroc._results.layout import Part, Printable
from rankroc._results.table import Table
from rankroc._scalars import counts
from rankroc._statistics.definitions import WHOLE_AUC
from rankroc._types import Array, Data
from rankroc._warnings import ONE_MEMBER, warn_where


@dataclass(frozen=True, eq=False, repr=False)
class MultipleComparison(Printable):
    """The AUCs of several classifiers, with all their differences.

    Attributes
    ----------
    names, auc, covariance
        In the order given.
    pvalues, adjusted_pvalues
        Symmetric matrices of two-sided tests, with 1 on the diagonal.
    pairs
        A row for each pair: `first`, `second`, `difference`, `standard_error`, `low`, `high`,
        `statistic`, `df`, `pvalue` and `adjusted_pvalue`. The limits are not adjusted.
    joint
        The test that all AUCs are equal.
    summary
        A row for each classifier: `name`, `auc`, `standard_error`, the default interval's `low` and
        `high`, `somers_d`, the best `accuracy` with its `threshold`, `fpr` and `tpr`, and
        `n_positives`, `n_negatives` and `n_omitted`. Of equally accurate thresholds it takes the
        strictest.
    paired, pairing, adjust, confidence_level
        Whether subjects are shared and why, and the options used.
    direction, weight_type, n_clusters
        Which scores of each classifier point to the positives, what any weights stand for, and the
        clusters in use.
    """

    names: list[Any]
    auc: Array
    covariance: Array
    pvalues: Array
    adjusted_pvalues: Array
    pairs: Table
    joint: Contrast
    summary: Table
    paired: bool
    pairing: str
    adjust: str
    confidence_level: float
    _joint: Joint
    direction: list[str] | None = None
    weight_type: str | None = None
    n_clusters: int | None = None

    def contrast(self, weights: Data) -> Contrast:
        """Estimate weighted sums of the AUCs, and test that all of them are 0.

        `weights` has one entry per classifier, such as [1, -0.5, -0.5], or several such rows. The
        rows need not be independent. A dict, a Series or a data frame's columns go by name, and a
        classifier that they leave out has weight 0.
        """
        rows = np.asarray(in_order_of(weights, self.names), float)
        if (
            rows.ndim not in (1, 2)
            or rows.shape[-1] != len(self.names)
            or not rows.size
            or not np.isfinite(rows).all()
        ):
            raise ValueError(
                f"the contrast has shape {rows.shape}; pass rows of {len(self.names)} numbers"
            )
        return _contrast(rows, self._joint, self.confidence_level)

    def plot(self, ax: Any = None, **options: Any) -> Any:
        """Draw it with `rankroc.plot.forest`, and return the axes."""
        return draw("forest", self, ax=ax, **options)

    def to_dict(self) -> dict[str, Any]:
        """Return the summary's columns."""
        return self.summary.to_dict()

    def _parts(self) -> list[Part]:
        summary = {
            key: self.summary[key] for key in ("name", "auc", "standard_error", "low", "high")
        }
        pairs = {
            key: self.pairs[key]
            for key in ("first", "second", "difference", "low", "high", "pvalue", "adjusted_pvalue")
        }
        level = text.level(self.confidence_level, "two-sided")
        sizes = {
            text.sizes(*row)
            for row in zip(*(self.summary[key].tolist() for key in SIZES), strict=True)
        }
        if len(sizes) > 1:
            summary |= {key: self.summary[key] for key in SIZES if self.summary[key].any()}
        if mixed := len(set(self.direction or ())) > 1:
            summary["direction"] = self.direction
        setting = text.brackets(
            self.pairing,
            "" if mixed else text.direction(self.direction),
            sizes.pop() if len(sizes) == 1 else "",
            text.design(self.weight_type, self.n_clusters),
        )
        return [
            f"AUC with {level} {setting}",
            summary,
            f"All equal: {self.joint._outcome()}",
            f"Pairs (DeLong; adjustment: {self.adjust})",
            pairs,
        ]


def tabulate(
    joint: Joint,
    names: list[Any],
    thresholds: list[Any],
    setting: dict[str, Any],
    adjust: str,
    level: float,
) -> MultipleComparison:
    """Make the result of `compare_all`."""
    warn_where(np.isnan(joint.each.variance) & ~np.isnan(joint.each.auc), ONE_MEMBER)
    tail = (1 - level) / 2
    pairs, pvalues, adjusted_pvalues = _all_pairs(joint, names, tail, adjust)
    small = joint._replace(loadings=[])
    together = _contrast(np.eye(len(names))[1:] - np.eye(1, len(names)), small, level)
    summary = _summary(joint, names, thresholds, tail)
    return MultipleComparison(
        names,
        joint.each.auc,
        joint.covariance,
        pvalues,
        adjusted_pvalues,
        pairs,
        together,
        summary,
        adjust=adjust,
        confidence_level=level,
        _joint=small,
        **setting,
    )


def _summary(joint: Joint, names: list[Any], thresholds: list[Any], tail: float) -> Table:
    each = joint.each
    low, high = logit_limits(each, tail)
    accuracy, fpr, tpr, _ = joint.most_accurate
    return Table(
        {
            "name": names,
            "auc": each.auc,
            "standard_error": np.sqrt(each.variance),
            "low": low,
            "high": high,
            "somers_d": 2 * each.auc - 1,
            "accuracy": accuracy,
            "threshold": np.array(thresholds)
            if all(isinstance(t, float) for t in thresholds)
            else thresholds,
            "fpr": fpr,
            "tpr": tpr,
            "n_positives": counts(each.n_positives),
            "n_negatives": counts(each.n_negatives),
            "n_omitted": counts(each.n_omitted),
        }
    )


def _all_pairs(
    joint: Joint, names: list[Any], tail: float, adjust: str
) -> tuple[Table, Array, Array]:
    pair = first, second = np.triu_indices(len(names), 1)
    a, b, df = joint.each.auc[first], joint.each.auc[second], joint.df[pair]
    difference = gap_between(a, b)
    standard_error = np.sqrt(joint.difference_variances()[pair])
    found = Difference(
        a, b, difference, standard_error, None if np.isinf(df).all() else df, joint.together[pair]
    )
    low, high, statistic, pvalue = limits_and_test(
        found, WHOLE_AUC.bounds, "two-sided", tail, warn_of_lone=False
    )
    corrected = adjusted(pvalue, adjust)
    matrices = np.ones((2, len(names), len(names)))
    matrices[:, first, second] = matrices[:, second, first] = pvalue, corrected
    labels = np.fromiter(names, object)
    columns = {
        "first": labels[first].tolist(),
        "second": labels[second].tolist(),
        "difference": difference,
        "standard_error": standard_error,
        "low": low,
        "high": high,
        "statistic": statistic,
        "df": df,
        "pvalue": pvalue,
        "adjusted_pvalue": corrected,
    }
    return Table(columns), matrices[0], matrices[1]


def _contrast(weights: Array, joint: Joint, level: float) -> Contrast:
    rows = np.atleast_2d(weights)
    estimates, spread = rows @ joint.each.auc, rows @ joint.covariance @ rows.T
    scale = rows**2 @ joint.covariance.diagonal()
    df, clustered = joint.df_of(np.flatnonzero(rows.any(axis=0)))
    statistic, rank, pvalue, reference = wald_test(estimates, spread, scale, df, clustered)
    variances = spread.diagonal()
    errors = np.sqrt(np.where(variances < np.maximum(NEGLIGIBLE, 1e-13 * scale), 0, variances))
    unfounded = (errors == 0) & ((abs(estimates) > 1e-14) | (scale < NEGLIGIBLE))
    reach = quantile((1 - level) / 2, df if clustered else None) * np.where(
        unfounded, np.nan, errors
    )
    fields = (estimates, errors, estimates - reach, estimates + reach)
    estimate, standard_error, low, high = (v if weights.ndim == 2 else float(v[0]) for v in fields)
    return Contrast(estimate, standard_error, low, high, level, statistic, rank, pvalue, reference)
