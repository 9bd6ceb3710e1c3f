"""Rows that have lost their order, with equal ones kept once."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rankroc import _core
from rankroc._inputs.arrays import common_type, keeps_subnormals, take
from rankroc._inputs.read_sample import NAMES, make_sample
from rankroc._inputs.samples import Sample
from rankroc._kernel import calls
from rankroc._kernel.execution import Execution
from rankroc._types import Array


@_core.record
class Tally(NamedTuple):
    """Entries that each stand for one row or more. Nothing edits the arrays."""

    positive: Array
    scores: Array
    amounts: Array | None = None  # The rows of each entry, or their summed weights. None is 1.
    # Sampling weights cannot be added up, so only rows with one weight share an entry.
    weights: Array | None = None

    @property
    def size(self) -> int:
        """The number of entries."""
        return len(self.positive)

    def sample(self, direction: str = "lower") -> Sample:
        """Return the entries as weighted rows. With "lower", the kernel's order is ascending."""
        amounts = self.amounts
        if self.weights is not None:
            amounts = self.weights if amounts is None else amounts * self.weights
        data = self.positive, self.scores
        return make_sample(NAMES, data, amounts, None, direction, "raise", None)


EMPTY = Tally(np.empty(0, bool), np.empty(0))


@keeps_subnormals
def joined(parts: Sequence[Tally]) -> Tally:
    """Put tallies end to end, in a type that holds all their scores exactly."""
    parts = [part for part in parts if len(part.positive)]
    if len(parts) < 2:
        return parts[0] if parts else EMPTY
    positive, scores, amounts, weights = zip(*parts, strict=True)

    def column(arrays: Sequence[Array | None]) -> Array | None:
        if all(array is None for array in arrays):
            return None
        pairs = zip(arrays, positive, strict=True)
        return np.concatenate([np.ones(len(p), np.uint8) if a is None else a for a, p in pairs])

    return Tally(
        np.concatenate(positive),
        np.concatenate(scores, dtype=common_type(scores)),
        column(amounts),
        column(weights),
    )


def merged(parts: Sequence[Tally], execution: Execution) -> Tally:
    """Return one entry for each distinct score and class, in ascending order of score."""
    single = [part for part in parts if part.amounts is None]
    counted = [part for part in parts if part.amounts is not None]
    # Counting rows is several times faster than adding amounts, so it goes first if rows prevail.
    if counted and sum(part.size for part in single) > 4 * sum(part.size for part in counted):
        parts = [*counted, merged(single, execution)]
    whole = joined(parts)
    if not whole.size:
        return whole
    keyed = whole if whole.weights is None else whole._replace(scores=_keys(whole), weights=None)
    examples, positive, amounts = calls.tally(keyed.sample(), execution)
    weights = None if whole.weights is None else take(whole.weights, examples)
    return Tally(positive.copy(), take(whole.scores, examples), _narrowed(amounts), weights)


def _keys(tally: Tally) -> Array:
    """Return integers that hold the rank of each score, and below it the rank of its weight."""
    assert tally.weights is not None
    (scores,) = Tally(tally.positive, tally.scores).sample().scores
    keys = calls.unit_codes(np.asarray(scores))[0].astype(np.uint64) << np.uint64(32)
    return keys | calls.unit_codes(tally.weights)[0]


def _narrowed(amounts: Array) -> Array | None:
    """Return a copy in as few bytes as hold them."""
    most = amounts.max()
    if most < 256 and ((small := amounts.astype(np.uint8)) == amounts).all():
        return None if most == 1 else small
    return amounts.copy()
