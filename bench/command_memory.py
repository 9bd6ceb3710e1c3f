"""Prints the command's peak memory in MB: on 100 rows, which is the libraries, and on all."""

import subprocess
import sys

import numpy as np

from command_jobs import CLASSIFIERS, ROWS, compare_command, scores_file

# A child starts with its parent's peak, so a small parent stands in between.
MEASURE = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], capture_output=True, check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024 / 1e6)
"""

if __name__ == "__main__":
    small, large = (
        float(subprocess.check_output([sys.executable, "-c", MEASURE, *compare_command(path)]))
        for rows in (100, ROWS)
        for (path,) in scores_file(np.random.default_rng(1), rows)
    )
    size = 8 * ROWS * CLASSIFIERS / 1e6
    print(
        f"libraries {small:.0f}, all rows {large:.0f}: {(large - small) / size:.1f} times the data"
    )
