"""The power of a planned study, and the size that gives a wanted power or width."""

import math
from typing import Any, overload

from rankroc._analyses.curves.roc import Roc
from rankroc._inference.distributions import normal_quantile, quantile
from rankroc._inputs.options import ALTERNATIVES, choice, proportion
from rankroc._plans.effect_size import Effect, class_ratio, effect_of, positive
from rankroc._plans.precision import plan_width
from rankroc._plans.search import least
from rankroc._results.plans import SampleSize, WidthPlan
from rankroc._scalars import special
from rankroc._types import Alternative

# The normal approximation can be points off if a class is small, or if the squared deviations of
# its components sum to little, as at AUCs near 1. Such studies are simulated.
SMALL_CLASS, SMALL_SPREAD = 50, 4
BISECTIONS = 30


def power(
    a: float | Roc,
    b: float | Roc | None = None,
    *,
    n_positives: float | None = None,
    n_negatives: float | None = None,
    null: float | None = None,
    correlation: float | None = None,
    paired: bool | None = None,
    method: str | None = None,
    alpha: float = 0.05,
    alternative: Alternative = "two-sided",
) -> float:
    """Return the chance that `auc_test` of one curve, or `compare` of two, finds the effect.

    Parameters
    ----------
    a, b
        The expected AUC of one marker, or of two. Or pilot curves from `roc`, which also give the
        variances. Bare AUCs are taken to be binormal with equal variances.
    n_positives, n_negatives
        The planned class sizes, of each sample if unpaired. Pass both, or for pilot curves neither,
        which takes the pilot's sizes.
    null
        For one curve, the AUC to test against. None means 0.5.
    correlation
        For two bare AUCs on the same subjects, the scores' correlation within a class.
    paired
        False for two bare AUCs on different subjects. For pilot curves, as in `compare`.
    method
        The test to plan for. None is the default one. For one curve it may be any method of
        `auc_test`, or "obuchowski", which is pROC's approximation against 0.5. For two it may be
        "delong".
    alpha, alternative
        The test's level, and as in scipy.stats.

    Returns
    -------
    The power, from 0 to 1.

    Examples
    --------
    >>> import rankroc
    >>> round(rankroc.power(0.85, 0.78, correlation=0.6, n_positives=100, n_negatives=200), 2)
    0.81
    """
    effect = effect_of(a, b, null, correlation, paired, method)
    tail = _tail(alpha, alternative)
    if n_positives is None and n_negatives is None and effect.pilot_sizes:
        if len(set(effect.pilot_sizes)) > 1:
            raise ValueError("the pilot curves differ in size; pass n_positives= and n_negatives=")
        n_positives, n_negatives = effect.pilot_sizes[0]
    m, n = positive(n_positives, "n_positives"), positive(n_negatives, "n_negatives")
    return _power_at(effect, m, n, tail, alpha, alternative)


@overload
def sample_size(
    a: float | Roc,
    b: float | Roc | None = None,
    *,
    power: float | None = None,
    negatives_per_positive: float | None = None,
    null: float | None = None,
    correlation: float | None = None,
    paired: bool | None = None,
    method: str | None = None,
    alpha: float = 0.05,
    alternative: Alternative = "two-sided",
) -> SampleSize: ...
@overload
def sample_size(
    a: float | Roc | None = None,
    *,
    width: float,
    assurance: float | None = None,
    sensitivity: float | None = None,
    specificity: float | None = None,
    prevalence: float | None = None,
    confidence_level: float | None = None,
    negatives_per_positive: float | None = None,
    method: str | None = None,
) -> WidthPlan: ...
def sample_size(
    a: float | Roc | None = None,
    b: float | Roc | None = None,
    *,
    power: float | None = None,
    width: float | None = None,
    assurance: float | None = None,
    sensitivity: float | None = None,
    specificity: float | None = None,
    prevalence: float | None = None,
    confidence_level: float | None = None,
    negatives_per_positive: float | None = None,
    null: float | None = None,
    correlation: float | None = None,
    paired: bool | None = None,
    method: str | None = None,
    alpha: float = 0.05,
    alternative: Alternative = "two-sided",
) -> SampleSize | WidthPlan:
    """Return the size at which a test has the wanted power, or an interval the wanted width.

    Parameters
    ----------
    a, b, null, correlation, paired, alpha, alternative
        As for `rankroc.power`. A width takes only `a`.
    power
        The test's power. None means 0.8.
    width
        Plan a two-sided interval in place of a test. This is its full width, `high - low`: 0.1 for
        about 0.05 on either side.
    assurance
        The probability, from 0.5 to 0.99, that no interval is wider than `width`. None plans for
        the mean width, which about half of all studies exceed.
    sensitivity, specificity
        In place of `a`, the expected value of either or both, at a threshold fixed in advance.
    prevalence
        For a width, the chance that a subject is positive, if subjects are taken as they come. The
        plan then allows for class sizes that vary.
    confidence_level
        The interval's. None means 0.95.
    negatives_per_positive
        The ratio of fixed class sizes. None means 1, or a pilot curve's.
    method
        None plans the default test or interval. For a test, see `rankroc.power`. An AUC's interval
        may be "logit", "delong" or "score". That of sensitivity and specificity may be "wilson",
        "clopper-pearson", or "buderer" (Buderer, Acad Emerg Med 1996; 3: 895-900).

    Returns
    -------
    A `SampleSize`, or with `width` a `WidthPlan`.

    Examples
    --------
    >>> import rankroc
    >>> rankroc.sample_size(0.73, power=0.9)
    31 positives and 31 negatives per curve, for power 0.9 at level 0.05 (Wilson score method,
    shrunken variance)
    >>> rankroc.sample_size(sensitivity=0.9, width=0.1, prevalence=0.2, method="buderer").n_subjects
    692
    """
    rates = {"sensitivity": sensitivity, "specificity": specificity}
    if width is not None:
        if b is not None:
            raise ValueError("a width is planned for one AUC, not for a difference; leave out b")
        _refuse_given(
            "has no effect on a width, which takes assurance= and confidence_level=; leave it out",
            power=power,
            null=null,
            correlation=correlation,
            paired=paired,
            alpha=None if alpha == 0.05 else alpha,
            alternative=None if alternative == "two-sided" else alternative,
        )
        return plan_width(
            a, rates, width, assurance, confidence_level, prevalence, negatives_per_positive, method
        )
    _refuse_given(
        "is for planning an interval; pass width= too, or leave it out",
        **rates,
        assurance=assurance,
        prevalence=prevalence,
        confidence_level=confidence_level,
    )
    if a is None:
        raise TypeError("there is nothing to plan for; pass an expected AUC or a pilot curve")
    effect = effect_of(a, b, null, correlation, paired, method)
    ratio = class_ratio(negatives_per_positive, effect)
    return _plan_power(effect, 0.8 if power is None else power, ratio, alpha, alternative)


def _refuse_given(reason: str, **options: Any) -> None:
    for name, value in options.items():
        if value is not None:
            raise ValueError(f"{name} {reason}")


def _plan_power(
    effect: Effect, power: float, ratio: float, alpha: float, alternative: Alternative
) -> SampleSize:
    tail = _tail(alpha, alternative)
    if proportion(power, "power") <= alpha:
        raise ValueError(
            f"power is {power}, which any study has at level {alpha}; pass a higher one"
        )
    if effect.size == 0 or alternative == ("less" if effect.size > 0 else "greater"):
        where = f" in the {alternative!r} direction" if effect.size else ""
        raise ValueError(f"no sample is large enough: there is no effect{where}")
    m = _unrounded_positives(effect, ratio, tail, power)
    sizes = max(2, math.ceil(m)), max(2, math.ceil(ratio * m))

    def sizes_at(smaller: int) -> tuple[int, int]:
        larger = math.ceil(smaller * max(ratio, 1 / ratio) - 1e-9)
        return (smaller, larger) if ratio >= 1 else (larger, smaller)

    def suffices(smaller: int) -> bool:
        return _power_at(effect, *sizes_at(smaller), tail, alpha, alternative) >= power * 0.995

    simulated = _simulated_power(effect, *sizes, alpha, alternative)
    if simulated is not None and not -0.01 <= simulated - power <= 0.015:
        sizes = sizes_at(least(suffices, min(sizes)))
    return SampleSize(*sizes, m, ratio * m, float(power), float(alpha), effect.method)


def _unrounded_positives(effect: Effect, ratio: float, tail: float, power: float) -> float:
    """Solve the large-sample formula."""

    def detectable(m: float) -> float:
        real, tested, df = effect.deviations(m, ratio * m)
        return float(quantile(tail, df) * tested + normal_quantile(1 - power) * real)

    if effect.test is None:  # Both standard errors then fall as the root of the size.
        return (max(1e-9, detectable(1)) / effect.size) ** 2
    short = enough = 2 / min(1, ratio)
    while detectable(enough) > abs(effect.size):
        short, enough = enough, 2 * enough
    for _ in range(BISECTIONS):
        middle = (short + enough) / 2
        short, enough = (
            (middle, enough) if detectable(middle) > abs(effect.size) else (short, middle)
        )
    return enough


def _tail(alpha: float, alternative: str) -> float:
    sides = 2 if choice(alternative, "alternative", ALTERNATIVES) == "two-sided" else 1
    return proportion(alpha, "alpha") / sides


def _power_at(
    effect: Effect, m: float, n: float, tail: float, alpha: float, alternative: Alternative
) -> float:
    """Simulate a small study, and use the normal approximation for any other."""
    if (simulated := _simulated_power(effect, m, n, alpha, alternative)) is not None:
        return simulated
    real, tested, df = effect.deviations(m, n)
    critical = quantile(tail, df)
    signs = {"two-sided": (1, -1), "greater": (1,), "less": (-1,)}[alternative]
    return float(
        sum(special("ndtr", (sign * effect.size - critical * tested) / real) for sign in signs)
    )


def _simulated_power(
    effect: Effect, m: float, n: float, alpha: float, alternative: Alternative
) -> float | None:
    """Return the power in simulated studies, or None where the formula is to serve."""
    spread = min(m * effect.variance[0], n * effect.variance[1])
    small = min(m, n) < SMALL_CLASS or spread < SMALL_SPREAD
    if effect.population is None or not small or min(m, n) < 2 or m % 1 or n % 1:
        return None
    return effect.population.power(int(m), int(n), alpha, alternative)
