"""The AUC of many labels on the same subjects."""

from typing import Any

import numpy as np

from rankroc._analyses.fields import design_fields, estimate_fields
from rankroc._design.caution import cautious
from rankroc._design.cohorts import MOST_EXPANDED_ROWS, Cohort, read_cohort
from rankroc._design.degrees_of_freedom import kish_less_one
from rankroc._design.design import Design, DesignKeys
from rankroc._design.moments import Moments, Sizes
from rankroc._inference.averages import (
    NO_ALLOWANCE,
    allowance,
    df_of_sum,
    limits_of_mean,
    residual_variances,
    size_of_mean,
)
from rankroc._inference.interval_methods import (
    Interval,
    Request,
    default_moments,
    interval_method,
)
from rankroc._inference.intervals import warn_of_one_member
from rankroc._inputs.adapters import is_sparse
from rankroc._inputs.arrays import Values, either, if_any, stack
from rankroc._inputs.options import USUAL_CONFIDENCE, choice, read_confidence, within_limit
from rankroc._inputs.read_sample import NAMES
from rankroc._inputs.samples import FREQUENCY, PROPAGATE, UNTYPED, Sample, columns_of, with_rows
from rankroc._inputs.scores import as_scores
from rankroc._kernel.calls import Units
from rankroc._kernel.execution import Execution
from rankroc._records import pick
from rankroc._results.estimates import Estimate
from rankroc._scalars import NAN
from rankroc._statistics.definitions import WHOLE_AUC
from rankroc._statistics.delong import sizes_and_df
from rankroc._statistics.multilabel import LabelSums, label_sums, mean_moments, mean_over_folds
from rankroc._types import Array, Data, Direction, NanPolicy, WeightType
from rankroc._warnings import warn

AVERAGES = {
    "macro": "Macro-averaged AUC",
    "weighted": "Support-weighted AUC",
    "micro": "Micro-averaged AUC",
}


def multilabel_auc(
    y_true: Data,
    y_score: Data,
    *,
    average: str = "macro",
    confidence_level: float = 0.95,
    pos_label: Any = None,
    direction: Direction = "higher",
    sample_weight: Data | None = None,
    weight_type: WeightType | None = None,
    cluster: Data | None = None,
    strata: Data | None = None,
    folds: Data | None = None,
    nan_policy: NanPolicy = "raise",
    workers: int | None = None,
) -> Estimate:
    """Return the average AUC over several labels, with a confidence interval.

    Ties count half. The labels share their subjects, so each subject's influences on all of them
    are added up before they are squared. A label with a single positive counts, and widens the
    interval. For each label's own interval, call `auc_interval` with `axis=0`.

    Parameters
    ----------
    y_true, y_score
        Tables of one shape, with a row for each subject and a column for each label. `y_true` may
        be sparse.
    average
        "macro" is the mean of the labels' AUCs, and "weighted" weighs each by its positives. Both
        leave out a label that lacks a class, with a warning. "micro" is one AUC of all cells, so it
        compares scores across labels.
    sample_weight, weight_type, cluster, strata, folds
        As for `auc_interval`, with one value for each subject.
    confidence_level, pos_label, direction, nan_policy, workers
        As for `auc_interval`. "omit" drops a cell that lacks its label or its score, and keeps the
        rest of its row.

    Returns
    -------
    An `Estimate`, whose sizes count cells.

    Examples
    --------
    >>> import rankroc
    >>> y = [[1, 0], [1, 1], [0, 1], [0, 0], [0, 1]]
    >>> scores = [[9, 4], [5, 8], [6, 7], [1, 2], [2, 3]]
    >>> round(rankroc.multilabel_auc(y, scores).estimate, 4)
    0.8333
    """
    choice(average, "average", AVERAGES)
    confidence, keys = read_confidence(confidence_level), DesignKeys(cluster, strata, folds)
    data = y_true.toarray() if is_sparse(y_true) else y_true, y_score
    cohort = read_cohort(
        NAMES, data, sample_weight, weight_type, keys, pos_label, direction, nan_policy, 0
    )
    cohort = cohort._replace(sample=_as_tables(cohort.sample))
    execution = Execution(workers, False)
    if average == "micro":
        request = Request(WHOLE_AUC, _as_cells(cohort), USUAL_CONFIDENCE, None, execution)
        moments, extra, count = default_moments(request)[0], NO_ALLOWANCE, cohort.sample.shape[0]
    else:
        moments, extra, count = _mean_of_labels(cohort, average == "weighted", execution)
        warn_of_one_member(moments)
    limits = limits_of_mean(moments, extra, confidence)
    name = f"{AVERAGES[average]} ({count:,} label{'s' * (count != 1)})"
    method, _ = interval_method(None, WHOLE_AUC, cohort)
    fields = estimate_fields(Interval(moments, limits), name, method, confidence)
    return Estimate._of(fields | design_fields([[cohort]]) | {"direction": direction})


def _as_tables(sample: Sample) -> Sample:
    if sample.shape == (1,):  # A single column of labels has been read as a vector.
        sample = sample._replace(labels=sample.labels.reshape(1, -1))
    labels, scores = sample.labels.shape, sample.scores[0]
    shape = (len(scores), sample.rows) if isinstance(scores, tuple) else scores.shape
    if len(labels) != 2 or labels != shape or not labels[0]:
        raise ValueError(
            f"y_true has shape {labels[::-1]} and y_score {shape[::-1]}; pass two tables with a "
            "column for each label, or for one class per subject call multiclass_auc"
        )
    if sample.weights is not None and sample.weights.ndim > 1:
        raise ValueError("sample_weight is a table; pass one weight for each subject")
    return sample


def _as_cells(cohort: Cohort) -> Cohort:
    """Make one vector of all cells, in which those of one subject form a cluster."""
    sample, (units, _, folds) = cohort.sample, cohort.design
    (count,), columns = sample.shape, columns_of(sample)
    if len({() if x.levels is None else tuple(x.levels) for x in columns}) > 1:
        raise TypeError("y_score's columns are on different scales; for 'micro' pass numbers")
    if sample.weight_type == FREQUENCY and units is None and folds is None:
        sample = _repeated(sample)
    within_limit(count * sample.rows, "y_true")
    scores = sample.scores[0]
    if isinstance(scores, tuple):
        scores = as_scores(stack(list(map(Values, scores))), "y_score").data

    def flat(table: Any) -> Any:
        return None if table is None else np.broadcast_to(table, (count, sample.rows)).T.ravel()

    optional = {key: flat(getattr(sample, key)) for key in ("weights", "label_mask", "score_mask")}
    cells = sample._replace(
        shape=(), rows=count * sample.rows, labels=flat(sample.labels), scores=(flat(scores),),
        source=sample.described()._replace(columns=None), **optional,
    )  # fmt: skip
    if folds is not None:
        return Cohort(cells, Design(folds=folds._replace(of_row=flat(folds.of_row))))
    units = units or Units(np.arange(sample.rows, dtype=np.uint32), sample.rows)
    return Cohort(cells, Design(units._replace(of_row=flat(units.of_row)), clustered=True))


def _repeated(sample: Sample) -> Sample:
    """Repeat each row as often as its frequency says, since each copy is a cluster of its own."""
    assert sample.weights is not None
    sizes_and_df(Cohort(sample), Execution(quiet=True))  # The kernel checks the frequencies.
    known = np.isfinite(sample.weights)
    times = np.where(known, sample.weights, 1).astype(np.int64)
    if (cells := int(times.sum()) * sample.shape[0]) > MOST_EXPANDED_ROWS:
        raise ValueError(
            f"the frequencies make {cells:,} cells, and 'micro' takes at most "
            f"{MOST_EXPANDED_ROWS:,}; for the estimate alone call rankroc.metrics.roc_auc_score"
        )
    sample = with_rows(sample, np.repeat(np.arange(sample.rows), times))
    absent = either(sample.label_mask, if_any(np.isnan(np.asarray(sample.weights))))
    return sample._replace(weights=None, weight_type=UNTYPED, label_mask=absent)


def _mean_of_labels(
    cohort: Cohort, by_positives: bool, execution: Execution
) -> tuple[Moments, tuple[float, float], int]:
    """Return the cautious moments of the mean, its allowance, and how many labels it is over."""
    sample, quiet = cohort.sample, execution.again()
    each, df = sizes_and_df(cohort, quiet)
    sums = label_sums(sample, each, by_positives, quiet)
    aucs, omitted = sums.aucs, float(np.sum(each.n_omitted))
    if omitted and sample.nan_policy == PROPAGATE:
        m, n = (float(np.sum(size)) for size in each[:2])
        return Moments(NAN, NAN, NAN, Sizes(m, n, omitted, (NAN, NAN))), NO_ALLOWANCE, len(aucs)
    if np.isnan(aucs).all():
        raise ValueError("no label of y_true has both classes; an AUC needs both")
    if cohort.design.folds is None:
        moments = mean_moments(cohort, sums, each)
    else:
        moments, aucs = mean_over_folds(cohort, sums, each, quiet)
    used = aucs == aucs
    if (count := int(used.sum())) < len(used):
        warn(f"{len(used) - count:,} of {len(used):,} labels have one class and are left out")
    labels = pick(cautious(Moments(aucs, sums.variances, df, each), cohort, execution), used)
    moments, extra = _with_caution(moments, labels, sums, used, cohort)
    m, n = (float(np.sum(size)) for size in labels.sizes[:2])
    return moments._replace(sizes=Sizes(m, n, omitted, moments.sizes.effective)), extra, count


def _with_caution(
    moments: Moments, labels: Moments, sums: LabelSums, used: Array, cohort: Cohort
) -> tuple[Moments, tuple[float, float]]:
    """Size each class by the subjects that carry it. Also return the allowance for a rare label."""
    shares, aucs = sums.weights[used] / sums.weights[used].sum(), np.asarray(labels.estimate)
    m, n = map(np.asarray, labels.sizes.effective)
    known = labels.variance == labels.variance
    variances = np.where(known, labels.variance, residual_variances(aucs, shares))
    df = min(moments.df, df_of_sum(shares**2 * variances, np.where(known, labels.df, 1.0)))
    sample, squares = cohort.sample, sums.class_shares**2
    if sample.weight_type == FREQUENCY:
        squares /= np.fmax(np.asarray(sample.weights), 1)
    sizes = np.minimum(1 / squares.sum(axis=1), [size_of_mean(shares, m), size_of_mean(shares, n)])
    df = min(df, float(kish_less_one(*sizes)))  # Several rare labels may rest on one subject.
    if cohort.design.clustered:
        of_row = cohort.design.checked_units().of_row
        kish = [1 / float(np.sum(np.bincount(of_row, own) ** 2)) for own in sums.class_shares]
        sizes, df = np.minimum(sizes, 2 * np.array(kish)), min(df, float(kish_less_one(*kish)))
    effective = moments.sizes._replace(effective=tuple(sizes.tolist()))
    return moments._replace(df=df, sizes=effective), allowance(aucs, variances, m, n, shares)
