"""Gives the peers their best settings, and prints the ratios and peak memory as Markdown tables."""

import os
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import pytest

from durations import duration

Timings = dict[str, dict[str, Any]]
MEASURED = pytest.StashKey[dict[str, dict[str, Timings]]]()
MEMORY_JOBS = ("auc-10000000", "batch-1000", "delong-400000", "bootstrap-10000")
TIME_SORT = """
import timeit, numpy
rows = numpy.random.default_rng(0).random((100, 5000))
print(min(timeit.repeat(lambda: numpy.sort(rows), number=5)))
"""


def _run(*arguments: str, **environment: str) -> float:
    command = [sys.executable, "-W", "ignore", *arguments]
    return float(subprocess.check_output(command, env=os.environ | environment))


def pytest_configure(config: pytest.Config) -> None:
    config.stash[MEASURED] = defaultdict(lambda: defaultdict(dict))
    # On some CPUs numpy's AVX-512 sort is slower than its AVX2 sort.
    no_avx512 = {"NPY_DISABLE_CPU_FEATURES": "X86_V4 AVX512_ICL AVX512_SPR"}
    if _run("-c", TIME_SORT, **no_avx512) < 0.9 * _run("-c", TIME_SORT):
        os.environ.update(no_avx512)
    # rapidstats's bootstrap can overflow the default stack of its threads.
    os.environ.setdefault("RUST_MIN_STACK", str(1 << 28))


@pytest.fixture(autouse=True)
def _record(request: pytest.FixtureRequest, benchmark: Any) -> Iterator[None]:
    yield
    if info := benchmark.extra_info:
        request.config.stash[MEASURED][info["job"]][info["kind"]][info["who"]] = info


def _fastest_library(timings: Timings) -> str | None:
    libraries = timings.keys() - {"rankroc", "recipe"}
    return min(libraries, key=lambda who: timings[who]["seconds"], default=None)


def _ratios(timings: Timings, share: float) -> list[str]:
    """The ratios over the library and the recipe. A star marks a missed target."""
    ours, cells = timings["rankroc"], []
    for who, target in zip((_fastest_library(timings), "recipe"), ours["targets"], strict=True):
        if who in timings:
            ratio = timings[who]["seconds"] / ours["seconds"]
            cells.append(f"{ratio:.{int(ratio < 20)}f}" + "*" * (ratio < share * (target or 0)))
    return cells


def _table(header: list[str], rows: Iterable[list[str]]) -> Iterator[str]:
    yield ""
    for cells in (header, ["---"] * len(header), *rows):
        yield f"| {' | '.join(cells)} |"


def _headline(name: str, timings: Timings, share: float) -> list[str]:
    library = _fastest_library(timings)
    times = [
        duration(timings[who]["seconds"]) if who in timings else ""
        for who in ("rankroc", library, "recipe")
    ]
    targets = " / ".join(
        f"{share * target:.3g}" for target in timings["rankroc"]["targets"] if target
    )
    return [
        name,
        times[0],
        f"{times[1]} ({library})" if library else "",
        times[2],
        " / ".join(_ratios(timings, share)),
        targets,
    ]


def _memory(name: str, timings: Timings) -> list[str]:
    script, library = str(Path(__file__).with_name("memory.py")), _fastest_library(timings)
    return [name] + [
        f"{_run(script, f'{name}-normal', who) / 1e6:.1f}" if who in timings else ""
        for who in ("rankroc", library, "recipe")
    ]


def pytest_terminal_summary(terminalreporter: Any, config: pytest.Config) -> None:
    jobs = {
        name: {kind: timings for kind, timings in kinds.items() if "rankroc" in timings}
        for name, kinds in config.stash[MEASURED].items()
    }
    share = 2 / 3 if os.environ.get("RANKROC_ISA") == "avx2" else 1
    normal = {name: kinds["normal"] for name, kinds in jobs.items() if "normal" in kinds}
    others = list(dict.fromkeys(k for kinds in jobs.values() for k in kinds if k != "normal"))
    lines = [
        *_table(
            ["Job", "rankroc", "Fastest library", "Recipe", "Ratios", "Targets"],
            (_headline(name, timings, share) for name, timings in normal.items()),
        ),
        *_table(
            ["Job", *others],
            (
                [
                    name,
                    *(
                        " / ".join(_ratios(kinds[k], share / 2)) if k in kinds else ""
                        for k in others
                    ),
                ]
                for name, kinds in jobs.items()
                if kinds.keys() - {"normal"}
            ),
        ),
    ]
    if sys.platform == "linux":
        lines += _table(
            ["Peak memory, MB", "rankroc", "Fastest library", "Recipe"],
            (_memory(name, normal[name]) for name in MEMORY_JOBS if name in normal),
        )
    terminalreporter.section("times as fast as the fastest library / the recipe")
    terminalreporter.write_line("\n".join(lines))
