"""--time, --event and --horizon in every command."""

import json

import numpy as np
import pandas as pd
import pytest

import rankroc as r
import survival_reference as slow

rng = np.random.default_rng(3)
A, B = rng.uniform(0.1, 0.9, (2, 120)).round(2)
TIME, EVENT = np.ceil(rng.exponential(3 / A)), rng.choice(3, 120, p=[0.3, 0.6, 0.1])
TABLE = pd.DataFrame({"t": TIME, "e": EVENT, "a": A, "b": B, "site": ["x", "y"] * 60})
CAUSES = "--positive 1 --censored 0 --competing 2"
DIED = EVENT == 1


@pytest.fixture
def run(command, tmp_path):
    def on_table(name, words="", event="e", **columns):
        TABLE.assign(**columns).to_csv(path := tmp_path / "table.csv", index=False)
        fixed = "--time", "t", "--event", event, "--scores", "a", "b", "--format", "json"
        status, output, error = command(name, path, *fixed, *words.split())
        return error if status else json.loads(output)

    return on_table


@pytest.mark.parametrize(
    ("event", "words"),
    [
        (1 * DIED, ""),
        (DIED, ""),
        (1 + DIED, "--positive 2"),
        (np.where(DIED, "Dead", "alive"), "--censored alive"),
        (EVENT, "--positive 1 --censored 0 2"),
        (DIED * (1 + (B > 0.5)), "--positive 1 --positive 2 --censored 0"),
    ],
)
def test_events_as_users_type_them(run, event, words):
    found = run("compare", words, e=event)["concordance"][0]["concordance"]
    assert found == r.concordance(r.Survival(TIME, DIED), A)


@pytest.mark.parametrize(
    ("name", "words", "columns", "message"),
    [
        ("compare", "", {"e": 1 + DIED}, "say which is the event"),
        ("compare", "", {"event": "CNSR", "CNSR": 1 - DIED}, "either may mean censored"),
        ("compare", "--positive 1 --censored 0", {}, "no option names '2'"),
        ("compare", CAUSES, {"t": -TIME}, "not negative"),
        ("compare", CAUSES, {"t": "2020-01-01"}, "not a length of time"),
        ("compare", CAUSES, {"t": np.r_[np.nan, TIME[1:]]}, "--omit-missing"),
        ("compare", f"{CAUSES} --horizon 999", {}, "nobody is followed beyond"),
        ("compare", f"{CAUSES} --method logit", {}, "no interval for a C-index"),
        ("compare", f"{CAUSES} --horizon 5 --folds k", {"k": TIME > 5}, "one of the folds of 'k'"),
        ("calibrate", CAUSES, {}, "needs one --horizon"),
    ],
)
def test_nothing_is_guessed(run, name, words, columns, message):
    assert message in run(name, words, **columns)


def test_each_command_gives_the_library_s_answers_on_the_complete_rows(run, tmp_path):
    holed = {"t": np.r_[np.nan, TIME[1:]], "e": np.r_[1, np.nan, EVENT[2:]]}
    words = f"{CAUSES} --omit-missing --horizon 5 --report {tmp_path / 'out.html'}"
    y, a, b = r.Survival(TIME[2:], EVENT[2:], horizon=5), A[2:], B[2:]
    found = run("compare", f"{words} --horizon 3 --concordance uno --threshold 0.5", **holed)
    assert found["n_omitted"] == 2
    assert found["pairs"][1]["pvalue"] == pytest.approx(r.auc_difference(y, a, b).pvalue)
    expected = r.auc_difference(y, a, b, statistic=r.Concordance("uno"))
    assert found["concordance_pairs"][0]["low"] == pytest.approx(expected.low)
    slope = run("calibrate", words, **holed)["summary"][0]["slope"]
    assert slope == pytest.approx(r.calibration(y, a).slope.estimate)
    assert run("rank", words, **holed)["features"][0]["auc"] == pytest.approx(r.auc(y, a))


def test_two_causes_need_no_censoring(run):
    found = run("compare", "--positive 1 --competing 2 --horizon 5", e=2 - DIED)
    assert found["summary"][0]["auc"] == pytest.approx(r.auc(DIED & (TIME <= 5), A))


def test_groups_are_separate_samples(run):
    x, y = (r.Survival(TIME[k::2], EVENT[k::2]) for k in range(2))
    expected = r.auc_difference(x, A[::2], A[1::2], y_true_b=y, statistic=r.Concordance())
    found = run("compare", f"{CAUSES} --by site --horizon 4")
    assert found["concordance_pairs"][0]["pvalue"] == pytest.approx(expected.pvalue)
    assert found["summary"][1]["auc"] == pytest.approx(r.auc(y.at(4), A[1::2]))


ROWS = np.arange(120)
KEYS = {"w": 1 + B, "f": ROWS % 3, "c": ROWS // 4, "s": ROWS // 4 % 3}
SURVEY = "--weight w --weight-type sampling --cluster c --strata s"
DESIGNS = {
    "": {},
    "--weight f --weight-type frequency": {"sample_weight": KEYS["f"], "weight_type": "frequency"},
    "--cluster c": {"cluster": KEYS["c"]},
    SURVEY: {
        "sample_weight": KEYS["w"],
        "weight_type": "sampling",
        "cluster": KEYS["c"],
        "strata": KEYS["s"],
    },
}


@pytest.mark.parametrize(
    ("words", "design"),
    [
        *DESIGNS.items(),
        ("--folds s", {"folds": KEYS["s"]}),
        ("--method delong", {"method": "delong"}),
        ("--method bootstrap --seed 4", {"method": "bootstrap", "rng": 4}),
    ],
)
def test_compare_passes_on_the_design_and_the_method(run, words, design):
    found = run("compare", f"{CAUSES} --horizon 5 --lower b {words}", **KEYS)
    for each, pairs, horizon, statistic in [
        ("concordance", "concordance_pairs", None, r.Concordance()),
        ("summary", "pairs", 5, r.AUC()),
    ]:
        y, keys = r.Survival(TIME, EVENT, horizon=horizon), {"statistic": statistic, **design}
        assert found[each][1]["low"] == pytest.approx(r.auc_interval(y, -B, **keys).low)
        assert found[pairs][0]["low"] == pytest.approx(r.auc_difference(y, A, -B, **keys).low)


@pytest.mark.parametrize("words", ["--cluster c", SURVEY])
def test_groups_that_share_clusters_have_the_error_of_the_whole_design(run, words):
    found = run("compare", f"{CAUSES} --by site --horizon 5 {words}", **KEYS)
    x, y, design = np.s_[::2], np.s_[1::2], DESIGNS[words]
    for pairs, of in [
        ("pairs", lambda k, w: slow.auc(TIME[k], EVENT[k], 5, A[k], w[k])),
        (
            "concordance_pairs",
            lambda k, w: slow.share(slow.pair_sums(TIME[k], EVENT[k], A[k], w[k])),
        ),
    ]:
        u = slow.influences(lambda w, of=of: of(x, w) - of(y, w), slow.weights_of(design, 120))
        assert found[pairs][0]["standard_error"] == pytest.approx(slow.standard_error(u, design))
    sizes = [(row["n_subjects"], row["n_events"]) for row in found["concordance"]]
    assert sizes == [(60, DIED[x].sum()), (60, DIED[y].sum())] * 2


@pytest.mark.parametrize(("words", "design"), DESIGNS.items())
def test_rank_and_calibrate_count_the_censored_of_each_column(run, words, design):
    holed = {"a": np.where(ROWS % 4 == 1, np.nan, A), "t": np.where(ROWS == 2, np.nan, TIME)}
    words = f"{CAUSES} --horizon 5 --omit-missing {words}"
    ranked = run("rank", f"{words} --top-k 1 --resamples 20", **holed, **KEYS)["features"]
    calibrated = run("calibrate", words, **holed, **KEYS)["summary"]
    y, keys = r.Survival(TIME, EVENT, horizon=5), {"nan_policy": "omit", **design}
    for row in (*ranked, *calibrated):
        x = {"a": holed["a"], "b": B}[row.get("feature") or row["name"]]
        expected = r.auc_interval(y, np.where(ROWS == 2, np.nan, x), **keys)
        assert row["auc"] == pytest.approx(expected.estimate)
        assert row["n_censored"] == expected.n_censored > 0


def test_the_methods_say_what_was_run(run, tmp_path):
    def report(words):
        run("compare", f"{CAUSES} {words} --report {tmp_path / 'out.html'}")
        return (tmp_path / "out.html").read_text(encoding="utf-8")

    y, alone, both = r.Survival(TIME, EVENT, horizon=5), report(""), report("--horizon 5 --bands")
    assert r.auc_difference(y, A, B, statistic=r.Concordance()).method == "mover"
    assert "MOVER" in alone
    assert "score test" not in alone
    assert "in their AUCs by a score test" in both
    assert f"each band drew {r.roc(y, A).band(rng=0).n_resamples:,} bootstrap" in both
    assert "DeLong" not in alone + both + report("--horizon 5 --method delong")
