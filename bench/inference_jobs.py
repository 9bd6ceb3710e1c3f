"""Resampling beside pROC, if Rscript is on the path, and compare_all beside its budget."""

import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from functools import cache, partial
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import data
import rankroc
from job import Contender, Job
from rankroc import compare

PARTIAL = rankroc.PartialAUC(fpr=(0, 0.2))
TEST = "roc.test(a, b, boot.n = R, {})$p.value"
# Each procedure as a function of two curves, and in R with R replicates.
PROCEDURES = {
    "interval": (
        lambda a, b: a.interval(method="bootstrap").low,
        "ci.auc(a, method = 'bootstrap', boot.n = R)[1]",
    ),
    "partial-interval": (
        lambda a, b: a.interval(PARTIAL, method="bootstrap").low,
        "ci.auc(partial(a), boot.n = R)[1]",
    ),
    "sensitivity-interval": (
        lambda a, b: a.interval(rankroc.SensitivityAt(0.9), method="bootstrap").low,
        "ci.se(a, 0.9, boot.n = R)[1]",
    ),
    "specificity-interval": (
        lambda a, b: a.interval(rankroc.SpecificityAt(0.9), method="bootstrap").low,
        "ci.sp(a, 0.9, boot.n = R)[1]",
    ),
    "threshold-interval": (
        lambda a, b: a.interval(rankroc.AtThreshold(0.5, "sensitivity"), method="bootstrap").low,
        "ci.thresholds(a, thresholds = 0.5, boot.n = R)$sensitivity[1]",
    ),
    "best-interval": (
        lambda a, b: a.best_interval(method="bootstrap").sensitivity.low,
        "ci.coords(a, 'best', ret = 'sensitivity', best.policy = 'random', "
        "boot.n = R)$sensitivity[1]",
    ),
    "binormal-interval": (
        lambda a, b: a.interval(rankroc.SmoothAUC("binormal"), method="bootstrap").low,
        "ci.auc(smooth(a), boot.n = R)[1]",
    ),
    "density-interval": (
        lambda a, b: a.interval(rankroc.SmoothAUC("density"), method="bootstrap").low,
        "ci.auc(smooth(a, method = 'density'), boot.n = R)[1]",
    ),
    "band": (
        lambda a, b: a.band(method="bootstrap").low[50],
        "ci.se(a, seq(0, 1, 0.01), boot.n = R)[51, 1]",
    ),
    "paired-test": (
        lambda a, b: compare(a, b, method="bootstrap").pvalue,
        TEST.format("method = 'bootstrap'"),
    ),
    "unpaired-test": (
        lambda a, b: compare(a, b, method="bootstrap", paired=False).pvalue,
        TEST.format("method = 'bootstrap', paired = FALSE"),
    ),
    "sensitivity-test": (
        lambda a, b: compare(a, b, statistic=rankroc.SensitivityAt(0.9), method="bootstrap").pvalue,
        TEST.format("method = 'specificity', specificity = 0.9"),
    ),
    "venkatraman-paired": (
        lambda a, b: compare(a, b, method="venkatraman").pvalue,
        TEST.format("method = 'venkatraman'"),
    ),
    "venkatraman-unpaired": (
        lambda a, b: compare(a, b, method="venkatraman", paired=False).pvalue,
        TEST.format("method = 'venkatraman', paired = FALSE"),
    ),
}


@cache
def _r_process() -> subprocess.Popen[str]:
    command = ["Rscript", str(Path(__file__).with_name("proc.R"))]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def _in_r(line: str) -> float:
    print(line, file=_r_process().stdin, flush=True)
    return float(_r_process().stdout.readline())


def _load_in_r(*columns: Any) -> tuple[()]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "columns")
        np.array(columns, float).tofile(path)
        _in_r(f"load_curves('{path.as_posix()}')")
    return ()


def beside_proc() -> Iterator[Job]:
    """Both sides start from their curves. pROC gets fewer replicates, and its time is scaled up."""
    for n, replicates, target in ((1000, 500, 100), (100_000, 20, 10)):
        for name, (ours, theirs) in PROCEDURES.items():
            if "smooth" in theirs and n > 1000:
                continue
            contenders = {
                "rankroc": Contender(ours, lambda y, a, b: (rankroc.roc(y, a), rankroc.roc(y, b)))
            }
            if shutil.which("Rscript"):
                # pROC's permutation statistic takes quadratic time, and is found once for the data.
                permutes = name.startswith("venkatraman")
                count = (50 if n == 1000 else 1) if permutes else replicates
                call = partial(_in_r, f"R <- {count}; {theirs}")
                scale = (2000 + permutes) / (count + permutes)
                contenders["pROC"] = Contender(call, _load_in_r, scale=scale, once=count == 1)
            make = partial(data.samples, n, 1, "normal", 2)
            # A p-value from 20 replicates is rough.
            tolerance = 0.4 if "p.value" in theirs else 0.05
            yield Job(
                f"{name}-{n}",
                "normal",
                make,
                contenders,
                (50 if "smooth" in theirs else target, None),
                tolerance=tolerance,
            )


def _budget(y: Any, frame: pd.DataFrame) -> float:
    """100 paired tests on one thread, and the product that makes a covariance matrix."""
    x = frame.to_numpy().T
    tests = [rankroc.delong_test(y, x[k], x[k + 1], workers=1) for k in range(0, len(x), 2)]
    np.matmul(x, x.T)
    return tests[0].pvalue


def many_classifiers() -> Job:
    def make(rng: np.random.Generator) -> list[tuple[Any, ...]]:
        y, x = data.batch(rng, 100_000, 200, "normal")
        return [(y, pd.DataFrame(x.T))]

    contenders = {
        "rankroc": Contender(
            lambda y, frame: rankroc.compare_all(frame, y_true=y, method="delong").pvalues[0, 1]
        ),
        "budget": Contender(_budget),
    }
    return Job("compare_all-200", "normal", make, contenders, (1, None), rest=0.3)


def _readings(cases: int, rng: np.random.Generator) -> list[tuple[Any, ...]]:
    y, x = data.batch(rng, cases, 10, "normal")
    order = rng.permutation(x.size)
    keys = np.unravel_index(order, (2, 5, cases))
    return [(y[keys[2]], x.ravel()[order], *keys)]


def _incomplete_readings(cases: int, rng: np.random.Generator) -> list[tuple[Any, ...]]:
    """Leave out 1% of the readings, which are in no order."""
    return [tuple(column[cases // 10 :] for column in _readings(cases, rng)[0])]


def readers() -> Iterator[Job]:
    """Five readers and two treatments. The time is per case."""

    def call(y: Any, x: Any, treatment: Any, reader: Any, case: Any) -> float:
        return rankroc.multireader(y, x, reader=reader, treatment=treatment, case=case).pvalue

    tables = {"multireader": _readings, "multireader-missing": _incomplete_readings}
    for (name, make), cases in product(tables.items(), (1000, 10_000, 100_000)):
        yield Job(
            f"{name}-{cases}",
            "normal",
            partial(make, cases),
            {"rankroc": Contender(call)},
            (None, None),
            cases,
        )


def all_jobs() -> list[Job]:
    return [*beside_proc(), many_classifiers(), *readers()]
