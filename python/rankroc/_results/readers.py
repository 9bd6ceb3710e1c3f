"""The result of a reader study."""

from dataclasses import dataclass
from typing import Any

from rankroc._results import text
from rankroc._results.base import Result
from rankroc._results.layout import Part
from rankroc._results.table import Table
from rankroc._types import Array

PUBLISHED = "obuchowski-rockette"


@dataclass(frozen=True, repr=False, eq=False)
class Multireader(Result):
    """The treatments' mean AUCs, their differences, and the test that all are equal.

    Attributes
    ----------
    statistic, df, pvalue
        F with a pair of degrees of freedom; for fixed readers and independent cases, chi-square
        with one number. With nothing to compare they are NaN, None and NaN.
    auc, reader_names
        Treatments by readers, both sorted, with NaN where a reader has no readings. An algorithm
        is one of the readers, and comes first as the treatment "algorithm".
    treatments
        A row for each: `treatment`, the mean `auc`, `standard_error`, `df`, `low` and `high`.
    differences
        A row for each pair: `first`, `second`, `difference`, `standard_error`, `low`, `high`,
        `statistic`, `df` and `pvalue`, not adjusted for their number. With a margin, also
        `noninferiority_pvalue` and `equivalence_pvalue`.
    variance_components
        The mean squares "ms_treatment" and "ms_treatment_reader", and the mean covariances "var",
        "cov1" (same reader), "cov2" (same treatment) and "cov3" (neither), as far as the layout
        has them. If each reader has one treatment, "ms_reader" stands for the second.
    layout, n_missing, n_omitted
        Such as "factorial" or "split-plot"; how many more readings would complete it; and the
        rows that `nan_policy` dropped.
    method, covariance, readers, cases, algorithm, margin, confidence_level, direction
        The options used.
    n_positives, n_negatives, weight_type, n_clusters, n_strata
        The numbers of cases, and their design.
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
    method: str = PUBLISHED
    layout: str = "factorial"
    algorithm: Any = None
    margin: float | None = None
    n_missing: int = 0
    n_omitted: int = 0

    def to_dict(self) -> dict[str, Any]:
        """Return the columns of `differences`, or of `treatments` if nothing is compared."""
        return (self.treatments if self.df is None else self.differences).to_dict()

    def _parts(self) -> list[Part]:
        columns, hidden = self.to_dict(), ("standard_error", "statistic", "df")
        shown = {key: values for key, values in columns.items() if key not in hidden}
        if self.df is None:
            return [f"Mean AUC {self._setting()}", shown]
        name = (
            f"chi-square({self.df})"
            if isinstance(self.df, int)
            else f"F({round(self.df[0], 2):g}, {self.df[1]:.2f})"
        )
        test = f"{name} = {self.statistic:.2f}, {text.pvalue(self.pvalue)}"
        return [f"Treatments: {test} {self._setting()}", shown]

    def _setting(self) -> str:
        count = len(self.reader_names) - (self.algorithm is not None)
        missing = f", {self.n_missing:,} reading{'s' * (self.n_missing > 1)} missing"
        omitted = f", {self.n_omitted:,} row{'s' * (self.n_omitted > 1)} omitted"
        return text.brackets(
            f"{'adjusted ' * (self.method != PUBLISHED)}Obuchowski-Rockette, {self.covariance}",
            self.layout + missing * (self.n_missing > 0) + omitted * (self.n_omitted > 0),
            text.direction(self.direction),
            f"{count} {self.readers} reader{'s' * (count != 1)}"
            + f" and the algorithm {self.algorithm}" * (self.algorithm is not None),
            f"{self.cases} cases, {text.sizes(self.n_positives, self.n_negatives, 0)}",
            text.design(self.weight_type, self.n_clusters, self.n_strata),
            "" if self.margin is None else f"margin {self.margin:g}",
        )
