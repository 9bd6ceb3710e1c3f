"""The comparison of many classifiers."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from rankroc._analyses.compare.tables import MultipleComparison, tabulate
from rankroc._analyses.curves.roc import Roc
from rankroc._analyses.setting import setting_of
from rankroc._design.cohorts import Cohort, Design, design_of
from rankroc._inference.covariance import Joint, estimate_jointly
from rankroc._inference.multiplicity import ADJUSTMENTS
from rankroc._inputs.adapters import adopted
from rankroc._inputs.frames import column_names
from rankroc._inputs.keys import read_keys
from rankroc._inputs.options import choice, optional_flag, proportion
from rankroc._inputs.read_sample import DIRECTIONS, make_sample
from rankroc._inputs.samples import Sample, columns_of, complete_in_all
from rankroc._inputs.scores import thresholds_from
from rankroc._inputs.weights import for_inference
from rankroc._types import Data, Direction, NanPolicy, WeightType

MOST_CURVES = 5000
ARGUMENTS = ("y_true", "curves", "sample_weight")


def compare_all(
    curves: Sequence[Roc] | Mapping[Any, Roc] | Data,
    *,
    paired: bool | None = None,
    adjust: str = "holm",
    confidence_level: float = 0.95,
    y_true: Data | None = None,
    pos_label: Any = None,
    direction: Direction | Mapping[Any, Direction] = "higher",
    sample_weight: Data | None = None,
    weight_type: WeightType | None = None,
    cluster: Data | None = None,
    nan_policy: NanPolicy = "raise",
    workers: int | None = None,
    progress: bool | None = None,
) -> MultipleComparison:
    """Compare the AUCs of many classifiers by DeLong's covariance, sorting each once.

    Parameters
    ----------
    curves
        A list or dict of curves from `roc`. With `y_true`, a data frame or a dict of scores.
    paired
        As for `compare`. Paired classifiers are compared on the rows that are complete in all.
    adjust
        The correction of the pairs' p-values: "holm", "bonferroni", "bh" (Benjamini and Hochberg),
        "by" (Benjamini and Yekutieli) or "none".
    confidence_level, workers, progress
        As for `auc_interval`.
    y_true, pos_label, direction, sample_weight, weight_type, cluster, nan_policy
        For scores only, as for `roc`. `direction` may be a dict by name; the rest are "higher".

    Examples
    --------
    >>> import rankroc
    >>> scores = {"a": [1, 2, 3, 6, 4, 5, 7, 8], "b": [5, 1, 7, 3, 2, 8, 4, 6]}
    >>> result = rankroc.compare_all(scores, y_true=[0, 0, 0, 0, 1, 1, 1, 1])
    >>> result.auc, round(result.joint.pvalue, 3)
    (array([0.875, 0.625]), 0.386)
    """
    choice(adjust, "adjust", ADJUSTMENTS)
    proportion(confidence_level, "confidence_level")
    paired = optional_flag(paired, "paired")
    curves = adopted(curves, "curves")
    names = _names_of(curves)
    options: dict[str, Any] = {
        "pos_label": pos_label,
        "sample_weight": sample_weight,
        "weight_type": weight_type,
        "cluster": cluster,
    }
    if y_true is None:
        unset = all(value is None for value in options.values())
        if not unset or (direction, nan_policy) != ("higher", "raise"):
            raise ValueError("options for scores have no effect on curves; pass them to roc")
        joint, thresholds, design = _estimate_curves(curves, paired, workers, progress)
        setting = setting_of([curve.direction for curve in _items_of(curves)], design.cohorts)
        setting.update(paired=design.paired, pairing=design.reason)
        return tabulate(joint, names, thresholds, setting, adjust, float(confidence_level))
    if paired is False:
        raise ValueError("scores that share y_true are paired; for separate samples pass curves")
    if any(isinstance(column, Roc) for column in _items_of(curves)):
        raise ValueError("curves have their own labels; leave y_true out")
    scores = dict(enumerate(curves)) if isinstance(curves, list | tuple) else curves
    words = _directions(direction, names)
    data, beside = (y_true, scores), {"cluster": cluster}
    sample = make_sample(
        ARGUMENTS, data, sample_weight, pos_label, "higher", nan_policy, None, beside
    )
    sample = complete_in_all(for_inference(sample, weight_type))
    if cluster is not None:
        sample = sample._replace(clusters=read_keys(cluster, sample.rows, "cluster")[1])
    joint, thresholds = _estimate_columns(sample, words, workers, progress)
    setting = setting_of(words, sample)
    setting.update(paired=True, pairing="paired: all classifiers share y_true")
    return tabulate(joint, names, thresholds, setting, adjust, float(confidence_level))


def _names_of(curves: Any) -> list[Any]:
    columns = column_names(curves, "curves")
    if columns is not None or isinstance(curves, Mapping):
        names = list(curves if columns is None else columns.names)
    elif isinstance(curves, list | tuple):
        names = [getattr(curve, "name", None) or f"curve {k + 1}" for k, curve in enumerate(curves)]
    else:
        raise TypeError(
            f"curves is of type {type(curves).__name__}; pass a list, a dict or a data frame"
        )
    if not 2 <= len(names) <= MOST_CURVES:
        raise ValueError(
            f"there are {len(names):,} curves; pass from 2 up to the limit of {MOST_CURVES:,}"
        )
    if columns is not None and len(set(names)) < len(names):
        raise ValueError("two columns have the same name; rename one")
    return names


def _items_of(given: Any) -> list[Any]:
    """Return the items of a list or a dict, and none for a data frame."""
    if isinstance(given, Mapping):
        return list(given.values())
    return list(given) if isinstance(given, list | tuple) else []


def _directions(direction: Any, names: list[Any]) -> list[Any]:
    given = direction if isinstance(direction, Mapping) else dict.fromkeys(names, direction)
    if unknown := set(given) - set(names):
        raise ValueError(
            f"direction names {unknown.pop()!r}, which is not a classifier; pass one of {names}"
        )
    return [choice(given.get(name, "higher"), "direction", DIRECTIONS) for name in names]


def _estimate_curves(
    given: Any, paired: bool | None, workers: int | None, progress: bool | None
) -> tuple[Joint, list[Any], Design]:
    curves = _items_of(given)
    if not curves or not all(isinstance(curve, Roc) for curve in curves):
        raise TypeError("pass curves from rankroc.roc, or scores together with y_true=")
    samples = [for_inference(curve._sample) for curve in curves]
    design = design_of([curve._subjects for curve in curves], samples, paired, each=True)
    joint = estimate_jointly(design.cohorts, workers, progress)
    thresholds: list[Any] = [np.nan] * len(curves)
    for cohort in design.cohorts:
        for k, groups in zip(cohort.members, cohort.sample.scores, strict=True):
            if not np.isnan(row := joint.most_accurate[3, k]):
                point = 0 if row < 0 else int(groups[int(row)]) + 1
                (thresholds[k],) = curves[k].thresholds[point : point + 1].tolist()
    return joint, thresholds, design


def _estimate_columns(
    sample: Sample, directions: list[Any], workers: int | None, progress: bool | None
) -> tuple[Joint, list[Any]]:
    columns, higher = columns_of(sample), [word == "higher" for word in directions]
    if any(higher) and not all(higher):
        # A batch has one direction. Negated floats and complemented integers lose nothing.
        turned = tuple(
            data if up else -data if data.dtype.kind == "f" else ~data
            for (data, *_), up in zip(columns, higher, strict=True)
        )
        sample = sample._replace(scores=(turned,))
    cohort = Cohort(
        list(range(len(columns))), sample._replace(higher=(any(higher),)), sample.clusters
    )
    joint = estimate_jointly([cohort], workers, progress)
    thresholds: list[Any] = [np.nan] * len(columns)
    for k, (scores, row) in enumerate(zip(columns, joint.most_accurate[3], strict=True)):
        if not np.isnan(row):
            score = scores._replace(data=scores.data[[max(0, int(row))]])
            thresholds[k] = thresholds_from(score, higher[k]).tolist()[int(row >= 0)]
    return joint, thresholds
