"""The AUC of more than two classes."""

import numpy as np

from rankroc._analyses.fields import cohort_fields, estimate_fields
from rankroc._design.cohorts import Cohort
from rankroc._design.covariance import moments_from
from rankroc._design.design import DesignKeys, read_design
from rankroc._design.rows import in_classes
from rankroc._inference.interval_methods import Interval, on_scale
from rankroc._inputs.multiclass import read_classes
from rankroc._inputs.options import choice, read_confidence
from rankroc._inputs.samples import FREQUENCY
from rankroc._inputs.weights import for_inference
from rankroc._kernel.execution import Execution
from rankroc._records import pick
from rankroc._results.estimates import Estimate
from rankroc._scalars import NAN
from rankroc._statistics.definitions import WHOLE_AUC
from rankroc._statistics.multiclass import multiclass_influence
from rankroc._types import Data, Direction, NanPolicy, WeightType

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
    nan_policy: NanPolicy = "raise",
    workers: int | None = None,
) -> Estimate:
    """Return the mean AUC over several classes, with a confidence interval.

    Ties count half, and rows need not sum to 1. The variance is DeLong's: each subject's components
    are added up over the AUCs that it takes part in.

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
        "logit", the default, or "delong", as for `auc_interval`.
    confidence_level, direction, sample_weight, weight_type, cluster, strata, nan_policy, workers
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
    method = "logit" if method is None else choice(method, "method", ("logit", "delong"))
    confidence, keys = read_confidence(confidence_level), DesignKeys(cluster, strata)
    data = read_classes(
        y_true, y_score, labels, sample_weight, direction, nan_policy, keys._asdict()
    )
    sample = for_inference(data.sample, weight_type)
    cohort = Cohort(sample, read_design(keys, sample))
    frequencies = sample.weights if sample.weight_type == FREQUENCY else None
    rows = in_classes(data.members, frequencies)
    influence = multiclass_influence(
        cohort, data.columns, rows, scheme == "ovo", Execution(workers, False)
    )
    if data.n_omitted and nan_policy == "propagate":
        influence = influence._replace(estimates=np.full(1, NAN), values=influence.values * NAN)
    moments = pick(moments_from(influence, cohort.design), 0)
    interval = Interval(moments, on_scale(moments, method, WHOLE_AUC.bounds, confidence))
    fields = estimate_fields(interval, SCHEMES[scheme], method, confidence)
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
