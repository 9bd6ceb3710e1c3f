"""The ROC curve of one marker."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from rankroc import _core
from rankroc._analyses.interval import interval_of
from rankroc._analyses.resampling import DEFAULT_RESAMPLES
from rankroc._analyses.significance import significance_of
from rankroc._analyses.statistics import WHOLE_AUC, Statistic
from rankroc._inputs.keys import read_ids
from rankroc._inputs.pairing import UNLABELLED, Subjects
from rankroc._inputs.prepare import NAMES, make_sample
from rankroc._inputs.sample import FREQUENCY, PROPAGATE, Sample, one_vector
from rankroc._inputs.scores import thresholds_from
from rankroc._inputs.weights import for_inference, with_weight_type
from rankroc._results import text
from rankroc._results.inference import Estimate, HypothesisTest
from rankroc._runtime.run import run
from rankroc._types import Alternative, Array, Data, Direction, NanPolicy, Seed, WeightType


def _frozen(array: Array) -> Array:
    array.flags.writeable = False
    return array


@dataclass(frozen=True, eq=False)
class Components:
    """DeLong's structural components, in row order. Each class's mean is the AUC.

    Attributes
    ----------
    positives
        For each positive, the share of negatives that it outranks, ties counting half.
    negatives
        For each negative, the share of positives that outrank it, ties counting half.
    """

    positives: Array
    negatives: Array


@dataclass(frozen=True, eq=False, repr=False)
class Roc:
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
    _subjects: Subjects
    _sample: Sample  # With tie groups for scores, so that nothing is sorted again.

    @cached_property
    def fpr(self) -> Array:
        """The false positive rate at each threshold."""
        return _frozen(self._points[:, 0] / self._points[-1, 0])

    @cached_property
    def tpr(self) -> Array:
        """The true positive rate at each threshold."""
        return _frozen(self._points[:, 1] / self._points[-1, 1])

    @cached_property
    def components(self) -> Components:
        """DeLong's structural components of the rows used."""
        values = run(_core.components, self._sample, None, None)
        if np.isnan(self.auc):
            values.fill(np.nan)
        classes, used = self._subjects.classes, self._subjects.used
        return Components(*(_frozen(values.compress(used & (classes == c))) for c in (1, 0)))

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
            for_inference(self._sample),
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
        return significance_of(for_inference(self._sample), null, alternative, workers, progress)

    def to_dict(self) -> dict[str, Any]:
        """Return the points as columns, for `pandas.DataFrame` or `polars.DataFrame`."""
        thresholds = (
            self.thresholds.tolist() if self.thresholds.dtype == object else self.thresholds
        )
        return {"threshold": thresholds, "fpr": self.fpr, "tpr": self.tpr}

    def __repr__(self) -> str:
        title = "ROC curve" if self.name is None else f"ROC curve of {self.name}"
        sizes = text.sizes(self.n_positives, self.n_negatives, self.n_omitted)
        return f"{title}: AUC {self.auc:.3f} ({self.direction} scores are positive; {sizes})"


def roc(
    y_true: Data,
    y_score: Data,
    *,
    ids: Data | None = None,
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
    sample_weight, weight_type
        As for `auc_interval`. Only intervals, tests and comparisons need `weight_type`.
    ids
        A distinct key for each subject, by which `compare` pairs the rows of two curves.
    name
        Shown when the curve is printed.

    Examples
    --------
    >>> import rankroc
    >>> curve = rankroc.roc([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8])
    >>> curve
    ROC curve: AUC 0.750 (higher scores are positive; 2 positives, 2 negatives)
    >>> curve.tpr
    array([0. , 0.5, 0.5, 1. , 1. ])
    """
    given = make_sample(
        NAMES,
        (y_true, y_score),
        sample_weight,
        pos_label,
        direction,
        nan_policy,
        None,
        {"ids": ids},
    )
    given, scores = one_vector(with_weight_type(given, weight_type))
    keys = None if ids is None else read_ids(ids, given.rows)
    classes, used, groups, points, examples, omitted, auc = run(
        _core.tie_table, given, workers, progress
    )
    if given.weight_type == FREQUENCY:
        n_negatives, n_positives = map(int, points[-1])
    else:
        n_positives = int(np.count_nonzero(used & (classes == 1)))
        n_negatives = int(np.count_nonzero(used)) - n_positives
    weights = None if given.weights is None else given.weights.astype(np.float64)
    dropped = None if not omitted else ~used if weights is None else ~used & (weights != 0)
    if omitted and given.nan_policy == PROPAGATE:
        points, thresholds = np.full((1, 2), np.nan), np.full(1, np.nan)
    else:
        thresholds = thresholds_from(scores, examples, given.higher[0])
    index = given.described().row_index
    subjects = Subjects(
        classes,
        used,
        groups,
        1 if pos_label is None else pos_label,
        keys,
        None if index is None else index.copy(deep=True),
    )
    sample = Sample(
        shape=(),
        rows=given.rows,
        scores=(groups,),
        higher=(False,),
        nan_policy=given.nan_policy,
        names=NAMES,
        weights=weights,
        weight_type=given.weight_type,
        labels=classes if omitted else classes.view(bool),
        label_mask=classes == UNLABELLED if omitted else None,
        score_mask=dropped,
        groups=(max(1, len(examples)),),
    )
    return Roc(
        auc,
        _frozen(thresholds),
        n_positives,
        n_negatives,
        omitted,
        direction,
        name,
        points,
        subjects,
        sample,
    )
