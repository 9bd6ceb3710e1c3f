"""Averages over many labels, and a class of one member among many classes."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from sklearn.metrics import roc_auc_score

import rankroc
from rankroc._statistics import multilabel

AVERAGES = ["macro", "weighted", "micro"]


def tables(rng, n=300, count=6):
    y = rng.random((n, count)) < np.linspace(0.15, 0.5, count)
    x = y * np.linspace(2, 0.2, count) + rng.normal(size=(n, 1)) + rng.normal(size=y.shape)
    return y, x.round(1)


def numbers(result):
    return [result.estimate, result.standard_error, result.low, result.high]


@pytest.mark.parametrize("average", AVERAGES)
def test_estimates_are_scikit_learns_from_any_container(rng, average, monkeypatch):
    (y, x), w = tables(rng), rng.random(300)
    result = rankroc.multilabel_auc(y, x, average=average)
    assert result.estimate == pytest.approx(roc_auc_score(y, x, average=average))
    assert (result.n_positives, result.n_negatives) == (y.sum(), (~y).sum())
    weighted = rankroc.multilabel_auc(
        y, x, average=average, sample_weight=w, weight_type="sampling"
    )
    assert weighted.estimate == pytest.approx(roc_auc_score(y, x, average=average, sample_weight=w))
    monkeypatch.setattr(multilabel, "CELLS_PER_BLOCK", 1)
    mixed = pd.DataFrame(x * 10).round().astype({0: int})
    for data, options in (
        ((y.tolist(), x.tolist()), {}),
        ((sparse.csr_matrix(y), mixed), {}),
        ((pl.DataFrame(y), pl.DataFrame(x)), {}),
        ((pd.DataFrame(np.where(y, "yes", "no")), x), {"pos_label": "yes"}),
        ((2 * y - 1, -x), {"direction": "lower"}),
    ):
        found = rankroc.multilabel_auc(*data, average=average, **options)
        assert numbers(found) == pytest.approx(numbers(result))


@pytest.mark.parametrize("average", AVERAGES)
@pytest.mark.parametrize("size", [1, 4])
def test_the_standard_error_is_the_jackknifes_over_subjects(rng, average, size):
    y, x = (table.repeat(size, 0) for table in tables(rng, 400, 4))
    cluster = np.arange(len(y)) // size
    left_out = (cluster != np.arange(400)[:, None]).astype(float)
    if average == "micro":
        values = rankroc.auc(y.ravel(), x.ravel(), sample_weight=left_out.repeat(4, 1))
    else:
        aucs = rankroc.auc(y.T, x.T, sample_weight=left_out[:, None], axis=-1)
        values = np.average(aucs, 1, left_out @ y if average == "weighted" else None)
    result = rankroc.multilabel_auc(y, x, average=average, cluster=cluster if size > 1 else None)
    assert result.standard_error == pytest.approx(values.std() * 399**0.5, 0.04)


@pytest.mark.parametrize("design", [None, "cluster", "strata", "folds"])
def test_one_label_has_the_standard_error_of_its_auc(rng, design):
    y, x = tables(rng, count=1)
    options = (
        {} if design is None else {design: np.arange(300) % (40 if design == "cluster" else 3)}
    )
    result, alone = (
        rankroc.multilabel_auc(y, x, **options),
        rankroc.auc_interval(y[:, 0], x[:, 0], **options),
    )
    assert numbers(result)[:2] == pytest.approx(numbers(alone)[:2], 0.02 if design else 1e-9)
    copies = rankroc.multilabel_auc(y.repeat(9, 1), x.repeat(9, 1), **options)
    assert copies.standard_error == pytest.approx(alone.standard_error, 0.1)
    micro = rankroc.multilabel_auc(y.repeat(9, 1), x.repeat(9, 1), average="micro", **options)
    assert numbers(micro)[:2] == pytest.approx(numbers(alone)[:2], 0.02)


@pytest.mark.parametrize("average", AVERAGES)
def test_frequencies_stand_for_repeated_rows(rng, average):
    (y, x), w = tables(rng), rng.integers(4, size=300)
    given = rankroc.multilabel_auc(y, x, average=average, sample_weight=w, weight_type="frequency")
    repeated = rankroc.multilabel_auc(y.repeat(w, 0), x.repeat(w, 0), average=average)
    assert numbers(given) == pytest.approx(numbers(repeated))


@pytest.mark.parametrize("average", AVERAGES)
def test_missing_cells(rng, average):
    y, x = tables(rng)
    gone = rng.random(y.shape) < 0.2
    labels, scores = np.where(gone, np.nan, y), np.where(gone, np.nan, x)
    results = [
        rankroc.multilabel_auc(*data, average=average, nan_policy="omit")
        for data in (
            (labels, x),
            (y, scores),
            (y, pl.DataFrame(scores).fill_nan(None)),
            (np.ma.array(y, mask=gone), x),
        )
    ]
    assert all(result == results[0] for result in results)
    assert results[0].n_omitted == gone.sum()
    if average == "macro":
        assert results[0].estimate == pytest.approx(
            rankroc.auc(y, scores, axis=0, nan_policy="omit").mean()
        )
    assert np.isnan(rankroc.multilabel_auc(y, scores, average=average, nan_policy="propagate").low)
    with pytest.raises(ValueError, match=f"y_score has {gone.sum()} missing"):
        rankroc.multilabel_auc(y, scores, average=average)


@pytest.mark.parametrize("design", [None, "cluster", "strata", "folds"])
def test_rare_labels_do_not_void_the_interval(rng, design):
    y, x = tables(rng)
    options = (
        {} if design is None else {design: np.arange(300) % (40 if design == "cluster" else 3)}
    )
    common = rankroc.multilabel_auc(y, x, **options)
    y[:, 0], y[:, 1] = np.arange(300) == 7, False
    with pytest.warns(rankroc.DegenerateDataWarning, match="1 of 6 labels have one class"):
        result = rankroc.multilabel_auc(y, x, **options)
    assert result.name == "Macro-averaged AUC (5 labels)"
    assert result.low < result.estimate < result.high
    assert result.high - result.low > 2 * (common.high - common.low)


@pytest.mark.parametrize("scheme", ["ovo", "ovr"])
@pytest.mark.parametrize("design", [None, "cluster", "strata"])
def test_a_class_of_one_does_not_void_the_multiclass_interval(rng, scheme, design):
    y = np.append(np.arange(119) % 3, 3)
    x = rng.normal(size=(120, 4)) + np.eye(4)[y]
    options = {"scheme": scheme} | ({} if design is None else {design: np.arange(120) // 4})
    result = rankroc.multiclass_auc(y, x, **options)
    others = rankroc.multiclass_auc(y[:-1], x[:-1, :3], scheme=scheme)
    assert result.low < result.estimate < result.high
    assert result.high - result.low > others.high - others.low
    with pytest.warns(rankroc.DegenerateDataWarning, match="one member"):
        assert np.isnan(rankroc.multiclass_auc(y, x, method="delong", **options).low)


def test_bad_input(rng):
    y, x = tables(rng)
    with pytest.raises(ValueError, match="call multiclass_auc"):
        rankroc.multilabel_auc(y[:, 0], x)
    with pytest.raises(ValueError, match="no label of y_true has both classes"):
        rankroc.multilabel_auc(y | True, x)
    with pytest.raises(ValueError, match="one weight for each subject"):
        rankroc.multilabel_auc(y, x, sample_weight=abs(x), weight_type="sampling")
    with pytest.raises(ValueError, match="share column names in different places"):
        rankroc.multilabel_auc(pl.DataFrame(y), pl.DataFrame(x)[:, ::-1])
    with pytest.raises(ValueError, match="average is 'samples'"):
        rankroc.multilabel_auc(y, x, average="samples")
