"""AUCs at five horizons beside the Rust package survival. Preparing our outcome is timed too."""

from functools import partial
from typing import Any

import numpy as np
from survival import validation

import rankroc
from job import Contender, Inputs, Job

HORIZONS = [0.2, 0.4, 0.6, 0.8, 1.0]


def cohorts(n: int, count: int, rng: np.random.Generator) -> Inputs:
    """About 40% are censored. No times tie, since the peer weighs ties otherwise."""
    scores = rng.normal(size=(count, n))
    events, losses = rng.exponential(np.exp(-scores)), rng.exponential(1.6, (count, n))
    return list(
        zip(np.minimum(events, losses), (events <= losses).astype(np.int32), scores, strict=True)
    )


def as_lists(arrays: Any) -> list[Any]:
    """The peer is faster on lists than on arrays, even with this step."""
    return [array.tolist() for array in arrays]


def _aucs(time: Any, event: Any, score: Any) -> Any:
    return rankroc.auc(rankroc.Survival(time, event, horizon=HORIZONS), score)


def _intervals(time: Any, event: Any, score: Any) -> Any:
    return rankroc.auc_interval(rankroc.Survival(time, event, horizon=HORIZONS), score).estimate


def _peer_aucs(*data: Any) -> Any:
    return validation.cumulative_dynamic_auc(*as_lists(data), HORIZONS).auc


def _peer_intervals(*data: Any) -> Any:
    lists = as_lists(data)
    return [validation.time_dependent_auc(*lists, horizon).auc for horizon in HORIZONS]


def all_jobs() -> list[Job]:
    return [
        Job(
            f"{name}-{n}",
            "censored",
            partial(cohorts, n, count),
            {"rankroc": Contender(ours), "survival": Contender(peer)},
            (5, None),
        )
        for n, count in ((1000, 100), (10**5, 4))
        for name, ours, peer in (
            ("horizon-aucs", _aucs, _peer_aucs),
            ("horizon-intervals", _intervals, _peer_intervals),
        )
    ]
