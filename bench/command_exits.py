"""Runs the command on bad files many times at once, and counts how the runs end.

Usage: python bench/command_exits.py [RUNS]. Every run must end with status 1.
"""

import os
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

# With an empty cell the whole file is read. A short row stops the reading while Arrow is ahead.
BAD_ROWS = {"an empty cell": "1,,0.5", "a short row": "1,0.5"}


def exit_status(path: Path, encoding: str) -> int | str:
    words = [sys.executable, "-m", "rankroc", "compare", path, "--label", "y"]
    try:
        done = subprocess.run(
            [*words, "--encoding", encoding], capture_output=True, timeout=60, check=False
        )
    except subprocess.TimeoutExpired:
        return "hung"
    return done.returncode if b"row 30002" in done.stderr else "another error"


if __name__ == "__main__":
    runs = int(sys.argv[1]) if len(sys.argv) > 1 else 50
    scores = np.random.default_rng(1).random((350_000, 2)).tolist()
    rows = [f"{k % 2},{a},{b}" for k, (a, b) in enumerate(scores)]
    seen: Counter[int | str] = Counter()
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(2 * os.cpu_count()) as pool:
        for fault, row in BAD_ROWS.items():
            path = Path(folder, "bad.csv")
            path.write_text("\n".join(["y,a,b", *rows[:30_000], row, *rows[30_000:]]))
            for encoding in ("utf-8", "cp1252"):
                ends = Counter(pool.map(exit_status, [path] * runs, [encoding] * runs))
                print(f"{fault}, {encoding}: {dict(ends)}", flush=True)
                seen += ends
    sys.exit(set(seen) != {1})
