"""The AUC's influences, and the fused kernels that give its moments without storing them."""

import numpy as np

from rankroc._design.censoring import in_subjects, with_censoring
from rankroc._design.cohorts import Cohort
from rankroc._design.covariance import Influence, cluster_factors, design_df, moments_from
from rankroc._design.degrees_of_freedom import NORMAL
from rankroc._design.design import Design
from rankroc._design.moments import Difference, Moments, Sizes, gap_between, rounded_to_zero
from rankroc._design.rows import RowsByClass, rows_by_class
from rankroc._inputs.samples import (
    PROPAGATE,
    UNTYPED,
    Sample,
    as_batch,
    has_own_horizons,
    vector_of,
)
from rankroc._kernel import calls
from rankroc._kernel.execution import Execution
from rankroc._kernel.fields import (
    BestPointFields,
    DeLongFields,
    PairedFields,
    SizeFields,
    UnitFields,
)
from rankroc._scalars import NAN, lesser, where
from rankroc._types import Numbers


def auc_influence(
    sample: Sample, rows: RowsByClass, execution: Execution, best_point: bool = False
) -> tuple[Influence, BestPointFields | None]:
    """Return (w_i / W) * (component_i - auc) for each vector of a batch with one axis.

    The same sort can also give each vector's most accurate point.
    """
    fields, values, best = calls.influences(sample, rows.places, execution, best_point)
    return Influence(np.asarray(fields.auc), values, rows, sizes_from(fields)), best


def sizes_from(fields: DeLongFields | PairedFields | SizeFields | UnitFields) -> Sizes:
    """Take the sizes of independent rows from the kernel's fields."""
    effective = fields.effective_positives, fields.effective_negatives
    return Sizes(fields.n_positives, fields.n_negatives, fields.n_omitted, effective)


def delong_moments(fields: DeLongFields) -> Moments:
    """Return the moments of an AUC on independent rows."""
    parts = fields.positive_variance, fields.negative_variance
    return Moments(fields.auc, parts[0] + parts[1], NORMAL, sizes_from(fields), parts)


def fused_moments(cohort: Cohort, execution: Execution) -> Moments:
    """Return the moments of each vector's AUC."""
    if cohort.sample.censoring is not None:
        return _at_horizons(cohort, execution)[0]
    if not cohort.design.is_complex:
        return delong_moments(calls.delong(cohort.sample, execution))
    fields = calls.unit_squares(cohort.sample, cohort.design.checked_units(), execution)
    return Moments(fields.auc_a, *from_units(fields, cohort.design))


def fused_difference(cohort: Cohort, execution: Execution) -> Difference:
    """Return the moments of the difference between two AUCs on the same rows."""
    if cohort.sample.censoring is not None:
        a, b, gap = _at_horizons(cohort, execution)
        return Difference(*gap, a.estimate, b.estimate, b.sizes, True, (a, b))
    if cohort.design.units is not None and cohort.design.is_complex:
        totals = calls.unit_squares(cohort.sample, cohort.design.checked_units(), execution)
        variance, df, sizes = from_units(totals, cohort.design)
        return Difference(
            totals.difference, variance, df, sizes, (), totals.auc_a, totals.auc_b, sizes, True
        )
    fields = calls.paired_delong(cohort.sample, execution)
    parts, sizes = (fields.positive_variance, fields.negative_variance), sizes_from(fields)
    return Difference(
        fields.difference,
        parts[0] + parts[1],
        NORMAL,
        sizes,
        parts,
        fields.auc_a,
        fields.auc_b,
        sizes,
        True,
    )


def _at_horizons(cohort: Cohort, execution: Execution) -> list[Moments]:
    """Estimate each marker of a censored outcome and then, if there are two, their difference."""
    sample, design = cohort.sample, cohort.design
    if design.is_complex or has_own_horizons(sample):
        return _by_units(cohort, execution)
    assert sample.censoring is not None
    table = calls.horizon_aucs(sample, execution)
    m, n, _, kish_m, kish_n, _, _ = sample.censoring.sizes(sample.shape)
    omitted, *numbers = table if sample.shape else table.tolist()
    if sample.nan_policy == PROPAGATE:
        kish_m, kish_n = kish_m + 0 * numbers[0], kish_n + 0 * numbers[0]
    count, sizes = len(numbers) // 2, Sizes(m, n, omitted, (kish_m, kish_n))
    if count == 3:
        numbers[2] = gap_between(numbers[0], numbers[1])
    if np.count_nonzero(single := lesser(m, n) == 1):
        numbers[count:] = (where(single, NAN, variance) for variance in numbers[count:])
    return [
        Moments(numbers[k], rounded_to_zero(numbers[count + k]), NORMAL, sizes)
        for k in range(count)
    ]


def _by_units(cohort: Cohort, execution: Execution) -> list[Moments]:
    """As `_at_horizons`, from the influences of one vector at a time."""
    sample, design, _ = cohort
    sizes, df = sizes_and_df(cohort, execution)
    count, quiet = 2 * len(sample.scores) - 1, execution.again()
    estimates, variances = np.empty((2, count, *sample.shape))
    for index in np.ndindex(sample.shape):
        one = as_batch(vector_of(sample, index, sample.shape) if index else sample)
        influence = with_censoring(auc_influence(one, rows_by_class(one), quiet)[0], one, quiet)
        aucs, values = influence.estimates, influence.values
        if count == 3:
            aucs = np.append(aucs, gap_between(*aucs))
            values = np.vstack([values, values[0] - values[1]])
        estimates[:, *index] = aucs
        variances[:, *index] = moments_from(influence._replace(values=values), design).variance
    columns = (estimates, variances) if sample.shape else (estimates.tolist(), variances.tolist())
    return [Moments(*pair, df, sizes) for pair in zip(*columns, strict=True)]


def sizes_and_df(cohort: Cohort, execution: Execution) -> tuple[Sizes, Numbers]:
    """Return the sizes and degrees of freedom of `fused`, without its sort."""
    sample, design, _ = cohort
    if not design.is_complex:
        if sample.censoring is not None and sample.censoring.counted is None:
            m, n, _, kish_m, kish_n, _, _ = sample.censoring.sizes(sample.shape)
            if not np.count_nonzero(kish_m != kish_m):  # Else the kernel reports a missing class.
                return Sizes(m, n, 0 * m, (kish_m, kish_n)), NORMAL
        return in_subjects(sizes_from(calls.design_sizes(sample, None, execution)), sample), NORMAL
    fields = calls.design_sizes(sample, design.checked_units(), execution)
    if sample.censoring is None:
        return _unit_sizes(fields, design)
    # A unit whose rows were all censored by the horizon still informs G.
    observed = sample._replace(weights=sample.censoring.counted, weight_type=UNTYPED)
    units = calls.design_sizes(observed, design.checked_units(), execution.again())
    m, n, _, (kish_m, kish_n), _ = in_subjects(sizes_from(fields), sample)
    fields = SizeFields(
        m, n, fields.n_omitted, kish_m, kish_n,
        units.n_units, fields.positive_units, fields.negative_units, units.n_strata,
    )  # fmt: skip
    return _unit_sizes(fields, design)


def _unit_sizes(fields: SizeFields | UnitFields, design: Design) -> tuple[Sizes, Numbers]:
    sizes = sizes_from(fields)._replace(n_units=fields.n_units)
    if design.clustered:
        sizes = sizes._replace(effective=(fields.positive_units, fields.negative_units))
    return sizes, design_df(design, fields.n_units, fields.n_strata)


def from_units(fields: UnitFields, design: Design) -> tuple[Numbers, Numbers, Sizes]:
    """Return the variance, its degrees of freedom and the sizes."""
    holding = fields.positive_units, fields.negative_units
    sizes, df = _unit_sizes(fields, design)
    if design.stratified:
        variance = where((holding[0] > 1) & (holding[1] > 1), fields.squares, NAN)
    else:
        whole, positive, negative = cluster_factors(fields.n_units, holding)
        variance = (
            whole * fields.squares
            + positive * fields.positive_squares
            + negative * fields.negative_squares
        )
    return rounded_to_zero(variance), df, sizes


def fused(cohort: Cohort, execution: Execution) -> Moments | Difference:
    """Return the moments of a cohort's AUC, or of the difference of its two.

    Their sizes and degrees of freedom hold for any statistic.
    """
    return (fused_difference if len(cohort.sample.scores) == 2 else fused_moments)(
        cohort, execution
    )
