"""Jobs through the other ways in: rankroc.metrics, data frames and groups."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import scors
import sklearn.metrics

import data
import rankroc
import rankroc.metrics
from job import Contender, Inputs, Job


def _weighted_samples(n: int, count: int, kind: str, rng: np.random.Generator) -> Inputs:
    """Labels are int64, as they usually are in code written for scikit-learn."""
    return [(y.astype(np.int64), x, rng.random(n)) for y, x in data.samples(n, count, kind, 1, rng)]


def _metric(module: Any, name: str, weighted: bool) -> Contender:
    function = getattr(module, name)
    if name == "roc_curve":
        return Contender(lambda y, x, w: function(y, x)[1])
    return Contender(lambda y, x, w: function(y, x, sample_weight=w if weighted else None))


def drop_in(kind: str) -> Iterator[Job]:
    for name, weighted, targets in (
        ("roc_auc_score", False, (200, 20)),
        ("roc_auc_score", True, (40, 5)),
        ("average_precision_score", False, (40, 5)),
        ("roc_curve", False, (15, 3)),
    ):
        contenders = {
            "rankroc": _metric(rankroc.metrics, name, weighted),
            "scikit-learn": _metric(sklearn.metrics, name, weighted),
        }
        for n, count, target in zip((1000, 10**6), (100, 1), targets, strict=True):
            make = partial(_weighted_samples, n, count, kind)
            yield Job(f"{name}{'-weighted' * weighted}-{n}", kind, make, contenders, (target, None))


def batch_precision(kind: str) -> Iterator[Job]:
    contenders = {
        "rankroc": Contender(rankroc.average_precision),
        "scors": Contender(lambda y, x: [scors.average_precision(y, row) for row in x]),
    }
    yield Job(
        "precision-batch-1000",
        kind,
        lambda rng: [data.batch(rng, 1000, 5000, kind)],
        contenders,
        (4, None),
        5000,
    )


def _frame(n: int, columns: int, kind: str, rng: np.random.Generator) -> Inputs:
    y, x = data.batch(rng, n, columns, kind)
    return [(pd.Series(y), pd.DataFrame(x.T))]


def _scors_by_column(y: pd.Series, frame: pd.DataFrame) -> list[float]:
    labels = y.to_numpy()
    return [scors.roc_auc(labels, np.ascontiguousarray(column)) for column in frame.to_numpy().T]


def frames(kind: str) -> Iterator[Job]:
    contenders = {"rankroc": Contender(rankroc.auc), "scors": Contender(_scors_by_column)}
    for n, columns in ((1000, 200), (100_000, 20)):
        yield Job(
            f"frame-{n}", kind, partial(_frame, n, columns, kind), contenders, (10, None), columns
        )


def all_jobs() -> list[Job]:
    makers = (drop_in, batch_precision, frames)
    return [job for make in makers for kind in ("normal", "rounded") for job in make(kind)]
