"""The unscaled points of a curve, for edges that shape them in their own way."""

from enum import IntEnum
from typing import NamedTuple

from rankroc import _core
from rankroc._inputs.samples import Sample
from rankroc._kernel.execution import run
from rankroc._types import Array


class Keep(IntEnum):
    """Which points to give, beside the first two and the last."""

    ALL = 0
    BENDS = 1  # Those whose steps before and after differ.
    NEAR_POSITIVES = 2  # Those with a positive in the step before or after.


class Points(NamedTuple):
    """The amounts called positive, from the origin on, and a row with each later point's score."""

    negatives: Array
    positives: Array
    examples: Array
    n_omitted: int


def points_of(sample: Sample, keep: Keep = Keep.ALL, workers: int | None = None) -> Points:
    """Walk one vector's curve. It may lack a class."""
    return Points(*run(_core.curve_points, sample, workers, None, int(keep), lenient=True)[0])
