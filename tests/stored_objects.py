"""Every kind of object that users store, and a plain description of what each holds and does.

Run it to add the objects that the archive of the current format lacks. No entry is ever replaced:

    python tests/stored_objects.py tests/stored/format-2.zip
"""

import dataclasses
import json
import pickle
import sys
import zipfile
from decimal import Decimal

import numpy as np
import pandas as pd

import rankroc as r
from rankroc.sklearn import AUCSelector, RulePanelClassifier

rng = np.random.default_rng(1)
Y = rng.permutation(40) < 18
A, B, C = (rng.normal(size=(3, 40)) + Y * np.array([[1.5], [0.8], [0.3]])).round(1)
P = 1 / (1 + np.exp(0.7 - A))
TABLE = np.column_stack([A, B, C])
COLUMNS = {"a": A, "b": B, "c": C}
ROWS = np.arange(40)
OUTCOME = r.Survival(1 + ROWS % 7, np.where(ROWS % 10, Y, 2), horizon=4)
DRAWS = {"n_resamples": 50, "rng": 0}


def curves():
    grades = pd.Categorical.from_codes(np.digitize(A, [0, 1]), ["lo", "mid", "hi"], ordered=True)
    index = [f"p{k}" for k in ROWS]
    return {
        "plain": r.roc(Y, A, name="a"),
        "lower": r.roc(np.where(Y, "y", "n"), -A, pos_label="y", direction="lower"),
        "float32": r.roc(Y, A.astype(np.float32)),
        "decimal": r.roc(Y, [Decimal(str(x)) for x in A]),
        "ordered": r.roc(Y, grades),
        "omitted": r.roc(
            np.where(ROWS == 3, np.nan, Y), np.where(ROWS % 9, A, np.nan), nan_policy="omit"
        ),
        "propagated": r.roc(Y, np.where(ROWS % 9, A, np.nan), nan_policy="propagate"),
        "frequency": r.roc(Y, A, sample_weight=ROWS % 3, weight_type="frequency"),
        "sampling": r.roc(Y, A, sample_weight=1 + ROWS / 20, weight_type="sampling"),
        "untyped": r.roc(Y, A, sample_weight=1 + ROWS / 20),
        "ids": r.roc(Y, A, ids=index),
        "cluster": r.roc(Y, A, cluster=ROWS // 3),
        "pandas": r.roc(pd.Series(Y, ROWS + 5), pd.Series(A, ROWS + 5)),
        "censored": r.roc(OUTCOME, A, sample_weight=ROWS % 3, weight_type="frequency"),
    }


def accumulated():
    stream = r.Accumulator()
    stream.update(Y, A.round())
    return stream


def make_objects():
    a, b = r.roc(Y, A), r.roc(Y, B)
    a.fpr, a.components  # noqa: B018  A curve keeps these once they are read.
    statistics = [
        r.AUC(),
        r.PartialAUC(fpr=(0, 0.3), standardize=True),
        r.PartialAUC(tpr=(0.8, 1)),
        r.AveragePrecision(),
        r.SensitivityAt(0.9),
        r.SpecificityAt(0.8),
        r.AtThreshold(0.5, "ppv", prevalence=0.1),
        r.SmoothAUC("density"),
        r.BrierScore(),
        r.NetBenefit(0.2, prevalence=0.1),
    ]
    many = r.compare_all(COLUMNS, y_true=Y)
    reading, case = np.divmod(np.arange(240), 40)
    ratings = np.concatenate([A, B, C, A + B, B + C, A + C])
    partly = r.roc(Y[:30], A[:30], ids=ROWS[:30]), r.roc(Y[8:], B[8:], ids=ROWS[8:])
    return {
        **{f"curve {name}": curve for name, curve in curves().items()},
        **{f"statistic {k}": statistic for k, statistic in enumerate(statistics)},
        "curve used": a,
        "components": a.components,
        "estimate": r.auc_interval(Y, A),
        "estimate bootstrap": r.auc_interval(Y, A, method="bca", **DRAWS),
        "estimate batch": r.auc_interval(Y, TABLE.T),
        "estimate dict": r.auc_interval(Y, COLUMNS),
        "estimate pandas": r.auc_interval(Y, pd.DataFrame(COLUMNS)),
        "estimate multiclass": r.multiclass_auc(ROWS % 3, TABLE),
        "test": r.auc_test(Y, A),
        "comparison": r.compare(a, b, margin=0.1),
        "comparison unpaired": r.compare(a, b, paired=False),
        "comparison partly paired": r.compare(*partly),
        "comparison venkatraman": r.compare(a, b, method="venkatraman", **DRAWS),
        "comparison batch": r.delong_test(Y, A, TABLE.T[1:]),
        "many": many,
        "many clusters": r.compare_all(COLUMNS, y_true=Y, cluster=ROWS // 3),
        "many unpaired": r.compare_all([a, b, r.roc(Y[:30], C[:30])]),
        "contrast": many.contrast([1, -0.5, -0.5]),
        "table": many.pairs,
        "points": a.at(threshold=0.5),
        "points several": a.at(specificity=[0.8, 0.9]),
        "diagnostic table": a.table(0.5, prevalence=0.1, beta=2),
        "best": a.best_interval(**DRAWS),
        "band": a.band(True, **DRAWS),
        "crossings": r.crossings(a, b, **DRAWS),
        **{f"smooth {name}": a.smooth(name) for name in ("binormal", "binormal-ml", "density")},
        "groups": r.auc_by_group(Y, A, np.where(ROWS % 2, "odd", "even")),
        "heterogeneity": r.auc_by_group(Y, A, ROWS % 3, intervals=True).heterogeneity,
        "accumulator": accumulated(),
        "readers": r.multireader(
            np.tile(Y, 6), ratings, reader=reading % 3, treatment=reading // 3, case=case
        ),
        "calibration": r.calibration(Y, P),
        "calibration batch": r.calibration(Y, {"p": P, "q": P**2}),
        "decision curve": r.decision_curve(
            Y, {"p": P, "q": P**2}, thresholds=[0.2, 0.5], harm=0.01
        ),
        "spread": r.risk_spread(Y, P),
        "ranking": r.rank_features(Y, COLUMNS, top_k=1, **DRAWS),
        "ranking classes": r.rank_features(ROWS % 3, TABLE),
        "ranking reference": r.rank_features(
            ROWS % 3, np.maximum(TABLE, 0), reference=0, scale="log1p", adjust="max-t", **DRAWS
        ),
        "ranking pandas": r.rank_features(ROWS % 3, pd.DataFrame(COLUMNS), scale="log2"),
        "width plan": r.sample_size(sensitivity=0.9, width=0.1, prevalence=0.2),
        "sample size": r.sample_size(0.7, method="obuchowski"),
        "logistic": r.studies.fit_logistic(Y, TABLE),
        "binormal": r.studies.Binormal((0.8, 0.7), 2, [[1, 0.5], [0.5, 1]]),
        "exponential": r.studies.Exponential(0.8),
        "ratings": r.studies.Ratings(r.studies.Binormal(0.8), 5),
        "clustered": r.studies.Clustered(r.studies.Binormal(0.8), (2, 3), 0.3),
        "pilot": r.studies.RandomPrevalence(r.studies.Pilot(Y, COLUMNS, sample_weight=1 + ROWS)),
        "simulation": r.studies.simulate(
            r.studies.Binormal(0.8), r.auc_interval, n_positives=[5, 9], n_studies=20, rng=0
        ),
        "estimate folds": r.auc_interval(Y, A, folds=ROWS % 2),
        "many strata": r.compare_all(COLUMNS, y_true=Y, strata=ROWS % 2),
        "concordance": r.Concordance("uno"),
        "pair_counts": r.pair_counts(ROWS % 3, ROWS % 7),
        "survival": r.Survival(1 + ROWS % 7, Y, horizon=4),
        "estimate censored": r.auc_interval(OUTCOME.at([3, 5]), COLUMNS),
        "estimate concordance": r.auc_interval(OUTCOME, A, statistic=r.Concordance("uno")),
        "comparison censored": r.auc_difference(OUTCOME, A, B),
        "wu lee": r.studies.wu_lee(1, 3, 0),
        "selector": AUCSelector(2, statistic=r.SensitivityAt(0.9)).fit(TABLE, Y),
        "panel": RulePanelClassifier().fit(TABLE, Y),
    }


def uses(stored):
    """What can be done with an object, by methods whose numbers are fixed."""
    if isinstance(stored, r.Statistic):
        scores = P if getattr(stored, "needs_probabilities", False) else A
        result = r.auc_interval(Y, scores, statistic=stored, method="bca", **DRAWS)
        return [stored.name, result.estimate]
    if isinstance(stored, r.studies.Model):
        return [stored.true_value(), *stored.sample(3, 4, 2, rng=0)]
    if isinstance(stored, r.MultipleComparison):
        contrast = stored.contrast([1, 1, -2])
        return [contrast.estimate, contrast.standard_error, contrast.statistic]
    if isinstance(stored, r.Survival):
        return [stored.time, stored.event, stored.horizon]
    if isinstance(stored, AUCSelector):
        return [stored.transform(TABLE[:3])]
    if isinstance(stored, RulePanelClassifier):
        return [stored.decision_function(TABLE), stored.describe()]
    if isinstance(stored, r.Accumulator):
        return [stored.auc(), stored.roc().thresholds]
    if not isinstance(stored, r.Roc):
        return []
    shown = [stored.fpr, stored.tpr, stored.components, stored.best().sensitivity]
    if stored.auc != stored.auc:
        return shown
    shown.append(stored.at(threshold=stored.thresholds[2]).tp)
    try:
        interval = stored.interval(method="delong")
    except ValueError:  # Its weights have no type.
        return shown
    return [*shown, interval.low, interval.high, r.compare(stored, stored, method="delong").pairing]


def describe(value):
    """The public content of a value, as JSON."""
    if isinstance(value, r.Table):
        return describe(value.to_dict())
    if dataclasses.is_dataclass(value) or hasattr(value, "get_params"):
        names = (
            [f.name for f in dataclasses.fields(value)]
            if dataclasses.is_dataclass(value)
            else vars(value)
        )
        return describe({name: getattr(value, name) for name in names if name[0] != "_"})
    if isinstance(value, dict | pd.Series):
        return {str(key): describe(item) for key, item in value.items()}
    if isinstance(value, np.ndarray | np.generic):
        return describe(value.tolist())
    if isinstance(value, list | tuple):
        return [describe(item) for item in value]
    return value if isinstance(value, bool | int | float | str | None) else repr(value)


def differences(actual, expected, relative, absolute=0, place=""):
    """Say where a description departs from a stored one. It may have more fields."""
    if isinstance(expected, dict) and isinstance(actual, dict):
        parts = [(key, actual.get(key, "absent"), item) for key, item in expected.items()]
    elif isinstance(expected, list) and isinstance(actual, list) and len(actual) == len(expected):
        parts = zip(range(len(actual)), actual, expected, strict=True)
    else:
        same = actual == expected
        if isinstance(expected, float) and isinstance(actual, float):
            same = np.isclose(actual, expected, relative, absolute, equal_nan=True)
        return [] if same else [f"{place}: {actual!r:.80}, not {expected!r:.80}"]
    return [
        change
        for key, one, other in parts
        for change in differences(one, other, relative, absolute, f"{place}/{key}")
    ]


if __name__ == "__main__":
    with zipfile.ZipFile(sys.argv[1], "a", zipfile.ZIP_DEFLATED) as archive:
        for name, made in make_objects().items():
            if f"{name}.pickle" in archive.namelist():
                continue
            archive.writestr(f"{name}.pickle", pickle.dumps(made))
            content = {"class": type(made).__name__, "fields": made, "uses": uses(made)}
            archive.writestr(f"{name}.json", json.dumps(describe(content)))
