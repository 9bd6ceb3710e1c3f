"""Harrell's, Uno's and Wolbers' C: the statistic, its influences and its fused moments."""

from dataclasses import KW_ONLY, dataclass, field

import numpy as np

from rankroc._design.cohorts import Cohort
from rankroc._design.covariance import Influence, design_df, pooled_factor
from rankroc._design.design import Design
from rankroc._design.moments import Difference, Moments, Sizes, gap_between, rounded_to_zero
from rankroc._design.rows import RowsByClass
from rankroc._inputs.options import choice
from rankroc._inputs.ordering import OrderedOutcome, read_outcome
from rankroc._inputs.samples import Sample
from rankroc._inputs.survival import COMPETING, Survival
from rankroc._kernel import pairs
from rankroc._kernel.execution import Execution
from rankroc._kernel.fields import ConcordanceFields
from rankroc._scalars import NAN, where
from rankroc._statistics.definitions import WHOLE_AUC, Statistic
from rankroc._types import Data, Flags, Numbers

NAMES = {"harrell": "Harrell's C", "uno": "Uno's C"}


@dataclass(frozen=True, eq=False)
class Concordance(Statistic):
    """The share of comparable pairs that the scores put in order, as `concordance` gives it.

    It is for `auc_interval`, `auc_test`, `auc_difference`, and `compare_all` of scores, with a
    `Survival` or ordered grades as `y_true`. The variance is the infinitesimal jackknife's, times
    n / (n - 1), and for Uno's C it includes the estimation of the weights. With two grades and no
    groups the statistic is the AUC, and the result is that of `AUC()`. A bootstrap draws from all
    rows, estimates Uno's weights anew, and leaves out any replicate with no comparable pair.

    Parameters
    ----------
    method, groups
        As for `concordance`.

    Examples
    --------
    >>> import rankroc
    >>> outcome = rankroc.Survival([2, 3, 5, 6, 8, 9, 11, 12], [1, 1, 0, 1, 1, 0, 1, 0])
    >>> risk = [9, 6, 7, 8, 3, 4, 2, 1]
    >>> result = rankroc.auc_interval(outcome, risk, statistic=rankroc.Concordance())
    >>> round(result.estimate, 3), round(result.standard_error, 3)
    (0.857, 0.099)
    """

    method: str = "harrell"
    _: KW_ONLY
    groups: Data | None = field(default=None, repr=False)

    depends_on_prevalence = True
    _title = ""  # Where the outcome changes its name.

    def __post_init__(self) -> None:
        choice(self.method, "method", NAMES)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Concordance):
            return NotImplemented
        same_groups = self.groups is other.groups or np.array_equal(self.groups, other.groups)  # type: ignore[arg-type]
        return self.method == other.method and same_groups

    def __hash__(self) -> int:
        return hash(self.method)

    @property
    def name(self) -> str:
        """The statistic in words."""
        return (self._title or NAMES[self.method]) + " within groups" * (self.groups is not None)

    def _influence(self, sample: Sample, rows: RowsByClass, execution: Execution) -> Influence:
        fields, values = pairs.influences(sample, rows.places, execution)
        values[~np.asarray(_can_vary(fields))] = NAN
        return Influence(np.asarray(fields.estimate_a), values, rows, _sizes(fields), False)

    def _read(self, y_true: Data, name: str = "y_true") -> tuple["Concordance", OrderedOutcome]:
        """Check an outcome. Also return the statistic under the name that it has there."""
        uno = self.method == "uno"
        outcome = read_outcome(y_true, self.groups, uno, name)
        if not isinstance(y_true, Survival):
            return self._called("Generalised AUC"), outcome
        competing = uno and COMPETING in y_true._timeline.status_of_row.tobytes()
        return self._called("Wolbers' C") if competing else self, outcome

    def _called(self, title: str) -> "Concordance":
        return self._from_state(vars(self) | {"_title": title})


def with_outcome(statistic: Concordance, y_true: Data) -> tuple[Statistic, OrderedOutcome]:
    """Read the outcome of a concordance. That of two classes is their AUC."""
    statistic, outcome = statistic._read(y_true)
    if outcome.has_two_classes:
        return WHOLE_AUC, outcome._replace(ordering=None)
    return statistic, outcome


def with_outcomes(
    statistic: Concordance, y_true: Data, y_true_b: Data | None
) -> tuple[Statistic, OrderedOutcome, OrderedOutcome | None]:
    """As `with_outcome`, for a comparison that may have a second sample."""
    if y_true_b is None:
        return *with_outcome(statistic, y_true), None
    if statistic.groups is not None:
        raise ValueError(
            "groups belong to one set of subjects, and y_true_b is another; leave one of them out"
        )
    if isinstance(y_true, Survival) != isinstance(y_true_b, Survival):
        raise ValueError("only one of y_true and y_true_b is a Survival; pass two, or grades twice")
    (statistic, a), (_, b) = statistic._read(y_true), statistic._read(y_true_b, "y_true_b")
    if a.has_two_classes and b.has_two_classes:
        return WHOLE_AUC, a._replace(ordering=None), b._replace(ordering=None)
    return statistic, a, b


def concordance_moments(cohort: Cohort, execution: Execution) -> Moments:
    """Estimate a cohort's first marker, for one vector or for each of a batch."""
    fields = _fields(cohort, execution)
    return _moments(fields, cohort.design, fields.estimate_a, fields.squares_a)


def concordance_difference(cohort: Cohort, execution: Execution) -> Difference:
    """Subtract the second of two markers on the same rows from the first."""
    fields, design = _fields(cohort, execution), cohort.design
    a = _moments(fields, design, fields.estimate_a, fields.squares_a)
    b = _moments(fields, design, fields.estimate_b, fields.squares_b)
    gap = _moments(fields, design, gap_between(a.estimate, b.estimate), fields.squares_of_gaps)
    return Difference(*gap, a.estimate, b.estimate, b.sizes, True, (a, b))


def _fields(cohort: Cohort, execution: Execution) -> ConcordanceFields:
    units = cohort.design.checked_units() if cohort.design.is_complex else None
    return pairs.moments(cohort.sample, units, execution)


def _sizes(fields: ConcordanceFields) -> Sizes:
    effective = fields.effective_positives, fields.effective_negatives
    return Sizes(
        fields.n_positives, fields.n_negatives, fields.n_omitted, effective, fields.n_units
    )


def _can_vary(fields: ConcordanceFields) -> Flags:
    """Say where no single subject leads all pairs, or trails in all."""
    return (fields.effective_positives > 1 + 1e-9) & (fields.effective_negatives > 1 + 1e-9)


def _moments(
    fields: ConcordanceFields, design: Design, estimate: Numbers, squares: Numbers
) -> Moments:
    units = fields.n_units if design.is_complex else fields.n_positives + fields.n_negatives
    factor, df = pooled_factor(design, units), design_df(design, units, fields.n_strata)
    variance = where(_can_vary(fields), rounded_to_zero(factor * squares), NAN)
    return Moments(estimate, variance, df, _sizes(fields), ())
