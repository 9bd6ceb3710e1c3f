"""Progress bars."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from rankroc._inputs.options import optional_flag
from rankroc._nesting import NESTING

DELAY_SECONDS = 2.0
STEPS = 1000


class Progress:
    """A bar that is drawn at once if forced, else after a delay and only for a person to see."""

    def __init__(self, forced: bool) -> None:
        self._due: float | None = time.monotonic() + DELAY_SECONDS
        self._bar: Any = _open_bar(0.0) if forced else None

    def __call__(self, share_done: float) -> None:
        if self._bar is not None:
            self._bar.update(int(share_done * STEPS) - self._bar.n)
        elif self._due is not None and time.monotonic() >= self._due:
            self._due = None
            self._bar = _open_bar(share_done) if _is_watched() else None

    def close(self, finished: bool) -> None:
        """Fill the bar if the work finished, and end its line."""
        if self._bar is not None:
            if finished:
                self(1.0)
            self._bar.close()


@contextmanager
def watching(progress: bool | None) -> Iterator[Progress | None]:
    """Resolve the option `progress` for a stretch of work."""
    forced = optional_flag(progress, "progress")
    hidden = forced is False or NESTING.get() is not None
    bar, finished = None if hidden else Progress(bool(forced)), False
    try:
        yield bar
        finished = True
    finally:
        if bar is not None:
            bar.close(finished)


def _is_watched() -> bool:
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())


def _open_bar(share_done: float) -> Any:
    from tqdm import tqdm

    class Bar(tqdm):  # type: ignore[type-arg]
        monitor_interval = 0  # tqdm's monitor thread would outlive the call.

    return Bar(
        total=STEPS,
        initial=int(share_done * STEPS),
        miniters=0,
        desc="rankroc",
        bar_format="{l_bar}{bar}| {elapsed}<{remaining}",
    )
