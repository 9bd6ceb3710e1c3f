"""Input that carries names is matched by them, or refused."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

import rankroc as r
from rankroc import metrics

ANIMALS = ["cat", "dog", "ant"]


def perfect(classes, names, frame=pd.DataFrame):
    """Labels, and a perfect model with a column for each class in the order given."""
    y = classes * 3
    return y, frame(
        {
            name: [float(label == own) for label in y]
            for own, name in zip(classes, names, strict=True)
        }
    )


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, dict])
@pytest.mark.parametrize(
    "spelling", ["{}", "p_{}", ".pred_{}", "P({})", "{} probability", "prob.{}"]
)
@pytest.mark.parametrize(
    "classes", [ANIMALS, sorted(range(11), key=str), [1, -1, 0], [2.0, 0.5, 1.0]]
)
def test_columns_that_name_the_classes(classes, spelling, frame):
    y, scores = perfect(classes, [spelling.format(label) for label in classes], frame)
    assert r.multiclass_auc(y, scores).estimate == 1


@pytest.mark.parametrize(
    ("classes", "names"),
    [
        (ANIMALS, ["probCat", "probDog", "probAnt"]),
        (["B+", "A-", "A+"], ["p_B+", "p_A-", "p_A+"]),
        (sorted(ANIMALS), [0, 1, 2]),
        (sorted(ANIMALS), ["V1", "V2", "V3"]),
        ([0, 1, 2], ["p1", "p2", "p3"]),
        ([0, 1, 2], ANIMALS),
    ],
)
def test_other_clear_columns(classes, names):
    assert r.multiclass_auc(*perfect(classes, names)).estimate == 1


@pytest.mark.parametrize(
    ("classes", "names"),
    [
        (ANIMALS, ["feline", "canine", "insect"]),
        (ANIMALS, ["cat", "dog", "other"]),
        ([0, 9, 1], ["V1", "V10", "V2"]),
    ],
)
def test_unclear_columns_need_labels(classes, names):
    y, scores = perfect(classes, names)
    with pytest.raises(ValueError, match=r"do not name the classes.*pass labels="):
        r.multiclass_auc(y, scores)
    assert r.multiclass_auc(y, scores, labels=classes).estimate == 1


def test_labels_against_the_names_or_with_no_order():
    y, scores = perfect(ANIMALS, ANIMALS)
    with pytest.raises(ValueError, match="leave labels out"):
        r.multiclass_auc(y, scores, labels=sorted(ANIMALS))
    with pytest.raises(TypeError, match="labels is a set"):
        r.multiclass_auc(y, scores, labels=set(ANIMALS))
    with pytest.raises(ValueError, match="either order"):
        r.multiclass_auc(pd.Categorical(y, ANIMALS), scores.to_numpy())
    assert r.multiclass_auc(*perfect([2, 0, 1], [0, 1, 2]), labels=[2, 0, 1]).estimate == 1


@pytest.mark.parametrize("scheme", ["ovo", "ovr"])
def test_a_class_that_the_sample_lacks(rng, scheme):
    y, scores = rng.choice([0, 1, 3], 40), rng.random((40, 4))
    expected = r.multiclass_auc(y, scores[:, [0, 1, 3]], scheme=scheme)
    assert r.multiclass_auc(y, scores, labels=range(4), scheme=scheme) == expected
    with pytest.raises(ValueError, match="labels="):
        r.multiclass_auc(y, scores)


def test_the_metrics_refuse_columns_in_another_order():
    y, scores = perfect(ANIMALS, ["p_cat", "p_dog", "p_ant"])
    with pytest.raises(ValueError, match="another order"):
        metrics.roc_auc_score(y, scores, multi_class="ovr")
    with pytest.raises(ValueError, match="another order"):
        metrics.average_precision_score(y, scores)
    for function in (metrics.roc_auc_score, r.auc):
        with pytest.raises(ValueError, match=r"different (orders|places)"):
            function(pd.get_dummies(y), scores)
        assert np.all(function(pd.get_dummies(y), scores.sort_index(axis=1)) == 1)


def test_contrasts_go_by_name(two_markers):
    y, a, b = two_markers
    result = r.compare_all({"a": a, "b": b, "c": a * b}, y_true=y)
    weights = {"c": 1, "a": -1}
    for named in (weights, pd.Series(weights), pd.Series([-1, 0, 1])):
        assert result.contrast(named) == result.contrast([-1, 0, 1])
    for named in (pd.DataFrame([weights]), [pd.Series(weights)]):
        assert result.contrast(named) == result.contrast([[-1, 0, 1]])
    with pytest.raises(ValueError, match="name 'd'"):
        result.contrast({"a": 1, "d": -1})


@pytest.fixture
def table(rng):
    return pd.DataFrame({"y": np.arange(60) % 2, "a": rng.random(60), "b": rng.random(60)})


@pytest.mark.parametrize("index", [np.arange(60), np.arange(60) // 2, [f"p{k}" for k in range(60)]])
def test_slices_that_share_no_key_are_unpaired(table, index):
    table = table.set_axis(index)
    curves = [r.roc(part.y, part.a) for part in (table[:20], table[20:40], table[40:])]
    assert r.compare(*curves[:2]).pairing == "unpaired: the pandas indexes share no key"
    assert not r.compare_all(curves).paired
    assert not r.compare_all(curves[1:] * 2).covariance[0, 1]
    assert r.compare_all(curves[1:] * 2).covariance[0, 2]


def test_a_reset_index_says_nothing(table):
    test = table[:39:-1]
    reset = test.reset_index()
    assert r.compare(r.roc(test.y, test.a), r.roc(reset.y, reset.b)).paired


def test_indexes_that_contradict_the_labels(table):
    first, second = table.set_axis(np.arange(60) // 4), table.set_axis(np.arange(60) // 4 + 3)
    with pytest.raises(ValueError, match="name other subjects"):
        r.compare(r.roc(first.y, first.a), r.roc(second.y, second.b))


def test_many_curves_pair_as_each_two_do(rng):
    """The search for partners must miss none."""
    y, x = np.arange(90) % 2, rng.random((8, 90))
    spans = [(0, 20), (20, 40), (0, 20), (30, 50), (60, 80), (44, 60), (60, 80), (80, 90)]
    rows = [rng.permutation(np.arange(*span)) for span in spans]
    curves = [r.roc(y[ids], own[ids], ids=ids) for ids, own in zip(rows, x, strict=True)]
    expected = [
        r.compare(curves[i], curves[j]).standard_error
        for i, j in zip(*np.triu_indices(8, 1), strict=True)
    ]
    assert r.compare_all(curves).pairs.standard_error == pytest.approx(expected, rel=1e-12)


def test_xarray_names(rng):
    xr = pytest.importorskip("xarray")
    keys = list("abcd")
    y = xr.DataArray([0, 0, 1, 1], {"subject": keys})
    scores = xr.DataArray(rng.random((4, 4)), {"subject": keys, "model": range(4)})
    assert np.array_equal(r.auc(y, scores, axis=0), r.auc(y.data, scores.data, axis=0))
    with pytest.raises(ValueError, match="transpose"):
        r.auc(y, scores, axis=1)
    with pytest.raises(ValueError, match="coordinates"):
        r.auc(y, scores[::-1], axis=0)
    with pytest.raises(ValueError, match="indexes"):
        r.auc(y.to_series(), scores[::-1, 0])
