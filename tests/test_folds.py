"""Out-of-fold scores, against Nadeau and Bengio's formula written out."""

import pickle

import dask.array as da
import numpy as np
import pytest
from sklearn.metrics import average_precision_score, roc_auc_score

import rankroc as r
import reference

rng = np.random.default_rng(14)
ROWS, K = np.arange(150), 5
FOLDS = rng.permutation(ROWS % K)
Y = rng.random(150) < 0.4
A, B, C = SCORES = (rng.normal(size=(3, 150)) + rng.normal(size=150) + Y * [[2], [1], [0]]).round(1)
approx = pytest.approx


def by_fold(x, metric=roc_auc_score, y=Y, weights=None, folds=FOLDS):
    weights = np.ones(len(y)) if weights is None else weights
    rows = [folds == k for k in np.unique(folds)]
    return np.array([metric(y[own], x[own], sample_weight=weights[own]) for own in rows])


def variance(values):
    return values.var(ddof=1) * (1 / len(values) + 1 / (len(values) - 1))


def assert_moments(estimate, standard_error, values):
    assert (estimate, standard_error**2) == approx((values.mean(), variance(values)))


def test_one_auc():
    values, result = by_fold(A), r.auc_interval(Y, A, folds=FOLDS)
    assert_moments(result.estimate, result.standard_error, values)
    limits = reference.shrunken_wilson(
        values.mean(), variance(values), Y.sum(), (~Y).sum(), df=K - 1
    )
    assert (result.low, result.high) == approx(limits)
    assert (result.method, result.n_folds, result.n_positives) == ("nadeau-bengio", K, Y.sum())
    assert r.auc_test(Y, A, folds=FOLDS).df == K - 1
    assert str(result).endswith("5 folds)")


def test_keys_of_any_kind_and_scales_that_differ_between_folds():
    keys, expected = [f"fold {k}" for k in FOLDS], r.auc_interval(Y, A, folds=FOLDS)
    assert r.auc_interval(Y, A * (1 + FOLDS) + 9 * FOLDS, folds=keys).low == approx(expected.low)
    assert r.auc_interval(Y, -A, folds=keys, direction="lower").low == approx(expected.low)


def test_another_statistic_draws_nothing():
    result = r.auc_interval(Y, A, folds=FOLDS, statistic=r.AveragePrecision())
    assert_moments(result.estimate, result.standard_error, by_fold(A, average_precision_score))
    assert result.n_resamples is None


def test_a_paired_difference():
    result = r.auc_difference(Y, A, B, folds=FOLDS)
    assert_moments(result.difference, result.standard_error, by_fold(A) - by_fold(B))
    assert result.df == K - 1
    order = rng.permutation(150)
    shuffled = r.roc(Y[order], B[order], folds=FOLDS[order], ids=order)
    assert r.compare(r.roc(Y, A, folds=FOLDS, ids=ROWS), shuffled).pvalue == approx(result.pvalue)


def test_more_folds_give_at_most_five_degrees_of_freedom():
    folds = np.argsort(np.argsort(Y, kind="stable")) % 10
    result = r.auc_difference(Y, A, B, folds=folds)
    gaps = by_fold(A, folds=folds) - by_fold(B, folds=folds)
    assert_moments(result.difference, result.standard_error, gaps)
    assert result.df == 5


def test_two_separate_cross_validations():
    y, x, folds = Y[:90], B[:90], ROWS[:90] % 3
    result = r.auc_difference(Y, A, x, y_true_b=y, folds=FOLDS, folds_b=folds)
    a, b = by_fold(A), by_fold(x, y=y, folds=folds)
    expected = a.mean() - b.mean(), variance(a) + variance(b)
    assert (result.difference, result.standard_error**2) == approx(expected)


def test_many_classifiers():
    values = np.array([by_fold(x) for x in SCORES])
    result = r.compare_all(list(SCORES), y_true=Y, folds=FOLDS)
    assert result.auc == approx(values.mean(axis=1))
    assert result.covariance == approx(np.cov(values) * (1 / K + 1 / (K - 1)))
    contrast = result.contrast([0.5, 0.5, -1])
    assert_moments(contrast.estimate, contrast.standard_error, [0.5, 0.5, -1] @ values)


def test_a_batch_with_labels_of_its_own():
    labels = np.array([Y, ~Y, np.roll(Y, 1)])
    result = r.auc_interval(labels, SCORES, folds=FOLDS, axis=-1)
    for k, (y, x) in enumerate(zip(labels, SCORES, strict=True)):
        assert_moments(result.estimate[k], result.standard_error[k], by_fold(x, y=y))


@pytest.mark.parametrize("weight_type", ["frequency", "sampling"])
def test_weights(weight_type):
    weights = ROWS % 4
    result = r.auc_interval(Y, A, folds=FOLDS, sample_weight=weights, weight_type=weight_type)
    assert_moments(result.estimate, result.standard_error, by_fold(A, weights=weights))


def test_a_pair_uses_the_rows_that_are_complete_in_both():
    a, b = np.where(ROWS < 4, np.nan, A), np.where(ROWS > 144, np.nan, B)
    result, kept = r.auc_difference(Y, a, b, folds=FOLDS, nan_policy="omit"), slice(4, 145)
    first, second = (by_fold(x[kept], y=Y[kept], folds=FOLDS[kept]) for x in (A, B))
    assert_moments(result.difference, result.standard_error, first - second)
    assert result.n_omitted == 9


@pytest.mark.parametrize("scheme", ["ovo", "ovr"])
def test_many_classes(scheme):
    labels = ROWS % 3
    odds = np.exp(SCORES.T + np.eye(3)[labels])
    chances = odds / odds.sum(axis=1, keepdims=True)
    values = [
        roc_auc_score(labels[k == FOLDS], chances[k == FOLDS], multi_class=scheme) for k in range(K)
    ]
    result = r.multiclass_auc(labels, chances, scheme=scheme, folds=FOLDS)
    assert_moments(result.estimate, result.standard_error, np.array(values))


@pytest.mark.parametrize(
    ("function", "others"), [(r.auc_interval, ()), (r.auc_test, ()), (r.auc_difference, (B,))]
)
def test_dask(function, others):
    lazy = function(Y, da.from_array(SCORES, (2, 60)), *others, folds=FOLDS)
    assert lazy.compute() == function(Y, SCORES, *others, folds=FOLDS)


def test_pickles_keep_the_folds():
    curve, many = r.roc(Y, A, folds=FOLDS), r.compare_all([A, B, C], y_true=Y, folds=FOLDS)
    opened_curve, opened_many = pickle.loads(pickle.dumps((curve, many)))
    assert opened_curve.interval() == r.auc_interval(Y, A, folds=FOLDS)
    assert r.compare(opened_curve, r.roc(Y, B, folds=FOLDS)).method == "nadeau-bengio"
    assert (opened_many.n_folds, opened_many.contrast([1, 1, -2])) == (K, many.contrast([1, 1, -2]))


def test_one_vector_of_a_batch_whose_fold_lacks_a_class():
    with pytest.warns(r.DegenerateDataWarning, match="undefined in a fold"):
        result = r.auc_interval([Y, Y & (FOLDS > 0)], A, folds=FOLDS, axis=-1)
    assert np.isnan(result.low).tolist() == [False, True]


CURVE = r.roc(Y, A, folds=FOLDS)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: r.auc_interval(Y, A, folds=ROWS), "pass fewer folds"),
        (lambda: r.auc_difference(Y, A, B, folds=ROWS), "pass fewer folds"),
        (lambda: r.compare_all([A, B], y_true=Y, folds=ROWS), "pass fewer folds"),
        (lambda: r.auc_interval(Y, A, folds=ROWS * 0), "one value"),
        (lambda: r.auc_interval(Y, A, folds=FOLDS[1:]), "folds has"),
        (lambda: r.auc_interval(Y, A, folds=np.where(ROWS, FOLDS, np.nan)), "missing"),
        (lambda: r.auc_interval(Y, A, folds=FOLDS, cluster=ROWS), "leave cluster and strata out"),
        (lambda: r.roc(Y, A, folds=FOLDS, strata=ROWS % 2), "leave cluster and strata out"),
        (lambda: r.auc_interval(Y, A, method="nadeau-bengio"), "does not apply"),
        (lambda: CURVE.interval(method="bootstrap"), "takes the scores as independent"),
        (lambda: r.auc_test(Y, A, folds=FOLDS, method="mann-whitney"), "pass no method"),
        (lambda: r.delong_test(Y, A, B, folds=FOLDS), "takes the scores as independent"),
        (lambda: r.compare(CURVE, CURVE, method="venkatraman"), "takes the scores as independent"),
        (lambda: r.compare(CURVE, r.roc(Y, B)), "folds"),
        (lambda: r.compare(CURVE, r.roc(Y, B, folds=ROWS % K)), "different folds"),
        (lambda: r.auc_difference(Y, A, B, y_true_b=Y, folds=FOLDS), "others that have folds"),
        (lambda: r.auc_difference(Y, A, B, folds=FOLDS, folds_b=FOLDS), "leave out those with _b"),
        (CURVE.band, "takes no folds"),
        (CURVE.best_interval, "takes no folds"),
        (lambda: r.crossings(CURVE, CURVE), "takes no folds"),
        (lambda: r.sample_size(CURVE), "a pilot must have no .*folds"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(ValueError, match=message):
        call()
