"""Feature selection by the AUC."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils.validation import check_is_fitted

from rankroc._inputs.options import count_of, proportion
from rankroc._statistics.definitions import WHOLE_AUC, Statistic
from rankroc._stored import Stored
from rankroc._types import Alternative, Array, Data
from rankroc.sklearn._training import rank_quietly, training_data


class AUCSelector(Stored, SelectorMixin, BaseEstimator):  # type: ignore[misc]
    """Keep the features that best separate the classes, each taken alone.

    With more than two classes, the classes take turns to pick their best feature against the rest.
    Put it in a pipeline, so that cross-validation selects anew in each fold.

    Parameters
    ----------
    k
        How many features to keep at most, or None for no such limit.
    fdr
        If given, keep only features whose Benjamini-Hochberg adjusted p-value is at most this.
    statistic, alternative, workers
        As for `rankroc.rank_features`. None is the AUC. Of two classes, the later is positive.

    Attributes
    ----------
    ranking_
        The result of `rankroc.rank_features`.
    scores_, pvalues_
        Each feature's score and p-value, the best over the classes.
    classes_
        The classes, sorted.

    Examples
    --------
    >>> from rankroc.sklearn import AUCSelector
    >>> X = [[1, 9, 1], [3, 8, 2], [2, 7, 2], [4, 6, 1]]
    >>> AUCSelector(k=2).fit(X, [0, 0, 1, 1]).get_support()
    array([ True,  True, False])
    """

    def __init__(
        self,
        k: int | None = 10,
        *,
        fdr: float | None = None,
        statistic: Statistic | None = None,
        alternative: Alternative = "two-sided",
        workers: int | None = None,
    ) -> None:
        self.k = k
        self.fdr = fdr
        self.statistic = statistic
        self.alternative = alternative
        self.workers = workers

    def fit(self, X: Data, y: Data) -> Self:
        """Rank the features of a dense or sparse matrix, and return the selector."""
        most = None if self.k is None else count_of(self.k, "k")
        fdr = 1.0 if self.fdr is None else proportion(self.fdr, "fdr")
        matrix, self.classes_, codes = training_data(self, X, y)
        self.ranking_ = ranking = rank_quietly(
            codes,
            matrix,
            statistic=WHOLE_AUC if self.statistic is None else self.statistic,
            alternative=self.alternative,
            workers=self.workers,
        )
        vars(ranking).update(
            names=list(self.feature_names_in_) if hasattr(self, "feature_names_in_") else None,
            classes=ranking.classes and self.classes_.tolist(),
        )
        score, pvalue, adjusted, order = np.atleast_2d(
            ranking.score, ranking.pvalue, ranking.adjusted_pvalue, ranking.order
        )
        self.scores_, self.pvalues_ = score.max(axis=0), pvalue.min(axis=0)
        turns = order.T[fdr >= np.take_along_axis(adjusted, order, 1).T]
        self.support_ = np.zeros(self.n_features_in_, bool)
        self.support_[turns[np.sort(np.unique(turns, return_index=True)[1])][:most]] = True
        return self

    def _get_support_mask(self) -> Array:
        check_is_fitted(self)
        return self.support_

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.target_tags.required = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags
