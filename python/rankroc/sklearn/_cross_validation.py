"""Intervals and comparisons of estimators under cross-validation."""

from collections import Counter
from collections.abc import Mapping, Sequence
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone
from sklearn.model_selection import StratifiedGroupKFold, check_cv
from sklearn.utils import _safe_indexing, get_tags, indexable
from sklearn.utils.parallel import Parallel, delayed
from sklearn.utils.validation import column_or_1d

from rankroc._analyses.compare.all_pairs import compare_all
from rankroc._analyses.marker.interval import auc_interval
from rankroc._analyses.marker.values import auc
from rankroc._design.design import Folds
from rankroc._inference.multiplicity import ADJUSTMENTS
from rankroc._inputs.keys import read_codes
from rankroc._inputs.options import checked_margin, choice, read_confidence
from rankroc._results.estimates import Estimate
from rankroc._results.many import MultipleComparison
from rankroc._statistics.definitions import WHOLE_AUC, AtThreshold, Statistic, as_statistic
from rankroc._types import Array, Data, Seed
from rankroc.sklearn._scorers import RANKING_METHODS

Split = tuple[Array, Array]  # The training rows and the test rows.


class HeldOut(NamedTuple):
    """The test sets of all splits, one after another."""

    is_positive: Array
    scores: dict[Any, Array]
    folds: Folds | None
    cluster: Array | None  # The groups within a single test set.


def compare_estimators(
    estimators: Mapping[Any, Any] | Sequence[Any],
    X: Data,
    y: Data,
    *,
    cv: Any = 5,
    groups: Data | None = None,
    statistic: Statistic = WHOLE_AUC,
    margin: float | None = None,
    adjust: str = "holm",
    confidence_level: float = 0.95,
    pos_label: Any = None,
    response_method: str | None = None,
    rng: Seed = None,
    n_jobs: int | None = None,
) -> MultipleComparison:
    """Fit classifiers on the same splits, and compare their mean statistics on the test sets.

    The variance is that of Nadeau and Bengio (Machine Learning 2003; 52: 239-281), which allows for
    the overlap of the training sets. Where test sets overlap too, it is widened. A single split is
    a plain test set, on which the fitted models are compared.

    Parameters
    ----------
    estimators
        A dict of unfitted classifiers, or a list of them or of (name, classifier) pairs.
    X, y, cv, n_jobs
        As for scikit-learn's `cross_validate`. `y` has two classes, and each set needs both. Any
        splitter will do, repeated ones too.
    groups
        A key for each row, where rows with one key are not independent. A number as `cv` then
        means `StratifiedGroupKFold`, and a split that trains and tests on one group is an error.
        The groups within a single test set are its clusters, if there are several.
    statistic, margin, adjust, confidence_level
        As for `rankroc.compare_all`.
    pos_label
        The positive class, unless it is 1 or True.
    response_method
        "decision_function" or "predict_proba". None takes the first of these that a classifier has,
        as the scorers do. The threshold of an `AtThreshold` is on this scale, so it must be named
        if a classifier has both. `BrierScore` and `NetBenefit` take "predict_proba".
    rng
        Seeds the bootstrap, which only a single split may need. It does not seed `cv`.

    Returns
    -------
    A `MultipleComparison`.

    Examples
    --------
    >>> from sklearn.datasets import make_classification
    >>> from sklearn.linear_model import LogisticRegression
    >>> from sklearn.naive_bayes import GaussianNB
    >>> from rankroc.sklearn import compare_estimators
    >>> X, y = make_classification(300, random_state=0)
    >>> result = compare_estimators([LogisticRegression(), GaussianNB()], X, y)
    >>> result.names, result.n_folds
    (['LogisticRegression', 'GaussianNB'], 5)
    """
    named = _by_name(estimators)
    # Fitting may take hours, so the options are checked first.
    least, greatest = as_statistic(statistic).bounds
    choice(adjust, "adjust", ADJUSTMENTS)
    read_confidence(confidence_level)
    if margin is not None:
        checked_margin(margin, greatest - least)
    response = _response_for(statistic, response_method, named)
    held_out = _cross_validate(named, X, y, cv, groups, pos_label, response, n_jobs)
    return compare_all(
        held_out.scores,
        y_true=held_out.is_positive,
        cluster=held_out.cluster,
        folds=held_out.folds,
        statistic=statistic,
        margin=margin,
        adjust=adjust,
        confidence_level=confidence_level,
        rng=rng,
    )


def estimator_interval(
    estimator: Any,
    X: Data,
    y: Data,
    *,
    cv: Any = 5,
    groups: Data | None = None,
    statistic: Statistic = WHOLE_AUC,
    confidence_level: float = 0.95,
    pos_label: Any = None,
    response_method: str | None = None,
    rng: Seed = None,
    n_jobs: int | None = None,
) -> Estimate:
    """Cross-validate one classifier, and give its mean statistic on the test sets an interval.

    The options are those of `compare_estimators`.

    Returns
    -------
    An `Estimate`.

    Examples
    --------
    >>> from sklearn.datasets import make_classification
    >>> from sklearn.naive_bayes import GaussianNB
    >>> from rankroc.sklearn import estimator_interval
    >>> estimator_interval(GaussianNB(), *make_classification(300, random_state=0)).method
    'nadeau-bengio'
    """
    as_statistic(statistic)
    read_confidence(confidence_level)
    named = {type(estimator).__name__: estimator}
    response = _response_for(statistic, response_method, named)
    held_out = _cross_validate(named, X, y, cv, groups, pos_label, response, n_jobs)
    return auc_interval(
        held_out.is_positive,
        *held_out.scores.values(),
        cluster=held_out.cluster,
        folds=held_out.folds,
        statistic=statistic,
        confidence_level=confidence_level,
        rng=rng,
    )


def folds_of(splits: Sequence[Split]) -> Folds | None:
    """Describe the test sets, laid end to end. A single one needs no folds."""
    if len(splits) == 1:
        return None
    tested = np.concatenate([test for _, test in splits])
    of_row = np.repeat(np.arange(len(splits), dtype=np.uint32), [len(test) for _, test in splits])
    trained = sum(len(train) for train, _ in splits)
    return Folds(of_row, len(splits), len(tested) / trained, len(tested) / len(np.unique(tested)))


def _response_for(
    statistic: Statistic, response_method: str | None, estimators: dict[Any, Any]
) -> str | None:
    if not statistic.needs_probabilities:
        if response_method is None and isinstance(statistic, AtThreshold):
            _require_one_scale(estimators)
        return response_method
    if response_method not in (None, "predict_proba"):
        raise ValueError(
            f"{statistic.name} needs probabilities, which response_method={response_method!r} "
            "does not give; leave it out"
        )
    return "predict_proba"


def _require_one_scale(estimators: dict[Any, Any]) -> None:
    for name, estimator in estimators.items():
        if all(hasattr(estimator, method) for method in RANKING_METHODS):
            raise ValueError(
                f"the estimator {name!r} has scores on two scales, so the threshold could mean "
                "either; pass response_method='predict_proba' or 'decision_function'"
            )


def _by_name(estimators: Any) -> dict[Any, Any]:
    if isinstance(estimators, Mapping):
        pairs = list(estimators.items())
    elif isinstance(estimators, list | tuple):
        kinds, pairs = Counter(type(item).__name__ for item in estimators), []
        for k, item in enumerate(estimators, 1):
            kind = type(item).__name__
            name = kind if kinds[kind] == 1 else f"{kind} {k}"
            pairs.append(item if isinstance(item, tuple) else (name, item))
    else:
        raise TypeError(
            f"estimators is of type {type(estimators).__name__}; pass a dict or a list of "
            "classifiers, or call estimator_interval for one"
        )
    if len(pairs) < 2:
        raise ValueError("there are fewer than two estimators; for one, call estimator_interval")
    if len(dict(pairs)) < len(pairs):
        raise ValueError("two estimators have the same name; rename one")
    return dict(pairs)


def _cross_validate(
    estimators: dict[Any, Any],
    X: Data,
    y: Data,
    cv: Any,
    groups: Data | None,
    pos_label: Any,
    response_method: str | None,
    n_jobs: int | None,
) -> HeldOut:
    features, labels, groups = indexable(X, column_or_1d(y), groups)
    auc(labels, np.zeros(len(labels)), pos_label=pos_label)  # Refuses labels that leave doubt.
    positive = 1 if pos_label is None else pos_label
    is_positive = labels == positive
    rows = np.arange(len(labels))  # Indexing these turns a splitter's masks into positions.
    codes = None if groups is None else read_codes(groups, len(labels), "groups")[0]
    splitter = check_cv(cv, labels, classifier=True)
    if groups is not None and isinstance(cv, Integral | None):
        splitter = StratifiedGroupKFold(splitter.n_splits)
    splits = [(rows[train], rows[test]) for train, test in splitter.split(features, labels, groups)]
    _check_splits(splits, is_positive)
    cluster = None if codes is None else _clusters_of(splits, codes)
    methods: Sequence[str] = RANKING_METHODS
    if response_method is not None:
        methods = [choice(response_method, "response_method", RANKING_METHODS)]
    parts = iter(
        Parallel(n_jobs)(
            delayed(_fit_and_score)(clone(estimator), features, labels, split, positive, methods)
            for estimator in estimators.values()
            for split in splits
        )
    )
    scores = {name: np.concatenate([next(parts) for _ in splits]) for name in estimators}
    for name, values in scores.items():
        if np.isnan(values).any():
            raise ValueError(f"the estimator {name!r} gave NaN scores; mend it, or leave it out")
    tested = np.concatenate([test for _, test in splits])
    return HeldOut(is_positive[tested], scores, folds_of(splits), cluster)


def _clusters_of(splits: Sequence[Split], codes: Array) -> Array | None:
    """Refuse a split that parts a group. Return the groups of a single test set, if several."""
    for k, (train, test) in enumerate(splits, 1):
        if np.isin(codes[test], codes[train]).any():
            raise ValueError(
                f"split {k} trains and tests on rows of one group, which flatters the models; pass "
                "a number or a splitter such as StratifiedGroupKFold as cv, or leave groups out"
            )
    tested: Array = codes[splits[0][1]]
    return tested if len(splits) == 1 and np.ptp(tested) else None


def _check_splits(splits: Sequence[Split], is_positive: Array) -> None:
    if not splits:
        raise ValueError("cv gave no splits; pass a splitter, or a list that is not used up")
    for k, (train, test) in enumerate(splits, 1):
        for words, rows in (("training", train), ("test", test)):
            if is_positive[rows].all() or not is_positive[rows].any():
                raise ValueError(
                    f"the {words} set of split {k} lacks a class; pass a stratified splitter, with "
                    "no more folds than the smaller class has subjects"
                )
        if np.isin(test, train).any():
            raise ValueError(f"split {k} tests rows that it trains on; pass sets that are disjoint")


def _fit_and_score(
    estimator: Any, X: Data, labels: Array, split: Split, positive: Any, methods: Sequence[str]
) -> Array:
    """Return the test rows' scores, of which the higher point to the positive class."""
    train, name = split[0], type(estimator).__name__
    known, unseen = (_safe_indexing(X, rows) for rows in split)
    if get_tags(estimator).input_tags.pairwise:  # A kernel has a column for each training row.
        if getattr(X, "shape", ()) != (len(labels),) * 2:
            raise ValueError(f"{name} takes a precomputed kernel; pass X as a square array")
        known, unseen = (_safe_indexing(part, train, axis=1) for part in (known, unseen))
    estimator.fit(known, labels[train])
    method = next((method for method in methods if hasattr(estimator, method)), None)
    if method is None:
        raise TypeError(f"{name} has no {' or '.join(methods)}; pass a classifier that has")
    scores = np.asarray(getattr(estimator, method)(unseen)).reshape(len(split[1]), -1)
    column = list(estimator.classes_).index(positive)
    if scores.shape[1] == 2:
        return scores[:, column]
    return scores[:, 0] if column == 1 else -scores[:, 0]  # One column speaks for the second class.
