"""Each default interval and test, beside the textbook method on the same data."""

from functools import partial
from typing import Any

import numpy as np

import data
import rankroc
from job import Contender, Job

VECTORS = 5000
PARTIAL = rankroc.PartialAUC(fpr=(0, 0.2))
# Each call on labels and two markers, and the textbook's method for it.
CALLS = {
    "interval": (lambda y, a, b, **k: rankroc.auc_interval(y, a, **k), "logit"),
    "test": (lambda y, a, b, **k: rankroc.auc_test(y, a, **k), "mann-whitney"),
    "paired": (rankroc.auc_difference, "delong"),
    "unpaired": (lambda y, a, b, **k: rankroc.auc_difference(y, a, b, y_true_b=y, **k), "delong"),
    "all-pairs": (lambda y, a, b, **k: rankroc.compare_all([a, b, a + b], y_true=y, **k), "delong"),
    "partial-paired": (partial(rankroc.auc_difference, statistic=PARTIAL), "bootstrap"),
}


def _timed(call: Any, method: str | None) -> Contender:
    """The two methods' numbers differ, so there are none to check against each other."""
    return Contender(lambda *arguments: call(*arguments, method=method) is None)


def _with_folds(y: Any, a: Any, b: Any) -> tuple[Any, ...]:
    return y, a, b, np.arange(len(y)) % 5


def _batch(rng: np.random.Generator) -> list[tuple[Any, ...]]:
    y = np.arange(60) % 2 == 0
    a, b = rng.normal(size=(2, VECTORS, 60)) + y
    return [(y, a, b)]


def all_jobs() -> list[Job]:
    make = partial(data.samples, 1000, 50, "normal", 2)
    jobs = {
        name: {"rankroc": _timed(call, None), method: _timed(call, method)}
        for name, (call, method) in CALLS.items()
    }
    jobs["folds"] = {
        "rankroc": Contender(
            lambda y, a, b, folds: rankroc.auc_difference(y, a, b, folds=folds).pvalue, _with_folds
        )
    }
    singles = [
        Job(f"default-{name}-1000", "normal", make, contenders, (None, None))
        for name, contenders in jobs.items()
    ]
    batches = [
        Job(f"default-{name}-batch-60", "normal", _batch, jobs[name], (None, None), VECTORS)
        for name in ("interval", "test", "paired", "unpaired")
    ]
    return singles + batches
