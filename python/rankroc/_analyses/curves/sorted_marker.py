"""One marker, sorted once: its curve, its rows and their design."""

import math
from typing import Any, NamedTuple

import numpy as np

from rankroc import _core
from rankroc._analyses.fields import WEIGHT_WORDS
from rankroc._design.cohorts import Cohort
from rankroc._design.design import Design, DesignKeys, Folds, read_design
from rankroc._design.pairing import UNLABELLED, Subjects
from rankroc._inputs.arrays import Values, take
from rankroc._inputs.censoring import Censoring
from rankroc._inputs.probabilities import checked_probabilities
from rankroc._inputs.read_sample import NAMES
from rankroc._inputs.samples import (
    FREQUENCY,
    NAN_POLICIES,
    PROPAGATE,
    SAMPLING,
    UNTYPED,
    WEIGHT_TYPES,
    Sample,
    reweighted,
)
from rankroc._inputs.scores import is_numeric, require_numbers, thresholds_from
from rankroc._inputs.survival import Survival
from rankroc._inputs.thresholds import count_reaching, read_thresholds
from rankroc._inputs.weights import for_inference
from rankroc._kernel import calls
from rankroc._kernel.execution import Execution
from rankroc._statistics.definitions import AtThreshold, Statistic
from rankroc._types import Array, Floats, ScoreNumbers


@_core.record
class SortedMarker(NamedTuple):
    """What every later analysis of a curve needs."""

    auc: float
    n_positives: int
    n_negatives: int
    n_omitted: int
    points: Array  # Each threshold's false and true positives.
    thresholds: Array
    distinct: Values  # The scores of the tie groups, most positive first.
    direction: str
    subjects: Subjects
    cohort: Cohort  # Its scores are the tie groups, so that nothing is sorted again.

    @property
    def higher(self) -> bool:
        """Whether higher scores point to the positives."""
        return self.direction == "higher"

    @property
    def is_undefined(self) -> bool:
        """Whether a missing value has made the curve NaN."""
        return math.isnan(self.auc)

    def values(self) -> Floats | None:
        """Return the tie groups' scores, signed so that they ascend, if they are finite numbers."""
        if not is_numeric(self.distinct):
            return None
        return np.multiply(self.distinct.data, -1.0 if self.higher else 1.0, dtype=np.float64)

    def sample_for(self, statistic: Statistic, position: int = 0, markers: int = 1) -> Sample:
        """Return the sample that the kernel evaluates a statistic on, as one of some markers."""
        sample, groups = self.cohort.sample, self.subjects.groups
        distinct = self.distinct
        if statistic.needs_probabilities:
            distinct = checked_probabilities(distinct, "y_score", self.higher, statistic.name)
        if statistic.needs_values:
            require_numbers(distinct)
            statistic._check(sample)
            signed = self._replace(distinct=distinct).values()
            values = np.asarray(signed) if len(distinct.data) else np.zeros(1)
            return sample._replace(scores=(take(values, groups),), groups=None)
        if not isinstance(statistic, AtThreshold):
            return sample
        threshold = read_thresholds(statistic._thresholds(markers)[position]).reshape(1)
        (called,) = count_reaching(distinct, threshold, self.higher)
        return sample._replace(scores=(groups >= called,), groups=(2,))

    def sort_key(self) -> tuple[float, int, bytes]:
        """Return what puts curves in one order, however they were given."""
        return self.auc, self.n_positives, self.subjects.groups[:256].tobytes()

    def numbers(self) -> ScoreNumbers | None:
        """Return what turns tie groups into scores, if those are finite numbers."""
        if not is_numeric(self.distinct):
            return None
        return lambda groups: take(np.asarray(self.values()), groups)

    def cohort_for(self, statistic: Statistic) -> Cohort:
        """Return the data for inference on a statistic."""
        sample = for_inference(self.sample_for(statistic))
        return self.cohort if sample is self.cohort.sample else self.cohort._replace(sample=sample)


def sort_marker(
    given: Sample,
    scores: Values,
    ids: Array | None,
    keys: DesignKeys,
    design: Design,
    execution: Execution,
) -> SortedMarker:
    """Sort one vector, whose `scores` are as they were read."""
    table = calls.tie_table(given, execution)
    distinct = scores._replace(data=take(scores.data, table.examples), mask=None)
    points, source = table.points, given.described()
    if table.n_omitted and given.nan_policy == PROPAGATE:
        points, thresholds = np.full((1, 2), np.nan), np.full(1, np.nan)
    else:
        thresholds = thresholds_from(distinct, given.higher[0])
    subjects = Subjects(
        table.classes,
        table.used,
        table.groups,
        1 if source.pos_label is None else source.pos_label,
        ids,
        None if source.row_index is None else source.row_index.copy(deep=True),
        keys,
    )
    weights = None if given.weights is None else given.weights.astype(np.float64)
    sample = _of_tie_groups(
        subjects, len(distinct.data), table.n_omitted, weights, given.weight_type, given.nan_policy
    )
    if given.counted:
        sample = sample._replace(counted=True)
    thresholds.flags.writeable = False
    direction = "higher" if given.higher[0] else "lower"
    if (censoring := given.censoring) is not None:
        own, counted = (
            x if x is None else x.astype(np.float64) for x in (censoring.weights, censoring.counted)
        )
        sample = sample._replace(censoring=censoring._replace(weights=own, counted=counted))
        n_positives, n_negatives = map(int, censoring.sizes(())[:2])
    elif given.weight_type == FREQUENCY:
        n_negatives, n_positives = map(int, table.points[-1])
    else:
        n_positives = int(np.count_nonzero(table.used & (table.classes == 1)))
        n_negatives = int(np.count_nonzero(table.used)) - n_positives
    sizes = n_positives, n_negatives, table.n_omitted
    return SortedMarker(
        table.auc, *sizes, points, thresholds, distinct, direction, subjects, Cohort(sample, design)
    )


def _of_tie_groups(
    subjects: Subjects,
    n_groups: int,
    n_omitted: int,
    weights: Array | None,
    weight_type: _core.WeightType,
    nan_policy: _core.NanPolicy,
) -> Sample:
    classes, used = subjects.classes, subjects.used
    dropped = None if not n_omitted else ~used if weights is None else ~used & (weights != 0)
    labelled = not n_omitted and (weights is None or classes.max() < UNLABELLED)
    return Sample(
        shape=(),
        rows=len(classes),
        scores=(subjects.groups,),
        higher=(False,),
        nan_policy=nan_policy,
        names=NAMES,
        weights=weights,
        weight_type=weight_type,
        labels=classes.view(bool) if labelled else classes,
        label_mask=None if labelled else classes == UNLABELLED,
        score_mask=dropped,
        groups=(max(1, n_groups),),
    )


def marker_state(marker: SortedMarker) -> dict[str, Any]:
    """Return what a curve stores of its marker, as plain data."""
    sample, subjects, keys = marker.cohort.sample, marker.subjects._asdict(), marker.subjects.keys
    given = sample.given
    return {
        "outcome": sample.censoring and sample.censoring.outcome._state() | {"index": None},
        "left_out": sample.censoring and sample.score_mask,
        "points": marker.points,
        "distinct": marker.distinct._asdict(),
        "subjects": subjects
        | {"keys": keys._asdict() | {"folds": keys.folds and tuple(keys.folds)}},
        "weights": given.weights,
        "weight_type": WEIGHT_WORDS.get(given.weight_type),
        "counted": sample.counted,
        "nan_policy": next(
            word for word, code in NAN_POLICIES.items() if code == sample.nan_policy
        ),
    }


def marker_from(state: dict[str, Any]) -> SortedMarker:
    """Undo `marker_state`. The state also holds the public fields of the curve."""
    keys, distinct = DesignKeys(**state["subjects"]["keys"]), Values(**state["distinct"])
    keys = keys._replace(folds=keys.folds and Folds(*keys.folds))
    subjects = Subjects(**state["subjects"] | {"keys": keys})
    policies = WEIGHT_TYPES.get(state["weight_type"], UNTYPED), NAN_POLICIES[state["nan_policy"]]
    sample = _of_tie_groups(
        subjects, len(distinct.data), state["n_omitted"], state["weights"], *policies
    )._replace(counted=state.get("counted", False))
    if state.get("outcome"):
        sample = _with_outcome(sample, Survival._from_state(state["outcome"]), state["left_out"])
    cohort = Cohort(sample, read_design(keys, sample))
    state["thresholds"].flags.writeable = False
    made = {"distinct": distinct, "subjects": subjects, "cohort": cohort}
    return SortedMarker._make((state | made)[name] for name in SortedMarker._fields)


def _with_outcome(sample: Sample, outcome: Survival, left_out: Array | None) -> Sample:
    """Put the inverse weights of censoring in place of a stored curve's own weights."""
    untyped = sample.weights is not None and sample.weight_type == UNTYPED
    return reweighted(
        sample._replace(
            score_mask=left_out,
            weight_type=UNTYPED if untyped else SAMPLING,
            censoring=Censoring(outcome, sample.weights, sample.weight_type),
        )
    )
