"""The matrix, names and columns of an AnnData, which may be backed by a file."""

import math
from typing import Any

import numpy as np

from rankroc._inputs.adapters import is_instance, is_lazy
from rankroc._inputs.expression import LOGARITHMS
from rankroc._inputs.frames import ColumnNames, common_index
from rankroc._inputs.stored_matrices import as_stored, is_in_file
from rankroc._types import Data


def unpacked(
    matrix: Data, beside: dict[str, Data], layer: Any, use_raw: bool, scale: str | None
) -> tuple[Data, ColumnNames | None, list[Data]]:
    """Return the matrix, an AnnData's names, and the arguments beside it in memory."""
    beside = {key: x.compute() if is_lazy(x) else x for key, x in beside.items()}
    if is_instance(matrix, "anndata", "AnnData"):
        common_index({**beside, "X": matrix.obs_names.to_series()})
        values, names = _matrix_and_names(matrix, layer, use_raw)
        _refuse_other_scale(matrix, scale, layer is None and not use_raw)
        columns = [_obs_column(matrix, value, key) for key, value in beside.items()]
        return values, ColumnNames(names, pandas=True), columns
    if is_instance(matrix, "anndata", "Raw"):
        raise TypeError("X is the raw part of an AnnData; pass the AnnData, with use_raw=True")
    if layer is not None or use_raw:
        raise ValueError(
            f"layer and use_raw choose a matrix of an AnnData, but X is of type "
            f"{type(matrix).__name__}; leave them out"
        )
    for key, value in beside.items():
        if isinstance(value, str):
            raise TypeError(
                f"{key} is the name {value!r}, which only an AnnData as X can look up; "
                "pass one value per sample"
            )
    return matrix, None, list(beside.values())


def _obs_column(cells: Any, value: Data, name: str) -> Data:
    """Look up an argument that is the name of a column of `obs`. Hand back any other."""
    if not isinstance(value, str):
        return value
    if value not in cells.obs.columns:
        raise ValueError(
            f"{name} is {value!r}, which is no column of X.obs; "
            f"pass one of {_some(list(cells.obs.columns))}"
        )
    table = cells.obs[[value]]
    return (table if is_instance(table, "pandas", "DataFrame") else table.to_memory())[value]


def _matrix_and_names(cells: Any, layer: Any, use_raw: bool) -> tuple[Data, Any]:
    """Return the chosen matrix, unread if it is in a file, and the names of its columns."""
    if use_raw and layer is not None:
        raise ValueError("layer and use_raw each choose a matrix; pass one of them")
    if use_raw and cells.raw is None:
        raise ValueError("use_raw is True, but X.raw is None; leave use_raw out")
    layers = [name for name in cells.layers if name is not None]  # Newer anndata lists X as None.
    if layer is not None and layer not in layers:
        raise ValueError(f"layer is {layer!r}, which X lacks; its layers are {_some(layers)}")

    def matrix_of(owner: Any) -> Data:
        return owner.raw.X if use_raw else owner.X if layer is None else owner.layers[layer]

    names = cells.raw.var_names if use_raw else cells.var_names
    # A view would read all of its matrix, and anndata has no public way to ask for less.
    if cells.is_view and is_in_file(whole := matrix_of(cells._adata_ref)):
        stored = as_stored(whole)
        assert stored is not None
        rows = np.arange(whole.shape[0])[cells._oidx]
        columns = None if use_raw else np.arange(whole.shape[1])[cells._vidx]
        return stored._replace(rows=rows, columns=columns), names
    if (matrix := matrix_of(cells)) is None:
        raise ValueError(f"X.X is None; pass layer=, one of {_some(layers)}")
    return matrix, names


def _refuse_other_scale(cells: Any, scale: str | None, is_main_matrix: bool) -> None:
    """Hold `scale` against scanpy's note that it took logarithms, by default of the main matrix."""
    note = cells.uns.get("log1p")
    if scale is None or not is_main_matrix or not hasattr(note, "get"):
        return
    ln_base = math.log(note.get("base") or math.e)
    if LOGARITHMS[scale] != (ln_base, True):
        fitting = [key for key, form in LOGARITHMS.items() if form == (ln_base, True)]
        raise ValueError(
            f"scale is {scale!r}, but X.uns['log1p'] says that X holds logarithms of one more than "
            f"the amounts, to base {math.exp(ln_base):.4g}; "
            + (f"pass scale={fitting[0]!r}" if fitting else "leave scale out")
            + ", or delete that entry if it no longer holds"
        )


def _some(names: list[Any]) -> str:
    return ", ".join([*map(repr, names[:10]), *["..."] * (len(names) > 10)]) or "none"
