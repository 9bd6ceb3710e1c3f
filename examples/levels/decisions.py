"""The Brier score and the net benefit. Each subject is positive by chance, so prevalence varies."""

from functools import cache, partial
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit, ndtri

import rankroc
from levels.designs import CLUSTERS
from levels.measures import BOOTSTRAP, EQUAL, PREVALENCE, RESAMPLES, source_for
from levels.populations import Population, some_of
from levels.sources import Source, independent, noise_model, scored, smaller_class, usable
from levels.study import Plan, Study, limits

# For each grid: what a model's log odds are multiplied by, and what is added to them.
FAULTS = {1: [(1, 0), (2, 0), (1, 0.7), (0, 0)], 2: [(1, 0), (1.6, -0.5), (0.5, 0.4), (0.1, 0)]}
# The odds of a threshold, over those of the prevalence.
THRESHOLDS = {1: [0.2, 1, 4], 2: [0.1, 0.6, 2, 9]}
CORRELATIONS = {1: [0.3, 0.95], 2: [0.1, 0.7, 0.99]}
# The first two grids both shaped the correction of a difference of Brier scores. This one did not.
THIRD = 3
FAULTS[THIRD] = [(1, 0), (2.5, 0.3), (1.3, -0.9), (0.7, 0.6), (0.25, -0.2)]
CORRELATIONS[THIRD] = [0.2, 0.6, 0.9, 0.98]
THIRD_SIZES = [(10, 15), (10, 700), (14, 90), (28, 40), (50, 300), (160, 11), (100, 140)]
THIRD_AUCS = [0.55, 0.7, 0.8, 0.88, 0.96]
CLUSTER_CHOICES = CLUSTERS | {THIRD: ([9, 13, 30], [5, 10, 24], [0.2, 0.7])}
WEIGHT_SPREADS = {1: (0.5, 1), 2: (0.4, 0.8), THIRD: (0.6, 0.9)}


class Model(NamedTuple):
    """Risks from a population's scores. With no fault they are right if the scores are binormal."""

    population: Population
    auc: float
    fault: tuple[float, float]

    def risks(self, noise, y, share):
        (centre, spread), (slope, shift) = self._scale(), self.fault
        scores = (self.population.scores(noise, y, self.auc) - centre) / spread
        return expit(logit(share) + shift + slope * max(2**0.5 * ndtri(self.auc), 0.2) * scores)

    @cache  # noqa: B019
    def _scale(self):
        y, noise = self.population.everyone()
        by_class = self.population.scores(noise, y, self.auc).reshape(2, -1)
        return by_class.mean(), by_class.var(axis=1).mean() ** 0.5

    def true_value(self, statistic, share):
        y, noise = self.population.everyone()
        negatives, positives = (self.risks(noise, y, share)[y == k] for k in (0, 1))
        if isinstance(statistic, rankroc.BrierScore):
            return share * np.mean((1 - positives) ** 2) + (1 - share) * np.mean(negatives**2)
        cut, share = statistic.threshold, statistic.prevalence or share
        false = (1 - share) * np.mean(negatives >= cut)
        return share * np.mean(positives >= cut) - false * cut / (1 - cut)


def statistic_for(measure, share):
    """None is the Brier score. A net benefit has its threshold, and any given prevalence."""
    if measure is None:
        return rankroc.BrierScore()
    return rankroc.NetBenefit(expit(logit(share) + np.log(measure[0])), prevalence=measure[1])


def in_clusters(rng, markers, share, count, median, within):
    """Each cluster has a prevalence and a random effect of its own, anew in each study."""
    sizes = np.ceil(rng.lognormal(np.log(median), 0.7, count)).astype(int)
    cluster, model = np.repeat(range(count), sizes), noise_model(markers, 0.5)

    def draw(studies, rng):
        chances = rng.beta(5 * share, 5 * (1 - share), (studies, count))
        y = rng.random((studies, len(cluster))) < chances[:, cluster]
        own, shared = (model.sample(1, n - 1, studies, rng=rng)[1] for n in (len(cluster), count))
        noise = (1 - within) ** 0.5 * own + within**0.5 * shared[..., cluster]
        return smaller_class(y) >= 2, y, *scored(markers, noise, y)

    def generator(m, n, studies, rng):
        return *usable(partial(draw, rng=rng), studies), {"cluster": cluster}

    positives = round(share * len(cluster))
    return Source(generator, (positives, len(cluster) - positives)) if positives >= 10 else None


def with_weights(source, spread):
    def generator(m, n, studies, rng):
        weights = rng.lognormal(0, spread, (studies, m + n))
        design = {"sample_weight": weights, "weight_type": "sampling"}
        return *source.generator(m, n, studies, rng), design

    return source._replace(generator=generator)


def plan(rng, models, sizes, measure, design):
    """The design is a correlation, None for separate samples, or clusters or weights."""
    share = 0.4 if isinstance(design, tuple) and design[0] == "clusters" else sizes[0] / sum(sizes)
    statistic = statistic_for(measure, share)
    sign = -1 if statistic.lower_is_better else 1
    models = sorted(models, key=lambda model: sign * model.true_value(statistic, share))
    truths = [model.true_value(statistic, share) for model in models]
    markers = [partial(model.risks, share=share) for model in models]
    if not isinstance(design, tuple):
        source = source_for(statistic, markers, sizes, design)
    elif design[0] == "clusters":
        source = in_clusters(rng, markers, share, *design[1:])
    else:
        source = with_weights(independent(markers, sizes, 0.5, random=True), design[1])
    if source is None:
        return None
    textbook = (
        {"method": "delong"}
        if measure is None
        else {"method": "bootstrap", "n_resamples": RESAMPLES}
    )
    methods = [{"statistic": statistic, "axis": -1} | method for method in ({}, textbook)]
    if len(models) == 1:
        return Plan(source, [partial(rankroc.auc_interval, **one) for one in methods], truths[0])
    truth = truths[0] - truths[1]
    margin = abs(truth) if abs(truth) > 1e-4 else None

    def analyse(options, *data, **design):
        """With unequal truths, the test is that the first and worse model is not inferior."""
        result = rankroc.auc_difference(*data, margin=margin, **options, **design)
        return limits(result, result.pvalue if truth == 0 else result.noninferiority_pvalue)

    return Plan(source, [partial(analyse, one) for one in methods], truth)


def joint(rng, models, sizes, measure, correlation):
    """Three equally good models: the test that all are equal, and one against the others' mean."""
    share = sizes[0] / sum(sizes)
    source = independent([partial(models[0].risks, share=share)] * 3, sizes, correlation, True)

    def analyse(method, y, *risks):
        options = {"statistic": statistic_for(measure, share), "method": method}
        result = rankroc.compare_all(list(risks), y_true=y, **options)
        return limits(result.contrast([1, -0.5, -0.5]), result.joint.pvalue)

    return Plan(source, [partial(analyse, method) for method in (None, "delong")], 0, False)


def avoided(rng, models, sizes, measure, correlation):
    """The interventions avoided, beside Wald's limits."""
    (model,), share = models, sizes[0] / sum(sizes)
    benefit = statistic_for(measure, share)
    cut, given = benefit.threshold, benefit.prevalence
    cost, prevalence = (1 - cut) / cut, given or share
    truth = (model.true_value(benefit, share) - prevalence) * cost + 1 - prevalence

    def default(y, risks):
        curve = rankroc.decision_curve(y, risks, thresholds=cut, prevalence=given, axis=-1)
        return {"low": curve.avoided_low[:, 0], "high": curve.avoided_high[:, 0]}

    def wald(y, risks):
        mirrored = rankroc.NetBenefit(1 - cut, prevalence=given and 1 - given)
        one = rankroc.auc_interval(y == 0, risks < cut, statistic=mirrored, axis=-1)
        half_width = ndtri(0.975) * one.standard_error
        return {"low": one.estimate - half_width, "high": one.estimate + half_width}

    source = source_for(benefit, [partial(model.risks, share=share)], sizes, correlation)
    return Plan(source, [default, wald], truth)


def settings(count, n_models, of_benefit, designs, grid):
    """A third of the pairs are of equally good models."""
    seed = grid.seed
    one = some_of(grid, 3 * count, grid.populations, grid.aucs, FAULTS[seed])
    models = [Model(*choices) for choices in one]
    groups = [(a, a if k % 3 == 0 else models[-k])[:n_models] for k, a in enumerate(models[:count])]
    measures = [None]
    if of_benefit:
        measures = [(x, p) for x in THRESHOLDS[seed] for p in (None, None, PREVALENCE[seed])]
    rest = some_of(grid, count, grid.sizes, measures, designs(grid))
    return [(group, *choices) for group, choices in zip(groups, rest, strict=True)]


def paired(grid):
    return CORRELATIONS[grid.seed]


def paired_or_not(grid):
    return [*paired(grid), None]


def other_designs(grid):
    clusters = [("clusters", *one) for one in some_of(grid, 6, *CLUSTER_CHOICES[grid.seed])]
    return clusters + [("weights", spread) for spread in WEIGHT_SPREADS[grid.seed]] * 2


def with_designs(count, of_benefit, grid):
    return [x for n in (1, 2) for x in settings(count, n, of_benefit, other_designs, grid)]


def on_third_grid(settings_of, grid):
    """Take the third grid for the second, with the same populations."""
    if grid.seed == 2:
        grid = grid._replace(aucs=THIRD_AUCS, sizes=THIRD_SIZES, seed=THIRD)
    return settings_of(grid)


SHARP, RIGHT = Model(EQUAL, 0.98, (2, 0)), Model(EQUAL, 0.98, (1, 0))
UNLIKE = (
    Model(Population("right-skewed", 1), 0.5, (1, 0)),
    Model(Population("heavy-tailed", 1, 7), 0.92, (0.1, 0)),
)
STUDIES = [
    Study(
        "Brier score",
        "Wald",
        partial(settings, 100, 1, False, paired),
        plan,
        2000,
        [(((RIGHT,), (10, 10), None, 0), 2000)],
    ),
    Study(
        "Brier score: difference",
        "Wald",
        partial(on_third_grid, partial(settings, 100, 2, False, paired_or_not)),
        plan,
        1000,
        [(((SHARP, RIGHT), (10, 10), None, 0.99), 2000), ((UNLIKE, (240, 12), None, 0.99), 2000)],
    ),
    Study(
        "Brier score: joint test and contrast",
        "Wald",
        partial(settings, 10, 1, False, paired),
        joint,
        400,
    ),
    Study(
        "Brier score: clusters and weights",
        "Wald",
        partial(on_third_grid, partial(with_designs, 20, False)),
        plan,
        1000,
    ),
    Study(
        "Net benefit",
        BOOTSTRAP,
        partial(settings, 60, 1, True, paired),
        plan,
        1000,
        [(((Model(EQUAL, 0.75, (1, 0)),), (10, 10), (9, None), 0), 2000)],
    ),
    Study(
        "Net benefit: difference",
        BOOTSTRAP,
        partial(settings, 60, 2, True, paired_or_not),
        plan,
        1000,
        [(((SHARP, RIGHT), (10, 10), (9, None), 0.95), 2000)],
    ),
    Study(
        "Net benefit: clusters and weights", BOOTSTRAP, partial(with_designs, 8, True), plan, 500
    ),
    Study(
        "Interventions avoided",
        "Wald",
        partial(settings, 30, 1, True, paired),
        avoided,
        1000,
        [(((Model(EQUAL, 0.75, (1, 0)),), (10, 10), (0.1, None), 0), 1000)],
    ),
]
