"""The ranking of features by their ROC curves."""

import sys
from typing import Any

import numpy as np

from rankroc import _core
from rankroc._analyses.fields import cohort_fields, horizon_fields, size_fields
from rankroc._design.cohorts import Cohort
from rankroc._design.design import DesignKeys, read_design
from rankroc._inference.bootstrap import (
    DEFAULT_RESAMPLES,
    BootstrapOptions,
    read_bootstrap_options,
    streams_from,
)
from rankroc._inference.intervals import warn_of_one_member
from rankroc._inference.multiplicity import ADJUSTMENTS, adjusted
from rankroc._inference.screening import Plan, screen
from rankroc._inputs.adapters import adopted
from rankroc._inputs.annotated import unpacked
from rankroc._inputs.censored_features import cases_of, with_outcome
from rankroc._inputs.expression import LOGARITHMS
from rankroc._inputs.features import Features, read_features
from rankroc._inputs.frames import ColumnNames
from rankroc._inputs.keys import count_rows
from rankroc._inputs.options import ALTERNATIVES, choice, integer, optional_flag
from rankroc._inputs.samples import scores_as_read
from rankroc._inputs.survival import Survival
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
MOST_PERMUTED_ROWS = 2**29 - 1
MOST_PERMUTATIONS = 10**7  # Over all classes. Each takes about 60 bytes.


def rank_features(
    y_true: Data,
    X: Data,  # noqa: N803
    *,
    reference: Any = None,
    scale: str | None = None,
    layer: str | None = None,
    use_raw: bool = False,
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
        `pos_label` if that is given. For an AnnData it may name a column of `obs`, as may
        `sample_weight`, `cluster` and `strata`. A `Survival` with one horizon gives the AUCs there,
        and the p-values of `auc_test`.
    X
        Samples in rows and features in columns: an array, a data frame or a scipy sparse matrix.
        A sparse one stays sparse, and what it does not store is 0. So does a pandas frame of sparse
        columns of one type, if their fill value is 0. An AnnData, backed or not, keeps its gene
        names. Matrices in files (h5py, Zarr, anndata) and Dask arrays are read at once, a block at
        a time; those stored by rows pass through a temporary file of their own size.
    reference
        The class that each other one is set against, instead of the rest.
    scale
        What the values are, for fold changes: "linear" amounts such as counts, their logarithms
        ("log", "log2", "log10"), or those of one more ("log1p", "log2p1", "log10p1"). It is never
        guessed. Means and shares expressed come with it, with `reference`, or with an AnnData.
    layer, use_raw
        For an AnnData, a layer or `raw.X` to take instead of its main matrix.
    statistic
        What to rank by: `AUC()`, `PartialAUC`, `SensitivityAt` or `SpecificityAt`.
    alternative
        Whether to seek features that are "greater" in the positives, or "less". "two-sided" turns
        round each feature whose AUC is below 0.5. The p-values have the same sides.
    adjust
        As for `compare_all`. The default controls the false discovery rate. "max-t" is Westfall and
        Young's step-down correction (Resampling-Based Multiple Testing, 1993), from `n_resamples`
        permutations of the labels. It controls the family-wise error, and takes no design.
    top_k, n_resamples, rng
        With `top_k`, whole samples are resampled within each class and all features ranked again,
        for the probability that each is among that many best. X must be in memory.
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
    choice(adjust, "adjust", (*ADJUSTMENTS, "max-t"))
    if scale is not None:
        choice(scale, "scale", tuple(LOGARITHMS))
    if folds is not None:
        raise ValueError(
            "features are measured, not fitted, so folds has no meaning here; leave it out"
        )
    given = {"y_true": y_true, "sample_weight": sample_weight, "cluster": cluster, "strata": strata}
    matrix, names, (y_true, sample_weight, cluster, strata) = unpacked(
        X, given, layer, bool(optional_flag(use_raw, "use_raw")), scale
    )
    outcome = y_true if isinstance(y_true, Survival) else None
    if outcome is not None:
        beside = {"X": matrix, "sample_weight": sample_weight, "cluster": cluster, "strata": strata}
        y_true = cases_of(outcome, pos_label, reference, beside)
    y_true = adopted(y_true, "y_true")
    max_t = adjust == "max-t"
    top_k, resampling = _resampling(count_rows(y_true, "y_true"), top_k, max_t, n_resamples, rng)
    keys = DesignKeys(cluster, strata, folds)
    features = read_features(
        y_true, matrix, sample_weight, pos_label, reference, nan_policy, keys._asdict(), names
    )
    if outcome is None:
        features = features._replace(sample=for_inference(features.sample, weight_type))
    else:
        features = with_outcome(features, outcome, weight_type)
    cohort = Cohort(features.sample, read_design(keys, features.sample))
    asked = any(option is not None for option in (reference, scale, names))
    expression = asked and _holds_amounts(features, scale)
    plan = Plan(statistic, side, top_k, max_t, resampling, expression, scale)
    _check_resampling(plan, features, cohort)
    method, screened = screen(features, cohort.design, plan, execution_of(workers, progress))
    moments, (z, _, p), score, top_shares = screened[:4]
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
        "adjusted_pvalue": screened.max_t_pvalue
        if max_t
        else np.array([adjusted(row, adjust) for row in np.asarray(p)]),
        "top_probability": top_shares,
        "score": score,
        **size_fields(sizes),
    }
    if screened.expression is not None:
        fields |= screened.expression._asdict()
    order = _best_first(score, None if isinstance(statistic, AUC) else auc, side)
    columns = features.sample.described().columns
    return FeatureRanking._of(
        {
            key: None if x is None else _labelled(np.asarray(x), features.classes, columns)
            for key, x in fields.items()
        }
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
            **horizon_fields(features.sample._replace(shape=())),
            "top_k": top_k,
            "n_resamples": resampling and resampling.n_resamples,
            "reference": reference,
            "scale": scale,
        }
    )


def _holds_amounts(features: Features, scale: str | None) -> bool:
    """Whether the kernel reads the values themselves, and not their ranks or categories."""
    if all(values.levels is None for values in scores_as_read(features.sample)[0]):
        return True
    if scale is not None:
        raise TypeError(
            "X holds categories, or numbers that are only ranked, which have no fold change; "
            "pass floats, or leave scale out"
        )
    return False


def _resampling(
    n_samples: int, top_k: Any, max_t: bool, n_resamples: Any, rng: Seed
) -> tuple[int | None, BootstrapOptions | None]:
    if top_k is None and not max_t:
        if n_resamples is not DEFAULT_RESAMPLES:
            raise ValueError(
                "n_resamples has no effect without top_k or adjust='max-t'; pass top_k=10, say"
            )
        return None, None
    top = None if top_k is None else integer(top_k, "top_k")
    if top is not None and top < 1:
        raise ValueError(f"top_k is {top:,}; pass from 1 up to the number of features")
    name, most = ("adjust='max-t'", MOST_PERMUTED_ROWS) if max_t else ("top_k", MOST_RESAMPLED_ROWS)
    if n_samples > most:
        raise ValueError(
            f"{name} takes up to the limit of {most:,} samples, and y_true has "
            f"{n_samples:,}; leave it out, or pass fewer"
        )
    options = read_bootstrap_options(n_resamples, None, rng)
    if max_t:  # The first seed is that of top_k, as it would be alone.
        options = options._replace(rng=streams_from(options.rng, 2))
    return top, options


def _check_resampling(plan: Plan, features: Features, cohort: Cohort) -> None:
    if plan.top_k is not None and plan.top_k > (count := features.sample.shape[0]):
        raise ValueError(f"top_k is {plan.top_k:,}; pass from 1 up to the {count:,} features")
    if plan.top_k is not None and features.stored:
        raise ValueError(
            "top_k ranks all the features again in each replicate, so X must be in memory; "
            "pass X.to_memory() for an AnnData or X.compute() for Dask, or leave top_k out"
        )
    if not plan.max_t or plan.resampling is None:
        return
    if features.sample.weights is not None or cohort.design.units is not None:
        raise ValueError(
            "adjust='max-t' permutes the labels of single rows, which sample_weight, cluster and "
            "strata do not allow, nor does censoring; pass adjust='holm', or a row for each "
            "independent subject"
        )
    if plan.resampling.n_resamples * len(features.tested) > MOST_PERMUTATIONS:
        raise ValueError(
            f"n_resamples is {plan.resampling.n_resamples:,}; for max-t with these classes "
            f"pass up to the limit of {MOST_PERMUTATIONS // len(features.tested):,}"
        )


def _best_first(score: Array, auc: Array | None, side: int) -> Array:
    if auc is None:
        return np.argsort(-score, kind="stable")
    lead = (abs(auc - 0.5), auc, -auc)[side]
    # Partial areas that are equal may differ in their last bits.
    return np.lexsort((-lead.round(14), -score.round(13)))


def _labelled(values: Array, classes: list[Any] | None, columns: ColumnNames | None) -> Value:
    if classes is None:
        return values[0] if columns is None else columns.attach(values[0])
    if columns is not None and columns.pandas:
        # Text would otherwise become a column of strings for each feature, which is slow.
        dtype = object if values.dtype.kind == "U" else None
        return sys.modules["pandas"].DataFrame(values, classes, columns.names, dtype)
    return values if columns is None else columns.attach(values.T)
