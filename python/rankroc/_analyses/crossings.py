"""Where each of two curves leads."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from rankroc import _core
from rankroc._analyses.auc_limits import ONE_MEMBER
from rankroc._analyses.comparison import compare, require_curves
from rankroc._analyses.curve import Roc
from rankroc._analyses.resampling import DEFAULT_RESAMPLES, plan_for, run_plan
from rankroc._extras import draw
from rankroc._inputs.design import design_of, is_exchangeable, share_units
from rankroc._inputs.options import optional_flag, proportion
from rankroc._inputs.weights import for_inference
from rankroc._results import text
from rankroc._results.inference import Comparison
from rankroc._results.layout import Part, Printable
from rankroc._results.table import Table
from rankroc._results.warnings import warn_where
from rankroc._types import Array, Seed

# A sector's difference below this is rounding error.
LEVEL = 1e-14


@dataclass(frozen=True, repr=False, eq=False)
class Crossings(Printable):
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
    curves: tuple[Roc, Roc]

    def plot(self, ax: Any = None, **options: Any) -> Any:
        """Draw it with `rankroc.plot.crossings`, and return the axes."""
        return draw("crossings", self, ax=ax, **options)

    def to_dict(self) -> dict[str, Any]:
        """Return the columns of `sectors`."""
        return self.sectors.to_dict()

    def _parts(self) -> list[Part]:
        test = "" if self.test is None else f"; Venkatraman {text.pvalue(self.pvalue)}"
        times = f"{self.n_crossings} crossing{'s' * (self.n_crossings != 1)}"
        title = f"Difference in area {self.difference:.3f}, {times}{test} ({self.pairing})"
        return [title, self.regions.to_dict()]


def crossings(
    a: Roc,
    b: Roc,
    *,
    paired: bool | None = None,
    confidence_level: float = 0.95,
    n_resamples: int = DEFAULT_RESAMPLES,
    stratified: bool | None = None,
    rng: Seed = None,
    workers: int | None = None,
    progress: bool | None = None,
) -> Crossings:
    """Find where each of two curves leads, and where the lead is more than chance.

    Rays from the corner (1, 0) cut the area under each curve into 101 sectors (Braga, Costa and
    Oliveira, J Stat Comput Simul 2013; 83: 307-325). The bands come from a bootstrap that draws
    together whatever the curves share. The options are those of `compare`.

    Examples
    --------
    >>> import rankroc
    >>> y = [0, 1, 0, 1, 0, 1, 0, 1]
    >>> a, b = rankroc.roc(y, [4, 1, 5, 7, 3, 8, 6, 2]), rankroc.roc(y, [1, 4, 7, 5, 8, 3, 2, 6])
    >>> rankroc.crossings(a, b).regions.leader
    ['a', 'b']
    """
    require_curves(a, b)
    level = proportion(confidence_level, "confidence_level")
    plan = plan_for(False, "bootstrap", n_resamples, stratified, rng)
    assert plan is not None
    samples = [for_inference(curve._sample) for curve in (a, b)]
    cohorts, reason, is_paired = design_of(
        [a._subjects, b._subjects], samples, optional_flag(paired, "paired")
    )
    parts = (
        [cohorts] if len(cohorts) == 1 or share_units(cohorts) else [[cohort] for cohort in cohorts]
    )
    found = [run_plan(_core.sectors, part, plan, workers, progress) for part in parts]
    rays, replicates = found[0][0]
    if len(found) == 2:
        rays[1] = found[1][0][0][0]
        replicates -= found[1][0][1]
    lone = (
        any(single for _, single in found)
        or min(a.n_positives, a.n_negatives, b.n_positives, b.n_negatives) == 1
    )
    warn_where(lone, ONE_MEMBER)

    angles = np.linspace(np.pi / 2, 0, rays.shape[1])
    rays = rays[:, ::-1]
    areas = rays[:, :-1] * rays[:, 1:] * np.sin(angles[0] - angles[1]) / 2
    difference = np.where(abs(areas[0] - areas[1]) < LEVEL, 0, areas[0] - areas[1])
    fpr = np.clip(1 - rays.mean(axis=0) * np.sin(angles), 0, 1)
    sectors = {"fpr_low": fpr[:-1], "fpr_high": fpr[1:], "difference": difference}
    sectors |= _bands(difference, replicates[:, ::-1] * (np.nan if lone else 1), level)
    regions = _regions(sectors)
    test = None
    if is_exchangeable(cohorts):
        options: dict[str, Any] = {
            "n_resamples": n_resamples,
            "rng": plan.rng,
            "workers": workers,
            "progress": progress,
        }
        test = compare(a, b, method="venkatraman", paired=paired, **options)
    area_a, area_b = areas.sum(axis=1).tolist()
    return Crossings(
        float(difference.sum()), area_a, area_b, max(0, len(regions) - 1), regions, Table(sectors),
        test, np.nan if test is None else test.pvalue, is_paired, reason, level, (a, b),
    )  # fmt: skip


def _bands(difference: Array, replicates: Array, level: float) -> dict[str, Array]:
    """Centre the replicates on the estimate. The simultaneous band has one width throughout."""
    errors = replicates - replicates.mean(axis=0)
    errors[abs(errors) < LEVEL] = 0
    low, high = difference + np.quantile(errors, [(1 - level) / 2, (1 + level) / 2], axis=0)
    reach = np.quantile(abs(errors).max(axis=1), level)
    return {
        "low": low,
        "high": high,
        "simultaneous_low": np.minimum(low, difference - reach),
        "simultaneous_high": np.maximum(high, difference + reach),
    }


def _regions(sectors: dict[str, Array]) -> Table:
    difference = sectors["difference"]
    real = (sectors["simultaneous_low"] > 0) | (sectors["simultaneous_high"] < 0)
    uneven = np.flatnonzero(abs(difference) > 0)
    runs = (
        np.split(uneven, np.flatnonzero(np.diff(difference[uneven] > 0)) + 1) if len(uneven) else []
    )
    return Table(
        {
            "leader": ["a" if difference[run[0]] > 0 else "b" for run in runs],
            "fpr_low": np.array([sectors["fpr_low"][run[0]] for run in runs]),
            "fpr_high": np.array([sectors["fpr_high"][run[-1]] for run in runs]),
            "difference": np.array([difference[run].sum() for run in runs]),
            "significant": np.array([real[run].any() for run in runs], bool),
        }
    )
