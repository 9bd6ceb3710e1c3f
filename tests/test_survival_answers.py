"""Censored outcomes against R's stored answers, the slow reference and the uncensored truth.

Estimates and counts equal R's. Its standard errors differ from ours by definition in three ways:

- concordance() leaves out n / (n - 1);
- for Uno's C it takes the censoring survival G as known;
- Score() approximates the derivative of G, by Nelson and Aalen's hazard.

In the last two cases the reference must give R's error under R's definition, and ours under ours.
"""

import json
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import rankroc as r
import survival_reference as slow

CASES = json.loads((Path(__file__).parent / "answers/survival.json").read_text())["cases"]
AT_HORIZONS = {"auc": (r.AUC(), slow.auc), "brier": (r.BrierScore(), slow.brier)}


def columns(case):
    return {key: np.array(values) for key, values in CASES[case]["data"].items()}


def ours(outcome, a, b, **options):
    """The estimates and the errors of two markers and of their difference."""
    each = r.auc_interval(outcome, [a, b], **options)
    gap = r.auc_difference(outcome, a, b, **options)
    return np.r_[each.estimate, gap.difference], np.r_[each.standard_error, gap.standard_error]


def errors(u_a, u_b, design):
    return np.array([slow.standard_error(u, design) for u in (u_a, u_b, u_a - u_b)])


@pytest.mark.parametrize("case", CASES)
def test_concordance_gives_the_answers_of_survival(case):
    data = columns(case)
    time, event, markers = data["time"], 1 * (data["status"] == 1), (data["a"], data["b"])
    for answer in CASES[case]["concordance"]:
        method, horizon, used = answer["method"], answer["horizon"], answer["design"]
        groups = data["centre"] if "centre" in used else None
        weights = {"sample_weight": data["w"]} if "w" in used else {}
        design = weights | {"weight_type": "sampling"} if weights else {}
        design |= {"cluster": data["family"]} if "family" in used else {}
        outcome, w = r.Survival(time, event, horizon=horizon), slow.weights_of(design, len(time))
        statistic = r.Concordance(method, groups=groups)
        estimates, found = ours(outcome, *markers, statistic=statistic, **design)
        assert_allclose(estimates[:2], answer["estimates"], 1e-12)
        pairs = r.pair_counts(outcome, data["a"], method=method, groups=groups, **weights)
        assert_allclose([pairs.concordant, pairs.discordant, pairs.tied], answer["counts"], 1e-12)

        units = len(np.unique(design.get("cluster", np.arange(len(time)))))
        of_r = np.array(answer["standard_errors"]) * np.sqrt(units / (units - 1))
        if method == "harrell":
            assert_allclose(found, of_r, 1e-10)
        elif len(time) <= 60 and horizon:

            def uno(x, fixed, w, horizon=horizon, groups=groups):
                return slow.share(slow.pair_sums(time, event, x, w, "uno", horizon, groups, fixed))

            for fixed, expected in ((w, of_r), (None, found)):
                u = [slow.influences(partial(uno, x, fixed), w) for x in markers]
                assert_allclose(errors(*u, design), expected, 1e-10)


def approximate_term(time, event, horizon, parts):
    """What Score() adds for G, from the part of the estimate that each row's inverse weight has."""
    term = np.zeros(len(time))
    for u in np.unique(time[time <= horizon]):
        at_risk, lost = time >= u, (time == u) & (event == 0)
        term += (
            parts[time > u].sum() / at_risk.sum() * (lost - at_risk * lost.sum() / at_risk.sum())
        )
    return term


@pytest.mark.parametrize("name", AT_HORIZONS)
@pytest.mark.parametrize("case", CASES)
def test_horizons_give_the_answers_of_score(case, name):
    data, (statistic, reference) = columns(case), AT_HORIZONS[name]
    time, event, markers = data["time"], data["status"], (data["a"], data["b"])
    ones = np.ones(len(time))
    for answer in CASES[case]["Score"]:
        horizon, of_r = answer["horizon"], answer[name]["standard_errors"]
        outcome = r.Survival(time, event, horizon=horizon)
        estimates, found = ours(outcome, *markers, statistic=statistic)
        assert_allclose(estimates, answer[name]["estimates"], 1e-11)
        null = r.calibration(outcome, data["a"].clip(0.01, 0.99), smooth=False).null_brier
        assert_allclose(null, answer["null_brier"], 1e-12)
        if "late censoring" in case:  # Nobody is censored by the horizon, so G is 1.
            assert_allclose(found, of_r, 1e-10)
        exact, approximate = [], []
        for x in markers:
            estimate = partial(reference, time, event, horizon, x)
            exact.append(slow.influences(estimate, ones))
            u = slow.influences(partial(estimate, fixed=ones), ones)
            parts = u + (name == "brier") * estimate(ones) / len(time)
            approximate.append(u + approximate_term(time, event, horizon, parts))
        assert_allclose(errors(*exact, {}), found, 1e-10)
        assert_allclose(errors(*approximate, {}), of_r, 1e-10)


@st.composite
def tiny_studies(draw, lowest_event=0):
    """Rows with few distinct times and risks, and a horizon with two cases and two beyond it."""
    row = st.tuples(
        st.integers(0, 6), st.integers(lowest_event, 3), st.integers(0, 4), st.integers(1, 3)
    )
    horizon, needed = draw(st.sampled_from([1, 2.5, 3, 5])), draw(st.tuples(*[row] * 4))
    rows = [(min(t, int(horizon)), 1, *rest) for t, _, *rest in needed[:2]]
    rows += [(max(t, int(horizon) + 1), *rest) for t, *rest in needed[2:]]
    rows = draw(st.permutations(rows + draw(st.lists(row, min_size=2, max_size=12))))
    time, event, x, w = np.array(rows).T
    return time, event + (event > 1), horizon, x / 4, w  # 1 and 2 alone would be refused.


def references(time, event, horizon, x):
    def concordance(method, w):
        return slow.share(slow.pair_sums(time, event, x, w, method, horizon))

    pairs = {r.Concordance(method): partial(concordance, method) for method in ("harrell", "uno")}
    return pairs | {key: partial(f, time, event, horizon, x) for key, f in AT_HORIZONS.values()}


@pytest.mark.filterwarnings("ignore::rankroc.DegenerateDataWarning")
@settings(max_examples=60)
@given(tiny_studies(), st.sampled_from([None, "frequency", "sampling"]))
def test_tiny_tied_studies_match_the_reference(study, kind):
    time, event, horizon, x, w = study
    design = {"sample_weight": w, "weight_type": kind} if kind else {}
    outcome, w = r.Survival(time, event, horizon=horizon), slow.weights_of(design, len(w))
    for statistic, estimate in references(time, event, horizon, x).items():
        result = r.auc_interval(outcome, x, statistic=statistic, **design)
        expected = estimate(w), slow.standard_error(slow.influences(estimate, w), design)
        assert_allclose([result.estimate, result.standard_error], expected, 1e-9, 1e-9)
        assert result.low <= result.estimate <= result.high


@settings(max_examples=60)
@given(tiny_studies(lowest_event=1), st.lists(st.integers(0, 6), min_size=1, max_size=4))
def test_crossing_weighted_subjects_with_any_censoring_times_undoes_the_censoring(study, ends):
    time, event, horizon, x, w = study
    ends = np.array([*ends, 7])[:, None]
    assume((ends <= horizon).any())
    crossed = np.minimum(time, ends).ravel(), (event * (time <= ends)).ravel()
    outcome, scores = r.Survival(*crossed, horizon=horizon), np.tile(x, len(ends))
    weights = {"sample_weight": (w * (1 + ends)).ravel()}
    case = slow.cases(time, event, horizon)
    assert_allclose(r.auc(outcome, scores, **weights), r.auc(case, x, sample_weight=w), 0, 1e-13)
    brier = r.auc_interval(
        outcome, scores, statistic=r.BrierScore(), weight_type="sampling", **weights
    )
    assert_allclose(brier.estimate, np.average((case - x) ** 2, weights=w), 0, 1e-13)
    # Without censoring, a case pairs with each later time and with each competing event.
    pairs = np.outer(case * w, w) * ((time > time[:, None]) | (event > 1))
    truth = np.average((1 + np.sign(x[:, None] - x)) / 2, weights=pairs)
    assert_allclose(r.concordance(outcome, scores, method="uno", **weights), truth, 0, 1e-13)
