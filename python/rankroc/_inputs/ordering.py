"""An outcome that orders its subjects, for a concordance: follow-up, or grades."""

from typing import Any, NamedTuple

import numpy as np

from rankroc import _core
from rankroc._inputs.adapters import adopted, read_values
from rankroc._inputs.arrays import either, if_any
from rankroc._inputs.axes import only_column
from rankroc._inputs.frames import common_index, indexes_of
from rankroc._inputs.keys import read_codes
from rankroc._inputs.options import within_limit
from rankroc._inputs.scores import as_scores
from rankroc._inputs.survival import EVENT, Survival, are_several
from rankroc._types import Array, Codes, Data


@_core.record
class Ordering(NamedTuple):
    """Grades are taken as times that are never censored, the highest first."""

    timeline: _core.Timeline
    uno: bool = False  # Whether pairs are weighted by the inverse chance of seeing them.
    groups: Codes | None = None
    horizon: Any = None  # Only to be shown: the labels say who has the event by then.

    def of_rows(self, rows: Array) -> "Ordering":
        """Keep the rows at some positions."""
        times, status = self.timeline.time_of_row[rows], self.timeline.status_of_row[rows]
        part = self._replace(timeline=_core.timeline((1, None), times, status))
        return part if self.groups is None else part.within(self.groups[rows])

    def within(self, groups: Codes) -> "Ordering":
        """Pair only rows of one group."""
        timeline = _core.timeline_by_group((1, None), self.timeline, groups)
        return self._replace(timeline=timeline, groups=groups)


@_core.record
class OrderedOutcome(NamedTuple):
    """A `y_true` that has been read for a concordance."""

    # Who can lead a pair: the events by the horizon, or all above the lowest grade. Several
    # horizons make a first axis.
    labels: Array
    ordering: Ordering | None  # None if the labels say it all.
    indexed: dict[str, Data]  # The arguments that have a pandas index.
    has_two_classes: bool = False


def read_outcome(y_true: Data, groups: Data | None, uno: bool, name: str) -> OrderedOutcome:
    """Check a `Survival` or grades, and each row's group."""
    if isinstance(y_true, Survival):
        outcome = _of_follow_up(y_true, uno, name)
    else:
        outcome = _of_grades(y_true, name)
    if groups is None:
        return outcome
    assert outcome.ordering is not None
    codes, _ = read_codes(groups, outcome.labels.shape[-1], "groups")
    indexed = outcome.indexed | _if_indexed(groups, "groups")
    common_index(indexed)
    return OrderedOutcome(outcome.labels, outcome.ordering.within(codes), indexed)


def _if_indexed(value: Data, name: str) -> dict[str, Data]:
    return {name: value} if indexes_of({name: value}) else {}


def _of_follow_up(outcome: Survival, uno: bool, name: str) -> OrderedOutcome:
    timeline = outcome._timeline
    labels = timeline.status_of_row == EVENT
    if outcome._reaches:
        outcome._require_follow_up()
        reaches = np.array(outcome._reaches, np.uint32)
        limits = reaches[:, None] if are_several(outcome.horizon) else reaches
        labels = labels & (timeline.time_of_row < limits)
    indexed = {} if outcome._row_index is None else {name: outcome}
    return OrderedOutcome(labels, Ordering(timeline, uno, None, outcome._horizon), indexed, False)


def _of_grades(y_true: Data, name: str) -> OrderedOutcome:
    values = read_values(adopted(y_true, name), name)
    if values.data.shape[1:] == (1,):
        values = only_column(values)
    if values.data.ndim != 1 or not len(values.data):
        raise ValueError(
            f"{name} has shape {values.data.shape}; pass one grade per subject, which all vectors "
            "of a batch share, or rankroc.Survival(time, event)"
        )
    within_limit(len(values.data), name)
    grades, absent, *_ = as_scores(values, name)
    if grades.dtype.kind == "f":
        absent = either(absent, if_any(np.isnan(grades)))
    if absent is not None:  # They take a grade that occurs, and are left out later.
        grades = np.where(absent, 0 if absent.all() else grades[absent.argmin()], grades)
    descending = -grades if grades.dtype.kind == "f" else ~grades
    timeline = _core.timeline((1, None), descending, np.ones(len(grades), bool))
    labels = timeline.time_of_row < timeline.times - 1
    if absent is not None:
        labels = np.ma.array(labels, mask=absent)
    return OrderedOutcome(
        labels, Ordering(timeline), _if_indexed(y_true, name), timeline.times == 2
    )
