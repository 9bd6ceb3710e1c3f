"""Decision curves."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from rankroc._extras import draw
from rankroc._inputs.survival import are_several
from rankroc._results import text
from rankroc._results.base import Result, with_names
from rankroc._results.estimates import SIZES
from rankroc._results.layout import Part, as_text
from rankroc._types import Array, Value

PER_POINT = (
    *("net_benefit", "standard_error", "low", "high", "treat_all", "interventions_avoided"),
    *("avoided_low", "avoided_high", "true_positives", "false_positives"),
)
SHOWN = (
    "horizon",
    "name",
    "threshold",
    "net_benefit",
    "low",
    "high",
    "treat_all",
    "interventions_avoided",
)
# Of many thresholds, a printed curve shows these if it has them.
ROUND_THRESHOLDS = (0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.75)
MOST_ROWS = 60


@dataclass(frozen=True, repr=False, eq=False)
class DecisionCurve(Result):
    """The net benefit of one model or several. That of treating no one is 0.

    The curves' arrays have an entry for each threshold, and for several models a row for each.

    Attributes
    ----------
    thresholds
        The threshold probabilities, in the order given.
    net_benefit, standard_error, low, high
        In true positives per subject, less any harm, with pointwise limits.
    treat_all
        The net benefit of treating everyone in the model's sample.
    interventions_avoided, avoided_low, avoided_high
        The gain over treating all, as needless treatments spared per subject: (net_benefit -
        treat_all) * (1 - t) / t, with pointwise limits. They are NaN at a threshold of 0.
    true_positives, false_positives
        The shares of all subjects who are treated rightly, and needlessly.
    prevalence, prevalence_given, harm
        Each model's share of positives, whether it was given, and each model's harm.
    names
        The models' names, if they came in a dict or a data frame.
    confidence_level, method, n_positives, n_negatives, n_omitted
        How the intervals were made, and the rows behind each model.
    weight_type, n_clusters, n_strata, n_folds
        What any weights stand for, and the design's sizes.
    horizon, n_censored
        For a `Survival`, its horizon or a tuple of them, and how many were censored by then.
    """

    thresholds: Array
    net_benefit: Array
    standard_error: Array
    low: Array
    high: Array
    treat_all: Array
    interventions_avoided: Array
    avoided_low: Array
    avoided_high: Array
    true_positives: Array
    false_positives: Array
    prevalence: Value
    prevalence_given: bool
    harm: Value
    names: list[Any] | None
    confidence_level: float
    method: str
    n_positives: Value
    n_negatives: Value
    n_omitted: Value
    weight_type: str | None = None
    n_clusters: int | None = None
    n_strata: int | None = None
    n_folds: int | None = None
    horizon: Any = None
    n_censored: Value = None

    def plot(self, ax: Any = None, **options: Any) -> Any:
        """Draw it with `rankroc.plot.decision_curve`, and return the axes."""
        return draw("decision_curve", self, ax=ax, **options)

    def to_dict(self) -> dict[str, Any]:
        """Return columns with a row for each model and threshold, for a data frame.

        Several models have a column `name`, which numbers them from 0 if they have no names.
        """
        return self._columns(np.arange(len(self.thresholds)))

    def _is_single(self) -> bool:
        return False

    def _columns(self, places: Array) -> dict[str, Any]:
        count = np.size(self.harm)
        columns: dict[str, Any] = {}
        if are_several(self.horizon):
            each = count // len(self.horizon) * len(places)
            columns["horizon"] = [horizon for horizon in self.horizon for _ in range(each)]
        columns["threshold"] = np.tile(self.thresholds[places], count)
        columns |= {key: getattr(self, key)[..., places].ravel() for key in PER_POINT}
        if self.net_benefit.ndim == 1:
            return columns
        vectors = np.arange(count).repeat(len(places))
        columns = with_names(columns, vectors, self.names, self.net_benefit.shape[:-1])
        if self.names is None and "name" in columns:
            columns["name"] = columns["name"].tolist()
        return columns

    def _parts(self) -> list[Part]:
        places = np.arange(len(self.thresholds))
        usual = np.flatnonzero(np.isin(self.thresholds.round(12), ROUND_THRESHOLDS))
        if len(places) > text.TABLE_ROWS:
            spread = np.linspace(0, places[-1], len(ROUND_THRESHOLDS)).astype(int)
            places = usual if len(usual) >= 3 else spread
        columns = self._columns(places)
        shown = {key: columns[key] for key in SHOWN if key in columns}
        if np.any(self.harm):
            shown["harm"] = np.repeat(self.harm, len(places))
        parts: list[Part] = [self._title(), shown]
        if len(places) < len(self.thresholds):
            parts.append(f"[{len(places)} of {len(self.thresholds):,} thresholds]")
        return parts

    def _title(self) -> str:
        keys = SIZES if self.n_censored is None else (*SIZES, "n_censored")
        sizes = set(zip(*(np.ravel(getattr(self, key)).tolist() for key in keys), strict=True))
        given = self.prevalence_given and np.size(self.prevalence)
        setting = text.brackets(
            text.method(self.method),
            text.horizon(self.horizon),
            text.sizes(*sizes.pop()) if len(sizes) == 1 else "",
            f"prevalence {np.fmax.reduce(np.ravel(self.prevalence)):g}" if given else "",
            text.design(self.weight_type, self.n_clusters, self.n_strata, self.n_folds),
        )
        return f"Net benefit with {text.level(self.confidence_level, 'two-sided')} {setting}"

    def __repr__(self) -> str:
        return as_text(self._parts(), MOST_ROWS)
