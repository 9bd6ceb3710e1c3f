"""Wu and Lee's (2014) simulation of a marker that helps only in the gray zone."""

from typing import NamedTuple

import numpy as np

from rankroc._analyses.marker.values import auc
from rankroc._analyses.risk.spread import risk_spread
from rankroc._inference.bootstrap import MOST_RESAMPLES
from rankroc._inputs.options import count_of, integer
from rankroc._kernel.progress import watching
from rankroc._nesting import generator_from
from rankroc._scalars import special
from rankroc._types import Array, Seed
from rankroc.studies._logistic import fit_logistic
from rankroc.studies._parametric import Binormal
from rankroc.studies._wu_lee_result import MEASURES, MODELS, RISK_EDGES, WuLeeStudy, summarise

HALF = 500  # Subjects who train, and as many who validate.
CHUNK = 100  # Replicates at a time, which keeps the arrays in the cache.


class Scheme(NamedTuple):
    """The markers of each kind, their effects on the log odds, and the gray zone's width."""

    markers: int
    binary: bool
    ordinary_effect: float
    gray_effect: float
    width: float


SCHEMES = {
    1: Scheme(1, True, 1.5, 2.2, 0.5),
    2: Scheme(1, False, 0.8, 2.2, 0.0833),
    3: Scheme(3, True, 0.7, 0.75, 0.5),
}


def wu_lee(
    scheme: int = 1,
    n_replicates: int = 10_000,
    rng: Seed = None,
    *,
    workers: int | None = None,
    progress: bool | None = None,
) -> WuLeeStudy:
    """Compare how four measures reward a new marker (Wu and Lee, PLoS ONE 2014; 9: e91249).

    In each replicate, logistic models are fitted to 500 subjects and measured on 500 others. An
    ordinary marker has the same effect in everyone. A gray-zone marker matters only where the
    baseline score is near 0. Memory does not grow with the replicates.

    Parameters
    ----------
    scheme
        1 has one binary marker of each kind, 2 one continuous marker, and 3 three binary markers.
    n_replicates
        From 2 to 10^8.
    rng, workers, progress
        As for `rankroc.auc_interval`.

    Returns
    -------
    A `WuLeeStudy`.

    Examples
    --------
    >>> from rankroc.studies import wu_lee
    >>> wu_lee(1, 1000, rng=0).means[:, 0].round(2)
    array([0.82, 0.84, 0.84, 0.84])
    """
    if integer(scheme, "scheme") not in SCHEMES:
        raise ValueError(f"scheme is {scheme}; pass 1, 2 or 3")
    n_replicates = count_of(n_replicates, "n_replicates", 2, MOST_RESAMPLES)
    generator = generator_from(rng)
    cells, bins = len(MODELS) * len(MEASURES), len(RISK_EDGES) - 1
    sums, products = np.zeros(cells), np.zeros((cells, cells))
    histograms = np.zeros((len(MODELS), 2, bins), np.int64)
    with watching(progress) as report:
        for done in range(0, n_replicates, CHUNK):
            count = min(CHUNK, n_replicates - done)
            y, models = _simulate(SCHEMES[scheme], count, generator, workers)
            risks = np.array([_predict(y, predictors, workers) for predictors in models])
            y = y[:, HALF:]
            spread = risk_spread(y, risks, axis=-1, workers=workers, progress=False)
            areas = auc(y, risks, axis=-1, workers=workers, progress=False)
            measured = np.stack([areas, spread.gini, spread.pietra, spread.scaled_brier], 1)
            measured = measured.reshape(cells, -1)
            sums += measured.sum(axis=1)
            products += np.einsum("ir,jr->ij", measured, measured)
            places = np.minimum(risks * bins, bins - 1).astype(np.intp) + bins * y
            for k, own in enumerate(places):
                histograms[k] += np.bincount(own.ravel(), minlength=2 * bins).reshape(2, bins)
            if report is not None:
                report(done / n_replicates)
    return summarise(int(scheme), n_replicates, sums, products, histograms)


def _simulate(
    scheme: Scheme, count: int, rng: np.random.Generator, workers: int | None
) -> tuple[Array, list[Array]]:
    """Return the outcomes, and each model's predictors as (replicates, subjects, predictors)."""
    # Markers with an AUC of 0.5 are standard normal in all subjects.
    noise = Binormal(auc=(0.5,) * (1 + 2 * scheme.markers))
    _, normals = noise.sample(HALF, HALF, count, rng=rng, workers=workers)
    baseline, markers = normals[:1], normals[1:]
    is_high = (baseline > 0).view(np.uint8)
    if scheme.binary:
        np.less(markers, np.take([special("ndtri", p) for p in (0.75, 0.85)], is_high), out=markers)
    else:
        markers += np.copysign(0.05, baseline)
        markers[0] += 3.6
    ordinary, gray = np.split(markers, 2)
    weighted = np.exp(baseline**2 / -scheme.width) * gray
    log_odds = 2 * baseline[0] - 3
    log_odds += scheme.ordinary_effect * ordinary.sum(0) + scheme.gray_effect * weighted.sum(0)
    y = rng.random(log_odds.shape) * (1 + np.exp(-log_odds)) < 1
    models = [baseline, *(np.concatenate([baseline, x]) for x in (ordinary, gray, weighted))]
    return y, [np.moveaxis(predictors, 0, -1) for predictors in models]


def _predict(y: Array, predictors: Array, workers: int | None) -> Array:
    """Fit on the first half of each replicate, and return the risks of the second."""
    fit = fit_logistic(y[:, :HALF], predictors[:, :HALF], workers=workers, progress=False)
    if not np.all(fit.converged):
        raise RuntimeError("a replicate has no logistic fit; run again with another rng")
    return fit.predict(predictors[:, HALF:], workers=workers)
