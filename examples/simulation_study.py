"""The sampling distribution of the AUC and the coverage of its interval, from 10^7 studies.

python examples/simulation_study.py [--studies N] [--scheduler ADDRESS]
"""

import argparse
from contextlib import nullcontext
from functools import partial

import rankroc
from rankroc.studies import Binormal, simulate

ANALYSES = {
    "DeLong": partial(rankroc.auc_interval, method="delong"),
    "default": rankroc.auc_interval,
}


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=10**7)
    parser.add_argument("--scheduler", help="a Dask scheduler's address; else local threads")
    options = parser.parse_args(arguments)
    cluster = nullcontext()
    if options.scheduler:
        from distributed import Client

        cluster = Client(options.scheduler)
    with cluster as client:
        result = simulate(
            Binormal(auc=0.76),
            ANALYSES,
            n_positives=40,
            n_negatives=60,
            n_studies=options.studies,
            rng=0,
            executor=client,
            progress=True,
        )
    print(result)


if __name__ == "__main__":
    main()
