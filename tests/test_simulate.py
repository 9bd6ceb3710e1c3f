"""`simulate`: its measures against a plain calculation, its seeds, and its errors."""

import pickle
import threading
import tracemalloc
import warnings
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

import rankroc
from rankroc import _core
from rankroc.studies import Binormal, Clustered, RandomPrevalence, Ratings, simulate

MODEL, PAIR = Binormal(auc=0.8), Binormal(auc=(0.85, 0.8), correlation=0.5)
SMALL = {"n_positives": 12, "n_negatives": 20, "n_studies": 300, "rng": 0}
WALD = partial(rankroc.auc_interval, method="delong")


def shifted(n_positives, n_negatives, n_studies, rng):
    y = np.arange(n_positives + n_negatives) < n_positives
    return y, rng.normal(size=(n_studies, len(y))) + y


def share(flags):
    return flags.mean(), np.sqrt(flags.mean() * (1 - flags.mean()) / len(flags))


def test_measures_are_those_of_morris_white_and_crowther():
    count = 40_000  # Three blocks.
    y, scores = PAIR.sample(12, 20, count, rng=3)
    plain = rankroc.auc_difference(y, *scores)
    result = simulate(PAIR, rankroc.auc_difference, **SMALL | {"n_studies": count, "rng": 3})
    spread, variances = plain.difference.std(ddof=1), plain.standard_error**2
    widths = plain.high - plain.low
    expected = {
        "mean": (plain.difference.mean(), spread / count**0.5),
        "bias": (plain.difference.mean() - 0.05, spread / count**0.5),
        "empirical_se": (spread, spread / np.sqrt(2 * (count - 1))),
        "mean_se": (
            np.sqrt(variances.mean()),
            np.sqrt(variances.var(ddof=1) / (4 * count * variances.mean())),
        ),
        "coverage": share((plain.low <= 0.05) & (plain.high >= 0.05)),
        "width": (widths.mean(), widths.std(ddof=1) / count**0.5),
        "rejection": share(plain.pvalue <= 0.05),
        "failed": (0, 0),
    }
    for name, pair in expected.items():
        assert (result[name][0], result[f"{name}_error"][0]) == pytest.approx(pair, abs=1e-11), name


def test_monte_carlo_errors_match_the_spread_between_settings():
    result = simulate([MODEL] * 300, WALD, median_width=True, **SMALL | {"n_positives": 30})
    for name in ("bias", "empirical_se", "mean_se", "coverage", "width", "median_width"):
        assert result[name].std() == pytest.approx(result[f"{name}_error"].mean(), rel=0.15), name


@pytest.mark.parametrize("scale", [0, 1e-200, 1, 1e200])
def test_the_median_width_passes_over_nan_and_outlasts_infinite_limits(scale):
    def wild(y, x):
        high = np.where(x[:, 1] > 2, np.inf, scale * np.exp(x[:, 0]))
        return {"low": np.where(x[:, 2] > 2, np.nan, 0), "high": high}

    answers = wild(*MODEL.sample(12, 20, 40_000, rng=0))
    result = simulate(MODEL, wild, median_width=True, **SMALL | {"n_studies": 40_000})
    expected = np.nanmedian(answers["high"] - answers["low"])
    assert result.median_width[0] == pytest.approx(expected, rel=1e-3, abs=0)
    assert result.width == np.inf
    assert "median_width" in repr(result)


def test_lists_make_a_grid_with_a_row_for_each_analysis():
    models = {"good": MODEL, "useless": Binormal(auc=0.5)}
    analyses = {"interval": WALD, "test": rankroc.auc_test}
    result = simulate(models, analyses, n_positives=[10, 20], n_negatives=(30, 40), n_studies=50)
    assert result.model == ["good"] * 8 + ["useless"] * 8
    assert result.analysis == ["interval", "test"] * 8
    assert result.n_positives[:8].tolist() == [10] * 4 + [20] * 4
    assert result.n_negatives[:4].tolist() == [30, 30, 40, 40]
    assert result.true_value == pytest.approx([0.8] * 8 + [0.5] * 8)
    assert np.isnan(result.coverage[1::2]).all()
    assert np.isnan(result.rejection[::2]).all()
    assert (result.mean[::2] == result.mean[1::2]).all()
    balanced = simulate(MODEL, WALD, n_positives=np.array([10, 20]), n_studies=5)
    assert balanced.n_negatives.tolist() == [10, 20]


def noisy(y, scores, rng):
    return rankroc.auc(y, scores) + rng.normal(size=len(scores))


def run_seeded(**options):
    analyses = {
        "default": rankroc.auc_interval,
        "own draws": noisy,
        "bootstrap": lambda y, x: rankroc.auc_interval(y, x, method="bootstrap", n_resamples=4),
    }
    sizes = {"n_positives": [8, 300], "n_negatives": 300, "n_studies": 2500}
    return simulate(
        [MODEL, shifted], analyses, **sizes, **{"rng": 1, "median_width": True} | options
    )


def test_one_seed_gives_the_same_bits_on_any_threads_and_instruction_set():
    first = run_seeded(workers=1)
    assert first == run_seeded(workers=3) == run_seeded(workers=40)
    assert first != run_seeded(rng=2)
    with ThreadPoolExecutor(2) as pool:
        assert first == run_seeded(executor=pool)
    before = _core.instruction_set()
    try:
        for name in _core.supported_instruction_sets():
            _core.cap_instruction_set(name)
            assert first == run_seeded()
    finally:
        _core.cap_instruction_set(before)


def test_a_dask_cluster_gives_the_same_bits():
    distributed = pytest.importorskip("distributed")
    analyses = {
        "default": rankroc.auc_interval,
        "bootstrap": partial(rankroc.auc_interval, method="bootstrap", n_resamples=4),
    }
    run = partial(simulate, MODEL, analyses, n_positives=[8, 300], n_studies=3000, rng=1)
    options = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with distributed.LocalCluster(**options) as cluster, distributed.Client(cluster) as client:
        assert run(executor=client) == run()


def test_a_model_sampled_within_a_generator_draws_from_the_simulations_seed():
    run = partial(simulate, {"own": lambda m, n, count, rng: MODEL.sample(m, n, count)}, WALD)
    assert run(**SMALL) == run(**SMALL)


def test_nan_answers_are_counted():
    def flawed(y, scores):
        even = np.arange(len(scores)) % 2 == 0
        estimate, low, pvalue = (np.where(even, x, np.nan) for x in (0.9, 0, 0))
        return {"estimate": estimate, "low": low, "high": np.ones(len(even)), "pvalue": pvalue}

    result = simulate(MODEL, flawed, true_value=rankroc.AUC(), **SMALL)
    assert (result.n_failed, result.failed) == (150, 0.5)
    assert (result.coverage, result.rejection, result.width) == (0.5, 0.5, 1)
    assert result.bias == pytest.approx(0.1)
    nothing = simulate(MODEL, lambda y, x: np.full(len(x), np.nan), **SMALL)
    assert nothing.failed == 1
    assert np.isnan(nothing.bias)
    assert repr(nothing).endswith(" 300")


def test_masked_answers_are_failures():
    result = simulate(MODEL, lambda y, x: np.ma.masked_less(np.arange(len(x)), 100), **SMALL)
    assert (result.n_failed, result.mean) == (100, 199.5)


def test_a_keyword_that_an_analysis_fixes_outranks_the_models():
    model = Clustered(Binormal(auc=0.5), 4, 0.3)
    naive = simulate(model, partial(WALD, cluster=None), **SMALL)
    plain = WALD(*model.sample(12, 20, 300, rng=0))
    assert naive.width == pytest.approx(np.mean(plain.high - plain.low))


def test_a_true_value_for_a_result_that_never_comes_is_refused():
    with pytest.raises(RuntimeError, match=r"true_value has the keys \['hole'\]"):
        simulate(
            MODEL, {"a": lambda y, x: {"whole": WALD(y, x)}}, true_value={"a": {"hole": 1}}, **SMALL
        )


def test_degenerate_studies_do_not_warn_but_later_calls_do():
    with warnings.catch_warnings(action="error"):
        result = simulate(Binormal(auc=0.99), WALD, n_positives=5, n_studies=200, rng=0)
    assert result.coverage < 0.5
    with pytest.warns(rankroc.DegenerateDataWarning):
        WALD([0, 0, 1, 1], [1, 2, 3, 4])


def test_an_analysis_of_one_study_at_a_time_sees_the_same_studies():
    analyses = {"ours": rankroc.auc, "theirs": roc_auc_score}
    result = simulate(MODEL, analyses, vectorized={"theirs": False}, true_value=0.8, **SMALL)
    assert result.bias[0] == pytest.approx(result.bias[1], abs=1e-14)


def test_as_many_studies_as_rows_leave_no_doubt_about_the_axis():
    y, scores = MODEL.sample(12, 20, 32, rng=0)
    result = simulate(MODEL, rankroc.auc, **SMALL | {"n_studies": 32})
    assert result.mean == pytest.approx(rankroc.auc(y, scores, axis=1).mean())


PARTIAL = rankroc.PartialAUC(fpr=(0, 0.2))
TRUTHS = [
    (MODEL, partial(rankroc.partial_auc, fpr=(0, 0.2)), None, lambda: MODEL.true_value(PARTIAL)),
    (
        MODEL,
        partial(rankroc.auc_interval, statistic=PARTIAL),
        None,
        lambda: MODEL.true_value(PARTIAL),
    ),
    (MODEL, lambda y, x: rankroc.auc(y, x), PARTIAL, lambda: MODEL.true_value(PARTIAL)),
    (MODEL, rankroc.auc, lambda model: model.auc / 2, lambda: 0.4),
    (shifted, rankroc.auc, 0.76, lambda: 0.76),
    (PAIR, rankroc.delong_test, None, lambda: 0.05),
    # Where the target is in doubt, none is assumed.
    (shifted, rankroc.auc, None, lambda: np.nan),
    (MODEL, lambda y, x: rankroc.partial_auc(y, x, fpr=(0, 0.2)), None, lambda: np.nan),
    (PAIR, lambda y, a, b: rankroc.auc(y, b), None, lambda: np.nan),
    (MODEL, lambda y, x: rankroc.auc_interval(y, x, statistic=PARTIAL), None, lambda: np.nan),
    (MODEL, partial(rankroc.auc_interval, direction="lower"), None, lambda: np.nan),
    (MODEL, partial(rankroc.auc, direction="lower"), None, lambda: np.nan),
    (MODEL, partial(rankroc.auc, pos_label=False), None, lambda: np.nan),
]


@pytest.mark.parametrize(("model", "analysis", "given", "expected"), TRUTHS)
def test_the_true_value(model, analysis, given, expected):
    result = simulate(model, analysis, true_value=given, **SMALL | {"n_studies": 5})
    assert result.true_value[0] == pytest.approx(expected(), nan_ok=True)
    assert ("pass true_value=" in repr(result)) == np.isnan(expected())


def test_average_precision_aims_at_its_value_at_the_studys_prevalence():
    sizes = {"n_positives": 2000, "n_negatives": 8000}
    result = simulate(MODEL, rankroc.average_precision, **sizes, n_studies=200, rng=0)
    assert abs(result.bias) < 0.003


@pytest.mark.parametrize("vectorized", [True, False])
@pytest.mark.parametrize(
    "model",
    [RandomPrevalence(MODEL), Clustered(MODEL, 4, 0.5), Ratings(RandomPrevalence(MODEL), 4)],
)
def test_models_with_labels_or_designs_of_their_own(model, vectorized):
    options = {"n_positives": 200, "n_studies": 1500, "vectorized": vectorized, "rng": 0}
    result = simulate(model, rankroc.auc_interval, **options)
    assert result.coverage == pytest.approx(0.955, abs=0.025)
    assert result.mean_se == pytest.approx(result.empirical_se, rel=0.06)
    assert simulate(model, rankroc.auc, **options).bias == pytest.approx(result.bias)


def test_a_users_generator_may_give_markers_labels_for_each_study_and_keywords():
    def paired(m, n, count, rng):
        y = rng.random((count, m + n)) < 0.5
        return y, rng.normal(size=(2, *y.shape)) + y, {"cluster": np.arange(m + n) // 2}

    def analysis(y, a, b, cluster):
        return rankroc.auc_difference(y, a, b, cluster=cluster, axis=1)

    result = simulate(paired, analysis, true_value=0, n_positives=60, n_studies=3000, rng=0)
    assert result.model == ["paired"]
    assert result.coverage == pytest.approx(0.955, abs=0.015)
    assert result.coverage + result.rejection == pytest.approx(1)


def test_one_study_at_a_time_gets_its_own_row_of_a_keyword():
    def weighted(m, n, count, rng):
        y, scores = shifted(m, n, count, rng)
        return y, scores, {"sample_weight": rng.random(scores.shape)}

    analyses = {"ours": rankroc.auc, "theirs": roc_auc_score}
    options = SMALL | {"n_studies": 20}
    result = simulate(weighted, analyses, vectorized={"theirs": False}, **options)
    assert result.mean[0] == pytest.approx(result.mean[1], abs=1e-14)


@pytest.mark.parametrize("vectorized", [True, False])
def test_a_dict_of_results_gives_a_row_for_each(vectorized):
    part = partial(WALD, statistic=PARTIAL, method=None)
    options = SMALL | {"vectorized": vectorized}
    together = simulate(
        MODEL,
        {"both": lambda y, x: {"whole": WALD(y, x), "part": part(y, x)}, "bare": rankroc.auc},
        true_value={"both": {"part": PARTIAL}},
        **options,
    )
    apart = {"both: whole": WALD, "both: part": part, "bare": rankroc.auc}
    assert together == simulate(MODEL, apart, **options)


def test_results_whose_names_change_between_blocks_are_refused():
    with pytest.raises(ValueError, match="return the same keys"):
        simulate(MODEL, lambda y, x: {len(x): WALD(y, x)}, **SMALL | {"n_studies": 20_000})


@pytest.mark.parametrize("failing", [range(256), range(256, 300), range(1, 300, 2)])
def test_a_bare_nan_for_a_failed_study_is_a_miss_wherever_it_comes(failing):
    calls = iter(range(300))

    def analysis(y, a, b):
        answers = {"difference": 0.1, "low": -1, "high": 1, "pvalue": 0}
        return np.nan if next(calls) in failing else answers

    result = simulate(PAIR, analysis, true_value=0.05, vectorized=False, workers=1, **SMALL)
    assert result.n_failed == len(failing)
    assert result.coverage == result.rejection == pytest.approx(1 - len(failing) / 300)
    assert result.bias == pytest.approx(0.05)


def sort_in_place(y, scores):
    scores.sort()


@pytest.mark.parametrize(
    ("model", "analysis", "words"),
    [
        (MODEL, lambda y, x: 1 / 0, r"analysis 'a' failed for Binormal.* 12 positives.*by zero"),
        (MODEL, lambda y, x: x.mean(), r"shape \(\) for 300 studies"),
        (MODEL, lambda y, x: (x[:, 0], x[:, 1]), "returned a tuple"),
        (MODEL, lambda y, x: {"low": x[:, 0]}, "one limit alone"),
        (PAIR, rankroc.auc, r"must take \(labels, scores, scores, axis=...\)"),
        (Clustered(MODEL, 2, 0), lambda y, x: x, r"must take \(labels, scores, cluster=...\).$"),
        (MODEL, sort_in_place, "read-only"),
        (MODEL, roc_auc_score, "vectorized=False"),
        (lambda m, n, count, rng: shifted(m, n, 7, rng), rankroc.auc, "generator.*for each study"),
        (lambda m, n, count, rng: np.ones((count, 5)), rankroc.auc, "labels and the scores"),
    ],
)
def test_a_failure_names_its_setting(model, analysis, words):
    with pytest.raises(RuntimeError, match=words):
        simulate([model, model], {"a": analysis}, workers=2, **SMALL)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"models": []}, "grid is empty"),
        ({"models": Binormal}, "cannot be sampled"),
        ({"analyses": [WALD]}, "dict of functions"),
        ({"analyses": {"a": 3}}, "pass a function"),
        ({"analyses": partial(noisy, rng=np.random.default_rng(0))}, "holds a generator"),
        ({"n_positives": [10, 0]}, "n_positives is 0"),
        ({"n_negatives": 10**12}, "limit"),
        ({"n_studies": 1e6}, "pass an integer"),
        ({"true_value": {"other": 1}}, "'other'"),
        ({"executor": "cluster"}, "Dask Client"),
    ],
)
def test_bad_options_are_refused(options, words):
    with pytest.raises((TypeError, ValueError), match=words):
        simulate(**{"models": MODEL, "analyses": WALD} | SMALL | options)


def test_ctrl_c_stops_the_threads():
    def interrupted(y, scores):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        simulate(MODEL, interrupted, n_positives=50, n_studies=10**12, workers=2)
    for thread in threading.enumerate():
        if thread.name.startswith("rankroc"):
            thread.join(60)
            assert not thread.is_alive()


def test_memory_does_not_grow_with_the_studies():
    peaks = []
    for count in (20_000, 400_000):
        tracemalloc.start()
        simulate(MODEL, rankroc.auc, n_positives=20, n_studies=count, workers=1)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.5 * peaks[0]


def test_the_result_pickles_prints_and_plots():
    pyplot = pytest.importorskip("matplotlib.pyplot")
    analyses = {"<b>$a$": WALD, "default": rankroc.auc_interval}
    result = simulate(MODEL, analyses, n_positives=[10, 40], n_studies=500, rng=0)
    assert pickle.loads(pickle.dumps(result)) == result
    assert f"{result.coverage[0]:.3f} ({result.coverage_error[0]:.3f})" in repr(result)
    assert "&lt;b&gt;" in result._repr_html_()
    goal, first, second = result.plot().lines
    assert goal.get_xdata()[0] == 0.95
    assert np.array_equal([first.get_xdata(), second.get_xdata()], result.coverage.reshape(2, 2).T)
    with pytest.raises(ValueError, match="measure is 'rejection'"):
        result.plot("rejection")
    pyplot.close("all")


def test_the_tally_of_a_block_is_that_of_numpy():
    rng = np.random.default_rng(3)
    answers = {name: rng.random(1003) for name in ("estimate", "standard_error", "low", "pvalue")}
    answers["high"] = answers["low"] + rng.random(1003)
    for values in answers.values():
        values[rng.random(1003) < 0.02] = np.nan
    row = simulate(
        Binormal(auc=0.8), lambda y, x: answers, n_positives=5, n_studies=1003, true_value=0.7
    )
    estimate, error, low, pvalue, high = answers.values()
    expected = {
        "mean": np.nanmean(estimate),
        "empirical_se": np.nanstd(estimate, ddof=1),
        "mean_se": np.nanmean(error**2) ** 0.5,
        "width": np.nanmean(high - low),
        "coverage": np.mean((low <= 0.7) & (high >= 0.7)),
        "rejection": np.mean(pvalue <= 0.05),
        "failed": np.isnan(sum(answers.values())).mean(),
    }
    assert {name: row[name][0] for name in expected} == pytest.approx(expected, rel=1e-12)
