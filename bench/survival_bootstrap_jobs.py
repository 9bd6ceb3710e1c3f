"""The bootstrap of a censored outcome, beside a loop over the Rust package survival."""

from functools import partial
from typing import Any

import numpy as np
from survival import validation

import rankroc
from job import Contender, Job
from survival_jobs import as_lists, cohorts

HORIZON, RESAMPLES, LOOPED = 0.8, 2000, 50


def _error(time: Any, event: Any, score: Any) -> Any:
    outcome = rankroc.Survival(time, event, horizon=HORIZON)
    return rankroc.auc_interval(outcome, score, method="bootstrap").standard_error


def _peer_error(*data: Any) -> Any:
    n, rng = len(data[0]), np.random.default_rng(0)
    drawn = (as_lists(x[rows] for x in data) for rows in rng.integers(n, size=(LOOPED, n)))
    return np.std([validation.cumulative_dynamic_auc(*one, [HORIZON]).auc for one in drawn], ddof=1)


def all_jobs() -> list[Job]:
    contenders = {
        "rankroc": Contender(_error),
        "survival": Contender(_peer_error, scale=RESAMPLES / LOOPED),
    }
    return [
        Job(
            f"horizon-bootstrap-{n}",
            "censored",
            partial(cohorts, n, count),
            contenders,
            (30, None),
            tolerance=0.4,
        )
        for n, count in ((1000, 8), (10**5, 1))
    ]
