"""compare_all and multiclass_auc."""

import json
import pickle
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score

import rankroc
from rankroc import DegenerateDataWarning, compare, compare_all, multiclass_auc, roc


@pytest.fixture
def markers(rng):
    y = rng.permutation(120) < 50
    shared = rng.normal(size=120)
    return y, {
        name: (shared + rng.normal(size=120) + k * y / 2).round(1) for k, name in enumerate("abcd")
    }


def test_sas_example(published):
    """SAS/STAT, PROC LOGISTIC, "Comparing Receiver Operating Characteristic Curves"."""
    data = published("delong1988_sas.csv")
    result = compare_all(
        data[["alb", "totscore", "tp"]],
        y_true=data.popind,
        pos_label=0,
        direction="lower",
        method="delong",
    )
    assert (result.joint.statistic, result.joint.df, result.joint.pvalue) == pytest.approx(
        (2.5340, 2, 0.2817), abs=5e-5
    )
    assert 1000 * result.covariance[0] == pytest.approx([8.5922418, 5.0370598, 7.7445293], abs=1e-7)
    contrast = result.contrast([0, -1, 1])
    assert (contrast.estimate, contrast.low, contrast.statistic, contrast.pvalue) == pytest.approx(
        (-0.0780, -0.2830, 0.5554, 0.4561), abs=5e-5
    )
    summary = result.summary
    assert summary.somers_d == pytest.approx([0.4731, 0.4516, 0.2957], abs=5e-5)
    assert (43 * summary.accuracy).round().tolist() == [35, 36, 33]
    assert (
        summary.threshold.tolist(),
        (31 * summary.fpr).tolist(),
        (12 * summary.tpr).tolist(),
    ) == ([3, 2, 4], [4, 0, 0], [8, 5, 2])


def assert_agrees_with_compare(result, curves, **options):
    for k, (i, j) in enumerate(combinations(range(len(curves)), 2)):
        expected = compare(curves[i], curves[j], **options)
        for key in ("difference", "standard_error", "low", "high", "df", "pvalue"):
            assert result.pairs[key][k] == pytest.approx(getattr(expected, key)), key
        assert result.pvalues[i, j] == result.pvalues[j, i] == result.pairs.pvalue[k]
    assert result.summary.low == pytest.approx([curve.interval().low for curve in curves])
    assert result.summary.accuracy == pytest.approx(
        [curve.best("accuracy").accuracy[0] for curve in curves]
    )
    for curve, threshold, tpr in zip(
        curves, result.summary.threshold, result.summary.tpr, strict=True
    ):
        assert curve.at(threshold=threshold).sensitivity == tpr


@pytest.mark.parametrize("container", [dict, pd.DataFrame, pl.DataFrame, pa.table])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"direction": "lower"},
        {"cluster": np.arange(120) // 3},
        {"sample_weight": np.arange(120) % 3, "weight_type": "frequency"},
        {"sample_weight": np.arange(120) % 3, "weight_type": "sampling"},
    ],
)
def test_scores_give_what_pairs_of_curves_give(markers, container, options):
    y, scores = markers
    result = compare_all(container(scores), y_true=y, **options)
    assert result.names == list(scores)
    assert_agrees_with_compare(result, [roc(y, x, **options) for x in scores.values()])


@pytest.mark.parametrize("with_ids", [False, True])
def test_any_mixture_of_pairing(markers, with_ids):
    y, scores = markers
    rows = [np.arange(80), np.arange(80), np.arange(40, 120), np.arange(90, 120)]
    curves = [
        roc(y[r], x[r], ids=r if with_ids else None)
        for r, x in zip(rows, scores.values(), strict=True)
    ]
    result = compare_all(curves)
    assert_agrees_with_compare(result, curves)
    assert (result.covariance[0, 2] != 0, result.covariance[0, 3]) == (with_ids, 0)
    assert_agrees_with_compare(compare_all(curves, paired=False), curves, paired=False)


@pytest.mark.parametrize("container", [dict, pd.DataFrame])
def test_missing_rows_are_dropped_from_all(markers, container):
    y, scores = markers
    expected = compare_all({name: x[2:] for name, x in scores.items()}, y_true=y[2:])
    scores["a"][0] = scores["c"][1] = np.nan
    result = compare_all(container(scores), y_true=y, nan_policy="omit")
    assert result.covariance == pytest.approx(expected.covariance)
    assert result.summary.n_omitted.tolist() == [2] * 4


def test_a_singular_covariance(markers):
    y, scores = markers
    options = {"y_true": y, "method": "delong"}
    expected = compare_all(scores, **options)
    result = compare_all(scores | {"twin": -scores["a"]}, **options, direction={"twin": "lower"})
    assert (result.joint.statistic, result.joint.df) == pytest.approx((expected.joint.statistic, 3))
    assert result.pvalues[0, 4] == result.contrast([1, 0, 0, 0, -1]).pvalue == 1
    redundant = expected.contrast([[1, -1, 0, 0], [0, 1, -1, 0], [1, 0, -1, 0], [0, 0, 5, -5]])
    assert (redundant.statistic, redundant.df) == pytest.approx((expected.joint.statistic, 3))


def test_a_difference_without_variance_has_no_joint_pvalue():
    with pytest.warns(DegenerateDataWarning, match="variance is 0"):
        result = compare_all(
            {"perfect": [1, 2, 3, 4], "constant": [1] * 4}, y_true=[0, 0, 1, 1], method="delong"
        )
    assert np.isnan([result.joint.pvalue, result.pvalues[0, 1]]).all()


def test_adjustments(markers):
    results = {
        m: compare_all(markers[1], y_true=markers[0], adjust=m).pairs
        for m in ("none", "bonferroni", "holm", "bh", "by")
    }
    raw = results["none"].adjusted_pvalue
    holm = [min(1, max(q * (raw >= q).sum() for q in raw[raw <= p])) for p in raw]
    assert results["holm"].adjusted_pvalue == pytest.approx(holm)
    assert results["bonferroni"].adjusted_pvalue == pytest.approx(np.minimum(6 * raw, 1))
    for method in "bh", "by":
        assert results[method].adjusted_pvalue == pytest.approx(
            stats.false_discovery_control(raw, method=method)
        )


def test_tables_print_and_travel(markers):
    result = pickle.loads(pickle.dumps(compare_all(markers[1], y_true=markers[0])))
    assert (
        pl.DataFrame(result.summary.to_dict()).shape
        == pd.DataFrame(result.to_dict()).shape
        == (4, 13)
    )
    assert pl.DataFrame(result.pairs.to_dict()).shape == (6, 10)
    assert "All equal: Hotelling's T-square(3) = " in str(result)


def test_bad_input(markers):
    y, scores = markers
    curve = roc(y, scores["a"])
    with pytest.raises(ValueError, match="limit of 5,000"):
        compare_all([curve] * 5001)
    with pytest.raises(TypeError, match="y_true="):
        compare_all(pd.DataFrame(scores))
    with pytest.raises(ValueError, match="no effect on curves"):
        compare_all([curve, curve], direction="lower")
    with pytest.raises(ValueError, match="rows of 4 numbers"):
        compare_all(scores, y_true=y).contrast([1, -1])


def test_multiclass_matches_proc():
    stored = json.loads((Path(__file__).parent / "answers/proc.json").read_text())["classes"]
    frame = pd.DataFrame(stored["scores"], columns=list("abc"))
    for scores, labels in (
        (frame.to_numpy(), None),
        (frame[list("cab")], None),
        (frame.to_numpy()[:, ::-1], list("cba")),
    ):
        assert multiclass_auc(stored["y"], scores, labels=labels).estimate == pytest.approx(
            stored["auc"]
        )


@pytest.mark.parametrize("scheme", ["ovo", "ovr"])
def test_multiclass_matches_scikit_learn(rng, scheme):
    y, x = rng.integers(4, size=100), rng.dirichlet(np.ones(4), 100)
    assert multiclass_auc(y, x, scheme=scheme).estimate == pytest.approx(
        roc_auc_score(y, x, multi_class=scheme)
    )


def test_two_classes_give_the_plain_interval(two_markers):
    y, a, _ = two_markers
    found, expected = multiclass_auc(y, np.c_[-a, a]), rankroc.auc_interval(y, a)
    assert (found.low, found.high) == pytest.approx((expected.low, expected.high))


def test_multiclass_input(rng):
    y, x = np.arange(30) % 3, rng.normal(size=(30, 3))
    with pytest.raises(ValueError, match="one column for each class"):
        multiclass_auc(y, x[:, :2])
    x[0, 1] = np.nan
    with pytest.raises(ValueError, match="1 rows have missing"):
        multiclass_auc(y, x)
    assert multiclass_auc(y, x, nan_policy="omit").low == multiclass_auc(y[1:], x[1:]).low


@pytest.mark.parametrize("count", [10, 40])
def test_the_joint_test_of_many_classifiers_holds_its_level(rng, count):
    y = np.arange(200) % 2
    frames = (pd.DataFrame(rng.normal(size=(200, count)) + y[:, None]) for _ in range(3000))
    assert (
        0.025
        < np.mean([compare_all(frame, y_true=y).joint.pvalue < 0.05 for frame in frames])
        < 0.07
    )


def test_float_labels_find_their_columns():
    frame = pd.DataFrame(np.eye(3)[[2, 2, 1, 1, 0, 0]], columns=["2", "1", "0"])
    assert multiclass_auc([0.0, 0, 1, 1, 2, 2], frame).estimate == 1


@pytest.mark.parametrize("cluster", [None, range(6)])
def test_a_list_of_series_with_one_name_or_with_indexes_in_dispute(cluster):
    y, a = [0, 0, 0, 1, 1, 1], pd.Series([1, 2, 4, 3, 5, 6], name="p")
    found = rankroc.compare_all([a, -a], y_true=y, cluster=cluster)
    assert found.auc == pytest.approx([8 / 9, 1 / 9])
    for other in (a[::-1], a[::-1].to_frame()):
        with pytest.raises(ValueError, match="different pandas indexes"):
            rankroc.compare_all({"a": a, "b": other}, y_true=y, cluster=cluster)


@pytest.mark.parametrize("count", [3, 4, 7])
def test_the_default_joint_test_is_the_contrast_of_each_with_the_first(count):
    y = np.arange(60) % 2
    scores = np.random.default_rng(count).normal(size=(count, 60)) + y
    result = rankroc.compare_all(list(scores), y_true=y)
    expected = result.contrast(np.eye(count)[1:] - np.eye(1, count))
    assert (result.joint.df, result.joint.reference) == (count - 1, "Hotelling")
    for field in ("estimate", "standard_error", "low", "high", "statistic", "pvalue"):
        np.testing.assert_allclose(getattr(result.joint, field), getattr(expected, field))


@pytest.mark.parametrize("count", [3, 4, 7])
def test_rounding_gives_perfect_markers_no_degrees_of_freedom(count):
    y = np.arange(60) % 2
    joint = rankroc.compare_all([y] * count, y_true=y).joint
    assert (joint.statistic, joint.df, joint.pvalue) == (0, 0, 1)
