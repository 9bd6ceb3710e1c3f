"""A metric at every threshold, the curve displays and a boosting metric, beside scikit-learn's."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import sklearn.metrics
from matplotlib.figure import Figure

import rankroc.metrics
from job import Contender, Inputs, Job
from rankroc.boosting import lightgbm_metric

MODULES = {"rankroc": rankroc.metrics, "scikit-learn": sklearn.metrics}


def _predictions(n: int, count: int, digits: int, rng: np.random.Generator) -> Inputs:
    labels = (rng.random((count, n)) < 0.3).astype(np.int64)
    return [(y, (1 / (1 + np.exp(1 - y - rng.normal(size=n)))).round(digits)) for y in labels]


def _best(module: Any, metric: Any, y: Any, p: Any) -> float:
    return module.metric_at_thresholds(y, p, metric)[0].max()


def at_thresholds() -> Iterator[Job]:
    # scikit-learn passes over all rows at each threshold, so long vectors have few of those.
    for name, metric in (
        ("f1", sklearn.metrics.f1_score),
        ("mcc", sklearn.metrics.matthews_corrcoef),
    ):
        contenders = {key: Contender(partial(_best, m, metric)) for key, m in MODULES.items()}
        for n, digits, kind in (100, 15, "normal"), (1000, 15, "normal"), (10**5, 2, "rounded"):
            make = partial(_predictions, n, 2, digits)
            yield Job(f"{name}-at-thresholds-{n}", kind, make, contenders, (10, None))


def _drawn(display: Any, field: str, y: Any, p: Any) -> float:
    return getattr(display.from_predictions(y, p, ax=Figure().subplots()), field)


def displays() -> Iterator[Job]:
    for name, field in (
        ("RocCurveDisplay", "roc_auc"),
        ("PrecisionRecallDisplay", "average_precision"),
    ):
        contenders = {
            key: Contender(partial(_drawn, getattr(m, name), field)) for key, m in MODULES.items()
        }
        yield Job(
            f"{name}-1000000", "normal", partial(_predictions, 10**6, 1, 15), contenders, (2, None)
        )


def boosting() -> Iterator[Job]:
    metric = lightgbm_metric(rankroc.AveragePrecision())
    contenders = {
        "rankroc": Contender(lambda y, p: metric(y, p)[1]),
        "scikit-learn": Contender(sklearn.metrics.average_precision_score),
    }
    for n, count in (1000, 50), (10**5, 4):
        make = partial(_predictions, n, count, 15)
        yield Job(f"boosting-metric-{n}", "normal", make, contenders, (2, None))


def all_jobs() -> list[Job]:
    return [*at_thresholds(), *displays(), *boosting()]
