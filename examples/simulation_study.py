"""The sampling distribution of the AUC and the coverage of its interval, from 10^7 samples.

Scores are generated and analysed a chunk at a time, so memory stays bounded.

    python examples/simulation_study.py [--vectors N] [--scheduler ADDRESS]
"""

import argparse

import dask
import dask.array as da
import numpy as np
from dask.diagnostics import ProgressBar
from distributed import Client, progress
from scipy.special import ndtr

import rankroc

SHIFT = 1.0
TRUE_AUC = ndtr(SHIFT / np.sqrt(2))


def study(vectors: int) -> dict[str, da.Array]:
    y = np.arange(100) < 40
    scores = (
        da.random.default_rng(0).standard_normal((vectors, 100), chunks=(50_000, -1)) + SHIFT * y
    )
    result = rankroc.auc_interval(y, scores, axis=1)
    return {
        "mean AUC": result.estimate.mean(),
        "standard deviation": result.estimate.std(),
        "coverage": ((result.low <= TRUE_AUC) & (result.high >= TRUE_AUC)).mean(),
    }


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--vectors", type=int, default=10**7)
    parser.add_argument(
        "--scheduler", help="address of a Dask scheduler; local threads if left out"
    )
    options = parser.parse_args(arguments)
    if options.scheduler:
        with Client(options.scheduler):
            (running,) = dask.persist(study(options.vectors))
            progress(list(running.values()))
            (summary,) = dask.compute(running)
    else:
        with ProgressBar():
            (summary,) = dask.compute(study(options.vectors))
    print(f"\ntrue AUC: {TRUE_AUC:.5f}")
    for name, value in summary.items():
        print(f"{name}: {value:.5f}")


if __name__ == "__main__":
    main()
