"""The bootstrap of a censored outcome, which estimates the weights of censoring anew."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import ndtr, ndtri

import rankroc as r
from rankroc._design.cohorts import read_cohort
from rankroc._design.design import DesignKeys
from rankroc._inference.bootstrap import draws_for, read_bootstrap_options
from rankroc._kernel import calls
from rankroc._kernel.execution import Execution

N, HORIZON, HORIZONS = 80, 6, (3, 6, 8)
rng = np.random.default_rng(8)
X = rng.normal(size=(3, N)).round(1)
A, B, _ = X
RISK = 1 / (1 + np.exp(-A))
TIME = np.ceil(rng.exponential(8 * np.exp(-0.6 * A)))
EVENT = rng.choice([0, 1, 2], N, p=[0.35, 0.55, 0.1])
OUTCOME = r.Survival(TIME, EVENT, horizon=HORIZON)
CASE, ROWS = (TIME <= HORIZON) & (EVENT == 1), np.arange(N)
COUNTS = rng.integers(0, 4, N)
DESIGNS = {
    "plain": {},
    "sampling": {"sample_weight": rng.uniform(0.5, 3, N), "weight_type": "sampling"},
    "frequency": {"sample_weight": COUNTS, "weight_type": "frequency"},
    "large frequency": {"sample_weight": 100 * COUNTS, "weight_type": "frequency"},
    "cluster": {"cluster": ROWS // 2},
    "strata": {"strata": ROWS % 3},
}
each_design = pytest.mark.parametrize("design", DESIGNS.values(), ids=DESIGNS)
SEEDED = {"n_resamples": 40, "rng": 3}


def drawn_weights(y, design):
    """The rows' weights in the replicates of SEEDED."""
    keys = DesignKeys(design.get("cluster"), design.get("strata"))
    weights = design.get("sample_weight"), design.get("weight_type")
    names, rest = ("y_true", "y_score", "sample_weight"), (None, "higher", "raise", None)
    cohort = read_cohort(names, (y, A), *weights, keys, *rest, censored=True)
    (sample,), draws = draws_for([cohort], read_bootstrap_options(40, False, 3))
    return calls.row_weights(sample, draws, 0, 40, Execution(1))


def inverse_weights(w):
    inverse = np.where((TIME <= HORIZON) & (EVENT == 0), 0.0, w)
    for u in np.unique(TIME[TIME <= HORIZON]):
        inverse[u < TIME] *= 1 + w[(u == TIME) & (EVENT == 0)].sum() / w[u < TIME].sum()
    return inverse


def net_benefit(w):
    return np.average((RISK >= 0.4) * np.where(CASE, 1, -0.4 / 0.6), weights=w)


STATISTICS = [
    (r.AUC(), lambda w: r.auc(CASE, RISK, sample_weight=w)),
    (r.PartialAUC(fpr=(0, 0.3)), lambda w: r.partial_auc(CASE, A, fpr=(0, 0.3), sample_weight=w)),
    (r.AveragePrecision(), lambda w: r.average_precision(CASE, RISK, sample_weight=w)),
    (
        r.SensitivityAt(0.77),
        lambda w: r.roc(CASE, RISK, sample_weight=w).at(specificity=0.77).sensitivity,
    ),
    (r.BrierScore(), lambda w: np.average((CASE - RISK) ** 2, weights=w)),
    (r.NetBenefit(0.4), net_benefit),
]


@each_design
def test_replicates_are_those_of_a_slow_bootstrap_on_the_same_draws(design):
    # These draw the same rows as the censored outcome does, but know nothing of censoring.
    slow = np.array([inverse_weights(w) for w in drawn_weights(CASE, design)])
    assert_allclose(drawn_weights(OUTCOME, design), slow, 1e-12)
    for statistic, estimate in STATISTICS:
        options = {"statistic": statistic, "method": "bootstrap", **SEEDED, **design}
        result = r.auc_interval(OUTCOME, RISK, **options)
        assert_allclose(result.replicates, list(map(estimate, slow)), 1e-10, 1e-13)


@each_design
def test_errors_are_near_the_analytic_ones(design):
    for statistic in (r.AUC(), r.BrierScore(), r.NetBenefit(0.4)):
        exact = r.auc_interval(OUTCOME, RISK, statistic=statistic, **design)
        drawn = r.auc_interval(
            OUTCOME, RISK, statistic=statistic, method="bootstrap", rng=0, **design
        )
        assert drawn.estimate == pytest.approx(exact.estimate, 1e-12)
        assert drawn.standard_error == pytest.approx(exact.standard_error, 0.08)
        assert (drawn.n_positives, drawn.n_censored) == (exact.n_positives, exact.n_censored)
    gap = r.auc_difference(OUTCOME, A, B, method="bootstrap", rng=0, **design)
    exact = r.auc_difference(OUTCOME, A, B, **design)
    assert gap.standard_error == pytest.approx(exact.standard_error, 0.08)


def bca_limits(result, left_out):
    u = np.mean(left_out) - np.array(left_out)
    acceleration = (u**3).sum() / (6 * (u**2).sum() ** 1.5)
    bias = ndtri((1 + np.sign((result.estimate - result.replicates).round(13))).mean() / 2)
    z = bias + ndtri([0.025, 0.975])
    return np.quantile(result.replicates, ndtr(bias + z / (1 - acceleration * z)))


def test_the_jackknife_of_bca_leaves_out_the_censored_too():
    result = r.auc_interval(OUTCOME, A, method="bca", rng=1)
    left_out = [r.auc(OUTCOME, A, sample_weight=k != ROWS) for k in ROWS]
    assert_allclose([result.low, result.high], bca_limits(result, left_out), 1e-9)


@pytest.mark.parametrize(
    "design", [{}, {"cluster": ROWS}, {"sample_weight": np.where(ROWS < 4, 1, 500)}]
)
def test_each_replicate_has_a_case_and_somebody_past_the_horizon(design):
    time, event = np.where(ROWS < 2, 9, 1 + ROWS % 5), np.where(ROWS < 4, 1, 2 * (ROWS % 2))
    if "sample_weight" in design:
        design = design | {"weight_type": "frequency"}
    weights = drawn_weights(r.Survival(time, event, horizon=HORIZON), design)
    assert weights[:, :2].any(axis=1).all()
    assert weights[:, 2:4].any(axis=1).all()
    assert_allclose(weights.sum(axis=1), np.sum(design.get("sample_weight", N)))


@pytest.mark.parametrize("method", [None, "bootstrap", "bca"])
def test_a_batch_gives_what_its_vectors_give_on_any_threads(method):
    scores = np.where(ROWS == [[5], [-1], [9]], np.nan, X)
    options = {"statistic": r.AveragePrecision(), "method": method, **SEEDED}
    several = r.Survival(TIME, EVENT, horizon=HORIZONS)
    batch = r.auc_interval(several, scores, nan_policy="omit", workers=3, **options)
    for i, j in np.ndindex(3, 3):
        kept = ~np.isnan(scores[j])
        outcome = r.Survival(TIME[kept], EVENT[kept], horizon=HORIZONS[i])
        one = r.auc_interval(outcome, scores[j, kept], workers=1, **options)
        assert_allclose([batch.low[i, j], batch.high[i, j]], [one.low, one.high], 1e-12)


def test_threads_change_no_bit():
    rng = np.random.default_rng(0)
    outcome = r.Survival(rng.random(5000), rng.integers(0, 2, 5000), horizon=0.6)
    x, options = rng.normal(size=5000), {"method": "bca", "n_resamples": 200, "rng": 0}
    one, three = (r.auc_interval(outcome, x, workers=k, **options) for k in (1, 3))
    assert_array_equal(one.replicates, three.replicates)
    assert (one.low, one.high) == (three.low, three.high)


def test_comparisons_of_two_and_of_many_agree():
    options = {"statistic": r.PartialAUC(fpr=(0, 0.4)), **SEEDED}
    for method in (None, "bootstrap"):
        two = r.auc_difference(OUTCOME, A, B, method=method, **options)
        many = r.compare_all({"a": A, "b": B}, y_true=OUTCOME, method=method, **options)
        assert many.pairs.standard_error[0] == pytest.approx(two.standard_error, 1e-10)
        several = r.Survival(TIME, EVENT, horizon=HORIZONS)
        assert r.auc_difference(several, A, B, method=method, **options).low[1] == two.low


@pytest.mark.parametrize("name", ["plain", "frequency", "cluster"])
@pytest.mark.parametrize("second", [slice(20, None), slice(60, None)], ids=["overlap", "apart"])
def test_each_sample_has_its_own_weights(name, second):
    def curve(rows, x):
        design = {k: v if type(v) is str else v[rows] for k, v in DESIGNS[name].items()}
        outcome = r.Survival(TIME[rows], EVENT[rows], horizon=4)
        return r.roc(outcome, x[rows], ids=ROWS[rows], **design)

    curves = curve(slice(60), A), curve(second, A + B)
    drawn = r.compare(*curves, method="bootstrap", rng=0)
    assert drawn.standard_error == pytest.approx(r.compare(*curves).standard_error, 0.15)


@each_design
def test_bands_thresholds_and_crossings(design):
    curve = r.roc(OUTCOME, A, **design)
    replicates = [r.roc(CASE, A, sample_weight=w) for w in drawn_weights(OUTCOME, design)]
    best = curve.best_interval(**SEEDED)
    assert_allclose(
        best.sensitivity.replicates + best.specificity.replicates,
        [1 + one.best().youden[0] for one in replicates],
    )
    assert 0 < best.out_of_bag.sensitivity < 1
    band = curve.band(specificity=[0.77], method="bootstrap", **SEEDED)
    options = {"statistic": r.SensitivityAt(0.77), "method": "bootstrap", **SEEDED, **design}
    rate = r.auc_interval(OUTCOME, A, **options)
    assert_allclose([*band.low, *band.high], [rate.low, rate.high])
    band = curve.band(True, **SEEDED)
    assert (band.low <= band.tpr).all()
    assert (band.tpr <= band.high).all()
    found = r.crossings(curve, r.roc(OUTCOME, B, **design), **SEEDED)
    assert (found.sectors.low <= found.sectors.high).all()
    smooth = r.auc_interval(OUTCOME, A, statistic=r.SmoothAUC(), **SEEDED, **design)
    assert smooth.low < smooth.estimate < smooth.high


def test_classes_cannot_be_held_fixed():
    with pytest.raises(ValueError, match="in neither class, so stratified=True cannot be met"):
        r.auc_interval(OUTCOME, A, method="bootstrap", stratified=True)


def test_one_case_gives_no_limits():
    outcome = r.Survival(TIME, np.where(CASE & (CASE.cumsum() > 1), 2, EVENT), horizon=HORIZON)
    with pytest.warns(r.DegenerateDataWarning):
        assert np.isnan(r.auc_interval(outcome, A, method="bootstrap", **SEEDED).low)


GRADES, GROUPS = np.minimum(TIME, 4), ROWS % 4
CONCORDANCES = {
    "harrell": (OUTCOME, {}),
    "wolbers": (OUTCOME, {"method": "uno"}),
    "uno in groups": (r.Survival(TIME, EVENT > 0, horizon=8), {"method": "uno", "groups": GROUPS}),
    "grades": (GRADES, {}),
    "grades in groups": (GRADES, {"groups": GROUPS}),
}


@each_design
@pytest.mark.parametrize(("y", "kind"), CONCORDANCES.values(), ids=CONCORDANCES)
def test_concordances_are_counted_anew_on_the_same_draws(y, kind, design):
    options = {"statistic": r.Concordance(**kind), "method": "bootstrap", **design}
    leaders = GRADES > 1 if y is GRADES else CASE if y is OUTCOME else (EVENT > 0) & (TIME <= 8)
    slow = [r.concordance(y, A, sample_weight=w, **kind) for w in drawn_weights(leaders, design)]
    assert_allclose(r.auc_interval(y, A, **options, **SEEDED).replicates, slow, 1e-12)


@each_design
@pytest.mark.parametrize("y", [OUTCOME, r.Survival(TIME, np.ones(N)), GRADES])
def test_errors_of_concordances_are_near_the_analytic_ones(y, design):
    options, drawn = (
        {"statistic": r.Concordance("uno"), **design},
        {"method": "bootstrap", "rng": 0},
    )
    for function, x in ((r.auc_interval, [A]), (r.auc_difference, [A, B])):
        exact, own = function(y, *x, **options), function(y, *x, **options, **drawn)
        assert own.standard_error == pytest.approx(exact.standard_error, 0.1)
    many = r.compare_all({"a": A, "b": B}, y_true=y, **options, **drawn)
    assert many.pairs.standard_error[0] == pytest.approx(own.standard_error, 1e-10)


def test_bca_of_a_concordance():
    result = r.auc_interval(OUTCOME, A, statistic=r.Concordance("uno"), method="bca", rng=1)
    left_out = [r.concordance(OUTCOME, A, method="uno", sample_weight=k != ROWS) for k in ROWS]
    assert_allclose([result.low, result.high], bca_limits(result, left_out), 1e-9)


def test_batches_of_concordances():
    scores = np.where(np.array([[5], [-1], [9]]) == ROWS, np.nan, X)
    options = {"statistic": r.Concordance("uno"), "method": "bootstrap", **SEEDED}
    several = r.Survival(TIME, EVENT, horizon=HORIZONS)
    batch = r.auc_interval(several, scores, nan_policy="omit", workers=3, **options)
    for i, j in np.ndindex(3, 3):
        kept = ~np.isnan(scores[j])
        outcome = r.Survival(TIME[kept], EVENT[kept], horizon=HORIZONS[i])
        one = r.auc_interval(outcome, scores[j, kept], workers=1, **options)
        assert_allclose([batch.low[i, j], batch.high[i, j]], [one.low, one.high], 1e-12)
    batch = r.auc_difference(OUTCOME, scores, B, nan_policy="propagate", **options)
    assert_array_equal(np.isnan(batch.standard_error), [True, False, True])


@pytest.mark.parametrize("design", [{}, {"cluster": ROWS // 2, "cluster_b": ROWS // 2 + 20}])
def test_concordances_of_two_samples(design):
    options = {"y_true_b": GRADES[::-1], "statistic": r.Concordance(), **design}
    exact = r.auc_difference(GRADES, A, B, **options)
    drawn = r.auc_difference(GRADES, A, B, method="bootstrap", rng=0, **options)
    assert drawn.difference == pytest.approx(exact.difference)
    assert drawn.standard_error == pytest.approx(exact.standard_error, 0.1)


def test_concordances_with_few_pairs_or_none():
    options = {"statistic": r.Concordance(), "method": "bootstrap", "rng": 0}
    with pytest.warns(r.DegenerateDataWarning, match="undefined in over 1% of the replicates"):
        result = r.auc_interval(r.Survival(ROWS, ROWS < 2), A, **options)
    assert np.isnan(result.replicates).mean() == pytest.approx(np.exp(-2), abs=0.03)
    with pytest.raises(ValueError, match="pair"):
        r.auc_interval(r.Survival(ROWS, ROWS == N - 1), A, **options)


def test_a_density_refuses_frequencies_that_it_would_count_as_rows():
    density, design = r.SmoothAUC("density"), DESIGNS["frequency"]
    with pytest.raises(ValueError, match="repeat each row"):
        r.auc_interval(OUTCOME, A, statistic=density, **design)
    with pytest.raises(ValueError, match="repeat each row"):
        r.roc(OUTCOME, A, **design).smooth("density")


def test_crossings_and_plots_of_curves_name_the_horizon():
    plot = pytest.importorskip("rankroc.plot")
    a, b = r.roc(OUTCOME, A), r.roc(OUTCOME, B)
    result, words = r.crossings(a, b, n_resamples=200, rng=0), f"horizon {OUTCOME.horizon}"
    assert words in str(result)
    panels = pytest.importorskip("matplotlib.figure").Figure().subplots(3)
    result.plot(panels[0])
    plot.roc(a, ax=panels[1])
    plot.precision_recall({"model": a}, ax=panels[2])
    for axes in panels:
        assert words in axes.get_legend_handles_labels()[1][0]
