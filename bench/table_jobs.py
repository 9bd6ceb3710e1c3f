"""Roc.table beside scikit-learn's counts with statsmodels' intervals."""

from functools import partial
from typing import Any

import numpy as np
from sklearn.metrics import confusion_matrix
from statsmodels.stats.contingency_tables import Table2x2
from statsmodels.stats.proportion import confint_proportions_2indep, proportion_confint

import rankroc
from job import Contender, Inputs, Job


def _markers(n: int, vectors: int, rng: np.random.Generator) -> Inputs:
    labels = rng.random((vectors, n)) < 0.4
    return [(y, rng.normal(size=n) + y) for y in labels]


def _by_statsmodels(y: Any, x: Any) -> float:
    tn, fp, fn, tp = confusion_matrix(y, x >= 0.5).ravel()
    hits = np.array([tp, tn, tp, tn, tp + tn, tp])
    low, _ = proportion_confint(
        hits, hits + np.array([fn, fp, fp, fn, fp + fn, fp + fn]), method="wilson"
    )
    confint_proportions_2indep(tp, tp + fn, fp, fp + tn, method="newcomb")
    table = Table2x2([[tp, fn], [fp, tn]])
    table.riskratio_confint(), table.oddsratio_confint()
    Table2x2([[fn, tp], [tn, fp]]).riskratio_confint()
    return low[0]


def _by_rankroc(curve: rankroc.Roc) -> float:
    return curve.table(0.5).low[0]


def all_jobs() -> list[Job]:
    peer = {"statsmodels": Contender(_by_statsmodels)}
    ours = {
        "table": Contender(lambda y, x: _by_rankroc(rankroc.roc(y, x))),
        "table-of-curve": Contender(_by_rankroc, prepare=lambda y, x: (rankroc.roc(y, x),)),
    }
    # On many rows the peer's time goes into compiled code, and ours into the sort.
    return [
        Job(f"{name}-{n}", "normal", partial(_markers, n, vectors), {"rankroc": own} | peer, target)
        for name, own in ours.items()
        for n, vectors, target in ((100, 100, (10, None)), (1_000_000, 2, (2, None)))
    ]
