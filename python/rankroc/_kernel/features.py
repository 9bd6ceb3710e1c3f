"""The kernel's calls on a matrix of features."""

from typing import NamedTuple

import numpy as np

from rankroc import _core
from rankroc._inputs.features import Compressed, Features
from rankroc._kernel.execution import Execution, run
from rankroc._kernel.fields import ScreenFields
from rankroc._kernel.threads import thread_count
from rankroc._types import Floats


class ClassSums(NamedTuple):
    """Weighted sums, with a row for each code and a column for each feature."""

    samples: Floats
    nonzero: Floats
    values: Floats
    amounts: Floats  # With any logarithm undone.


def by_columns(matrix: Compressed, shape: tuple[int, int], execution: Execution) -> Compressed:
    """Return a sparse matrix as CSC, which takes a copy if it is CSR."""
    if not matrix.by_rows:
        return matrix
    team = (thread_count(execution.workers), None)
    starts, indices, values = _core.by_columns(team, matrix[:3], *shape)
    return Compressed(starts, indices, values.view(matrix.values.dtype), False)


def with_columns_stored(features: Features, execution: Execution) -> Features:
    """Prepare features for the calls below."""
    if features.sparse is None:
        return features
    shape = (features.sample.rows, features.sample.shape[0])
    return features._replace(sparse=by_columns(features.sparse, shape, execution))


def screen(
    features: Features,
    statistic: _core.Statistic,
    side: _core.Side,
    execution: Execution,
    top: tuple[int, int, int] | None = None,
    max_t: _core.MaxT | None = None,
) -> ScreenFields:
    """Score each feature for each class. `top` is (top_k, n_resamples, seed) for a bootstrap."""
    table, shares = run(
        _core.screen,
        features.sample,
        execution,
        features.codes,
        features.tested.stop,
        features.sparse and features.sparse[:3],
        statistic,
        side,
        features.tested.start,
        features.has_pairs,
        top,
        max_t,
        heavy=top is not None or max_t is not None,
    )
    return ScreenFields._make([*table.transpose(2, 0, 1).copy(), shares])


def max_t_pvalues(max_t: _core.MaxT, execution: Execution) -> Floats:
    """Return the adjusted p-values of all the features that were screened with `max_t`."""
    return max_t.pvalues((thread_count(execution.workers), None))


def class_sums(
    features: Features, logarithm: tuple[float, bool] | None, execution: Execution
) -> tuple[ClassSums, Floats]:
    """Return the sums, and a row for each feature with the least and greatest of it and 0."""
    weights = features.sample.weights
    if weights is not None:
        weights = np.nan_to_num(weights.astype(float))
    sums, ranges = run(
        _core.class_sums,
        features.sample,
        execution,
        features.codes,
        features.tested.stop,
        features.sparse and features.sparse[:3],
        weights,
        logarithm,
    )
    return ClassSums._make(sums.T), ranges
