"""Every function, method and design on fixed data.

Where a change of numbers is meant, store them anew and say why in the commit:

    python tests/stored_numbers.py
"""

import gzip
import json
import warnings
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np

import rankroc as r
from stored_objects import describe

PATH = Path(__file__).parent / "answers/numbers.json.gz"
rng = np.random.default_rng(13)
ROWS = np.arange(72)
Y = rng.permutation(72) < 30
SMOOTH = rng.normal(size=(3, 72)) + rng.normal(size=72) + Y * np.array([[2.0], [1.2], [0.5]])
MARKERS = {"smooth": SMOOTH, "tied": SMOOTH.round(), "perfect": SMOOTH + [[20], [0], [0]] * Y}
DRAWS = {"n_resamples": 60, "rng": 1}
WEIGHTS = {
    "plain": {},
    "frequency": {"sample_weight": ROWS % 4, "weight_type": "frequency"},
    "sampling": {"sample_weight": 0.5 + ROWS % 5, "weight_type": "sampling"},
}
DESIGNS = WEIGHTS | {
    "clusters": {"cluster": ROWS // 4},
    "clusters of one class": {"cluster": ROWS // 6 * 2 + Y},
    "weighted clusters": {"cluster": ROWS // 4} | WEIGHTS["sampling"],
}
SPANS = {
    "paired": (slice(72),) * 3,
    "unpaired": (slice(24), slice(24, 52), slice(52, 72)),
    "overlapping": (slice(50), slice(22, 72), slice(50)),
    "sharing clusters": (slice(0, 72, 2), slice(1, 72, 2), slice(0, 72, 2)),
}
STATISTICS = {
    "partial": r.PartialAUC(fpr=(0, 0.3)),
    "precision": r.AveragePrecision(),
    "sensitivity": r.SensitivityAt(0.8),
    "smooth": r.SmoothAUC(),
    "density": r.SmoothAUC("density"),
}
CLOSED_FORMS = ("logit", "delong", "score", "hanley-mcneil", "exponential", "bamber", "binomial")


def curves(kind, design, spans=SPANS["paired"]):
    return [
        r.roc(
            Y[rows],
            np.where(k + 5 == ROWS, np.nan, x)[rows],
            ids=ROWS[rows],
            nan_policy="omit",
            **{key: v if isinstance(v, str) else v[rows] for key, v in DESIGNS[design].items()},
        )
        for k, (x, rows) in enumerate(zip(MARKERS[kind], spans, strict=True))
    ]


def of_one_curve(curve):
    for method in (None, *CLOSED_FORMS):
        yield f"interval {method}", partial(curve.interval, method=method)
    yield "interval greater", partial(curve.interval, method="logit", alternative="greater")
    measures = {m: r.AtThreshold(1, m) for m in ("ppv", "sensitivity", "positive_likelihood_ratio")}
    for (name, statistic), method in product(
        ({"auc": r.AUC()} | STATISTICS | measures).items(), (None, "bootstrap", "bca")
    ):
        yield f"{name} {method}", partial(curve.interval, statistic, method=method, **DRAWS)
    yield "fixed rate None", partial(curve.interval, r.SpecificityAt(0.7), **DRAWS)
    yield "test None", curve.test
    yield "test None 0.7", partial(curve.test, 0.7, alternative="greater")
    for method in (None, "bootstrap"):
        options = {"method": method, **DRAWS}
        yield f"best {method}", partial(curve.best_interval, **options)
        for whole in (False, True):
            band = partial(curve.band, whole, specificity=[0.5, 0.9], **options)
            yield f"band {method} {whole}", band
    yield "fit", lambda: curve.smooth("binormal-ml").standard_error
    yield "plan None", partial(r.power, curve, null=0.8, n_positives=900, n_negatives=1200)


def many(given, **options):
    result = r.compare_all(given, **options)
    return result, result.contrast([1, 1, -2]), result.contrast([[1, 0, 0], [0, 1, 1]])


def of_several_curves(a, b, c):
    for method in (None, "delong", "hanley-mcneil"):
        yield f"compare {method}", partial(r.compare, a, b, method=method, margin=0.1)
    yield "compare less", partial(r.compare, b, c, method="delong", alternative="less")
    yield "venkatraman", partial(r.compare, a, b, method="venkatraman", **DRAWS)
    chosen = {"auc": r.AUC(), "call": r.AtThreshold((1, 0.5), "sensitivity")} | STATISTICS
    for name, statistic in chosen.items():
        options = {"statistic": statistic, "method": "bootstrap"}
        yield f"bootstrap {name}", partial(r.compare, a, b, **options, **DRAWS)
    yield "many None", partial(many, [a, b, c])
    for method in (None, "bootstrap"):
        cross = partial(r.crossings, a, b, method=method, **DRAWS)
        yield f"crossings {method}", lambda cross=cross: cross().sectors.simultaneous_low[::20]
    yield "plan None", partial(r.power, a, b, n_positives=900, n_negatives=1200)


def of_arrays(x, weights):
    for method in (None, *CLOSED_FORMS):
        yield f"interval {method}", partial(r.auc_interval, Y, x, method=method, **weights)
    yield "bca", partial(r.auc_interval, Y, x, method="bca", **DRAWS, **weights)
    yield (
        "wilson",
        partial(
            r.auc_interval, Y, x, statistic=r.AtThreshold(1, "npv"), method="wilson", **weights
        ),
    )
    yield "test None", partial(r.auc_test, Y, x, **weights)
    yield "paired", partial(r.delong_test, Y, x, x[1], margin=0.2, **weights)
    second = {"sample_weight_b": weights["sample_weight"][:50]} if weights else {}
    yield "unpaired", partial(r.delong_test, Y, x, x[1, :50], y_true_b=Y[:50], **weights, **second)
    yield "many None", partial(many, list(x), y_true=Y, **weights)
    yield "many None clusters", partial(many, list(x), y_true=Y, cluster=ROWS // 4, **weights)
    classes = np.where(Y, 0, 1 + ROWS % 2)
    for scheme, method in product(("ovo", "ovr"), (None, "logit", "delong")):
        options = {"scheme": scheme, "method": method} | weights
        yield f"multiclass {scheme} {method}", partial(r.multiclass_auc, classes, x.T, **options)


def of_the_rest(x):
    reading, case = np.divmod(np.arange(6 * 72), 72)
    ratings = np.concatenate([x, x + x[::-1] / 2]).ravel()
    keys = {"reader": reading % 3, "treatment": reading // 3, "case": case}
    keys["method"] = "obuchowski-rockette"
    for covariance, fixed in product(("jackknife", "delong"), ("", "readers", "cases")):
        options = keys | {"covariance": covariance} | ({fixed: "fixed"} if fixed else {})
        yield (
            f"readers {covariance} {fixed}",
            partial(r.multireader, np.tile(Y, 6), ratings, **options),
        )
    yield "features", partial(r.rank_features, Y, x.T, top_k=1, **DRAWS)
    for test in ("wald", "likelihood-ratio"):
        yield f"calibration {test}", partial(r.calibration, Y, 1 / (1 + np.exp(-x / 9)), test=test)


def calls():
    """Yield each call with its name. "None" in a name stands for a default method."""
    groups = {}
    for kind, x in MARKERS.items():
        groups[kind] = of_the_rest(x)
        for name, weights in WEIGHTS.items():
            groups[f"{kind}, {name}, arrays"] = of_arrays(x, weights)
        for design in DESIGNS:
            groups[f"{kind}, {design}, curve"] = of_one_curve(curves(kind, design)[0])
            for name, spans in SPANS.items():
                groups[f"{kind}, {design}, {name}"] = of_several_curves(
                    *curves(kind, design, spans)
                )
    groups["summaries"] = [
        (
            "hanley",
            partial(
                r.hanley_mcneil_test, 0.9, 0.8, n_positives=40, n_negatives=60, correlation=0.4
            ),
        ),
        ("size None", partial(r.sample_size, 0.8, 0.76, correlation=0.5)),
        ("size obuchowski", partial(r.sample_size, 0.7, method="obuchowski")),
    ]
    for group, members in groups.items():
        for name, call in members:
            yield f"{group}: {name}", call


def outcome(call):
    """What a call gives, and whether it warns; or that it is refused."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            result = describe(call())
        except ValueError:
            return "refused"
    assert all(w.category is r.DegenerateDataWarning for w in caught), caught[0]
    return {"result": without_replicates(result), "warns": bool(caught)}


def without_replicates(value):
    if not isinstance(value, dict):
        return value
    return {key: without_replicates(item) for key, item in value.items() if key != "replicates"}


if __name__ == "__main__":
    stored = {name: outcome(call) for name, call in calls()}
    PATH.write_bytes(gzip.compress(json.dumps(stored).encode(), mtime=0))
