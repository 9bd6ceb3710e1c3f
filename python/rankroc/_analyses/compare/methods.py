"""The difference between two markers and its standard error, by each design and method."""

import math

import numpy as np

from rankroc._analyses.compare.conclusion import Difference, Sizes, gap_between
from rankroc._design.cohorts import Cohort, count_clusters, expanded, is_exchangeable, share_units
from rankroc._design.degrees_of_freedom import welch_df
from rankroc._inference.bootstrap import Plan, draws_for, resample
from rankroc._inference.covariance import estimate_jointly
from rankroc._inference.intervals import DeLong
from rankroc._inputs.samples import Sample
from rankroc._kernel import calls
from rankroc._kernel.execution import Execution
from rankroc._scalars import INF, NAN, sqrt
from rankroc._statistics.definitions import AUC, Statistic
from rankroc._warnings import ONE_MEMBER, warn_where


def paired_delong(sample: Sample, workers: int | None, progress: bool | None) -> Difference:
    """Use DeLong's covariance of two markers on the same subjects."""
    fields = calls.paired_delong(sample, Execution(workers, progress))
    m, n, omitted, a, b, difference = fields[:6]
    variance = fields.positive_variance + fields.negative_variance
    sizes = m, n, omitted
    return tuple.__new__(
        Difference, (a, b, difference, sqrt(variance), None, True, sizes, sizes, None)
    )


def unpaired_delong(
    first: Sample, second: Sample, workers: int | None, progress: bool | None
) -> Difference:
    """Add the two variances, with Welch's degrees of freedom on the sample sizes, as pROC does."""
    fields = [
        *calls.delong(first, Execution(workers, progress)),
        *calls.delong(second, Execution(workers, progress)),
    ]
    if first.shape != second.shape:
        fields = [array.copy() for array in np.broadcast_arrays(*fields)]
    a, b = DeLong(*fields[: len(fields) // 2]), DeLong(*fields[len(fields) // 2 :])
    size_a, size_b = (x.effective_positives + x.effective_negatives for x in (a, b))
    df = welch_df(a.variance, size_a, b.variance, size_b)
    return Difference(
        a.auc,
        b.auc,
        gap_between(a.auc, b.auc),
        sqrt(a.variance + b.variance),
        df,
        False,
        a[:3],
        b[:3],
    )


def by_delong(cohorts: list[Cohort], workers: int | None, progress: bool | None) -> Difference:
    """Compare two curves' AUCs analytically, under any design."""
    if all(cohort.units is None for cohort in cohorts):
        if len(cohorts) == 1:
            return paired_delong(cohorts[0].sample, workers, progress)
        return unpaired_delong(cohorts[0].sample, cohorts[1].sample, workers, progress)
    joint = estimate_jointly(cohorts, workers, progress)
    (a, b), df = joint.each.auc.tolist(), float(joint.df[0, 1])
    sizes, sizes_b = map(tuple, np.transpose(joint.each[:3]).tolist())
    standard_error = math.sqrt(joint.difference_variances()[0, 1])
    return Difference(
        a,
        b,
        gap_between(a, b),
        standard_error,
        None if df == INF else df,
        len(cohorts) == 1,
        sizes,
        sizes_b,
    )


def by_bootstrap(
    cohorts: list[Cohort],
    statistic: Statistic,
    plan: Plan,
    workers: int | None,
    progress: bool | None,
) -> Difference:
    """Compare two curves by resampling together whatever they share."""
    if len(cohorts) == 2 and not share_units(cohorts):
        a, b = (resample([cohort], statistic, plan, workers, progress) for cohort in cohorts)
        variances = a.standard_error**2, b.standard_error**2
        clusters = [count_clusters([cohort]) for cohort in cohorts]
        sizes = [
            count or x.n_positives + x.n_negatives
            for count, x in zip(clusters, (a, b), strict=True)
        ]
        df = welch_df(variances[0], sizes[0], variances[1], sizes[1]) if any(clusters) else None
        gap = gap_between(a.estimate_a, b.estimate_a)
        found = Difference(
            a.estimate_a, b.estimate_a, gap, math.sqrt(sum(variances)), df, False, a[:3], b[:3]
        )
        lone = a.lone or b.lone
    else:
        both = resample(cohorts, statistic, plan, workers, progress)
        sizes_b = both[:3] if len(cohorts) == 1 else _sizes_of(cohorts[1].sample)
        count = count_clusters(cohorts)
        # Equal replicates show that there is no difference only if the markers rank alike.
        scores = cohorts[0].sample.scores
        alike = len(cohorts) == 1 and (
            isinstance(statistic, AUC) or np.array_equal(scores[0], scores[1])
        )
        found = Difference(*both[3:7], count - 1 if count else None, alike, both[:3], sizes_b)
        lone = both.lone
    warn_where(lone, ONE_MEMBER)
    warn_where(
        not lone
        and math.isnan(found.standard_error)
        and math.inf in (found.a, found.b, statistic.bounds[1]),
        f"{statistic.name} is infinite in some replicates, so it has no standard error; "
        "compare sensitivity and specificity instead",
    )
    return found


def by_permutation(
    cohorts: list[Cohort], plan: Plan, workers: int | None, progress: bool | None
) -> Difference:
    """Compare two whole curves by Venkatraman's tests."""
    if not is_exchangeable(cohorts):
        raise ValueError(
            "method='venkatraman' needs exchangeable subjects, which clusters, sampling weights "
            "and partly paired samples are not; pass method='delong' or 'bootstrap'"
        )
    fields = calls.venkatraman(
        *draws_for(list(map(expanded, cohorts)), plan), Execution(workers, progress)
    )
    a, b, statistic, p = fields.auc_a, fields.auc_b, float(fields.statistic), float(fields.pvalue)
    sizes = [_sizes_of(cohort.sample) for cohort in cohorts]
    return Difference(
        a, b, gap_between(a, b), NAN, None, len(cohorts) == 1, sizes[0], sizes[-1], (statistic, p)
    )


def _sizes_of(sample: Sample) -> Sizes:
    return tuple(calls.delong(sample, Execution(None, False))[:3])
