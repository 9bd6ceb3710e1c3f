"""The pairs behind a concordance."""

from dataclasses import dataclass
from typing import Any, ClassVar

from rankroc._results import text
from rankroc._results.base import VectorResult
from rankroc._results.estimates import SIZES
from rankroc._types import Value


@dataclass(frozen=True, repr=False, eq=False)
class PairCounts(VectorResult):
    """The comparable pairs of an ordered outcome, by how the scores order them.

    Attributes
    ----------
    estimate
        (concordant + tied / 2) / (concordant + discordant + tied). Somers' D is twice that less 1.
    concordant, discordant, tied
        Exact integers for Harrell's C without weights, and otherwise sums of the pairs' weights.
        `tied` means tied in score.
    n_positives, n_negatives, n_omitted
        The rows with an event by the horizon or above the lowest grade, the other rows used, and
        those dropped as missing.
    name, direction, horizon
        The statistic in words, which scores point to an early event or a high grade, and the
        horizon of a `Survival` or a tuple of them.
    """

    estimate: Value
    concordant: Value
    discordant: Value
    tied: Value
    n_positives: Value
    n_negatives: Value
    n_omitted: Value
    name: str
    direction: str
    horizon: Any = None

    shown: ClassVar = ("estimate", "concordant", "discordant", "tied")
    per_vector: ClassVar = (*shown, *SIZES)

    def _sentence(self) -> str:
        concordant, discordant, tied = (
            f"{pairs:,}" if isinstance(pairs, int) else f"{pairs:,.10g}"
            for pairs in (self.concordant, self.discordant, self.tied)
        )
        sizes = text.sizes(self.n_positives, self.n_negatives, self.n_omitted, statistic=self.name)
        return (
            f"{self.name} {self.estimate:.3f}: {concordant} concordant, {discordant} discordant "
            f"and {tied} tied pairs {self._setting(sizes)}"
        )

    def _title(self) -> str:
        return f"{self.name} {self._setting()}"

    def _setting(self, sizes: str = "") -> str:
        direction = text.direction(self.direction, self.name)
        return text.brackets(direction, text.horizon(self.horizon), sizes)
