from collections.abc import Callable, Sequence
from enum import IntEnum
from typing import Any, ClassVar, Never, TypeAlias, TypeVar, final, overload, type_check_only

import numpy as np
from numpy.typing import NDArray

from rankroc._types import Array, Codes, Flags, Floats, Numbers

_T = TypeVar("_T")
_Record = TypeVar("_Record", bound=type)
# The named tuple Sample.
_Sample: TypeAlias = tuple[object, ...]
# A rankroc._kernel.pooled.Block.
_Block: TypeAlias = tuple[object, ...]
# The number of threads, and what to call with the share of the work that is done.
_Team: TypeAlias = tuple[int, Callable[[float], None] | None]
_Fields: TypeAlias = Sequence[Numbers]
_Two: TypeAlias = tuple[Numbers, Numbers]
_Five: TypeAlias = tuple[Numbers, Numbers, Numbers, Numbers, Numbers]
_Pivot: TypeAlias = tuple[Numbers, Numbers, Numbers, Numbers, Numbers, Numbers, Numbers]

# For each named tuple that crosses the boundary, its fields in the order that the kernel uses.
FIELDS: dict[str, tuple[str, ...]]
ANCHOR: float
COMPILER: str
MAX_ROWS: int
PLAIN_AUC_ADDRESS: int
VERSION: str

@type_check_only
class _Enum(IntEnum):  # type: ignore[misc]  # It has no members of its own.
    __pybind11_native_enum__: ClassVar[object]

class NanPolicy(_Enum):
    RAISE = 0
    OMIT = 1
    PROPAGATE = 2

class WeightType(_Enum):
    UNTYPED = 0
    FREQUENCY = 1
    SAMPLING = 2

class Side(_Enum):
    EITHER = 0
    HIGHER = 1
    LOWER = 2

class Keep(_Enum):
    ALL = 0
    BENDS = 1
    NEAR_POSITIVES = 2

class Obstacle(_Enum):
    NONE = 0
    ONE_CLASS = 1
    CONSTANT = 2
    SEPARATED = 3
    NOT_CONVERGED = 4

class FitStatus(_Enum):
    CONVERGED = 0
    SEPARATED = 1
    COLLINEAR = 2
    NOT_CONVERGED = 3
    MISSING_LABEL = 4
    NOT_FINITE = 5

class Cause(_Enum):
    MISSING = 0
    LABELS = 1
    WEIGHTS = 2
    PROBABILITIES = 3

class BadInputError(ValueError):
    cause: Cause

class Statistic:
    def __init__(self, *args: Never, **kwargs: Never) -> None: ...
    @staticmethod
    def auc() -> Statistic: ...
    @staticmethod
    def partial_auc(*, over_tpr: bool, low: float, high: float, standardize: bool) -> Statistic: ...
    @staticmethod
    def average_precision() -> Statistic: ...
    @staticmethod
    def sensitivity_at(specificity: float) -> Statistic: ...
    @staticmethod
    def specificity_at(sensitivity: float) -> Statistic: ...
    @staticmethod
    def call_ratio(
        *,
        numerator: Sequence[float],
        denominator: Sequence[float],
        of_rates: bool,
        of_products: bool = False,
    ) -> Statistic: ...
    @staticmethod
    def binormal_auc() -> Statistic: ...
    @staticmethod
    def likelihood_auc() -> Statistic: ...
    @staticmethod
    def density_auc() -> Statistic: ...
    @staticmethod
    def brier_score() -> Statistic: ...

class Generator:
    def __init__(self, *args: Never, **kwargs: Never) -> None: ...
    @staticmethod
    def normal(
        means: Sequence[float], deviations: Sequence[float], loadings: Sequence[Sequence[float]]
    ) -> Generator: ...
    @staticmethod
    def exponential(means: Sequence[float], loadings: Sequence[Sequence[float]]) -> Generator: ...
    @staticmethod
    def pilot(scores: Floats, weights: Floats, n_negatives: int) -> Generator: ...
    def rated(self, cuts: Sequence[Sequence[float]]) -> Generator: ...
    def clustered(self, correlation: float) -> Generator: ...
    def draw(
        self,
        team: _Team,
        rows: int,
        labels: Array | None,
        prevalence: float,
        clusters: Codes | None,
        class_by_cluster: bool,
        seed: int,
        first: int,
        count: int,
        /,
    ) -> tuple[Array, Floats]: ...

class Criterion:
    @property
    def of_rates(self) -> bool: ...
    def __init__(
        self,
        *,
        false_positive_cost: float,
        miss_cost: float,
        of_rates: bool,
        squared: bool,
        per_true_positive: bool = False,
    ) -> None: ...

class Resampling:
    def __init__(
        self,
        *,
        n_resamples: int,
        stratified: bool | None,
        seed: int,
        units: list[Codes] | None,
        n_units: int,
        strata: Codes | None,
        outcomes: list[tuple[Timeline, list[int], Floats | None, bool]] | None,
    ) -> None: ...

class KeepSubnormals:
    def __init__(self) -> None: ...
    def __enter__(self) -> None: ...
    def __exit__(self, *exception: object) -> None: ...

def instruction_set() -> str: ...
def supported_instruction_sets() -> list[str]: ...
def cap_instruction_set(cap: str, /) -> None: ...
def where(condition: Flags, if_true: Numbers, if_false: Numbers, /) -> Numbers: ...
def sqrt(value: Numbers, /) -> Numbers: ...
def lesser(a: Numbers, b: Numbers, /) -> Numbers: ...
def greater(a: Numbers, b: Numbers, /) -> Numbers: ...
def clip(value: Numbers, low: float, high: float, /) -> Numbers: ...
@overload
def counts(values: Floats, /) -> NDArray[np.int64]: ...
@overload
def counts(values: Numbers, /) -> int | NDArray[np.int64]: ...
def record(kind: _Record, /) -> _Record: ...
def map_fields(record: _T, kind: type, change: Callable[[Any], object], /) -> _T: ...
def plain_rows(*arrays: object) -> int: ...
def plain_list(items: object, /) -> Array | None: ...
def small_auc(
    labels: object,
    scores: object,
    direction: object,
    nan_policy: object,
    weights: object,
    /,
    *unset: object,
) -> float | None: ...
def arrow_text_codes(capsule: object, threads: int, /) -> tuple[Array, list[str]]: ...
def list_text_codes(items: list[object], threads: int, /) -> tuple[Array, list[str]] | None: ...
def fixed_width_codes(array: Array, threads: int, /) -> tuple[Array, list[bytes]]: ...
def unit_codes(keys: Array, /) -> tuple[Codes, int]: ...
def points_at(
    points: Array, along_positives: bool, rates: list[float], /
) -> list[tuple[float, int, bool]]: ...
def rates_at(
    sample: _Sample, team: _Team, along_positives: bool, rates: Floats, /
) -> tuple[Floats, int]: ...
def best_points(points: Array, criterion: Criterion, /) -> list[int]: ...

# Each of these returns its result, and how many vectors lack a class.
def measure(sample: _Sample, team: _Team, statistic: Statistic, /) -> tuple[_Fields, int]: ...
def aucs_by_key(
    sample: _Sample,
    team: _Team,
    keys: Array,
    missing: Array | None,
    variances: bool,
    clusters: Codes | None,
    with_influences: bool,
    /,
) -> tuple[tuple[Floats, Codes, Floats | None, int], int]: ...
def delong(sample: _Sample, team: _Team, /) -> tuple[_Fields, int]: ...
def delong_with_ties(sample: _Sample, team: _Team, /) -> tuple[_Fields, int]: ...
def paired_delong(sample: _Sample, team: _Team, /) -> tuple[_Fields, int]: ...
def unit_squares(
    sample: _Sample, team: _Team, of_row: Codes, count: int, strata: Codes | None, /
) -> tuple[_Fields, int]: ...
def design_sizes(
    sample: _Sample, team: _Team, of_row: Codes | None, count: int, strata: Codes | None, /
) -> tuple[_Fields, int]: ...
def cautious_sizes(
    sample: _Sample, team: _Team, of_row: Codes | None, count: int, /
) -> tuple[_Fields, int]: ...
def influences(
    sample: _Sample, team: _Team, rows: Codes, best_point: bool, /
) -> tuple[tuple[_Fields, Floats], int]: ...
def tie_table(sample: _Sample, team: _Team, /) -> tuple[Sequence[Array | float], int]: ...
def curve_points(
    sample: _Sample, team: _Team, keep: Keep, /
) -> tuple[Sequence[Array | int], int]: ...
def components(sample: _Sample, team: _Team, /) -> tuple[Floats, int]: ...

@final
class Inbox:
    def __init__(self, *args: Never, **kwargs: Never) -> None: ...
    def add(self, y_true: object, y_score: object, /) -> bool: ...
    def close(self) -> None: ...
    def rows(self) -> tuple[Array, Array, int, bool] | None: ...

def inbox() -> Inbox: ...
def kept_rows(
    sample: _Sample, team: _Team, dtype: np.dtype[Any], /
) -> tuple[tuple[Any, ...], int]: ...
def tally(sample: _Sample, team: _Team, /) -> tuple[tuple[Codes, Array, Floats], int]: ...
def smooth(sample: _Sample, team: _Team, statistic: Statistic, /) -> tuple[_Fields, int]: ...
def bootstrap(
    sample: _Sample,
    team: _Team,
    others: Sequence[_Sample],
    plan: Resampling,
    statistic: Statistic,
    tails: list[float],
    bca: bool,
    replicates: Floats | None,
    /,
) -> tuple[_Fields, int]: ...
def joint_bootstrap(
    sample: _Sample,
    team: _Team,
    others: Sequence[_Sample],
    plan: Resampling,
    statistic: Statistic,
    /,
) -> tuple[tuple[Floats, Floats, bool], int]: ...
def row_weights(
    sample: _Sample, team: _Team, plan: Resampling, first: int, count: int, /
) -> tuple[Floats, int]: ...
def band(
    sample: _Sample,
    team: _Team,
    others: Sequence[_Sample],
    plan: Resampling,
    fprs: list[float],
    tail: float,
    simultaneous: bool,
    /,
) -> tuple[tuple[Floats, bool], int]: ...
def choices(
    sample: _Sample,
    team: _Team,
    others: Sequence[_Sample],
    plan: Resampling,
    criterion: Criterion,
    out_of_bag: bool,
    /,
) -> tuple[tuple[Floats, bool], int]: ...
def sectors(
    sample: _Sample, team: _Team, others: Sequence[_Sample], plan: Resampling, /
) -> tuple[tuple[Floats, Floats, bool], int]: ...
def venkatraman(
    sample: _Sample, team: _Team, others: Sequence[_Sample], plan: Resampling, /
) -> tuple[_Fields, int]: ...
def risk_spread(sample: _Sample, team: _Team, /) -> tuple[_Fields, int]: ...
def calibration(
    sample: _Sample,
    team: _Team,
    n_bins: int,
    cuts: list[float] | None,
    smooth: bool,
    subjects: Floats | None,
    /,
) -> tuple[tuple[_Fields, Floats, _Fields | None], int]: ...
def call_squares(
    team: _Team, block: _Block, groups: Codes, counts: Codes, amounts: Floats, of_rates: bool, /
) -> Floats: ...
def calibration_squares(
    team: _Team,
    block: _Block,
    risks: Floats,
    estimates: Floats,
    bins: Floats,
    splines: Floats | None,
    /,
) -> Floats: ...
def spread_squares(team: _Team, block: _Block, risks: Floats, /) -> Floats: ...
def spline_band(
    team: _Team,
    knots: Floats,
    coefficients: Floats,
    ranges: Floats,
    covariances: Floats,
    quantiles: Floats | float,
    risks: Floats | None,
    /,
) -> Floats: ...
def logistic(
    sample: _Sample, team: _Team, predictors: list[Array], /
) -> tuple[tuple[Floats, Array], int]: ...
def logistic_risks(
    team: _Team, coefficients: Floats, predictors: list[Array], rows: int, /
) -> Floats | None: ...

class MaxT:
    def __init__(
        self, first_class: int, n_classes: int, side: Side, n_resamples: int, seed: int, /
    ) -> None: ...
    def pvalues(self, team: _Team, /) -> Floats: ...

def by_columns(
    team: _Team, by_rows: tuple[Array, Array, Array], rows: int, columns: int, /
) -> tuple[Array, Array, Array]: ...
def screen(
    sample: _Sample,
    team: _Team,
    codes: Codes,
    n_classes: int,
    sparse: tuple[Array, Array, Array] | None,
    statistic: Statistic,
    side: Side,
    first_class: int,
    against_reference: bool,
    plan: tuple[int, int, int] | None,
    max_t: MaxT | None,
    /,
) -> tuple[tuple[Floats, Floats | None], int]: ...
def class_sums(
    sample: _Sample,
    team: _Team,
    codes: Codes,
    n_classes: int,
    sparse: tuple[Array, Array, Array] | None,
    weights: Floats | None,
    logarithm: tuple[float, bool] | None,
    /,
) -> tuple[tuple[Floats, Floats], int]: ...

@final
class Timeline:
    def __init__(self, *args: Never, **kwargs: Never) -> None: ...
    @property
    def times(self) -> int: ...
    @property
    def order(self) -> Codes: ...
    @property
    def time_of_row(self) -> Codes: ...
    @property
    def status_of_row(self) -> Array: ...
    def reaches(self, times: Array, horizons: Array, /) -> tuple[int, ...]: ...

def timeline(team: _Team, times: Array, events: Array, /) -> Timeline: ...
def at_horizons(
    team: _Team,
    timeline: Timeline,
    reaches: Sequence[int],
    counted: Floats | None,
    frequencies: bool,
    /,
) -> tuple[Array, Floats, Floats]: ...
def horizon_aucs(
    sample: _Sample, team: _Team, timeline: Timeline, reaches: Sequence[int], variances: bool, /
) -> tuple[Floats, int]: ...
def horizon_means(
    team: _Team,
    timeline: Timeline,
    reaches: Sequence[int],
    counted: Floats | None,
    frequencies: bool,
    values: Floats,
    /,
) -> Floats: ...
def add_censoring_term(
    team: _Team, timeline: Timeline, reach: int, counted: Floats | None, influences: Floats, /
) -> None: ...
def timeline_by_group(team: _Team, timeline: Timeline, groups: Codes, /) -> Timeline: ...
def concordance(
    sample: _Sample, team: _Team, timeline: Timeline, uno: bool, /
) -> tuple[_Fields, int]: ...
def pair_sums(
    sample: _Sample, team: _Team, timeline: Timeline, uno: bool, /
) -> tuple[tuple[_Fields, Array], int]: ...
def concordance_replicates(
    sample: _Sample,
    team: _Team,
    others: Sequence[_Sample],
    plan: Resampling,
    timelines: list[Timeline],
    uno: bool,
    bca: bool,
    /,
) -> tuple[tuple[Floats, Floats, float], int]: ...
def replicate_limits(
    team: _Team, replicates: Floats, estimate: float, tail: float, acceleration: float | None, /
) -> tuple[float, float, float, float]: ...
def concordance_moments(
    sample: _Sample,
    team: _Team,
    timeline: Timeline,
    uno: bool,
    of_row: Codes | None,
    count: int,
    strata: Codes | None,
    /,
) -> tuple[_Fields, int]: ...
def concordance_influences(
    sample: _Sample, team: _Team, timeline: Timeline, uno: bool, rows: Codes, /
) -> tuple[tuple[_Fields, Floats], int]: ...
def cautious_roles(
    sample: _Sample, team: _Team, timeline: Timeline, uno: bool, of_row: Codes | None, count: int, /
) -> tuple[_Fields, int]: ...

# The formulas of cpp/kernel/inference. A struct is passed, and returned, as its fields in order.
def student_tails(t: Numbers, df: Numbers, /) -> Numbers: ...
def student_cdf(t: Numbers, df: Numbers, /) -> Numbers: ...
def student_quantile(tail: float, z: float, df: Numbers, /) -> Numbers: ...
def student_quantiles(tail: float, z: float, dfs: Floats, /) -> Floats: ...
def satterthwaite(v1: Numbers, df1: Numbers, v2: Numbers, df2: Numbers, /) -> Numbers: ...
def lost_to_weights(kish: Numbers, rows: Numbers, /) -> Numbers: ...
def wilson_limits(share: Numbers, k: Numbers, /) -> _Two: ...
def shrunken_ratio(*share: Numbers) -> Numbers: ...
def shrunken_statistic(*share_and_null: Numbers) -> Numbers: ...
def shrunken_limits(*share_and_critical: Numbers) -> _Two: ...
def shrunken_half_widths(*share: Numbers) -> _Two: ...
def mover_distance(x: Numbers, y: Numbers, correlation: Numbers, /) -> Numbers: ...
def least_distance(span: float, m: Numbers, n: Numbers, /) -> Numbers: ...
def slope_to_keep(distance: Numbers, variance: Numbers, /) -> Numbers: ...
def side_through(distance: Numbers, variance: Numbers, /) -> _Two: ...
def paired_slopes(*aucs: Numbers) -> _Two: ...
def paired_pivot(*numbers: Numbers) -> _Pivot: ...
def mover_pivot(*numbers: Numbers | Flags) -> _Pivot: ...
def pivot_statistic(*pivot_and_value: Numbers) -> Numbers: ...
def pivot_limits(*pivot_and_critical: Numbers) -> _Two: ...
def linearised_ratio(*numbers: Numbers) -> _Five: ...
def linearised_odds_ratio(*numbers: Numbers) -> _Five: ...
def quotient_limits(*numbers: Numbers) -> _Two: ...
def odds_ratio_limits(*numbers: Numbers) -> _Two: ...
def performance(
    studies: int,
    estimates: Floats | None,
    standard_errors: Floats | None,
    lows: Floats | None,
    highs: Floats | None,
    pvalues: Floats | None,
    true_value: float,
    alpha: float,
    /,
) -> tuple[tuple[tuple[int, float, float], ...], int, int, int]: ...
