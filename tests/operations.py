"""Every public analysis as a call on one set of data. The guarantees and bench/ go through them."""

from types import SimpleNamespace

import numpy as np
from scipy import sparse

import rankroc as r
from rankroc import boosting, metrics

COLUMNS = 4


def make_data(n, rng):
    y = rng.random(n) < 0.4
    y[:4] = True, False, True, False
    return with_scores(y, rng.standard_normal((COLUMNS, n)) + y, rng)


def with_scores(y, x, rng):
    """`x` has a row for each marker. The other arguments are made to fit."""
    n = len(y)
    p = np.abs(x[0].astype(float))
    data = SimpleNamespace(
        y=y,
        a=x[0],
        b=x[1],
        table=x.T,
        p=(0.1 + p) / (1.2 + p),
        sparse=sparse.csr_array(np.where(np.arange(n)[:, None] % 10, 0, x.T)),
        weights=rng.random(n),
        groups=rng.integers(1 + n // 50, size=n),
        classes=np.arange(n) % COLUMNS,
        ids=rng.permutation(n),
        resamples=20,
        options={},
    )
    # The positives have the event early, and most of the negatives are followed for long.
    data.time = np.where(y, 2, 14) * (1 - data.weights)
    data.names = np.array([f"u{k}" for k in range(1 + n // 50)])[data.groups]
    return data


def _curve(d, scores="a", **keys):
    return r.roc(d.y, getattr(d, scores), **keys, **d.options)


def _pair(d, **keys):
    return _curve(d, **keys), _curve(d, "b", **keys)


def _drawn(d):
    return {"n_resamples": d.resamples, "rng": 0}


def _interval(d, method, **options):
    return r.auc_interval(d.y, d.a, method=method, **_drawn(d), **options, **d.options)


def _of(d, statistic, **keys):
    return r.auc_interval(d.y, d.a, statistic=statistic, **keys, **d.options)


def _gap(d, statistic, **keys):
    return r.auc_difference(d.y, d.a, d.b, statistic=statistic, **keys, **d.options)


def _readers(d, first=0):
    """Two readers under two treatments, without the readings before `first`."""
    n = len(d.y)
    reading, case = np.divmod(np.arange(first, COLUMNS * n), n)
    keys = {"reader": reading // 2, "treatment": reading % 2, "case": case}
    truth, ratings = np.tile(d.y, COLUMNS), np.asarray(d.table).T.ravel()
    return r.multireader(truth[first:], ratings[first:], **keys)


def _outcome(d, horizon):
    return r.Survival(d.time, d.y, horizon=horizon)


def _followed(d, horizon, **options):
    return r.auc_interval(_outcome(d, horizon), d.p, **options, **d.options)


def _simulated(d, model):
    return r.studies.simulate(model, r.auc_interval, n_positives=len(d.y) // 2, n_studies=1, rng=0)


def _accumulated(d):
    stream = r.Accumulator(workers=d.options.get("workers"))
    stream.update(d.y, d.a)
    return stream


ONE_PASS = {
    "auc": lambda d: r.auc(d.y, d.a, **d.options),
    "auc, weighted": lambda d: r.auc(d.y, d.a, sample_weight=d.weights, **d.options),
    "auc, 4 columns": lambda d: r.auc(d.y, d.table, axis=0, **d.options),
    "partial_auc": lambda d: r.partial_auc(d.y, d.a, fpr=(0, 0.2), **d.options),
    "average_precision": lambda d: r.average_precision(d.y, d.a, **d.options),
    "concordance": lambda d: r.concordance(d.y, d.a, groups=d.classes, **d.options),
    "pair_counts": lambda d: r.pair_counts(d.y, d.a, **d.options),
    "auc_interval": lambda d: r.auc_interval(d.y, d.a, **d.options),
    "auc_interval, bamber": lambda d: r.auc_interval(d.y, d.a, method="bamber", **d.options),
    "auc_interval, clusters": lambda d: r.auc_interval(d.y, d.a, cluster=d.groups, **d.options),
    "auc_interval, strata": lambda d: r.auc_interval(d.y, d.a, strata=d.classes, **d.options),
    "auc_interval, folds": lambda d: r.auc_interval(d.y, d.a, folds=d.classes, **d.options),
    "auc_interval, sampling weights": lambda d: r.auc_interval(
        d.y, d.a, sample_weight=d.weights, weight_type="sampling", **d.options
    ),
    "auc_interval, F1": lambda d: _of(d, r.AtThreshold(0.5, "f1")),
    "auc_difference": lambda d: r.auc_difference(d.y, d.a, d.b, **d.options),
    "auc_difference, unpaired": lambda d: r.auc_difference(
        d.y, d.a, d.b, y_true_b=d.y, **d.options
    ),
    "auc_difference, F1": lambda d: _gap(d, r.AtThreshold((0.5, 0.4), "f1")),
    "auc_difference, clusters": lambda d: r.auc_difference(
        d.y, d.a, d.b, cluster=d.groups, **d.options
    ),
    "auc, horizons": lambda d: r.auc(_outcome(d, [2, 5]), d.a, **d.options),
    "auc_difference, horizons": lambda d: r.auc_difference(
        _outcome(d, [2, 5]), d.a, d.b, **d.options
    ),
    "auc_interval, horizon and clusters": lambda d: r.auc_interval(
        _outcome(d, 5), d.a, cluster=d.groups, **d.options
    ),
    "auc_interval, horizon and Brier score": lambda d: _followed(d, 5, statistic=r.BrierScore()),
    "concordance, Harrell": lambda d: r.concordance(_outcome(d, None), d.a, **d.options),
    "concordance, grades": lambda d: r.concordance(d.classes, d.a, **d.options),
    "auc_interval, Uno's C": lambda d: _followed(d, 5, statistic=r.Concordance("uno")),
    "auc_difference, Harrell's C": lambda d: r.auc_difference(
        _outcome(d, None), d.a, d.b, statistic=r.Concordance(), **d.options
    ),
    "roc, horizon": lambda d: r.roc(_outcome(d, 5), d.a, **d.options).interval(),
    "auc_test": lambda d: r.auc_test(d.y, d.a, **d.options),
    "delong_test": lambda d: r.delong_test(d.y, d.a, d.b, **d.options),
    "auc_by_group": lambda d: r.auc_by_group(d.y, d.a, d.groups, **d.options),
    "auc_by_group, pooled": lambda d: r.auc_by_group(
        d.y, d.a, {"user": d.groups, "site": d.classes}, intervals=True, **d.options
    ).pooled(),
    "auc_by_group, text": lambda d: r.auc_by_group(d.y, d.a, d.names, **d.options),
    "auc_by_group, clusters": lambda d: r.auc_by_group(
        d.y, d.a, d.classes, intervals=True, cluster=d.groups, **d.options
    ),
    "auc_by_group, horizon": lambda d: r.auc_by_group(
        _outcome(d, 5), d.a, d.classes, intervals=True, **d.options
    ),
    "multilabel_auc, 2 columns": lambda d: r.multilabel_auc(
        {"a": d.y, "b": d.y}, {"a": d.a, "b": d.b}, **d.options
    ),
    "multiclass_auc, 4 columns": lambda d: r.multiclass_auc(d.classes, d.table, **d.options),
    "Accumulator, auc": lambda d: _accumulated(d).auc(),
    "Accumulator, roc": lambda d: _accumulated(d).roc(),
    "roc": _curve,
    "roc, components": lambda d: _curve(d).components,
    "roc, best": lambda d: _curve(d).best(),
    "roc, best f1": lambda d: _curve(d).best("f1"),
    "roc, table": lambda d: _curve(d).table(0.5),
    "roc, at": lambda d: _curve(d).at(specificity=0.9),
    "roc, clusters": lambda d: _curve(d, cluster=d.groups).interval(),
    "smooth, binormal": lambda d: _curve(d).smooth("binormal"),
    "smooth, binormal-ml": lambda d: _curve(d).smooth("binormal-ml"),
    "smooth, density": lambda d: _curve(d).smooth("density"),
    "compare": lambda d: r.compare(*_pair(d), paired=True),
    "compare, ids": lambda d: r.compare(*_pair(d, ids=d.ids)),
    "compare, hanley-mcneil": lambda d: r.compare(*_pair(d), paired=True, method="hanley-mcneil"),
    "compare_all": lambda d: r.compare_all({"a": d.a, "b": d.b}, y_true=d.y, **d.options),
    "multireader, 4 columns": _readers,
    "multireader, one missing": lambda d: _readers(d, first=1),
    "size for a width, from a pilot": lambda d: r.sample_size(_curve(d), width=0.3),
    "power, from a pilot": lambda d: r.power(_curve(d), n_positives=500, n_negatives=500),
    "calibration": lambda d: r.calibration(d.y, d.p, **d.options),
    "decision_curve": lambda d: r.decision_curve(d.y, d.p, **d.options),
    "decision_curve, clusters": lambda d: r.decision_curve(
        d.y, d.p, thresholds=[0.2, 0.5], cluster=d.groups, **d.options
    ),
    "auc_interval, Brier score": lambda d: r.auc_interval(
        d.y, d.p, statistic=r.BrierScore(), **d.options
    ),
    "calibration, horizon": lambda d: r.calibration(_outcome(d, 5), d.p, **d.options),
    "decision_curve, horizon": lambda d: r.decision_curve(_outcome(d, 5), d.p, **d.options),
    "calibration, clusters": lambda d: r.calibration(d.y, d.p, cluster=d.groups, **d.options),
    "risk_spread, intervals": lambda d: r.risk_spread(d.y, d.p, intervals=True, **d.options),
    "risk_spread": lambda d: r.risk_spread(d.y, d.p, **d.options),
    "rank_features, 4 columns": lambda d: r.rank_features(d.classes, d.table, **d.options),
    "rank_features, sparse": lambda d: r.rank_features(d.y, d.sparse, **d.options),
    "rank_features, reference": lambda d: r.rank_features(
        d.classes, d.table, reference=0, scale="log2", **d.options
    ),
    "rank_features, horizon": lambda d: r.rank_features(_outcome(d, 5), d.table, **d.options),
    "rank_features, clusters": lambda d: r.rank_features(
        d.y, d.table, cluster=d.groups, **d.options
    ),
    "fit_logistic, 4 columns": lambda d: r.studies.fit_logistic(d.y, d.table).predict(d.table),
    "Pilot, sample": lambda d: r.studies.Pilot(d.y, d.a).sample(len(d.y), 1, 1, rng=0),
    "simulate": lambda d: _simulated(d, r.studies.Binormal(0.8)),
    "simulate, ratings in clusters": lambda d: _simulated(
        d, r.studies.Clustered(r.studies.Ratings(r.studies.Exponential(0.8), 5), 1, 0.3)
    ),
    "band": lambda d: _curve(d).band(True),
    "metrics.roc_auc_score": lambda d: metrics.roc_auc_score(d.y, d.a),
    "metrics.average_precision_score": lambda d: metrics.average_precision_score(d.y, d.a),
    "metrics.roc_curve": lambda d: metrics.roc_curve(d.y, d.a),
    "metrics.precision_recall_curve": lambda d: metrics.precision_recall_curve(d.y, d.a),
    "metrics.confusion_matrix": lambda d: metrics.confusion_matrix_at_thresholds(d.y, d.a),
    "metrics.metric_at_thresholds": lambda d: metrics.metric_at_thresholds(
        d.y, d.a, metrics.accuracy_score
    ),
    "boosting metric": lambda d: boosting.xgboost_metric()(d.y, d.a),
    "metrics.det_curve": lambda d: metrics.det_curve(d.y, d.a, drop_intermediate=True),
}
RESAMPLING = {
    "auc_interval, partial AUC": lambda d: _of(d, r.PartialAUC(fpr=(0, 0.2)), **_drawn(d)),
    "auc_interval, average precision": lambda d: _of(d, r.AveragePrecision(), **_drawn(d)),
    "auc_interval, sensitivity": lambda d: _of(d, r.SensitivityAt(0.9), **_drawn(d)),
    "auc_interval, smooth AUC": lambda d: _of(d, r.SmoothAUC(), **_drawn(d)),
    "auc_difference, average precision": lambda d: _gap(d, r.AveragePrecision(), **_drawn(d)),
    "auc_difference, sensitivity": lambda d: _gap(d, r.SensitivityAt(0.9), **_drawn(d)),
    "bootstrap": lambda d: _interval(d, "bootstrap"),
    "bootstrap, bca": lambda d: _interval(d, "bca"),
    "bootstrap, weighted": lambda d: _interval(
        d, "bootstrap", sample_weight=d.weights, weight_type="sampling"
    ),
    "bootstrap, clusters": lambda d: _curve(d, cluster=d.groups).interval(
        method="bootstrap", **_drawn(d)
    ),
    "bootstrap, smooth": lambda d: _interval(d, "bootstrap", statistic=r.SmoothAUC()),
    "bootstrap, horizon": lambda d: _followed(d, 5, method="bootstrap", **_drawn(d)),
    "bootstrap, Uno's C": lambda d: _followed(
        d, 5, statistic=r.Concordance("uno"), method="bootstrap", **_drawn(d)
    ),
    "band, bootstrap": lambda d: _curve(d).band(True, method="bootstrap", **_drawn(d)),
    "best_interval": lambda d: _curve(d).best_interval(**_drawn(d)),
    "compare, bootstrap": lambda d: r.compare(
        *_pair(d), paired=True, method="bootstrap", **_drawn(d)
    ),
    "compare_all, bootstrap": lambda d: r.compare_all(
        {"a": d.a, "b": d.b}, y_true=d.y, method="bootstrap", **_drawn(d), **d.options
    ),
    "venkatraman": lambda d: r.compare(*_pair(d), paired=True, method="venkatraman", **_drawn(d)),
    "venkatraman, unpaired": lambda d: r.compare(
        *_pair(d), paired=False, method="venkatraman", **_drawn(d)
    ),
    "crossings": lambda d: r.crossings(*_pair(d), paired=True, **_drawn(d)),
    "top_k, 4 columns": lambda d: r.rank_features(d.y, d.table, top_k=1, **_drawn(d), **d.options),
    "max-t, 4 columns": lambda d: r.rank_features(
        d.y, d.table, adjust="max-t", **_drawn(d), **d.options
    ),
    "wu_lee": lambda d: r.studies.wu_lee(1, d.resamples, 0),
}
OPERATIONS = ONE_PASS | RESAMPLING
