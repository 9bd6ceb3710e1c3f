"""How the subjects of several curves relate: the same, partly the same, clustered or apart."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from rankroc._design.pairing import Pairing, Rows, Subjects, decide_pairing, possible_partners
from rankroc._inputs.arrays import either, take
from rankroc._inputs.keys import joint_codes
from rankroc._inputs.samples import FREQUENCY, OMIT, PROPAGATE, SAMPLING, UNTYPED, Sample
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
    subjects: Sequence[Subjects], samples: Sequence[Sample], paired: bool | None, each: bool = False
) -> Design:
    """Sort curves into cohorts by the pairing rules.

    With `each`, a curve that is NaN stands alone, so that the others keep their estimates.
    """
    found: list[list[tuple[int, Rows]]] = []
    holders: dict[int, list[int]] = {}  # The cohorts that have each token.
    reasons: list[Pairing] = []
    for k, tokens in enumerate(possible_partners(subjects, paired)):
        candidates = sorted({c for token in tokens for c in holders.get(token, ())})
        # The first cohort is always tried, which gives the reason in words.
        for c in candidates or range(min(1, k)):
            reasons.append(decide_pairing(subjects[found[c][0][0]], subjects[k], paired))
            if (rows := reasons[-1].rows) is not None:
                found[c].append((k, rows))
                break
        else:
            for token in tokens:
                holders.setdefault(token, []).append(len(found))
            found.append([(k, slice(None))])
    partial = any(reason.partial for reason in reasons)
    words = list(dict.fromkeys(reason.reason for reason in reasons))[:3]
    if 1 < len(found) < len(subjects):
        words.insert(0, f"{len(found)} sets of subjects")
    is_paired = partial or len(found) == 1
    if each:
        found = [part for cohort in found for part in _without_undefined(cohort, samples)]
    cohorts = [Cohort([k for k, _ in c], _joined(c, subjects, samples)) for c in found]
    cohorts = _with_units(cohorts, [subjects[cohort.members[0]] for cohort in cohorts], partial)
    return Design(cohorts, "; ".join(words), is_paired)


def _without_undefined(
    cohort: list[tuple[int, Rows]], samples: Sequence[Sample]
) -> list[list[tuple[int, Rows]]]:
    """Split off the curves that a missing value has made NaN."""
    undefined = {
        k
        for k, _ in cohort
        if samples[k].nan_policy == PROPAGATE and samples[k].score_mask is not None
    }
    rest = [(k, rows) for k, rows in cohort if k not in undefined]
    if rest and not isinstance(rest[0][1], slice):  # The rows must follow the new first curve.
        order = np.argsort(rest[0][1])
        rest = [(k, order if isinstance(rows, slice) else rows[order]) for k, rows in rest]
    return [rest] * bool(rest) + [[(k, slice(None))] for k in undefined]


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
    """Mark the rows that count, in a curve or in vectors that share their subjects."""
    used: Array = sample.labels == sample.labels
    for mask in (sample.label_mask, sample.score_mask):
        if isinstance(mask, np.ndarray) and mask.ndim == 1:
            used &= ~mask
    return used if sample.weights is None else used & (sample.weights > 0)


def positive_rows(sample: Sample) -> Array:
    """Mark the rows whose label is the positive one."""
    return np.asarray(
        sample.labels == (1 if sample.positive_label is None else sample.positive_label[0])
    )


def classes_by_unit(sample: Sample, units: Array, count: int) -> Array:
    """For each unit, 1 if it has a negative in use, plus 2 if it has a positive."""
    used, positive, found = rows_in_use(sample), positive_rows(sample), np.zeros(count, np.uint8)
    found[units[used & ~positive]] = 1
    found[units[used & positive]] |= 2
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
