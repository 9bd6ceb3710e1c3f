"""The exact AUC, its variance and the curve of one vector that is split over many chunks.

Each chunk becomes a tally, in which heavy ties shrink to a few entries. For a curve the tallies are
merged into one. For the AUC they are cut at common splitters and shuffled, so that each task holds
one range of scores: pairs within a range are counted there, and the rest follow from the totals.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import partial, reduce
from operator import itemgetter
from typing import Any, NamedTuple

import dask.array as da
import numpy as np
from dask.base import tokenize
from dask.delayed import Delayed
from dask.highlevelgraph import HighLevelGraph

from rankroc._analyses.curves.roc import Roc
from rankroc._analyses.streams.batches import read_batch
from rankroc._analyses.streams.census import (
    Census,
    Options,
    combined,
    is_undefined,
    read_options,
)
from rankroc._analyses.streams.curve import curve_of
from rankroc._analyses.streams.pair_sums import (
    PairSums,
    auc_from,
    pair_sums,
    summed_sample,
    total,
)
from rankroc._analyses.streams.tally import Tally, joined, merged
from rankroc._inputs.arrays import Values
from rankroc._inputs.samples import Sample
from rankroc._kernel.execution import Execution
from rankroc._types import Array

# A task cuts its tally into at most this many pieces, so P chunks make far fewer than P^2 tasks.
MOST_PIECES = 16
SAMPLES_PER_CHUNK = 256

Key = tuple[str | int, ...]


class Summary(NamedTuple):
    """What the rest of the graph needs to know of a chunk."""

    census: Census
    samples: Array
    entries: int


class _Chunks:
    """A graph that starts with each chunk's tally and summary."""

    def __init__(self, what: str, arrays: Mapping[str, da.Array], given: Mapping[str, Any]) -> None:
        self.options = read_options(*map(given.get, Options._fields))
        self.execution = Execution(given["workers"], False)
        indexed = (part for array in arrays.values() for part in (array, "i"))
        _, self.arrays = da.unify_chunks(*indexed)
        self.name = f"{what}-{tokenize(*self.arrays, dict(given))}"
        # One plain layer: dask.delayed would take cubic time to build this graph.
        self.graph: dict[Key, tuple[object, ...]] = {}
        read = partial(_reduce_chunk, self.options, self.execution)
        keys = (array.__dask_keys__() for array in self.arrays)
        chunks = zip(self.arrays[0].chunks[0], *keys, strict=True)
        reduced = [self.add("reduce", read, *chunk) for size, *chunk in chunks if size]
        self.tallies, self.summaries = (
            [self.add("part", itemgetter(k), key) for key in reduced] for k in (0, 1)
        )

    def add(self, step: str, *task: object) -> Key:
        key = (f"{step}-{self.name}", len(self.graph))
        self.graph[key] = task
        return key

    def sums(self, squares: bool) -> list[Key]:
        """Add the tasks that give the sums of each range of scores, in ascending order."""
        stages = max(1, math.ceil(math.log(len(self.tallies), MOST_PIECES)))
        fan = math.ceil(len(self.tallies) ** (1 / stages))
        choose = partial(_choose_splitters, ranges=fan**stages)
        splitters = self.add("splitters", choose, self.summaries)
        ranges = _shuffle(self.add, self.tallies, splitters, fan, stages, self.execution)
        count = partial(_count_range, execution=self.execution, squares=squares)
        return [self.add("count", count, pieces) for pieces in ranges]

    def ending_in(self, conclude: Callable[..., Any], parts: list[Key]) -> HighLevelGraph:
        """Return the graph, whose last task is `conclude(parts, census, options)`."""
        last = partial(_conclude, conclude, self.options)
        self.graph[self.name,] = last, parts, self.summaries
        return HighLevelGraph.from_collections(self.name, self.graph, self.arrays)


def auc_of_chunks(arrays: Mapping[str, da.Array], options: Mapping[str, Any]) -> da.Array:
    """Return the AUC as a Dask array of no dimensions."""
    chunks = _Chunks("auc", arrays, options)
    return da.Array(chunks.ending_in(_auc, chunks.sums(squares=False)), chunks.name, (), float)


def inference_on_chunks(
    arrays: Mapping[str, da.Array],
    options: Mapping[str, Any],
    infer: Callable[[Sample], Array],
    dtype: np.dtype[Any],
) -> da.Array:
    """Return what `infer` makes of the AUC and DeLong's variance, with no dimensions."""
    chunks = _Chunks("inference", arrays, options)
    graph = chunks.ending_in(partial(_inference, infer), chunks.sums(squares=True))
    return da.Array(graph, chunks.name, (), meta=np.empty((), dtype))


def curve_of_chunks(
    arrays: Mapping[str, da.Array], options: Mapping[str, Any], scale: Values | None
) -> Delayed:
    """Return the curve, delayed. `scale` has the categories or precision that the chunks lack."""
    chunks = _Chunks("roc", arrays, {**options, "scale": scale})
    tallies, merge = chunks.tallies, partial(merged, execution=chunks.execution)
    while len(tallies) > MOST_PIECES:
        starts = range(0, len(tallies), MOST_PIECES)
        tallies = [chunks.add("merge", merge, tallies[k : k + MOST_PIECES]) for k in starts]
    graph = chunks.ending_in(partial(_curve, scale, options["name"], chunks.execution), tallies)
    return Delayed((chunks.name,), graph, layer=chunks.name)


def _shuffle(
    add: Callable[..., Key],
    tallies: list[Key],
    splitters: Key,
    fan: int,
    stages: int,
    execution: Execution,
) -> list[list[Key]]:
    """Return the pieces of each range. Each stage settles one digit of a range's number."""
    held: list[list[Key]] = [[] for _ in range(fan**stages)]
    for k, tally in enumerate(tallies):
        held[k * len(held) // len(tallies)].append(tally)
    for step in (fan**digit for digit in reversed(range(stages))):
        arrived: list[list[Key]] = [[] for _ in held]
        for place, pieces in enumerate(held):
            if not pieces:
                continue
            first = place - place % (step * fan)
            cuts = slice(first + step - 1, first + step * (fan - 1), step)
            cut = add(
                "cut", partial(_cut, cuts=cuts, fan=fan, execution=execution), pieces, splitters
            )
            for digit in range(fan):
                arrived[first + digit * step + place % step].append(
                    add("piece", itemgetter(digit), cut)
                )
        held = arrived
    return held


def _reduce_chunk(
    options: Options,
    execution: Execution,
    labels: Array,
    scores: Array,
    weights: Array | None = None,
) -> tuple[Tally, Summary]:
    rows, census = read_batch(labels, scores, weights, options, execution)
    tally = merged([rows], execution)
    if scores.dtype == object:  # Chunks read as different types would not compare exactly.
        tally = tally._replace(scores=tally.scores.astype(object))
    samples = tally.scores[:: 1 + tally.size // SAMPLES_PER_CHUNK].copy()
    return tally, Summary(census, samples, tally.size)


def _choose_splitters(summaries: Sequence[Summary], ranges: int) -> Array:
    """Return scores that part the entries of all tallies into ranges of about one size."""
    summaries = [summary for summary in summaries if summary.entries]
    if not summaries:
        return np.empty(0)
    samples = np.concatenate([summary.samples for summary in summaries])
    shares = [np.full(len(s.samples), s.entries / len(s.samples)) for s in summaries]
    order = samples.argsort()
    through = np.concatenate(shares)[order].cumsum()
    return samples[order][through.searchsorted(through[-1] * np.arange(1, ranges) / ranges)]  # type: ignore[no-any-return]


def _cut(
    pieces: Sequence[Tally], splitters: Array, cuts: slice, fan: int, execution: Execution
) -> list[Tally]:
    tally = merged(pieces, execution) if len(pieces) > 1 else pieces[0]
    places = tally.scores.searchsorted(splitters[cuts]) if tally.size else [0] * (fan - 1)
    # Copies, since a view would keep the whole tally in memory.
    return [
        Tally._make(None if column is None else column[start:stop].copy() for column in tally)
        for start, stop in zip([0, *places], [*places, tally.size], strict=True)
    ]


def _count_range(pieces: Sequence[Tally], execution: Execution, squares: bool) -> PairSums:
    return pair_sums(joined(pieces), execution, squares)


def _conclude(
    conclude: Callable[..., Any], options: Options, parts: list[Any], summaries: list[Summary]
) -> Any:
    census = reduce(partial(combined, options=options), (s.census for s in summaries))
    return conclude(parts, census, options)


def _auc(ranges: list[PairSums], census: Census, options: Options) -> np.float64:
    undefined = is_undefined(census, options)
    return np.float64(np.nan if undefined else auc_from(total(ranges), options.direction))


def _inference(
    infer: Callable[[Sample], Array], ranges: list[PairSums], census: Census, options: Options
) -> Array:
    return infer(summed_sample(total(ranges), census, options))


def _curve(
    scale: Values | None,
    name: str | None,
    execution: Execution,
    tallies: list[Tally],
    census: Census,
    options: Options,
) -> Roc:
    if scale is not None and scale.ranked:
        tallies = [t._replace(scores=np.asarray(scale.levels)[t.scores]) for t in tallies if t.size]
    elif scale is not None:
        categories = None if scale.levels is None else list(scale.levels)
        census = census._replace(categories=categories, epsilon=scale.epsilon)
    return curve_of(tallies, census, options, name, execution)
