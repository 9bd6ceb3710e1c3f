"""The AUCs of groups of rows."""

import math
import sys
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

import numpy as np

from rankroc._extras import draw
from rankroc._inference.averages import limits_of_mean
from rankroc._inference.pooling import (
    WEIGHTINGS,
    Groups,
    heterogeneity_of,
    pooled_moments,
)
from rankroc._inputs.frames import ColumnNames
from rankroc._inputs.options import choice, read_confidence
from rankroc._records import stacked
from rankroc._results import text
from rankroc._results.base import VectorResult
from rankroc._results.estimates import SIZES, Estimate
from rankroc._results.layout import Part
from rankroc._scalars import INF, NAN, counts, sqrt
from rankroc._statistics.group_links import Links
from rankroc._types import Array, Value
from rankroc._warnings import warn_where

R = TypeVar("R", bound=VectorResult)
T = TypeVar("T")
LIMITS = ("standard_error", "low", "high")
DESIGN = ("direction", "weight_type", "n_clusters", "n_strata", "n_folds", "horizon")


@dataclass(frozen=True, repr=False, eq=False)
class Heterogeneity(VectorResult):
    """The test that a model's true AUC is the same in all groups.

    Attributes
    ----------
    statistic, df, denominator_df, pvalue
        An F test. The statistic is the spread of the groups' AUCs over what chance would give.
    n_groups
        The groups tested: those with two or more subjects, or clusters, in each class. In the
        others chance cannot be told from a true difference. With fewer than two, the rest is NaN.
    """

    statistic: Value
    df: Value
    denominator_df: Value
    pvalue: Value
    n_groups: Value

    shown: ClassVar = ("statistic", "df", "denominator_df", "pvalue", "n_groups")
    per_vector: ClassVar = shown

    def _sentence(self) -> str:
        if self.n_groups < 2:
            return "Heterogeneity undefined: it needs two groups with two or more of each class"
        return (
            f"Heterogeneity of {self.n_groups:,} groups: F({self.df:.1f}, "
            f"{self.denominator_df:.1f}) = {self.statistic:.2f}, {text.pvalue(self.pvalue)}"
        )

    def _title(self) -> str:
        return "Heterogeneity of the groups"


@dataclass(frozen=True, repr=False, eq=False)
class GroupAucs(VectorResult):
    """One AUC for each group.

    For a batch of models, the numbers have the batch's axes and then that of the groups. For a data
    frame of models, `auc[name]` and the like are one model's.

    Attributes
    ----------
    groups
        The distinct keys, sorted. Categories come in their own order, and several keys as tuples.
    key_columns
        The same as a dict of arrays, with a name and an array for each key.
    auc
        NaN for a group that lacks a class.
    standard_error, low, high, confidence_level, method
        Those of `auc_interval` in each group. None without `intervals=True`.
    heterogeneity
        The test that the true AUCs are equal, a `Heterogeneity`. None without `intervals=True`.
    n_positives, n_negatives, n_omitted
        Each group's rows used, and those dropped as missing.
    n_ungrouped
        The rows dropped because their key is missing.
    direction, weighted, weight_type, n_clusters, n_strata, n_folds
        Which scores point to the positives, whether there were weights and what they stand for, and
        the design's sizes.
    horizon, n_censored
        For a `Survival`, its horizon, and how many of each group were censored by then. The
        positives and negatives are its cases and controls.
    """

    groups: Array
    auc: Value
    n_positives: Value
    n_negatives: Value
    n_omitted: Value
    n_ungrouped: int
    direction: str | None = None
    weighted: bool | None = None
    standard_error: Value = None
    low: Value = None
    high: Value = None
    confidence_level: float | None = None
    method: str | None = None
    weight_type: str | None = None
    n_clusters: int | None = None
    n_strata: int | None = None
    n_folds: int | None = None
    horizon: Any = None
    n_censored: Value = None
    _keys: dict[str, Array] | None = None  # If there are several.
    # Fields of `Groups` that the public ones do not give, and each model's `Links`.
    _figures: dict[str, Any] | None = None
    _links: list[tuple[Any, ...]] | None = None
    _propagates: bool = False  # A missing value in any group leaves all sums over groups NaN.

    shown: ClassVar = ("auc", *LIMITS, *SIZES[:2])
    per_vector: ClassVar = ("auc", *LIMITS, *SIZES, "n_censored")

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> Array:
            """Make the tuples of several keys only when they are asked for."""
            if name != "groups" or self._keys is None:
                raise AttributeError(f"'GroupAucs' object has no attribute {name!r}")
            columns = (x if x.dtype.kind in "mM" else x.tolist() for x in self._keys.values())
            return vars(self).setdefault(name, np.fromiter(zip(*columns, strict=True), object))

    @property
    def key_columns(self) -> dict[str, Array]:
        """Each key's value in each group."""
        if self._keys is not None:
            return dict(self._keys)
        return {"groups": self.groups}

    @property
    def heterogeneity(self) -> Heterogeneity | None:
        """The test that the true AUCs are equal."""
        if self.standard_error is None:
            return None
        tests = [heterogeneity_of(*model) for model in self._models()]
        if not tests:
            return Heterogeneity(*np.empty((5, *self._shape())))
        return self._labelled(Heterogeneity(*self._joined(tests)))

    def pooled(
        self,
        weights: str = "pairs",
        *,
        groups: str | None = None,
        confidence_level: float | None = None,
    ) -> Estimate:
        """Return the mean of the groups' AUCs with its interval, for each model.

        Groups that lack a class are left out. Those with one positive or one negative count. Under
        `nan_policy="propagate"`, a missing value in any group gives NaN.

        Parameters
        ----------
        weights
            "pairs" weighs a group by its positives times its negatives, which gives the share of
            concordant pairs within groups: the centre-adjusted AUC. "rows" weighs it by its size,
            as a recommender's GAUC does, and "equal" weighs all alike. Sample weights count in the
            first two.
        groups
            "fixed" gives an interval for these very groups, from their own variances, and needs
            `intervals=True`. "random" gives one for the population that they were drawn from, from
            the spread of their AUCs. None takes "fixed" with `intervals=True`, else "random".
        confidence_level
            By default that of the groups' intervals, or 0.95.
        """
        choice(weights, "weights", WEIGHTINGS)
        level = (self.confidence_level or 0.95) if confidence_level is None else confidence_level
        confidence, models = read_confidence(level), self._models()
        if groups is None:
            groups = "random" if self.low is None else "fixed"
        elif choice(groups, "groups", ("fixed", "random")) == "fixed" and self.low is None:
            raise ValueError("fixed groups need their variances; pass auc_by_group intervals=True")
        each = [pooled_moments(*model, weights, groups == "random") for model in models]
        if not each:
            raise ValueError("the batch is empty, so there is nothing to pool; pass some scores")
        moments, extra = self._joined(each)
        warn_where(
            (moments.variance != moments.variance) & (moments.estimate == moments.estimate),
            "one group holds all the weight and shows no variance, so the limits are NaN",
        )
        low, high = limits_of_mean(moments, extra, confidence)
        omitted = self._array("n_omitted").sum(axis=-1) + self.n_ungrouped
        censored = None
        if self.n_censored is not None:  # As with the classes, in the groups that were pooled.
            used = ~np.isnan([own.auc for own, _ in models]).reshape(*self._shape(), -1)
            censored = (self._array("n_censored") * used).sum(axis=-1)
            censored = censored if self._shape() else int(censored)
        weighting = "equal weights" if weights == "equal" else f"weighted by {weights}"
        estimate = Estimate(
            moments.estimate,
            sqrt(moments.variance),
            low,
            high,
            confidence.level,
            confidence.alternative,
            self.method or "shrunken-wilson",
            f"Pooled AUC ({groups} groups, {weighting})",
            counts(moments.sizes.n_positives),
            counts(moments.sizes.n_negatives),
            omitted if self._shape() else int(omitted),
            n_censored=censored,
            **{key: getattr(self, key) for key in DESIGN},
        )
        return self._labelled(estimate)

    def plot(self, ax: Any = None, **options: Any) -> Any:
        """Draw the intervals with `plot.forest`, which takes the options, and return the axes."""
        return draw("forest", self, ax=ax, **options)

    def to_dict(self) -> dict[str, Any]:
        """Return columns with a row per group, for `pandas.DataFrame` or `polars.DataFrame`.

        Several keys have a column each. With several models there is a row for each model and
        group, and `name` holds the model's name or else its position.
        """
        models, names, columns = math.prod(self._shape()), self._names(), {}
        if self._shape():
            labels = np.arange(models) if names is None else np.fromiter(names.names, object)
            columns["name"] = _storable(labels.repeat(self._array("auc").shape[-1]))
        numbers = {key: self._array(key).ravel() for key in self._vector_fields()}
        for name, keys in self.key_columns.items():
            column = name
            while column in columns or column in numbers:
                column = f"group_{column}"
            columns[column] = _storable(np.tile(keys, models))
        return columns | numbers

    def _array(self, key: str) -> Array:
        """Return a field with the groups on its last axis."""
        value = getattr(self, key)
        if isinstance(value, dict):
            return np.array(list(value.values()))
        return value if isinstance(value, np.ndarray) else np.asarray(value).T

    def _names(self) -> ColumnNames | None:
        if isinstance(self.auc, np.ndarray):
            return None
        is_dict = isinstance(self.auc, dict)
        return ColumnNames(list(self.auc) if is_dict else self.auc.columns, not is_dict)

    def _shape(self) -> tuple[int, ...]:
        names = self._names()
        return tuple(self.auc.shape[:-1]) if names is None else (len(names.names),)

    def _models(self) -> list[tuple[Groups, Links | None]]:
        if self._figures is None and self.weighted is not False:
            raise ValueError(
                "this result was stored without the weights of its groups; call auc_by_group again"
            )
        auc, m, n = (self._array(key).astype(np.float64) for key in ("auc", *SIZES[:2]))
        if self._propagates:
            auc[self._array("n_omitted").any(axis=-1)] = NAN
        known: dict[str, Any] = {"auc": auc, "n_positives": m, "n_negatives": n, "df": INF}
        known |= {"m": m, "n": n, "positive_weight": m, "negative_weight": n}
        known |= self._figures or {}
        arrays = [np.broadcast_to(known.get(key, NAN), auc.shape) for key in Groups._fields]
        links = list(map(Links._make, self._links or ()))
        return [
            (Groups._make(x[index] for x in arrays), links[k] if links else None)
            for k, index in enumerate(np.ndindex(auc.shape[:-1]))
        ]

    def _joined(self, records: list[T]) -> T:
        return stacked(records, self._shape()) if self._shape() else records[0]

    def _labelled(self, result: R) -> R:
        if (names := self._names()) is not None:
            fields = vars(result)
            fields.update({key: names.attach(fields[key]) for key in result._vector_fields()})
        return result

    def _parts(self) -> list[Part]:
        columns = self.to_dict()
        if not np.any(columns["n_omitted"]):
            del columns["n_omitted"]
        for name, keys in columns.items():
            if name not in self.per_vector and getattr(keys, "dtype", np.dtype(int)).kind == "f":
                columns[name] = text.Cells(len(keys), partial(_unrounded, keys))
        test = None if self._shape() else self.heterogeneity
        return [self._title(), columns, *([] if test is None else [test._sentence()])]

    def _title(self) -> str:
        keyless = f"{self.n_ungrouped:,} omitted for a missing key" * bool(self.n_ungrouped)
        design = text.design(self.weight_type, self.n_clusters, self.n_strata, self.n_folds)
        weighted = "weighted" * bool(self.weighted and not self.weight_type)
        notes: tuple[str, ...] = text.method(self.method or ""), text.direction(self.direction)
        notes += text.horizon(self.horizon), design, weighted
        level = self.confidence_level and f" with {text.level(self.confidence_level, 'two-sided')}"
        return f"AUC by group{level or ''} {text.brackets(*notes, keyless)}".removesuffix(" ()")


def _unrounded(keys: Array, row: int) -> str:
    return str(keys[row]).removesuffix(".0")


def _storable(keys: Array) -> Any:
    """Give keys a form that polars reads: times in its units, and most objects as a list."""
    if keys.dtype.kind in "mM":
        unit, _ = np.datetime_data(keys.dtype)
        if keys.dtype.kind == "M" and unit in ("Y", "M", "W", "D"):
            return keys.astype("M8[D]")
        coarse = unit in ("W", "D", "h", "m", "s")
        return keys.astype(f"{keys.dtype.kind}8[ms]") if coarse else keys
    is_plain = keys.dtype != object or not len(keys) or isinstance(keys[0], str | tuple)
    return keys if is_plain else keys.tolist()


def by_model(values: Array, names: ColumnNames | None) -> Value:
    """Label an array of models by groups, if the models came as a data frame."""
    if names is None:
        return values
    if names.pandas:
        return sys.modules["pandas"].DataFrame(values.T, columns=names.names)
    return dict(zip(names.names, values, strict=True))
