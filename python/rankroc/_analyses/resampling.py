"""The options of a bootstrap, and the call that runs one."""

from typing import Any, NamedTuple

import numpy as np

from rankroc import _core
from rankroc._analyses.numeric import NAN, where
from rankroc._analyses.statistics import Statistic
from rankroc._inputs.options import integer, optional_flag
from rankroc._inputs.sample import Sample
from rankroc._runtime.run import run
from rankroc._types import Array, Seed, Value

MOST_RESAMPLES = 10**8


class _Default(int):
    """A default that can be told from the same number typed out."""

    def __reduce__(self) -> str:
        return "DEFAULT_RESAMPLES"


DEFAULT_RESAMPLES: int = _Default(2000)


class Streams(NamedTuple):
    """In place of `rng` for a part of a batch: the whole's seed, and each vector's number in it."""

    seed: int
    numbers: Array | None = None


def streams_from(rng: Seed) -> Streams:
    """Draw a seed."""
    if isinstance(rng, Streams):
        return rng
    return Streams(int(np.random.default_rng(rng).integers(2**64, dtype=np.uint64)))


class Plan(NamedTuple):
    """Checked options of a bootstrap."""

    n_resamples: int
    stratified: bool
    rng: Seed


class Resampled(NamedTuple):
    """What a bootstrap gives for each vector. With two markers, the spread is the difference's."""

    n_positives: Value
    n_negatives: Value
    n_omitted: Value
    estimate_a: Value
    estimate_b: Value
    difference: Value
    standard_error: Value
    low: Value
    high: Value


def plan_for(
    statistic: Statistic, method: str, n_resamples: Any, stratified: Any, rng: Seed
) -> Plan | None:
    """Return the plan if the method resamples. If not, refuse the options that it would ignore."""
    if method != "bootstrap":
        given = {
            "n_resamples": n_resamples is not DEFAULT_RESAMPLES,
            "stratified": stratified is not None,
            "rng": rng is not None,
        }
        for name, is_given in given.items():
            if is_given:
                raise ValueError(
                    f"{name} has no effect with method={method!r}; "
                    "leave it out, or pass method='bootstrap'"
                )
        return None
    count = int(integer(n_resamples, "n_resamples"))
    if not 2 <= count <= MOST_RESAMPLES:
        raise ValueError(
            f"n_resamples is {count:,}; pass from 2 up to the limit of {MOST_RESAMPLES:,}"
        )
    by_class = optional_flag(stratified, "stratified")
    if by_class and statistic.depends_on_prevalence:
        raise ValueError(
            f"{statistic.name} depends on prevalence, which stratified=True would hold fixed; "
            "leave stratified out"
        )
    by_class = not statistic.depends_on_prevalence if by_class is None else by_class
    return Plan(count, by_class, rng if isinstance(rng, Streams) else np.random.default_rng(rng))


def resample(
    sample: Sample,
    statistic: Statistic,
    plan: Plan,
    tail: float,
    workers: int | None,
    progress: bool | None,
    replicates: Array | None = None,
) -> Resampled:
    """Bootstrap every vector. A class of one cannot vary, so it gives no spread."""
    seed, numbers = streams_from(plan.rng)
    draws = (plan.n_resamples, plan.stratified, seed, tail, 1 - tail, numbers, replicates)
    fields = run(_core.bootstrap, sample, workers, progress, statistic._kernel_form(), *draws)
    m, n, omitted, a, b, difference, *spread = fields
    lone = (m == 1) | (n == 1)
    return Resampled(
        m, n, omitted, a, b, difference, *(where(lone, NAN, value) for value in spread)
    )
