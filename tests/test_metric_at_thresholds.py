"""metric_at_thresholds against scikit-learn's, which calls the metric at each threshold."""

from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pytest
import sklearn.metrics as theirs

from rankroc import metrics
from rankroc.metrics._formulas import FORMULAS
from test_metrics import X, Y, assert_same

CLASS_OPTIONS = [
    {},
    {"pos_label": 0},
    {"pos_label": 0, "zero_division": 1},
    {"average": "macro", "zero_division": 0},
    {"average": "micro"},
    {"average": "weighted"},
    {"average": None},
    {"average": "macro", "pos_label": 0},
    {"average": "macro", "labels": [1]},
    {"pos_label": 2},
]
CASES = [
    *((name, {}) for name in FORMULAS),
    *((f"{n}_score", o) for n in ("precision", "recall", "f1", "jaccard") for o in CLASS_OPTIONS),
    *(("fbeta_score", {"beta": beta, "pos_label": 0}) for beta in (0, 0.5, 2, np.inf)),
    ("precision_score", {"average": "macro", "zero_division": np.nan}),
    ("accuracy_score", {"normalize": False}),
    ("accuracy_score", {"colour": "red"}),
    ("zero_one_loss", {"normalize": False}),
    ("balanced_accuracy_score", {"adjusted": True}),
    ("cohen_kappa_score", {"weights": "linear"}),
    ("confusion_matrix", {"normalize": "true"}),
    ("mean_squared_error", {}),
]


@pytest.mark.parametrize(("name", "options"), CASES, ids=str)
def test_values_warnings_and_errors(name, options, rng):
    y, x = rng.permutation(30) < 12, rng.integers(5, size=30) / 4
    for labels, weights in (y, None), (y * 1.0, rng.random(30) * (x != 0.5)), (y * 0, None):
        assert_same(
            "metric_at_thresholds",
            *(labels, x, getattr(theirs, name)),
            sample_weight=weights,
            metric_params=options,
        )


@pytest.mark.parametrize("name", FORMULAS)
def test_the_usual_metrics_come_from_the_counts(name, rng, monkeypatch):
    calls, real = [], getattr(theirs, name)

    def counted(y_true, y_pred, **options):
        calls.append(len(y_true))
        return real(y_true, y_pred, **options)

    counted.__name__ = name
    monkeypatch.setattr(theirs, name, counted)
    metric = partial(counted, beta=2) if name == "fbeta_score" else counted
    y, x = rng.random(5000) < 0.3, rng.random(5000)
    values, thresholds = metrics.metric_at_thresholds(y, x, metric)
    assert sum(calls) <= 4
    np.testing.assert_allclose(values[1234], metric(y, x >= thresholds[1234]), atol=1e-14)


@pytest.mark.parametrize("options", [{"beta": -1}, {"beta": 1, "average": "mean"}])
def test_the_metric_refuses_its_own_bad_options(options):
    with pytest.raises(ValueError, match="parameter of fbeta_score"):
        metrics.metric_at_thresholds(Y, X, theirs.fbeta_score, metric_params=options)


def test_a_namesake_is_called_on_the_sorted_rows():
    def accuracy_score(y_true, y_pred, sample_weight):
        return [*(y_true == "b"), *y_pred, *sample_weight]

    arguments = list("abbab"), [2, 1, 2, 3, 0], accuracy_score
    assert_same("metric_at_thresholds", *arguments, sample_weight=[1, 2, 3, 4, 0])


@pytest.mark.parametrize("metric", [theirs.f1_score, theirs.mean_squared_error])
@pytest.mark.parametrize("container", [list, pd.Series, pl.Series, lambda v: np.c_[v]])
def test_containers(metric, container):
    assert_same("metric_at_thresholds", container(Y), container(X), metric)


@pytest.mark.parametrize("metric", [theirs.f1_score, theirs.mean_squared_error])
@pytest.mark.parametrize(
    ("y", "x", "options", "message"),
    [
        (Y, X, {"sample_weight": [1, -1, 1, 1]}, "not negative"),
        (Y, X, {"sample_weight": [0, 0, 0, 0]}, "zero everywhere"),
        (Y, X, {"metric_params": {"sample_weight": [1, 2, 3, 4]}}, "sorted rows"),
        (Y, X, {"metric_params": [1]}, "a dict"),
        (Y, [1, np.nan, 2, 3], {}, "NaN"),
        ([0, np.nan, 1, 1], X, {}, "y_true"),
        (Y, X[:3], {}, "4 rows"),
        ([], [], {}, "empty"),
        (pd.Series(Y, [4, 5, 6, 7]), pd.Series(X, [7, 6, 5, 4]), {}, "different pandas indexes"),
    ],
)
def test_bad_input(metric, y, x, options, message):
    with pytest.raises(ValueError, match=message):
        metrics.metric_at_thresholds(y, x, metric, **options)


@pytest.mark.parametrize("y", [[-1, -1, 1, 1], [1, 1, 2, 2], list("aabb")])
def test_labels_that_no_prediction_could_match(y):
    with pytest.raises(ValueError, match="predictions of 0 and 1"):
        metrics.metric_at_thresholds(y, X, theirs.accuracy_score)
