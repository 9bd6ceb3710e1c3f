"""The exact AUC and curve of data that arrive in batches."""

import math
import threading
from collections.abc import Sequence
from typing import Any, Self

from rankroc._analyses.curves.roc import Roc
from rankroc._analyses.streams.batches import inbox_for, read_batch, read_inbox
from rankroc._analyses.streams.census import (
    NOBODY,
    Census,
    Options,
    combined,
    is_undefined,
    read_options,
)
from rankroc._analyses.streams.curve import curve_of
from rankroc._analyses.streams.pair_sums import auc_from, pair_sums
from rankroc._analyses.streams.pile import EMPTY_PILE, Pile, added, tidied
from rankroc._analyses.streams.tally import Tally, joined, merged
from rankroc._kernel import calls
from rankroc._kernel.execution import execution_of
from rankroc._kernel.threads import thread_count
from rankroc._statistics.definitions import WHOLE_AUC
from rankroc._stored import Stored
from rankroc._types import Data, Direction, NanPolicy, WeightType


class Accumulator(Stored):
    """Takes labels and scores a batch at a time, and gives their exact AUC and ROC curve.

    Nothing is binned: the results are those of `auc` and `roc` on all the rows together. Memory
    follows the number of distinct scores. Threads may share an accumulator, and processes may each
    fill their own, to be pickled and merged.

    Parameters
    ----------
    pos_label, direction, nan_policy, workers
        As for `auc`. They hold for every batch.
    weight_type
        As for `auc_interval`. Only the curve's intervals and tests need it. With "sampling", memory
        follows the distinct pairs of score and weight, and the curve holds every row.

    Examples
    --------
    >>> import rankroc
    >>> stream = rankroc.Accumulator()
    >>> stream.update([0, 0], [0.1, 0.4])
    >>> stream.update([1, 1], [0.35, 0.8])
    >>> stream.auc()
    0.75
    >>> stream.roc()
    ROC curve: AUC 0.750 (higher scores are positive; 2 positives, 2 negatives)
    """

    def __init__(
        self,
        *,
        pos_label: Any = None,
        direction: Direction = "higher",
        weight_type: WeightType | None = None,
        nan_policy: NanPolicy = "raise",
        workers: int | None = None,
    ) -> None:
        self._options = read_options(pos_label, direction, weight_type, nan_policy)
        thread_count(workers)
        self._execution = execution_of(workers, None)
        self._hold(NOBODY, EMPTY_PILE)
        self._lock = threading.Lock()

    def update(self, y_true: Data, y_score: Data, sample_weight: Data | None = None) -> None:
        """Add a batch, which may be empty or have one class. Its rows are copied.

        A batch that is refused or interrupted adds nothing. Rows without `sample_weight` weigh 1,
        but with a `weight_type` every batch needs weights.
        """
        earlier, _, inbox = self._content
        if sample_weight is None and inbox.add(y_true, y_score):
            return
        tally, census = read_batch(
            y_true, y_score, sample_weight, self._options, self._execution, earlier
        )
        self._add(census, (tally,))

    def merge(self, other: "Accumulator") -> Self:
        """Add the rows of another accumulator with the same options, and return this one."""
        if not isinstance(other, Accumulator):
            raise TypeError(f"other is of type {type(other).__name__}; pass an Accumulator")
        if other is self:
            raise ValueError("merging an accumulator with itself would count each row twice")
        for name, own, theirs in zip(Options._fields, self._options, other._options, strict=True):
            if own != theirs:
                raise ValueError(
                    f"other has {name}={theirs!r}, but this accumulator has {own!r}; "
                    "make both with the same options"
                )
        self._add(*other._rows())
        return self

    def reset(self) -> None:
        """Forget all rows, and keep the options."""
        with self._lock:
            self._hold(NOBODY, EMPTY_PILE)

    def auc(self) -> float:
        """Return the AUC of all rows so far, which must have both classes."""
        census, parts = self._rows()
        direction, execution = self._options.direction, self._execution
        if is_undefined(census, self._options):
            return math.nan
        if census.weight is None and any(part.amounts is not None for part in parts):
            # The kernel would take counts for weights, whose products it rounds.
            return auc_from(pair_sums(merged(parts, execution), execution), direction)
        sample = joined(parts).sample(direction)
        return float(calls.measure(sample, WHOLE_AUC._kernel_form(), execution))

    def roc(self, *, name: str | None = None) -> Roc:
        """Return the curve of all rows so far, with the intervals and tests of the whole data.

        The order of the rows is not kept. So the curve has no `components`, and can be compared
        only with curves of other subjects, by `paired=False`.
        """
        census, parts = self._rows()
        return curve_of(parts, census, self._options, name, self._execution)

    def _hold(self, census: Census, pile: Pile) -> None:
        # One assignment, so that a reader needs no lock and a failed change leaves no trace.
        self._content = census, pile, inbox_for(census, self._options)

    def _add(self, own: Census, tallies: Sequence[Tally]) -> None:
        options, execution = self._options, self._execution
        with self._lock:
            census, pile, inbox = self._content
            inbox.close()  # Other threads' batches now wait for the lock.
            waiting, theirs = read_inbox(inbox)
            if theirs is not NOBODY:
                census, tallies = combined(census, theirs, options), (waiting, *tallies)
            census = combined(census, own, options)
            for tally in tallies:
                pile = added(pile, tally, execution)
            self._hold(census, pile)

    def _rows(self) -> tuple[Census, list[Tally]]:
        census, pile, inbox = self._content
        waiting, theirs = read_inbox(inbox)
        return combined(census, theirs, self._options), [*pile.parts(), waiting]

    def __repr__(self) -> str:
        census, _ = self._rows()
        omitted = f", {census.n_omitted:,} omitted" * bool(census.n_omitted)
        return f"<Accumulator of {census.n_rows:,} rows, {census.n_positives:,} positive{omitted}>"

    def _state(self) -> dict[str, Any]:
        census, parts = self._rows()
        pile = Pile(blocks=tuple(parts), size=sum(part.size for part in parts))
        return {
            "options": self._options._asdict() | {"workers": self._execution.workers},
            "census": census._asdict(),
            "tallies": [tally._asdict() for tally in tidied(pile, self._execution).parts()],
        }

    @classmethod
    def _from_state(cls, state: dict[str, Any]) -> Self:
        stored = cls(**state["options"])
        stored._add(Census(**state["census"]), [Tally(**tally) for tally in state["tallies"]])
        return stored

    # These two serve a user's subclass, which is pickled in the ordinary way.
    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_lock": None, "_content": self._rows()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _lock=threading.Lock())
        self.reset()
        self._add(*state["_content"])
