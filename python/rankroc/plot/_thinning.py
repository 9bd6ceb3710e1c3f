"""Chooses the few points of a long curve that decide how it looks."""

import numpy as np

from rankroc._types import Array

FEW = 20_000
_TAIL = np.geomspace(1e-9, 0.02, 600)
# Finer than a printer's dots, and finer still at the ends, for a zoom or a logarithmic axis.
GRID = np.unique(np.concatenate([_TAIL, np.linspace(0, 1, 3001), 1 - _TAIL]))


def corners(points: Array) -> Array:
    """Return the places of the points on either side of each grid line, for a rising curve."""
    if len(points) <= FEW:
        return np.arange(len(points))
    kept = [np.array([0, len(points) - 1])]
    for amounts in points.T:
        whole = amounts.dtype.kind == "u"
        levels = (np.ceil if whole else np.asarray)(GRID * amounts[-1]).astype(amounts.dtype)
        after = amounts.searchsorted(levels)
        kept += [after, np.maximum(after - 1, 0)]
    return np.unique(np.concatenate(kept))


def envelope(x: Array, y: Array) -> tuple[Array, Array]:
    """Keep the first, least, greatest and last y between grid lines of a rising x."""
    if len(x) <= FEW:
        return x, y
    starts = np.unique(x.searchsorted(GRID))
    starts = starts[starts < len(x)]
    ends = np.append(starts[1:], len(x)) - 1
    heights = (y[starts], np.minimum.reduceat(y, starts), np.maximum.reduceat(y, starts), y[ends])
    places = (x[starts], x[ends], x[ends], x[ends])
    return np.column_stack(places).ravel(), np.column_stack(heights).ravel()
