"""What the kernel cannot know of risks, when it sees a censored outcome as labels and weights."""

import math

import numpy as np

from rankroc._inputs.samples import FREQUENCY, Sample
from rankroc._kernel.calls import CalibrationFields, RiskBins
from rankroc._scalars import NAN
from rankroc._statistics.risk_rows import risk_rows, shaped
from rankroc._types import Numbers


def expected_of_all(fit: CalibrationFields, sample: Sample) -> Numbers:
    """Sum the risks on the kernel's scale. Those of the censored are known, so they count too."""
    expected = np.full(math.prod(sample.shape), NAN)
    for rows in risk_rows(sample):
        expected[rows.vectors] = rows.risk_total(rows.risks)[:, 0]
    return shaped(expected, sample) + 0 * fit.expected


def counted_in_subjects(
    fit: CalibrationFields, bins: RiskBins, sample: Sample
) -> tuple[CalibrationFields, RiskBins]:
    """Count the bins and the certain risks by the caller's frequencies, if there are any."""
    if sample.censoring is None or sample.censoring.weight_type != FREQUENCY:
        return fit, bins
    count, width = math.prod(sample.shape), bins.size.shape[-1]
    sizes, certain = bins.size.reshape(count, width).copy(), np.full((3, count), NAN)
    largest, subjects = (
        bins.largest.reshape(count, width),
        sum(sample.censoring.sizes(sample.shape)[:3]),
    )
    for rows in risk_rows(sample):
        y, p = rows.outcomes, rows.risks
        scale = rows.own(subjects) / rows.risk_weights.sum(axis=1, keepdims=True)
        times = (rows.risk_weights * scale).round() * (rows.weights > 0)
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
