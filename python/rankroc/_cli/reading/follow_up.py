"""The columns of a censored outcome: its times, and what each value of its event means."""

import re
from argparse import Namespace

import numpy as np

from rankroc._cli.reading.cells import Kind
from rankroc._cli.reading.header import listed
from rankroc._cli.reading.keys import Keys, are_truths, marked, spellings_of
from rankroc._cli.reading.scan import Scan
from rankroc._cli.reading.scores import FileMarks, settle
from rankroc._types import Array

CENSORED, EVENT, COMPETING = range(3)
OPTIONS = ("censored", "positive", "competing")  # Those that name the values of each code.
# In a column so named, such as CDISC's CNSR, 1 means censored as often as not.
OF_CENSORING = re.compile(r"cens|cnsr|alive|surviv|living|free", re.IGNORECASE)


def read_times(table: Scan, column: int, options: Namespace, file_marks: FileMarks) -> Array:
    """Return each row's time, or NaN."""
    numbers = table.numbers[column]
    if numbers.flags & (stray := Kind.TEXT | Kind.TRUTH | Kind.PERCENT):
        raise ValueError(
            f"{table.cell(column, numbers.where(stray))}, which is not a length of time; --time "
            "takes plain numbers, such as the days from the first date to the last, and --missing "
            "declares other values"
        )
    times = settle(table, column, options, file_marks)
    # A float32 time of 2.2 would lie beyond a horizon of 2.2 if it were widened.
    times = times.astype(float) if times.dtype == object else times
    if (bad := (times < 0) | np.isinf(times)).any():
        raise ValueError(
            f"{table.cell(column, bad)}, but a time is finite and not negative; correct it, or "
            "declare it with --missing"
        )
    return times


def as_events(table: Scan, column: int, events: Keys, options: Namespace) -> Keys:
    """Recode as censored, event and competing. Each of the three levels quotes its values."""
    (codes, levels), name = events, table.source.names[column]
    has = f"column {name!r} has {listed(levels, 6) or 'only missing values'}"
    if not levels:
        raise ValueError(f"{has}; --event needs the column that says how each time ended")
    spellings, meanings = spellings_of(table, column, levels), dict[int, int]()
    for code, option in enumerate(OPTIONS):
        for wanted in getattr(options, option) or []:
            if sum(matches := marked(wanted, spellings)) != 1:
                raise ValueError(f"--{option} names {wanted!r}, but {has}")
            if (before := meanings.setdefault(matches.index(True), code)) != code:
                raise ValueError(f"--{OPTIONS[before]} and --{option} both name {wanted!r}")
    if not meanings and (truths := list(filter(are_truths, spellings))):
        if OF_CENSORING.search(name):
            raise ValueError(
                f"{has}, and by its name either may mean censored; say which is the event with "
                "--positive"
            )
        meanings = {
            k: EVENT if is_one else CENSORED for k, is_one in enumerate(marked("1", truths))
        }
    others = [k for k in range(len(levels)) if k not in meanings]
    if len(levels) == 2 and list(meanings.values()) in ([EVENT], [CENSORED]):
        meanings[others.pop()] = EVENT if CENSORED in meanings.values() else CENSORED
    if EVENT not in meanings.values():
        if not others:
            raise ValueError(f"{has}, so nobody has the event; see --positive")
        raise ValueError(
            f"{has}; say which is the event with --positive"
            + ", and name the others with --censored and --competing" * (len(levels) > 2)
        )
    if others:
        unnamed = [levels[k] for k in others]
        raise ValueError(
            f"{has}, and no option names {listed(unnamed, 6)} (first in "
            f"{table.place(np.isin(codes, others))}); name each with --censored, --competing, "
            "another --positive or --missing"
        )
    in_order = [meanings[k] for k in range(len(levels))]
    quoted = [
        " or ".join(f"“{level}”" for level, m in zip(levels, in_order, strict=True) if m == code)
        for code in (CENSORED, EVENT, COMPETING)
    ]
    return Keys(np.array([*in_order, -1], np.int16)[codes], quoted)
