"""Markers on the same rows, and studies of several such cohorts: reading them, and their parts."""

from collections.abc import Iterable, Sequence
from typing import Any, Literal, NamedTuple, TypeAlias, TypeVar

import numpy as np

from rankroc import _core
from rankroc._design.design import (
    INDEPENDENT,
    NO_KEYS,
    Design,
    DesignKeys,
    read_design,
)
from rankroc._inputs.ordering import OrderedOutcome
from rankroc._inputs.read_sample import make_sample, ordered_sample
from rankroc._inputs.samples import (
    FREQUENCY,
    SAMPLING,
    UNTYPED,
    Sample,
    with_nan_masked,
    with_only,
    with_rows,
)
from rankroc._inputs.weights import for_inference
from rankroc._records import broadcast, combined, pick
from rankroc._types import Data, NanPolicy, WeightType

T = TypeVar("T")
MOST_EXPANDED_ROWS = 10**8
PairingKind: TypeAlias = Literal["paired", "partly paired", "unpaired"]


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
