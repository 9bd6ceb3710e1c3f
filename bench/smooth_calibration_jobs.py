"""The smooth calibration curve beside lowess and spline fits.

rankroc's time is that of all of `calibration`, with the band. In the jobs named "band", each peer
gives its band too. In the others they give only the curve. All return the curve's mean distance
from the risks. lowess is another smoother, so its answer is only close.
"""

from functools import partial
from typing import Any

import fastlowess
import numpy as np
import statsmodels.api as sm
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression

import rankroc
from job import Contender, Inputs, Job


def _risks(shape: tuple[int, ...], count: int, rng: np.random.Generator) -> Inputs:
    all_odds = 1.5 * rng.normal(size=(count, *shape)) - 0.5
    return [(1.0 * (rng.random(shape) < expit(0.2 + 0.8 * x)), expit(x)) for x in all_odds]


def _spline_terms(p: Any) -> Any:
    x = logit(p)
    knots = np.quantile(x, np.linspace(0.05, 0.95, 5))
    knots, x = ((values - knots[0]) / (knots[4] - knots[0]) for values in (knots, x))
    excess = np.maximum(x - knots[:, None], 0)
    cubes = excess * excess * excess
    ratios = (1 - knots[:3, None]) / (1 - knots[3])
    return np.vstack(
        [np.ones_like(x), x, cubes[:3] - ratios * cubes[3] + (ratios - 1) * cubes[4]]
    ).T


def _by_logit(y: Any, p: Any) -> Any:
    return abs(sm.Logit(y, _spline_terms(p)).fit(disp=False).predict() - p).mean()


def _by_glm_with_band(y: Any, p: Any, model: Any) -> Any:
    terms = _spline_terms(p)
    fit = model(y, terms).fit(disp=False)
    # At 101 rows, as many points as rankroc's band has.
    fit.get_prediction(terms[:101]).conf_int()
    return abs(fit.predict() - p).mean()


def _by_scikit_learn(y: Any, p: Any) -> Any:
    terms = _spline_terms(p)
    model = LogisticRegression(C=np.inf, solver="newton-cholesky", fit_intercept=False)
    return abs(model.fit(terms, y).predict_proba(terms)[:, 1] - p).mean()


def _by_lowess(delta: float, y: Any, p: Any) -> Any:
    risks, curve = sm.nonparametric.lowess(y, p, it=0, delta=delta).T
    return abs(curve - risks).mean()


def _by_fastlowess(y: Any, p: Any, **options: Any) -> Any:
    smoother = fastlowess.Lowess(
        2 / 3, iterations=0, delta=0.01, boundary_policy="noboundary", **options
    )
    fit = smoother.fit(p, y)
    return abs(fit.y - fit.x).mean()


def _first_of_each(peer: Any, labels: Any, risks: Any) -> Any:
    return [peer(y, p) for y, p in zip(labels, risks, strict=True)][0]  # noqa: RUF015


def all_jobs() -> list[Job]:
    peers = {
        "statsmodels Logit": _by_logit,
        "scikit-learn": _by_scikit_learn,
        "statsmodels lowess, delta": partial(_by_lowess, 0.01),
    }
    # At 10^6 rows these take half a minute or more.
    slow = {"statsmodels lowess": partial(_by_lowess, 0.0), "fastlowess": _by_fastlowess}
    banded = {
        "statsmodels Logit": partial(_by_glm_with_band, model=sm.Logit),
        "statsmodels GLM": partial(
            _by_glm_with_band, model=partial(sm.GLM, family=sm.families.Binomial())
        ),
    }
    slow_banded = {"fastlowess": partial(_by_fastlowess, intervals={"confidence": 0.95})}
    jobs = []
    for name, n, count, chosen in (
        ("smooth-calibration", 1000, 20, peers | slow),
        ("smooth-calibration", 10**6, 1, peers),
        ("smooth-calibration-band", 1000, 20, banded | slow_banded),
        ("smooth-calibration-band", 10**6, 1, banded),
    ):
        contenders = {"rankroc": Contender(lambda y, p: rankroc.calibration(y, p).ici)}
        contenders |= {who: Contender(peer) for who, peer in chosen.items()}
        make = partial(_risks, (n,), count)
        jobs.append(Job(f"{name}-{n}", "normal", make, contenders, (20, None), 1, 0.02))
    contenders = {
        "rankroc": Contender(lambda y, p: rankroc.calibration(y, p, smooth=True, axis=1).ici[0])
    }
    for who, peer in peers.items():
        contenders[who] = Contender(
            partial(_first_of_each, peer), lambda y, p: (y[:20], p[:20]), scale=50
        )
    make = partial(_risks, (1000, 1000), 1)
    name = "smooth-calibration-batch-1000"
    return [*jobs, Job(name, "normal", make, contenders, (20, None), 1000, 0.02)]
