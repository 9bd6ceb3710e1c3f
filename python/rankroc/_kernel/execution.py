"""Calls the kernel, and turns what it reports into errors and warnings."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

from rankroc import _core
from rankroc._inputs.errors import explain, one_class_error
from rankroc._inputs.samples import Sample
from rankroc._kernel.progress import watching
from rankroc._kernel.threads import thread_count
from rankroc._warnings import warn

ALONE = (1, None)
# Up to this many scores in all, a call is over before a second thread could start.
SHORT = 8192


class Execution(NamedTuple):
    """A call's options `workers` and `progress`."""

    workers: int | None = None
    progress: bool | None = None


def run(
    function: Callable[..., tuple[Any, int]],
    sample: Sample,
    workers: int | None,
    progress: bool | None,
    *arguments: Any,
    lenient: bool = False,
    heavy: bool = False,
) -> Any:
    """Return the fields that a kernel function gives for a sample.

    If `lenient`, vectors that lack a class are left to the caller, and their number comes too.
    A `heavy` function takes many passes, so even one short vector is worth threads.
    """
    short = not heavy and sample.rows * (math.prod(sample.shape) if sample.shape else 1) <= SHORT
    try:
        if short and workers is None and progress is None:
            fields, one_class = function(sample, ALONE, *arguments)
        else:
            threads = thread_count(workers)
            with watching(progress) as bar:
                fields, one_class = function(sample, (threads, bar), *arguments)
    except _core.BadInputError as error:
        raise explain(sample, str(error)) from None
    if lenient:
        return fields, one_class
    if one_class:
        refusal = one_class_error(sample)
        if refusal is not None:
            raise refusal
        warn(f"{one_class:,} of {math.prod(sample.shape):,} vectors have one class and give NaN")
    return fields
