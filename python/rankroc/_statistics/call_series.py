"""The calls of each vector at many thresholds, from one sort."""

import numpy as np

from rankroc._design.censoring import with_censoring
from rankroc._design.cohorts import Cohort
from rankroc._design.covariance import Influence, VariancePart
from rankroc._design.moments import Moments, Sizes, rounded_to_zero
from rankroc._design.rows import rows_by_class
from rankroc._inputs.arrays import Values, take
from rankroc._inputs.samples import Sample, scores_as_read, vector_of, with_nan_masked
from rankroc._inputs.thresholds import count_reaching
from rankroc._kernel import calls
from rankroc._kernel.execution import Execution
from rankroc._records import combined
from rankroc._scalars import NAN
from rankroc._statistics.call_moments import (
    CallMoments,
    binomial_variance,
    call_parts,
    call_variances,
    parts_of_ratio,
    under_design,
)
from rankroc._statistics.confusion import Ratio
from rankroc._statistics.delong import sizes_and_df
from rankroc._types import Array, Floats

CALLS_AT_ONCE = 1 << 16  # Rows times thresholds, for which influences are held.


def series_moments(
    treated: Ratio, untreated: Ratio, thresholds: Floats, cohort: Cohort, execution: Execution
) -> tuple[CallMoments, CallMoments]:
    """Estimate two net benefits, whose terms vary by threshold. Thresholds are the last axis.

    For the second, the classes change places and so do the calls: TN is its TP, and FN its FP.
    """
    sample, has_design = cohort.sample, not cohort.is_exchangeable
    sizes, df = sizes_and_df(cohort, execution)
    cells = np.full((4, *sample.shape, len(thresholds)), NAN)
    parts = [*parts_of_ratio(treated), *map(_mirrored, parts_of_ratio(untreated))]
    variances = np.full((len(parts) * has_design, *cells.shape[1:]), NAN)
    (columns,), quiet = scores_as_read(sample), execution.again()
    for index in map(tuple, np.argwhere(sizes.effective[0] > 0)):
        vector = vector_of(sample, index, sample.shape) if index else sample
        table, column = (
            calls.tie_table(vector, quiet),
            columns[index[-1] % len(columns) if index else 0],
        )
        distinct = Values(
            take(np.asarray(vector.scores[0]), table.examples), epsilon=column.epsilon
        )
        called = count_reaching(distinct, thresholds, True)
        (fp, tp), (negatives, positives) = table.points[called].T, table.points[-1]
        cells[:, *index] = tp, positives - tp, fp, negatives - fp
        if has_design:
            one = cohort._replace(sample=with_nan_masked(vector))
            variances[:, *index] = _variances(parts, one, table.groups, called, quiet)
    moments = under_design(Moments(NAN, NAN, df, sizes), cohort, execution)
    if sample.shape:
        moments = combined([moments], lambda field: np.asarray(field[0])[..., None])
    m, n, omitted, effective, *others = moments.sizes
    swapped = moments._replace(sizes=Sizes(n, m, omitted, effective[::-1], *others))
    return (
        _net_benefit(treated, cells, variances[:3], moments),
        _net_benefit(untreated, cells[::-1], variances[3:], swapped),
    )


def _mirrored(ratio: Ratio) -> Ratio:
    return ratio._replace(numerator=ratio.numerator[::-1], denominator=ratio.denominator[::-1])


def _net_benefit(ratio: Ratio, cells: Floats, variances: Floats, moments: Moments) -> CallMoments:
    """Fill in the estimate and its variance. Only a design has variances of the ratio's parts."""
    has_design = len(variances) > 0
    amounts = cells[0], cells[1], cells[2], cells[3]
    estimate, slopes = ratio.linearised(amounts, moments.sizes)
    if has_design:
        (true, false, gap), gain, cost = variances, ratio.numerator[0], -ratio.numerator[2]
        variance = (gain - cost) * (gain * true - cost * false) + gain * cost * gap
    else:
        variance = binomial_variance(amounts, slopes)
    moments = moments._replace(estimate=estimate, variance=rounded_to_zero(variance))
    return CallMoments(moments, amounts, has_design, tuple(variances))


def _variances(
    parts: list[Ratio], cohort: Cohort, groups: Array, called: Array, execution: Execution
) -> Floats:
    """Return the variances of some ratios, where so many tie groups are called positive."""
    counts, places = np.unique(called, return_inverse=True)
    if parts[0].depends_on_prevalence:
        return _variances_of_shares(cohort, groups, counts, execution)[:, places]
    step = max(1, CALLS_AT_ONCE // len(groups))
    samples = (
        calls_at(cohort.sample, groups, counts[start : start + step])
        for start in range(0, len(counts), step)
    )
    variances = [call_variances(parts, cohort._replace(sample=s), execution) for s in samples]
    return np.hstack(variances)[:, places]


def _variances_of_shares(
    cohort: Cohort, groups: Array, counts: Array, execution: Execution
) -> Floats:
    """Return those of TP, FP and TP - FP as shares of all subjects, then of TN, FN and TN - FN.

    Their influences all follow from those of TP, FP and the prevalence.
    """
    sample, rows = cohort.sample, rows_by_class(cohort.sample)
    shares = np.ones(len(rows.places)) if sample.weights is None else sample.weights[rows.places]
    shares, groups = shares / shares.sum(dtype=np.float64), groups[rows.places]
    sizes = Sizes(NAN, NAN, NAN, (NAN, NAN))

    def part(called: Array, side: int) -> VariancePart:
        values, among = np.zeros(called.shape), rows.classes[side]
        values[:, among] = called[:, among]
        estimates = np.einsum("ij,j->i", values, shares)
        values -= estimates[:, None]
        values *= shares
        influence = Influence(estimates, values, rows, sizes, by_class=False)
        return call_parts(with_censoring(influence, sample, execution), cohort)[0]

    factor, prevalence = part(np.ones((1, len(groups)), bool), 0)
    variances, step = np.empty((6, len(counts))), max(1, CALLS_AT_ONCE // len(groups))
    for start in range(0, len(counts), step):
        some = slice(start, start + step)
        called = groups < counts[some, None].astype(groups.dtype)
        tp, fp = part(called, 0).totals, part(called, 1).totals
        tn, fn = -prevalence - fp, prevalence - tp
        for k, totals in enumerate((tp, fp, tp - fp, tn, fn, tn - fn)):
            variances[k, some] = np.einsum("ij,ij->i", totals, totals)
    return np.asarray(rounded_to_zero(factor * variances))


def calls_at(sample: Sample, groups: Array, counts: Array) -> Sample:
    """Make a batch of one vector's calls, as `call_influence` takes it."""
    uncalled = groups >= counts.astype(groups.dtype)[:, None]
    return sample._replace(shape=(len(counts),), scores=(uncalled,), higher=(False,), groups=(2,))
