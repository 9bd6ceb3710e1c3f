"""Populations of scores with known true values, and the two grids of settings."""

from functools import cache, partial
from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq
from scipy.special import ndtr, ndtri

import rankroc

QUANTILES = ndtri((np.arange(50_000) + 0.5) / 50_000)
# Each turns standard normal noise into scores of that shape.
SHAPES = {
    "normal": lambda z: z,
    "right-skewed": lambda z: np.exp(0.6 * z),
    "left-skewed": lambda z: -np.exp(-0.6 * z),
    "heavy-tailed": lambda z: np.sinh(0.8 * z),
    "uniform": ndtr,
}


class Population(NamedTuple):
    """Both classes have one shape. The positives are shifted, and `spread` times as wide."""

    shape: str
    spread: float
    ratings: int = 0  # If not 0, the scores are cut into that many categories.

    def scores(self, noise, y, auc):
        """Turn standard normal noise into scores whose true AUC is close to `auc`."""
        return self._shifted(noise, y, self.shift(auc))

    def marker(self, auc):
        return partial(self.scores, auc=auc)

    def _shifted(self, noise, y, shift):
        of_shape = SHAPES[self.shape]
        values = of_shape(noise) - of_shape(0.0)
        values = np.where(y, shift + self.spread * values, values)
        if not self.ratings:
            return values
        # The cuts are evenly spaced, from about the negatives' median to the positives' or beyond.
        top = max(shift, of_shape(1.0) - of_shape(0.0))
        return np.digitize(values, np.linspace(min(0.2 * top, shift - 0.3), top, self.ratings - 1))

    @cache  # noqa: B019
    def shift(self, auc):
        y, noise = self.everyone()
        return brentq(
            lambda x: rankroc.auc(y, self._shifted(noise, y, x)) - auc, -30, 60, xtol=1e-7
        )

    @staticmethod
    def everyone():
        return np.arange(2 * len(QUANTILES)) < len(QUANTILES), np.tile(QUANTILES, 2)

    def curve(self, auc, prevalence=0.5):
        """The true curve, from 50,000 evenly spaced quantiles of each class."""
        y, noise = self.everyone()
        weights = np.where(y, prevalence, 1 - prevalence)
        return rankroc.roc(y, self.scores(noise, y, auc), sample_weight=weights)

    @cache  # noqa: B019
    def true_auc(self, auc):
        return self.curve(auc).auc


class Grid(NamedTuple):
    populations: list[Population]
    aucs: list[float]
    sizes: list[tuple[int, int]]  # Positives and negatives.
    seed: int


# Methods and their constants are chosen on the first, and reported on the second.
GRIDS = {
    "tuning": Grid(
        [
            *(Population("normal", spread) for spread in (1, 1 / 3, 3, 2)),
            Population("normal", 1, 5),
            Population("normal", 2, 5),
        ],
        [0.5, 0.75, 0.9, 0.95, 0.98],
        [(10, 10), (10, 150), (25, 25), (30, 200), (80, 10), (70, 70), (18, 1800)],
        1,
    ),
    "fresh": Grid(
        [
            Population("right-skewed", 1),
            Population("right-skewed", 3),
            Population("left-skewed", 1 / 3),
            Population("left-skewed", 1.5),
            Population("heavy-tailed", 2.2),
            Population("uniform", 0.4),
            Population("heavy-tailed", 1, 7),
            Population("normal", 2.7, 3),
        ],
        [0.5, 0.65, 0.82, 0.92, 0.98],
        [(10, 12), (11, 1100), (12, 60), (35, 35), (40, 400), (240, 12), (120, 120)],
        2,
    ),
}


def some_of(grid, count, *choices):
    """A seeded sample of the combinations of some choices."""
    rng = np.random.default_rng(grid.seed)
    return [tuple(options[rng.integers(len(options))] for options in choices) for _ in range(count)]
