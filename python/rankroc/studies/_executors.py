"""Handing tasks to threads or to a cluster, and taking their answers in order."""

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import islice
from mmap import mmap
from threading import Event
from typing import Any, TypeVar

Task = TypeVar("Task")
Answer = TypeVar("Answer")
ROOM_FOR_A_THREAD = 32 << 20  # Bytes.


def started_pool(threads: int) -> ThreadPoolExecutor | None:
    """Return a pool whose threads all run, or None if the system allows no more threads."""
    pool, started = ThreadPoolExecutor(threads, "rankroc"), Event()
    try:
        for _ in range(threads):  # A pool starts a thread only while all its others are busy.
            # Python waits for ever on a new thread that has room for its stack and no more.
            mmap(-1, ROOM_FOR_A_THREAD).close()
            pool.submit(started.wait)
    except (OSError, RuntimeError):
        pool.shutdown(wait=False)
        return None
    finally:
        started.set()
    return pool


def as_executor(given: Any) -> Any:
    """Take a Dask client or an executor."""
    if hasattr(given, "get_executor"):
        return given.get_executor(pure=False)
    if not hasattr(given, "submit"):
        raise TypeError(f"executor is {given!r}; pass a Dask Client or an Executor")
    return given


def in_order(
    executor: Any, work: Callable[[Task], Answer], tasks: Iterator[Task], most: int
) -> Iterator[tuple[Task, Answer]]:
    """As `executor.map`, with at most `most` tasks handed out at a time."""
    waiting: deque[tuple[Task, Future[Answer]]] = deque()
    try:
        while True:
            waiting.extend(
                (t, executor.submit(work, t)) for t in islice(tasks, most - len(waiting))
            )
            if not waiting:
                return
            task, future = waiting.popleft()
            yield task, future.result()
    finally:
        for _, future in waiting:
            future.cancel()
