"""What a sample remembers of the censored outcome that its labels and weights came from."""

from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from rankroc import _core
from rankroc._inputs.survival import Survival, are_several
from rankroc._types import Array, Floats, Numbers


@_core.record
class HorizonSizes(NamedTuple):
    """Numbers of subjects, then what each class is worth by Kish's rule and by its heavy rows."""

    n_cases: Numbers
    n_controls: Numbers
    n_censored: Numbers
    kish_cases: Numbers
    kish_controls: Numbers
    heavy_cases: Numbers
    heavy_controls: Numbers


EACH_SIZE = itemgetter(*range(len(HorizonSizes._fields)))  # Faster than iterating over an array.


@_core.record
class Censoring(NamedTuple):
    """The sample's labels mark the cases, and its weights are W: the inverse weights of censoring.

    W is 0 for a row that is censored by the horizon, and NaN for one that lacks a score or a
    weight. Several horizons are the batch's first axis.
    """

    outcome: Survival  # On the sample's rows, with its horizons.
    weights: Array | None  # The caller's own, and their type.
    weight_type: _core.WeightType
    # The weights in G: the caller's, with 0 for a row that is left out. None stands for all 1.
    counted: Floats | None = None
    # The fields of HorizonSizes. The other axes broadcast to the batch's shape.
    table: Floats = np.empty(0)

    @property
    def horizon(self) -> Any:
        """The horizon, or a tuple of several."""
        return self.outcome._horizon

    @property
    def has_several_horizons(self) -> bool:
        """Whether the horizons make a batch."""
        return are_several(self.outcome._horizon)

    def sizes(self, shape: tuple[int, ...]) -> HorizonSizes:
        """Return floats for one vector, and arrays for a batch of some shape."""
        table = self.table
        if not shape:
            return HorizonSizes(*table.ravel().tolist())
        if table.shape[1:] != shape:
            leading = (1,) * (1 + len(shape) - table.ndim)
            table = table.reshape(len(table), *leading, *table.shape[1:]) + np.zeros(shape)
        return HorizonSizes(*EACH_SIZE(table))

    def of_vector(self, index: tuple[int, ...], shape: tuple[int, ...]) -> "Censoring":
        """Take one vector of a batch."""
        outcome, rows = self.outcome, len(self.outcome)
        if self.has_several_horizons:
            outcome = outcome._at_one(index[0])
        weights, counted = (
            None if array is None else np.broadcast_to(array, (*shape, rows))[index]
            for array in (self.weights, self.counted)
        )
        own = self.table.shape[1:]
        place = (k % length for k, length in zip(index[len(index) - len(own) :], own, strict=True))
        return Censoring(outcome, weights, self.weight_type, counted, self.table[:, *place])


def inverse_weights(
    censoring: Censoring, missing: Array | None, ndim: int
) -> tuple[Array, Floats, Censoring]:
    """Estimate G without the `missing` rows. Return the labels and W for a batch of `ndim` axes."""
    outcome, counted, weight_type, _, _ = censoring
    if counted is not None:
        missing = counted != counted if missing is None else missing | (counted != counted)
        missing = missing & (counted != 0) if missing.any() else None
    if missing is not None:
        counted = np.where(missing, 0.0, 1.0 if counted is None else counted)
    if counted is not None:
        counted = np.ascontiguousarray(counted, np.float64)
    frequencies = weight_type == _core.WeightType.FREQUENCY
    cases, inverse, table = _core.at_horizons(
        (1, None), outcome._timeline, outcome._reaches, counted, frequencies
    )
    shape, rows = () if counted is None else counted.shape[:-1], cases.shape[1]
    if censoring.has_several_horizons:
        if len(shape) == ndim:  # Each horizon has vectors of its own.
            each = np.arange(len(cases))
            inverse = inverse.reshape(len(cases), *shape, rows)[each, each % shape[0]]
            table = table.reshape(len(table), len(cases), *shape)[:, each, each % shape[0]]
            shape = shape[1:]
        shape = (len(cases), *(1,) * (ndim - 1 - len(shape)), *shape)
        cases = cases.reshape(-1, *(1,) * (ndim - 1), rows)
    else:
        cases = cases[0]
    inverse, table = inverse.reshape(*shape, rows), table.reshape(len(table), *shape)
    if missing is not None:
        np.copyto(inverse, np.nan, where=missing)
    return cases, inverse, Censoring(outcome, censoring.weights, weight_type, counted, table)
