"""The comparison of many classifiers."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from rankroc._design.moments import JointMoments, joint_from_state, joint_state
from rankroc._extras import draw
from rankroc._inference.contrasts import JointTest, contrast_of
from rankroc._inference.default_contrasts import bonferroni, default_contrast, equality_test
from rankroc._inputs.frames import in_order_of
from rankroc._results import text
from rankroc._results.base import Result
from rankroc._results.comparisons import MARGIN_PVALUES, Contrast
from rankroc._results.estimates import SIZES
from rankroc._results.layout import Part
from rankroc._results.table import Table
from rankroc._types import Array, Data, Value


@dataclass(frozen=True, eq=False, repr=False)
class MultipleComparison(Result):
    """A statistic of several classifiers, with all their differences.

    Attributes
    ----------
    names, auc, estimate, covariance
        In the order given. `estimate` is the chosen statistic, by default the AUC. Its `covariance`
        is None under Venkatraman's test.
    pvalues, adjusted_pvalues
        Symmetric matrices of two-sided tests, with 1 on the diagonal.
    pairs
        A row for each pair: `first`, `second`, `difference`, `standard_error`, `low`, `high`,
        `statistic`, `df`, `pvalue` and `adjusted_pvalue`. The limits are not adjusted. With a
        margin, also `noninferiority_pvalue` and `equivalence_pvalue`, which are not either.
    joint
        The test that all are equal. It is Bonferroni's over the pairs for Venkatraman's test, and
        by default where there are more classifiers than subjects in the smaller class, or too few
        clusters or folds.
    summary
        A row for each classifier: `name`, `auc`, `standard_error`, the default interval's `low` and
        `high`, `somers_d`, the best `accuracy` with its `threshold`, `fpr` and `tpr`, and
        `n_positives`, `n_negatives` and `n_omitted`. Of equally accurate observed scores it takes
        the strictest. Another statistic adds `estimate`, which the error and the limits are of.
        With `Concordance`, `auc` is that generalised AUC, and there is no best accuracy.
    paired, pairing, adjust, confidence_level, name, method, margin, n_resamples
        Whether subjects are shared and why, the statistic in words, and the options used.
    lower_is_better
        Whether a negative difference favours the first of a pair, as for the Brier score.
    direction, weight_type, n_clusters, n_strata, n_folds
        Which scores of each classifier point to the positives, what any weights stand for, and the
        design's sizes.
    horizon
        That of a `Survival`. The summary then also has `n_censored`, except for a concordance.
    """

    names: list[Any]
    auc: Array
    estimate: Array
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
    _joint: JointMoments | None
    name: str = "AUC"
    method: str = "delong"
    margin: float | None = None
    n_resamples: int | None = None
    direction: list[str] | None = None
    weight_type: str | None = None
    n_clusters: int | None = None
    n_strata: int | None = None
    n_folds: int | None = None
    lower_is_better: bool = False
    horizon: Any = None

    def contrast(self, weights: Data) -> Contrast:
        """Return weighted sums of the statistics, with the test that all of them are 0.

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
        if self._joint is None:
            raise ValueError("Venkatraman's test has no contrasts; pass another method")
        matrix, tail = np.atleast_2d(rows), (1 - self.confidence_level) / 2
        if self._joint.half_widths is None:
            estimates, errors, limits, test = contrast_of(matrix, self._joint, tail)
        else:
            estimates, errors, limits, test = default_contrast(
                matrix, self._joint, self.name == "AUC", tail
            )
        ends, pairs = np.array(limits), [self._pair_in(row) for row in matrix]
        # A difference of two classifiers has one interval and one test, however it is asked for.
        for k, (pair, weight) in enumerate(pairs):
            if pair is not None:
                ends[:, k] = np.sort(
                    weight * np.array([self.pairs.low[pair], self.pairs.high[pair]])
                )
        if (
            test.df == 1
            and test.reference != "Bonferroni"
            and len(tested := {pair for pair, weight in pairs if weight}) == 1
        ):
            test = self._test_of_pair(tested.pop()) or test
        estimate, error, low, high = (
            x if rows.ndim == 2 else x.item() for x in (estimates, errors, *ends)
        )
        return self._contrast((estimate, error, low, high), test)

    def _contrast(self, sums: tuple[Value, Value, Value, Value], test: JointTest) -> Contrast:
        beyond_delong = text.is_beyond_delong(self)
        return Contrast(*sums, self.confidence_level, *test, self.method, beyond_delong)

    def _pair_in(self, row: Array) -> tuple[int | None, float]:
        """Find the pair whose difference a row is a multiple of, and the factor."""
        used = row.nonzero()[0].tolist()
        if len(used) != 2 or row.sum():
            return None, float(len(used))
        (i, j), count = used, len(self.names)
        return i * (2 * count - i - 3) // 2 + j - 1, float(row[i])

    def _test_of_pair(self, pair: int | None) -> JointTest | None:
        if pair is None:
            return None
        reference = "chi-square" if self.pairs.df[pair] == np.inf else "Hotelling"
        return JointTest(
            float(self.pairs.statistic[pair]) ** 2, 1, float(self.pairs.pvalue[pair]), reference
        )

    def _all_equal(self) -> Contrast:
        count, joint, pairs = len(self.names), self._joint, self.pairs
        if joint is not None and (joint.half_widths is None or count == 2):
            return self.contrast(np.eye(count)[1:] - np.eye(1, count))
        # The first pairs are those of the first classifier with each other one.
        gap, error, low, high = (
            pairs[key][: count - 1] for key in ("difference", "standard_error", "low", "high")
        )
        test = None if joint is None else equality_test(joint, self.name == "AUC")
        test = test or bonferroni(pairs.statistic, pairs.pvalue)
        return self._contrast((0.0 - gap, error, -high, -low), test)

    def _state(self) -> dict[str, Any]:
        return self._fields() | {"joint_moments": self._joint and joint_state(self._joint)}

    @classmethod
    def _from_state(cls, state: dict[str, Any]) -> Self:
        moments = state.pop("joint_moments")
        return cls._of(state | {"_joint": moments and joint_from_state(moments)})

    def plot(self, ax: Any = None, **options: Any) -> Any:
        """Draw it with `rankroc.plot.forest`, and return the axes."""
        return draw("forest", self, ax=ax, **options)

    def to_dict(self) -> dict[str, Any]:
        """Return the summary's columns."""
        return self.summary.to_dict()

    def _parts(self) -> list[Part]:
        shown = (
            "name",
            "auc" if self.name == "AUC" else "estimate",
            "standard_error",
            "low",
            "high",
        )
        summary = {key: self.summary[key] for key in shown}
        pairs = {
            key: self.pairs[key]
            for key in ("first", "second", "difference", "low", "high", "pvalue", "adjusted_pvalue")
        } | {key: self.pairs[key] for key in MARGIN_PVALUES if self.margin is not None}
        level = text.level(self.confidence_level, "two-sided")
        counted = [key for key in (*SIZES, "n_censored") if key in self.summary.to_dict()]
        sizes = {
            text.sizes(*row, statistic=self.name)
            for row in zip(*(self.summary[key].tolist() for key in counted), strict=True)
        }
        if len(sizes) > 1:
            summary |= {key: self.summary[key] for key in counted if self.summary[key].any()}
        if mixed := len(set(self.direction or ())) > 1:
            summary["direction"] = self.direction
        setting = text.brackets(
            self.pairing,
            "" if mixed else text.direction(self.direction, self.name),
            text.horizon(self.horizon),
            sizes.pop() if len(sizes) == 1 else "",
            text.design(self.weight_type, self.n_clusters, self.n_strata, self.n_folds),
        )
        method = text.method(self.method, self.n_resamples, text.is_beyond_delong(self))
        margin = "" if self.margin is None else f"margin {self.margin:g}"
        return [
            f"{self.name}{text.better(self)} with {level} {setting}",
            summary,
            f"All equal: {self.joint._outcome()}",
            f"Pairs {text.brackets(method, margin, f'adjustment: {self.adjust}')}",
            pairs,
        ]
