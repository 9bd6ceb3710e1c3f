"""The pieces of printed results."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from rankroc._inputs.survival import are_several, time_in_words

TABLE_ROWS = 12
# Rounded, a threshold would call other subjects positive, and a key would name another group.
UNROUNDED = ("threshold", "groups")
# How the names of concordances begin.
OF_EVENTS, OF_GRADES = ("Harrell's C", "Uno's C", "Wolbers' C"), "Generalised AUC"
METHOD_NAMES = {
    "shrunken-wilson": "Wilson score method, shrunken variance",
    "shrunken-score": "score test on DeLong's variance",
    "mover": "MOVER score test",
    "nadeau-bengio": "Nadeau and Bengio's variance",
    "binomial-ranks": "Agresti-Coull and order-statistic limits",
    "profile": "likelihood-ratio limits",
    "delong": "DeLong",
    "score": "Newcombe's score interval",
    "logit": "DeLong, logit scale",
    "hanley-mcneil": "Hanley and McNeil",
    "exponential": "Hanley and McNeil, exponential",
    "bamber": "Bamber",
    "binomial-unrounded": "binomial, unrounded",
    "wald": "Wald",
    "matched-wald": "Wald, matched to the test",
    "likelihood-ratio": "likelihood ratio",
    "rao-scott": "Rao and Scott's likelihood ratio",
    "log-t": "Student's t on the log scale",
    "spiegelhalter": "Spiegelhalter",
    "wilson": "Wilson",
    "clopper-pearson": "Clopper-Pearson",
    "log": "Wald on the log scale",
    "widened-wilson": "widened Wilson score method, bootstrap variance",
    "modified-wilson": "modified Wilson",
    "mover-wilson": "MOVER on modified Wilson limits",
    "tango": "Tango's score method",
    "corrected-tango": "Tango's score method, continuity correction away from 0",
    "bca": "BCa bootstrap",
    "venkatraman": "Venkatraman",
    "mann-whitney": "Mann-Whitney",
    "buderer": "Buderer's formula",
    "obuchowski": "Obuchowski's formula",
}
NAMES_BEYOND_DELONG = METHOD_NAMES | {
    "shrunken-score": "score test on the influence-function variance",
    "delong": "Wald",
    "logit": "Student's t on the logit scale",
}


def decimals_for(standard_error: float) -> int:
    """Three decimals, or as many more as it takes to tell an interval's limits apart."""
    if not 0 < standard_error < 0.001:
        return 3
    return min(12, -math.floor(math.log10(standard_error)) + 1)


def level(confidence_level: float, alternative: str) -> str:
    """Such as "95% CI"."""
    return f"{'one-sided ' * (alternative != 'two-sided')}{100 * confidence_level:.10g}% CI"


def interval(result: Any) -> str:
    """Such as "95% CI 0.630 to 0.833"."""
    name = level(result.confidence_level, result.alternative)
    if result.low != result.low or result.high != result.high:
        return f"{name} undefined"
    low, high = (fixed(limit, result.standard_error) for limit in (result.low, result.high))
    return f"{name} {low} to {high}"


def fixed(value: Any, standard_error: float) -> str:
    """Round a number as its standard error suggests. A threshold may also be a category."""
    return f"{value:.{decimals_for(standard_error)}f}" if isinstance(value, float) else str(value)


def pvalue(value: float) -> str:
    """Such as "p = 0.164"."""
    return (
        "p undefined"
        if math.isnan(value)
        else "p < 1e-300"
        if value < 1e-300
        else f"p = {value:.3g}"
    )


def outcome(statistic: float, df: float, p: float, alternative: str) -> str:
    """Such as "z = 1.39, p = 0.164"."""
    if math.isnan(p):
        return pvalue(p)
    symbol = "z" if math.isinf(df) else f"t({df:.1f})"
    return f"{symbol} = {statistic:.2f}, {'one-sided ' * (alternative != 'two-sided')}{pvalue(p)}"


def is_beyond_delong(result: Any) -> bool:
    """Whether a result's variance is not DeLong's, which needs two classes and no censoring."""
    others = "Brier score", *OF_EVENTS, OF_GRADES
    return result.horizon is not None or result.name.startswith(others)


def method(name: str, n_resamples: int | None = None, beyond_delong: bool = False) -> str:
    """Name a method as a paper would."""
    words = (NAMES_BEYOND_DELONG if beyond_delong else METHOD_NAMES).get(name, name)
    return words if n_resamples is None else f"{words}, {n_resamples:,} resamples"


def horizon(value: Any) -> str:
    """Such as "horizon 1826". Several horizons are a column of the table, and need no words."""
    return "" if value is None or are_several(value) else f"horizon {time_in_words(value)}"


def sizes(
    n_positives: int,
    n_negatives: int,
    n_omitted: int,
    n_censored: int | None = None,
    *,
    statistic: str = "",
) -> str:
    """Such as "41 positives, 72 negatives", or "41 cases, 72 controls, 9 censored"."""
    if statistic.startswith((*OF_EVENTS, OF_GRADES)):
        words = _count(n_positives + n_negatives, "subject")
        words += f", {_count(n_positives, 'event')}" * statistic.startswith(OF_EVENTS)
    elif n_censored is None:
        words = f"{_count(n_positives, 'positive')}, {_count(n_negatives, 'negative')}"
    else:
        words = f"{_count(n_positives, 'case')}, {_count(n_negatives, 'control')}"
        words += f", {n_censored:,} censored"
    return f"{words}, {n_omitted:,} omitted" if n_omitted else words


def direction(words: str | Sequence[str] | None, statistic: str = "") -> str:
    """Such as "higher scores are positive", for one marker or two."""
    distinct = [words] if isinstance(words, str) else list(dict.fromkeys(words or ()))
    meaning = "mean earlier events" if statistic.startswith(OF_EVENTS) else "are positive"
    meaning = "mean higher grades" if statistic.startswith(OF_GRADES) else meaning
    if len(distinct) == 2:
        return "{} scores of the first and {} of the second {}".format(*distinct, meaning)
    return f"{distinct[0]} scores {meaning}" if distinct else ""


def better(result: Any) -> str:
    """Say after a statistic's name if less of it is better."""
    return " (lower is better)" if result.lower_is_better else ""


def design(
    weight_type: str | None,
    n_clusters: int | None,
    n_strata: int | None,
    n_folds: int | None = None,
) -> str:
    """Such as "12 clusters, sampling weights"."""
    words = [_count(n_clusters, "cluster")] if n_clusters else []
    words += [f"{n_strata:,} {'stratum' if n_strata == 1 else 'strata'}"] if n_strata else []
    words += [_count(n_folds, "fold")] if n_folds else []
    return ", ".join(words + [f"{weight_type} weights"] * bool(weight_type))


def brackets(*notes: str) -> str:
    """Join the notes that are not empty, in brackets."""
    return f"({'; '.join(filter(None, notes))})"


def setting(result: Any, method_words: str, size_words: str = "") -> str:
    """Say in brackets how a result was made, and from what."""
    return brackets(
        method_words,
        direction(result.direction, getattr(result, "name", None) or ""),
        horizon(getattr(result, "horizon", None)),
        size_words,
        design(result.weight_type, result.n_clusters, result.n_strata, result.n_folds),
    )


def rule(direction_word: str | None) -> str:
    """Return the sign that calls a score positive, followed by a space."""
    return {"higher": ">= ", "lower": "<= ", None: ""}[direction_word]


def _count(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


@dataclass
class Cells:
    """A column that is spelt only where it is shown."""

    length: int
    spell: Callable[[int], str]

    def __len__(self) -> int:
        return self.length

    def __getitem__(self, row: int) -> str:
        return self.spell(row)


def table(columns: Mapping[str, Any], most_rows: int | None = TABLE_ROWS) -> str:
    """Lay out columns, leaving out the middle of a long table."""
    spelt, note = cells(columns, most_rows)
    widths = [max(map(len, column)) for column in spelt]
    lines = ["  ".join(map(str.rjust, line, widths)) for line in zip(*spelt, strict=True)]
    return "\n".join(lines + [note] * bool(note))


def cells(columns: Mapping[str, Any], most_rows: int | None) -> tuple[list[list[str]], str]:
    """Return each column's name and cells, and a note if rows were left out."""
    length = len(next(iter(columns.values())))
    rows, note = [*range(length if most_rows is None else min(length, most_rows))], ""
    if len(rows) < length:
        half = len(rows) // 2
        rows, note = [*range(half), -1, *range(length - half, length)], f"[{length:,} rows]"
    spelt = [
        [name, *("..." if row < 0 else _cell(name, values[row]) for row in rows)]
        for name, values in columns.items()
    ]
    return spelt, note


def holds_text(column: Any) -> bool:
    """Whether a column is of words, not numbers."""
    return len(column) > 0 and isinstance(column[0], str)


def _cell(column: str, value: Any) -> str:
    if column == "horizon":
        return time_in_words(value)
    if not isinstance(value, float):
        return str(value)
    if column in UNROUNDED:
        return repr(float(value)).removesuffix(".0")
    return f"{value:.2e}" if 0 < abs(value) < 0.001 else f"{value:.4f}"
