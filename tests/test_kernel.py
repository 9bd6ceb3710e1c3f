"""The boundary with the kernel, and its functions for units and draws against slow references."""

from itertools import product
from typing import NamedTuple

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import rankroc
from rankroc import _core
from rankroc._inputs.read_sample import make_sample
from rankroc._inputs.samples import Sample
from rankroc._inputs.weights import with_weight_type
from rankroc._kernel import calls, fields
from rankroc._kernel.calls import Draws, Units
from rankroc._kernel.execution import Execution

AUC = _core.Statistic.auc()
PLAIN = Execution()
WEIGHTS = [None, "frequency", "sampling"]


def sample_of(y, *markers, weights=None, weight_type=None, nan_policy="omit"):
    names = ("y_true", *("score_a", "score_b")[: len(markers)], "sample_weight")
    sample = make_sample(names, (y, *markers), weights, None, "higher", nan_policy, -1)
    return with_weight_type(sample, weight_type)


def data(n=60, weight_type=None, seed=0, markers=2):
    """Labels with some missing, tied scores, and weights with some zeros."""
    rng = np.random.default_rng(seed)
    y = (rng.random(n) < 0.4).astype(float)
    scores = (rng.normal(size=(markers, n)) + y).round(1)
    y[rng.random(n) < 0.1] = np.nan
    weights = rng.integers(0, 4, n) * (1 if weight_type == "frequency" else rng.random(n))
    return y, scores, {"weights": weights, "weight_type": weight_type} if weight_type else {}


def codes(values):
    return np.unique(values, return_inverse=True)[1].astype(np.uint32)


def slow_influences(y, x, weights=None):
    """Return the AUC, each row's influence and whether it is in use, from all pairs."""
    w = np.where(np.isnan(y + x), 0, 1.0 if weights is None else weights)
    positives, negatives = (w * (y == c) / w[y == c].sum() for c in (1, 0))
    wins = (x[:, None] > x) + (x[:, None] == x) / 2
    auc = positives @ wins @ negatives
    influences = positives * (wins @ negatives - auc) + negatives * (positives @ wins - auc)
    return auc, influences, w > 0


@pytest.mark.parametrize("name", sorted(set(_core.FIELDS) - {"Sample"}))
def test_results_have_the_fields_that_the_kernel_writes(name):
    assert (vars(calls) | vars(fields))[name]._fields == _core.FIELDS[name]


def test_a_sample_starts_with_the_fields_that_the_kernel_reads():
    assert Sample._fields[: len(_core.FIELDS["Sample"])] == _core.FIELDS["Sample"]


def test_every_result_of_the_kernel_has_its_fields_exported():
    classes = {name for name in calls.__all__ if name[0].isupper()}
    assert classes - set(_core.FIELDS) == {"Draws", "Units", "Influences"}


@pytest.mark.parametrize("n", [0, 1, 700, 20_000])
@pytest.mark.parametrize(
    "make",
    [
        lambda k: k,
        lambda k: k[::-1] * 3 - 50,
        lambda k: k * 10**12,
        lambda k: k + (2**32 - 5),
        lambda k: k.astype(np.uint64) + np.uint64(2**63 - 5),
        lambda k: np.where(k % 2, -(2**63), 2**63 - 1),
        lambda k: k.astype(np.int8),
        lambda k: k.astype(">i4"),
        lambda k: k % 2 == 0,
        lambda k: k / 7,
        lambda k: k.astype("M8[D]"),
    ],
)
def test_unit_codes_are_dense_and_ascending(n, make):
    keys = make(np.random.default_rng(n).integers(0, 1 + n // 3, n))
    of_row, count = calls.unit_codes(keys)
    assert of_row.dtype == np.uint32
    assert_array_equal(of_row, codes(keys))
    assert count == len(np.unique(keys))


@pytest.mark.parametrize("weight_type", WEIGHTS)
def test_influences_match_all_pairs(weight_type):
    y, scores, options = data(weight_type=weight_type)
    rows = np.array([7, 7, *range(59, 9, -1)], np.uint32)
    sample = sample_of(y, scores, **options)
    result = calls.influences(sample, rows, PLAIN, best_point=True)
    assert_array_equal(result.fields, calls.delong(sample, PLAIN))
    for k, x in enumerate(scores):
        _, expected, used = slow_influences(y, x, options.get("weights"))
        assert_allclose(result.values[k], expected[rows], atol=1e-15)
        w = options.get("weights", 1) * used
        accuracy = {cut: w @ ((x >= cut) == y) / w.sum() for cut in [*x, np.inf]}
        assert result.best.accuracy[k] == pytest.approx(max(accuracy.values()))
        assert result.best.accuracy[k] == pytest.approx(accuracy[x[int(result.best.row[k])]])


def test_an_unusable_vector_has_no_influences():
    y, scores, _ = data()
    scores[1, 3] = np.nan
    sample = sample_of(np.nan_to_num(y), scores, nan_policy="propagate")
    result = calls.influences(sample, np.arange(5, dtype=np.uint32), PLAIN)
    assert result.best is None
    assert_array_equal(np.isnan(result.values), [[False] * 5, [True] * 5])


@pytest.mark.parametrize("weight_type", WEIGHTS)
@pytest.mark.parametrize("paired", [False, True])
@pytest.mark.parametrize("survey", [False, True])
def test_unit_squares_match_all_pairs(weight_type, paired, survey):
    y, (a, b), options = data(weight_type=weight_type)
    of_row = np.arange(60, dtype=np.uint32) % 20
    strata = np.minimum(np.arange(20, dtype=np.uint32) // 6, 3)
    y[(of_row == 2) | (of_row >= 18)] = np.nan  # One unit, and one whole stratum.
    sample = sample_of(y, *(a, b)[: 1 + paired], **options)
    result = calls.unit_squares(sample, Units(of_row, 20, strata if survey else None), PLAIN)

    auc_a, influences, used = slow_influences(y, a, options.get("weights"))
    auc_b, second, _ = slow_influences(y, b, options.get("weights"))
    influences = influences - paired * second
    negatives, positives = (np.bincount(of_row, influences * (y == c)) for c in (0, 1))
    totals = negatives + positives
    within = sum(len(t) * t.var(ddof=1) for t in (totals[strata == s] for s in range(4)))
    plain = calls.delong(sample_of(y, a, **options), PLAIN)
    expected = plain._asdict() | {
        "auc_a": auc_a,
        "auc_b": auc_b if paired else np.nan,
        "difference": auc_a - auc_b if paired else np.nan,
        "squares": within if survey else totals @ totals,
        "positive_squares": positives @ positives,
        "negative_squares": negatives @ negatives,
        "n_units": len(set(of_row[used])),
        "positive_units": len(set(of_row[used & (y == 1)])),
        "negative_units": len(set(of_row[used & (y == 0)])),
        "n_strata": 3 if survey else 1,
    }
    assert_allclose(result, [expected[name] for name in result._fields], rtol=1e-12)


@pytest.mark.parametrize("weight_type", WEIGHTS)
@pytest.mark.parametrize("n", [60, 30_000])
def test_markers_that_rank_alike_have_squares_of_exactly_zero(weight_type, n):
    y, (a, _), options = data(n, weight_type)
    units = Units(np.arange(n, dtype=np.uint32) // 3, n // 3)
    result = calls.unit_squares(sample_of(y, a, np.exp(a), **options), units, PLAIN)
    assert result.difference == result.squares == result.positive_squares == 0


def test_a_batch_with_units_equals_its_vectors_though_their_labels_differ():
    parts = [data(weight_type="sampling", seed=seed) for seed in range(3)]
    y, x = np.array([p[0] for p in parts]), np.array([p[1][0] for p in parts])
    weights = np.array([p[2]["weights"] for p in parts])
    of_row = np.arange(60, dtype=np.uint32) // 2
    y[1] = of_row % 2  # Only this vector is drawn within classes.
    y[2] = of_row == 4
    x[0, :9] = np.nan
    tails = np.array([0.01, 0.1, 0.2])
    draws = Draws(50, None, 1, [of_row], 30)
    batch = sample_of(y, x, weights=weights + 1, weight_type="sampling")
    squares = np.array(calls.unit_squares(batch, Units(of_row, 30), PLAIN))
    resampled = calls.bootstrap([batch], AUC, draws, PLAIN, tails)
    assert_array_equal(resampled.single_unit, [False, False, True])
    for k in range(3):
        one = sample_of(y[k], x[k], weights=weights[k] + 1, weight_type="sampling")
        assert_array_equal(squares[:, k], calls.unit_squares(one, Units(of_row, 30), PLAIN))
        own = calls.bootstrap([one], AUC, draws, PLAIN, tails[k])
        assert_array_equal(np.array(resampled)[:, k], own)


def designs(n=60):
    of_row = np.arange(n, dtype=np.uint32) // 3
    strata = np.arange(n // 3, dtype=np.uint32) % 4
    return [
        Draws(40, None, 7),
        Draws(40, False, 7),
        Draws(40, None, 7, [of_row], n // 3),
        Draws(40, None, 7, [of_row], n // 3, strata),
    ]


def replicates_of(samples, draws, statistic=AUC):
    replicates = np.empty(draws.n_resamples)
    calls.bootstrap(samples, statistic, draws, PLAIN, replicates=replicates)
    return replicates


@pytest.mark.parametrize("weight_type", [*WEIGHTS, "large frequencies"])
@pytest.mark.parametrize("draws", designs())
def test_row_weights_give_the_replicates_of_the_bootstrap(weight_type, draws):
    large = weight_type == "large frequencies"
    y, (x, _), options = data(weight_type="frequency" if large else weight_type)
    if large:
        options["weights"] *= 1000
    sample = sample_of(y, x, **options)
    weights = calls.row_weights(sample, draws, 0, 40, PLAIN)
    expected = [slow_influences(y, x, row)[0] for row in weights]
    assert_allclose(replicates_of([sample], draws), expected, rtol=1e-12)
    assert not weights[:, ~slow_influences(y, x, options.get("weights"))[2]].any()
    assert_array_equal(calls.row_weights(sample, draws, 30, 5, PLAIN), weights[30:35])


def test_a_survey_draws_all_but_one_of_each_stratum_even_from_unused_units():
    y, x = np.arange(60) % 2.0, np.arange(60.0)
    draws = designs()[3]._replace(n_resamples=4000)
    y[:3] = np.nan  # The first of the five units of stratum 0.
    times = calls.row_weights(sample_of(y, x), draws, 0, 4000, PLAIN)[:, ::3] * 4 / 5
    assert_allclose(times, times.round(), atol=1e-12)
    for stratum in (1, 2, 3):
        assert_allclose(times[:, draws.strata == stratum].sum(axis=1), 4)
    assert times[:, draws.strata == 0].sum(axis=1).mean() == pytest.approx(4 * 4 / 5, abs=0.06)


def test_units_of_one_class_are_drawn_within_classes_unless_refused():
    y, x = np.arange(60) // 3 % 2, np.arange(60.0)
    draws = designs()[2]
    for stratified, constant in [(None, True), (True, True), (False, False)]:
        own = draws._replace(stratified=stratified)
        positives = calls.row_weights(sample_of(y, x), own, 0, 40, PLAIN) @ y
        assert np.allclose(positives, 30) == constant
    with pytest.raises(ValueError, match="some clusters have both classes"):
        replicates_of([sample_of(np.roll(y, 1), x)], draws._replace(stratified=True))


@pytest.mark.parametrize("weight_type", WEIGHTS)
@pytest.mark.parametrize("draws", designs())
@pytest.mark.parametrize(
    "statistic", [rankroc.AUC(), rankroc.AveragePrecision(), rankroc.SmoothAUC("density")]
)
def test_joint_replicates_are_those_of_each_marker_and_pair(weight_type, draws, statistic):
    y, scores, options = data(weight_type=weight_type, markers=5)
    statistic = statistic._kernel_form()
    batch = sample_of(y, scores, **options)
    joint = calls.joint_bootstrap([batch], statistic, draws, Execution(3))
    assert_allclose(joint.estimates, calls.measure(batch, statistic, PLAIN), rtol=1e-14)
    for x, replicates in zip(scores, joint.replicates, strict=True):
        assert_array_equal(
            replicates, replicates_of([sample_of(y, x, **options)], draws, statistic)
        )
    pair = replicates_of([sample_of(y, scores[1], scores[4], **options)], draws, statistic)
    assert_array_equal(joint.replicates[1] - joint.replicates[4], pair)


def test_samples_on_other_rows_share_the_draws_of_their_units():
    (y, a, _), (other_y, b, _) = data(), data(45, seed=1)
    units = [np.arange(60, dtype=np.uint32) // 3, 10 + np.arange(45, dtype=np.uint32) // 3]
    draws = Draws(40, None, 7, units, 25)
    joint = calls.joint_bootstrap([sample_of(y, a), sample_of(other_y, b)], AUC, draws, PLAIN)
    pair = [sample_of(y, a[1]), sample_of(other_y, b[1])]
    assert_array_equal(joint.replicates[1] - joint.replicates[3], replicates_of(pair, draws))

    batches = [sample_of(y, a), sample_of(other_y, b)]
    both = calls.bootstrap(batches, AUC, draws, PLAIN)
    assert_array_equal(np.array(both)[:, 1], calls.bootstrap(pair, AUC, draws, PLAIN))

    thrice = draws._replace(units=[*units, units[0]])
    joint = calls.joint_bootstrap([*batches, batches[0]], AUC, thrice, PLAIN)
    assert_array_equal(joint.replicates[:2], joint.replicates[4:])
    with pytest.raises(ValueError, match="by their units"):
        calls.joint_bootstrap(batches, AUC, designs()[0], PLAIN)


def test_a_joint_bootstrap_skips_unusable_vectors_and_refuses_other_rows():
    y, scores, _ = data(markers=3)
    y, draws = np.nan_to_num(y), designs()[0]
    scores[0, 3] = np.nan
    joint = calls.joint_bootstrap([sample_of(y, scores, nan_policy="propagate")], AUC, draws, PLAIN)
    assert np.isnan([joint.estimates[0], *joint.replicates[0]]).all()
    assert_array_equal(joint.replicates[2], replicates_of([sample_of(y, scores[2])], draws))
    with pytest.raises(ValueError, match="the same rows"):
        calls.joint_bootstrap([sample_of(y, scores)], AUC, draws, PLAIN)


def test_codes_out_of_range_are_refused():
    y, (x, _), _ = data()
    sample, of_row = sample_of(y, x), np.arange(60, dtype=np.uint32)
    for call in (
        lambda: calls.unit_squares(sample, Units(of_row, 59), PLAIN),
        lambda: calls.unit_squares(sample, Units(of_row, 60, of_row + 1), PLAIN),
        lambda: calls.influences(sample, of_row + 1, PLAIN),
        lambda: replicates_of([sample], Draws(40, None, 7, [of_row], 0)),
    ):
        with pytest.raises(ValueError, match="out of range"):
            call()
    with pytest.raises(ValueError, match="a unit for each row"):
        replicates_of([sample], Draws(40, None, 7, [of_row[:5]], 60))


def test_the_quick_constructor_of_named_tuples():
    @_core.record
    class Point(NamedTuple):
        x: int
        y: int = 2

    assert Point(1) == Point(1, 2) == Point(y=2, x=1) == Point(1, y=2) == (1, 2)
    point = Point(1)
    assert (point._replace(y=3), point._replace(y=4, x=5), point) == ((1, 3), (5, 4), (1, 2))
    assert type(point._replace()) is Point
    with pytest.raises(ValueError, match="'z'"):
        point._replace(z=3)
    with pytest.raises(TypeError, match="keywords"):
        point._replace(3)
    for wrong in ((), (1, 2, 3)):
        with pytest.raises(TypeError, match="argument"):
            Point(*wrong)
    with pytest.raises(TypeError, match="named tuple"):
        _core.record(dict)


def test_scalar_steps_agree_with_numpy():
    values = [-np.inf, -1.5, 0.0, 2.0, np.inf, np.nan]
    for a, b in product(values, values):
        for ours, theirs in ((_core.lesser, np.minimum), (_core.greater, np.maximum)):
            np.testing.assert_equal([ours(a, b), *ours(np.array([a]), b)], [theirs(a, b)] * 2)
        np.testing.assert_equal(_core.clip(a, -1.0, 1.0), np.clip(a, -1, 1))
        np.testing.assert_equal(_core.where(a < b, a, b), np.where(a < b, a, b)[()])
        np.testing.assert_equal(_core.sqrt(abs(a)), np.sqrt(abs(a)))
    assert type(_core.sqrt(4.0)) is type(_core.where(True, 1.0, 2.0)) is float
