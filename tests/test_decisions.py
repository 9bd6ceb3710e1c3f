"""The Brier score, the net benefit and decision curves. answers/decisions.R stores R's answers."""

import json
import pickle
from fractions import Fraction
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import rankroc as r

STORED = json.loads((Path(__file__).parent / "answers/decisions.json").read_text())
DATA = {key: np.array(values) for key, values in STORED["data"].items()}
Y, A, B = DATA["y"], DATA["a"], DATA["b"]
MODELS = {"a": A, "b": B}
BRIER, BENEFIT = r.BrierScore(), r.NetBenefit(STORED["threshold"])
ESTIMATE = "estimate", "standard_error", "low", "high"
LIMITS = "estimate", "low", "high"
FOLDS = np.arange(len(Y)) % 7 % 5
both = pytest.mark.parametrize("statistic", [BRIER, BENEFIT], ids=["brier", "benefit"])


def numbers(result, fields=ESTIMATE):
    return np.array([getattr(result, field) for field in fields])


def design_named(name):
    keys = {"cluster": DATA["cluster"], "strata": DATA["stratum"]}
    design = {key: values for key, values in keys.items() if key in name}
    if "weights" in name:
        weights = DATA["w"] * (DATA["keep"] if "subpopulation" in name else 1)
        design |= {"sample_weight": weights, "weight_type": "sampling"}
    return design


@pytest.mark.parametrize("name", STORED["survey"])
def test_designs_match_r_s_survey(name):
    design, answers = design_named(name), STORED["survey"][name]
    for statistic, answer in ((BRIER, answers["brier"]), (BENEFIT, answers["benefit"])):
        expected = np.array([answer["estimates"], answer["standard_errors"]])
        each = r.auc_interval(Y, [A, B], statistic=statistic, **design)
        pair = r.auc_difference(Y, A, B, statistic=statistic, **design)
        assert numbers(each)[:2] == pytest.approx(expected[:, :2], rel=1e-11)
        assert [pair.difference, pair.standard_error] == pytest.approx(expected[:, 2], rel=1e-11)
    curve = r.decision_curve(Y, MODELS, thresholds=BENEFIT.threshold, **design)
    points = numbers(curve, ("net_benefit", "standard_error"))[..., 0]
    assert points == pytest.approx(expected[:, :2], rel=1e-11)
    ppv = r.auc_interval(Y, A, statistic=r.AtThreshold(BENEFIT.threshold, "ppv"), **design)
    assert numbers(ppv)[:2] == pytest.approx(answers["ppv"], rel=1e-11)


def test_the_brier_score_matches_riskregression():
    answer = STORED["riskRegression"]
    each = r.auc_interval(Y, [A, B], statistic=BRIER)
    assert each.estimate == pytest.approx(answer["estimates"], rel=1e-12)
    assert each.standard_error == pytest.approx(answer["standard_errors"], rel=1e-12)
    pair = r.auc_difference(Y, B, A, statistic=BRIER, method="delong")
    fields = "difference", "standard_error", "low", "high", "pvalue"
    assert numbers(pair, fields) == pytest.approx(answer["b_less_a"], rel=1e-9)
    assert "(paired Wald;" in repr(pair)
    assert "(Wald;" in repr(r.auc_interval(Y, A, statistic=BRIER, method="delong"))


@pytest.mark.parametrize("prevalence", [None, 0.07])
def test_the_curve_matches_dcurves(prevalence):
    dcurves = pytest.importorskip("dcurves")
    options = {"thresholds": [0.01, 0.1, 0.25, 0.3, 0.5, 0.9], "harm": {"b": 0.02}}
    data = pd.DataFrame(MODELS | {"y": Y})
    theirs = dcurves.dca(data, "y", list(MODELS), prevalence=prevalence, **options)
    ours = pd.DataFrame(r.decision_curve(Y, MODELS, prevalence=prevalence, **options).to_dict())
    names = {
        "threshold": "threshold",
        "net_benefit": "net_benefit",
        "interventions_avoided": "net_intervention_avoided",
        "true_positives": "tp_rate",
        "false_positives": "fp_rate",
    }
    for model in MODELS:
        own, expected = ours[ours["name"] == model], theirs[theirs["model"] == model]
        np.testing.assert_allclose(own[list(names)], expected[list(names.values())], atol=1e-12)
        np.testing.assert_allclose(own["treat_all"], theirs.query("model == 'all'")["net_benefit"])


def test_the_curve_follows_its_definition():
    curve = r.decision_curve(Y, A, harm=0.01)
    assert curve.thresholds.tolist() == [k / 100 for k in range(1, 100)]
    odds = curve.thresholds[:, None] / (1 - curve.thresholds[:, None])
    gains = (curve.thresholds[:, None] <= A) * np.where(Y, 1, -odds)
    assert curve.net_benefit == pytest.approx(gains.mean(axis=1) - 0.01)
    assert curve.standard_error == pytest.approx(gains.std(axis=1) / len(Y) ** 0.5)
    assert curve.treat_all == pytest.approx(np.where(Y, 1, -odds).mean(axis=1))
    assert (curve.low < curve.net_benefit).all()
    assert (curve.high > curve.net_benefit).all()


@pytest.mark.parametrize("prevalence", [None, 0.07])
@pytest.mark.parametrize("name", ["plain", "weights", "cluster", "weights cluster strata", "folds"])
def test_interventions_avoided_are_the_net_benefit_of_not_treating(name, prevalence):
    design = {"folds": FOLDS} if name == "folds" else design_named(name)
    curve = r.decision_curve(
        Y, MODELS, thresholds=[0.6, 0.2], prevalence=prevalence, harm=0.01, **design
    )
    for k, cut in enumerate(curve.thresholds):
        benefit = r.NetBenefit(cut, prevalence=prevalence)
        treating = r.auc_interval(Y, [A, B], statistic=benefit, **design)
        assert numbers(curve, ("net_benefit", "low", "high"))[..., k] == pytest.approx(
            numbers(treating, LIMITS) - 0.01
        )
        mirrored = r.NetBenefit(1 - cut, prevalence=prevalence and 1 - prevalence)
        sparing = r.auc_interval(1 - Y, [cut > A, cut > B], statistic=mirrored, **design)
        avoided = numbers(curve, ("interventions_avoided", "avoided_low", "avoided_high"))
        assert avoided[..., k] == pytest.approx(numbers(sparing, LIMITS) - 0.01 * (1 - cut) / cut)


def test_the_variance_over_folds():
    """Nadeau and Bengio's is s^2 (1 / K + test size / training size). The folds are unequal."""
    share, cut = 1 / 5 + 1 / 4, BENEFIT.threshold

    def of_losses(losses):
        means = np.array([losses[k == FOLDS].mean() for k in range(5)])
        return means.mean(), (share * means.var(ddof=1)) ** 0.5

    def of_gains(gains):
        totals = np.bincount(FOLDS, gains - gains.mean()) * 5 / len(Y)
        return gains.mean(), (share * totals.var(ddof=1)) ** 0.5

    losses = (Y - np.array([A, B])) ** 2
    gains = (np.array([A, B]) >= cut) * np.where(Y, 1, -cut / (1 - cut))
    for statistic, expected, (a, b) in ((BRIER, of_losses, losses), (BENEFIT, of_gains, gains)):
        options = {"statistic": statistic, "folds": FOLDS}
        assert numbers(r.auc_interval(Y, A, **options))[:2] == pytest.approx(expected(a))
        pair = r.auc_difference(Y, A, B, **options)
        assert (pair.difference, pair.standard_error) == pytest.approx(expected(a - b))
        many = r.compare_all(MODELS, y_true=Y, **options)
        assert many.covariance[1, 1] ** 0.5 == pytest.approx(expected(b)[1])
    curve = r.decision_curve(Y, A, thresholds=cut, folds=FOLDS)
    assert curve.standard_error[0] == pytest.approx(of_gains(gains[0])[1])


@pytest.mark.parametrize(
    "thresholds", [np.arange(0.1, 0.95, 0.1), np.arange(1, 10, dtype=np.float32) / 10]
)
def test_rounding_in_a_threshold_leaves_no_tied_risk_untreated(thresholds):
    risks = A.round(1)
    typed = r.decision_curve(Y, risks, thresholds=np.arange(1, 10) / 10)
    curve = r.decision_curve(Y, risks, thresholds=thresholds)
    assert curve.true_positives.tolist() == typed.true_positives.tolist()
    assert curve.false_positives.tolist() == typed.false_positives.tolist()
    assert r.NetBenefit(thresholds[2]) == r.NetBenefit(0.3)
    assert r.NetBenefit(0.3 + 1e-9).threshold == 0.3 + 1e-9


def test_a_threshold_of_0_treats_all():
    curve = r.decision_curve(Y, B, thresholds=0)
    share = r.auc_interval(Y, B, statistic=r.AtThreshold(0, "ppv"))
    assert numbers(curve, ("net_benefit", *ESTIMATE[1:]))[:, 0] == pytest.approx(numbers(share))
    assert np.isnan([curve.interventions_avoided, curve.avoided_low, curve.avoided_high]).all()


@both
def test_frequencies_stand_for_repeated_rows(statistic):
    times = np.arange(len(Y)) % 4
    design = {"sample_weight": times, "weight_type": "frequency"}
    y, a = Y.repeat(times), A.repeat(times)
    expected = numbers(r.auc_interval(y, a, statistic=statistic))
    assert numbers(r.auc_interval(Y, A, statistic=statistic, **design)) == pytest.approx(expected)
    assert r.decision_curve(Y, A, **design).low == pytest.approx(r.decision_curve(y, a).low)


@pytest.mark.parametrize("name", ["plain", "weights", "cluster", "weights cluster strata"])
def test_each_vector_of_a_batch_may_have_its_own_labels_weights_and_gaps(rng, name):
    shape = (2, 150, len(Y))  # More than one block.
    y, risks = rng.random(shape[1:]) < 0.3, rng.random((2, *shape))
    risks[rng.random(risks.shape) < 0.1] = np.nan
    weights = rng.random(shape) * (rng.random(shape) < 0.9)
    design = design_named(name) | {"nan_policy": "omit", "axis": -1}

    def results(y, a, b, weights):
        own = design | ({"sample_weight": weights} if "weights" in name else {})
        pair = r.auc_difference(y, a, b, statistic=BRIER, **own)
        one = r.auc_interval(y, a, statistic=BRIER, **own)
        return np.concatenate([numbers(one), numbers(pair, ("difference", "low", "pvalue"))])

    batch = results(y, *risks, weights)
    for i, j in ((0, 0), (1, 7), (1, 149)):
        assert batch[:, i, j] == pytest.approx(results(y[j], *risks[:, i, j], weights[i, j]))
    kept = ~np.isnan(risks[0, 1, 7])
    mean = np.average(
        (y[7] - risks[0, 1, 7])[kept] ** 2, weights=weights[1, 7, kept] ** ("weights" in name)
    )
    assert batch[0, 1, 7] == pytest.approx(mean)


def test_curves_of_a_batch_with_their_own_labels(rng):
    y, risks = rng.random((2, 3, 50)) < 0.4, rng.random((2, 3, 50))
    y[0, 1] = False
    with pytest.warns(r.DegenerateDataWarning, match="1 of 6 vectors have one class"):
        batch = r.decision_curve(y, risks, axis=-1)
    assert np.isnan(batch.low[0, 1]).all()
    assert batch.low[1, 2] == pytest.approx(r.decision_curve(y[1, 2], risks[1, 2]).low)
    assert pd.DataFrame(batch.to_dict()).shape == (6 * 99, 12)


@both
def test_missing_risks(statistic):
    gaps = np.where(np.arange(len(Y)) % 7, A, np.nan)
    kept, models = gaps == gaps, {"gaps": gaps, "b": B}
    expected = r.auc_interval(Y[kept], [A[kept], B[kept]], statistic=statistic).estimate
    many = r.compare_all(models, y_true=Y, statistic=statistic, nan_policy="omit")
    assert many.estimate == pytest.approx(expected)
    spread = r.auc_interval(Y, [gaps, B], statistic=statistic, nan_policy="propagate")
    assert np.isnan(spread.low).tolist() == [True, False]
    with pytest.raises(ValueError, match="missing values"):
        r.auc_interval(Y, gaps, statistic=statistic)
    with pytest.raises(ValueError, match=r"score_b has .* missing values"):
        r.auc_difference(Y, B, [B, gaps], statistic=statistic)
    with pytest.raises(ValueError, match="missing values"):
        r.decision_curve(Y, models)
    pair = r.auc_difference(Y, B, gaps, statistic=statistic, nan_policy="omit")
    assert (pair.estimate_a, pair.n_omitted) == pytest.approx((expected[1], (~kept).sum()))


@pytest.mark.parametrize("name", ["plain", "weights cluster"])
def test_named_models_are_judged_on_the_same_rows(name):
    gaps = np.where(np.arange(len(Y)) % 7, A, np.nan)
    kept, models, design = gaps == gaps, {"gaps": gaps, "b": B}, design_named(name)
    own = {key: x if isinstance(x, str) else x[kept] for key, x in design.items()}
    expected = r.decision_curve(Y[kept], [A[kept], B[kept]], **own)
    omitted = r.decision_curve(Y, models, nan_policy="omit", **design)
    assert omitted.low == pytest.approx(expected.low)
    assert r.decision_curve(Y, gaps, nan_policy="omit", **design).low == pytest.approx(
        expected.low[0]
    )
    spread = r.decision_curve(Y, models, nan_policy="propagate", **design)
    assert np.isnan(spread.net_benefit).all(axis=1).tolist() == [True, False]


@both
@pytest.mark.parametrize(
    "convert", [np.float32, lambda x: [Fraction(str(v)) for v in x]], ids=["float32", "fractions"]
)
def test_risks_of_other_types_meet_their_thresholds(statistic, convert):
    expected, risks = r.auc_interval(Y, B, statistic=statistic).estimate, convert(B)
    assert r.auc_interval(Y, risks, statistic=statistic).estimate == pytest.approx(expected)
    assert r.roc(Y, risks).interval(statistic).estimate == pytest.approx(expected)
    assert r.decision_curve(Y, risks).low == pytest.approx(r.decision_curve(Y, B).low)


@both
def test_the_bootstrap_varies_the_prevalence(statistic):
    risks = np.full(len(Y), 0.31)  # So that nothing else varies.
    drawn = r.auc_interval(Y, risks, statistic=statistic, method="bootstrap", rng=0)
    expected = numbers(r.auc_interval(Y, risks, statistic=statistic))
    assert drawn.estimate == pytest.approx(expected[0])
    assert drawn.standard_error == pytest.approx(expected[1], rel=0.06)


@both
def test_dask(statistic):
    lazy = pytest.importorskip("dask.array").from_array(np.array([A, B, A**2]), chunks=(2, 50))
    expected = r.auc_interval(Y, lazy.compute(), statistic=statistic)
    assert r.auc_interval(Y, lazy, statistic=statistic).compute() == expected
    with pytest.raises(TypeError, match=r"pass y_prob.compute\(\)"):
        r.decision_curve(Y, lazy)


@pytest.mark.parametrize("method", [None, "bootstrap"])
@pytest.mark.parametrize(
    "statistic", [BRIER, BENEFIT, r.AtThreshold((0.3, 0.3), "negative_likelihood_ratio")]
)
def test_the_better_model_is_the_one_that_is_not_inferior(rng, statistic, method):
    good = rng.beta(1, 2, 2000)
    y, poor = rng.random(2000) < good, rng.permutation(good)
    options = {
        "statistic": statistic,
        "method": method,
        "margin": 0.01,
        "n_resamples": 100,
        "rng": 0,
    }
    better = r.auc_difference(y, good, poor, **options)
    assert better.noninferiority_pvalue < 1e-6
    assert r.auc_difference(y, poor, good, **options).noninferiority_pvalue > 0.999
    many = r.compare_all([good, poor], y_true=y, **options)
    assert many.pairs.noninferiority_pvalue[0] == pytest.approx(better.noninferiority_pvalue)
    for result in (better, many):
        assert ("lower is better" in repr(result)) == (better.difference < 0)


def test_close_models_get_close_limits(rng):
    """With rare events, each model's own limits are far wider than those of the difference."""
    risks = rng.beta(1, 60, 5000)
    y, models = rng.random(5000) < risks, [risks, 1.1 * risks, 0.9 * risks]
    default, wald = (
        r.compare_all(models, y_true=y, statistic=BRIER, method=m) for m in (None, "delong")
    )
    # Within 1 / 2n of 0, the correction away from 0 moves each limit out by a third.
    assert default.pairs.high - default.pairs.low == pytest.approx(
        4 / 3 * (wald.pairs.high - wald.pairs.low), rel=0.25
    )
    mine, theirs = (many.contrast([1, -0.5, -0.5]) for many in (default, wald))
    assert mine.standard_error == pytest.approx(theirs.standard_error)
    assert mine.high - mine.low == pytest.approx(theirs.high - theirs.low, rel=0.25)
    assert r.auc_difference(y, risks, risks, statistic=BRIER).pvalue == 1


@both
def test_estimators_are_asked_for_probabilities(statistic):
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import StratifiedKFold, cross_val_predict

    from rankroc.sklearn import estimator_interval

    data, folds = (LogisticRegression(), A[:, None], Y), np.empty(len(Y))
    for k, (_, rows) in enumerate(StratifiedKFold().split(A, Y)):
        folds[rows] = k
    risks = cross_val_predict(*data, method="predict_proba")[:, 1]
    expected = r.auc_interval(Y, risks, statistic=statistic, folds=folds)
    assert numbers(estimator_interval(*data, statistic=statistic)) == pytest.approx(
        numbers(expected)
    )
    with pytest.raises(ValueError, match="needs probabilities"):
        estimator_interval(*data, statistic=statistic, response_method="decision_function")


@both
@pytest.mark.parametrize(
    ("risks", "options", "message"),
    [
        (100 * A, {}, "pass probabilities from 0 to 1"),
        (np.where(Y, A, -np.inf), {}, "holds -inf"),
        (A, {"direction": "lower"}, "direction='lower' has no meaning"),
    ],
)
def test_scores_that_are_no_probabilities(statistic, risks, options, message):
    for call in (
        lambda: r.auc_interval(Y, risks, statistic=statistic, **options),
        lambda: r.auc_difference(Y, B, risks, statistic=statistic, **options),
        lambda: r.roc(Y, risks, **options).interval(statistic),
        lambda: r.compare_all([B, risks], y_true=Y, statistic=statistic, **options),
    ):
        with pytest.raises(ValueError, match=message):
            call()


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"thresholds": [0.5, 1]}, ValueError, "holds 1, at which a false positive costs"),
        ({"thresholds": [10, 20]}, ValueError, "holds 10; .* not percentages"),
        ({"thresholds": [np.nan]}, ValueError, "holds nan"),
        ({"thresholds": []}, ValueError, "one or more"),
        ({"thresholds": ["low"]}, TypeError, "pass floats"),
        ({"thresholds": np.zeros(5_000_001)}, ValueError, "the limit is"),
        ({"prevalence": 1}, ValueError, "prevalence is 1"),
        ({"harm": -0.1}, ValueError, "harm is -0.1"),
        ({"harm": [0, 0, 0]}, ValueError, "one for each model"),
        ({"harm": [0, [0]]}, TypeError, "pass numbers"),
        ({"harm": [0.1], "y_prob": A}, ValueError, "there is one model"),
        ({"harm": {"c": 0.1}}, ValueError, "harm names 'c'"),
        ({"sample_weight": DATA["w"]}, ValueError, "needs weight_type"),
        ({"y_prob": A + 1}, ValueError, "y_prob holds 1"),
        ({"y_true": 0 * Y}, ValueError, "class"),
    ],
)
def test_bad_options(options, error, message):
    with pytest.raises(error, match=message):
        r.decision_curve(**{"y_true": Y, "y_prob": MODELS} | options)


def test_a_net_benefit_has_one_threshold_below_1():
    with pytest.raises(ValueError, match="threshold is 1, at which"):
        r.NetBenefit(1)
    with pytest.raises(TypeError, match="pass a number"):
        r.NetBenefit([0.1, 0.2])


def test_a_curve_prints_round_thresholds_and_can_be_stored():
    curve = r.decision_curve(Y, MODELS, prevalence=0.1, cluster=DATA["cluster"])
    lines = repr(curve).splitlines()
    assert lines[0].endswith("negatives; prevalence 0.1; 24 clusters)")
    assert lines[2].split()[:3] == ["a", "0.05", f"{curve.net_benefit[0, 4]:.4f}"]
    assert (len(lines), lines[-1]) == (17, "[7 of 99 thresholds]")
    assert pickle.loads(pickle.dumps(curve)) == curve


def test_the_plot():
    figure = pytest.importorskip("matplotlib.figure").Figure((3.4, 3.4))
    curve = r.decision_curve(Y, MODELS, thresholds=[0.5, 0.1, 0.3])
    ax = curve.plot(figure.subplots())
    r.decision_curve(Y, {"$c$": A**2}, thresholds=[0.1, 0.3, 0.5]).plot(ax, band=False)
    lines = {line.get_label(): line.get_ydata() for line in ax.lines}
    assert len(ax.lines) == 5
    assert set(lines) == {"a", "b", r"\$c\$", "Treat all", "Treat none"}
    assert lines["b"] == pytest.approx(curve.net_benefit[1, [1, 2, 0]])
    assert lines["Treat all"] == pytest.approx(curve.treat_all[0, [1, 2, 0]])
    assert len(ax.collections) == 2
    figure.clear()
    ax = curve.plot(figure.subplots(), measure="interventions_avoided")
    assert ax.lines[0].get_ydata() == pytest.approx(curve.interventions_avoided[0, [1, 2, 0]])
    heights = ax.collections[0].get_paths()[0].vertices[:, 1]
    assert set(heights) == {*curve.avoided_low[0], *curve.avoided_high[0]}
