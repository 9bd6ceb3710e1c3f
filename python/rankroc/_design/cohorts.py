"""How the subjects of several markers relate: the same, partly the same, clustered or apart."""

from collections.abc import Iterable, Sequence
from typing import Any, Literal, NamedTuple, TypeAlias, TypeVar

import numpy as np

from rankroc import _core
from rankroc._design.design import (
    INDEPENDENT,
    NO_KEYS,
    Design,
    DesignKeys,
    design_from,
    read_design,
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
from rankroc._inputs.ordering import OrderedOutcome
from rankroc._inputs.read_sample import make_sample, ordered_sample
from rankroc._inputs.samples import (
    FREQUENCY,
    OMIT,
    PROPAGATE,
    SAMPLING,
    UNTYPED,
    Sample,
    reweighted,
    with_nan_masked,
    with_only,
    with_rows,
)
from rankroc._inputs.weights import for_inference
from rankroc._kernel import calls
from rankroc._records import broadcast, combined, pick
from rankroc._types import Array, Data, NanPolicy, WeightType

T = TypeVar("T")
MOST_EXPANDED_ROWS = 10**8
PairingKind: TypeAlias = Literal["paired", "partly paired", "unpaired"]
# A marker's position, and its row for each row of the cohort's first marker.
Member = tuple[int, Rows]


@_core.record
class Cohort(NamedTuple):
    """Markers on the same subjects, as one sample of the rows that are complete in all."""

    sample: Sample
    design: Design = INDEPENDENT
    members: Sequence[int] = (0,)  # The markers' positions among those given.

    @property
    def is_exchangeable(self) -> bool:
        """Whether there are no clusters, strata, folds, sampling weights or partly shared rows."""
        return (
            self.design.units is None
            and self.design.folds is None
            and self.sample.weight_type != SAMPLING
        )


@_core.record
class Study(NamedTuple):
    """Cohorts in blocks. Those of one block share units, and the blocks are independent."""

    blocks: list[list[Cohort]]
    kind: PairingKind
    reason: str

    @property
    def cohorts(self) -> list[Cohort]:
        """All the cohorts."""
        return [cohort for block in self.blocks for cohort in block]

    @property
    def is_exchangeable(self) -> bool:
        """Whether all the cohorts are."""
        return all(cohort.is_exchangeable for cohort in self.cohorts)


def read_cohort(
    names: tuple[str, ...],
    data: tuple[Data, ...],
    weights: Data | None,
    weight_type: WeightType | None,
    keys: DesignKeys,
    pos_label: Any,
    direction: Any,
    nan_policy: NanPolicy,
    axis: int | None,
    members: Sequence[int] = (0,),
    censored: bool = False,
) -> Cohort:
    """Check the data of a function with inference. The arguments are those of `make_sample`."""
    beside = None
    if keys is not NO_KEYS and keys.are_given():
        suffix = "_b" * names[0].endswith("_b")
        beside = {name + suffix: given for name, given in zip(keys._fields, keys, strict=True)}
    if type(data[0]) is OrderedOutcome:
        sample = ordered_sample(
            names, data, weights, pos_label, direction, nan_policy, axis, beside
        )
    else:
        sample = make_sample(
            names, data, weights, pos_label, direction, nan_policy, axis, beside, censored
        )
    if weights is not None or weight_type is not None:
        sample = for_inference(sample, weight_type)
    design = INDEPENDENT if beside is None else read_design(keys, sample, suffix)
    return Cohort(sample, design, members)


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
        several = type(first.horizon) is tuple, type(other.horizon) is tuple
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


def share_units(first: Cohort, second: Cohort) -> bool:
    """Whether two cohorts of one block have a subject, a cluster or a stratum in common."""
    a, b = first.design.checked_units(), second.design.checked_units()
    return a.strata is not None or bool(np.isin(a.of_row, b.of_row).any())


def expanded(cohort: Cohort) -> Cohort:
    """Repeat each row of one vector as often as its frequency says, as units of their own.

    The units' codes are then left with gaps.
    """
    sample, units = cohort.sample, cohort.design.units
    given = sample.given
    if given.weights is None or given.weight_type != FREQUENCY:
        return cohort
    times = np.nan_to_num(given.weights).astype(np.int64)
    if times.sum() > MOST_EXPANDED_ROWS:
        raise ValueError(
            f"the frequencies add up to {times.sum():,}, and this method takes at most "
            f"{MOST_EXPANDED_ROWS:,} subjects; pass method='delong'"
        )
    rows = np.repeat(np.arange(sample.rows), times)
    if sample.censoring is None:
        sample = with_rows(sample, rows)._replace(weights=None, weight_type=UNTYPED)
    else:
        unweighted = sample.censoring._replace(weights=None, weight_type=UNTYPED)
        sample = with_rows(sample._replace(censoring=unweighted), rows)
    if units is not None:
        copy = np.arange(len(rows)) - (times.cumsum() - times)[rows]
        units = units._replace(of_row=units.of_row[rows].astype(np.int64) << 32 | copy)
    return cohort._replace(sample=sample, design=Design(units))


def pair_of(study: Study, first: int, second: int) -> Study:
    """Keep two markers of a study of curves, on the rows that the whole study uses."""
    blocks = []
    for block in study.blocks:
        cohorts = []
        for sample, design, members in block:
            kept = [k for k, member in enumerate(members) if member in (first, second)]
            if kept:
                cohorts.append(Cohort(with_only(sample, kept), design, [members[k] for k in kept]))
        blocks += [cohorts] * bool(cohorts)
    return study._replace(blocks=blocks)


def in_given_order(study: Study, records: Iterable[T]) -> T:
    """Join the cohorts' records, with the markers in the order in which they were given."""
    cohorts = study.cohorts
    full = [
        broadcast(record, (len(c.members),)) for record, c in zip(records, cohorts, strict=True)
    ]
    if len(full) == 1 and list(cohorts[0].members) == sorted(cohorts[0].members):
        return full[0]
    order = np.concatenate([cohort.members for cohort in cohorts]).argsort()
    return pick(combined(full, np.concatenate), order)


def markers_of_study(study: Study) -> list[Cohort]:
    """Give each of two markers a cohort of its own, on the rows that the comparison uses."""
    alone = {}
    for sample, design, members in study.cohorts:
        complete = with_nan_masked(sample) if len(members) > 1 else sample
        for k, member in enumerate(members):
            alone[member] = Cohort(with_only(complete, [k]), design.on_its_own())
    return [alone[member] for member in sorted(alone)]
