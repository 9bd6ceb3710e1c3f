"""The result of a reader study."""

from dataclasses import dataclass
from typing import Any

from rankroc._results import text
from rankroc._results.base import Result
from rankroc._results.layout import Part
from rankroc._results.table import Table
from rankroc._types import Array


@dataclass(frozen=True, repr=False, eq=False)
class Multireader(Result):
    """The test that all treatments have one mean AUC, with their differences.

    Attributes
    ----------
    statistic, df, pvalue
        F with a pair of degrees of freedom; for fixed readers and independent cases, chi-square
        with one number.
    auc, reader_names
        Treatments by readers, both sorted.
    treatments
        A row for each: `treatment`, the mean `auc`, `standard_error`, `df`, `low` and `high`.
    differences
        A row for each pair: `first`, `second`, `difference`, `standard_error`, `low`, `high`,
        `statistic`, `df` and `pvalue`, not adjusted for their number.
    variance_components
        The mean squares "ms_treatment" and "ms_treatment_reader", and the mean covariances "var",
        "cov1" (same reader), "cov2" (same treatment) and "cov3" (neither).
    covariance, readers, cases, confidence_level, direction, n_positives, n_negatives
        The options used, and the numbers of cases.
    weight_type, n_clusters, n_strata
        The design of the cases.
    """

    statistic: float
    df: Any
    pvalue: float
    auc: Array
    treatments: Table
    differences: Table
    reader_names: list[Any]
    variance_components: dict[str, float]
    covariance: str
    readers: str
    cases: str
    confidence_level: float
    n_positives: int
    n_negatives: int
    direction: str | None = None
    weight_type: str | None = None
    n_clusters: int | None = None
    n_strata: int | None = None

    def to_dict(self) -> dict[str, Any]:
        """Return the columns of `differences`."""
        return self.differences.to_dict()

    def _parts(self) -> list[Part]:
        name = (
            f"chi-square({self.df})"
            if isinstance(self.df, int)
            else "F({}, {:.2f})".format(*self.df)
        )
        shown = ("first", "second", "difference", "low", "high", "pvalue")
        count = len(self.reader_names)
        setting = text.brackets(
            f"Obuchowski-Rockette, {self.covariance}",
            text.direction(self.direction),
            f"{count} {self.readers} reader{'s' * (count != 1)}",
            f"{self.cases} cases, {text.sizes(self.n_positives, self.n_negatives, 0)}",
            text.design(self.weight_type, self.n_clusters, self.n_strata),
        )
        title = f"Treatments: {name} = {self.statistic:.2f}, {text.pvalue(self.pvalue)} {setting}"
        return [title, {key: self.differences[key] for key in shown}]
