"""The widths that an interval will have in studies of a planned size."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from rankroc._analyses.marker.interval import auc_interval
from rankroc._inference.proportions import clopper_pearson, modified_wilson, wilson
from rankroc._inference.scales import SCALES, SHRUNKEN, Limits
from rankroc._inputs.options import Confidence
from rankroc._plans.expected_tests import Parts, expected_moments
from rankroc._plans.simulation import MOST_ROWS, simulated_widths
from rankroc._scalars import special
from rankroc._types import Array, Numbers
from rankroc.studies import Model

AUC_SCALES = {"shrunken-wilson": SHRUNKEN, **SCALES}
# From the share of hits, the class size and the probability beyond each limit.
RATE_LIMITS: dict[str, Callable[[Numbers, Numbers, float], Limits]] = {
    "modified-wilson": modified_wilson,
    "wilson": wilson,
    "clopper-pearson": lambda share, size, tail: clopper_pearson(share * size, size, tail),
}
MOST_COUNTS = 400  # A binomial that spreads over more values is taken at even steps.
LARGEST_SIMULATED = 500  # Of the smaller class. From there on, the width's spread is rescaled.


class Studies(NamedTuple):
    """The class sizes that a study may turn out to have, and the chance of each pair."""

    positives: Array
    negatives: Array
    chances: Array


class Widths(NamedTuple):
    """For each pair of class sizes: the mean width, and the chance of one within the target."""

    mean: Array
    chance: Array


def binomial(sizes: Any, rate: float) -> tuple[Array, Array]:
    """Return the likely counts and their chances, along a new last axis."""
    sizes = np.asarray(sizes, float)[..., None]
    span = 6 * math.sqrt(sizes.max() * rate * (1 - rate)) + 6
    steps = np.arange(-math.ceil(span), span + 1, math.ceil(2 * span / MOST_COUNTS))
    wanted = np.round(sizes * rate) + steps
    counts = np.clip(wanted, 0, sizes)
    logs = counts * special("logit", rate) - special("gammaln", counts + 1)
    logs -= special("gammaln", sizes - counts + 1)
    chances = np.exp(logs - logs.max(axis=-1, keepdims=True)) * (counts == wanted)
    return counts, chances / chances.sum(axis=-1, keepdims=True)


def rate_widths(rate: float, sizes: Array, method: str, tail: float, target: float) -> Widths:
    """Sum over the counts of hits. A class with no subjects has a width of 1."""
    hits, chances = binomial(sizes, rate)
    trials = np.broadcast_to(np.maximum(sizes, 1.0)[:, None], hits.shape).copy()
    low, high = RATE_LIMITS[method](hits / trials, trials, tail)
    widths = np.where(sizes[:, None] > 0, high - low, 1.0)
    return Widths((chances * widths).sum(axis=1), (chances * (widths <= target)).sum(axis=1))


class PlannedAuc(NamedTuple):
    """An AUC to be estimated, the population that has it, and the interval to be used."""

    auc: float
    variance: Parts
    model: Model
    method: str
    confidence: Confidence

    def typical_width(self, m: Any, n: Any) -> Array:
        """Return the width in a study that has just the expected AUC and variance."""
        m, n = (np.atleast_1d(np.maximum(size, 2.0)) for size in (m, n))
        moments = expected_moments(np.full(m.shape, self.auc), self.variance, m, n)
        low, high = AUC_SCALES[self.method].limits(moments, self.confidence.tail)
        return np.asarray(high - low)

    def relative_widths(self, m: float, n: float) -> Array:
        """Return the widths in simulated studies over the typical one, in rising order."""
        scale = min(1.0, LARGEST_SIMULATED / min(m, n))
        m, n = (min(round(size * scale), MOST_ROWS) for size in (m, n))
        options: dict[str, Any] = {"method": self.method, "confidence_level": self.confidence.level}
        widths = simulated_widths(self.model, lambda y, x: auc_interval(y, x, **options), m, n)
        ratios = widths / self.typical_width(m, n)
        return np.asarray(ratios.mean() + (ratios - ratios.mean()) * math.sqrt(scale))

    def widths(self, studies: Studies, relative: Array, target: float) -> Widths:
        """Carry relative widths over to nearby class sizes. A class under 2 has a width of 1."""
        typical = self.typical_width(studies.positives, studies.negatives)
        usable = np.minimum(studies.positives, studies.negatives) >= 2
        chance = relative.searchsorted(target / typical, "right") / len(relative)
        return Widths(np.where(usable, typical * relative.mean(), 1.0), usable * chance)
