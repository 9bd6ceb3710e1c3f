import datetime
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import rankroc
import reference
from rankroc._inputs.texts import from_arrow_text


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


WORDS = ["", "a", "a\0b", "é", "ā", "字", "😀", *("x" * n + end for n in range(40) for end in "ab")]


def in_chunks(words, kind):
    whole = pa.array(["skipped", *words], kind)
    return pa.chunked_array([whole[1:4], whole[4:4], whole[4:]])


@pytest.mark.parametrize(
    "container",
    [
        list,
        pd.Series,
        lambda words: pd.Series(words, dtype="string[python]"),
        lambda words: pl.Series(["skipped", *words[:9]])[1:].append(pl.Series(words[9:])),
        lambda words: in_chunks(words, pa.string()),
        lambda words: in_chunks(words, pa.large_string()),
        lambda words: np.ma.masked_equal([word or "?" * (word is None) for word in words], "?"),
    ],
)
def test_text_keys_of_every_length(rng, container):
    words = [[*WORDS[:2], *WORDS[3:], None][k] for k in rng.integers(len(WORDS), size=4000)]
    y, x = rng.random(4000) < 0.5, rng.random(4000)
    result = rankroc.auc_by_group(y, x, container(words), nan_policy="omit")
    distinct, keys = sorted(set(words) - {None}), np.array(words, object)
    assert (result.groups.tolist(), result.n_ungrouped) == (distinct, words.count(None))
    assert result.auc.tolist() == [rankroc.auc(y[keys == k], x[keys == k]) for k in distinct]


@pytest.mark.parametrize(
    "container", [list, np.array, pl.Series, lambda words: in_chunks(words, pa.string())]
)
def test_threads_agree_on_text_keys_that_only_some_of_them_meet(rng, container):
    n = 200_003
    codes = (rng.integers(300, size=n) + np.arange(n) // 41_000 * 100) * 7 % 701
    y, x = rng.random(n) < 0.5, rng.random(n)
    names = np.array([f"{k // 10:02} of one long name {k % 10}" for k in range(701)], object)
    keys, expected = container(names[codes].tolist()), rankroc.auc_by_group(y, x, codes / 2)
    for workers in (1, 3):
        result = rankroc.auc_by_group(y, x, keys, workers=workers)
        assert result.groups.tolist() == names[np.unique(codes)].tolist()
        np.testing.assert_array_equal(result.auc, expected.auc)


@pytest.mark.parametrize("pair", [["a", "a\0"], ["a", "\ud800"], [b"a", b"b"]])
def test_unusual_text_keys(pair):
    result = rankroc.auc_by_group(Y, X, [pair[k] for k in (1, 0, 1, 0, 1)])
    assert (result.groups.tolist(), result.auc.tolist()) == (pair, [0, 0.5])


@pytest.mark.filterwarnings("ignore::rankroc.DegenerateDataWarning")
@pytest.mark.parametrize("container", [pd.DataFrame, pl.DataFrame, pa.table, dict])
def test_several_keys_come_back_as_columns_that_parquet_stores(rng, container, tmp_path):
    keys = {
        "site": rng.choice(["b", "a", "c"], 500).tolist(),
        "id": rng.choice([2**60, -5, 2**60 + 1], 500),
        "day": [DAYS[k] for k in rng.integers(2, size=500)],
        "auc": rng.choice([0.123456, -0.5], 500),
    }
    y, x = rng.random(500) < 0.5, rng.random(500)
    result = rankroc.auc_by_group(y, x, container(keys))
    assert "groups" not in vars(result)
    assert "0.123456" in repr(result)
    parts = pd.DataFrame(keys | {"y": y, "x": x}).groupby(list(keys))
    np.testing.assert_array_equal(result.auc, [reference.auc_by_search(p.y, p.x) for _, p in parts])
    pd.DataFrame(result.to_dict()).to_parquet(tmp_path / "pandas")
    pl.DataFrame(result.to_dict()).write_parquet(tmp_path / "polars")
    stored = pl.read_parquet(tmp_path / "polars")
    assert stored.columns[:5] == ["site", "id", "day", "group_auc", "auc"]
    assert stored[:, :4].rows() == [key for key, _ in parts] == result.groups.tolist()
    assert pickle.loads(pickle.dumps(result)) == result


@pytest.mark.parametrize("dtype", ["M8[M]", "M8[D]", "M8[s]", "M8[ns]", "m8[D]", "m8[s]"])
def test_times_of_any_unit_go_through_parquet(dtype, tmp_path):
    keys = np.array([5000, 5000, 2000, 2000]).astype(dtype)
    result = rankroc.auc_by_group([0, 1, 0, 1], [1, 2, 4, 3], {"when": keys, "site": [1] * 4})
    pl.DataFrame(result.to_dict()).write_parquet(tmp_path / "aucs")
    stored = pl.read_parquet(tmp_path / "aucs")
    assert (stored["when"].to_numpy() == keys[[2, 0]]).all()
    assert stored["auc"].to_list() == [0, 1]


@pytest.mark.parametrize("words", [["é", None, "", "é", "a" * 20], [None, None], []])
def test_text_without_an_arrow_stream_is_coded_alike(words):
    class Streamless:  # As the columns of polars 1.0 and pyarrow 15 are.
        def __array__(self, dtype=None, copy=None):
            return np.array(words, dtype)

    def decoded(column):
        data, mask, levels, *_ = from_arrow_text(column)
        return [None if mask is not None and mask[k] else levels[x] for k, x in enumerate(data)]

    assert decoded(Streamless()) == decoded(pl.Series(words, dtype=pl.String)) == words


def test_more_combinations_than_one_integer_holds(rng):
    keys = np.unique(rng.integers(2**40, size=(3000, 7)), axis=0)
    rows = rng.permutation(6000)
    result = rankroc.auc_by_group(rows % 2, rows, pd.DataFrame(keys[rows // 2]))
    np.testing.assert_array_equal(np.stack(list(result.key_columns.values()), 1), keys)
    assert (result.auc == 1).all()


def test_tuples_are_split_into_columns():
    columns = rankroc.auc_by_group(Y, X, [("a", 1), ("b", 2)] * 2 + [("a", 1)]).to_dict()
    assert (columns["groups_0"].tolist(), columns["groups_1"].tolist()) == (["a", "b"], [1, 2])


@pytest.mark.parametrize("container", [pd.DataFrame, pl.DataFrame, dict])
def test_several_models_are_labelled(rng, container):
    y, keys = rng.random(200) < 0.5, rng.integers(3, size=200)
    models = {"a": np.where(rng.random(200) < 0.1, np.nan, y + rng.normal(size=200)), "b": keys + y}
    options = {"intervals": True, "nan_policy": "omit"}
    result = rankroc.auc_by_group(y, container(models), keys, **options)
    table = pl.DataFrame(result.to_dict())
    for name, x in models.items():
        alone = rankroc.auc_by_group(y, x, keys, **options)
        assert table.filter(name=name).drop("name").equals(pl.DataFrame(alone.to_dict()))
        assert list(result.low[name]) == list(alone.low)
        assert result.pooled().low[name] == alone.pooled().low
        assert result.pooled().n_omitted[name] == alone.pooled().n_omitted
        assert result.heterogeneity.pvalue[name] == alone.heterogeneity.pvalue


@pytest.mark.parametrize("workers", [1, 3])
def test_a_batch_has_the_groups_on_its_last_axis(rng, workers):
    y, x, keys = rng.random((5, 900)) < 0.5, rng.random((4, 5, 900)), rng.integers(3, size=900)
    result = rankroc.auc_by_group(y, x, keys, intervals=True, axis=-1, workers=workers)
    for k in range(3):
        expected = rankroc.auc_interval(y[:, keys == k], x[..., keys == k], axis=-1)
        np.testing.assert_array_equal(result.high[..., k], expected.high)
    assert result.pooled().low.shape == result.heterogeneity.pvalue.shape == (4, 5)
    by_column = rankroc.auc_by_group(y[0], x[:, 0].T, keys, axis=0)
    np.testing.assert_array_equal(by_column.auc, result.auc[:, 0])
