"""Inputs and options that cost more than the plain case, each beside that case."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

import data
import rankroc
from job import Call, Contender, Inputs, Job


def _samples(n: int, count: int, rng: np.random.Generator) -> Inputs:
    """Labels, normal scores, and what the corners use in their place or beside them."""
    return [
        (
            y,
            x,
            {
                "piled": data.scores(rng, y, "piled"),
                "sample_weight": rng.uniform(0.5, 1.5, n),
                "cluster": rng.integers(n // 10, size=n),
                "strata": rng.integers(10, size=n),
            },
        )
        for y, x in data.samples(n, count, "normal", 1, rng)
    ]


def _timed(call: Call, corner: str | None = None) -> Contender:
    """A corner's numbers differ from the plain case's, so there are none to check."""

    def prepare(y: Any, x: Any, extras: dict[str, Any]) -> tuple[Any, ...]:
        if corner == "piled":
            return y, extras[corner], {}
        return y, x, {corner: extras[corner]} if corner else {}

    return Contender(lambda y, x, options: call(y, x, **options) is None, prepare)


def corners() -> Iterator[Job]:
    """A target of 1 / 4 means that the corner may take four times as long."""
    for corner, call, target in (
        ("piled", rankroc.auc, 1 / 1.5),
        ("sample_weight", rankroc.auc, 1 / 4),
        ("cluster", rankroc.auc_interval, 1 / 4),
        ("strata", rankroc.auc_interval, None),
    ):
        contenders = {"rankroc": _timed(call, corner), "plain": _timed(call)}
        for n, count in ((1000, 200), (10**6, 2)):
            make = partial(_samples, n, count)
            yield Job(f"corner-{corner}-{n}", "normal", make, contenders, (target, None))


def _batch(n: int, vectors: int, kind: str, rng: np.random.Generator) -> Inputs:
    return [data.batch(rng, n, vectors, kind)]


def batch_intervals() -> Iterator[Job]:
    """An interval for each vector of a batch, beside its bare AUC; and a test of each pair."""
    contenders = {
        "rankroc": Contender(lambda y, x: rankroc.auc_interval(y, x, axis=-1).estimate),
        "bare AUC": Contender(partial(rankroc.auc, axis=-1)),
    }
    paired = {
        "rankroc": Contender(
            lambda y, a, b: rankroc.delong_test(y, a, b, axis=-1).pvalue,
            lambda y, x: (y, x, np.roll(x, 1, axis=0)),
        )
    }
    for kind in ("normal", "rare", "ties", "own-labels"):
        for n, vectors in ((100, 20_000), (1000, 2000)):
            make = partial(_batch, n, vectors, kind)
            yield Job(f"batch-interval-{n}", kind, make, contenders, (None, None), vectors)
            yield Job(f"batch-paired-{n}", kind, make, paired, (None, None), vectors)


def all_jobs() -> list[Job]:
    return [*corners(), *batch_intervals()]
