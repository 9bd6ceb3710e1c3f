"""Brier scores, net benefit, calibration and spread at a horizon, for a model that is right."""

from functools import partial

import numpy as np
from scipy.special import expit, logit, ndtr

import rankroc
from levels.calibration import FITS, SPREADS, off_by, population
from levels.populations import some_of
from levels.sources import Source, usable
from levels.study import Plan, Study

HORIZON = 1.0
BRIER = rankroc.BrierScore()
# For each grid: the median risk, the spread of the log odds, how many events are seen on average,
# the chance of being censored by the horizon, and how much earlier the events of high risks come.
CHOICES = {
    1: ((0.05, 0.2, 0.5), (0.7, 1.4), (20, 20, 60), (0.3, 0.75), (0.0, 0.7)),
    2: ((0.03, 0.1, 0.35, 0.6), (0.5, 1.0, 1.8), (20, 25, 90), (0.2, 0.6, 0.75), (-0.4, 0.9)),
}


def followed(centre, spread, events, lost, link):
    """A fifth of the controls have a competing event by the horizon. Censoring is exponential."""
    rate = -np.log1p(-lost)
    n = round(events / (lost / rate) / population(centre, spread).mean())

    def draw(count, rng):
        score, noise, other = rng.normal(size=(3, count, n))
        risks = expit(logit(centre) + spread * score)
        case = rng.random((count, n)) < risks
        early = ndtr(np.sqrt(1 - link**2) * noise - link * score)
        ends = np.where(case, early, rng.uniform(0, 5, case.shape))
        losses = rng.exponential(1 / rate, case.shape)
        time, event = np.minimum(ends, losses), np.where(ends <= losses, 3 - 2 * case, 0)
        kept = np.minimum((event == 1).sum(axis=1), (time > HORIZON).sum(axis=1)) >= 2
        return kept, case, risks, time, event, other

    def generator(positives, negatives, count, rng):
        case, risks, time, event, other = usable(partial(draw, rng=rng), count)
        return case, risks, {"time": time, "event": event, "other": other}

    return Source(generator, (events, n - events))


def of_calibration(truth, y, risks, _):
    edge, halves = np.median(truth), truth.reshape(2, -1).mean(axis=1)
    result = rankroc.calibration(y, risks, bin_edges=[edge])
    drawn = result.smooth.predicted  # The band exists only among the risks of known outcomes.
    places = np.fmin(np.fmax(np.quantile(truth, [0.1, 0.5, 0.9]), drawn[1]), drawn[-2])
    curve, band = result.curve, result.smooth.at(places)
    return (
        {
            key: off_by(getattr(result, key), true) | {"pvalue": getattr(result, test).pvalue}
            for key, (test, true) in FITS.items()
        }
        | {
            "spiegelhalter": {"pvalue": result.spiegelhalter.pvalue},
            "ratio": off_by(result.observed_over_expected_interval, 1),
            "brier": off_by(result.brier_interval, np.mean(truth * (1 - truth))),
        }
        | points("bin", curve.low, curve.high, halves)
        | points("band", band.low, band.high, band.predicted)
    )


def points(name, low, high, true):
    low, high = (x - true if len(x) == len(true) else true * np.nan for x in (low, high))
    return {f"{name} {k}": {"low": low[k], "high": high[k]} for k in range(len(true))}


def of_decisions(truth, y, risks, other):
    cuts = np.quantile(truth, [0.2, 0.5, 0.9])
    benefit = ((truth >= cuts[:, None]) * (truth - cuts[:, None])).mean(axis=1) / (1 - cuts)
    avoided = (benefit - (truth.mean() - cuts) / (1 - cuts)) * (1 - cuts) / cuts
    curve = rankroc.decision_curve(y, risks, thresholds=cuts)
    return points("benefit", curve.low, curve.high, benefit) | points(
        "avoided", curve.avoided_low, curve.avoided_high, avoided
    )


def of_differences(truth, y, risks, other):
    """Two models that err as much, in opposite directions for each subject."""
    a, b = (expit(logit(risks) + sign * 0.6 * other) for sign in (1, -1))
    statistics = {"brier": BRIER, "benefit": rankroc.NetBenefit(float(np.median(truth)))}
    each = {k: rankroc.auc_difference(y, a, b, statistic=s) for k, s in statistics.items()}
    return {key: off_by(one, 0) | {"pvalue": one.pvalue} for key, one in each.items()}


def of_spread(truth, y, risks, _):
    result, gaps = rankroc.risk_spread(y, risks, intervals=True), truth - truth.mean()
    ranks = (2 * np.arange(len(truth)) + 1) / len(truth) - 1
    true = np.mean([gaps * ranks, abs(gaps) / 2, gaps**2], axis=1)
    true /= truth.mean() * (1 - truth.mean())
    return {
        key: off_by(getattr(result, f"{key}_interval"), value)
        for key, value in zip(SPREADS, true, strict=True)
    }


def plan(analyse, rng, centre, spread, *follow_up):
    truth = population(centre, spread)

    def weighted(_, risks, time, event, other):
        return analyse(truth, rankroc.Survival(time, event, horizon=HORIZON), risks, other)

    def without_the_censored(case, risks, time, event, other):
        known = (event > 0) | (time > HORIZON)
        return analyse(truth, case[known], risks[known], other[known])

    source = followed(centre, spread, *follow_up)
    return Plan(source, [weighted, without_the_censored], 0, vectorized=False)


def settings(grid):
    return sorted(set(some_of(grid, 30, *CHOICES[grid.seed])))


HARDEST = [((0.2, 1.4, 20, 0.75, 0.7), 300)]
STUDIES = [
    Study(f"Censoring: {name}", "Without the censored", settings, partial(plan, analyse), 500, hard)
    for name, analyse, hard in (
        ("calibration", of_calibration, HARDEST),
        ("decision curve", of_decisions, []),
        ("differences of Brier score and net benefit", of_differences, []),
        ("spread of risks", of_spread, []),
    )
]
