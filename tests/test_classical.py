"""Hanley and McNeil, and smooth curves."""

import numpy as np
import pytest
from scipy import optimize, stats
from scipy.special import ndtr

import rankroc
import rankroc.metrics
from rankroc import DegenerateDataWarning, SmoothAUC, compare, roc
from rankroc._inference.binormal import correlation_of_aucs
from test_proc import each_set

# Hanley and McNeil, Radiology 1982; 143: 29-36.
CT = {"y_true": np.repeat([0, 1], 5), "y_score": np.tile(np.arange(1, 6), 2)}
CT_COUNTS = np.array([33, 6, 6, 11, 2, 3, 2, 2, 11, 33])


@pytest.fixture(params=["rows", "frequencies"])
def ratings(request):
    if request.param == "rows":
        return roc(*(column.repeat(CT_COUNTS) for column in CT.values()))
    return roc(**CT, sample_weight=CT_COUNTS, weight_type="frequency")


@pytest.mark.parametrize(
    ("method", "expected"),
    [
        ("bamber", (0.0306113, 0.8331740, 0.9531682)),
        ("hanley-mcneil", (0.0319904, 0.8304710, 0.9558711)),
        ("exponential", (0.0324866, 0.8294985, 0.9568436)),
        ("binomial", (0.0307244, 0.8155873, 0.9418039)),
        ("binomial-unrounded", (0.0307244, 0.8194909, 0.9442137)),
    ],
)
def test_standard_errors_of_the_ct_ratings(ratings, method, expected):
    result = ratings.interval(method=method)
    assert (result.standard_error, result.low, result.high) == pytest.approx(expected, abs=6e-8)
    batch = rankroc.auc_interval(
        CT["y_true"],
        [CT["y_score"]] * 2,
        sample_weight=CT_COUNTS,
        weight_type="frequency",
        method=method,
    )
    assert batch.low == pytest.approx([result.low] * 2)


def test_classical_errors_refuse_clusters(two_markers):
    with pytest.raises(ValueError, match="pass method='shrunken-wilson'"):
        roc(*two_markers[:2], cluster=np.arange(80) // 2).interval(method="bamber")


def test_the_closed_form_gives_the_table_of_1983():
    assert [
        correlation_of_aucs(0.9, 0.5, 100),
        correlation_of_aucs(0.7, 0.9, 100),
    ] == pytest.approx([0.4100409, 0.8818219], abs=6e-8)


@pytest.mark.parametrize(
    ("kind", "measure"), [(None, stats.pearsonr), ("kendall", stats.kendalltau)]
)
def test_hanley_mcneil_from_scores_is_that_from_their_summary(two_markers, kind, measure):
    y, a, b = two_markers
    curves = roc(y, a), roc(y, -b, direction="lower")
    summary = {
        "standard_error": [c.interval(method="hanley-mcneil").standard_error for c in curves],
        "n_positives": 35,
        "n_negatives": 45,
    }
    rho = np.mean([measure(a[rows], b[rows]).statistic for rows in (y, ~y)])
    expected = rankroc.hanley_mcneil_test(curves[0].auc, curves[1].auc, correlation=rho, **summary)
    assert compare(*curves, method="hanley-mcneil", correlation=kind).pvalue == pytest.approx(
        expected.pvalue
    )
    unpaired = compare(*curves, method="hanley-mcneil", paired=False)
    assert unpaired.standard_error == pytest.approx(np.hypot(*summary["standard_error"]))
    assert compare(curves[0], roc(y, np.exp(a)), method="hanley-mcneil").pvalue == 1


def test_hanley_mcneil_from_class_sizes():
    result = rankroc.hanley_mcneil_test(0.8931711, 0.8931711, n_positives=51, n_negatives=58)
    assert result.standard_error == pytest.approx(0.0324866 * 2**0.5, abs=1e-7)
    with pytest.raises(ValueError, match="pass standard_error="):
        rankroc.hanley_mcneil_test(0.8, 0.7)


@each_set
def test_smoothing_matches_proc(data):
    for curve in roc(data["y"], data["a"]), roc(data["y"], -np.array(data["a"]), direction="lower"):
        for method, tolerance in ("binormal", 1e-11), ("density", 1e-4):
            smooth = curve.smooth(method)
            assert smooth.auc == pytest.approx(data[method], abs=tolerance)
            assert rankroc.metrics.auc(smooth.fpr, smooth.tpr) == pytest.approx(
                smooth.auc, abs=2e-3
            )
            batch = rankroc.auc_interval(
                data["y"], [data["a"]], statistic=SmoothAUC(method), n_resamples=20, rng=0
            )
            assert batch.estimate == pytest.approx([smooth.auc])


def test_maximum_likelihood_of_the_ct_ratings(ratings):
    """Stata's rocfit."""
    fit = ratings.smooth("binormal-ml")
    assert (fit.a, fit.b, fit.auc) == pytest.approx((1.656782, 0.713002, 0.911331), abs=1e-6)
    assert (fit.a_standard_error, fit.b_standard_error, fit.standard_error) == pytest.approx(
        (0.310456, 0.215882, 0.029506), abs=1e-6
    )
    assert fit.log_likelihood == pytest.approx(-123.64855, abs=5e-6)
    assert (round(fit.goodness_of_fit.statistic, 2), fit.goodness_of_fit.df) == (0.21, 2)
    assert fit.cutpoints == pytest.approx([0.169768, 0.463215, 0.766860, 1.797938], abs=1e-6)


@pytest.mark.parametrize("step", [0.7, 0.4, 1e-9])
def test_goodness_of_fit_holds_its_level_however_fine_the_scores(rng, step):
    y = np.arange(100) < 50
    samples = np.round((rng.normal(size=(400, 100)) + y) / step)
    tests = [roc(y, x).smooth("binormal-ml").goodness_of_fit for x in samples]
    assert [test.df for test in tests] == [len(set(x)) - 3 for x in samples]
    assert np.mean([test.pvalue < 0.05 for test in tests]) <= 0.07
    assert all(np.isnan(test.pvalue) == (test.df > 17) for test in tests)


def test_goodness_of_fit_finds_a_curve_that_is_not_binormal():
    counts = [40, 2, 40, 2, 40, 0, 0, 2, 40, 2, 40, 2, 9, 9]
    curve = roc([0] * 7 + [1] * 7, [*range(7)] * 2, sample_weight=counts, weight_type="frequency")
    test = curve.smooth("binormal-ml").goodness_of_fit
    assert test.df == 4
    assert test.pvalue < 1e-6


def test_maximum_likelihood_of_van_dykes_readers(published):
    data = published("vandyke.csv").set_index(["reader", "treatment"]).sort_index()
    fit = roc(data.truth[1, 1].to_numpy(), data.rating[1, 1].to_numpy()).smooth("binormal-ml")
    assert (fit.auc, round(fit.a, 2), round(fit.b, 3)) == pytest.approx(
        (0.93316085, 1.70, 0.537), abs=2e-7
    )
    with pytest.raises(ValueError, match="no finite maximum"):
        roc(data.truth[4, 2].to_numpy(), data.rating[4, 2].to_numpy()).smooth("binormal-ml")


def test_runs_of_one_class_give_the_maximum_over_all_scores(rng):
    y = np.arange(24) % 2 == 1
    x = rng.normal(size=24) + y
    order = y[x.argsort()]

    def loss(p):
        cuts = p[2] + np.append(0, np.exp(p[3:]).cumsum())
        chances = [np.diff(ndtr(c), prepend=0, append=1) for c in (cuts, p[1] * cuts - p[0])]
        return -np.log(np.where(order, chances[1], chances[0]).clip(1e-300)).sum()

    expected = optimize.minimize(loss, [1, 1, -1.5, *[-2] * 22], method="BFGS").x[:2]
    fit = roc(y, x).smooth("binormal-ml")
    assert (fit.a, fit.b) == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize(
    ("n", "shift", "spread"), [(60, 1, 1), (200, 3, 3), (200, -1, 0.3), (20_000, 2, 2)]
)
def test_maximum_likelihood_converges_and_its_error_is_right(rng, n, shift, spread):
    y, truth = np.arange(n) % 2 == 1, ndtr(shift / np.hypot(1, spread))
    fits = [
        roc(y, np.where(y, shift + spread * z, z)).smooth("binormal-ml")
        for z in rng.normal(size=(max(10, 40_000 // n), n))
    ]
    assert np.median([abs(fit.auc - truth) / fit.standard_error for fit in fits]) == pytest.approx(
        0.67, abs=0.35 if n > 1000 else 0.15
    )


@pytest.mark.parametrize("method", ["binormal", "binormal-ml", "density"])
def test_each_replicate_is_smoothed_again(two_markers, rng, method):
    y, a, b = two_markers
    pools = np.flatnonzero(y), np.flatnonzero(~y)
    rows = np.hstack([rng.choice(pool, (2000, len(pool))) for pool in pools])
    expected = np.array([[roc(y[r], x[r]).smooth(method).auc for x in (a, b)] for r in rows])
    result = roc(y, a).interval(SmoothAUC(method), rng=rng)
    assert result.standard_error == pytest.approx(expected[:, 0].std(), rel=0.08)
    assert result.replicates.mean() == pytest.approx(expected[:, 0].mean(), abs=0.004)
    assert compare(
        roc(y, a), roc(y, b), statistic=SmoothAUC(method), rng=rng
    ).standard_error == pytest.approx(np.diff(expected).std(), rel=0.08)


def test_data_that_admit_no_fit():
    separated = roc([0, 0, 1, 1], [1, 2, 3, np.inf])
    for method, message in (
        ("binormal", "two points"),
        ("binormal-ml", "no finite maximum"),
        ("density", "finite"),
    ):
        with pytest.raises(ValueError, match=message):
            separated.smooth(method)
    with pytest.warns(DegenerateDataWarning, match="undefined for these data"):
        assert np.isnan(separated.interval(SmoothAUC("binormal-ml"), method="bootstrap").low)


@pytest.mark.parametrize("outlier", [3, 999, 1e5, -1e12])
def test_outliers_leave_the_density_auc_right(rng, outlier):
    y = np.arange(120) % 2
    x = rng.normal(size=120) + 1.5 * y
    x[1] = outlier
    smooth = roc(y, x).smooth("density")
    exact = ndtr((x[1::2, None] - x[::2]) / smooth.bandwidth / np.sqrt(2)).mean()
    assert smooth.auc == pytest.approx(exact, abs=1e-3)


def test_a_maximum_at_the_end_of_a_long_ridge():
    counts = [2102, 1, 0, 14, 2, 257, 0, 90, 36, 0]
    fit = roc(**CT, sample_weight=counts, weight_type="frequency").smooth("binormal-ml")
    # As SciPy's optimiser finds them.
    assert (fit.auc, fit.log_likelihood) == pytest.approx((0.99170, -432.564554), abs=1e-5)


@pytest.mark.parametrize("method", ["density", "binormal-ml"])
def test_smoothing_needs_the_type_of_weights(method):
    with pytest.raises(ValueError, match="weight_type"):
        roc(**CT, sample_weight=CT_COUNTS).smooth(method)


def test_an_outlier_whose_chance_underflows(rng):
    counts = np.array([[2000, 4000, 3000, 20, 1000], [1e-3, 0, 100, 99_800, 100]]) * 1000
    fit = roc(**CT, sample_weight=counts.ravel(), weight_type="frequency").smooth("binormal-ml")

    def log_likelihood(a, b, *cuts):
        total = 0
        for amounts, inner in zip(counts, (np.array(cuts), b * np.array(cuts) - a), strict=True):
            edges = np.r_[-np.inf, inner, np.inf]
            below = stats.norm.logcdf(edges)
            total += amounts @ (below[1:] + np.log(-np.expm1(below[:-1] - below[1:])))
        return total

    best = np.r_[fit.a, fit.b, fit.cutpoints]
    assert fit.b * fit.cutpoints[0] - fit.a < -40
    assert fit.log_likelihood == pytest.approx(log_likelihood(*best), rel=1e-9)
    for nudge in rng.normal(size=(20, 6)) * 1e-4:
        assert log_likelihood(*best + nudge) < fit.log_likelihood
