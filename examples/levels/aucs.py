"""One AUC, differences of two, and many at once, on independent subjects."""

from itertools import product

import numpy as np

import rankroc
from levels.populations import Population, correlated, labels, some_of
from levels.study import Rates, Study, gathered, rates, size

WIDE, NARROW = Population("normal", 3), Population("normal", 1 / 3)
CORRELATIONS = [0.1, 0.5, 0.85]


def one_auc(rng, runs, population, auc, sizes):
    y = labels(*sizes)
    x = population.scores(rng.standard_normal((runs, len(y))), y, auc)
    return single(y, x, population.true_auc(auc), auc == 0.5, "mann-whitney")


def single(y, x, truth, is_null, textbook_test, **design):
    for method, test in ((None, None), ("delong", textbook_test)):
        result = rankroc.auc_interval(y, x, method=method, axis=-1, **design)
        pvalues = rankroc.auc_test(y, x, method=test, axis=-1, **design).pvalue if is_null else None
        yield rates(result.low, result.high, truth, pvalues)


def pair_settings(grid, count=240, *more):
    """Half have equal AUCs. The two markers' populations are drawn apart."""
    choices = grid.populations, grid.populations, grid.aucs, grid.aucs, grid.sizes, *more
    return [
        (first, second, a, b if k % 2 else a, *rest)
        for k, (first, second, a, b, *rest) in enumerate(some_of(grid, count, *choices))
    ]


def differences(compare, first, second, a, b):
    """With unequal AUCs, the test is that of non-inferiority at the true difference."""
    truth = first.true_auc(a) - second.true_auc(b)
    margin = None if a == b else abs(truth)
    for method in (None, "delong"):
        low, high, pvalue = compare(method, margin, truth > 0 and a != b)
        yield rates(low, high, -margin if margin else truth, pvalue)


def batch(y, x, other, y_other=None, **design):
    """Compare arrays. With a margin the worse marker comes first."""

    def compare(method, margin, swap):
        sides = [(y, x), (y_other, other)][:: -1 if swap else 1]
        own = {} if y_other is None else {"y_true_b": sides[1][0]}
        result = rankroc.auc_difference(
            y if y_other is None else sides[0][0], sides[0][1], sides[1][1],
            method=method, margin=margin, axis=-1, **own, **design,
        )  # fmt: skip
        return result.low, result.high, result.noninferiority_pvalue if margin else result.pvalue

    return compare


def paired(rng, runs, first, second, a, b, sizes, correlation):
    y = labels(*sizes)
    noise = correlated(rng, 2, (runs, len(y)), correlation)
    compare = batch(y, first.scores(noise[0], y, a), second.scores(noise[1], y, b))
    return differences(compare, first, second, a, b)


def unpaired(rng, runs, first, second, a, b, sizes, sizes_b):
    y, y_b = labels(*sizes), labels(*sizes_b)
    x = first.scores(rng.standard_normal((runs, len(y))), y, a)
    other = second.scores(rng.standard_normal((runs, len(y_b))), y_b, b)
    return differences(batch(y, x, other, y_b), first, second, a, b)


def partly_paired(rng, runs, first, second, a, b, sizes, correlation):
    """Each marker has the given sizes, and they share half of each class."""
    m, n = sizes
    y, ids = labels(m, n), np.arange(m + n)
    ids_b = np.where(ids % 2, ids, ids + m + n)
    noise = correlated(rng, 2, (runs, m + n), correlation)
    noise[1][:, ::2] = rng.standard_normal(noise[1][:, ::2].shape)
    curves = [
        (rankroc.roc(y, x, ids=ids), rankroc.roc(y, other, ids=ids_b))
        for x, other in zip(
            first.scores(noise[0], y, a), second.scores(noise[1], y, b), strict=True
        )
    ]

    def compare(method, margin, swap):
        options = {"method": method, "margin": margin}
        results = [rankroc.compare(*pair[:: -1 if swap else 1], **options) for pair in curves]
        return gathered(results, "low", "high", "noninferiority_pvalue" if margin else "pvalue")

    return differences(compare, first, second, a, b)


def many(rng, runs, first, second, auc, sizes, count, correlation):
    """The joint test, and the first marker against the mean of the rest. None is unpaired."""
    y = labels(*sizes)
    noise = correlated(rng, count, (runs, len(y)), correlation or 0)
    populations = [second if k % 2 else first for k in range(count)]
    x = np.array([one.scores(own, y, auc) for one, own in zip(populations, noise, strict=True)])
    weights = np.append(1, np.full(count - 1, -1 / (count - 1)))
    curves = [[rankroc.roc(y, marker) for marker in study] for study in x.swapaxes(0, 1)]
    for method in (None, "delong"):
        results = [
            rankroc.compare_all(some, paired=bool(correlation), method=method) for some in curves
        ]
        low, high, pvalues = gathered(
            [one.contrast(weights) for one in results], "low", "high", "pvalue"
        )
        joint = size([one.joint.pvalue for one in results])
        yield rates(low, high, 0)._replace(size=max(joint, size(pvalues)))


def multiclass(rng, runs, population, auc, sizes, scheme):
    """Each class's column has the given AUC against every other class."""
    classes = np.repeat(range(len(sizes)), sizes)
    own = classes[:, None] == np.arange(len(sizes))
    x = population.scores(rng.standard_normal((runs, *own.shape)), own, auc)
    for method in (None, "delong"):
        results = [rankroc.multiclass_auc(classes, one, scheme=scheme, method=method) for one in x]
        yield rates(*gathered(results, "low", "high"), population.true_auc(auc))


def multiclass_settings(grid):
    sizes = [(m, n, min(m, n)) for m, n in grid.sizes] + [(m, n, *[40] * 3) for m, n in grid.sizes]
    return some_of(grid, 50, grid.populations, grid.aucs, sizes, ["ovo", "ovr"])


def power_at_100(rng, runs, population, a, b, correlation):
    """The power of the default paired test and of DeLong's, as if they were sizes."""
    y = labels(100, 100)
    noise = correlated(rng, 2, (runs, 200), correlation)
    compare = batch(y, population.scores(noise[0], y, a), population.scores(noise[1], y, b))
    return [Rates(size=size(compare(method, None, False)[2])) for method in (None, "delong")]


def width_over_logit(rng, runs, population, auc, sizes):
    y = labels(*sizes)
    x = population.scores(rng.standard_normal((runs, len(y))), y, auc)
    results = (rankroc.auc_interval(y, x, method=method, axis=-1) for method in (None, "logit"))
    return [rates(result.low, result.high, population.true_auc(auc)) for result in results]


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
