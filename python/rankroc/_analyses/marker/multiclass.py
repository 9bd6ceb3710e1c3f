"""The AUC of more than two classes."""

import numpy as np

from rankroc._analyses.fields import cohort_fields, estimate_fields
from rankroc._design.caution import cautious, needs_caution
from rankroc._design.cohorts import Cohort
from rankroc._design.covariance import moments_from
from rankroc._design.design import DesignKeys, read_design
from rankroc._design.moments import Moments
from rankroc._design.rows import in_classes
from rankroc._inference.choice import FOLD_METHOD
from rankroc._inference.interval_methods import Interval, interval_method, on_scale
from rankroc._inference.intervals import interval
from rankroc._inference.scales import SHRUNKEN
from rankroc._inputs.multiclass import read_classes
from rankroc._inputs.options import choice, read_confidence
from rankroc._inputs.samples import FREQUENCY, OMIT
from rankroc._inputs.weights import for_inference
from rankroc._kernel.execution import Execution
from rankroc._records import pick
from rankroc._results.estimates import Estimate
from rankroc._scalars import NAN
from rankroc._statistics.definitions import WHOLE_AUC
from rankroc._statistics.folds import over_folds
from rankroc._statistics.multiclass import (
    multiclass_by_fold,
    multiclass_influence,
    with_lone_classes,
)
from rankroc._types import Array, Data, Direction, NanPolicy, WeightType

METHODS = ("shrunken-wilson", FOLD_METHOD, "logit", "delong")
SCHEMES = {"ovo": "Hand and Till's multiclass AUC", "ovr": "One-vs-rest AUC"}


def multiclass_auc(
    y_true: Data,
    y_score: Data,
    *,
    scheme: str = "ovo",
    labels: Data | None = None,
    method: str | None = None,
    confidence_level: float = 0.95,
    direction: Direction = "higher",
    sample_weight: Data | None = None,
    weight_type: WeightType | None = None,
    cluster: Data | None = None,
    strata: Data | None = None,
    folds: Data | None = None,
    nan_policy: NanPolicy = "raise",
    workers: int | None = None,
) -> Estimate:
    """Return the mean AUC over several classes, with a confidence interval.

    Ties count half, and rows need not sum to 1. The variance is DeLong's: each subject's components
    are added up over the AUCs that it takes part in. Among three or more classes, one with a
    single member widens the default interval, and makes the named ones NaN.

    Parameters
    ----------
    y_true
        One label per subject.
    y_score
        A column of scores for each class, with the subjects in rows.
    scheme
        "ovo" averages over all ordered pairs of classes, using the first's column (Hand and Till,
        Machine Learning 2001; 45: 171-186). "ovr" averages each class against the rest.
    labels
        The class of each column, which may include classes that the sample lacks; the mean is over
        the others. By default a data frame's column names say it, as "cat" or "p_cat" do. Otherwise
        the classes are taken sorted, as scikit-learn's `predict_proba` has them, unless the column
        names or the order of the categories leave doubt.
    method
        None, "logit" or "delong", as for `auc_interval`.
    sample_weight, weight_type, cluster, strata, folds
        As for `auc_interval`.
    confidence_level, direction, nan_policy, workers
        As for `auc_interval`. "omit" keeps the rows that are complete.

    Returns
    -------
    An `Estimate`, with the `class_sizes`.

    Examples
    --------
    >>> import rankroc
    >>> scores = [[6, 3, 1], [4, 5, 1], [3, 4, 3], [1, 7, 2], [2, 2, 6], [5, 1, 4]]
    >>> round(rankroc.multiclass_auc(list("aabbcc"), scores).estimate, 4)
    0.9167
    """
    choice(scheme, "scheme", SCHEMES)
    confidence, keys = read_confidence(confidence_level), DesignKeys(cluster, strata, folds)
    data = read_classes(
        y_true, y_score, labels, sample_weight, direction, nan_policy, keys._asdict()
    )
    sample = for_inference(data.sample, weight_type)
    cohort = Cohort(sample, read_design(keys, sample))
    frequencies = sample.weights if sample.weight_type == FREQUENCY else None
    if method is not None:
        choice(method, "method", METHODS)
    method, chosen = interval_method(method, WHOLE_AUC, cohort)
    execution, by_pairs = Execution(workers, False), scheme == "ovo"
    influence, aucs = multiclass_influence(
        cohort, data.columns, in_classes(data.members, frequencies), by_pairs, execution
    )
    if cohort.design.folds is None:
        moments = pick(moments_from(influence, cohort.design), 0)
        if chosen.is_default and moments.variance != moments.variance and len(aucs) > 2:
            units = np.array(moments.sizes.effective)
            influence = with_lone_classes(cohort, influence, aucs, units, by_pairs)
            moments = pick(moments_from(influence, cohort.design), 0)
    else:
        values = multiclass_by_fold(cohort, data.columns, data.members, by_pairs, execution)
        moments = over_folds(values, influence.sizes, cohort.design.folds)
    if data.n_omitted and nan_policy == "propagate":
        moments = moments._replace(estimate=NAN, variance=NAN)
    if chosen.is_default:
        limits = interval(
            _cautious(moments, cohort, data.members, execution),
            SHRUNKEN,
            WHOLE_AUC.bounds,
            confidence,
        )
    else:
        limits = on_scale(moments, method, WHOLE_AUC.bounds, confidence)
    fields = estimate_fields(Interval(moments, limits), SCHEMES[scheme], method, confidence)
    sizes = [
        len(own) if frequencies is None else int(frequencies[own].sum()) for own in data.members
    ]
    fields.update(
        cohort_fields(cohort, moments.sizes),
        direction=direction,
        n_omitted=data.n_omitted,
        class_sizes=dict(zip(data.classes, sizes, strict=True)),
    )
    return Estimate._of(fields)


def _cautious(
    moments: Moments, cohort: Cohort, members: list[Array], execution: Execution
) -> Moments:
    """Size the study by its two smallest classes, for the shrunken Wilson interval.

    Among G classes, one subject moves the mean 2 / G times as far as it moves one AUC.
    """
    sizes, df = list(map(float, moments.sizes.effective)), float(moments.df)
    used = np.concatenate(members)
    for k, rows in enumerate(members) if needs_caution(cohort) else ():
        labels = np.full(cohort.sample.rows, np.nan)
        labels[used], labels[rows] = 0, 1
        sample = cohort.sample._replace(
            shape=(), labels=labels, scores=(labels,), score_mask=None, nan_policy=OMIT
        )
        own = cautious(moments, cohort._replace(sample=sample), execution)
        sizes[k], df = float(own.sizes.effective[0]), min(df, float(own.df))
    effective = tuple(size * len(members) / 2 for size in sorted(sizes)[:2])
    return moments._replace(df=df, sizes=moments.sizes._replace(effective=effective))
