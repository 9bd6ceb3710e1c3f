"""Where each of two curves leads."""

from typing import Any

import numpy as np

from rankroc._analyses.compare.two_curves import compare, require_curves
from rankroc._analyses.curves.roc import Roc
from rankroc._design.cohorts import design_of, is_exchangeable, share_units
from rankroc._inference.bootstrap import DEFAULT_RESAMPLES, draws_for, plan_for
from rankroc._inputs.options import optional_flag, proportion
from rankroc._inputs.weights import for_inference
from rankroc._kernel import calls
from rankroc._kernel.execution import Execution
from rankroc._results.crossings import Crossings
from rankroc._results.table import Table
from rankroc._types import Array, Seed
from rankroc._warnings import ONE_MEMBER, warn_where

# A sector's difference below this is rounding error.
LEVEL = 1e-14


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
    found = [calls.sectors(*draws_for(part, plan), Execution(workers, progress)) for part in parts]
    rays, replicates = found[0].rays, found[0].areas
    if len(found) == 2:
        rays[1] = found[1].rays[0]
        replicates -= found[1].areas
    lone = (
        any(part.single_unit for part in found)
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
