"""Harrell's, Uno's and Wolbers' C, and the generalised AUC of grades."""

from functools import cache, partial
from typing import NamedTuple

import numpy as np

import rankroc
from levels.populations import some_of
from levels.sources import Source
from levels.study import Plan, Study, limits

# For each grid: the markers' correlations with the true risk, the risk's log hazard ratio,
# the expected events, and the shares censored.
SIGNALS = {1: [0, 0.5, 0.9, 0.99], 2: [0, 0.3, 0.7, 0.95]}
EFFECTS = {1: [0.7, 2, 6], 2: [0.4, 1.3, 3, 9]}
EVENTS = {1: [20, 20, 40, 100], 2: [20, 20, 28, 70]}
CENSORED = {1: [0, 0.3, 0.7], 2: [0.1, 0.5, 0.7]}
# How many distinct times or scores there are at most, or 0 for no ties.
TIES = {1: [0, 0, 5], 2: [0, 0, 3, 8]}
# Shares of the grades.
GRADES = {1: [(1, 1, 1), (8, 1, 1), (1, 6, 1)], 2: [(1, 2, 2, 1), (1, 1, 12), (10, 4, 2, 1, 1)]}
# None, the rows in a cluster, or the spread of log sampling weights.
DESIGNS = {
    1: [("cluster", 3), ("weights", 0.5), ("weights", 1)],
    2: [("cluster", 5), ("weights", 0.7)],
}
CORRELATIONS = {1: [0.3, 0.95], 2: [0.1, 0.7, 0.99]}
EVERYONE = 400_000


class Cohort(NamedTuple):
    """Hazards are proportional to exp(effect * risk). `kind` is a method, "wolbers" or grades."""

    kind: str | tuple
    effect: float
    censored: float
    times: int
    ratings: int

    def draw(self, rng, shape, signals, correlation, cluster=1):
        """Return each row's time and event code, and each marker's scores."""

        def normal():
            shared = rng.normal(size=shape)[..., np.arange(shape[-1]) // cluster]
            return shared if cluster == 1 else 0.6**0.5 * rng.normal(size=shape) + 0.4**0.5 * shared

        risk, common = normal(), normal()
        scores = []
        for signal in signals:
            noise = correlation**0.5 * common + (1 - correlation) ** 0.5 * normal()
            x = signal * risk + (1 - signal**2) ** 0.5 * noise
            scores.append(
                np.digitize(x, np.linspace(-1, 1, self.ratings - 1)) if self.ratings else x
            )
        # Times are quantiles of the time to the event, so that all settings have one scale.
        onset = np.interp(self._log_onset(rng, risk), self._quantiles(), np.linspace(0, 1, 1001))
        if isinstance(self.kind, tuple):
            return (
                np.digitize(onset, np.cumsum(self.kind)[:-1] / sum(self.kind)),
                onset > -1,
                scores,
            )
        rival = 2 * rng.random(shape) if self.kind == "wolbers" else np.inf
        end = self.longest() * rng.random(shape)
        if self.times:
            steps = self.times / min(1, self.longest())
            onset, rival, end = (np.ceil(steps * t) / steps for t in (onset, rival, end))
        time = np.minimum(np.minimum(onset, rival), end)
        return time, np.select([onset == time, rival == time], [1, 3]), scores

    def longest(self):
        """The end of uniform censoring."""
        return 2 * (1 - self.censored) if self.censored > 0.5 else 0.5 / max(self.censored, 1e-9)

    def outcome(self, time, event):
        if isinstance(self.kind, tuple):
            return -time
        horizon = min(0.7 * min(1, self.longest()), time.max())
        return rankroc.Survival(time, event, horizon=None if self.kind == "harrell" else horizon)

    def statistic(self):
        return rankroc.Concordance("uno" if self.kind in ("uno", "wolbers") else "harrell")

    def _log_onset(self, rng, risk):
        return -rng.gumbel(size=risk.shape) - self.effect * risk

    @cache  # noqa: B019
    def _quantiles(self):
        rng = np.random.default_rng(0)
        return np.quantile(self._log_onset(rng, rng.normal(size=50_000)), np.linspace(0, 1, 1001))

    @cache  # noqa: B019
    def truth(self, signal):
        """The true C, and the share of rows that are events. Grades count all but the commonest."""
        time, event, (x,) = self.draw(np.random.default_rng(0), (EVERYONE,), [signal], 0)
        pairs = rankroc.pair_counts(self.outcome(time, event), x, method=self.statistic().method)
        graded = isinstance(self.kind, tuple)
        share = 1 - max(self.kind) / sum(self.kind) if graded else pairs.n_positives / EVERYONE
        return pairs.estimate if signal else 0.5, share


def plan(rng, cohort, signals, events, correlation, design):
    """`simulate` carries the times and the event codes as if they were scores."""
    (kind, amount), statistic = design or (None, 1), cohort.statistic()
    truths = [cohort.truth(signal)[0] for signal in signals]
    truth = truths[0] - sum(truths[1:])
    rows = round(events / cohort.truth(signals[0])[1])

    def generator(m, n, studies, rng):
        size = amount if kind == "cluster" else 1
        time, event, scores = cohort.draw(rng, (studies, rows), signals, correlation, size)
        keys = {"cluster": np.arange(rows) // size} if kind == "cluster" else {}
        if kind == "weights":
            keys = {
                "sample_weight": rng.lognormal(0, amount, time.shape),
                "weight_type": "sampling",
            }
        return event == 1, time, event, *scores, keys

    def analyse(method, _, time, event, *scores, **keys):
        y, options = cohort.outcome(time, event), {"statistic": statistic, "method": method, **keys}
        if len(scores) == 2:
            result = rankroc.auc_difference(y, *scores, **options)
            return limits(result, None if truth else result.pvalue)
        test = rankroc.auc_test(y, *scores, null=truth, **options)
        return limits(rankroc.auc_interval(y, *scores, **options), test.pvalue)

    analyses = [partial(analyse, method) for method in (None, "delong")]
    return Plan(Source(generator, (events, max(1, rows - events))), analyses, truth, False)


def settings(markers, graded, designed, grid):
    own = grid.seed
    kinds = GRADES[own] if graded else ["harrell", "uno", "wolbers"]
    choices = kinds, EFFECTS[own], CENSORED[own], TIES[own], TIES[own]
    signals = [(a,) for a in SIGNALS[own]]
    if markers == 2:
        signals = [(a, b) for a in SIGNALS[own] for b in (a, a, a / 2)]
    others = signals, EVENTS[own], CORRELATIONS[own], DESIGNS[own] if designed else [None]
    count = 24 if graded or designed else 60
    return [(Cohort(*one[:5]), *one[5:]) for one in some_of(grid, count, *choices, *others)]


STUDIES = [
    Study(
        f"{name}{': difference' * (markers - 1)}",
        "Wald",
        partial(settings, markers, *which),
        plan,
        1000,
    )
    for name, which in (
        ("Concordance", (False, False)),
        ("Concordance of grades", (True, False)),
        ("Concordance with clusters or weights", (False, True)),
    )
    for markers in (1, 2)
]
STUDIES[0] = STUDIES[0]._replace(
    hardest=[((Cohort("uno", 6, 0.7, 0, 0), (0.99,), 20, 0.3, None), 1000)]
)
