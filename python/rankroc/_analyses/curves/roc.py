"""The ROC curve of one marker."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import numpy as np

from rankroc._analyses.curves import operating_points
from rankroc._analyses.curves.smoothing import smooth_curve
from rankroc._analyses.marker.interval import interval_of
from rankroc._analyses.marker.test import significance_of
from rankroc._analyses.setting import setting_of
from rankroc._design.pairing import Subjects
from rankroc._extras import draw
from rankroc._inference.bootstrap import DEFAULT_RESAMPLES, plan_for
from rankroc._inputs.arrays import Values, take
from rankroc._inputs.samples import Sample
from rankroc._inputs.scores import is_numeric, require_numbers
from rankroc._inputs.thresholds import count_reaching, read_thresholds
from rankroc._inputs.weights import for_inference
from rankroc._kernel import calls
from rankroc._kernel.execution import Execution
from rankroc._results import text
from rankroc._results.estimates import Estimate, HypothesisTest
from rankroc._results.layout import Part, Printable
from rankroc._results.points import Band, BestThreshold, Components, OperatingPoints
from rankroc._results.smooth import SmoothRoc
from rankroc._statistics.definitions import (
    WHOLE_AUC,
    AtThreshold,
    SmoothAUC,
    Statistic,
    as_statistic,
)
from rankroc._types import Alternative, Array, Data, Seed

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
class Roc(Printable):
    """An empirical ROC curve, made by `roc`.

    Attributes
    ----------
    auc
        The area under the curve.
    fpr, tpr, thresholds
        One point for each distinct score, after (0, 0). A row is called positive when its score is
        at least the threshold (at most, for "lower"). No score meets the first threshold: it is
        infinite, or NaN where infinity is a score, or None for categories.
    n_positives, n_negatives, n_omitted
        The rows used, and those dropped as missing.
    direction, name
        As given.
    """

    auc: float
    thresholds: Array
    n_positives: int
    n_negatives: int
    n_omitted: int
    direction: str
    name: str | None
    _points: Array  # Each threshold's false and true positives.
    _distinct: Values  # The scores of the tie groups.
    _subjects: Subjects
    _sample: Sample  # With tie groups for scores, so that nothing is sorted again.

    @cached
    def fpr(self) -> Array:
        """The false positive rate at each threshold."""
        return frozen(self._points[:, 0] / self._points[-1, 0])

    @cached
    def tpr(self) -> Array:
        """The true positive rate at each threshold."""
        return frozen(self._points[:, 1] / self._points[-1, 1])

    @cached
    def components(self) -> Components:
        """DeLong's structural components of the rows used."""
        values = calls.components(self._sample, Execution())
        if np.isnan(self.auc):
            values.fill(np.nan)
        classes, used = self._subjects.classes, self._subjects.used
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
        resampling = (n_resamples, stratified, rng)
        return interval_of(
            self._sample_for(as_statistic(statistic), 0, 1),
            self.direction,
            statistic,
            method,
            confidence_level,
            alternative,
            resampling,
            workers,
            progress,
        )

    def test(
        self,
        null: float = 0.5,
        *,
        alternative: Alternative = "two-sided",
        workers: int | None = None,
        progress: bool | None = None,
    ) -> HypothesisTest:
        """Test whether the AUC is `null`, as `auc_test` does."""
        return significance_of(
            for_inference(self._sample), self.direction, null, alternative, workers, progress
        )

    def at(
        self,
        *,
        threshold: Any = None,
        sensitivity: Any = None,
        specificity: Any = None,
        prevalence: float | None = None,
        interpolate: bool = True,
    ) -> OperatingPoints:
        """Describe the point at a threshold, a sensitivity or a specificity, or at each of several.

        A rate that several points have gives the best of them. One that no point has is
        interpolated, with a NaN threshold; `interpolate=False` gives the best real threshold that
        meets the rate instead. Predictive values and accuracy use `prevalence`, else the sample's.
        """
        return operating_points.points_at(
            self, threshold, sensitivity, specificity, prevalence, interpolate
        )

    def best(
        self, criterion: str = "youden", *, cost: float = 1, prevalence: float | None = None
    ) -> OperatingPoints:
        """Describe all the best thresholds, strictest first.

        Parameters
        ----------
        criterion
            "youden" maximises sensitivity + r * specificity, and "topleft" minimises
            (1 - sensitivity)^2 + r * (1 - specificity)^2, with r = (1 - prevalence) / (cost *
            prevalence). "accuracy" is "youden" at the sample's prevalence unless one is given.
        cost
            What a missed positive costs, in false positives.
        prevalence
            Without it, "youden" and "topleft" weigh both classes equally.
        """
        form = operating_points.criterion_form(criterion, cost, prevalence)
        return operating_points.best_points(self, form, prevalence)

    def best_interval(
        self,
        criterion: str = "youden",
        *,
        cost: float = 1,
        prevalence: float | None = None,
        confidence_level: float = 0.95,
        n_resamples: int = DEFAULT_RESAMPLES,
        stratified: bool | None = None,
        rng: Seed = None,
        workers: int | None = None,
        progress: bool | None = None,
    ) -> BestThreshold:
        """Bootstrap the best threshold, and estimate out of bag how it will perform.

        The options are those of `best` and `interval`.
        """
        for_inference(self._sample)
        form = operating_points.criterion_form(criterion, cost, prevalence)
        plan = plan_for(not form.of_rates, "bootstrap", n_resamples, stratified, rng)
        assert plan is not None
        return operating_points.resample_best(
            self, criterion, form, prevalence, confidence_level, plan, workers, progress
        )

    def band(
        self,
        simultaneous: bool = False,
        *,
        specificity: Data | None = None,
        confidence_level: float = 0.95,
        n_resamples: int = DEFAULT_RESAMPLES,
        stratified: bool | None = None,
        rng: Seed = None,
        workers: int | None = None,
        progress: bool | None = None,
    ) -> Band:
        """Return bootstrap limits for the sensitivity at each specificity, by default in 1% steps.

        Pointwise limits are percentiles. A `simultaneous` band holds the whole true curve with the
        stated confidence. The other options are those of `interval`.
        """
        for_inference(self._sample)
        plan = plan_for(False, "bootstrap", n_resamples, stratified, rng)
        assert plan is not None
        return operating_points.band_of(
            self, specificity, simultaneous, confidence_level, plan, workers, progress
        )

    def smooth(self, method: str = "binormal", *, workers: int | None = None) -> SmoothRoc:
        """Fit a smooth curve. Data that admit no fit raise a ValueError that says why.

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
        sample = self._with_values(self._sample) if statistic.needs_values else self._sample
        return smooth_curve(sample, statistic, workers)

    def _values(self) -> Array | None:
        """Return the tie groups' scores, signed so that they ascend, if they are finite numbers."""
        sign = -1.0 if self.direction == "higher" else 1.0
        return (
            np.multiply(self._distinct.data, sign, dtype=float)
            if is_numeric(self._distinct)
            else None
        )

    def _with_values(self, sample: Sample) -> Sample:
        require_numbers(self._distinct)
        values = np.asarray(self._values()) if len(self._distinct.data) else np.zeros(1)
        return sample._replace(scores=(take(values, self._subjects.groups),), groups=None)

    def _sample_for(self, statistic: Statistic, marker: int, markers: int) -> Sample:
        """Return the sample that the kernel evaluates a statistic on."""
        sample = for_inference(self._sample)
        if statistic.needs_values:
            return self._with_values(sample)
        if not isinstance(statistic, AtThreshold):
            return sample
        threshold = read_thresholds(statistic._thresholds(markers)[marker]).reshape(1)
        (called,) = count_reaching(self._distinct, threshold, self.direction == "higher")
        return sample._replace(scores=(self._subjects.groups >= called,), groups=(2,))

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
        sizes = text.sizes(self.n_positives, self.n_negatives, self.n_omitted)
        setting = setting_of(self.direction, self._sample)
        design = text.design(setting["weight_type"], setting.get("n_clusters"))
        weighted = "weighted" * (self._sample.weights is not None and not setting["weight_type"])
        notes = text.brackets(text.direction(self.direction), sizes, design, weighted)
        return [f"{title}: AUC {self.auc:.3f} {notes}"]

    def _notebook_parts(self) -> list[Part]:
        return [*self._parts(), {"threshold": self.thresholds, "fpr": self.fpr, "tpr": self.tpr}]
