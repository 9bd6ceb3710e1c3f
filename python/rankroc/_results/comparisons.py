"""Differences between markers."""

from dataclasses import dataclass
from typing import Any, ClassVar

from rankroc._results import text
from rankroc._results.base import VectorResult
from rankroc._results.estimates import SIZES
from rankroc._types import Value

MARGIN_PVALUES = ("noninferiority_pvalue", "equivalence_pvalue")


@dataclass(frozen=True, repr=False, eq=False)
class Comparison(VectorResult):
    """The difference between two markers, first minus second.

    Attributes
    ----------
    difference, standard_error, low, high
        The difference and its confidence interval.
    statistic, df, pvalue
        `df` is infinite where the statistic is referred to the normal distribution.
    paired, pairing, pairing_kind
        Whether any subjects were taken to be the same; why; and "paired", "partly paired" or
        "unpaired".
    estimate_a, estimate_b
        The two values, on the rows that the comparison used.
    name, method, confidence_level, alternative, n_resamples
        The statistic in words, and the options used.
    n_positives, n_negatives, n_omitted
        The rows behind the first marker. With the suffix `_b`, those behind the second.
    margin, noninferiority_pvalue, equivalence_pvalue
        None without a margin.
    lower_is_better
        Whether a negative difference favours the first marker, as for the Brier score.
    direction, weight_type, n_clusters, n_strata, n_folds
        A pair that says which scores point to the positives, what any weights stand for, and the
        design's sizes.
    horizon, n_censored, n_censored_b
        For a `Survival`, its horizon or a tuple of them, and how many were censored by then.
    """

    difference: Value
    standard_error: Value
    low: Value
    high: Value
    statistic: Value
    df: Value
    pvalue: Value
    paired: bool
    pairing: str
    pairing_kind: str
    estimate_a: Value
    estimate_b: Value
    name: str
    method: str
    confidence_level: float
    alternative: str
    n_positives: Value
    n_negatives: Value
    n_omitted: Value
    n_positives_b: Value
    n_negatives_b: Value
    n_omitted_b: Value
    n_resamples: int | None = None
    margin: float | None = None
    noninferiority_pvalue: Value = None
    equivalence_pvalue: Value = None
    direction: tuple[str, str] | None = None
    weight_type: str | None = None
    n_clusters: int | None = None
    n_strata: int | None = None
    n_folds: int | None = None
    lower_is_better: bool = False
    horizon: Any = None
    n_censored: Value = None
    n_censored_b: Value = None

    shown: ClassVar = ("estimate_a", "estimate_b", "difference", "low", "high", "pvalue")
    per_vector: ClassVar = (
        *("estimate_a", "estimate_b", "difference", "standard_error", "low", "high"),
        *("statistic", "df", "pvalue", *SIZES, *(f"{size}_b" for size in SIZES)),
        *("n_censored", "n_censored_b", *MARGIN_PVALUES),
    )

    def _sentence(self) -> str:
        decimals = text.decimals_for(self.standard_error)
        sizes = text.sizes(
            self.n_positives, self.n_negatives, self.n_omitted, self.n_censored, statistic=self.name
        )
        if self.pairing_kind != "paired":
            second = self.n_positives_b, self.n_negatives_b, self.n_omitted_b, self.n_censored_b
            sizes += f" vs {text.sizes(*second, statistic=self.name)}"
        setting = text.setting(
            self, self._method(), sizes * bool(self.n_positives or self.n_negatives)
        )
        outcome = (
            f"difference {self.difference:.{decimals}f}, {text.interval(self)}, "
            f"{text.outcome(self.statistic, self.df, self.pvalue, self.alternative)}"
        )
        if self.method == "venkatraman":
            outcome = f"whole curves E = {self.statistic:.4g}, {text.pvalue(self.pvalue)}"
        if self.margin is not None:
            outcome += (
                f"; at margin {self.margin:g}, "
                f"non-inferiority {text.pvalue(self.noninferiority_pvalue)}"
                f" and equivalence {text.pvalue(self.equivalence_pvalue)}"
            )
        return (
            f"{self.name} {self.estimate_a:.{decimals}f} vs {self.estimate_b:.{decimals}f}"
            f"{text.better(self)}: {outcome} {setting}"
        )

    def _title(self) -> str:
        level = text.level(self.confidence_level, self.alternative)
        margin = "" if self.margin is None else f", margin {self.margin:g}"
        setting = text.setting(self, self._method())
        return f"Difference in {self.name}{text.better(self)} with {level}{margin} {setting}"

    def _shown_columns(self) -> dict[str, Any]:
        columns, shown = self.to_dict(), super()._shown_columns()
        if self.pairing_kind == "paired":
            shown.pop("n_omitted_b", None)
        return shown | {key: columns[key] for key in MARGIN_PVALUES if key in columns}

    def _method(self) -> str:
        method = text.method(self.method, self.n_resamples, text.is_beyond_delong(self))
        return f"{self.pairing_kind} {method}"


@dataclass(frozen=True, repr=False, eq=False)
class Contrast(VectorResult):
    """Weighted sums of statistics, and the test that all of them are 0.

    Attributes
    ----------
    estimate, standard_error, low, high, confidence_level
        For each row of weights; floats if one row was given as a vector.
    statistic, df, pvalue
        The chi-square, on the rank of the sums' covariance.
    reference
        What the p-value refers it to: "chi-square", or "Hotelling" with clusters, for two
        separate samples, and with so many contrasts that the former would reject too often. The
        default methods use "Hotelling", or with too few subjects "Bonferroni", whose statistic is
        the largest of `df` tests'.
    method
        That of `compare_all`.
    """

    estimate: Value
    standard_error: Value
    low: Value
    high: Value
    confidence_level: float
    statistic: float
    df: int
    pvalue: float
    reference: str
    method: str = "delong"
    _beyond_delong: bool = False

    shown: ClassVar = ("estimate", "standard_error", "low", "high")
    per_vector: ClassVar = shown
    alternative: ClassVar = "two-sided"

    def _is_single(self) -> bool:
        """Several sums still have one test."""
        return True

    def _record_fields(self) -> dict[str, Any]:
        return self._fields()

    def _outcome(self) -> str:
        if self.reference == "Bonferroni":
            return f"Bonferroni's {text.pvalue(self.pvalue)}"
        name = "Hotelling's T-square" if self.reference == "Hotelling" else "chi-square"
        return f"{name}({self.df}) = {self.statistic:.2f}, {text.pvalue(self.pvalue)}"

    def _sentence(self) -> str:
        value = text.fixed(self.estimate, self.standard_error)
        return f"Contrast {value}, {text.interval(self)}, {self._outcome()} ({self._method()})"

    def _title(self) -> str:
        return f"Contrasts: {self._outcome()} ({self._method()})"

    def _method(self) -> str:
        return text.method(self.method, None, self._beyond_delong)
