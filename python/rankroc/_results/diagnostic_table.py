"""A test at one threshold, as a paper reports it."""

import math
from dataclasses import dataclass
from typing import Any

from rankroc._inputs.thresholds import shortest_text
from rankroc._results import text
from rankroc._results.base import with_inner_figures
from rankroc._results.estimates import Estimate
from rankroc._results.layout import Part
from rankroc._results.table import Table
from rankroc._types import Array

PERCENTAGES = ("sensitivity", "specificity", "ppv", "npv", "accuracy")


@dataclass(frozen=True, repr=False, eq=False)
class DiagnosticTable(Table):
    """The 2x2 table at a threshold, and every measure with its interval. `Roc.table` makes it.

    Its columns are `measure`, `estimate`, `low` and `high`. A measure's name, as in `table["ppv"]`
    or `table.ppv`, gives its whole `Estimate`.

    Attributes
    ----------
    threshold, prevalence
        As given.
    tp, fn, fp, tn
        The sample's counts, or its weights. For a `Survival`, their estimates without censoring.
    """

    threshold: Any
    prevalence: float | None
    tp: float
    fn: float
    fp: float
    tn: float
    _estimates: dict[str, Estimate]
    _borders: Array | None  # The scores on either side of the threshold.

    def __getitem__(self, name: str) -> Any:
        entries = self._estimates | self._columns
        if name not in entries:
            raise KeyError(f"the table has no {name!r}; pass one of {', '.join(entries)}")
        return entries[name]

    def __getattr__(self, name: str) -> Any:
        if not name.startswith("_") and name in self._estimates:
            return self._estimates[name]
        return super().__getattr__(name)

    def _is_single(self) -> bool:
        return True

    def _record_fields(self) -> dict[str, Any]:
        return with_inner_figures(self._fields() | self._estimates)

    def _compared(self) -> dict[str, Any]:
        return self._fields() | self._estimates

    def _parts(self) -> list[Part]:
        title, counts, measures, *notes = self._notebook_parts()
        return [title, _flush_left(counts), "", _flush_left(measures), *notes]

    def _notebook_parts(self) -> list[Any]:
        first = self._estimates["sensitivity"]
        cutoff = shortest_text(self.threshold, self._borders, first.direction == "higher")
        setting = text.brackets(
            text.horizon(first.horizon),
            text.sizes(first.n_positives, first.n_negatives, first.n_omitted, first.n_censored),
            text.design(first.weight_type, first.n_clusters, first.n_strata, first.n_folds),
        )
        measures = self._measures(text.level(first.confidence_level, first.alternative))
        return [
            f"Test positive if score {text.rule(first.direction)}{cutoff} {setting}",
            self._counts(),
            measures,
            *self._notes(),
        ]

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
        rows = self._estimates
        figures = [_figures(measure, row) for measure, row in rows.items()]
        return {
            "Measure": list(map(_words, rows.values())),
            "Estimate": [estimate for estimate, _ in figures],
            level: [interval for _, interval in figures],
        }

    def _notes(self) -> list[str]:
        """Say which prevalence was used, and which method for each measure."""
        by_method: dict[str, list[str]] = {}
        for row in self._estimates.values():
            by_method.setdefault(row._method(), []).append(_words(row))
        whose, share = "a given", self.prevalence
        if share is None:
            positives = self.tp + self.fn
            whose, share = "the sample's", positives / (positives + self.fp + self.tn)
        censored = self._estimates["sensitivity"].horizon is not None
        return [
            *["The 2x2 table estimates the counts had nobody been censored."] * censored,
            f"PPV, NPV, accuracy and F scores are at {whose} prevalence of {100 * share:.3g}%.",
            *(f"{', '.join(words)}: {method}." for method, words in by_method.items()),
        ]


def _words(row: Estimate) -> str:
    return row.name.partition(" (at threshold")[0]


def _amount(value: float) -> str:
    return f"{value:,.0f}" if float(value).is_integer() or value >= 1e5 else f"{value:,.5g}"


def _figures(measure: str, row: Estimate) -> tuple[str, str]:
    """Return an estimate and its interval, with enough decimals to tell the limits apart."""
    scale, unit = (100, "%") if measure in PERCENTAGES else (1, "")
    values = [scale * value for value in (row.estimate, row.low, row.high)]
    decimals = 1 if unit else 2 if measure.endswith("ratio") else 3
    for size in (values[2] - values[1], values[0] if measure.endswith("ratio") else 0):
        if 0 < size < math.inf:
            decimals = max(decimals, min(12, 1 - math.floor(math.log10(size))))
    estimate, low, high = (
        "undefined" if math.isnan(value) else f"{value:z,.{decimals}f}{unit}" for value in values
    )
    return estimate, "undefined" if "undefined" in (low, high) else f"{low} to {high}"


def _flush_left(columns: dict[str, list[str]]) -> dict[str, list[str]]:
    """Pad the first column, so that its words line up on the left."""
    (name, words), *others = columns.items()
    width = max(map(len, [name, *words]))
    return {name.ljust(width): [word.ljust(width) for word in words]} | dict(others)
