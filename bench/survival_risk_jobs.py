"""Predicted risks of a censored outcome. Our times include sorting it, and all intervals.

dcurves and lifelines allow for censoring in other ways than ours, so their answers are only close.
The decision curve and the calibration of PyPI's `survival` take the censored as free of the event.
"""

import warnings
from functools import partial
from typing import Any

import dcurves
import numpy as np
import pandas as pd
from lifelines import CRCSplineFitter
from sksurv.metrics import brier_score
from sksurv.util import Surv
from survival import validation

import rankroc
from job import Contender, Inputs, Job

HORIZONS = [0.2, 0.4, 0.6, 0.8, 1.0]
THRESHOLDS = [k / 100 for k in range(5, 100, 9)]  # dcurves is timed on these, a ninth of our 99.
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


def _at_one_horizon(n: int, count: int, rng: np.random.Generator) -> Inputs:
    return [(time, event, risks[2]) for time, event, risks in _cohorts(n, count, rng)]


def _frame(time: Any, event: Any, risk: Any) -> tuple[pd.DataFrame]:
    return (pd.DataFrame({"time": time, "event": event, "risk": risk}),)


def _our_curve(time: Any, event: Any, risk: Any) -> Any:
    outcome = rankroc.Survival(time, event, horizon=HORIZONS[2])
    return rankroc.decision_curve(outcome, risk).net_benefit[4:50:9]


def _dcurves(frame: pd.DataFrame) -> Any:
    curves = dcurves.dca(
        frame, "event", ["risk"], THRESHOLDS, time=HORIZONS[2], time_to_outcome_col="time"
    )
    return curves["net_benefit"][curves["model"] == "risk"].to_numpy()[:6]


def _our_calibration(time: Any, event: Any, risk: Any) -> Any:
    return rankroc.calibration(rankroc.Survival(time, event, horizon=HORIZONS[2]), risk).ici


def _lifelines(frame: pd.DataFrame) -> Any:
    """Fit the model of its `survival_probability_calibration`, without the plot."""
    risk = frame["risk"].clip(1e-10, 1 - 1e-10)
    frame = frame.assign(risk=np.log(-np.log1p(-risk)))
    regressors = {"beta_": ["risk"], "gamma0_": "1", "gamma1_": "1", "gamma2_": "1"}
    with warnings.catch_warnings(action="ignore"):
        model = CRCSplineFitter(3, penalizer=1e-6).fit(
            frame, "time", "event", regressors=regressors
        )
    observed = 1 - model.predict_survival_function(frame, times=[HORIZONS[2]]).to_numpy()[0]
    return abs(observed - risk).mean()


def _model_jobs() -> list[Job]:
    curves = {
        "rankroc": Contender(_our_curve),
        "dcurves": Contender(_dcurves, _frame, share=0.05, scale=99 / len(THRESHOLDS)),
    }
    calibration = {
        "rankroc": Contender(_our_calibration),
        "lifelines": Contender(_lifelines, _frame, share=0.05),
    }
    return [
        Job(f"{name}-{n}", "censored", partial(_at_one_horizon, n, count), own, (10, None), 1, 0.05)
        for name, own in (("horizon-decision-curve", curves), ("horizon-calibration", calibration))
        for n, count in ((1000, 20), (10**5, 2))
    ]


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
    return _model_jobs() + [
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
