"""Logistic fits, the AUC inside a numba loop, and many classes."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numba
import numpy as np
import statsmodels.api as sm
from scipy.special import expit, softmax

import rankroc
import recipes
from job import Contender, Inputs, Job
from rankroc import lowlevel, metrics


def _studies(shape: tuple[int, int, int], kind: str, rng: np.random.Generator) -> Inputs:
    X = rng.normal(size=shape)
    if kind == "binary":
        X = 1.0 * (X > 0.5)
    log_odds = X @ np.linspace(1, -0.5, shape[2]) * np.sqrt(2 / shape[2])
    return [(rng.random(shape[:2]) < expit(log_odds - (3 if kind == "rare" else 0.5)), X)]


def _statsmodels_loop(labels: Any, designs: Any) -> Any:
    fits = [sm.Logit(y, X).fit(disp=False).params for y, X in zip(labels, designs, strict=True)]
    return fits[0]


def _some_with_intercepts(y: Any, X: Any) -> tuple[Any, Any]:
    count = len(y) // 50
    return 1.0 * y[:count], np.insert(X[:count], 0, 1, axis=2)


def logistic() -> Iterator[Job]:
    contenders = {
        "rankroc": Contender(lambda y, X: rankroc.studies.fit_logistic(y, X).coefficients[0]),
        "statsmodels": Contender(_statsmodels_loop, _some_with_intercepts, scale=50),
    }
    for studies, rows, count, kind, target in (
        (2000, 500, 5, "normal", 100),
        (2000, 500, 5, "binary", 50),
        (2000, 500, 5, "rare", 50),
        (5000, 100, 2, "normal", 50),
        (500, 1000, 20, "normal", 50),
        (200, 10_000, 5, "normal", 50),
    ):
        make = partial(_studies, (studies, rows, count), kind)
        yield Job(f"logistic-{rows}x{count}", kind, make, contenders, (target, None), studies, 1e-7)


@numba.njit(parallel=True)
def _ours_in_prange(y: Any, scores: Any) -> Any:
    out = np.empty(len(scores))
    for k in numba.prange(len(scores)):
        out[k] = lowlevel.auc(y.ctypes.data, scores[k].ctypes.data, len(y))
    return out


@numba.njit(parallel=True)
def _recipe_in_prange(y: Any, scores: Any) -> Any:
    out, others = np.empty(len(scores)), ~y
    for k in numba.prange(len(scores)):
        out[k] = recipes._merge(np.sort(scores[k][y]), np.sort(scores[k][others]))
    return out


def _batch(n: int, vectors: int, rng: np.random.Generator) -> Inputs:
    y = rng.permutation(n) < n // 2
    return [(y, rng.normal(size=(vectors, n)) + y)]


def compiled_loops() -> Iterator[Job]:
    contenders = {"rankroc": Contender(_ours_in_prange), "recipe": Contender(_recipe_in_prange)}
    for n, vectors in ((100, 20_000), (1000, 2000)):
        yield Job(
            f"prange-{n}", "normal", partial(_batch, n, vectors), contenders, (None, 4), vectors
        )


def _classes(rows: int, rng: np.random.Generator) -> Inputs:
    y = rng.permutation(np.r_[np.arange(800) % 400, rng.integers(400, size=rows - 800)])
    return [(y, softmax(rng.normal(size=(rows, 400)) + (y[:, None] == np.arange(400)), axis=1))]


def many_classes() -> Iterator[Job]:
    """Time "ovo" with our own "ovr" as its recipe, which may be at most four times as fast."""
    calls = {
        "multiclass": lambda scheme, y, p: rankroc.multiclass_auc(y, p, scheme=scheme).estimate,
        "metrics": lambda scheme, y, p: metrics.roc_auc_score(y, p, multi_class=scheme),
    }
    for name, call in calls.items():
        contenders = {
            "rankroc": Contender(partial(call, "ovo")),
            "recipe": Contender(partial(call, "ovr")),
        }
        for rows in (1000, 20_000):
            make = partial(_classes, rows)
            yield Job(f"ovo-{name}-{rows}", "normal", make, contenders, (None, 0.25), 1, 0.01)


def all_jobs() -> list[Job]:
    return [*logistic(), *compiled_loops(), *many_classes()]
