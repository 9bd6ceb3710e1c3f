"""Measures at a threshold, partial and smooth areas, and average precision."""

from functools import cache

import numpy as np
from scipy.special import ndtri

import rankroc
from levels.aucs import CORRELATIONS, pair_settings
from levels.designs import CLUSTERS, WEIGHTS, clustered_noise
from levels.populations import correlated, labels, some_of
from levels.study import Study, rates

PROPORTIONS = ["sensitivity", "specificity", "accuracy", "ppv", "npv"]
RATIOS = ["positive_likelihood_ratio", "negative_likelihood_ratio"]
# For each grid: where the threshold lies, as a sensitivity or a specificity; a given prevalence.
CUTS = {
    1: [("sensitivity", 0.6), ("sensitivity", 0.95), ("specificity", 0.8), ("specificity", 0.97)],
    2: [("sensitivity", 0.75), ("sensitivity", 0.98), ("specificity", 0.7), ("specificity", 0.93)],
}
PREVALENCE = {1: 0.05, 2: 0.2}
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


def scores_with(two_rates, noise, y):
    """Scores that have the given rates at a threshold of 0."""
    return noise + np.where(y, ndtri(two_rates[0]), -ndtri(two_rates[1]))


def drawn_labels(rng, runs, sizes, random):
    """With `random`, each subject is positive by chance. Each class has two subjects or more."""
    y = labels(*sizes)
    if not random:
        return y
    drawn = rng.random((2 * runs, len(y))) < y.mean()
    return drawn[np.minimum(drawn.sum(axis=1), (~drawn).sum(axis=1)) >= 2][:runs]


def at_zero(measure, markers=1):
    return rankroc.AtThreshold([0] * markers, measure[0], prevalence=measure[1])


def intervals(rng, y, x, statistic, truth, textbook="bootstrap", **design):
    for method in (None, textbook):
        draws = {} if method == "wilson" else {"n_resamples": RESAMPLES, "rng": rng}
        result = rankroc.auc_interval(
            y, x, statistic=statistic, method=method, axis=-1, **draws, **design
        )
        yield finite_rates(result, truth)


def comparisons(rng, y, x, other, statistic, truths, **design):
    """With unequal truths, the test is that of non-inferiority, if the first marker is worse."""
    truth = truths[0] - truths[1]
    margin = -truth if truth < -1e-3 else None
    for method in (None, "bootstrap"):
        result = rankroc.auc_difference(
            y, x, other, statistic=statistic, method=method, margin=margin,
            n_resamples=RESAMPLES, rng=rng, axis=-1, **design,
        )  # fmt: skip
        pvalues = result.pvalue if truth == 0 else result.noninferiority_pvalue
        yield finite_rates(result, truth, pvalues)


def finite_rates(result, truth, pvalues=None):
    """Infinite limits are cut, so that widths can be compared."""
    return rates(result.low.clip(-1e6, 1e6), result.high.clip(-1e6, 1e6), truth, pvalues)


def one_measure(rng, runs, population, auc, sizes, cut, measure):
    statistic, two_rates = at_zero(measure), true_rates(population, auc, cut)
    y = drawn_labels(rng, runs, sizes, statistic.depends_on_prevalence)
    x = scores_with(two_rates, rng.standard_normal((runs, sum(sizes))), y)
    truth = true_value(measure, two_rates, sizes[0] / sum(sizes))
    is_plain = measure[0] in PROPORTIONS and measure[1] is None
    return intervals(rng, y, x, statistic, truth, "wilson" if is_plain else "bootstrap")


def worse_first(measure, share, first, second, a, b, cut):
    """Two markers' rates and true values. With equal AUCs the rates are equal too."""
    both = [true_rates(first, a, cut), true_rates(first if a == b else second, b, cut)]
    both.sort(key=lambda two_rates: true_value(measure, two_rates, share))
    return both, [true_value(measure, two_rates, share) for two_rates in both]


def paired_measures(rng, runs, first, second, a, b, sizes, cut, measure, correlation):
    statistic = at_zero(measure, 2)
    both, truths = worse_first(measure, sizes[0] / sum(sizes), first, second, a, b, cut)
    y = drawn_labels(rng, runs, sizes, statistic.depends_on_prevalence)
    noise = correlated(rng, 2, (runs, sum(sizes)), correlation or 0)
    design = {}
    if correlation is None:
        design["y_true_b"] = drawn_labels(rng, runs, sizes, statistic.depends_on_prevalence)
    x, other = (
        scores_with(both[0], noise[0], y),
        scores_with(both[1], noise[1], design.get("y_true_b", y)),
    )
    return comparisons(rng, y, x, other, statistic, truths, **design)


def designed_noise(rng, runs, sizes, design):
    """Labels, two markers' noise, the design's keywords and the share of positives."""
    if design[0] == "clusters":
        y, noise, cluster = clustered_noise(rng, runs, *design[1:])
        return y, noise, {"cluster": cluster}
    y = labels(*sizes)
    noise = correlated(rng, 2, (runs, len(y)), 0.5)
    if design[0] == "folds":
        return y, noise, {"folds": np.arange(len(y)) % design[1]}
    weights = rng.lognormal(0, design[1], noise[0].shape)
    return y, noise, {"sample_weight": weights, "weight_type": "sampling"}


def designed_measures(rng, runs, first, second, a, b, sizes, cut, measure, design, markers):
    y, noise, keywords = designed_noise(rng, runs, sizes, design)
    both, truths = worse_first(measure, y.mean(), first, second, a, b, cut)
    x = [scores_with(*one, y) for one in zip(both, noise, strict=True)]
    if markers == 1:
        return intervals(rng, y, x[0], at_zero(measure), truths[0], **keywords)
    return comparisons(rng, y, *x, at_zero(measure, 2), truths, **keywords)


def design_settings(grid):
    designs = [("clusters", *one) for one in some_of(grid, 8, *CLUSTERS[grid.seed], [False, True])]
    designs += [one for one in WEIGHTS[grid.seed] if one[0] == "lognormal"] * 2
    return pair_settings(grid, 24, CUTS[grid.seed], measures(grid, "all"), designs, [1, 1, 2])


def measure_settings(kind, count):
    return lambda g: some_of(
        g, count, g.populations, g.aucs, g.sizes, CUTS[g.seed], measures(g, kind)
    )


def measure_pairs(kind, count, correlations):
    return lambda g: pair_settings(g, count, CUTS[g.seed], measures(g, kind), correlations)


STUDIES = [
    Study(
        "Proportion at a threshold",
        "Wilson",
        measure_settings("proportions", 150),
        one_measure,
        4000,
    ),
    Study(
        "Youden's index, likelihood ratios, given prevalence",
        "Percentile bootstrap",
        measure_settings("rates", 60),
        one_measure,
        2000,
    ),
    Study(
        "At a threshold: paired difference",
        "Bootstrap",
        measure_pairs("all", 60, CORRELATIONS),
        paired_measures,
        2000,
    ),
    Study(
        "At a threshold: unpaired difference",
        "Bootstrap",
        measure_pairs("all", 40, [None]),
        paired_measures,
        2000,
    ),
    Study(
        "At a threshold: clusters and weights",
        "Bootstrap",
        design_settings,
        designed_measures,
        1000,
    ),
]
