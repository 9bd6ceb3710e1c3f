"""What the kernel returns. A test holds the fields equal to those in `_core.FIELDS`."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rankroc import _core
from rankroc._types import Array, Codes, Flags, Floats, Numbers


@_core.record
class DeLongFields(NamedTuple):
    """An AUC, what each class adds to its variance, and Kish's effective sizes."""

    n_positives: Numbers
    n_negatives: Numbers
    n_omitted: Numbers
    auc: Numbers
    positive_variance: Numbers
    negative_variance: Numbers
    null_variance: Numbers  # Under exchangeable labels, corrected for ties.
    effective_positives: Numbers
    effective_negatives: Numbers


class TieSums(NamedTuple):
    """Sums over the tie groups, each with a positives and b negatives."""

    pairs: Numbers  # a * b
    by_positives: Numbers  # a^2 * b
    by_negatives: Numbers  # a * b^2


@_core.record
class PairedFields(NamedTuple):
    """Two AUCs on the same subjects, and what each class adds to the variance of their gap."""

    n_positives: Numbers
    n_negatives: Numbers
    n_omitted: Numbers
    auc_a: Numbers
    auc_b: Numbers
    difference: Numbers
    positive_variance: Numbers
    negative_variance: Numbers
    effective_positives: Numbers
    effective_negatives: Numbers


@_core.record
class UnitFields(NamedTuple):
    """Sums over units of T^2, where T is the total of a unit's influences.

    With two markers, the influences are those of the difference. With strata, `squares` is the sum
    over strata of K / (K - 1) * sum (T - mean T)^2, over all K units of the stratum. The counts
    are of the units and strata that have a row in use.
    """

    n_positives: Numbers
    n_negatives: Numbers
    n_omitted: Numbers
    auc_a: Numbers
    auc_b: Numbers  # NaN with one marker, as is the difference.
    difference: Numbers
    squares: Numbers
    positive_squares: Numbers  # T takes only the rows of one class.
    negative_squares: Numbers
    n_units: Numbers
    positive_units: Numbers
    negative_units: Numbers
    n_strata: Numbers  # 1 without strata.
    effective_positives: Numbers
    effective_negatives: Numbers


@_core.record
class SizeFields(NamedTuple):
    """The sizes of `UnitFields` alone. Without units, their counts are 0."""

    n_positives: Numbers
    n_negatives: Numbers
    n_omitted: Numbers
    effective_positives: Numbers  # NaN for an unusable vector, as are the fields below.
    effective_negatives: Numbers
    n_units: Numbers
    positive_units: Numbers
    negative_units: Numbers
    n_strata: Numbers


@_core.record
class ConcordanceFields(NamedTuple):
    """One concordance or two, with sums of squares as in `UnitFields`."""

    n_positives: Numbers
    n_negatives: Numbers
    n_omitted: Numbers
    # Kish's sizes of the rows that lead pairs and of those that trail, by their shares.
    effective_positives: Numbers
    effective_negatives: Numbers
    n_units: Numbers
    n_strata: Numbers
    estimate_a: Numbers
    squares_a: Numbers
    estimate_b: Numbers
    squares_b: Numbers
    squares_of_gaps: Numbers


@_core.record
class CautiousFields(NamedTuple):
    """How many independent subjects each class is worth."""

    n_positives: Numbers
    n_negatives: Numbers
    n_omitted: Numbers
    positives: Numbers  # The total weight over one heavy weight, and at most two for each cluster.
    negatives: Numbers
    kish_positives: Numbers  # From the weights of the clusters, or else of the rows.
    kish_negatives: Numbers


class BestPointFields(NamedTuple):
    """The most accurate point of a curve."""

    accuracy: Numbers
    fpr: Numbers
    tpr: Numbers
    row: Numbers  # One whose score is the threshold, or -1 for the origin.


class Influences(NamedTuple):
    """From one sort: an AUC, the influences of chosen rows, and perhaps the best point."""

    fields: DeLongFields
    values: Floats  # (*shape, rows): (w_i / W_class) * (component_i - auc), or 0 if omitted.
    best: BestPointFields | None


class GroupFields(NamedTuple):
    """Arrays with a row for each model, and a column for each distinct key in ascending order.

    A call gives only the leading fields that it has use for, and the rest are None. The later ones
    are as in `DeLongFields`, `CautiousFields` and `UnitFields`.
    """

    n_positives: Floats
    n_negatives: Floats
    n_omitted: Floats
    auc: Floats
    positive_weight: Floats  # From here on, with weights or variances.
    negative_weight: Floats
    positive_variance: Floats  # With variances.
    negative_variance: Floats
    corrected_variance: Floats  # Bamber's, or under a design one corrected for heavy units.
    effective_positives: Floats  # With sampling weights, clusters or influences too.
    effective_negatives: Floats
    cautious_positives: Floats
    cautious_negatives: Floats
    kish_positives: Floats
    kish_negatives: Floats
    squares: Floats  # With clusters.
    positive_squares: Floats
    negative_squares: Floats
    n_units: Floats
    positive_units: Floats
    negative_units: Floats


@_core.record
class TieTable(NamedTuple):
    """One vector, sorted into groups of equal scores."""

    classes: Array  # Each row's label: 0, 1, or 2 if it is missing.
    used: Array
    groups: Codes  # Each row's tie group.
    points: Array  # (groups + 1, 2): the negatives and positives before each group.
    examples: Codes  # A row of each group.
    n_omitted: int
    auc: float


class CurvePoints(NamedTuple):
    """The amounts called positive, from the origin on, and a row with each later point's score."""

    negatives: Floats
    positives: Floats
    examples: Array
    n_omitted: int


@_core.record
class KeptRows(NamedTuple):
    """Copies of the rows that count, and the first row with each label, or -1."""

    positive: Array
    scores: Array
    weights: Floats | None
    n_positives: int
    n_omitted: int
    total_weight: float
    negative_row: int
    positive_row: int


class PointsAt(NamedTuple):
    """Where a curve has each of some rates."""

    other_rate: Floats  # Interpolated, unless `exact`.
    attained: NDArray[np.intp]  # The best point that is at least as good as the rate.
    exact: NDArray[np.bool_]


class RatesAt(NamedTuple):
    """Where each vector's curve has some rates of one class."""

    other_rate: Floats
    # What interpolating in a tie group takes off rate * (1 - rate), for this class and the other.
    own_relief: Floats
    other_relief: Floats


class SmoothFields(NamedTuple):
    """A smooth curve. What the chosen fit does not give is NaN, or empty."""

    a: float
    b: float
    variance_a: float
    variance_b: float
    covariance: float
    log_likelihood: float
    pearson: float
    cuts: Floats
    bandwidth: float
    density_auc: float
    points: Floats  # (points, 2): the negatives and positives under the densities.


@_core.record
class BootstrapFields(NamedTuple):
    """With two markers, the standard error and the limits are the difference's."""

    n_positives: Numbers
    n_negatives: Numbers
    n_omitted: Numbers
    estimate_a: Numbers
    estimate_b: Numbers
    difference: Numbers
    standard_error: Numbers
    low: Numbers
    high: Numbers
    n_undefined: Numbers  # How many replicates are NaN.
    single_unit: Flags  # A class lies in one unit, or is one subject, and so cannot vary.
    standard_error_a: Numbers  # Of each of two markers.
    standard_error_b: Numbers


class JointReplicates(NamedTuple):
    """The replicates of k markers, which share their draws."""

    estimates: Floats  # (k,)
    replicates: Floats  # (k, n_resamples)
    single_unit: bool


class BandFields(NamedTuple):
    """The sensitivity at each false positive rate, with its limits."""

    tpr: Floats
    low: Floats
    high: Floats
    standard_error: Floats
    single_unit: bool


class Choices(NamedTuple):
    """The threshold that each replicate chooses. Empty if the sample is not usable."""

    point: Floats  # Of the original curve.
    fpr: Floats  # In the replicate, as is the TPR.
    tpr: Floats
    negatives_left_out: Floats  # The amount that was not drawn.
    positives_left_out: Floats
    negatives_called: Floats  # How much of that the threshold calls positive.
    positives_called: Floats
    single_unit: bool


class Sectors(NamedTuple):
    """The areas between rays from (1, 0) to a curve."""

    rays: Floats  # (2, sectors + 1): their lengths, for each marker.
    areas: Floats  # (n_resamples, sectors): the first marker's, minus any second's.
    single_unit: bool


class PermutationFields(NamedTuple):
    """Venkatraman's test of two whole curves."""

    n_positives: Numbers
    n_negatives: Numbers
    n_omitted: Numbers
    auc_a: Numbers
    auc_b: Numbers
    statistic: Numbers
    pvalue: Numbers
    single_unit: Flags


class RiskSpreadFields(NamedTuple):
    """Wu and Lee's measures."""

    n_positives: Numbers
    n_negatives: Numbers
    n_omitted: Numbers
    gini: Numbers
    pietra: Numbers
    scaled_brier: Numbers


@_core.record
class CalibrationFields(NamedTuple):
    """Cox's regressions, and sums that need no fit. NaN where no row is judged."""

    n_positives: Numbers
    n_negatives: Numbers
    n_omitted: Numbers
    obstacle: Numbers  # The value of an Obstacle.
    expected: Numbers
    brier: Numbers
    brier_excess: Numbers  # The numerator of Spiegelhalter's z.
    excess_variance: Numbers
    shift: Numbers  # The intercept at slope 1.
    shift_variance: Numbers
    intercept: Numbers
    slope: Numbers
    intercept_variance: Numbers
    slope_variance: Numbers
    joint_wald: Numbers
    given_deviance: Numbers
    shifted_deviance: Numbers
    fitted_deviance: Numbers
    certain_positives: Numbers  # With a risk of exactly 0 or 1.
    certain_negatives: Numbers
    certain_failed: Numbers
    observed: Numbers  # The positives' weight. Sampling weights are scaled to a mean of 1.
    squared_risks: Numbers
    fourth_power_errors: Numbers


class RiskBins(NamedTuple):
    """Bins of ascending risk along the last axis. Any may be empty."""

    size: Floats  # In subjects. The next three are sums of weights.
    weight: Floats
    positives: Floats
    expected: Floats
    largest: Floats


class ScreenFields(NamedTuple):
    """Each has the shape (classes, features)."""

    n_positives: Floats
    n_negatives: Floats
    auc: Floats
    variance: Floats
    null_variance: Floats
    score: Floats
    top_shares: Floats | None


class SplineFit(NamedTuple):
    """The smooth calibration curve of each vector. Terms that a spline lacks have zeros."""

    knots: Floats  # (..., 5)
    coefficients: Floats  # (..., 5)
    inverse_information: Floats  # (..., 1, 5, 5)
    range: Floats  # (..., 2): the lowest and the highest risk in the fit.
    ici: Numbers
    e50: Numbers
    e90: Numbers
    largest: Numbers  # Of all the risks.
    histogram: Floats  # (..., class, bar)


class UnitCounts(NamedTuple):
    """How many are in use. Without clusters, a row counts as often as its frequency."""

    units: Numbers
    positive_units: Numbers
    negative_units: Numbers
    strata: Numbers


class CalibrationSquares(NamedTuple):
    """From `shift` on, sums of the squared totals of influences, or of their products."""

    mean_risk: Numbers  # Censored rows count too.
    # The level is the fitted log odds at this centre, and has this information.
    centre: Numbers
    information: Numbers
    shift: Numbers
    intercept: Numbers
    ratio: Numbers
    prevalence: Numbers
    brier: Numbers
    spiegelhalter: Numbers  # Over that of independent rows.
    # In the model's standard errors.
    level: Numbers
    slope: Numbers
    level_and_slope: Numbers
