"""Weighted sums of several estimates, and the test that all of them are 0."""

import math
from functools import partial
from typing import NamedTuple

import numpy as np

from rankroc._design.degrees_of_freedom import NORMAL
from rankroc._design.moments import NEGLIGIBLE, JointMoments, joint_df
from rankroc._inference.scales import Limits, wald_limits
from rankroc._scalars import NAN, special
from rankroc._types import Array, Floats
from rankroc._warnings import warn

FEW_CONTRASTS = 5


class JointTest(NamedTuple):
    """A chi-square, the rank of the covariance, and the p-value with its distribution's name."""

    statistic: float
    df: int
    pvalue: float
    reference: str


def contrast_of(
    weights: Floats, joint: JointMoments, tail: float
) -> tuple[Floats, Floats, Limits, JointTest]:
    """Return each row's estimate, standard error and limits, and the test of all rows."""
    with np.errstate(invalid="ignore"):  # Ratios may be infinite.
        estimates = weights @ joint.each.estimate
        covariance = weights @ joint.covariance @ weights.T
        scale = weights**2 @ joint.covariance.diagonal()
    df, by_units = joint_df(joint, np.flatnonzero(weights.any(axis=0)))
    variances = covariance.diagonal()
    errors = np.sqrt(np.where(variances < np.maximum(NEGLIGIBLE, 1e-13 * scale), 0, variances))
    unfounded = (errors == 0) & ((abs(estimates) > 1e-14) | (scale < NEGLIGIBLE))
    moments = joint.each._replace(
        estimate=estimates,
        variance=np.where(unfounded, NAN, errors**2),
        df=df if by_units else NORMAL,
    )
    return (
        estimates,
        errors,
        wald_limits(moments, tail),
        _wald_test(estimates, covariance, scale, df, by_units),
    )


def _wald_test(
    estimates: Array, covariance: Array, scale: Array, df: float, clustered: bool
) -> JointTest:
    """Test that all estimates are 0.

    `scale` is the size of each variance before cancellation, against which rounding is judged. `df`
    is that of the covariance.
    """
    if not np.isfinite(covariance).all():
        return JointTest(NAN, len(estimates), NAN, "chi-square")
    unit = np.sqrt(np.where(scale > NEGLIGIBLE, scale, 1))
    variances, directions = np.linalg.eigh(covariance / unit / unit[:, None])
    along = directions.T @ (estimates / unit)
    varies = variances > 1e-13 * len(estimates)
    rank = int(varies.sum())
    rest = df - rank + 1
    if (abs(along[~varies]) > 1e-5).any() or rest <= 0:
        cause = "the markers differ but the estimated variance is 0"
        if rest <= 1 < rank:
            cause = f"there are too few {'clusters' if clustered else 'subjects'} for the contrasts"
        warn(f"{cause}, so the joint p-value is NaN")
        return JointTest(NAN, rank, NAN, "chi-square")
    statistic = float((along[varies] ** 2 / variances[varies]).sum())
    if rank == 0:
        return JointTest(0.0, 0, 1.0, "chi-square")

    hotelling = partial(hotelling_pvalue, rank=rank, df=df)
    # The chi-square reference, which other programs print, fails with many contrasts per subject.
    if df < math.inf and (
        clustered
        or (rank > FEW_CONTRASTS and hotelling(float(special("chdtri", float(rank), 0.05))) > 0.06)
    ):
        return JointTest(statistic, rank, hotelling(statistic), "Hotelling")
    return JointTest(
        statistic, rank, float(special("chdtrc", float(rank), statistic)), "chi-square"
    )


def hotelling_pvalue(statistic: float, rank: int, df: float) -> float:
    """Refer a quadratic form to Hotelling's distribution."""
    rest = df - rank + 1
    return float(special("fdtrc", float(rank), rest, statistic * rest / (rank * df)))
