"""rankroc.metrics against the installed scikit-learn."""

import inspect
import subprocess
import sys
import warnings

import numpy as np
import pandas as pd
import polars as pl
import pytest
import sklearn.metrics
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from scipy.special import softmax

from rankroc import metrics
from rankroc.metrics import _handed_on

RANKING = [name for name in metrics.__all__ if name not in ("auc", "metric_at_thresholds")]
SKLEARN_1_9 = sklearn.__version__.startswith("1.9.")
NARROW = ("float16", "float32")
Y, X = [0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8]

pytest.importorskip("sklearn", minversion="1.9", reason="rankroc.metrics follows scikit-learn 1.10")


def outcome(function, *arguments, **options):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            value = function(*arguments, **options)
        except Exception as error:
            return error, None
    return value, {warning.category for warning in caught}


def assert_same(name, *arguments, **options):
    scores, exact = arguments[1], {}
    if str(getattr(scores, "dtype", "")) in NARROW and options.get("sample_weight") is None:
        # Without weights, 1.10 counts in the scores' dtype.
        exact["sample_weight"] = np.ones(len(scores))
    theirs, their_warnings = outcome(getattr(sklearn.metrics, name), *arguments, **options | exact)
    ours, our_warnings = outcome(getattr(metrics, name), *arguments, **options)
    if isinstance(theirs, Exception):
        # numpy's private subclasses of TypeError are not imitated.
        expected = TypeError if type(theirs).__module__.startswith("numpy") else type(theirs)
        assert type(ours) is expected, (ours, theirs)
        return
    if SKLEARN_1_9 and options.get("multi_class") and np.ndim(theirs) == 0:
        theirs = float(theirs)
    assert (type(ours), our_warnings) == (type(theirs), their_warnings), (ours, theirs)
    for found, expected in zip(
        *((v if isinstance(v, tuple) else (v,)) for v in (ours, theirs)), strict=True
    ):
        np.testing.assert_allclose(found, expected, rtol=1e-12, atol=1e-14, strict=True)


@pytest.mark.parametrize("name", metrics.__all__)
def test_signatures(name):
    ours, theirs = (
        inspect.signature(getattr(m, name)).parameters.values() for m in (metrics, sklearn.metrics)
    )
    assert [(p.name, p.kind, p.default) for p in ours] == [
        (p.name, p.kind, p.default) for p in theirs
    ]


def weights_for(rng, kind, n):
    return [
        None,
        rng.random(n),
        rng.integers(3, size=n),
        np.full(n, 0.1),
        rng.random(n).astype("f4"),
    ][kind]


@settings(max_examples=400)
@given(
    seed=st.integers(0, 10**6),
    n=st.sampled_from([1, 2, 3, 6, 40, 300, 9000]),
    classes=st.sampled_from(
        [(0, 1), (-1, 1), (False, True), (0.0, 1.0), (1, 2), (0, 2), ("a", "b")]
    ),
    dtype=st.sampled_from(["f8", "f4", "f2", "i8", "u1", "?"]),
    spread=st.sampled_from([2, 10, 200]),
    weights=st.integers(0, 4),
    named=st.booleans(),
    drop=st.booleans(),
    max_fpr=st.sampled_from([None, 1, 0.5, 0.07]),
)
def test_two_classes(seed, n, classes, dtype, spread, weights, named, drop, max_fpr):
    rng = np.random.default_rng(seed)
    y, x = rng.choice(classes, n), (rng.random(n) * spread).astype(dtype)
    options = {"sample_weight": weights_for(rng, weights, n)}
    assert_same("roc_auc_score", y, x, max_fpr=max_fpr if weights != 2 else None, **options)
    if named:
        options["pos_label"] = classes[seed % 2]
    assert_same("average_precision_score", y, x, **options)
    assert_same("confusion_matrix_at_thresholds", y, x, **options)
    for name in ("roc_curve", "precision_recall_curve", "det_curve"):
        assert_same(name, y, x, drop_intermediate=drop, **options)


@settings(max_examples=300)
@given(
    seed=st.integers(0, 10**6),
    n=st.sampled_from([3, 8, 60]),
    k=st.integers(3, 5),
    average=st.sampled_from(["macro", "micro", "weighted", "samples", None]),
    weights=st.integers(0, 3),
    scheme=st.sampled_from(["ovr", "ovo", "raise"]),
    text=st.booleans(),
    listed=st.booleans(),
)
def test_many_classes_and_labels(seed, n, k, average, weights, scheme, text, listed):
    rng = np.random.default_rng(seed)
    classes = np.array(list("abcde"[:k]) if text else range(2, 2 + k))
    x = softmax(rng.normal(size=(n, k)).round(), axis=1)
    options = {"average": average, "sample_weight": weights_for(rng, weights, n)}
    y = rng.choice(classes, n)
    assert_same(
        "roc_auc_score", y, x, multi_class=scheme, labels=classes if listed else None, **options
    )
    assert_same("average_precision_score", y, x, **options)
    indicators = (rng.random((n, k)) < 0.4).astype(bool if text else int)
    assert_same(
        "roc_auc_score", indicators, x, max_fpr=0.3 if listed and weights != 2 else None, **options
    )
    assert_same("average_precision_score", indicators, x, **options)


@pytest.mark.parametrize("name", RANKING)
@pytest.mark.parametrize(
    ("y", "x", "options"),
    [
        (Y, [0.1, np.nan, 0.3, 0.8], {}),
        (np.array(Y), np.array([0.1, np.inf, 0.3, 0.8]), {}),
        ([0, np.nan, 1, 1], X, {}),
        (Y, X[:3], {}),
        ([0.5, 0.5, 1.5, 1.5], X, {}),
        (np.array(Y, object), X, {}),
        ([b"a", b"a", b"b", b"b"], X, {}),
        (Y, list("abcd"), {}),
        (np.c_[Y], np.c_[X], {}),
        (Y, np.c_[X, X], {}),
        (np.array([0, 1, 2, 1]), np.array(X), {}),
        (np.array([0, 1, 2, 1]), np.array(X), {"pos_label": 2}),
        (Y, X, {"pos_label": 7}),
        (Y, X, {"pos_label": [1]}),
        (Y, 2**60 + np.array([0, 2, 1, 3]), {}),
        (Y, [3, 3, 3, 3], {}),
        (Y, pd.Series(["1", "2", "10", "20"]), {}),
        (pd.DataFrame({"a": Y, "b": [True, False, False, True]}), np.c_[X, X], {}),
        (Y, X, {"sample_weight": [1, 1, 0, 0]}),
        (Y, X, {"sample_weight": [0, 0, 0, 0]}),
        (Y, X, {"sample_weight": [1, np.nan, 1, 1]}),
        (Y, X, {"sample_weight": [1, 1]}),
        (Y, X, {"sample_weight": 2}),
        (Y, X, {"max_fpr": 0}),
        (Y, X, {"average": "mean"}),
        (Y, X, {"drop_intermediate": "yes"}),
        (None, X, {}),
        (sparse.csr_array(np.c_[Y, Y]), np.c_[X, X], {"average": "macro"}),
        (pd.Categorical(["well", "well", "ill", "ill"], ["well", "ill"], ordered=True), X, {}),
        (pd.Series(["well", "well", "ill", "ill"]), X, {"pos_label": "ill"}),
        (pd.Series(Y, dtype="Int64"), pd.Series(X, dtype="Float64"), {}),
        (pd.Series(Y, dtype="boolean"), pd.Series(X), {}),
        (pd.Series(Y, dtype="category"), X, {}),
        (pd.Series(Y), pd.Series(X, [3, 2, 1, 0]), {}),
        (pd.DataFrame({"y": Y}), pd.DataFrame({"x": X}), {}),
        (pl.Series(Y), pl.Series(X), {}),
    ],
)
def test_odd_input(name, y, x, options):
    if SKLEARN_1_9 and name == "average_precision_score" and isinstance(next(iter(x)), str):
        pytest.skip("scikit-learn changed this in 1.10")
    assert_same(name, y, x, **options)


@pytest.mark.parametrize("name", RANKING)
@pytest.mark.parametrize(
    ("y", "x", "weights", "message"),
    [
        (Y, X, [1, 1, -0.5, 1], "not negative"),
        (Y, np.ma.array(X, mask=[0, 1, 0, 0]), None, "masked"),
        ([], [], None, "empty"),
        (pd.Series(Y, [4, 5, 6, 7]), pd.Series(X, [7, 6, 5, 4]), None, "different pandas indexes"),
    ],
)
def test_what_scikit_learn_scores_wrongly_is_refused(name, y, x, weights, message):
    with pytest.raises(ValueError, match=message):
        getattr(metrics, name)(y, x, sample_weight=weights)


@pytest.mark.parametrize(
    "x", [[0, 1, 3], [3, 1, 0], [0, 2, 1], [1], [0, np.nan, 1], np.c_[[0, 1, 2]]]
)
def test_auc(x):
    assert_same("auc", x, [1.0, 2.0, 4.0])


def test_scores_that_floats_would_round():
    for scores in [2**70 + k for k in range(4)], pd.to_timedelta([1, 2, 3, 4], "D"):
        assert metrics.roc_auc_score(Y, scores) == metrics.average_precision_score(Y, scores) == 1


def test_counts_are_exact_whatever_the_dtype_of_the_scores(rng):
    y = rng.random(200_000) < 0.5
    x = (rng.normal(size=len(y)) + y).astype(np.float16)  # It cannot count past 65,504.
    for name in RANKING:
        narrow, wide = (getattr(metrics, name)(y, scores) for scores in (x, x.astype(float)))
        np.testing.assert_equal(narrow, wide)
        assert not np.isnan(np.hstack([narrow] if isinstance(narrow, float) else narrow)).any()
    assert metrics.confusion_matrix_at_thresholds(y, x)[3][-1] == y.sum()
    accuracy, thresholds = metrics.metric_at_thresholds(y, x, metrics.accuracy_score)
    assert accuracy[9000] == np.mean((x >= thresholds[9000]) == y)


def test_other_names_are_handed_on():
    for name in sklearn.metrics.__all__:
        ours, theirs = getattr(metrics, name), getattr(sklearn.metrics, name)
        if name in _handed_on.DISPLAYS:
            assert ours is not theirs
            assert issubclass(ours, theirs)
        else:
            assert (ours is theirs) == (name not in metrics.__all__)
    assert metrics.pairwise is sklearn.metrics.pairwise
    for name in ("f2_score", "_ranking", "__wrapped__"):
        with pytest.raises(AttributeError, match=rf"rankroc\.metrics.*{name}"):
            getattr(metrics, name)


def test_scikit_learn_is_imported_only_when_needed():
    script = """
import sys
from rankroc.metrics import *
roc_auc_score([0, 1], [1, 2]), metric_at_thresholds([0, 1], [1, 2], lambda y, called: 0)
assert "sklearn" not in sys.modules
from rankroc.metrics import f1_score
print(f1_score.__module__)
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).startswith("sklearn.")


def test_displays_count_exactly_and_weigh_their_chance_level(rng):
    y = rng.random(140_000) < 0.5
    x = (rng.normal(size=len(y)) + y).astype(np.float16)
    roc = metrics.RocCurveDisplay.from_predictions(y, x)
    assert roc.roc_auc == pytest.approx(sklearn.metrics.roc_auc_score(y, x.astype(float)))
    assert roc.pos_label is True
    display = metrics.PrecisionRecallDisplay.from_predictions(
        Y, X, sample_weight=[3, 3, 1, 1], plot_chance_level=True
    )
    assert list(display.chance_level_.get_ydata()) == [0.25, 0.25]


def test_unsigned_x_does_not_wrap_around():
    assert metrics.auc(np.uint8([2, 1, 0]), [1, 1, 1]) == 2


def test_without_scikit_learn_or_dask():
    script = """
import sys, pytest
sys.modules["sklearn"] = sys.modules["dask"] = None
from rankroc import metrics
with pytest.warns(UserWarning, match="one class"):
    metrics.roc_auc_score([1, 1], [1, 2])
with pytest.raises(ValueError, match="max_fpr"):
    metrics.roc_auc_score([0, 1], [1, 2], max_fpr=2)
with pytest.raises(ImportError, match=r"rankroc\\[sklearn\\]"):
    import rankroc.sklearn
for name in ("f1_score", "RocCurveDisplay"):
    with pytest.raises(ImportError, match=rf"metrics.{name} needs scikit-learn; install"):
        exec(f"from rankroc.metrics import {name}")
assert not hasattr(metrics, "expit")
print(metrics.roc_auc_score([0, 1], [1, 2]))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "1.0\n"
