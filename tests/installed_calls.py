"""Calls that reach every kernel with numpy and scipy alone, and their results as plain numbers."""

import dataclasses
import hashlib

import numpy as np

import rankroc as r
from operations import COLUMNS, OPERATIONS, with_scores
from rankroc import metrics, studies

DRAWN = {"n_resamples": 70, "rng": 0}  # Whole groups of lanes, and a part of one.
UNO = r.Concordance("uno")
MARKERS = studies.Binormal((0.8, 0.7), 1.3, 0.4)
MODELS = {
    "binormal": MARKERS,
    "exponential": studies.Exponential((0.8, 0.7), 0.4),
    "ratings": studies.Ratings(MARKERS, cuts=(0, 0.5, 1)),
    "clustered": studies.Clustered(MARKERS, 4, 0.3),
    "random prevalence": studies.RandomPrevalence(MARKERS),
}


def portable_data(n):
    """Only uniform draws and exact arithmetic make these, so every platform has the same bits."""
    rng = np.random.default_rng(0)
    y = rng.random(n) < 0.4
    d = with_scores(y, rng.random((COLUMNS, n)) * 3 + rng.random((COLUMNS, n)) - 2 + y, rng)
    d.batch = rng.random((37, n)) * 3 + y
    d.counts = 1 + np.arange(n) % 3
    d.censored = r.Survival(d.time, y, horizon=5)
    return d


def _bootstrap(d, outcome, scores, **options):
    return r.auc_interval(outcome, scores, method="bootstrap", **DRAWN, **options, **d.options)


def _risks(d):
    return d.batch / 5 + 0.1


def _simulated(d):
    analyses = {"auc": r.auc, "interval": r.auc_interval}
    model = studies.Binormal(0.8)
    return studies.simulate(model, analyses, n_positives=20, n_studies=300, rng=0, **d.options)


def _merged(d):
    stream = r.Accumulator(weight_type="frequency", **d.options)
    for rows in np.array_split(np.arange(len(d.y)), 7):
        stream.update(d.y[rows], d.a[rows].round(1), sample_weight=d.counts[rows])
    return stream.roc().interval()


CALLS = (
    OPERATIONS
    | {
        "metrics.metric_at_thresholds": lambda d: metrics.metric_at_thresholds(
            d.y[:200], d.a[:200], lambda y, called: np.mean(y == called)
        ),  # That of OPERATIONS needs scikit-learn.
        "batch": lambda d: r.auc(d.y, d.batch, **d.options),
        "batch, tied": lambda d: r.auc_interval(d.y, d.batch.round(), **d.options),
        "batch, float32": lambda d: r.auc_interval(d.y, d.batch.astype("f4"), **d.options),
        "batch, integers": lambda d: r.auc(d.y, (d.batch * 99).astype("i2"), **d.options),
        "batch, paired": lambda d: r.auc_difference(d.y, d.batch[1:], d.batch[:-1], **d.options),
        "batch, calibration": lambda d: r.calibration(d.y, _risks(d)[:9], **d.options),
        "batch, bootstrap": lambda d: _bootstrap(d, d.y, d.batch[:3]),
        "lists": lambda d: r.auc(d.y.tolist(), d.a.tolist()),
        "lowlevel.auc": lambda d: r.lowlevel.auc(d.y.ctypes.data, d.a.ctypes.data, len(d.y)),
        "auc_by_group, list of text": lambda d: r.auc_by_group(
            d.y, d.a, d.names.tolist(), **d.options
        ),
        "smooth calibration": lambda d: r.calibration(d.y, d.p, smooth=True).smooth.at([0.3, 0.5]),
        "Harrell's C, groups": lambda d: r.concordance(
            r.Survival(d.time, d.y), d.a, groups=d.classes
        ),
        "Uno's C, clusters": lambda d: r.auc_interval(
            d.censored, d.a, statistic=UNO, cluster=d.groups
        ),
        "Uno's C, paired": lambda d: r.auc_difference(d.censored, d.a, d.b, statistic=UNO),
        "Uno's C, compare_all": lambda d: r.compare_all(
            {"a": d.a, "b": d.b}, y_true=d.censored, statistic=UNO
        ),
        "bootstrap, precision": lambda d: _bootstrap(d, d.y, d.a, statistic=r.AveragePrecision()),
        "bootstrap, Brier score": lambda d: _bootstrap(d, d.y, d.p, statistic=r.BrierScore()),
        "bootstrap, frequencies": lambda d: _bootstrap(
            d, d.y, d.a, sample_weight=d.counts, weight_type="frequency"
        ),
        "bootstrap, large frequencies": lambda d: _bootstrap(
            d, d.y, d.a, sample_weight=d.counts * 1000, weight_type="frequency"
        ),
        "top_k, weighted": lambda d: r.rank_features(
            d.y, d.table, sample_weight=d.weights, weight_type="sampling", top_k=1, **DRAWN
        ),
        "fit_logistic, 12 columns": lambda d: studies.fit_logistic(d.y, d.batch[:12].T % 1.3),
        "simulate, 300 studies": _simulated,
        "Accumulator, 7 parts": _merged,
    }
)


def numbers(value):
    """Every public number in a result, as one vector."""
    if isinstance(value, r.Table):
        value = value.to_dict()
    elif isinstance(value, r.Roc):
        value = value.auc, value.fpr, value.tpr, value.thresholds
    elif dataclasses.is_dataclass(value):
        value = [getattr(value, f.name) for f in dataclasses.fields(value) if f.name[0] != "_"]
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list | tuple):
        return np.concatenate([[], *map(numbers, value)])
    array = np.asarray(value)
    return array.astype(float).ravel() if array.dtype.kind in "biuf" else np.empty(0)


def summary(values):
    """A sum in which every number, its sign and its place count, and large ones drown none."""
    bounded = np.arctan(np.nan_to_num(values, nan=7, posinf=1e9, neginf=-1e9))
    return float((2 + bounded) @ (1 + np.arange(len(values)) % 7))


def digest(model, workers):
    labels, scores = model.sample(40, 60, 50, rng=0, workers=workers)
    return hashlib.sha256(labels.tobytes() + scores.tobytes()).hexdigest()[:16]
