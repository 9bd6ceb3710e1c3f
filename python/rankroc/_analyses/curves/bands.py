"""Confidence bands for a curve."""

import numpy as np

from rankroc._analyses.curves.sorted_marker import SortedMarker
from rankroc._inference.bootstrap import BootstrapOptions, draws_for, widened
from rankroc._inference.intervals import warn_of_one_member
from rankroc._inputs.options import Confidence, flag, rates
from rankroc._kernel import calls
from rankroc._kernel.execution import Execution
from rankroc._results.points import Band
from rankroc._scalars import NAN
from rankroc._statistics.definitions import WHOLE_AUC
from rankroc._statistics.delong import fused_moments
from rankroc._types import Data
from rankroc._warnings import warn_where


def band_of(
    marker: SortedMarker,
    specificity: Data | None,
    simultaneous: bool,
    confidence: Confidence,
    options: BootstrapOptions,
    execution: Execution,
) -> Band:
    """Bootstrap the sensitivity over a grid of specificities."""
    cohort, simultaneous = marker.cohort_for(WHOLE_AUC), flag(simultaneous, "simultaneous")
    grid = (
        np.arange(100, -1, -1) / 100
        if specificity is None
        else rates(specificity, "specificity").ravel()
    )
    plain = fused_moments(cohort, execution.again())
    tail = float(widened(confidence.tail, plain.df))
    tpr, low, high, *_ = calls.band(
        *draws_for([cohort], options), execution, (1 - grid).tolist(), tail, simultaneous
    )
    warn_of_one_member(plain)
    separated = plain.estimate in (0, 1) and plain.variance >= 0
    warn_where(separated, "the classes are separated in every replicate, so the band is NaN")
    if separated or not plain.variance >= 0:
        low[:] = high[:] = NAN
    return Band(grid, 1 - grid, tpr, low, high, simultaneous, confidence.level, options.n_resamples)
