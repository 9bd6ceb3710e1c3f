import numpy as np
import pandas as pd
import pytest

import rankroc
import reference
from samples import KINDS, labels


@pytest.mark.parametrize("kind", ["normal", "rounded", "two values"])
@pytest.mark.parametrize("dtype", ["f8", ">f4", "u1", "?"])
def test_weighted_pairs(each_isa, rng, kind, dtype):
    y, x, w = labels(rng, 300), KINDS[kind](rng, 300), (4 * rng.random(300)).astype(dtype)
    expected = reference.weighted_auc(y, x, w.astype(float))
    for _ in each_isa():
        assert rankroc.auc(y, x, sample_weight=w) == pytest.approx(expected, rel=1e-13)


@pytest.mark.parametrize("scale", [1e-300, 1e250])
def test_the_scale_of_weights_does_not_matter(two_markers, rng, scale):
    y, a, _ = two_markers
    w = rng.random(80)
    for analyse in (
        rankroc.auc,
        rankroc.average_precision,
        lambda *data, **weights: rankroc.partial_auc(*data, fpr=(0.1, 0.5), **weights),
        lambda *data, **weights: rankroc.auc_interval(*data, weight_type="sampling", **weights).low,
    ):
        assert analyse(y, a, sample_weight=w * scale) == pytest.approx(
            analyse(y, a, sample_weight=w)
        )


def test_float32_weights_are_summed_in_double(rng):
    n = 40_000_000
    y, x = (
        np.tile([True, False, False, True], n // 4),
        np.tile(np.int8([2, 1, 2, 1, 0, 0, 1, 2]), n // 8),
    )
    weighted = rankroc.auc(y, x, sample_weight=np.broadcast_to(np.float32(0.1), n))
    assert weighted == pytest.approx(reference.auc_by_pairs(y[:8], x[:8]), rel=1e-9)


def test_weights_give_the_same_bits_on_any_threads(rng):
    y, x, w = labels(rng, 400_000), KINDS["many ties"](rng, 400_000), rng.random(400_000)
    assert len({rankroc.auc(y, x, sample_weight=w, workers=k) for k in (1, 2, 2, 7)}) == 1


def test_weights_broadcast_in_a_batch(rng):
    y, x, w = labels(rng, 50), rng.normal(size=(50, 20)), rng.random((50, 20))
    expected = [reference.weighted_auc(y, x[:, k], w[:, k]) for k in range(20)]
    assert rankroc.auc(y, x, sample_weight=w, axis=0) == pytest.approx(expected)
    assert rankroc.auc(y, x, sample_weight=w[:, 0], axis=0)[0] == pytest.approx(expected[0])


@pytest.mark.parametrize(
    "analyse",
    [
        lambda y, a, b, **w: rankroc.auc_interval(y, a, **w),
        lambda y, a, b, **w: rankroc.auc_interval(y, a, method="bootstrap", rng=1, **w),
        lambda y, a, b, **w: rankroc.auc_test(y, a, **w),
        lambda y, a, b, **w: rankroc.delong_test(y, a, b, **w),
        lambda y, a, b, **w: rankroc.roc(y, a, **w).interval(rankroc.AveragePrecision(), rng=1),
        lambda y, a, b, **w: rankroc.compare(rankroc.roc(y, a, **w), rankroc.roc(y, b, **w)),
        lambda y, a, b, **w: rankroc.compare(
            rankroc.roc(y, a, **w), rankroc.roc(y, b, **w), paired=False
        ),
    ],
)
def test_frequencies_are_repeated_rows(two_markers, rng, analyse):
    data, counts = (
        [np.round(column, 1) if column.dtype != bool else column for column in two_markers],
        rng.integers(4, size=80),
    )
    expected = analyse(*(column.repeat(counts) for column in data)).to_dict()
    found = analyse(*data, sample_weight=counts, weight_type="frequency").to_dict()
    for key, value in expected.items():
        assert found[key] == pytest.approx(value, rel=1e-10), key


@pytest.mark.parametrize("stratified", [True, False])
def test_bootstrap_of_a_table_of_billions(stratified):
    table = {"y_true": [0, 0, 0, 1, 1, 1], "y_score": [1, 2, 3] * 2}
    weights = {"sample_weight": 10**9 * np.array([5, 3, 1, 1, 2, 4]), "weight_type": "frequency"}
    resampled = rankroc.auc_interval(
        **table, **weights, method="bootstrap", stratified=stratified, n_resamples=8000, rng=0
    )
    assert resampled.standard_error == pytest.approx(
        rankroc.auc_interval(**table, **weights).standard_error, rel=0.03
    )


def test_equal_sampling_weights_change_nothing(two_markers):
    weights = {"sample_weight": np.full(80, 7.3), "weight_type": "sampling"}
    for analyse, data in (
        (rankroc.auc_interval, two_markers[:2]),
        (rankroc.delong_test, two_markers),
    ):
        assert analyse(*data, **weights).low == pytest.approx(analyse(*data).low, rel=1e-10)


def test_sampling_variance_is_that_of_repeated_samples(rng):
    y = np.arange(300) < 120
    x = rng.normal(size=(6000, 300)) + y
    weights = {"sample_weight": np.exp(0.5 * x), "weight_type": "sampling"}
    result = rankroc.auc_interval(y, x, **weights)
    assert np.sqrt(np.mean(result.standard_error**2)) == pytest.approx(
        result.estimate.std(), rel=0.04
    )
    weights["sample_weight"] = weights["sample_weight"][:200]
    resampled = rankroc.auc_interval(
        y, x[:200], method="bootstrap", n_resamples=300, rng=0, **weights
    )
    assert resampled.standard_error.mean() == pytest.approx(
        result.standard_error[:200].mean(), rel=0.03
    )


def test_a_row_of_weight_zero_is_absent():
    curve = rankroc.roc([0, 0, 1, 1], [1, 9, 2, 3], sample_weight=[1, 0, 2, 2])
    assert (curve.auc, curve.n_negatives, curve.n_omitted) == (1, 1, 0)
    assert curve.thresholds.tolist() == [np.inf, 3, 2, 1]


def test_a_missing_weight_follows_nan_policy():
    y, x, w = [0, 0, 1, 1], [1, 9, 2, 3], pd.array([1, None, 2, 2])
    with pytest.raises(ValueError, match="sample_weight has 1 missing value"):
        rankroc.auc(y, x, sample_weight=w)
    assert rankroc.auc(y, x, sample_weight=w, nan_policy="omit") == 1


@pytest.mark.parametrize(
    ("weights", "weight_type", "message"),
    [
        ([1, 1, -0.5, 1], "sampling", "holds -0.5"),
        ([1, 1, np.inf, 1], "sampling", "holds inf"),
        ([1e308] * 4, "sampling", "adds up to more"),
        ([1, 1, 0, 0], "sampling", "zero for a whole class"),
        ([1, 1, 1], "sampling", "sample_weight has 3"),
        ([1, 1, 1.5, 1], "frequency", "whole numbers"),
        ([1, 1, 1, 1], None, "needs weight_type"),
        ([1, 1, 1, 1], "survey", "weight_type is 'survey'"),
        (None, "sampling", "no effect"),
    ],
)
def test_bad_weights(weights, weight_type, message):
    options = {"sample_weight": weights, "weight_type": weight_type}
    with pytest.raises(ValueError, match=message):
        rankroc.auc_interval([0, 0, 1, 1], [1, 3, 2, 4], **options)
    with pytest.raises(ValueError, match=message):
        rankroc.roc([0, 0, 1, 1], [1, 3, 2, 4], **options).test()


def test_paired_curves_need_the_same_weights(two_markers):
    y, a, b = two_markers
    weighted = rankroc.roc(y, a, sample_weight=1 + y, weight_type="sampling")
    for other in {}, {"sample_weight": 2 + y, "weight_type": "sampling"}:
        with pytest.raises(ValueError, match="different weights"):
            rankroc.compare(weighted, rankroc.roc(y, b, **other))


def test_unit_weights_change_no_bit(rng):
    y, x = labels(rng, 40), rng.integers(6, size=(200, 40))
    np.testing.assert_array_equal(rankroc.auc(y, x, sample_weight=np.ones(40)), rankroc.auc(y, x))


def test_weighted_sums_have_the_same_bits_by_every_path(rng):
    y, weights = rng.random(200_000) < 0.3, rng.random(200_000)
    for decimals in (1, 4, 6):
        x = rng.normal(size=len(y)).round(decimals)
        found = {rankroc.auc(y, x, sample_weight=weights, workers=w) for w in (1, 2, 5)}
        curve = rankroc.roc(y, x, sample_weight=weights, weight_type="sampling")
        assert found == {curve.auc} == {curve.interval().estimate}


@pytest.mark.parametrize("container", [np.asarray, list])
def test_a_class_too_light_for_floats_is_refused(container):
    y, x = np.array([0, 1, 0, 1]), np.array([0.1, 0.4, 0.5, 0.9])
    light = container(np.where(y, 1e-320, 1))
    for analyse in (rankroc.average_precision, rankroc.roc, rankroc.risk_spread):
        with pytest.raises(ValueError, match="adds up to less than 1e-300 in a class"):
            analyse(y, x, sample_weight=light)
    assert rankroc.auc(y, x, sample_weight=light) == 0.75  # It loses nothing.
    with pytest.raises(ValueError, match="adds up to more than 1e290"):
        rankroc.auc(y, x, sample_weight=container([1e300, 1e-320, 1, 1]))
    # One light row does no harm, even as a batch of a stream.
    weights = np.array([1, 1e-320, 1, 1])
    assert rankroc.auc(y, x, sample_weight=container(weights)) == 1
    stream = rankroc.Accumulator()
    for row in np.arange(4)[:, None]:
        stream.update(y[row], x[row], sample_weight=weights[row])
    assert stream.auc() == 1


def test_a_dask_chunk_may_have_a_light_class():
    da = pytest.importorskip("dask.array")
    y, x = np.arange(40) % 2, np.arange(40.0)
    weights = np.where(y & (x >= 20), 1e-320, 1)
    labels, scores, chunked = (da.from_array(column, 10) for column in (y, x, weights))
    expected = rankroc.auc(y, x, sample_weight=weights)
    assert float(rankroc.auc(labels, scores, sample_weight=chunked)) == pytest.approx(expected)


def test_follow_up_refuses_weights_of_too_wide_a_range():
    outcome = rankroc.Survival([1, 2, 3, 4, 5, 6], [1, 0, 1, 0, 1, 0], horizon=3.5)
    x, weights = np.array([6.0, 1, 3, 4, 2, 5]), np.array([1, 1, 1, 1, 0, 1e-200])
    for analyse in (
        lambda w: rankroc.auc(outcome, x, sample_weight=w),
        lambda w: rankroc.auc(outcome, x, sample_weight=np.stack([np.ones(6), w])),
        lambda w: rankroc.concordance(outcome, x, sample_weight=w),
        lambda w: rankroc.concordance(outcome.time, x, sample_weight=w),
        lambda w: rankroc.rank_features(
            outcome, x[:, None], sample_weight=w, weight_type="sampling"
        ),
    ):
        with pytest.raises(ValueError, match=r"holds 1e-200.*1e-80 of the largest"):
            analyse(weights)
    # Each vector of a batch has its own scale.
    first, second = rankroc.auc(outcome, x, sample_weight=np.outer([1e-200, 1e200], np.ones(6)))
    assert first == pytest.approx(second)


def test_censored_rows_can_pass_on_huge_weights_in_a_bootstrap(rng):
    time, event = np.arange(40), np.arange(40) >= 8
    outcome, x = rankroc.Survival(time, event, horizon=20), rng.random(40)
    small, huge = (
        rankroc.auc_interval(
            outcome,
            x,
            sample_weight=np.where(event, 1, 1e70) * scale,
            weight_type="sampling",
            method="bootstrap",
            rng=0,
        )
        for scale in (1, 1e90)
    )
    assert (huge.low, huge.high) == pytest.approx((small.low, small.high))


def test_risks_under_very_unequal_weights(rng):
    spread = rankroc.risk_spread([0, 1], [0.2, 0.7], sample_weight=[1, 1e17])
    assert spread.gini == pytest.approx(0.5)
    p = np.append(rng.random(60), 0)
    y, weights = rng.random(61) < p, np.append(np.full(60, 1e100), 1e-250)
    with_light, without = (
        rankroc.calibration(y[:n], p[:n], sample_weight=weights[:n], weight_type="sampling")
        for n in (61, 60)
    )
    assert with_light.ici == pytest.approx(without.ici, abs=0.01)
