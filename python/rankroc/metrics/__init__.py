"""Stand-ins for the ranking metrics of `sklearn.metrics`, which need not be installed.

Signatures, values, return types, warnings and exception classes are scikit-learn's. The differences
are refusals of input that it would score wrongly: negative weights, masked entries, and two Series
with the same keys in different orders.
"""

from rankroc.metrics._curves import (
    auc,
    confusion_matrix_at_thresholds,
    det_curve,
    precision_recall_curve,
    roc_curve,
)
from rankroc.metrics._scores import average_precision_score, roc_auc_score

__all__ = [
    "auc",
    "average_precision_score",
    "confusion_matrix_at_thresholds",
    "det_curve",
    "precision_recall_curve",
    "roc_auc_score",
    "roc_curve",
]
