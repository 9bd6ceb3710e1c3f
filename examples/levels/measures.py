"""Measures at a threshold, partial and smooth areas, and average precision."""

import dataclasses
from functools import cache, partial

import numpy as np
from scipy.optimize import brentq
from scipy.special import ndtri

import rankroc
from levels.aucs import CORRELATIONS, pair_settings
from levels.designs import CLUSTERS, WEIGHTS
from levels.populations import Population, some_of
from levels.sources import (
    cluster_layout,
    clustered,
    independent,
    two_samples,
    weighted,
    with_keywords,
)
from levels.study import Plan, Study, limits

PROPORTIONS = ["sensitivity", "specificity", "accuracy", "ppv", "npv"]
RATIOS = ["positive_likelihood_ratio", "negative_likelihood_ratio"]
# For each grid: where the threshold lies, as a sensitivity or a specificity; a given prevalence.
CUTS = {
    1: [("sensitivity", 0.6), ("sensitivity", 0.95), ("specificity", 0.8), ("specificity", 0.97)],
    2: [("sensitivity", 0.75), ("sensitivity", 0.98), ("specificity", 0.7), ("specificity", 0.93)],
}
PREVALENCE = {1: 0.05, 2: 0.2}
# Ranges of the false, and of the true, positive rate.
RANGES = {
    1: ([(0, 0.1), (0, 0.3), (0.05, 0.25), (0.3, 0.6)], [(0.9, 1), (0.6, 0.9)]),
    2: ([(0, 0.05), (0, 0.2), (0.1, 0.4), (0.5, 1)], [(0.8, 1), (0.7, 0.95)]),
}
RESAMPLES = 100


def measures(grid, kind):
    """Each measure with its given prevalence, if any."""
    plain = [(name, None) for name in PROPORTIONS]
    of_rates = [(name, None) for name in ("youden", *RATIOS)]
    of_rates += [(name, PREVALENCE[grid.seed]) for name in ("accuracy", "ppv", "npv")]
    return {"proportions": plain, "rates": of_rates, "all": plain + of_rates}[kind]


@cache
def true_rates(population, auc, cut):
    """The sensitivity and specificity at a real threshold, kept within 0.005 of their bounds."""
    point = population.curve(auc).at(**dict([cut]), interpolate=False)
    return tuple(np.clip([point.sensitivity, point.specificity], 0.005, 0.995).tolist())


def true_value(measure, two_rates, share):
    (name, prevalence), (sensitivity, specificity) = measure, two_rates
    share = prevalence or share
    tp, fp = share * sensitivity, (1 - share) * (1 - specificity)
    return {
        "sensitivity": sensitivity,
        "specificity": specificity,
        "accuracy": tp + 1 - share - fp,
        "ppv": tp / (tp + fp),
        "npv": (1 - share - fp) / (1 - tp - fp),
        "youden": sensitivity + specificity - 1,
        RATIOS[0]: sensitivity / (1 - specificity),
        RATIOS[1]: (1 - sensitivity) / specificity,
    }[name]


def marker_with(two_rates):
    """Scores that have the given rates at a threshold of 0."""
    return lambda noise, y: noise + np.where(y, ndtri(two_rates[0]), -ndtri(two_rates[1]))


def source_for(statistic, markers, sizes, correlation=0):
    """Classes are drawn if the statistic depends on their shares. None is unpaired."""
    if correlation is None:
        return two_samples(markers, sizes, sizes, statistic.depends_on_prevalence)
    return independent(markers, sizes, correlation, statistic.depends_on_prevalence)


def at_zero(measure, markers=1):
    return rankroc.AtThreshold([0] * markers, measure[0], prevalence=measure[1])


def intervals(source, statistic, truth, textbook="bootstrap"):
    default = partial(rankroc.auc_interval, statistic=statistic, n_resamples=RESAMPLES)
    draws = {} if textbook == "wilson" else {"n_resamples": RESAMPLES}
    other = partial(rankroc.auc_interval, statistic=statistic, method=textbook, **draws)
    return Plan(source, [default, other], truth)


def comparisons(source, statistic, truths):
    """With unequal truths, the test is that of non-inferiority, if the first marker is worse."""
    truth = truths[0] - truths[1]
    shortfall = truth if statistic.lower_is_better else -truth
    margin = shortfall if shortfall > 1e-3 else None
    options = {"statistic": statistic, "margin": margin, "n_resamples": RESAMPLES, "axis": -1}

    def analyse(method, *data, **design):
        result = rankroc.auc_difference(*data, method=method, **options, **design)
        return limits(result, result.pvalue if truth == 0 else result.noninferiority_pvalue)

    return Plan(source, [partial(analyse, method) for method in (None, "bootstrap")], truth)


def one_measure(rng, population, auc, sizes, cut, measure):
    statistic, two_rates = at_zero(measure), true_rates(population, auc, cut)
    source = source_for(statistic, [marker_with(two_rates)], sizes)
    truth = true_value(measure, two_rates, sizes[0] / sum(sizes))
    is_plain = measure[0] in PROPORTIONS and measure[1] is None
    return intervals(source, statistic, truth, "wilson" if is_plain else "bootstrap")


def worse_first(measure, share, first, second, a, b, cut):
    """Two markers and their true values. With equal AUCs the rates are equal too."""
    both = [true_rates(first, a, cut), true_rates(first if a == b else second, b, cut)]
    both.sort(key=lambda two_rates: true_value(measure, two_rates, share))
    if at_zero(measure).lower_is_better:
        both.reverse()
    return list(map(marker_with, both)), [true_value(measure, one, share) for one in both]


def paired_measures(rng, first, second, a, b, sizes, cut, measure, correlation):
    statistic = at_zero(measure, 2)
    markers, truths = worse_first(measure, sizes[0] / sum(sizes), first, second, a, b, cut)
    return comparisons(source_for(statistic, markers, sizes, correlation), statistic, truths)


def designed_measures(rng, first, second, a, b, sizes, cut, measure, design, count):
    if design[0] == "clusters":
        _, clusters, median, within, mixed = design
        y, cluster = cluster_layout(rng, clusters, median, mixed)
        sizes = y.sum(), (~y).sum()
    markers, truths = worse_first(measure, sizes[0] / sum(sizes), first, second, a, b, cut)
    markers = markers[:count]
    if design[0] == "clusters":
        source = clustered(markers, y, cluster, within)
    elif design[0] == "strata":
        strata = np.arange(sum(sizes)) % design[1]
        source = with_keywords(independent(markers, sizes, 0.5), strata=strata)
    else:
        source = weighted(rng, markers, sizes, design)
    if count == 1:
        return intervals(source, at_zero(measure), truths[0])
    return comparisons(source, at_zero(measure, 2), truths)


def design_settings(grid):
    designs = [("clusters", *one) for one in some_of(grid, 8, *CLUSTERS[grid.seed], [False, True])]
    designs += [one for one in WEIGHTS[grid.seed] if one[0] == "lognormal"] * 2 + [("strata", 3)]
    return pair_settings(grid, 24, CUTS[grid.seed], measures(grid, "all"), designs, [1, 1, 2])


def measure_settings(kind, count):
    return lambda g: some_of(
        g, count, g.populations, g.aucs, g.sizes, CUTS[g.seed], measures(g, kind)
    )


def measure_pairs(kind, count, correlations):
    return lambda g: pair_settings(g, count, CUTS[g.seed], measures(g, kind), correlations)


def areas(grid, kind):
    if kind == "partial":
        fprs, tprs = RANGES[grid.seed]
        ranges = [{"fpr": ends} for ends in fprs] + [{"tpr": ends} for ends in tprs]
        return [rankroc.PartialAUC(**one, standardize=s) for one in ranges for s in (False, True)]
    if kind == "smooth":
        return [rankroc.SmoothAUC(name) for name in ("binormal", "binormal-ml", "density")]
    return [rankroc.AveragePrecision()]


@cache
def true_area(statistic, population, auc, share=0.5):
    """From evenly spaced quantiles. A binormal fit aims at the population's fit."""
    y, noise = population.everyone()
    x = population.scores(noise, y, auc)
    if isinstance(statistic, rankroc.AveragePrecision):
        return rankroc.average_precision(y, x, sample_weight=np.where(y, share, 1 - share))
    if isinstance(statistic, rankroc.PartialAUC):
        return rankroc.partial_auc(y, x, **dataclasses.asdict(statistic))
    if isinstance(statistic, rankroc.SensitivityAt):
        return rankroc.roc(y, x).at(specificity=statistic.specificity).sensitivity
    if isinstance(statistic, rankroc.SpecificityAt):
        return rankroc.roc(y, x).at(sensitivity=statistic.sensitivity).specificity
    if statistic.method == "density":
        return population.true_auc(auc)
    return rankroc.roc(y[12::25], x[12::25]).smooth(statistic.method).auc


def one_area(rng, population, auc, sizes, statistic):
    truth = true_area(statistic, population, auc, sizes[0] / sum(sizes))
    return intervals(source_for(statistic, [population.marker(auc)], sizes), statistic, truth)


def matched(statistic, first, second, auc, share):
    """The second population with an AUC that gives it the first's area, or else the first."""
    target = true_area(statistic, first, auc, share)

    def excess(other):
        return true_area(statistic, second, other, share) - target

    if first == second or excess(0.5) * excess(0.98) >= 0:
        return first, auc
    return second, brentq(excess, 0.5, 0.98, xtol=1e-4)


def two_areas(rng, first, second, a, b, sizes, statistic, correlation):
    """With equal AUCs, the second marker's is moved to make the areas equal."""
    share = sizes[0] / sum(sizes)
    markers = [(first, a), matched(statistic, first, second, a, share) if a == b else (second, b)]
    markers.sort(key=lambda marker: true_area(statistic, *marker, share))
    source = source_for(statistic, [one.marker(auc) for one, auc in markers], sizes, correlation)
    truths = [true_area(statistic, *one, share) for one in markers]
    truths = truths[:1] * 2 if a == b else truths
    return comparisons(source, statistic, truths)


def area_settings(kind, count):
    def settings(grid):
        sizes = [(m, n) for m, n in grid.sizes if kind != "smooth" or m + n < 500]
        return some_of(grid, count, grid.populations, grid.aucs, sizes, areas(grid, kind))

    return settings


def area_pairs(kind, count):
    return lambda g: pair_settings(g, count, areas(g, kind), [*CORRELATIONS, None, None])


def smooth_pairs(grid):
    sizes = [(m, n) for m, n in grid.sizes if m + n < 500]
    settings = area_pairs("smooth", 60)(grid)
    return [setting for setting in settings if setting[4] in sizes][:30]


def two_smooth_areas(rng, *setting):
    try:
        return two_areas(rng, *setting)
    except ValueError:  # No curve fits the population itself, so there is no true value.
        return None


BOOTSTRAP = f"Bootstrap of {RESAMPLES}"
NARROW, EQUAL, WIDE = (Population("normal", spread) for spread in (1 / 3, 1, 3))
STUDIES = [
    Study(
        "Proportion at a threshold",
        "Wilson",
        measure_settings("proportions", 150),
        one_measure,
        4000,
        [((EQUAL, 0.9, (35, 10), ("sensitivity", 0.995), ("sensitivity", None)), 4000)],
    ),
    Study(
        "Youden's index, likelihood ratios, given prevalence",
        BOOTSTRAP,
        measure_settings("rates", 60),
        one_measure,
        2000,
        [((EQUAL, 0.9, (25, 25), ("sensitivity", 0.95), (RATIOS[1], None)), 2000)],
    ),
    Study(
        "At a threshold: paired difference",
        BOOTSTRAP,
        measure_pairs("all", 50, CORRELATIONS),
        paired_measures,
        3000,
        [
            (
                (
                    EQUAL,
                    EQUAL,
                    0.9,
                    0.98,
                    (25, 25),
                    ("specificity", 0.8),
                    ("sensitivity", None),
                    0.85,
                ),
                2000,
            )
        ],
    ),
    Study(
        "At a threshold: unpaired difference",
        BOOTSTRAP,
        measure_pairs("all", 30, [None]),
        paired_measures,
        3000,
        [
            (
                (EQUAL, EQUAL, 0.75, 0.9, (25, 25), ("specificity", 0.97), (RATIOS[0], None), None),
                2000,
            )
        ],
    ),
    Study(
        "At a threshold: other designs",
        BOOTSTRAP,
        design_settings,
        designed_measures,
        1000,
        [
            (
                (
                    EQUAL,
                    EQUAL,
                    0.9,
                    0.9,
                    (25, 25),
                    ("sensitivity", 0.95),
                    ("sensitivity", None),
                    ("clusters", 8, 4, 0.8, True),
                    1,
                ),
                1000,
            )
        ],
    ),
    Study(
        "Partial AUC",
        BOOTSTRAP,
        area_settings("partial", 80),
        one_area,
        1000,
        [((NARROW, 0.9, (80, 10), rankroc.PartialAUC(fpr=(0, 0.1))), 1000)],
    ),
    Study(
        "Average precision",
        BOOTSTRAP,
        area_settings("precision", 50),
        one_area,
        1000,
        [((NARROW, 0.95, (70, 70), rankroc.AveragePrecision()), 1000)],
    ),
    Study(
        "Smooth AUC",
        BOOTSTRAP,
        area_settings("smooth", 20),
        one_area,
        1000,
        [((EQUAL, 0.95, (10, 10), rankroc.SmoothAUC()), 1000)],
    ),
    Study(
        "Partial AUC: difference",
        BOOTSTRAP,
        area_pairs("partial", 40),
        two_areas,
        1500,
        [((WIDE, WIDE, 0.5, 0.9, (10, 150), rankroc.PartialAUC(tpr=(0.6, 0.9)), 0.1), 1500)],
    ),
    Study(
        "Smooth AUC: difference",
        BOOTSTRAP,
        smooth_pairs,
        two_smooth_areas,
        300,
    ),
    Study(
        "Average precision: difference",
        BOOTSTRAP,
        area_pairs("precision", 30),
        two_areas,
        1500,
        [((EQUAL, WIDE, 0.9, 0.75, (10, 150), rankroc.AveragePrecision(), 0.85), 1500)],
    ),
]
