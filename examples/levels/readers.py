"""Reader studies of every layout, from the model of Roe and Metz (Acad Radiol 1997; 4: 298-303)."""

from functools import partial
from itertools import cycle

import numpy as np
from scipy.special import ndtri

import rankroc
from levels.populations import some_of
from levels.sources import Source, labels
from levels.study import Plan, Study

# The shares of a rating's variance within a class: case, treatment by case, reader by case, rest.
HIGH, LOW = (0.3, 0.3, 0.2, 0.2), (0.1, 0.1, 0.2, 0.6)
# For each grid: the readers, the cases of each class, the treatments' AUCs, and the shares with
# the variance of a reader's effect. A reader under a treatment has another of that variance.
GRIDS = {
    1: (
        [3, 5, 10],
        [(20, 20), (20, 100), (100, 100)],
        [(0.96, 0.96), (0.75, 0.75), (0.96, 0.88)],
        [(HIGH, 0.0055), (LOW, 0.056)],
    ),
    2: (
        [3, 4, 6, 10],
        [(20, 25), (80, 20), (50, 50), (100, 90)],
        [(0.702, 0.702), (0.855, 0.855), (0.96, 0.96), (0.85, 0.95), (0.8, 0.8, 0.96), (0.9,) * 3],
        [(HIGH, 0.011), (HIGH, 0.056), (LOW, 0.0055), (LOW, 0.03)],
    ),
}
# Which readings each layout keeps, from the treatment, reader and case, and two counts.
LAYOUTS = {
    "factorial": lambda i, j, k, treatments, readers: i >= 0,
    "fixed readers": lambda i, j, k, treatments, readers: i >= 0,
    "split-plot": lambda i, j, k, treatments, readers: j % 2 == k % 2,
    "cases in treatments": lambda i, j, k, treatments, readers: k % treatments == i,
    "cases in readers": lambda i, j, k, treatments, readers: k % readers == j,
    "readers in treatments": lambda i, j, k, treatments, readers: i >= 0,
    "missing readings": lambda i, j, k, treatments, readers: (3 * i + 5 * j + k) % 11 > 0,
    "single treatment": lambda i, j, k, treatments, readers: i == treatments - 1,
    "algorithm": lambda i, j, k, treatments, readers: (i > 0) | (j == 0),
}


def ratings(rng, count, y, aucs, n_readers, shares, reader_variance, layout):
    """Return (studies, treatments, readers, cases). An algorithm is treatment 0."""
    i, j, k = len(aucs), n_readers, len(y)
    own = i if layout == "readers in treatments" else 1
    noise = sum(
        np.sqrt(share) * rng.standard_normal((count, *shape))
        for share, shape in zip(shares, [(1, 1, k), (i, 1, k), (own, j, k), (i, j, k)], strict=True)
    )
    # Each class has its own effects, and only their difference moves an AUC.
    variance = np.full((i, 1, 1), 2.0 * reader_variance * (layout != "fixed readers"))
    variance[0] *= layout != "algorithm"
    skill = rng.standard_normal((count, own, j, 1)) + rng.standard_normal((count, i, j, 1))
    distance = ndtri(aucs)[:, None, None] * np.sqrt(2 + 2 * variance)
    return noise + y * (distance + np.sqrt(variance) * skill)


def analysis(_, rating, *, truth, aucs, **options):
    """The last treatment's interval, the first pair's, and the tests whose nulls are true."""
    result = rankroc.multireader(truth, rating, **options)
    each, pairs, answers = result.treatments, result.differences, {}
    if len(pairs):
        answers["pair"] = {"low": pairs.low[0], "high": pairs.high[0]}
        if aucs[0] == aucs[1]:
            answers["pair"]["pvalue"] = pairs.pvalue[0]
        if len(pairs) > 1 and len(set(aucs)) == 1:
            answers["all"] = {"pvalue": result.pvalue}
    return answers | {"mean": {"low": each.low[-1], "high": each.high[-1]}}


def plan(_, layout, n_readers, sizes, aucs, noise):
    """Each reader has about `sizes` cases under a treatment."""
    sets = {"split-plot": 2, "cases in treatments": len(aucs), "cases in readers": n_readers}
    y = labels(*(size * sets.get(layout, 1) for size in sizes))
    i, j, k = np.indices((len(aucs), n_readers, len(y))).reshape(3, -1)
    kept = LAYOUTS[layout](i, j, k, len(aucs), n_readers)
    i, j, k = i[kept], j[kept], k[kept]
    options = {"treatment": i, "reader": j, "case": k} | {
        "fixed readers": {"readers": "fixed"},
        "readers in treatments": {"reader": i * n_readers + j},
        "algorithm": {"reader": np.where(i == 0, -1, j), "algorithm": -1},
    }.get(layout, {})

    def generator(_m, _n, count, rng):
        return y[k], ratings(rng, count, y, aucs, n_readers, *noise, layout)[:, i, j, k]

    analyses = [
        partial(analysis, truth=y[k], aucs=aucs, method=method, **options)
        for method in (None, "obuchowski-rockette")
    ]
    truth = {"mean": aucs[-1]}
    if layout != "single treatment":
        truth["pair"] = aucs[0] - aucs[1]
    source = Source(generator, (int(y[k].sum()), int((~y[k]).sum())))
    return Plan(source, analyses, truth, vectorized=False)


def settings(grid):
    chosen = some_of(grid, 6 * len(LAYOUTS), *GRIDS[grid.seed])
    return [(layout, *setting) for layout, setting in zip(cycle(LAYOUTS), chosen)]


HARDEST = [
    (("single treatment", 5, (20, 20), (0.96, 0.96), (HIGH, 0.0055)), 400),
    (("algorithm", 10, (20, 20), (0.96, 0.96), (LOW, 0.056)), 500),
]
STUDIES = [Study("Reader studies", "Obuchowski-Rockette", settings, plan, 1000, HARDEST)]
