"""Who read what in a reader study: recognising its layout, or refusing it."""

from typing import NamedTuple

import numpy as np

from rankroc._inputs.reader_study import Factors, Panel, Readings
from rankroc._types import Array


class Layout(NamedTuple):
    """The layout of the readers' cells. An algorithm has no part in it."""

    name: str
    crossed: bool  # Every reader works under every treatment. If not, each does under one.
    n_missing: int  # The readings that would complete the layout.


def recognise(readings: Readings) -> Layout:
    """Name the layout by its blocks, which are the sets of cells that shared cases link."""
    factors = readings.factors
    if readings.is_full_table:
        return Layout("single treatment" if factors.has_one_treatment else "factorial", True, 0)
    panels = [p for p in readings.panels if not factors.is_algorithm(p.treatments[0])]
    treatments = np.concatenate([panel.treatments for panel in panels])
    readers = np.concatenate([panel.readers for panel in panels])
    n_treatments, n_readers = (len(keys) - (factors.algorithm is not None) for keys in factors[:2])
    crossed = len(readers) == n_treatments * n_readers
    if not crossed and len(readers) > n_readers:
        raise _partly_crossed_error(factors, treatments, readers)
    of_panel, n_cases = _blocks(panels, len(factors.cases))
    blocks = np.repeat(of_panel, [len(panel.readers) for panel in panels])
    n_blocks = np.count_nonzero(n_cases)

    def one_in_each_block(codes: Array) -> bool:
        return len(set(zip(blocks.tolist(), codes.tolist(), strict=True))) == n_blocks

    in_treatments = n_treatments > 1 and one_in_each_block(treatments)
    in_readers = n_readers > 1 and one_in_each_block(readers)
    nesting = [
        name for name, holds in (("readers", in_readers), ("treatments", in_treatments)) if holds
    ]
    features = {
        "single treatment": n_treatments == 1,
        "split-plot": not in_readers and n_blocks > (n_treatments if in_treatments else 1),
        "readers nested in treatments": not crossed,
        f"cases nested in {' and '.join(nesting)}": bool(nesting),
    }
    name = ", ".join(feature for feature, holds in features.items() if holds) or "factorial"
    return Layout(name, crossed, int(n_cases[blocks].sum()) - sum(p.rows.size for p in panels))


def _blocks(panels: list[Panel], n_cases: int) -> tuple[Array, Array]:
    """Return each panel's block, numbered by its last panel, and each block's count of cases."""
    if len(panels) == 1:
        return np.zeros(1, int), np.array([len(panels[0].cases)])
    parent = list(range(len(panels)))

    def root(k: int) -> int:
        while parent[k] != k:
            parent[k] = parent[parent[k]]
            k = parent[k]
        return k

    last_panel = np.full(n_cases, -1)
    for k, panel in enumerate(panels):
        for earlier in set(last_panel[panel.cases].tolist()) - {-1}:
            parent[root(earlier)] = k
        last_panel[panel.cases] = k
    of_panel = np.array([root(k) for k in range(len(panels))])
    return of_panel, np.bincount(of_panel[last_panel[last_panel >= 0]], minlength=len(panels))


def _partly_crossed_error(factors: Factors, treatments: Array, readers: Array) -> ValueError:
    counts = np.bincount(readers)
    reader = readers[counts[readers].argmin()]
    lacking = np.setdiff1d(treatments, treatments[readers == reader])[0]
    return ValueError(
        f"reader {factors.readers[reader]!r} has no reading under treatment "
        f"{factors.treatments[lacking]!r}, but each reader must work under every treatment, or "
        "each under only one; leave that reader out, or pass algorithm= if it is one"
    )
