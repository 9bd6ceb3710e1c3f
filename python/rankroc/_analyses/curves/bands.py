"""Confidence bands for a curve."""

import math

import numpy as np

from rankroc._analyses.curves.sorted_marker import SortedMarker
from rankroc._design.caution import cautious
from rankroc._design.cohorts import Cohort
from rankroc._design.moments import Moments
from rankroc._inference.bootstrap import BootstrapOptions, draws_for, widened
from rankroc._inference.intervals import warn_of_one_member
from rankroc._inference.rate_limits import RATE_METHOD, other_rate_limits
from rankroc._inputs.options import Confidence, choice, flag, rates
from rankroc._kernel import calls
from rankroc._kernel.execution import Execution
from rankroc._results.points import Band
from rankroc._scalars import NAN
from rankroc._statistics.definitions import WHOLE_AUC
from rankroc._statistics.delong import fused_moments
from rankroc._types import Data, Floats
from rankroc._warnings import warn_where


def band_of(
    marker: SortedMarker,
    specificity: Data | None,
    simultaneous: bool,
    method: str | None,
    confidence: Confidence,
    options: BootstrapOptions,
    execution: Execution,
) -> Band:
    """Give the sensitivity limits over a grid of specificities."""
    cohort, simultaneous = marker.cohort_for(WHOLE_AUC), flag(simultaneous, "simultaneous")
    name = RATE_METHOD if method is None else choice(method, "method", (RATE_METHOD, "bootstrap"))
    grid = (
        np.arange(100, -1, -1) / 100
        if specificity is None
        else rates(specificity, "specificity").ravel()
    )
    plain = fused_moments(cohort, execution.again())
    compute = _by_bootstrap if name == "bootstrap" else _by_default
    tpr, low, high, n_resamples = compute(
        cohort, plain, 1 - grid, simultaneous, confidence.tail, options, execution
    )
    warn_of_one_member(plain)
    return Band(grid, 1 - grid, tpr, low, high, simultaneous, confidence.level, n_resamples, name)


def _by_default(
    cohort: Cohort,
    plain: Moments,
    fpr: Floats,
    simultaneous: bool,
    tail: float,
    options: BootstrapOptions,
    execution: Execution,
) -> tuple[Floats, Floats, Floats, int | None]:
    """Take the limits of `SensitivityAt`, at a smaller tail if they must all hold at once."""
    if cohort.is_exchangeable:  # The limits need no variance, unless to know that there is none.
        tpr = calls.rates_at(cohort.sample, False, fpr, execution).other_rate
        variance, n_resamples = plain.variance, None
    else:
        drawn = calls.band(*draws_for([cohort], options), execution, fpr.tolist(), tail, False)
        tpr, n_resamples = drawn.tpr, options.n_resamples
        variance = drawn.standard_error**2 if plain.variance >= 0 else NAN
    moments = cautious(Moments(tpr, variance, plain.df, plain.sizes), cohort, execution)
    if simultaneous:
        tail /= _independent_points(min(map(float, moments.sizes.effective)))
    low, high = other_rate_limits(cohort, False, fpr, moments, tail, execution)
    return tpr, np.clip(low, 0, 1), np.clip(high, 0, 1), n_resamples


def _independent_points(size: float) -> float:
    """Return how many separate chances a curve has to leave its pointwise limits."""
    return 2.5 * math.log(size) if size > 2 else 2.0


def _by_bootstrap(
    cohort: Cohort,
    plain: Moments,
    fpr: Floats,
    simultaneous: bool,
    tail: float,
    options: BootstrapOptions,
    execution: Execution,
) -> tuple[Floats, Floats, Floats, int | None]:
    """Take percentiles, or Campbell's band."""
    tpr, low, high, *_ = calls.band(
        *draws_for([cohort], options),
        execution,
        fpr.tolist(),
        float(widened(tail, plain.df)),
        simultaneous,
    )
    separated = plain.estimate in (0, 1) and plain.variance >= 0
    warn_where(separated, "the classes are separated in every replicate, so the band is NaN")
    if separated or not plain.variance >= 0:
        low[:] = high[:] = NAN
    return tpr, low, high, options.n_resamples
