"""The kinds of data that every job is timed on."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

Array = NDArray[np.generic]
KINDS = ("normal", "rare", "piled", "ties", "rounded", "float32", "integers", "sorted", "reversed")
KINDS += ("rarest", "two", "zeros", "heavy", "int64-labels")


def labels(rng: np.random.Generator, n: int, kind: str) -> Array:
    """Balanced classes, or 1% or 0.1% positives, in random order."""
    y = rng.permutation(n) < max(2, n // {"rare": 100, "rarest": 1000}.get(kind, 2))
    return y.astype(np.int64) if kind == "int64-labels" else y


def scores(rng: np.random.Generator, y: Array, kind: str, vectors: tuple[int, ...] = ()) -> Array:
    """Normal scores one standard deviation apart, in the shape that `kind` names."""
    x = rng.standard_normal((*vectors, y.shape[-1]))
    x += y
    if kind == "piled":
        return expit(10 * (x - 0.5))
    if kind == "ties":
        return np.clip(np.round(x), -1, 3) / 10
    if kind == "two":
        return (x > 0.5) * 1.0
    if kind == "zeros":
        return np.exp(x) * (rng.random(x.shape) < 0.01)
    if kind == "heavy":
        return x / rng.standard_normal(x.shape) ** 3
    if kind == "rounded":
        return np.round(x, 2)
    if kind == "integers":
        return (x * 100).astype(np.int64)
    return x.astype(np.float32) if kind == "float32" else x


def sample(rng: np.random.Generator, n: int, kind: str, markers: int = 1) -> tuple[Array, ...]:
    """Labels and markers for `n` subjects."""
    y = labels(rng, n, kind)
    columns = (y, *(scores(rng, y, kind) for _ in range(markers)))
    if kind not in ("sorted", "reversed"):
        return columns
    order = columns[1].argsort()[:: 1 if kind == "sorted" else -1]
    return tuple(column[order] for column in columns)


def samples(
    n: int, count: int, kind: str, markers: int, rng: np.random.Generator
) -> list[tuple[Array, ...]]:
    """Many different samples, since one repeated sample would train the branch predictor."""
    return [sample(rng, n, kind, markers) for _ in range(count)]


def batch(rng: np.random.Generator, n: int, vectors: int, kind: str) -> tuple[Array, Array]:
    """Labels and a matrix of scores with one vector a row. For "axis0" it is a transposed view."""
    y = labels(rng, n, kind)
    if kind == "own-labels":
        y = rng.permuted(np.tile(y, (vectors, 1)), axis=1)
    x = scores(rng, y, kind, (vectors,))
    if kind in ("sorted", "reversed"):
        x.sort()
        return y, x if kind == "sorted" else x[:, ::-1].copy()
    return y, np.asfortranarray(x) if kind == "axis0" else x
