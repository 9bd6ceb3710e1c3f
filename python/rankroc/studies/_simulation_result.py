"""The result of `simulate`."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from rankroc._extras import draw
from rankroc._results import text
from rankroc._results.layout import Part
from rankroc._results.table import Table
from rankroc._types import Floats
from rankroc.studies._setting import Setting
from rankroc.studies._tally import Tally

SETTING = ("model", "n_positives", "n_negatives")
MEASURES = (
    "mean",
    "bias",
    "empirical_se",
    "mean_se",
    "coverage",
    "width",
    "median_width",
    "rejection",
    "failed",
)


@dataclass(frozen=True, repr=False, eq=False)
class Simulation(Table):
    """A table with a row for each setting and analysis. Read a column as an attribute or an item.

    Each measure has its Monte Carlo error in a column such as `coverage_error` (Morris, White and
    Crowther, Stat Med 2019; 38: 2074-2102). A measure that does not apply is NaN.

    Attributes
    ----------
    model, n_positives, n_negatives, analysis, n_studies, alpha
        What was run.
    true_value, confidence_level
        What the estimates aim at, and the level that the results state. NaN if not known.
    mean, bias, empirical_se
        The estimates' mean, its excess over the true value, and their standard deviation.
    mean_se, width
        The root mean square of the standard errors, and the intervals' mean width. These and the
        three above are of the studies that gave a number.
    median_width
        The median width of those studies, if `simulate` was asked for it.
    coverage, rejection
        Shares of all studies. A NaN limit is a miss, and a NaN p-value rejects nothing.
    failed, n_failed
        The share and the number of studies in which any answer was NaN.
    """

    def plot(self, measure: str | None = None, ax: Any = None) -> Any:
        """Draw a measure with `rankroc.plot.performance`, and return the axes."""
        return draw("performance", self, measure=measure, ax=ax)

    def _parts(self) -> list[Part]:
        title = f"{self.n_studies[0]:,} studies in each setting (Monte Carlo errors in brackets)"
        shown = {name: self[name] for name in (*SETTING, "analysis")}
        parts: list[Part] = [title]
        if len(set(self.model)) == 1:
            parts.append(shown.pop("model")[0])
        if not np.isnan(self.true_value).all():
            shown["true_value"] = self.true_value
        for name in filter(self._columns.__contains__, MEASURES):  # A stored one may have fewer.
            wanted = name != "mean" or np.isnan(self.bias[~np.isnan(self.mean)]).any()
            if wanted and name != "failed" and not np.isnan(self[name]).all():
                shown[name] = _with_errors(self[name], self[f"{name}_error"])
        parts.append(shown | {"n_failed": self.n_failed})
        if (np.isnan(self.true_value) & ~(np.isnan(self.mean) & np.isnan(self.width))).any():
            parts.append(
                "Bias and coverage need a true value; pass true_value= where it is missing"
            )
        return parts


def _with_errors(values: Floats, errors: Floats) -> list[str]:
    """Round a column so that its largest error keeps a digit or two."""
    largest = errors[np.isfinite(errors)].max(initial=0) or 1.0
    decimals = min(8, max(3, -math.floor(math.log10(largest / 2))))
    return [
        "-" if math.isnan(value) else f"{value:.{decimals}f} ({error:.{decimals}f})"
        for value, error in zip(values, errors, strict=True)
    ]


def summarise(
    settings: Sequence[Setting], totals: Sequence[list[Tally]], alpha: float
) -> Simulation:
    """Make the table from each setting's tallies."""
    rows = []
    for setting, tallies in zip(settings, totals, strict=True):
        cell = setting.name, setting.n_positives, setting.n_negatives
        for tally in tallies:
            row: dict[str, Any] = dict(zip(SETTING, cell, strict=True))
            row |= {"analysis": tally.name, "n_studies": tally.n_studies, "alpha": alpha}
            row |= {"true_value": tally.true_value, "confidence_level": tally.confidence_level}
            for measure, (value, error) in tally.measures().items():
                row |= {measure: value, f"{measure}_error": error}
            rows.append(row | {"n_failed": tally.failed})
    columns: dict[str, Any] = {key: [row[key] for row in rows] for key in rows[0]}
    return Simulation({k: v if text.holds_text(v) else np.array(v) for k, v in columns.items()})
