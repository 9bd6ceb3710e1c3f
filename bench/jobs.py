"""What is timed: each job's inputs, and who does it how."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import polars as pl
import polars_ds
import rapidstats
import scors
from MLstatkit import Delong_test
from sklearn import metrics

import bootstrap_jobs
import command_jobs
import concordance_jobs
import corner_jobs
import data
import decision_jobs
import default_jobs
import fit_jobs
import generator_jobs
import group_jobs
import inference_jobs
import interface_jobs
import marker_jobs
import pipeline_jobs
import rankroc
import recipes
import risk_jobs
import screening_jobs
import smooth_calibration_jobs
import stream_jobs
import study_jobs
import survival_bootstrap_jobs
import survival_jobs
import survival_risk_jobs
import table_jobs
from job import Contender, Job


def _as_bools(y: Any, *scores: Any) -> tuple[Any, ...]:
    return y.astype(bool, copy=False), *scores


def _as_floats(y: Any, *scores: Any) -> tuple[Any, ...]:
    return _as_bools(y)[0], *(x.astype(float) if x.dtype.kind == "i" else x for x in scores)


def _polars_ds_auc(frame: pl.DataFrame) -> float:
    return frame.select(polars_ds.query_roc_auc("y", "x")).item()


def one_auc(kind: str) -> Iterator[Job]:
    sizes = {100: (4000, 15, 5), 1000: (500, 12, 4), 10**5: (10, 6, 3), 10**7: (1, 15, 3)}
    for n, (count, *targets) in sizes.items():
        share = min(1, 20 / count)
        contenders = {
            "rankroc": Contender(rankroc.auc),
            "recipe": Contender(recipes.auc, _as_bools),
            "scors": Contender(scors.roc_auc, _as_floats),
            "rapidstats": Contender(rapidstats.metrics.roc_auc, share=share),
            "polars-ds": Contender(
                _polars_ds_auc, lambda y, x: (pl.DataFrame({"y": y, "x": x}),), share
            ),
        }
        if kind == "normal":
            contenders["scikit-learn"] = Contender(metrics.roc_auc_score, share=share)
        yield Job(
            f"auc-{n}", kind, partial(data.samples, n, count, kind, 1), contenders, tuple(targets)
        )


def _rankroc_batch(y: Any, x: Any) -> Any:
    return rankroc.auc(y, x.T, axis=0) if x.flags.f_contiguous else rankroc.auc(y, x, axis=-1)


def _scors_loop(y: Any, x: Any) -> Any:
    rows = zip(np.broadcast_to(y, x.shape), x, strict=True)
    return [scors.roc_auc(labels, np.ascontiguousarray(row)) for labels, row in rows]


def batch_auc(kind: str) -> Iterator[Job]:
    contenders = {
        "rankroc": Contender(_rankroc_batch),
        "recipe": Contender(recipes.auc_batch, _as_bools),
        "scors": Contender(_scors_loop, _as_floats),
    }
    for n, vectors in ((60, 100_000), (1000, 10_000)):
        make = partial(lambda n, vectors, rng: [data.batch(rng, n, vectors, kind)], n, vectors)
        yield Job(f"batch-{n}", kind, make, contenders, (30, 8), vectors)


def delong(kind: str) -> Iterator[Job]:
    for n, count, target in ((1000, 300, 100), (400_000, 2, 80)):
        contenders = {
            "rankroc": Contender(lambda y, a, b: rankroc.delong_test(y, a, b).pvalue),
            "recipe": Contender(recipes.delong_pvalue, _as_bools),
            "MLstatkit": Contender(
                lambda y, a, b: Delong_test(y, a, b)[1], share=min(1, 20 / count)
            ),
        }
        make = partial(data.samples, n, count, kind, 2)
        yield Job(f"delong-{n}", kind, make, contenders, (target, 3), tolerance=1e-6)


def bootstrap(kind: str) -> Iterator[Job]:
    for n, count, target in ((1000, 8, 16), (10_000, 1, 20)):
        contenders = {
            "rankroc": Contender(lambda y, x: rankroc.auc_interval(y, x, method="bootstrap").low),
            "recipe": Contender(lambda y, x: recipes.bootstrap_interval(y, x)[0], _as_bools),
            "rapidstats": Contender(
                lambda y, x: rapidstats.Bootstrap(2000).roc_auc(y, x)[0], share=1 / count
            ),
        }
        make = partial(data.samples, n, count, kind, 1)
        yield Job(f"bootstrap-{n}", kind, make, contenders, (80, target), tolerance=0.05)


def all_jobs() -> list[Job]:
    jobs = [
        job for make in (one_auc, delong, bootstrap) for kind in data.KINDS for job in make(kind)
    ]
    jobs += [job for kind in (*data.KINDS, "own-labels", "axis0") for job in batch_auc(kind)]
    jobs += bootstrap_jobs.all_jobs()
    modules = (
        interface_jobs,
        group_jobs,
        inference_jobs,
        default_jobs,
        corner_jobs,
        screening_jobs,
        marker_jobs,
        risk_jobs,
        decision_jobs,
        smooth_calibration_jobs,
        concordance_jobs,
        fit_jobs,
        generator_jobs,
        study_jobs,
        survival_jobs,
        stream_jobs,
        survival_risk_jobs,
        survival_bootstrap_jobs,
        table_jobs,
        pipeline_jobs,
        command_jobs,
    )
    return jobs + [job for module in modules for job in module.all_jobs()]
