"""Reading a censored outcome."""

import datetime
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest

import rankroc as r

TIME, EVENT = [5, 2, 3, 5, 5, 9], [0, 1, 0, 3, 1, 0]
DAYS = [datetime.timedelta(t) for t in TIME]


@pytest.mark.parametrize("wrap", [list, np.array, pd.Series, pl.Series])
@pytest.mark.parametrize(
    ("time", "horizon"),
    [
        (TIME, [4.5, 5, 1e30]),
        ([t / 10 for t in TIME], [0.45, 0.5, 10**30]),
        ([2**62 + t for t in TIME], [2**62 + 4, 2**62 + 5, 2**70]),
        (DAYS, [pd.Timedelta(days=5) - pd.Timedelta(1), np.timedelta64(120, "h"), DAYS[-1]]),
    ],
)
def test_every_container_and_type_gives_one_timeline(wrap, time, horizon):
    outcome = r.Survival(wrap(time), wrap(EVENT), horizon=horizon)
    for one in (outcome, pickle.loads(pickle.dumps(outcome))):
        assert one._timeline.order.tolist() == [1, 2, 3, 4, 0, 5]
        assert one._timeline.status_of_row.tolist() == [0, 1, 0, 2, 1, 0]
        assert (one._reaches, one.horizon) == ((2, 3, 4), tuple(horizon))


def test_a_horizon_is_rounded_to_the_type_of_the_times():
    assert r.Survival(np.float32([0.1, 0.2]), [True, False], horizon=0.1)._reaches == (1,)


def test_it_prints_its_counts():
    outcome = r.Survival(TIME, EVENT)
    assert repr(outcome) == "Survival(6 subjects: 2 events, 1 competing, 3 censored)"
    assert repr(outcome.at([2, 4.5])).endswith("3 censored; horizons 2, 4.5)")
    assert repr(r.Survival(DAYS, EVENT, horizon=DAYS[0])).endswith("; horizon 5 days)")


def test_it_cannot_be_changed():
    time = np.array(TIME)
    outcome = r.Survival(time, np.array(EVENT))
    time[0] = 0
    assert outcome.time.tolist() == TIME
    with pytest.raises(ValueError, match="WRITEABLE"):
        outcome.time.flags.writeable = True
    with pytest.raises(AttributeError, match="call its at"):
        outcome.horizon = 3


@pytest.mark.parametrize(
    ("time", "event", "horizon", "error", "message"),
    [
        ([1, -2], [0, 1], None, ValueError, "time holds -2"),
        ([1, np.inf], [0, 1], None, ValueError, "time holds inf"),
        (np.array([1, np.nan]), np.array([0, 1]), None, ValueError, "time has 1 missing value"),
        ([1, None], [0, 1], None, ValueError, "time has 1 missing value, the first in row 1"),
        ([DAYS[0], None], [0, 1], None, ValueError, "time has 1 missing"),
        (pd.to_timedelta([DAYS[0], None]), [0, 1], None, ValueError, "time has 1 missing"),
        (pd.to_datetime(["2020", "2021"]), [0, 1], None, TypeError, "the end less the start"),
        ([1, 2], [0, 0.5], None, ValueError, "event holds 0.5"),
        ([1, 2], [0, -1], None, ValueError, "event holds -1"),
        ([1, 2], [0, np.nan], None, ValueError, "event has 1 missing"),
        ([1, 2], ["dead", "alive"], None, TypeError, "pass 0 for censored"),
        ([1, 2], [0, 1, 1], None, ValueError, "time has 2 subjects but event has 3"),
        ([], [], None, ValueError, "time is empty"),
        ([[1, 2], [3, 4]], [0, 1], None, ValueError, "time has shape"),
        (pd.Series([1, 2]), pd.Series([0, 1], [1, 0]), None, ValueError, "index"),
        ([1, 2], [0, 1], 0, ValueError, "a finite time above 0"),
        ([1, 2], [0, 1], [1, np.nan], ValueError, "horizon holds nan"),
        ([1, 2], [0, 1], [], ValueError, "horizon is empty"),
        ([1, 2], [0, 1], "5y", TypeError, "pass a time"),
        ([1, 2], [0, 1], DAYS[0], TypeError, "time holds plain numbers"),
        (DAYS[:2], [0, 1], 3, TypeError, "time holds durations"),
    ],
)
def test_bad_input_is_explained(time, event, horizon, error, message):
    with pytest.raises(error, match=message):
        r.Survival(time, event, horizon=horizon)


def test_the_coding_of_r_is_never_taken_for_competing_events():
    with pytest.raises(ValueError, match=r"only 1 and 2.*event == 2"):
        r.Survival(TIME, [1, 2, 1, 2, 2, 1])
    uncensored = r.Survival(TIME, [1, 3, 1, 3, 3, 1])
    assert repr(uncensored) == "Survival(6 subjects: 3 events, 3 competing, 0 censored)"


@pytest.mark.parametrize("kind", [bool, int, float])
def test_swapped_arguments_are_refused(kind):
    with pytest.raises(ValueError, match="times come first"):
        r.Survival(np.array([0, 1, 0, 1, 1, 0], kind), [30, 41, 7, 365, 12, 90])


@pytest.mark.parametrize("function", [r.auc, r.concordance])
def test_a_structured_array_is_told_the_way(function):
    y = np.rec.fromarrays([np.equal(EVENT, 1), TIME], names="dead, days")
    with pytest.raises(TypeError, match=r"Survival\(y_true\['days'\], y_true\['dead'\]\)"):
        function(y, TIME)


def test_an_outcome_gives_the_same_bits_whatever_it_was_used_for():
    rng = np.random.default_rng(5)
    time, event, score = rng.integers(1, 40, 200), rng.integers(3, size=200), rng.random(200)
    weights = {"sample_weight": rng.random(200), "weight_type": "sampling"}
    holed = np.where(np.arange(200) % 7, score, np.nan)
    used = r.Survival(time, event)
    for horizon, statistic in [(9, r.AUC()), (25, r.Concordance("uno"))] * 2:
        for x, options in ((score, weights), (holed, {"nan_policy": "omit"}), (score, {})):
            again, fresh = (
                r.auc_interval(y, x, statistic=statistic, **options)
                for y in (used.at(horizon), r.Survival(time, event, horizon=horizon))
            )
            assert (again.estimate, again.standard_error) == (fresh.estimate, fresh.standard_error)
