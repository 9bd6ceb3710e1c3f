"""Studies drawn from the subjects of a pilot sample."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from rankroc import _core
from rankroc._design.rows import positive_rows, rows_in_use
from rankroc._inputs.arrays import Values
from rankroc._inputs.options import choice
from rankroc._inputs.read_sample import NAMES, make_sample
from rankroc._inputs.samples import columns_of, complete_in_all, one_vector
from rankroc._kernel import calls
from rankroc._kernel.execution import Execution
from rankroc._statistics.definitions import WHOLE_AUC
from rankroc._types import Array, Data, Floats
from rankroc.studies._model import Model
from rankroc.studies._true_values import Discrete, Distributions


@dataclass(frozen=True, init=False, repr=False, eq=False)
class Pilot(Model):
    """A pilot sample as the population: each class is drawn from its own rows, with replacement.

    The true values are the pilot's own. Drawn scores tie wherever a row comes twice.

    Parameters
    ----------
    y_true, y_score
        Labels, and one marker's scores. Or several markers, whose rows are drawn together: a data
        frame, a dict, or an array of shape (markers, n). Ordered categories become 0, 1, 2 and so
        on. Negate a marker whose lower scores point to the positive class.
    sample_weight
        A row's chance within its class is in proportion to its weight.
    pos_label, nan_policy, axis
        As for `auc`. "omit" drops a row that lacks any marker.

    Examples
    --------
    >>> from rankroc.studies import Pilot
    >>> model = Pilot([0, 0, 0, 1, 1], [0.1, 0.4, 0.6, 0.5, 0.9])
    >>> model, round(model.true_value(), 4)
    (Pilot(2 positives, 3 negatives), 0.8333)
    """

    # The rows in use, negatives first. The scores are by marker and row.
    y_true: Array
    y_score: Floats
    sample_weight: Floats

    def __init__(
        self,
        y_true: Data,
        y_score: Data,
        *,
        sample_weight: Data | None = None,
        pos_label: Any = None,
        nan_policy: Literal["raise", "omit"] = "raise",
        axis: int | None = None,
    ) -> None:
        choice(nan_policy, "nan_policy", ("raise", "omit"))
        data = y_true, y_score
        sample = make_sample(NAMES, data, sample_weight, pos_label, "higher", nan_policy, axis)
        if len(sample.shape) > 1 or 0 in sample.shape:
            raise ValueError(
                f"y_score is a batch of shape {sample.shape}; pass one marker, or a table of them"
            )
        if sample.labels.ndim > 1:
            raise ValueError("y_true has labels for each marker; pass one label for each subject")
        if sample.shape:
            sample = complete_in_all(sample)
        # This refuses bad labels, scores and weights.
        calls.measure(sample, WHOLE_AUC._kernel_form(), Execution(None, False))
        used, positive = rows_in_use(sample), positive_rows(sample)
        classes = np.flatnonzero(used & ~positive), np.flatnonzero(used & positive)
        rows = np.concatenate(classes)
        markers = columns_of(sample) if sample.shape else [one_vector(sample)[1]]
        weights = np.ones(sample.rows) if sample.weights is None else sample.weights.astype(float)
        vars(self).update(
            y_true=positive[rows],
            y_score=np.array([_as_floats(marker, rows) for marker in markers]),
            sample_weight=np.concatenate([weights[x] / weights[x].max() for x in classes]),
        )
        for array in self._state().values():
            array.flags.writeable = False

    def _kernel_form(self) -> _core.Generator:
        return _core.Generator.pilot(self.y_score, self.sample_weight, int((~self.y_true).sum()))

    def _distributions(self) -> list[Distributions]:
        negatives, positives = (self.sample_weight * rows for rows in (~self.y_true, self.y_true))
        return [
            Discrete(scores, negatives / negatives.sum(), positives / positives.sum())
            for scores in self.y_score
        ]

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Pilot):
            return NotImplemented
        return all(map(np.array_equal, self._state().values(), other._state().values()))

    def __hash__(self) -> int:
        return hash((self.y_score.shape, self.y_true.tobytes()))

    def __repr__(self) -> str:
        (markers, rows), positives = self.y_score.shape, int(self.y_true.sum())
        several = f", {markers} markers" if markers > 1 else ""
        return f"Pilot({positives:,} positives, {rows - positives:,} negatives{several})"


def _as_floats(marker: Values, rows: Array) -> Floats:
    data = marker.data[rows]
    floats = np.array(marker.levels, float)[data] if marker.ranked else data.astype(float)
    if data.dtype.kind != "f" and len(np.unique(floats)) < len(np.unique(data)):
        raise ValueError("y_score has different values that tie as float64; pass their ranks")
    return floats
