"""Hanley and McNeil's variance of a difference of AUCs (Radiology 1983; 148: 839-843)."""

import math
from collections.abc import Sequence

import numpy as np

from rankroc._design.cohorts import Cohort, Study, expanded
from rankroc._design.degrees_of_freedom import NORMAL
from rankroc._design.moments import Difference, Moments, apart
from rankroc._design.rows import rows_by_class
from rankroc._inference.binormal import correlation_of_aucs
from rankroc._inference.other_variances import classical_moments
from rankroc._inputs.arrays import take
from rankroc._inputs.samples import Sample, with_nan_masked, with_only
from rankroc._kernel.execution import Execution
from rankroc._scalars import special, sqrt
from rankroc._statistics.definitions import WHOLE_AUC
from rankroc._statistics.estimation import as_given, by_vector, difference_of
from rankroc._types import Array, ScoreNumbers

CORRELATIONS = ("pearson", "kendall", "normal-scores")
TABLE_SUBJECTS = 100


def correlated_difference(a: Moments, b: Moments, correlation: float | None) -> Difference:
    """Subtract two AUCs, given the scores' correlation within the classes if they are paired."""
    subjects = float(a.sizes.n_positives + a.sizes.n_negatives) or TABLE_SUBJECTS
    r = 0.0
    if correlation is not None:
        r = correlation_of_aucs(float(a.estimate + b.estimate) / 2, correlation, subjects)
    error_a, error_b = sqrt(a.variance), sqrt(b.variance)
    variance = (error_a - error_b) ** 2 + 2 * max(0.0, 1 - r) * error_a * error_b
    return apart(a, b)._replace(variance=variance, df=NORMAL, same_subjects=correlation is not None)


def hanley_mcneil_difference(
    study: Study,
    numbers: Sequence[ScoreNumbers | None],
    correlation: str | None,
    execution: Execution,
) -> Difference:
    """Compare two markers, each with the variance of their 1982 paper."""
    if len(study.blocks) == 2 and correlation is not None:
        raise ValueError("correlation has no effect on unpaired curves; leave it out")
    numbers = [numbers[k] for cohort in study.cohorts for k in cohort.members]
    if correlation == "pearson" and None in numbers:
        raise ValueError("Pearson's correlation needs finite numbers; pass correlation='kendall'")
    kind = correlation or ("kendall" if None in numbers else "pearson")

    def of_vector(one: Study, _: int) -> Difference:
        samples = [with_nan_masked(cohort.sample) for cohort in one.cohorts]
        markers = (with_only(sample, [k]) for sample in samples for k in range(len(sample.scores)))
        a, b = (classical_moments(marker, "hanley-mcneil", execution.again()) for marker in markers)
        if len(samples) == 2 or math.isnan(a.variance + b.variance):
            return correlated_difference(a, b, None)
        return correlated_difference(
            a, b, _within_classes(expanded(Cohort(samples[0])).sample, numbers, kind)
        )

    if not any(cohort.sample.shape for cohort in study.cohorts):
        difference_of(WHOLE_AUC, study, execution)  # Refuses a vector that lacks a class.
    return as_given(study, by_vector(study, of_vector, execution))


def _within_classes(sample: Sample, numbers: Sequence[ScoreNumbers | None], kind: str) -> float:
    """Return the mean of the two classes' correlations; 0 for a class with constant scores."""
    from scipy import stats

    places, classes, _ = rows_by_class(sample)
    sign, correlations = 1 if sample.higher[0] == sample.higher[1] else -1, []
    for rows in classes:
        columns = [take(np.asarray(scores), places[rows]) for scores in sample.scores]
        if any(column.min() == column.max() for column in columns):
            correlations.append(0.0)
        elif kind == "kendall":
            correlations.append(sign * stats.kendalltau(columns[0], columns[1]).statistic)
        elif kind == "normal-scores":
            normal = [special("ndtri", stats.rankdata(c) / (len(c) + 1)) for c in columns]
            correlations.append(sign * _pearson(normal[0], normal[1]))
        else:
            a, b = (of(column) for of, column in zip(numbers, columns, strict=True) if of)
            correlations.append(_pearson(a, b))
    return float(np.clip(np.mean(correlations), -1, 1))


def _pearson(a: Array, b: Array) -> float:
    a, b = _centred(a), _centred(b)
    return float(a @ b / np.sqrt((a @ a) * (b @ b)))


def _centred(scores: Array) -> Array:
    """Scale in place so that no square overflows, and subtract the mean."""
    scores /= max(scores.max(), -scores.min())
    scores -= scores.mean()
    return scores
