"""The intervals and tests of `calibration` and `risk_spread`, for a model that is right."""

from functools import partial
from itertools import product

import numpy as np
from scipy.special import expit, logit, ndtr, ndtri

import rankroc
from levels.populations import some_of
from levels.sources import Source
from levels.study import Plan, Study

FITS = {
    "intercept_in_the_large": ("intercept_test", 0),
    "slope": ("slope_test", 1),
    "intercept": ("joint_test", 0),
}
SPREADS = "gini", "pietra", "scaled_brier"
# The share of the variance, of the risks and of the outcomes' noise, that lies between clusters.
BETWEEN = 0.15


def population(centre, spread):
    """Risks at 4,000 quantiles, whose log odds are normal."""
    return expit(logit(centre) + spread * ndtri((np.arange(4000) + 0.5) / 4000))


def source_of(rng, centre, spread, events, design):
    """The studies and their design's keywords. `design` is a kind and its size."""
    kind, size = design
    n = round(events / population(centre, spread).mean())
    options = {}
    if kind == "clusters":
        options = {"cluster": np.arange(n) % size}
    elif kind == "weights":
        options = {"sample_weight": rng.uniform(1, size, n), "weight_type": "sampling"}

    def normal(count, rng):
        own = rng.normal(size=(count, n))
        if kind != "clusters":
            return own
        shared = rng.normal(size=(count, size))[:, options["cluster"]]
        return np.sqrt(1 - BETWEEN) * own + np.sqrt(BETWEEN) * shared

    def generator(positives, negatives, count, rng):
        risks = expit(logit(centre) + spread * normal(count, rng))
        return ndtr(normal(count, rng)) < risks, risks

    return Source(generator, (events, n - events)), options


def off_by(estimate, truth):
    return {"low": estimate.low - truth, "high": estimate.high - truth}


def of_fits(options, y, risks):
    result = rankroc.calibration(y, risks, axis=1, n_bins=1, **options)
    return {
        key: off_by(getattr(result, key), truth) | {"pvalue": getattr(result, test).pvalue}
        for key, (test, truth) in FITS.items()
    } | {"spiegelhalter": {"pvalue": result.spiegelhalter.pvalue}}


def of_means(truth, options, y, risks):
    result = rankroc.calibration(y, risks, axis=1, bin_edges=[np.median(truth)], **options)
    halves, curve = truth.reshape(2, -1).mean(axis=1), result.curve
    return {
        "ratio": off_by(result.observed_over_expected_interval, 1),
        "brier": off_by(result.brier_interval, np.mean(truth * (1 - truth))),
    } | {
        f"bin {k}": {"low": curve.low[:, k] - mean, "high": curve.high[:, k] - mean}
        for k, mean in enumerate(halves)
    }


def of_spread(truth, options, y, risks):
    result = rankroc.risk_spread(y, risks, axis=1, intervals=True, **options)
    prevalence = np.repeat([truth.mean(), 1 - truth.mean()], len(truth))
    true = rankroc.risk_spread(
        np.repeat([1, 0], len(truth)), np.tile(truth, 2), sample_weight=prevalence
    )
    return {key: off_by(getattr(result, f"{key}_interval"), getattr(true, key)) for key in SPREADS}


def plan(analyse, rng, centre, spread, events, design):
    source, options = source_of(rng, centre, spread, events, design)
    if analyse is not of_fits:
        analyse = partial(analyse, population(centre, spread))
    return Plan(source, [partial(analyse, options), partial(analyse, {})], 0)


def of_tests(test, y, risks):
    result = rankroc.calibration(y, risks, axis=1, n_bins=1, test=test)
    keys = "intercept_test", "slope_test", "joint_test", "spiegelhalter"
    return {key: {"pvalue": getattr(result, key).pvalue} for key in keys}


def plan_of_tests(rng, centre, spread, events):
    source, _ = source_of(rng, centre, spread, events, ("rows", 1))
    return Plan(source, [partial(of_tests, test) for test in ("likelihood-ratio", "wald")])


def few_events(grid):
    return list(product((0.03, 0.2, 0.5), (0.8, 1.2, 1.6), (10,)))


def settings_of(*kinds):
    def settings(grid):
        centres, spreads, events, sizes = (
            ((0.05, 0.3), (1.0,), (10, 50), {"clusters": (6, 20), "weights": (8,)}),
            ((0.03, 0.2), (0.8, 1.6), (10, 25, 80), {"clusters": (5, 12, 40), "weights": (3, 20)}),
        )[grid.seed - 1]
        designs = [(kind, size) for kind in kinds for size in sizes.get(kind, (1,))]
        return list(product(centres, spreads, events, designs))

    return settings


def spread_settings(grid):
    if grid.seed == 1:
        return settings_of(*EVERY)(grid)
    clusters = [("clusters", size) for size in (7, 10, 30)]
    designs = [("rows", 1), ("weights", 5), ("weights", 12), *clusters]
    return some_of(grid, 72, (0.04, 0.1, 0.25, 0.4), (0.6, 1.2, 2.0), (12, 20, 60), designs)


IGNORED, EVERY = "The design ignored", ("rows", "clusters", "weights")
HARDEST = 0.05, 1.0, 50, ("clusters", 6)
STUDIES = [
    Study(name, IGNORED, settings, partial(plan, analyse), 400, [(HARDEST, 800)])
    for name, settings, analyse in (
        ("Calibration fits under a design", settings_of(*EVERY[1:]), of_fits),
        ("Observed over expected, Brier score and bins", settings_of(*EVERY), of_means),
        ("Spread of risks", spread_settings, of_spread),
    )
] + [Study("Calibration tests at 10 events", "Wald", few_events, plan_of_tests, 40_000)]
