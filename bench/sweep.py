"""Times every public analysis beside `auc` on the same data, by size, kind of data and way in.

Usage: python bench/sweep.py [sizes|kinds|ways|batches|edges|memory] [REGEX of operations]
Unlike the jobs with peers, it looks for what is slow in rankroc itself.
"""

import ctypes
import re
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import dask.array as da
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
from matplotlib.figure import Figure
from sklearn.naive_bayes import GaussianNB

import rankroc
from rankroc import plot
from rankroc.sklearn import AUCSelector, RulePanelClassifier, compare_estimators

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from operations import COLUMNS, OPERATIONS, make_data, with_scores

USUAL = 100_000
SIZES = (30, 1000, USUAL, 10 * USUAL)
KINDS = ("rare", "two", "zeros", "heavy", "sorted", "missing", "int64")
CONTAINERS: dict[str, tuple[Callable[..., Any], Callable[..., Any]]] = {
    "list": (np.ndarray.tolist, np.ndarray.tolist),
    "pandas": (pd.Series, pd.DataFrame),
    "polars": (pl.Series, pl.DataFrame),
    "arrow": (pa.array, lambda x: pa.table(list(x.T), list("abcd"))),
    "dask": (partial(da.from_array, chunks=USUAL // 2), partial(da.from_array, chunks=(-1, 2))),
}
rng = np.random.default_rng(8)


def of_kind(kind: str, n: int) -> SimpleNamespace:
    y = rng.permutation(n) < max(3, n // (1000 if kind == "rare" else 3))
    x = rng.standard_normal((COLUMNS, n)) + y
    if kind == "two":
        x = (x > 0.5) * 1.0
    elif kind == "zeros":
        x = np.exp(x) * (rng.random(x.shape) < 0.01)
    elif kind == "heavy":
        x = x / rng.standard_normal(x.shape) ** 3
    elif kind == "sorted":
        y, x = y[order := x[0].argsort()], x[:, order].copy()
    elif kind == "missing":
        x[rng.random(x.shape) < 0.05] = np.nan
    data = with_scores(y.astype(np.int64) if kind == "int64" else y, x, rng)
    data.options = {"nan_policy": "omit"} if kind == "missing" else {}
    return data


def contained(way: str, n: int) -> SimpleNamespace:
    data, (column, table) = make_data(n, rng), CONTAINERS[way]
    for name in ("y", "a", "b", "p", "time", "weights", "groups", "names", "classes", "ids"):
        setattr(data, name, column(getattr(data, name)))
    data.table = table(data.table)
    return data


def seconds(call: Callable[[], Any]) -> float:
    """The median of a few calls, or NaN where the input is refused."""
    try:
        first = call()
        lazy = hasattr(first, "compute") and first.compute() is not first
    except (ValueError, TypeError):
        return np.nan
    times, end = [], time.perf_counter() + 0.05
    while not times or time.perf_counter() < end:
        start = time.perf_counter()
        call().compute() if lazy else call()
        times.append(time.perf_counter() - start)
    return float(np.median(times))


def table(header: Iterable[Any], rows: Iterable[Iterable[Any]]) -> None:
    header = list(map(str, header))
    for cells in (header, ["---"] * len(header), *rows):
        print(f"| {' | '.join(cells)} |")
    print()


def figure(value: float) -> str:
    return "" if np.isnan(value) else f"{value:,.{int(value < 10)}f}"


def over_auc(chosen: dict[str, Any], columns: dict[Any, SimpleNamespace], title: str) -> None:
    base = [seconds(partial(OPERATIONS["auc"], data)) for data in columns.values()]
    rows = [["auc, in µs", *(figure(1e6 * own) for own in base)]]
    for name, operation in chosen.items():
        times = [seconds(partial(operation, data)) for data in columns.values()]
        rows.append([name, *map(figure, np.divide(times, base))])
    table([f"Time over auc's, {title}", *columns], rows)


def batches() -> None:
    """Each function that takes a batch, in µs per vector of 1,000."""
    y, x = rng.random(1000) < 0.4, rng.random((2000, 1000))
    layouts = {
        "rows": (y, x, {}),
        "own labels": (rng.random(x.shape) < 0.4, x, {"axis": 1}),
        "own int64 labels": (rng.integers(2, size=x.shape), x, {"axis": 1}),
        "axis=0": (y, x.T.copy(), {"axis": 0}),
        "missing": (y, np.where(x < 0.05, np.nan, x), {"nan_policy": "omit"}),
        "pandas": (y, pd.DataFrame(x.T), {}),
        "polars": (y, pl.DataFrame(x.T), {}),
        "dask": (y, da.from_array(x, (500, -1)), {}),
    }
    time_of = 1 + rng.exponential(4, 1000)

    def followed(y: Any, horizon: float | None) -> rankroc.Survival:
        return rankroc.Survival(time_of, y, horizon=horizon)

    names = "auc", "average_precision", "auc_interval", "auc_test", "concordance", "calibration"
    functions = {name: getattr(rankroc, name) for name in (*names, "risk_spread", "decision_curve")}
    functions |= {
        "auc_difference": lambda y, x, **k: rankroc.auc_difference(y, x, x, **k),
        "delong_test": lambda y, x, **k: rankroc.delong_test(y, x, x, **k),
        "auc, horizon": lambda y, x, **k: rankroc.auc(followed(y, 5), x, **k),
        "auc_interval, horizon": lambda y, x, **k: rankroc.auc_interval(followed(y, 5), x, **k),
        "concordance, Harrell": lambda y, x, **k: rankroc.concordance(followed(y, None), x, **k),
        "auc_interval, Uno's C": lambda y, x, **k: rankroc.auc_interval(
            followed(y, 5), x, statistic=rankroc.Concordance("uno"), **k
        ),
        "auc_by_group": partial(rankroc.auc_by_group, groups=np.arange(1000) % 5),
    }
    options = {
        "clusters": {"cluster": np.arange(1000) // 5},
        "folds": {"folds": np.arange(1000) % 5},
        "Brier score": {"statistic": rankroc.BrierScore()},
        "F1": {"statistic": rankroc.AtThreshold(0.5, "f1")},
        "partial AUC": {"statistic": rankroc.PartialAUC(fpr=(0, 0.2)), "n_resamples": 20},
    }
    functions |= {
        f"auc_interval, {name}": partial(rankroc.auc_interval, **k) for name, k in options.items()
    }
    rows = (
        [name, *(figure(500 * seconds(partial(call, y, x, **k))) for y, x, k in layouts.values())]
        for name, call in functions.items()
    )
    table(["µs per vector of 1,000", *layouts], rows)


def _commands(data: SimpleNamespace, folder: Path) -> dict[str, Callable[[], Any]]:
    keys = {"y": data.y, "id": data.ids, "cluster": data.groups, "site": data.classes % 2}
    keys |= {"time": data.time, "weight": data.weights, "fold": data.classes}
    frame = pl.DataFrame(keys | {"p": data.p} | dict(zip("abcd", data.table.T, strict=True)))
    frame.write_csv(folder / "a.csv")
    frame.write_csv(folder / "commas.csv", separator=";", decimal_comma=True)
    frame.write_parquet(folder / "a.parquet")

    def command(name: str, file: str, *more: Any) -> Callable[[], Any]:
        scores = ["p"] if name == "calibrate" else list("abcd")
        outcome = "--event" if "--time" in more else "--label"
        words = [name, folder / file, outcome, "y", "--scores", *scores, *more]
        return partial(
            subprocess.run,
            [sys.executable, "-m", "rankroc", *words],
            check=True,
            capture_output=True,
        )

    follow_up = "--time", "time", "--horizon", "5"
    return {
        "rankroc compare, CSV": command("compare", "a.csv"),
        "... decimal commas": command("compare", "commas.csv"),
        "... Parquet": command("compare", "a.parquet"),
        "... --id": command("compare", "a.csv", "--id", "id"),
        "... --cluster": command("compare", "a.csv", "--cluster", "cluster"),
        "... --by": command("compare", "a.csv", "--by", "site"),
        "... --weight": command(
            "compare", "a.csv", "--weight", "weight", "--weight-type", "sampling"
        ),
        "... --folds": command("compare", "a.csv", "--folds", "fold"),
        "... --time": command("compare", "a.csv", *follow_up),
        "... --report": command("compare", "a.csv", "--report", folder / "a.html"),
        "rankroc calibrate": command("calibrate", "a.csv"),
        "... with --time": command("calibrate", "a.csv", *follow_up),
        "rankroc rank": command("rank", "a.csv"),
    }


def _estimators_and_plots(d: SimpleNamespace) -> dict[str, Callable[[], Any]]:
    def drawn(analysis: Callable[..., Any], *arguments: Any, **options: Any) -> Callable[[], Any]:
        return lambda: analysis(*arguments, **options).plot(ax=Figure().subplots())

    models = {"a": GaussianNB(), "b": GaussianNB(var_smoothing=1)}
    horizons = rankroc.Survival(d.time, d.y, horizon=[2, 5, 8])
    return {
        "AUCSelector.fit": partial(AUCSelector(2).fit, d.table, d.y),
        "RulePanelClassifier.fit": partial(RulePanelClassifier().fit, d.table, d.y),
        "compare_estimators, fits included": partial(compare_estimators, models, d.table, d.y),
        "Roc.plot": drawn(rankroc.roc, d.y, d.a),
        "Calibration.plot": drawn(rankroc.calibration, d.y, d.p),
        "DecisionCurve.plot": drawn(rankroc.decision_curve, d.y, d.p),
        "GroupAucs.plot": drawn(rankroc.auc_by_group, d.y, d.a, d.classes, intervals=True),
        "plot.over_time": lambda: plot.over_time(
            rankroc.auc_interval(horizons, d.a), ax=Figure().subplots()
        ),
    }


def edges() -> None:
    """The command as a whole process, the estimators and the plots, on four columns."""
    columns, sizes = [], (100, USUAL, 10 * USUAL)
    for n in sizes:
        data = make_data(n, rng)
        with tempfile.TemporaryDirectory() as folder:
            calls = _commands(data, Path(folder)) | _estimators_and_plots(data)
            columns.append([figure(1e3 * seconds(call)) for call in calls.values()])
    table(["ms, by rows", *(f"{n:,}" for n in sizes)], zip(calls, *columns, strict=True))


def peak_bytes(call: Callable[[], Any]) -> int:
    def field(name: str) -> int:
        return 1024 * int(re.findall(rf"{name}:\s*(\d+)", Path("/proc/self/status").read_text())[0])

    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")
    before = field("VmRSS")
    call()
    return field("VmHWM") - before


def main(part: str, pattern: str = "") -> None:
    chosen = {
        k: v for k, v in OPERATIONS.items() if re.search(pattern, k) and k not in ("auc", "wu_lee")
    }
    if part == "sizes":
        over_auc(chosen, {f"{n:,}": make_data(n, rng) for n in SIZES}, "by rows")
    elif part == "kinds":
        for n in SIZES[1:]:
            over_auc(chosen, {kind: of_kind(kind, n) for kind in KINDS}, f"{n:,} rows")
    elif part == "ways":
        for n in (30, USUAL):
            over_auc(chosen, {way: contained(way, n) for way in CONTAINERS}, f"{n:,} rows")
    elif part == "batches":
        batches()
    elif part == "edges":
        edges()
    else:
        sets = [make_data(n, rng) for n in (2 * 10**6, 8 * 10**6)]
        for data in sets:
            data.resamples = 2
        rows = (
            [name, *(figure(peak_bytes(partial(call, d)) / len(d.y)) for d in sets)]
            for name, call in chosen.items()
        )
        table(["Peak bytes per row", *(f"{len(data.y):,}" for data in sets)], rows)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for name in sys.argv[1:2] or ("sizes", "kinds", "ways", "batches", "edges", "memory"):
        main(name, *sys.argv[2:])
