"""Where estimates from predicted probabilities meet the design.

The kernel sums their influences by unit without storing them (`cpp/kernel/design/pooled_rows.hpp`).
What is left here is the factor of those sums, and the degrees of freedom.
"""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from rankroc._design.censoring import frequencies_of
from rankroc._design.cohorts import Cohort
from rankroc._design.covariance import design_df, pooled_factor
from rankroc._design.design import Design
from rankroc._design.rows import positive_rows
from rankroc._inputs.samples import Sample
from rankroc._kernel.fields import UnitCounts
from rankroc._kernel.pooled import Block
from rankroc._statistics.blocks import blocks_of, weights_in_use
from rankroc._types import Floats, Numbers

N_COUNTS = len(UnitCounts._fields)


class PooledSums(NamedTuple):
    """The kernel's numbers for each vector, and what the design adds to them."""

    table: Floats  # The batch's axes come first.
    factor: Numbers  # From a sum of squares to a variance.
    df: Numbers
    n_units: Numbers  # As in `Sizes`.


def pooled_sums(
    of_block: Callable[[slice, Block, Floats], Floats], width: int, cohort: Cohort
) -> PooledSums:
    """Call the kernel on each block, with the block's place in the flat batch and its risks."""
    sample, design, _ = cohort
    table = np.empty((math.prod(sample.shape), N_COUNTS + width))
    for some, block in blocks_of(sample) if sample.shape else [(slice(1), sample)]:
        table[some] = of_block(some, kernel_block(block, design), risks_of(block))
    table = table.reshape(*sample.shape, N_COUNTS + width)
    units, _, _, strata = each_field(table[..., :N_COUNTS])
    return PooledSums(
        table[..., N_COUNTS:],
        pooled_factor(design, units),
        design_df(design, units, strata) + 0 * units,
        units * design.is_complex,
    )


def kernel_block(block: Sample, design: Design) -> Block:
    """Describe one vector, or one of `blocks_of`. Folds are the clusters of one stratum."""
    clusters, count, strata = None, block.rows, None
    if design.folds is not None:
        clusters, count = design.folds.of_row, design.folds.n_folds
        strata = np.zeros(count, np.uint32)
    elif design.is_complex:
        of_row, count, strata = design.checked_units()
        clusters = of_row if design.clustered else None
    timeline, reach, counted = None, 0, None
    if block.censoring is not None:
        outcome, counted = block.censoring.outcome, block.censoring.counted
        timeline, (reach,) = outcome._timeline, outcome._reaches
    subjects = positive_rows(block), weights_in_use(block), frequencies_of(block) is not None
    return Block(*subjects, clusters, count, strata, timeline, reach, counted)


def risks_of(block: Sample) -> Floats:
    """Return a row for each vector."""
    risks, shape = np.asarray(block.scores[0], np.float64), (math.prod(block.shape), block.rows)
    return risks.reshape(shape) if risks.size == math.prod(shape) else np.broadcast_to(risks, shape)


def each_field(table: Floats) -> Sequence[Numbers]:
    """Split the last axis, into floats for one vector."""
    return table.tolist() if table.ndim == 1 else list(np.moveaxis(table, -1, 0))
