"""The bootstrap's counts are exactly multinomial, and every reader of them agrees."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

import rankroc
from rankroc._kernel import calls
from rankroc._kernel.execution import Execution
from rankroc._kernel.resampling import Draws
from test_kernel import replicates_of, sample_of

STATISTICS = [
    rankroc.AUC(),
    rankroc.PartialAUC(fpr=(0, 0.2)),
    rankroc.PartialAUC(fpr=(0.25, 1), standardize=True),
    rankroc.PartialAUC(fpr=(0.31371, 0.31371 + 1e-9), standardize=True),  # Away from any corner.
    rankroc.PartialAUC(tpr=(0.5, 0.9)),
    rankroc.AveragePrecision(),
    *(rankroc.SensitivityAt(rate) for rate in (0, 0.75, 0.913, 1)),
    *(rankroc.SpecificityAt(rate) for rate in (0, 0.75, 0.913, 1)),
]


def counts_of(y, draws):
    sample = sample_of(y, np.arange(float(len(y))))
    return calls.row_weights(sample, draws, 0, draws.n_resamples, Execution(1))


def assert_binomial(counts, trials, chance):
    """Compare with the exact frequencies, pooling each tail from where 20 are expected."""
    law = stats.binom(trials, chance)
    low, high = int(law.ppf(20 / counts.size)), int(law.isf(20 / counts.size))
    observed = np.bincount(counts.astype(int).clip(low, high).ravel() - low)
    expected = np.diff([0, *law.cdf(np.arange(low, high)), 1]) * counts.size
    assert stats.chisquare(observed, expected).pvalue > 1e-4


@pytest.mark.parametrize("size", [3, 31, 32, 33, 100, 1025])
def test_counts_are_multinomial_within_classes(size):
    y = np.arange(2 * size + 1) % 2
    counts = counts_of(y, Draws(min(100_000, 4_000_000 // size), None, size))
    for own in (counts[:, y == 0], counts[:, y == 1]):
        n = own.shape[1]
        assert_array_equal(own.sum(axis=1), n)
        assert_binomial(own, n, 1 / n)
        assert_binomial(own[:, : n // 2].sum(axis=1), n, (n // 2) / n)
        assert_binomial(own[:, ::2].sum(axis=1), n, ((n + 1) // 2) / n)
        assert stats.chisquare(own.sum(axis=0)).pvalue > 1e-4


@pytest.mark.parametrize(
    "frequencies", [(1, 999), (9, 991), (11, 989), (60, 140), (990, 10), (3, 1e15), (2e15, 1e15)]
)
def test_large_frequencies_are_drawn_as_binomials(frequencies):
    weights = np.array([*frequencies, 1.0])
    sample = sample_of(
        np.array([0, 0, 1]), np.arange(3.0), weights=weights, weight_type="frequency"
    )
    counts = calls.row_weights(sample, Draws(400_000, True, 1), 0, 400_000, Execution(1))
    trials = sum(frequencies)
    assert_array_equal(counts[:, 0] + counts[:, 1], trials)
    if min(frequencies) < 1000:
        assert_binomial(counts[:, 0], int(trials), frequencies[0] / trials)
    else:
        assert stats.kstest(counts[:, 0], stats.norm(2e15, np.sqrt(2e15 / 3)).cdf).pvalue > 1e-4


def test_rare_large_counts_have_their_exact_chances():
    y, n = np.arange(40_000) % 2, 20_000
    tallies = sum(
        np.bincount(counts_of(y, Draws(64, None, seed)).astype(int).ravel(), minlength=20)
        for seed in range(16)
    )
    expected = stats.binom(n, 1 / n).pmf(np.arange(10)) * tallies.sum()
    assert np.abs((tallies[:10] - expected) / np.sqrt(expected)).max() < 4


def test_counts_have_multinomial_covariances_and_replicates_are_independent():
    n, replicates = 40, 64_000
    y = np.arange(2 * n) >= n
    centred = counts_of(y, Draws(replicates, None, 1)) - 1
    expected = np.kron(np.eye(2), np.eye(n) - 1 / n)
    errors = (centred.T @ centred / replicates - expected) / np.sqrt(1 + 2 * np.eye(2 * n))
    assert np.abs(errors).max() < 5 / np.sqrt(replicates)
    by_lane = centred.reshape(-1, 64, 2 * n).transpose(1, 0, 2).reshape(64, -1)
    assert np.abs(np.corrcoef(by_lane) - np.eye(64)).max() < 5 / np.sqrt(by_lane.shape[1])


def test_unstratified_draws_are_conditioned_on_both_classes():
    n = 60
    counts = counts_of(np.arange(n) == 7, Draws(50_000, False, 2))
    assert_array_equal(counts.sum(axis=1), n)
    observed = np.bincount(counts[:, 7].astype(int).clip(0, 5))
    chances = np.diff([*stats.binom(n, 1 / n).cdf(np.arange(5)), 1])
    assert observed[0] == 0
    assert stats.chisquare(observed[1:], chances / chances.sum() * 50_000).pvalue > 1e-4


def test_many_units_are_drawn_all_but_one():
    units = np.arange(200, dtype=np.uint32) // 2
    times = counts_of(np.arange(200) % 2, Draws(20_000, None, 3, [units], 100))[:, ::2] * 0.99
    assert_allclose(times.sum(axis=1), 99)
    assert_binomial(times.round(), 99, 1 / 100)


@pytest.mark.parametrize("decimals", [0, 1, 9])
@pytest.mark.parametrize("design", ["plain", "unstratified", "clusters"])
@pytest.mark.parametrize("weights", [None, "frequency", "sampling", "huge"])
def test_replicates_are_the_statistics_of_their_counts(each_isa, rng, decimals, design, weights):
    n = 240
    y = rng.permutation(n) < 80
    x = (rng.normal(size=n) + y).round(decimals)
    options = {}
    if weights == "frequency":
        options = {"weights": rng.integers(4, size=n) * 1.0, "weight_type": weights}
    elif weights:
        scale = 1e200 if weights == "huge" else 1
        options = {"weights": rng.random(n) * scale, "weight_type": "sampling"}
    draws = Draws(45, False if design == "unstratified" else None, 5)
    if design == "clusters":
        draws = draws._replace(units=[np.arange(n, dtype=np.uint32) // 3], n_units=n // 3)
    sample = sample_of(y, x, **options)
    drawn = calls.row_weights(sample, draws, 0, 45, Execution(1))
    for statistic in STATISTICS:
        kernel_form = statistic._kernel_form()
        expected = [
            calls.measure(sample_of(y, x, weights=row), kernel_form, Execution(1)) for row in drawn
        ]
        results = [replicates_of([sample], draws, kernel_form) for _ in each_isa()]
        assert_allclose(results[0], expected, rtol=1e-11, atol=1e-13, err_msg=str(statistic))
        assert_array_equal(results, [results[0]] * len(results))


@pytest.mark.parametrize("statistic", [*STATISTICS[:2], rankroc.SmoothAUC()])
@pytest.mark.parametrize("labels", ["shared", "permuted", "free"])
@pytest.mark.parametrize("options", [{}, {"stratified": False}, {"cluster": np.arange(90) // 2}])
def test_a_vector_has_the_same_result_alone_and_in_a_batch(rng, statistic, labels, options):
    y = rng.integers(2, size=(40, 90) if labels == "free" else 90)
    if labels == "permuted":
        y = rng.permuted(np.tile(y, (40, 1)), axis=1)
    x = rng.normal(size=(40, 90)) + y
    x[::7, 3] = np.nan
    options = options | {"statistic": statistic, "method": "bootstrap", "n_resamples": 300}
    batch = rankroc.auc_interval(y, x, rng=1, workers=3, axis=-1, nan_policy="omit", **options)
    for k, own in enumerate(np.broadcast_to(y, x.shape)):
        alone = rankroc.auc_interval(own, x[k], rng=1, nan_policy="omit", **options)
        assert alone.standard_error == batch.standard_error[k]
        assert (alone.low, alone.high) == pytest.approx((batch.low[k], batch.high[k]), rel=1e-12)


@pytest.mark.parametrize("n", [70_000, 300_000])
def test_long_vectors_with_a_large_tie_group(rng, n):
    y = rng.integers(2, size=n)
    x = np.maximum(rng.normal(size=n) + y, 1)
    sample, draws = sample_of(y, x), Draws(6, None, 4)
    drawn = calls.row_weights(sample, draws, 0, 6, Execution(1))
    for statistic in (rankroc.AUC(), rankroc.AveragePrecision(), rankroc.SmoothAUC()):
        kernel_form = statistic._kernel_form()
        expected = [
            calls.measure(sample_of(y.repeat(row), x.repeat(row)), kernel_form, Execution(1))
            for row in drawn.astype(int)
        ]
        tolerance = 1e-3 if isinstance(statistic, rankroc.SmoothAUC) else 1e-12
        assert_allclose(replicates_of([sample], draws, kernel_form), expected, rtol=tolerance)


@pytest.mark.filterwarnings("ignore:the interval has no width")
@pytest.mark.parametrize("n", [8, 40, 400])
@pytest.mark.parametrize("level", [0.02, 0.5, 0.95, 0.9999])
def test_limits_are_numpys_quantiles_however_the_replicates_tie(rng, n, level):
    y = np.arange(n) % 2
    for seed in range(40):
        x = rng.normal(size=n) + 2 * y
        result = rankroc.auc_interval(
            y, x - 9 * (np.arange(n) == 1), method="bootstrap", confidence_level=level, rng=seed
        )
        expected = np.quantile(result.replicates, [(1 - level) / 2, (1 + level) / 2])
        assert (result.low, result.high) == pytest.approx(expected, rel=1e-12)


@pytest.mark.filterwarnings("ignore::rankroc.DegenerateDataWarning")
def test_equal_markers_are_recognised_in_each_vector_of_a_batch(rng):
    y = np.arange(30) % 2
    a = rng.normal(size=(3, 30))
    b = np.stack([a[0], a[1], rng.normal(size=30)])
    a[1, 4] = np.nan
    options = {"statistic": rankroc.AveragePrecision(), "method": "bootstrap", "rng": 0}
    batch = rankroc.auc_difference(y, a, b, axis=-1, nan_policy="omit", **options)
    assert_array_equal([batch.low[:2], batch.high[:2]], 0)
    assert batch.low[2] < batch.high[2]


@pytest.mark.parametrize("options", [{"stratified": False}, {"strata": np.zeros(6, int)}])
def test_two_clusters_that_no_replicate_can_spare_give_no_interval(options):
    y, x = np.arange(6) // 3, [1, 2, 4, 3, 5, 6]
    with pytest.warns(rankroc.DegenerateDataWarning, match="lies in one cluster"):
        result = rankroc.auc_interval(y, x, cluster=y, method="bootstrap", **options)
    assert result.estimate == 8 / 9
    assert np.isnan([result.standard_error, result.low, result.high]).all()


def test_strata_that_never_give_both_classes_to_both_samples_are_refused():
    # One of units 0 and 1 is drawn, and one of 2 and 3. Each pair is of one class in some sample.
    samples = [sample_of(np.array(y), np.arange(4.0)) for y in ([0, 1, 0, 1], [0, 1, 1, 0])]
    units = np.arange(4, dtype=np.uint32)
    with pytest.raises(ValueError, match="too few clusters hold each class"):
        replicates_of(samples, Draws(10, None, 0, [units, units], 4, units // 2))
