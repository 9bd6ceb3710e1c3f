"""The AUC and paired differences under clusters, sampling weights and cross-validation."""

from functools import cache, partial

import numpy as np
from scipy import stats
from scipy.special import ndtr

import rankroc
from levels.aucs import WIDE, differences, pair_settings, single
from levels.populations import Population, some_of
from levels.sources import Source, in_clusters, labels, weighted
from levels.study import Plan, Study, limits
from rankroc.studies import Binormal

# For each grid: the numbers of clusters, their median sizes, and the correlations within them.
CLUSTERS = {1: ([8, 14, 40], [4, 20], [0, 0.3, 0.8]), 2: ([8, 11, 25], [3, 12, 30], [0.1, 0.6])}
# How subjects are sampled: by lognormal weights of some spread, or one in so many below a quantile.
WEIGHTS = {
    1: [("lognormal", 0.5), ("lognormal", 1), ("verified", 10, 0.5), ("verified", 4, 0.7)],
    2: [("lognormal", 0.8), ("verified", 10, 0.75), ("verified", 6, 0.4), ("verified", 3, 0.9)],
}


def clusters(rng, population, auc, *design):
    return single(in_clusters(rng, [population.marker(auc)], *design), population, auc, "delong")


def clustered_pairs(rng, first, second, a, b, _, *design):
    source = in_clusters(rng, [first.marker(a), second.marker(b)], *design)
    return differences(source, first, second, a, b)


def weighted_auc(rng, population, auc, sizes, scheme):
    source = weighted(rng, [population.marker(auc)], sizes, scheme)
    return source and single(source, population, auc, "delong")


def weighted_pairs(rng, first, second, a, b, sizes, scheme):
    source = weighted(rng, [first.marker(a), second.marker(b)], sizes, scheme)
    return source and differences(source, first, second, a, b)


def nearest_centroid(distance, sizes, features, splits):
    """Two classifiers' test scores, split after split. Each has equally good features of its own.

    The classes' centres lie `distance` apart.
    """
    y, model = labels(*sizes), Binormal(ndtr(distance / np.sqrt(2 * features)))
    signs = np.zeros((len(splits), len(y)))
    for own, (train, _) in zip(signs, splits, strict=True):
        own[train] = np.where(y[train], 1 / y[train].sum(), -1 / (~y[train]).sum())

    def test_scores(m, n, count, rng):
        x = model.sample(m * features, n * features, count, rng=rng)[1].reshape(count, len(y), -1)
        every_score = signs @ x @ x.swapaxes(1, 2)
        return np.hstack([every_score[:, k, test] for k, (_, test) in enumerate(splits)])

    def generator(m, n, count, rng):
        tested = np.concatenate([y[test] for _, test in splits])
        return tested, test_scores(m, n, count, rng), test_scores(m, n, count, rng)

    return Source(generator, sizes)


@cache
def mean_true_auc(distance, features, m, n):
    """Of nearest-centroid classifiers fitted to m positives and n negatives.

    The fitted direction has a normal part along the true one, and a chi-distributed part across it.
    """
    shares, error = (np.arange(400) + 0.5) / 400, np.sqrt(1 / m + 1 / n)
    along = stats.norm.ppf(shares, distance, error)[:, None]
    across = stats.chi.ppf(shares, features - 1, scale=error)
    return ndtr(distance * along / np.hypot(along, across) / np.sqrt(2)).mean()


def interval_and_test(y, a, b, **design):
    pvalue = rankroc.auc_difference(y, a, b, axis=-1, **design).pvalue
    return limits(rankroc.auc_interval(y, a, axis=-1, **design), pvalue)


def cross_validated(rng, distance, sizes, features, count):
    """The interval aims at the mean true AUC of the models fitted to all subjects."""
    folds = np.arange(sum(sizes)) % count
    splits = [(folds != k, folds == k) for k in range(count)]
    designs = {"folds": np.sort(folds)}, {"method": "delong"}
    return Plan(
        nearest_centroid(distance, sizes, features, splits),
        [partial(interval_and_test, **design) for design in designs],
        mean_true_auc(distance, features, *sizes),
    )


def fold_settings(grid):
    sizes = [(m, n) for m, n in grid.sizes if m + n < 500]
    features = {1: [3, 30], 2: [2, 8, 40]}[grid.seed]
    return some_of(grid, 50, [0, 0, 0.5, 1.2, 2, 3], sizes, features, [5, 10])


STUDIES = [
    Study(
        "Clusters: one AUC",
        "Obuchowski",
        lambda g: some_of(g, 120, g.populations, [0.5, *g.aucs], *CLUSTERS[g.seed], [False, True]),
        clusters,
        3000,
        hardest=[((WIDE, 0.95, 12, 10, 0.6, True), 3000)],
    ),
    Study(
        "Clusters: paired difference",
        "Obuchowski",
        lambda g: pair_settings(g, 120, *CLUSTERS[g.seed], [False, True]),
        clustered_pairs,
        3000,
        hardest=[((WIDE, WIDE, 0.98, 0.9, None, 12, 10, 0.6, False), 3000)],
    ),
    Study(
        "Sampling weights: one AUC",
        "Linearisation",
        lambda g: some_of(g, 80, g.populations, [0.5, *g.aucs], g.sizes, WEIGHTS[g.seed]),
        weighted_auc,
        2000,
        hardest=[((WIDE, 0.9, (40, 300), ("verified", 10, 0.5)), 1500)],
    ),
    Study(
        "Sampling weights: paired difference",
        "Linearisation",
        lambda g: pair_settings(g, 80, WEIGHTS[g.seed]),
        weighted_pairs,
        2000,
        hardest=[
            ((WIDE, Population("normal", 2), 0.75, 0.75, (25, 25), ("verified", 10, 0.5)), 3000)
        ],
    ),
    Study(
        "Cross-validation",
        "DeLong on pooled scores",
        fold_settings,
        cross_validated,
        2000,
        hardest=[((0, (100, 100), 8, 5), 2000)],
    ),
]
