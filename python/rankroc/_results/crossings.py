"""Where each of two curves leads."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from rankroc._extras import draw
from rankroc._results import text
from rankroc._results.base import Result
from rankroc._results.comparisons import Comparison
from rankroc._results.layout import Part
from rankroc._results.table import Table

if TYPE_CHECKING:
    from rankroc._analyses.curves.roc import Roc


@dataclass(frozen=True, repr=False, eq=False)
class Crossings(Result):
    """Two curves compared sector by sector, first minus second.

    Attributes
    ----------
    difference, area_a, area_b
        The sums over all sectors, which are close to the AUCs and their difference.
    n_crossings
        How often the lead changes. Sectors in which the curves are level are passed over.
    regions
        A row for each stretch with one leader: `leader` ("a" or "b"), `fpr_low`, `fpr_high`, the
        `difference` in area, and `significant`: whether the simultaneous band leaves out 0 in it.
    sectors
        The 101 sectors by rising FPR: `fpr_low`, `fpr_high`, `difference`, the pointwise limits
        `low` and `high`, and `simultaneous_low` and `simultaneous_high`.
    test, pvalue
        Venkatraman's test of whether the curves differ anywhere. None and NaN for a design that it
        does not take.
    paired, pairing, confidence_level
        As in a `Comparison`.
    curves
        The two curves.
    method
        Of the bands.
    """

    difference: float
    area_a: float
    area_b: float
    n_crossings: int
    regions: Table
    sectors: Table
    test: Comparison | None
    pvalue: float
    paired: bool
    pairing: str
    confidence_level: float
    curves: "tuple[Roc, Roc]"
    method: str = "bootstrap"

    def plot(self, ax: Any = None, **options: Any) -> Any:
        """Draw it with `rankroc.plot.crossings`, and return the axes."""
        return draw("crossings", self, ax=ax, **options)

    def to_dict(self) -> dict[str, Any]:
        """Return the columns of `sectors`."""
        return self.sectors.to_dict()

    def _parts(self) -> list[Part]:
        test = "" if self.test is None else f"; Venkatraman {text.pvalue(self.pvalue)}"
        times = f"{self.n_crossings} crossing{'s' * (self.n_crossings != 1)}"
        notes = "; ".join(filter(None, [self.pairing, text.horizon(self.curves[0].horizon)]))
        title = f"Difference in area {self.difference:.3f}, {times}{test} ({notes})"
        return [title, self.regions.to_dict()]
