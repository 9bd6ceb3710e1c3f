import numpy as np
import pandas as pd
import polars as pl
import pytest

from rankroc import auc_difference, compare, roc


@pytest.fixture
def table(two_markers):
    return pd.DataFrame(dict(zip("yab", two_markers, strict=True)), index=np.arange(80) * 3)


def paired_p(table):
    return pytest.approx(auc_difference(table.y, table.a, table.b).pvalue, rel=1e-12)


def arrays(table, marker, **options):
    return roc(table.y.to_numpy(), table[marker].to_numpy(), **options)


@pytest.mark.parametrize(
    ("as_first", "as_second"),
    [
        (np.array, np.array),
        (np.array, lambda keys: np.array(keys, float)),
        (lambda keys: [f"s{k}" for k in keys], lambda keys: pl.Series([f"s{k}" for k in keys])),
        (
            lambda keys: np.array(keys, "M8[D]"),
            lambda keys: np.array(keys, "M8[D]").astype("M8[s]"),
        ),
    ],
)
def test_ids_pair_rows_in_any_order(table, as_first, as_second):
    other = table.sample(frac=1, random_state=1)
    result = compare(
        arrays(table, "a", ids=as_first(table.index)),
        arrays(other, "b", ids=as_second(other.index)),
    )
    assert (result.pairing, result.pvalue) == ("paired by id", paired_p(table))


def test_disjoint_ids_are_unpaired_despite_equal_labels(table):
    a, b = arrays(table, "a", ids=table.index), arrays(table, "b", ids=table.index + 1)
    assert not compare(a, b).paired
    with pytest.raises(ValueError, match="share no id"):
        compare(a, b, paired=True)


def test_bad_ids(table):
    a = arrays(table, "a", ids=table.index)
    for b, error, message in [
        (arrays(table, "b"), ValueError, "only one of the curves has ids"),
        (arrays(table, "b", ids=table.index[::-1]), ValueError, r"id \d+ is positive in one"),
        (arrays(table, "b", ids=table.index.astype(str)), TypeError, "text"),
    ]:
        with pytest.raises(error, match=message):
            compare(a, b)
    for ids, message in [
        ([7] * 80, "id 7 is repeated"),
        ([None, *range(79)], "missing"),
        ([1], "one key for each"),
    ]:
        with pytest.raises(ValueError, match=message):
            arrays(table, "a", ids=ids)


@pytest.mark.parametrize("paired", [None, True])
def test_a_reordered_index_pairs_by_key(table, paired):
    other = table.sort_values("b")
    result = compare(roc(table.y, table.a), roc(other.y, other.b), paired=paired)
    assert (result.pairing, result.pvalue) == ("paired by pandas index", paired_p(table))


def test_dropna_per_marker_is_refused(table):
    first, second = table.drop(3), table.drop(9)
    a, b = roc(first.y, first.a), roc(second.y, second.b)
    with pytest.raises(ValueError, match=r"ids=.*paired=False"):
        compare(a, b)
    assert not compare(a, b, paired=False).paired


def test_default_indexes_of_two_studies_are_unpaired(table):
    first, second = table.reset_index(), table[:60].reset_index()
    assert not compare(roc(first.y, first.a), roc(second.y, second.b)).paired


def test_equal_labels_pair_whatever_their_type(table):
    words = np.where(table.y, "ill", "well")
    result = compare(arrays(table, "a"), roc(words, table.b, pos_label="ill"))
    assert (result.paired, result.pvalue) == (True, paired_p(table))


def test_other_labels_are_unpaired(table):
    a, b = arrays(table, "a"), arrays(table[::-1], "b")
    assert compare(a, b).pairing == "unpaired: the label sequences differ"
    with pytest.raises(ValueError, match="the labels differ"):
        compare(a, b, paired=True)
    with pytest.raises(ValueError, match="80 and 70 rows"):
        compare(a, arrays(table[:70], "b"), paired=True)


def test_opposite_positive_classes_are_refused(table):
    with pytest.raises(ValueError, match="opposite positive classes"):
        compare(arrays(table, "a"), arrays(table, "b", pos_label=False))


def test_sorted_rows_pair_only_if_ranks_are_identical(table):
    table = table.sort_values(["y", "a"])
    assert (
        compare(arrays(table, "a"), roc(table.y.to_numpy(), np.exp(table.a.to_numpy()))).pvalue == 1
    )
    shifted = roc(table.y.to_numpy(), (table.a + table.y).to_numpy())
    with pytest.raises(ValueError, match="sorted within each class"):
        compare(arrays(table, "a"), shifted)
    assert compare(arrays(table, "a"), shifted, paired=True).paired


def test_arrays_are_not_curves(table):
    with pytest.raises(TypeError, match="auc_difference"):
        compare(table.a, table.b)


def test_paired_true_does_not_fall_back_on_position_after_dropna(two_markers):
    table = pd.DataFrame(dict(zip("yab", two_markers, strict=True))).sort_values(
        "y", ignore_index=True
    )
    first, second = table.drop(79), table.drop(60)
    with pytest.raises(ValueError, match="share 78 keys"):
        compare(roc(first.y, first.a), roc(second.y, second.b), paired=True)


def test_ids_of_types_that_cannot_be_equal_are_refused(table):
    days = pd.date_range("2020", periods=80).as_unit("ns")
    for other in (list(days), days.date):
        with pytest.raises(TypeError, match="give both one type"):
            compare(arrays(table, "a", ids=days), arrays(table, "b", ids=other))


def test_swapping_reordered_curves_keeps_the_bootstrap(table):
    other = table.sample(frac=1, random_state=1)
    a, b = roc(table.y, table.a), roc(other.y, other.b)
    one, two = (compare(*pair, method="bootstrap", rng=0) for pair in ((a, b), (b, a)))
    assert one.statistic == -two.statistic > 0
