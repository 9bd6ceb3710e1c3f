"""Roc.table, its named methods, F scores and the diagnostic odds ratio."""

import json
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from scipy import special, stats
from sklearn.metrics import fbeta_score

import rankroc
from rankroc import AtThreshold, DegenerateDataWarning

EPIR = json.loads((Path(__file__).parent / "answers/epir.json").read_text())["tables"]
ODDS = "diagnostic_odds_ratio"
rng = np.random.default_rng(3)
Y = rng.random(120) < 0.4
X = rng.normal(size=120) + 1.4 * Y
ROWS = np.arange(120)
DESIGNS = {
    "plain": {},
    "frequency": {"sample_weight": ROWS % 3, "weight_type": "frequency"},
    "sampling": {"sample_weight": 1 + ROWS / 40, "weight_type": "sampling"},
    "cluster": {"cluster": ROWS // 3},
    "strata": {"strata": ROWS % 3},
    "folds": {"folds": ROWS % 4},
}


def curve_of(tp, fn, fp, tn):
    cells = [tp, fn, fp, tn]
    return rankroc.roc(np.repeat([1, 1, 0, 0], cells), np.repeat([1, 0, 1, 0], cells))


def figures(row):
    return row.estimate, row.low, row.high


@pytest.mark.parametrize("method", ["clopper-pearson", "wilson"])
@pytest.mark.parametrize("answer", EPIR)
def test_named_methods_match_epir(answer, method):
    curve = curve_of(**answer["cells"])
    table = curve.table(1, method=[method, "log"], confidence_level=answer["level"])
    assert {name: getattr(table, name) for name in answer["cells"]} == answer["cells"]
    for measure, expected in answer[method].items():
        assert figures(table[measure]) == pytest.approx(expected, rel=1e-9), measure
    if method == "clopper-pearson":
        assert figures(table["sensitivity"])[1:] == pytest.approx(answer["binom.test"], rel=1e-9)


@pytest.mark.parametrize("alternative", ["two-sided", "greater", "less"])
def test_clopper_pearson_for_a_batch(alternative):
    y, called = np.arange(13) < 12, np.arange(13) < np.arange(13)[:, None]
    options = {"statistic": AtThreshold(1, "sensitivity"), "alternative": alternative}
    result = rankroc.auc_interval(y, called, method="clopper-pearson", axis=1, **options)
    exact = [stats.binomtest(k, 12, alternative=alternative).proportion_ci() for k in range(13)]
    np.testing.assert_allclose(np.c_[result.low, result.high], exact, atol=1e-10)


@pytest.mark.parametrize("prevalence", [None, 0.05])
@pytest.mark.parametrize("design", DESIGNS)
def test_each_row_is_that_measures_own_interval(design, prevalence):
    curve = rankroc.roc(Y, X, **DESIGNS[design])
    table = curve.table(0.7, prevalence=prevalence, beta=2)
    point = curve.at(threshold=0.7, prevalence=prevalence)
    assert list(table.to_dict()) == ["measure", "estimate", "low", "high"]
    for measure, *row in zip(*table.to_dict().values(), strict=True):
        known = prevalence if measure in ("ppv", "npv", "accuracy", "f1", "fbeta") else None
        beta = 2 if measure == "fbeta" else None
        own = curve.interval(AtThreshold(0.7, measure, prevalence=known, beta=beta))
        assert row == pytest.approx(figures(own), rel=1e-12)
        assert repr(table[measure]) == repr(own)
        assert own.low < own.estimate < own.high
        assert own.estimate == pytest.approx(point.fbeta(2) if beta else getattr(point, measure))


@pytest.mark.parametrize("beta", [0.3, 1, 2])
@pytest.mark.parametrize("prevalence", [None, 0.1])
def test_f_scores_match_scikit_learn(beta, prevalence):
    weights = given = 1 + ROWS / 40
    if prevalence:
        weights = given * np.where(Y, 0.1 / given[Y].sum(), 0.9 / given[~Y].sum())
    curve = rankroc.roc(Y, X, **DESIGNS["sampling"])
    expected = fbeta_score(Y, X >= 0.7, beta=beta, sample_weight=weights)
    statistic = AtThreshold(0.7, "fbeta", beta=beta, prevalence=prevalence)
    assert curve.interval(statistic).estimate == pytest.approx(expected)
    assert curve.interval(statistic, method="bootstrap", rng=0).estimate == pytest.approx(expected)


def test_f1_transforms_the_limits_of_a_proportion():
    jaccard = np.array(stats.binomtest(30, 30 + 9 + 14).proportion_ci(method="wilson"))
    row = curve_of(30, 9, 14, 50).table(1)["f1"]
    assert (row.low, row.high) == pytest.approx(2 * jaccard / (1 + jaccard))


def test_the_odds_ratio_combines_limits_as_log_odds():
    ends = [stats.binomtest(*x).proportion_ci(method="wilson") for x in ((30, 39), (50, 64))]
    margins = special.logit(ends) - np.log([[30 / 9], [50 / 14]])
    row = curve_of(30, 9, 14, 50).table(1)[ODDS]
    expected = 30 * 50 / (9 * 14) * np.exp([-1, 1] * np.hypot(*margins))
    assert (row.low, row.high) == pytest.approx(expected)


@pytest.mark.parametrize(
    "statistic",
    [
        AtThreshold(1, ODDS),
        AtThreshold(1, "f1"),
        AtThreshold(1, "fbeta", beta=0.5),
        AtThreshold(1, "fbeta", beta=3, prevalence=0.1),
    ],
)
def test_a_large_study_agrees_with_the_bootstrap(statistic):
    curve = curve_of(3000, 900, 1400, 5000)
    default, drawn = curve.interval(statistic), curve.interval(statistic, method="bootstrap", rng=0)
    assert default.estimate == pytest.approx(drawn.estimate)
    assert default.standard_error == pytest.approx(drawn.standard_error, rel=0.06)
    assert figures(default) == pytest.approx(figures(drawn), abs=0.25 * drawn.standard_error)


@pytest.mark.filterwarnings("ignore:.* is 0 / 0")
@pytest.mark.parametrize("prevalence", [None, 0.2])
def test_empty_cells_leave_limits_around_each_estimate(prevalence):
    for tp, fp in product([0, 1, 6], [0, 1, 8]):
        table = curve_of(tp, 6 - tp, fp, 8 - fp).table(1, prevalence=prevalence, beta=2)
        assert (table.low < table.high).all()
        assert not (
            (table.estimate < table.low - 1e-12) | (table.estimate > table.high + 1e-12)
        ).any()
        assert "nan" not in repr(table)
    perfect = curve_of(20, 0, 0, 20).table(1)[ODDS]
    assert 1 < perfect.low < perfect.estimate == perfect.high == np.inf


def test_log_limits_need_every_cell():
    with pytest.warns(DegenerateDataWarning, match="a cell is empty"):
        result = curve_of(5, 0, 2, 6).interval(AtThreshold(1, ODDS), method="log")
    assert np.isnan([result.low, result.high]).all()


def test_a_missing_value_propagates():
    table = rankroc.roc(Y, np.where(ROWS, X, np.nan), nan_policy="propagate").table(0.7, beta=2)
    assert np.isnan([table.estimate, table.low, table.high]).all()
    assert "undefined" in repr(table)


@pytest.mark.parametrize("direction", ["higher", "lower"])
@pytest.mark.parametrize("threshold", [-9, 0.7, 9])
@pytest.mark.filterwarnings("ignore:.* is 0 / 0")
def test_the_counts_leave_out_missing_rows(direction, threshold):
    x, weights = np.where(ROWS % 7, X, np.nan), ROWS % 3
    curve = rankroc.roc(Y, x, direction=direction, nan_policy="omit", **DESIGNS["frequency"])
    table, called = curve.table(threshold), x >= threshold
    called = called if direction == "higher" else x <= threshold
    cells = [(x == x) & (y == Y) & (called == call) for y in (1, 0) for call in (1, 0)]
    assert [table.tp, table.fn, table.fp, table.tn] == [weights[cell].sum() for cell in cells]
    for measure in table.measure:
        assert table[measure] == curve.interval(AtThreshold(threshold, measure))


def test_a_measure_is_read_by_its_name():
    curve = rankroc.roc(Y, X)
    table = curve.table(curve.best().threshold)
    assert table.ppv is table["ppv"]
    assert table == curve.table(pytest.importorskip("pandas").Series([table.threshold]))
    with pytest.raises(KeyError, match="pass one of sensitivity, specificity"):
        table["recall"]
    with pytest.raises(TypeError, match=r"pass its \.threshold"):
        curve.table(curve.best())


def test_a_category_is_printed_as_text():
    pd = pytest.importorskip("pandas")
    grades = pd.Categorical.from_codes((X > 0.7) * 1, ["a", "<b>"], ordered=True)
    table = rankroc.roc(Y, grades).table("<b>")
    assert table.tp == (Y & (X > 0.7)).sum()
    assert "<b>" in repr(table)
    assert "<b>" not in table._repr_html_()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda c: c.table([0, 1]), "pass one threshold"),
        (lambda c: c.table(np.nan), "pass a score"),
        (lambda c: c.table(0, method=["wilson", "clopper-pearson"]), "for the same measures"),
        (lambda c: rankroc.roc(Y, X, folds=ROWS % 4).table(0, method="log"), "folds; leave it out"),
        (lambda c: c.table(0, prevalence=1), "prevalence is 1"),
        (lambda c: c.table(0, beta=0), "beta is 0"),
        (lambda c: c.table(0, method="exact"), "pass one of 'wilson', 'clopper-pearson', 'log'"),
        (lambda c: c.interval(AtThreshold(0, "f1"), method="clopper-pearson"), "does not apply"),
        (lambda c: AtThreshold(0, "fbeta"), "needs beta"),
        (lambda c: AtThreshold(0, "f1", beta=2), "beta has no effect"),
        (lambda c: AtThreshold(0, ODDS, prevalence=0.1), "prevalence has no effect"),
        (lambda c: c.best("fbeta"), "needs beta"),
        (lambda c: c.best("f1", cost=2), "cost has no effect"),
        (lambda c: c.at(ppv=0.5, npv=0.5), "exactly one of"),
        (lambda c: c.at(ppv=1.5), "from 0 to 1"),
        (lambda c: c.smooth().at(), "exactly one of sensitivity= and specificity="),
        (
            lambda c: rankroc.roc(Y, X, cluster=ROWS // 2).table(0, method="clopper-pearson"),
            "independent subjects",
        ),
    ],
)
def test_bad_options_are_named(call, message):
    with pytest.raises(ValueError, match=message):
        call(rankroc.roc(Y, X))
