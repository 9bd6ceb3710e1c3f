"""Measures how soon Ctrl-C is heard and memory over many calls, and runs a vector past 2^31 rows.

Linux only. It needs about 12 GB of memory. Usage: python bench/endurance.py [interrupt|growth|huge]
"""

import re
import signal
import sys
import time
import warnings
from pathlib import Path

import numpy as np

import rankroc

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from operations import OPERATIONS, make_data


def resident_megabytes() -> float:
    return int(re.findall(r"VmRSS:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1e3


def interrupt(rows: int = 3 * 10**7) -> None:
    """A timer signal every 10 ms is handled as Ctrl-C would be. The longest gap is the wait."""
    data, heard = make_data(rows, np.random.default_rng(0)), []
    data.resamples = 2
    signal.signal(
        signal.SIGALRM, lambda _, frame: heard.append((time.perf_counter(), frame.f_code))
    )
    waits = {}
    for name, operation in OPERATIONS.items():
        if name.startswith("multireader"):  # Its input has four times the rows.
            given = make_data(rows // 4, np.random.default_rng(0))
        heard.clear()
        start = time.perf_counter()
        signal.setitimer(signal.ITIMER_REAL, 0.01, 0.01)
        operation(given if name.startswith("multireader") else data)
        signal.setitimer(signal.ITIMER_REAL, 0)
        gaps = np.diff([start, *(when for when, _ in heard), time.perf_counter()])
        waits[
            f"{name}, in {heard[min(gaps.argmax(), len(heard) - 1)][1].co_name}" if heard else name
        ] = gaps.max()
    print(f"The longest waits for Ctrl-C at {rows:,} rows:")
    for name in sorted(waits, key=waits.__getitem__, reverse=True)[:8]:
        print(f"  {waits[name]:.2f} s  {name}")


def growth() -> None:
    """10^7 calls of each of the quickest functions, and two seconds of every other."""
    data = make_data(60, np.random.default_rng(0))
    data.resamples = 2
    refusal = {"a refused call": lambda d: _refused(rankroc.auc, d.a, d.y)}
    worst = 0.0, ""
    for name, operation in (OPERATIONS | refusal).items():
        for _ in range(300):
            operation(data)
        before, calls, end = resident_megabytes(), 0, time.perf_counter() + 2
        least = 10**7 * (name in ("auc", "auc_test", "delong_test"))
        while calls < least or time.perf_counter() < end:
            operation(data)
            calls += 1
        worst = max(worst, (resident_megabytes() - before, f"{name}, {calls:,} calls"))
    print("Largest growth: {:.1f} MB ({})".format(*worst))


def _refused(function: object, *arguments: object) -> None:
    try:
        function(*arguments)
    except ValueError:
        return
    raise AssertionError


def huge() -> None:
    """Repeating a sample leaves its AUC as it is. Past 2^31 rows, the pairs pass 2^60."""
    rng, repeats = np.random.default_rng(0), 2**21 + 5
    y = rng.random(1024) < 0.5
    x = (30 * rng.normal(size=1024) + 20 * y).clip(-128, 127).astype(np.int8)
    labels, scores = np.tile(y.astype(np.int8), repeats), np.tile(x, repeats)
    start = time.perf_counter()
    assert abs(rankroc.auc(labels, scores) - rankroc.auc(y, x)) < 1e-15
    print(f"auc of {len(scores):,} rows of int8: {time.perf_counter() - start:.1f} s")
    weights = {"sample_weight": np.full(1024, repeats), "weight_type": "frequency"}
    for function, field in (
        (rankroc.auc_interval, "standard_error"),
        (rankroc.auc_test, "statistic"),
    ):
        found, expected = function(labels, scores), function(y, x, **weights)
        assert np.isclose(getattr(found, field), getattr(expected, field), rtol=1e-9, atol=0)
    assert np.isclose(rankroc.average_precision(labels, scores), rankroc.average_precision(y, x))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for part in sys.argv[1:] or ("interrupt", "growth", "huge"):
        {"interrupt": interrupt, "growth": growth, "huge": huge}[part]()
