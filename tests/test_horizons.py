"""A censored outcome at its horizons, through every analysis."""

import pickle

import dask.array as da
import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import rankroc as r
import survival_reference as slow
from rankroc import metrics, plot

N, HORIZON, HORIZONS = 60, 6, (3, 6, 8)
rng = np.random.default_rng(5)
X = rng.normal(size=(3, N)).round(1)
A, B, _ = X
TIME = np.ceil(rng.exponential(8 * np.exp(-0.6 * A)))
EVENT = rng.choice([0, 1, 2, 3], N, p=[0.3, 0.55, 0.1, 0.05])
OUTCOME = r.Survival(TIME, EVENT, horizon=HORIZON)
CASE = (TIME <= HORIZON) & (EVENT == 1)
CENSORED = (TIME <= HORIZON) & (EVENT == 0)
SAMPLING, COUNTS = rng.uniform(0.5, 3, N), rng.integers(0, 4, N)
ROWS = np.arange(N)
DESIGNS = {
    "plain": {},
    "sampling": {"sample_weight": SAMPLING, "weight_type": "sampling"},
    "frequency": {"sample_weight": COUNTS, "weight_type": "frequency"},
    "cluster": {"cluster": ROWS // 2},
    "strata": {"strata": ROWS % 3},
}
FIGURES = "standard_error", "low", "high", "n_positives", "n_negatives", "n_censored"


def inverse_weights(w):
    return slow.inverse_weights(TIME, EVENT, HORIZON, w)


def slow_auc(w, x=A):
    return slow.auc(TIME, EVENT, HORIZON, x, w)


def slow_error(estimate, design):
    return slow.standard_error(slow.influences(estimate, slow.weights_of(design, N)), design)


def part(rows, horizon=HORIZON):
    return r.Survival(TIME[rows], EVENT[rows], horizon=horizon)


def assert_alike(one, other, keys=FIGURES):
    for key in keys:
        assert_allclose(getattr(one, key), getattr(other, key), 1e-10, err_msg=key)


@pytest.mark.parametrize("design", DESIGNS.values(), ids=DESIGNS)
def test_errors_are_those_of_the_exact_derivative(design):
    def ppv(w):
        return np.average(CASE, weights=inverse_weights(w) * (A >= 0))

    def sensitivity(w):
        return np.average(A >= 0, weights=inverse_weights(w) * CASE)

    def brier(w):
        return slow.brier(TIME, EVENT, HORIZON, risk, w)

    risk, w = 1 / (1 + np.exp(-A)), design.get("sample_weight", np.ones(N))
    for statistic, x, estimate in [
        (r.AUC(), A, slow_auc),
        (r.AtThreshold(0, "ppv"), A, ppv),
        (r.AtThreshold(0, "sensitivity"), A, sensitivity),
        (r.BrierScore(), risk, brier),
    ]:
        result = r.auc_interval(OUTCOME, x, statistic=statistic, **design)
        assert result.estimate == pytest.approx(estimate(w), 1e-12)
        assert result.standard_error == pytest.approx(slow_error(estimate, design), 1e-9)
        assert result.low < result.estimate < result.high
        curve = pickle.loads(pickle.dumps(r.roc(OUTCOME, x, **design)))
        assert_alike(curve.interval(statistic), result)


@pytest.mark.parametrize("design", DESIGNS.values(), ids=DESIGNS)
def test_every_way_to_compare_agrees(design):
    error = slow_error(lambda w: slow_auc(w) - slow_auc(w, B), design)
    arrays = r.auc_difference(OUTCOME, A, B, **design)
    assert arrays.standard_error == pytest.approx(error, 1e-9)
    assert r.delong_test(OUTCOME, A, B, **design).standard_error == arrays.standard_error
    curves = [r.roc(OUTCOME, x, **design) for x in (A, B)]
    assert_alike(r.compare(*curves), arrays, (*FIGURES, "pvalue"))
    for many in (r.compare_all(curves), r.compare_all({"a": A, "b": B}, y_true=OUTCOME, **design)):
        assert_alike(many.pairs, arrays, ("standard_error", "low", "high", "pvalue"))
        assert many.summary.low[0] == pytest.approx(curves[0].interval().low)
    calls = r.AtThreshold((0, 0), "youden")
    assert_alike(
        r.compare(*curves, statistic=calls),
        r.auc_difference(OUTCOME, A, B, statistic=calls, **design),
    )


def test_bare_statistics_take_the_inverse_weights():
    weights = {"sample_weight": inverse_weights(SAMPLING)}
    for function, options in [
        (r.auc, {}),
        (r.partial_auc, {"fpr": (0, 0.3)}),
        (r.average_precision, {}),
    ]:
        assert_allclose(
            function(OUTCOME, X, sample_weight=SAMPLING, direction="lower", **options),
            function(CASE, X, direction="lower", **weights, **options),
        )
    curve, plain = r.roc(OUTCOME, A, sample_weight=SAMPLING), r.roc(CASE, A, **weights)
    assert_alike(curve, plain, ("auc", "fpr", "tpr"))
    assert_alike(curve.best(), plain.best(), ("threshold", "sensitivity", "ppv"))


def test_crossing_every_subject_with_every_censoring_time_undoes_the_censoring():
    time, lost = np.meshgrid(TIME, [2, 3, 3, 6, 7, 100])
    cause = np.where(EVENT == 2, 2, 1)
    event = np.where(time <= lost, cause, 0).ravel()
    crossed = r.Survival(np.minimum(time, lost).ravel(), event, horizon=HORIZONS)
    truth = [r.auc((h >= TIME) & (cause == 1), A) for h in HORIZONS]
    assert_allclose(r.auc(crossed, np.tile(A, 6)), truth, 1e-13)


def test_frequencies_are_repeated_rows():
    rows, design = np.repeat(ROWS, COUNTS), DESIGNS["frequency"]
    for statistic in (r.AUC(), r.AtThreshold(0, "npv"), r.AtThreshold(0, "youden")):
        assert_alike(
            r.auc_interval(OUTCOME, A, statistic=statistic, **design),
            r.auc_interval(part(rows), A[rows], statistic=statistic),
        )
    assert_alike(
        r.auc_difference(OUTCOME, A, B, **design), r.auc_difference(part(rows), A[rows], B[rows])
    )


def test_omitted_rows_leave_the_weights_too():
    gone = np.isin(ROWS, [CENSORED.argmax(), CASE.argmax(), TIME.argmax()])
    holed, kept, omit = np.where(gone, np.nan, A), part(~gone), {"nan_policy": "omit"}
    expected = r.auc_interval(kept, A[~gone])
    for result in (
        r.auc_interval(OUTCOME, holed, **omit),
        r.auc_interval(OUTCOME, np.ma.array(A, mask=gone), **omit),
        r.auc_interval(OUTCOME, A, sample_weight=holed * 0 + 1, weight_type="sampling", **omit),
        pickle.loads(pickle.dumps(r.roc(OUTCOME, holed, **omit))).interval(),
    ):
        assert_alike(result, expected)
        assert result.n_omitted == 3
    batch = r.auc_interval(OUTCOME, [holed, B], **omit)
    assert_allclose(batch.low, [expected.low, r.auc_interval(OUTCOME, B).low])
    assert_allclose(r.auc(OUTCOME, [holed, B], **omit), batch.estimate)
    paired = r.auc_difference(kept, B[~gone], A[~gone])
    assert_alike(r.auc_difference(OUTCOME, B, holed, **omit), paired)
    assert_alike(r.compare(r.roc(OUTCOME, B), r.roc(OUTCOME, holed, **omit)), paired)
    many = r.compare_all({"b": B, "a": holed}, y_true=OUTCOME, **omit)
    assert_alike(many.pairs, paired, ("low", "high"))


def test_a_missing_score_counts_in_a_censored_row_too():
    holed = np.where(CENSORED.argmax() == ROWS, np.nan, A)
    for function in (r.auc, r.average_precision, r.auc_interval, r.roc):
        with pytest.raises(ValueError, match="y_score has 1 missing value"):
            function(OUTCOME, holed)
    assert_array_equal(np.isnan(r.auc(OUTCOME, [holed, A], nan_policy="propagate")), [True, False])


def test_each_fold_has_its_own_weights():
    each = [r.auc(part(k == ROWS % 2), A[k == ROWS % 2]) for k in range(2)]
    assert r.auc_interval(OUTCOME, A, folds=ROWS % 2).estimate == pytest.approx(np.mean(each))
    assert r.roc(OUTCOME, A, folds=ROWS % 2).interval().estimate == pytest.approx(np.mean(each))


@pytest.mark.parametrize(
    "design", [*DESIGNS.values(), {"folds": ROWS % 2}], ids=[*DESIGNS, "folds"]
)
def test_horizons_are_the_first_axis_of_a_batch(design):
    several = OUTCOME.at(HORIZONS)
    calls = {"statistic": r.AtThreshold(0, "sensitivity")}
    for analysis, keys in [
        (lambda y, x: r.auc_interval(y, x, **design), FIGURES),
        (lambda y, x: r.auc_interval(y, x, **calls, **design), FIGURES),
        (lambda y, x: r.auc_test(y, x, **design), ("pvalue", "n_censored")),
        (lambda y, x: r.auc_difference(y, x, X[2], **design), (*FIGURES, "n_censored_b")),
    ]:
        batch = analysis(several, X[:2])
        for i, k in np.ndindex(3, 2):
            one = analysis(OUTCOME.at(HORIZONS[i]), X[k])
            for key in keys:
                assert getattr(batch, key)[i, k] == pytest.approx(getattr(one, key), 1e-10), key


@pytest.mark.parametrize("frame", [dict, pd.DataFrame, pl.DataFrame])
def test_results_are_labelled_by_horizon_and_column(frame):
    several, columns = OUTCOME.at(HORIZONS), frame({"a": A, "b": (10 * B).astype(int)})
    assert r.auc(several, columns)[8, "a"] == r.auc(OUTCOME.at(8), A)
    table = r.auc_interval(several, columns).to_dict()
    assert (table["horizon"], table["name"]) == ([3, 3, 6, 6, 8, 8], ["a", "b"] * 3)
    assert table["low"][2] == pytest.approx(r.auc_interval(OUTCOME, A).low)
    calls = r.auc_interval(several, columns, statistic=r.AtThreshold(0, "ppv"))
    assert calls.estimate[6, "a"] == pytest.approx(r.roc(OUTCOME, A).at(threshold=0).ppv)


@pytest.mark.parametrize("horizon", [HORIZON, HORIZONS])
@pytest.mark.parametrize("x", [A, X], ids=["vector", "batch"])
def test_dask_scores_give_the_same(horizon, x):
    outcome, lazy = OUTCOME.at(horizon), da.from_array(x, chunks=(2, 25)[-x.ndim :])
    assert_array_equal(r.auc(outcome, lazy).compute(), r.auc(outcome, x))
    for design in DESIGNS["plain"], DESIGNS["frequency"], DESIGNS["cluster"]:
        assert r.auc_interval(outcome, lazy, **design).compute() == r.auc_interval(
            outcome, x, **design
        )
    assert r.auc_difference(outcome, lazy, B).compute() == r.auc_difference(outcome, x, B)


def test_many_horizons_and_long_tied_vectors_give_the_bits_of_one(rng):
    n, horizons = 20_000, [7, 1, 2, 3, 4, 5, 6, 9, 8]
    outcome = r.Survival(rng.integers(12, size=n), rng.integers(3, size=n), horizon=horizons)
    x, design = (
        rng.normal(size=n).round(2),
        {"sample_weight": rng.random(n), "weight_type": "sampling"},
    )
    batch = r.auc_interval(outcome, x, **design)
    for k, horizon in enumerate(horizons):
        one = r.auc_interval(outcome.at(horizon), x, workers=1 + k % 3, **design)
        assert (one.estimate, one.standard_error) == (batch.estimate[k], batch.standard_error[k])
    by_rows = r.auc_interval(outcome, x, cluster=np.arange(n), **design)
    assert_alike(by_rows, batch, ("estimate", "standard_error"))


def test_the_plot_over_time_draws_each_marker_in_order_of_horizon():
    from matplotlib.figure import Figure

    days = r.Survival(TIME.astype("m8[D]"), EVENT, horizon=pd.to_timedelta([8, 3, 6], "D"))
    result = r.auc_interval(days, pd.DataFrame({"a": A, "b": B}))
    axes = plot.over_time(result, ax=Figure().subplots())
    lines = {line.get_label(): line.get_xydata() for line in axes.lines}
    assert_allclose(lines["b"], np.column_stack([HORIZONS, r.auc(OUTCOME.at(HORIZONS), B)]))
    assert (axes.get_xlabel(), axes.get_ylabel(), len(axes.collections)) == (
        "Horizon (days)",
        "AUC",
        2,
    )
    rows = plot.forest(result, ax=Figure().subplots()).get_yticklabels()
    assert [row.get_text() for row in rows[1:3]] == ["b, horizon 8 days", "a, horizon 3 days"]
    with pytest.raises(ValueError, match="no list of horizons"):
        plot.over_time(r.auc_interval(OUTCOME, A))


def test_separate_samples_add_their_variances():
    first, second = ROWS < 32, ROWS >= 32
    each = [r.auc_interval(part(rows), A[rows]) for rows in (first, second)]
    for result in (
        r.auc_difference(part(first), A[first], A[second], y_true_b=part(second)),
        r.compare(r.roc(part(first), A[first]), r.roc(part(second), A[second])),
    ):
        assert result.standard_error == pytest.approx(np.hypot(*(x.standard_error for x in each)))
        assert (result.n_censored, result.n_censored_b) == tuple(x.n_censored for x in each)


def test_curves_pair_by_id_and_by_index():
    expected, order = r.auc_difference(OUTCOME, A, B), rng.permutation(N)
    by_id = r.compare(r.roc(OUTCOME, A, ids=ROWS), r.roc(part(order), B[order], ids=order))
    assert_alike(by_id, expected)
    frame = pd.DataFrame({"time": TIME, "event": EVENT, "a": A, "b": B}, ROWS + 9)
    curves = [
        r.roc(r.Survival(f.time, f.event, horizon=HORIZON), f[name].to_numpy())
        for f, name in ((frame, "a"), (frame.iloc[order], "b"))
    ]
    assert_alike(r.compare(*curves), expected)
    with pytest.raises(ValueError, match="index"):
        r.auc(r.Survival(frame.time, frame.event, horizon=HORIZON), frame.a.iloc[order])


def test_results_count_subjects_and_name_the_horizon():
    sizes = f"{CASE.sum()} cases, {(~CASE & ~CENSORED).sum()} controls, {CENSORED.sum()} censored"
    curve = r.roc(OUTCOME, A)
    for result in (
        curve,
        curve.interval(),
        curve.test(),
        curve.table(0),
        r.auc_difference(OUTCOME, A, B),
        r.compare_all({"a": A, "b": B}, y_true=OUTCOME),
    ):
        assert f"horizon 6; {sizes})" in " ".join(str(result).split())
    days = r.Survival(TIME.astype("m8[D]"), EVENT, horizon=np.timedelta64(6, "D"))
    assert r.auc_interval(days, A).to_record()["horizon"] == "6 days"
    header = str(r.auc_interval(OUTCOME.at(HORIZONS), A)).splitlines()[-4].split()
    assert (header[0], header[-1]) == ("horizon", "n_censored")


@pytest.mark.parametrize("method", [None, "delong"])
@pytest.mark.parametrize(
    ("y", "statistic"),
    [(OUTCOME, r.AUC()), (OUTCOME.at(None), r.Concordance()), (TIME // 4, r.Concordance())],
)
def test_no_result_names_delong(y, statistic, method):
    keys = {"statistic": statistic, "method": method}
    many = r.compare_all(dict(zip("abc", X, strict=True)), y_true=y, **keys)
    tests = [r.auc_difference(y, x, B, **keys) for x in (A, X[::2])]
    tests += [many, many.joint, pickle.loads(pickle.dumps(many.contrast([1, -1, 0])))]
    default = "on the influence-function variance" if statistic == r.AUC() else "MOVER"
    for result in tests:
        assert ("Wald" if method else default) in str(result)
    others = [f(y, x, **keys) for f in (r.auc_interval, r.auc_test) for x in (A, X)]
    others += [r.rank_features(OUTCOME, X.T), r.auc_interval(OUTCOME, A, method="logit")]
    assert not any("DeLong" in str(result) for result in tests + others)


def test_an_early_horizon_of_several_gives_nan():
    with pytest.warns(r.DegenerateDataWarning, match="1 of 2 vectors have one class"):
        assert_array_equal(np.isnan(r.auc(OUTCOME.at([0.5, 6]), A)), [True, False])
    with pytest.warns(r.DegenerateDataWarning, match="1 of 2 vectors have one class"):
        assert_array_equal(np.isnan(r.auc_interval(OUTCOME.at([0.5, 6]), A).low), [True, False])


def test_one_case_has_no_variance():
    outcome = r.Survival([1, 2, 3, 4, 5, 6], [1, 0, 0, 1, 0, 1], horizon=2)
    with pytest.warns(r.DegenerateDataWarning):
        assert np.isnan(r.auc_interval(outcome, [3, 1, 2, 4, 0, 5]).standard_error)


def curves():
    return r.roc(OUTCOME, A), r.roc(OUTCOME, B)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: r.auc(OUTCOME.at(None), A), "with no horizon"),
        (lambda: r.auc(OUTCOME.at(0.5), A), "nobody has the event by the horizon 0.5"),
        (lambda: r.auc_interval(OUTCOME.at(0.5), X), "nobody has the event by the horizon 0.5"),
        (lambda: r.auc(OUTCOME.at([3, 1000]), A), "nobody is followed beyond the horizon 1000"),
        (lambda: r.auc(OUTCOME, A, sample_weight=TIME <= 6), "a weight is followed beyond"),
        (lambda: r.auc(OUTCOME, A, pos_label=2), "pos_label has no effect"),
        (lambda: r.auc(OUTCOME, A[1:]), "y_true has 60 subjects but y_score has 59"),
        (lambda: r.auc(OUTCOME, A, sample_weight=-SAMPLING), "not negative"),
        (lambda: r.auc_test(OUTCOME, A, sample_weight=SAMPLING), "needs weight_type"),
        (lambda: r.auc_test(OUTCOME, A, weight_type="sampling"), "without sample_weight"),
        (lambda: r.roc(OUTCOME, A, sample_weight=SAMPLING, weight_type="frequency"), "whole"),
        (lambda: r.roc(OUTCOME.at(HORIZONS), A), "this takes one"),
        (lambda: r.compare_all([A, B], y_true=OUTCOME.at(HORIZONS)), "this takes one"),
        (lambda: r.auc_test(OUTCOME, A, method="mann-whitney"), "no censoring"),
        (lambda: r.auc_interval(OUTCOME, A, method="hanley-mcneil"), "does not apply"),
        (lambda: r.auc_interval(OUTCOME, A, method="binomial"), "does not apply"),
        (lambda: r.roc(OUTCOME, A).table(0, method="wilson"), "no censoring"),
        (lambda: r.compare(*curves(), method="venkatraman"), "censored"),
        (lambda: r.compare(*curves(), method="hanley-mcneil"), "censored"),
        (lambda: r.compare(curves()[0], r.roc(CASE, B)), "only some of the markers"),
        (lambda: r.compare(curves()[0], r.roc(OUTCOME.at(3), B)), "different horizons"),
        (
            lambda: r.compare(curves()[0], r.roc(r.Survival(TIME - 0.5, EVENT, horizon=6), B)),
            "different times or events",
        ),
        (lambda: r.sample_size(curves()[0]), "no censoring"),
        (lambda: r.roc(OUTCOME, da.from_array(A)), "a Survival needs the rows"),
    ],
)
def test_refusals_say_why(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize(
    "call",
    [
        lambda: r.multiclass_auc(OUTCOME, X.T),
        lambda: r.multireader(OUTCOME, A, reader=ROWS % 2, treatment=ROWS // 30, case=ROWS // 2),
        lambda: r.studies.fit_logistic(OUTCOME, X.T),
        lambda: r.studies.Pilot(OUTCOME, A),
        lambda: metrics.roc_auc_score(OUTCOME, A),
        lambda: metrics.roc_curve(OUTCOME, A),
        lambda: r.auc(A, OUTCOME),
    ],
)
def test_what_cannot_allow_for_censoring_refuses_it(call):
    with pytest.raises(TypeError, match="a Survival is not taken here"):
        call()


def test_the_mayo_clinic_trial_gives_the_answers_of_r(published):
    pbc = published("pbc.csv")
    for event, expected in [
        (pbc.status == 2, [0.915487, 0.020723, 0.039723, 0.017959]),
        (pbc.status.map({0: 0, 1: 2, 2: 1}), [0.911574, 0.021056, 0.049113, 0.018229]),
    ]:
        outcome = r.Survival(pbc.time, event, horizon=1826)
        one = r.auc_interval(outcome, pbc.risk_full)
        two = r.auc_difference(outcome, pbc.risk_full, pbc.risk_bili)
        figures = one.estimate, one.standard_error, two.difference, two.standard_error
        assert_allclose(figures, expected, atol=5e-7)


@pytest.mark.parametrize("horizon", [HORIZON, HORIZONS])
def test_frequencies_in_clusters_are_repeated_rows(horizon):
    rows, cluster = ROWS.repeat(COUNTS), ROWS // 2
    scores = np.where([ROWS % 11, ROWS % 13, ROWS + 1], X, np.nan)
    outcome, options = OUTCOME.at(horizon), {"nan_policy": "omit"}
    weighted = r.auc_interval(outcome, scores, cluster=cluster, **DESIGNS["frequency"], **options)
    outcome = r.Survival(TIME[rows], EVENT[rows], horizon=horizon)
    repeated = r.auc_interval(outcome, scores[:, rows], cluster=cluster[rows], **options)
    for figure in FIGURES:
        assert_allclose(getattr(weighted, figure), getattr(repeated, figure))


@pytest.mark.parametrize("statistic", [r.AUC(), r.Concordance()])
@pytest.mark.parametrize("key", ["cluster", "strata", "folds"])
def test_a_design_must_have_the_index_of_the_outcome(statistic, key):
    outcome = r.Survival(pd.Series(TIME), pd.Series(EVENT), horizon=HORIZON)
    with pytest.raises(ValueError, match="different pandas indexes"):
        r.auc_interval(outcome, A, statistic=statistic, **{key: pd.Series(ROWS % 3)[::-1]})


def test_two_kinds_of_event_in_one_cohort_are_not_independent():
    curves = r.roc(OUTCOME, A), r.roc(r.Survival(TIME, EVENT > 0, horizon=HORIZON), B)
    with pytest.raises(ValueError, match="same times"):
        r.compare(*curves)
    with pytest.raises(ValueError, match="same times"):
        r.compare_all([*curves, curves[0]])
    assert r.compare(*curves, paired=False).pairing == "unpaired, as requested"


@pytest.mark.parametrize("design", ["plain", "sampling", "frequency"])
def test_a_horizon_has_the_same_bits_in_any_lane_of_any_instruction_set(each_isa, design):
    horizons, holed = np.arange(2, 13), np.where(ROWS % 9, B, np.nan)

    def at(horizon):
        gap = r.auc_difference(OUTCOME.at(horizon), A, holed, nan_policy="omit", **DESIGNS[design])
        return np.array([gap.difference, gap.standard_error, r.auc(OUTCOME.at(horizon), A)])

    alone = np.transpose([at(horizon) for horizon in horizons])
    assert np.isfinite(alone).all()
    for _ in each_isa():
        for count in range(1, len(horizons) + 1):
            assert_array_equal(at(horizons[:count]), alone[:, :count])
