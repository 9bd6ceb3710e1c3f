"""Prints the peak memory that one contender adds to a fresh process in one call. Linux only."""

import ctypes
import re
import sys
from pathlib import Path

import numpy as np

from jobs import all_jobs


def resident_bytes(field: str) -> int:
    return 1024 * int(re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[0])


def main(key: str, who: str) -> None:
    job = next(job for job in all_jobs() if job.key == key)
    contender = job.contenders[who]
    given = job.make(np.random.default_rng(1))[0]
    # A short call first loads code and starts thread pools, which are not the job's memory.
    contender.call(
        *contender.prepare(*(part[(slice(60),) * np.ndim(part)].copy() for part in given))
    )
    arguments = contender.prepare(*given)
    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")  # Resets the high-water mark.
    before = resident_bytes("VmRSS")
    contender.call(*arguments)
    print(resident_bytes("VmHWM") - before)


if __name__ == "__main__":
    main(*sys.argv[1:])
