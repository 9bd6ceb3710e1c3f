"""Which columns are scores, and what their decimal marks and percent signs mean."""

import re
from argparse import Namespace
from collections import Counter
from collections.abc import Callable

import numpy as np

from rankroc._cli.reading.cells import EITHER, Kind, read_cell
from rankroc._cli.reading.header import listed
from rankroc._cli.reading.scan import Numbers, Scan
from rankroc._types import Array

FEWEST_NUMBERED_ROWS = 4
NAME_OF_AN_ID = re.compile(r"(?:^|[\W_])(?:id|Id|ID)$|[a-z](?:Id|ID)$")  # Not "lipid" or "LIPID".
EXACT_INTEGERS = np.array([2.0**53])  # Floats tie larger ones. As a scalar, it overflows float16.
FileMarks = Callable[[], list[Kind]]


def choose(
    table: Scan, wanted: list[int], others: list[int], options: Namespace
) -> tuple[list[int], list[str]]:
    """Return the columns to use, and notes that list them and the rest."""
    names, used, by_reason = table.source.names, [], dict[str, list[str]]()
    for k in dict.fromkeys([*wanted, *others]):
        if options.scores:
            reason = None if k in table.numbers else "not in --scores"
        else:
            reason = _why_skipped(names[k], table.numbers[k], options.command == "calibrate")
            reason = reason or _if_categories(table, k)
        if reason is None:
            used.append(k)
        elif names[k] or reason != "empty":
            by_reason.setdefault(reason, []).append(names[k] or f"column {k + 1}")
    skipped = "; ".join(f"{listed(some)} ({reason})" for reason, some in by_reason.items())
    if not used:
        raise ValueError(f"no column holds scores; skipped {skipped or 'none'}; see --scores")
    name, count = Counter(names[k] for k in used).most_common(1)[0]
    if count > 1:
        raise ValueError(f"{count} columns are named {name!r}; rename one")
    notes = [f"used {listed([names[k] for k in used])}", f"skipped {skipped}"]
    return used, notes if skipped else notes[:1]


def _why_skipped(name: str, column: Numbers, probabilities: bool) -> str | None:
    """Say why a column that nobody named holds no scores. A stray cell is never the reason."""
    values, present = column.values, len(column.values) - column.count(Kind.MISSING)
    if present == 0:
        return "empty"
    if 2 * column.count(Kind.TEXT) > present:
        return "text"
    if column.count(Kind.TRUTH) == present:
        return "true or false"
    if not name:
        return "no header"
    if probabilities and 2 * np.count_nonzero((values < 0) | (values > 1)) > present:
        return "not probabilities"
    if NAME_OF_AN_ID.search(name) and not (values > np.floor(values)).any():
        return "identifiers"
    may_count = present >= FEWEST_NUMBERED_ROWS and values.item(1) - values.item(0) == 1
    return "row numbers" if may_count and (np.diff(values) == 1).all() else None


def _if_categories(table: Scan, k: int) -> str | None:
    """Take a column for categories if each of its values has a label."""
    if k not in table.source.value_labels:
        return None
    values, codes = table.numbers[k].values, table.source.value_labels[k]
    labelled = np.isin(values, [read_cell(code)[0] for code in codes])
    return "labelled categories" if (labelled | np.isnan(values)).all() else None


def marks_in(table: Scan) -> list[Kind]:
    """List the decimal marks that a table's numeric columns show."""
    numeric = [c for c in table.numbers.values() if _why_skipped("named", c, False) is None]
    return [mark for mark in EITHER if any(column.flags & mark for column in numeric)]


def settle(table: Scan, k: int, options: Namespace, file_marks: FileMarks) -> Array:
    """Return a column's values, or say which cell is no number or is ambiguous."""
    column = table.numbers[k]
    has_numbers = column.count(Kind.MISSING | Kind.TEXT | Kind.TRUTH) < len(table.rows)
    if column.flags & (stray := Kind.TEXT | Kind.TRUTH * has_numbers):
        raise ValueError(
            f"{table.cell(k, column.where(stray))}, which is not a number; correct it, declare it "
            "with --missing, or name the columns to use with --scores"
        )
    if column.flags & Kind.PERCENT:
        percents = column.where(Kind.PERCENT)
        if (bare := ~percents & np.isfinite(column.values) & (column.values != 0)).any():
            cell = table.cell(k, min(bare, percents, key=np.count_nonzero))
            raise ValueError(f"{cell}, and only some of its numbers have a %; use one scale")
    if (grouped := _thousands(table, k, options.decimal, file_marks)) is not None:
        # Rounding undoes the error of the product. A percentage keeps two decimals.
        values = np.where(grouped, np.round(column.values * 1000, 2), column.values)
        return Numbers(values, column.kinds, options.missing).values
    if column.flags & ~Kind.MISSING or not (abs(column.values) >= EXACT_INTEGERS).any():
        return column.values
    cells = zip(table.texts(k).to_pylist(), column.values.tolist(), strict=True)
    exact = [int(text) if v == v and text.strip(" +-").isdecimal() else v for text, v in cells]
    return np.array(exact, object)


def _thousands(table: Scan, k: int, decimal: str | None, file_marks: FileMarks) -> Array | None:
    """Mark the cells such as 1,234 whose mark is for thousands. The file's other numbers decide."""
    column, delimiter = table.numbers[k], table.source.delimiter
    own = sorted(filter(column.count, EITHER), key=lambda mark: -column.count(mark))
    marks = [Kind[decimal.upper()]] if decimal else own[:1]
    if stray := sum(set(own) - set(marks)):
        cell = table.cell(k, column.where(stray))
        raise ValueError(f"{cell}, but its decimal mark is a {marks[0].name.lower()}")
    if not (unclear := column.flags & sum(EITHER.values())):
        return None
    marks = marks or file_marks()
    if not marks and unclear == Kind.EITHER_POINT:
        # Beside 850, 1.200 may well be 1200, if the file could have decimal commas.
        hundreds = (abs(column.values[column.kinds == 0]) >= 100).any()
        if delimiter == "," or (delimiter != ";" and not hundreds):
            return None
    grouped = column.where(unclear & ~EITHER[marks[0]] if len(marks) == 1 else unclear)
    if not grouped.any():
        return None
    # Among numbers with decimals, a single 1,234 is as likely a slip for 1.234.
    rest = column.values[~grouped & np.isfinite(column.values)]
    if len(marks) != 1 or (not decimal and (rest % 1).any()):
        raise ValueError(
            f"{table.cell(k, grouped)}, in which the mark may be for decimals or for thousands; "
            "correct it, or name the decimal mark with --decimal point or --decimal comma"
        )
    return grouped
