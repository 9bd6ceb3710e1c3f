"""The exact AUC of one vector that is split over many chunks.

Each chunk becomes a tally: per class, its distinct scores and their amounts. Heavy ties shrink to a
few entries. The tallies are cut at common splitters and shuffled so that each task holds one range
of scores. Pairs within a range are counted there, and pairs across ranges follow from the totals.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import partial
from operator import itemgetter
from typing import Any, NamedTuple

import dask.array as da
import numpy as np
from dask.base import tokenize
from dask.highlevelgraph import HighLevelGraph

from rankroc._inputs.arrays import Values, either
from rankroc._inputs.labels import distinct_labels, label_error
from rankroc._inputs.read_sample import NAMES, make_sample
from rankroc._kernel.calls import CurvePoints
from rankroc._kernel.points import points_of
from rankroc._types import Array

# A task cuts its tally into at most this many pieces, so P chunks make far fewer than P^2 tasks.
MOST_PIECES = 16
SAMPLES_PER_CHUNK = 256

# The ascending scores and their amounts, for the negatives and for the positives.
Tally = list[tuple[Array, Array]]
Counts = tuple[Fraction, Fraction, Fraction]
Key = tuple[str | int, ...]
Graph = dict[Key, tuple[object, ...]]


class Summary(NamedTuple):
    """What the rest of the graph needs to know of a chunk."""

    samples: Array
    entries: int
    labels: list[Any]
    negative_labels: list[Any]
    n_omitted: int


def auc_of_chunks(arrays: Mapping[str, da.Array], options: Mapping[str, Any]) -> da.Array:
    """Return the AUC as a Dask array of no dimensions."""
    _, aligned = da.unify_chunks(*(part for array in arrays.values() for part in (array, "i")))
    name, workers = f"auc-{tokenize(*aligned, dict(options))}", options["workers"]
    # One plain layer: dask.delayed would take cubic time to build this graph.
    graph: Graph = {}

    def add(step: str, *task: object) -> Key:
        key = (f"{step}-{name}", len(graph))
        graph[key] = task
        return key

    policy = "raise" if options["nan_policy"] == "raise" else "omit"
    reduce = partial(_reduce_chunk, options["pos_label"], policy, workers)
    chunks = zip(aligned[0].chunks[0], *(array.__dask_keys__() for array in aligned), strict=True)
    reduced = [add("reduce", reduce, *keys) for size, *keys in chunks if size]
    tallies, summaries = ([add("part", itemgetter(k), key) for key in reduced] for k in (0, 1))
    stages = max(1, math.ceil(math.log(len(reduced), MOST_PIECES)))
    fan = math.ceil(len(reduced) ** (1 / stages))
    splitters = add("splitters", partial(_choose_splitters, ranges=fan**stages), summaries)
    ranges = _shuffle(add, tallies, splitters, fan, stages, workers)
    counts = [add("count", partial(_count_range, workers=workers), pieces) for pieces in ranges]
    graph[name,] = (partial(_conclude, options=dict(options)), counts, summaries)
    return da.Array(HighLevelGraph.from_collections(name, graph, aligned), name, (), float)


def _shuffle(
    add: Callable[..., Key], tallies: list[Key], splitters: Key, fan: int, stages: int, workers: int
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
            cut = add("cut", partial(_cut, cuts=cuts, fan=fan, workers=workers), pieces, splitters)
            for digit in range(fan):
                arrived[first + digit * step + place % step].append(
                    add("piece", itemgetter(digit), cut)
                )
        held = arrived
    return held


def _tally(points: CurvePoints, scores: Array) -> Tally:
    distinct = scores[points.examples]
    tally = []
    for through in (points.negatives, points.positives):
        present = np.flatnonzero(through[1:] != through[:-1])
        amounts = np.diff(through[1:][present], prepend=0)
        small = amounts.astype(np.uint8) if amounts.max(initial=0) < 256 else amounts
        tally.append((distinct[present], small if (small == amounts).all() else amounts))
    return tally


def _reduce_chunk(
    pos_label: Any,
    nan_policy: str,
    workers: int,
    labels: Array,
    scores: Array,
    weights: Array | None = None,
) -> tuple[Tally, Summary]:
    sample = make_sample(NAMES, (labels, scores), weights, pos_label, "lower", nan_policy, None)
    points = points_of(sample, workers=workers)
    tally = _tally(points, np.ma.getdata(scores))
    distinct = np.sort(
        np.concatenate([s[:: 1 + len(points.examples) // SAMPLES_PER_CHUNK] for s, _ in tally])
    )
    read = sample.described().arguments[NAMES[0]]
    assert isinstance(read, Values)
    classes = distinct_labels(read)
    positive = 1 if sample.positive_label is None else sample.positive_label[0]
    others = distinct_labels(read._replace(mask=either(read.mask, read.data == positive)))
    entries = sum(len(s) for s, _ in tally)
    return tally, Summary(distinct, entries, classes, others, points.n_omitted)


def _choose_splitters(summaries: Sequence[Summary], ranges: int) -> Array:
    """Return scores that part the entries of all tallies into ranges of about one size."""
    samples = np.concatenate([summary.samples for summary in summaries])
    if not len(samples):
        return samples
    shares = [np.full(len(s.samples), s.entries / max(1, len(s.samples))) for s in summaries]
    order = samples.argsort()
    through = np.concatenate(shares)[order].cumsum()
    return samples[order][through.searchsorted(through[-1] * np.arange(1, ranges) / ranges)]  # type: ignore[no-any-return]


def _merge(pieces: Sequence[Tally], workers: int) -> tuple[CurvePoints, Array] | None:
    parts = [piece[c] for c in (0, 1) for piece in pieces]
    scores, amounts = (np.concatenate(column) for column in zip(*parts, strict=True))
    if not len(scores):
        return None
    labels = np.zeros(len(scores), bool)
    labels[sum(len(piece[0][0]) for piece in pieces) :] = True
    weights = None if (amounts == 1).all() else amounts
    sample = make_sample(NAMES, (labels, scores), weights, None, "lower", "raise", None)
    return points_of(sample, workers=workers), scores


def _cut(
    pieces: Sequence[Tally], splitters: Array, cuts: slice, fan: int, workers: int
) -> list[Tally]:
    merged = _merge(pieces, workers) if len(pieces) > 1 else None
    parts = []
    for scores, amounts in pieces[0] if merged is None else _tally(*merged):
        places = scores.searchsorted(splitters[cuts]) if len(scores) else [0] * (fan - 1)
        # Copies, since a view would keep the whole tally in memory.
        parts.append(
            [
                (s.copy(), a.copy())
                for s, a in zip(np.split(scores, places), np.split(amounts, places), strict=True)
            ]
        )
    return [list(pair) for pair in zip(*parts, strict=True)]


def _count_range(pieces: Sequence[Tally], workers: int) -> Counts:
    """Return the negatives, the positives, and twice the pairs in which the positive is higher."""
    merged = _merge(pieces, workers) if pieces else None
    if merged is None:
        return Fraction(0), Fraction(0), Fraction(0)
    negatives, positives = merged[0][:2]
    n, m = Fraction(negatives[-1]), Fraction(positives[-1])
    whole = max(n, m) < 2**53 and not any(
        (amounts % 1).any() for piece in pieces for _, amounts in piece
    )
    scale = Fraction(1)
    if whole:
        kind = np.int64 if 2 * n * m < 2**63 else object
        negatives, positives = (
            counts.astype(np.int64).astype(kind) for counts in (negatives, positives)
        )
    elif n and m:  # Products of raw weights could overflow or vanish.
        negatives, positives, scale = negatives / negatives[-1], positives / positives[-1], n * m
    (twice,) = (np.diff(positives) * (negatives[1:] + negatives[:-1])).sum(keepdims=True).tolist()
    return n, m, Fraction(twice) * scale


def _conclude(
    counts: Sequence[Counts], summaries: Sequence[Summary], options: Mapping[str, Any]
) -> np.float64:
    classes = list(dict.fromkeys(label for summary in summaries for label in summary.labels))
    others = {label for summary in summaries for label in summary.negative_labels}
    if len(classes) != 2 or len(others) != 1:
        raise label_error(
            Values(np.arange(len(classes)), None, classes), options["pos_label"], NAMES[0]
        )
    if options["nan_policy"] == "propagate" and any(s.n_omitted for s in summaries):
        return np.float64(np.nan)
    negatives = positives = twice = Fraction(0)
    for n, m, within in counts:
        twice += within + 2 * m * negatives
        negatives, positives = negatives + n, positives + m
    if not negatives * positives:
        raise ValueError("only one class is left once missing or weightless rows are dropped")
    share = min(twice / (2 * negatives * positives), Fraction(1))
    return np.float64(share if options["direction"] == "higher" else 1 - share)
