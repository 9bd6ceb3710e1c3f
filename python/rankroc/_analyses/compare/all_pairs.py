"""The comparison of many classifiers."""

from collections.abc import Mapping, Sequence
from typing import Any

from rankroc._analyses.compare.methods import Question, read_question, study_of_markers
from rankroc._analyses.compare.tables import Classifiers, tabulate
from rankroc._analyses.curves.roc import Roc
from rankroc._analyses.curves.sorted_marker import SortedMarker, sort_marker
from rankroc._design.cohorts import Cohort, Study, read_cohort
from rankroc._design.design import DesignKeys, keep_design
from rankroc._inference.bootstrap import DEFAULT_RESAMPLES
from rankroc._inference.multiplicity import ADJUSTMENTS
from rankroc._inputs.adapters import adopted
from rankroc._inputs.frames import column_names
from rankroc._inputs.options import choice, optional_flag, read_confidence
from rankroc._inputs.read_sample import DIRECTIONS
from rankroc._inputs.samples import columns_of, complete_in_all, in_one_direction, vector_of
from rankroc._inputs.scores import thresholds_from
from rankroc._kernel.execution import execution_of
from rankroc._results.many import MultipleComparison
from rankroc._statistics.concordance import Concordance, with_outcome
from rankroc._statistics.definitions import AUC, WHOLE_AUC, Statistic
from rankroc._types import Data, Direction, NanPolicy, Seed, WeightType

MOST_CURVES = 5000
ARGUMENTS = ("y_true", "curves", "sample_weight")
SHARED_LABELS = "paired: all classifiers share y_true"


def compare_all(
    curves: Sequence[Roc] | Mapping[Any, Roc] | Data,
    *,
    statistic: Statistic = WHOLE_AUC,
    method: str | None = None,
    margin: float | None = None,
    paired: bool | None = None,
    adjust: str = "holm",
    confidence_level: float = 0.95,
    n_resamples: int = DEFAULT_RESAMPLES,
    stratified: bool | None = None,
    rng: Seed = None,
    y_true: Data | None = None,
    pos_label: Any = None,
    direction: Direction | Mapping[Any, Direction] = "higher",
    sample_weight: Data | None = None,
    weight_type: WeightType | None = None,
    cluster: Data | None = None,
    strata: Data | None = None,
    folds: Data | None = None,
    nan_policy: NanPolicy = "raise",
    workers: int | None = None,
    progress: bool | None = None,
) -> MultipleComparison:
    """Compare many classifiers, pair by pair and all together.

    Parameters
    ----------
    curves
        A list or dict of curves from `roc`. With `y_true`, a data frame or a dict of scores.
    statistic, method, margin
        As for `compare`. `AtThreshold` takes a threshold for each classifier. `Concordance()`
        takes scores, with a `Survival` or ordered grades as `y_true`.
    paired
        As for `compare`. Paired classifiers are compared on the rows that are complete in all.
    adjust
        The correction of the pairs' p-values: "holm", "bonferroni", "bh" (Benjamini and Hochberg),
        "by" (Benjamini and Yekutieli) or "none".
    confidence_level, n_resamples, stratified, rng, workers, progress
        As for `auc_interval`.
    y_true, pos_label, direction, sample_weight, weight_type, cluster, strata, folds, nan_policy
        For scores only, as for `roc`. `direction` may be a dict by name; the rest are "higher".

    Returns
    -------
    A `MultipleComparison`.

    Examples
    --------
    >>> import rankroc
    >>> scores = {"a": [1, 2, 3, 6, 4, 5, 7, 8], "b": [5, 1, 7, 3, 2, 8, 4, 6]}
    >>> result = rankroc.compare_all(scores, y_true=[0, 0, 0, 0, 1, 1, 1, 1])
    >>> result.auc, round(result.joint.pvalue, 3)
    (array([0.875, 0.625]), 0.428)
    """
    if type(statistic) is Concordance and y_true is not None:
        statistic, y_true = with_outcome(statistic, y_true)
    choice(adjust, "adjust", ADJUSTMENTS)
    confidence, draws = read_confidence(confidence_level), (n_resamples, stratified, rng)
    question = read_question(
        statistic, method, confidence, margin, draws, execution_of(workers, progress)
    )
    paired, curves, keys = (
        optional_flag(paired, "paired"),
        adopted(curves, "curves"),
        DesignKeys(cluster, strata, folds),
    )
    names, items = _names_of(curves), _items_of(curves)
    if y_true is None:
        unset = all(value is None for value in (pos_label, sample_weight, weight_type, *keys))
        if not unset or (direction, nan_policy) != ("higher", "raise"):
            raise ValueError("options for scores have no effect on curves; pass them to roc")
        if not items or not all(isinstance(curve, Roc) for curve in items):
            raise TypeError("pass curves from rankroc.roc, or scores together with y_true=")
        return tabulate(
            question,
            _of_markers([curve._marker for curve in items], question, paired),
            names,
            adjust,
        )
    if paired is False:
        raise ValueError("scores that share y_true are paired; for separate samples pass curves")
    if any(isinstance(column, Roc) for column in items):
        raise ValueError("curves have their own labels; leave y_true out")
    data = y_true, dict(enumerate(curves)) if isinstance(curves, list | tuple) else curves
    cohort = read_cohort(
        ARGUMENTS,
        data,
        sample_weight,
        weight_type,
        keys,
        pos_label,
        "higher",
        nan_policy,
        None,
        censored=True,
    )
    cohort = cohort._replace(sample=complete_in_all(cohort.sample))
    return tabulate(
        question, _of_columns(cohort, keys, _directions(direction, names), question), names, adjust
    )


def _of_markers(
    markers: list[SortedMarker], question: Question, paired: bool | None
) -> Classifiers:
    study = plain = study_of_markers(markers, question, paired, each=True)
    if not isinstance(question.statistic, AUC):
        plain = study_of_markers(markers, question._replace(statistic=WHOLE_AUC), paired, each=True)
    groups = {
        k: own for c in plain.cohorts for k, own in zip(c.members, c.sample.scores, strict=True)
    }

    def threshold_of(k: int, row: int) -> Any:
        return markers[k].thresholds.item(0 if row < 0 else int(groups[k][row]) + 1)

    numbers = [marker.numbers() for marker in markers] if question.method == "hanley-mcneil" else []
    return Classifiers(
        study, plain, [marker.direction for marker in markers], threshold_of, numbers
    )


def _of_columns(
    cohort: Cohort, keys: DesignKeys, directions: list[str], question: Question
) -> Classifiers:
    sample, higher = cohort.sample, [word == "higher" for word in directions]
    columns = columns_of(sample)
    if not isinstance(question.statistic, Concordance) and (
        question.options is not None
        or question.method == "hanley-mcneil"
        or not isinstance(question.statistic, AUC)
    ):
        kept = keep_design(keys, sample)
        markers = [
            sort_marker(
                vector_of(sample, (k,), sample.shape)._replace(higher=(up,)),
                column,
                None,
                *kept,
                question.execution,
            )
            for k, (column, up) in enumerate(zip(columns, higher, strict=True))
        ]
        many = _of_markers(markers, question, True)
        return many._replace(study=many.study._replace(reason=SHARED_LABELS))

    def threshold_of(k: int, row: int) -> Any:
        place = max(0, row)
        score = columns[k]._replace(data=columns[k].data[place : place + 1])
        return thresholds_from(score, higher[k]).item(int(row >= 0))

    # Influences need no tie table to be kept, so the columns go to the kernel as they are.
    batch = sample._replace(higher=(higher[0],))
    if len(set(higher)) > 1:
        batch = in_one_direction(sample, [column.data for column in columns], higher)
    study = Study([[Cohort(batch, cohort.design, range(len(columns)))]], "paired", SHARED_LABELS)
    return Classifiers(study, study, directions, threshold_of, [])


def _names_of(curves: Any) -> list[Any]:
    columns = column_names(curves, "curves")
    if columns is not None or isinstance(curves, Mapping):
        names = list(curves if columns is None else columns.names)
    elif isinstance(curves, list | tuple):
        names = [getattr(curve, "name", None) or f"curve {k + 1}" for k, curve in enumerate(curves)]
    else:
        raise TypeError(
            f"curves is of type {type(curves).__name__}; pass a list, a dict or a data frame"
        )
    if not 2 <= len(names) <= MOST_CURVES:
        raise ValueError(
            f"there are {len(names):,} curves; pass from 2 up to the limit of {MOST_CURVES:,}"
        )
    if columns is not None and len(set(names)) < len(names):
        raise ValueError("two columns have the same name; rename one")
    return names


def _items_of(given: Any) -> list[Any]:
    """Return the items of a list or a dict, and none for a data frame."""
    if isinstance(given, Mapping):
        return list(given.values())
    return list(given) if isinstance(given, list | tuple) else []


def _directions(direction: Any, names: list[Any]) -> list[Any]:
    given = dict(direction) if hasattr(direction, "keys") else dict.fromkeys(names, direction)
    if unknown := set(given) - set(names):
        raise ValueError(
            f"direction names {unknown.pop()!r}, which is not a classifier; pass one of {names}"
        )
    return [choice(given.get(name, "higher"), "direction", DIRECTIONS) for name in names]
