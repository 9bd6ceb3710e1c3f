"""What a simulation of a default method reports, beside the textbook method."""

import warnings
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

import rankroc

# The goals, in percent.
LEAST_COVERAGE, GREATEST_SIZE = 90, 7


class Rates(NamedTuple):
    """One method in one setting. What does not apply there is NaN."""

    coverage: float = np.nan
    width: float = np.nan  # The median.
    size: float = np.nan  # How often a 5% test rejects a true null hypothesis.


class Study(NamedTuple):
    name: str
    textbook: str  # The method set beside the default.
    settings: Callable  # From a grid, a list of tuples.
    # From a generator, the number of runs and a setting's items: the Rates of the two methods.
    simulate: Callable
    runs: int
    hardest: Sequence = ()  # Settings for the tests, each with its number of runs.

    def run(self, setting, runs=None, seed=0):
        rng = np.random.default_rng([seed, *repr(setting).encode()])
        with warnings.catch_warnings(action="ignore", category=rankroc.DegenerateDataWarning):
            return list(self.simulate(rng, runs or self.runs, *setting))


def rates(low, high, truth, pvalues=None):
    """A NaN limit is a miss. Pass p-values only if their null hypothesis is true."""
    low, high = np.asarray(low, float), np.asarray(high, float)
    covered = (low <= truth + 1e-9) & (truth - 1e-9 <= high)
    widths = np.where(np.isnan(low + high), 0, high - low)
    return Rates(100 * covered.mean(), np.median(widths), size(pvalues))


def size(pvalues):
    return np.nan if pvalues is None else 100 * np.mean(np.less(pvalues, 0.05))


def gathered(results, *fields):
    """The fields of some single results, each as an array."""
    return [np.array([getattr(result, field) for result in results]) for field in fields]
