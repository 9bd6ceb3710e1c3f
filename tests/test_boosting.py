"""Early stopping keeps the best round, through both interfaces of XGBoost and LightGBM."""

import pickle

import numpy as np
import pytest
from sklearn import metrics

import rankroc as r
from rankroc.boosting import lightgbm_metric, xgboost_metric

rng = np.random.default_rng(4)
X = rng.normal(size=(900, 6))
SIGNAL = X.sum(axis=1) + rng.normal(size=900)
TARGETS = {
    "binary": (SIGNAL > 0.5).astype(int),
    "classes": np.digitize(SIGNAL, [-1, 1]),
    "labels": np.column_stack([SIGNAL > 0, SIGNAL + X[:, 0] > 2]).astype(int),
}
WEIGHTS = rng.integers(1, 6, size=300)
TRAIN, VALID, ROUNDS = slice(600), slice(600, None), 25
# A statistic, its target, and scikit-learn's value, with the sign that makes higher better.
CASES = {
    "auc": (r.AUC(), "binary", metrics.roc_auc_score, {}, 1),
    "partial": (
        r.PartialAUC(fpr=(0, 0.2), standardize=True),
        *("binary", metrics.roc_auc_score, {"max_fpr": 0.2}, 1),
    ),
    "precision": (r.AveragePrecision(), "binary", metrics.average_precision_score, {}, 1),
    "brier": (r.BrierScore(), "binary", metrics.brier_score_loss, {}, -1),
    "classes": (r.AUC(), "classes", metrics.roc_auc_score, {"multi_class": "ovr"}, 1),
    "labels": (r.AUC(), "labels", metrics.roc_auc_score, {}, 1),
}


def needs(package):
    return pytest.importorskip(package, reason=f"needs {package}: pip install --group recipes")


def with_xgboost(statistic, y, weights, native):
    """Return the metric's history, the best round from 0, and the predictions there."""
    xgboost, metric, history = needs("xgboost"), xgboost_metric(statistic), {}
    options = {"max_depth": 2, "n_jobs": 1}
    if native:
        many = {"objective": "multi:softprob", "num_class": 3}
        booster = xgboost.train(
            options | (many if y.max() > 1 else {"objective": "binary:logistic"}),
            xgboost.DMatrix(X[TRAIN], y[TRAIN]),
            ROUNDS,
            evals=[(xgboost.DMatrix(X[VALID], y[VALID], weight=weights), "validation_0")],
            custom_metric=metric,
            early_stopping_rounds=5,
            evals_result=history,
            verbose_eval=False,
        )
    else:
        model = xgboost.XGBClassifier(
            n_estimators=ROUNDS, early_stopping_rounds=5, eval_metric=metric, **options
        )
        model.fit(
            X[TRAIN],
            y[TRAIN],
            eval_set=[(X[VALID], y[VALID])],
            sample_weight_eval_set=None if weights is None else [weights],
            verbose=False,
        )
        booster, history = pickle.loads(pickle.dumps(model)).get_booster(), model.evals_result()
    best = booster.best_iteration
    predictions = booster.predict(xgboost.DMatrix(X[VALID]), iteration_range=(0, best + 1))
    return history["validation_0"][metric.__name__], best, predictions


def with_lightgbm(statistic, y, weights, native):
    lightgbm, metric, history = needs("lightgbm"), lightgbm_metric(statistic), {}
    options = {"metric": "None", "verbose": -1, "num_leaves": 4, "n_jobs": 1}
    callbacks = [lightgbm.early_stopping(5, verbose=False), lightgbm.record_evaluation(history)]
    if native:
        many = {"objective": "multiclass", "num_class": 3}
        booster = lightgbm.train(
            options | (many if y.max() > 1 else {"objective": "binary"}),
            lightgbm.Dataset(X[TRAIN], y[TRAIN]),
            ROUNDS,
            valid_sets=[lightgbm.Dataset(X[VALID], y[VALID], weight=weights)],
            feval=metric,
            callbacks=callbacks,
        )
    else:
        model = lightgbm.LGBMClassifier(n_estimators=ROUNDS, **options).fit(
            X[TRAIN],
            y[TRAIN],
            eval_X=X[VALID],
            eval_y=y[VALID],
            eval_sample_weight=[weights],
            eval_metric=metric,
            callbacks=callbacks,
        )
        booster = model.booster_
    (values,) = history["valid_0"].values()
    return values, booster.best_iteration - 1, booster.predict(X[VALID])


@pytest.mark.parametrize("weights", [None, WEIGHTS], ids=["plain", "weighted"])
@pytest.mark.parametrize("native", [False, True], ids=["estimator", "native"])
@pytest.mark.parametrize(
    ("fit", "case"),
    [(with_xgboost, case) for case in CASES]
    + [(with_lightgbm, case) for case in CASES if case != "labels"],
)
def test_the_best_round_is_kept_and_not_the_first(fit, case, native, weights):
    statistic, target, reference, options, sign = CASES[case]
    y = TARGETS[target]
    history, best, predictions = fit(statistic, y, weights, native)
    assert best == np.argmax(sign * np.array(history)) > 5
    expected = reference(y[VALID], predictions.astype(float), sample_weight=weights, **options)
    assert history[best] == pytest.approx(expected, abs=1e-6)  # XGBoost logs six digits.


@pytest.mark.parametrize(
    "statistic",
    [
        r.SensitivityAt(0.9),
        r.AtThreshold(0.5, "ppv"),
        r.AtThreshold(0.5, "negative_likelihood_ratio"),
        r.NetBenefit(0.2),
        r.SmoothAUC(),
    ],
)
def test_other_statistics(statistic):
    y, p = TARGETS["binary"], 1 / (1 + np.exp(-X[:, :3].sum(axis=1)))
    expected = r.auc_interval(y, p, statistic=statistic, n_resamples=50, rng=0).estimate
    name, value, higher = lightgbm_metric(statistic)(y, p)
    assert value == xgboost_metric(statistic)(y, p) == pytest.approx(expected)
    assert (
        higher == xgboost_metric(statistic).__name__.startswith("auc") != statistic.lower_is_better
    )
    assert not set(name) & set(" :-\t")


def test_an_undefined_value_is_the_worst():
    assert xgboost_metric(r.AtThreshold(0.9, "ppv"))([0, 1], [0.2, 0.3]) == 0


@pytest.mark.parametrize(
    ("y", "scores", "message"),
    [
        ([1, 1], [0.2, 0.3], "negative|one class"),
        ([0, 1], [0.2, np.nan], "NaN"),
        ([0, 1, 1], np.full((3, 3), 1 / 3), "class or label 2"),
    ],
)
def test_bad_validation_sets(y, scores, message):
    with pytest.raises(ValueError, match=message):
        xgboost_metric()(y, scores)


def test_a_function_is_no_statistic():
    with pytest.raises(TypeError, match="an instance such as"):
        lightgbm_metric(r.partial_auc)


def test_predicted_classes_are_refused():
    with pytest.raises(ValueError, match="multi:softprob"):
        xgboost_metric()([0, 1, 2], [0, 2, 2])
