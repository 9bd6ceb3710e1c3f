"""Calls the kernel, and turns what it reports into errors and warnings."""

import math
from collections.abc import Callable
from typing import NamedTuple, TypeAlias, TypeVar, TypeVarTuple

from rankroc import _core
from rankroc._inputs.errors import explain, no_pair_error, one_class_error
from rankroc._inputs.samples import Sample
from rankroc._kernel.progress import watching
from rankroc._kernel.threads import thread_count
from rankroc._warnings import warn

Fields = TypeVar("Fields")
Arguments = TypeVarTuple("Arguments")
# The number of threads, and what to call with the share of the work that is done.
Team: TypeAlias = tuple[int, Callable[[float], None] | None]

ALONE: Team = (1, None)
# Up to this many scores in all, a call is over before a second thread could start.
SHORT = 8192


@_core.record
class Execution(NamedTuple):
    """A call's options `workers` and `progress`."""

    workers: int | None = None
    progress: bool | None = None
    quiet: bool = False  # A vector that lacks a class gives NaN with no error or warning.

    def again(self) -> "Execution":
        """Return the options for another pass over the same data, which reports nothing twice."""
        return Execution(self.workers, None if self.progress is None else False, True)


BY_DEFAULT = Execution()


def execution_of(workers: int | None, progress: bool | None) -> Execution:
    """Gather the two options, at no cost if neither is given."""
    return BY_DEFAULT if workers is None and progress is None else Execution(workers, progress)


def team_for(size: int, execution: Execution) -> Team:
    """Return the threads for a step over so many numbers, which shows no progress."""
    return ALONE if size <= SHORT else (thread_count(execution.workers), None)


def run(
    function: Callable[[Sample, Team, *Arguments], tuple[Fields, int]],
    sample: Sample,
    execution: Execution,
    *arguments: *Arguments,
    lenient: bool = False,
    heavy: bool = False,
) -> Fields:
    """Return the fields that a kernel function gives for a sample.

    If `lenient`, vectors that lack a class give NaN with no error or warning.
    A `heavy` function takes many passes, so even one short vector is worth threads.
    """
    workers, progress = execution.workers, execution.progress
    short = not heavy and sample.rows * (math.prod(sample.shape) if sample.shape else 1) <= SHORT
    try:
        if short and workers is None and progress is None:
            fields, one_class = function(sample, ALONE, *arguments)
        else:
            threads = thread_count(workers)
            with watching(progress) as bar:
                fields, one_class = function(sample, (threads, bar), *arguments)
    except _core.BadInputError as error:
        raise explain(sample, error) from None
    if one_class and not (lenient or execution.quiet):
        report_one_class(sample, one_class)
    return fields


def report_one_class(sample: Sample, count: int) -> None:
    """Refuse a vector that lacks a class or any pair, or warn of how many in a batch do."""
    if sample.ordering is None:
        refusal, fault = one_class_error(sample), "one class"
    else:
        refusal, fault = no_pair_error(sample, count), "no comparable pair"
    if refusal is not None:
        raise refusal
    warn(f"{count:,} of {math.prod(sample.shape):,} vectors have {fault} and give NaN")
