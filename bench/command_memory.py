"""Prints the time and peak memory of `rankroc compare` on a long file and on wide ones.

A tiny file shows what the libraries alone take.
"""

import subprocess
import sys
import time

import numpy as np

from command_jobs import CLASSIFIERS, ROWS, compare_command, scores_file

SHAPES = (100, CLASSIFIERS), (ROWS, CLASSIFIERS), (40, 2000), (40, 5000)
# A child starts with its parent's peak, so a small parent stands in between.
MEASURE = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024 / 1e6)
"""

if __name__ == "__main__":
    print("| Rows | Classifiers | Seconds | Peak MB |\n| --- | --- | --- | --- |")
    for rows, columns in SHAPES:
        ((path,),) = scores_file(np.random.default_rng(1), rows, columns)
        start = time.perf_counter()
        peak = subprocess.check_output([sys.executable, "-c", MEASURE, *compare_command(path)])
        seconds = time.perf_counter() - start
        print(f"| {rows:,} | {columns:,} | {seconds:.1f} | {float(peak):,.0f} |", flush=True)
