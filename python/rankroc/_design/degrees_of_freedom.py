"""The rules for degrees of freedom."""

from rankroc._scalars import INF, NAN, where
from rankroc._types import Value


def welch_df(variance_a: Value, size_a: Value, variance_b: Value, size_b: Value) -> Value:
    """Return Satterthwaite's degrees of freedom for a sum of two variances; infinite if it is 0."""
    total = variance_a + variance_b
    share = variance_a / where(total > 0, total, NAN)
    spread = share * share / where(size_a > 2, size_a - 1, 1.0)
    spread += (1 - share) * (1 - share) / where(size_b > 2, size_b - 1, 1.0)
    return where(total == 0, INF, 1 / spread)
