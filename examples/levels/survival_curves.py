"""The defaults that resample, at a horizon under censoring."""

from functools import partial

import rankroc
from levels.curves import CRITERIA, band_results
from levels.populations import Population, some_of
from levels.study import Plan, Study, limits
from levels.survival import FOLLOW_UP, HORIZON, each_study, followed

METHODS, RESAMPLES = (None, "bootstrap"), 96
STATISTICS = {
    "partial": rankroc.PartialAUC(fpr=(0, 0.2)),
    "precision": rankroc.AveragePrecision(),
    "sensitivity": rankroc.SensitivityAt(0.9),
    "specificity": rankroc.SpecificityAt(0.8),
    "smooth": rankroc.SmoothAUC(),
}


def true_value(population, auc, name, sizes):
    y, noise = population.everyone()
    weights = y * sizes[0] + ~y * sizes[1]
    options = {"sample_weight": weights, "weight_type": "sampling", "n_resamples": 2, "rng": 0}
    x = population.scores(noise, y, auc)
    return rankroc.auc_interval(y, x, statistic=STATISTICS[name], **options).estimate


def each_method(function, name, **more):
    def analyse(method, _, *x, **outcomes):
        options = {"statistic": STATISTICS[name], "n_resamples": RESAMPLES, **more}
        result = each_study(function, x, method=method, **options, **outcomes)
        return limits(result, getattr(result, "pvalue", None))

    return [partial(analyse, method) for method in METHODS]


def one_marker(rng, population, auc, name, *follow_up):
    source = followed([population.marker(auc)], *follow_up)
    truth = true_value(population, auc, name, source.sizes)
    return Plan(source, each_method(rankroc.auc_interval, name), truth)


def equal_markers(rng, population, auc, name, *follow_up):
    source = followed([population.marker(auc)] * 2, *follow_up)
    return Plan(source, each_method(rankroc.auc_difference, name), 0)


def band(rng, population, auc, *follow_up):
    curve = population.curve(auc)
    truth = curve.at(specificity=[k / 20 for k in range(1, 20)])

    def analyse(method, _, x, time, event):
        own = rankroc.roc(rankroc.Survival(time, event, horizon=HORIZON), x)
        result = own.band(True, specificity=truth.specificity, method=method, n_resamples=RESAMPLES)
        return band_results(result.low, result.high, truth.sensitivity, True)

    analyses = [partial(analyse, method) for method in METHODS]
    return Plan(followed([population.marker(auc)], *follow_up), analyses, 0, vectorized=False)


def best_threshold(rng, population, auc, criterion, *follow_up):
    best, keys = population.curve(auc).best(criterion), ("sensitivity", "specificity", "threshold")
    truth = {key: getattr(best, key)[len(best.threshold) // 2] for key in keys}

    def analyse(method, _, x, time, event):
        own = rankroc.roc(rankroc.Survival(time, event, horizon=HORIZON), x)
        result = own.best_interval(criterion, method=method, n_resamples=RESAMPLES)
        return {key: limits(getattr(result, key)) for key in keys}

    analyses = [partial(analyse, method) for method in METHODS]
    return Plan(followed([population.marker(auc)], *follow_up), analyses, truth, vectorized=False)


def settings(count, *more):
    return lambda g: some_of(g, count, g.populations, g.aucs, *more, *FOLLOW_UP[g.seed])


WIDE = Population("normal", 2)
STUDIES = [
    Study(
        "Censoring, resampled: areas and rates",
        "Bootstrap",
        settings(40, list(STATISTICS)),
        one_marker,
        400,
        hardest=[((WIDE, 0.95, "partial", (20, 60), 0.8, -0.7, False), 300)],
    ),
    Study(
        "Censoring, resampled: paired difference",
        "Bootstrap",
        settings(20, list(STATISTICS)),
        equal_markers,
        400,
        hardest=[((Population("normal", 2.7, 3), 0.65, "smooth", (21, 700), 0.6, 0.4, True), 200)],
    ),
    Study("Censoring, resampled: simultaneous band", "Campbell", settings(6), band, 400),
    Study(
        "Censoring, resampled: best threshold",
        "Bootstrap",
        lambda g: some_of(g, 8, g.populations, g.aucs[1:], CRITERIA, *FOLLOW_UP[g.seed]),
        best_threshold,
        400,
    ),
]
