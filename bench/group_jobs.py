"""AUCs by group against polars' rank sums, and averages over many labels."""

import warnings
from collections.abc import Iterator
from functools import partial

import numpy as np
import polars as pl
from sklearn.metrics import roc_auc_score

import data
import rankroc
from job import Contender, Inputs, Job

# Rows, groups, and how the key is given.
KEYED = [
    (10**7, 10**6, ""),
    (10**6, 20, ""),
    (10**6, 10**4, "-text"),
    (10**6, 10**5, "-text"),
    (10**6, 10**4, "-long-text"),
    (10**6, 10**4, "-two-keys"),
]


def _grouped(n: int, groups: int, form: str, kind: str, rng: np.random.Generator) -> Inputs:
    y, x = data.sample(rng, n, kind)
    codes = pl.Series(rng.integers(groups, size=n))
    keys = {"key": codes}
    if form == "-text":
        keys = {"key": "user-" + codes.cast(pl.String)}
    elif form == "-long-text":
        keys = {"key": pl.Series([rng.bytes(16).hex() for _ in range(groups)]).gather(codes)}
    elif form == "-two-keys":
        keys = {"week": codes % 50, "site": "site-" + (codes // 50).cast(pl.String)}
    return [(pl.DataFrame({"y": y, "x": x, **keys}),)]


def _rankroc_by_group(frame: pl.DataFrame, intervals: bool = False) -> float:
    with warnings.catch_warnings(action="ignore"):
        result = rankroc.auc_by_group(frame["y"], frame["x"], frame[:, 2:], intervals=intervals)
    return np.nanmean(result.auc)


def _polars_rank_sums(frame: pl.DataFrame) -> float:
    ranks = pl.col("x").rank().filter(pl.col("y")).sum()
    sums = frame.group_by(frame.columns[2:]).agg(
        ranks=ranks, m=pl.col("y").sum().cast(float), n=(~pl.col("y")).sum()
    )
    m = pl.col("m")
    return sums.select(
        ((pl.col("ranks") - m * (m + 1) / 2) / (m * pl.col("n"))).fill_nan(None).mean()
    ).item()


def by_group(kind: str) -> Iterator[Job]:
    contenders = {"rankroc": Contender(_rankroc_by_group), "polars": Contender(_polars_rank_sums)}
    for n, groups, form in KEYED:
        make = partial(_grouped, n, groups, form, kind)
        yield Job(f"groups-{groups}{form}", kind, make, contenders, (3 if form else 2, None))


def intervals(kind: str) -> Iterator[Job]:
    """Intervals may take three times as long as the bare call."""
    contenders = {
        "rankroc": Contender(partial(_rankroc_by_group, intervals=True)),
        "bare call": Contender(_rankroc_by_group),
    }
    for n, groups in ((1000, 5), (10**6, 20), (10**6, 10**5)):
        make = partial(_grouped, n, groups, "", kind)
        yield Job(f"group-intervals-{groups}", kind, make, contenders, (1 / 3, None))


def _tables(n: int, labels: int, kind: str, rng: np.random.Generator) -> Inputs:
    columns = [data.sample(rng, n, kind) for _ in range(labels)]
    return [tuple(np.stack(table, 1) for table in zip(*columns, strict=True))]


def _multilabel(average: str, y: np.ndarray, x: np.ndarray) -> float:
    return rankroc.multilabel_auc(y, x, average=average).estimate


def many_labels(kind: str) -> Iterator[Job]:
    """scikit-learn gives no interval."""
    for average in ("macro", "micro"):
        contenders = {
            "rankroc": Contender(partial(_multilabel, average)),
            "scikit-learn": Contender(partial(roc_auc_score, average=average)),
        }
        for n, labels in ((2000, 200), (100_000, 14)):
            make = partial(_tables, n, labels, kind)
            yield Job(f"multilabel-{average}-{labels}", kind, make, contenders, (2, None))


def all_jobs() -> list[Job]:
    makers = (by_group, intervals, many_labels)
    return [job for make in makers for kind in ("normal", "rounded") for job in make(kind)]
