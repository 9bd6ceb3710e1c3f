"""What the kernel cannot know of risks, when it sees a censored outcome as labels and weights."""

import math
from collections.abc import Iterator

import numpy as np

from rankroc._inputs.samples import FREQUENCY, Sample
from rankroc._kernel.calls import CalibrationFields, RiskBins
from rankroc._scalars import NAN
from rankroc._statistics.risk_rows import RiskRows, risk_rows, shaped
from rankroc._types import Floats, Numbers


def expected_of_all(fit: CalibrationFields, sample: Sample) -> Numbers:
    """Sum the risks on the kernel's scale. Those of the censored are known, so they count too."""
    expected = np.full(math.prod(sample.shape), NAN)
    for rows in risk_rows(sample):
        expected[rows.vectors] = rows.risk_total(rows.risks)[:, 0]
    return shaped(expected, sample) + 0 * fit.expected


def subjects_by_class(sample: Sample) -> Floats | None:
    """Count controls and cases by any frequencies: all, then those whose risk is not 0 or 1."""
    if not _has_frequencies(sample):
        return None
    counts = np.zeros((math.prod(sample.shape), 2, 2))
    for rows, times in _frequencies(sample):
        for k, own in enumerate([times, times * ((rows.risks > 0) & (rows.risks < 1))]):
            cases = (own * rows.outcomes).sum(axis=1)
            counts[rows.vectors, k] = np.column_stack([own.sum(axis=1) - cases, cases])
    return counts


def counted_in_subjects(
    fit: CalibrationFields, bins: RiskBins, sample: Sample
) -> tuple[CalibrationFields, RiskBins]:
    """Count the bins and the certain risks by the caller's frequencies, if there are any."""
    if not _has_frequencies(sample):
        return fit, bins
    count, width = math.prod(sample.shape), bins.size.shape[-1]
    sizes, certain = bins.size.reshape(count, width).copy(), np.full((3, count), NAN)
    largest = bins.largest.reshape(count, width)
    for rows, times in _frequencies(sample):
        y, p = rows.outcomes, rows.risks
        sure = times * ((p == 0) | (p == 1))
        certain[:, rows.vectors] = np.sum([sure * y, sure * (1 - y), sure * (p != y)], axis=-1)
        for k, risks, own in zip(rows.vectors, p, times, strict=True):
            filled = np.flatnonzero(sizes[k] > 0)
            if len(filled):
                bin_of_row = largest[k, filled[:-1]].searchsorted(risks)
                sizes[k, filled] = np.bincount(bin_of_row, own, len(filled))
    positives, negatives, failed = (shaped(x, sample) + 0 * fit.brier for x in certain)
    return (
        fit._replace(
            certain_positives=positives, certain_negatives=negatives, certain_failed=failed
        ),
        bins._replace(size=sizes.reshape(bins.size.shape)),
    )


def _has_frequencies(sample: Sample) -> bool:
    return sample.censoring is not None and sample.censoring.weight_type == FREQUENCY


def _frequencies(sample: Sample) -> Iterator[tuple[RiskRows, Floats]]:
    """Yield rows with the caller's frequencies, which are 0 for those censored by the horizon."""
    assert sample.censoring is not None
    subjects = sum(sample.censoring.sizes(sample.shape)[:3])
    for rows in risk_rows(sample):
        scale = rows.own(subjects) / rows.risk_weights.sum(axis=1, keepdims=True)
        yield rows, (rows.risk_weights * scale).round() * (rows.weights > 0)
