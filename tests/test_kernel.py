"""Every instruction set and thread count against the slow reference."""

import numpy as np
import pytest
from hypothesis import given

import rankroc
import reference
from samples import KINDS, labelled_scores, labels


@given(labelled_scores())
def test_auc_counts_pairs(each_isa, sample):
    y, x = sample
    for _ in each_isa():
        assert rankroc.auc(y, x) == rankroc.roc(y, x).auc == reference.auc_by_pairs(y, x)
        assert rankroc.auc(y, x, direction="lower") == reference.auc_by_pairs(~y, x)


@given(labelled_scores())
def test_components_are_row_and_column_means(each_isa, sample):
    table = reference.wins(*sample)
    for _ in each_isa():
        found = rankroc.roc(*sample).components
        np.testing.assert_array_equal(found.positives, table.mean(axis=1))
        np.testing.assert_array_equal(found.negatives, table.mean(axis=0))


@pytest.mark.parametrize("kind", KINDS)
def test_auc_at_every_boundary_of_size(each_isa, rng, kind):
    edges = [64, 96, 128, 256, 512, 768, 1024, 2304, 4096, 8192]
    for n in [*range(4, 40), *(edge + step for edge in edges for step in (-1, 0, 1))]:
        y, x = labels(rng, n), KINDS[kind](rng, n)
        expected = reference.auc_by_search(y, x)
        for isa in each_isa():
            assert rankroc.auc(y, x) == rankroc.roc(y, x).auc == expected, (isa, n)


@pytest.mark.filterwarnings("ignore::rankroc.DegenerateDataWarning")
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("n", "share"), [(700, 0.5), (20_000, 0.001), (250_000, 0.4)])
def test_long_vectors_have_the_same_bits_everywhere(each_isa, rng, kind, n, share):
    y, a, b = labels(rng, n, share), KINDS[kind](rng, n), rng.normal(size=n)
    results = [
        (
            rankroc.auc(y, a, workers=workers),
            rankroc.auc_interval(y, a, workers=workers),
            rankroc.auc_test(y, a, workers=workers),
            rankroc.delong_test(y, a, b, workers=workers),
        )
        for _ in each_isa()
        for workers in (1, 2, 7)
    ]
    assert all(result == results[0] for result in results)
    auc, interval, _, comparison = results[0]
    assert auc == interval.estimate == comparison.estimate_a == reference.auc_by_search(y, a)
    assert interval.standard_error**2 == pytest.approx(sum(reference.variance_parts(y, a)), 1e-10)
    assert comparison.standard_error**2 == pytest.approx(
        sum(reference.variance_parts(y, a, b)), 1e-10
    )
    np.testing.assert_array_equal(
        rankroc.roc(y, a).thresholds[1:].astype(a.dtype), np.unique(a)[::-1]
    )


@pytest.mark.parametrize("kind", ["normal", "piled", "mostly zero"])
def test_two_rounds_of_buckets(rng, kind):
    y, x = labels(rng, 3_000_000), KINDS[kind](rng, 3_000_000)
    assert rankroc.auc(y, x) == rankroc.auc_test(y, x).estimate == reference.auc_by_search(y, x)


@pytest.mark.parametrize("kind", ["normal", "rounded", "sorted"])
@pytest.mark.parametrize("kept", [0.9, 0.0005])
def test_long_vectors_with_missing_rows(rng, kind, kept):
    y, x = labels(rng, 200_000), KINDS[kind](rng, 200_000)
    keep = rng.random(len(y)) < kept
    x[~keep] = np.nan
    expected = reference.auc_by_search(y[keep], x[keep])
    assert rankroc.auc(y, x, nan_policy="omit") == expected
    assert rankroc.roc(y, x, nan_policy="omit").components.positives.mean() == pytest.approx(
        expected
    )


@pytest.mark.parametrize("kind", ["normal", "rounded", "sorted"])
@pytest.mark.parametrize("n", [5, 100, 200_000])
def test_one_nan_is_found_anywhere(each_isa, rng, kind, n):
    y = labels(rng, n)
    for _ in each_isa():
        for row, nan in ((0, np.nan), (n // 2, -np.nan), (n - 1, np.nan)):
            x = KINDS[kind](rng, n)
            x[row] = nan
            for function in (rankroc.auc, rankroc.auc_interval):
                with pytest.raises(ValueError, match="y_score has 1 missing value "):
                    function(y, x)
