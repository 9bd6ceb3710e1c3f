"""Rates at a fixed rate, bands, the best threshold, and tests of whole curves."""

from functools import cache, partial

import numpy as np

import rankroc
from levels.aucs import CORRELATIONS
from levels.designs import CLUSTERS, WEIGHTS
from levels.populations import Population, some_of
from levels.sources import in_clusters, independent, two_samples, weighted
from levels.study import Plan, Study, limits

FIXED_RATES = {1: [0.5, 0.8, 0.9, 0.95, 0.99], 2: [0.6, 0.85, 0.92, 0.975]}
STATISTICS = {"sensitivity": rankroc.SensitivityAt, "specificity": rankroc.SpecificityAt}
METHODS = None, "bootstrap"
CRITERIA = ["youden", "topleft"]
RESAMPLES = 200


@cache
def true_curve(population, auc):
    y, noise = population.everyone()
    return rankroc.roc(y, population.scores(noise, y, auc))


def true_rate(population, auc, measure, fixed):
    (other,) = STATISTICS.keys() - {measure}
    return getattr(true_curve(population, auc).at(**{other: fixed}), measure)


def each_method(analyse, **options):
    return [partial(analyse, method=method, n_resamples=RESAMPLES, **options) for method in METHODS]


def rate_intervals(source, population, auc, measure, fixed):
    analyses = each_method(rankroc.auc_interval, statistic=STATISTICS[measure](fixed))
    return Plan(source, analyses, true_rate(population, auc, measure, fixed))


def one_rate(rng, population, auc, sizes, *rate):
    return rate_intervals(independent([population.marker(auc)], sizes), population, auc, *rate)


def clustered_rate(rng, population, auc, measure, fixed, *design):
    source = in_clusters(rng, [population.marker(auc)], *design)
    return rate_intervals(source, population, auc, measure, fixed)


def weighted_rate(rng, population, auc, measure, fixed, sizes, scheme):
    source = weighted(rng, [population.marker(auc)], sizes, scheme)
    return source and rate_intervals(source, population, auc, measure, fixed)


def rate_difference(rng, first, second, a, b, sizes, measure, fixed, pairing):
    """`pairing` is a correlation, or the second sample's sizes.

    Unequal rates are tested for non-inferiority at their true difference.
    """
    truth = true_rate(first, a, measure, fixed) - true_rate(second, b, measure, fixed)
    if truth > 0:
        first, second, a, b, truth = second, first, b, a, -truth
    margin = -truth if 1e-6 < -truth < 1 else None

    def analyse(*data, **options):
        result = rankroc.auc_difference(*data, margin=margin, axis=-1, **options)
        pvalue = result.noninferiority_pvalue if margin else result.pvalue
        return limits(result, pvalue if truth > -1 else None)

    design = two_samples if isinstance(pairing, tuple) else independent
    source = design([first.marker(a), second.marker(b)], sizes, pairing)
    return Plan(source, each_method(analyse, statistic=STATISTICS[measure](fixed)), truth)


def rate_settings(grid, count, *more):
    choices = grid.populations, grid.aucs, list(STATISTICS), FIXED_RATES[grid.seed]
    return some_of(grid, count, *choices, *more)


def difference_settings(grid, pairings):
    """Half have one curve for both markers."""
    settings = rate_settings(grid, 160, grid.populations, grid.aucs, grid.sizes, pairings)
    # The first 120 of the fresh grid served to choose rules.
    settings = settings[120:]
    return [
        (first, *((second, a, b) if k % 2 else (first, a, a)), sizes, measure, fixed, pairing)
        for k, (first, a, measure, fixed, second, b, sizes, pairing) in enumerate(settings)
    ]


def band_results(low, high, truth, simultaneous):
    """An interval of a band's mean width, then those for its error. The true value is 0.

    A simultaneous band covers if the part that all those intervals share does.
    """
    width = {"width": {"low": 0, "high": np.nan_to_num(high - low).mean()}}
    low, high = low - truth - 1e-4, high - truth + 1e-4  # The truth is rounded to 2e-5.
    if simultaneous:
        return width | {"everywhere": {"low": low.max(), "high": high.min()}}
    points = enumerate(zip(low.tolist(), high.tolist(), strict=True))
    return width | {k: {"low": lower, "high": upper} for k, (lower, upper) in points}


def band(rng, population, auc, sizes, simultaneous):
    curve = true_curve(population, auc)
    truth = curve.at(specificity=curve.band(n_resamples=2, rng=0).specificity).sensitivity

    def analyse(y, x, **options):
        result = rankroc.roc(y, x).band(simultaneous, **options)
        # Sensitivity at specificity 1 is a limit that 50,000 negatives do not reach.
        return band_results(result.low[1:], result.high[1:], truth[1:], simultaneous)

    source = independent([population.marker(auc)], sizes)
    return Plan(source, each_method(analyse), 0, vectorized=False)


def best_intervals(source, population, auc, criterion):
    best = true_curve(population, auc).best(criterion)
    keys = "sensitivity", "specificity", "threshold"
    truth = {key: getattr(best, key)[len(best.threshold) // 2] for key in keys}

    def analyse(y, x, cluster=None, **options):
        result = rankroc.roc(y, x, cluster=cluster).best_interval(criterion, **options)
        return {key: limits(getattr(result, key)) for key in keys}

    return Plan(source, each_method(analyse), truth, vectorized=False)


def best_threshold(rng, population, auc, sizes, criterion):
    return best_intervals(independent([population.marker(auc)], sizes), population, auc, criterion)


def clustered_best(rng, population, auc, criterion, *design):
    source = in_clusters(rng, [population.marker(auc)], *design)
    return best_intervals(source, population, auc, criterion)


def whole_curves(rng, population, auc, sizes, correlation):
    """Venkatraman's paired test on ratings, and with their ties first broken by row order."""
    test = partial(rankroc.auc_difference, method="venkatraman", n_resamples=RESAMPLES - 1, axis=-1)
    order = np.arange(sum(sizes)) / sum(sizes)
    source = independent([population.marker(auc)] * 2, sizes, correlation)
    return Plan(source, [test, lambda y, a, b: test(y, a + order, b + order)])


def crossing_band(rng, population, a, b, sizes, correlation):
    """The pointwise band, and the simultaneous one, whose width is given."""
    true_curves = true_curve(population, a), true_curve(population, b)
    # Times 100, a sector's area is on about the scale of a rate.
    truth = 100 * rankroc.crossings(*true_curves, paired=False, n_resamples=2).sectors.difference

    def analyse(y, *scores, **options):
        pair = (rankroc.roc(y, x) for x in scores)
        sectors = rankroc.crossings(*pair, paired=correlation > 0, **options).sectors
        each = band_results(100 * sectors.low, 100 * sectors.high, truth, False)
        whole = 100 * sectors.simultaneous_low, 100 * sectors.simultaneous_high
        return each | band_results(*whole, truth, True)

    source = independent([population.marker(a), population.marker(b)], sizes, correlation)
    return Plan(source, each_method(analyse), 0, vectorized=False)


def small(grid):
    return [sizes for sizes in grid.sizes if sum(sizes) < 300]


def curve_settings(grid, count, *more):
    return some_of(grid, count, grid.populations, grid.aucs, grid.sizes, *more)


FIVE_RATINGS, THREE_RATINGS = Population("normal", 2, 5), Population("normal", 2.7, 3)
STUDIES = [
    Study(
        "Rate at a fixed rate",
        "Bootstrap",
        lambda g: [(p, a, sizes, *rate) for p, a, *rate, sizes in rate_settings(g, 100, g.sizes)],
        one_rate,
        1000,
        (
            ((Population("normal", 2), 0.98, (10, 150), "sensitivity", 0.9), 1000),
            ((Population("normal", 2, 5), 0.98, (18, 1800), "specificity", 0.9), 500),
        ),
    ),
    Study(
        "Clusters: rate at a fixed rate",
        "Bootstrap",
        lambda g: rate_settings(g, 30, *CLUSTERS[g.seed], [False, True]),
        clustered_rate,
        1000,
        (((Population("normal", 3), 0.95, "sensitivity", 0.95, 14, 20, 0.8, True), 500),),
    ),
    Study(
        "Sampling weights: rate at a fixed rate",
        "Bootstrap",
        lambda g: rate_settings(g, 20, g.sizes, WEIGHTS[g.seed]),
        weighted_rate,
        1000,
        (
            (
                (
                    Population("normal", 3),
                    0.98,
                    "sensitivity",
                    0.8,
                    (10, 150),
                    ("verified", 4, 0.7),
                ),
                500,
            ),
        ),
    ),
    Study(
        "Rates at a fixed rate, paired",
        "Bootstrap",
        lambda g: difference_settings(g, CORRELATIONS),
        rate_difference,
        1000,
        (
            (
                (
                    Population("normal", 1 / 3),
                    Population("normal", 3),
                    0.75,
                    0.75,
                    (80, 10),
                    "sensitivity",
                    0.9,
                    0.85,
                ),
                1000,
            ),
            ((FIVE_RATINGS, THREE_RATINGS, 0.75, 0.75, (80, 10), "sensitivity", 0.95, 0.95), 1000),
        ),
    ),
    Study(
        "Rates at a fixed rate, unpaired",
        "Bootstrap",
        lambda g: difference_settings(g, g.sizes),
        rate_difference,
        1000,
        (
            (
                (
                    Population("normal", 3),
                    Population("normal", 1 / 3),
                    0.75,
                    0.95,
                    (10, 150),
                    "specificity",
                    0.99,
                    (10, 10),
                ),
                1000,
            ),
        ),
    ),
    Study(
        "Pointwise band",
        "Bootstrap",
        lambda g: curve_settings(g, 12, [False]),
        band,
        1000,
        (((Population("normal", 2), 0.98, (25, 25), False), 400),),
    ),
    Study(
        "Simultaneous band",
        "Campbell",
        lambda g: curve_settings(g, 16, [True]),
        band,
        1000,
        (((Population("normal", 3), 0.95, (10, 150), True), 400),),
    ),
    Study(
        "Best threshold",
        "Bootstrap",
        lambda g: some_of(g, 20, g.populations, g.aucs[1:], g.sizes, CRITERIA),
        best_threshold,
        1000,
        (((Population("normal", 2), 0.98, (80, 10), "youden"), 400),),
    ),
    Study(
        "Clusters: best threshold",
        "Bootstrap",
        lambda g: some_of(
            g, 6, g.populations, g.aucs[1:], CRITERIA, *CLUSTERS[g.seed], [False, True]
        ),
        clustered_best,
        1000,
        (((Population("normal", 3), 0.98, "youden", 8, 4, 0.8, True), 200),),
    ),
    Study(
        "Venkatraman's paired test",
        "Ties broken by row order",
        lambda g: some_of(
            g, 16, [p for p in g.populations if p.ratings], g.aucs, small(g), CORRELATIONS
        ),
        whole_curves,
        4000,
    ),
    Study(
        "Band of crossings",
        "Bootstrap",
        lambda g: [
            (population, a, b if k % 2 else a, *rest)
            for k, (population, a, b, *rest) in enumerate(
                some_of(g, 8, g.populations, g.aucs, g.aucs, small(g), [0, *CORRELATIONS])
            )
        ],
        crossing_band,
        1000,
        (((Population("normal", 3), 0.95, 0.9, (10, 10), 0), 150),),
    ),
]
