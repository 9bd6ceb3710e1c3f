"""What intervals and tests see of the data: estimates, variances and sizes."""

from typing import Any, NamedTuple

import numpy as np

from rankroc import _core
from rankroc._design.degrees_of_freedom import NORMAL, welch_by_class, welch_by_sample
from rankroc._records import broadcast, pick
from rankroc._scalars import INF, absolute, greater, lesser, where
from rankroc._types import Array, Flags, Floats, Numbers

# Variances below this are rounding errors.
NEGLIGIBLE = 1e-28


@_core.record
class Sizes(NamedTuple):
    """How much data is behind an estimate."""

    n_positives: Numbers
    n_negatives: Numbers
    n_omitted: Numbers
    # For each class, positives first, how many independent subjects it is worth: its size, Kish's
    # size under sampling weights, or the clusters that hold it.
    effective: tuple[Numbers, ...]
    n_units: Numbers = 0.0  # The units in use, if there are clusters or strata.


@_core.record
class Moments(NamedTuple):
    """An estimate with its variance: floats for one vector, and arrays for a batch."""

    estimate: Numbers
    variance: Numbers
    df: Numbers  # Infinite, unless the variance rests on a count of units.
    sizes: Sizes
    # What each class adds to the variance, where the classes are independent.
    class_variances: tuple[Numbers, ...] = ()


@_core.record
class Difference(NamedTuple):
    """The first marker's estimate less the second's. The first fields are as in `Moments`."""

    estimate: Numbers
    variance: Numbers
    df: Numbers
    sizes: Sizes
    class_variances: tuple[Numbers, ...]
    a: Numbers
    b: Numbers
    sizes_b: Sizes
    # If so, no difference and no variance mean that the markers rank the subjects alike.
    same_subjects: Flags
    markers: tuple[Moments, ...] = ()  # Each one's own moments, unless a fused kernel skips them.

    def reversed(self) -> "Difference":
        """Exchange the two markers."""
        return self._replace(
            estimate=0.0 - self.estimate,
            a=self.b,
            b=self.a,
            sizes=self.sizes_b,
            sizes_b=self.sizes,
            markers=self.markers[::-1],
        )


class JointMoments(NamedTuple):
    """The estimates of several markers. Matrices have a row and a column for each."""

    each: Moments
    covariance: Floats
    df: Floats  # Of each difference.
    same_subjects: Array
    # Not taken from the covariance, which between nearly equal markers leaves only rounding error.
    difference_variances: Floats
    # What the positives add to the covariance of markers on the same independent rows.
    positive_covariance: Floats | None = None
    # For the default methods, how far each marker's own 95% limits lie below and above it.
    half_widths: Floats | None = None
    bounds: tuple[float, float] = (-INF, INF)  # Of the statistic.
    # At a threshold, how far one subject's call moves each estimate.
    one_call: Floats | None = None
    of_row_means: bool = False  # Whether each estimate is a mean over rows, such as a Brier score.

    def difference(self, first: Array, second: Array) -> Difference:
        """Return the differences of some pairs."""
        a, b, pair = pick(self.each, first), pick(self.each, second), (first, second)
        variance = self.difference_variances[pair]
        parts: tuple[Numbers, ...] = ()
        if (positives := self.positive_covariance) is not None:
            each = positives.diagonal()
            own = lesser(greater(each[first] + each[second] - 2 * positives[pair], 0.0), variance)
            parts = own, variance - own
        gap, same = gap_between(a.estimate, b.estimate), self.same_subjects[pair]
        return Difference(
            gap,
            variance,
            self.df[pair],
            a.sizes,
            parts,
            a.estimate,
            b.estimate,
            b.sizes,
            same,
            (a, b),
        )


def gap_between(a: Numbers, b: Numbers) -> Numbers:
    """Subtract, taking a rounding error for no difference."""
    gap = a - b
    return where(absolute(gap) < 1e-14, 0.0, gap)


def rounded_to_zero(variance: Numbers) -> Numbers:
    """Take a negligible variance for none."""
    return where(variance < NEGLIGIBLE, 0.0, variance)


def apart(a: Moments, b: Moments) -> Difference:
    """Subtract the estimates of two independent samples."""
    if getattr(a.estimate, "shape", ()) != getattr(b.estimate, "shape", ()):
        shape = np.broadcast_shapes(np.shape(a.estimate), np.shape(b.estimate))
        a, b = broadcast(a, shape), broadcast(b, shape)
    df = welch_by_sample(a.variance, sample_df(a), b.variance, sample_df(b))
    gap = gap_between(a.estimate, b.estimate)
    return Difference(
        gap,
        a.variance + b.variance,
        df,
        a.sizes,
        (),
        a.estimate,
        b.estimate,
        b.sizes,
        False,
        (a, b),
    )


def sample_df(moments: Moments) -> Numbers:
    """Return the units' degrees of freedom, or else one less than the subjects."""
    return where(moments.df < INF, moments.df, sum(moments.sizes.effective) - 1)


def small_sample_df(moments: Moments | Difference) -> Numbers:
    """Return Welch's degrees of freedom from the classes, or the design's if fewer."""
    if not moments.class_variances:
        return moments.df
    welch = welch_by_class(moments.class_variances, moments.sizes.effective)
    return where(welch < moments.df, welch, moments.df)


def joint_df(joint: JointMoments, markers: Array) -> tuple[float, bool]:
    """Return the degrees of freedom of some markers' covariance, and if they count units."""
    among, each = np.ix_(markers, markers), pick(joint.each, markers)
    if np.isfinite(each.df).any():
        pairs = joint.df[among][~np.eye(len(markers), dtype=bool)]
        return float(np.min(pairs if len(pairs) else each.df)), True
    welch = np.asarray(small_sample_df(each))
    finite = welch[np.isfinite(welch)]
    return float(finite.mean()) if len(finite) and joint.same_subjects[
        among
    ].all() else NORMAL, False


def joint_state(joint: JointMoments) -> dict[str, Any]:
    """Return joint moments as plain data."""
    return joint._asdict() | {"each": joint.each._asdict() | {"sizes": joint.each.sizes._asdict()}}


def joint_from_state(state: dict[str, Any]) -> JointMoments:
    """Undo `joint_state`."""
    each = Moments(**state["each"] | {"sizes": Sizes(**state["each"]["sizes"])})
    return JointMoments(**state)._replace(each=each)


def cautious_df(moments: Moments) -> Numbers:
    """Return one less than the smaller class, or the design's degrees of freedom if fewer."""
    m, n = moments.sizes.effective
    return lesser(moments.df, greater(lesser(m, n) - 1, 1.0))
