"""The power of a planned study, and the size that gives a wanted power."""

import math
import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np

from rankroc._analyses.curve import Roc
from rankroc._analyses.delong import delong_test
from rankroc._analyses.effects import effect_of
from rankroc._analyses.numeric import normal_quantile, special
from rankroc._analyses.significance import auc_test
from rankroc._inputs.options import ALTERNATIVES, choice, number, proportion
from rankroc._results.warnings import DegenerateDataWarning
from rankroc._types import Alternative

# Below this class size the normal approximation can be points off, so studies are simulated.
SMALL_CLASS, MOST_SIMULATED_ROWS, SIMULATED_STUDIES = 50, 600, 20_000


@dataclass(frozen=True, repr=False)
class SampleSize:
    """The subjects that a study needs. In an unpaired comparison, each of its two samples does.

    Attributes
    ----------
    n_positives, n_negatives
        Rounded up, and raised if a simulation of a small study falls short of the power.
    unrounded_positives, unrounded_negatives
        As the formula gives them.
    power, alpha
        As asked for.
    """

    n_positives: int
    n_negatives: int
    unrounded_positives: float
    unrounded_negatives: float
    power: float
    alpha: float

    def __repr__(self) -> str:
        return (
            f"{self.n_positives:,} positives and {self.n_negatives:,} negatives per curve, "
            f"for power {self.power:g} at level {self.alpha:g}"
        )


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
    """Return the chance that `auc_test` of one curve, or DeLong's test of two, finds the effect.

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
        "obuchowski" gives pROC's approximation for one AUC against 0.5.
    alpha, alternative
        The test's level, and as in scipy.stats.

    Examples
    --------
    >>> import rankroc
    >>> round(rankroc.power(0.85, 0.78, correlation=0.6, n_positives=100, n_negatives=200), 2)
    0.81
    """
    if n_positives is None and n_negatives is None and isinstance(a, Roc):
        if (
            isinstance(b, Roc)
            and paired is not True
            and (a.n_positives, a.n_negatives) != (b.n_positives, b.n_negatives)
        ):
            raise ValueError("the pilot curves differ in size; pass n_positives= and n_negatives=")
        n_positives, n_negatives = a.n_positives, a.n_negatives
    m, n = _positive(n_positives, "n_positives"), _positive(n_negatives, "n_negatives")
    effect, critical = (
        effect_of(a, b, null, correlation, paired, method),
        _critical_value(alpha, alternative),
    )
    if (
        simulated := _simulated_power(a, b, null, correlation, method, m, n, alpha, alternative)
    ) is not None:
        return simulated
    real, tested = effect.deviations(m, n)
    signs = {"two-sided": (1, -1), "greater": (1,), "less": (-1,)}[alternative]
    return float(
        sum(special("ndtr", (sign * effect.size - critical * tested) / real) for sign in signs)
    )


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

    Examples
    --------
    >>> import rankroc
    >>> rankroc.sample_size(0.73, power=0.9)
    30 positives and 30 negatives per curve, for power 0.9 at level 0.05
    """
    if negatives_per_positive is None:
        negatives_per_positive = a.n_negatives / a.n_positives if isinstance(a, Roc) else 1
    ratio = _positive(negatives_per_positive, "negatives_per_positive")
    effect, critical = (
        effect_of(a, b, null, correlation, paired, method),
        _critical_value(alpha, alternative),
    )
    if proportion(power, "power") <= alpha:
        raise ValueError(
            f"power is {power}, which any study has at level {alpha}; pass a higher one"
        )
    if effect.size == 0 or alternative == ("less" if effect.size > 0 else "greater"):
        raise ValueError(
            f"no sample is large enough: there is no effect in the {alternative!r} direction"
        )
    real, tested = effect.deviations(1, ratio)
    m = (max(1e-9, critical * tested + normal_quantile(1 - power) * real) / effect.size) ** 2
    scale = 1.0
    while True:
        whole_m, whole_n = (max(2, math.ceil(scale * size)) for size in (m, ratio * m))
        simulated = _simulated_power(
            a, b, null, correlation, method, whole_m, whole_n, alpha, alternative
        )
        if simulated is None or simulated >= power - 0.01:
            break
        scale = 1.01 * min(whole_m / m, whole_n / (ratio * m)) + 0.02 * scale
    return SampleSize(whole_m, whole_n, m, ratio * m, float(power), float(alpha))


def _positive(value: Any, name: str) -> float:
    if not 0 < number(value, name) < math.inf:
        raise ValueError(f"{name} is {value!r}; pass a positive number")
    return float(value)


def _critical_value(alpha: float, alternative: str) -> float:
    sides = 2 if choice(alternative, "alternative", ALTERNATIVES) == "two-sided" else 1
    return normal_quantile(proportion(alpha, "alpha") / sides)


def _simulated_power(
    a: Any,
    b: Any,
    null: Any,
    correlation: Any,
    method: Any,
    m: float,
    n: float,
    alpha: float,
    alternative: Alternative,
) -> float | None:
    """Run the test itself on seeded binormal samples, for a small study planned from bare AUCs."""
    small = 2 <= min(m, n) < SMALL_CLASS and m + n <= MOST_SIMULATED_ROWS and m % 1 == n % 1 == 0
    if isinstance(a, Roc) or method is not None or not small:
        return None
    rng, y = np.random.default_rng(0), np.arange(m + n) < m
    noise = rng.standard_normal((SIMULATED_STUDIES, len(y)), np.float32)
    first = noise + np.float32(math.sqrt(2) * special("ndtri", float(a))) * y
    with warnings.catch_warnings(action="ignore", category=DegenerateDataWarning):
        if b is None:
            pvalues = auc_test(y, first, null=null or 0.5, alternative=alternative).pvalue
        else:
            rho = float(correlation or 0)
            second = rho * noise + math.sqrt(1 - rho**2) * rng.standard_normal(
                noise.shape, np.float32
            )
            second += np.float32(math.sqrt(2) * special("ndtri", float(b))) * y
            own_labels = y if correlation is None else None
            pvalues = delong_test(
                y, first, second, y_true_b=own_labels, alternative=alternative
            ).pvalue
    return float(np.mean(pvalues <= alpha))
