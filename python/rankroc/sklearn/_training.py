"""What the estimators share in fitting."""

import warnings
from typing import Any

import numpy as np
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import validate_data

from rankroc._analyses.feature_ranking import rank_features
from rankroc._results.features import FeatureRanking
from rankroc._types import Array, Data
from rankroc._warnings import DegenerateDataWarning

SPARSE = ("csc", "csr")


def training_data(
    estimator: Any, matrix: Data, y: Data, **options: Any
) -> tuple[Any, Array, Array]:
    """Return the checked matrix, the sorted classes, and each sample's position among them."""
    matrix, y = validate_data(estimator, matrix, y, accept_sparse=SPARSE, **options)
    check_classification_targets(y)
    classes, codes = np.unique(y, return_inverse=True)
    if len(classes) < 2:
        raise ValueError(f"y has one class, {classes[0]}; an AUC needs two")
    return matrix, classes, codes


def rank_quietly(codes: Array, matrix: Any, **options: Any) -> FeatureRanking:
    """Rank features. The estimators use no standard error, so a class of one is no concern."""
    with warnings.catch_warnings(action="ignore", category=DegenerateDataWarning):
        return rank_features(codes, matrix, progress=False, **options)
