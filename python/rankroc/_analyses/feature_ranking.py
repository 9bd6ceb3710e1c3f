"""The ranking of features by their ROC curves."""

import sys
from typing import Any

import numpy as np

from rankroc import _core
from rankroc._analyses.fields import cohort_fields, size_fields
from rankroc._design.cohorts import Cohort
from rankroc._design.design import DesignKeys, read_design
from rankroc._inference.bootstrap import DEFAULT_RESAMPLES, read_bootstrap_options
from rankroc._inference.intervals import warn_of_one_member
from rankroc._inference.multiplicity import ADJUSTMENTS, adjusted
from rankroc._inference.screening import TopPlan, screen
from rankroc._inputs.adapters import adopted
from rankroc._inputs.features import Features, read_features
from rankroc._inputs.keys import count_rows
from rankroc._inputs.options import ALTERNATIVES, choice, integer
from rankroc._inputs.weights import for_inference
from rankroc._kernel.execution import execution_of
from rankroc._results.features import FeatureRanking
from rankroc._statistics.definitions import (
    AUC,
    WHOLE_AUC,
    PartialAUC,
    SensitivityAt,
    SpecificityAt,
    Statistic,
    as_statistic,
)
from rankroc._types import Alternative, Array, Data, NanPolicy, Seed, Value, WeightType
from rankroc._warnings import warn_where

DIRECTIONS = np.array(["neither", "higher", "lower"])
MOST_RESAMPLED_ROWS = 2**31 - 1


def rank_features(
    y_true: Data,
    X: Data,  # noqa: N803
    *,
    statistic: Statistic = WHOLE_AUC,
    alternative: Alternative = "two-sided",
    adjust: str = "bh",
    top_k: int | None = None,
    n_resamples: int = DEFAULT_RESAMPLES,
    rng: Seed = None,
    pos_label: Any = None,
    sample_weight: Data | None = None,
    weight_type: WeightType | None = None,
    cluster: Data | None = None,
    strata: Data | None = None,
    folds: Data | None = None,
    nan_policy: NanPolicy = "raise",
    workers: int | None = None,
    progress: bool | None = None,
) -> FeatureRanking:
    """Rank features, such as genes, by how well each one alone separates the classes.

    The approach is that of Pepe, Longton, Anderson and Schummer (Biometrics 2003; 59: 133-142).
    Ties count half. Each feature is sorted once, however many classes there are.

    Parameters
    ----------
    y_true
        The class of each sample. With more than two, each is set against the rest, or only
        `pos_label` if that is given.
    X
        Samples in rows and features in columns: an array, a data frame or a scipy sparse matrix.
        A sparse one stays sparse, and what it does not store is 0. So does a pandas frame of sparse
        columns of one type, if their fill value is 0.
    statistic
        What to rank by: `AUC()`, `PartialAUC`, `SensitivityAt` or `SpecificityAt`.
    alternative
        Whether to seek features that are "greater" in the positives, or "less". "two-sided" turns
        round each feature whose AUC is below 0.5. The p-values have the same sides.
    adjust
        As for `compare_all`. The default controls the false discovery rate.
    top_k, n_resamples, rng
        With `top_k`, whole samples are resampled within each class and all features ranked again,
        for the probability that each is among that many best.
    pos_label, nan_policy, workers, progress
        As for `auc`. "omit" drops a missing value from its own feature only.
    sample_weight, weight_type, cluster, strata
        As for `auc_interval`. Pass each cell's donor as `cluster`, say. The p-values are then those
        of `auc_test`, and a feature is sorted once for each class and each replicate.
    folds
        Refused, since features are not fitted.

    Returns
    -------
    A `FeatureRanking`.

    Examples
    --------
    >>> import rankroc
    >>> result = rankroc.rank_features([0, 0, 1, 1], [[1, 9, 1], [3, 8, 2], [2, 7, 2], [4, 6, 1]])
    >>> result.auc, result.order
    (array([0.75, 0.  , 0.5 ]), array([1, 0, 2]))
    """
    if not isinstance(as_statistic(statistic), AUC | PartialAUC | SensitivityAt | SpecificityAt):
        raise ValueError(
            f"features cannot be ranked by {statistic.name}; "
            "pass AUC(), PartialAUC, SensitivityAt or SpecificityAt"
        )
    side = _core.Side(ALTERNATIVES.index(choice(alternative, "alternative", ALTERNATIVES)))
    choice(adjust, "adjust", ADJUSTMENTS)
    y_true = adopted(y_true, "y_true")
    plan = _plan(count_rows(y_true, "y_true"), top_k, n_resamples, rng)
    if folds is not None:
        raise ValueError(
            "features are measured, not fitted, so folds has no meaning here; leave it out"
        )
    keys = DesignKeys(cluster, strata, folds)
    features = read_features(y_true, X, sample_weight, pos_label, nan_policy, keys._asdict())
    features = features._replace(sample=for_inference(features.sample, weight_type))
    cohort = Cohort(features.sample, read_design(keys, features.sample))
    if plan is not None and plan.top_k > (count := features.sample.shape[0]):
        raise ValueError(f"top_k is {plan.top_k:,}; pass from 1 up to the {count:,} features")
    execution = execution_of(workers, progress)
    method, moments, (z, _, p), score, top_shares = screen(
        features, cohort.design, statistic, side, plan, execution
    )
    auc, sizes = np.asarray(moments.estimate), moments.sizes
    warn_where(
        sizes.n_positives * sizes.n_negatives == 0,
        "missing values leave one class, which gives NaN",
    )
    if method == "mann-whitney":  # The other test has warned.
        warn_of_one_member(moments)
    fields = {
        "auc": auc,
        "standard_error": np.sqrt(moments.variance),
        "direction": DIRECTIONS[(auc > 0.5) + 2 * (auc < 0.5)],
        "statistic": z,
        "pvalue": p,
        "adjusted_pvalue": np.array([adjusted(row, adjust) for row in np.asarray(p)]),
        "score": score,
        **size_fields(sizes),
    }
    if top_shares is not None:
        fields["top_probability"] = top_shares
    order = _best_first(score, None if isinstance(statistic, AUC) else auc, side)
    columns = features.sample.described().columns
    return FeatureRanking._of(
        {"top_probability": None}
        | {key: _labelled(np.asarray(values), features) for key, values in fields.items()}
        | {
            "order": order[0] if features.classes is None else order,
            "names": None if columns is None else list(columns.names),
            "classes": features.classes,
            "pos_label": features.pos_label,
            "name": statistic.name,
            "alternative": alternative,
            "adjust": adjust,
            "method": method,
            **cohort_fields(cohort, sizes),
            "top_k": plan and plan.top_k,
            "n_resamples": plan and plan.options.n_resamples,
        }
    )


def _plan(n_samples: int, top_k: Any, n_resamples: Any, rng: Seed) -> TopPlan | None:
    if top_k is None:
        if n_resamples is not DEFAULT_RESAMPLES:
            raise ValueError("n_resamples has no effect without top_k; pass top_k=10, say")
        return None
    top = integer(top_k, "top_k")
    if top < 1:
        raise ValueError(f"top_k is {top:,}; pass from 1 up to the number of features")
    if n_samples > MOST_RESAMPLED_ROWS:
        raise ValueError(
            f"top_k takes up to the limit of {MOST_RESAMPLED_ROWS:,} samples, and y_true has "
            f"{n_samples:,}; leave it out, or pass fewer"
        )
    return TopPlan(top, read_bootstrap_options(n_resamples, None, rng))


def _best_first(score: Array, auc: Array | None, side: int) -> Array:
    if auc is None:
        return np.argsort(-score, kind="stable")
    lead = (abs(auc - 0.5), auc, -auc)[side]
    # Partial areas that are equal may differ in their last bits.
    return np.lexsort((-lead.round(14), -score.round(13)))


def _labelled(values: Array, features: Features) -> Value:
    columns = features.sample.described().columns
    if features.classes is None:
        return values[0] if columns is None else columns.attach(values[0])
    if columns is not None and columns.pandas:
        return sys.modules["pandas"].DataFrame(values, features.classes, columns.names)
    return values if columns is None else columns.attach(values.T)
