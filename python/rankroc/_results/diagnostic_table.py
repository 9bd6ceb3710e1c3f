"""A test at one threshold, as a paper reports it."""

from dataclasses import dataclass
from typing import Any

from rankroc._results import text
from rankroc._results.estimates import Estimate
from rankroc._results.layout import Part
from rankroc._results.points import OperatingPoints
from rankroc._results.table import Table


@dataclass(frozen=True, repr=False, eq=False)
class DiagnosticTable(Table):
    """The 2x2 table at a threshold, and every measure with its interval. `Roc.table` makes it.

    Its columns are `measure`, `estimate`, `low` and `high`. A measure's name, as in `table["ppv"]`,
    gives its whole `Estimate`.

    Attributes
    ----------
    threshold, prevalence
        As given.
    tp, fn, fp, tn
        The sample's counts, or its weights.
    """

    threshold: Any
    prevalence: float | None
    tp: float
    fn: float
    fp: float
    tn: float
    _estimates: dict[str, Estimate]
    _point: OperatingPoints

    def __getitem__(self, name: str) -> Any:
        return self._estimates[name] if name in self._estimates else self._columns[name]

    def _compared(self) -> dict[str, Any]:
        return self._fields() | self._estimates

    def _parts(self) -> list[Part]:
        first = next(iter(self._estimates.values()))
        rule = f"{text.rule(first.direction)}{self._point._threshold_text(0)}"
        notes = text.brackets(
            text.sizes(first.n_positives, first.n_negatives, first.n_omitted),
            text.design(first.weight_type, first.n_clusters, first.n_strata, first.n_folds),
        )
        level = text.level(first.confidence_level, first.alternative)
        return [f"Positive if score {rule} {notes}", self._counts(), self._measures(level)]

    def _counts(self) -> dict[str, list[str]]:
        def column(yes: float, no: float) -> list[str]:
            return [_amount(yes), _amount(no), _amount(yes + no)]

        return {
            "": ["Test positive", "Test negative", "Total"],
            "Positives": column(self.tp, self.fn),
            "Negatives": column(self.fp, self.tn),
            "Total": column(self.tp + self.fp, self.fn + self.tn),
        }

    def _measures(self, level: str) -> dict[str, list[str]]:
        rows = self._estimates.values()
        return {
            "Measure": [row.name for row in rows],
            "Estimate": [_figure(row.estimate, row) for row in rows],
            level: [f"{_figure(row.low, row)} to {_figure(row.high, row)}" for row in rows],
            "Method": [row._method() for row in rows],
        }


def _amount(value: float) -> str:
    return f"{value:,.0f}" if float(value).is_integer() else f"{value:,.6g}"


def _figure(value: float, row: Estimate) -> str:
    return text.fixed(value, row.standard_error)
