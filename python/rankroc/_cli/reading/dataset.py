"""From a file and the options that name its columns, to labels, scores and keys."""

from argparse import Namespace
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from rankroc._cli.reading.cells import Kind, folded
from rankroc._cli.reading.files import opened
from rankroc._cli.reading.follow_up import as_events, read_times
from rankroc._cli.reading.header import Header
from rankroc._cli.reading.keys import Keys, as_classes, read_keys
from rankroc._cli.reading.scan import Scan, scan
from rankroc._cli.reading.scores import choose, marks_in, settle
from rankroc._cli.reading.survey import (
    check_weight_options,
    checked_weights,
    refuse_stratum_of_one,
    within_strata,
)
from rankroc._types import Array, Flags

ROLES = ("label", "id", "cluster", "strata", "folds", "by", "weight", "time")
OMIT = "pass --omit-missing to leave such rows out"


class Dataset(NamedTuple):
    """With two classes, the positive one has the code 1. `columns` names each role's column.

    With `times`, the labels are the event codes of a `Survival`, and `horizon` is its horizon.
    """

    labels: Keys
    scores: dict[str, Array]
    lower: list[str]
    clusters: Array | None
    folds: Array | None
    groups: Keys | None
    columns: dict[str, str]
    notes: list[str]
    strata: Array | None
    weights: Array | None
    weight_type: str | None
    times: Array | None
    horizon: Any

    def counted(self, rows: Array) -> Array:
        """Unmark the rows of weight 0, which are neither analysed nor missing."""
        return rows if self.weights is None else rows & (self.weights != 0)


def load(options: Namespace) -> Dataset:
    """Read the input of a command."""
    check_weight_options(options)
    codes = {key: set(map(folded, getattr(options, key))) for key in ("missing", "not_missing")}
    label = {"label": options.label, "label_option": "--label"}
    if options.event is not None:
        label = {"label": options.event, "label_option": "--event"}
    options = Namespace(**vars(options) | codes | label)
    flags = {role: f"--{role}" for role in ROLES} | {"label": options.label_option}
    with opened(options) as source:
        header, names = Header(source.names), source.names
        given = {role: getattr(options, role, None) for role in ROLES}
        keys = {role: header.find(n, flags[role]) for role, n in given.items() if n is not None}
        others = [k for k in range(len(names)) if k not in keys.values()]
        wanted = header.find_all(options.scores, "--scores") if options.scores else others
        if taken := [role for role, k in keys.items() if k in wanted]:
            raise ValueError(f"--scores names {given[taken[0]]!r}, the {flags[taken[0]]} column")
        if keys.get("time") == keys["label"]:
            raise ValueError(
                f"--time and --event both name {options.time!r}; they need a column each"
            )
        lower = header.find_all(getattr(options, "lower", None) or [], "--lower")
        columns = {role: names[k] for role, k in keys.items()}
        weight, time = keys.pop("weight", None), keys.pop("time", None)
        numeric = [*wanted, *(k for k in dict.fromkeys([weight, time]) if k is not None)]
        table = scan(source, list(keys.values()), numeric, options.missing)
        used, notes = choose(table, wanted, others, options)
        if unused := [names[k] for k in lower if k not in used]:
            raise ValueError(f"--lower names {unused[0]!r}, which is not among the scores in use")

        @cache
        def file_marks() -> list[Kind]:
            all_read = len(wanted) == len(others)
            return marks_in(table if all_read else scan(source, [keys["label"]], others, set()))

        scores = {k: settle(table, k, options, file_marks) for k in used}
        coded = {role: read_keys(table, k, role, options) for role, k in keys.items()}
        weights = None
        if weight is not None:
            values = settle(table, weight, options, file_marks)
            weights = checked_weights(table, weight, values, options.weight_type)
            if not options.omit_missing:
                _refuse_missing(table, weight, np.isnan(weights), OMIT)
        counted = True if weights is None else weights != 0
        _check_keys(table, keys, coded, counted, options)
        times = None if time is None else read_times(table, time, options, file_marks)
        if time is not None and times is not None and not options.omit_missing:
            _refuse_missing(table, time, np.isnan(times) & counted, OMIT)
        for k, values in scores.items():
            if not options.omit_missing:
                _refuse_missing(table, k, (values != values) & counted, OMIT)
            if options.command == "calibrate" and (outside := (values < 0) | (values > 1)).any():
                raise ValueError(
                    f"{table.cell(k, outside)}, which is not a probability; "
                    "give risks from 0 to 1, or percentages with their % signs"
                )
        clusters, strata, folds = (
            coded[role].codes if role in coded else None for role in ("cluster", "strata", "folds")
        )
        if strata is not None:
            clusters = None if clusters is None else within_strata(clusters, strata)
            refuse_stratum_of_one(table, keys["strata"], strata, clusters)
        horizons = sorted(set(options.horizon or []))
        return Dataset(
            (as_classes if time is None else as_events)(
                table, keys["label"], coded["label"], options
            ),
            {names[k]: values for k, values in scores.items()},
            [names[k] for k in lower],
            clusters,
            folds,
            coded.get("by"),
            columns,
            notes,
            strata,
            weights,
            options.weight_type,
            times,
            horizons[0] if len(horizons) == 1 else horizons or None,
        )


def _check_keys(
    table: Scan, keys: dict[str, int], coded: dict[str, Keys], counted: Flags, options: Namespace
) -> None:
    """Refuse missing and repeated keys. A row that is not `counted` may lack its label."""
    keep = "--not-missing if it is a real value"
    # A survey's units count in the variance even where their rows are left out.
    needs_unit = (coded["label"].codes >= 0) | ("strata" in keys)
    for role, k in keys.items():
        absent = coded[role].codes < 0
        if role not in ("label", "by"):
            _refuse_missing(table, k, absent & needs_unit, f"--{role} needs one; pass {keep}")
        elif not options.omit_missing:
            _refuse_missing(table, k, absent & counted, f"{OMIT}, or {keep}")
    if "id" in keys:
        _refuse_repeats(table, keys["id"], coded["id"].codes)


def _refuse_missing(table: Scan, column: int, absent: Array, remedy: str) -> None:
    if count := np.count_nonzero(absent):
        more = f", as do {count - 1:,} more" if count > 1 else ""
        raise ValueError(f"{table.cell(column, absent)}, which counts as missing{more}; {remedy}")


def _refuse_repeats(table: Scan, column: int, codes: Array) -> None:
    if ((counts := np.bincount(codes + 1)[1:]) > 1).any():
        same = codes == counts.argmax()
        raise ValueError(
            f"{table.cell(column, same.cumsum() == 2)} and in {table.place(same)}; --id needs one "
            "row for each subject, so pass --cluster for several"
        )
