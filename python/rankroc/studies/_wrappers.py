"""Models that change another: ratings, clusters and a random prevalence. They nest in any order."""

from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from rankroc import _core
from rankroc._inputs.options import count_of, flag, number
from rankroc._types import Array
from rankroc.studies._model import Layout, Model, reproducible
from rankroc.studies._pilot import Pilot
from rankroc.studies._true_values import Continuous, Discrete, Distributions

MOST_CATEGORIES = 1000


@dataclass(frozen=True, repr=False)
class Wrapper(Model):
    """Behaves as `model`, except where a subclass differs."""

    model: Model

    def __post_init__(self) -> None:
        if not isinstance(self.model, Model):
            raise TypeError(f"model is {self.model!r}; pass a model such as Binormal(auc=0.8)")
        if any(type(inner) is type(self) for inner in self._inner_models()):
            raise ValueError(f"model has {type(self).__name__} already; pass one without it")

    def _inner_models(self) -> Iterator[Model]:
        yield self.model
        if isinstance(self.model, Wrapper):
            yield from self.model._inner_models()

    def _has_pilot(self) -> bool:
        return any(isinstance(inner, Pilot) for inner in self._inner_models())

    def _layout(self, n_positives: int, n_negatives: int, draws_labels: bool = False) -> Layout:
        return self.model._layout(n_positives, n_negatives, draws_labels)

    def _kernel_form(self) -> _core.Generator:
        return self.model._generator

    def _distributions(self) -> list[Distributions]:
        return self.model._distributions()


@dataclass(frozen=True, repr=False)
class Ratings(Wrapper):
    """Another model's scores, cut into the ratings 1, 2, 3 and so on.

    The true values are those of the ratings, with ties counting half. So the AUC is mostly below
    that of `model`.

    Parameters
    ----------
    n_categories
        For each marker, that many ratings that are equally common if the classes are.
    cuts
        Or else the rising scores at which the second and later ratings start.

    Examples
    --------
    >>> from rankroc.studies import Binormal, Ratings
    >>> round(Ratings(Binormal(auc=0.8), 5).true_value(), 4)
    0.7875
    """

    n_categories: int | None = None
    _: KW_ONLY
    cuts: tuple[float, ...] | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if (self.n_categories is None) == (self.cuts is None):
            raise ValueError("pass either n_categories, such as 5, or cuts, such as (0, 0.5, 1)")
        if self.cuts is not None:
            vars(self)["cuts"] = _checked_cuts(self.cuts)
        elif self._has_pilot():
            raise ValueError("a Pilot's scores tie, so no categories are equally common; pass cuts")
        else:
            count = count_of(self.n_categories, "n_categories", 2, MOST_CATEGORIES)
            vars(self)["n_categories"] = count

    @cached_property
    def _cuts_by_marker(self) -> list[list[float]]:
        markers = self.model._distributions()
        if self.cuts is not None:
            return [list(self.cuts)] * len(markers)
        assert self.n_categories is not None
        shares = [1 - k / self.n_categories for k in range(1, self.n_categories)]
        return [[_pooled_threshold(marker, share) for share in shares] for marker in markers]

    def _kernel_form(self) -> _core.Generator:
        return self.model._generator.rated(self._cuts_by_marker)

    def _distributions(self) -> list[Distributions]:
        markers: list[Distributions] = []
        for marker, cuts in zip(self.model._distributions(), self._cuts_by_marker, strict=True):
            rates = np.array([(1, 1), *map(marker.rates, cuts), (0, 0)])
            chances = np.maximum(rates[:-1] - rates[1:], 0)
            markers.append(Discrete(np.arange(1.0, len(rates)), *chances.T))
        return markers


@dataclass(frozen=True, repr=False)
class Clustered(Wrapper):
    """Another model's rows in clusters, which share a random effect. True values do not change.

    `clusters(n_positives, n_negatives)` gives each row's cluster, to pass as `cluster=`.

    Parameters
    ----------
    size
        The rows in each cluster, or a sequence of sizes that repeats. The last may be cut short,
        and so may the last of the positives if the classes are fixed and not mixed.
    correlation
        From 0 to 1: between two scores of one marker in a cluster, given their classes, and
        before any `Ratings`.
    mixed
        If False, each cluster is of one class, which `RandomPrevalence` draws for it as a whole.
        If True, the positives are spread evenly over the rows, or drawn row by row.

    Examples
    --------
    >>> from rankroc.studies import Binormal, Clustered
    >>> Clustered(Binormal(auc=0.8), size=2, correlation=0.3).clusters(3, 4)
    array([0, 0, 1, 2, 2, 3, 3], dtype=uint32)
    """

    size: int | tuple[int, ...]
    correlation: float
    _: KW_ONLY
    mixed: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        if self._has_pilot():
            raise ValueError(
                "a Pilot's scores cannot share a random effect; pass Binormal or Exponential"
            )
        if not 0 <= number(self.correlation, "correlation") <= 1:
            raise ValueError(f"correlation is {self.correlation!r}; pass a number from 0 to 1")
        given = self.size if np.iterable(self.size) else [self.size]
        sizes = tuple(count_of(size, "size", 1, _core.MAX_ROWS) for size in given)
        if not sizes:
            raise ValueError("size is empty; pass the number of rows in a cluster")
        vars(self).update(
            size=sizes[0] if len(sizes) == 1 else sizes,
            correlation=float(self.correlation),
            mixed=flag(self.mixed, "mixed"),
        )

    def _first_rows(self, rows: int) -> Array:
        """Return the places at which clusters start, among so many rows."""
        if isinstance(self.size, int):
            return np.arange(0, rows, self.size)
        *offsets, period = np.cumsum((0, *self.size))
        places = np.add.outer(np.arange(0, rows, period), offsets).ravel()
        return places[places < rows]

    def _layout(self, n_positives: int, n_negatives: int, draws_labels: bool = False) -> Layout:
        rows, labels, prevalence, *_ = self.model._layout(n_positives, n_negatives, draws_labels)
        starts = np.zeros(rows, np.uint32)
        if self.mixed or labels is None:
            starts[self._first_rows(rows)] = 1
            if labels is not None:
                labels = np.arange(rows, dtype=np.uint64) * n_positives % rows < n_positives
        else:
            starts[self._first_rows(n_positives)] = 1
            starts[n_positives + self._first_rows(n_negatives)] = 1
        starts[0] = 0
        return Layout(rows, labels, prevalence, starts.cumsum(out=starts), not self.mixed)

    def _kernel_form(self) -> _core.Generator:
        return self.model._generator.clustered(self.correlation)


@dataclass(frozen=True, repr=False)
class RandomPrevalence(Wrapper):
    """Another model sampled as a cohort: each subject's class is drawn too.

    A study has `n_positives + n_negatives` rows, of which `n_positives` are positive on average.
    Each study has its own labels, and a small one may lack a class.

    Examples
    --------
    >>> from rankroc.studies import Binormal, RandomPrevalence
    >>> y, scores = RandomPrevalence(Binormal(auc=0.8)).sample(20, 80, 1000, rng=1)
    >>> y.shape, scores.shape
    ((1000, 100), (1000, 100))
    """

    def _layout(self, n_positives: int, n_negatives: int, draws_labels: bool = False) -> Layout:
        return self.model._layout(n_positives, n_negatives, True)


def _checked_cuts(given: Any) -> tuple[float, ...]:
    if not np.iterable(given):
        raise TypeError(f"cuts is {given!r}; pass a sequence of scores, or n_categories")
    cuts = tuple(number(cut, "a cut") for cut in given)
    if not 0 < len(cuts) < MOST_CATEGORIES:
        raise ValueError(f"cuts has {len(cuts):,} scores; pass from 1 to {MOST_CATEGORIES - 1}")
    if not all(low < high for low, high in pairwise((-np.inf, *cuts, np.inf))):
        raise ValueError(f"cuts is {given!r}; pass finite scores in rising order")
    return cuts


def _pooled_threshold(marker: Distributions, share: float) -> float:
    """Return the score that a share of all subjects exceed, if the classes are equally common."""
    assert isinstance(marker, Continuous)
    low, high = sorted(x.threshold_at(share) for x in (marker.negatives, marker.positives))
    for _ in range(100):
        middle = (low + high) / 2
        low, high = (middle, high) if sum(marker.rates(middle)) > 2 * share else (low, middle)
    return reproducible(low)
