"""Writes scanpy.json: generated counts, and scanpy's marker genes for them.

Run it in an environment that has scanpy. The tests need only the file.
"""

import json
from importlib.metadata import version
from pathlib import Path

import numpy as np
import scanpy as sc
from scipy import sparse

rng = np.random.default_rng(0)
kinds = rng.choice(4, 240, p=[0.4, 0.3, 0.2, 0.1])
rates = rng.gamma(0.7, 1.5, 24) * rng.lognormal(0, 0.7, (4, 24))
rates[1:, 0] = rates[2, 1] = rates[:, 2] = 0  # A gene of one type, one it lacks, and one of none.
counts = rng.poisson(rates[kinds] * rng.lognormal(0, 0.3, (240, 1)))
types = np.array(["B", "Mono", "NK", "T"])[kinds]
sizes = counts.sum(axis=1, keepdims=True)

tables = []
for base, reference in ((None, "rest"), (None, "Mono"), (2, "rest")):
    cells = sc.AnnData(sparse.csr_matrix(counts * 100 / sizes))
    cells.var_names = [f"gene{j}" for j in range(cells.n_vars)]
    cells.obs["type"] = types
    sc.pp.log1p(cells, base=base)
    sc.tl.rank_genes_groups(
        cells, "type", reference=reference, method="wilcoxon", tie_correct=True, pts=True
    )
    table = sc.get.rank_genes_groups_df(cells, None)
    tables.append({"base": base, "reference": reference, "table": table.to_dict("list")})

answers = {"types": types.tolist(), "counts": counts.tolist(), "tables": tables}
text = json.dumps({"scanpy": version("scanpy"), **answers}, separators=(",", ":"))
Path(__file__).with_name("scanpy.json").write_text(text + "\n")
