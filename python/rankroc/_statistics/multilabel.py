"""The mean AUC over labels that share their rows, and its influences."""

from typing import NamedTuple

import numpy as np

from rankroc._design.cohorts import Cohort
from rankroc._design.covariance import Influence, moments_from, unbiased
from rankroc._design.moments import Moments, Sizes
from rankroc._design.rows import in_classes, positive_rows
from rankroc._inputs.samples import FREQUENCY, RAISE, Operand, Sample, with_nan_masked, with_rows
from rankroc._kernel import calls
from rankroc._kernel.execution import Execution
from rankroc._records import pick
from rankroc._statistics.definitions import WHOLE_AUC
from rankroc._statistics.folds import fold_rows, over_folds
from rankroc._types import Array, Floats

CELLS_PER_BLOCK = 1 << 21


class LabelSums(NamedTuple):
    """Each label's figures, and for each row some sums over the labels, by the labels' weights."""

    aucs: Floats
    variances: Floats  # DeLong's, as if the rows were independent.
    weights: Floats  # 0 for a label that lacks a class.
    influences: Floats  # On the mean.
    class_shares: Floats  # (2, rows): the row's share of the positives, and of the negatives.


def label_sums(sample: Sample, sizes: Sizes, by_positives: bool, execution: Execution) -> LabelSums:
    """Sort each label once, a block at a time. `sizes.effective` counts each class's units.

    A class of one unit shows no error about its own AUC, so it takes its distance from the mean.
    Weighing labels by their positives adds such a term too, since those weights are estimates.
    """
    (count,), rows = sample.shape, sample.rows
    aucs, variances, weights = np.zeros((3, count))
    # The influences are totals - mean * pulls.
    totals, pulls, class_shares = np.zeros(rows), np.zeros(rows), np.zeros((2, rows))
    everyone, units = np.arange(rows, dtype=np.uint32), np.nan_to_num(sizes.effective)
    alone = units < 1 + 1e-9
    factors = np.sqrt(unbiased(np.where(alone, 2, units)))
    step = max(CELLS_PER_BLOCK // rows, 4)
    for block in (slice(start, start + step) for start in range(0, count, step)):
        some = _some_labels(sample, block)
        fields, values, _ = calls.influences(some, everyone, execution)
        aucs[block] = fields.auc
        variances[block] = fields.positive_variance + fields.negative_variance
        defined = aucs[block] == aucs[block]
        values[~defined] = 0
        for c, members in enumerate(_members(some)):
            class_weights = _times(members, sample.weights, 1)
            if c == 0:
                weights[block] = np.where(defined, class_weights if by_positives else 1, 0)
            totals += np.einsum("lr,lr,l->r", values, members, weights[block] * factors[c, block])
            per_weight = weights[block] / np.where(defined, class_weights, 1)
            pull = per_weight * (alone[c, block] | (by_positives and c == 0))
            class_shares[c] += _times(members, per_weight, 0)
            if pull.any():
                pulls += _times(members, pull, 0)
                totals += _times(members, pull * np.nan_to_num(aucs[block]), 0) * _weights(sample)
    whole = weights.sum() or 1.0
    mean = weights @ np.nan_to_num(aucs) / whole
    influences = (totals - mean * pulls * _weights(sample)) / whole
    variances[alone.any(axis=0)] = np.nan
    return LabelSums(
        aucs, variances, weights / whole, influences, class_shares * _weights(sample) / whole
    )


def _weights(sample: Sample) -> Floats | float:
    return 1.0 if sample.weights is None else np.nan_to_num(sample.weights.astype(np.float64))


def _times(members: Array, factors: Array | None, axis: int) -> Floats:
    """Sum the marked cells along an axis, each times its factor."""
    if factors is None:
        return np.asarray(np.count_nonzero(members, axis), np.float64)
    subscripts = "lr,r->l" if axis else "lr,l->r"
    return np.asarray(np.einsum(subscripts, members, np.nan_to_num(factors.astype(np.float64))))


def _some_labels(sample: Sample, block: slice) -> Sample:
    def some(operand: Operand | None) -> Operand | None:
        is_shared = operand is None or (isinstance(operand, np.ndarray) and operand.ndim == 1)
        return operand if is_shared else operand[block]  # type: ignore[index]

    labels = np.ascontiguousarray(sample.labels[block])
    return sample._replace(
        shape=(len(labels),),
        labels=labels,
        scores=(sample.scores[0][block],),
        label_mask=some(sample.label_mask),  # type: ignore[arg-type]
        score_mask=some(sample.score_mask),
        source=sample.described(),
    )


def _members(sample: Sample) -> tuple[Array, Array]:
    """Mark each label's positives, and its negatives."""
    positive = positive_rows(sample)
    if sample.nan_policy == RAISE:
        return positive, ~positive
    present = sample.labels == sample.labels
    for mask in (sample.label_mask, with_nan_masked(sample).score_mask):
        if mask is not None:
            present &= ~np.asarray(mask)
    return positive & present, ~positive & present


def mean_moments(cohort: Cohort, sums: LabelSums, sizes: Sizes) -> Moments:
    """Return the moments of the mean. Each row or cluster counts once, with all its labels."""
    sample, design = cohort.sample, cohort.design
    places = np.flatnonzero(sums.class_shares.any(axis=0))
    rows = in_classes([places], sample.weights if sample.weight_type == FREQUENCY else None)
    mean = np.array([min(sums.weights @ np.nan_to_num(sums.aucs), 1.0)])
    influence = Influence(mean, sums.influences[None, places], rows, sizes, by_class=False)
    moments = pick(moments_from(influence, design), 0)
    if design.stratified:
        return moments
    subjects = len(places) if rows.frequencies is None else rows.frequencies.sum()
    count = moments.sizes.n_units if design.clustered else float(subjects)
    # Each class has had its own factor, which takes the place of this one.
    return moments._replace(variance=moments.variance / unbiased(count))


def mean_over_folds(
    cohort: Cohort, sums: LabelSums, sizes: Sizes, execution: Execution
) -> tuple[Moments, Floats]:
    """Average each label over the folds that hold both its classes. Also return those AUCs."""
    folds = cohort.design.folds
    assert folds is not None
    parts = (with_rows(cohort.sample, rows) for rows in fold_rows(folds))
    values = np.stack([calls.measure(x, WHOLE_AUC._kernel_form(), execution) for x in parts], -1)
    held = np.count_nonzero(values == values, axis=1)
    used = (held > 0) & (sums.weights > 0)
    if not used.any():
        raise ValueError("no fold holds both classes of any label; pass fewer folds")
    aucs = np.where(used, np.nansum(values, axis=1) / np.maximum(held, 1), np.nan)
    values, held, weights = values[used], held[used], sums.weights[used] / sums.weights[used].sum()
    mean = float(weights @ aucs[used])
    gaps = np.nan_to_num(values - np.where(held > 1, aucs[used], mean)[:, None])
    # Scaled so that a label in fewer folds adds the variance of a mean over those.
    scales = np.sqrt(folds.n_folds * (folds.n_folds - 1) / (held * np.maximum(held - 1, 1)))
    moments = over_folds((weights * scales) @ gaps, sizes, folds)
    return moments._replace(estimate=mean), aucs
