"""The bootstrap of a censored outcome, beside a loop over the Rust package survival."""

from functools import partial
from typing import Any

import numpy as np
from survival import validation
from survival.r import Surv, concordancefit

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


def _uno_error(time: Any, event: Any, score: Any) -> Any:
    outcome, uno = rankroc.Survival(time, event, horizon=HORIZON), rankroc.Concordance("uno")
    return rankroc.auc_interval(outcome, score, statistic=uno, method="bootstrap").standard_error


def _peer_uno_error(time: Any, event: Any, score: Any) -> Any:
    n, rng = len(time), np.random.default_rng(0)
    options = {"timewt": "n/G2", "ymax": HORIZON, "timefix": False, "std_err": False}
    fits = (
        concordancefit(Surv(time[rows], event[rows]), score[rows], **options)
        for rows in rng.integers(n, size=(LOOPED, n))
    )
    return np.std([fit.concordance for fit in fits], ddof=1)


def all_jobs() -> list[Job]:
    return [
        Job(
            f"{name}-bootstrap-{n}",
            "censored",
            partial(cohorts, n, count),
            {"rankroc": Contender(ours), "survival": Contender(peer, scale=RESAMPLES / LOOPED)},
            (30, None),
            tolerance=0.4,
        )
        for n, count in ((1000, 8), (10**5, 1))
        for name, ours, peer in (
            ("horizon", _error, _peer_error),
            ("uno", _uno_error, _peer_uno_error),
        )
    ]
