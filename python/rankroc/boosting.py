"""Metrics for early stopping in XGBoost and LightGBM. Neither is imported here.

Each serves both the scikit-learn interface (`eval_metric=`) and the native one (`custom_metric=`
and `feval=`), uses the validation set's weights, and tells the library which way is better.
"""

import math
import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from rankroc._inputs.read_sample import NAMES, make_sample
from rankroc._kernel import calls
from rankroc._kernel.execution import BY_DEFAULT
from rankroc._statistics.definitions import WHOLE_AUC, Statistic, as_statistic
from rankroc._statistics.estimation import sample_for
from rankroc._types import Array, Data

__all__ = ["lightgbm_metric", "xgboost_metric"]


def xgboost_metric(statistic: Statistic = WHOLE_AUC) -> Any:
    """Return a statistic as XGBoost's `eval_metric` or `custom_metric`.

    XGBoost minimises a metric unless its name starts like one that it knows, such as "auc". So
    `roc_auc_score` or `partial_auc`, passed as they are, keep only the first tree. The name of this
    one starts with "auc" wherever higher is better.

    Parameters
    ----------
    statistic
        Such as `PartialAUC(fpr=(0, 0.1))` or `BrierScore()`. With several classes or labels, it is
        the mean over them, each against the rest. Where it is 0 / 0, as a PPV is before any row
        reaches its threshold, it takes its worst possible value.

    Examples
    --------
    >>> from rankroc import AveragePrecision
    >>> from rankroc.boosting import xgboost_metric
    >>> xgboost_metric(AveragePrecision()).__name__
    'auc_average_precision'
    """
    return _ForXGBoost(_checked(statistic))


def lightgbm_metric(statistic: Statistic = WHOLE_AUC) -> Any:
    """Return a statistic as LightGBM's `eval_metric` or `feval`.

    LightGBM stops as soon as any of its metrics stalls. To stop on this one alone, pass the
    parameter `metric="None"`. `statistic` is as for `xgboost_metric`.

    Examples
    --------
    >>> from rankroc.boosting import lightgbm_metric
    >>> lightgbm_metric()([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8])
    ('auc', 0.75, True)
    """
    return _ForLightGBM(_checked(statistic))


# These are classes, not closures, so that a model that holds one can be pickled.
@dataclass(frozen=True)
class _ForXGBoost:
    statistic: Statistic

    @property
    def __name__(self) -> str:
        name = _identifier(self.statistic)
        if self.statistic.lower_is_better:
            return f"loss_{name}"
        return name if name.startswith("auc") else f"auc_{name}"

    def __call__(self, first: Data, second: Any, sample_weight: Data | None = None) -> Any:
        if not hasattr(second, "get_label"):
            return _evaluate(self.statistic, first, second, sample_weight)
        weights = second.get_weight()  # Empty if there are none.
        value = _evaluate(
            self.statistic, second.get_label(), first, weights if len(weights) else None
        )
        return self.__name__, value


@dataclass(frozen=True)
class _ForLightGBM:
    statistic: Statistic

    # LightGBM passes weights to a function with exactly three parameters.
    def __call__(self, first: Data, second: Any, weights: Data | None = None) -> Any:
        if hasattr(second, "get_label"):
            first, second, weights = second.get_label(), first, second.get_weight()
        value = _evaluate(self.statistic, first, second, weights)
        return _identifier(self.statistic), value, not self.statistic.lower_is_better


def _checked(statistic: Statistic) -> Statistic:
    if not as_statistic(statistic)._is_in_kernel:
        raise ValueError(f"{statistic.name} cannot serve as a metric; pass one such as AUC()")
    return statistic


def _identifier(statistic: Statistic) -> str:
    """Leave out of its name what XGBoost would split its log at."""
    return "_".join(re.findall(r"[a-z0-9.]+", statistic.name.lower()))


def _evaluate(statistic: Statistic, y_true: Data, y_score: Data, weights: Data | None) -> float:
    labels, scores = np.asarray(y_true), np.asarray(y_score)
    if scores.ndim == 1:
        if labels.dtype.kind in "iuf" and labels.max(initial=0) > 1:
            raise ValueError(
                f"the validation set has the label {labels.max():g}, but one prediction for each "
                "row; with several classes, use an objective such as 'multi:softprob'"
            )
        return _of_column(statistic, labels, scores, weights)
    if labels.size == scores.size:  # Several labels, which XGBoost flattens.
        labels = labels.reshape(scores.shape)
    else:
        labels = labels[:, None] == np.arange(scores.shape[1])
    for k in np.flatnonzero(labels.all(axis=0) | ~labels.any(axis=0))[:1]:
        raise ValueError(
            f"the validation set has class or label {k} in no row, or in all; stratify the split"
        )
    columns = zip(labels.T, scores.T, strict=True)
    return float(np.mean([_of_column(statistic, *column, weights) for column in columns]))


def _of_column(statistic: Statistic, labels: Array, scores: Array, weights: Data | None) -> float:
    sample = make_sample(NAMES, (labels, scores), weights, None, "higher", "raise", None)
    value = float(
        calls.measure(sample_for(statistic, sample), statistic._kernel_form(), BY_DEFAULT)
    )
    # Nothing would ever count as better than a first value of NaN.
    return statistic.bounds[statistic.lower_is_better] if math.isnan(value) else value
