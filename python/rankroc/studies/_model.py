"""What all models of simulated studies share."""

from dataclasses import MISSING, fields
from functools import cached_property
from typing import Any, ClassVar, NamedTuple

import numpy as np

from rankroc import _core
from rankroc._inference.bootstrap import streams_from
from rankroc._inputs.options import count_of, proportion, within_limit
from rankroc._kernel.threads import thread_count
from rankroc._statistics.definitions import WHOLE_AUC, Statistic, as_statistic
from rankroc._stored import Stored
from rankroc._types import Array, Codes, Seed, Value
from rankroc.studies._true_values import Distributions, true_values


class Drawn(NamedTuple):
    """Some studies."""

    y_true: Array  # Boolean: (n,) if all studies share it, or else (studies, n).
    scores: tuple[Array, ...]  # For each marker, (studies, n).
    design: dict[str, Array]  # Keywords for the analysis, such as "cluster".


class Layout(NamedTuple):
    """What the studies of one size have in common. It is in the order that the kernel takes."""

    rows: int
    labels: Array | None  # None if they are drawn, with the chance `prevalence`.
    prevalence: float
    clusters: Codes | None = None  # From 0, and rising by at most 1 from row to row.
    class_by_cluster: bool = False  # Drawn labels are drawn for each cluster, not for each row.


class Model(Stored):
    """A population that studies are drawn from, and that knows its true values.

    Higher scores point to the positive class.
    """

    __dataclass_fields__: ClassVar[dict[str, Any]]

    def __init_subclass__(cls) -> None:
        # `simulate` and the models that wrap another go to the kernel, past these methods.
        for name in ("sample", "true_value", "clusters"):
            if getattr(cls, name) is not getattr(Model, name):
                raise TypeError(
                    f"{cls.__name__} replaces {name}, which simulate would not call; pass simulate "
                    "a function that draws the studies, and true_value="
                )

    def sample(
        self,
        n_positives: int,
        n_negatives: int,
        n_studies: int,
        *,
        rng: Seed = None,
        workers: int | None = None,
    ) -> tuple[Array, Array]:
        """Draw independent studies, and return their labels and scores.

        The labels are boolean, of shape (n,), or (studies, n) under `RandomPrevalence`. The scores
        are float64, of shape (studies, n), or (markers, studies, n) for several markers.

        `rng` is whatever `numpy.random.default_rng` takes. One seed gives the same bits on any
        CPU and for any `workers`, and more studies only add to those that fewer give.
        """
        layout = self._layout(*checked_sizes(n_positives, n_negatives))
        studies = range(count_of(n_studies, "n_studies", 1, (1 << 62) // layout.rows))
        (key,) = streams_from(rng).seeds
        try:
            labels, scores = self._generate(layout, studies, key, workers)
        except MemoryError:
            raise MemoryError(
                f"{len(studies):,} studies of {layout.rows:,} rows do not fit in memory; draw "
                "fewer at a time, or use simulate, which works in blocks"
            ) from None
        return labels, scores[0] if len(scores) == 1 else scores

    def true_value(
        self, statistic: Statistic = WHOLE_AUC, *, prevalence: float | None = None
    ) -> Value:
        """Return a statistic's value in the population, or a tuple with one for each marker.

        Average precision, predictive values and accuracy need the `prevalence`.
        """
        if prevalence is not None:
            prevalence = proportion(prevalence, "prevalence")
        values = self._true_values(as_statistic(statistic), prevalence)
        return values[0] if len(values) == 1 else values

    def clusters(self, n_positives: int, n_negatives: int) -> Codes | None:
        """Return each row's cluster in studies of this size, or None if rows are independent."""
        return self._layout(*checked_sizes(n_positives, n_negatives)).clusters

    def _true_values(self, statistic: Statistic, prevalence: float | None) -> tuple[float, ...]:
        return true_values(self._distributions(), statistic, prevalence)

    def _draw(
        self, n_positives: int, n_negatives: int, studies: range, key: int, workers: int | None
    ) -> Drawn:
        """Draw consecutive studies. Each depends only on the sizes, the key and its own number."""
        layout = self._layout(n_positives, n_negatives)
        labels, scores = self._generate(layout, studies, key, workers)
        design = {} if layout.clusters is None else {"cluster": layout.clusters}
        return Drawn(labels, tuple([scores[k] for k in range(len(scores))]), design)

    def _generate(
        self, layout: Layout, studies: range, key: int, workers: int | None
    ) -> tuple[Array, Array]:
        team = thread_count(workers), None
        return self._generator.draw(team, *layout, key, studies.start, len(studies))

    def _layout(self, n_positives: int, n_negatives: int, draws_labels: bool = False) -> Layout:
        rows = n_positives + n_negatives
        if draws_labels:
            return Layout(rows, None, n_positives / rows)
        labels = np.zeros(rows, bool)
        labels[:n_positives] = True
        return Layout(rows, labels, n_positives / rows)

    @cached_property
    def _generator(self) -> _core.Generator:
        return self._kernel_form()

    def _kernel_form(self) -> _core.Generator:
        raise NotImplementedError

    def _distributions(self) -> list[Distributions]:
        """Return how each marker's scores are distributed in the two classes."""
        raise NotImplementedError

    def _state(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def __repr__(self) -> str:
        shown = (
            repr(value) if isinstance(value, Model) else f"{field.name}={value!r}"
            for field, value in zip(fields(self), self._state().values(), strict=True)
            if field.default is MISSING or value != field.default
        )
        return f"{type(self).__name__}({', '.join(shown)})"


def checked_sizes(n_positives: Any, n_negatives: Any) -> tuple[int, int]:
    """Require the sizes of two classes."""
    sizes = count_of(n_positives, "n_positives"), count_of(n_negatives, "n_negatives")
    within_limit(sum(sizes), "a study")
    return sizes


def reproducible(parameter: float) -> float:
    """Round off the last bits of a computed parameter, in which maths libraries differ."""
    return float(f"{parameter:.12e}")
