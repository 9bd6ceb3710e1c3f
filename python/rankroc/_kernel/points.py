"""The unscaled points of a curve, for edges that shape them in their own way."""

from rankroc._core import Keep
from rankroc._inputs.samples import Sample
from rankroc._kernel.calls import CurvePoints, curve_points
from rankroc._kernel.execution import Execution


def points_of(sample: Sample, keep: Keep = Keep.ALL, workers: int | None = None) -> CurvePoints:
    """Walk one vector's curve. It may lack a class."""
    return curve_points(sample, keep, Execution(workers))
