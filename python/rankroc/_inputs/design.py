"""How the subjects of several curves relate: the same, partly the same, clustered or apart."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from rankroc._inputs.keys import joint_codes
from rankroc._inputs.pairing import UNLABELLED, Pairing, Rows, Subjects, decide_pairing
from rankroc._inputs.sample import FREQUENCY, OMIT, PROPAGATE, SAMPLING, UNTYPED, Sample
from rankroc._inputs.values import either, take
from rankroc._types import Array

MOST_EXPANDED_ROWS = 10**8


class Cohort(NamedTuple):
    """Curves on the same subjects, as one sample of the rows that are complete in all."""

    members: list[int]
    sample: Sample
    # Each row's cluster, or its subject if other cohorts may have it too, numbered across cohorts.
    units: Array | None = None


class Design(NamedTuple):
    """Cohorts, and the reason in words."""

    cohorts: list[Cohort]
    reason: str
    paired: bool


def design_of(
    subjects: Sequence[Subjects], samples: Sequence[Sample], paired: bool | None
) -> Design:
    """Sort curves into cohorts by the pairing rules."""
    found: list[list[tuple[int, Rows]]] = []
    candidates: dict[Any, list[list[tuple[int, Rows]]]] = {}
    reasons: list[Pairing] = []
    keyed = (
        paired
        or len(subjects) == 2
        or any(s.ids is not None or s.row_index is not None for s in subjects)
    )
    by_sizes = not keyed and not any((s.classes == UNLABELLED).any() for s in subjects)
    for k, curve in enumerate(subjects):
        # Without keys, only curves with the same class sizes need a closer look.
        positives = int(np.count_nonzero(curve.classes)) if by_sizes else 0
        size = 0 if keyed else len(curve.classes)
        others = candidates.setdefault((size, min(positives, size - positives)), [])
        for cohort in others:
            reasons.append(decide_pairing(subjects[cohort[0][0]], curve, paired))
            if (rows := reasons[-1].rows) is not None:
                cohort.append((k, rows))
                break
        else:
            found.append([(k, slice(None))])
            if paired is not False or k == 0:
                others.append(found[-1])
    cohorts = [Cohort([k for k, _ in c], _joined(c, subjects, samples)) for c in found]
    partial = any(reason.partial for reason in reasons)
    cohorts = _with_units(cohorts, [subjects[cohort.members[0]] for cohort in cohorts], partial)
    words = list(dict.fromkeys(reason.reason for reason in reasons))[:3]
    if 1 < len(cohorts) < len(subjects):
        words.insert(0, f"{len(cohorts)} sets of subjects")
    return Design(
        cohorts,
        "; ".join(words) or "unpaired: the class sizes differ",
        partial or len(cohorts) == 1,
    )


def _joined(
    cohort: list[tuple[int, Rows]], subjects: Sequence[Subjects], samples: Sequence[Sample]
) -> Sample:
    """Put the curves' tie groups side by side, in the row order of the first."""
    leader = cohort[0][0]
    first = samples[leader]
    if len(cohort) == 1:
        return first
    groups: list[int] = []
    scores, mask, propagates = [], None, False
    for k, rows in cohort:
        sample: Any = samples[k]
        if k != leader:
            _require_alike(first, sample, slice(None), rows, subjects[leader], subjects[k])
        scores.append(take(sample.scores[0], rows))
        groups += sample.groups or ()
        if sample.score_mask is not None:
            mask = either(mask, sample.score_mask[rows])
            propagates |= sample.nan_policy == PROPAGATE
    return first._replace(
        scores=tuple(scores),
        higher=(False,) * len(cohort),
        nan_policy=PROPAGATE if propagates else OMIT,
        score_mask=mask,
        groups=tuple(groups) or None,
        names=("y_true", *("y_score",) * len(cohort), "sample_weight"),
    )


def _require_alike(
    a: Sample, b: Sample, rows_a: Rows, rows_b: Rows, of_a: Subjects, of_b: Subjects
) -> None:
    """Refuse one subject with two weights, or in two clusters."""
    differ = a.weight_type != b.weight_type
    if a.weights is not None and b.weights is not None:
        differ |= bool((abs(a.weights[rows_a] - b.weights[rows_b]) > 0).any())
    if differ:
        raise ValueError(
            "paired curves have different weights; give both the same, or pass paired=False"
        )
    differ = (of_a.cluster is None) != (of_b.cluster is None)
    if of_a.cluster is not None and of_b.cluster is not None:
        one, other = joint_codes([of_a.cluster[rows_a], of_b.cluster[rows_b]], "clusters")
        differ = not np.array_equal(one, other)
    if differ:
        raise ValueError(
            "paired curves have different clusters; give both the same, or pass paired=False"
        )


def _with_units(cohorts: list[Cohort], leaders: list[Subjects], partial: bool) -> list[Cohort]:
    if partial:
        ids = joint_codes([s.ids for s in leaders if s.ids is not None], "ids")
        for i, j in zip(*np.triu_indices(len(cohorts), 1), strict=True):
            _, rows_i, rows_j = np.intersect1d(
                ids[i], ids[j], assume_unique=True, return_indices=True
            )
            if len(rows_i):
                _require_alike(
                    cohorts[i].sample, cohorts[j].sample, rows_i, rows_j, leaders[i], leaders[j]
                )
        cohorts = [cohort._replace(units=units) for cohort, units in zip(cohorts, ids, strict=True)]
    keys = {k: s.cluster for k, s in enumerate(leaders) if s.cluster is not None}
    if keys:
        first_free = (
            1 + max(int(c.units.max()) for c in cohorts if c.units is not None) if partial else 0
        )
        for k, units in zip(keys, joint_codes(list(keys.values()), "clusters"), strict=True):
            cohorts[k] = cohorts[k]._replace(units=first_free + units)
    return cohorts


def rows_in_use(sample: Sample) -> Array:
    """Mark the rows of a curve's sample that count."""
    assert not isinstance(sample.score_mask, tuple)
    used = np.ones(sample.rows, bool) if sample.score_mask is None else ~sample.score_mask
    return used if sample.weights is None else used & (sample.weights > 0)


def classes_by_unit(sample: Sample, units: Array, count: int) -> Array:
    """For each unit, 1 if it has a negative in use, plus 2 if it has a positive."""
    used, found = rows_in_use(sample), np.zeros(count, np.uint8)
    found[units[used & (sample.labels == 0)]] = 1
    found[units[used & (sample.labels == 1)]] |= 2
    return found


def share_units(cohorts: list[Cohort]) -> bool:
    """Whether two cohorts have a subject or a cluster in common."""
    first, second = (cohort.units for cohort in cohorts)
    return first is not None and second is not None and bool(np.isin(first, second).any())


def is_exchangeable(cohorts: list[Cohort]) -> bool:
    """Whether there are no clusters, sampling weights or partly shared subjects."""
    return all(c.units is None and c.sample.weight_type != SAMPLING for c in cohorts)


def count_clusters(cohorts: list[Cohort]) -> float:
    """Count the clusters that have a row in use."""
    found = [
        (c.sample, c.units)
        for c in cohorts
        if c.sample.clusters is not None and c.units is not None
    ]
    if not found:
        return 0.0
    count = 1 + max(int(units.max()) for _, units in found)
    return float(
        np.count_nonzero(sum(classes_by_unit(sample, units, count) for sample, units in found))
    )


def expanded(cohort: Cohort) -> Cohort:
    """Repeat each row as often as its frequency weight says, as units of their own."""
    sample: Any = cohort.sample
    if sample.weight_type != FREQUENCY:
        return cohort
    times = np.nan_to_num(sample.weights).astype(np.int64)
    if times.sum() > MOST_EXPANDED_ROWS:
        raise ValueError(
            f"the frequencies add up to {times.sum():,}, and this method takes at most "
            f"{MOST_EXPANDED_ROWS:,} subjects; pass method='delong'"
        )
    rows = np.repeat(np.arange(sample.rows), times)
    masks = {key: getattr(sample, key) for key in ("labels", "label_mask", "score_mask")}
    sample = sample._replace(
        rows=len(rows),
        scores=tuple(scores[rows] for scores in sample.scores),
        weights=None,
        weight_type=UNTYPED,
        **{key: array[rows] for key, array in masks.items() if array is not None},
    )
    copy = np.arange(len(rows)) - (times.cumsum() - times)[rows]
    units = None if cohort.units is None else cohort.units[rows].astype(np.int64) << 32 | copy
    return Cohort(cohort.members, sample, units)
