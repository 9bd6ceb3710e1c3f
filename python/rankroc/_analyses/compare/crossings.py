"""Where each of two curves leads."""

import numpy as np

from rankroc._analyses.compare.two_markers import compare, markers_of
from rankroc._analyses.curves.roc import Roc
from rankroc._design.caution import cautious
from rankroc._design.cohorts import Study, markers_of_study
from rankroc._design.linking import study_of
from rankroc._inference.bootstrap import DEFAULT_RESAMPLES, draws_for, read_bootstrap_options
from rankroc._inference.distributions import quantile
from rankroc._inference.scales import wilson_limits
from rankroc._inputs.options import choice, optional_flag, proportion
from rankroc._kernel import calls
from rankroc._kernel.execution import Execution, execution_of
from rankroc._results.crossings import Crossings
from rankroc._results.table import Table
from rankroc._scalars import greater, lesser
from rankroc._statistics.definitions import WHOLE_AUC
from rankroc._statistics.delong import fused_moments
from rankroc._types import Array, Seed
from rankroc._warnings import ONE_MEMBER, warn_where

# A sector's difference below this is rounding error.
LEVEL = 1e-14
METHODS = "padded-bootstrap", "bootstrap"
# Losing a share of a class takes up to twice that share off a sector. This much proved enough.
PADDING = 1.5


def crossings(
    a: Roc,
    b: Roc,
    *,
    paired: bool | None = None,
    method: str | None = None,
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
    together whatever the curves share. The default `method`, "padded-bootstrap", widens them for
    the subjects that a small sample may lack, and "bootstrap" does not. The other options are those
    of `compare`.

    Returns
    -------
    A `Crossings`.

    Examples
    --------
    >>> import rankroc
    >>> y = [0, 1, 0, 1, 0, 1, 0, 1]
    >>> a, b = rankroc.roc(y, [4, 1, 5, 7, 3, 8, 6, 2]), rankroc.roc(y, [1, 4, 7, 5, 8, 3, 2, 6])
    >>> rankroc.crossings(a, b).regions.leader
    ['a', 'b']
    """
    markers, level = markers_of(a, b), proportion(confidence_level, "confidence_level")
    options, execution = (
        read_bootstrap_options(n_resamples, stratified, rng),
        execution_of(workers, progress),
    )
    name = METHODS[0] if method is None else choice(method, "method", METHODS)
    samples = [marker.cohort_for(WHOLE_AUC).sample for marker in markers]
    study = study_of([m.subjects for m in markers], samples, optional_flag(paired, "paired"))
    blocks = [calls.sectors(*draws_for(block, options), execution) for block in study.blocks]
    rays, replicates = blocks[0].rays, blocks[0].areas
    if len(blocks) == 2:
        rays[1] = blocks[1].rays[0]
        replicates -= blocks[1].areas
    single = any(block.single_unit for block in blocks)
    warn_where(single, ONE_MEMBER)

    angles = np.linspace(np.pi / 2, 0, rays.shape[1])
    rays = rays[:, ::-1]
    areas = rays[:, :-1] * rays[:, 1:] * np.sin(angles[0] - angles[1]) / 2
    difference = np.where(abs(areas[0] - areas[1]) < LEVEL, 0, areas[0] - areas[1])
    fpr = np.clip(1 - rays.mean(axis=0) * np.sin(angles), 0, 1)
    sectors = {"fpr_low": fpr[:-1], "fpr_high": fpr[1:], "difference": difference}
    unseen = 0.0 if name == "bootstrap" else _unseen_share(study, level, execution)
    padding = PADDING * unseen * areas.max(axis=0)
    sectors |= _bands(difference, replicates[:, ::-1] * (np.nan if single else 1), level, padding)
    regions = _regions(sectors)
    test = None
    if study.is_exchangeable:
        test = compare(
            a,
            b,
            method="venkatraman",
            paired=paired,
            n_resamples=n_resamples,
            rng=options.rng,
            workers=workers,
            progress=progress,
        )
    area_a, area_b = areas.sum(axis=1).tolist()
    return Crossings(
        float(difference.sum()), area_a, area_b, max(0, len(regions) - 1), regions, Table(sectors),
        test, np.nan if test is None else test.pvalue, study.kind != "unpaired", study.reason,
        level, (a, b), name,
    )  # fmt: skip


def _unseen_share(study: Study, level: float, execution: Execution) -> float:
    """Return Wilson's upper limit for a kind of subject that the smallest class does not show."""
    shares = []
    for cohort in markers_of_study(study):
        moments = cautious(fused_moments(cohort, execution.again()), cohort, execution)
        size = greater(lesser(*moments.sizes.effective), 1.0)
        limits = wilson_limits(0.0, quantile((1 - level) / 2, moments.df) ** 2 / size)
        shares.append(float(limits.high))
    return float(np.max(shares))


def _bands(difference: Array, replicates: Array, level: float, padding: Array) -> dict[str, Array]:
    """Centre the replicates on the estimate. Unpadded, the simultaneous band has one width."""
    errors = replicates - replicates.mean(axis=0)
    errors[abs(errors) < LEVEL] = 0
    margins = np.quantile(errors, [(1 - level) / 2, (1 + level) / 2], axis=0)
    if padding.any():
        margins = np.hypot(margins, padding) * [[-1], [1]]
    low, high = difference + margins
    half_width = np.hypot(np.quantile(abs(errors).max(axis=1), level), padding)
    return {
        "low": low,
        "high": high,
        "simultaneous_low": np.minimum(low, difference - half_width),
        "simultaneous_high": np.maximum(high, difference + half_width),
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
