"""The ranking of features, against scipy, one vector at a time, and genefilter's answers."""

import itertools
import pickle
import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse, stats

import rankroc
from rankroc import DegenerateDataWarning, PartialAUC, SensitivityAt, rank_features

approx = pytest.approx
LOW_FPR = PartialAUC(fpr=(0, 0.1))
STATISTICS = [rankroc.AUC(), LOW_FPR, SensitivityAt(0.8), rankroc.SpecificityAt(0.7)]


def matrix(rng, n, count, classes=2):
    """Mostly zeros, with values of both signs, and ties in every other column."""
    y = rng.permutation(n) % classes
    x = rng.normal(size=(n, count)) + np.outer(y % 2, rng.normal(size=count))
    x[:, ::2] = x[:, ::2].round()
    return y, np.where(rng.random(x.shape) < np.linspace(0, 1, count), x, 0)


@pytest.mark.parametrize("alternative", ["two-sided", "greater", "less"])
@pytest.mark.parametrize(("n", "classes"), [(31, 2), (200, 5), (20_000, 3)])
def test_each_class_against_the_rest_matches_scipy(rng, n, classes, alternative):
    y, x = matrix(rng, n, 12, classes)
    x[0, 0] = 1
    found = rank_features(y, x, alternative=alternative)
    for k in range(classes) if classes > 2 else [1]:
        row = k if classes > 2 else ...
        u, p = stats.mannwhitneyu(x[y == k], x[y != k], False, alternative, method="asymptotic")
        assert found.auc[row] == approx(u / (y == k).sum() / (y != k).sum())
        assert found.pvalue[row] == approx(p)
        assert found.adjusted_pvalue[row] == approx(stats.false_discovery_control(p))
        errors = rankroc.auc_interval(y == k, x, axis=0).standard_error
        assert found.standard_error[row] == approx(errors)
        assert (found.direction[row] == "lower").tolist() == (found.auc[row] < 0.5).tolist()
        assert (np.diff(found.score[row][found.order[row]]) <= 0).all()


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("statistic", STATISTICS)
@pytest.mark.parametrize("alternative", ["two-sided", "greater", "less"])
def test_the_score_is_the_statistic_of_the_turned_feature(rng, statistic, alternative):
    y, x = matrix(rng, 90, 20, 3)
    found = rank_features(y, x, statistic=statistic, alternative=alternative)
    turned = found.auc[1] < 0.5 if alternative == "two-sided" else alternative == "less"
    expected = rankroc.auc_interval(
        y == 1, np.where(turned, -x, x), axis=0, statistic=statistic, method="bca", n_resamples=2
    )
    assert found.score[1] == approx(expected.estimate)


@pytest.mark.parametrize("form", [sparse.csc_array, sparse.csr_matrix, sparse.coo_array])
@pytest.mark.parametrize("dtype", ["f8", "f4", "i8", "i1", "u8", "?"])
@pytest.mark.parametrize(("n", "classes"), [(40, 2), (12_000, 4)])
def test_sparse_equals_dense(rng, form, dtype, n, classes):
    y, x = matrix(rng, n, 9, classes)
    x = (abs(x) if dtype == "u8" else x).astype(dtype)
    options = {"statistic": LOW_FPR, "top_k": 2, "n_resamples": 20, "rng": 0}
    found, expected = rank_features(y, form(x), **options), rank_features(y, x, **options)
    pd.testing.assert_frame_equal(pd.DataFrame(found.to_dict()), pd.DataFrame(expected.to_dict()))


def test_stored_zeros_duplicates_and_unsorted_indices():
    data, rows = np.array([2.0, -0.0, -1, 1, 3, -3, 4]), np.array([3, 1, 0, 0, 2, 4, 3])
    x, y = sparse.csc_array((data.copy(), rows.copy(), [0, 7]), (6, 1)), [0, 0, 1, 1, 0, 1]
    assert rank_features(y, x) == rank_features(y, x.toarray())
    assert (x.data.tolist(), x.indices.tolist()) == (data.tolist(), rows.tolist())


def test_a_sparse_matrix_is_never_made_dense(rng):
    n = 200_000
    x = sparse.csr_array((np.ones(n), (np.arange(n), rng.integers(n, size=n))), (n, n))
    tracemalloc.start()
    found = rank_features(np.arange(n) % 2, x)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert found.auc.shape == (n,)
    assert peak < 300 * n


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
def test_missing_values(rng, form):
    y, x = matrix(rng, 60, 6, 3)
    y = np.where(np.arange(60) == 5, np.nan, y)
    x[7:15, 4] = np.nan
    with pytest.raises(ValueError, match="y_true has missing"):
        rank_features(y, form(x))
    with pytest.raises(ValueError, match="X has 8 missing"):
        rank_features(y[6:], form(x[6:]))
    options = {"nan_policy": "omit", "top_k": 2, "n_resamples": 50, "rng": 0}
    found, kept = rank_features(y, form(x), **options), ~np.isnan(y + x[:, 4])
    assert found.pvalue[:, 4] == approx(rank_features(y[kept], x[kept]).pvalue[:, 4])
    assert found.top_probability == approx(rank_features(y, x, **options).top_probability)
    spoilt = rank_features(y[6:], form(x[6:]), nan_policy="propagate")
    assert (np.isnan(spoilt.auc).sum(), spoilt.order[0, -1]) == (3, 4)
    assert np.isnan(rank_features(y, form(x), nan_policy="propagate").auc).all()


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("statistic", STATISTICS[:3])
def test_top_probability_matches_all_possible_replicates(statistic):
    y = np.array([0, 0, 0, 1, 1, 1])
    x = np.array([[1, 4, 2, 3, 5, 6], [5, 0, 3, 0, 2, 1], [0, 0, 1, 1, 1, 0], [2, 1, 4, 3, 5, 0]]).T
    draws, expected = list(itertools.product(range(3), repeat=3)), np.zeros(4)
    for negatives, positives in itertools.product(draws, draws):
        rows = [*negatives, *np.add(positives, 3)]
        scores = rank_features(y, x[rows], statistic=statistic).score.round(12)
        last = np.sort(scores)[-2]
        expected += (scores > last) + (scores == last) * (2 - sum(scores > last)) / sum(
            scores == last
        )
    found = rank_features(y, x, statistic=statistic, top_k=2, n_resamples=40_000, rng=0)
    assert found.top_probability == approx(expected / 27**2, abs=0.01)
    assert found.top_probability.sum() == approx(2)


def test_one_seed_gives_the_same_bits(rng, each_isa):
    y, x = matrix(rng, 100, 300, 3)
    options = {"top_k": 5, "n_resamples": 300, "rng": 1}
    found = [rank_features(y, x, workers=w, **options) for _ in each_isa() for w in (1, 3)]
    assert all(one == found[0] for one in found)


def test_golub_matches_genefilter(published):
    """AUC and partial AUC of Bioconductor's genefilter::rowpAUCs, for Golub and others (1999)."""
    data = published("golub.csv")
    y, x = data.aml, data.iloc[:, 2:]
    genes = ["M55150_at", "X95735_at", "M27891_at", "M27783_s_at", "M16038_at", "M23197_at"]
    found = rank_features(y, x, alternative="greater", top_k=10, rng=0)
    assert found.top(6).feature == genes
    areas = [1, 1, 0.9932659933, 0.9797979798, 0.9764309764, 0.9764309764]
    assert found.auc[genes].tolist() == approx(areas)
    assert found.auc["M31523_at"] == approx(6 / 297)
    assert (sum(found.auc >= 0.9), sum(found.auc <= 0.1)) == (47, 61)
    shares = [0.98, 0.98, 0.86, 0.5, 0.43, 0.43]
    assert found.top_probability[genes].tolist() == approx(shares, abs=0.07)
    partial = [0.1, 0.1, 0.0932659933, 0.0797979798, 0.0875420875, 0.0764309764]
    assert rank_features(y, x, statistic=LOW_FPR).score[genes].tolist() == approx(partial)
    assert rank_features(y, x, statistic=SensitivityAt(0.9)).score["M16038_at"] == approx(10 / 11)


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
@pytest.mark.parametrize("classes", [2, 3])
def test_frames_give_named_results(rng, frame, classes):
    y, x = matrix(rng, 40, 3, classes)
    found = rank_features(y, frame(dict(zip("abc", x.T, strict=True))))
    plain = rank_features(y, x)
    assert np.array(found.auc["b"]) == approx(plain.auc[..., 1])
    table = frame(found.to_dict())
    assert list(table["auc"]) == plain.auc.ravel().tolist()
    assert list(table["feature"][:3]) == ["a", "b", "c"]
    assert found.top(1).feature[0] == "abc"[plain.order.flat[0]]
    assert pickle.loads(pickle.dumps(found)) == found
    assert "The best of 3 features by AUC" in str(found)


@pytest.mark.parametrize(
    ("y", "options", "message"),
    [
        ([1, 1, 2, 2], {}, "pass pos_label"),
        ([1, 1, 1, 1], {}, "only one class"),
        (list("nnyy"), {"pos_label": "Y"}, "is not in y_true"),
        (list("nnyY"), {"pos_label": "N"}, "is not in y_true; pass one of its 3 classes"),
        ([0.1, 0.2, 0.3, 0.4], {}, "look like measurements"),
        ([0, 1, 1], {}, "3 subjects but X has 4"),
        ([0, 0, 1, 1], {"top_k": 0}, "pass from 1 up to"),
        ([0, 0, 1, 1], {"top_k": 3}, "up to the 2 features"),
        ([0, 0, 1, 1], {"n_resamples": 50}, "no effect without top_k"),
        ([0, 0, 1, 1], {"statistic": rankroc.AveragePrecision()}, "cannot be ranked by"),
    ],
)
def test_bad_input(y, options, message):
    with pytest.raises(ValueError, match=message):
        rank_features(y, np.arange(8).reshape(4, 2), **options)


def test_named_classes_and_a_class_of_one():
    x = np.array([[1], [2], [3], [4], [5]])
    assert rank_features(list("aabbb"), x, pos_label="a").auc == [0]
    with pytest.warns(DegenerateDataWarning, match="one member"):
        found = rank_features(list("bbaac"), x)
    assert (found.classes, found.auc.ravel()) == (["a", "b", "c"], approx([2 / 3, 0, 1]))


@pytest.mark.parametrize("container", [np.array, sparse.csr_array])
def test_pos_label_is_set_against_the_rest(rng, container):
    y, x = matrix(rng, 60, 8, 4)
    result = rank_features(np.array(list("abcd"))[y], container(x), pos_label="c")
    u = stats.mannwhitneyu(x[y == 2], x[y != 2]).statistic
    assert result.auc == approx(u / (15 * 45))
    assert (result.classes, result.pos_label) == (None, "c")
    assert "Class c against the rest: 15 positives, 45 negatives" in str(result)


def test_rng_is_accepted_where_nothing_is_drawn(rng):
    y, x = matrix(rng, 20, 3)
    assert rank_features(y, x, rng=0) == rank_features(y, x)


@pytest.mark.parametrize("alternative", ["two-sided", "greater", "less"])
@pytest.mark.parametrize("container", [np.array, sparse.csr_array])
def test_a_constant_feature_has_a_pvalue_of_1(container, alternative):
    x = container(np.tile([0, 5], (6, 1)))
    assert rank_features([0, 1] * 3, x, alternative=alternative).pvalue.tolist() == [1, 1]


@pytest.mark.parametrize("frame", [np.array, pd.DataFrame, pl.DataFrame])
def test_the_print_shows_the_classes_and_what_was_omitted(rng, frame):
    y, x = matrix(rng, 60, 30, 3)
    complete = str(rank_features(y, frame(x)))
    assert "Each of 3 classes against the rest: 0 (20), 1 (20), 2 (20)" in complete
    assert "omitted" not in complete
    x[:7, 0] = x[:2, 1] = np.nan
    result = rank_features(y, frame(x), nan_policy="omit")
    assert result.to_dict()["n_omitted"].tolist() == np.isnan(x).sum(0).tolist() * 3
    for shown in (str(result), result._repr_html_()):
        assert "0 (up to 20)" in shown
        assert "in 2 of the features: up to 7 of the samples omitted" in shown
        assert "n_omitted" in shown


@pytest.mark.parametrize(
    ("rows", "options", "limit"),
    [
        (2**31, {"top_k": 1}, "2,147,483,647"),
        (2**31 - 1, {"top_k": 1, "n_resamples": 10**8 + 1}, "100,000,000"),
        (2**32, {}, "4,294,967,295"),
    ],
)
def test_limits_are_refused_before_any_allocation(rows, options, limit):
    y, x = np.broadcast_to(1.0, rows), np.broadcast_to(0.5, (rows, 2))
    tracemalloc.start()
    with pytest.raises(ValueError, match=f"limit (of|is) {limit}"):
        rank_features(y, x, **options)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10**6


@pytest.mark.parametrize(
    "dtypes",
    [
        *([("f8", fill)] * 4 for fill in (0, 1, np.nan)),
        *([(kind, 0)] * 4 for kind in ("f2", "f4", "i8")),
        [("?", False)] * 4,
        [("f8", 0), ("f8", 1), ("i8", 0), ("?", False)],
    ],
)
def test_a_sparse_frame_equals_its_dense_form(rng, dtypes):
    y, x = matrix(rng, 40, 4, 3)
    columns = {k: x[:, k].astype(kind) for k, (kind, _) in enumerate(dtypes)}
    frame = pd.DataFrame(
        {
            k: pd.arrays.SparseArray(columns[k], fill_value=fill)
            for k, (_, fill) in enumerate(dtypes)
        }
    )
    result, expected = rank_features(y, frame), rank_features(y, pd.DataFrame(columns))
    pd.testing.assert_frame_equal(result.auc, expected.auc)
    pd.testing.assert_frame_equal(result.pvalue, expected.pvalue)


def test_a_sparse_frame_stays_sparse(rng):
    n = 20_000
    frame = pd.get_dummies(rng.integers(500, size=n), sparse=True)
    tracemalloc.start()
    result = rank_features(np.arange(n) % 2, frame)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert result.names == list(range(500))
    assert peak < frame.size / 4
