"""The default limits of weighted sums of estimates, and the default test that all are 0."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rankroc import _core
from rankroc._design.degrees_of_freedom import satterthwaite
from rankroc._design.moments import (
    NEGLIGIBLE,
    JointMoments,
    cautious_df,
    gap_between,
    rounded_to_zero,
)
from rankroc._inference.contrasts import JointTest, hotelling_pvalue
from rankroc._inference.default_differences import least_distance
from rankroc._inference.distributions import pvalue
from rankroc._inference.intervals import Bounds
from rankroc._inference.pivots import ANCHOR, Pivot
from rankroc._inference.scales import Limits
from rankroc._records import pick
from rankroc._scalars import INF, NAN
from rankroc._types import Array, Floats


class VarianceSource(NamedTuple):
    """An independent part of a covariance matrix."""

    markers: Array
    covariance: Floats
    df: float


def _sources(joint: JointMoments, used: Array) -> Iterator[VarianceSource]:
    """Split some markers' covariance by set of subjects, and by class if there is one plain set."""
    each, positives = joint.each, joint.positive_covariance
    leaders, dfs = joint.same_subjects[used].argmax(axis=1), np.asarray(cautious_df(each))
    for leader in sorted(set(leaders.tolist())):
        markers = used[leaders == leader]
        among, first = (markers[:, None], markers), int(markers[0])
        covariance = joint.covariance[among]
        if (
            len(markers) < len(used)
            or pick(each.df, first) < INF
            or positives is None
            or np.isnan(own := positives[among]).any()
        ):
            yield VarianceSource(markers, covariance, max(1.0, float(dfs[first])))
        else:
            for part, sizes in zip((own, covariance - own), each.sizes.effective, strict=True):
                yield VarianceSource(markers, part, max(1.0, float(pick(sizes, first)) - 1))


def _slopes(joint: JointMoments, used: Array, is_auc: bool) -> tuple[Floats, Floats, Floats]:
    """Return how each marker's variance grows below it and above it, and the far slope."""
    assert joint.half_widths is not None
    estimate, variance, _, sizes, _ = joint.each
    below, above = (np.asarray(_core.side_through(x, variance)[1]) for x in joint.half_widths)
    if not (is_auc and joint.same_subjects[used[0], used].all()):
        return below, above, np.zeros_like(below)
    # On the same subjects much of the skew cancels, though less against a mean than in a pair.
    slope, far = _core.paired_slopes(
        estimate, estimate, variance, *sizes.effective, sizes.n_positives, sizes.n_negatives
    )
    return (
        np.maximum(slope * (estimate > 0.5), below / 4),
        np.maximum(slope * (estimate < 0.5), above / 4),
        np.asarray(far),
    )


def _least_distances(rows: Floats, joint: JointMoments, used: Array) -> Floats:
    """Say how far off each row's limits lie if its markers agree on every subject."""
    if joint.one_call is not None:
        each = ANCHOR**2 * joint.one_call  # As for Wilson's limit of a count of 0.
    else:
        each = np.asarray(least_distance(joint.bounds, joint.each))
    # One subject may move all the markers that a row adds, or all that it subtracts.
    together = joint.same_subjects[used[:, None], used]
    weighted = rows * each[used] * (together.sum(axis=1) > 1)
    moved = np.maximum(np.maximum(weighted, 0) @ together, np.maximum(-weighted, 0) @ together)
    return np.asarray(moved.max(axis=1, initial=NEGLIGIBLE))


def _with_widths_in_covariance(joint: JointMoments) -> JointMoments:
    """Give each marker the standard error that its longer half-width implies, and no slopes.

    That is for a contrast what `default_differences` does for a pair of means over the same rows.
    """
    assert joint.half_widths is not None
    errors, implied = np.sqrt(joint.each.variance), joint.half_widths.max(axis=0) / ANCHOR
    factors = implied / np.where(errors > 0, errors, INF)
    covariance = joint.covariance * factors * factors[:, None]
    np.fill_diagonal(covariance, implied**2)
    zeros = np.zeros_like(joint.half_widths)
    return joint._replace(covariance=covariance, half_widths=zeros, one_call=zeros[0])


def default_contrast(
    weights: Floats, joint: JointMoments, is_auc: bool, tail: float
) -> tuple[Floats, Floats, Limits, JointTest]:
    """Return each row's estimate, standard error and limits, and the test of all rows."""
    used = np.flatnonzero(weights.any(axis=0))
    if not len(used):
        zeros = np.zeros(len(weights))
        return zeros, zeros, Limits(zeros, zeros), JointTest(0.0, 0, 1.0, "Hotelling")
    rows, among = weights[:, used], (used[:, None], used)
    errors = np.sqrt(rounded_to_zero(((rows @ joint.covariance[among]) * rows).sum(axis=1)))
    if joint.of_row_means and joint.same_subjects[among].all():
        joint = _with_widths_in_covariance(joint)
    sources = list(_sources(joint, used))
    below, above, far = (np.asarray(slopes)[used] for slopes in _slopes(joint, used, is_auc))
    values, covariance = (
        np.asarray(joint.each.estimate)[used],
        joint.covariance[used[:, None], used],
    )
    estimates, variances = (
        gap_between(rows @ values, 0.0),
        rounded_to_zero(((rows @ covariance) * rows).sum(axis=1)),
    )
    parts = [
        np.maximum((((own := weights[:, s.markers]) @ s.covariance) * own).sum(axis=1), 0)
        for s in sources
    ]
    least = _core.slope_to_keep(_least_distances(rows, joint, used), variances)
    down, up = (
        np.maximum(least, np.maximum(rows * a, -rows * b).max(axis=1))
        for a, b in ((below, above), (above, below))
    )
    df = satterthwaite(parts, [source.df for source in sources])
    pivot = Pivot(estimates, df, variances, down, variances, up, (abs(rows) * far).max(axis=1))
    _, scales, directions = np.linalg.svd(
        rows / np.maximum(abs(rows).max(axis=1, keepdims=True), NEGLIGIBLE), full_matrices=False
    )
    basis = directions[scales > 1e-10 * scales[0]]
    if len(basis) == 1 or len(basis) > min(source.df for source in sources):
        statistics = np.asarray(pivot.statistic(0.0))
        pvalues = np.asarray(pvalue(statistics, df, "two-sided"))
        row = int(abs(statistics).argmax())
        test = (
            bonferroni(statistics, pvalues)
            if len(basis) > 1
            else JointTest(float(statistics[row]) ** 2, 1, float(pvalues[row]), "Hotelling")
        )
    else:
        # Under the null hypothesis each estimate is off by this much, and has the variance there.
        shifts = basis.T @ (basis @ values)
        extra = 2 * abs(shifts) * np.where(shifts > 0, below, above)
        test = _hotelling(basis, values, covariance + np.diag(extra), sources, used)
    assert joint.half_widths is not None
    # An estimate that is infinite, or 0 / 0, rules no value out.
    is_open = np.isinf(joint.half_widths[:, used]).any()
    limits = _within_range(Limits(-INF, INF) if is_open else pivot.limits(tail), rows, joint.bounds)
    return np.asarray(estimates), errors, limits, test


def _within_range(limits: Limits, rows: Floats, bounds: Bounds) -> Limits:
    """Clip to what each weighted sum can be. The value tested, 0, always counts as possible."""
    at_bounds = [rows * np.where(rows == 0, 0.0, bound) for bound in bounds]
    least, greatest = np.minimum(*at_bounds).sum(axis=1), np.maximum(*at_bounds).sum(axis=1)
    return Limits(
        np.maximum(limits.low, np.minimum(least, 0)),
        np.minimum(limits.high, np.maximum(greatest, 0)),
    )


def supports_joint_test(joint: JointMoments) -> bool:
    """Whether the covariance rests on more subjects than there are contrasts among all markers."""
    if joint.half_widths is not None and np.isinf(joint.half_widths).any():
        return False  # An infinite estimate has no covariance.
    return bool(len(joint.covariance) - 1 <= np.fmin.reduce(cautious_df(joint.each), initial=INF))


def bonferroni(statistics: Floats, pvalues: Floats) -> JointTest:
    """Test that none of several differences is real, by the smallest p-value."""
    smallest = float(np.minimum(1, pvalues.min() * len(pvalues)))
    return JointTest(float(abs(statistics).max()), len(pvalues), smallest, "Bonferroni")


def _hotelling(
    basis: Floats, values: Floats, covariance: Floats, sources: list[VarianceSource], used: Array
) -> JointTest:
    """Use Krishnamoorthy and Yu's degrees of freedom (Stat Probab Lett 2004; 66: 161-169)."""
    if not np.isfinite(covariance).all():
        return JointTest(NAN, len(basis), NAN, "Hotelling")
    variances, directions = np.linalg.eigh(basis @ covariance @ basis.T)
    varies = variances > max(NEGLIGIBLE, 1e-12 * covariance.diagonal().max())
    rank, along = int(varies.sum()), directions.T @ basis
    if (abs(along[~varies] @ values) > 1e-9).any():  # Markers that differ, and never vary.
        return JointTest(INF, len(basis), 0.0, "Hotelling")
    if rank == 0:
        return JointTest(0.0, 0, 1.0, "Hotelling")
    whitened = along[varies] / np.sqrt(variances[varies, None])
    statistic, inverse_df = float(((whitened @ values) ** 2).sum()), 0.0
    for markers, part, df in sources:
        own = whitened[:, used.searchsorted(markers)]
        share = part @ own.T @ own
        inverse_df += ((share * share.T).sum() + share.trace() ** 2) / df
    df = min(1e9, max(rank, (rank + rank**2) / max(inverse_df, NEGLIGIBLE)))
    return JointTest(statistic, rank, hotelling_pvalue(statistic, rank, df), "Hotelling")
