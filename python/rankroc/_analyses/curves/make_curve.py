"""Sorts one marker into a curve."""

from typing import Any

import numpy as np

from rankroc._analyses.curves.roc import Roc, frozen
from rankroc._design.pairing import UNLABELLED, Subjects
from rankroc._inputs.arrays import take
from rankroc._inputs.keys import read_ids, read_keys
from rankroc._inputs.read_sample import NAMES, make_sample
from rankroc._inputs.samples import FREQUENCY, PROPAGATE, Sample, one_vector
from rankroc._inputs.scores import thresholds_from
from rankroc._inputs.weights import with_weight_type
from rankroc._kernel import calls
from rankroc._kernel.execution import Execution
from rankroc._types import Data, Direction, NanPolicy, WeightType


def roc(
    y_true: Data,
    y_score: Data,
    *,
    ids: Data | None = None,
    cluster: Data | None = None,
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
    cluster
        A key for each row, where rows with one key are not independent, such as the lesions of one
        patient. Intervals and tests then treat the clusters as the sample.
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
        {"ids": ids, "cluster": cluster},
    )
    given, scores = one_vector(with_weight_type(given, weight_type))
    keys = None if ids is None else read_ids(ids, given.rows)
    cluster_keys, clusters = (
        (None, None) if cluster is None else read_keys(cluster, given.rows, "cluster")
    )
    classes, used, groups, points, examples, omitted, auc = calls.tie_table(
        given, Execution(workers, progress)
    )
    if given.weight_type == FREQUENCY:
        n_negatives, n_positives = map(int, points[-1])
    else:
        n_positives = int(np.count_nonzero(used & (classes == 1)))
        n_negatives = int(np.count_nonzero(used)) - n_positives
    weights = None if given.weights is None else given.weights.astype(np.float64)
    dropped = None if not omitted else ~used if weights is None else ~used & (weights != 0)
    distinct = scores._replace(data=take(scores.data, examples), mask=None)
    if omitted and given.nan_policy == PROPAGATE:
        points, thresholds = np.full((1, 2), np.nan), np.full(1, np.nan)
    else:
        thresholds = thresholds_from(distinct, given.higher[0])
    index = given.described().row_index
    subjects = Subjects(
        classes,
        used,
        groups,
        1 if pos_label is None else pos_label,
        keys,
        None if index is None else index.copy(deep=True),
        cluster_keys,
    )
    complete = not omitted and (weights is None or classes.max() < UNLABELLED)
    sample = Sample(
        shape=(),
        rows=given.rows,
        scores=(groups,),
        higher=(False,),
        nan_policy=given.nan_policy,
        names=NAMES,
        weights=weights,
        weight_type=given.weight_type,
        labels=classes.view(bool) if complete else classes,
        label_mask=None if complete else classes == UNLABELLED,
        score_mask=dropped,
        clusters=clusters,
        groups=(max(1, len(examples)),),
    )
    return Roc(
        auc,
        frozen(thresholds),
        n_positives,
        n_negatives,
        omitted,
        direction,
        name,
        points,
        distinct,
        subjects,
        sample,
    )
