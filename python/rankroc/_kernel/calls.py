"""One typed call for each function of the kernel. Later layers reach it only through these."""

import math
from typing import NamedTuple

import numpy as np

from rankroc import _core
from rankroc._inputs.censoring import Censoring, HorizonSizes
from rankroc._inputs.keys import sortable
from rankroc._inputs.samples import Sample
from rankroc._kernel.execution import ALONE, Execution, Team, run, team_for
from rankroc._kernel.fields import (
    BandFields,
    BestPointFields,
    BootstrapFields,
    CalibrationFields,
    CautiousFields,
    Choices,
    CurvePoints,
    DeLongFields,
    GroupFields,
    Influences,
    JointReplicates,
    KeptRows,
    PairedFields,
    PermutationFields,
    PointsAt,
    RatesAt,
    RiskBins,
    RiskSpreadFields,
    Sectors,
    SizeFields,
    SmoothFields,
    SplineFit,
    TieSums,
    TieTable,
    UnitFields,
)
from rankroc._kernel.resampling import (
    Draws,
    band,
    bootstrap,
    choices,
    each_replicate,
    joint_bootstrap,
    row_weights,
    sectors,
    venkatraman,
)
from rankroc._types import Array, Codes, Floats, Numbers

__all__ = [
    "BandFields",
    "BestPointFields",
    "BootstrapFields",
    "CalibrationFields",
    "Choices",
    "CurvePoints",
    "DeLongFields",
    "Draws",
    "GroupFields",
    "HorizonSizes",
    "Influences",
    "JointReplicates",
    "KeptRows",
    "PairedFields",
    "PermutationFields",
    "PointsAt",
    "RatesAt",
    "RiskBins",
    "RiskSpreadFields",
    "Sectors",
    "SmoothFields",
    "SplineFit",
    "TieSums",
    "TieTable",
    "UnitFields",
    "Units",
    "aucs_by_key",
    "band",
    "best_points",
    "bootstrap",
    "calibration",
    "choices",
    "components",
    "curve_points",
    "delong",
    "delong_with_ties",
    "each_replicate",
    "influences",
    "joint_bootstrap",
    "kept_rows",
    "measure",
    "measure_or_nan",
    "paired_delong",
    "points_at",
    "rates_at",
    "risk_spread",
    "row_weights",
    "sectors",
    "smooth",
    "tally",
    "tie_table",
    "unit_codes",
    "unit_squares",
    "venkatraman",
]

N_DELONG = len(DeLongFields._fields)


@_core.record
class Units(NamedTuple):
    """What is independent, if the rows are not."""

    of_row: Codes
    count: int  # type: ignore[assignment]  # It hides tuple.count.
    strata: Codes | None = None  # Each unit's survey stratum. A stratum has two units or more.


def measure(sample: Sample, statistic: _core.Statistic, execution: Execution) -> Numbers:
    """Evaluate a statistic on each vector."""
    return run(_core.measure, sample, execution, statistic)[0]


def measure_or_nan(sample: Sample, statistic: _core.Statistic, execution: Execution) -> Numbers:
    """As `measure`, but a vector that lacks a class gives NaN with no error or warning."""
    return run(_core.measure, sample, execution, statistic, lenient=True)[0]


def aucs_by_key(
    sample: Sample,
    keys: Array,
    missing: Array | None,
    execution: Execution,
    variances: bool = False,
    clusters: Codes | None = None,
    with_influences: bool = False,
) -> tuple[GroupFields, Codes, Floats | None, int]:
    """Estimate each vector's AUC in the rows of each native key, without those that are `missing`.

    Also return a row with each key, each row's influence on its group's AUC if that is asked for,
    and how many of the AUCs lack a class.
    """
    arguments = (sortable(keys), missing, variances, clusters, with_influences)
    table, examples, influences, n_one_class = run(
        _core.aucs_by_key, sample, execution, *arguments, lenient=True
    )
    given = table.reshape(len(table), math.prod(sample.shape), table.shape[-1])
    fields: list[Floats | None] = [None] * len(GroupFields._fields)
    for k in range(len(given)):  # Faster than iterating over the array.
        fields[k] = given[k]
    return GroupFields._make(fields), examples, influences, n_one_class


def delong(sample: Sample, execution: Execution) -> DeLongFields:
    """Estimate each AUC and its variance, for independent rows."""
    return sample.summed or DeLongFields(*run(_core.delong, sample, execution))


def delong_with_ties(sample: Sample, execution: Execution) -> tuple[DeLongFields, TieSums]:
    """As `delong`, with the sums that turn its variance into Hanley and McNeil's or Bamber's."""
    fields = run(_core.delong_with_ties, sample, execution)
    return DeLongFields(*fields[:N_DELONG]), TieSums._make(fields[N_DELONG:])


def paired_delong(sample: Sample, execution: Execution) -> PairedFields:
    """Estimate the difference of two AUCs and its variance, for independent rows."""
    return PairedFields(*run(_core.paired_delong, sample, execution))


def unit_codes(keys: Array) -> tuple[Codes, int]:
    """Return codes from 0 for native keys, in ascending order, and how many there are."""
    return _core.unit_codes(sortable(keys))


def unit_squares(sample: Sample, units: Units, execution: Execution) -> UnitFields:
    """Sum by unit the influences on the AUC of one marker, or on the difference of two."""
    arguments = (units.of_row, units.count, units.strata)
    return UnitFields(*run(_core.unit_squares, sample, execution, *arguments))


def design_sizes(sample: Sample, units: Units | None, execution: Execution) -> SizeFields:
    """Count each vector's subjects and units, without sorting its scores."""
    arguments = (None, 0, None) if units is None else (units.of_row, units.count, units.strata)
    return SizeFields(*run(_core.design_sizes, sample, execution, *arguments))


def cautious_sizes(sample: Sample, clusters: Units | None, execution: Execution) -> CautiousFields:
    """Size each class by its weights and clusters. A vector that lacks a class gives NaN."""
    arguments = (None, 0) if clusters is None else (clusters.of_row, clusters.count)
    return CautiousFields(*run(_core.cautious_sizes, sample, execution, *arguments, lenient=True))


def influences(
    sample: Sample, rows: Codes, execution: Execution, best_point: bool = False
) -> Influences:
    """Return the influence of each of `rows` on each AUC. An unusable vector has NaN."""
    fields, values = run(_core.influences, sample, execution, rows, best_point)
    best = BestPointFields._make(fields[N_DELONG:]) if best_point else None
    return Influences(DeLongFields(*fields[:N_DELONG]), values, best)


def horizon_aucs(sample: Sample, execution: Execution) -> Floats:
    """Estimate the AUCs of a censored outcome, with one sort of the scores for all its horizons.

    The first axis has the numbers of omitted rows, then the AUC of each marker and any difference,
    then the variances of those for independent rows. The others are the batch's.
    """
    return run(_horizon_aucs, sample, execution, True)


def bare_horizon_aucs(sample: Sample, execution: Execution) -> tuple[Numbers, int]:
    """As `horizon_aucs` with no variances, and no need of W. Also count those that lack a class."""

    def counting(sample: Sample, team: Team) -> tuple[tuple[Floats, int], int]:
        return _horizon_aucs(sample, team, False), 0

    table, one_class = run(counting, sample, execution)
    return table[1] if sample.shape else table.item(1), one_class


def _horizon_aucs(sample: Sample, team: Team, variances: bool) -> tuple[Floats, int]:
    shape, rows, scores, higher, nan_policy, names, _, _, _, mask, *_ = sample
    assert sample.censoring is not None
    outcome, weights, weight_type, _, _ = sample.censoring
    several, labels = sample.censoring.has_several_horizons, np.zeros(rows, bool)
    own = Sample(
        shape[several:], rows, scores, higher, nan_policy, names, labels, weights,
        None, mask, None, None, weight_type,
    )  # fmt: skip
    table, one_class = _core.horizon_aucs(own, team, outcome._timeline, outcome._reaches, variances)
    return table if several else table[:, 0], one_class


def add_censoring_term(censoring: Censoring, influences: Floats, execution: Execution) -> None:
    """Add the term for G, at one horizon, to some vectors of influences that have every row."""
    outcome, team = censoring.outcome, team_for(influences.size, execution)
    (reach,) = outcome._reaches
    _core.add_censoring_term(team, outcome._timeline, reach, censoring.counted, influences)


def horizon_means(censoring: Censoring, values: Floats, execution: Execution) -> Floats:
    """Return each vector's mean under W, then its variance for independent rows with divisor n.

    The vectors share their subjects, and any several horizons are their first axis.
    """
    outcome, _, weight_type, counted, _ = censoring
    team, frequencies = team_for(values.size, execution), weight_type == _core.WeightType.FREQUENCY
    return _core.horizon_means(
        team, outcome._timeline, outcome._reaches, counted, frequencies, values
    )


def tie_table(sample: Sample, execution: Execution) -> TieTable:
    """Sort one vector."""
    return TieTable._make(run(_core.tie_table, sample, execution))


def components(sample: Sample, execution: Execution) -> Floats:
    """Return DeLong's component of each row of one vector, and NaN for an omitted row."""
    return run(_core.components, sample, execution)


def curve_points(sample: Sample, keep: _core.Keep, execution: Execution) -> CurvePoints:
    """Walk one vector's curve, which may lack a class.

    Beside the first two points and the last, BENDS keeps those whose steps before and after differ,
    and NEAR_POSITIVES those with a positive in either step.
    """
    return CurvePoints._make(run(_core.curve_points, sample, execution, keep, lenient=True))


def kept_rows(sample: Sample, execution: Execution) -> KeptRows:
    """Check one vector, which may lack a class, and copy the rows that count."""
    dtype = sample.scores[0].dtype  # type: ignore[union-attr]
    return KeptRows(*run(_core.kept_rows, sample, execution, dtype))


def tally(sample: Sample, execution: Execution) -> tuple[Codes, Array, Floats]:
    """Return, for each distinct score and class, a row with the score, the class and its weight."""
    return run(_core.tally, sample, execution, lenient=True)


def points_at(points: Array, along_positives: bool, rates: list[float]) -> PointsAt:
    """Find where a tie table's curve has each true, or else false, positive rate."""
    other_rate, attained, exact = (
        np.array(_core.points_at(points, along_positives, rates)).reshape(-1, 3).T
    )
    return PointsAt(other_rate, attained.astype(np.intp), exact == 1)


def rates_at(sample: Sample, along_positives: bool, rates: Floats, execution: Execution) -> RatesAt:
    """As `points_at`, from scores. The last axes of `rates` are those of the batch."""
    count = math.prod(rates.shape[: rates.ndim - len(sample.shape)])
    by_vector = np.ascontiguousarray(rates.reshape(count, math.prod(sample.shape)).T)
    table = run(_core.rates_at, sample, execution, along_positives, by_vector)
    return RatesAt._make(table.swapaxes(1, 2).reshape(len(table), *rates.shape))


def best_points(points: Array, criterion: _core.Criterion) -> list[int]:
    """Find the points of least loss on a tie table's curve."""
    return _core.best_points(points, criterion)


def smooth(sample: Sample, statistic: _core.Statistic, execution: Execution) -> SmoothFields:
    """Fit to one vector the smooth curve whose area is `statistic`."""
    return SmoothFields._make(run(_core.smooth, sample, execution, statistic))


def risk_spread(sample: Sample, execution: Execution) -> RiskSpreadFields:
    """Measure how widely each vector of risks spreads."""
    return RiskSpreadFields._make(run(_core.risk_spread, sample, execution))


def calibration(
    sample: Sample,
    n_bins: int,
    cuts: list[float] | None,
    smooth: bool,
    subjects: Floats | None,
    execution: Execution,
) -> tuple[CalibrationFields, RiskBins, SplineFit | None]:
    """Check each vector of risks against the outcomes. If `smooth`, fit a spline to them too.

    Where the weights hide how many subjects there are, `subjects` says so: (vectors, 2, 2), for all
    rows and for those whose risk is not 0 or 1, by class.
    """
    fields, bins, spline = run(_core.calibration, sample, execution, n_bins, cuts, smooth, subjects)
    return (
        CalibrationFields._make(fields),
        RiskBins._make(bins.transpose(-1, *range(bins.ndim - 1))),
        None if spline is None else SplineFit._make(spline),
    )


def spline_band(
    knots: Floats,
    coefficients: Floats,
    ranges: Floats,
    covariances: Floats,
    quantiles: Numbers,
    risks: Floats | None = None,
) -> Floats:
    """Return some risks, by default across each range, then the curves and their two limits.

    Each point takes the largest variance that any of its `covariances` (..., count, 5, 5) gives.
    """
    return _core.spline_band(ALONE, knots, coefficients, ranges, covariances, quantiles, risks)
