"""The AUC and paired differences under clusters, sampling weights and cross-validation."""

import numpy as np
from scipy.special import ndtr

import rankroc
from levels.aucs import WIDE, batch, differences, pair_settings, single
from levels.populations import Population, correlated, labels, some_of
from levels.study import Study, rates

# For each grid: the numbers of clusters, their median sizes, and the correlations within them.
CLUSTERS = {1: ([8, 14, 40], [4, 20], [0, 0.3, 0.8]), 2: ([8, 11, 25], [3, 12, 30], [0.1, 0.6])}
# How subjects are sampled: by lognormal weights of some spread, or one in so many below a quantile.
WEIGHTS = {
    1: [("lognormal", 0.5), ("lognormal", 1), ("verified", 10, 0.5), ("verified", 4, 0.7)],
    2: [("lognormal", 0.8), ("verified", 10, 0.75), ("verified", 6, 0.4), ("verified", 3, 0.9)],
}


def clustered_noise(rng, runs, count, median, within, mixed):
    """Clusters of unequal sizes, each of one class or with a prevalence of its own."""
    y = np.zeros(1, bool)
    while min(y.sum(), (~y).sum()) < 10:
        cluster = np.repeat(
            range(count), np.ceil(rng.lognormal(np.log(median), 0.7, count)).astype(int)
        )
        y = rng.random(len(cluster)) < rng.beta(2, 3, count)[cluster] if mixed else cluster % 2 == 0
    shared = correlated(rng, 2, (runs, 2 * count), 0.5)[..., 2 * cluster + y]
    own = correlated(rng, 2, (runs, len(y)), 0.5)
    return y, np.sqrt(within) * shared + np.sqrt(1 - within) * own, cluster


def clusters(rng, runs, population, auc, *design):
    y, noise, cluster = clustered_noise(rng, runs, *design)
    x = population.scores(noise[0], y, auc)
    return single(y, x, population.true_auc(auc), auc == 0.5, "delong", cluster=cluster)


def clustered_pairs(rng, runs, first, second, a, b, _, *design):
    y, noise, cluster = clustered_noise(rng, runs, *design)
    compare = batch(y, first.scores(noise[0], y, a), second.scores(noise[1], y, b), cluster=cluster)
    return differences(compare, first, second, a, b)


def weighted_samples(rng, runs, populations, aucs, sizes, scheme):
    """Those with at least 10 subjects of each class. Subjects not sampled have weight 0."""
    y = (
        labels(*sizes)
        if scheme[0] == "lognormal"
        else labels(4 * sizes[0], min(4 * sizes[1], 1500))
    )
    noise = correlated(rng, 2, (runs, len(y)), 0.5)
    x = np.array(
        [one.scores(*given) for one, *given in zip(populations, noise, [y, y], aucs, strict=True)]
    )
    if scheme[0] == "lognormal":
        weights = rng.lognormal(0, scheme[1], x[0].shape)
    else:
        chance = np.where(x[0] > np.quantile(x[0][:, ~y], scheme[2]), 1, 1 / scheme[1])
        weights = (rng.random(chance.shape) < chance) / chance
    enough = np.minimum((weights[:, y] > 0).sum(axis=1), (weights[:, ~y] > 0).sum(axis=1)) >= 10
    kept = enough if enough.mean() > 0.9 else slice(0)
    return y, x[:, kept], {"sample_weight": weights[kept], "weight_type": "sampling"}


def weighted(rng, runs, population, auc, sizes, scheme):
    y, x, design = weighted_samples(rng, runs, [population] * 2, [auc] * 2, sizes, scheme)
    return (
        single(y, x[0], population.true_auc(auc), auc == 0.5, "delong", **design) if x.size else ()
    )


def weighted_pairs(rng, runs, first, second, a, b, sizes, scheme):
    y, x, design = weighted_samples(rng, runs, [first, second], [a, b], sizes, scheme)
    return differences(batch(y, *x, **design), first, second, a, b) if x.size else ()


def out_of_fold(x, y, folds):
    """Scores of a nearest-centroid classifier, and the directions fitted to all subjects."""
    signs, scores = np.where(y, 1 / y.sum(), -1 / (~y).sum()), np.empty(x.shape[:2])
    for fold in range(folds.max() + 1):
        held = folds == fold
        own = np.where(y, 1 / (y & ~held).sum(), -1 / (~y & ~held).sum()) * ~held
        scores[:, held] = (x[:, held] @ (own @ x)[..., None])[..., 0]
    return scores, signs @ x


def cross_validated(rng, runs, distance, sizes, features, count):
    """Two models with equally good features of their own.

    The interval aims at the mean true AUC of the models fitted to all subjects.
    """
    y, folds = labels(*sizes), np.arange(sum(sizes)) % count
    x = rng.standard_normal((2, runs, len(y), features)) + y[:, None] * distance / np.sqrt(features)
    (a, directions), (b, _) = (out_of_fold(own, y, folds) for own in x)
    lead = (
        directions.sum(axis=1) * distance / np.sqrt(features) / np.linalg.norm(directions, axis=1)
    )
    truth = ndtr(lead / np.sqrt(2)).mean()
    for design in ({"folds": folds}, {"method": "delong"}):
        result = rankroc.auc_interval(y, a, axis=-1, **design)
        yield rates(
            result.low,
            result.high,
            truth,
            rankroc.auc_difference(y, a, b, axis=-1, **design).pvalue,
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
        weighted,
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
