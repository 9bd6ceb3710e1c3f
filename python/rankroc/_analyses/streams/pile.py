"""Batches as they came, merged into a tally whenever that saves much memory.

Scores that are nearly all distinct are never sorted: their tally would be as large as the rows.
"""

from typing import Any, NamedTuple

import numpy as np

from rankroc import _core
from rankroc._analyses.streams.tally import Tally, joined, merged
from rankroc._kernel.execution import Execution
from rankroc._types import Array

LEAST_LIMIT = 1 << 17  # So many entries are always kept as they came.
MOST_RECENT = 256  # Each array costs a hundred bytes, so small batches are joined in blocks.
SMALL_BATCH = 4096
WORTHWHILE = 4  # Entries per distinct score at which merging pays.
SAMPLING_BITS = 8  # One distinct score in 2^8 is watched, to estimate how many there are.


@_core.record
class Pile(NamedTuple):
    """The entries of a stream. A change makes a new pile, so a failed one leaves no trace."""

    recent: Any = None  # The latest batches, as a chain of (tally, the earlier ones).
    n_recent: int = 0
    size: int = 0  # All the entries.
    limit: int = LEAST_LIMIT  # The size at which to look again whether merging pays.
    blocks: tuple[Tally, ...] = ()
    n_surveyed: int = 0  # The blocks that `watched` covers.
    watched: Array = np.empty(0, np.uint64)

    def parts(self) -> list[Tally]:
        """Return every tally, oldest first."""
        latest, chain = [], self.recent
        while chain is not None:
            tally, chain = chain
            latest.append(tally)
        return [*self.blocks, *reversed(latest)]


EMPTY_PILE = Pile()


def added(pile: Pile, tally: Tally, execution: Execution) -> Pile:
    """Return the pile with one more tally."""
    recent, n_recent, size, limit, blocks, n_surveyed, watched = pile
    if not (rows := len(tally.positive)):
        return pile
    pile = Pile((tally, recent), n_recent + 1, size + rows, limit, blocks, n_surveyed, watched)
    if size + rows >= limit:
        return tidied(pile, execution)
    return pile if n_recent < MOST_RECENT else _sealed(pile)


def _sealed(pile: Pile) -> Pile:
    """Move the recent batches to the blocks."""
    recent = pile._replace(blocks=()).parts()
    if recent and sum(part.size for part in recent) < SMALL_BATCH * len(recent):
        single = [part for part in recent if part.amounts is None]
        counted = [part for part in recent if part.amounts is not None]
        recent = [joined(parts) for parts in (counted, single) if parts]
    return pile._replace(recent=None, n_recent=0, blocks=(*pile.blocks, *recent))


def tidied(pile: Pile, execution: Execution) -> Pile:
    """Merge the entries if it pays. The limit grows with what is left, so the work is linear."""
    pile = _sealed(pile)
    blocks, size, watched = pile.blocks, pile.size, pile.watched
    fresh = [_watched(block.scores) for block in blocks[pile.n_surveyed :]]
    watched = np.unique(np.concatenate([watched, *fresh]))
    growth = 2
    if WORTHWHILE * len(watched) << SAMPLING_BITS <= size:
        tally = merged(blocks, execution)
        blocks, size, growth = (tally,), tally.size, WORTHWHILE
    return Pile(None, 0, size, max(LEAST_LIMIT, growth * size), blocks, len(blocks), watched)


def _watched(scores: Array) -> Array:
    """Return the distinct hashes that are small, which equal scores of one type share."""
    if scores.dtype == object or scores.itemsize not in (4, 8):
        return np.empty(0, np.uint64)  # Always merged: they are few, or costly to keep.
    bits, kind = 8 * scores.itemsize, np.dtype(f"u{scores.itemsize}").type
    hashes = scores.view(kind) * kind(0x9E3779B97F4A7C15 >> 64 - bits)
    # The common score 0 has hash 0. Leaving it out spares sorting all its copies.
    hashes -= kind(1)
    return np.unique(hashes[hashes < kind(1 << bits - SAMPLING_BITS)]).astype(np.uint64)
