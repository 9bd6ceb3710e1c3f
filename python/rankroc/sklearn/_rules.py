"""A panel of bidirectional cut-off rules."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from rankroc._inputs.adapters import is_sparse
from rankroc._inputs.options import count_of
from rankroc._stored import Stored
from rankroc._types import Array, Data
from rankroc.sklearn._training import SPARSE, rank_quietly, training_data

FLOATS = (np.float64, np.float32)


@dataclass(frozen=True, repr=False, eq=False)
class Rule(Stored):
    """A few features that between them vote on many samples. It prints a line for each.

    Attributes
    ----------
    features, names
        Their positions and names.
    weights
        Each one's AUC, folded to be above 0.5.
    above, classes_above, below, classes_below
        A value above the one cut-off votes for its class, and a value below the other for the
        other class. In between the feature abstains. An infinite cut-off is never passed.
    """

    features: Array
    names: list[str]
    weights: Array
    above: Array
    classes_above: Array
    below: Array
    classes_below: Array
    _digits: Array  # Enough to keep both cut-offs between the values next to them.

    def __repr__(self) -> str:
        lines = []
        for j, name in enumerate(self.names):
            sides = (
                (">", self.above[j], self.classes_above[j]),
                ("<", self.below[j], self.classes_below[j]),
            )
            votes = (
                f"{label} if {sign} {cut:.{self._digits[j]}g}"
                for sign, cut, label in sides
                if np.isfinite(cut)
            )
            lines.append(f"{name} (AUC {self.weights[j]:.3f}): {', '.join(votes)}")
        return "\n".join(lines)


class RulePanelClassifier(Stored, ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Classify two classes by votes of cut-off rules, after Parodi, Izzotti and Muselli (2005).

    Each feature gets two cut-offs that make no error in training, one for each class, and abstains
    between them. A rule gathers the high-AUC features that vote on the most samples not yet
    covered; the next rule uses other features. Votes are weighted by the AUC. It suits many
    features and few samples, and overfits them: judge it only by cross-validation.

    Parameters
    ----------
    n_rules
        How many rules the panel has at most.
    rule_size
        How many features a rule has at most.
    pool_size
        How many of the best unused features a rule chooses among.
    workers
        As for `rankroc.auc`.

    Attributes
    ----------
    rules_
        The panel. `describe` prints it.
    classes_, fallback_class_
        The two classes, sorted, and the one with more training samples (the first, if equal).

    Examples
    --------
    >>> from rankroc.sklearn import RulePanelClassifier
    >>> panel = RulePanelClassifier().fit([[1], [2], [4], [3], [5]], list("nnnyy"))
    >>> print(panel.describe())
    Rule 1
      x0 (AUC 0.833): y if > 4.5, n if < 2.5
    If no feature votes, or the votes cancel: n
    >>> panel.decision_function([[1], [3], [6]]).round(2), panel.predict([[1], [3], [6]])
    (array([-0.83,  0.  ,  0.83]), array(['n', 'n', 'y'], dtype='<U1'))
    """

    def __init__(
        self,
        n_rules: int = 5,
        *,
        rule_size: int = 3,
        pool_size: int = 50,
        workers: int | None = None,
    ) -> None:
        self.n_rules = n_rules
        self.rule_size = rule_size
        self.pool_size = pool_size
        self.workers = workers

    def fit(self, X: Data, y: Data) -> Self:
        """Select features and cut-offs from a dense or sparse matrix, and return the classifier."""
        count, size, pool = (
            count_of(getattr(self, name), name) for name in ("n_rules", "rule_size", "pool_size")
        )
        matrix, classes, codes = training_data(self, X, y, dtype=FLOATS)
        if len(classes) > 2:
            raise ValueError(
                f"Only binary classification is supported. y has {len(classes)} classes; "
                "wrap the panel in OneVsRestClassifier"
            )
        positive = codes == 1
        ranking = rank_quietly(codes, matrix, workers=self.workers)
        best = ranking.order[ranking.score[ranking.order] > 0.5][: pool + count * size]
        values, rising = _columns(matrix, best), ranking.auc[best] > 0.5
        high = positive[:, None] == rising
        (above, digits), (below, other_digits) = _cut_off(values, high), _cut_off(-values, ~high)
        below, digits = 0 - below, np.maximum(digits, other_digits)
        names = getattr(self, "feature_names_in_", None)
        self.classes_, self.fallback_class_ = classes, classes[np.bincount(codes).argmax()]
        self.rules_ = [
            Rule(
                best[chosen],
                [f"x{j}" if names is None else names[j] for j in best[chosen]],
                ranking.score[best[chosen]],
                above[chosen],
                classes[1 * rising[chosen]],
                below[chosen],
                classes[1 - rising[chosen]],
                digits[chosen],
            )
            for chosen in _cover((values > above) | (values < below), count, size, pool)
        ]
        self._twice_pairs = 2 * int(positive.sum()) * int((~positive).sum())
        return self

    def decision_function(self, X: Data) -> Array:
        """Return the weighted votes for the second class less those for the first; 0 abstains."""
        check_is_fitted(self)
        matrix = validate_data(self, X, accept_sparse=SPARSE, dtype=FLOATS, reset=False)
        # Whole numbers of pairs, so that votes which cancel give exactly 0.
        lead = np.zeros(matrix.shape[0])
        for rule in self.rules_:
            values = _columns(matrix, rule.features)
            pairs = np.rint(rule.weights * self._twice_pairs)
            signs = np.where(rule.classes_above == self.classes_[1], 1, -1)
            lead += (1.0 * (values > rule.above) - (values < rule.below)) @ (signs * pairs)
        return lead / self._twice_pairs

    def predict(self, X: Data) -> Array:
        """Return the class with more votes, or the larger class where the panel abstains."""
        lead = self.decision_function(X)
        later = lead >= 0 if self.fallback_class_ == self.classes_[1] else lead > 0
        return self.classes_[later.astype(int)]  # type: ignore[no-any-return]

    def describe(self) -> str:
        """Return the panel in words."""
        check_is_fitted(self)
        rules = (f"Rule {k}\n{rule}".replace("\n", "\n  ") for k, rule in enumerate(self.rules_, 1))
        last = f"If no feature votes, or the votes cancel: {self.fallback_class_}"
        return "\n".join([*rules, last])

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse, tags.classifier_tags.multi_class = True, False
        return tags


def _columns(matrix: Any, features: Array) -> Array:
    chosen = matrix[:, features]
    return np.asarray(chosen.toarray() if is_sparse(chosen) else chosen, np.float64)


def _cut_off(values: Array, own: Array) -> tuple[Array, Array]:
    """Return, per column, a cut-off that only `own` samples exceed, and the digits that it needs.

    It is infinite if none can.
    """
    last = np.where(own, -np.inf, values).max(axis=0)
    following = np.where(values > last, values, np.inf).min(axis=0)
    middle = last / 2 + following / 2
    # Between neighbouring floats there is no midpoint.
    usable = np.isinf(following) | ((last <= middle) & (middle < following))
    middle[~usable] = last[~usable]
    with np.errstate(all="ignore"):
        digits = 3 + np.log10(abs(middle) / (middle - last))
    return middle, np.where(np.isfinite(middle), np.nan_to_num(digits).clip(6, 17), 6).astype(int)


def _cover(votes: Array, count: int, size: int, pool: int) -> Iterator[list[int]]:
    """Yield each rule's columns, given which samples each column votes on, best column first."""
    unused = list(range(votes.shape[1]))
    for _ in range(count):
        candidates, uncovered = unused[:pool], np.ones(len(votes), bool)
        chosen: list[int] = []
        while len(chosen) < size and (gains := votes[:, candidates][uncovered].sum(axis=0)).any():
            chosen.append(candidates[gains.argmax()])
            uncovered &= ~votes[:, chosen[-1]]
        if not chosen:
            return
        yield chosen
        unused = [column for column in unused if column not in chosen]
