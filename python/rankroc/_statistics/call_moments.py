"""The moments of a measure at a threshold, which follow from its four counts with no bootstrap.

Exchangeable rows need only the counts. Other designs sum the rows' influences. With folds the
counts are pooled, since a single fold's ratio is often 0 / 0 or infinite.
"""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from rankroc import _core
from rankroc._design.caution import cautious
from rankroc._design.censoring import with_censoring
from rankroc._design.cohorts import Cohort, Study
from rankroc._design.covariance import (
    Block,
    Influence,
    VariancePart,
    block_from,
    covariances,
    joint_from,
    parts_of,
)
from rankroc._design.degrees_of_freedom import NORMAL, fold_df
from rankroc._design.moments import JointMoments, Moments, Sizes, rounded_to_zero
from rankroc._design.rows import rows_by_class
from rankroc._inputs.samples import SAMPLING, Sample, as_batch, with_only
from rankroc._kernel import calls
from rankroc._kernel.execution import Execution
from rankroc._scalars import INF, NAN, where
from rankroc._statistics.confusion import MEASURES, Cells, Ratio
from rankroc._statistics.delong import fused_moments
from rankroc._statistics.estimation import by_vector
from rankroc._statistics.folds import per_repeat, spread_of_folds
from rankroc._types import Flags, Floats, Numbers

_TP, _FN, _FP, _TN = (
    _core.Statistic.call_ratio(numerator=terms, denominator=(0, 0, 0, 0), of_rates=False)
    for terms in ((1, 0, 0, 0), (0, 1, 0, 0), (0, 0, 1, 0), (0, 0, 0, 1))
)
# Youden's index is their sum less 1, so its variance gives their covariance.
_RATES = [MEASURES[name] for name in ("sensitivity", "specificity", "youden")]
# Likewise for a net benefit: the true and the false positives per subject, and their difference.
_SHARES = [Ratio("", terms, (1, 1, 1, 1)) for terms in ((1, 0, 0, 0), (0, 0, 1, 0), (1, 0, -1, 0))]


@_core.record
class CallMoments(NamedTuple):
    """One marker's calls. The moments are those of `Ratio.linearised`, and so finite."""

    moments: Moments  # With cautious sizes.
    cells: Cells
    has_design: bool = False  # Otherwise the rows are exchangeable, and the counts are binomial.
    # Under a design, for a function of the two rates or shares: those of each, and of their gap.
    rate_variances: tuple[Numbers, ...] = ()

    def subject_weights(self) -> tuple[Numbers, Numbers]:
        """Return the amount that one independent subject of each class stands for."""
        (tp, fn, fp, tn), (m, n) = self.cells, self.moments.sizes.effective
        return (tp + fn) / m, (fp + tn) / n


def cells_of(sample: Sample, sizes: Sizes, execution: Execution) -> Cells:
    """Return the amounts of TP, FN, FP and TN in each vector of calls."""
    quiet = execution.again()
    tp, fp = calls.measure(sample, _TP, quiet), calls.measure(sample, _FP, quiet)
    if sample.weight_type == SAMPLING:
        return tp, calls.measure(sample, _FN, quiet), fp, calls.measure(sample, _TN, quiet)
    return tp, sizes.n_positives - tp, fp, sizes.n_negatives - fp


def hits_and_size(
    ratio: Ratio, sample: Sample, sizes: Sizes, execution: Execution
) -> tuple[Numbers, Numbers]:
    """Count a proportion of exchangeable rows, skipping a class that it does not involve."""
    quiet, terms = execution.again(), ratio.denominator
    tp = calls.measure(sample, _TP, quiet) if terms[0] or terms[1] else 0.0
    fp = calls.measure(sample, _FP, quiet) if terms[2] or terms[3] else 0.0
    return ratio.sums((tp, sizes.n_positives - tp, fp, sizes.n_negatives - fp))


def call_moments(ratio: Ratio, cohort: Cohort, execution: Execution) -> CallMoments:
    """Estimate one marker, or each vector of a batch."""
    return moments_of_calls([ratio], cohort, execution)[0]


def moments_of_calls(
    ratios: Sequence[Ratio], cohort: Cohort, execution: Execution
) -> list[CallMoments]:
    """As `call_moments` for several measures, which share the passes over the rows."""
    plain = fused_moments(cohort, execution)
    cells = cells_of(cohort.sample, plain.sizes, execution)
    if cohort.is_exchangeable:
        return binomial_moments(ratios, cells, plain.sizes)
    linear = [ratio.linearised(cells, plain.sizes) for ratio in ratios]
    needed = dict.fromkeys(one for ratio in ratios for one in (ratio, *parts_of_ratio(ratio)))
    # The two kinds have different variance formulas.
    kinds = [[one for one in needed if one.depends_on_prevalence == kind] for kind in (False, True)]

    def of_vector(study: Study, _: int) -> tuple[float, ...]:
        (one,) = study.cohorts
        variances = [call_variances(kind, one, execution) for kind in kinds if kind]
        return tuple(np.concatenate(variances)[:, 0].tolist())

    each = by_vector(Study([[cohort]], "paired", ""), of_vector, execution.again())
    variances = dict(zip(kinds[0] + kinds[1], each, strict=True))
    shared = under_design(plain, cohort, execution)
    return [
        CallMoments(
            Moments(estimate, variances[ratio], shared.df, shared.sizes),
            cells,
            True,
            tuple(variances[rate] for rate in parts_of_ratio(ratio)),
        )
        for ratio, (estimate, _) in zip(ratios, linear, strict=True)
    ]


def binomial_moments(ratios: Sequence[Ratio], cells: Cells, sizes: Sizes) -> list[CallMoments]:
    """As `moments_of_calls`, for exchangeable rows that have been counted."""
    return [
        CallMoments(Moments(estimate, binomial_variance(cells, slopes), NORMAL, sizes), cells)
        for estimate, slopes in (ratio.linearised(cells, sizes) for ratio in ratios)
    ]


def parts_of_ratio(ratio: Ratio) -> list[Ratio]:
    """List the measures whose variances give the limits of one that is no proportion."""
    return _RATES if ratio.of_rates else _SHARES if ratio.is_net else []


def call_variances(ratios: list[Ratio], cohort: Cohort, execution: Execution) -> Floats:
    """Return each ratio's variance under a design, with a column for each marker of one vector."""
    parts = call_parts(call_influence(ratios, cohort, execution), cohort)
    squares = (factor * np.einsum("ij,ij->i", totals, totals) for factor, totals in parts)
    return np.asarray(rounded_to_zero(sum(squares))).reshape(len(ratios), -1)


def under_design(moments: Moments, cohort: Cohort, execution: Execution) -> Moments:
    """Give moments the cautious sizes and the degrees of freedom of their design."""
    return cautious(_under_folds(moments, cohort), cohort, execution)


def paired_variance(
    ratio: Ratio, cohort: Cohort, a: CallMoments, b: CallMoments, execution: Execution
) -> Numbers:
    """Return the variance of the difference of two markers on the same exchangeable rows."""
    sizes, (first, second) = a.moments.sizes, map(np.asarray, cohort.sample.scores)
    in_both = with_only(cohort.sample, [0])._replace(scores=(first | second,))
    both = cells_of(in_both, sizes, execution)
    of_a, of_b = (ratio.linearised(one.cells, sizes)[1] for one in (a, b))
    variance: Numbers = 0.0
    for yes, no in ((0, 1), (2, 3)):
        only_a, only_b = a.cells[yes] - both[yes], b.cells[yes] - both[yes]
        pairs = (yes, yes), (yes, no), (no, yes), (no, no)
        amounts = both[yes], only_a, only_b, a.cells[no] - only_b
        variance = variance + binomial_variance(amounts, [of_a[x] - of_b[y] for x, y in pairs])
    return rounded_to_zero(variance)


def call_joint(ratio: Ratio, study: Study, execution: Execution) -> JointMoments:
    """Estimate all markers of a study together. The estimates are finite."""

    def block(cohorts: list[Cohort]) -> Block:
        influences = list(map(partial(call_influence, [ratio], execution=execution), cohorts))
        first = cohorts[0]
        if not first.is_exchangeable and first.design.folds is None:
            return block_from(influences, [cohort.design for cohort in cohorts])
        covariance, differences, _ = covariances(call_parts(influences[0], first))
        estimates, sizes = influences[0].estimates, influences[0].sizes
        moments = Moments(estimates, rounded_to_zero(covariance.diagonal()), INF, sizes)
        return Block([_under_folds(moments, first)], covariance, differences)

    return joint_from(study, list(map(block, study.blocks)))


def as_observed(ratio: Ratio, marker: CallMoments) -> Moments:
    """Return the moments to report, which are infinite or NaN where the denominator is 0."""
    top, bottom = ratio.sums(marker.cells)
    moments, defined, otherwise = marker.moments, bottom > 0, where(top > 0, INF, NAN)
    return moments._replace(
        estimate=where(defined, moments.estimate, otherwise),
        variance=where(defined, moments.variance, otherwise),
    )


def is_zero_over_zero(finite: Moments, observed: Moments) -> Flags:
    """Mark where the data are usable, but `as_observed` has no estimate."""
    return (observed.estimate != observed.estimate) & (finite.estimate == finite.estimate)


def _under_folds(moments: Moments, cohort: Cohort) -> Moments:
    """Take the degrees of freedom of any folds, and count a subject once if they repeat."""
    if (folds := cohort.design.folds) is None:
        return moments
    return moments._replace(
        df=fold_df(folds.n_folds, folds.repeats), sizes=per_repeat(moments.sizes, folds)
    )


def binomial_variance(amounts: Cells, slopes: Sequence[Numbers]) -> Numbers:
    """Return the variance for exchangeable rows, from the derivative by each amount."""
    (a, b, c, d), (e, f, g, h) = amounts, slopes
    return a * e * e + b * f * f + c * g * g + d * h * h


def call_influence(ratios: list[Ratio], cohort: Cohort, execution: Execution) -> Influence:
    """Return the influences on each ratio of each marker of one vector."""
    sample = as_batch(cohort.sample)
    rows, sizes = rows_by_class(sample), fused_moments(Cohort(sample), execution.again()).sizes
    cells = cells_of(sample, sizes, execution)
    cell_of_row = np.asarray(sample.scores[0])[:, rows.places].astype(np.uint8)
    cell_of_row[:, rows.classes[1]] += 2
    estimates, values = [], []
    for ratio in ratios:
        estimate, slopes = ratio.linearised(cells, sizes)
        estimates.append(estimate)
        values.append(np.take_along_axis(np.array(slopes).T, cell_of_row, 1))
    stacked: Floats = np.vstack(values)
    if sample.weights is not None:
        stacked *= sample.weights[rows.places]
    by_class = not any(ratio.depends_on_prevalence for ratio in ratios)
    influence = Influence(np.concatenate(estimates), stacked, rows, sizes, by_class)
    return with_censoring(influence, sample, execution)


def call_parts(influence: Influence, cohort: Cohort) -> list[VariancePart]:
    """Split the covariance of some measures of calls into its parts."""
    values, rows, folds = influence.values, influence.rows, cohort.design.folds
    if folds is not None:
        of_row, count = folds.of_row[rows.places], folds.n_folds
        totals = np.array([np.bincount(of_row, row, count) for row in values])
        return [spread_of_folds(count * totals, folds)]
    if not cohort.is_exchangeable:
        return parts_of(influence, cohort.design)
    # The binomial variance, which has no factor n / (n - 1).
    return [
        VariancePart(1.0, values if rows.frequencies is None else values / rows.frequencies**0.5)
    ]
