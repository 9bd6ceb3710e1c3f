import datetime

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import rankroc
import reference


@pytest.mark.filterwarnings("ignore::rankroc.DegenerateDataWarning")
@pytest.mark.parametrize(("n", "n_groups"), [(50, 1), (3000, 400), (300_000, 3), (300_000, 2000)])
@pytest.mark.parametrize("workers", [1, 3])
def test_ragged_groups_in_any_order(rng, n, n_groups, workers):
    y, x = rng.random(n) < 0.3, rng.normal(size=n).round(2)
    keys = (n_groups * rng.random(n) ** 3).astype(int) - 5
    result = rankroc.auc_by_group(y, x, keys, workers=workers)
    parts = pd.DataFrame({"y": y, "x": x}).groupby(keys)
    expected = [
        reference.auc_by_search(p.y, p.x) if p.y.nunique() == 2 else np.nan for _, p in parts
    ]
    np.testing.assert_array_equal(result.auc, expected)
    np.testing.assert_array_equal(result.groups, np.unique(keys))
    np.testing.assert_array_equal(result.n_positives, parts.y.sum())


Y = [0, 1, 1, 0, 0]
X = [1, 5, 2, 6, 3]
DAYS = [datetime.date(2020, 1, 1), datetime.date(2021, 1, 1)]


@pytest.mark.parametrize(
    "container", [list, np.array, pd.Series, pd.Categorical, pl.Series, pa.array]
)
@pytest.mark.parametrize("pair", [["b", "z"], [2**60, 2**60 + 1], [-0.5, 0.5], [False, True], DAYS])
def test_keys_of_any_type_come_out_sorted(container, pair):
    result = rankroc.auc_by_group(Y, X, container([pair[k] for k in (1, 0, 1, 0, 1)]))
    assert (result.groups.tolist(), result.auc.tolist()) == (pair, [0, 0.5])
    assert pd.DataFrame(result.to_dict()).shape == pl.DataFrame(result.to_dict()).shape == (2, 5)


@pytest.mark.parametrize("pair", [[("a", 1), ("a", 2)], [1, "1"]])
def test_compound_and_mixed_keys(pair):
    result = rankroc.auc_by_group(Y, X, [pair[k] for k in (0, 1, 0, 1, 0)])
    assert dict(zip(result.groups, result.auc, strict=True)) == {pair[0]: 0.5, pair[1]: 0}


def test_groups_of_one_class_warn_once():
    with pytest.warns(rankroc.DegenerateDataWarning, match="2 of 3 groups") as caught:
        result = rankroc.auc_by_group(Y, X, [1, 1, 2, 3, 3])
    assert len(caught) == 1
    np.testing.assert_array_equal(result.auc, [1, np.nan, np.nan])


@pytest.mark.parametrize(
    "keys", [[7, 8, 7, 8, None], [7, 8, 7, 8, np.nan], ["a", "b", "a", "b", None]]
)
def test_missing_keys(keys):
    with pytest.raises(ValueError, match="1 missing keys"):
        rankroc.auc_by_group(Y, X, keys)
    assert rankroc.auc_by_group(Y, X, keys, nan_policy="omit").auc.tolist() == [1, 0]


def test_options_apply_within_each_group(rng):
    n = 40_000
    y, x, w, keys = (
        rng.integers(2, size=n),
        rng.normal(size=n).round(1),
        rng.random(n),
        rng.integers(9, size=n),
    )
    x[::50] = np.nan
    options = {"pos_label": 0, "direction": "lower", "nan_policy": "omit"}
    result = rankroc.auc_by_group(y, x, keys, sample_weight=w, **options)
    expected = [
        rankroc.auc(y[keys == k], x[keys == k], sample_weight=w[keys == k], **options)
        for k in range(9)
    ]
    assert (result.auc.tolist(), result.n_omitted.sum()) == (expected, 800)


def test_bad_input():
    with pytest.raises(ValueError, match="one key for each of the 5 rows"):
        rankroc.auc_by_group(Y, X, [1, 2])
    with pytest.raises(ValueError, match="only one class"):
        rankroc.auc_by_group([1] * 5, X, X)
    with pytest.raises(ValueError, match="different pandas indexes"):
        rankroc.auc_by_group(pd.Series(Y), X, pd.Series(X)[::-1])


def test_several_key_columns():
    keys = pd.DataFrame({"site": list("ababa"), "year": [1, 2, 1, 2, np.nan]})
    result = rankroc.auc_by_group(Y, X, keys, nan_policy="omit")
    assert (result.groups.tolist(), result.auc.tolist()) == ([("a", 1), ("b", 2)], [1, 0])
    assert result.n_ungrouped == 1
