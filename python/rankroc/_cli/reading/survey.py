"""Checks the options and the columns that give weights and strata."""

from argparse import Namespace

import numpy as np

from rankroc._cli.reading.scan import Scan
from rankroc._types import Array


def check_weight_options(options: Namespace) -> None:
    """Refuse a weight without its type, before the file is read."""
    if options.weight is not None and options.weight_type is None:
        raise ValueError(
            "--weight needs --weight-type, on which the intervals depend: frequency if a row "
            "stands for that many identical subjects, or sampling for a survey's weights"
        )
    if options.weight is None and options.weight_type is not None:
        raise ValueError("--weight-type has no effect without --weight")
    if options.weight_type == "frequency" and options.strata and options.cluster is None:
        raise ValueError(
            "--strata takes each row as one unit of a survey, so frequencies need --cluster; "
            "pass --weight-type sampling if the weights are the survey's"
        )


def checked_weights(table: Scan, column: int, values: Array, weight_type: str) -> Array:
    """Return the weights, with NaN for the missing, or say which cell cannot be one."""
    weights = values.astype(np.float64)
    if (wrong := (weights < 0) | np.isinf(weights)).any():
        raise ValueError(
            f"{table.cell(column, wrong)}, but a weight is finite and 0 or more; correct it, or "
            "declare it with --missing"
        )
    if weight_type == "frequency" and (broken := weights % 1 > 0).any():
        raise ValueError(
            f"{table.cell(column, broken)}, but a frequency is a whole number; for a survey's "
            "weights pass --weight-type sampling"
        )
    if not (weights > 0).any():
        raise ValueError(f"column {table.source.names[column]!r} has no weight above 0")
    return weights


def within_strata(clusters: Array, strata: Array) -> Array:
    """Give clusters codes that differ between strata, as surveys number them anew in each."""
    return np.unique(strata.astype(np.int64) << 32 | clusters, return_inverse=True)[1]


def refuse_stratum_of_one(table: Scan, column: int, strata: Array, clusters: Array | None) -> None:
    """Name a stratum that has one unit, and so shows no variance."""
    of_unit = strata if clusters is None else strata[np.unique(clusters, return_index=True)[1]]
    if (alone := np.bincount(of_unit)[strata] == 1).any():
        unit = "row" if clusters is None else "cluster"
        raise ValueError(
            f"{table.cell(column, alone)}, a stratum of one {unit}, whose variance is unknown; "
            "merge it with a similar stratum"
        )
