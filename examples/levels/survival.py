"""The AUC, paired differences and measures at a threshold, at a horizon under censoring."""

from functools import partial
from types import SimpleNamespace

import numpy as np
from scipy.special import ndtr

import rankroc
from levels.aucs import METHODS, WIDE, differences, pair_settings
from levels.populations import some_of
from levels.sources import Source, noise_model, scored, usable
from levels.study import Plan, Study, limits

HORIZON = 1.0
# For each grid: how many cases and controls are seen on average, the chance of being censored by
# the horizon, how the first marker's noise correlates with a case's time, and whether times tie.
FOLLOW_UP = {
    1: ([(20, 20), (20, 60), (20, 400), (60, 15), (80, 80)], [0.3, 0.8], [0, -0.7], [False, True]),
    2: (
        [(20, 12), (20, 150), (21, 700), (45, 45), (150, 20)],
        [0.2, 0.6, 0.8],
        [-0.9, 0.4],
        [False, True],
    ),
}


def followed(markers, seen, lost, link, tied):
    """A fifth of the controls have a competing event by the horizon. Censoring is exponential."""
    rate = -np.log1p(-lost)
    share_seen = lost / rate
    sizes = round(seen[0] / share_seen), round(seen[1] / (0.2 * share_seen + 0.8 * (1 - lost)))
    model = noise_model(markers, 0.5)

    def draw(count, rng):
        case = rng.random((count, sum(sizes))) < sizes[0] / sum(sizes)
        noise = model.sample(*sizes, count, rng=rng)[1].reshape(len(markers), *case.shape)
        early = ndtr(link * noise[0] + np.sqrt(1 - link**2) * rng.normal(size=case.shape))
        ends = np.where(case, early, rng.uniform(0, 5, case.shape))
        losses = rng.exponential(1 / rate, case.shape)
        if tied:
            ends, losses = np.ceil(8 * ends) / 8, np.ceil(8 * losses) / 8
        time, event = np.minimum(ends, losses), np.where(ends <= losses, 3 - 2 * case, 0)
        kept = np.minimum((event == 1).sum(axis=1), (time > HORIZON).sum(axis=1)) >= 2
        return kept, case, time, event, *scored(markers, noise, case)

    def generator(m, n, count, rng):
        case, time, event, *x = usable(partial(draw, rng=rng), count)
        return case, *x, {"time": time, "event": event}

    return Source(generator, sizes)


def each_study(function, scores, time, event, **options):
    """Each study has an outcome of its own, so they make no batch."""
    results = [
        vars(function(rankroc.Survival(*outcome, horizon=HORIZON), *x, **options))
        for *outcome, x in zip(time, event, zip(*scores, strict=True), strict=True)
    ]
    keys = {"low", "high", "pvalue", "noninferiority_pvalue"} & results[0].keys()
    return SimpleNamespace(**{key: np.array([one[key] for one in results], float) for key in keys})


def one_auc(rng, population, auc, *follow_up):
    def analyse(method, _, x, **outcomes):
        interval = each_study(rankroc.auc_interval, [x], method=method, **outcomes)
        if auc != 0.5:
            return limits(interval)
        return limits(interval, each_study(rankroc.auc_test, [x], method=method, **outcomes).pvalue)

    analyses = [partial(analyse, method) for method in METHODS]
    return Plan(followed([population.marker(auc)], *follow_up), analyses, population.true_auc(auc))


def paired(rng, first, second, a, b, _, *follow_up):
    def compare(swap, _, *x, **options):
        return each_study(rankroc.auc_difference, x[:: -1 if swap else 1], **options)

    source = followed([first.marker(a), second.marker(b)], *follow_up)
    return differences(source, first, second, a, b, compare)


def at_threshold(rng, population, auc, measure, *follow_up):
    source = followed([population.marker(auc)], *follow_up)
    curve = population.curve(auc, source.sizes[0] / sum(source.sizes))
    point = curve.at(specificity=0.8, interpolate=False)
    if not np.isfinite(point.threshold):
        return None
    statistic = rankroc.AtThreshold(point.threshold, measure)

    def estimated(_, x, **outcomes):
        return limits(each_study(rankroc.auc_interval, [x], statistic=statistic, **outcomes))

    def without_the_censored(case, x, time, event):
        known = (event > 0) | (time > HORIZON)
        options = {"sample_weight": known, "weight_type": "frequency", "axis": -1}
        return limits(rankroc.auc_interval(case, x, statistic=statistic, **options))

    return Plan(source, [estimated, without_the_censored], getattr(point, measure))


MEASURES = ["sensitivity", "specificity", "ppv", "npv", "youden"]
STUDIES = [
    Study(
        "Censoring: one AUC",
        "Wald",
        lambda g: some_of(g, 60, g.populations, [0.5, *g.aucs], *FOLLOW_UP[g.seed]),
        one_auc,
        1500,
        hardest=[((WIDE, 0.95, (20, 60), 0.8, -0.7, True), 1500)],
    ),
    Study(
        "Censoring: paired difference",
        "Wald",
        lambda g: pair_settings(g, 60, *FOLLOW_UP[g.seed]),
        paired,
        1500,
        hardest=[((WIDE, WIDE, 0.98, 0.9, None, (20, 60), 0.8, -0.7, False), 1500)],
    ),
    Study(
        "Censoring: measures at a threshold",
        "Without the censored",
        lambda g: some_of(g, 40, g.populations, g.aucs, MEASURES, *FOLLOW_UP[g.seed]),
        at_threshold,
        600,
    ),
]
