"""F scores, the diagnostic odds ratio, and the threshold with the best F score."""

from functools import cache

import numpy as np

import rankroc
from levels.aucs import CORRELATIONS, pair_settings
from levels.curves import each_method, true_curve
from levels.designs import CLUSTERS, WEIGHTS
from levels.measures import (
    BOOTSTRAP,
    CUTS,
    EQUAL,
    PREVALENCE,
    comparisons,
    intervals,
    marker_with,
    source_for,
    true_rates,
)
from levels.populations import some_of
from levels.sources import cluster_layout, clustered, independent, weighted
from levels.study import Plan, Study, limits

BETAS = {1: [1, 2], 2: [0.5, 1, 3]}
ODDS = None, None


def measures(grid):
    """Each F score's beta and given prevalence. The odds ratio has neither."""
    shares = None, PREVALENCE[grid.seed]
    return [(beta, share) for beta in BETAS[grid.seed] for share in shares] + [ODDS] * 3


def at_zero(measure, markers):
    beta, prevalence = measure
    name = "fbeta" if beta else "diagnostic_odds_ratio"
    return rankroc.AtThreshold([0] * markers, name, beta=beta, prevalence=prevalence)


def true_value(measure, two_rates, share):
    (beta, prevalence), (sensitivity, specificity) = measure, two_rates
    if beta is None:
        return sensitivity * specificity / ((1 - sensitivity) * (1 - specificity))
    share = prevalence or share
    tp, fp = share * sensitivity, (1 - share) * (1 - specificity)
    return (1 + beta**2) * tp / (beta**2 * share + tp + fp)


def one_marker(rng, population, auc, sizes, cut, measure):
    statistic, two_rates = at_zero(measure, 1), true_rates(population, auc, cut)
    source = source_for(statistic, [marker_with(two_rates)], sizes)
    return intervals(source, statistic, true_value(measure, two_rates, sizes[0] / sum(sizes)))


def worse_first(measure, sizes, first, second, a, b, cut):
    both = [true_rates(first, a, cut), true_rates(first if a == b else second, b, cut)]
    ranked = sorted((true_value(measure, one, sizes[0] / sum(sizes)), one) for one in both)
    return [marker_with(one) for _, one in ranked], [truth for truth, _ in ranked]


def two_markers(rng, first, second, a, b, sizes, cut, measure, correlation):
    statistic = at_zero(measure, 2)
    markers, truths = worse_first(measure, sizes, first, second, a, b, cut)
    return comparisons(source_for(statistic, markers, sizes, correlation), statistic, truths)


def under_design(rng, first, second, a, b, sizes, cut, measure, design, count):
    if design[0] == "clusters":
        _, clusters, median, within, mixed = design
        y, cluster = cluster_layout(rng, clusters, median, mixed)
        sizes = y.sum(), (~y).sum()
    markers, truths = worse_first(measure, sizes, first, second, a, b, cut)
    if design[0] == "clusters":
        source = clustered(markers[:count], y, cluster, within)
    else:
        source = weighted(rng, markers[:count], sizes, design)
    statistic = at_zero(measure, count)
    if count == 1:
        return intervals(source, statistic, truths[0])
    return comparisons(source, statistic, truths)


def design_settings(grid):
    designs = [("clusters", *one) for one in some_of(grid, 8, *CLUSTERS[grid.seed], [False, True])]
    designs += [one for one in WEIGHTS[grid.seed] if one[0] == "lognormal"] * 2
    return pair_settings(grid, 16, CUTS[grid.seed], measures(grid), designs, [1, 1, 2])


@cache
def true_best(population, auc, beta, share):
    best = true_curve(population, auc).best("fbeta", beta=beta, prevalence=share)
    keys = "sensitivity", "specificity", "threshold"
    return {key: np.median(getattr(best, key)) for key in keys}


def best_f_score(rng, population, auc, sizes, beta):
    truth = true_best(population, auc, beta, sizes[0] / sum(sizes))

    def analyse(y, x, **options):
        result = rankroc.roc(y, x).best_interval("fbeta", beta=beta, **options)
        return {key: limits(getattr(result, key)) for key in truth}

    source = independent([population.marker(auc)], sizes, 0, True)
    return Plan(source, each_method(analyse), truth, vectorized=False)


STUDIES = [
    Study(
        "F score or odds ratio",
        BOOTSTRAP,
        lambda g: some_of(g, 80, g.populations, g.aucs, g.sizes, CUTS[g.seed], measures(g)),
        one_marker,
        1000,
        [((EQUAL, 0.9, (10, 10), ("sensitivity", 0.95), ODDS), 1000)],
    ),
    Study(
        "F score or odds ratio: difference",
        BOOTSTRAP,
        lambda g: pair_settings(g, 40, CUTS[g.seed], measures(g), [*CORRELATIONS, None]),
        two_markers,
        1000,
        [((EQUAL, EQUAL, 0.75, 0.9, (25, 25), ("specificity", 0.8), (1, None), 0.85), 1000)],
    ),
    Study("F score or odds ratio: other designs", BOOTSTRAP, design_settings, under_design, 500),
    Study(
        "F score: best threshold",
        "Bootstrap",
        lambda g: some_of(g, 16, g.populations, g.aucs[1:], g.sizes, BETAS[g.seed]),
        best_f_score,
        250,
        [((EQUAL, 0.98, (40, 10), 1), 200)],
    ),
]
