from collections import deque
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import rankroc
import reference
from samples import DTYPES, labels

Y = [0, 1, 0, 1, 1]
X = [1, 3, 2, 2, 0]
EXPECTED = reference.auc_by_pairs(Y, X)
GRADES = ["none", "low", "mid", "high"]
WORDS = [GRADES[x] for x in X]
BIG = [2**60 + x for x in X]


def misaligned(array):
    raw = np.zeros(array.nbytes + 1, np.uint8)[1:].view(array.dtype)
    raw[:] = array
    return raw


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("n", [7, 1500, 20_000])
def test_any_dtype_byte_order_stride_and_alignment(rng, dtype, n):
    y, x = labels(rng, n), rng.integers(-100, 100, n).astype(dtype)
    expected = reference.auc_by_search(y, x)
    for layout in (
        lambda a: a,
        lambda a: a.astype(a.dtype.newbyteorder()),
        lambda a: np.repeat(a, 3)[::3],
        lambda a: a[::-1].copy()[::-1],
        misaligned,
    ):
        assert rankroc.auc(layout(y.astype(dtype)), layout(x)) == expected


def test_every_float16_ranks_as_its_value():
    x = np.arange(2**16, dtype=np.uint16).view(np.float16)
    curve = rankroc.roc(np.arange(2**16) % 2, x, nan_policy="omit")
    np.testing.assert_array_equal(curve.thresholds[1:], np.unique(x[~np.isnan(x)])[::-1])


def test_bools_with_other_bytes(rng):
    raw, x = rng.choice([0, 0, 1, 2, 128, 255], 203).astype(np.uint8), rng.normal(size=203)
    assert rankroc.auc(raw.view(bool), x) == reference.auc_by_pairs(raw > 0, x)


@pytest.mark.parametrize(
    "scores",
    [
        tuple(X),
        np.array(X)[:, None],
        np.array(X, object),
        np.array(X, np.longdouble),
        [Decimal(x) / 3 for x in X],
        [Fraction(x, 3) for x in X],
        [np.int64(BIG[0]), *BIG[1:4], 0.5],
        deque([*BIG[:4], 0.5]),
        [2**70 + 1, 2**70 + 3, 2**70 + 2, 2**70 + 2, np.True_],
        [*map(float, X[:4]), -np.inf],
        pd.Series(X),
        pd.Index(X),
        pd.array(BIG, "Int64"),
        pd.Series(BIG, dtype="int64[pyarrow]"),
        pd.Series(X, dtype="Sparse[int]"),
        pd.Categorical(WORDS, GRADES, ordered=True),
        pl.Series(BIG),
        pl.Series(BIG, dtype=getattr(pl, "Int128", pl.Int64)),
        pl.Series(X).cast(pl.Decimal(10, 2)),
        pl.Series(WORDS, dtype=pl.Enum(GRADES)),
        pa.array(BIG),
        pa.chunked_array([X[:2], X[2:]]),
        pa.DictionaryArray.from_arrays(X, GRADES, ordered=True),
    ],
    ids=lambda scores: type(scores).__name__,
)
def test_kinds_of_scores(scores):
    assert rankroc.auc(Y, scores) == rankroc.roc(Y, scores).auc == EXPECTED


def test_read_only_memmap(tmp_path):
    np.save(tmp_path / "x.npy", X)
    assert rankroc.auc(Y, np.load(tmp_path / "x.npy", mmap_mode="r")) == EXPECTED


def test_tensors():
    torch = pytest.importorskip("torch")
    for dtype in (torch.float32, torch.bfloat16):
        assert (
            rankroc.auc(torch.tensor(Y), torch.tensor(X, dtype=dtype, requires_grad=True))
            == EXPECTED
        )


@pytest.mark.parametrize(
    "container", [list, np.array, pd.Series, pd.Categorical, pl.Series, pa.array]
)
@pytest.mark.parametrize(
    ("negative", "positive", "pos_label"),
    [
        (0, 1, None),
        (-1, 1, None),
        (False, True, None),
        (-0.0, 1.0, None),
        (1, 0, 0),
        (True, False, False),
        (2, 1, 1),
        (0.5, 1.5, 1.5),
        (2**60, 2**60 + 1, 2**60 + 1),
        ("well", "ill", "ill"),
    ],
)
def test_kinds_of_labels(container, negative, positive, pos_label):
    y = container([positive if label else negative for label in Y])
    assert rankroc.auc(y, X, pos_label=pos_label) == EXPECTED


@pytest.mark.parametrize(
    "container",
    [
        lambda v: [*v, None],
        lambda v: [*v, float("nan")],
        lambda v: [*v, pd.NA],
        lambda v: np.fromiter([*v, np.ma.masked], object),
        lambda v: np.ma.array([*v, v[0]], mask=[0] * 5 + [1]),
        lambda v: pd.array([*v, None]),
        lambda v: pd.Categorical([*v, None], ordered=True),
        lambda v: pl.Series([*v, None]),
        lambda v: pa.array([*v, None]),
    ],
)
def test_kinds_of_missing_values(container):
    cases = [([*Y, 0], container(BIG), None, "y_score"), (container(Y), [*X, 9], None, "y_true")]
    cases.append((container(["b" if y else "a" for y in Y]), [*X, 9], "b", "y_true"))
    cases.append((container([y == 1 for y in Y]), [*X, 9], None, "y_true"))
    for y, x, pos_label, name in cases:
        with pytest.raises(ValueError, match=f"{name} has 1 missing value"):
            rankroc.auc(y, x, pos_label=pos_label)
        result = rankroc.auc_interval(y, x, pos_label=pos_label, nan_policy="omit")
        assert (result.estimate, result.n_omitted) == (EXPECTED, 1)
        assert np.isnan(rankroc.auc(y, x, pos_label=pos_label, nan_policy="propagate"))


def test_a_propagated_nan_reaches_every_result():
    curve = rankroc.roc([*Y, 0], [*X, np.nan], nan_policy="propagate")
    other = rankroc.roc([*Y, 0], [3, 1, 2, 6, 4, 5])
    values = [curve.auc, curve.tpr[0], curve.interval().low, curve.test().pvalue]
    values += [curve.components.positives[0], rankroc.compare(other, curve).pvalue]
    assert np.isnan(values).all()


def test_masks_survive_in_a_list_of_vectors():
    rows = [np.ma.array([*X, 9], mask=[0] * 5 + [1]), pd.array([*BIG, None]), [*X, np.nan]]
    assert rankroc.auc([*Y, 0], rows, nan_policy="omit").tolist() == [EXPECTED] * 3


def test_series_go_by_position_only_beside_a_default_index():
    keyed = pd.Series(Y, [10, 3, 7, 1, 12])
    assert (
        rankroc.auc(keyed, pd.Series(X))
        == rankroc.auc(keyed, pd.Series(X, keyed.index))
        == EXPECTED
    )
    with pytest.raises(ValueError, match="different pandas indexes"):
        rankroc.auc(keyed, pd.Series(X, [11, 3, 7, 1, 12]))
    with pytest.raises(ValueError, match="score_a and score_b have different"):
        rankroc.delong_test(Y, keyed, keyed.sort_index())


def test_inputs_are_neither_changed_nor_kept(two_markers):
    y, a, _ = two_markers
    ids = np.arange(80)
    copies = [array.copy() for array in (y, a, ids)]
    curve = rankroc.roc(y, a, ids=ids)
    for array, copy in zip((y, a, ids), copies, strict=True):
        np.testing.assert_array_equal(array, copy)
        array[:] = 0
    fresh = rankroc.roc(copies[0], copies[1], ids=copies[2])
    assert curve.interval() == fresh.interval()
    assert rankroc.compare(curve, fresh).pvalue == 1
    np.testing.assert_array_equal(curve.thresholds, fresh.thresholds)


@pytest.mark.parametrize(
    ("y", "x", "options", "error", "message"),
    [
        (Y, X[:4], {}, ValueError, "y_true has 5 subjects but y_score has 4"),
        ([], [], {}, ValueError, "y_true is empty"),
        (Y, np.ones((5, 2)), {}, ValueError, r"y_score\[:, 1\]"),
        (Y, np.ones((5, 3)), {}, ValueError, "pass axis=0"),
        (Y, np.ones((5, 5)), {}, ValueError, "two axes as long"),
        ([Y, Y], [X, X], {}, ValueError, "pass axis="),
        ([Y, Y], [X, X, X], {"axis": 1}, ValueError, "do not broadcast"),
        (Y, X, {"axis": 1}, ValueError, "axis is 1"),
        (Y, [X, X[:3]], {}, ValueError, "different lengths"),
        ([1] * 5, X, {}, ValueError, "only one class, 1"),
        ([[0] * 5], [X, X], {"axis": 1}, ValueError, "only one class, 0"),
        ([0, 0], [1, np.nan], {"nan_policy": "propagate"}, ValueError, "only one class, 0"),
        (
            pd.Series(Y),
            [pd.Series(X), pd.Series(X)[::-1]],
            {},
            ValueError,
            r"y_score\[1\] have diff",
        ),
        ([0] * 5, [X, X], {}, ValueError, "only one class, 0"),
        (["a"] * 5, X, {"pos_label": "a"}, ValueError, "only one class, 'a'"),
        ([0, 1], [1, np.nan], {"nan_policy": "omit"}, ValueError, "only one class is left"),
        ([0, 1, -1, 0, 1], X, {}, ValueError, "more than two values: -1, 0, 1"),
        ([0, 1, "1", 0, 1], X, {"pos_label": 1}, ValueError, "0, 1, '1'"),
        (np.linspace(0, 1, 20), np.arange(20) % 2, {}, ValueError, "labels come first"),
        (Y, X, {"pos_label": 2}, ValueError, "pos_label=2 is not in y_true"),
        (Y, X, {"pos_label": "1"}, ValueError, "pos_label='1' is not in y_true"),
        (Y, X, {"pos_label": 1.5}, ValueError, "is not in y_true"),
        (Y, X, {"pos_label": [1]}, ValueError, "the one label"),
        (Y, X, {"direction": "auto"}, ValueError, "'higher', 'lower'"),
        (Y, X, {"nan_policy": "drop"}, ValueError, "'raise', 'omit', 'propagate'"),
        (Y, X, {"workers": 0}, ValueError, "workers is 0"),
        (Y, X, {"workers": 1.5}, TypeError, "workers is 1.5"),
        (Y, X, {"progress": "yes"}, TypeError, "progress is 'yes'"),
        (Y, WORDS, {}, TypeError, "y_score holds 'low'"),
        (Y, pd.Categorical(X), {}, TypeError, "unordered"),
        (Y, np.array(X, complex), {}, TypeError, "dtype complex128"),
        (Y, np.array(X, "M8[D]"), {}, TypeError, "dtype datetime64"),
        (Y, iter(X), {}, TypeError, "y_score is of type list_iterator"),
        (None, X, {}, TypeError, "y_true is of type NoneType"),
    ],
)
def test_bad_input(y, x, options, error, message):
    with pytest.raises(error, match=message):
        rankroc.auc(y, x, **options)


def test_limits_are_refused_at_once():
    y, x = np.broadcast_to(True, 2**32), np.broadcast_to(0.5, 2**32)
    with pytest.raises(ValueError, match="the limit is 4,294,967,295"):
        rankroc.auc(y, x)
    with pytest.raises(ValueError, match="limit of 100,000,000"):
        rankroc.auc_interval(Y, X, method="bootstrap", n_resamples=10**8 + 1)
