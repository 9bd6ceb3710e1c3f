"""calibration and the Wu and Lee study beside loops over statsmodels and scikit-learn."""

from functools import partial
from typing import Any

import numpy as np
import statsmodels.api as sm
from scipy.special import expit, logit
from sklearn.calibration import calibration_curve
from sklearn.metrics import brier_score_loss, roc_auc_score

import rankroc
from job import Contender, Inputs, Job

CLUSTERS = 20


def _risks(n: int, vectors: int, rng: np.random.Generator) -> Inputs:
    odds = 1.5 * rng.normal(size=(vectors, n)) - 0.5
    return [(rng.random(odds.shape) < expit(0.2 + 0.8 * odds), expit(odds))]


def _calibration_loop(labels: Any, risks: Any) -> float:
    slopes = []
    for y, p in zip(labels, risks, strict=True):
        odds, ones = logit(p), np.ones(len(p))
        sm.Logit(y, ones, offset=odds).fit(disp=False)
        slopes.append(sm.Logit(y, np.c_[ones, odds]).fit(disp=False).params[1])
        brier_score_loss(y, p)
        calibration_curve(y, p, n_bins=10, strategy="quantile")
    return slopes[0]


def _clustered_loop(labels: Any, risks: Any) -> float:
    errors, options = [], {"groups": np.arange(labels.shape[1]) % CLUSTERS}
    for y, p in zip(labels, risks, strict=True):
        odds, ones = logit(p), np.ones(len(p))
        sm.Logit(y, ones, offset=odds).fit(disp=False, cov_type="cluster", cov_kwds=options)
        fit = sm.Logit(y, np.c_[ones, odds]).fit(disp=False, cov_type="cluster", cov_kwds=options)
        # statsmodels has a further factor, (n - 1) / (n - 2).
        errors.append(fit.bse[1] * np.sqrt((len(p) - 2) / (len(p) - 1)))
        calibration_curve(y, p, n_bins=10, strategy="quantile")
    return float(errors[0])


def _clustered(y: Any, p: Any) -> float:
    cluster = np.arange(y.shape[1]) % CLUSTERS
    return float(rankroc.calibration(y, p, cluster=cluster, axis=1).slope.standard_error[0])


def _wu_lee_loop(count: int) -> Any:
    rng, found = np.random.default_rng(0), []
    for _ in range(count):
        b = rng.normal(size=1000)
        ordinary, gray = rng.random((2, 1000)) < np.where(b > 0, 0.85, 0.75)
        weighted = np.exp(-(b**2) / 0.5) * gray
        y = rng.random(1000) < expit(-3 + 2 * b + 1.5 * ordinary + 2.2 * weighted)
        share, v = y[500:].mean(), y[500:].var()
        for added in ((), (ordinary,), (gray,), (weighted,)):
            x = np.column_stack([np.ones(1000), b, *added])
            p = sm.Logit(y[:500], x[:500]).fit(disp=False).predict(x[500:])
            gini = np.arange(-499, 500, 2) @ np.sort(p) / (500**2 * v)
            pietra, brier = abs(p - share).mean() / (2 * v), ((p - share) ** 2).mean() / v
            found.append([roc_auc_score(y[500:], p), gini, pietra, brier])
    return np.reshape(found, (-1, 4, 4)).mean(axis=0)


def all_jobs() -> list[Job]:
    jobs = []
    for n, vectors in ((200, 10_000), (1000, 5000), (100_000, 50)):
        contenders = {
            "rankroc": Contender(lambda y, p: rankroc.calibration(y, p, axis=1).slope.estimate[0]),
            "statsmodels": Contender(
                _calibration_loop, lambda y, p: (y[: len(y) // 50], p[: len(y) // 50]), scale=50
            ),
        }
        make = partial(_risks, n, vectors)
        jobs.append(Job(f"calibration-{n}", "normal", make, contenders, (20, None), vectors, 1e-6))
    contenders = {
        "rankroc": Contender(_clustered),
        "statsmodels": Contender(_clustered_loop, lambda y, p: (y[:40], p[:40]), scale=50),
    }
    make = partial(_risks, 500, 2000)
    jobs.append(Job("calibration-clustered", "normal", make, contenders, (10, None), 2000, 1e-6))
    contenders = {
        "rankroc": Contender(lambda count: rankroc.studies.wu_lee(1, count).means),
        "statsmodels": Contender(lambda count: _wu_lee_loop(count // 100), scale=100),
    }
    return [*jobs, Job("wu-lee", "normal", lambda _: [(10_000,)], contenders, (20, None), 1, 0.02)]
