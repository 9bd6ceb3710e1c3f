"""Wu and Lee's measures with their variances."""

from rankroc._design.cohorts import Cohort
from rankroc._design.moments import Moments, Sizes, rounded_to_zero
from rankroc._kernel import pooled
from rankroc._kernel.execution import Execution
from rankroc._statistics.risk_rows import each_field, pooled_sums


def spread_moments(cohort: Cohort, sizes: Sizes, execution: Execution) -> list[Moments]:
    """Estimate Gini, Pietra and scaled Brier. The risks of censored rows count too."""
    table, factor, df, n_units = pooled_sums(
        lambda _, block, risks: pooled.spread_squares(block, risks, execution), 6, cohort
    )
    fields, sizes = each_field(table), sizes._replace(n_units=n_units)
    return [
        Moments(estimate, rounded_to_zero(factor * squares), df, sizes)
        for estimate, squares in zip(fields[:3], fields[3:], strict=True)
    ]
