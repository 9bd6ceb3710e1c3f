"""How the subjects of several markers relate: the same, partly the same, clustered or apart."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from rankroc._design.cohorts import Cohort, PairingKind, Study
from rankroc._design.design import (
    INDEPENDENT,
    Design,
    DesignKeys,
    design_from,
)
from rankroc._design.pairing import (
    Pairing,
    Rows,
    Subjects,
    decide_pairing,
    first_holders,
    possible_partners,
)
from rankroc._inputs.arrays import either, take
from rankroc._inputs.keys import joint_codes
from rankroc._inputs.samples import (
    OMIT,
    PROPAGATE,
    Sample,
    reweighted,
)
from rankroc._inputs.survival import are_several
from rankroc._kernel import calls
from rankroc._types import Array

# A marker's position, and its row for each row of the cohort's first marker.
Member = tuple[int, Rows]


def study_of(
    subjects: Sequence[Subjects],
    samples: Sequence[Sample],
    paired: bool | None,
    order: Iterable[int] | None = None,
    each: bool = False,
) -> Study:
    """Sort curves into cohorts by the pairing rules, taking them in a given order.

    With `each`, a curve that is NaN stands alone, so that the others keep their estimates.
    """
    require_same_horizon(samples)
    groups: list[list[Member]] = []
    holders: dict[int, list[int]] = {}  # The groups that have each token.
    reasons: list[Pairing] = []
    tokens = possible_partners(subjects, paired)
    for k in range(len(subjects)) if order is None else order:
        candidates = sorted({g for token in tokens[k] for g in holders.get(token, ())})
        # With no candidate the first group is tried, which gives the reason in words.
        for g in candidates or range(min(1, len(groups))):
            reasons.append(decide_pairing(subjects[groups[g][0][0]], subjects[k], paired))
            if (rows := reasons[-1].rows) is not None:
                groups[g].append((k, rows))
                break
        else:
            for token in tokens[k]:
                holders.setdefault(token, []).append(len(groups))
            groups.append([(k, slice(None))])
    if (
        paired is None
        and len(groups) > 1
        and samples[0].censoring is not None
        and subjects[0].ids is None
    ):
        _refuse_same_times([samples[group[0][0]] for group in groups])
    partial = any(reason.partial for reason in reasons)
    words = list({reason.reason: None for reason in reasons})[:3]
    if 1 < len(groups) < len(subjects):
        words.insert(0, f"{len(groups)} sets of subjects")
    kind: PairingKind = "partly paired" if partial else "paired" if len(groups) == 1 else "unpaired"
    if each:
        groups = [part for group in groups for part in _without_undefined(group, samples)]
    cohorts = [
        Cohort(_joined(g, subjects, samples), INDEPENDENT, [k for k, _ in g]) for g in groups
    ]
    leaders = [subjects[cohort.members[0]] for cohort in cohorts]
    ids = _shared_ids(cohorts, leaders) if partial else None
    return Study(linked(cohorts, [leader.keys for leader in leaders], ids), kind, "; ".join(words))


def require_same_horizon(samples: Sequence[Sample]) -> None:
    """Refuse to compare markers of different outcomes, whose subjects may yet be the same."""
    first, *others = samples
    for other in others:
        if (first.censoring is None) != (other.censoring is None):
            raise ValueError("only some of the markers have a Survival; give one to all or to none")
        several = are_several(first.horizon), are_several(other.horizon)
        if several[0] != several[1] or first.horizon != other.horizon:
            raise ValueError(
                f"the markers have different horizons, {first.horizon} and {other.horizon}; "
                "give all the same"
            )


def _refuse_same_times(apart: Sequence[Sample]) -> None:
    """Refuse to take two kinds of event in one cohort for independent samples."""
    times = {sample.censoring.outcome._time.tobytes() for sample in apart if sample.censoring}
    if len(times) < len(apart):
        raise ValueError(
            "two curves have the same times, row by row, so they seem to share their subjects, but "
            "their events or indexes differ; give both one Survival, or pass paired=False"
        )


def _without_undefined(cohort: list[Member], samples: Sequence[Sample]) -> list[list[Member]]:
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
    cohort: list[Member], subjects: Sequence[Subjects], samples: Sequence[Sample]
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
    joined = first._replace(
        scores=tuple(scores),
        higher=(False,) * len(cohort),
        nan_policy=PROPAGATE if propagates else OMIT,
        score_mask=mask,
        groups=tuple(groups) or None,
        names=("y_true", *("y_score",) * len(cohort), "sample_weight"),
    )
    return joined if mask is None else reweighted(joined)


def _require_alike(
    a: Sample, b: Sample, rows_a: Rows, rows_b: Rows, of_a: Subjects, of_b: Subjects
) -> None:
    """Refuse one subject with two weights or outcomes, or in two clusters or strata."""
    given_a, given_b = a.given, b.given
    if a.censoring and b.censoring:
        outcome_a, outcome_b = a.censoring.outcome, b.censoring.outcome
        if not outcome_a._agrees_with(outcome_b, rows_a, rows_b):
            raise ValueError(
                "paired curves have different times or events; give both the same, "
                "or pass paired=False"
            )
    differ = given_a.weight_type != given_b.weight_type
    if given_a.weights is not None and given_b.weights is not None:
        differ |= bool((abs(given_a.weights[rows_a] - given_b.weights[rows_b]) > 0).any())
    if not (differ or of_a.keys.are_given() or of_b.keys.are_given()):
        return
    unlike = ["weights"] * differ
    for name, one, other in zip(("clusters", "strata"), of_a.keys, of_b.keys, strict=False):
        differ = (one is None) != (other is None)
        if one is not None and other is not None:
            codes = joint_codes([one[rows_a], other[rows_b]], name)
            differ = not np.array_equal(codes[0], codes[1])
        unlike += [name] * differ
    if of_a.keys.folds is not None and of_b.keys.folds is not None:
        pairs = (
            of_a.keys.folds.of_row[rows_a].astype(np.uint64) << np.uint64(32)
            | of_b.keys.folds.of_row[rows_b]
        )
        alike = calls.unit_codes(pairs)[1] == of_a.keys.folds.n_folds == of_b.keys.folds.n_folds
        unlike += ["folds"] * (not alike)
    elif of_a.keys.folds is not of_b.keys.folds:
        unlike.append("folds")
    if unlike:
        raise ValueError(
            f"paired curves have different {unlike[0]}; give both the same, or pass paired=False"
        )


def _shared_ids(cohorts: list[Cohort], leaders: list[Subjects]) -> list[Array]:
    """Code the subjects across cohorts, and check each against the first cohort that has it."""
    ids = joint_codes([s.ids for s in leaders if s.ids is not None], "ids")
    holder, row = np.full((2, 1 + max(int(own.max()) for own in ids)), -1)
    for j, own in enumerate(ids):
        holders = holder[own]
        for i in np.unique(holders[holders >= 0]):
            rows = np.flatnonzero(holders == i)
            samples = cohorts[i].sample, cohorts[j].sample
            _require_alike(*samples, row[own[rows]], rows, leaders[i], leaders[j])
        fresh = np.flatnonzero(holders < 0)
        holder[own[fresh]], row[own[fresh]] = j, fresh
    return ids


def linked(
    cohorts: list[Cohort], keys: list[DesignKeys], ids: list[Array] | None = None
) -> list[list[Cohort]]:
    """Gather the cohorts that share a stratum, a cluster or a subject, and give them designs."""
    if ids is None and not any(map(DesignKeys.are_given, keys)):
        return [[cohort] for cohort in cohorts]
    if any(own.folds is not None for own in keys):
        if ids is not None or not all(own.folds is not None for own in keys):
            raise ValueError(
                "markers with folds can be compared only with others that have folds, on the same "
                "subjects or on none in common; pass scores that were all cross-validated"
            )
        return [
            [c._replace(design=Design(folds=own.folds))]
            for c, own in zip(cohorts, keys, strict=True)
        ]
    kinds: dict[tuple[bool, bool], list[int]] = {}
    for k, (cluster, strata, _) in enumerate(keys):
        kinds.setdefault((cluster is not None, strata is not None), []).append(k)
    blocks: list[list[int]] = []
    for (clustered, stratified), alike in kinds.items():
        if stratified or clustered:
            shared = joint_codes(
                [np.asarray(keys[k][stratified]) for k in alike], ("clusters", "strata")[stratified]
            )
        elif ids is not None:
            shared = [ids[k] for k in alike]
        else:
            blocks += [[k] for k in alike]
            continue
        blocks += [[alike[k] for k in component] for component in _components(shared)]
    return [
        _with_designs(
            [cohorts[k] for k in block], [keys[k] for k in block], ids and [ids[k] for k in block]
        )
        for block in sorted(blocks)
    ]


def _components(codes: list[Array]) -> list[list[int]]:
    """Group the arrays that share a code, directly or through others."""
    if len(codes) == 1:
        return [[0]]
    label = np.arange(len(codes))
    for k, holders in enumerate(first_holders(codes)):
        label[np.isin(label, label[holders])] = label[k]
    return [np.flatnonzero(label == one).tolist() for one in np.unique(label)]


def _with_designs(
    cohorts: list[Cohort], keys: list[DesignKeys], ids: list[Array] | None
) -> list[Cohort]:
    """Give linked cohorts their units, numbered in common."""
    clusters, strata = (
        None if given[0] is None else np.concatenate(joint_codes(given, name))
        for name, given in zip(("clusters", "strata"), zip(*keys, strict=True), strict=False)
    )
    by_subject = clusters is None and ids is not None and len(cohorts) > 1
    if by_subject:
        clusters = np.concatenate(joint_codes(ids or (), "ids"))
    units, clustered, _ = design_from(clusters, strata)
    if units is None:
        return cohorts
    of_row = np.split(
        units.of_row, np.cumsum([cohort.sample.rows for cohort in cohorts[:-1]], dtype=int)
    )
    return [
        cohort._replace(design=Design(units._replace(of_row=own), clustered and not by_subject))
        for cohort, own in zip(cohorts, of_row, strict=True)
    ]
