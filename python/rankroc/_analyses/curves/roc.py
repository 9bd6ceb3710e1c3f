"""The ROC curve of one marker."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Generic, Self, TypeVar

import numpy as np

from rankroc._analyses.accepts_dask import delayed_curve
from rankroc._analyses.curves import operating_points
from rankroc._analyses.curves.bands import band_of
from rankroc._analyses.curves.best_threshold import resample_best
from rankroc._analyses.curves.diagnostic_table import table_at
from rankroc._analyses.curves.operating_points import read_criterion
from rankroc._analyses.curves.smoothing import smooth_curve
from rankroc._analyses.curves.sorted_marker import (
    SortedMarker,
    marker_from,
    marker_state,
    sort_marker,
)
from rankroc._analyses.fields import design_fields, horizon_fields
from rankroc._analyses.marker.interval import interval_of
from rankroc._analyses.marker.test import significance_of
from rankroc._design.design import DesignKeys, keep_design
from rankroc._extras import draw
from rankroc._inference.bootstrap import DEFAULT_RESAMPLES, read_bootstrap_options
from rankroc._inputs.adapters import LazyInputError
from rankroc._inputs.keys import read_ids
from rankroc._inputs.options import read_confidence
from rankroc._inputs.read_sample import NAMES, make_sample
from rankroc._inputs.samples import one_vector
from rankroc._inputs.weights import with_weight_type
from rankroc._kernel import calls
from rankroc._kernel.execution import BY_DEFAULT, Execution, execution_of
from rankroc._results import text
from rankroc._results.base import Result
from rankroc._results.diagnostic_table import DiagnosticTable
from rankroc._results.estimates import Estimate, HypothesisTest
from rankroc._results.layout import Part
from rankroc._results.points import Band, BestThreshold, Components, OperatingPoints
from rankroc._results.smooth import SmoothRoc
from rankroc._statistics.definitions import (
    WHOLE_AUC,
    SmoothAUC,
    Statistic,
    as_statistic,
)
from rankroc._types import Alternative, Array, Data, Direction, NanPolicy, Seed, WeightType

T = TypeVar("T")


class cached(Generic[T]):  # noqa: N801
    """As functools.cached_property, whose lock in Python 3.11 a fork can copy while held."""

    def __init__(self, compute: Callable[[Any], T]) -> None:
        self._compute, self.__doc__ = compute, compute.__doc__

    def __get__(self, owner: Any, kind: type | None = None) -> T:
        if owner is None:
            return self  # type: ignore[return-value]
        return vars(owner).setdefault(self._compute.__name__, self._compute(owner))  # type: ignore[no-any-return]


def frozen(array: Array) -> Array:
    """Make an array read-only."""
    array.flags.writeable = False
    return array


@dataclass(frozen=True, eq=False, repr=False)
class Roc(Result):
    """An empirical ROC curve, made by `roc`.

    Attributes
    ----------
    auc
        The area under the curve. With `folds` it is that of the pooled scores, while intervals,
        tests and comparisons are of the mean over the folds.
    fpr, tpr, thresholds
        One point for each distinct score, after (0, 0). A row is called positive when its score is
        at least the threshold (at most, for "lower"). No score meets the first threshold: it is
        infinite, or NaN where infinity is a score, or None for categories.
    n_positives, n_negatives, n_omitted
        The rows used, and those dropped as missing.
    direction, name
        As given.
    horizon, n_censored
        For a `Survival`, its horizon and how many were censored by then. Otherwise None.
    """

    auc: float
    thresholds: Array
    n_positives: int
    n_negatives: int
    n_omitted: int
    direction: str
    name: str | None
    _marker: SortedMarker
    horizon: Any = None
    n_censored: int | None = None

    @cached
    def fpr(self) -> Array:
        """The false positive rate at each threshold."""
        return frozen(self._marker.points[:, 0] / self._marker.points[-1, 0])

    @cached
    def tpr(self) -> Array:
        """The true positive rate at each threshold."""
        return frozen(self._marker.points[:, 1] / self._marker.points[-1, 1])

    @cached
    def components(self) -> Components:
        """DeLong's structural components of the rows used."""
        if self._marker.subjects.tallied:
            raise ValueError(
                "components belong to rows, which a curve from an Accumulator or a Dask array "
                "does not keep; pass the rows themselves to roc"
            )
        values = calls.components(self._marker.cohort.sample, BY_DEFAULT)
        if np.isnan(self.auc):
            values.fill(np.nan)
        classes, used = self._marker.subjects.classes, self._marker.subjects.used
        return Components(*(frozen(values.compress(used & (classes == c))) for c in (1, 0)))

    def interval(
        self,
        statistic: Statistic = WHOLE_AUC,
        *,
        method: str | None = None,
        confidence_level: float = 0.95,
        alternative: Alternative = "two-sided",
        n_resamples: int = DEFAULT_RESAMPLES,
        stratified: bool | None = None,
        rng: Seed = None,
        workers: int | None = None,
        progress: bool | None = None,
    ) -> Estimate:
        """Return a statistic with its confidence interval. The options are `auc_interval`'s."""
        cohort = self._marker.cohort_for(as_statistic(statistic))
        confidence, draws = (
            read_confidence(confidence_level, alternative),
            (n_resamples, stratified, rng),
        )
        return interval_of(
            cohort,
            self.direction,
            statistic,
            method,
            confidence,
            draws,
            execution_of(workers, progress),
        )

    def test(
        self,
        null: float = 0.5,
        *,
        method: str | None = None,
        alternative: Alternative = "two-sided",
        workers: int | None = None,
        progress: bool | None = None,
    ) -> HypothesisTest:
        """Return the test of whether the AUC is `null`, as `auc_test` gives it."""
        cohort = self._marker.cohort_for(WHOLE_AUC)
        return significance_of(
            cohort, self.direction, null, method, alternative, execution_of(workers, progress)
        )

    def at(
        self,
        *,
        threshold: Any = None,
        sensitivity: Any = None,
        specificity: Any = None,
        ppv: Any = None,
        npv: Any = None,
        prevalence: float | None = None,
        interpolate: bool = True,
    ) -> OperatingPoints:
        """Return the point at a threshold, a rate or a predictive value, or at each of several.

        A rate that several points have gives the best of them. One that no point has is
        interpolated, with a NaN threshold; `interpolate=False` gives the best real threshold that
        meets the rate instead. `ppv` (precision) gives the most sensitive real threshold that has
        at least that value, and `npv` the most specific; if none has, the point is NaN, with a
        warning. Predictive values, accuracy and F scores use `prevalence`, else the sample's.
        """
        coordinates = {
            "threshold": threshold,
            "sensitivity": sensitivity,
            "specificity": specificity,
            "ppv": ppv,
            "npv": npv,
        }
        return operating_points.points_at(self._marker, coordinates, prevalence, interpolate)

    def table(
        self,
        threshold: Any,
        *,
        prevalence: float | None = None,
        beta: float | None = None,
        method: str | Sequence[str] | None = None,
        confidence_level: float = 0.95,
        workers: int | None = None,
        progress: bool | None = None,
    ) -> DiagnosticTable:
        """Return the 2x2 table at a threshold, and every measure with its interval.

        Each row is what `interval` gives for that measure of `AtThreshold`.

        Parameters
        ----------
        prevalence
            A known one, for predictive values, accuracy and F scores.
        beta
            Adds a row for F-beta.
        method
            "wilson" or "clopper-pearson" for the plain proportions, "log" for the likelihood and
            odds ratios, or one of each in a list. The other measures keep their defaults.
        """
        confidence, execution = read_confidence(confidence_level), execution_of(workers, progress)
        return table_at(self._marker, threshold, prevalence, beta, method, confidence, execution)

    def best(
        self,
        criterion: str = "youden",
        *,
        cost: float = 1,
        prevalence: float | None = None,
        beta: float | None = None,
    ) -> OperatingPoints:
        """Return all the best thresholds, strictest first.

        Parameters
        ----------
        criterion
            "youden" maximises sensitivity + r * specificity, and "topleft" minimises
            (1 - sensitivity)^2 + r * (1 - specificity)^2, with r = (1 - prevalence) / (cost *
            prevalence). "accuracy" is "youden" at the sample's prevalence unless one is given.
            "f1" and "fbeta" maximise that F score, at the same prevalence.
        cost
            What a missed positive costs, in false positives.
        prevalence
            Without it, "youden" and "topleft" weigh both classes equally.
        beta
            For "fbeta", how many times as much sensitivity matters as PPV.
        """
        return operating_points.best_points(
            self._marker, read_criterion(criterion, cost, prevalence, beta)
        )

    def best_interval(
        self,
        criterion: str = "youden",
        *,
        cost: float = 1,
        prevalence: float | None = None,
        beta: float | None = None,
        method: str | None = None,
        confidence_level: float = 0.95,
        n_resamples: int = DEFAULT_RESAMPLES,
        stratified: bool | None = None,
        rng: Seed = None,
        workers: int | None = None,
        progress: bool | None = None,
    ) -> BestThreshold:
        """Return the best threshold with its interval, and how it will perform out of bag.

        The default `method`, "profile", keeps the thresholds that a likelihood ratio test cannot
        tell from the best. "bootstrap" gives percentiles, which are too narrow in small studies.
        The other options are those of `best` and `interval`.
        """
        best = read_criterion(criterion, cost, prevalence, beta)
        options = read_bootstrap_options(n_resamples, stratified, rng, not best.kernel.of_rates)
        confidence = read_confidence(confidence_level)
        return resample_best(
            self._marker, best, method, confidence, options, execution_of(workers, progress)
        )

    def band(
        self,
        simultaneous: bool = False,
        *,
        specificity: Data | None = None,
        method: str | None = None,
        confidence_level: float = 0.95,
        n_resamples: int = DEFAULT_RESAMPLES,
        stratified: bool | None = None,
        rng: Seed = None,
        workers: int | None = None,
        progress: bool | None = None,
    ) -> Band:
        """Return limits for the sensitivity at each specificity, by default in 1% steps.

        A `simultaneous` band holds the whole true curve with the stated confidence. The default
        `method`, "binomial-ranks", is that of `SensitivityAt`, and holds its level in small
        studies. "bootstrap" gives percentiles, or Campbell's simultaneous band. The other options
        are those of `interval`.
        """
        options = read_bootstrap_options(n_resamples, stratified, rng)
        confidence, execution = read_confidence(confidence_level), execution_of(workers, progress)
        return band_of(
            self._marker, specificity, simultaneous, method, confidence, options, execution
        )

    def smooth(self, method: str = "binormal", *, workers: int | None = None) -> SmoothRoc:
        """Return a smooth curve. Data that admit no fit raise a ValueError that says why.

        Parameters
        ----------
        method
            "binormal" is a least-squares line through the probits of the points, and "density"
            uses Gaussian kernel densities; both are as in pROC. "binormal-ml" is Dorfman and Alf's
            maximum likelihood (J Math Psychol 1969; 6: 487-496), with standard errors and a test
            of fit. It takes ratings, or continuous scores as runs of one class.
        """
        statistic = SmoothAUC(method)
        if np.isnan(self.auc):
            return SmoothRoc(method, np.nan, self.fpr, self.tpr, np.nan, np.nan)
        cohort = self._marker.cohort._replace(sample=self._marker.sample_for(statistic))
        negatives, positives = self._marker.points[-1].tolist()
        smooth = smooth_curve(cohort, statistic, len(self.fpr) - 1, Execution(workers, False))
        return replace(smooth, prevalence=positives / (positives + negatives))

    def plot(self, ax: Any = None, **options: Any) -> Any:
        """Draw it with `rankroc.plot.roc`, and return the axes."""
        return draw("roc", self, ax=ax, **options)

    def to_dict(self) -> dict[str, Any]:
        """Return the points as columns, for `pandas.DataFrame` or `polars.DataFrame`."""
        thresholds = (
            self.thresholds.tolist() if self.thresholds.dtype == object else self.thresholds
        )
        return {"threshold": thresholds, "fpr": self.fpr, "tpr": self.tpr}

    def _parts(self) -> list[Part]:
        title = "ROC curve" if self.name is None else f"ROC curve of {self.name}"
        sizes = text.sizes(self.n_positives, self.n_negatives, self.n_omitted, self.n_censored)
        cohort = self._marker.cohort
        fields: dict[str, Any] = design_fields([[cohort]])
        given = cohort.sample.given
        has_weights = given.weights is not None and not cohort.sample.counted
        weighted = "weighted" * (has_weights and not fields["weight_type"])
        notes = text.brackets(
            text.direction(self.direction),
            text.horizon(self.horizon),
            sizes,
            text.design(**fields),
            weighted,
        )
        # With folds, intervals and tests are of their mean AUC, which is another number.
        words = "AUC" if cohort.design.folds is None else "AUC of the pooled scores"
        return [f"{title}: {words} {self.auc:.3f} {notes}"]

    def _notebook_parts(self) -> list[Part]:
        return [*self._parts(), {"threshold": self.thresholds, "fpr": self.fpr, "tpr": self.tpr}]

    def _state(self) -> dict[str, Any]:
        return self._fields() | marker_state(self._marker)

    _compared = _state

    @classmethod
    def _from_state(cls, state: dict[str, Any]) -> Self:
        return cls._of_marker(marker_from(state), state["name"])

    @classmethod
    def _of_marker(cls, marker: SortedMarker, name: str | None) -> Self:
        sizes = marker.n_positives, marker.n_negatives, marker.n_omitted
        censored = horizon_fields(marker.cohort.sample).values()
        return cls(marker.auc, marker.thresholds, *sizes, marker.direction, name, marker, *censored)  # type: ignore[arg-type]


def roc(
    y_true: Data,
    y_score: Data,
    *,
    ids: Data | None = None,
    cluster: Data | None = None,
    strata: Data | None = None,
    folds: Data | None = None,
    name: str | None = None,
    pos_label: Any = None,
    direction: Direction = "higher",
    sample_weight: Data | None = None,
    weight_type: WeightType | None = None,
    nan_policy: NanPolicy = "raise",
    workers: int | None = None,
    progress: bool | None = None,
) -> Roc:
    """Return the ROC curve of one marker.

    Tied scores make one point. The scores are sorted once, here; intervals, tests and comparisons
    reuse that order. The curve keeps no reference to its inputs.

    Parameters
    ----------
    y_true, y_score, pos_label, direction, nan_policy, workers, progress
        As for `auc`, for one vector.
    sample_weight, weight_type, cluster, strata, folds
        As for `auc_interval`. Only intervals, tests and comparisons need `weight_type`.
    ids
        A distinct key for each subject, by which `compare` pairs the rows of two curves.
    name
        Shown when the curve is printed.

    Returns
    -------
    A `Roc`. For Dask arrays it is delayed, and is as an `Accumulator`'s once computed.

    Examples
    --------
    >>> import rankroc
    >>> curve = rankroc.roc([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8])
    >>> curve
    ROC curve: AUC 0.750 (higher scores are positive; 2 positives, 2 negatives)
    >>> curve.tpr
    array([0. , 0.5, 0.5, 1. , 1. ])
    """
    keys = DesignKeys(cluster, strata, folds)
    data, beside = (
        (y_true, y_score),
        {"ids": ids, "cluster": cluster, "strata": strata, "folds": folds},
    )
    try:
        given = make_sample(
            NAMES,
            data,
            sample_weight,
            pos_label,
            direction,
            nan_policy,
            None,
            beside,
            censored=True,
        )
    except LazyInputError:
        options = {
            "name": name,
            "pos_label": pos_label,
            "direction": direction,
            "weight_type": weight_type,
            "nan_policy": nan_policy,
            "workers": workers,
            "progress": progress,
        }
        arrays = dict(zip(NAMES, (*data, sample_weight), strict=True))
        return delayed_curve(arrays, beside, options)  # type: ignore[no-any-return]
    given, scores = one_vector(with_weight_type(given, weight_type))
    own_ids = None if ids is None else read_ids(ids, given.rows)
    marker = sort_marker(
        given, scores, own_ids, *keep_design(keys, given), execution_of(workers, progress)
    )
    return Roc._of_marker(marker, name)
