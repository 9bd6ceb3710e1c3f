"""Intervals and curves of a Dask vector that no task holds whole."""

from decimal import Decimal
from functools import partial

import dask
import dask.array as da
import numpy as np
import pandas as pd
import pytest

import rankroc as r
from samples import KINDS, labels
from stored_objects import describe, differences


@pytest.fixture(autouse=True)
def small_chunks(monkeypatch):
    """Every vector here counts as long, and joining its chunks is an error."""
    monkeypatch.setattr("rankroc._dask.batches._whole_vectors", None)
    with dask.config.set({"array.chunk-size": 64, "scheduler": "sync"}):
        yield


def assert_alike(lazy, expected):
    found = lazy.compute()
    assert not differences(describe(found), describe(expected), 1e-10, 1e-14)
    assert str(found) == str(expected)


@pytest.mark.filterwarnings("ignore::rankroc.DegenerateDataWarning")
@pytest.mark.parametrize("kind", ["normal", "two values", "constant", "whole range", "infinite"])
@pytest.mark.parametrize("n_chunks", [2, 21])
def test_any_scores(rng, kind, n_chunks):
    y, x = np.sort(labels(rng, 2100)), KINDS[kind](rng, 2100)  # Most chunks have one class.
    lazy = da.from_array(y, 2100 // n_chunks), da.from_array(x, 2100 // n_chunks)
    for analyse in (r.roc, r.auc_interval, partial(r.auc_test, method="mann-whitney")):
        assert_alike(analyse(*lazy), analyse(y, x))


@pytest.mark.parametrize(
    "analyse",
    [
        r.auc_interval,
        partial(r.auc_interval, method="delong", confidence_level=0.8, alternative="greater"),
        partial(r.auc_interval, method="binomial"),
        partial(r.auc_test, null=0.3, alternative="less"),
        partial(r.auc_test, method="mann-whitney"),
        lambda *data, **options: r.roc(*data, **options).interval(),
        lambda *data, **options: r.roc(*data, name="model", **options),
    ],
)
@pytest.mark.parametrize("nan_policy", ["omit", "propagate"])
@pytest.mark.parametrize("weighted", [False, True])
def test_options(rng, analyse, nan_policy, weighted):
    y = rng.choice(["ill", "well"], 500)
    x = (rng.normal(size=500) + (y == "ill")).round(1)
    x[:110] = np.nan
    options = {"pos_label": "ill", "direction": "lower", "nan_policy": nan_policy}
    if weighted:
        options |= {"sample_weight": rng.integers(4, size=500), "weight_type": "frequency"}
    lazy = da.from_array(x, ((100, 0, 150, 250),))
    assert_alike(analyse(y, lazy, **options), analyse(y, x, **options))


def test_a_nearly_perfect_marker_keeps_its_variance():
    x = np.arange(200_000)
    y = x >= 100_000
    y[[99_999, 100_000]] = True, False
    found = r.auc_interval(y, da.from_array(x, 7000), method="delong").compute()
    assert found.standard_error == pytest.approx(2**0.5 * 1e-10, rel=1e-6)


def test_a_curve_with_sampling_weights(rng):
    y, x, w = labels(rng, 300), rng.integers(9, size=300), rng.choice([1, 2.5], 300)
    options = {"sample_weight": w, "weight_type": "sampling"}
    assert_alike(
        r.roc(y, da.from_array(x, 70), **options).interval(), r.auc_interval(y, x, **options)
    )


def test_scores_that_no_dask_array_holds(rng):
    y, codes = labels(rng, 60), rng.integers(3, size=60)
    exact = np.array([Decimal("0.1"), 0.1, 2**70])[codes]
    for x in (pd.Categorical.from_codes(codes, ["low", "mid", "high"], True), exact):
        assert_alike(r.roc(da.from_array(y, 7), x), r.roc(y, x))
    assert_alike(r.auc_interval(y, da.from_array(exact, 2)), r.auc_interval(y, exact))


def test_a_curve_is_checked_at_once_and_never_paired(rng):
    y, x = labels(rng, 60), da.from_array(rng.normal(size=(2, 60)), 25)
    for arguments, options, message in [
        ((y, x), {}, "takes one vector"),
        ((y[1:], x[0]), {}, "59 subjects"),
        ((y, x[0]), {"weight_type": "frequency"}, "without sample_weight"),
        ((r.Survival(range(60), y, horizon=30), x[0]), {}, "a Survival needs the rows"),
        ((y, x[0]), {"ids": range(60)}, "ids needs the rows"),
    ]:
        with pytest.raises(ValueError, match=message):
            r.roc(*arguments, **options)
    with pytest.raises(ValueError, match="cannot be paired"):
        r.compare(*dask.compute(r.roc(y, x[0]), r.roc(y, x[1])))
