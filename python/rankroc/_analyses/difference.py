"""The difference between two markers, its standard error by each design, and its test."""

from typing import NamedTuple

import numpy as np

from rankroc import _core
from rankroc._analyses.auc_limits import ONE_MEMBER, DeLong
from rankroc._analyses.measures import measure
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
from rankroc._analyses.resampling import Plan, resample
from rankroc._analyses.statistics import Statistic
from rankroc._inputs.sample import Sample
from rankroc._results.inference import Comparison
from rankroc._results.warnings import warn_where
from rankroc._runtime.run import run
from rankroc._types import Value

Sizes = tuple[Value, Value, Value]


class Difference(NamedTuple):
    """An estimated difference. Without `df` it is referred to the normal distribution."""

    a: Value
    b: Value
    difference: Value
    standard_error: Value
    sizes: Sizes
    sizes_b: Sizes | None = None  # Only if the subjects differ.
    df: Value | None = None


def paired_delong(sample: Sample, workers: int | None, progress: bool | None) -> Difference:
    """Use DeLong's covariance of two markers on the same subjects."""
    m, n, omitted, a, b, difference, variance = run(_core.paired_delong, sample, workers, progress)
    return Difference(a, b, difference, sqrt(variance), (m, n, omitted))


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
    return Difference(a.auc, b.auc, a.auc - b.auc, sqrt(a.variance + b.variance), a[:3], b[:3], df)


def paired_bootstrap(
    sample: Sample, statistic: Statistic, plan: Plan, workers: int | None, progress: bool | None
) -> Difference:
    """Draw the same subjects for both markers."""
    found = resample(sample, statistic, plan, 0.0, workers, progress)
    return Difference(
        found.estimate_a, found.estimate_b, found.difference, found.standard_error, found[:3]
    )


def unpaired_bootstrap(
    samples: tuple[Sample, Sample],
    statistic: Statistic,
    plan: Plan,
    workers: int | None,
    progress: bool | None,
) -> Difference:
    """Resample two single vectors apart."""
    # Seeds go by the estimates, so that swapping the curves changes only the sign.
    order = sorted((0, 1), key=lambda k: measure(samples[k], statistic, workers, False))
    found = {k: resample(samples[k], statistic, plan, 0.0, workers, progress) for k in order}
    a, b = found[0], found[1]
    standard_error = sqrt(a.standard_error**2 + b.standard_error**2)
    return Difference(
        a.estimate_a, b.estimate_a, a.estimate_a - b.estimate_a, standard_error, a[:3], b[:3]
    )


def conclude(
    found: Difference,
    statistic: Statistic,
    pairing: str,
    plan: Plan | None,
    confidence_level: float,
    alternative: str,
    tail: float,
) -> Comparison:
    """Test a difference, and give its interval."""
    a, b, difference, standard_error, sizes, sizes_b, df = found
    least, most = statistic.bounds
    if (standard_error > 0) is True:
        z, spread = difference / standard_error, standard_error
    else:
        z, spread = _allow_for_degenerate(found, least, most)
    reach, widest = quantile(tail, df) * spread, most - least
    low, high = clip(difference - reach, -widest, widest), clip(difference + reach, -widest, widest)
    if alternative == "greater":
        high = where(high >= low, widest, high)
    elif alternative == "less":
        low = where(high >= low, -widest, low)
    m, n, omitted = m_b, n_b, omitted_b = counts(sizes[0]), counts(sizes[1]), counts(sizes[2])
    if sizes_b is not None:
        m_b, n_b, omitted_b = map(counts, sizes_b)
    return Comparison._of(
        {
            "difference": difference,
            "standard_error": standard_error,
            "low": low,
            "high": high,
            "statistic": z,
            "df": filled(z, INF) if df is None else df,
            "pvalue": pvalue(z, df, alternative),
            "paired": sizes_b is None,
            "pairing": pairing,
            "estimate_a": a,
            "estimate_b": b,
            "name": statistic.name,
            "method": "delong" if plan is None else "bootstrap",
            "confidence_level": float(confidence_level),
            "alternative": alternative,
            "n_positives": m,
            "n_negatives": n,
            "n_omitted": omitted,
            "n_positives_b": m_b,
            "n_negatives_b": n_b,
            "n_omitted_b": omitted_b,
            "n_resamples": plan and plan.n_resamples,
        }
    )


def _allow_for_degenerate(found: Difference, least: float, most: float) -> tuple[Value, Value]:
    """Return the test statistic, and the standard error where an interval can rest on it."""
    difference, standard_error = found.difference, found.standard_error
    warn_where((standard_error != standard_error) & (difference == difference), ONE_MEMBER)  # noqa: PLR0124
    flat = standard_error == 0
    warn_where(
        flat & (difference != 0),
        "the markers differ but the estimated variance is 0, so the p-value and limits are NaN",
    )
    same = flat & (difference == 0)
    extreme = same & ((found.a == least) | (found.a == most))
    warn_where(
        extreme, "both markers separate the classes perfectly, so the data cannot tell them apart"
    )
    usable = where(flat, NAN, standard_error)
    # Two markers that rank the same subjects alike do not differ; other zeros are the sample's.
    exact = where(extreme | (found.sizes_b is not None), False, same)
    return where(same, 0.0, difference / usable), where(exact, 0.0, usable)
