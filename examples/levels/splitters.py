"""`rankroc.sklearn`'s intervals and comparisons under repeated K-fold and random splits."""

import warnings

import numpy as np
from scipy import stats
from scipy.special import ndtr
from sklearn.model_selection import RepeatedStratifiedKFold, StratifiedShuffleSplit

import rankroc
from levels.populations import labels, some_of
from levels.study import Study, rates
from rankroc.sklearn._cross_validation import folds_of

# For each grid, ("repeated", folds, repeats) or ("shuffled", splits, the share tested).
SPLITTERS = {
    1: [("repeated", 5, 2), ("repeated", 5, 10), ("repeated", 2, 5), ("shuffled", 15, 0.2)],
    2: [("repeated", 10, 3), ("repeated", 3, 10), ("shuffled", 10, 0.3), ("shuffled", 40, 0.15)],
}


def splits_of(y, kind, count, amount):
    if kind == "repeated":
        splitter = RepeatedStratifiedKFold(n_splits=count, n_repeats=amount, random_state=0)
    else:
        splitter = StratifiedShuffleSplit(count, test_size=amount, random_state=0)
    return list(splitter.split(y, y))


def nearest_centroid(x, y, splits):
    """Each study's test scores, split after split, and the direction fitted in each split."""
    signs = np.zeros((len(splits), len(y)))
    for own, (train, _) in zip(signs, splits, strict=True):
        own[train] = np.where(y[train], 1 / y[train].sum(), -1 / (~y[train]).sum())
    directions = signs @ x
    every_score = directions @ x.swapaxes(1, 2)
    return np.hstack([every_score[:, k, test] for k, (_, test) in enumerate(splits)]), directions


def under_splitter(rng, runs, distance, sizes, features, splitter):
    """Two models with equally good features of their own, fitted to all studies at once.

    The interval aims at the mean true AUC of models fitted to training sets of this size. The
    textbook method takes the splits' AUCs for independent.
    """
    y, shift = labels(*sizes), distance / np.sqrt(features)
    splits = splits_of(y, *splitter)
    (a, directions), (b, _) = (
        nearest_centroid(
            rng.standard_normal((runs, len(y), features)) + y[:, None] * shift, y, splits
        )
        for _ in range(2)
    )
    lead = directions.sum(axis=-1) * shift / np.linalg.norm(directions, axis=-1)
    truth, folds = ndtr(lead / np.sqrt(2)).mean(), folds_of(splits)
    tested = np.concatenate([y[test] for _, test in splits])
    area = rankroc.auc_interval(tested, a, axis=-1, folds=folds)
    pvalues = rankroc.auc_difference(tested, a, b, axis=-1, folds=folds).pvalue
    yield rates(area.low, area.high, truth, pvalues)
    first, second = (
        np.array(
            [
                rankroc.auc(tested[folds.of_row == k], x[:, folds.of_row == k], axis=-1)
                for k in range(len(splits))
            ]
        )
        for x in (a, b)
    )
    half_width = stats.t.ppf(0.975, len(splits) - 1) * stats.sem(first)
    mean = first.mean(axis=0)
    with warnings.catch_warnings(
        action="ignore", category=RuntimeWarning
    ):  # Splits that all agree.
        pvalues = stats.ttest_rel(first, second).pvalue
    yield rates(mean - half_width, mean + half_width, truth, pvalues)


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
