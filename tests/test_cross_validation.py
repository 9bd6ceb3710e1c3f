"""compare_estimators and estimator_interval, against scikit-learn's own scores of each split."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from sklearn import model_selection as selection
from sklearn.datasets import make_classification
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import average_precision_score, make_scorer
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

import rankroc
from rankroc.sklearn import compare_estimators, estimator_interval

X, Y = make_classification(120, 6, weights=[0.6], flip_y=0.2, random_state=0)
GROUPS = np.arange(120) // 6
MODELS = {"linear": LogisticRegression(), "near": KNeighborsClassifier(7)}
approx = pytest.approx


@pytest.mark.parametrize(
    "cv",
    [
        selection.StratifiedKFold(4),
        selection.RepeatedStratifiedKFold(n_splits=3, n_repeats=3, random_state=0),
        selection.ShuffleSplit(7, test_size=0.3, train_size=0.5, random_state=0),
        selection.GroupKFold(3),
        selection.GroupShuffleSplit(4, test_size=0.3, random_state=0),
        selection.TimeSeriesSplit(3),
    ],
    ids=lambda cv: type(cv).__name__,
)
def test_any_splitter_gives_nadeau_and_bengios_variance(cv):
    groups = GROUPS if "Group" in type(cv).__name__ else None
    splits = list(cv.split(X, Y, groups))
    a, b = (
        selection.cross_val_score(m, X, Y, cv=splits, scoring="roc_auc") for m in MODELS.values()
    )
    trained, tested = np.mean([list(map(len, split)) for split in splits], axis=0)
    repeats = tested * len(splits) / len({row for _, test in splits for row in test})
    factor = (2 * repeats - 1) / len(splits) + tested / trained
    result = compare_estimators(MODELS, X, Y, cv=cv, groups=groups)
    assert (result.names, result.n_folds) == (list(MODELS), len(splits))
    assert result.auc == approx([a.mean(), b.mean()])
    assert result.covariance == approx(factor * np.cov(a, b))
    assert result.pairs.standard_error**2 == approx([factor * (a - b).var(ddof=1)])
    assert result.pairs.df[0] <= len(splits) - 1
    alone = estimator_interval(MODELS["near"], X, Y, cv=cv, groups=groups)
    assert (alone.low, alone.high) == approx((result.summary.low[1], result.summary.high[1]))


def test_it_is_cross_val_predict_with_folds():
    folds = np.arange(120) % 4
    cv, options = selection.PredefinedSplit(folds), {"margin": 0.1, "confidence_level": 0.9}
    scores = {
        name: selection.cross_val_predict(model, X, Y, cv=cv, method="predict_proba")[:, 1]
        for name, model in MODELS.items()
    }
    expected = rankroc.compare_all(scores, y_true=Y, folds=folds, **options).pairs
    result = compare_estimators(MODELS, X, Y, cv=cv, **options).pairs
    for key in ("low", "high", "pvalue", "equivalence_pvalue"):
        assert result[key] == approx(expected[key])


def test_repeats_count_each_subject_once():
    cv = selection.RepeatedKFold(n_splits=3, n_repeats=4, random_state=0)
    result = estimator_interval(GaussianNB(), X, Y, cv=cv)
    assert (result.n_positives, result.n_negatives) == (Y.sum(), 120 - Y.sum())


@pytest.mark.parametrize("measure", ["sensitivity", "ppv", "youden"])
def test_repeating_the_same_splits_adds_no_counts(measure):
    once = list(selection.StratifiedKFold(5).split(X, Y))
    options = {
        "statistic": rankroc.AtThreshold((0.5, 0.5), measure),
        "response_method": "predict_proba",
    }
    single, twice = (compare_estimators(MODELS, X, Y, cv=cv, **options) for cv in (once, once * 2))
    assert twice.estimate == approx(single.estimate)
    # The sum of squares doubles, and is divided by 9 in place of 4.
    growth = (3 / 10 + 1 / 4) / (1 / 5 + 1 / 4) * 8 / 9
    assert twice.covariance == approx(growth * single.covariance)
    assert (twice.pairs.low < twice.pairs.difference) & (twice.pairs.difference < twice.pairs.high)


def test_an_unseeded_splitter_is_drawn_once():
    result = compare_estimators([GaussianNB()] * 2, X, Y, cv=selection.StratifiedShuffleSplit(4))
    assert result.names == ["GaussianNB 1", "GaussianNB 2"]
    assert (result.pairs.difference[0], result.pairs.pvalue[0]) == (0, 1)


def test_one_split_is_a_plain_test_set():
    test = np.arange(120) >= 70
    scores = GaussianNB().fit(X[~test], Y[~test]).predict_proba(X[test])[:, 1]
    result = estimator_interval(GaussianNB(), X, Y, cv=[(~test, test)])
    assert result == rankroc.auc_interval(Y[test], scores)
    options = {"statistic": rankroc.AveragePrecision(), "rng": 3}
    result = estimator_interval(GaussianNB(), X, Y, cv=[(~test, test)], **options)
    assert result == rankroc.auc_interval(Y[test], scores, **options)


@pytest.mark.parametrize(
    "container", [pd.DataFrame, pl.DataFrame, sparse.coo_array, np.ndarray.tolist]
)
def test_containers(container):
    labels = pd.Series(Y, index=np.arange(120)[::-1])
    result = estimator_interval(LogisticRegression(), container(X), labels)
    assert result.low == approx(estimator_interval(LogisticRegression(), X, Y).low)


@pytest.mark.parametrize("wrap", [lambda model: model, make_pipeline])
def test_a_precomputed_kernel(wrap):
    result = estimator_interval(wrap(SVC(kernel="precomputed")), X @ X.T, Y)
    assert result.low == approx(estimator_interval(SVC(kernel="linear"), X, Y).low)


@pytest.mark.parametrize("positive", ["ill", "well"])
def test_scores_point_to_the_positive_class(positive):
    labels = np.where(Y, "ill", "well")
    options = {"pos_label": positive, "statistic": rankroc.AveragePrecision()}
    result = compare_estimators(list(MODELS.items()), X, labels, n_jobs=2, **options)
    scorer = make_scorer(
        average_precision_score,
        response_method=("decision_function", "predict_proba"),
        pos_label=positive,
    )
    means = [
        selection.cross_val_score(m, X, labels, scoring=scorer).mean() for m in MODELS.values()
    ]
    assert result.estimate == approx(means)


@pytest.mark.parametrize(
    ("response", "threshold"), [("decision_function", 0.0), ("predict_proba", 0.5)]
)
def test_a_threshold_is_on_the_scale_of_the_response(response, threshold):
    options = {"statistic": rankroc.AtThreshold(threshold, "sensitivity")}
    result = estimator_interval(MODELS["linear"], X, Y, response_method=response, **options)
    called = selection.cross_val_predict(MODELS["linear"], X, Y)
    assert result.estimate == approx(called[Y == 1].mean())


def test_a_threshold_needs_its_scale_only_if_there_are_two():
    statistic = rankroc.AtThreshold((0.0, 0.5), "sensitivity")
    with pytest.raises(ValueError, match="'linear' has scores on two scales"):
        compare_estimators(MODELS, X, Y, statistic=statistic)
    models = [SVC(), GaussianNB()]
    called = [selection.cross_val_predict(model, X, Y)[Y == 1].mean() for model in models]
    assert compare_estimators(models, X, Y, statistic=statistic).estimate == approx(called)


@pytest.mark.parametrize("container", [np.asarray, list, pd.Series, pl.Series])
def test_the_default_splits_keep_groups_whole(container):
    """Each subject has four equal rows of noise, which a nearest neighbour could look up."""
    rng, subjects = np.random.default_rng(0), np.arange(240) % 60
    noise, labels = rng.normal(size=(60, 3))[subjects], subjects % 2
    model, groups = KNeighborsClassifier(1), container(subjects.astype(str).tolist())
    assert estimator_interval(model, noise, labels).estimate == 1
    result = estimator_interval(model, noise, labels, groups=groups)
    assert result.low < 0.5 < result.high
    assert result.n_folds == 5


def test_the_groups_of_a_single_test_set_are_its_clusters():
    test = GROUPS >= 10
    scores = GaussianNB().fit(X[~test], Y[~test]).predict_proba(X[test])[:, 1]
    options = {"cv": [(~test, test)], "groups": GROUPS}
    expected = rankroc.auc_interval(Y[test], scores, cluster=GROUPS[test])
    assert estimator_interval(GaussianNB(), X, Y, **options) == expected
    assert compare_estimators(MODELS, X, Y, **options).n_clusters == 10
    one_site = estimator_interval(GaussianNB(), X, Y, **options | {"groups": test})
    assert one_site == rankroc.auc_interval(Y[test], scores)


@pytest.mark.parametrize("cv", [3, [(GROUPS < 10, GROUPS >= 10)]])
def test_a_missing_group_is_refused(cv):
    for gaps in np.where(GROUPS > 11, np.nan, GROUPS), [None, *map(str, GROUPS[1:])]:
        with pytest.raises(ValueError, match="groups has missing values"):
            estimator_interval(GaussianNB(), X, Y, cv=cv, groups=gaps)


class Unfittable(GaussianNB):
    def fit(self, *_):
        pytest.fail("the arguments were not checked first")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"estimators": [Unfittable()]}, "call estimator_interval"),
        ({"estimators": [("a", Unfittable())] * 2}, "same name"),
        ({"y": np.where(Y, "ill", "well")}, "pass pos_label="),
        ({"y": np.arange(120) % 3}, "more than two values"),
        ({"y": Y[1:]}, "inconsistent numbers"),
        ({"cv": selection.LeaveOneOut()}, "test set of split 1 lacks a class"),
        ({"cv": [(range(80), range(70, 120))]}, "tests rows that it trains on"),
        ({"cv": [(range(70), range(70, 120))], "groups": GROUPS}, "rows of one group"),
        ({"cv": iter([])}, "no splits"),
        ({"adjust": "sidak"}, "adjust is 'sidak'"),
        ({"margin": 2}, "margin"),
        ({"confidence_level": 95}, "confidence_level"),
        ({"response_method": "predict"}, "response_method is 'predict'"),
        ({"estimators": [SVC(kernel="precomputed"), Unfittable()]}, "square array"),
    ],
)
def test_bad_arguments_are_refused_before_fitting(options, message):
    with pytest.raises(ValueError, match=message):
        compare_estimators(**{"estimators": [Unfittable()] * 2, "X": X, "y": Y} | options)


def test_what_is_no_classifier_is_refused():
    with pytest.raises(TypeError, match="no decision_function or predict_proba"):
        estimator_interval(LinearRegression(), X, Y)
    with pytest.raises(TypeError, match="pass a dict or a list"):
        compare_estimators(GaussianNB(), X, Y)
