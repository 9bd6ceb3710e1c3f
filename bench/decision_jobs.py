"""Decision curves beside dcurves, which gives no intervals, and batches of Brier scores."""

from functools import partial
from typing import Any

import dcurves
import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.metrics import brier_score_loss

import rankroc
from job import Contender, Inputs, Job

THRESHOLDS = np.arange(1, 100) / 100


def _risks(shape: tuple[int, ...], count: int, rng: np.random.Generator) -> Inputs:
    risks = expit(1.4 * rng.normal(size=(count, *shape)) - 1.5)
    return [(rng.random(shape) < own, own) for own in risks]


def _dcurves(frame: pd.DataFrame) -> Any:
    curves = dcurves.dca(frame, "y", ["risk"], thresholds=THRESHOLDS.tolist())
    return curves["net_benefit"][curves["model"] == "risk"].to_numpy()


def _curve_recipe(y: Any, risks: Any) -> tuple[Any, Any, Any]:
    """Sort each class, and give Wald's limits."""
    true, false = (
        (len(own) - np.sort(own).searchsorted(THRESHOLDS)) / len(y)
        for own in (risks.compress(y), risks.compress(~y))
    )
    odds = THRESHOLDS / (1 - THRESHOLDS)
    benefit = true - odds * false
    half_width = 1.96 * np.sqrt((true + odds**2 * false - benefit**2) / len(y))
    return benefit, benefit - half_width, benefit + half_width


def _brier_recipe(y: Any, risks: Any) -> tuple[Any, Any]:
    losses = (risks - y) ** 2
    return losses.mean(axis=1), losses.std(axis=1, ddof=1) / y.shape[1] ** 0.5


def all_jobs() -> list[Job]:
    jobs = []
    for n, count in ((1000, 100), (10**6, 2)):
        contenders = {
            "rankroc": Contender(lambda y, p: rankroc.decision_curve(y, p).net_benefit),
            "dcurves": Contender(
                _dcurves, lambda y, p: (pd.DataFrame({"y": y, "risk": p}),), share=0.02
            ),
            "recipe": Contender(lambda y, p: _curve_recipe(y, p)[0]),
        }
        make = partial(_risks, (n,), count)
        jobs.append(Job(f"decision-curve-{n}", "normal", make, contenders, (20, None)))
    brier = partial(rankroc.auc_interval, statistic=rankroc.BrierScore(), axis=1)
    contenders = {
        "rankroc": Contender(lambda y, p: brier(y, p).estimate[0]),
        "scikit-learn": Contender(
            lambda y, p: [*map(brier_score_loss, y, p)][0],  # noqa: RUF015
            lambda y, p: (y[:100], p[:100]),
            scale=100,
        ),
        "recipe": Contender(lambda y, p: _brier_recipe(y, p)[0][0]),
    }
    make = partial(_risks, (10_000, 200), 1)
    return [*jobs, Job("brier-batch-200", "normal", make, contenders, (10, None), 10_000)]
