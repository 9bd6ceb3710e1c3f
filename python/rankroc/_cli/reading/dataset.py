"""From a file and the options that name its columns, to labels, scores and keys."""

from argparse import Namespace
from functools import cache
from typing import NamedTuple

import numpy as np

from rankroc._cli.reading.cells import Kind, folded
from rankroc._cli.reading.files import opened
from rankroc._cli.reading.header import Header
from rankroc._cli.reading.keys import Keys, as_classes, read_keys
from rankroc._cli.reading.scan import Scan, scan
from rankroc._cli.reading.scores import choose, marks_in, settle
from rankroc._types import Array

ROLES = ("label", "id", "cluster", "folds", "by")


class Dataset(NamedTuple):
    """With two classes, the positive one has the code 1. `columns` names each role's column."""

    labels: Keys
    scores: dict[str, Array]
    lower: list[str]
    clusters: Array | None
    folds: Array | None
    groups: Keys | None
    columns: dict[str, str]
    notes: list[str]


def load(options: Namespace) -> Dataset:
    """Read the input of a command."""
    codes = {key: set(map(folded, getattr(options, key))) for key in ("missing", "not_missing")}
    options = Namespace(**vars(options) | codes)
    with opened(options) as source:
        header, names = Header(source.names), source.names
        given = {role: getattr(options, role, None) for role in ROLES}
        keys = {role: header.find(n, f"--{role}") for role, n in given.items() if n is not None}
        others = [k for k in range(len(names)) if k not in keys.values()]
        wanted = header.find_all(options.scores, "--scores") if options.scores else others
        if taken := [role for role, k in keys.items() if k in wanted]:
            raise ValueError(f"--scores names {given[taken[0]]!r}, the --{taken[0]} column")
        lower = header.find_all(getattr(options, "lower", None) or [], "--lower")
        table = scan(source, list(keys.values()), wanted, options.missing)
        used, notes = choose(table, others, options)
        if unused := [names[k] for k in lower if k not in used]:
            raise ValueError(f"--lower names {unused[0]!r}, which is not among the scores in use")

        @cache
        def file_marks() -> list[Kind]:
            all_read = len(wanted) == len(others)
            return marks_in(table if all_read else scan(source, [keys["label"]], others, set()))

        scores = {k: settle(table, k, options, file_marks) for k in used}
        coded = {role: read_keys(table, k, role, options) for role, k in keys.items()}
        omit = "pass --omit-missing to leave such rows out"
        for role, k in keys.items():
            absent, keep = coded[role].codes < 0, "--not-missing if it is a real value"
            if role in ("id", "cluster", "folds"):
                labelled = coded["label"].codes >= 0
                _refuse_missing(table, k, absent & labelled, f"--{role} needs one; pass {keep}")
            elif not options.omit_missing:
                _refuse_missing(table, k, absent, f"{omit}, or {keep}")
        for k, values in scores.items():
            if not options.omit_missing:
                _refuse_missing(table, k, values != values, omit)
            if options.command == "calibrate" and (outside := (values < 0) | (values > 1)).any():
                raise ValueError(f"{table.cell(k, outside)}, which is not a probability")
        if "id" in keys:
            _refuse_repeats(table, keys["id"], coded["id"].codes)
        return Dataset(
            as_classes(table, keys["label"], coded["label"], options),
            {names[k]: values for k, values in scores.items()},
            [names[k] for k in lower],
            coded["cluster"].codes if "cluster" in coded else None,
            coded["folds"].codes if "folds" in coded else None,
            coded.get("by"),
            {role: names[k] for role, k in keys.items()},
            notes,
        )


def _refuse_missing(table: Scan, column: int, absent: Array, remedy: str) -> None:
    if count := np.count_nonzero(absent):
        more = f", as do {count - 1:,} more" if count > 1 else ""
        raise ValueError(f"{table.cell(column, absent)}, which counts as missing{more}; {remedy}")


def _refuse_repeats(table: Scan, column: int, codes: Array) -> None:
    if ((counts := np.bincount(codes + 1)[1:]) > 1).any():
        same = codes == counts.argmax()
        raise ValueError(
            f"{table.cell(column, same.cumsum() == 2)} and in {table.place(same)}; --id needs one "
            "row for each subject, and compare takes several with --cluster"
        )
