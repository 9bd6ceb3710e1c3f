"""What the kernel cannot know of risks, when it sees a censored outcome as labels and weights."""

import math
from collections.abc import Iterator

import numpy as np

from rankroc._design.rows import positive_rows
from rankroc._inputs.samples import FREQUENCY, Sample
from rankroc._kernel.calls import CalibrationFields, RiskBins
from rankroc._statistics.blocks import blocks_of
from rankroc._statistics.risk_rows import each_field, risks_of
from rankroc._types import Array, Floats


def subjects_by_class(sample: Sample) -> Floats | None:
    """Count controls and cases by any frequencies: all, then those whose risk is not 0 or 1."""
    if not _has_frequencies(sample):
        return None
    counts = np.zeros((math.prod(sample.shape), 2, 2))
    for some, y, p, times in _frequencies(sample):
        for k, own in enumerate([times, times * ((p > 0) & (p < 1))]):
            cases = (own * y).sum(axis=1)
            counts[some, k] = np.column_stack([own.sum(axis=1) - cases, cases])
    return counts


def counted_in_subjects(
    fit: CalibrationFields, bins: RiskBins, sample: Sample
) -> tuple[CalibrationFields, RiskBins]:
    """Count the bins and the certain risks by the caller's frequencies, if there are any."""
    if not _has_frequencies(sample):
        return fit, bins
    count, width = math.prod(sample.shape), bins.size.shape[-1]
    sizes, certain = bins.size.reshape(count, width).copy(), np.empty((count, 3))
    largest = bins.largest.reshape(count, width)
    for some, y, p, times in _frequencies(sample):
        sure = times * ((p == 0) | (p == 1))
        certain[some] = np.sum([sure * y, sure * ~y, sure * (p != y)], axis=-1).T
        for k, (risks, own) in enumerate(zip(p, times, strict=True), some.start):
            filled = np.flatnonzero(sizes[k] > 0)
            if len(filled):
                bin_of_row = largest[k, filled[:-1]].searchsorted(risks)
                sizes[k, filled] = np.bincount(bin_of_row, own, len(filled))
    positives, negatives, failed = (
        x + 0 * fit.brier for x in each_field(certain.reshape(*sample.shape, 3))
    )
    return (
        fit._replace(
            certain_positives=positives, certain_negatives=negatives, certain_failed=failed
        ),
        bins._replace(size=sizes.reshape(bins.size.shape)),
    )


def _has_frequencies(sample: Sample) -> bool:
    return sample.censoring is not None and sample.censoring.weight_type == FREQUENCY


def _frequencies(sample: Sample) -> Iterator[tuple[slice, Array, Floats, Floats]]:
    """Yield each block's place, cases, risks and frequencies, which are 0 for the censored."""
    for some, block in blocks_of(sample):
        assert block.censoring is not None
        assert block.censoring.counted is not None
        assert block.weights is not None
        risks, times = risks_of(block), (block.weights > 0) * block.censoring.counted
        yield some, positive_rows(block), risks, np.broadcast_to(times, risks.shape)
