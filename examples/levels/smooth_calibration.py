"""The pointwise band of the smooth calibration curve, across the bulk of the risks."""

import numpy as np
from scipy.special import expit, logit, ndtri

import rankroc
from levels.populations import QUANTILES, some_of
from levels.sources import Source, smaller_class, usable
from levels.study import Plan, Study

SHARES = np.array([0.1, 0.25, 0.5, 0.75, 0.9])
# Each turns standard normal noise into predicted risks.
RISKS = {
    "even": lambda z: expit(1.2 * z),
    "narrow": lambda z: expit(0.5 * z - 1.5),
    "low": lambda z: expit(1.5 * z - 2.5),
    "rare": lambda z: expit(z - 4),
    "skewed": lambda z: expit(np.exp(0.6 * z) - 3),
    "piled": lambda z: expit(3.5 * z - 1),
    "rounded": lambda z: np.round(expit(z - 1), 2),
    "six values": lambda z: expit(np.clip(np.round(z), -2, 3) - 1),
    "floor": lambda z: expit(1.5 * np.maximum(z, 0) - 2.5),
}
# Each turns predicted risks into true ones.
TRUTHS = {
    "calibrated": lambda p: p,
    "too extreme": lambda p: expit(0.6 * logit(p) - 0.3),
    "too timid": lambda p: expit(1.4 * logit(p) + 0.5),
    "too high": lambda p: 0.6 * p,
    "bent": lambda p: 1 - (1 - p**0.7) ** 0.6,
    "noisy labels": lambda p: 0.03 + 0.85 * p,
}
EVENTS = {1: [20, 50, 150, 1000], 2: [20, 35, 90, 300, 1000]}
# Clusters: how many, and the spread of their effects. Weights: the spread of their logarithms, or
# one negative in so many.
DESIGNS = {
    1: [("clusters", 10, 0.5), ("clusters", 40, 1), ("lognormal", 1), ("negatives", 5)],
    2: [("clusters", 8, 0.8), ("clusters", 25, 0.4), ("lognormal", 0.7), ("negatives", 10)],
}


def draw_studies(risks, truth, design, n, count, rng):
    """Which studies to keep, and their outcomes, risks and weights."""
    kind, *options = design or [None]
    p, noise = RISKS[risks](rng.normal(size=(count, n))), rng.normal(size=(count, n))
    if kind == "clusters":
        cluster, spread = np.arange(n) % options[0], options[1]
        noise += spread * rng.normal(size=(count, options[0]))[:, cluster]
        noise /= np.hypot(1, spread)
    y = noise < ndtri(TRUTHS[truth](p))
    weights = np.ones(p.shape)
    if kind == "lognormal":
        weights = rng.lognormal(0, options[0], p.shape)
    if kind == "negatives":
        weights = np.where(y, 1, options[0] * (rng.random(p.shape) < 1 / options[0]))
    return smaller_class(y, weights > 0) >= 10, y, p, weights


def band(rng, risks, truth, events, design=None):
    prevalence = TRUTHS[truth](RISKS[risks](QUANTILES)).mean()
    n = round(events / min(prevalence, 1 - prevalence))
    if design and design[0] == "negatives":
        n = max(n, round(events * design[1] / (1 - prevalence)))
    points = np.unique(RISKS[risks](ndtri(SHARES)))

    def generator(m, n, count, rng):
        y, p, weights = usable(lambda k: draw_studies(risks, truth, design, m + n, k, rng), count)
        if not design:
            return y, p
        if design[0] == "clusters":
            return y, p, {"cluster": np.arange(m + n) % design[1]}
        return y, p, {"sample_weight": weights, "weight_type": "sampling"}

    def calibration(y, p, smooth, **keywords):
        return rankroc.calibration(y, p, smooth=smooth, axis=-1, **keywords)

    def by_point(low, high):
        return {str(k): {"low": low[:, k], "high": high[:, k]} for k in range(len(points))}

    def default(y, p, **keywords):
        curve = calibration(y, p, True, **keywords).smooth.at(points)
        return by_point(curve.low, curve.high)

    def nearest_bin(y, p, **keywords):
        curve = calibration(y, p, False, **keywords).curve
        nearest = np.nan_to_num(abs(curve.predicted[..., None] - points), nan=2).argmin(axis=1)
        return by_point(*(np.take_along_axis(x, nearest, 1) for x in (curve.low, curve.high)))

    true_values = {str(k): value for k, value in enumerate(TRUTHS[truth](points))}
    positives = round(n * prevalence)
    return Plan(Source(generator, (positives, n - positives)), (default, nearest_bin), true_values)


def settings(grid, count, *more, draw=0):
    """Another `draw` gives other combinations."""
    choices = list(RISKS), list(TRUTHS), EVENTS[grid.seed], *more
    return some_of(grid._replace(seed=grid.seed + draw), count, *choices)


STUDIES = [
    Study(
        "Smooth calibration curve",
        "The nearest of ten bins",
        lambda grid: settings(grid, 80, draw=10 * (grid.seed - 1)),
        band,
        500,
        [(("even", "too extreme", 1000), 400)],
    ),
    Study(
        "Smooth calibration curve: designs",
        "The nearest of ten bins",
        lambda grid: settings(grid, 20, DESIGNS[grid.seed]),
        band,
        300,
    ),
]
