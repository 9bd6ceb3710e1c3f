"""rank_features beside scipy and illico. Each gives the p-values of the last class."""

import os
from functools import partial
from typing import Any

import anndata
import illico
import loguru
import numpy as np
import pandas as pd
from scipy import sparse, stats

import data
import rankroc
from job import Contender, Inputs, Job

loguru.logger.disable("illico")


def _dense(kind: str, rng: np.random.Generator) -> Inputs:
    y = data.labels(rng, 1000, kind)
    effects = rng.exponential(0.05, (20_000, 1))
    x = data.scores(rng, y * effects, kind, (20_000,))
    return [(y.astype(int), np.ascontiguousarray(x.T, float))]


def sparse_counts(form: str, kind: str, rng: np.random.Generator) -> Inputs:
    """Counts, or for "normal" the logarithms of counts scaled to each cell's depth."""
    x = sparse.random(50_000, 2000, 0.05, "csr", np.float32, random_state=rng)
    x.data[:] = rng.geometric(0.4, x.nnz)
    if kind == "normal":
        x = sparse.csr_matrix(x.multiply(1e3 / x.sum(axis=1))).log1p()
    return [(rng.integers(10, size=50_000), x.asformat(form))]


def _annotated(y: Any, x: Any) -> tuple[anndata.AnnData]:
    cells = pd.DataFrame({"class": pd.Categorical(y.astype(str))}, np.arange(len(y)).astype(str))
    return (anndata.AnnData(x, obs=cells),)


def _illico(cells: anndata.AnnData) -> Any:
    threads = len(os.sched_getaffinity(0))
    found = illico.asymptotic_wilcoxon(cells, False, "class", None, threads, use_continuity=False)
    return found["p_value"].to_numpy()[-cells.n_vars :]


CONTENDERS = {
    "rankroc": Contender(lambda y, x: np.atleast_2d(rankroc.rank_features(y, x).pvalue)[-1]),
    "illico": Contender(_illico, _annotated),
}
SCIPY = {
    "rankroc": CONTENDERS["rankroc"],
    "scipy": Contender(lambda y, x: stats.mannwhitneyu(x[y == 1], x[y == 0], False).pvalue),
}


def all_jobs() -> list[Job]:
    return [
        Job(name, kind, partial(make, kind), contenders, (target, None), tolerance=1e-6)
        for kind in ("normal", "integers")
        for name, make, contenders, target in (
            ("features-dense-scipy", _dense, SCIPY, 10),
            ("features-dense", _dense, CONTENDERS, 3),
            ("features-csr", partial(sparse_counts, "csr"), CONTENDERS, 2),
            ("features-csc", partial(sparse_counts, "csc"), CONTENDERS, 2),
        )
    ]
