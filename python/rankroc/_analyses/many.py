"""The comparison of many classifiers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from rankroc._analyses.auc_limits import ONE_MEMBER, logit_limits
from rankroc._analyses.contrasts import ADJUSTMENTS, adjusted, wald_test
from rankroc._analyses.covariance import NEGLIGIBLE, Joint, estimate_jointly
from rankroc._analyses.curve import Roc, roc
from rankroc._analyses.difference import Difference, limits_and_test
from rankroc._analyses.numeric import counts, quantile
from rankroc._analyses.statistics import WHOLE_AUC
from rankroc._inputs.design import Cohort, design_of
from rankroc._inputs.frames import column_names
from rankroc._inputs.options import choice, optional_flag, tail_probability
from rankroc._inputs.prepare import make_sample
from rankroc._inputs.sample import Sample, columns_of, complete_in_all
from rankroc._inputs.scores import thresholds_from
from rankroc._inputs.weights import for_inference
from rankroc._results import text
from rankroc._results.inference import Contrast
from rankroc._results.table import Table
from rankroc._results.warnings import warn_where
from rankroc._types import Array, Data, Direction, NanPolicy, WeightType

MOST_CURVES = 5000
ARGUMENTS = ("y_true", "curves", "sample_weight")


@dataclass(frozen=True, eq=False, repr=False)
class MultipleComparison:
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
    _cluster_df: float

    def contrast(self, weights: Data) -> Contrast:
        """Estimate weighted sums of the AUCs, and test that all of them are 0.

        `weights` has one entry per classifier, such as [1, -0.5, -0.5], or several such rows. The
        rows need not be independent.
        """
        rows = np.asarray(weights, float)
        if (
            rows.ndim not in (1, 2)
            or rows.shape[-1] != len(self.names)
            or not rows.size
            or not np.isfinite(rows).all()
        ):
            raise ValueError(
                f"the contrast has shape {rows.shape}; pass rows of {len(self.names)} numbers"
            )
        return _contrast(rows, self.auc, self.covariance, self._cluster_df, self.confidence_level)

    def to_dict(self) -> dict[str, Any]:
        """Return the summary's columns."""
        return self.summary.to_dict()

    def __repr__(self) -> str:
        summary = {
            key: self.summary[key] for key in ("name", "auc", "standard_error", "low", "high")
        }
        pairs = {
            key: self.pairs[key]
            for key in ("first", "second", "difference", "low", "high", "pvalue", "adjusted_pvalue")
        }
        level = text.level(self.confidence_level, "two-sided")
        return (
            f"AUC with {level} ({self.pairing})\n{text.table(summary)}\n"
            f"All equal: {self.joint._outcome()}\n"
            f"Pairs (DeLong; adjustment: {self.adjust})\n{text.table(pairs)}"
        )


def compare_all(
    curves: Sequence[Roc] | Mapping[Any, Roc] | Data,
    *,
    paired: bool | None = None,
    adjust: str = "holm",
    confidence_level: float = 0.95,
    y_true: Data | None = None,
    pos_label: Any = None,
    direction: Direction | Mapping[Any, Direction] = "higher",
    sample_weight: Data | None = None,
    weight_type: WeightType | None = None,
    cluster: Data | None = None,
    nan_policy: NanPolicy = "raise",
    workers: int | None = None,
    progress: bool | None = None,
) -> MultipleComparison:
    """Compare the AUCs of many classifiers by DeLong's covariance, sorting each once.

    Parameters
    ----------
    curves
        A list or dict of curves from `roc`. With `y_true`, a data frame or a dict of scores.
    paired
        As for `compare`. Paired classifiers are compared on the rows that are complete in all.
    adjust
        The correction of the pairs' p-values: "holm", "bonferroni", "bh" (Benjamini and Hochberg),
        "by" (Benjamini and Yekutieli) or "none".
    confidence_level, workers, progress
        As for `auc_interval`.
    y_true, pos_label, direction, sample_weight, weight_type, cluster, nan_policy
        For scores only, as for `roc`. `direction` may be a dict by name; the rest are "higher".

    Examples
    --------
    >>> import rankroc
    >>> scores = {"a": [1, 2, 3, 6, 4, 5, 7, 8], "b": [5, 1, 7, 3, 2, 8, 4, 6]}
    >>> result = rankroc.compare_all(scores, y_true=[0, 0, 0, 0, 1, 1, 1, 1])
    >>> result.auc, round(result.joint.pvalue, 3)
    (array([0.875, 0.625]), 0.386)
    """
    choice(adjust, "adjust", ADJUSTMENTS)
    tail, paired = tail_probability(confidence_level, "two-sided"), optional_flag(paired, "paired")
    names = _names_of(curves)
    options = {
        "pos_label": pos_label,
        "sample_weight": sample_weight,
        "weight_type": weight_type,
        "cluster": cluster,
    }
    if y_true is None:
        if any(value is not None for value in options.values()) or (direction, nan_policy) != (
            "higher",
            "raise",
        ):
            raise ValueError("options for scores have no effect on curves; pass them to roc")
    elif paired is False:
        raise ValueError("scores that share y_true are paired; for separate samples pass curves")
    if (
        y_true is not None
        and isinstance(direction, str)
        and cluster is None
        and column_names(curves, "curves")
    ):
        sample = make_sample(
            ARGUMENTS, (y_true, curves), sample_weight, pos_label, direction, nan_policy, None
        )
        sample = complete_in_all(for_inference(sample, weight_type))
        joint = estimate_jointly([Cohort(list(range(len(names))), sample)], workers, progress)
        thresholds = _thresholds_in_frame(sample, joint)
        design = True, "paired: all classifiers share y_true"
    else:
        if y_true is not None:
            options.update(nan_policy=nan_policy, workers=workers, progress=progress)
            curves, paired = _curves_of(curves, names, y_true, direction, options), True
        joint, thresholds, design = _estimate_curves(curves, paired, workers, progress)
    warn_where(np.isnan(joint.each.variance) & ~np.isnan(joint.each.auc), ONE_MEMBER)
    pairs, pvalues, adjusted_pvalues = _all_pairs(joint, names, tail, adjust)
    against_first = np.eye(len(names))[1:] - np.eye(1, len(names))
    level = float(confidence_level)
    together = _contrast(against_first, joint.each.auc, joint.covariance, joint.cluster_df, level)
    return MultipleComparison(
        names, joint.each.auc, joint.covariance, pvalues, adjusted_pvalues, pairs, together,
        _summary(joint, names, thresholds, tail), *design, adjust, level, joint.cluster_df,
    )  # fmt: skip


def _names_of(curves: Any) -> list[Any]:
    columns = column_names(curves, "curves")
    if columns is not None or isinstance(curves, Mapping):
        names = list(curves if columns is None else columns.names)
    elif isinstance(curves, list | tuple):
        names = [getattr(curve, "name", None) or f"curve {k + 1}" for k, curve in enumerate(curves)]
    else:
        raise TypeError(
            f"curves is of type {type(curves).__name__}; pass a list, a dict or a data frame"
        )
    if not 2 <= len(names) <= MOST_CURVES:
        raise ValueError(
            f"there are {len(names):,} curves; pass from 2 up to the limit of {MOST_CURVES:,}"
        )
    return names


def _curves_of(
    scores: Any, names: list[Any], y_true: Data, direction: Any, options: dict[str, Any]
) -> list[Roc]:
    if isinstance(direction, Mapping) and (unknown := set(direction) - set(names)):
        raise ValueError(
            f"direction names {unknown.pop()!r}, which is not a classifier; pass one of {names}"
        )
    columns = scores if isinstance(scores, list | tuple) else [scores[name] for name in names]
    if any(isinstance(column, Roc) for column in columns):
        raise ValueError("curves have their own labels; leave y_true out")
    words = [
        direction.get(name, "higher") if isinstance(direction, Mapping) else direction
        for name in names
    ]
    return [
        roc(y_true, column, direction=word, **options)
        for column, word in zip(columns, words, strict=True)
    ]


def _estimate_curves(
    given: Any, paired: bool | None, workers: int | None, progress: bool | None
) -> tuple[Joint, list[Any], tuple[bool, str]]:
    curves = list(given.values() if isinstance(given, Mapping) else given)
    if column_names(given, "curves") or not all(isinstance(curve, Roc) for curve in curves):
        raise TypeError("pass curves from rankroc.roc, or scores together with y_true=")
    design = design_of(
        [c._subjects for c in curves], [for_inference(c._sample) for c in curves], paired
    )
    joint = estimate_jointly(design.cohorts, workers, progress)
    thresholds: list[Any] = [np.nan] * len(curves)
    for cohort in design.cohorts:
        for k, groups in zip(cohort.members, cohort.sample.scores, strict=True):
            if not np.isnan(row := joint.most_accurate[3, k]):
                point = 0 if row < 0 else int(groups[int(row)]) + 1
                (thresholds[k],) = curves[k].thresholds[point : point + 1].tolist()
    return joint, thresholds, (design.paired, design.reason)


def _thresholds_in_frame(sample: Sample, joint: Joint) -> list[Any]:
    return [
        np.nan
        if np.isnan(row)
        else thresholds_from(
            scores._replace(data=scores.data[[max(0, int(row))]]), sample.higher[0]
        ).tolist()[int(row >= 0)]
        for scores, row in zip(columns_of(sample), joint.most_accurate[3], strict=True)
    ]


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
    difference = np.where(abs(a - b) < 1e-14, 0, a - b)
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


def _contrast(
    weights: Array, aucs: Array, covariance: Array, cluster_df: float, level: float
) -> Contrast:
    rows = np.atleast_2d(weights)
    estimates, spread = rows @ aucs, rows @ covariance @ rows.T
    scale = rows**2 @ covariance.diagonal()
    statistic, rank, pvalue = wald_test(estimates, spread, scale, cluster_df)
    variances = spread.diagonal()
    errors = np.sqrt(np.where(variances < np.maximum(NEGLIGIBLE, 1e-13 * scale), 0, variances))
    reach = quantile((1 - level) / 2, cluster_df or None) * np.where(
        (errors == 0) & (abs(estimates) > 1e-14), np.nan, errors
    )
    fields = (estimates, errors, estimates - reach, estimates + reach)
    estimate, standard_error, low, high = (v if weights.ndim == 2 else float(v[0]) for v in fields)
    return Contrast(estimate, standard_error, low, high, level, statistic, rank, pvalue)
