"""Checks an installed package that has no extras. It needs no test runner: python installed.py."""

import importlib
import importlib.util
import sys
import sysconfig
from concurrent.futures import ThreadPoolExecutor

import numpy as np

import rankroc
import rankroc.metrics
from rankroc import _core
from rankroc._cli.main import main

rankroc.show_config()
rng = np.random.default_rng(0)
for name in _core.supported_instruction_sets():
    _core.cap_instruction_set(name)
    for n in (30, 1000, 300_000):
        y, x = rng.permutation(n) < n // 3, rng.normal(size=(2, n)).round(4)
        negatives = np.sort(x[0, ~y])
        below = sum(negatives.searchsorted(x[0, y], side) for side in ("left", "right"))
        expected = int(below.sum(dtype=np.int64)) / (2 * len(negatives) * len(below))
        a, b = rankroc.roc(y, x[0]), rankroc.roc(y, x[1])
        assert rankroc.auc(y, x[0]) == a.auc == rankroc.metrics.roc_auc_score(y, x[0]) == expected
        assert rankroc.rank_features(y, x.T).auc[0] == expected
        assert rankroc.compare(a, b, method="delong").pvalue == rankroc.delong_test(y, *x).pvalue
        assert rankroc.calibration(y, rng.random(n)).slope.standard_error > 0


def bootstrap(workers):
    return a.interval(method="bootstrap", n_resamples=40, rng=0, workers=workers).low


with ThreadPoolExecutor(4) as pool:
    assert len(set(pool.map(bootstrap, [1, 2, 3, 4] * 2))) == 1
assert abs(rankroc.studies.wu_lee(1, 200, 0).means[0, 0] - 0.824) < 0.01
if sysconfig.get_config_var("Py_GIL_DISABLED"):
    assert not sys._is_gil_enabled()

for extra, package in (("plot", "matplotlib"), ("sklearn", "sklearn")):
    if importlib.util.find_spec(package) is None:
        message = ""
        try:
            importlib.import_module(f"rankroc.{extra}")
        except ImportError as error:
            message = str(error)
        assert f"install rankroc[{extra}]" in message
assert main(["wu-lee", "--replicates", "2"]) == (importlib.util.find_spec("pyarrow") is None)
print("The installed package works.")
