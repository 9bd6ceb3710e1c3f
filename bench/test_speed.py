"""Times every contender on every job, after checking that it gets rankroc's answer."""

import math
import time
from functools import lru_cache, partial
from typing import Any

import numpy as np
import pytest

from job import Inputs, Job
from jobs import all_jobs

JOBS = {job.key: job for job in all_jobs()}
SECONDS = 0.4
SEED = 1


@lru_cache(maxsize=1)
def inputs_of(key: str) -> Inputs:
    return JOBS[key].make(np.random.default_rng(SEED))


@pytest.mark.parametrize(
    ("job", "who"),
    [
        pytest.param(job, who, id=f"{key}-{who}")
        for key, job in JOBS.items()
        for who in job.contenders
    ],
)
def test_speed(benchmark: Any, job: Job, who: str) -> None:
    contender, given = job.contenders[who], inputs_of(job.key)
    inputs = [contender.prepare(*one) for one in given[: math.ceil(contender.share * len(given))]]
    call, ours = contender.call, job.contenders["rankroc"]

    def run() -> None:
        for arguments in inputs:
            call(*arguments)

    rounds = 1
    if not contender.once:
        expected = ours.call(*ours.prepare(*given[0]))
        np.testing.assert_allclose(call(*inputs[0]), expected, rtol=0, atol=job.tolerance)
        start = time.perf_counter()
        run()
        rounds = min(200, max(3, int(SECONDS / (time.perf_counter() - start))))
    benchmark.pedantic(
        run, rounds=rounds, setup=partial(time.sleep, job.rest) if job.rest else None
    )
    benchmark.group = job.key
    benchmark.extra_info.update(
        job=job.name,
        kind=job.kind,
        who=who,
        targets=job.targets,
        seconds=contender.scale * benchmark.stats.stats.median / (len(inputs) * job.units),
    )
