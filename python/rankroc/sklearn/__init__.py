"""Scorers, estimators and comparisons for scikit-learn. Needs the extra `sklearn`."""

from rankroc._extras import require

require("sklearn", "rankroc.sklearn")

from rankroc.sklearn._cross_validation import compare_estimators, estimator_interval  # noqa: E402
from rankroc.sklearn._rules import Rule, RulePanelClassifier  # noqa: E402
from rankroc.sklearn._scorers import (  # noqa: E402
    average_precision_scorer,
    get_scorer,
    roc_auc_scorer,
)
from rankroc.sklearn._selection import AUCSelector  # noqa: E402

__all__ = [
    "AUCSelector",
    "Rule",
    "RulePanelClassifier",
    "average_precision_scorer",
    "compare_estimators",
    "estimator_interval",
    "get_scorer",
    "roc_auc_scorer",
]
