"""The C-index beside fast-cindex, and with its standard error beside the package survival.

Our outcome and theirs are prepared outside the timing, and each input has scores of its own.
"""

from functools import partial
from typing import Any

import fast_cindex
import numpy as np
from survival.r import Surv, concordancefit

import rankroc
from job import Contender, Inputs, Job

KINDS = ("normal", "tied-times", "tied-scores", "grades")
HARRELL, UNO = rankroc.Concordance(), rankroc.Concordance("uno")


def _cohorts(n: int, count: int, kind: str, rng: np.random.Generator) -> Inputs:
    """Two in five are censored, except among grades."""
    risks = rng.normal(size=(count, n))
    onset, end = rng.exponential(np.exp(-risks)), rng.exponential(1.6, (count, n))
    times, events = np.minimum(onset, end), onset <= end
    if kind == "tied-times":
        times = np.ceil(100 * times)
    elif kind == "tied-scores":
        risks = risks.round(1)
    elif kind == "grades":
        times, events = 1.0 + np.digitize(onset, [0.2, 0.6, 1.2, 3]), np.ones_like(events)
    return list(zip(times, events, risks, strict=True))


def _ours(time: Any, event: Any, risk: Any) -> tuple[Any, Any]:
    return rankroc.Survival(time, event), risk


def _with_error(statistic: rankroc.Concordance, outcome: Any, risk: Any) -> Any:
    result = rankroc.auc_interval(outcome, risk, statistic=statistic)
    return result.estimate, result.standard_error


def _their_fit(timewt: str, outcome: Any, risk: Any) -> Any:
    fit = concordancefit(outcome, risk, timewt=timewt, reverse=True, timefix=False)
    return fit.concordance, fit.var**0.5


def _theirs(time: Any, event: Any, risk: Any) -> tuple[Any, Any]:
    return Surv(time, event), risk


def all_jobs() -> list[Job]:
    jobs = []
    for n, count in ((1000, 200), (10**5, 6)):
        for kind in KINDS:
            make, target = partial(_cohorts, n, count, kind), 10 if kind == "normal" else 5
            bare = {
                "rankroc": Contender(rankroc.concordance, _ours),
                "fast-cindex": Contender(fast_cindex.cindex, lambda t, e, x: (t, -x, e * 1.0)),
            }
            jobs.append(Job(f"concordance-{n}", kind, make, bare, (target, None)))
            # They leave out n / (n - 1), and the estimation of Uno's weights.
            for name, statistic, timewt in (("", HARRELL, "n"), ("uno-", UNO, "n/G2")):
                if kind == "normal" or not name:
                    with_error = {
                        "rankroc": Contender(partial(_with_error, statistic), _ours),
                        "survival": Contender(partial(_their_fit, timewt), _theirs),
                    }
                    title = f"concordance-{name}interval-{n}"
                    tolerance = 2e-3 if name else 1e-5
                    jobs.append(Job(title, kind, make, with_error, (target, None), 1, tolerance))
    return jobs
