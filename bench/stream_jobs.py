"""An Accumulator beside torchmetrics' exact BinaryAUROC, over a whole epoch of mini-batches."""

from functools import partial
from importlib.util import find_spec
from typing import Any

import numpy as np

import rankroc
from job import Contender, Inputs, Job

# The rows of an epoch and of a batch, and how many different epochs are timed.
SIZES = ((2560, 256, 50), (1_000_000, 256, 1), (10_000_000, 65_536, 1))
KINDS = ("float32", "bfloat16", "five-decimals")


def _epochs(rows: int, size: int, epochs: int, kind: str, rng: np.random.Generator) -> Inputs:
    import torch

    inputs = []
    for _ in range(epochs):
        y = rng.random(rows) < 0.3
        p = 1 / (1 + np.exp(-rng.normal(size=rows) - y))
        p = p.round(5) if kind == "five-decimals" else p
        scores = torch.tensor(p, dtype=torch.bfloat16 if kind == "bfloat16" else torch.float32)
        batches = zip(torch.tensor(y).long().split(size), scores.split(size), strict=True)
        inputs.append((list(batches),))
    return inputs


def _by_rankroc(batches: list[Any]) -> float:
    stream = rankroc.Accumulator()
    for y, scores in batches:
        stream.update(y, scores)
    return stream.auc()


def _by_torchmetrics(batches: list[Any]) -> float:
    from torchmetrics.classification import BinaryAUROC

    metric = BinaryAUROC(thresholds=None)
    for y, scores in batches:
        metric.update(scores, y)
    return float(metric.compute())


def all_jobs() -> list[Job]:
    if find_spec("torchmetrics") is None:  # It brings torch, so the bench extra leaves it out.
        return []
    contenders = {"rankroc": Contender(_by_rankroc), "torchmetrics": Contender(_by_torchmetrics)}
    return [
        # The peer sums in float32.
        Job(
            f"epoch-{rows}-by-{size}",
            kind,
            partial(_epochs, rows, size, epochs, kind),
            contenders,
            (5, None),
            tolerance=1e-5,
        )
        for rows, size, epochs in SIZES
        for kind in KINDS
    ]
