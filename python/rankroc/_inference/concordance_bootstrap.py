"""Gives the bootstrap of a concordance the fields that the kernel gives for that of a curve."""

import numpy as np

from rankroc import _core
from rankroc._design.cohorts import Cohort
from rankroc._design.moments import gap_between
from rankroc._inputs.samples import Sample, as_batch, vector_of
from rankroc._kernel.execution import ALONE, Execution
from rankroc._kernel.fields import BootstrapFields, JointReplicates
from rankroc._kernel.resampling import Draws, concordance_replicates
from rankroc._scalars import NAN
from rankroc._statistics.concordance import concordance_moments
from rankroc._types import Flags, Floats, Numbers


def cannot_vary(cohort: Cohort, execution: Execution) -> Flags:
    """Say where one subject leads all pairs or trails in all, or there is one unit."""
    moments = concordance_moments(cohort, execution.again())
    return (moments.variance != moments.variance) & (moments.estimate == moments.estimate)


def bootstrap_concordance(
    samples: list[Sample],
    draws: Draws,
    execution: Execution,
    tail: Numbers = 0.0,
    bca: bool = False,
    kept: Floats | None = None,
) -> BootstrapFields:
    """As `calls.bootstrap`, without the sizes and `single_unit`."""
    shape = samples[0].shape
    tails, table = np.broadcast_to(tail, shape), np.full((8, *shape), NAN)
    for index in np.ndindex(shape):
        own = [as_batch(vector_of(sample, index, shape) if shape else sample) for sample in samples]
        inner = execution.again() if shape else execution
        estimates, replicates, acceleration = concordance_replicates(own, draws, inner, bca)
        a, b, values, errors = float(estimates[0]), NAN, replicates[0], [NAN, NAN]
        if len(estimates) == 2:
            b, values = float(estimates[1]), replicates[0] - replicates[1]
            errors = [_core.replicate_limits(ALONE, x, NAN, 0.0, None)[0] for x in replicates]
        if kept is not None:
            kept[:] = values
        if not np.isnan(estimates).any():
            skew = acceleration if bca else None
            summary = _core.replicate_limits(ALONE, values, a, float(tails[index]), skew)
            table[:, *index] = a, b, *summary, *errors
    a, b, error, low, high, n_undefined, error_a, error_b = table if shape else table.tolist()
    return BootstrapFields(
        NAN, NAN, NAN, a, b, gap_between(a, b), error, low, high, n_undefined, False,
        error_a, error_b,
    )  # fmt: skip


def bootstrap_concordances(
    cohorts: list[Cohort], draws: Draws, execution: Execution
) -> JointReplicates:
    """As `calls.joint_bootstrap`."""
    samples = [as_batch(cohort.sample) for cohort in cohorts]
    estimates, replicates, _ = concordance_replicates(samples, draws, execution)
    single = any(np.any(cannot_vary(cohort, execution)) for cohort in cohorts)
    return JointReplicates(estimates, replicates, single)
