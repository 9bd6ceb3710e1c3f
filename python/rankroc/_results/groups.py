"""The AUCs of groups of rows."""

from dataclasses import dataclass
from typing import ClassVar

from rankroc._results import text
from rankroc._results.base import VectorResult
from rankroc._types import Array


@dataclass(frozen=True, repr=False, eq=False)
class GroupAucs(VectorResult):
    """One AUC for each group.

    Attributes
    ----------
    groups
        The distinct keys, sorted. Categories come in their own order.
    auc
        NaN for a group that lacks a class.
    n_positives, n_negatives, n_omitted
        Each group's rows used, and those dropped as missing.
    n_ungrouped
        The rows dropped because their key is missing.
    direction, weighted
        Which scores point to the positives, and whether there were weights.
    """

    groups: Array
    auc: Array
    n_positives: Array
    n_negatives: Array
    n_omitted: Array
    n_ungrouped: int
    direction: str | None = None
    weighted: bool | None = None

    shown: ClassVar = ("groups", "auc", "n_positives", "n_negatives")
    per_vector: ClassVar = (*shown, "n_omitted")

    def _title(self) -> str:
        keyless = f"{self.n_ungrouped:,} omitted for a missing key" * bool(self.n_ungrouped)
        notes = text.direction(self.direction), "weighted" * bool(self.weighted), keyless
        return f"AUC by group {text.brackets(*notes)}".removesuffix(" ()")
