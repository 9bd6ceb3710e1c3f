"""`calibration` and `risk_spread` with weights, clusters, strata, chosen bins and Dask."""

import json
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import rankroc as r
from rankroc._analyses.risk.calibration_tests import matched_limits
from rankroc._inference.call_limits import proportion_limits

STORED = json.loads((Path(__file__).parent / "answers/calibration.json").read_text())
Y, P, W, CLUSTER, STRATUM = (
    np.array(STORED["data"][key]) for key in ("y", "p", "w", "cluster", "stratum")
)
COUNTS = np.arange(len(Y)) % 4
KEYWORDS = {
    "sample_weight": {"sample_weight": W, "weight_type": "sampling"},
    "frequency": {"sample_weight": COUNTS, "weight_type": "frequency"},
    "cluster": {"cluster": CLUSTER},
    "strata": {"strata": STRATUM},
}
every_design = pytest.mark.parametrize(
    "design", ["", "frequency", "frequency cluster", *STORED["survey"]]
)
FUNCTIONS = (
    lambda *data, **options: r.calibration(*data, smooth=False, **options),
    lambda *data, **options: r.risk_spread(*data, intervals=True, **options),
)


def keywords(design):
    return {key: value for word in design.split() for key, value in KEYWORDS[word].items()}


def numbers(result, vector=0):
    row = [column[vector] for column in result.to_dict().values()]
    if isinstance(result, r.Calibration):
        curve = result.curve
        fields = curve.predicted, curve.observed, curve.low, curve.high, curve.n
        row += [x for field in fields for x in np.atleast_2d(field)[vector]]
    return row


def test_plain_rows_match_rms():
    result, rms = r.calibration(Y, P), STORED["rms"]
    ours = result.intercept.estimate, result.slope.estimate, result.joint_test.statistic
    ours += result.brier, result.spiegelhalter.statistic
    assert_allclose(
        ours, [rms[k] for k in ("Intercept", "Slope", "U:Chi-sq", "Brier", "S:z")], 1e-5
    )


@pytest.mark.parametrize("design", STORED["survey"])
def test_designs_match_survey(design):
    answer = STORED["survey"][design]
    result = r.calibration(Y, P, bin_edges=[0.2, 0.5], **keywords(design))
    each = result.intercept, result.slope, result.intercept_in_the_large
    each += result.observed_over_expected_interval, result.brier_interval
    assert_allclose([one.estimate for one in each], answer["estimates"], 1e-7)
    assert_allclose([one.standard_error for one in each], answer["standard_errors"], 1e-6)
    assert_allclose(result.slope_test.statistic, answer["slope_rao_scott"], 1e-6)
    assert_allclose(result.joint_test.statistic, answer["joint_rao_scott"], 1e-6)
    wald = r.calibration(Y, P, test="wald", **keywords(design)).joint_test
    assert_allclose(wald.statistic, answer["joint_wald"], 1e-6)
    df = wald.design_df
    assert_allclose(wald.pvalue, stats.f.sf(wald.statistic * (df - 1) / (2 * df), 2, df - 1))
    assert_allclose(result.curve.observed, answer["bins"])
    if design == "cluster":  # Each row is then worth one subject.
        variances, df = np.square(answer["bin_errors"]), result.spiegelhalter.design_df
        limits = proportion_limits(
            result.curve.observed, 1.0 * result.curve.n, variances, df, 0.025
        )
        assert_allclose((result.curve.low, result.curve.high), limits)


@pytest.mark.parametrize("function", FUNCTIONS)
@pytest.mark.parametrize("cluster", [None, CLUSTER])
@pytest.mark.parametrize(
    "risks", [P, np.where(Y, P.round(1).clip(0.1, 1), P.round(1).clip(0, 0.9))]
)
def test_frequencies_equal_repeated_rows(function, cluster, risks):
    counted = function(Y, risks, cluster=cluster, **KEYWORDS["frequency"])
    repeated = None if cluster is None else cluster.repeat(COUNTS)
    expected = function(Y.repeat(COUNTS), risks.repeat(COUNTS), cluster=repeated)
    assert_allclose(numbers(counted), numbers(expected), 1e-6)


@pytest.mark.parametrize("function", FUNCTIONS)
@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_the_scale_of_sampling_weights_does_not_matter(function, scale):
    scaled = function(Y, P, sample_weight=W * scale, weight_type="sampling")
    assert_allclose(numbers(scaled), numbers(function(Y, P, **keywords("sample_weight"))), 1e-6)


@every_design
def test_the_brier_interval_is_that_of_the_statistic(design):
    ours = r.calibration(Y, P, **keywords(design)).brier_interval
    theirs = r.auc_interval(Y, P, statistic=r.BrierScore(), **keywords(design))
    assert ours.method == theirs.method
    for key in ours.shown:
        assert_allclose(getattr(ours, key), getattr(theirs, key), 1e-9)


def test_a_cluster_for_each_row_changes_neither_the_ratios_error_nor_spiegelhalters_z():
    plain, alone = r.calibration(Y, P), r.calibration(Y, P, cluster=np.arange(len(Y)))
    errors = [one.observed_over_expected_interval.standard_error for one in (plain, alone)]
    assert_allclose(*errors)
    assert_allclose(alone.spiegelhalter.statistic, plain.spiegelhalter.statistic, 1 / len(Y))


@every_design
@pytest.mark.parametrize("function", FUNCTIONS)
def test_a_batch_equals_its_vectors_in_memory_and_in_dask(function, design):
    risks = np.array([P, P**2, np.where(COUNTS == 1, np.nan, P), P / 2])
    options = keywords(design) | {"nan_policy": "omit"}
    batch = function(Y, risks, axis=1, **options)
    for k, own in enumerate(risks):
        assert_allclose(numbers(batch, k), numbers(function(Y, own, **options)), 1e-9)
    lazy = pytest.importorskip("dask.array").from_array(risks, chunks=(2, 100))
    assert function(Y, lazy, axis=1, **options).compute(scheduler="sync") == batch


def test_one_lazy_vector_drops_its_empty_bins():
    lazy = pytest.importorskip("dask.array").from_array(P)
    options = {"bin_edges": [1e-6, 0.3], "cluster": CLUSTER, "smooth": False}
    assert r.calibration(Y, lazy, **options).compute() == r.calibration(Y, P, **options)


def test_a_lazy_smooth_curve_can_be_read_at_other_risks():
    risks = np.array([P, P**2])
    lazy = pytest.importorskip("dask.array").from_array(risks, chunks=(1, -1))
    expected = r.calibration(Y, risks, axis=1, smooth=True)
    computed = r.calibration(Y, lazy, axis=1, smooth=True).compute()
    assert computed == expected
    assert computed.smooth.at([0.1, 0.3]) == expected.smooth.at([0.1, 0.3])


def test_the_spreads_errors_come_from_its_derivatives_by_each_weight():
    def measures(weights):
        result = r.risk_spread(Y, P, sample_weight=weights, axis=-1)
        return np.array([result.gini, result.pietra, result.scaled_brier])

    steps = 1e-5 * np.diag(W)
    influences = (measures(W + steps) - measures(W - steps)) / 2e-5
    totals = np.array([np.bincount(CLUSTER - 1, own) for own in influences])
    result = r.risk_spread(Y, P, **keywords("sample_weight cluster"))
    each = result.gini_interval, result.pietra_interval, result.scaled_brier_interval
    expected = totals.std(axis=1, ddof=1) * np.sqrt(totals.shape[1])
    assert_allclose([one.standard_error for one in each], expected, 1e-5)


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_a_bin_starts_at_its_edge(dtype):
    risks = np.array([0, 0.1, 0.2, 0.69, 0.7, 0.8, 1], dtype)
    curve = r.calibration([0, 1, 0, 1, 0, 1, 1], risks, bin_edges=[0, 0.1, 0.7, 1]).curve
    assert curve.n.tolist() == [1, 3, 3]


@pytest.mark.filterwarnings("ignore::rankroc.DegenerateDataWarning")
@pytest.mark.parametrize("design", ["", "sample_weight cluster"])
def test_no_event_still_has_limits(design):
    result = r.calibration(0 * Y, P, **keywords(design))
    for one in (result.observed_over_expected_interval, result.brier_interval):
        assert one.low <= one.estimate < one.high < 1


@pytest.mark.parametrize(
    ("function", "options", "message"),
    [
        (r.calibration, {"folds": STRATUM}, "takes no folds"),
        (r.risk_spread, {"folds": STRATUM}, "takes no folds"),
        (r.calibration, {"sample_weight": W}, "needs weight_type"),
        (r.calibration, {"sample_weight": 0 * W, "weight_type": "sampling"}, "has no weight"),
        (r.risk_spread, {"cluster": CLUSTER, "intervals": False}, "only the intervals"),
        (r.calibration, {"bin_edges": [10, 20]}, "not percentages"),
        (r.calibration, {"bin_edges": [0.2, 0.1]}, "must increase"),
        (r.calibration, {"bin_edges": 5}, "pass n_bins"),
        (r.calibration, {"bin_edges": [0.2], "n_bins": 2}, "pass one of them"),
    ],
)
def test_options_with_no_meaning_are_refused(function, options, message):
    with pytest.raises(ValueError, match=message):
        function(Y, P, **options)


@pytest.mark.parametrize("options", [{}, {"cluster": np.arange(300) % 60}])
@pytest.mark.parametrize("prevalence", [0.9, 0.965])
def test_the_ratio_is_covered_where_nearly_all_are_positive(prevalence, options):
    """The mean risk then varies more than the prevalence does."""
    rng = np.random.default_rng(3)
    y, risks = rng.random((1000, 300)) < prevalence, rng.beta(0.5, 1.5, (1000, 300))
    ratio = r.calibration(y, risks, axis=1, n_bins=1, **options).observed_over_expected_interval
    assert np.mean(ratio.high < prevalence / 0.25) < 0.045
    assert np.mean(ratio.low > prevalence / 0.25) < 0.045
    # With clusters, ten negatives leave 9 degrees of freedom, and Student's width is 4.5.
    assert np.median((ratio.high - ratio.low) / ratio.standard_error) < 5


def test_limits_and_their_methods_are_printed():
    result = r.calibration(Y, P, cluster=CLUSTER)
    for interval in (result.brier_interval, result.observed_over_expected_interval):
        assert str(interval).split(" (")[0] in str(result)
    assert "(modified Wilson)" in str(result.curve)
    assert "(Wilson)" in str(r.calibration(Y, P).curve)
    spreads = r.risk_spread(Y, np.array([P, P / 2]), cluster=CLUSTER)
    assert str(spreads).splitlines()[1].split()[:4] == ["gini", "gini_low", "gini_high", "pietra"]
    with pytest.warns(r.DegenerateDataWarning, match="one class"):
        assert "design df" not in str(r.calibration(0 * Y, P, cluster=CLUSTER).joint_test)


def test_errors_name_what_is_wrong():
    with pytest.raises(TypeError, match="intervals is 'no'"):
        r.risk_spread(Y, P, intervals="no")
    with pytest.raises(ValueError, match="bin_edges has a missing value"):
        r.calibration(Y, P, bin_edges=[0.1, np.nan])


@pytest.mark.filterwarnings("ignore::rankroc.DegenerateDataWarning")
def test_risks_at_the_ends_of_the_floats_do_not_overflow():
    y = [1, 1, 1, 0, 1, 0, 0, 1, 0, 0, 1, 1]
    tiny, nearly = 5e-324, 1 - 2**-53
    p = np.array([1, tiny, 0.2, 0.2, 1e-300, 0, nearly, nearly, 1, 0.2, nearly, tiny])
    cluster = [2, 1, 0, 1, 0, 2, 2, 0, 2, 2, 1, 2]
    alone = r.calibration(y, p, cluster=cluster)
    batch = r.calibration(y, np.stack([p, np.full(12, tiny)]), cluster=cluster)
    assert batch.intercept_in_the_large.low[0] == pytest.approx(alone.intercept_in_the_large.low)
    assert batch.observed_over_expected[1] == np.inf


@pytest.mark.parametrize("margin", [1e9, 1e200])
def test_a_limit_far_wider_than_its_test_moves_to_the_ideal_value(margin):
    low, high = matched_limits((3 - margin, 3 + margin), 3.0, 1.0, 16.0, 2.0)
    assert (low, high) == pytest.approx((1, 3 + margin))
