"""Every statistic under every design through every function with inference.

Each cell checks that the routes to a number agree. One that is refused fails unless GAPS lists it.
A new method joins by itself, and a new statistic, design or function by a line in its table.
"""

import inspect
from itertools import product
from typing import NamedTuple

import numpy as np
import pytest

import rankroc as r
from rankroc._analyses.compare.methods import COMPARISON_METHODS
from rankroc._inference.interval_methods import INTERVAL_METHODS

N = 96
ROWS = np.arange(N)
rng = np.random.default_rng(13)
Y = rng.permutation(N) < 44
CLUSTER, STRATA, FOLDS = ROWS // 3, ROWS // 6 % 4, ROWS // 48
SHIFTS = np.array([[0.7], [1.5], [1.1]])
SCORES = (rng.normal(size=(3, N)) + rng.normal(size=N // 3)[CLUSTER] + SHIFTS * Y).round(1)
# As probabilities, which every statistic takes.
A, B, C = SCORES = 1 / (1 + np.exp(0.5 - SCORES))
SAMPLING = {"sample_weight": rng.uniform(0.5, 3, N), "weight_type": "sampling"}
FREQUENCY = {"sample_weight": rng.integers(0, 4, N), "weight_type": "frequency"}


class Design(NamedTuple):
    keys: dict
    rows_a: slice = slice(None)
    rows_b: slice = slice(None)

    def of(self, rows, suffix=""):
        """The keywords for some rows."""
        return {
            key if isinstance(value, str) else key + suffix: (
                value if isinstance(value, str) else value[rows]
            )
            for key, value in self.keys.items()
        }

    def curves(self, first=A):
        ids = self.rows_a != self.rows_b
        return [
            r.roc(Y[rows], x[rows], ids=ROWS[rows] if ids else None, **self.of(rows))
            for x, rows in ((first, self.rows_a), (B, self.rows_b))
        ]


HALVES = slice(None, None, 2), slice(1, None, 2)
OVERLAP = slice(75), slice(18, None)
OF_ONE_SAMPLE = {
    "plain": Design({}),
    "frequency": Design(FREQUENCY),
    "sampling": Design(SAMPLING),
    "clusters": Design({"cluster": CLUSTER}),
    "clusters, frequency": Design({"cluster": CLUSTER, **FREQUENCY}),
    "strata": Design({"strata": STRATA}),
    "survey": Design({"cluster": CLUSTER, "strata": STRATA, **SAMPLING}),
    "folds": Design({"folds": FOLDS}),
    "folds, sampling": Design({"folds": FOLDS, **SAMPLING}),
}
DESIGNS = OF_ONE_SAMPLE | {
    "partly paired": Design({}, *OVERLAP),
    "partly paired, survey": Design(OF_ONE_SAMPLE["survey"].keys, *OVERLAP),
    "unpaired": Design({}, *HALVES),
    "unpaired, frequency": Design(FREQUENCY, *HALVES),
    "unpaired, own clusters": Design({"cluster": CLUSTER}, slice(48), slice(48, None)),
    "unpaired, shared clusters": Design({"cluster": CLUSTER}, *HALVES),
    "unpaired, shared strata": Design({"strata": STRATA, **SAMPLING}, *HALVES),
    "unpaired, folds": Design({"folds": FOLDS}, *HALVES),
    "partly paired, folds": Design({"folds": FOLDS}, *OVERLAP),
}
EXCHANGEABLE = {"plain", "frequency", "unpaired", "unpaired, frequency"}

STATISTICS = {
    "auc": r.AUC(),
    "partial": r.PartialAUC(fpr=(0, 0.4)),
    "precision": r.AveragePrecision(),
    "sensitivity": r.SensitivityAt(0.7),
    "specificity": r.SpecificityAt(0.7),
    "ppv": r.AtThreshold(0.5, "ppv"),
    "accuracy": r.AtThreshold(0.5, "accuracy"),
    "youden": r.AtThreshold(0.5, "youden"),
    "odds": r.AtThreshold(0.5, "diagnostic_odds_ratio"),
    "f1": r.AtThreshold(0.5, "f1"),
    "smooth": r.SmoothAUC(),
    "density": r.SmoothAUC("density"),
    "brier": r.BrierScore(),
    "benefit": r.NetBenefit(0.4),
}


class Cell(NamedTuple):
    function: str
    statistic: str
    design: str
    method: str | None

    def options(self, markers=1):
        statistic = STATISTICS[self.statistic]
        if type(statistic) is r.AtThreshold and markers > 1:
            statistic = r.AtThreshold((statistic.threshold,) * markers, statistic.measure)
        table = INTERVAL_METHODS if markers == 1 else COMPARISON_METHODS
        draws = DRAWS if self.method is None or table[self.method].resamples else {}
        return {"statistic": statistic, "method": self.method, **draws}


DRAWS = {"n_resamples": 40, "rng": 2}
ESTIMATE = "estimate", "standard_error", "low", "high", "n_positives", "n_negatives"
PAIR = "difference", "standard_error", "low", "high", "statistic", "df", "pvalue"
COMPARISON = *PAIR, "estimate_a", "estimate_b", "n_positives", "n_negatives_b"
SETTING = "weight_type", "n_clusters", "n_strata"


def assert_agree(result, expected, fields, row=()):
    for field in fields:
        actual = np.asarray(getattr(result, field))[row]
        np.testing.assert_allclose(actual, getattr(expected, field), 1e-9, 1e-13, err_msg=field)


def assert_same_setting(result, expected):
    assert [getattr(result, key) for key in SETTING] == [getattr(expected, key) for key in SETTING]
    assert getattr(result, "n_folds", None) == expected.n_folds


def interval(cell, design):
    options = cell.options()
    one = r.auc_interval(Y, A, **options, **design.keys)
    assert one.low < one.high
    assert one.standard_error > 0
    of_curve = r.roc(Y, A, **design.keys).interval(**options)
    batch = r.auc_interval(Y, SCORES, **options, **design.keys)
    assert_agree(of_curve, one, ESTIMATE)
    assert_agree(batch, one, ESTIMATE, 0)
    assert_same_setting(of_curve, one)
    assert_same_setting(batch, one)
    # A later vector has random draws of its own.
    last = r.auc_interval(Y, C, **options, **design.keys)
    assert_agree(batch, last, ESTIMATE[:1] if last.n_resamples else ESTIMATE, 2)


def difference_of_arrays(function, design, first, **options):
    keys, rows_a, rows_b = design.keys, design.rows_a, design.rows_b
    if rows_a != rows_b:
        keys = {"y_true_b": Y[rows_b], **design.of(rows_a), **design.of(rows_b, "_b")}
    return function(Y[rows_a], first[..., rows_a], B[rows_b], **keys, **options)


def comparison(cell, design):
    options = cell.options(2)
    curves = design.curves()
    pair = r.compare(*curves, **options)
    assert 0 < pair.pvalue <= 1
    assert pair.pairing_kind == (
        cell.design.split(",")[0] if design.rows_a != design.rows_b else "paired"
    )
    swapped = r.compare(*curves[::-1], **options)
    assert (swapped.difference, swapped.pvalue) == pytest.approx((-pair.difference, pair.pvalue))

    tables = [r.compare_all(curves, **options)]
    if design.rows_a == design.rows_b:
        tables.append(r.compare_all({"a": A, "b": B}, y_true=Y, **options, **design.keys))
    for many in tables:
        assert_agree(many.pairs, pair, PAIR, 0)
        assert_same_setting(many, pair)
        assert many.estimate == pytest.approx([pair.estimate_a, pair.estimate_b])
        assert many.joint.pvalue == pytest.approx(pair.pvalue, rel=1e-9)
        if many.covariance is not None:  # A test of whole curves has no contrasts.
            contrast = many.contrast([1, -1])
            assert_agree(contrast, pair, ("standard_error", "low", "high", "pvalue"))

    if pair.pairing_kind == "partly paired":  # Arrays have no ids.
        return
    one = difference_of_arrays(r.auc_difference, design, A, **options)
    batch = difference_of_arrays(r.auc_difference, design, SCORES[::2], **options)
    assert_agree(one, pair, COMPARISON)
    assert_agree(batch, pair, COMPARISON, 0)
    assert_same_setting(one, pair)
    assert_same_setting(batch, pair)
    last = r.compare(*design.curves(C), **options)
    # So that they can be swapped, unpaired curves take their seeds in an order of their own.
    other_draws = last.n_resamples and last.pairing_kind == "unpaired"
    assert_agree(batch, last, COMPARISON[:1] if other_draws else COMPARISON, 1)
    assert_agree(batch, difference_of_arrays(r.auc_difference, design, C, **options), COMPARISON, 1)
    if (cell.method, cell.statistic) == ("delong", "auc"):
        assert difference_of_arrays(r.delong_test, design, A) == one
        assert difference_of_arrays(r.delong_test, design, SCORES[::2]) == batch


def significance(cell, design):
    fields = "estimate", "statistic", "df", "pvalue"
    for null in (0.5, 0.6):
        one = r.auc_test(Y, C, null=null, **design.keys)
        assert_agree(r.roc(Y, C, **design.keys).test(null), one, fields)
        assert_agree(r.auc_test(Y, SCORES, null=null, **design.keys), one, fields, 2)
    limit = r.auc_interval(Y, C, **design.keys).low
    assert r.auc_test(Y, C, null=limit, **design.keys).pvalue == pytest.approx(0.05)


def operating_points(cell, design):
    curve = r.roc(Y, A, **design.keys)
    for options in (DRAWS, {"method": "bootstrap", **DRAWS}):
        band = curve.band(specificity=[0.7], **options)
        point = curve.interval(r.SensitivityAt(0.7), **options)
        assert (band.low[0], band.high[0]) == pytest.approx((point.low, point.high))
        wide = curve.band(True, specificity=[0.7], **options)
        assert wide.low[0] < point.estimate < wide.high[0]
        best = curve.best_interval(**options).threshold
        assert best.estimate in curve.best().threshold
        assert best.low < best.high


def decisions(cell, design):
    """Each point of a decision curve is the statistic at its threshold."""
    fields = "standard_error", "low", "high"
    for prevalence in (None, 0.1):
        options = {"thresholds": [0.7, 0, 0.4, 0.401, 0.999], "prevalence": prevalence}
        batch = r.decision_curve(Y, SCORES, **options, **design.keys)
        one = r.decision_curve(Y, C, **options, **design.keys)
        assert_agree(batch, one, ("net_benefit", *fields, "treat_all", "n_positives"), 2)
        for k, threshold in enumerate(one.thresholds):
            statistic = r.NetBenefit(threshold, prevalence=prevalence)
            point = r.auc_interval(Y, C, statistic=statistic, **design.keys)
            assert one.net_benefit[k] == pytest.approx(point.estimate)
            assert_agree(one, point, fields, k)
            assert_same_setting(one, point)
            assert one.method == point.method


def risks(cell, design):
    """The Brier score is the statistic's, and a batch's vectors are as they are alone."""
    one = r.calibration(Y, C, **design.keys)
    batch = r.calibration(Y, SCORES, smooth=True, **design.keys)
    brier = r.auc_interval(Y, C, statistic=STATISTICS[cell.statistic], **design.keys)
    assert_agree(one.brier_interval, brier, ESTIMATE)
    assert_same_setting(one, brier)
    for key in ("slope", "intercept_in_the_large", "observed_over_expected_interval"):
        assert_agree(getattr(batch, key), getattr(one, key), ESTIMATE, 2)
    assert_agree(batch.joint_test, one.joint_test, ("statistic", "pvalue"), 2)
    assert_agree(batch, one, ("ici", "e50", "e90"), 2)
    assert_agree(batch.smooth, one.smooth, ("predicted", "observed", "low", "high"), 2)
    spread, spreads = (r.risk_spread(Y, x, intervals=True, **design.keys) for x in (C, SCORES))
    assert_same_setting(spread, brier)
    for key in ("gini_interval", "pietra_interval", "scaled_brier_interval"):
        assert_agree(getattr(spreads, key), getattr(spread, key), ESTIMATE, 2)


def crossings(cell, design):
    a, b = design.curves()
    forth, back = r.crossings(a, b, **DRAWS), r.crossings(b, a, **DRAWS)
    assert forth.pairing == r.compare(a, b, method="delong").pairing
    assert forth.difference == pytest.approx(-back.difference)


def multiclass(cell, design):
    """With two classes it is the plain AUC."""
    expected = r.auc_interval(Y, A, method=cell.method, **design.keys)
    for scheme in ("ovo", "ovr"):
        options = {"scheme": scheme, "method": cell.method, **design.keys}
        result = r.multiclass_auc(Y, np.column_stack([-A, A]), **options)
        assert_agree(result, expected, ESTIMATE[:4])
        assert_same_setting(result, expected)


def by_group(cell, design):
    """One group is the whole sample, and so is each of two copies of it."""
    expected = r.auc_interval(Y, SCORES, **design.keys)
    one = r.auc_by_group(Y, SCORES, np.zeros(N), intervals=True, **design.keys)
    twice = np.tile(ROWS, 2)
    copies = r.auc_by_group(
        Y[twice], SCORES[:, twice], np.repeat([0, 1], N), intervals=True, **design.of(twice)
    )
    assert_agree(one, expected, ESTIMATE[1:], np.s_[:, 0])
    assert_same_setting(one, expected)
    assert_agree(one.pooled(), expected, ("estimate", "n_positives"))
    assert pytest.approx(np.stack([expected.estimate] * 2)) == copies.auc.T
    if cell.design != "strata":  # There the copies are twice as many units.
        assert_agree(copies, expected, ESTIMATE[1:], np.s_[:, 1])


def multilabel(cell, design):
    """With one label it is the plain AUC."""
    expected = r.auc_interval(Y, A, **design.keys)
    for average in ("macro", "micro"):
        result = r.multilabel_auc(Y[:, None], A[:, None], average=average, **design.keys)
        assert_agree(result, expected, ("estimate", "n_positives", "n_negatives"))
        # For the sake of rare labels, each class has a factor K / (K - 1) from its effective size.
        exact = cell.design in EXCHANGEABLE or "folds" in cell.design
        most = 1e-9 if exact else 0.02
        if average == "macro":
            assert result.standard_error == pytest.approx(expected.standard_error, rel=most)
        assert_same_setting(result, expected)


def ranking(cell, design):
    statistic = STATISTICS[cell.statistic]
    options = {"alternative": "greater", **design.keys}
    result = r.rank_features(Y, SCORES.T, statistic=statistic, top_k=2, **DRAWS, **options)
    method = "mann-whitney" if cell.design in EXCHANGEABLE else None
    tests = r.auc_test(Y, SCORES, method=method, **options)
    assert_agree(result, tests, ("statistic", "pvalue", "n_positives"))
    assert_same_setting(result, tests)
    aucs = r.auc_interval(Y, SCORES, method="delong", **design.keys)
    assert result.standard_error == pytest.approx(aucs.standard_error)
    scores = r.auc_interval(Y, SCORES, statistic=statistic, **DRAWS, **design.keys)
    assert result.score == pytest.approx(scores.estimate)
    assert result.top_probability.sum() == pytest.approx(2)


def readers(cell, design):
    """With one fixed reader it is DeLong's test."""
    twice = np.tile(ROWS, 2)
    factors = {"reader": np.zeros(2 * N), "treatment": np.repeat([0, 1], N), "case": twice}
    result = r.multireader(
        Y[twice],
        SCORES[:2].ravel(),
        readers="fixed",
        method="obuchowski-rockette",
        covariance="delong",
        **factors,
        **design.of(twice),
    )
    expected = r.delong_test(Y, A, B, **design.keys)
    assert_agree(result.differences, expected, PAIR, 0)
    assert result.pvalue == pytest.approx(expected.pvalue)
    assert_same_setting(result, expected)


# Features and readers' ratings come from no fitted model, so their functions have no `folds`.
UNFITTED = [name for name in OF_ONE_SAMPLE if "folds" not in name]
# Each check, with the statistics, designs and methods that its functions have options for.
FUNCTIONS = {
    interval: (STATISTICS, OF_ONE_SAMPLE, [None, *INTERVAL_METHODS]),
    comparison: (STATISTICS, DESIGNS, [None, *COMPARISON_METHODS]),
    significance: (["auc"], OF_ONE_SAMPLE, [None]),
    operating_points: (["sensitivity"], OF_ONE_SAMPLE, [None]),
    decisions: (["benefit"], OF_ONE_SAMPLE, [None]),
    risks: (["brier"], OF_ONE_SAMPLE, [None]),
    crossings: (["sensitivity"], DESIGNS, [None]),
    multiclass: (["auc"], OF_ONE_SAMPLE, [None, "logit", "delong"]),
    by_group: (["auc"], OF_ONE_SAMPLE, [None]),
    multilabel: (["auc"], OF_ONE_SAMPLE, [None]),
    ranking: (STATISTICS, UNFITTED, [None]),
    readers: (["auc"], UNFITTED, [None]),
}

OLD_FORMULAS = {"hanley-mcneil", "exponential", "bamber", "binomial", "binomial-unrounded"}
OF_THE_AUC = {"logit", "delong", "score", "venkatraman", "shrunken-score"}
# The reason for each gap, and its cells.
GAPS = {
    "These are formulas for the AUC, and Wald's needs a statistic's influences": lambda c: (
        c.statistic != "auc"
        and c.method in {*OLD_FORMULAS, *OF_THE_AUC}
        and (c.statistic, c.method) != ("brier", "delong")
    ),
    "Order statistics place a threshold, which only a rate at a fixed rate has": lambda c: (
        c.method == "binomial-ranks" and c.statistic not in {"sensitivity", "specificity"}
    ),
    "The widened interval is for partial and smooth areas, and average precision": lambda c: (
        c.method == "widened-wilson"
        and c.statistic not in {"partial", "precision", "smooth", "density"}
    ),
    "The shrunken score test is for markers on the same subjects": lambda c: (
        c.method == "shrunken-score" and "paired" in c.design
    ),
    "Folds have one method, which takes nothing else": lambda c: (
        c.method is not None and ("folds" in c.design) != (c.method == "nadeau-bengio")
    ),
    "A bootstrap of out-of-fold scores would not refit the models": lambda c: (
        "folds" in c.design and c.function in {"operating_points", "crossings"}
    ),
    "Calibration's fits cannot allow for overlapping training sets": lambda c: (
        "folds" in c.design and c.function == "risks"
    ),
    "Two cross-validations of overlapping subjects have no known covariance": lambda c: (
        c.design == "partly paired, folds"
    ),
    "These methods were derived for exchangeable subjects": lambda c: (
        c.method in {*OLD_FORMULAS, "wilson", "clopper-pearson", "venkatraman"}
        and c.design not in EXCHANGEABLE
    ),
    "Binomial limits are for a plain proportion, and by default for an F score": lambda c: (
        c.method in {"wilson", "clopper-pearson", "modified-wilson"}
        and c.statistic not in {"ppv", "accuracy"}
        and (c.method, c.statistic) != ("modified-wilson", "f1")
    ),
    "Wilson's interval needs a bounded statistic": lambda c: (
        c.method == "shrunken-wilson" and c.statistic == "odds"
    ),
    "The log scale is for likelihood and odds ratios": lambda c: (
        c.method == "log" and c.statistic != "odds"
    ),
    "MOVER on Wilson's limits is for calls at a threshold, and needs two rates": lambda c: (
        c.method == "mover-wilson"
        and c.statistic not in {"youden", "odds", "benefit"}
        and not (c.function == "comparison" and c.statistic in {"ppv", "accuracy", "f1"})
    ),
    "Tango's method is for proportions of the same exchangeable subjects": lambda c: (
        c.method in {"tango", "corrected-tango"}
        and (c.statistic != "accuracy" or c.design not in {"plain", "frequency"})
    ),
    "Features are ranked on their empirical curves, whatever their scales and the prevalence": (
        lambda c: (
            c.function == "ranking"
            and c.statistic not in {"auc", "partial", "sensitivity", "specificity"}
        )
    ),
}


@pytest.mark.parametrize(
    ("check", "design"),
    [(check, design) for check, (_, designs, _) in FUNCTIONS.items() for design in designs],
)
def test_the_routes_agree_or_the_gap_is_listed(check, design):
    statistics, _, methods = FUNCTIONS[check]
    for statistic, method in product(statistics, methods):
        if statistic == "odds" and method in {"bootstrap", "bca", "mover"}:
            continue  # With so few subjects, some replicates are infinite.
        cell = Cell(check.__name__, statistic, design, method)
        try:
            if any(covers(cell) for covers in GAPS.values()):
                with pytest.raises(ValueError, match="; pass "):
                    check(cell, DESIGNS[design])
            else:
                check(cell, DESIGNS[design])
        except BaseException as error:
            error.add_note(str(cell))
            raise


def test_the_tables_are_complete():
    public = [getattr(r, name) for name in r.__all__]
    statistics = {x for x in public if isinstance(x, type) and issubclass(x, r.Statistic)}
    # A concordance takes no curves, so test_concordance.py puts it through the designs.
    assert statistics == {r.Statistic, r.Concordance, *map(type, STATISTICS.values())}
    source = inspect.getsource(inspect.getmodule(interval))
    for function in filter(inspect.isfunction, public):
        if "cluster" in inspect.signature(function).parameters:
            assert f"r.{function.__name__}" in source
