"""What a planned study is to detect, from expected AUCs or from pilot curves."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from rankroc._analyses.curves.roc import Roc
from rankroc._design.cohorts import Study
from rankroc._design.degrees_of_freedom import NORMAL
from rankroc._design.linking import study_of
from rankroc._design.moments import Difference, Moments, gap_between
from rankroc._inference.binormal import win_covariance
from rankroc._inference.scales import IDENTITY, NEWCOMBE, SHRUNKEN
from rankroc._inputs.options import checked_correlation, choice, number, optional_flag, proportion
from rankroc._kernel.execution import BY_DEFAULT
from rankroc._plans.expected_tests import (
    ExpectedTest,
    Parts,
    against_value,
    of_same_subjects,
    of_two_samples,
)
from rankroc._plans.simulation import Population, pilot_model
from rankroc._scalars import special
from rankroc._statistics.definitions import WHOLE_AUC
from rankroc._statistics.delong import fused
from rankroc._statistics.estimation import difference_of, moments_of
from rankroc._types import Array
from rankroc.studies import Binormal, Model

# The large-sample formulas for these tests of one AUC come from their own statistics.
BY_STATISTIC = {"shrunken-wilson": SHRUNKEN, "delong": IDENTITY, "score": NEWCOMBE}
OF_ONE_CURVE = (*BY_STATISTIC, "logit", "mann-whitney", "obuchowski")
LEAST_DAMPING = 0.25


class Effect(NamedTuple):
    """A difference to detect, with its variance where it is real and as the test takes it."""

    method: str
    size: float
    variance: Parts
    tested_variance: Parts
    population: Population | None = None
    pilot_sizes: tuple[tuple[float, float], ...] = ()  # The class sizes of each set of subjects.
    # Each tie group's share of the positives and of the negatives, if the test pools the ties.
    ties: tuple[Array, Array] | None = None
    test: ExpectedTest | None = None  # If given, it says what variance the test takes.

    def deviations(self, m: float, n: float) -> tuple[float, float, float]:
        """Return the two standard errors at these class sizes, and the degrees of freedom."""
        real, tested = (p[0] / m + p[1] / n for p in (self.variance, self.tested_variance))
        if self.test is not None:
            # The test's standard error moves with the estimate, which damps the statistic's spread.
            gap, step = self.size or 1e-6, 1e-4
            (statistic, df), (nearer, _) = (self.test(x, m, n) for x in (gap, gap * (1 - step)))
            damping = max(LEAST_DAMPING, float(1 - nearer / statistic) / step)
            return math.sqrt(real) * damping, float(gap / statistic), float(df)
        if self.ties is not None:
            tested *= 1 - (((m * self.ties[0] + n * self.ties[1]) / (m + n)) ** 3).sum()
        return math.sqrt(real), math.sqrt(tested), NORMAL


def effect_of(a: Any, b: Any, null: Any, correlation: Any, paired: Any, method: Any) -> Effect:
    """Check the description of one curve or two."""
    paired = optional_flag(paired, "paired")
    unused = {"correlation": correlation, "paired": paired} if b is None else {"null": null}
    if isinstance(a, Roc):
        unused["correlation"] = correlation
    for name, value in unused.items():
        if value is not None:
            raise ValueError(
                f"{name} has no effect on {'one curve' if b is None else 'these curves'}; "
                "leave it out"
            )
    if b is None:
        method = "shrunken-wilson" if method is None else choice(method, "method", OF_ONE_CURVE)
        effect = _one_curve(a, 0.5 if null is None else proportion(null, "null"), method)
    elif isinstance(a, Roc) != isinstance(b, Roc):
        raise TypeError("pass two AUCs or two pilot curves, not one of each")
    else:
        effect = (
            _two_pilots(a, b, paired, method)
            if isinstance(a, Roc)
            else _two_aucs(a, b, correlation, paired, method)
        )
    if not sum(effect.variance) > 1e-20:
        raise ValueError(
            "the estimated variance is 0 or undefined; pass expected AUCs, or a larger pilot"
        )
    return effect


def positive(value: Any, name: str) -> float:
    if not 0 < number(value, name) < math.inf:
        raise ValueError(f"{name} is {value!r}; pass a positive number")
    return float(value)


def class_ratio(given: Any, effect: Effect | None) -> float:
    """Check `negatives_per_positive`. None means a pilot's, or else 1."""
    if given is not None:
        return positive(given, "negatives_per_positive")
    positives, negatives = effect.pilot_sizes[0] if effect and effect.pilot_sizes else (1, 1)
    return negatives / positives


def _one_curve(given: Any, null: float, method: str) -> Effect:
    if not isinstance(given, Roc):
        auc = proportion(given, "a")
        effect = _against(auc, null, (win_covariance(auc, auc, 0.5),) * 2, method)
        model: Model = Binormal(auc)
    else:
        (cohort,) = _plain_study([given], None).cohorts
        model, moments = pilot_model(cohort.sample), moments_of(WHOLE_AUC, cohort, BY_DEFAULT)
        variance, sizes = _per_subject(moments)
        pooled = method == "mann-whitney"
        effect = _against(float(moments.estimate), null, variance, method)._replace(
            pilot_sizes=(sizes,), ties=(np.diff(given.tpr), np.diff(given.fpr)) if pooled else None
        )
    if method == "obuchowski":  # It is a formula, with no test to run.
        return effect
    return effect._replace(population=Population([model], method, null))


def _against(auc: float, null: float, variance: Parts, method: str) -> Effect:
    if method in BY_STATISTIC:
        test = against_value(BY_STATISTIC[method], auc, null, variance)
        return Effect(method, auc - null, variance, variance, test=test)
    if method != "logit" and null != 0.5:
        raise ValueError(f"method={method!r} tests against 0.5 only; leave method out")
    if method == "obuchowski":
        # Obuchowski, Lieber and Wians (2004), with their rounded constants.
        square = (1.414 * special("ndtri", auc)) ** 2
        factor = 0.0099 * math.exp(-square / 2)
        return Effect(
            method, auc - 0.5, (factor * (5 * square + 8), factor * (square + 8)), (0.0792, 0.0792)
        )
    if method == "mann-whitney":
        return Effect(method, auc - 0.5, variance, (1 / 12, 1 / 12))
    if not 0 < auc < 1:
        return Effect(method, 0.0, variance, variance)
    # The test is on the logit scale, where the standard error grows with the estimate and so damps
    # the statistic's own spread.
    logit, step = special("logit", auc), 1e-4
    gap = logit - special("logit", null)
    growth = math.log(_logit_deviation(logit + step) / _logit_deviation(logit - step)) / (2 * step)
    damping = max(LEAST_DAMPING, 1 - gap * growth) ** 2
    return Effect(
        method, gap * auc * (1 - auc), (variance[0] * damping, variance[1] * damping), variance
    )


def _logit_deviation(logit: float) -> float:
    auc: float = special("expit", logit)
    return math.sqrt(win_covariance(auc, auc, 0.5)) / (auc * (1 - auc))


def _two_aucs(a: Any, b: Any, correlation: Any, paired: bool | None, method: Any) -> Effect:
    if (correlation is None) != (paired is False):
        raise ValueError(
            "pass either correlation= for the same subjects, or paired=False for two samples"
        )
    a, b = proportion(a, "a"), proportion(b, "b")
    own = [win_covariance(auc, auc, 0.5) for auc in (a, b)]
    if correlation is None:
        models: list[Model] = [Binormal(a), Binormal(b)]
    else:
        own = [sum(own) - 2 * win_covariance(a, b, checked_correlation(correlation) / 2)]
        models = [Binormal((a, b), correlation=float(correlation))]
    return _between(a, b, [(part, part) for part in own], models, method)


def _between(
    a: float, b: float, parts: Sequence[Parts], models: list[Model], method: Any
) -> Effect:
    """Describe a difference. `parts` and `models` have an item for each set of subjects."""
    default = "shrunken-score" if len(parts) == 1 else "mover"
    method = default if method is None else choice(method, "method", (default, "delong"))
    test = of_same_subjects(a, b, *parts) if len(parts) == 1 else of_two_samples(a, b, *parts)
    variance = sum(own[0] for own in parts), sum(own[1] for own in parts)
    return Effect(
        method,
        float(gap_between(a, b)),
        variance,
        variance,
        Population(models, method),
        test=test if method == default else None,
    )


def _plain_study(curves: list[Roc], paired: bool | None) -> Study:
    markers = [curve._marker for curve in curves]
    samples = [marker.cohort_for(WHOLE_AUC).sample for marker in markers]
    study = study_of([marker.subjects for marker in markers], samples, paired)
    if not study.is_exchangeable:
        raise ValueError(
            "a pilot must have no clusters, strata, folds, sampling weights or partial pairing, "
            "and no censoring; pass its AUCs"
        )
    return study


def _per_subject(moments: Moments | Difference) -> tuple[Parts, tuple[float, float]]:
    """Return what one subject of each class adds to the variance, and the class sizes."""
    (positives, negatives), (m, n) = (
        map(float, moments.class_variances),
        map(float, moments.sizes.effective),
    )
    return (positives * m, negatives * n), (m, n)


def _two_pilots(a: Roc, b: Roc, paired: bool | None, method: Any) -> Effect:
    """Keep each class's variance apart, so that any ratio of class sizes can be planned."""
    study = _plain_study([a, b], paired)
    parts, sizes = zip(*(_per_subject(fused(c, BY_DEFAULT)) for c in study.cohorts), strict=True)
    difference = difference_of(WHOLE_AUC, study, BY_DEFAULT)
    models: list[Model] = [pilot_model(cohort.sample) for cohort in study.cohorts]
    effect = _between(float(difference.a), float(difference.b), parts, models, method)
    return effect._replace(pilot_sizes=sizes)
