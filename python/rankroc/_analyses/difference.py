"""The difference between two markers, its standard error by each design, and its test."""

import math
from typing import Any, NamedTuple

import numpy as np

from rankroc import _core
from rankroc._analyses.auc_limits import ONE_MEMBER, DeLong
from rankroc._analyses.covariance import estimate_jointly
from rankroc._analyses.numeric import (
    INF,
    NAN,
    clip,
    counts,
    filled,
    pvalue,
    quantile,
    sqrt,
    welch_df,
    where,
)
from rankroc._analyses.resampling import Plan, resample, run_plan
from rankroc._analyses.statistics import Statistic
from rankroc._inputs.design import Cohort, classes_by_unit, expanded
from rankroc._inputs.sample import SAMPLING, Sample
from rankroc._results.inference import Comparison
from rankroc._results.warnings import warn_where
from rankroc._runtime.run import run
from rankroc._types import Value

Sizes = tuple[Value, ...]


class Difference(NamedTuple):
    """An estimated difference. Without `df` it is referred to the normal distribution."""

    a: Value
    b: Value
    difference: Value
    standard_error: Value
    df: Value | None = None
    same_subjects: Value = False
    # The positives, negatives and omitted rows behind each marker.
    sizes: Sizes = ()
    sizes_b: Sizes = ()
    # A test's own statistic and p-value, if they do not follow from the standard error.
    outcome: tuple[float, float] | None = None

    def reversed(self) -> "Difference":
        """Exchange the two markers."""
        return self._replace(
            a=self.b,
            b=self.a,
            difference=0.0 - self.difference,
            sizes=self.sizes_b,
            sizes_b=self.sizes,
        )


def paired_delong(sample: Sample, workers: int | None, progress: bool | None) -> Difference:
    """Use DeLong's covariance of two markers on the same subjects."""
    m, n, omitted, a, b, difference, variance = run(_core.paired_delong, sample, workers, progress)
    sizes = m, n, omitted
    return tuple.__new__(
        Difference, (a, b, difference, sqrt(variance), None, True, sizes, sizes, None)
    )


def unpaired_delong(
    first: Sample, second: Sample, workers: int | None, progress: bool | None
) -> Difference:
    """Add the two variances, with Welch's degrees of freedom on the sample sizes, as pROC does."""
    fields = [
        *run(_core.delong, first, workers, progress),
        *run(_core.delong, second, workers, progress),
    ]
    if first.shape != second.shape:
        fields = [array.copy() for array in np.broadcast_arrays(*fields)]
    a, b = DeLong(*fields[: len(fields) // 2]), DeLong(*fields[len(fields) // 2 :])
    size_a, size_b = (x.effective_positives + x.effective_negatives for x in (a, b))
    df = welch_df(a.variance, size_a, b.variance, size_b)
    return Difference(
        a.auc, b.auc, _gap(a.auc, b.auc), sqrt(a.variance + b.variance), df, False, a[:3], b[:3]
    )


def _gap(a: Value, b: Value) -> Value:
    """Subtract, taking a rounding error for no difference."""
    return where(abs(a - b) < 1e-14, 0.0, a - b)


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
        _gap(a, b),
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
    if len(cohorts) == 2 and not _share_units(cohorts):
        a, b = (resample([cohort], statistic, plan, workers, progress) for cohort in cohorts)
        variances = a.standard_error**2, b.standard_error**2
        clusters = [_count_clusters([cohort]) for cohort in cohorts]
        sizes = [
            count or x.n_positives + x.n_negatives
            for count, x in zip(clusters, (a, b), strict=True)
        ]
        df = welch_df(variances[0], sizes[0], variances[1], sizes[1]) if any(clusters) else None
        gap = _gap(a.estimate_a, b.estimate_a)
        return Difference(
            a.estimate_a, b.estimate_a, gap, math.sqrt(sum(variances)), df, False, a[:3], b[:3]
        )
    found = resample(cohorts, statistic, plan, workers, progress)
    count = _count_clusters(cohorts)
    # The bootstrap's variance is too small by (K - 1) / K, which matters with few clusters.
    standard_error = found.standard_error * (math.sqrt(count / (count - 1)) if count > 1 else 1)
    sizes_b = found[:3] if len(cohorts) == 1 else _sizes_of(cohorts[1].sample)
    df = count - 1 if count else None
    return Difference(
        found.estimate_a,
        found.estimate_b,
        found.difference,
        standard_error,
        df,
        len(cohorts) == 1,
        found[:3],
        sizes_b,
    )


def by_permutation(
    cohorts: list[Cohort], plan: Plan, workers: int | None, progress: bool | None
) -> Difference:
    """Compare two whole curves by Venkatraman's tests."""
    if any(c.units is not None or c.sample.weight_type == SAMPLING for c in cohorts):
        raise ValueError(
            "method='venkatraman' needs exchangeable subjects, which clusters, sampling weights "
            "and partly paired samples are not; pass method='delong' or 'bootstrap'"
        )
    fields, _ = run_plan(_core.venkatraman, list(map(expanded, cohorts)), plan, workers, progress)
    a, b, statistic, p = fields[3:]
    sizes = [_sizes_of(cohort.sample) for cohort in cohorts]
    return Difference(
        a, b, _gap(a, b), NAN, None, len(cohorts) == 1, sizes[0], sizes[-1], (statistic, p)
    )


def _sizes_of(sample: Sample) -> Sizes:
    return tuple(run(_core.delong, sample, None, False)[:3])


def _share_units(cohorts: list[Cohort]) -> bool:
    first, second = (cohort.units for cohort in cohorts)
    return first is not None and second is not None and bool(np.isin(first, second).any())


def _count_clusters(cohorts: list[Cohort]) -> float:
    found = [
        (c.sample, c.units)
        for c in cohorts
        if c.sample.clusters is not None and c.units is not None
    ]
    if not found:
        return 0.0
    count = 1 + max(int(units.max()) for _, units in found)
    return float(
        np.count_nonzero(sum(classes_by_unit(sample, units, count) for sample, units in found))
    )


def limits_and_test(
    found: Difference,
    bounds: tuple[float, float],
    alternative: str,
    tail: float,
    warn_of_lone: bool = True,
) -> tuple[Value, Value, Value, Value]:
    """Return the limits of a difference, its test statistic and its p-value."""
    _, _, difference, standard_error, df, _, _, _, outcome = found
    if outcome is not None:
        return NAN, NAN, *outcome
    if (standard_error > 0) is True:
        z, spread = difference / standard_error, standard_error
    else:
        if warn_of_lone:
            warn_where((standard_error != standard_error) & (abs(difference) < INF), ONE_MEMBER)
        z, spread = _allow_for_zero_variance(found, bounds)
    reach, widest = quantile(tail, df) * spread, bounds[1] - bounds[0]
    low, high = clip(difference - reach, -widest, widest), clip(difference + reach, -widest, widest)
    if alternative == "greater":
        high = where(high >= low, widest, high)
    elif alternative == "less":
        low = where(high >= low, -widest, low)
    return low, high, z, pvalue(z, df, alternative)


def _allow_for_zero_variance(found: Difference, bounds: tuple[float, float]) -> tuple[Value, Value]:
    """Return the test statistic, and the standard error where an interval can rest on it."""
    difference, flat = found.difference, found.standard_error == 0
    warn_where(
        flat & (difference != 0),
        "the markers differ but the estimated variance is 0, so the p-value and limits are NaN",
    )
    same = flat & (difference == 0)
    extreme = same & ((found.a == bounds[0]) | (found.a == bounds[1]))
    warn_where(
        extreme, "both markers are at the statistic's bound, so the data cannot tell them apart"
    )
    usable = where(flat, NAN, found.standard_error)
    # Two markers that rank the same subjects alike do not differ; other zeros are the sample's.
    exact = where(extreme, False, same & found.same_subjects)
    return where(same, 0.0, difference / usable), where(exact, 0.0, usable)


def conclude(
    found: Difference,
    statistic: Statistic,
    paired: bool,
    pairing: str,
    method: str,
    confidence_level: float,
    alternative: str,
    tail: float,
    margin: float | None,
    n_resamples: int | None = None,
) -> Comparison:
    """Test a difference, and give its interval."""
    low, high, z, p = limits_and_test(found, statistic.bounds, alternative, tail)
    a, b, difference, standard_error, df, _, sizes, sizes_b, outcome = found
    m, n, omitted = m_b, n_b, omitted_b = counts(sizes[0]), counts(sizes[1]), counts(sizes[2])
    if sizes_b is not sizes:
        m_b, n_b, omitted_b = map(counts, sizes_b)
    fields: dict[str, Any] = {
        "difference": difference,
        "standard_error": standard_error,
        "low": low,
        "high": high,
        "statistic": z,
        "df": filled(z, NAN if outcome else INF) if df is None else df,
        "pvalue": p,
        "paired": paired,
        "pairing": pairing,
        "estimate_a": a,
        "estimate_b": b,
        "name": statistic.name,
        "method": method,
        "confidence_level": float(confidence_level),
        "alternative": alternative,
        "n_positives": m,
        "n_negatives": n,
        "n_omitted": omitted,
        "n_positives_b": m_b,
        "n_negatives_b": n_b,
        "n_omitted_b": omitted_b,
        "n_resamples": n_resamples,
    }
    if margin is not None:
        flat = standard_error == 0
        warn_where(
            flat & (difference == 0),
            "the estimated variance is 0, so the margin's p-values are NaN",
        )
        usable = where(flat, NAN, standard_error)
        above = pvalue((difference + margin) / usable, df, "greater")
        below = pvalue((difference - margin) / usable, df, "less")
        fields.update(
            margin=margin,
            noninferiority_pvalue=above,
            equivalence_pvalue=where(below > above, below, above),
        )
    return Comparison._of(fields)
