"""`rankroc.sklearn`'s intervals and comparisons under repeated K-fold and random splits."""

import warnings
from functools import partial

import numpy as np
from scipy import stats

import rankroc
from levels.designs import interval_and_test, mean_true_auc, nearest_centroid
from levels.populations import some_of
from levels.sources import labels
from levels.study import Plan, Study
from rankroc._design.design import Folds

# For each grid, ("repeated", folds, repeats) or ("shuffled", splits, the share tested).
SPLITTERS = {
    1: [("repeated", 5, 2), ("repeated", 5, 10), ("repeated", 2, 5), ("shuffled", 15, 0.2)],
    2: [("repeated", 10, 3), ("repeated", 3, 10), ("shuffled", 10, 0.3), ("shuffled", 40, 0.15)],
}


def splits_of(rng, y, kind, count, amount):
    """Training and test rows, stratified as by scikit-learn's splitters, and their description."""

    def shuffled_classes():
        return [rng.permutation(np.flatnonzero(y == label)) for label in (True, False)]

    if kind == "repeated":
        orders = [np.concatenate(shuffled_classes()) for _ in range(amount)]
        tests = [order[k::count] for order in orders for k in range(count)]
    else:
        tests = [
            np.concatenate([rows[: round(amount * len(rows))] for rows in shuffled_classes()])
            for _ in range(count)
        ]
    splits = [(np.setdiff1d(range(len(y)), test), test) for test in tests]
    of_row = np.repeat(np.arange(len(tests), dtype=np.uint32), list(map(len, tests)))
    share = len(of_row) / len(tests) / len(y)
    repeats = len(of_row) / len(np.unique(np.concatenate(tests)))
    return splits, Folds(of_row, len(tests), share / (1 - share), repeats)


def across_splits(folds, y, *scores):
    """Student's t, as if the splits' AUCs were independent."""
    tests = [folds.of_row == k for k in range(folds.n_folds)]
    first, second = (
        np.array([rankroc.auc(y[test], x[:, test], axis=-1) for test in tests]) for x in scores
    )
    mean, half_width = first.mean(axis=0), stats.t.ppf(0.975, len(tests) - 1) * stats.sem(first)
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # Splits that agree.
        pvalue = stats.ttest_rel(first, second).pvalue
    return {"low": mean - half_width, "high": mean + half_width, "pvalue": pvalue}


def under_splitter(rng, distance, sizes, features, splitter):
    """The interval aims at the mean true AUC of models fitted to training sets of this size."""
    y = labels(*sizes)
    splits, folds = splits_of(rng, y, *splitter)
    trained = [(y[train].sum(), (~y[train]).sum()) for train, _ in splits]
    return Plan(
        nearest_centroid(distance, sizes, features, splits),
        [partial(interval_and_test, folds=folds), partial(across_splits, folds)],
        np.mean([mean_true_auc(distance, features, *each) for each in trained]),
    )


def settings(grid):
    sizes = [(m, n) for m, n in grid.sizes if m + n < 300]
    features = {1: [3, 30], 2: [2, 8, 40]}[grid.seed]
    return some_of(grid, 50, [0, 0, 0.5, 1.2, 2, 3], sizes, features, SPLITTERS[grid.seed])


STUDIES = [
    Study(
        "Repeated and random splits",
        "t across splits",
        settings,
        under_splitter,
        2000,
        hardest=(((1.2, (25, 25), 3, ("repeated", 5, 10)), 1500),),
    )
]
