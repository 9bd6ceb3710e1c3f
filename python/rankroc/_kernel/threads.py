"""How many threads a call may use."""

import math
import os
from functools import cache
from pathlib import Path

from rankroc._inputs.options import integer
from rankroc._nesting import NESTING

MOST_THREADS = 1024


def thread_count(workers: int | None) -> int:
    """Resolve `workers`: the argument, else the environment, else the CPUs on offer."""
    if workers is not None:
        count = integer(workers, "workers")
        if count == -1:
            return _available_cpus()
        if count < 1:
            raise ValueError(
                f"workers is {count}; pass a positive number, -1 for all CPUs, or None"
            )
        return min(count, MOST_THREADS)
    if (nesting := NESTING.get()) is not None:
        return nesting.threads
    own = os.environ.get("RANKROC_NUM_THREADS", "").strip()
    if own and not (own.isdecimal() and int(own) > 0):
        raise ValueError(f"RANKROC_NUM_THREADS is {own!r}; set it to a positive integer")
    # OpenMP allows a list, outermost level first. Its variable is not ours to reject.
    text = own or os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
    return min(int(text), MOST_THREADS) if text.isdecimal() and int(text) > 0 else _available_cpus()


def _available_cpus() -> int:
    cpus = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cpus or 1, cgroup_cpus())


@cache
def cgroup_cpus(root: Path = Path("/")) -> int:
    """Return the tightest CPU quota of this process's control groups and their ancestors."""
    mount = root / "sys/fs/cgroup"
    limit = MOST_THREADS
    for line in _words(root / "proc/self/cgroup"):
        controllers, _, path = line.partition(":")[2].partition(":")
        if controllers and not _has_cpu(controllers):
            continue
        group = Path(path.lstrip("/"))
        # Version 1 mounts the controllers under a name that may list them in another order.
        tops = [top for top in mount.glob("*") if _has_cpu(top.name)] if controllers else [mount]
        for folder in (top / part for top in tops for part in (group, *group.parents)):
            quota = _words(folder / "cpu.max") or (
                _words(folder / "cpu.cfs_quota_us") + _words(folder / "cpu.cfs_period_us")
            )
            if len(quota) == 2 and quota[0].isdecimal():
                limit = min(limit, math.ceil(int(quota[0]) / int(quota[1])))
    return limit


def _has_cpu(controllers: str) -> bool:
    return "cpu" in controllers.split(",")


def _words(path: Path) -> list[str]:
    try:
        return path.read_text().split()
    except OSError:
        return []
