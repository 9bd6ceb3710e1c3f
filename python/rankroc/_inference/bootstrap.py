"""The bootstrap: its options, its draws under each design, and the moments of its replicates."""

from functools import reduce
from operator import or_
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from rankroc import _core
from rankroc._design.cohorts import Cohort, Study, expanded
from rankroc._design.covariance import Block, VariancePart, covariances, joint_from, shared_df
from rankroc._design.degrees_of_freedom import NORMAL
from rankroc._design.design import refuse_folds
from rankroc._design.moments import Difference, JointMoments, Moments, Sizes, apart
from rankroc._inference.choice import Method
from rankroc._inference.concordance_bootstrap import (
    bootstrap_concordance,
    bootstrap_concordances,
    cannot_vary,
)
from rankroc._inference.distributions import quantile
from rankroc._inference.scales import Limits
from rankroc._inputs.keys import joint_codes
from rankroc._inputs.options import integer, optional_flag
from rankroc._inputs.samples import Operand, Sample, as_batch
from rankroc._kernel import calls
from rankroc._kernel.execution import Execution
from rankroc._kernel.fields import BootstrapFields
from rankroc._kernel.resampling import Draws
from rankroc._nesting import generator_from
from rankroc._scalars import INF, NAN, special, where
from rankroc._statistics.concordance import Concordance, concordance_moments
from rankroc._statistics.definitions import AUC, SmoothAUC, Statistic
from rankroc._statistics.delong import sizes_and_df
from rankroc._statistics.estimation import as_given, by_vector
from rankroc._types import Flags, Floats, Numbers, Seed
from rankroc._warnings import ONE_MEMBER, warn_where

MOST_RESAMPLES = 10**8
# The caller's `n_resamples`, `stratified` and `rng`.
DrawArguments: TypeAlias = tuple[Any, Any, Seed]


class _Default(int):
    """A default that can be told from the same number typed out."""

    def __reduce__(self) -> str:
        return "DEFAULT_RESAMPLES"


DEFAULT_RESAMPLES: int = _Default(2000)


class Streams(NamedTuple):
    """In place of `rng` for part of a batch: the seeds of the whole."""

    seeds: tuple[int, ...]  # One for each independent sample.


def streams_from(rng: Seed, samples: int = 1) -> Streams:
    """Draw the seeds."""
    if isinstance(rng, Streams):
        return rng
    generator = generator_from(rng)
    return Streams(tuple(int(generator.integers(2**64, dtype=np.uint64)) for _ in range(samples)))


@_core.record
class BootstrapOptions(NamedTuple):
    """Checked options. If `stratified` is None, the clusters decide."""

    n_resamples: int
    stratified: bool | None
    rng: np.random.Generator | Streams


def read_bootstrap_options(
    n_resamples: Any, stratified: Any, rng: Seed, prevalence_matters: bool = False
) -> BootstrapOptions:
    """Check the three options."""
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
    generator = rng if isinstance(rng, Streams) else generator_from(rng)
    return BootstrapOptions(count, False if prevalence_matters else by_class, generator)


def options_for(
    chosen: Method[Any], named: str | None, statistic: Statistic, draws: DrawArguments
) -> BootstrapOptions | None:
    """Return the options if a method draws. One that can be a default may leave them unused."""
    if chosen.resamples and not (chosen.is_default and statistic.has_influence):
        return read_bootstrap_options(*draws, statistic.depends_on_prevalence)
    if named is not None and not chosen.is_default:
        refuse_ignored(named, *draws)
    return None


def refuse_ignored(method: str, n_resamples: Any, stratified: Any, rng: Seed) -> None:
    """Refuse options of a bootstrap beside a named method that has none."""
    if n_resamples is DEFAULT_RESAMPLES and stratified is None and rng is None:
        return
    given = {
        "stratified": stratified is not None,
        "n_resamples": n_resamples is not DEFAULT_RESAMPLES,
        "rng": rng is not None,
    }
    raise ValueError(
        f"{max(given, key=given.__getitem__)} has no effect with method={method!r}; "
        "leave it out, or pass method='bootstrap'"
    )


def draws_for(
    cohorts: list[Cohort], options: BootstrapOptions, block: int = 0
) -> tuple[list[Sample], Draws]:
    """Say how to draw one cohort, or several that share units, as the block with some number."""
    refuse_folds(cohorts[0].design, "a bootstrap of the curve")
    if options.stratified and cohorts[0].sample.censoring is not None:
        raise ValueError(
            "the censored of a Survival are in neither class, so stratified=True cannot be met; "
            "leave it out"
        )
    seeds = streams_from(options.rng).seeds
    plain = Draws(options.n_resamples, options.stratified, seeds[block % len(seeds)], None, 0, None)
    design = cohorts[0].design
    if design.units is None:
        return [cohort.sample for cohort in cohorts], plain
    _, count, strata = design.checked_units()
    if strata is not None and options.stratified:
        raise ValueError(
            "a survey is drawn within its strata, so stratified=True cannot be met; leave it out"
        )
    if not design.is_complex:
        cohorts = list(map(expanded, cohorts))
    units = [cohort.design.checked_units().of_row for cohort in cohorts]
    if not design.is_complex:
        units = [codes.astype(np.uint32) for codes in joint_codes(units, "units")]
        count = 1 + max(int(codes.max()) for codes in units)
    return [c.sample for c in cohorts], plain._replace(units=units, n_units=count, strata=strata)


def widened(tail: float, df: Numbers) -> Numbers:
    """Shrink a percentile interval's tails, so that with few units it is as wide as Student's."""
    return where(df < INF, special("ndtr", -quantile(tail, df)), tail)


def _sizes_and_df(cohort: Cohort, execution: Execution) -> tuple[Sizes, Numbers]:
    if cohort.sample.ordering is None:
        return sizes_and_df(cohort, execution.again())
    # This pass also gives the errors and warnings of data with no comparable pair.
    moments = concordance_moments(cohort, execution._replace(progress=False))
    return moments.sizes, moments.df


def _fields(
    statistic: Statistic,
    cohorts: list[Cohort],
    options: BootstrapOptions,
    execution: Execution,
    tail: Numbers = 0.0,
    bca: bool = False,
    replicates: Floats | None = None,
    block: int = 0,
) -> BootstrapFields:
    """Have the kernel draw and evaluate the replicates of one marker, or of a difference."""
    samples, draws = draws_for(cohorts, options, block)
    arguments = draws, execution, tail, bca, replicates
    if not isinstance(statistic, Concordance):
        return calls.bootstrap(samples, statistic._kernel_form(), *arguments)
    single = reduce(or_, (cannot_vary(cohort, execution) for cohort in cohorts))
    return bootstrap_concordance(samples, *arguments)._replace(single_unit=single)


def _checked(
    fields: BootstrapFields, statistic: Statistic, n_resamples: int, markers: int
) -> BootstrapFields:
    """Warn of undefined values, and give a class that cannot vary no standard error."""
    defined = fields.estimate_a == fields.estimate_a
    single = fields.single_unit & defined
    estimate = fields.difference if markers == 2 else fields.estimate_a
    _warn(
        statistic,
        (estimate != estimate) & (fields.n_undefined >= 0),
        defined & (fields.n_undefined > n_resamples / 100),
        single,
    )
    standard_error, low, high = (
        where(single, NAN, x) for x in (fields.standard_error, fields.low, fields.high)
    )
    return fields._replace(standard_error=standard_error, low=low, high=high, single_unit=single)


def _warn(statistic: Statistic, undefined: Flags, often_undefined: Flags, single: Flags) -> None:
    message = f"{statistic.name} is undefined for these data, and so NaN"
    if isinstance(statistic, SmoothAUC):
        message += "; the default limits and tests are then those of the empirical AUC"
    warn_where(undefined, message)
    warn_where(
        often_undefined,
        f"{statistic.name} is undefined in over 1% of the replicates, "
        "and leaving those out may bias the result",
    )
    warn_where(single, ONE_MEMBER)


def bootstrap_moments(
    statistic: Statistic,
    cohort: Cohort,
    options: BootstrapOptions,
    execution: Execution,
    tail: float = 0.0,
    bca: bool = False,
    replicates: Floats | None = None,
    block: int = 0,
) -> tuple[Moments, Limits]:
    """Bootstrap each vector. The limits are percentiles, or BCa's."""
    sizes, df = _sizes_and_df(cohort, execution)
    tails = widened(tail, df) if tail else tail
    fields = _fields(statistic, [cohort], options, execution, tails, bca, replicates, block)
    fields = _checked(fields, statistic, options.n_resamples, 1)
    moments = Moments(fields.estimate_a, fields.standard_error**2, df, sizes)
    return moments, Limits(fields.low, fields.high)


def bootstrap_difference(
    statistic: Statistic, study: Study, options: BootstrapOptions, execution: Execution
) -> Difference:
    """Compare two markers, drawing together whatever they share."""
    shape = np.broadcast_shapes(*(cohort.sample.shape for cohort in study.cohorts))
    cohorts = [c._replace(sample=c.sample._replace(shape=shape)) for c in study.cohorts]
    if len(study.blocks) == 2:
        a, b = (
            bootstrap_moments(statistic, c, options, execution, block=k)[0]
            for k, c in enumerate(cohorts)
        )
        with np.errstate(invalid="ignore"):  # Two likelihood ratios may be infinite.
            difference = apart(a, b)
        difference = difference._replace(
            df=where((a.df < INF) | (b.df < INF), difference.df, NORMAL)
        )
    else:
        sizes, dfs = zip(*(_sizes_and_df(c, execution) for c in cohorts), strict=True)
        fields = _fields(statistic, cohorts, options, execution)
        fields = _checked(fields, statistic, options.n_resamples, 2)
        difference = Difference(
            fields.difference,
            fields.standard_error**2,
            dfs[0] if len(cohorts) == 1 else _linked_df(cohorts),
            sizes[0],
            (),
            fields.estimate_a,
            fields.estimate_b,
            sizes[-1],
            len(cohorts) == 1 and _are_alike(statistic, *cohorts[0].sample.scores),
            (
                Moments(fields.estimate_a, fields.standard_error_a**2, dfs[0], sizes[0]),
                Moments(fields.estimate_b, fields.standard_error_b**2, dfs[-1], sizes[-1]),
            ),
        )
    _warn_of_infinities(statistic, difference)
    return as_given(study, difference)


def _linked_df(cohorts: list[Cohort]) -> Numbers:
    def of_vector(study: Study, _: int) -> Numbers:
        return shared_df(*study.cohorts)

    return by_vector(Study([cohorts], "unpaired", ""), of_vector, Execution(quiet=True))


def _are_alike(statistic: Statistic, first: Operand, second: Operand) -> Flags:
    """Whether equal replicates show that two markers do not differ, and not only this sample."""
    if isinstance(statistic, AUC):
        return True
    a, b = np.asarray(first), np.asarray(second)
    alike = ((a == b) | (a != a) | (b != b)).all(axis=-1)  # A row with a NaN is not in use.
    return alike if alike.ndim else bool(alike)


def _warn_of_infinities(statistic: Statistic, difference: Difference) -> None:
    if statistic.bounds[1] == INF:
        sizes = (*difference.sizes.effective, *difference.sizes_b.effective)
        varies = np.min(np.broadcast_arrays(*sizes), axis=0) > 1
        warn_where(
            np.isnan(difference.variance) & varies,
            f"{statistic.name} is infinite in some replicates, so it has no standard error; "
            "compare sensitivity and specificity instead",
        )


def bootstrap_joint(
    statistic: Statistic, study: Study, options: BootstrapOptions, execution: Execution, alike: bool
) -> JointMoments:
    """Bootstrap all markers of a study, with one set of draws for each block.

    With `alike`, two whose replicates are equal count as on the same subjects only if their scores
    are too.
    """
    blocks = []
    for number, cohorts in enumerate(study.blocks):
        samples, draws = draws_for(cohorts, options, number)
        if isinstance(statistic, Concordance):
            estimates, replicates, single = bootstrap_concordances(cohorts, draws, execution)
        else:
            estimates, replicates, single = calls.joint_bootstrap(
                list(map(as_batch, samples)), statistic._kernel_form(), draws, execution
            )
        counted = [
            _sizes_and_df(c._replace(sample=as_batch(c.sample)), execution.again()) for c in cohorts
        ]
        usable = ~np.isnan(np.concatenate([sizes.effective[0] for sizes, _ in counted]))
        defined = ~np.isnan(estimates)
        complete = ~np.isnan(replicates[defined]).any(axis=0)
        _warn(statistic, bool((usable & ~defined).any()), bool(complete.mean() < 0.99), single)
        with np.errstate(invalid="ignore"):
            replicates = replicates[:, complete] - replicates[:, complete][:, :1]
            centred = replicates - replicates.sum(axis=1, keepdims=True) / max(1, complete.sum())
            factor = 1 / (complete.sum() - 1) if complete.sum() > 1 and not single else NAN
            covariance, differences, _ = covariances([VariancePart(factor, centred)])
        ends = np.cumsum([len(cohort.members) for cohort in cohorts[:-1]], dtype=int)
        pieces = zip(
            np.split(estimates, ends), np.split(covariance.diagonal(), ends), counted, strict=True
        )
        blocks.append(
            Block(
                [Moments(e, v, df, sizes) for e, v, (sizes, df) in pieces], covariance, differences
            )
        )
    joint = joint_from(study, blocks)
    has_units = np.isfinite(joint.each.df)
    same = joint.same_subjects.copy()
    scores = {
        k: own
        for sample, _, members in study.cohorts
        for k, own in zip(members, sample.scores[0] if sample.shape else sample.scores, strict=True)
    }
    for i, j in zip(*np.nonzero(same & (joint.difference_variances == 0) & alike), strict=True):
        same[i, j] = _are_alike(statistic, scores[i], scores[j])
    return joint._replace(
        df=np.where(has_units | has_units[:, None], joint.df, NORMAL), same_subjects=same
    )
