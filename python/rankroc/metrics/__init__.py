"""A stand-in for `sklearn.metrics`. The ranking metrics here work without scikit-learn.

Signatures, values, return types, warnings and exception classes are scikit-learn's. The differences
are exact counts, and refusals of input that it would score wrongly: negative weights, masked
entries, and two Series with the same keys in different orders.

Every other name is handed on to scikit-learn, which is imported only then. `RocCurveDisplay` and
`PrecisionRecallDisplay` are subclasses of its own that draw our curves.
"""

from typing import Any

from rankroc.metrics import _handed_on
from rankroc.metrics._curves import (
    auc,
    confusion_matrix_at_thresholds,
    det_curve,
    precision_recall_curve,
    roc_curve,
)
from rankroc.metrics._scores import average_precision_score, roc_auc_score
from rankroc.metrics._thresholds import metric_at_thresholds

__all__ = [
    "auc",
    "average_precision_score",
    "confusion_matrix_at_thresholds",
    "det_curve",
    "metric_at_thresholds",
    "precision_recall_curve",
    "roc_auc_score",
    "roc_curve",
]


def __getattr__(name: str) -> Any:
    return globals().setdefault(name, _handed_on.look_up(name))
