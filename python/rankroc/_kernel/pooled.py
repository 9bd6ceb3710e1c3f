"""The kernel's sums of squared influences, for estimates from predicted probabilities."""

from typing import NamedTuple

import numpy as np

from rankroc import _core
from rankroc._kernel.execution import Execution, team_for
from rankroc._types import Array, Codes, Floats


class Block(NamedTuple):
    """The subjects of some vectors. They share any horizon, and the weights in its G."""

    positive: Array  # This and the weights are shared, or have a row for each vector.
    weights: Floats | None  # 0 for a row that is not in use.
    frequencies: bool
    clusters: Codes | None
    n_units: int
    strata: Codes | None  # Of each cluster, or else of each row.
    timeline: _core.Timeline | None
    reach: int
    counted: Floats | None


# Each function returns a row for each vector, which starts with the fields of UnitCounts.


def call_squares(
    block: Block, groups: Codes, counts: Array, points: Array, of_rates: bool, execution: Execution
) -> Floats:
    """Take a vector's tie table where so many groups are called positive.

    For each of TP, FP, TP - FP, TN, FN and TN - FN, there follows a sum for each count. The amounts
    are shares of all subjects, or with `of_rates` of their class.
    """
    team, amounts = team_for(len(groups), execution), points[np.append(counts, -1)]
    return _core.call_squares(
        team, block, groups[None], counts.astype(np.uint32), amounts.astype(np.float64), of_rates
    )


def calibration_squares(
    block: Block,
    risks: Floats,
    estimates: Floats,
    bins: Floats,
    splines: Floats | None,
    execution: Execution,
) -> Floats:
    """There follow `CalibrationSquares`, the spline's 5 by 5 matrix, and a sum for each bin.

    The estimates are the total weight, the shift and its variance, the intercept, the slope and its
    variance, and the Brier score. A spline has its knots, coefficients and inverse information.
    """
    team = team_for(risks.size, execution)
    return _core.calibration_squares(team, block, risks, estimates, bins, splines)


def spread_squares(block: Block, risks: Floats, execution: Execution) -> Floats:
    """There follow Gini, Pietra and scaled Brier, and then the sum of each."""
    return _core.spread_squares(team_for(risks.size, execution), block, risks)
