"""The names of `sklearn.metrics` that need scikit-learn, which is imported only for them."""

import importlib
from importlib.util import find_spec
from typing import Any

from rankroc._extras import require

DISPLAYS = ("PrecisionRecallDisplay", "RocCurveDisplay")
# Without scikit-learn, these say how to install it. Any other name must then be a plain
# AttributeError, since pickle and other tools probe every module for names.
KNOWN = """
    ConfusionMatrixDisplay DetCurveDisplay DistanceMetric PrecisionRecallDisplay
    PredictionErrorDisplay RocCurveDisplay accuracy_score adjusted_mutual_info_score
    adjusted_rand_score balanced_accuracy_score brier_score_loss calinski_harabasz_score
    check_scoring class_likelihood_ratios classification_report cluster cohen_kappa_score
    completeness_score confusion_matrix consensus_score coverage_error d2_absolute_error_score
    d2_brier_score d2_log_loss_score d2_pinball_score d2_tweedie_score davies_bouldin_score
    dcg_score euclidean_distances explained_variance_score f1_score fbeta_score
    fowlkes_mallows_score get_scorer get_scorer_names hamming_loss hinge_loss
    homogeneity_completeness_v_measure homogeneity_score jaccard_score
    label_ranking_average_precision_score label_ranking_loss log_loss make_scorer matthews_corrcoef
    max_error mean_absolute_error mean_absolute_percentage_error mean_gamma_deviance
    mean_pinball_loss mean_poisson_deviance mean_squared_error mean_squared_log_error
    mean_tweedie_deviance median_absolute_error multilabel_confusion_matrix mutual_info_score
    nan_euclidean_distances ndcg_score normalized_mutual_info_score pair_confusion_matrix
    pairwise_distances pairwise_distances_argmin pairwise_distances_argmin_min
    pairwise_distances_chunked pairwise_kernels precision_recall_fscore_support precision_score
    r2_score rand_score recall_score root_mean_squared_error root_mean_squared_log_error
    silhouette_samples silhouette_score top_k_accuracy_score v_measure_score zero_one_loss
""".split()  # noqa: SIM905


def look_up(name: str) -> Any:
    """Return one of our displays, or scikit-learn's own object of that name."""
    if name in KNOWN:
        require("sklearn", f"rankroc.metrics.{name}")
    if not name.startswith("_") and find_spec("sklearn") is not None:
        theirs = importlib.import_module("sklearn.metrics")
        # Ours extend the displays of 1.9, where this function first appears, and later.
        if name in DISPLAYS and hasattr(theirs, "metric_at_thresholds"):
            return getattr(importlib.import_module("rankroc.metrics._displays"), name)
        if hasattr(theirs, name):
            return getattr(theirs, name)
    raise AttributeError(f"module 'rankroc.metrics' has no attribute {name!r}")
