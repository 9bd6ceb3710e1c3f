"""The comparisons that `rankroc compare` reports: pairs of curves, and joint tests."""

from argparse import Namespace
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

import rankroc
from rankroc._cli.commands.wording import ADJUSTMENTS, level_of
from rankroc._cli.output.findings import Columns, only
from rankroc._cli.output.tables import intervals, pvalue_phrase
from rankroc._cli.reading.dataset import Dataset
from rankroc._inference.multiplicity import adjusted
from rankroc._results.layout import Part
from rankroc._types import Array


def pairs_by_group(data: Dataset) -> tuple[Array, Array, Array]:
    """Find the pairs that share a marker or a group: their rows among all pairs, and their curves.

    Curves run through the groups of one marker, and then those of the next.
    """
    assert data.groups is not None
    groups = len(data.groups.levels)
    count = groups * len(data.scores)
    marker, group = np.divmod(np.arange(count), groups)
    first, second = np.triu((marker[:, None] == marker) | (group[:, None] == group), 1).nonzero()
    return first * (2 * count - first - 3) // 2 + second - 1, first, second


def like_with_like(data: Dataset, result: rankroc.MultipleComparison) -> rankroc.MultipleComparison:
    """Keep each marker across the groups and the markers within each, and adjust for only those."""
    if data.groups is None:
        return result
    rows, first, second = pairs_by_group(data)
    names, groups = np.array(result.names, object), len(data.groups.levels)
    numbers = {k: v[rows] for k, v in result.pairs.to_dict().items() if isinstance(v, np.ndarray)}
    pairs = {"first": names[first].tolist(), "second": names[second].tolist()} | numbers
    pairs["adjusted_pvalue"] = adjusted(numbers["pvalue"], result.adjust)
    same_marker = first // groups == second // groups
    pairs["between"] = np.array(["markers", "groups"], object)[same_marker.view(np.uint8)]
    return replace(result, pairs=rankroc.Table(pairs))


def joint_tests(
    data: Dataset,
    result: rankroc.MultipleComparison,
    compare: Callable[[list[str]], rankroc.MultipleComparison],
) -> dict[str, list[Any]]:
    """Test each marker across three or more groups, and three or more markers within each group."""
    # Whole curves have no joint test beyond their adjusted pairs.
    if data.groups is None or result.method == "venkatraman":
        return {}
    grid, rows = np.array(result.names, object).reshape(len(data.scores), -1), []
    for between, labels, families in (
        ("groups", list(data.scores), grid),
        ("markers", data.groups.levels, grid.T),
    ):
        if families.shape[1] > 2:
            for label, names in zip(labels, families.tolist(), strict=True):
                test = (result if len(families) == 1 else compare(names)).joint
                rows.append({"between": between, "within": label} | joint_fields(test))
    return {key: [row[key] for row in rows] for key in rows[0]} if rows else {}


def joint_fields(test: rankroc.Contrast) -> dict[str, Any]:
    """Return a joint test as a record."""
    return only(vars(test), "statistic", "df", "pvalue", "reference")


def pair_parts(
    data: Dataset,
    pairs: Columns,
    joints: Columns,
    joint: rankroc.Contrast | None,
    options: Namespace,
    measure: str = "AUC",
    measures: str = "AUCs",
) -> list[Part]:
    """Lay out the pairs, and then the joint tests."""
    whole_curves, count = options.method == "venkatraman", len(pairs["first"])
    outcomes = _outcomes(pairs, whole_curves, options)
    tables: dict[str, Columns]
    if data.groups is None:
        tables = {"markers": only(pairs, "first", "second") | outcomes}
    else:
        tables = _tables_by_group(data, outcomes)
    what = (
        "Tests of whole curves"
        if whole_curves
        else f"Differences in {measure}, first minus second,"
    )
    adjustment = ADJUSTMENTS[options.adjust]
    if len(tables) > 1 and options.adjust != "none":
        adjustment += f" over all {count:,} comparisons"
    parts: list[Part] = []
    for between, table in tables.items():
        caption = f"{what} between {between}"
        parts += [caption + f", with p-values {adjustment}" * (count > 1), table]
    if joints:
        parts += [f"Joint tests that {measures} are equal, not adjusted", _joint_table(joints)]
    elif joint is not None and len(tables) == 1 and count > 1:
        parts.append(_joint_line(joint, "curves" if whole_curves else measures))
    return parts


def _tables_by_group(data: Dataset, outcomes: Columns) -> dict[str, Columns]:
    """Part the pairs into those of groups and those of markers, each under its description."""
    assert data.groups is not None
    markers, levels = (np.array(list(x), object) for x in (data.scores, data.groups.levels))
    marker, group = np.divmod(pairs_by_group(data)[1:], len(levels))
    across, order = marker[0] == marker[1], group[0].argsort(kind="stable")

    def table(rows: Array, key: str, families: Array, compared: Array) -> Columns:
        head = {key: families, "first": compared[0], "second": compared[1]}
        return {heading: values[rows] for heading, values in (head | dict(outcomes)).items()}

    column, tables = data.columns["by"], {}
    if across.any():
        tables[f"the groups of {column}"] = table(
            across, "marker", markers[marker[0]], levels[group]
        )
    if not across.all():
        tables[f"markers within each group of {column}"] = table(
            order[~across[order]], "group", levels[group[0]], markers[marker]
        )
    return tables


def _outcomes(pairs: Columns, whole_curves: bool, options: Namespace) -> dict[str, Any]:
    difference = intervals(pairs["difference"], pairs["low"], pairs["high"])
    verdicts = np.array(["no", "yes"], object)[pairs["significant"].view(np.uint8)]
    is_adjusted = options.adjust != "none" and len(verdicts) > 1
    tests = only(pairs, "pvalue", *["adjusted_pvalue"] * is_adjusted)
    return (
        {"Difference in AUC" if whole_curves else f"Difference ({level_of(options)})": difference}
        | tests
        | {f"significant at {options.alpha:g}": verdicts}
    )


def _joint_line(test: rankroc.Contrast, compared: str) -> str:
    return (
        f"Joint test that all {compared} are equal: "
        f"{_statistic(test.reference, test.df, test.statistic)}, {pvalue_phrase(test.pvalue)}"
    )


def _joint_table(joints: Columns) -> Columns:
    tests = list(map(_statistic, joints["reference"], joints["df"], joints["statistic"]))
    return only(joints, "between", "within") | {"test": tests} | only(joints, "pvalue")


def _statistic(reference: str, df: int, value: float) -> str:
    if reference == "Bonferroni":
        return "Bonferroni's over the pairs"
    name = "Hotelling's T-square" if reference == "Hotelling" else reference
    return f"{name}({df}) = {value:.2f}"
