"""The models' generators beside numpy's. Each call returns the mean of its first scores."""

from functools import partial
from typing import Any

import numpy as np
from scipy.special import ndtri

from job import Contender, Inputs, Job
from rankroc.studies import Binormal, Exponential, Model

SCORES = 1_000_000
SHIFT = np.sqrt(2) * ndtri(0.8)


def _sizes(n: int, _: np.random.Generator) -> Inputs:
    return [(n, SCORES // n)]


def _mean(scores: Any) -> float:
    return float(scores.ravel()[:50_000].mean())


def _ours(model: Model, n: int, studies: int) -> float:
    return _mean(model.sample(n // 2, n // 2, studies, rng=0)[1])


def _binormal(n: int, studies: int) -> float:
    scores = np.random.default_rng(0).standard_normal((studies, n))
    scores[:, : n // 2] += SHIFT
    return _mean(scores)


def _exponential(n: int, studies: int) -> float:
    scores = np.random.default_rng(0).standard_exponential((studies, n))
    scores[:, : n // 2] *= 1.5
    return _mean(scores)


def all_jobs() -> list[Job]:
    return [
        Job(
            f"generate-{n}",
            kind,
            partial(_sizes, n),
            {"rankroc": Contender(partial(_ours, model)), "numpy": Contender(peer)},
            (2, None),
            SCORES // n,
            0.05,
        )
        for kind, model, peer in (
            ("normal", Binormal(0.8), _binormal),
            ("exponential", Exponential(0.6), _exponential),
        )
        for n in (20, 100, 1000)
    ]
