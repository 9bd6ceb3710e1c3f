"""Concordance against all pairs, whose influences come from complex-step derivatives."""

import pickle
import re

import dask.array as da
import numpy as np
import pandas as pd
import polars as pl
import pytest

import rankroc as r
import survival_reference as slow
from rankroc import Concordance, DegenerateDataWarning, Survival
from survival_reference import pair_sums, share

METHODS = "harrell", "uno"


def influences(time, event, x, w, *options):
    return slow.influences(lambda w: share(pair_sums(time, event, x, w, *options)), w)


def cohort(seed, n=40, causes=1, distinct=9):
    rng = np.random.default_rng(seed)
    time = rng.integers(1, distinct + 1, n)
    event = np.where(rng.random(n) < 0.35, 0, rng.integers(1, causes + 1, n))
    x = rng.normal(size=(3, n)) - 2 * time / distinct
    return time, event, x.round(seed % 3), rng


@pytest.mark.parametrize("seed", range(60))
def test_estimates_counts_and_errors_match_all_pairs(seed):
    time, event, (a, b, _), rng = cohort(
        seed, 42, 1 + seed % 4 // 2 * 2, (4, 12, 10**6)[seed % 7 % 3]
    )
    time[:4], event[:4] = time.min(), 1
    n, method = len(time), METHODS[seed % 2]
    horizon = int(np.quantile(time, 0.7)) if seed % 5 < 2 else None
    groups = rng.integers(3, size=n) if seed % 11 < 4 else None
    kind = rng.choice([None, "frequency", "sampling"])
    w = {None: np.ones(n), "frequency": rng.integers(4, size=n) * 1.0, "sampling": rng.random(n)}[
        kind
    ]
    weights = {"sample_weight": w} if kind else {}
    outcome, options = Survival(time, event, horizon=horizon), (method, horizon, groups)

    expected = pair_sums(time, event, a, w, *options)
    pairs = r.pair_counts(outcome, a, method=method, groups=groups, **weights)
    assert [pairs.concordant, pairs.discordant, pairs.tied] == pytest.approx(expected)
    assert isinstance(pairs.tied, int) == (method == "harrell" and not kind)
    assert r.concordance(outcome, a, method=method, groups=groups, **weights) == pairs.estimate
    assert pairs.estimate == pytest.approx(share(expected))

    u_a, u_b = (influences(time, event, x, w, *options) for x in (a, b))
    size = w.sum() if kind == "frequency" else n
    divisor = np.maximum(w, 1) if kind == "frequency" else 1
    keys = {"statistic": Concordance(method, groups=groups), "weight_type": kind, **weights}
    for result, u in (
        (r.auc_interval(outcome, a, **keys), u_a),
        (r.auc_difference(outcome, a, b, **keys), u_a - u_b),
    ):
        variance = (u * u / divisor).sum() * size / (size - 1)
        assert result.standard_error == pytest.approx(variance**0.5)
    cluster = np.arange(n) // 3
    count = len(np.unique(cluster[w > 0]))
    variance = (np.bincount(cluster, u_a) ** 2).sum() * count / (count - 1)
    clustered = r.auc_interval(outcome, a, cluster=cluster, **keys)
    assert clustered.standard_error == pytest.approx(variance**0.5)


def test_the_mayo_trial(published):
    data = published("pbc.csv")
    outcome, full, bili = Survival(data.time, data.status == 2), data.risk_full, data.risk_bili
    pairs = r.pair_counts(outcome, full)
    assert (pairs.concordant, pairs.discordant, pairs.tied) == (21_088, 3_898, 11)
    for method, horizon, expected in (
        ("harrell", None, [0.843841, 0.019491, 0.793955, 0.019651, 0.049886, 0.014254]),
        ("uno", 3652, [0.810115, 0.021792, 0.765635, 0.022134, 0.044480, 0.015121]),
    ):
        y, statistic = outcome.at(horizon), Concordance(method)
        a, b = (r.auc_interval(y, x, statistic=statistic) for x in (full, bili))
        gap = r.auc_difference(y, full, bili, statistic=statistic)
        assert [a.estimate, b.estimate, gap.difference] == pytest.approx(expected[::2], abs=1e-6)
        # R leaves out n / (n - 1).
        errors = [result.standard_error * (311 / 312) ** 0.5 for result in (a, b, gap)]
        assert errors == pytest.approx(expected[1::2], abs=1e-6)


@pytest.mark.parametrize("causes", [1, 3])
def test_crossing_with_every_censoring_time_gives_the_uncensored_value(causes):
    time, event, (x, *_), _ = cohort(4, causes=causes)
    event, ends = np.maximum(event, 1), np.array([[2], [4], [4], [7], [20]])
    crossed = Survival(np.minimum(time, ends).ravel(), (event * (time <= ends)).ravel(), horizon=6)
    expected = r.concordance(Survival(time, event, horizon=6), x, method="uno")
    assert r.concordance(crossed, np.tile(x, 5), method="uno") == pytest.approx(expected)


def test_grades_give_the_generalised_auc():
    grades, _, (x, *_), _ = cohort(1, distinct=4)
    expected = pair_sums(-grades, np.ones(40), x, np.ones(40))
    names = np.array(["none", "mild", "moderate", "severe"])
    for given in (
        grades.tolist(),
        grades.astype(np.uint8),
        grades / 2 - 1,
        pd.Series(pd.Categorical(names[grades - 1], names, ordered=True)),
        pl.Series(names[grades - 1], dtype=pl.Enum(names.tolist())),
    ):
        assert r.concordance(given, x) == r.concordance(given, x, method="uno") == share(expected)
    assert r.concordance(grades, -x, direction="lower") == share(expected)
    with pytest.raises(TypeError, match="pass real numbers, or an ordered categorical"):
        r.concordance(names[grades - 1], x)


def test_two_classes_give_the_auc_and_delongs_error():
    _, y, (a, b, _), rng = cohort(1)
    w = rng.random(40)
    assert r.concordance(3 + 4 * y, a, sample_weight=w) == r.auc(y, a, sample_weight=w)
    assert r.pair_counts(y, a).estimate == r.auc(y, a)
    assert r.auc_interval(3 + 4 * y, a, statistic=Concordance()) == r.auc_interval(y, a)
    assert r.auc_difference(y, a, b, statistic=Concordance(), method="delong") == r.delong_test(
        y, a, b
    )


N = 90
TIME, EVENT, SCORES, RNG = cohort(7, N, 2, 30)
ROWS = np.arange(N)
SAMPLING = {"sample_weight": RNG.uniform(0.5, 3, N), "weight_type": "sampling"}
FREQUENCY = {"sample_weight": RNG.integers(0, 4, N), "weight_type": "frequency"}
DESIGNS = {
    "plain": {},
    "frequency": FREQUENCY,
    "sampling": SAMPLING,
    "clusters": {"cluster": ROWS // 3},
    "clusters, frequency": {"cluster": ROWS // 3, **FREQUENCY},
    "strata": {"strata": ROWS % 4},
    "survey": {"cluster": ROWS // 3, "strata": ROWS // 6 % 4, **SAMPLING},
    "folds": {"folds": ROWS // 30},
}
CASES = {
    "harrell": (Survival(TIME, EVENT), Concordance()),
    "wolbers": (Survival(TIME, EVENT, horizon=22), Concordance("uno")),
    "groups": (Survival(TIME, EVENT > 0), Concordance("uno", groups=ROWS % 2)),
    "uncensored": (Survival(TIME, np.ones(N)), Concordance()),
    "grades": (-TIME // 8, Concordance()),
}
INTERVAL = "estimate", "standard_error", "low", "high", "n_positives", "n_negatives"
PAIR = "difference", "standard_error", "low", "high", "statistic", "df", "pvalue"


def assert_agree(result, expected, fields, row=()):
    for field in fields:
        actual = np.asarray(getattr(result, field))[row]
        np.testing.assert_allclose(actual, getattr(expected, field), 1e-9, 1e-13, err_msg=field)


@pytest.mark.parametrize("design", DESIGNS)
@pytest.mark.parametrize("case", CASES)
def test_every_function_agrees_under_every_design(case, design):
    y, statistic = CASES[case]
    keys, (a, b, c) = {"statistic": statistic, **DESIGNS[design]}, SCORES
    one = r.auc_interval(y, c, **keys)
    assert one.low < one.estimate < one.high
    assert_agree(r.auc_interval(y, SCORES, **keys), one, INTERVAL, 2)
    assert r.auc_test(y, c, null=one.low, **keys).pvalue == pytest.approx(0.05)
    for method in [None] if design == "folds" else [None, "delong"]:
        pair = r.auc_difference(y, a, b, method=method, **keys)
        assert_agree(r.auc_difference(y, SCORES[::2], b, method=method, **keys), pair, PAIR, 0)
        scores = {"a": a, "b": -b, "c": c}
        many = r.compare_all(scores, y_true=y, direction={"b": "lower"}, method=method, **keys)
        assert_agree(many.pairs, pair, PAIR, 0)
        assert_agree(many.summary, one, INTERVAL, 2)
        assert 0 < many.joint.pvalue <= 1
        assert many.name == pair.name == one.name
        assert many.horizon == pair.horizon == one.horizon
        assert one.name in str(many)


@pytest.mark.parametrize("keys", [{}, {"cluster": ROWS // 3}])
def test_frequencies_are_repeated_rows(keys):
    rows, statistic = ROWS.repeat(FREQUENCY["sample_weight"]), Concordance("uno")
    weighted = r.auc_interval(
        Survival(TIME, EVENT), SCORES[0], statistic=statistic, **FREQUENCY, **keys
    )
    keys = {key: value[rows] for key, value in keys.items()}
    repeated = r.auc_interval(
        Survival(TIME[rows], EVENT[rows]), SCORES[0, rows], statistic=statistic, **keys
    )
    assert_agree(weighted, repeated, INTERVAL)


@pytest.mark.parametrize("scale", [1e-250, 1, 1e250])
def test_equal_sampling_weights_change_neither_estimate_nor_error(scale):
    y, statistic = CASES["wolbers"]
    keys = {"sample_weight": np.full(N, scale), "weight_type": "sampling"}
    weighted = r.auc_interval(y, SCORES[0], statistic=statistic, **keys)
    assert_agree(weighted, r.auc_interval(y, SCORES[0], statistic=statistic), INTERVAL[:2])


def test_separate_samples_add_their_variances_unless_they_share_clusters():
    first, second = Survival(TIME[::2], EVENT[::2]), Survival(TIME[1::2], EVENT[1::2])
    a, b, statistic = SCORES[:, ::2], SCORES[1, 1::2], Concordance("uno")
    errors = [
        r.auc_interval(y, x, statistic=statistic).standard_error
        for y, x in ((first, a[0]), (second, b))
    ]
    apart = r.auc_difference(first, a, b, y_true_b=second, statistic=statistic)
    assert apart.standard_error[0] == pytest.approx(np.hypot(*errors))
    keys = {"statistic": statistic, "cluster": ROWS[::2] // 6}
    linked = r.auc_difference(first, a, a[1], y_true_b=first, cluster_b=keys["cluster"], **keys)
    assert linked.standard_error == pytest.approx(
        r.auc_difference(first, a, a[1], **keys).standard_error
    )


def test_folds_each_have_their_own_pairs_and_censoring():
    (y, statistic), folds = CASES["wolbers"], ROWS // 30
    each = [
        share(pair_sums(TIME[k], EVENT[k], SCORES[0, k], np.ones(30), "uno", 22))
        for k in ROWS.reshape(3, 30)
    ]
    result = r.auc_interval(y, SCORES[0], statistic=statistic, folds=folds)
    assert result.estimate == pytest.approx(np.mean(each))


def test_horizons_markers_and_weights_make_batches():
    outcome, weights = Survival(TIME, EVENT, horizon=[10, 20]), RNG.random((3, N))
    expected = [
        [
            r.concordance(outcome.at(h), x, method="uno", sample_weight=w)
            for x, w in zip(SCORES, weights, strict=True)
        ]
        for h in (10, 20)
    ]
    assert r.concordance(outcome, SCORES, method="uno", sample_weight=weights).tolist() == expected
    both = r.auc_interval(outcome, SCORES[0], statistic=Concordance())
    assert_agree(
        both, r.auc_interval(outcome.at(20), SCORES[0], statistic=Concordance()), INTERVAL, 1
    )
    plain = r.concordance(outcome.at(20), SCORES).tolist()
    assert r.concordance(outcome.at(20), SCORES.T, axis=0).tolist() == plain
    columns = dict(zip("abc", SCORES, strict=True))
    for frame in (pd.DataFrame(columns), pl.DataFrame(columns)):
        assert [r.concordance(outcome.at(20), frame)[key] for key in "abc"] == plain
        assert r.pair_counts(outcome.at(20), frame).to_dict()["tied"].dtype == np.int64
        table = r.pair_counts(outcome, frame).to_dict()
        assert (table["horizon"], table["name"]) == ([10] * 3 + [20] * 3, [*"abcabc"])
        assert table["estimate"][3:].tolist() == plain


@pytest.mark.parametrize("case", ["wolbers", "groups", "grades"])
def test_dask_batches_give_what_arrays_do(case):
    (y, statistic), lazy = CASES[case], da.from_array(SCORES, chunks=(2, 50))
    options = {"method": statistic.method, "groups": statistic.groups}
    values = r.concordance(y, lazy, **options)
    assert isinstance(values, da.Array)
    np.testing.assert_equal(values.compute(), r.concordance(y, SCORES, **options))
    assert r.pair_counts(y, lazy, **options).compute() == r.pair_counts(y, SCORES, **options)
    keys = {"statistic": statistic, **DESIGNS["survey"]}
    assert r.auc_interval(y, lazy, **keys).compute() == r.auc_interval(y, SCORES, **keys)
    assert r.auc_test(y, lazy[0], **keys).compute() == r.auc_test(y, SCORES[0], **keys)
    pair = r.auc_difference(y, lazy, SCORES[1], **keys).compute()
    assert pair == r.auc_difference(y, SCORES, SCORES[1], **keys)


def test_an_omitted_row_is_gone_from_the_censoring_too():
    scores, kept = SCORES.copy(), ROWS % 7 > 0
    scores[1, ~kept] = np.nan
    y, statistic = CASES["wolbers"]
    batch = r.auc_interval(y, scores, statistic=statistic, nan_policy="omit")
    rest = Survival(TIME[kept], EVENT[kept], horizon=22)
    assert_agree(batch, r.auc_interval(rest, scores[1, kept], statistic=statistic), INTERVAL, 1)
    assert_agree(batch, r.auc_interval(y, scores[2], statistic=statistic), INTERVAL, 2)
    assert np.isnan(r.concordance(y, scores, nan_policy="propagate")).tolist() == [0, 1, 0]
    grades = np.where(kept, TIME, np.nan)
    assert r.concordance(grades, SCORES[0], nan_policy="omit") == r.concordance(
        TIME[kept], SCORES[0, kept]
    )
    for outcome, _ in CASES.values():
        with pytest.raises(ValueError, match="y_score has 13 missing values"):
            r.concordance(outcome, scores[1])
    with pytest.raises(ValueError, match="y_true has 13 missing values"):
        r.concordance(grades, SCORES[0])


def test_a_long_vector_gives_the_same_bits_on_any_threads():
    time, event, (x, *_), _ = cohort(2, 300_000, 2, 5000)
    outcome, statistic = Survival(time, event, horizon=4000), Concordance("uno")
    x = x + np.arange(len(x)) * 1e-9
    one, four = (r.auc_interval(outcome, x, statistic=statistic, workers=k) for k in (1, 4))
    assert one == four
    pairs = r.pair_counts(np.arange(len(x)), np.arange(len(x)) // 2)
    assert (pairs.concordant, pairs.discordant, pairs.tied) == (44_999_700_000, 0, 150_000)


@pytest.mark.parametrize(
    ("y", "options"),
    [
        (Survival([1, 2, 3], [0, 0, 0]), {}),
        (Survival([1, 2, 3], [0, 0, 1]), {"method": "uno"}),
        (Survival([2, 2, 2], [1, 1, 1]), {}),
        (Survival([1, 2, 3], [0, 1, 1], horizon=1), {}),
        ([5, 5, 5], {}),
        ([1, 2, 3], {"groups": ["a", "b", "c"]}),
        ([1, 2, 3], {"sample_weight": [0, 1, 0]}),
        ([np.nan] * 3, {"nan_policy": "omit"}),
    ],
)
def test_no_comparable_pair_is_an_error(y, options):
    for scores in ([1, 2, 3], [[1, 2, 3], [3, 2, 1]]):
        with pytest.raises(ValueError, match="y_true has no comparable pair"):
            r.concordance(y, scores, **options)


def test_degenerate_vectors_warn():
    outcome = Survival([1, 2, 3, 4], [0, 1, 0, 0], horizon=[1, 3])
    with pytest.warns(DegenerateDataWarning, match="1 of 2 vectors have no comparable pair"):
        np.testing.assert_equal(r.concordance(outcome, [1, 3, 2, 4]), [np.nan, 0.5])
    with pytest.warns(DegenerateDataWarning, match="one member"):
        assert np.isnan(r.auc_interval(outcome.at(3), [1, 3, 2, 4], statistic=Concordance()).low)


def test_refusals_say_what_to_do():
    y, x, statistic = Survival(TIME, EVENT), SCORES[0], Concordance()
    curve, shuffled = r.roc(EVENT > 0, x), pd.Series(x, ROWS[::-1])
    for error, words, call in (
        (ValueError, "method is 'wolbers'", lambda: Concordance("wolbers")),
        (
            ValueError,
            "nobody was followed until the horizon 31",
            lambda: r.concordance(y.at(31), x),
        ),
        (
            ValueError,
            "pos_label has no effect",
            lambda: r.auc_interval(y, x, statistic=statistic, pos_label=1),
        ),
        (ValueError, "90 subjects but y_score has 89", lambda: r.concordance(y, x[1:])),
        (ValueError, "groups", lambda: r.concordance(y, x, groups=[1, 2])),
        (ValueError, "one grade per subject", lambda: r.concordance(SCORES, SCORES, axis=1)),
        (ValueError, "index", lambda: r.concordance(Survival(pd.Series(TIME), EVENT), shuffled)),
        (ValueError, "index", lambda: r.concordance(pd.Series(TIME), x, groups=shuffled > 0)),
        (
            ValueError,
            "tests an AUC",
            lambda: r.auc_test(y, x, statistic=statistic, method="mann-whitney"),
        ),
        (ValueError, "this tests AUC", lambda: r.auc_test(EVENT > 0, x, statistic=r.BrierScore())),
        (TypeError, "needs the order of the outcome", lambda: curve.interval(statistic)),
        (TypeError, "needs the order", lambda: r.compare_all([curve, curve], statistic=statistic)),
    ):
        with pytest.raises(error, match=words):
            call()


def test_results_print_and_pickle():
    y, statistic = CASES["groups"]
    pairs = r.pair_counts(Survival([2, 3, 5, 6, 8], [1, 0, 1, 1, 0]), [9, 4, 3, 5, 3])
    assert str(pairs).startswith("Harrell's C 0.786: 5 concordant, 1 discordant and 1 tied pairs (")
    test = r.auc_test(y, SCORES[0], statistic=statistic, method="delong")
    assert str(test).startswith("Uno's C within groups 0.")
    assert "(Wald; " in str(test)
    for case, words in (
        ("wolbers", "Wolbers' C .*; higher scores mean earlier events; horizon 22; 90 subjects, "),
        ("grades", r"Generalised AUC .*; higher scores mean higher grades; 90 subjects\)"),
    ):
        assert re.match(
            words, str(r.auc_interval(CASES[case][0], SCORES[0], statistic=CASES[case][1]))
        )
    for stored in (pairs, test, statistic, Concordance()):
        assert pickle.loads(pickle.dumps(stored)) == stored
    assert statistic != Concordance("uno")
