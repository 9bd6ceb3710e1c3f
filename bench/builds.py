"""Times the same calls in two installs of rankroc, in turns, and prints the ratios of their times.

Usage: python bench/builds.py PYTHON OTHER [REGEX of calls]
Each is the command of a Python, such as .venv/bin/python or "wine env/Scripts/python.exe".
Give both the same Python, numpy and scipy. A ratio below 1 means that the other is faster.
"""

import math
import os
import re
import shlex
import statistics
import subprocess
import sys
import time
import warnings
from pathlib import Path

SIZES = (100, 3000, 100_000)
ROUNDS = 10
SECONDS = 0.004  # The least time of a round.
# Windows counts CPU time in steps of 16 ms.
CLOCK = time.perf_counter if sys.platform == "win32" else time.process_time


def serve() -> None:
    """List the calls, then answer each line that names one with its time on one thread."""
    sys.path.append(str(Path(__file__).parent.parent / "tests"))
    from installed_calls import CALLS, portable_data

    warnings.simplefilter("ignore")
    data = {n: portable_data(n) for n in SIZES}
    print("|".join(CALLS), flush=True)
    for line in sys.stdin:
        name, n, repeats = line.split("|")
        call, given = CALLS[name], data[int(n)]
        start = CLOCK()
        for _ in range(int(repeats)):
            call(given)
        print((CLOCK() - start) / int(repeats), flush=True)


class Install:
    def __init__(self, python: str) -> None:
        self.process = subprocess.Popen(
            [*shlex.split(python), __file__, "--serve"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env=os.environ | {"RANKROC_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"},
        )
        self.names = self.process.stdout.readline().strip().split("|")

    def seconds(self, name: str, n: int, repeats: int) -> float:
        print(name, n, repeats, sep="|", file=self.process.stdin, flush=True)
        return float(self.process.stdout.readline())


def ratio(installs: list[Install], name: str, n: int) -> float:
    for install in installs:
        install.seconds(name, n, 1)
    repeats = 1 + int(SECONDS / installs[0].seconds(name, n, 1))
    best = dict.fromkeys(installs, math.inf)
    for install in [*installs, *reversed(installs)] * (ROUNDS // 2):  # Each goes first as often.
        best[install] = min(best[install], install.seconds(name, n, repeats))
    return best[installs[1]] / best[installs[0]]


def main(python: str, other: str, pattern: str = "") -> None:
    installs = [Install(python), Install(other)]
    rows = []
    print(" " * 36, *(f"{n:>9,}" for n in SIZES))
    for name in filter(re.compile(pattern).search, installs[0].names):
        rows.append([ratio(installs, name, n) for n in SIZES])
        print(f"{name:36}", *(f"{value:9.2f}" for value in rows[-1]), flush=True)
    for title, summary in (("Geometric mean", statistics.geometric_mean), ("Largest", max)):
        print(f"{title:36}", *(f"{summary(column):9.2f}" for column in zip(*rows, strict=True)))
    for install in installs:
        install.process.communicate()


if __name__ == "__main__":
    serve() if sys.argv[1:] == ["--serve"] else main(*sys.argv[1:])
