"""Times large jobs on 1, 2, 4, ... threads, and prints how many times faster than one they run.

Usage: python bench/scaling.py [REGEX of jobs]
"""

import os
import re
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

import rankroc
from rankroc.studies import Binormal, fit_logistic, simulate

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from operations import OPERATIONS, make_data

LONG = 10**7
ON_LONG_VECTORS = (
    "auc",
    "auc, weighted",
    "average_precision",
    "auc_interval",
    "auc_interval, clusters",
    "auc_difference",
    "auc_by_group",
    "auc, horizons",
    "concordance",
    "roc",
    "calibration",
)


def jobs() -> dict[str, Callable[[], object]]:
    rng = np.random.default_rng(0)
    long, model = make_data(LONG, rng), Binormal(auc=0.8)
    y, (a, b) = Binormal(auc=(0.8, 0.75), correlation=0.5).sample(500, 500, 20_000, rng=0)
    short_y, short = model.sample(30, 30, 10**6, rng=0)
    medium = make_data(10**5, rng)
    predictors = rng.standard_normal((20_000, 500, 5))
    outcomes = rng.logistic(size=(20_000, 500)) < predictors[..., 0]
    bootstrap = partial(rankroc.auc_interval, method="bootstrap", rng=0)

    def study(size: int) -> object:
        studies = 10**8 // size
        return simulate(model, rankroc.auc_interval, n_positives=size, n_studies=studies, rng=0)

    return {
        "auc, 10^6 vectors of 60": lambda: rankroc.auc(short_y, short),
        "auc_interval, 10^6 vectors of 60": lambda: rankroc.auc_interval(short_y, short),
        "auc, 20,000 vectors of 1,000": lambda: rankroc.auc(y, a),
        "auc_difference, 20,000 pairs of 1,000": lambda: rankroc.auc_difference(y, a, b),
        "sample, 10^6 studies of 100": lambda: model.sample(50, 50, 10**6, rng=0),
        "simulate, 2,000,000 studies of 100": partial(study, 50),
        "simulate, 200,000 studies of 1,000": partial(study, 500),
        "fit_logistic, 20,000 studies of 500 by 5": lambda: fit_logistic(outcomes, predictors),
        "bootstrap, 2,000 vectors of 1,000": lambda: bootstrap(y, a[:2000]),
        "bootstrap, 10^5 rows": lambda: bootstrap(medium.y, medium.a),
        "rank_features, 1,000 by 20,000": lambda: rankroc.rank_features(y, a.T),
        "max-T, 1,000 by 20,000": lambda: rankroc.rank_features(y, a.T, adjust="max-t", rng=0),
        **{f"{name}, 10^7 rows": partial(OPERATIONS[name], long) for name in ON_LONG_VECTORS},
    }


def least_seconds(job: Callable[[], object], threads: int) -> float:
    """Take the best of at least three runs, over at least half a second."""
    os.environ["RANKROC_NUM_THREADS"] = str(threads)
    times: list[float] = []
    while len(times) < 3 or sum(times) < 0.5:
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return min(times)


def main(pattern: str = "") -> None:
    counts = [1 << k for k in range(1, (os.cpu_count() or 1).bit_length())]
    print("| Job | 1 thread, ms |", " | ".join(map(str, counts)), "|")
    print("| --- " * (len(counts) + 2) + "|")
    for name, job in jobs().items():
        if re.search(pattern, name):
            alone = least_seconds(job, 1)
            gains = (f"{alone / least_seconds(job, threads):.1f}" for threads in counts)
            print(f"| {name} | {alone * 1e3:.0f} |", " | ".join(gains), "|", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
