"""The AUC at a horizon, group by group."""

import pickle

import numpy as np
import pytest

import rankroc
from test_group_intervals import DESIGNS, N, study

NUMBERS = "standard_error", "low", "high", "n_positives", "n_negatives", "n_censored"


def followed(rng, parts=()):
    """Each group has its own rate of censoring, and each of two models its own missing scores."""
    y, x, keys, design = study(rng, parts)
    until, lost = rng.exponential(np.where(y, 0.7, 3)), rng.exponential(2 + 3 * keys)
    event = np.where(until <= lost, rng.choice([1, 2], N, p=[0.9, 0.1]), 0)
    other = np.where(rng.random(N) < 0.05, np.nan, y + rng.normal(size=N))
    return np.minimum(until, lost).round(2), event, np.stack([x, other]), keys, design


@pytest.mark.parametrize("name", DESIGNS)
def test_each_group_has_the_interval_of_its_rows(rng, name):
    time, event, x, keys, design = followed(rng, DESIGNS[name])
    outcome = rankroc.Survival(time, event, horizon=1)
    result = rankroc.auc_by_group(outcome, x, keys, intervals=True, **design)
    for model, k in np.ndindex(2, 3):
        # Omitted rows are left out of G, and a survey keeps their units.
        own = rankroc.auc_interval(outcome, np.where(keys == k, x[model], np.nan), **design)
        actual = [getattr(result, key)[model, k] for key in ("auc", *NUMBERS)]
        assert actual == pytest.approx([getattr(own, key) for key in ("estimate", *NUMBERS)], 1e-9)
    one = rankroc.auc_by_group(outcome, x[1], keys, intervals=True, **design)
    assert one.pooled().low == pytest.approx(result.pooled().low[1])
    assert one.heterogeneity.pvalue == pytest.approx(result.heterogeneity.pvalue[1])
    assert pickle.loads(pickle.dumps(one)).pooled() == one.pooled()


@pytest.mark.parametrize("name", ["crossing clusters", "survey", "folds"])
def test_copies_of_one_group_are_worth_one(rng, name):
    time, event, (x, _), _, design = followed(rng, DESIGNS[name])
    twice = {key: v if isinstance(v, str) else np.tile(v, 2) for key, v in design.items()}
    outcome = rankroc.Survival(np.tile(time, 2), np.tile(event, 2), horizon=1)
    keys = np.arange(2 * N) // N
    result = rankroc.auc_by_group(outcome, np.tile(x, 2), keys, intervals=True, **twice)
    alone = rankroc.auc_interval(rankroc.Survival(time, event, horizon=1), x, **design)
    assert 0.99 < result.pooled().standard_error / alone.standard_error < 1.1


def test_the_bare_call_with_named_models_and_missing_keys(rng):
    time, event, x, keys, design = followed(rng)
    outcome, given = rankroc.Survival(time, event, horizon=1), np.where(keys, keys, np.nan)
    result = rankroc.auc_by_group(outcome, {"a": x[0], "b": x[1]}, given, **design)
    parts = [
        (rankroc.Survival(time[i], event[i], horizon=1), x[1, i]) for i in (keys == 1, keys == 2)
    ]
    assert result.auc["b"] == pytest.approx([rankroc.auc(*part, **design) for part in parts])
    assert "(higher scores are positive; horizon 1; " in repr(result)
    assert not result.weighted
    pooled = result.pooled()
    sizes = pooled.n_positives, pooled.n_negatives, pooled.n_censored, pooled.n_omitted
    assert (sum(size["b"] for size in sizes), pooled.horizon) == (N, 1)


def test_a_group_that_is_not_followed_to_the_horizon(rng):
    time, event, x, keys, design = followed(rng)
    early = (keys == 0) & (time > 0.8)
    outcome = rankroc.Survival(np.where(early, 0.8, time), np.where(early, 0, event), horizon=1)
    with pytest.warns(rankroc.DegenerateDataWarning, match="1 of 3 groups lack cases or follow-up"):
        result = rankroc.auc_by_group(outcome, x[0], keys, intervals=True, **design)
    assert result.n_negatives[0] == 0  # Competing events cannot stand for all the controls.
    assert np.isnan([*result.auc, result.pooled().low]).tolist() == [True, False, False, False]
    assert result.pooled().n_censored == result.n_censored[1:].sum()


@pytest.mark.filterwarnings("ignore::rankroc.DegenerateDataWarning")
def test_small_centres_with_their_own_follow_up_keep_the_levels(rng):
    centre = np.arange(600) // 20
    until, lost = rng.exponential(2.5, 600), rng.exponential(2 + 4 * (centre % 2))
    outcome = rankroc.Survival(np.minimum(until, lost), until <= lost, horizon=1)
    scores = rng.normal(size=(400, 600)) + 1.19 * (until <= 1)  # An AUC of 0.8.
    result = rankroc.auc_by_group(outcome, scores, centre, intervals=True)
    pooled = result.pooled()
    assert np.mean((pooled.low < 0.8) & (pooled.high > 0.8)) > 0.92
    assert np.mean(result.heterogeneity.pvalue < 0.05) < 0.07


def test_refusals(rng):
    time, event, x, keys, _ = followed(rng)
    with pytest.raises(ValueError, match="has a list of horizons, but this takes one"):
        rankroc.auc_by_group(rankroc.Survival(time, event, horizon=[1, 2]), time, keys)
    with pytest.raises(ValueError, match=r"y_score has \d+ (NaN|missing)"):
        rankroc.auc_by_group(rankroc.Survival(time, event, horizon=1), x[0], keys)
    with pytest.raises(ValueError, match="horizon"):
        rankroc.auc_by_group(rankroc.Survival(time, 0 * event, horizon=1), time, keys)
