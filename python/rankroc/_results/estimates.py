"""Estimates and tests of one marker."""

from dataclasses import dataclass
from typing import Any, ClassVar

from rankroc._inputs.thresholds import shortest_text
from rankroc._results import text
from rankroc._results.base import VectorResult
from rankroc._types import Array, Value

SIZES = ("n_positives", "n_negatives", "n_omitted")


@dataclass(frozen=True, repr=False, eq=False)
class Estimate(VectorResult):
    """A statistic with its confidence interval.

    Attributes
    ----------
    estimate, standard_error, low, high
        All on the statistic's own scale.
    confidence_level, alternative, method
        As used. For one vector, `method` is "score" where "logit" had to fall back on it.
    name
        The statistic, in words.
    n_positives, n_negatives, n_omitted
        The rows used, and those dropped as missing.
    n_resamples, replicates
        None unless bootstrapped. The replicates are kept for one vector only.
    class_sizes
        Only for a multiclass AUC, in which every subject counts as a positive and as a negative.
    direction, weight_type, n_clusters, n_strata, n_folds
        Which scores point to the positives, what any weights stand for, and the design's sizes.
    horizon, n_censored
        For a `Survival`, its horizon or a tuple of them, and how many were censored by then. The
        positives and negatives are its cases and controls.
    """

    estimate: Value
    standard_error: Value
    low: Value
    high: Value
    confidence_level: float
    alternative: str
    method: str
    name: str
    n_positives: Value
    n_negatives: Value
    n_omitted: Value
    n_resamples: int | None = None
    replicates: Array | None = None
    class_sizes: dict[Any, int] | None = None
    direction: str | None = None
    weight_type: str | None = None
    n_clusters: int | None = None
    n_strata: int | None = None
    n_folds: int | None = None
    _borders: Array | None = None  # For a threshold and its limits, the scores beside each.
    horizon: Any = None
    n_censored: Value = None

    shown: ClassVar = ("estimate", "standard_error", "low", "high")
    per_vector: ClassVar = (*shown, *SIZES, "n_censored")

    def _sentence(self) -> str:
        sizes = text.sizes(
            self.n_positives, self.n_negatives, self.n_omitted, self.n_censored, statistic=self.name
        )
        if self.class_sizes:
            sizes = f"{self.n_positives:,} subjects in {len(self.class_sizes)} classes"
            sizes += f", {self.n_omitted:,} omitted" * bool(self.n_omitted)
        return f"{self.name} {self._figures()} {text.setting(self, self._method(), sizes)}"

    def _figures(self) -> str:
        if self.name != "Threshold":
            return f"{text.fixed(self.estimate, self.standard_error)}, {text.interval(self)}"
        borders = [None] * 3 if self._borders is None else self._borders
        estimate, low, high = (
            shortest_text(threshold, beside, self.direction == "higher")
            for threshold, beside in zip((self.estimate, self.low, self.high), borders, strict=True)
        )
        level = text.level(self.confidence_level, self.alternative)
        return f"{text.rule(self.direction)}{estimate}, {level} {low} to {high}"

    def _title(self) -> str:
        level = text.level(self.confidence_level, self.alternative)
        return f"{self.name} with {level} {text.setting(self, self._method())}"

    def _method(self) -> str:
        return text.method(self.method, self.n_resamples, text.is_beyond_delong(self))


@dataclass(frozen=True, repr=False, eq=False)
class HypothesisTest(VectorResult):
    """A test of one AUC, or one concordance, against a fixed value.

    Attributes
    ----------
    statistic, df, pvalue
        `df` is infinite where the statistic is referred to the normal distribution.
    name, estimate, null, alternative, method
        The statistic in words, its estimate, the value that it was tested against, and how.
    n_positives, n_negatives, n_omitted
        The rows used, and those dropped as missing.
    direction, weight_type, n_clusters, n_strata, n_folds
        Which scores point to the positives, what any weights stand for, and the design's sizes.
    horizon, n_censored
        For a `Survival`, its horizon or a tuple of them, and how many were censored by then. The
        positives and negatives are its cases and controls.
    """

    statistic: Value
    df: Value
    pvalue: Value
    estimate: Value
    null: float
    alternative: str
    method: str
    n_positives: Value
    n_negatives: Value
    n_omitted: Value
    direction: str | None = None
    weight_type: str | None = None
    n_clusters: int | None = None
    n_strata: int | None = None
    n_folds: int | None = None
    horizon: Any = None
    n_censored: Value = None
    name: str = "AUC"

    shown: ClassVar = ("estimate", "statistic", "pvalue")
    per_vector: ClassVar = ("estimate", "statistic", "df", "pvalue", *SIZES, "n_censored")

    def _sentence(self) -> str:
        sizes = text.sizes(
            self.n_positives, self.n_negatives, self.n_omitted, self.n_censored, statistic=self.name
        )
        return (
            f"{self.name} {self.estimate:.3f} against {self.null:g}, "
            f"{text.outcome(self.statistic, self.df, self.pvalue, self.alternative)} "
            f"{text.setting(self, self._method(), sizes)}"
        )

    def _title(self) -> str:
        setting = text.setting(self, self._method())
        return f"{self.name} against {self.null:g}, {self.alternative} {setting}"

    def _method(self) -> str:
        return text.method(self.method, None, text.is_beyond_delong(self))
