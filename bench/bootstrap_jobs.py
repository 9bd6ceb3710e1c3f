"""The bootstrap of a batch and of a long vector, and of other statistics and designs."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

import data
import rankroc
import recipes
from job import Contender, Inputs, Job

VECTORS = 400
# These are all timed beside the recipe for a plain AUC, which does less work.
OPTIONS: dict[str, Any] = {
    "partial": lambda n: {"statistic": rankroc.PartialAUC(fpr=(0, 0.2))},
    "precision": lambda n: {"statistic": rankroc.AveragePrecision()},
    "sensitivity": lambda n: {"statistic": rankroc.SensitivityAt(0.9)},
    "unstratified": lambda n: {"stratified": False},
    "weights": lambda n: {"sample_weight": 1 + np.arange(n) % 7 / 7, "weight_type": "sampling"},
    "clusters": lambda n: {"cluster": np.arange(n) // 4},
}


def _low(y: Any, x: Any, **options: Any) -> Any:
    return rankroc.auc_interval(
        y, x, method="bootstrap", axis=-1 if y.ndim > 1 else None, **options
    ).low


def _recipe(y: Any, x: Any) -> Any:
    if x.ndim == 1:
        return recipes.bootstrap_interval(y, x)[0]
    return [
        recipes.bootstrap_interval(*pair)[0]
        for pair in zip(np.broadcast_to(y, x.shape), x, strict=True)
    ]


def _batch(kind: str, rng: np.random.Generator) -> Inputs:
    return [data.batch(rng, 200, VECTORS, kind)]


def jobs(kind: str) -> Iterator[Job]:
    scores = kind if kind not in OPTIONS else "normal"
    tolerance = 1.0 if kind in OPTIONS else 0.2

    def contenders(n: int) -> dict[str, Contender]:
        options = OPTIONS[kind](n) if kind in OPTIONS else {}
        return {
            "rankroc": Contender(partial(_low, **options)),
            "recipe": Contender(_recipe, once=n > 10_000),
        }

    make = partial(_batch, scores)
    yield Job("bootstrap-batch-200", kind, make, contenders(200), (None, 80), VECTORS, tolerance)
    sizes = [(1000, 8, 16), (10_000, 1, 20)] if kind in OPTIONS else []
    if kind in ("normal", "ties", "precision"):
        sizes.append((10**6, 1, 35))
    for n, count, target in sizes:
        make = partial(data.samples, n, count, scores, 1)
        yield Job(f"bootstrap-{n}", kind, make, contenders(n), (None, target), 1, tolerance)


def all_jobs() -> list[Job]:
    kinds = ("normal", "piled", "ties", "two", "own-labels", *OPTIONS)
    return [job for kind in kinds for job in jobs(kind)]
