import dataclasses
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest

import rankroc

Y = [0, 0, 0, 0, 1, 1, 1, 1]
A = [1, 2, 3, 6, 4, 5, 7, 8]
B = [5, 1, 7, 3, 2, 8, 4, 6]


def test_printed_forms():
    assert str(rankroc.auc_interval([*Y, 1], [*A, None], method="delong", nan_policy="omit")) == (
        "AUC 0.875, 95% CI 0.592 to 1.000 "
        "(DeLong; higher scores are positive; 4 positives, 4 negatives, 1 omitted)"
    )
    assert str(rankroc.delong_test(Y, A, B)) == (
        "AUC 0.875 vs 0.625: difference 0.250, 95% CI -0.316 to 0.816, z = 0.87, p = 0.386 "
        "(paired DeLong; higher scores are positive; 4 positives, 4 negatives)"
    )
    assert str(rankroc.delong_test(Y, A, B[1:], y_true_b=Y[1:], alternative="greater")).endswith(
        "(unpaired DeLong; higher scores are positive; "
        "4 positives, 4 negatives vs 4 positives, 3 negatives)"
    )
    assert str(rankroc.roc(Y, A, name="CRP", direction="lower")) == (
        "ROC curve of CRP: AUC 0.125 (lower scores are positive; 4 positives, 4 negatives)"
    )


def test_a_batch_prints_as_a_short_table():
    lines = str(rankroc.auc_test(Y, [A, B] * 500)).splitlines()
    assert lines[:3] == [
        "AUC against 0.5, two-sided "
        "(Wilson score method, shrunken variance; higher scores are positive)",
        "estimate  statistic  pvalue",
        # The variance is 1 / 48, so the ratio is (12 / 48 + 1 / 2) / (12 * 7 / 64 + 2) = 12 / 53,
        # and z = 0.375 / sqrt(3 / 53).
        "  0.8750     1.5762  0.1150",
    ]
    assert (len(lines), lines[-1]) == (16, "[1,000 rows]")


@pytest.mark.parametrize("scores", [A, [A, B]])
def test_results_are_frozen_picklable_tables(scores):
    for result in (
        rankroc.auc_interval(Y, scores, method="bootstrap"),
        rankroc.auc_test(Y, scores),
        rankroc.delong_test(Y, scores, A[::-1]),
    ):
        assert pickle.loads(pickle.dumps(result)) == result == dataclasses.replace(result)
        assert pd.DataFrame(result.to_dict()).shape == pl.DataFrame(result.to_dict()).shape
        with pytest.raises(dataclasses.FrozenInstanceError):
            result.method = "other"


def test_one_vector_gives_python_numbers():
    for result in (
        rankroc.auc_interval(Y, A),
        rankroc.auc_test(Y, A, null=0.6),
        rankroc.delong_test(Y, A, B),
    ):
        assert {type(getattr(result, key)) for key in result.to_dict()} == {float, int}


def test_a_curve_is_frozen_and_picklable():
    curve = rankroc.roc(Y, A)
    with pytest.raises(ValueError, match="read-only"):
        curve.tpr[0] = 1
    copy = pickle.loads(pickle.dumps(curve))
    assert copy.interval() == curve.interval()
    np.testing.assert_array_equal(copy.fpr, curve.fpr)


def test_a_curve_on_categories_is_a_table():
    curve = rankroc.roc([0, 0, 1, 1], pd.Categorical(list("abbc"), ordered=True))
    assert pl.DataFrame(curve.to_dict())["threshold"].to_list() == [None, "c", "b", "a"]


def test_results_print_their_direction_omissions_weights_and_clusters(two_markers):
    y, a, b = two_markers
    a[0], clusters = np.nan, np.arange(80) // 4
    options = {"sample_weight": 1 + clusters % 2, "weight_type": "sampling", "nan_policy": "omit"}
    first = rankroc.roc(y, -a, direction="lower", cluster=clusters, **options)
    second = rankroc.roc(y, b, cluster=clusters, **options)
    many = rankroc.compare_all(
        {"a": -a, "b": b}, y_true=y, direction={"a": "lower"}, cluster=clusters, **options
    )
    pair = rankroc.compare(first, second)
    for result in (
        first,
        first.interval(),
        first.test(),
        pair,
        many,
        rankroc.compare_all([first, second]),
    ):
        for words in ("lower", "1 omitted", "20 clusters", "sampling weights"):
            assert words in repr(result)
    assert "lower scores of the first and higher of the second are positive" in repr(pair)
    for function in (rankroc.auc_interval, rankroc.auc_test):
        batch = repr(function(y, [a, b], direction="lower", **options))
        assert all(words in batch for words in ("lower", "n_omitted", "sampling weights"))
    assert "noninferiority_pvalue" in repr(rankroc.delong_test(y, [b, -b], b**2, margin=0.1))
    keys = np.where(np.arange(80) == 7, np.nan, clusters // 10)
    groups = repr(rankroc.auc_by_group(y, a, keys, nan_policy="omit"))
    assert all(words in groups for words in ("higher", "n_omitted", "1 omitted for a missing key"))


@pytest.mark.parametrize("alternative", ["two-sided", "greater", "less"])
def test_constant_scores_are_no_evidence(alternative):
    assert rankroc.auc_test([0, 0, 1, 1], [0, 0, 0, 0], alternative=alternative).pvalue == 1


def test_a_default_method_takes_the_options_of_a_bootstrap(two_markers):
    y, a, b = two_markers
    options = {"rng": 0, "n_resamples": 100, "stratified": True}
    assert rankroc.auc_interval(y, a, **options) == rankroc.auc_interval(y, a)
    curves = rankroc.roc(y, a), rankroc.roc(y, b)
    assert rankroc.compare(*curves, **options) == rankroc.compare(*curves)
