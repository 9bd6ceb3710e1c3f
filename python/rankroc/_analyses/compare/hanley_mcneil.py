"""Hanley and McNeil's test of two AUCs, from summary figures."""

import math
from typing import Any

import numpy as np

from rankroc._analyses.compare.methods import Question, comparison_fields, conclude
from rankroc._design.cohorts import PairingKind
from rankroc._design.degrees_of_freedom import NORMAL
from rankroc._design.moments import Moments, Sizes
from rankroc._inference.hanley_mcneil import correlated_difference
from rankroc._inference.other_variances import exponential_variance
from rankroc._inputs.options import (
    checked_correlation,
    checked_margin,
    integer,
    number,
    rates,
    read_confidence,
)
from rankroc._kernel.execution import BY_DEFAULT
from rankroc._results.comparisons import Comparison
from rankroc._statistics.definitions import WHOLE_AUC
from rankroc._types import Alternative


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

    Returns
    -------
    A `Comparison`.

    Examples
    --------
    >>> import rankroc
    >>> errors = 0.03, 0.04
    >>> result = rankroc.hanley_mcneil_test(0.92, 0.88, standard_error=errors, correlation=0.5)
    >>> round(result.statistic, 2)
    1.03
    """
    confidence, margin = read_confidence(confidence_level, alternative), checked_margin(margin, 1.0)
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
    a, b = (
        Moments(auc, error**2, NORMAL, Sizes(*size, 0.0, size))
        for auc, error, size in zip(aucs, errors, sizes, strict=True)
    )
    difference = correlated_difference(a, b, rho)
    question = Question(WHOLE_AUC, "hanley-mcneil", confidence, margin, None, BY_DEFAULT)
    kind: PairingKind = "unpaired" if rho is None else "paired"
    reason = (
        "unpaired: no correlation was given"
        if rho is None
        else "paired, as a correlation was given"
    )
    return Comparison._of(
        comparison_fields(question, difference, conclude(question, difference), kind, reason)
    )


def _class_sizes(value: Any, name: str) -> list[float]:
    if value is None:
        return [0.0, 0.0]
    pair = [integer(size, name) for size in (value if np.ndim(value) else (value, value))]
    if len(pair) != 2 or min(pair) < 2:
        raise ValueError(f"{name} is {value!r}; pass a size of at least 2, or a pair of them")
    return [float(size) for size in pair]
