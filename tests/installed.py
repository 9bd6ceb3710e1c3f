"""Checks an installed package that has no extras. It needs no test runner: python installed.py.

Every platform must give the stored answers of x86-64 Linux. Where a change of numbers is meant,
store them anew with --store, and say why in the commit.
"""

import importlib
import importlib.util
import json
import math
import sys
import sysconfig
import threading
import time
import warnings
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np

import rankroc
import rankroc.metrics
from installed_calls import CALLS, MODELS, digest, numbers, portable_data, summary
from rankroc import _core
from rankroc._cli.main import main

ANSWERS = Path(__file__).parent / "answers" / "installed.json"
SIZES = (150, 9000)  # Lanes and leaves take the first, and buckets the second.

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


def same_everywhere(title, call):
    """Return what `call(workers)` gives, whose bits no instruction set or thread may change."""
    results = []
    for k, name in enumerate(_core.supported_instruction_sets()):
        _core.cap_instruction_set(name)
        results += [call(workers) for workers in ((1, 3) if k == 0 else (2,))]
    for other in results[1:]:
        np.testing.assert_array_equal(other, results[0], err_msg=title)
    return results[0]


def run(call, data, workers):
    data.options = {"workers": workers}
    return numbers(call(data))


warnings.simplefilter("ignore", rankroc.DegenerateDataWarning)
digests = {name: same_everywhere(name, partial(digest, model)) for name, model in MODELS.items()}
sums = {}
for n in SIZES:
    data = portable_data(n)
    for name, call in CALLS.items():
        values = same_everywhere(name, partial(run, call, data))
        assert len(values), name
        sums[f"{name}, n = {n}"] = summary(values)
if sys.argv[1:] == ["--store"]:
    ANSWERS.write_text(json.dumps({"digests": digests, "sums": sums}, indent=0) + "\n")
stored = json.loads(ANSWERS.read_text())
assert digests == stored["digests"], digests
# Maths libraries differ in their last bits.
wrong = {
    name: (value, stored["sums"][name])
    for name, value in sums.items()
    if not math.isclose(value, stored["sums"][name], rel_tol=1e-10)
}
assert not wrong, wrong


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


class SlowToLeave:
    def __del__(self, sleep=time.sleep):
        sleep(0.5)


def keep_calling():
    while True:
        rankroc.auc(y, x[0])


# The status stays 0 though a daemon thread comes back from the kernel as Python shuts down.
sys.modules["slow_to_leave"] = SlowToLeave()
threading.Thread(target=keep_calling, daemon=True).start()
time.sleep(0.05)
