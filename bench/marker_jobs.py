"""Marker genes from a backed file beside illico, and max-T beside ranks and a matrix product."""

import os
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from uuid import uuid4

import anndata
import illico
import numpy as np
import pandas as pd
from scipy import sparse, stats

import data
import rankroc
from job import Contender, Inputs, Job
from screening_jobs import sparse_counts

PERMUTATIONS = 2000
FOLDER = TemporaryDirectory()


def _cells(form: str, kind: str, rng: np.random.Generator) -> Inputs:
    """50,000 cells. A sparse file has 8,000 genes, so that it too takes several blocks."""
    ((y, x),) = sparse_counts("csc", kind, rng)
    return [(y, sparse.hstack([x] * (1 if form == "dense" else 4), "csc"))]


def _written(form: str, y: Any, x: Any) -> tuple[Path]:
    def names(count: int) -> pd.Index:
        return pd.Index(np.arange(count).astype(str), dtype=object)

    obs = pd.DataFrame({"class": pd.Categorical.from_codes(y, names(10))}, names(len(y)))
    x = x.toarray() if form == "dense" else x.asformat(form)
    path = Path(FOLDER.name, f"{uuid4()}.h5ad")
    anndata.AnnData(x, obs, pd.DataFrame(index=names(x.shape[1]))).write_h5ad(path)
    return (path,)


def _ours(logged: bool, reference: str | None, path: Path) -> Any:
    cells, scale = anndata.read_h5ad(path, backed="r"), "log1p" if logged else "linear"
    return rankroc.rank_features("class", cells, reference=reference, scale=scale).pvalue.iloc[-1]


def _illico(logged: bool, reference: str | None, backed: bool, path: Path) -> Any:
    cells = anndata.read_h5ad(path, backed="r" if backed else None)
    # Its Rust kernels do not take a backed CSR matrix.
    options = {"use_continuity": False, "use_rust": not isinstance(cells.X, anndata.abc.CSRDataset)}
    threads = len(os.sched_getaffinity(0))
    found = illico.asymptotic_wilcoxon(cells, logged, "class", reference, threads, **options)
    return found["p_value"].to_numpy()[-cells.n_vars :]


def _backed_job(form: str, reference: str | None, kind: str) -> Job:
    """Illico takes a backed CSR matrix only with a reference, and otherwise loads the file."""
    logged, write = kind == "normal", partial(_written, form)
    backed = form != "csr" or reference is not None
    contenders = {
        "rankroc": Contender(partial(_ours, logged, reference), write),
        "illico": Contender(partial(_illico, logged, reference, backed), write),
    }
    name = f"markers-backed-{form}{'-reference' * (reference is not None)}"
    return Job(name, kind, partial(_cells, form, kind), contenders, (2, None), tolerance=1e-6)


def _genes(kind: str, rng: np.random.Generator) -> Inputs:
    y = data.labels(rng, 200, kind)
    x = data.scores(rng, y * rng.exponential(0.15, (5000, 1)), kind, (5000,))
    return [(y.astype(int), np.ascontiguousarray(x.T, float))]


def _our_max_t(y: Any, x: Any) -> Any:
    return rankroc.rank_features(
        y, x, adjust="max-t", n_resamples=PERMUTATIONS, rng=0
    ).adjusted_pvalue


def _max_t_recipe(y: Any, x: Any) -> Any:
    ranks = (stats.rankdata(x, axis=0) - (len(y) + 1) / 2).astype(np.float32)
    ranks /= np.linalg.norm(ranks, axis=0)
    labels = y.astype(np.float32)
    observed = abs(labels @ ranks)
    order = observed.argsort()
    permuted = np.random.default_rng(0).permuted(np.tile(labels, (PERMUTATIONS, 1)), axis=1)
    z = ranks.T[order] @ permuted.T
    np.abs(z, out=z)
    most, counts = np.zeros(PERMUTATIONS, np.float32), np.empty(len(order))
    # A loop over the rows is faster than numpy.maximum.accumulate.
    for j, (row, own) in enumerate(zip(z, observed[order], strict=True)):
        counts[j] = np.count_nonzero(np.maximum(most, row, out=most) >= own)
    p = np.empty(len(order))
    p[order] = np.maximum.accumulate(1 + counts[::-1])[::-1] / (1 + PERMUTATIONS)
    return p


def all_jobs() -> list[Job]:
    kinds = ("normal", "integers")
    max_t = {"rankroc": Contender(_our_max_t), "recipe": Contender(_max_t_recipe)}
    return [
        *(
            _backed_job(form, reference, kind)
            for kind in kinds
            for form in ("csc", "csr", "dense")
            for reference in (None, "0")
        ),
        # The two draw different permutations.
        *(
            Job("max-t", k, partial(_genes, k), max_t, (None, 2), tolerance=0.06, rest=0.2)
            for k in kinds
        ),
    ]
