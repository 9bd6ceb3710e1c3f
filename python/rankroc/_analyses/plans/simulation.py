"""The power of a test, found by running it on seeded samples of the planned size."""

import math
import warnings
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from rankroc._analyses.compare.two_markers import auc_difference
from rankroc._analyses.marker.test import auc_test
from rankroc._design.rows import rows_in_use
from rankroc._inputs.samples import Sample
from rankroc._scalars import special
from rankroc._types import Alternative, Array
from rankroc._warnings import DegenerateDataWarning

MOST_ROWS = 5000
# Beyond this multiple of the smaller class, more of the larger one changes next to nothing.
MOST_RATIO = 50
STUDIES, FEWEST_STUDIES, VALUES = 20_000, 4000, 10_000_000

# Given the labels and the number of studies, returns each marker's scores, a study to a row.
Draw = Callable[[np.random.Generator, Array, int], list[Array]]


class Population(NamedTuple):
    """Where studies come from: one draw for each set of subjects. `method` names the test."""

    draws: list[Draw]
    method: str
    null: float = 0.5

    def power(self, m: int, n: int, alpha: float, alternative: Alternative) -> float | None:
        """Return the share of studies that reject, or None if they are too large to run."""
        m, n = min(m, MOST_RATIO * n), min(n, MOST_RATIO * m)
        if m + n > MOST_ROWS:
            return None
        rng, y = np.random.default_rng(0), np.arange(m + n) < m
        studies = min(STUDIES, max(FEWEST_STUDIES, VALUES // len(y)))
        first, *others = (scores for draw in self.draws for scores in draw(rng, y, studies))
        with warnings.catch_warnings(action="ignore", category=DegenerateDataWarning):
            if others:
                own_labels = y if len(self.draws) == 2 else None
                test = auc_difference(
                    y,
                    first,
                    *others,
                    y_true_b=own_labels,
                    method=self.method,
                    alternative=alternative,
                )
                pvalues = test.pvalue
            else:
                pvalues = auc_test(
                    y, first, null=self.null, method=self.method, alternative=alternative
                ).pvalue
        return float(np.mean(pvalues <= alpha))


def binormal_draw(aucs: list[float], correlation: float = 0.0) -> Draw:
    """Draw one marker, or two with this correlation, with unit variance in each class."""

    def draw(rng: np.random.Generator, y: Array, studies: int) -> list[Array]:
        markers = list(rng.standard_normal((len(aucs), studies, len(y)), np.float32))
        if len(markers) == 2:
            markers[1] *= math.sqrt(1 - correlation**2)
            markers[1] += correlation * markers[0]
        for k, auc in enumerate(aucs):
            markers[k] += np.float32(math.sqrt(2) * special("ndtri", auc)) * y
        return markers

    return draw


def pilot_draw(sample: Sample) -> Draw:
    """Draw a pilot's subjects with replacement, each class from its own."""

    def draw(rng: np.random.Generator, y: Array, studies: int) -> list[Array]:
        picks = []
        for label in (1, 0):
            rows = np.flatnonzero(rows_in_use(sample) & (sample.labels == label)).astype(np.uint32)
            weights = None if sample.weights is None else sample.weights[rows].astype(np.float64)
            chances = None if weights is None else weights / weights.sum()
            picks.append(rng.choice(rows, (studies, int((y == label).sum())), p=chances))
        chosen = np.hstack(picks)
        return [
            (np.asarray(groups).astype(np.int32) * (1 if higher else -1))[chosen]
            for groups, higher in zip(sample.scores, sample.higher, strict=True)
        ]

    return draw
