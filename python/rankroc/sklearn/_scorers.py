"""Scorers for scikit-learn's model selection."""

import inspect
from typing import Any

from sklearn.metrics import make_scorer

from rankroc import metrics
from rankroc._inputs.options import choice

RANKING_METHODS = ("decision_function", "predict_proba")
_SCORERS: dict[str, tuple[Any, Any, dict[str, str]]] = {
    "roc_auc": (metrics.roc_auc_score, RANKING_METHODS, {}),
    "average_precision": (metrics.average_precision_score, RANKING_METHODS, {}),
    **{
        f"roc_auc_{scheme}{suffix}": (
            metrics.roc_auc_score,
            "predict_proba",
            {"multi_class": scheme, **options},
        )
        for scheme in ("ovr", "ovo")
        for suffix, options in (("", {}), ("_weighted", {"average": "weighted"}))
    },
}


def get_scorer(name: str, **options: Any) -> Any:
    """Return a new scorer, for `scoring=` in place of the string that scikit-learn knows it by.

    Parameters
    ----------
    name
        "roc_auc", "average_precision", "roc_auc_ovr" or "roc_auc_ovo". The last two also take the
        suffix "_weighted".
    **options
        Passed on to the metric, such as `max_fpr=0.1`, or `pos_label` for average precision.

    Examples
    --------
    >>> from rankroc.sklearn import get_scorer
    >>> scorer = get_scorer("roc_auc", max_fpr=0.1)
    """
    metric, response_method, defaults = _SCORERS[choice(name, "name", _SCORERS)]
    inspect.signature(metric).bind(None, None, **options)  # A search would swallow the error.
    return make_scorer(metric, response_method=response_method, **defaults | options)


roc_auc_scorer = get_scorer("roc_auc")
average_precision_scorer = get_scorer("average_precision")
