"""What a planned study is to detect, from expected AUCs or from pilot curves."""

import math
from typing import Any, NamedTuple

import numpy as np

from rankroc._analyses.curves.roc import Roc
from rankroc._analyses.plans.simulation import Population, binormal_draw, pilot_draw
from rankroc._design.cohorts import Study, study_of
from rankroc._design.moments import Difference, Moments
from rankroc._inference.binormal import win_covariance
from rankroc._inputs.options import checked_correlation, choice, optional_flag, proportion
from rankroc._kernel.execution import BY_DEFAULT
from rankroc._scalars import special
from rankroc._statistics.definitions import WHOLE_AUC
from rankroc._statistics.delong import fused
from rankroc._statistics.estimation import difference_of, moments_of
from rankroc._types import Array

# What one positive and one negative add to a variance: divide by the class sizes, and sum.
Parts = tuple[float, float]


class Effect(NamedTuple):
    """A difference to detect, with its variance where it is real and as the test takes it."""

    size: float
    variance: Parts
    tested_variance: Parts
    population: Population | None = None
    pilot_sizes: tuple[tuple[float, float], ...] = ()  # The class sizes of each set of subjects.
    # Each tie group's share of the positives and of the negatives, if the test pools the ties.
    ties: tuple[Array, Array] | None = None

    def deviations(self, m: float, n: float) -> tuple[float, float]:
        """Return the two standard errors at these class sizes."""
        real, tested = (p[0] / m + p[1] / n for p in (self.variance, self.tested_variance))
        if self.ties is not None:
            tested *= 1 - (((m * self.ties[0] + n * self.ties[1]) / (m + n)) ** 3).sum()
        return math.sqrt(real), math.sqrt(tested)


def effect_of(a: Any, b: Any, null: Any, correlation: Any, paired: Any, method: Any) -> Effect:
    """Check the description of one curve or two."""
    paired = optional_flag(paired, "paired")
    unused = (
        {"correlation": correlation, "paired": paired}
        if b is None
        else {"null": null, "method": method}
    )
    if isinstance(a, Roc):
        unused["correlation"] = correlation
    for name, value in unused.items():
        if value is not None:
            raise ValueError(
                f"{name} has no effect on {'one curve' if b is None else 'these curves'}; "
                "leave it out"
            )
    if b is None:
        effect = _one_curve(a, 0.5 if null is None else proportion(null, "null"), method)
    elif isinstance(a, Roc) != isinstance(b, Roc):
        raise TypeError("pass two AUCs or two pilot curves, not one of each")
    else:
        effect = (
            _two_pilots(a, b, paired)
            if isinstance(a, Roc)
            else _two_aucs(a, b, correlation, paired)
        )
    if not sum(effect.variance) > 1e-20:
        raise ValueError(
            "the estimated variance is 0 or undefined; pass expected AUCs, or a larger pilot"
        )
    return effect


def _one_curve(given: Any, null: float, method: Any) -> Effect:
    if not isinstance(given, Roc):
        auc = proportion(given, "a")
        effect = _against(auc, null, (win_covariance(auc, auc, 0.5),) * 2, method)
        draw = binormal_draw([auc])
    else:
        (cohort,) = _plain_study([given], None).cohorts
        draw, moments = pilot_draw(cohort.sample), moments_of(WHOLE_AUC, cohort, BY_DEFAULT)
        variance, sizes = _per_subject(moments)
        pooled = null == 0.5 and method is None
        effect = _against(float(moments.estimate), null, variance, method)._replace(
            pilot_sizes=(sizes,), ties=(np.diff(given.tpr), np.diff(given.fpr)) if pooled else None
        )
    return effect._replace(population=None if method else Population([draw], null))


def _against(auc: float, null: float, variance: Parts, method: Any) -> Effect:
    if method is not None:
        choice(method, "method", ("obuchowski",))
        if null != 0.5:
            raise ValueError("method='obuchowski' tests against 0.5 only; leave method out")
        # Obuchowski, Lieber and Wians (2004), with their rounded constants.
        square = (1.414 * special("ndtri", auc)) ** 2
        factor = 0.0099 * math.exp(-square / 2)
        return Effect(
            auc - 0.5, (factor * (5 * square + 8), factor * (square + 8)), (0.0792, 0.0792)
        )
    if null == 0.5:
        return Effect(auc - 0.5, variance, (1 / 12, 1 / 12))
    if not 0 < auc < 1:
        return Effect(0.0, variance, variance)
    # The test is on the logit scale, where the standard error grows with the estimate and so damps
    # the statistic's own spread.
    logit, step = special("logit", auc), 1e-4
    gap = logit - special("logit", null)
    growth = math.log(_logit_deviation(logit + step) / _logit_deviation(logit - step)) / (2 * step)
    damping = max(0.25, 1 - gap * growth) ** 2
    return Effect(gap * auc * (1 - auc), (variance[0] * damping, variance[1] * damping), variance)


def _logit_deviation(logit: float) -> float:
    auc: float = special("expit", logit)
    return math.sqrt(win_covariance(auc, auc, 0.5)) / (auc * (1 - auc))


def _two_aucs(a: Any, b: Any, correlation: Any, paired: bool | None) -> Effect:
    if (correlation is None) != (paired is False):
        raise ValueError(
            "pass either correlation= for the same subjects, or paired=False for two samples"
        )
    a, b = proportion(a, "a"), proportion(b, "b")
    shared = (
        0 if correlation is None else win_covariance(a, b, checked_correlation(correlation) / 2)
    )
    part = win_covariance(a, a, 0.5) + win_covariance(b, b, 0.5) - 2 * shared
    draws = (
        [binormal_draw([a]), binormal_draw([b])]
        if correlation is None
        else [binormal_draw([a, b], float(correlation))]
    )
    return Effect(a - b, (part, part), (part, part), Population(draws))


def _plain_study(curves: list[Roc], paired: bool | None) -> Study:
    markers = [curve._marker for curve in curves]
    samples = [marker.cohort_for(WHOLE_AUC).sample for marker in markers]
    study = study_of([marker.subjects for marker in markers], samples, paired)
    if not study.is_exchangeable:
        raise ValueError(
            "a pilot must have no clusters, strata, sampling weights or partial pairing; "
            "pass its AUCs"
        )
    return study


def _per_subject(moments: Moments | Difference) -> tuple[Parts, tuple[float, float]]:
    """Return what one subject of each class adds to the variance, and the class sizes."""
    (positives, negatives), (m, n) = (
        map(float, moments.class_variances),
        map(float, moments.sizes.effective),
    )
    return (positives * m, negatives * n), (m, n)


def _two_pilots(a: Roc, b: Roc, paired: bool | None) -> Effect:
    """Keep each class's variance apart, so that any ratio of class sizes can be planned."""
    study = _plain_study([a, b], paired)
    parts, sizes = zip(*(_per_subject(fused(c, BY_DEFAULT)) for c in study.cohorts), strict=True)
    variance = sum(own[0] for own in parts), sum(own[1] for own in parts)
    size = float(difference_of(WHOLE_AUC, study, BY_DEFAULT).estimate)
    draws = [pilot_draw(cohort.sample) for cohort in study.cohorts]
    return Effect(size, variance, variance, Population(draws), sizes)
