"""From a difference and its standard error to limits, p-values and a result."""

from typing import Any, NamedTuple

from rankroc._inference.distributions import pvalue, quantile
from rankroc._results.comparisons import Comparison
from rankroc._scalars import INF, NAN, clip, counts, filled, where
from rankroc._statistics.definitions import Statistic
from rankroc._types import Value
from rankroc._warnings import ONE_MEMBER, warn_where

Sizes = tuple[Value, ...]


class Difference(NamedTuple):
    """An estimated difference. Without `df` it is referred to the normal distribution."""

    a: Value
    b: Value
    difference: Value
    standard_error: Value
    df: Value | None = None
    same_subjects: Value = False  # If so, no variance and no difference mean the same ranking.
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


def gap_between(a: Value, b: Value) -> Value:
    """Subtract, taking a rounding error for no difference."""
    return where(abs(a - b) < 1e-14, 0.0, a - b)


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
    warn_where(
        where(exact | extreme, False, same), "the estimated variance is 0, so the limits are NaN"
    )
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
    setting: dict[str, Any] | None = None,
) -> Comparison:
    """Test a difference, and give its interval."""
    low, high, z, p = limits_and_test(
        found, statistic.bounds, alternative, tail, method != "bootstrap"
    )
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
    fields.update(setting or ())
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
