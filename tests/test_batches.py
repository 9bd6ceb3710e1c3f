import numpy as np
import pytest
import scipy

import rankroc
import reference
from samples import labels

# Older versions of scipy find Student's quantiles by a search that stops early.
LIMIT_TOLERANCE = 1e-6 if np.lib.NumpyVersion(scipy.__version__) < "1.17.0" else 1e-11


@pytest.mark.parametrize("dtype", ["f8", ">f4", "i2", "u1"])
@pytest.mark.parametrize("axis", [0, 1, 2, -1])
@pytest.mark.parametrize("own_labels", [False, True])
def test_any_axis_and_strides(rng, dtype, axis, own_labels):
    x = rng.integers(100, size=(74, 45, 70)).astype(dtype)[::-2]
    y = labels(rng, x.shape[axis])
    moved = np.moveaxis(x, axis, -1)
    each = np.broadcast_to(y, moved.shape)
    if own_labels:
        each = rng.permuted(each, axis=-1)
        y = np.ascontiguousarray(np.moveaxis(each, -1, axis))
    expected = [reference.auc_by_pairs(each[at], moved[at]) for at in np.ndindex(moved.shape[:-1])]
    for workers in (1, 3):
        found = rankroc.auc(y, x, axis=axis, workers=workers)
        np.testing.assert_array_equal(found, np.reshape(expected, moved.shape[:-1]))


def test_labels_and_scores_broadcast(rng):
    y, x = rng.integers(2, size=(3, 1, 40)), rng.normal(size=(4, 40))
    expected = [[reference.auc_by_pairs(row, scores) for scores in x] for row in y[:, 0]]
    assert rankroc.auc(y, x, axis=-1).tolist() == expected
    assert rankroc.auc(y[:, 0].T, x[0], axis=0).tolist() == [row[0] for row in expected]


def test_long_columns(rng):
    y, x = labels(rng, 120_000), rng.normal(size=(120_000, 11))
    assert rankroc.auc(y, x, axis=0).tolist() == [reference.auc_by_search(y, c) for c in x.T]


def test_an_empty_batch():
    assert rankroc.auc([0, 1, 1], np.empty((0, 3))).shape == (0,)
    assert rankroc.auc(np.empty((0, 3)), np.empty((0, 3)), axis=1).shape == (0,)
    assert rankroc.auc_interval([0, 1, 1], np.empty((2, 0, 3))).low.shape == (2, 0)


@pytest.mark.parametrize(
    "analyse",
    [
        lambda y, a, b: rankroc.auc_interval(y, a),
        lambda y, a, b: rankroc.auc_interval(y, a, method="score", alternative="less"),
        lambda y, a, b: rankroc.auc_test(y, a),
        lambda y, a, b: rankroc.auc_test(y, a, null=0.7),
        lambda y, a, b: rankroc.delong_test(y, a, b, alternative="greater"),
        lambda y, a, b: rankroc.delong_test(y, b, a, y_true_b=y),
    ],
)
def test_a_batch_equals_its_vectors(rng, analyse):
    y = labels(rng, 30)
    a, b = rng.normal(size=(1500, 30)) + y * np.linspace(0, 6, 1500)[:, None], rng.normal(size=30)
    batch = analyse(y, a, b).to_dict()
    for k in range(0, 1500, 25):
        for key, value in analyse(y, a[k], b).to_dict().items():
            assert batch[key][k] == pytest.approx(
                value[0], rel=LIMIT_TOLERANCE if key in ("low", "high") else 1e-11
            ), key


def test_vectors_of_one_class_give_nan_and_one_warning():
    y = [[0, 1, 0, 1], [1, 1, 1, 1], [0, 0, 0, 0]]
    with pytest.warns(rankroc.DegenerateDataWarning, match="2 of 3 vectors") as caught:
        result = rankroc.auc_interval(y, [1, 2, 3, 4], axis=-1)
    assert [warning.filename for warning in caught] == [__file__]
    np.testing.assert_array_equal(result.estimate, [0.75, np.nan, np.nan])


def test_missing_values_are_handled_per_vector():
    y, x = [0, 0, 1, 1], [[1, np.nan, 2, 3], [1, 4, 2, 3], [np.nan, np.nan, 2, 3]]
    np.testing.assert_array_equal(rankroc.auc(y, x, nan_policy="propagate"), [np.nan, 0.5, np.nan])
    with pytest.warns(rankroc.DegenerateDataWarning, match="1 of 3 vectors"):
        result = rankroc.auc_test(y, x, nan_policy="omit")
    np.testing.assert_array_equal(result.estimate, [1, 0.5, np.nan])
    assert result.n_omitted.tolist() == [1, 0, 2]


def test_vectors_cannot_disagree_on_the_negative_label():
    with pytest.raises(ValueError, match="more than two values"):
        rankroc.auc([[0, 1, 1], [-1, 1, 1]], [1, 2, 3], axis=1)


@pytest.mark.parametrize("dtype", ["f8", ">f4", "i8", "u1"])
@pytest.mark.parametrize(("n", "positives"), [(2, 1), (13, 9), (60, 30), (127, 6)])
def test_many_short_vectors_in_any_layout(rng, each_isa, dtype, n, positives):
    y, x = rng.permutation(n) < positives, (abs(rng.normal(size=(901, n))) * 9).astype(dtype)
    if dtype == "i8":
        x[::7] = rng.choice([-(2**63), 1 - 2**63, 2**63 - 2, 2**63 - 1], x[::7].shape)
    first, second = x[:, y, None], x[:, None, ~y]
    expected = ((first > second) + (first == second) / 2).mean(axis=(1, 2))
    for _ in each_isa():
        assert rankroc.auc(y, x) == pytest.approx(expected)
        assert rankroc.auc(y, x.T.copy(), axis=0, direction="lower") == pytest.approx(1 - expected)
        assert rankroc.auc(y[::-1], x[::-2, ::-1]) == pytest.approx(expected[::-2])


def test_one_nan_among_many_short_vectors(rng):
    y, x = np.arange(20) % 2, rng.normal(size=(1000, 20))
    expected = rankroc.auc(y, x)
    x[700, 3], expected[700] = np.nan, np.nan
    np.testing.assert_array_equal(rankroc.auc(y, x, nan_policy="propagate"), expected)
    with pytest.raises(ValueError, match="1 missing value"):
        rankroc.auc(y, x)
