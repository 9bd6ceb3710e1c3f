"""The exact AUC of a vector that is larger than the memory of all workers together.

Needs the extra `dask`.
"""

import dask.array as da
from distributed import Client, LocalCluster

import rankroc


def vector(rows: int) -> tuple[da.Array, da.Array]:
    """Positives in the odd rows, and each score from 0 to rows - 1 once, in scrambled order.

    An odd multiplier keeps parity, so with an even number of rows the AUC is 0.5 + 1 / rows.
    """
    row = da.arange(rows, chunks=1_000_000)
    return row % 2 == 1, (row * 1_000_003 % rows).astype(float)


def main(rows: int = 200_000_000, memory_limit: int = 600_000_000) -> float:
    y, scores = vector(rows)
    print(f"{scores.nbytes / 1e6:,.0f} MB of scores on two workers of {memory_limit / 1e6:,.0f} MB")
    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 40}
    with (
        LocalCluster(
            n_workers=2, threads_per_worker=1, memory_limit=memory_limit, **options
        ) as cluster,
        Client(cluster),
    ):
        auc = rankroc.auc(y, scores).compute()
    print(f"AUC {auc}, expected {0.5 + 1 / rows}")
    return auc


if __name__ == "__main__":
    main()
