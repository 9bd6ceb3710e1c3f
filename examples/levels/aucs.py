"""One AUC, differences of two, and many at once, on independent subjects."""

from functools import partial
from itertools import product

import numpy as np

import rankroc
from levels.populations import Population, some_of
from levels.sources import Source, independent, two_samples
from levels.study import Plan, Study, limits
from rankroc.studies import Binormal

WIDE, NARROW = Population("normal", 3), Population("normal", 1 / 3)
CORRELATIONS = [0.1, 0.5, 0.85]
METHODS = None, "delong"


def one_auc(rng, population, auc, sizes):
    return single(independent([population.marker(auc)], sizes), population, auc, "mann-whitney")


def single(source, population, auc, textbook_test):
    def analyse(method, test, y, x, **design):
        interval = rankroc.auc_interval(y, x, method=method, axis=-1, **design)
        if auc != 0.5:
            return interval
        return limits(interval, rankroc.auc_test(y, x, method=test, axis=-1, **design).pvalue)

    analyses = partial(analyse, None, None), partial(analyse, "delong", textbook_test)
    return Plan(source, analyses, population.true_auc(auc))


def pair_settings(grid, count=240, *more):
    """Half have equal AUCs. The two markers' populations are drawn apart."""
    choices = grid.populations, grid.populations, grid.aucs, grid.aucs, grid.sizes, *more
    return [
        (first, second, a, b if k % 2 else a, *rest)
        for k, (first, second, a, b, *rest) in enumerate(some_of(grid, count, *choices))
    ]


def compare_arrays(swap, y, x, other, y_true_b=None, **options):
    if swap:
        x, other = other, x
        y, y_true_b = (y, None) if y_true_b is None else (y_true_b, y)
    return rankroc.auc_difference(y, x, other, y_true_b=y_true_b, axis=-1, **options)


def differences(source, first, second, a, b, compare=compare_arrays):
    """With unequal AUCs, the worse comes first, and is tested as non-inferior at the true gap."""
    truth = first.true_auc(a) - second.true_auc(b)
    margin = None if a == b else abs(truth)

    def analyse(method, *data, **design):
        result = compare(truth > 0 and a != b, *data, method=method, margin=margin, **design)
        return limits(result, result.noninferiority_pvalue if margin else result.pvalue)

    analyses = [partial(analyse, method) for method in METHODS]
    return Plan(source, analyses, -margin if margin else truth)


def paired(rng, first, second, a, b, sizes, correlation):
    source = independent([first.marker(a), second.marker(b)], sizes, correlation)
    return differences(source, first, second, a, b)


def unpaired(rng, first, second, a, b, sizes, sizes_b):
    source = two_samples([first.marker(a), second.marker(b)], sizes, sizes_b)
    return differences(source, first, second, a, b)


def partly_paired(rng, first, second, a, b, sizes, correlation):
    """Each marker has the given sizes, and they share half of each class."""
    ids = np.arange(sum(sizes))
    ids_b = np.where(ids % 2, ids, ids + len(ids))
    shared = independent([first.marker(a), second.marker(b)], sizes, correlation).generator
    apart = independent([second.marker(b)], sizes).generator

    def generator(m, n, count, rng):
        y, x, other = shared(m, n, count, rng)
        return y, x, np.where(ids % 2, other, apart(m, n, count, rng)[1])

    def compare(swap, y, x, other, **options):
        pair = rankroc.roc(y, x, ids=ids), rankroc.roc(y, other, ids=ids_b)
        return rankroc.compare(*pair[:: -1 if swap else 1], **options)

    plan = differences(Source(generator, sizes), first, second, a, b, compare)
    return plan._replace(vectorized=False)


def many(rng, first, second, auc, sizes, count, correlation):
    """The first marker against the mean of the rest, and the joint test. None is unpaired."""
    markers = [(second if k % 2 else first).marker(auc) for k in range(count)]
    weights = np.append(1, np.full(count - 1, -1 / (count - 1)))

    def analyse(method, y, *scores):
        curves = [rankroc.roc(y, x) for x in scores]
        result = rankroc.compare_all(curves, paired=bool(correlation), method=method)
        return {"contrast": result.contrast(weights), "joint": {"pvalue": result.joint.pvalue}}

    analyses = [partial(analyse, method) for method in METHODS]
    return Plan(independent(markers, sizes, correlation or 0), analyses, 0, vectorized=False)


def multiclass(rng, population, auc, sizes, scheme):
    """Each class's column has the given AUC against every other class."""
    classes = np.repeat(range(len(sizes)), sizes)
    model = Binormal((0.5,) * len(sizes))

    def generator(m, n, count, rng):
        columns = enumerate(model.sample(m, n, count, rng=rng)[1])
        return classes, *(population.scores(noise, classes == k, auc) for k, noise in columns)

    def analyse(method, y, *columns):
        return limits(rankroc.multiclass_auc(y, np.stack(columns, 1), scheme=scheme, method=method))

    source = Source(generator, (sizes[0], sum(sizes[1:])))
    analyses = [partial(analyse, method) for method in METHODS]
    return Plan(source, analyses, population.true_auc(auc), vectorized=False)


def multiclass_settings(grid):
    sizes = [(m, n, min(m, n)) for m, n in grid.sizes] + [(m, n, *[40] * 3) for m, n in grid.sizes]
    return some_of(grid, 50, grid.populations, grid.aucs, sizes, ["ovo", "ovr"])


def power_at_100(rng, population, a, b, correlation):
    """The power of the default paired test and of DeLong's, as if they were sizes."""
    source = independent([population.marker(a), population.marker(b)], (100, 100), correlation)
    return Plan(source, [partial(rankroc.auc_difference, method=method) for method in METHODS])


def width_over_logit(rng, population, auc, sizes):
    analyses = [partial(rankroc.auc_interval, method=method) for method in (None, "logit")]
    return Plan(independent([population.marker(auc)], sizes), analyses)


WIDTH = Study(
    "Width",
    "logit",
    lambda g: list(product(g.populations, g.aucs, g.sizes)),
    width_over_logit,
    1000,
)
POWER = Study(
    "Power",
    "DeLong",
    lambda grid: [
        (population, *aucs, correlation)
        for population, aucs, correlation in product(
            grid.populations, [(0.7, 0.61), (0.83, 0.77), (0.92, 0.87), (0.97, 0.94)], [0.3, 0.7]
        )
    ],
    power_at_100,
    4000,
)
STUDIES = [
    Study(
        "One AUC",
        "DeLong; Mann-Whitney",
        lambda grid: list(product(grid.populations, grid.aucs, grid.sizes)),
        one_auc,
        5000,
        hardest=[
            ((Population("normal", 2, 5), 0.95, (10, 200)), 5000),
            ((WIDE, 0.5, (10, 200)), 5000),
        ],
    ),
    Study(
        "Paired difference",
        "DeLong",
        lambda g: pair_settings(g, 240, CORRELATIONS),
        paired,
        5000,
        hardest=[
            ((WIDE, NARROW, 0.95, 0.95, (10, 150), 0.85), 4000),
            ((WIDE, WIDE, 0.98, 0.93, (10, 100), 0.5), 4000),
        ],
    ),
    Study(
        "Unpaired difference",
        "DeLong",
        lambda g: pair_settings(g, 160, g.sizes),
        unpaired,
        5000,
        hardest=[((WIDE, WIDE, 0.95, 0.95, (10, 100), (200, 200)), 4000)],
    ),
    Study(
        "Partly paired difference",
        "DeLong",
        lambda g: pair_settings(g, 30, CORRELATIONS),
        partly_paired,
        1000,
        hardest=[((WIDE, NARROW, 0.95, 0.95, (10, 100), 0.5), 400)],
    ),
    Study(
        "Joint test and contrast",
        "DeLong",
        lambda g: some_of(
            g, 30, g.populations, g.populations, g.aucs, g.sizes, [3, 6], [None, 0.2, 0.8]
        ),
        many,
        1000,
        hardest=[((WIDE, NARROW, 0.75, (10, 100), 6, 0.5), 300)],
    ),
    Study(
        "Multiclass AUC",
        "DeLong",
        multiclass_settings,
        multiclass,
        1000,
        hardest=[((WIDE, 0.98, (10, 40, 150), "ovo"), 600)],
    ),
]
