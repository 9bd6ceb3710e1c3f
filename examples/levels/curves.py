"""Rates at a fixed rate, bands, the best threshold, and tests of whole curves."""

from functools import cache

import numpy as np

import rankroc
from levels.aucs import CORRELATIONS
from levels.designs import CLUSTERS, WEIGHTS, clustered_noise, weighted_samples
from levels.populations import QUANTILES, Population, correlated, labels, some_of
from levels.study import Rates, Study, gathered, rates, size

FIXED_RATES = {1: [0.5, 0.8, 0.9, 0.95, 0.99], 2: [0.6, 0.85, 0.92, 0.975]}
STATISTICS = {"sensitivity": rankroc.SensitivityAt, "specificity": rankroc.SpecificityAt}
METHODS = None, "bootstrap"
CRITERIA = ["youden", "topleft"]
RESAMPLES = 200


@cache
def true_curve(population, auc):
    y, noise = labels(len(QUANTILES), len(QUANTILES)), np.tile(QUANTILES, 2)
    return rankroc.roc(y, population.scores(noise, y, auc))


def true_rate(population, auc, measure, fixed):
    (other,) = STATISTICS.keys() - {measure}
    return getattr(true_curve(population, auc).at(**{other: fixed}), measure)


def draw(rng, runs, population, auc, sizes):
    y = labels(*sizes)
    return y, population.scores(rng.standard_normal((runs, len(y))), y, auc)


def rate_intervals(rng, y, x, population, auc, measure, fixed, **design):
    options = {"statistic": STATISTICS[measure](fixed), "n_resamples": RESAMPLES, "rng": rng}
    for method in METHODS:
        result = rankroc.auc_interval(y, x, method=method, axis=-1, **options, **design)
        yield rates(result.low, result.high, true_rate(population, auc, measure, fixed))


def one_rate(rng, runs, population, auc, sizes, *rate):
    return rate_intervals(rng, *draw(rng, runs, population, auc, sizes), population, auc, *rate)


def clustered_rate(rng, runs, population, auc, measure, fixed, *design):
    y, noise, cluster = clustered_noise(rng, runs, *design)
    x = population.scores(noise[0], y, auc)
    return rate_intervals(rng, y, x, population, auc, measure, fixed, cluster=cluster)


def weighted_rate(rng, runs, population, auc, measure, fixed, sizes, scheme):
    y, x, design = weighted_samples(rng, runs, [population] * 2, [auc] * 2, sizes, scheme)
    return rate_intervals(rng, y, x[0], population, auc, measure, fixed, **design) if x.size else ()


def rate_difference(rng, runs, first, second, a, b, sizes, measure, fixed, pairing):
    """`pairing` is a correlation, or the second sample's sizes.

    Unequal rates are tested for non-inferiority at their true difference.
    """
    truth = true_rate(first, a, measure, fixed) - true_rate(second, b, measure, fixed)
    if truth > 0:
        first, second, a, b, truth = second, first, b, a, -truth
    y, margin = labels(*sizes), -truth if 1e-6 < -truth < 1 else None
    if isinstance(pairing, tuple):
        y_b, other = draw(rng, runs, second, b, pairing)
        x, design = draw(rng, runs, first, a, sizes)[1], {"y_true_b": y_b}
    else:
        noise, design = correlated(rng, 2, (runs, len(y)), pairing), {}
        x, other = first.scores(noise[0], y, a), second.scores(noise[1], y, b)
    options = {"statistic": STATISTICS[measure](fixed), "n_resamples": RESAMPLES, "rng": rng}
    for method in METHODS:
        result = rankroc.auc_difference(
            y, x, other, method=method, margin=margin, axis=-1, **options, **design
        )
        pvalues = result.noninferiority_pvalue if margin else result.pvalue
        yield rates(result.low, result.high, truth, pvalues if truth > -1 else None)


def rate_settings(grid, count, *more):
    choices = grid.populations, grid.aucs, list(STATISTICS), FIXED_RATES[grid.seed]
    return some_of(grid, count, *choices, *more)


def difference_settings(grid, pairings):
    """Half have one curve for both markers."""
    settings = rate_settings(grid, 120, grid.populations, grid.aucs, grid.sizes, pairings)
    # The first 80 of the fresh grid served to choose a rule.
    settings = settings[80:]
    return [
        (first, *((second, a, b) if k % 2 else (first, a, a)), sizes, measure, fixed, pairing)
        for k, (first, a, measure, fixed, second, b, sizes, pairing) in enumerate(settings)
    ]


def band_rates(low, high, truth, simultaneous):
    """A pointwise band is judged where it covers least. The width is the mean along the curve."""
    covered = (low <= truth + 1e-4) & (truth - 1e-4 <= high)  # The truth is rounded to 2e-5.
    coverage = covered.all(axis=1).mean() if simultaneous else covered.mean(axis=0).min()
    return Rates(100 * coverage, np.median(np.nan_to_num(high - low).mean(axis=1)))


def band(rng, runs, population, auc, sizes, simultaneous):
    y, x = draw(rng, runs, population, auc, sizes)
    curves = [rankroc.roc(y, one) for one in x]
    for method in METHODS:
        bands = [
            c.band(simultaneous, method=method, n_resamples=RESAMPLES, rng=rng) for c in curves
        ]
        truth = true_curve(population, auc).at(specificity=bands[0].specificity).sensitivity
        # Sensitivity at specificity 1 is a limit that 50,000 negatives do not reach.
        low, high = gathered(bands, "low", "high")
        yield band_rates(low[:, 1:], high[:, 1:], truth[1:], simultaneous)


def best_threshold(rng, runs, population, auc, sizes, criterion):
    y, x = draw(rng, runs, population, auc, sizes)
    return best_intervals(rng, [rankroc.roc(y, one) for one in x], population, auc, criterion)


def best_intervals(rng, curves, population, auc, criterion):
    """Coverage is the least of the threshold's, the sensitivity's and the specificity's.

    The width is the sensitivity's.
    """
    truth = true_curve(population, auc).best(criterion)
    for method in METHODS:
        options = {"method": method, "n_resamples": RESAMPLES, "rng": rng}
        results = [curve.best_interval(criterion, **options) for curve in curves]
        each = [
            rates(
                *gathered([getattr(result, key) for result in results], "low", "high"),
                getattr(truth, key)[len(truth.threshold) // 2],
            )
            for key in ("sensitivity", "specificity", "threshold")
        ]
        yield each[0]._replace(coverage=min(one.coverage for one in each))


def clustered_best(rng, runs, population, auc, criterion, *design):
    y, noise, cluster = clustered_noise(rng, runs, *design)
    curves = [rankroc.roc(y, x, cluster=cluster) for x in population.scores(noise[0], y, auc)]
    return best_intervals(rng, curves, population, auc, criterion)


def pair_of_curves(rng, runs, population, a, b, sizes, correlation):
    y, noise = labels(*sizes), correlated(rng, 2, (runs, sum(sizes)), correlation)
    return y, population.scores(noise[0], y, a), population.scores(noise[1], y, b)


def whole_curves(rng, runs, population, auc, sizes, correlation):
    """Venkatraman's paired test on ratings, and with their ties first broken by row order."""
    y, a, b = pair_of_curves(rng, runs, population, auc, auc, sizes, correlation)
    options = {"method": "venkatraman", "n_resamples": RESAMPLES - 1, "rng": rng, "axis": -1}
    for order in (0, np.arange(len(y)) / len(y)):
        yield Rates(size=size(rankroc.auc_difference(y, a + order, b + order, **options).pvalue))


def crossing_band(rng, runs, population, a, b, sizes, correlation):
    """Coverage is the lesser of the pointwise and the simultaneous band's, whose width is given."""
    y, *scores = pair_of_curves(rng, runs, population, a, b, sizes, correlation)
    true_curves = true_curve(population, a), true_curve(population, b)
    truth = rankroc.crossings(*true_curves, paired=False, n_resamples=2).sectors.difference
    options = {"paired": correlation > 0, "n_resamples": RESAMPLES, "rng": rng}
    curves = [[rankroc.roc(y, x) for x in pair] for pair in zip(*scores, strict=True)]
    for method in METHODS:
        sectors = [rankroc.crossings(*pair, method=method, **options).sectors for pair in curves]
        # Times 100, a sector's area is on about the scale of a rate.
        each, whole = (
            band_rates(
                *100 * np.array(gathered(sectors, f"{kind}low", f"{kind}high")),
                100 * truth,
                bool(kind),
            )
            for kind in ("", "simultaneous_")
        )
        yield whole._replace(coverage=min(each.coverage, whole.coverage))


def small(grid):
    return [sizes for sizes in grid.sizes if sum(sizes) < 300]


def curve_settings(grid, count, *more):
    return some_of(grid, count, grid.populations, grid.aucs, grid.sizes, *more)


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
