"""Models of normal and of exponential scores."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from rankroc import _core
from rankroc._inputs.options import number, proportion
from rankroc._scalars import special
from rankroc.studies._correlations import Matrix, cholesky_rows, read_correlation
from rankroc.studies._model import Model, reproducible
from rankroc.studies._true_values import Continuous, Distribution, Distributions

PerMarker: TypeAlias = float | tuple[float, ...]


@dataclass(frozen=True, repr=False)
class Binormal(Model):
    """Normal scores in each class. The negatives are standard normal.

    The positives have standard deviation `sd_ratio` and mean `sqrt(1 + sd_ratio**2) * ndtri(auc)`.

    Parameters
    ----------
    auc, sd_ratio
        A number, or a sequence with one for each marker.
    correlation
        Between the markers within each class: one number for all pairs, or a matrix.
        At most 2,000 markers can be correlated.

    Examples
    --------
    >>> from rankroc.studies import Binormal
    >>> y, scores = Binormal(auc=(0.85, 0.8), correlation=0.5).sample(30, 70, 1000, rng=1)
    >>> y.shape, scores.shape
    ((100,), (2, 1000, 100))
    """

    auc: PerMarker
    sd_ratio: PerMarker = 1.0
    correlation: float | Matrix = 0.0

    def __post_init__(self) -> None:
        vars(self).update(
            auc=_per_marker(self.auc, "auc", proportion),
            sd_ratio=_per_marker(self.sd_ratio, "sd_ratio", _checked_ratio),
            correlation=read_correlation(self.correlation),
        )
        _ = self._generator  # Making it checks that the parameters agree.

    def _parameters(self) -> list[tuple[float, float, float]]:
        """Return each marker's AUC, and the mean and standard deviation of its positives."""
        return [
            (auc, reproducible(math.sqrt(1 + sd * sd) * special("ndtri", auc)), sd)
            for auc, sd in _by_marker(self.correlation, auc=self.auc, sd_ratio=self.sd_ratio)
        ]

    def _kernel_form(self) -> _core.Generator:
        _, means, deviations = zip(*self._parameters(), strict=True)
        loadings = cholesky_rows(self.correlation, len(means))
        if loadings is None:
            raise ValueError(
                f"no {len(means)} markers can have this correlation; pass a positive "
                f"semidefinite matrix, or a number of at least {-1 / (len(means) - 1):.4g}"
            )
        return _core.Generator.normal(means, deviations, loadings)

    def _distributions(self) -> list[Distributions]:
        return [
            Continuous(_normal(0.0, 1.0), _normal(mean, sd), auc)
            for auc, mean, sd in self._parameters()
        ]


@dataclass(frozen=True, repr=False)
class Exponential(Model):
    """Exponential scores, of mean 1 in the negatives and `auc / (1 - auc)` in the positives.

    This is the model behind Hanley and McNeil's standard error. Correlated scores are each half
    the sum of two squared normal values, whose correlations are the square roots of those given.

    Parameters
    ----------
    auc
        A number, or a sequence with one for each marker.
    correlation
        Pearson's, between the markers within each class: one number for all pairs, or a matrix.
        It cannot be negative, and at most 2,000 markers can be correlated.

    Examples
    --------
    >>> import rankroc
    >>> model = rankroc.studies.Exponential(auc=0.8)
    >>> round(model.true_value(rankroc.SensitivityAt(0.9)), 4)
    0.5623
    """

    auc: PerMarker
    correlation: float | Matrix = 0.0

    def __post_init__(self) -> None:
        vars(self).update(
            auc=_per_marker(self.auc, "auc", proportion),
            correlation=read_correlation(self.correlation),
        )
        if np.min(self.correlation) < 0:
            raise ValueError(
                "correlation is negative, which exponential scores cannot be drawn with; "
                "pass 0 or more, or use Binormal"
            )
        _ = self._generator  # Making it checks that the parameters agree.

    def _parameters(self) -> list[tuple[float, float]]:
        """Return each marker's AUC, and the mean of its positives."""
        return [(auc, auc / (1 - auc)) for (auc,) in _by_marker(self.correlation, auc=self.auc)]

    def _kernel_form(self) -> _core.Generator:
        means = [mean for _, mean in self._parameters()]
        loadings = cholesky_rows(np.sqrt(self.correlation).tolist(), len(means))
        if loadings is None:
            raise ValueError(
                "exponential scores cannot be drawn with this correlation; pass a matrix whose "
                "entries' square roots make a positive semidefinite one"
            )
        return _core.Generator.exponential(means, loadings)

    def _distributions(self) -> list[Distributions]:
        return [
            Continuous(_exponential(1.0), _exponential(mean), auc)
            for auc, mean in self._parameters()
        ]


def _normal(mean: float, sd: float) -> Distribution:
    return Distribution(
        lambda threshold: special("ndtr", (mean - threshold) / sd),
        lambda share: mean - sd * special("ndtri", float(share)),
    )


def _exponential(mean: float) -> Distribution:
    return Distribution(
        lambda threshold: math.exp(-max(threshold, 0) / mean),
        lambda share: -mean * math.log(share) if share else math.inf,
    )


def _checked_ratio(value: Any, name: str) -> float:
    if not 1e-6 <= number(value, name) <= 1e6:
        raise ValueError(f"{name} is {value!r}; pass a positive number, from 1e-6 to 1e6")
    return float(value)


def _per_marker(value: Any, name: str, check: Callable[[Any, str], float]) -> PerMarker:
    if isinstance(value, str | bytes | dict | set) or not np.iterable(value):
        return check(value, name)
    values = tuple(check(item, name) for item in value)
    if not values:
        raise ValueError(f"{name} is empty; pass a number, or one for each marker")
    return values[0] if len(values) == 1 else values


def _by_marker(correlation: float | Matrix, **parameters: PerMarker) -> list[tuple[float, ...]]:
    """Return the parameters of each marker. A single number serves all."""
    given = {**parameters, "correlation": correlation}
    lengths = {name: len(value) for name, value in given.items() if isinstance(value, tuple)}
    markers = max(lengths.values(), default=1)
    if any(length != markers for length in lengths.values()):
        counts = " and ".join(f"{name} is for {length}" for name, length in lengths.items())
        raise ValueError(f"{counts} markers; pass the same number of each")
    if markers == 1 and correlation and not lengths:
        raise ValueError(
            "correlation is between markers, but there is one; pass several, as in auc=(0.85, 0.8)"
        )
    columns = (x if isinstance(x, tuple) else (x,) * markers for x in parameters.values())
    return list(zip(*columns, strict=True))
