"""The options of a bootstrap, and the calls that run one."""

from typing import Any, NamedTuple

import numpy as np

from rankroc._design.cohorts import Cohort, count_clusters, expanded
from rankroc._inference.distributions import quantile
from rankroc._inputs.keys import joint_codes
from rankroc._inputs.options import integer, optional_flag
from rankroc._inputs.samples import Sample
from rankroc._kernel import calls
from rankroc._kernel.execution import Execution
from rankroc._scalars import NAN, special, where
from rankroc._statistics.definitions import Statistic
from rankroc._types import Array, Seed, Value
from rankroc._warnings import warn_where

MOST_RESAMPLES = 10**8
RESAMPLING_METHODS = ("bootstrap", "bca", "venkatraman")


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
    """Checked options of a bootstrap. If `stratified` is None, the clusters decide."""

    n_resamples: int
    stratified: bool | None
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
    lone: Value


def plan_for(
    prevalence_matters: bool,
    method: str,
    n_resamples: Any,
    stratified: Any,
    rng: Seed,
    by_default: bool = False,
) -> Plan | None:
    """Return the plan if the method resamples. Refuse the options that a named one would ignore."""
    given = {
        "stratified": stratified is not None,
        "n_resamples": n_resamples is not DEFAULT_RESAMPLES,
        "rng": rng is not None,
    }
    ignored = (
        ()
        if by_default or method in ("bootstrap", "bca")
        else ("stratified",)
        if method in RESAMPLING_METHODS
        else given
    )
    for name in ignored:
        if given[name]:
            raise ValueError(
                f"{name} has no effect with method={method!r}; "
                "leave it out, or pass method='bootstrap'"
            )
    if method not in RESAMPLING_METHODS:
        return None
    count = int(integer(n_resamples, "n_resamples"))
    if not 2 <= count <= MOST_RESAMPLES:
        raise ValueError(
            f"n_resamples is {count:,}; pass from 2 up to the limit of {MOST_RESAMPLES:,}"
        )
    by_class = optional_flag(stratified, "stratified")
    if by_class and prevalence_matters:
        raise ValueError(
            "the statistic depends on prevalence, which stratified=True would hold fixed; "
            "leave stratified out"
        )
    by_class = False if prevalence_matters else by_class
    return Plan(count, by_class, rng if isinstance(rng, Streams) else np.random.default_rng(rng))


def alone(sample: Sample) -> list[Cohort]:
    """Describe one sample as a design."""
    return [Cohort([0], sample, sample.clusters)]


def widened(tail: float, sample: Sample) -> float:
    """Shrink a percentile interval's tails so that, with clusters, it is as wide as Student's."""
    count = count_clusters(alone(sample))
    return special("ndtr", -quantile(tail, count - 1)) if count > 1 else tail


def draws_for(cohorts: list[Cohort], plan: Plan) -> tuple[list[Sample], calls.Draws]:
    """Return the samples of one cohort or two, and how to draw from them."""
    draws = calls.Draws(plan.n_resamples, plan.stratified, *streams_from(plan.rng))
    if any(cohort.units is not None for cohort in cohorts):
        cohorts = [c if c.sample.clusters is not None else expanded(c) for c in cohorts]
        codes = joint_codes([np.asarray(cohort.units) for cohort in cohorts], "units")
        count = 1 + max(int(units.max()) for units in codes)
        draws = draws._replace(units=[units.astype(np.uint32) for units in codes], n_units=count)
    return [cohort.sample for cohort in cohorts], draws


def resample(
    cohorts: list[Cohort],
    statistic: Statistic,
    plan: Plan,
    workers: int | None,
    progress: bool | None,
    tail: float = 0.0,
    bca: bool = False,
    replicates: Array | None = None,
) -> Resampled:
    """Bootstrap every vector. A class of one cannot vary, so it gives no spread."""
    markers = sum(len(cohort.sample.scores) for cohort in cohorts)
    samples, draws = draws_for(cohorts, plan)
    fields = calls.bootstrap(
        samples,
        statistic._kernel_form(),
        draws,
        Execution(workers, progress),
        tail,
        bca,
        replicates,
    )
    m, n, omitted, a, b, difference, standard_error, low, high, undefined, single_unit = fields
    lone = single_unit & (a == a)
    standard_error, low, high = (where(lone, NAN, value) for value in (standard_error, low, high))
    warn_where(
        ((a != a) | ((difference != difference) & (markers == 2))) & (undefined >= 0),
        f"{statistic.name} is undefined for these data, and so NaN",
    )
    warn_where(
        (a == a) & (undefined > plan.n_resamples / 100),
        f"{statistic.name} is undefined in over 1% of the replicates, "
        "and leaving those out may bias the result",
    )
    return Resampled(m, n, omitted, a, b, difference, standard_error, low, high, lone)
