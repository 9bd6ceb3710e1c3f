"""The pooled AUC of groups, the test of their heterogeneity, and averages over many labels."""

from functools import partial

import numpy as np
from scipy import stats

import rankroc
from levels.populations import Population, some_of
from levels.sources import Source
from levels.study import Plan, Study, limits

# How many groups there are, their mean size, and the share of positives. The groups of the later
# ones often have one class or one positive.
LAYOUTS = [(2, 60, 0.4), (3, 300, 0.1), (8, 40, 0.3), (20, 12, 0.2), (60, 20, 0.1), (500, 5, 0.25)]
DESIGNS = ["rows", "rows", "weights", "nested clusters", "crossing clusters"]
# The positives of each label, among 200 subjects.
LABEL_SIZES = [(80, 2), (60, 40, 30, 1), (5,) * 12, (1, 2, 3, 1) * 8, (90, 40, 20, 10, 5, 2, 1, 1)]
WIDE, NARROW = Population("normal", 3), Population("normal", 1 / 3)


def textbook_pooled(result, weights):
    """Wald's interval and Cochran's Q, from the groups that have DeLong's variance."""
    known = result.standard_error > 0
    auc, variance = np.nan_to_num(result.auc), np.where(known, result.standard_error**2, np.inf)
    m, n = result.n_positives, result.n_negatives
    shares = {"pairs": m * n, "rows": m + n, "equal": 1}[weights] * np.isfinite(result.auc)
    shares = shares / shares.sum(axis=-1, keepdims=True)
    mean = (shares * auc).sum(axis=-1)
    half_width = 1.96 * np.sqrt((shares**2 * np.where(known, variance, 0)).sum(axis=-1))
    with np.errstate(invalid="ignore"):
        centre = (auc / variance).sum(axis=-1) / (1 / variance).sum(axis=-1)
    q = ((auc - centre[..., None]) ** 2 / variance).sum(axis=-1)
    pvalue = stats.chi2.sf(q, known.sum(axis=-1) - 1)
    return {"low": mean - half_width, "high": mean + half_width, "pvalue": pvalue}


def pooled(rng, first, second, auc, layout, design, weights):
    """All groups have one true AUC, from two populations that take turns."""
    count, size, prevalence = layout
    sizes = 1 + rng.poisson(size * rng.lognormal(-0.125, 0.5, count))
    group = np.repeat(range(count), sizes)
    y = rng.random(len(group)) < prevalence
    if abs(first.true_auc(auc) - second.true_auc(auc)) > 1e-4:
        second = first  # Ratings cannot reach every AUC.
    cluster = {
        "nested clusters": np.arange(len(y)) // 3 + group * len(y),
        "crossing clusters": rng.integers(max(size, 40), size=len(y)),
    }.get(design)
    # One class's rows in a cluster share a random effect.
    effect = np.unique(y if cluster is None else 2 * cluster + y, return_inverse=True)[1]

    def generator(m, n, studies, rng):
        noise = rng.normal(size=(studies, len(y)))
        if cluster is not None:
            noise = (noise + rng.normal(size=(studies, effect.max() + 1))[:, effect]) / np.sqrt(2)
        scores = np.where(group % 2, first.scores(noise, y, auc), second.scores(noise, y, auc))
        return y, scores

    options = {"cluster": cluster, "intervals": True}
    if design == "weights":
        options |= {"sample_weight": rng.lognormal(0, 0.8, len(y)), "weight_type": "sampling"}

    kind = "random" if weights == "rows" and count >= 20 else "fixed"  # A recommender's users.

    def analyse(by_default, y, scores):
        result = rankroc.auc_by_group(y, scores, group, **options)
        if by_default:
            return limits(result.pooled(weights, groups=kind), result.heterogeneity.pvalue)
        return textbook_pooled(result, weights)

    source = Source(generator, (int(y.sum()), int((~y).sum())))
    return Plan(source, [partial(analyse, own) for own in (True, False)], first.true_auc(auc))


def pooled_settings(grid):
    choices = grid.populations, grid.populations, grid.aucs, LAYOUTS, DESIGNS
    return some_of(grid, 60, *choices, ["pairs", "rows", "equal"])


def many_labels(rng, population, common, rare, sizes, correlation, average):
    """Labels of under 10 positives have an AUC of their own. A subject's scores are correlated."""
    rows, rare = 200, common if average == "micro" else rare
    order = np.argsort(
        correlation * rng.normal(size=rows) + 0.3 * rng.normal(size=(len(sizes), rows))
    )
    y = np.argsort(order) < np.array(sizes)[:, None]
    aucs = [rare if size < 10 else common for size in sizes]

    def generator(m, n, studies, rng):
        # What a subject's cells share differs by class, so that it leaves the true AUCs alone.
        shared = rng.normal(size=(2, studies, rows))
        noise = np.sqrt(correlation) * np.where(y[:, None], *shared)
        noise += np.sqrt(1 - correlation) * rng.normal(size=noise.shape)
        return y[0], *map(population.scores, noise, y, aucs)

    def by_default(_, *columns):
        return limits(rankroc.multilabel_auc(y.T, np.stack(columns, 1), average=average))

    def as_if_independent(_, *columns):
        if average == "micro":
            return limits(rankroc.auc_interval(y.ravel(), np.ravel(columns), method="delong"))
        each = rankroc.auc_interval(y, np.array(columns), method="delong", axis=-1)
        shares = np.array(sizes if average == "weighted" else [1] * len(sizes), float)
        shares /= shares.sum()
        mean, error = shares @ each.estimate, np.nansum((shares * each.standard_error) ** 2) ** 0.5
        return {"low": mean - 1.96 * error, "high": mean + 1.96 * error}

    weights = sizes if average == "weighted" else None
    truth = np.average([population.true_auc(auc) for auc in aucs], weights=weights)
    source = Source(generator, (sizes[0], rows - sizes[0]))
    return Plan(source, [by_default, as_if_independent], truth, vectorized=False)


def label_settings(grid):
    choices = grid.populations, grid.aucs, grid.aucs, LABEL_SIZES, [0, 0.8]
    return some_of(grid, 50, *choices, ["macro", "macro", "weighted", "micro"])


STUDIES = [
    Study(
        "Pooled AUC and heterogeneity of groups",
        "Wald and Cochran's Q",
        pooled_settings,
        pooled,
        1000,
        hardest=[
            ((WIDE, NARROW, 0.75, (500, 5, 0.25), "weights", "rows"), 200),
            ((WIDE, NARROW, 0.9, (8, 40, 0.3), "crossing clusters", "equal"), 100),
        ],
    ),
    Study(
        "Multilabel AUC",
        "DeLong, independent labels",
        label_settings,
        many_labels,
        600,
        hardest=[((WIDE, 0.9, 0.5, (60, 40, 30, 1), 0.8, "macro"), 150)],
    ),
]
