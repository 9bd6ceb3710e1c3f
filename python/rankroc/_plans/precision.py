"""The size of a study whose intervals are to have a wanted width."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from rankroc._analyses.curves.roc import Roc
from rankroc._inference.distributions import normal_quantile
from rankroc._inputs.options import Confidence, choice, proportion, read_confidence
from rankroc._plans.effect_size import class_ratio, effect_of
from rankroc._plans.search import least
from rankroc._plans.widths import (
    AUC_SCALES,
    RATE_LIMITS,
    PlannedAuc,
    Studies,
    Widths,
    binomial,
    rate_widths,
)
from rankroc._results.plans import WidthPlan

MOST_SUBJECTS = 10**9
# Below this an AUC's interval is not known to hold its level, and DeLong's often has no width.
SMALLEST_CLASS = 10
ROUNDS = 4  # Of simulating at the present size, and solving again.


class Sampling(NamedTuple):
    """The positives' share of the subjects, and whether chance decides the class sizes."""

    share: float
    by_chance: bool

    def class_sizes(self, total: int) -> tuple[int, int]:
        """Return the expected sizes, or the fixed ones with each rounded up."""
        if self.by_chance:
            return round(total * self.share), total - round(total * self.share)
        return _round_up(total * self.share), _round_up(total * (1 - self.share))

    def studies(self, total: int) -> Studies:
        """Return the class sizes that a study may have."""
        if not self.by_chance:
            m, n = np.array(self.class_sizes(total), float)[:, None]
            return Studies(m, n, np.ones(1))
        positives, chances = binomial(total, self.share)
        return Studies(positives, total - positives, chances)


class Goal(NamedTuple):
    """A full width to reach: on average, or with some probability."""

    width: float
    assurance: float | None
    confidence: Confidence

    def least_total(
        self, sampling: Sampling, widths_in: Callable[[Studies], list[Widths]], guess: int
    ) -> int:
        """Find the size at which all the intervals, independent given the class sizes, meet it."""

        def suffices(total: int) -> bool:
            studies = sampling.studies(min(total, MOST_SUBJECTS))
            intervals = widths_in(studies)
            if self.assurance is None:
                met = all(studies.chances @ each.mean <= self.width for each in intervals)
            else:
                together = np.prod([each.chance for each in intervals], axis=0)
                met = studies.chances @ together >= self.assurance
            if not met:
                _refuse_too_many(total)
            return bool(met)

        return least(suffices, guess)


def plan_width(
    auc: Any,
    rates: dict[str, Any],
    width: Any,
    assurance: Any,
    confidence_level: Any,
    prevalence: Any,
    ratio: Any,
    method: Any,
) -> WidthPlan:
    """Plan for an AUC or a pilot curve, or else for the sensitivity and specificity in `rates`."""
    goal = Goal(
        proportion(width, "width"),
        None if assurance is None else _checked_assurance(assurance),
        read_confidence(0.95 if confidence_level is None else confidence_level),
    )
    rates = {name: proportion(rate, name) for name, rate in rates.items() if rate is not None}
    if (auc is None) != bool(rates):
        raise ValueError(
            "pass either an AUC or pilot curve, or else sensitivity=, specificity= or both"
        )
    if prevalence is not None and ratio is not None:
        raise ValueError(
            "pass prevalence= for subjects taken as they come, or negatives_per_positive= for "
            "fixed class sizes, but not both"
        )
    effect = None if rates else effect_of(auc, None, None, None, None, None)
    if prevalence is None:
        sampling = Sampling(1 / (1 + class_ratio(ratio, effect)), False)
    else:
        sampling = Sampling(proportion(prevalence, "prevalence"), True)
    _refuse_too_many(1 / max(min(sampling.share, 1 - sampling.share), 1e-300))
    methods = [*RATE_LIMITS, "buderer"] if rates else list(AUC_SCALES)
    method = methods[0] if method is None else choice(method, "method", methods)
    if effect is None:
        total = _total_for_rates(rates, method, goal, sampling)
    else:
        assert effect.population is not None
        value = float(auc.auc if isinstance(auc, Roc) else auc)
        (model,) = effect.population.models
        planned = PlannedAuc(value, effect.variance, model, method, goal.confidence)
        total = _total_for_auc(planned, goal, sampling)
    m, n = sampling.class_sizes(total)
    return WidthPlan(
        n_subjects=m + n,
        n_positives=m,
        n_negatives=n,
        measures=" and ".join(rates) or "AUC",
        width=goal.width,
        assurance=goal.assurance,
        confidence_level=goal.confidence.level,
        prevalence=sampling.share if sampling.by_chance else None,
        method=method,
    )


def _total_for_rates(rates: dict[str, float], method: str, goal: Goal, sampling: Sampling) -> int:
    tail = goal.confidence.tail
    shares = {"sensitivity": sampling.share, "specificity": 1 - sampling.share}
    # Buderer, Acad Emerg Med 1996; 3: 895-900. Her W is half the width.
    variance = max(rate * (1 - rate) / shares[name] for name, rate in rates.items())
    root = 2 * normal_quantile(tail) * math.sqrt(variance) / goal.width
    _refuse_too_many(root * root)
    by_formula = max(2, _round_up(root * root))
    if method == "buderer":
        if goal.assurance is not None:
            raise ValueError("Buderer's formula has no assurance; leave out method or assurance")
        return by_formula

    def widths_in(studies: Studies) -> list[Widths]:
        sizes = {"sensitivity": studies.positives, "specificity": studies.negatives}
        return [rate_widths(p, sizes[name], method, tail, goal.width) for name, p in rates.items()]

    return goal.least_total(sampling, widths_in, by_formula)


def _total_for_auc(planned: PlannedAuc, goal: Goal, sampling: Sampling) -> int:
    """Solve for the typical width, and then for the widths of studies simulated at that size."""

    def solve(relative: Any, guess: int) -> int:
        widths = partial(planned.widths, relative=relative, target=goal.width)
        return max(fewest, goal.least_total(sampling, lambda studies: [widths(studies)], guess))

    fewest = _round_up(SMALLEST_CLASS / min(sampling.share, 1 - sampling.share))
    total = solve(np.ones(1), fewest)
    for _ in range(ROUNDS):
        before, total = total, solve(planned.relative_widths(*sampling.class_sizes(total)), total)
        if abs(total - before) <= 0.02 * total:
            break
    return total


def _checked_assurance(assurance: Any) -> float:
    if not 0.5 <= proportion(assurance, "assurance") <= 0.99:
        raise ValueError(f"assurance is {assurance!r}; pass a probability from 0.5 to 0.99")
    return float(assurance)


def _refuse_too_many(total: float) -> None:
    if total >= MOST_SUBJECTS:
        raise ValueError(
            f"the study would need over {MOST_SUBJECTS:,} subjects; pass a larger width, or "
            "classes nearer in size"
        )


def _round_up(size: float) -> int:
    return math.ceil(size * (1 - 1e-12))
