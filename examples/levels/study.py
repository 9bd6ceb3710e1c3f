"""What a simulation of a default method reports, beside the textbook method."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from levels.sources import Source
from rankroc.studies import simulate

# The goals, in percent.
LEAST_COVERAGE, GREATEST_SIZE = 90, 7
METHODS = "default", "textbook"


class Plan(NamedTuple):
    """What `simulate` is given for one setting."""

    source: Source
    analyses: Sequence[Callable]  # The two methods. They give p-values only for a true null.
    truth: float | dict = np.nan  # A dict has one for each of an analysis's results.
    vectorized: bool = True


class Rates(NamedTuple):
    """One method in one setting. What does not apply there is NaN."""

    coverage: float
    width: float  # The median.
    size: float  # How often a 5% test rejects a true null hypothesis.


class Study(NamedTuple):
    name: str
    textbook: str  # The method set beside the default.
    settings: Callable  # From a grid, a list of tuples.
    # From a generator and a setting's items: its Plan, or None if it cannot be run.
    plan: Callable
    runs: int
    hardest: Sequence = ()  # Settings for the tests, each with its number of runs.

    def run(self, setting, runs=None, seed=0):
        """The Rates of the two methods, or none."""
        rng = np.random.default_rng([seed, *repr(setting).encode()])
        plan = self.plan(rng, *setting)
        if plan is None:
            return []
        result = simulate(
            {f"{self.name} {setting}": plan.source.generator},
            dict(zip(METHODS, plan.analyses, strict=True)),
            n_positives=plan.source.sizes[0],
            n_negatives=plan.source.sizes[1],
            n_studies=runs or self.runs,
            true_value=dict.fromkeys(METHODS, plan.truth),
            median_width=True,
            vectorized=plan.vectorized,
            rng=rng,
            workers=1,
            progress=False,
        )
        return [worst_rates(result, method) for method in METHODS]


def worst_rates(result, method):
    """A method with several results is judged by the worst. The width is the first's."""
    rows = [k for k, name in enumerate(result.analysis) if name.startswith(method)]
    return Rates(
        100 * np.fmin.reduce(result.coverage[rows]),
        result.median_width[rows[0]],
        100 * np.fmax.reduce(result.rejection[rows]),
    )


def limits(result, pvalue=None):
    """A result's interval, with another p-value than its own, or none."""
    return {"low": result.low, "high": result.high, "pvalue": pvalue}
