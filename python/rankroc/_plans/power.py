"""The power of a planned study, and the size that gives a wanted power."""

import math
from collections.abc import Callable
from typing import Any

from rankroc._analyses.curves.roc import Roc
from rankroc._inference.distributions import normal_quantile, quantile
from rankroc._inputs.options import ALTERNATIVES, choice, number, proportion
from rankroc._plans.effect_size import Effect, effect_of
from rankroc._results.plans import SampleSize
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
        The planned class sizes, of each sample if unpaired. For pilot curves the default is theirs.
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
    m, n = _positive(n_positives, "n_positives"), _positive(n_negatives, "n_negatives")
    return _power_at(effect, m, n, tail, alpha, alternative)


def sample_size(
    a: float | Roc,
    b: float | Roc | None = None,
    *,
    power: float = 0.8,
    negatives_per_positive: float | None = None,
    null: float | None = None,
    correlation: float | None = None,
    paired: bool | None = None,
    method: str | None = None,
    alpha: float = 0.05,
    alternative: Alternative = "two-sided",
) -> SampleSize:
    """Return the class sizes at which a test has the wanted power.

    `negatives_per_positive` is by default 1, or a pilot curve's. The other options are those of
    `rankroc.power`.

    Returns
    -------
    A `SampleSize`.

    Examples
    --------
    >>> import rankroc
    >>> rankroc.sample_size(0.73, power=0.9)
    31 positives and 31 negatives per curve, for power 0.9 at level 0.05 (Wilson score method,
    shrunken variance)
    """
    effect = effect_of(a, b, null, correlation, paired, method)
    tail = _tail(alpha, alternative)
    if negatives_per_positive is None:
        positives, negatives = effect.pilot_sizes[0] if effect.pilot_sizes else (1, 1)
        negatives_per_positive = negatives / positives
    ratio = _positive(negatives_per_positive, "negatives_per_positive")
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
        sizes = sizes_at(_least(suffices, min(sizes)))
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


def _least(suffices: Callable[[int], bool], guess: int) -> int:
    """Find the least size from 2 that suffices: step from the guess until past it, then bisect."""
    short, enough = 1, None
    while enough is None or enough - short > 1:
        if suffices(guess):
            enough = guess
        else:
            short = guess
        if enough is None:
            guess = short + 1 + short // 8
        else:
            guess = max((short + enough) // 2, enough - 1 - enough // 8)
    return enough


def _positive(value: Any, name: str) -> float:
    if not 0 < number(value, name) < math.inf:
        raise ValueError(f"{name} is {value!r}; pass a positive number")
    return float(value)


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
