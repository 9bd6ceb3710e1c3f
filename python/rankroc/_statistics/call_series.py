"""The calls of each vector at many thresholds, from one sort."""

import numpy as np

from rankroc._design.cohorts import Cohort
from rankroc._design.covariance import cluster_factors, pooled_factor
from rankroc._design.moments import Moments, Sizes, rounded_to_zero
from rankroc._inputs.arrays import Values, take
from rankroc._inputs.samples import scores_as_read, vector_of
from rankroc._inputs.thresholds import count_reaching
from rankroc._kernel import calls, pooled
from rankroc._kernel.execution import Execution
from rankroc._records import combined
from rankroc._scalars import NAN
from rankroc._statistics.call_moments import CallMoments, binomial_variance, under_design
from rankroc._statistics.confusion import Ratio
from rankroc._statistics.delong import sizes_and_df
from rankroc._statistics.folds import fold_factor
from rankroc._statistics.risk_rows import N_COUNTS, kernel_block
from rankroc._types import Array, Floats

# Which of the rates TP, FP, TP - FP, TN, FN and TN - FN vary with the positives, and the negatives.
INVOLVED = np.array([[1, 0, 1, 0, 1, 1], [0, 1, 1, 1, 0, 1]])[..., None]


def series_moments(
    treated: Ratio, untreated: Ratio, thresholds: Floats, cohort: Cohort, execution: Execution
) -> tuple[CallMoments, CallMoments]:
    """Estimate two net benefits, whose terms vary by threshold. Thresholds are the last axis.

    For the second, the classes change places and so do the calls: TN is its TP, and FN its FP.
    """
    sample, has_design = cohort.sample, not cohort.is_exchangeable
    sizes, df = sizes_and_df(cohort, execution)
    cells = np.full((4, *sample.shape, len(thresholds)), NAN)
    variances = np.full((6 * has_design, *cells.shape[1:]), NAN)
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
            one = cohort._replace(sample=vector)
            variances[:, *index] = _variances(one, table, called, treated.of_rates, quiet)
    moments = under_design(Moments(NAN, NAN, df, sizes), cohort, execution)
    if sample.shape:
        moments = combined([moments], lambda field: np.asarray(field[0])[..., None])
    m, n, omitted, effective, *others = moments.sizes
    swapped = moments._replace(sizes=Sizes(n, m, omitted, effective[::-1], *others))
    return (
        _net_benefit(treated, cells, variances[:3], moments),
        _net_benefit(untreated, cells[::-1], variances[3:], swapped),
    )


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
    cohort: Cohort, table: calls.TieTable, called: Array, of_rates: bool, execution: Execution
) -> Floats:
    """Return those of TP, FP, TP - FP, TN, FN and TN - FN, where so many tie groups are called.

    The amounts are shares of all subjects, or with `of_rates` of their class.
    """
    (sample, design, _), (counts, places) = cohort, np.unique(called, return_inverse=True)
    block = kernel_block(sample, design)
    (sums,) = pooled.call_squares(block, table.groups, counts, table.points, of_rates, execution)
    (units, *holding, _), squares = sums[:N_COUNTS].tolist(), sums[N_COUNTS:].reshape(6, -1)
    if of_rates and sample.censoring is not None and min(sample.censoring.sizes(())[:2]) == 1:
        variances = NAN * squares  # A class of one shows no variance.
    elif (folds := design.folds) is not None:
        variances = fold_factor(folds) * folds.n_folds * (folds.n_folds - 1) * squares
    elif not of_rates or sample.censoring is not None:
        variances = pooled_factor(design, units) * squares
    elif design.stratified:
        variances = (1.0 if min(holding) > 1 else NAN) * squares
    else:
        whole, positives, negatives = cluster_factors(units, holding)
        variances = whole * squares + positives * squares[0] * INVOLVED[0]
        variances += negatives * squares[1] * INVOLVED[1]
    return np.asarray(rounded_to_zero(variances))[:, places]
