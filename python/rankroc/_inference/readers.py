"""Obuchowski and Rockette's analysis of a reader study, as published and as the default has it.

The variance of any contrast of treatments is what its spread over readers shows, plus the
covariance that shared cases put between two different readers. No layout needs another rule.
"""

from typing import Any, NamedTuple

import numpy as np

from rankroc import _core
from rankroc._design.degrees_of_freedom import satterthwaite
from rankroc._design.moments import NEGLIGIBLE, Difference, Moments, gap_between
from rankroc._inference.default_differences import least_distance
from rankroc._inference.intervals import bounded
from rankroc._inference.pivots import mover_pivot, pivot_conclusion
from rankroc._inference.scales import IDENTITY, SHRUNKEN, Limits
from rankroc._inference.tests import Conclusion, Outcome, wald_conclusion
from rankroc._inputs.options import Confidence
from rankroc._records import combined, pick
from rankroc._scalars import INF, NAN, special
from rankroc._statistics.definitions import WHOLE_AUC
from rankroc._statistics.reader_moments import ReaderMoments
from rankroc._types import Array, Floats, Numbers

BOUNDS = WHOLE_AUC.bounds
ENOUGH_READERS = 3
SIMILAR_SIZES = 0.8  # The least ratio of two treatments' numbers of cases.


class Model(NamedTuple):
    """What the analysis assumes."""

    random_readers: bool
    random_cases: bool
    published: bool
    crossed: bool  # Every reader works under every treatment.
    has_algorithm: bool  # As the first treatment.


class _Variance(NamedTuple):
    """The two parts of some contrasts' variances, each with its degrees of freedom."""

    by_readers: Floats
    reader_df: Floats
    by_cases: Floats
    case_df: Floats

    def total(self) -> Floats:
        return self.by_readers + self.by_cases

    def df(self, capped: bool) -> Floats:
        """Return Hillis's degrees of freedom, in which clusters or strata also count.

        A few readers often agree by chance, which raises those just as it lowers the variance.
        So the default caps them at 1, 3, 9, 27... for 2, 3, 4, 5... readers.
        """
        df = satterthwaite((self.by_readers, self.by_cases), (self.reader_df, self.case_df))
        df = np.where(self.reader_df == INF, self.case_df, df)
        if not capped:
            return df
        most = 3 ** np.where(self.reader_df < 30, self.reader_df - 1, INF)
        return np.where(df > most, most, df)


class Pairs(NamedTuple):
    """The differences of all pairs of treatments, and the test that all are 0."""

    first: Array
    second: Array
    difference: Difference
    conclusion: Conclusion
    joint: tuple[float, Any, float]  # The statistic, its degrees of freedom, and the p-value.


def _parts(
    model: Model, by_readers: Floats, by_cases: Floats, fixed: Floats, n_readers: Numbers
) -> tuple[Floats, Floats]:
    """Return what readers and cases add. A negative covariance between readers counts as 0."""
    if not model.random_readers:
        by_readers, by_cases = 0 * fixed, fixed + (1 - 1 / n_readers) * np.maximum(-by_cases, 0)
    return (
        np.where(by_readers > NEGLIGIBLE, by_readers, 0.0),
        np.where((by_cases > NEGLIGIBLE) & model.random_cases, by_cases, 0.0),
    )


def _reader_df(model: Model, moments: ReaderMoments) -> Floats:
    varies = (moments.n_readers > 1) & model.random_readers
    return np.where(varies, moments.n_readers - 1, INF)


def treatment_moments(model: Model, moments: ReaderMoments, cases: Moments) -> Moments:
    """Return the moments of each treatment's mean AUC, from its own readings alone."""
    by_readers, by_cases = _parts(
        model,
        moments.by_readers.diagonal(),
        moments.by_cases.diagonal(),
        moments.fixed_readers.diagonal(),
        moments.n_readers,
    )
    case_df = np.where(model.random_cases, cases.df, INF)
    variance = _Variance(by_readers, _reader_df(model, moments), by_cases, case_df)
    return Moments(moments.means, variance.total(), variance.df(capped=False), cases.sizes)


def treatment_limits(model: Model, each: Moments, confidence: Confidence) -> Limits:
    """Return the limits of each mean. The published ones are NaN where the variance is 0."""
    if model.published:
        each = each._replace(variance=np.where(each.variance == 0, NAN, each.variance))
    scale = IDENTITY if model.published else SHRUNKEN
    low, high = map(np.array, bounded(scale.limits(each, confidence.tail), BOUNDS, confidence))
    if model.has_algorithm and not model.random_cases:  # Then its AUC is known.
        low[0] = high[0] = np.asarray(each.estimate)[0]
    return Limits(low, high)


def compare_treatments(
    model: Model,
    moments: ReaderMoments,
    each: Moments,
    cases: Moments,
    confidence: Confidence,
    margin: float | None,
) -> Pairs:
    """Compare each pair of two or more treatments, and test them all."""
    count = len(moments.means)
    first, second = np.nonzero(np.arange(count)[:, None] < np.arange(count))
    pooled = model.published and np.ptp(moments.n_readers) == 0 and not model.has_algorithm
    variance = _pair_variances(model, moments, np.asarray(cases.df), first, second, pooled)
    a, b = pick(each, first), pick(each, second)
    difference = Difference(
        gap_between(a.estimate, b.estimate),
        variance.total(),
        variance.df(capped=not model.published),
        a.sizes,
        (),
        a.estimate,
        b.estimate,
        b.sizes,
        True,
        (a, b),
    )
    conclusion = _by_student(difference, confidence, margin)
    # The two errors' skews cancel only where enough readers rate about the same cases under both.
    skewed = np.minimum(moments.n_readers[first], moments.n_readers[second]) < ENOUGH_READERS
    skewed |= (moments.fixed_readers[first, second] == 0) | (difference.variance == 0)
    if moments.cell_sizes is not None:
        sizes = np.vstack([moments.cell_sizes, *cases.sizes.effective])
        ratios = sizes[:, first] / sizes[:, second]
        skewed |= (np.minimum(ratios, 1 / ratios) < SIMILAR_SIZES).any(axis=0)
    if model.random_cases and not model.published and skewed.any():
        both = [_by_own_limits(difference, confidence, margin), conclusion]
        conclusion = combined(both, lambda values: np.where(skewed, *values))
    statistics, df2, _ = conclusion.outcome
    if count == 2:
        joint = _f_test(model, float(np.square(statistics).item()), 1, df2)
    else:
        df1 = count - 1 if pooled else _box_df(variance.total(), first, second)
        df2 = _joint_df(model, moments, variance, df1, pooled)
        joint = _f_test(model, _mean_ratio(difference, statistics), df1, df2)
    return Pairs(first, second, difference, conclusion, joint)


def _pair_variances(
    model: Model, moments: ReaderMoments, case_df: Floats, first: Array, second: Array, pooled: bool
) -> _Variance:
    """Give each difference its own variance, or all the mean of them, as the ANOVA does."""

    def of_differences(matrix: Floats) -> Floats:
        diagonal = matrix.diagonal()
        sums = diagonal[first] + diagonal[second]
        variances = sums - 2 * matrix[first, second]
        variances[np.abs(variances) < 1e-12 * np.abs(sums)] = 0
        return np.full_like(variances, variances.mean()) if pooled else variances

    counts, own_df = moments.n_readers, _reader_df(model, moments)
    by_readers, by_cases = _parts(
        model,
        of_differences(moments.by_readers),
        of_differences(moments.by_cases),
        of_differences(moments.fixed_readers),
        np.maximum(counts[first], counts[second]),
    )
    reader_df, case_df = (np.minimum(df[first], df[second]) for df in (own_df, case_df))
    if pooled:
        reader_df = reader_df * (len(counts) - model.crossed)
        case_df = np.full_like(case_df, case_df.min() * (len(counts) - 1))
    elif not model.crossed:
        own = moments.by_readers.diagonal()
        welch = satterthwaite((own[first], own[second]), (own_df[first], own_df[second]))
        reader_df = np.where(by_readers > 0, welch, reader_df)
    return _Variance(by_readers, reader_df, by_cases, np.where(model.random_cases, case_df, INF))


def _by_student(difference: Difference, confidence: Confidence, margin: float | None) -> Conclusion:
    """Refer each difference over its standard error to Student's t. A variance of 0 gives NaN.

    Treatments that rank the cases alike are the exception: they do not differ.
    """
    flat = np.asarray(difference.variance) == 0
    usable = difference._replace(variance=np.where(flat, NAN, difference.variance))
    conclusion = wald_conclusion(usable, BOUNDS, confidence, margin)
    if not flat.any():
        return conclusion
    alike = flat & (difference.estimate == 0)
    exact = alike & ~np.isin(difference.a, BOUNDS)
    (low, high), (statistic, df, pvalue) = conclusion.limits, conclusion.outcome
    return conclusion._replace(
        limits=Limits(np.where(exact, 0.0, low), np.where(exact, 0.0, high)),
        outcome=Outcome(np.where(alike, 0.0, statistic), df, np.where(alike, 1.0, pvalue)),
    )


def _by_own_limits(
    difference: Difference, confidence: Confidence, margin: float | None
) -> Conclusion:
    """Combine the two treatments' own limits, which lean away from a bound as their errors do."""
    half_widths = [
        _core.shrunken_half_widths(own.estimate, own.variance, m, n)
        for own in difference.markers
        for m, n in [own.sizes.effective]
    ]
    # The difference has degrees of freedom of its own, so those of the two means play no part.
    markers = tuple(own._replace(df=INF) for own in difference.markers)
    least = np.minimum(least_distance(BOUNDS, markers[0]), least_distance(BOUNDS, markers[1]))
    pivot = mover_pivot(difference._replace(markers=markers), half_widths, least)
    return pivot_conclusion(pivot, WHOLE_AUC, confidence, margin)


def _box_df(variances: Floats, first: Array, second: Array) -> float:
    """Return Box's (1954) numerator degrees of freedom, from the variances of all differences."""
    matrix = np.zeros((second[-1] + 1,) * 2)
    matrix[first, second] = matrix[second, first] = variances
    centred = matrix - matrix.mean(axis=0) - matrix.mean(axis=1)[:, None] + matrix.mean()
    squares = (centred**2).sum()
    return max(1.0, float(centred.trace() ** 2 / squares)) if squares else len(matrix) - 1.0


def _mean_ratio(difference: Difference, statistics: Numbers) -> float:
    """Divide the squared differences by the variances that their own tests used."""
    squares, known = np.square(difference.estimate), np.abs(statistics) > 0
    variances = np.divide(
        squares, np.square(statistics), out=np.array(difference.variance), where=known
    )
    between, error = float(squares.sum()), float(variances.sum())
    return between / error if error else 0.0 if between < NEGLIGIBLE else NAN


def _joint_df(
    model: Model, moments: ReaderMoments, pairs: _Variance, df1: float, pooled: bool
) -> Floats:
    """Return the denominator's degrees of freedom. Each of the numerator's brings its own."""
    if pooled:
        return pairs.df(capped=False)
    own_df = _reader_df(model, moments)
    reader_df = df1 * own_df.min()
    if not model.crossed and pairs.by_readers.any():
        reader_df = satterthwaite(moments.by_readers.diagonal().tolist(), own_df.tolist())
    whole = pairs.by_readers.mean(), reader_df, pairs.by_cases.mean(), df1 * pairs.case_df.min()
    return _Variance(*map(np.atleast_1d, whole)).df(capped=not model.published)


def _f_test(model: Model, ratio: float, df1: float, df: Numbers) -> tuple[float, Any, float]:
    df2 = float(np.asarray(df)[0])
    if df2 < INF:
        return ratio, (df1, df2), float(special("fdtrc", float(df1), df2, ratio))
    pvalue = float(special("chdtrc", float(df1), df1 * ratio))
    if model.random_readers or not isinstance(df1, int):
        return ratio, (df1, df2), pvalue
    return df1 * ratio, df1, pvalue
