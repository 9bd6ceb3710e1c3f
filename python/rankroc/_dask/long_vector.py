"""The exact AUC of one vector that is split over many chunks.

Each chunk becomes a tally: per class, its distinct scores and their amounts. Heavy ties shrink to a
few entries. The tallies are cut at common splitters and shuffled so that each task holds one range
of scores. Pairs within a range are counted there, and pairs across ranges follow from the totals.
"""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import dask
import dask.array as da
import numpy as np

from rankroc._analyses.points import Points, points_of
from rankroc._inputs.labels import distinct_labels, label_error
from rankroc._inputs.prepare import NAMES, make_sample
from rankroc._inputs.values import Values
from rankroc._types import Array

# A task cuts its tally into at most this many pieces, so P chunks make far fewer than P^2 tasks.
MOST_PIECES = 16
SAMPLES_PER_CHUNK = 256

# The ascending scores and their amounts, for the negatives and for the positives.
Tally = list[tuple[Array, Array]]


class Summary(NamedTuple):
    """What the rest of the graph needs to know of a chunk."""

    samples: Array
    entries: int
    labels: list[Any]
    n_omitted: int


def auc_of_chunks(arrays: Mapping[str, da.Array], options: Mapping[str, Any]) -> da.Array:
    """Return the AUC as a Dask array of no dimensions."""
    pos_label, workers = options["pos_label"], options["workers"]
    _, aligned = da.unify_chunks(*(part for array in arrays.values() for part in (array, "i")))
    chunks = zip(aligned[0].chunks[0], *(array.to_delayed() for array in aligned), strict=True)
    policy = "raise" if options["nan_policy"] == "raise" else "omit"
    reduce = dask.delayed(_reduce_chunk, nout=2, pure=True)
    reduced = [reduce(pos_label, policy, workers, *chunk) for size, *chunk in chunks if size]
    summaries = dask.delayed(list, pure=True)([summary for _, summary in reduced])

    stages = max(1, math.ceil(math.log(len(reduced), MOST_PIECES)))
    fan = math.ceil(len(reduced) ** (1 / stages))
    splitters = dask.delayed(_choose_splitters, pure=True)(summaries, fan**stages)
    ranges = _shuffle([tally for tally, _ in reduced], splitters, fan, stages, workers)
    counts = [dask.delayed(_count_range, pure=True)(pieces, workers) for pieces in ranges]
    value = dask.delayed(_conclude, pure=True)(counts, summaries, dict(options))
    return da.from_delayed(value, (), float)


def _shuffle(
    tallies: list[Any], splitters: Any, fan: int, stages: int, workers: int
) -> list[list[Any]]:
    """Return the pieces of each range. Each stage settles one digit of a range's number."""
    held: list[list[Any]] = [[] for _ in range(fan**stages)]
    for k, tally in enumerate(tallies):
        held[k * len(held) // len(tallies)].append(tally)
    for step in (fan**digit for digit in reversed(range(stages))):
        arrived: list[list[Any]] = [[] for _ in held]
        for place, pieces in enumerate(held):
            if not pieces:
                continue
            first = place - place % (step * fan)
            cuts = slice(first + step - 1, first + step * (fan - 1), step)
            cut = dask.delayed(_cut, nout=fan, pure=True)(pieces, splitters, cuts, fan, workers)
            for digit in range(fan):
                arrived[first + digit * step + place % step].append(cut[digit])
        held = arrived
    return held


def _tally(points: Points, scores: Array) -> Tally:
    distinct = scores[points.examples]
    tally = []
    for through in (points.negatives, points.positives):
        present = np.flatnonzero(through[1:] != through[:-1])
        found = np.diff(through[1:][present], prepend=0)
        small = found.astype(np.uint8) if found.max(initial=0) < 256 else found
        tally.append((distinct[present], small if (small == found).all() else found))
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
    return tally, Summary(
        distinct, sum(len(s) for s, _ in tally), distinct_labels(read), points.n_omitted
    )


def _choose_splitters(summaries: Sequence[Summary], ranges: int) -> Array:
    """Return scores that part the entries of all tallies into ranges of about one size."""
    samples = np.concatenate([summary.samples for summary in summaries])
    if not len(samples):
        return samples
    shares = [np.full(len(s.samples), s.entries / max(1, len(s.samples))) for s in summaries]
    order = samples.argsort()
    through = np.concatenate(shares)[order].cumsum()
    return samples[order][through.searchsorted(through[-1] * np.arange(1, ranges) / ranges)]  # type: ignore[no-any-return]


def _merge(pieces: Sequence[Tally], workers: int) -> tuple[Points, Array] | None:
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


def _count_range(pieces: Sequence[Tally], workers: int) -> tuple[Any, Any, Any]:
    """Return the negatives, the positives, and twice the pairs in which the positive is higher."""
    merged = _merge(pieces, workers) if pieces else None
    if merged is None:
        return 0, 0, 0
    negatives: Any
    positives: Any
    negatives, positives = merged[0][:2]
    if not any(
        (amounts % 1).any() for piece in pieces for _, amounts in piece if amounts.dtype != np.uint8
    ):
        fits = (
            2 * negatives[-1] * positives[-1] < 2**62 and max(negatives[-1], positives[-1]) < 2**53
        )
        negatives, positives = (
            counts.astype(np.int64) if fits else np.frompyfunc(int, 1, 1)(counts)
            for counts in (negatives, positives)
        )
    gains = np.diff(positives)
    twice = (gains * negatives[1:]).sum(keepdims=True) + (gains * negatives[:-1]).sum(keepdims=True)
    return negatives[-1:].tolist()[0], positives[-1:].tolist()[0], twice.tolist()[0]


def _conclude(
    counts: Sequence[tuple[Any, Any, Any]], summaries: Sequence[Summary], options: Mapping[str, Any]
) -> Any:
    found = list(dict.fromkeys(label for summary in summaries for label in summary.labels))
    propagated = options["nan_policy"] == "propagate" and any(s.n_omitted for s in summaries)
    negatives = positives = twice = 0
    for n, m, within in counts:
        twice += within + 2 * m * negatives
        negatives, positives = negatives + n, positives + m
    wanted = 1 if options["pos_label"] is None else options["pos_label"]
    if len(found) > 2 or (not propagated and (len(found) < 2 or wanted not in found)):
        raise label_error(
            Values(np.arange(len(found)), None, found), options["pos_label"], NAMES[0]
        )
    if propagated:
        return np.float64(np.nan)
    pairs = 2 * negatives * positives
    if not pairs:
        raise ValueError("only one class is left once missing or weightless rows are dropped")
    return np.float64(
        min(max((twice if options["direction"] == "higher" else pairs - twice) / pairs, 0), 1)
    )
