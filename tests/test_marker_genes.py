"""A reference class, means and fold changes, against numpy and scanpy's stored answers."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse

import rankroc
from rankroc import rank_features

SCANPY = json.loads((Path(__file__).parent / "answers" / "scanpy.json").read_text())
FORMS = [np.asarray, sparse.csr_array, sparse.csc_matrix]
SCALES = {
    "linear": lambda x: x,
    "log1p": np.log1p,
    "log2p1": lambda x: np.log2(1 + x),
    "log10p1": lambda x: np.log10(1 + x),
    "log": np.log,
    "log2": np.log2,
    "log10": np.log10,
}


def frame(result):
    return pd.DataFrame(result.to_dict())


def rows_of(result, label):
    table = frame(result)
    return table[table.pop("class") == label].reset_index(drop=True)


@pytest.mark.parametrize("answer", SCANPY["tables"], ids=lambda a: f"{a['base']} {a['reference']}")
def test_the_table_is_that_of_scanpy(answer):
    counts = np.array(SCANPY["counts"])
    x = np.log1p(counts * 100 / counts.sum(axis=1, keepdims=True)) / np.log(answer["base"] or np.e)
    found = rank_features(
        SCANPY["types"],
        pd.DataFrame(x).add_prefix("gene"),
        reference=None if answer["reference"] == "rest" else answer["reference"],
        scale="log2p1" if answer["base"] else "log1p",
    )
    table, expected = frame(found.scanpy_table()), pd.DataFrame(answer["table"])
    # Against a reference, scanpy leaves out the last column.
    assert list(table)[: expected.shape[1]] == list(expected)
    assert table["group"].tolist() == expected["group"].tolist()
    assert table["scores"].tolist() == pytest.approx(expected["scores"].tolist(), abs=1e-6)
    table, expected = (t.set_index(["group", "names"]).sort_index() for t in (table, expected))
    for key in expected:  # scanpy stores two columns as float32.
        tolerance = 1e-6 if key in ("scores", "logfoldchanges") else 1e-10
        np.testing.assert_allclose(table[key], expected[key], tolerance, err_msg=key)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("n", [60, 30_000])
@pytest.mark.parametrize("nan_policy", ["omit", "propagate"])
def test_a_reference_gives_the_results_of_each_pair_alone(rng, form, n, nan_policy):
    y = rng.permutation(n) % 4
    x = rng.normal(size=(n, 8)) * (rng.random((n, 8)) < np.linspace(0, 1, 8))
    x[:, ::2] = x[:, ::2].round()
    x[np.argmax(y == 3), 5] = x[np.argmax(y == 2), 6] = np.nan
    options = {"nan_policy": nan_policy, "statistic": rankroc.PartialAUC(fpr=(0, 0.3))}
    found = rank_features(y, form(x), reference=2, **options)
    assert (found.classes, found.reference) == ([0, 1, 3], 2)
    for label in found.classes:
        pair = np.isin(y, (label, 2))
        expected = frame(rank_features(y[pair] == label, x[pair], **options))
        pd.testing.assert_frame_equal(rows_of(found, label)[list(expected)], expected, rtol=1e-10)
        one = rank_features(y, form(x), reference=2, pos_label=label, **options)
        pd.testing.assert_frame_equal(frame(one), rows_of(found, label), check_exact=True)
    assert "Each of 3 classes against 2" in str(found)
    assert "Class 3 against 2" in str(one)


@pytest.mark.parametrize("form", FORMS[:2])
@pytest.mark.parametrize("keys", ["cluster", "strata", "strata cluster", "sample_weight"])
def test_a_reference_under_a_design_leaves_the_other_classes_out(rng, form, keys):
    y, x = rng.permutation(120) % 3, rng.poisson(1.0, (120, 4))
    given = {"cluster": np.arange(120) // 3, "strata": np.arange(120) // 30}
    design = {key: given.get(key, rng.uniform(1, 3, 120)) for key in keys.split()}
    design |= {"weight_type": "sampling"} if keys == "sample_weight" else {}
    found = rank_features(y, form(x), reference=0, top_k=1, n_resamples=20, rng=0, **design)
    for row, label in enumerate([1, 2]):
        labels = np.where(np.isin(y, (0, label)), y == label, np.nan)
        expected = rankroc.auc_test(labels, x, axis=0, nan_policy="omit", **design)
        assert found.pvalue[row] == pytest.approx(expected.pvalue)
    assert found.top_probability.sum(axis=1) == pytest.approx([1, 1])
    assert not found.n_omitted.any()


def test_with_two_classes_the_reference_is_the_negative_one(rng):
    y, x = np.array(["ill", "well"] * 10), rng.normal(size=(20, 3))
    found = rank_features(y, x, reference="well")
    assert found.pos_label == "ill"
    assert (found.pvalue == rank_features(y, x, pos_label="ill").pvalue).all()
    assert found.log2_fold_change is None
    assert rank_features(y, x, pos_label="ill").mean is None


@pytest.mark.parametrize("scale", SCALES)
@pytest.mark.parametrize("reference", [None, 1])
@pytest.mark.parametrize("weighted", [False, True])
def test_the_fold_change_is_that_of_the_amounts_on_every_scale(rng, scale, reference, weighted):
    y = rng.permutation(3000) % 3
    amounts = rng.lognormal(size=(3000, 5)) * [1e-12, 0.1, 1, 50, 1e9]
    amounts[rng.random(amounts.shape) < 0.6] = 1 if scale in ("log", "log2", "log10") else 0
    amounts[rng.random(amounts.shape) < 0.01] = np.nan
    x, w = SCALES[scale](amounts), rng.integers(4, size=3000) if weighted else np.ones(3000)
    if scale in ("log2p1", "log10p1"):  # Adding 1 has rounded the smallest amounts.
        amounts = 1 + amounts - 1
    options = {"scale": scale, "reference": reference, "nan_policy": "omit"}
    options |= {"sample_weight": w, "weight_type": "frequency"} if weighted else {}
    found = rank_features(y, x, **options)

    def mean(values, rows):
        return np.ma.average(np.ma.array(values, mask=np.isnan(x))[rows], 0, w[rows]).data

    for row, label in enumerate(found.classes):
        own, other = y == label, y != label if reference is None else y == reference
        for key, values in (("mean", x), ("share_expressed", x != 0)):
            np.testing.assert_allclose(getattr(found, key)[row], mean(values, own), 1e-11)
            expected = mean(values, other)
            np.testing.assert_allclose(getattr(found, f"{key}_reference")[row], expected, 1e-11)
        expected = np.log2(mean(amounts, own) / mean(amounts, other))
        np.testing.assert_allclose(found.log2_fold_change[row], expected, 0, 1e-11)
    assert rank_features(y, sparse.csr_array(x), **options, workers=3) == found


def test_genes_that_a_side_lacks():
    x = pl.DataFrame({"own": [0, 0, 1, 3], "other": [2, None, 0, 0], "none": [0, 0, 0, 0]})
    with pytest.warns(rankroc.DegenerateDataWarning, match="one member"):
        found = rank_features([0, 0, 1, 1], x, scale="linear", nan_policy="omit")
    np.testing.assert_array_equal(frame(found)["log2_fold_change"], [np.inf, -np.inf, np.nan])
    assert found.mean_reference == {"own": 0, "other": 2, "none": 0}
    assert list(found.scanpy_table().names) == ["own", "none", "other"]
    assert "log2_fold_change" in str(found)


COUNTS = np.arange(12.0).reshape(6, 2)


@pytest.mark.parametrize(
    ("x", "options", "message"),
    [
        (COUNTS - 2, {"scale": "linear"}, "holds -2, and no amount is negative"),
        (COUNTS - 0.5, {"scale": "log1p"}, "holds -0.5, and no amount is negative"),
        (COUNTS * 10, {"scale": "log2"}, "holds 110, which is too large for a logarithm"),
        (COUNTS, {"scale": "log1p"}, "whole number; pass scale='linear'"),
        (COUNTS, {"scale": "ln"}, "scale is 'ln'"),
        (COUNTS, {"reference": "rest"}, "not in y_true.*leave it out to set each against the rest"),
        (COUNTS, {"reference": [0, 1]}, "pass the label of one class"),
        (COUNTS, {"reference": 1, "pos_label": 1}, "both 1"),
        (COUNTS, {"reference": 1, "pos_label": 7}, "pos_label=7 is not in y_true"),
        (COUNTS, {"layer": "counts"}, "X is of type ndarray"),
    ],
)
def test_bad_options(x, options, message):
    with pytest.raises(ValueError, match=message):
        rank_features([0, 1, 2] * 2, x, **options)


def test_no_fold_change_is_guessed():
    with pytest.raises(ValueError, match="pass scale='log1p' or scale='linear'"):
        rank_features([0, 1] * 3, COUNTS, reference=0).scanpy_table()
    grades = pd.DataFrame({"grade": pd.Categorical([1, 5, 50] * 2, ordered=True)})
    assert rank_features([0, 1] * 3, grades, reference=0).mean is None
    with pytest.raises(TypeError, match="holds categories"):
        rank_features([0, 1] * 3, grades, scale="linear")
