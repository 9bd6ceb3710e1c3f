"""The default limits of weighted sums of estimates, and the default test that all are 0."""

import math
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
from rankroc._types import Array, Floats, Numbers


@_core.record
class VarianceSource(NamedTuple):
    """An independent part of a covariance matrix."""

    markers: Array | slice
    covariance: Floats
    df: float


def _among(joint: JointMoments, used: Array) -> JointMoments:
    """Keep some markers, with what a contrast needs of them."""
    assert joint.half_widths is not None
    among, positives = (used[:, None], used), joint.positive_covariance
    return joint._replace(
        each=pick(joint.each, used),
        covariance=joint.covariance[among],
        same_subjects=joint.same_subjects[among],
        positive_covariance=None if positives is None else positives[among],
        half_widths=joint.half_widths[:, used],
        one_call=None if joint.one_call is None else joint.one_call[used],
    )


def _sources(joint: JointMoments) -> list[VarianceSource]:
    """Split the covariance by set of subjects, or by class if there is one plain set."""
    each, covariance, positives = joint.each, joint.covariance, joint.positive_covariance
    leaders = joint.same_subjects.argmax(axis=1)
    sets = sorted(set(leaders.tolist()))
    if len(sets) > 1 or pick(each.df, 0) < INF or positives is None or np.isnan(positives).any():
        dfs, members = np.asarray(cautious_df(each)), ((leaders == k).nonzero()[0] for k in sets)
        return [
            VarianceSource(own, covariance[own[:, None], own], max(1.0, float(dfs[own[0]])))
            for own in members
        ]
    parts = zip((positives, covariance - positives), pick(each.sizes.effective, 0), strict=True)
    return [VarianceSource(slice(None), part, max(1.0, float(size) - 1)) for part, size in parts]


def _slopes(joint: JointMoments, is_auc: bool) -> tuple[Floats, Floats, Numbers]:
    """Return how each marker's variance grows below it and above it, and the far slope."""
    assert joint.half_widths is not None
    estimate, variance, _, sizes, _ = joint.each
    below = np.asarray(_core.side_through(joint.half_widths[0], variance)[1])
    above = np.asarray(_core.side_through(joint.half_widths[1], variance)[1])
    if not (is_auc and joint.same_subjects[0].all()):
        return below, above, 0.0
    # On the same subjects much of the skew cancels, though less against a mean than in a pair.
    slope, far = _core.paired_slopes(
        estimate, estimate, variance, *sizes.effective, sizes.n_positives, sizes.n_negatives
    )
    return (
        np.maximum(slope * (estimate > 0.5), below / 4),
        np.maximum(slope * (estimate < 0.5), above / 4),
        far,
    )


def _least_distances(rows: Floats, joint: JointMoments) -> Floats:
    """Say how far off each row's limits lie if its markers agree on every subject."""
    if joint.one_call is not None:
        each = ANCHOR**2 * joint.one_call  # As for Wilson's limit of a count of 0.
    else:
        each = np.asarray(least_distance(joint.bounds, joint.each))
    # One subject may move all the markers that a row adds, or all that it subtracts.
    together = joint.same_subjects
    weighted = rows * each * (together.sum(axis=1) > 1)
    moved = np.maximum(np.maximum(weighted, 0) @ together, np.maximum(-weighted, 0) @ together)
    return np.asarray(moved.max(axis=1, initial=NEGLIGIBLE))


def _with_widths_in_covariance(joint: JointMoments) -> JointMoments:
    """Give each marker the standard error that its longer half-width implies, and no slopes.

    That is for a contrast what `default_differences` does for a pair of means over the same rows.
    Other statistics are left as they are.
    """
    if not (joint.of_row_means and joint.same_subjects.all()):
        return joint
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
    rows, joint = weights[:, used], _among(joint, used)
    errors = np.sqrt(rounded_to_zero(_variances(rows, joint.covariance)))
    joint = _with_widths_in_covariance(joint)
    sources, (below, above, far) = _sources(joint), _slopes(joint, is_auc)
    estimates = gap_between(rows @ joint.each.estimate, 0.0)
    variances = rounded_to_zero(_variances(rows, joint.covariance))
    parts = [np.maximum(_variances(rows[:, s.markers], s.covariance), 0) for s in sources]
    least = _core.slope_to_keep(_least_distances(rows, joint), variances)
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
        test = _hotelling(basis, joint, below, above, sources)
    assert joint.half_widths is not None
    # An estimate that is infinite, or 0 / 0, rules no value out.
    is_open = np.isinf(joint.half_widths).any()
    limits = _within_range(Limits(-INF, INF) if is_open else pivot.limits(tail), rows, joint.bounds)
    return np.asarray(estimates), errors, limits, test


def _variances(rows: Floats, covariance: Floats) -> Floats:
    return np.asarray(((rows @ covariance) * rows).sum(axis=1))


def _within_range(limits: Limits, rows: Floats, bounds: Bounds) -> Limits:
    """Clip to what each weighted sum can be. The value tested, 0, always counts as possible."""
    at_bounds = [rows * np.where(rows == 0, 0.0, bound) for bound in bounds]
    least, greatest = np.minimum(*at_bounds).sum(axis=1), np.maximum(*at_bounds).sum(axis=1)
    return Limits(
        np.maximum(limits.low, np.minimum(least, 0)),
        np.minimum(limits.high, np.maximum(greatest, 0)),
    )


def equality_test(joint: JointMoments, is_auc: bool) -> JointTest | None:
    """Test that three or more markers are all equal, if their covariance is good enough for it.

    It must rest on more subjects than there are contrasts, and an infinite estimate has none.
    """
    assert joint.half_widths is not None
    if np.isinf(joint.half_widths).any():
        return None
    joint, count = _with_widths_in_covariance(joint), len(joint.covariance)
    sources = _sources(joint)
    if count - 1 > min(source.df for source in sources):
        return None
    # Orthonormal rows that each sum to 0, from the reflection of the first axis onto (1, ..., 1).
    basis = np.eye(count - 1, count, 1) - 1 / (count - math.sqrt(count))
    basis[:, 0] = 1 / math.sqrt(count)
    below, above, _ = _slopes(joint, is_auc)
    return _hotelling(basis, joint, below, above, sources)


def bonferroni(statistics: Floats, pvalues: Floats) -> JointTest:
    """Test that none of several differences is real, by the smallest p-value."""
    smallest = float(np.minimum(1, pvalues.min() * len(pvalues)))
    return JointTest(float(abs(statistics).max()), len(pvalues), smallest, "Bonferroni")


def _hotelling(
    basis: Floats, joint: JointMoments, below: Floats, above: Floats, sources: list[VarianceSource]
) -> JointTest:
    """Use Krishnamoorthy and Yu's degrees of freedom (Stat Probab Lett 2004; 66: 161-169)."""
    values = np.asarray(joint.each.estimate)
    # Under the null hypothesis each estimate is off by this much, and has the variance there.
    shifts = gap_between(basis @ values @ basis, 0.0)
    covariance = joint.covariance + np.diag(2 * shifts * np.where(shifts > 0, below, -above))
    if not np.isfinite(covariance).all():
        return JointTest(NAN, len(basis), NAN, "Hotelling")
    variances, directions = np.linalg.eigh(basis @ covariance @ basis.T)
    # The variances ascend, so the directions that have none come first.
    negligible = max(NEGLIGIBLE, 1e-12 * covariance.diagonal().max())
    flat, along = int(variances.searchsorted(negligible, "right")), directions.T @ basis
    if flat and (abs(along[:flat] @ values) > 1e-9).any():  # Markers that differ, and never vary.
        return JointTest(INF, len(basis), 0.0, "Hotelling")
    if (rank := len(basis) - flat) == 0:
        return JointTest(0.0, 0, 1.0, "Hotelling")
    whitened = along[flat:] / np.sqrt(variances[flat:, None])
    scores, inverse_df = whitened @ values, 0.0
    for markers, part, df in sources:
        own = whitened[:, markers]
        share = part @ own.T @ own
        inverse_df += float(np.vdot(share, share.T) + share.trace() ** 2) / df
    statistic = float(scores @ scores)
    df = min(1e9, max(rank, (rank + rank**2) / max(inverse_df, NEGLIGIBLE)))
    return JointTest(statistic, rank, hotelling_pvalue(statistic, rank, df), "Hotelling")
