"""Hanley and McNeil's comparison of two AUCs (Radiology 1983; 148: 839-843)."""

import math
from typing import Any

import numpy as np

from rankroc._analyses.compare.conclusion import Difference, conclude, gap_between
from rankroc._design.cohorts import Cohort, expanded, is_exchangeable, rows_in_use
from rankroc._inference.binormal import correlation_of_aucs
from rankroc._inference.other_variances import classical_estimate, exponential_variance
from rankroc._inputs.arrays import take
from rankroc._inputs.options import checked_margin, integer, number, rates, tail_probability
from rankroc._results.comparisons import Comparison
from rankroc._scalars import special
from rankroc._statistics.definitions import WHOLE_AUC
from rankroc._types import Alternative, Array

CORRELATIONS = ("pearson", "kendall", "normal-scores")
TABLE_SUBJECTS = 100


def hanley_mcneil_test(
    auc_a: float,
    auc_b: float,
    *,
    standard_error: tuple[float, float] | None = None,
    n_positives: int | tuple[int, int] | None = None,
    n_negatives: int | tuple[int, int] | None = None,
    correlation: float | None = None,
    margin: float | None = None,
    confidence_level: float = 0.95,
    alternative: Alternative = "two-sided",
) -> Comparison:
    """Compare two AUCs from summary figures, such as a paper reports.

    With the scores at hand, call `compare` instead.

    Parameters
    ----------
    auc_a, auc_b
        The difference is the first minus the second.
    standard_error
        One for each AUC. Without it they follow from the class sizes, by the exponential formula.
    n_positives, n_negatives
        The class sizes, or a pair of each for two samples.
    correlation
        For paired AUCs, the mean of the scores' correlations in the positives and in the negatives.
        It is not the correlation of the AUCs. None means that the samples are independent.
    margin, confidence_level, alternative
        As for `compare`.

    Examples
    --------
    >>> import rankroc
    >>> errors = 0.03, 0.04
    >>> result = rankroc.hanley_mcneil_test(0.92, 0.88, standard_error=errors, correlation=0.5)
    >>> round(result.statistic, 2)
    1.03
    """
    tail, margin = tail_probability(confidence_level, alternative), checked_margin(margin, 1.0)
    aucs = [
        float(rates(number(value, name), name))
        for value, name in ((auc_a, "auc_a"), (auc_b, "auc_b"))
    ]
    if (n_positives is None) != (n_negatives is None) or (
        standard_error is None and n_positives is None
    ):
        raise ValueError("pass standard_error=, or both n_positives= and n_negatives=")
    sizes = list(
        zip(
            _class_sizes(n_positives, "n_positives"),
            _class_sizes(n_negatives, "n_negatives"),
            strict=True,
        )
    )
    if standard_error is None:
        errors = [
            math.sqrt(exponential_variance(auc, *size))
            for auc, size in zip(aucs, sizes, strict=True)
        ]
    elif np.shape(standard_error) != (2,):
        raise ValueError(f"standard_error is {standard_error!r}; pass a pair, one for each AUC")
    else:
        errors = rates(standard_error, "standard_error").tolist()
    rho = None if correlation is None else checked_correlation(correlation)
    if rho is not None and sizes[0] != sizes[1]:
        raise ValueError(
            "paired AUCs have the same class sizes; pass one of each, or no correlation"
        )
    found = _difference(aucs, errors, rho, [(*size, 0.0) for size in sizes])
    pairing = (
        "unpaired: no correlation was given"
        if rho is None
        else "paired, as a correlation was given"
    )
    return conclude(
        found,
        WHOLE_AUC,
        rho is not None,
        pairing,
        "hanley-mcneil",
        confidence_level,
        alternative,
        tail,
        margin,
    )


def checked_correlation(value: Any) -> float:
    """Require a number from -1 to 1."""
    if not -1 <= number(value, "correlation") <= 1:
        raise ValueError(f"correlation is {value!r}; pass a number from -1 to 1")
    return float(value)


def _class_sizes(value: Any, name: str) -> list[float]:
    if value is None:
        return [0.0, 0.0]
    pair = [integer(size, name) for size in (value if np.ndim(value) else (value, value))]
    if len(pair) != 2 or min(pair) < 2:
        raise ValueError(f"{name} is {value!r}; pass a size of at least 2, or a pair of them")
    return [float(size) for size in pair]


def _difference(
    aucs: list[float], errors: list[float], rho: float | None, sizes: list[Any]
) -> Difference:
    subjects = sizes[0][0] + sizes[0][1] or TABLE_SUBJECTS
    r = 0.0 if rho is None else correlation_of_aucs((aucs[0] + aucs[1]) / 2, rho, subjects)
    standard_error = math.sqrt(
        (errors[0] - errors[1]) ** 2 + 2 * max(0.0, 1 - r) * errors[0] * errors[1]
    )
    return Difference(
        aucs[0],
        aucs[1],
        gap_between(*aucs),
        standard_error,
        None,
        rho is not None,
        sizes[0],
        sizes[1],
    )


def by_hanley_mcneil(
    cohorts: list[Cohort],
    values: list[Array | None],
    correlation: str | None,
    workers: int | None,
    progress: bool | None,
) -> Difference:
    """Compare two curves. `values` are the scores of their tie groups, where those are numbers."""
    if not is_exchangeable(cohorts):
        raise ValueError(
            "method='hanley-mcneil' takes no clusters, sampling weights or partly paired samples; "
            "pass method='delong'"
        )
    if len(cohorts) == 2 and correlation is not None:
        raise ValueError("correlation has no effect on unpaired curves; leave it out")
    samples = [
        c.sample._replace(scores=(scores,), groups=(groups,))
        for c in cohorts
        for scores, groups in zip(c.sample.scores, c.sample.groups or (), strict=True)
    ]
    found = [classical_estimate(sample, "hanley-mcneil", workers, progress) for sample in samples]
    errors = [math.sqrt(one.variance) for one in found]
    rho = None
    if len(cohorts) == 1:
        numeric = all(v is not None for v in values)
        rho = (
            0.0
            if math.isnan(sum(errors))
            else _within_classes(
                cohorts[0], values, correlation or ("pearson" if numeric else "kendall")
            )
        )
    return _difference([one.auc for one in found], errors, rho, [one[:3] for one in found])


def _centred(scores: Array) -> Array:
    """Scale in place so that no square overflows, and subtract the mean."""
    scores /= max(scores.max(), -scores.min())
    scores -= scores.mean()
    return scores


def _within_classes(cohort: Cohort, values: list[Array | None], kind: str) -> float:
    """Return the mean of the two classes' correlations; 0 for a class with constant scores."""
    from scipy import stats

    sample = expanded(cohort).sample
    used, correlations = rows_in_use(sample), []
    for label in (0, 1):
        rows = np.flatnonzero(used & (sample.labels == label))
        columns: list[Any] = [take(np.asarray(groups), rows) for groups in sample.scores]
        if any(np.ptp(column) == 0 for column in columns):
            correlations.append(0.0)
        elif kind == "kendall":
            correlations.append(stats.kendalltau(*columns).statistic)
        elif kind == "normal-scores":
            correlations.append(
                np.corrcoef([special("ndtri", stats.rankdata(c) / (len(c) + 1)) for c in columns])[
                    0, 1
                ]
            )
        elif values[0] is None or values[1] is None:
            raise ValueError(
                "Pearson's correlation needs finite numbers; pass correlation='kendall'"
            )
        else:
            a, b = _centred(take(values[0], columns[0])), _centred(take(values[1], columns[1]))
            correlations.append(a @ b / np.sqrt((a @ a) * (b @ b)))
    return float(np.clip(np.mean(correlations), -1, 1))
