"""Typed calls of the kernel's bootstraps and permutations.

`samples` holds one sample, or several on other rows, which a bootstrap can only draw by units.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rankroc import _core
from rankroc._inputs.samples import FREQUENCY, Sample
from rankroc._kernel.execution import Execution, run
from rankroc._kernel.fields import (
    BandFields,
    BootstrapFields,
    Choices,
    JointReplicates,
    PermutationFields,
    Sectors,
)
from rankroc._types import Codes, Floats, Numbers

WEIGHTS_AT_ONCE = 1 << 22


@_core.record
class Draws(NamedTuple):
    """How replicates are drawn.

    Units are drawn within their survey `strata` if there are any, and else within classes: never if
    `stratified` is False, and if it is None, unless some unit has both.
    """

    n_resamples: int
    stratified: bool | None
    seed: int
    units: list[Codes] | None = None  # For each sample, numbered across the samples with no gaps.
    n_units: int = 0
    strata: Codes | None = None  # Of each unit.


def _plan(samples: list[Sample], draws: Draws) -> _core.Resampling:
    outcomes = None if samples[0].censoring is None else list(map(_outcome, samples))
    return _core.Resampling(**draws._asdict(), outcomes=outcomes)


def _outcome(sample: Sample) -> tuple[_core.Timeline, list[int], Floats | None, bool]:
    """Return what the kernel needs to estimate the weights of censoring in each replicate."""
    censoring = sample.censoring
    assert censoring is not None
    outcome = censoring.outcome
    # The labels have an axis for any horizons.
    reaches = np.broadcast_to(np.reshape(outcome._reaches, sample.labels.shape[:-1]), sample.shape)
    frequencies = censoring.weight_type == FREQUENCY
    return outcome._timeline, reaches.ravel().tolist(), censoring.counted, frequencies


def _others(samples: list[Sample], execution: Execution) -> list[Sample]:
    """Check the samples after the first on their own, so that an error names the right one."""
    for sample in samples[1:]:
        run(_core.measure, sample, execution._replace(progress=False), _core.Statistic.auc())
    return samples[1:]


def bootstrap(
    samples: list[Sample],
    statistic: _core.Statistic,
    draws: Draws,
    execution: Execution,
    tail: Numbers = 0.0,
    bca: bool = False,
    replicates: Floats | None = None,
) -> BootstrapFields:
    """Bootstrap a statistic, or the difference of two markers, for each vector.

    A second sample is one vector, or a batch of the first's shape. The limits leave `tail` on each
    side, which may differ by vector. `replicates` receives those of a single vector.
    """
    tails = (
        np.broadcast_to(tail, samples[0].shape).ravel().tolist()
        if isinstance(tail, np.ndarray)
        else [tail]
    )
    arguments = (
        _others(samples, execution),
        _plan(samples, draws),
        statistic,
        tails,
        bca,
        replicates,
    )
    fields = BootstrapFields._make(
        run(_core.bootstrap, samples[0], execution, *arguments, heavy=True)
    )
    return fields._replace(single_unit=fields.single_unit == 1)


def joint_bootstrap(
    samples: list[Sample], statistic: _core.Statistic, draws: Draws, execution: Execution
) -> JointReplicates:
    """Bootstrap all vectors of all samples on the same draws. An unusable vector gives NaN.

    The vectors of each sample must have the same rows in use.
    """
    arguments = (_others(samples, execution), _plan(samples, draws), statistic)
    return JointReplicates._make(
        run(_core.joint_bootstrap, samples[0], execution, *arguments, heavy=True)
    )


def concordance_replicates(
    samples: list[Sample], draws: Draws, execution: Execution, bca: bool = False
) -> tuple[Floats, Floats, float]:
    """As `joint_bootstrap`, with the first vector's acceleration for BCa as the last field."""
    orderings = [sample.ordering for sample in samples if sample.ordering is not None]
    timelines, uno = [ordering.timeline for ordering in orderings], orderings[0].uno
    arguments = (samples[1:], _plan(samples, draws), timelines, uno, bca)
    return run(_core.concordance_replicates, samples[0], execution, *arguments, heavy=True)


def row_weights(
    sample: Sample, draws: Draws, first: int, count: int, execution: Execution
) -> Floats:
    """Return each row's weight in `count` replicates from `first` on, as (count, rows).

    A weight is how often the row is drawn, times any sampling weight, over the replicate's own
    chance of being uncensored.
    """
    return run(
        _core.row_weights, sample, execution, _plan([sample], draws), first, count, heavy=True
    )


def each_replicate(sample: Sample, draws: Draws, execution: Execution) -> Iterator[Floats]:
    """Yield the rows' weights in every replicate. The kernel draws 32 at a time."""
    step = max(1, min(32, WEIGHTS_AT_ONCE // sample.rows))
    for first in range(0, draws.n_resamples, step):
        yield from row_weights(
            sample, draws, first, min(step, draws.n_resamples - first), execution
        )


def band(
    samples: list[Sample],
    draws: Draws,
    execution: Execution,
    fprs: list[float],
    tail: float,
    simultaneous: bool,
) -> BandFields:
    """Bootstrap the sensitivity at each false positive rate."""
    arguments = (_others(samples, execution), _plan(samples, draws), fprs, tail, simultaneous)
    table, single_unit = run(_core.band, samples[0], execution, *arguments, heavy=True)
    return BandFields._make([*table, single_unit])


def choices(
    samples: list[Sample],
    draws: Draws,
    execution: Execution,
    criterion: _core.Criterion,
    out_of_bag: bool = True,
) -> Choices:
    """Choose the best threshold anew in each replicate, and try it on the rows left out."""
    arguments = (_others(samples, execution), _plan(samples, draws), criterion, out_of_bag)
    table, single_unit = run(_core.choices, samples[0], execution, *arguments, heavy=True)
    return Choices._make([*table.T, single_unit])


def sectors(samples: list[Sample], draws: Draws, execution: Execution) -> Sectors:
    """Bootstrap the areas of the sectors under one curve, or their gaps between two."""
    arguments = (_others(samples, execution), _plan(samples, draws))
    return Sectors._make(run(_core.sectors, samples[0], execution, *arguments, heavy=True))


def venkatraman(samples: list[Sample], draws: Draws, execution: Execution) -> PermutationFields:
    """Permute two markers of one sample, or the subjects of two samples. Units are ignored."""
    arguments = (_others(samples, execution), _plan(samples, draws))
    fields = PermutationFields._make(
        run(_core.venkatraman, samples[0], execution, *arguments, heavy=True)
    )
    return fields._replace(single_unit=fields.single_unit == 1)
