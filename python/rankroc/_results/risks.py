"""The calibration and the spread of predicted probabilities."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Any, ClassVar, Self

from rankroc._extras import draw
from rankroc._results import text
from rankroc._results.base import VectorResult, flat, with_names
from rankroc._results.estimates import SIZES, Estimate
from rankroc._results.smooth_calibration import SmoothCalibration
from rankroc._types import Array, Value

CERTAIN = ("n_certain", "n_certain_failed")
DISTANCES = ("ici", "e50", "e90")
SPREAD = "Wu and Lee's spread of predicted risks"
SPREAD_NAMES = {"gini": "Gini", "pietra": "Pietra", "scaled_brier": "Scaled Brier"}
# The fits in a printed table, by their keys in Calibration.to_dict().
FIT_HEADINGS = {
    "intercept_in_the_large": "in_the_large",
    "intercept_pvalue": "in_the_large_pvalue",
    "slope": "slope",
    "slope_pvalue": "slope_pvalue",
    "joint_pvalue": "joint_pvalue",
}


@dataclass(frozen=True, repr=False, eq=False)
class CalibrationTest(VectorResult):
    """A test that predicted probabilities are right.

    Attributes
    ----------
    statistic, df, pvalue
        A chi-square; for Spiegelhalter's test a two-sided z, with infinite `df`.
    hypothesis, method
        In words.
    design_df
        Under sampling weights, clusters, strata or censoring, the degrees of freedom of the
        variance, which the p-value allows for through t or F. Otherwise None.
    horizon
        For a `Survival`, its horizon or a tuple of them.
    """

    statistic: Value
    df: float
    pvalue: Value
    hypothesis: str
    method: str
    design_df: Value = None
    horizon: Any = None

    shown: ClassVar = ("statistic", "pvalue")
    per_vector: ClassVar = (*shown, "design_df")

    def _sentence(self) -> str:
        return self._in_words(text.horizon(self.horizon))

    def _in_words(self, *notes: str) -> str:
        symbol = f"chi-square({self.df})" if self.df <= 2 else "z"
        value = f"{symbol} = {self.statistic:.2f}, " * (self.pvalue == self.pvalue)
        method = text.method(self.method)
        if self.design_df is not None and self.design_df < float("inf") and self.pvalue >= 0:
            method += f", {self.design_df:.1f} design df"
        return (
            f"{self.hypothesis}: {value}{text.pvalue(self.pvalue)} {text.brackets(method, *notes)}"
        )

    def _title(self) -> str:
        notes = text.brackets(text.method(self.method), text.horizon(self.horizon))
        return f"{self.hypothesis} {notes}"


@dataclass(frozen=True, repr=False, eq=False)
class CalibrationCurve(VectorResult):
    """Observed against predicted risk, in bins of about equal weight or between chosen edges.

    Tied predictions share a bin, so few distinct predictions make few bins. One vector has only the
    bins that hold subjects. A batch has all of them on the last axis of each field, with NaN in the
    empty ones.

    Attributes
    ----------
    predicted, observed
        Each bin's mean prediction, and its share of positives.
    low, high, confidence_level
        Wilson's limits for that share. Under a design they rest on its variance there.
    n
        The subjects in the bin, without any who were censored by the horizon.
    names
        The column names of a data frame, or None.
    largest_risk
        The highest prediction of each vector. None in a result stored by release 0.1.0.
    method
        Of the limits: "wilson", or under a design "modified-wilson".
    horizon
        For a `Survival`, its horizon or a tuple of them.
    """

    predicted: Array
    observed: Array
    low: Array
    high: Array
    n: Array
    confidence_level: float
    names: list[Any] | None
    largest_risk: Value = None
    method: str = "wilson"
    horizon: Any = None

    shown: ClassVar = ("predicted", "observed", "low", "high", "n")
    per_vector: ClassVar = shown

    def to_dict(self) -> dict[str, Any]:
        """Return a row for each bin that holds subjects. A batch's have their vector's `name`."""
        filled = self.n.ravel() > 0
        columns = {
            key: list(compress(column, filled)) if key == "horizon" else column[filled]
            for key, column in super().to_dict().items()
        }
        if self.n.ndim == 1:
            return columns
        vectors = filled.nonzero()[0] // self.n.shape[-1]
        return with_names(columns, vectors, self.names, self.n.shape[:-1])

    def _computed(self) -> Self:
        """Drop one vector's empty bins, which kept the shape of its lazy fields known."""
        if self.n.ndim > 1:
            return self
        return self._of(vars(self) | {key: getattr(self, key)[self.n > 0] for key in self.shown})

    def _title(self) -> str:
        level = text.level(self.confidence_level, "two-sided")
        counted = "" if self.horizon is None else "n leaves out the censored"
        notes = filter(None, [text.method(self.method), text.horizon(self.horizon), counted])
        return f"Calibration curve with {level} ({'; '.join(notes)})"


@dataclass(frozen=True, repr=False, eq=False)
class Calibration(VectorResult):
    """How well predicted probabilities match outcomes.

    Attributes
    ----------
    intercept, slope
        Of the outcome's log odds on the predicted log odds, fitted together; ideally 0 and 1. A
        slope below 1 means that the predictions are too extreme.
    intercept_in_the_large
        With the slope fixed at 1. Above 0, the predictions are too low.
    slope_test, intercept_test, joint_test
        Of slope 1, with the intercept free; of `intercept_in_the_large` 0; and of intercept 0 and
        slope 1 together. `intercept` has no test of its own.
    spiegelhalter
        Spiegelhalter's test of the Brier score against its expectation.
    brier, null_brier, scaled_brier
        The mean squared error, that of predicting the prevalence, and 1 less their ratio. The last
        is not Wu and Lee's measure of that name, which is in `RiskSpread`.
    observed_over_expected
        The number of positives over the sum of the predictions.
    brier_interval, observed_over_expected_interval
        Those two with their standard errors and limits. None in a result stored by release 0.1.0.
    curve
        The points of a calibration plot.
    n_positives, n_negatives, n_omitted
        The rows used, and those dropped as missing.
    n_certain, n_certain_failed
        The rows used whose risk is exactly 0 or 1, which the fits leave out, and those of them
        that had the other outcome. None in a result stored by release 0.1.0.
    smooth
        The smooth curve with its band, or None if it was not fitted.
    ici, e50, e90
        The mean, median and 90th percentile of the distance between a subject's risk and that
        curve (Austin and Steyerberg, Stat Med 2019; 38: 4051-4065), or None without it.
    weight_type, n_clusters, n_strata
        What any weights stand for, and the design's sizes.
    horizon, n_censored
        For a `Survival`, its horizon or a tuple of them, and how many were censored by then.
    """

    intercept: Estimate
    slope: Estimate
    intercept_in_the_large: Estimate
    slope_test: CalibrationTest
    intercept_test: CalibrationTest
    joint_test: CalibrationTest
    spiegelhalter: CalibrationTest
    brier: Value
    scaled_brier: Value
    observed_over_expected: Value
    curve: CalibrationCurve
    n_positives: Value
    n_negatives: Value
    n_omitted: Value
    n_certain: Value = None
    n_certain_failed: Value = None
    smooth: SmoothCalibration | None = None
    ici: Value = None
    e50: Value = None
    e90: Value = None
    brier_interval: Estimate | None = None
    observed_over_expected_interval: Estimate | None = None
    weight_type: str | None = None
    n_clusters: int | None = None
    n_strata: int | None = None
    horizon: Any = None
    n_censored: Value = None
    null_brier: Value = None

    shown: ClassVar = ("brier", "observed_over_expected")
    per_vector: ClassVar = (
        "brier",
        "scaled_brier",
        "observed_over_expected",
        *SIZES,
        "n_censored",
        *CERTAIN,
        *DISTANCES,
        "null_brier",
    )

    def plot(self, ax: Any = None, **options: Any) -> Any:
        """Draw it with `rankroc.plot.calibration`, and return the axes."""
        return draw("calibration", self, ax=ax, **options)

    def to_dict(self) -> dict[str, Any]:
        """Return columns with a row per vector: each estimate, each test, and the other fields.

        `intercept_statistic` and `intercept_pvalue` belong to `intercept_in_the_large`.
        """
        plain = super().to_dict()
        columns: dict[str, Any] = {k: plain.pop(k) for k in ("horizon", "name") if k in plain}
        for key in ("intercept", "slope", "intercept_in_the_large"):
            for part in Estimate.shown:
                name = key if part == "estimate" else f"{key}_{part}"
                columns[name] = flat(getattr(getattr(self, key), part))
        for key in ("slope_test", "intercept_test", "joint_test", "spiegelhalter"):
            for part in CalibrationTest.shown:
                name = f"{key.removesuffix('_test')}_{part}"
                columns[name] = flat(getattr(getattr(self, key), part))
        return columns | plain | _interval_columns(self, self.shown)

    def _shown_columns(self) -> dict[str, Any]:
        columns = self.to_dict()
        left_out = [key for key in ("n_omitted", *CERTAIN) if key in columns and columns[key].any()]
        keys = ("horizon", "name", *FIT_HEADINGS, *self.shown, "ici", *left_out)
        return {FIT_HEADINGS.get(key, key): columns[key] for key in keys if key in columns}

    def _sentence(self) -> str:
        lines = [
            _fit_line("in the large", self.intercept_in_the_large, 0, self.intercept_test),
            _fit_line("slope", self.slope, 1, self.slope_test),
            self.joint_test._in_words(),
            f"Brier score {_figures(self.brier, self.brier_interval)} "
            f"(scaled {self.scaled_brier:.3f})",
            "Observed over expected "
            f"{_figures(self.observed_over_expected, self.observed_over_expected_interval)} "
            f"{_setting(self)}",
        ]
        if self.ici is not None and self.ici == self.ici:
            lines.append(
                f"Distance from the smooth curve: ICI {self.ici:.3g}, E50 {self.e50:.3g}, "
                f"E90 {self.e90:.3g}"
            )
        if self.n_certain:
            verdict = (
                f"{self.n_certain_failed:,} failed, which refutes calibration"
                if self.n_certain_failed
                else "none failed"
            )
            lines.append(
                f"Risks of exactly 0 or 1, left out of the fits: {self.n_certain:,}; {verdict}"
            )
        return "\n".join(lines)

    def _title(self) -> str:
        words = text.method(self.joint_test.method), text.horizon(self.horizon)
        return f"Calibration {text.brackets(*words)}"


def _figures(value: float, interval: Estimate | None) -> str:
    return f"{value:.3g}" if interval is None else interval._figures()


def _fit_line(name: str, fit: Estimate, ideal: int, test: CalibrationTest) -> str:
    return (
        f"Calibration {name} {text.fixed(fit.estimate, fit.standard_error)}, "
        f"{text.interval(fit)}; against {ideal}, {text.pvalue(test.pvalue)}"
    )


@dataclass(frozen=True, repr=False, eq=False)
class RiskSpread(VectorResult):
    """Wu and Lee's measures of how widely predicted risks spread.

    They use the outcomes only through the prevalence, so they reward an overconfident model and can
    exceed 1. Only for a calibrated model do they approach the outcome-based measures of the same
    names: 2 AUC - 1, the largest Youden index, and `Calibration.scaled_brier`.

    Attributes
    ----------
    gini
        The mean absolute difference between two risks, over 2v. v is prevalence * (1 - prevalence).
    pietra
        The mean absolute difference between a risk and the prevalence, over 2v.
    scaled_brier
        The mean squared difference between a risk and the prevalence, over v.
    n_positives, n_negatives, n_omitted
        The rows used, and those dropped as missing.
    gini_interval, pietra_interval, scaled_brier_interval
        Each measure with its standard error and limits, or None if there are no intervals.
    weight_type, n_clusters, n_strata
        What any weights stand for, and the design's sizes.
    horizon, n_censored
        For a `Survival`, its horizon or a tuple of them, and how many were censored by then.
    """

    gini: Value
    pietra: Value
    scaled_brier: Value
    n_positives: Value
    n_negatives: Value
    n_omitted: Value
    gini_interval: Estimate | None = None
    pietra_interval: Estimate | None = None
    scaled_brier_interval: Estimate | None = None
    weight_type: str | None = None
    n_clusters: int | None = None
    n_strata: int | None = None
    horizon: Any = None
    n_censored: Value = None

    shown: ClassVar = tuple(SPREAD_NAMES)
    per_vector: ClassVar = (*shown, *SIZES, "n_censored")

    def to_dict(self) -> dict[str, Any]:
        """Return columns with a row per vector, with the limits if there are any."""
        return super().to_dict() | _interval_columns(self, self.shown)

    def _shown_columns(self) -> dict[str, Any]:
        limits = _interval_columns(self, self.shown)
        columns: dict[str, Any] = {}
        for key, column in super()._shown_columns().items():
            ends = (f"{key}_low", f"{key}_high")
            columns |= {key: column} | {end: limits[end] for end in ends if end in limits}
        return columns

    def _sentence(self) -> str:
        if self.gini_interval is None:
            return (
                f"{SPREAD}: Gini {self.gini:.3f}, Pietra {self.pietra:.3f}, "
                f"scaled Brier {self.scaled_brier:.3f} {_setting(self)}"
            )
        each = (getattr(self, f"{key}_interval") for key in self.shown)
        lines = [f"{one.name} {one._figures()}" for one in each]
        return "\n".join([f"{SPREAD} {_setting(self)}", *lines])

    def _title(self) -> str:
        return (
            f"{SPREAD} {text.brackets(text.horizon(self.horizon))}"
            if text.horizon(self.horizon)
            else SPREAD
        )


def _setting(result: Calibration | RiskSpread) -> str:
    return text.brackets(
        text.horizon(result.horizon),
        text.sizes(result.n_positives, result.n_negatives, result.n_omitted, result.n_censored),
        text.design(result.weight_type, result.n_clusters, result.n_strata),
    )


def _interval_columns(result: Calibration | RiskSpread, keys: Sequence[str]) -> dict[str, Any]:
    """Return the standard error and the limits of those fields that have them."""
    return {
        f"{key}_{part}": flat(getattr(interval, part))
        for key in keys
        if (interval := getattr(result, f"{key}_interval", None)) is not None
        for part in ("standard_error", "low", "high")
    }
