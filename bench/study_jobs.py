"""Whole coverage studies, generation included, beside one written by hand in numpy and numba."""

from functools import partial

import numba
import numpy as np
from scipy.special import ndtri

import rankroc
from job import Contender, Inputs, Job
from rankroc.studies import Binormal, simulate
from recipes import Array

AUC, SCORES = 0.8, 5 * 10**7
BLOCK_SCORES = 1 << 15
SHIFT, Z = np.sqrt(2) * ndtri(AUC), ndtri(0.975)


@numba.njit(cache=True)
def _spread(own: Array, others: Array) -> tuple[float, float]:
    """The mean and the variance of the mean of one class's share of the other below it."""
    below = not_above = total = squares = 0
    for score in own:
        while below < len(others) and others[below] < score:
            below += 1
        not_above = max(not_above, below)
        while not_above < len(others) and others[not_above] == score:
            not_above += 1
        total += below + not_above
        squares += (below + not_above) ** 2
    m, twice = len(own), 2 * len(others)
    return total / (m * twice), (squares - total * (total / m)) / (m * (m - 1) * twice**2)


@numba.njit(cache=True)
def _covered(positives: Array, negatives: Array, truth: float) -> int:
    count = 0
    for study in range(len(positives)):
        auc, variance = _spread(positives[study], negatives[study])
        variance += _spread(negatives[study], positives[study])[1]
        count += (auc - truth) ** 2 <= Z * Z * variance
    return count


def _by_hand(m: int, n: int, n_studies: int) -> float:
    rng, block, covered = np.random.default_rng(0), max(1, BLOCK_SCORES // (m + n)), 0
    for start in range(0, n_studies, block):
        count = min(block, n_studies - start)
        positives, negatives = rng.standard_normal((count, m)), rng.standard_normal((count, n))
        positives += SHIFT
        positives.sort()
        negatives.sort()
        covered += _covered(positives, negatives, AUC)
    return covered / n_studies


def _simulated(method: str | None, m: int, n: int, n_studies: int) -> float:
    analysis = partial(rankroc.auc_interval, method=method)
    sizes = {"n_positives": m, "n_negatives": n, "n_studies": n_studies}
    return simulate(Binormal(auc=AUC), analysis, **sizes, rng=0).coverage[0]


def _sizes(m: int, n: int, _: np.random.Generator) -> Inputs:
    return [(m, n, SCORES // (m + n))]


def all_jobs() -> list[Job]:
    jobs = []
    for rows, target in ((100, 8), (1000, 10)):
        for kind, method, m in (
            ("normal", "delong", rows // 2),
            ("default method", None, rows // 2),
            ("rare", "delong", rows // 10),
        ):
            contenders = {
                "rankroc": Contender(partial(_simulated, method)),
                "recipe": Contender(_by_hand),
            }
            make, units = partial(_sizes, m, rows - m), SCORES // rows
            tolerance = 0.006 if method else 0.03
            jobs.append(
                Job(f"study-{rows}", kind, make, contenders, (None, target), units, tolerance)
            )
    return jobs
