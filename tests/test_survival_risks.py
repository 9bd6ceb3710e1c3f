"""Predicted risks of an event by a horizon: Brier scores, net benefit, calibration and spread."""

import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.special import expit, logit

import rankroc as r

N, HORIZON, HORIZONS = 90, 6, (3, 6, 8)
rng = np.random.default_rng(11)
X = rng.normal(size=(2, N))
TIME = np.ceil(rng.exponential(8 * np.exp(-0.6 * X[0])))
EVENT = rng.choice([0, 1, 2], N, p=[0.3, 0.6, 0.1])
OUTCOME = r.Survival(TIME, EVENT, horizon=HORIZON)
SEVERAL = OUTCOME.at(HORIZONS)
RISKS = 1 - np.exp(-np.reshape(HORIZONS, (3, 1, 1)) / 12 * np.exp(0.6 * X))  # (horizons, models, N)
P, Q = RISKS[1]
CASE, CENSORED = ((TIME <= HORIZON) & (code == EVENT) for code in (1, 0))
ROWS, COUNTS = np.arange(N), rng.integers(0, 4, N)
DESIGNS = {
    "plain": {},
    "sampling": {"sample_weight": rng.uniform(0.5, 3, N), "weight_type": "sampling"},
    "frequency": {"sample_weight": COUNTS, "weight_type": "frequency"},
    "cluster": {"cluster": ROWS // 2},
    "strata": {"strata": ROWS % 3},
}
BRIER = {"statistic": r.BrierScore()}
every_design = pytest.mark.parametrize("design", DESIGNS.values(), ids=DESIGNS)


def inverse_weights(w):
    inverse = np.where(CENSORED, 0.0, w)
    for u in np.unique(TIME[TIME <= HORIZON]):
        inverse[u < TIME] *= 1 + w[(u == TIME) & (EVENT == 0)].sum() / w[u < TIME].sum()
    return inverse


def slow(estimate, design):
    """An estimate, and its standard error from the derivative by each row's weight."""
    w = design.get("sample_weight", np.ones(N)).astype(float)
    u = np.array([estimate(w + 1e-20j * w * (k == ROWS)).imag for k in ROWS]) * 1e20
    if design.get("weight_type") == "frequency":
        variance = (u[w > 0] ** 2 / w[w > 0]).sum() * w.sum() / (w.sum() - 1)
    else:
        u = np.bincount(design.get("cluster", ROWS), u)
        strata = design.get("strata", np.zeros(len(u)))
        variance = sum(u[strata == s].var(ddof=1) * (strata == s).sum() for s in set(strata))
    return estimate(w), np.sqrt(variance)


def mean(w, values):
    return (inverse_weights(w) * values).sum() / w.sum()


def logistic(w, columns, offset=0.0):
    x, inverse = np.array(columns), inverse_weights(w)
    beta = np.zeros(len(x))
    for _ in range(8):
        p = 1 / (1 + np.exp(-offset - beta @ x))
        beta = beta + np.linalg.solve(x * (inverse * p * (1 - p)) @ x.T, x @ (inverse * (CASE - p)))
    return beta


def figures(result):
    return result.estimate, result.standard_error


def assert_same_columns(one, other, rows=slice(None)):
    one, other = one.to_dict(), other.to_dict()
    for key in other.keys() - {"name", "horizon", "n_omitted", "n_omitted_b"}:
        assert_allclose(np.asarray(one[key])[rows], other[key], 1e-7, 1e-12, err_msg=key)


@every_design
def test_calibration_has_the_errors_of_the_exact_derivative(design):
    result, line = r.calibration(OUTCOME, P, **design), [np.ones(N), logit(P)]
    for found, estimate in [
        (result.brier_interval, lambda w: mean(w, (CASE - P) ** 2)),
        (result.observed_over_expected_interval, lambda w: mean(w, CASE) * w.sum() / (w @ P)),
        (result.intercept_in_the_large, lambda w: logistic(w, line[:1], line[1])[0]),
        (result.intercept, lambda w: logistic(w, line)[0]),
        (result.slope, lambda w: logistic(w, line)[1]),
    ]:
        assert_allclose(figures(found), slow(estimate, design), 1e-6, err_msg=found.name)
        assert found.low < found.estimate < found.high
    incidence = mean(design.get("sample_weight", np.ones(N)), CASE)
    assert result.null_brier == pytest.approx(incidence * (1 - incidence))
    assert result.scaled_brier == pytest.approx(1 - result.brier / result.null_brier)
    assert_same_columns(result.brier_interval, r.auc_interval(OUTCOME, P, **BRIER, **design))
    assert result.slope_test.method == "rao-scott"
    assert pickle.loads(pickle.dumps(result)) == result


def test_the_smooth_band_has_the_error_of_the_exact_derivative():
    smooth = r.calibration(OUTCOME, P).smooth
    knots, x = smooth.knots, logit(np.append(P, 0.4))
    cubes = (x - knots[:, None]).clip(0) ** 3
    bends = (cubes[:-1] - cubes[-1]) / (knots[-1] - knots[:-1, None])
    terms = np.array([np.ones(N + 1), x, *(bends[:-1] - bends[-1])])
    centre, error = slow(lambda w: logistic(w, terms[:, :N]) @ terms[:, N], {})
    sandwich = smooth._of(vars(smooth) | {"_covariances": smooth._covariances[1:]}).at(0.4)
    limits = expit(centre + smooth._quantile * error * np.array([-1, 0, 1]))
    assert_allclose(np.ravel([sandwich.low, sandwich.observed, sandwich.high]), limits, 1e-6)
    assert smooth.at(0.4).low <= sandwich.low


@every_design
def test_net_benefit_and_differences_have_the_errors_of_the_exact_derivative(design):
    def benefit(risks, t):
        return (risks >= t) * (CASE - ~CASE * t / (1 - t))

    curve = r.decision_curve(OUTCOME, {"p": P, "q": Q}, thresholds=[0.2, 0.4], **design)
    expected = slow(lambda w: mean(w, benefit(P, 0.4)), design)
    assert_allclose([curve.net_benefit[0, 1], curve.standard_error[0, 1]], expected, 1e-9)
    assert_allclose(curve.treat_all[0, 1], slow(lambda w: mean(w, benefit(1, 0.4)), design)[0])
    one = r.auc_interval(OUTCOME, P, statistic=r.NetBenefit(0.4), **design)
    assert_allclose([one.low, one.high], [curve.low[0, 1], curve.high[0, 1]], 1e-9)
    for statistic, gaps in [
        (r.BrierScore(), (CASE - P) ** 2 - (CASE - Q) ** 2),
        (r.NetBenefit(0.4), benefit(P, 0.4) - benefit(Q, 0.4)),
    ]:
        expected = slow(lambda w, gaps=gaps: mean(w, gaps), design)
        two = r.auc_difference(OUTCOME, P, Q, statistic=statistic, **design)
        many = r.compare_all([P, Q], y_true=OUTCOME, statistic=statistic, **design).pairs
        for found in (two, many):
            assert_allclose(np.ravel([found.difference, found.standard_error]), expected, 1e-9)
        assert_allclose(many.pvalue, two.pvalue, 1e-8)


@every_design
def test_the_spread_takes_every_risk_and_the_estimated_incidence(design):
    def measures(w):
        incidence, share = mean(w, CASE), w / w.sum()
        gaps = P - incidence
        gini, pietra = share @ abs(P - P[:, None]) @ share, share @ (gaps * np.sign(gaps.real))
        return np.array([gini / 2, pietra / 2, share @ gaps**2]) / (incidence * (1 - incidence))

    result = r.risk_spread(OUTCOME, P, intervals=True, **design)
    for k, key in enumerate(result.shown):
        expected = slow(lambda w, k=k: measures(w)[k], design)
        assert_allclose(figures(getattr(result, f"{key}_interval")), expected, 1e-9)
        assert getattr(result, key) == pytest.approx(expected[0])


def test_crossing_every_subject_with_every_censoring_time_undoes_the_censoring():
    time, lost = np.meshgrid(TIME, [2, 3, 3, 6, 7, 100])
    cause = np.where(EVENT == 2, 2, 1)
    event = np.where(time <= lost, cause, 0).ravel()
    crossed = r.Survival(np.minimum(time, lost).ravel(), event, horizon=HORIZON), np.tile(P, 6)
    whole = (TIME <= HORIZON) & (cause == 1), P
    found, true = (r.calibration(*data, bin_edges=[0.3, 0.5]) for data in (crossed, whole))
    for key in ("brier", "null_brier", "observed_over_expected", "slope", "intercept_in_the_large"):
        assert_allclose(found.to_dict()[key], true.to_dict()[key], 1e-7, err_msg=key)
    assert_allclose(found.curve.observed, true.curve.observed)
    assert_allclose(found.curve.predicted, true.curve.predicted)
    assert_allclose(
        r.decision_curve(*crossed).net_benefit, r.decision_curve(*whole).net_benefit, atol=1e-13
    )
    assert_allclose(r.risk_spread(*crossed).pietra, r.risk_spread(*whole).pietra)


@pytest.mark.parametrize("bins", [{"bin_edges": [0.3, 0.5]}, {"n_bins": 7}], ids=["edges", "count"])
@pytest.mark.parametrize("certain", [20, 0])
def test_frequencies_are_repeated_rows(bins, certain):
    rows, risks = np.repeat(ROWS, COUNTS), np.where(CASE & (certain > ROWS), 1, P)
    repeated = r.Survival(TIME[rows], EVENT[rows], horizon=HORIZON), risks[rows]
    weighted = DESIGNS["frequency"]
    found, true = (
        r.calibration(OUTCOME, risks, **bins, **weighted),
        r.calibration(*repeated, **bins),
    )
    assert bool(true.n_certain) == bool(certain)
    assert_allclose(found.smooth.knots, true.smooth.knots)
    assert_allclose(found.smooth.histogram, true.smooth.histogram)
    batch = r.calibration(OUTCOME, [Q, risks], smooth=True, **weighted)
    assert_allclose(batch.e90[1], true.e90)
    for key in ("curve", "slope", "smooth"):
        assert_same_columns(getattr(found, key), getattr(true, key))
    assert_same_columns(found, true)
    assert_same_columns(r.decision_curve(OUTCOME, risks, **weighted), r.decision_curve(*repeated))


def test_a_single_test_prints_its_horizon_and_the_whole_result_does_so_once():
    result, words = r.calibration(OUTCOME, P), f"horizon {HORIZON:g}"
    assert words in str(result.slope_test)
    assert words in str(r.calibration(OUTCOME, [P, Q]).joint_test)
    assert str(result).count(words) == 1


ANALYSES = {
    "brier": lambda y, p, **more: r.auc_interval(y, p, **BRIER, **more),
    "benefit": lambda y, p, **more: r.auc_interval(y, p, statistic=r.NetBenefit(0.3), **more),
    "difference": lambda y, p, **more: r.auc_difference(y, p, np.sqrt(p), **BRIER, **more),
    "calibration": lambda y, p, **more: r.calibration(y, p, smooth=True, **more),
    "spread": lambda y, p, **more: r.risk_spread(y, p, intervals=True, **more),
    "decisions": lambda y, p, **more: r.decision_curve(y, p, thresholds=0.3, **more),
}
every_analysis = pytest.mark.parametrize("analysis", ANALYSES.values(), ids=ANALYSES)


@every_analysis
@every_design
def test_each_horizon_has_its_own_risks(analysis, design):
    batch, first = analysis(SEVERAL, RISKS, **design), analysis(SEVERAL, RISKS[:, 0], **design)
    assert batch.to_dict()["horizon"] == [3, 3, 6, 6, 8, 8]
    assert_same_columns(batch, first, slice(0, None, 2))
    for i, k in ((0, 1), (2, 0)):
        one = analysis(OUTCOME.at(HORIZONS[i]), RISKS[i, k], **design)
        assert_same_columns(batch, one, [2 * i + k])


@every_analysis
def test_one_risk_is_not_judged_at_several_horizons(analysis):
    for risks in (P, RISKS[1]):
        with pytest.raises(ValueError, match="a risk belongs to one horizon"):
            analysis(SEVERAL, risks)
    assert_same_columns(analysis(OUTCOME.at([HORIZON]), RISKS[1]), analysis(OUTCOME, RISKS[1]))


@every_analysis
def test_a_missing_risk_leaves_the_weights_of_its_own_vector(analysis):
    gone = np.isin(ROWS, [CENSORED.argmax(), CASE.argmax()])
    holed = RISKS[:, 0].copy()
    holed[1, gone] = np.nan
    omitted = analysis(SEVERAL, holed, nan_policy="omit")
    kept = r.Survival(TIME[~gone], EVENT[~gone], horizon=HORIZON)
    assert_same_columns(omitted, analysis(kept, P[~gone]), [1])
    assert_same_columns(omitted, analysis(OUTCOME.at(8), holed[2]), [2])
    for key, column in analysis(SEVERAL, holed, nan_policy="propagate").to_dict().items():
        if key != "horizon" and not key.startswith(("n_", "threshold", "df")):
            assert_array_equal(np.isnan(column), [False, True, False], err_msg=key)


@every_analysis
@pytest.mark.parametrize(("bad", "message"), [(np.nan, "1 missing value"), (1.5, "1.5")])
def test_the_risks_of_the_censored_are_checked(analysis, bad, message):
    with pytest.raises(ValueError, match=message):
        analysis(OUTCOME, np.where(CENSORED.argmax() == ROWS, bad, P))


@pytest.mark.parametrize("frame", [dict, pd.DataFrame, pl.DataFrame])
def test_columns_are_labelled_by_their_own_horizons(frame):
    columns = frame(dict(zip("abc", RISKS[:, 0], strict=True)))
    result, curve = r.calibration(SEVERAL, columns), r.decision_curve(SEVERAL, columns)
    assert result.brier[6, "b"] == pytest.approx(r.calibration(OUTCOME, P).brier)
    brier = r.auc_interval(SEVERAL, columns, **BRIER)
    for one in (result, result.curve, result.smooth, result.slope_test, curve, brier):
        table = one.to_dict()
        assert set(zip(table["horizon"], table["name"], strict=True)) == {
            (3, "a"),
            (6, "b"),
            (8, "c"),
        }
        assert "horizon" in str(one)


def test_columns_named_by_horizon_must_be_in_order():
    with pytest.raises(ValueError, match="put them in one order"):
        r.calibration(SEVERAL, {8: P, 6: P, 3: P})


def test_results_and_plots_name_the_horizon():
    sizes = f"{CASE.sum()} cases, {(~CASE & ~CENSORED).sum()} controls, {CENSORED.sum()} censored"
    for function in (r.calibration, r.risk_spread, r.decision_curve):
        assert f"horizon 6; {sizes})" in " ".join(str(function(OUTCOME, P)).split())
    pyplot = pytest.importorskip("matplotlib.pyplot")
    for function in (r.calibration, r.decision_curve):
        labels = function(SEVERAL, RISKS[:, 0]).plot().get_legend_handles_labels()[1]
        assert all(f"horizon {h}" in label for h, label in zip(HORIZONS, labels, strict=False))
    pyplot.close("all")


def test_calibration_needs_follow_up_but_no_event():
    with pytest.raises(ValueError, match="followed beyond the horizon"):
        r.calibration(OUTCOME, P, sample_weight=TIME <= HORIZON, weight_type="sampling")
    with pytest.warns(r.DegenerateDataWarning, match="one class is absent"):
        early = r.calibration(OUTCOME.at(0.5), P)
    assert (early.observed_over_expected, early.null_brier) == (0, 0)
    assert early.brier == pytest.approx(np.mean(P**2))
    assert 0 < early.observed_over_expected_interval.high < 1


def test_the_mayo_clinic_trial_gives_the_answers_of_r(published):
    pbc = published("pbc.csv")
    outcome = r.Survival(pbc.time, pbc.status == 2, horizon=1826)
    result = r.calibration(outcome, pbc.risk_full)
    two = r.auc_difference(outcome, pbc.risk_full, pbc.risk_bili, **BRIER)
    assert_allclose(
        [result.brier, result.null_brier, two.difference],
        [0.100924, 0.205594, -0.026505],
        atol=5e-7,
    )
    # Score() approximates the derivative of G.
    assert_allclose(
        [result.brier_interval.standard_error, two.standard_error], [0.011587, 0.008440], 1e-3
    )


def test_tied_times_with_a_competing_event_give_the_answers_of_r():
    stored = json.loads((Path(__file__).parent / "answers/survival_risks.json").read_text())
    outcome = r.Survival(**stored["data"], horizon=stored["horizons"])
    a, b = stored["risks"]["a"], stored["risks"]["b"]
    result, gap = r.calibration(outcome, a), r.auc_difference(outcome, b, a, **BRIER)
    assert_allclose(result.brier, stored["a"]["Brier"], 1e-12)
    assert_allclose(result.null_brier, stored["null"]["Brier"], 1e-12)
    assert_allclose(gap.difference, stored["b_less_a"]["delta.Brier"], 1e-12)
    # Score() approximates the derivative of G, the more roughly the more times tie.
    assert_allclose(result.brier_interval.standard_error, stored["a"]["se"], 0.03)
    assert_allclose(gap.standard_error, stored["b_less_a"]["se"], 0.03)


def test_dcurves_agrees_where_all_are_treated_and_differs_among_some():
    dcurves, event = pytest.importorskip("dcurves"), EVENT == 1
    frame = pd.DataFrame({"time": TIME, "event": event, "risk": P})
    peer = dcurves.dca(frame, "event", ["risk"], [0.3], time=HORIZON, time_to_outcome_col="time")
    benefit = peer.set_index("model")["net_benefit"]
    curve = r.decision_curve(r.Survival(TIME, event, horizon=HORIZON), P, thresholds=0.3)
    assert curve.treat_all[0] == pytest.approx(benefit["all"], 1e-9)
    assert 1e-6 < abs(curve.net_benefit[0] - benefit["risk"]) < curve.standard_error[0] / 2


@pytest.mark.parametrize("statistic", [r.BrierScore(), r.NetBenefit(0.3)], ids=repr)
def test_folds_and_batches_of_models_keep_each_horizon_apart(statistic):
    options = {"statistic": statistic, "folds": ROWS % 2}
    for analysis in (r.auc_interval, lambda y, p, **more: r.auc_difference(y, p, p**2, **more)):
        batch = analysis(SEVERAL, RISKS, **options)
        assert_same_columns(batch, analysis(OUTCOME, Q, **options), [3])
        batch = analysis(SEVERAL, RISKS[:, 1], statistic=statistic)
        assert_same_columns(batch, analysis(OUTCOME, Q, statistic=statistic), [1])


@pytest.mark.parametrize("name", ["brier", "calibration", "spread"])
def test_lazy_risks_have_their_own_horizons_too(name):
    lazy, analysis = pytest.importorskip("dask.array").from_array, ANALYSES[name]
    for outcome, risks in ((SEVERAL, RISKS), (OUTCOME, RISKS[1]), (OUTCOME.at([6]), RISKS[1])):
        found = analysis(outcome, lazy(risks, (*[1] * (risks.ndim - 1), N)))
        assert found.compute(scheduler="sync") == analysis(outcome, risks)
    with pytest.raises(ValueError, match="a risk belongs to one horizon"):
        analysis(SEVERAL, lazy(P))


@every_design
@pytest.mark.parametrize("matrix", [np.array, sparse.csr_array, pd.DataFrame])
def test_features_are_ranked_by_the_auc_at_the_horizon(design, matrix):
    features = np.array([*X, -X[0]]).clip(0)
    features[1, [CENSORED.argmax(), CASE.argmax()]] = np.nan
    ranking = r.rank_features(OUTCOME, matrix(features.T), nan_policy="omit", **design)
    test = r.auc_test(OUTCOME, features, nan_policy="omit", **design)
    assert_allclose([ranking.auc, ranking.pvalue], [test.estimate, test.pvalue], 1e-10)
    assert_array_equal(ranking.n_positives, test.n_positives)
    assert_allclose(ranking.score, 0.5 + abs(test.estimate - 0.5))
    assert (ranking.horizon, ranking.n_censored) == (6, test.n_censored[0])


def test_a_ranking_resamples_subjects_and_refuses_what_needs_known_classes():
    features = np.array([-TIME, *X]).T
    ranking = r.rank_features(OUTCOME, features, top_k=2, n_resamples=100, rng=0)
    assert ranking.top_probability.sum() == pytest.approx(2)
    assert ranking.top_probability[0] == 1 > ranking.top_probability[2]
    assert f"{CENSORED.sum()} censored" in str(ranking)
    for outcome, options, message in [
        (OUTCOME, {"adjust": "max-t"}, "nor does censoring"),
        (OUTCOME, {"reference": 0}, "has no classes"),
        (OUTCOME, {"pos_label": 2}, "pos_label has no effect"),
        (OUTCOME.at(None), {}, "with no horizon"),
        (OUTCOME.at(0.5), {}, "nobody has the event"),
        (SEVERAL, {}, "this takes one"),
    ]:
        with pytest.raises(ValueError, match=message):
            r.rank_features(outcome, features, **options)


@pytest.mark.parametrize("statistic", [r.BrierScore(), r.NetBenefit(0.3)], ids=repr)
@pytest.mark.parametrize("method", ["bootstrap", "bca"])
def test_a_bootstrap_keeps_each_horizon_apart(statistic, method):
    options = {"statistic": statistic, "method": method, "n_resamples": 200, "rng": 0}
    one = r.auc_interval(OUTCOME, Q, **options)
    assert_same_columns(r.auc_interval(SEVERAL, RISKS, **options), one, [3])
    assert_same_columns(r.auc_interval(SEVERAL, RISKS[:, 1], **options), one, [1])
    options["method"] = "bootstrap"
    batch = r.auc_difference(SEVERAL, RISKS[:, 0], RISKS[:, 1], **options)
    assert_same_columns(batch, r.auc_difference(OUTCOME, P, Q, **options), [1])


@pytest.mark.parametrize("name", ["plain", "sampling", "frequency"])
@pytest.mark.parametrize("gaps", [False, True])
def test_fused_brier_scores_are_those_of_the_influences(name, gaps):
    risks, options = RISKS.copy(), DESIGNS[name] | BRIER | {"nan_policy": "omit"}
    if gaps:
        risks[0, 0, :7] = risks[2, 1, 20:30] = np.nan
    each = r.auc_interval(SEVERAL, risks, **options)
    gap = r.auc_difference(SEVERAL, risks[:, 0], risks[:, 1], **options)
    for k, horizon in enumerate(HORIZONS):

        def joint(*models, horizon=horizon):
            columns = dict(enumerate(models))
            return r.compare_all(columns, y_true=OUTCOME.at(horizon), **options)

        assert_allclose(gap.standard_error[k], joint(*risks[k]).pairs.standard_error[0])
        for j, own in enumerate(risks[k]):
            alone = joint(own, own**2)
            assert_allclose(each.estimate[k, j], alone.estimate[0])
            assert_allclose(each.standard_error[k, j] ** 2, alone.covariance[0, 0])


def test_a_batch_too_large_to_take_at_once_gives_the_same_bits():
    few = r.auc_interval(SEVERAL, RISKS, **BRIER)
    many = r.auc_interval(SEVERAL, np.tile(RISKS, (1, 2000, 1)), **BRIER, workers=2)
    assert_array_equal(many.standard_error[:, -2:], few.standard_error)


@pytest.mark.parametrize("analysis", [r.calibration, r.decision_curve, r.risk_spread])
def test_risks_that_fall_with_time_are_reported(analysis):
    with pytest.warns(UserWarning, match="100% of the risks in y_prob fall"):
        analysis(SEVERAL, 1 - RISKS[:, 0])
    with pytest.warns(UserWarning, match="for several models an array"):
        analysis(OUTCOME.at([3, 6]), {"one model": P, "another": Q})
    analysis(OUTCOME.at(HORIZONS[::-1]), RISKS[::-1, 0])


def test_printed_curves_name_the_horizon_and_whom_they_count():
    result = r.calibration(OUTCOME, P)
    assert "horizon 6; n leaves out the censored" in str(result.curve)
    assert "horizon 6" in str(result.smooth)
    assert "horizon 6" in str(result.smooth.at([0.3]))
