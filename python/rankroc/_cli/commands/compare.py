"""`rankroc compare`."""

from argparse import Namespace

import numpy as np

from rankroc._analyses.compare.all_pairs import MOST_CURVES
from rankroc._cli.commands.compare_follow_up import compare_follow_up
from rankroc._cli.commands.compare_methods import (
    check_options,
    describe_draws,
    describe_intervals,
    describe_rows,
    describe_tests,
    interval_method,
)
from rankroc._cli.commands.curves import (
    area_figures,
    areas_of,
    compare_curves,
    complete_outcomes,
    curve_figures,
    curves_of,
    group_rows,
)
from rankroc._cli.commands.cutoffs import (
    cutoff_parts,
    describe_cutoffs,
    find_cutoffs,
    given_cutoffs,
)
from rankroc._cli.commands.design import design_facts
from rankroc._cli.commands.pairs import joint_fields, joint_tests, pair_parts
from rankroc._cli.commands.summary import auc_table, left_out, members_of, participants
from rankroc._cli.commands.wording import level_of
from rankroc._cli.output.findings import Columns, Figures, Findings, only
from rankroc._cli.output.report import MOST_REPORTED
from rankroc._cli.reading.dataset import load
from rankroc._results import text
from rankroc._results.layout import Part


def compare(options: Namespace) -> Findings:
    """Compare classifiers, or groups of rows."""
    check_options(options)
    data = load(options)
    count = len(data.scores) * (1 if data.groups is None else len(data.groups.levels))
    limit = MOST_CURVES if options.report is None else MOST_REPORTED
    if count > limit:
        place = " in a report" * (options.report is not None)
        raise ValueError(
            f"there are {count:,} curves, and the limit{place} is {limit:,}; "
            "choose some with --scores, or screen them with rankroc rank"
        )
    if data.times is not None:
        return compare_follow_up(data, options)
    given, y = given_cutoffs(data, options), complete_outcomes(data)
    members = group_rows(data, y)
    curves = curves_of(data, y, members)
    result, summary = areas_of(data, y, members, curves, options)
    at_cutoffs, spelt, resampled = find_cutoffs(data, curves, given, options)
    summary |= members_of(data, members) | at_cutoffs
    omitted = int(np.count_nonzero(data.counted(np.ma.getmaskarray(y))))
    of_interval = interval_method(options)
    area = "Area under the ROC curve (AUC)" if data.folds is None else "Mean AUC over the folds"
    parts: list[Part] = [
        *participants(data, y),
        f"{area} with {level_of(options)} ({text.method(of_interval)})",
        auc_table(summary, level_of(options)),
    ]
    tables: dict[str, Columns] = {"summary": summary, "pairs": {}}
    joints: Columns = {}
    if result is not None:
        significant = result.pairs.adjusted_pvalue < options.alpha
        tables["pairs"] = result.pairs.to_dict() | {"significant": significant}
        joints = joint_tests(
            data, result, lambda names: compare_curves(data, y, only(curves, *names), options)
        )
        parts += pair_parts(data, tables["pairs"], joints, result.joint, options)
    if data.groups is not None:
        tables["joint_by"] = joints
    paragraphs = [
        describe_rows(data, omitted) + describe_intervals(data, options),
        []
        if result is None
        else describe_tests(data, options, len(result.pairs), joints, result.joint),
        [
            *describe_cutoffs(data, given, resampled, options),
            describe_draws(data, options, resampled),
        ],
    ]

    def figures() -> Figures:
        yield from curve_figures(curves, summary["cutoff"], len(members), options)
        yield from area_figures(result, len(members), options)

    return Findings(
        "Comparison of ROC curves",
        "\n".join(" ".join(filter(None, sentences)) for sentences in paragraphs if sentences),
        parts + cutoff_parts(summary, spelt, options),
        tables,
        {"joint": None if result is None else joint_fields(result.joint)},
        only(vars(options), "alpha", "adjust", "prevalence")
        | {"interval_method": of_interval, "comparison_method": result and result.method}
        | {"n_rows": len(y), "n_omitted": omitted}
        | design_facts(data),
        figures,
        data.notes + left_out(omitted, len(y)),
    )
