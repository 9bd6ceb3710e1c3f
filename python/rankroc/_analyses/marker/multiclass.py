"""The AUC of more than two classes."""

from collections.abc import Iterator
from itertools import permutations
from typing import Any

import numpy as np

from rankroc._analyses.marker.interval import LIMITS
from rankroc._analyses.setting import setting_of
from rankroc._inference.covariance import NEGLIGIBLE, profile
from rankroc._inference.intervals import DeLong
from rankroc._inputs.multiclass import ManyClasses, read_classes
from rankroc._inputs.options import choice, tail_probability
from rankroc._inputs.read_sample import NAMES, make_sample
from rankroc._inputs.weights import for_inference
from rankroc._results.estimates import Estimate
from rankroc._types import Array, Data, Direction, NanPolicy, WeightType
from rankroc._warnings import ONE_MEMBER, warn_where

SCHEMES = {"ovo": "Hand and Till's multiclass AUC", "ovr": "One-vs-rest AUC"}


def multiclass_auc(
    y_true: Data,
    y_score: Data,
    *,
    scheme: str = "ovo",
    labels: Data | None = None,
    method: str | None = None,
    confidence_level: float = 0.95,
    direction: Direction = "higher",
    sample_weight: Data | None = None,
    weight_type: WeightType | None = None,
    nan_policy: NanPolicy = "raise",
    workers: int | None = None,
) -> Estimate:
    """Return the mean AUC over several classes, with a confidence interval.

    Ties count half, and rows need not sum to 1. The variance is DeLong's: each subject's components
    are added up over the AUCs that it takes part in.

    Parameters
    ----------
    y_true
        One label per subject.
    y_score
        A column of scores for each class, with the subjects in rows.
    scheme
        "ovo" averages over all ordered pairs of classes, using the first's column (Hand and Till,
        Machine Learning 2001; 45: 171-186). "ovr" averages each class against the rest.
    labels
        The class of each column, which may include classes that the sample lacks; the mean is over
        the others. By default a data frame's column names say it, as "cat" or "p_cat" do. Otherwise
        the classes are taken sorted, as scikit-learn's `predict_proba` has them, unless the column
        names or the order of the categories leave doubt.
    method
        "logit", the default, or "delong", as for `auc_interval`.
    confidence_level, direction, sample_weight, weight_type, nan_policy, workers
        As for `auc_interval`. "omit" keeps the rows that are complete.

    Examples
    --------
    >>> import rankroc
    >>> scores = [[6, 3, 1], [4, 5, 1], [3, 4, 3], [1, 7, 2], [2, 2, 6], [5, 1, 4]]
    >>> round(rankroc.multiclass_auc(list("aabbcc"), scores).estimate, 4)
    0.9167
    """
    choice(scheme, "scheme", SCHEMES)
    method = "logit" if method is None else choice(method, "method", ("logit", "delong"))
    tail = tail_probability(confidence_level, "two-sided")
    data = read_classes(y_true, y_score, labels, sample_weight, nan_policy)
    loadings, sizes, aucs = np.zeros(len(data.codes)), np.zeros((2, len(data.classes))), []
    for positive, rows in _two_class_problems(data, scheme):
        arrays = (data.codes[rows] == positive, data.columns[positive][rows])
        weights = None if data.weights is None else data.weights[rows]
        sample = for_inference(
            make_sample(NAMES, arrays, weights, None, direction, "raise", None), weight_type
        )
        fields, influences = profile(sample, workers, False)
        part = DeLong(*fields[:9])
        sizes[:, positive] = part.n_positives, part.effective_positives
        loadings[rows] += influences
        aucs.append(part.auc)
    variances = np.bincount(data.codes, (loadings / len(aucs)) ** 2)
    variance = 0.0 if variances.sum() < NEGLIGIBLE else float(variances.sum())
    auc = float(np.mean(aucs))
    if data.n_omitted and nan_policy == "propagate":
        auc = variance = np.nan
    warn_where(bool(np.isnan(variance) and auc >= 0), ONE_MEMBER)
    df = (
        variance**2 / float((variances**2 / np.maximum(sizes[1] - 1, 1)).sum())
        if variance > 0
        else 0.0
    )
    # Where the score interval stands in, it is that of the two smallest classes.
    m, n = np.sort(sizes[1])[:2].tolist()
    found = DeLong(m, n, 0, auc, variance, 0.0, np.nan, m, n, df if method == "logit" else 0.0)
    low, high = LIMITS[method](found, tail)
    warn_where(low == high, "the interval has no width, and is not to be trusted")
    total = int(sizes[0].sum())
    return Estimate(
        estimate=auc,
        standard_error=variance**0.5,
        low=low,
        high=high,
        confidence_level=float(confidence_level),
        alternative="two-sided",
        method="score" if method == "logit" and variance == 0 else method,
        name=SCHEMES[scheme],
        n_positives=total,
        n_negatives=total,
        n_omitted=data.n_omitted,
        class_sizes=dict(zip(data.classes, map(int, sizes[0]), strict=True)),
        **setting_of(direction, sample),
    )


def _two_class_problems(data: ManyClasses, scheme: str) -> Iterator[tuple[int, Any]]:
    """Yield each positive class with the rows that take part."""
    count = len(data.classes)
    if scheme == "ovr":
        return ((k, slice(None)) for k in range(count))
    members: list[Array] = [np.flatnonzero(data.codes == k) for k in range(count)]
    return ((a, np.concatenate([members[a], members[b]])) for a, b in permutations(range(count), 2))
