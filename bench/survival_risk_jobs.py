"""Brier scores at five horizons. Ours include sorting the times, and an interval for each."""

from functools import partial
from typing import Any

import numpy as np
from sksurv.metrics import brier_score
from sksurv.util import Surv
from survival import validation

import rankroc
from job import Contender, Inputs, Job

HORIZONS = [0.2, 0.4, 0.6, 0.8, 1.0]
BRIER = rankroc.BrierScore()


def _cohorts(n: int, count: int, rng: np.random.Generator) -> Inputs:
    """About 40% are censored. No times tie, since the peers weigh ties otherwise."""
    inputs = []
    for hazard in np.exp(rng.normal(size=(count, n))):
        events, losses = rng.exponential(1 / hazard), rng.exponential(1.6, n)
        risks = -np.expm1(-np.outer(HORIZONS, hazard))
        inputs.append((np.minimum(events, losses), (events <= losses).astype(np.int32), risks))
    return inputs


def _ours(time: Any, event: Any, risks: Any) -> Any:
    outcome = rankroc.Survival(time, event, horizon=HORIZONS)
    return rankroc.auc_interval(outcome, risks, statistic=BRIER).estimate


def all_jobs() -> list[Job]:
    contenders = {
        "rankroc": Contender(_ours),
        "scikit-survival": Contender(
            lambda y, alive: brier_score(y, y, alive, HORIZONS)[1],
            lambda time, event, risks: (Surv.from_arrays(event, time), 1 - risks.T),
        ),
        "survival": Contender(
            lambda time, event, risks: (
                validation.brier(time, event, HORIZONS, risks, timefix=False).brier
            ),
            lambda *arrays: tuple(array.tolist() for array in arrays),
        ),
    }
    # At 10^5 rows, survival's answers are 1e-9 from scikit-survival's and ours.
    return [
        Job(
            f"horizon-brier-{n}",
            "censored",
            partial(_cohorts, n, count),
            contenders,
            (None, None),
            tolerance=1e-8,
        )
        for n, count in ((1000, 100), (10**5, 4))
    ]
