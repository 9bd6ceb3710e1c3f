"""The comparison of two markers, as arrays or as curves."""

from functools import partial
from typing import Any

import numpy as np

from rankroc._analyses.accepts_dask import accepts_dask
from rankroc._analyses.compare.methods import (
    COMPARISON_METHODS,
    Question,
    comparison_fields,
    read_question,
    settled,
    study_of_markers,
)
from rankroc._analyses.curves.roc import Roc
from rankroc._analyses.curves.sorted_marker import SortedMarker
from rankroc._analyses.fields import cohort_fields, design_fields, horizon_fields
from rankroc._design.cohorts import Cohort, Study, read_cohort
from rankroc._design.design import INDEPENDENT, NO_KEYS, DesignKeys, keep_design
from rankroc._design.linking import linked, require_same_horizon
from rankroc._inference.bootstrap import DEFAULT_RESAMPLES
from rankroc._inputs.axes import axis_for
from rankroc._inputs.options import checked_margin, optional_flag, read_confidence
from rankroc._inputs.ordering import OrderedOutcome
from rankroc._inputs.read_sample import DIRECTIONS, directions, result_names
from rankroc._inputs.samples import scores_as_read
from rankroc._inputs.scores import is_numeric
from rankroc._inputs.survival import are_several
from rankroc._kernel.execution import execution_of
from rankroc._results.base import finish
from rankroc._results.comparisons import Comparison
from rankroc._statistics.concordance import Concordance, with_outcomes
from rankroc._statistics.definitions import WHOLE_AUC, Statistic
from rankroc._statistics.estimation import sample_for
from rankroc._types import (
    Alternative,
    Data,
    Direction,
    NanPolicy,
    Numbers,
    ScoreNumbers,
    Seed,
    WeightType,
)

PAIRED = ("y_true", "score_a", "score_b", "sample_weight")
FIRST = ("y_true", "score_a", "sample_weight")
SECOND = ("y_true_b", "score_b", "sample_weight_b")
SHARED_LABELS = "paired: both markers share y_true"


def compare(
    a: Roc,
    b: Roc,
    *,
    statistic: Statistic = WHOLE_AUC,
    method: str | None = None,
    paired: bool | None = None,
    margin: float | None = None,
    correlation: str | None = None,
    confidence_level: float = 0.95,
    alternative: Alternative = "two-sided",
    n_resamples: int = DEFAULT_RESAMPLES,
    stratified: bool | None = None,
    rng: Seed = None,
    workers: int | None = None,
    progress: bool | None = None,
) -> Comparison:
    """Compare two curves, paired if they are on the same subjects.

    Parameters
    ----------
    a, b
        Curves from `roc`. The difference is the first's statistic minus the second's.
    statistic
        As for `auc_interval`. `AtThreshold` takes a threshold for each curve.
    method
        None takes one that holds its level in small studies: "shrunken-score" for two AUCs on the
        same subjects, "nadeau-bengio" with folds, "corrected-tango" or "mover-wilson" at a
        threshold, and else "mover", which combines the markers' own intervals. The rest are as
        published. "delong" is the test that pROC and SAS print. "tango" is for a sensitivity,
        specificity or accuracy of the same subjects; its test of no difference is McNemar's.
        "bootstrap" divides the difference by its bootstrap standard error. "venkatraman" is a
        permutation test of whether the curves differ anywhere, even if their areas are equal; it
        gives no interval. "hanley-mcneil" is their test of 1983.
    paired
        None decides from `ids`, pandas indexes and labels, and raises where they leave doubt. The
        result's `pairing` gives the reason.
    margin
        Also test that the first is not worse than the second by this much (non-inferiority), and
        that they differ by less than this either way (equivalence).
    correlation
        For a paired "hanley-mcneil" test, how the scores' correlation is measured: "pearson", the
        default for finite numbers, "kendall", which suits ratings, or "normal-scores".
    confidence_level, alternative
        As in scipy.stats. "greater" means that the first statistic is the larger.
    n_resamples, stratified, rng, workers, progress
        As for `auc_interval`.

    Returns
    -------
    A `Comparison`.

    Examples
    --------
    >>> import rankroc
    >>> y = [0, 0, 0, 0, 1, 1, 1, 1]
    >>> a = rankroc.roc(y, [1, 2, 3, 6, 4, 5, 7, 8])
    >>> b = rankroc.roc(y, [5, 1, 7, 3, 2, 8, 4, 6])
    >>> rankroc.compare(a, b).pairing
    'paired by position, inferred from identical label sequences'
    """
    markers = markers_of(a, b)
    confidence, draws = (
        read_confidence(confidence_level, alternative),
        (n_resamples, stratified, rng),
    )
    question = read_question(
        statistic, method, confidence, margin, draws, execution_of(workers, progress), correlation
    )
    study = study_of_markers(markers, question, optional_flag(paired, "paired"))
    if question.method == "hanley-mcneil":
        question = question._replace(numbers=[marker.numbers() for marker in markers])
    return _answer(question, study, (a.direction, b.direction))


def markers_of(a: object, b: object) -> list[SortedMarker]:
    """Refuse anything but two curves."""
    markers = []
    for name, curve in (("a", a), ("b", b)):
        if not isinstance(curve, Roc):
            raise TypeError(
                f"{name} is of type {type(curve).__name__}; pass a curve from rankroc.roc, "
                "or call auc_difference on arrays"
            )
        markers.append(curve._marker)
    return markers


@accepts_dask
def auc_difference(
    y_true: Data,
    score_a: Data,
    score_b: Data,
    *,
    y_true_b: Data | None = None,
    statistic: Statistic = WHOLE_AUC,
    method: str | None = None,
    margin: float | None = None,
    correlation: str | None = None,
    confidence_level: float = 0.95,
    alternative: Alternative = "two-sided",
    n_resamples: int = DEFAULT_RESAMPLES,
    stratified: bool | None = None,
    rng: Seed = None,
    pos_label: Any = None,
    direction: Direction | tuple[Direction, Direction] = "higher",
    sample_weight: Data | None = None,
    weight_type: WeightType | None = None,
    cluster: Data | None = None,
    strata: Data | None = None,
    folds: Data | None = None,
    sample_weight_b: Data | None = None,
    cluster_b: Data | None = None,
    strata_b: Data | None = None,
    folds_b: Data | None = None,
    nan_policy: NanPolicy = "raise",
    axis: int | None = None,
    workers: int | None = None,
    progress: bool | None = None,
) -> Comparison:
    """Compare two markers, for one pair of vectors or for each pair in a batch.

    This is `compare` for arrays.

    Parameters
    ----------
    y_true, pos_label, axis, workers, progress
        As for `auc`.
    score_a, score_b
        Two markers. The difference is the first's statistic minus the second's.
    y_true_b
        The labels of `score_b` if it was measured on other subjects. The test is then unpaired.
    statistic, method, margin, correlation, n_resamples, stratified, rng
        As for `compare`.
    confidence_level, alternative
        As in scipy.stats. "greater" means that the first statistic is the larger.
    direction
        As for `auc`, or a pair with one word for each marker.
    sample_weight, weight_type, cluster, strata, folds
        As for `auc_interval`.
    sample_weight_b, cluster_b, strata_b, folds_b
        Those of the second sample, in an unpaired test. Keys that both samples have are the same
        cluster or stratum.
    nan_policy
        As for `auc`. In a paired test, "omit" keeps the rows that are complete in both markers.

    Returns
    -------
    A `Comparison`. For a batch, its numbers are arrays.

    Examples
    --------
    >>> import rankroc
    >>> y = [0, 0, 0, 0, 1, 1, 1, 1]
    >>> scores = [[1, 2, 3, 6, 4, 5, 7, 8], [2, 1, 3, 4, 8, 7, 6, 5]]
    >>> rankroc.auc_difference(y, scores, [5, 1, 7, 3, 2, 8, 4, 6]).difference
    array([0.25 , 0.375])
    """
    if type(statistic) is Concordance:
        statistic, y_true, y_true_b = with_outcomes(statistic, y_true, y_true_b)
    study, directions = _read_study(
        y_true, score_a, sample_weight, cluster, strata, folds,
        y_true_b, score_b, sample_weight_b, cluster_b, strata_b, folds_b,
        weight_type, pos_label, direction, nan_policy, axis,
    )  # fmt: skip
    confidence, draws = (
        read_confidence(confidence_level, alternative),
        (n_resamples, stratified, rng),
    )
    question = read_question(
        statistic, method, confidence, margin, draws, execution_of(workers, progress), correlation
    )
    if question.method == "hanley-mcneil":
        question = question._replace(numbers=_numbers_of(study))
    if statistic is not WHOLE_AUC:
        study = _with_scores_for(statistic, study)
    return _answer(question, study, directions)


@accepts_dask
def delong_test(
    y_true: Data,
    score_a: Data,
    score_b: Data,
    *,
    y_true_b: Data | None = None,
    margin: float | None = None,
    confidence_level: float = 0.95,
    alternative: Alternative = "two-sided",
    pos_label: Any = None,
    direction: Direction | tuple[Direction, Direction] = "higher",
    sample_weight: Data | None = None,
    weight_type: WeightType | None = None,
    cluster: Data | None = None,
    strata: Data | None = None,
    folds: Data | None = None,
    sample_weight_b: Data | None = None,
    cluster_b: Data | None = None,
    strata_b: Data | None = None,
    folds_b: Data | None = None,
    nan_policy: NanPolicy = "raise",
    axis: int | None = None,
    workers: int | None = None,
    progress: bool | None = None,
) -> Comparison:
    """Compare two AUCs, for one pair of vectors or for each pair in a batch.

    The test is that of DeLong, DeLong and Clarke-Pearson (Biometrics 1988; 44: 837-845), with ties
    counting half. It does not apply to nested models scored on the data they were fitted to.
    This is `auc_difference` with `method="delong"`, and takes its options.

    Returns
    -------
    A `Comparison`. For a batch, its numbers are arrays.

    Examples
    --------
    >>> import rankroc
    >>> y = [0, 0, 0, 0, 1, 1, 1, 1]
    >>> result = rankroc.delong_test(y, [1, 2, 3, 6, 4, 5, 7, 8], [5, 1, 7, 3, 2, 8, 4, 6])
    >>> result.difference, round(result.pvalue, 3)
    (0.25, 0.386)
    """
    study, directions = _read_study(
        y_true, score_a, sample_weight, cluster, strata, folds,
        y_true_b, score_b, sample_weight_b, cluster_b, strata_b, folds_b,
        weight_type, pos_label, direction, nan_policy, axis,
    )  # fmt: skip
    confidence = read_confidence(confidence_level, alternative)
    margin = None if margin is None else checked_margin(margin, 1.0)
    execution = execution_of(workers, progress)
    question = Question(WHOLE_AUC, "delong", confidence, margin, None, execution, None, ())
    return _answer(question, study, directions)


def _read_study(
    y_true: Data,
    score_a: Data,
    weights: Data | None,
    cluster: Data | None,
    strata: Data | None,
    folds: Data | None,
    y_true_b: Data | None,
    score_b: Data,
    weights_b: Data | None,
    cluster_b: Data | None,
    strata_b: Data | None,
    folds_b: Data | None,
    weight_type: WeightType | None,
    pos_label: Any,
    direction: Any,
    nan_policy: NanPolicy,
    axis: int | None,
) -> tuple[Study, tuple[str, str]]:
    """Check two markers' data. Also return their directions."""
    if (weights_b is not None) != (y_true_b is not None and weights is not None):
        raise ValueError(
            "pass sample_weight_b if, and only if, both y_true_b and sample_weight are given"
        )
    words = (direction, direction) if type(direction) is str else _direction_words(direction)
    keys = NO_KEYS if cluster is strata is folds is None else DesignKeys(cluster, strata, folds)
    if y_true_b is None:
        if not (cluster_b is strata_b is folds_b is None):
            raise ValueError(
                "paired markers share cluster=, strata= and folds=; leave out those with _b"
            )
        data = y_true, score_a, score_b
        cohort = read_cohort(
            PAIRED,
            data,
            weights,
            weight_type,
            keys,
            pos_label,
            direction,
            nan_policy,
            axis,
            (0, 1),
            censored=True,
        )
        return Study([[cohort]], "paired", SHARED_LABELS), words
    keys_b = DesignKeys(cluster_b, strata_b, folds_b)
    sides = (FIRST, y_true, score_a, weights, keys), (SECOND, y_true_b, score_b, weights_b, keys_b)
    cohorts, kept = [], []
    for k, (names, y, x, w, own) in enumerate(sides):
        own_axis = axis_for(axis, None if type(y) is OrderedOutcome else y, x, w)
        cohort = read_cohort(
            names,
            (y, x),
            w,
            weight_type,
            own,
            pos_label,
            words[k],
            nan_policy,
            own_axis,
            (k,),
            censored=True,
        )
        cohorts.append(cohort)
        kept.append(keep_design(own, cohort.sample)[0])
    _name_by_both(cohorts)
    return Study(linked(cohorts, kept), "unpaired", "unpaired: score_b has its own labels"), words


def _direction_words(direction: Any) -> tuple[str, str]:
    first, second = directions(direction, 2)
    return DIRECTIONS[not first], DIRECTIONS[not second]


def _name_by_both(cohorts: list[Cohort]) -> None:
    """Check that two batches broadcast, and give the first the columns that name the results."""
    first, second = cohorts[0].sample, cohorts[1].sample
    require_same_horizon([first, second])
    if not (first.shape or second.shape):
        return
    by_horizon = are_several(first.horizon)
    if by_horizon and len(first.shape) != len(second.shape):
        raise ValueError("with several horizons, pass score_a and score_b with as many axes")
    try:
        shape = np.broadcast_shapes(first.shape, second.shape)
    except ValueError:
        raise ValueError(
            f"score_a and score_b are batches of {first.shape} and {second.shape}, "
            "which do not broadcast"
        ) from None
    sources = {"score_a": first.described(), "score_b": second.described()}
    named = {name: source.columns for name, source in sources.items() if source.columns}
    source = sources["score_a"]._replace(columns=result_names(named, shape[by_horizon:]))
    cohorts[0] = cohorts[0]._replace(sample=first._replace(source=source))


def _with_scores_for(statistic: Statistic, study: Study) -> Study:
    blocks = [
        [c._replace(sample=sample_for(statistic, c.sample, c.members, 2)) for c in block]
        for block in study.blocks
    ]
    return study._replace(blocks=blocks)


def _numbers_of(study: Study) -> list[ScoreNumbers | None]:
    return [
        partial(np.multiply, -1.0 if higher else 1.0, dtype=np.float64)
        if all(map(is_numeric, columns))
        else None
        for sample, _, _ in study.cohorts
        for columns, higher in zip(scores_as_read(sample), sample.higher, strict=True)
    ]


def _answer(question: Question, study: Study, directions: tuple[str, str]) -> Comparison:
    first = study.blocks[0][0]
    sample, design = first.sample, first.design
    if question.method != "delong" or design.folds is not None:
        question = settled(question, study)
    difference, conclusion = COMPARISON_METHODS[question.method].compare(question, study)
    fields = comparison_fields(question, difference, conclusion, study.kind, study.reason)
    if len(first.members) == 1:
        fields.update(design_fields(study.blocks))
    elif design is not INDEPENDENT or sample.weights is not None:
        fields.update(cohort_fields(first, difference.sizes))
    if sample.censoring is not None:
        fields.update(_horizon_fields(study, difference.estimate))
    elif sample.ordering is not None:
        fields["horizon"] = sample.horizon
    fields["direction"] = directions
    return finish(Comparison._of(fields), sample)


def _horizon_fields(study: Study, like: Numbers) -> dict[str, object]:
    shape, cohorts = np.shape(like), sorted(study.cohorts, key=lambda cohort: cohort.members[0])
    a, b = (horizon_fields(cohorts[k].sample._replace(shape=shape)) for k in (0, -1))
    return a | {"n_censored_b": b["n_censored"]}
