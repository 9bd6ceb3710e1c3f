"""Tables for people, in any format: headings in words, and numbers as a journal prints them."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np

from rankroc._cli.output.findings import Columns
from rankroc._results import text
from rankroc._results.layout import Part
from rankroc._types import Array

UNDEFINED = "n/a"
# Any other key is its own heading, with spaces for underscores and a capital.
HEADINGS = {
    "auc": "AUC",
    "low": "Lower limit",
    "high": "Upper limit",
    "pvalue": "p-value",
    "adjusted_pvalue": "Adjusted p-value",
    "joint_pvalue": "Joint p-value",
    "spiegelhalter_pvalue": "Spiegelhalter's p-value",
    "n_certain": "Risks of 0 or 1",
    "n_certain_failed": "Of which failed",
}


@dataclass(frozen=True)
class Intervals:
    """A column of estimates with their limits, such as "0.724 (0.660 to 0.779)"."""

    estimate: Array
    low: Array
    high: Array
    decimals: int

    def __len__(self) -> int:
        return len(self.estimate)

    def __getitem__(self, rows: slice | Array) -> "Intervals":
        return replace(self, estimate=self.estimate[rows], low=self.low[rows], high=self.high[rows])

    def cell(self, estimate: float, low: float, high: float) -> str:
        """Spell one row. Without limits it is the estimate alone."""
        digits = self.decimals
        value = UNDEFINED if estimate != estimate else f"{estimate:z.{digits}f}"
        if low != low or high != high:
            return value
        return f"{value} ({low:.{digits}f} to {high:.{digits}f})"


def intervals(estimate: Any, low: Any, high: Any, decimals: int = 3) -> Intervals:
    """Make a column with `decimals`, or with more where a typical interval is too narrow to see."""
    estimate, low, high = (np.asarray(values, float) for values in (estimate, low, high))
    finite = np.isfinite(low) & np.isfinite(high)
    widths = high[finite] - low[finite]
    if widths.size and (typical := np.median(widths)) > 0:
        decimals = min(12, max(decimals, -math.floor(math.log10(typical))))
    return Intervals(estimate, low, high, decimals)


def estimates(values: Any, decimals: int = 3) -> Intervals:
    """Make a column of estimates that have no limits."""
    unknown = np.full(len(values), np.nan)
    return intervals(values, unknown, unknown, decimals)


def heading(key: str) -> str:
    """Put a column's key into words."""
    words = HEADINGS.get(key, key.replace("_", " "))
    return words if key in HEADINGS else words[:1].upper() + words[1:]


def pvalue(value: float) -> str:
    """Such as "0.042" or "< 0.001"."""
    if value != value:
        return UNDEFINED
    return "< 0.001" if value < 0.001 else "> 0.999" if value > 0.999 else f"{value:.3f}"


def pvalue_phrase(value: float) -> str:
    """Such as "p = 0.042" or "p < 0.001"."""
    words = pvalue(value)
    return "p undefined" if words == UNDEFINED else f"p {'= ' * words[0].isdigit()}{words}"


def holds_text(values: Any) -> bool:
    """Whether a column is of words, which stand to the left."""
    return not isinstance(values, Intervals) and text.holds_text(values)


def cells(key: str, values: Any) -> list[str]:
    """Spell a column. One whose key ends in "pvalue" holds p-values."""
    if isinstance(values, Intervals):
        numbers = values.estimate.tolist(), values.low.tolist(), values.high.tolist()
        return list(map(values.cell, *numbers))
    values = values.tolist() if isinstance(values, np.ndarray) else values
    return list(map(pvalue if key.endswith("pvalue") else _cell, values))


def _cell(value: object) -> str:
    if not isinstance(value, float):
        return f"{value:,}" if isinstance(value, int) else str(value)
    if value != value:
        return UNDEFINED
    return f"{value:.2e}" if 0 < abs(value) < 0.001 else f"{value:.4f}"


def width(key: str, values: Any) -> int:
    """Count the characters that a column and its heading need, without spelling every row."""
    if isinstance(values, Intervals):
        parts = map(_extremes, (values.estimate, values.low, values.high))
        spelt = [values.cell(*row) for row in product(*parts)]
    else:
        spelt = cells(key, _extremes(values))
    return max(map(len, [heading(key), *spelt]))


def _extremes(values: Array | Sequence[Any]) -> list[Any]:
    """Choose a few values of a column, among which is the one that prints widest."""
    if not isinstance(values, np.ndarray) or values.dtype.kind != "f":
        return list(set(values.tolist() if isinstance(values, np.ndarray) else values))
    finite = np.isfinite(values)
    sides = (values[finite & (values < 0)], values[finite & (values > 0)], values[values == 0])
    ends = [float(pick(side)) for side in sides if side.size for pick in (np.min, np.max)]
    return [*ends, *np.unique(values[~finite]).tolist()]


def captioned(parts: list[Part]) -> Iterator[tuple[str, Columns | None]]:
    """Yield each table with the line before it, numbered as its caption, and other lines alone."""
    number = 0
    for before, part, after in zip([None, *parts], parts, [*parts[1:], ""], strict=False):
        if not isinstance(part, str):
            number += 1
            yield f"Table {number}" + f". {before}" * isinstance(before, str), part
        elif isinstance(after, str):
            yield part, None
