"""`rankroc compare` with --time and --event: the C-index, and the AUC at each horizon."""

from argparse import Namespace
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

import rankroc
from rankroc._cli.commands.compare_methods import (
    BANDS,
    METHODS,
    describe_draws,
    describe_rows,
    describe_tests,
    interval_method,
    keywords,
)
from rankroc._cli.commands.concordance import Indexes, c_indexes, describe_index
from rankroc._cli.commands.curves import (
    areas_of,
    compare_curves,
    complete_outcomes,
    curve_figures,
    curves_of,
    group_rows,
    marker_in,
)
from rankroc._cli.commands.cutoffs import (
    cutoff_parts,
    describe_cutoffs,
    find_cutoffs,
    given_cutoffs,
)
from rankroc._cli.commands.design import (
    describe_design,
    design_facts,
    drawn_by_bootstrap,
    is_complex,
)
from rankroc._cli.commands.outcomes import Outcomes, Rows, horizons_of
from rankroc._cli.commands.pairs import joint_fields, joint_tests, pair_parts
from rankroc._cli.commands.summary import auc_table, curve_names, left_out, members_of, participants
from rankroc._cli.commands.wording import at_horizon, describe_horizon, level_of
from rankroc._cli.output.findings import Columns, Figures, Findings, in_panels, only
from rankroc._cli.output.tables import intervals
from rankroc._cli.reading.dataset import Dataset
from rankroc._cli.reading.follow_up import COMPETING
from rankroc._results.layout import Part

DRAWN_TIMES = 25
FEWEST_DRAWN_CASES = 10  # With fewer, the curve over time is mostly noise.


class AtHorizon(NamedTuple):
    """The findings at one horizon. `joints` are the tests within the families of --by."""

    parts: list[Part]
    summary: Columns
    pairs: Columns
    joints: Columns
    joint: rankroc.Contrast | None
    figures: Callable[[], Figures]
    resampled: bool


def compare_follow_up(data: Dataset, options: Namespace) -> Findings:
    """Compare markers, or groups of rows, by how well they order the times to an event."""
    y, horizons, level = complete_outcomes(data), horizons_of(data), level_of(options)
    members = group_rows(data, y)
    omitted = int(np.count_nonzero(data.counted(np.ma.getmaskarray(y))))
    index = c_indexes(data, y, members, options)
    each = [_at_horizon(data._replace(horizon=h), y, members, options) for h in horizons]
    values = intervals(*(index.summary[key] for key in ("concordance", "low", "high")))
    sizes = {key: index.summary[f"n_{key}"] for key in ("subjects", "events")}
    parts: list[Part] = [
        *participants(data, y),
        f"{index.name}{', as the mean over the folds,' * (data.folds is not None)} with {level}",
        curve_names(index.summary)
        | only(index.summary, "direction")
        | {f"C ({level})": values}
        | sizes,
    ]
    if index.pairs:
        parts += pair_parts(data, index.pairs, {}, index.joint, options, index.name, "C-indexes")
    tables = {
        "concordance": index.summary,
        "concordance_pairs": index.pairs,
        "summary": _by_horizon(horizons, [one.summary for one in each]),
        "pairs": _by_horizon(horizons, [one.pairs for one in each]),
        "joint_at": _by_horizon(horizons, [_as_table(one.joint) for one in each]),
    }
    if data.groups is not None:
        tables["joint_by"] = _by_horizon(horizons, [one.joints for one in each])

    def figures() -> Figures:
        from rankroc import plot

        yield f"{index.name}, with its {level}", plot.forest(index.estimates)
        if horizons:
            yield from _over_time(data, y, members, options)
        for one in each:
            yield from one.figures()

    notes = left_out(omitted, len(y))
    if options.concordance == "uno" and not horizons:
        notes.append(
            "warning: late events have great weight in this C-index; end it with --horizon"
        )
    counts = np.bincount(
        data.labels.codes[data.counted(~np.ma.getmaskarray(y))], minlength=COMPETING + 1
    ).tolist()
    return Findings(
        "Comparison of markers for the time to an event",
        _methods(data, options, index, each, omitted),
        parts + [part for one in each for part in one.parts],
        tables,
        {"concordance_joint": None if index.joint is None else joint_fields(index.joint)},
        only(vars(options), "alpha", "adjust", "prevalence")
        | {"concordance_name": index.name, "interval_method": interval_method(options)}
        | {"n_rows": len(y), "n_omitted": omitted}
        | dict(zip(("n_censored", "n_events", "n_competing"), counts, strict=True))
        | design_facts(data),
        figures,
        data.notes + notes,
    )


def _wants_cutoffs(options: Namespace) -> bool:
    return bool(options.threshold or options.criterion or options.prevalence)


def _at_horizon(
    data: Dataset, y: Outcomes, members: dict[str, Rows], options: Namespace
) -> AtHorizon:
    curves, when, level = curves_of(data, y, members), at_horizon(data), level_of(options)
    result, summary = areas_of(data, y, members, curves, options)
    summary |= members_of(data, members)
    area = "Area under the ROC curve (AUC)" if data.folds is None else "Mean AUC over the folds"
    parts: list[Part] = [f"{area}{when}, with {level}", auc_table(summary, level)]
    pairs, joints, resampled = dict[str, Any](), dict[str, Any](), False
    if result is not None:
        pairs = result.pairs.to_dict()
        pairs["significant"] = pairs["adjusted_pvalue"] < options.alpha
        joints = joint_tests(
            data, result, lambda names: compare_curves(data, y, only(curves, *names), options)
        )
        parts += pair_parts(data, pairs, joints, result.joint, options, f"AUC{when}", f"AUCs{when}")
    if _wants_cutoffs(options):
        fields, spelt, resampled = find_cutoffs(data, curves, given_cutoffs(data, options), options)
        summary |= fields
        parts += cutoff_parts(summary, spelt, options, when)
    figures = partial(curve_figures, curves, summary.get("cutoff", []), len(members), options, when)
    joint = None if result is None else result.joint
    return AtHorizon(parts, summary, pairs, joints, joint, figures, resampled)


def _as_table(test: rankroc.Contrast | None) -> Columns:
    return {} if test is None else {key: [value] for key, value in joint_fields(test).items()}


def _by_horizon(horizons: list[float], tables: list[Columns]) -> Columns:
    """Stack the horizons' tables, and lead with a column that tells them apart."""
    if not tables or not tables[0]:
        return {}
    count = len(next(iter(tables[0].values())))
    return {"horizon": [horizon for horizon in horizons for _ in range(count)]} | {
        key: np.concatenate([np.asarray(table[key], object) for table in tables])
        for key in tables[0]
    }


def _over_time(data: Dataset, y: Outcomes, members: dict[str, Rows], options: Namespace) -> Figures:
    """Draw each AUC at the horizons, and at event times that are spread up to the last of them."""
    from rankroc import plot

    assert data.times is not None
    horizons, cases = horizons_of(data), data.counted(y.filled(False))
    markers = [(score, rows) for score in data.scores for rows in members.values()]
    marker_of = dict(zip(curves_of(data, y, members), markers, strict=True))
    named = keywords(METHODS[options.method].interval, options.seed)

    def areas(score: str, rows: Rows, times: Any = data.times) -> rankroc.Estimate:
        events = np.sort(times[rows][cases[rows] & (times[rows] <= horizons[-1])])
        events = events[min(FEWEST_DRAWN_CASES, len(events)) - 1 :]
        spread = events[np.linspace(0, len(events) - 1, DRAWN_TIMES).astype(int)]
        drawn = sorted({*spread[spread > 0].tolist(), *horizons})
        outcome, scores, design = marker_in(data._replace(horizon=drawn), y, score, rows)
        design.pop("ids", None)
        return rankroc.auc_interval(
            outcome, scores, confidence_level=1 - options.alpha, **design, **named
        )

    for names in in_panels(list(marker_of), 6, len(members)):
        band = len(names) <= 3
        axes = plot.over_time({name: areas(*marker_of[name]) for name in names}, band=band)
        for horizon in horizons:
            axes.axvline(horizon, color="0.75", linewidth=0.8, linestyle=":", zorder=1)
        limits = f", with its pointwise {level_of(options)}" * band
        yield f"The AUC over time{limits}. A dotted line marks each horizon of the tables", axes


def _describe_variances(data: Dataset, options: Namespace) -> list[str]:
    weighs = data.horizon is not None or options.concordance == "uno"
    variance = "come from influence functions (the infinitesimal jackknife)"
    variance += ", summed as the design requires" * is_complex(data)
    variance += ", and include the estimation of the weights for censoring" * weighs
    if data.folds is not None:
        variance = (
            "are those of Nadeau and Bengio (2003), which allow for the overlap of the training "
            f"sets, and each estimate is the mean over the folds of {data.columns['folds']}"
        )
    elif options.method == "bootstrap":
        variance = f"come from a bootstrap of {drawn_by_bootstrap(data)}"
        variance += ", which estimates the weights for censoring anew in each replicate" * weighs
    level, kind = f"{100 * (1 - options.alpha):.10g}%", METHODS[options.method].intervals_are
    return [
        f"Variances {variance}.",
        f"The {level} intervals are {kind.replace('the AUC', 'the estimate')}.",
        f"The curves' pointwise {level} bands are {BANDS}." * options.bands,
    ]


def _methods(
    data: Dataset, options: Namespace, index: Indexes, each: list[AtHorizon], omitted: int
) -> str:
    resampled = any(one.resampled for one in each)
    areas, tests, cutoffs = [], [], []
    if each:
        areas = [
            describe_horizon(data),
            "The area under the time-dependent ROC curve (AUC) is the cumulative/dynamic one (Uno "
            "and others 2007"
            + "; Blanche and others 2013"
            * bool(data.labels.levels[COMPETING])
            + "): the weighted share of pairs of a case and a control in which the case has the "
            "worse score, with ties counting half.",
        ]
    if index.pairs:
        joints, joint = (each[0].joints, each[0].joint) if each else ({}, index.joint)
        tests = describe_tests(data, options, len(index.pairs["first"]), joints, joint)
        tests.append(
            "No p-value is adjusted for the use of both the C-index and the AUC"
            f"{', or of several horizons' * (len(each) > 1)}." * bool(each)
        )
    if _wants_cutoffs(options):
        cutoffs = describe_cutoffs(data, given_cutoffs(data, options), resampled, options)
    paragraphs = [
        [*describe_rows(data, omitted), describe_design(data), describe_index(data, options)],
        [*areas, *_describe_variances(data, options)],
        tests,
        [*cutoffs, describe_draws(data, options, resampled)],
    ]
    return "\n".join(" ".join(filter(None, sentences)) for sentences in paragraphs if sentences)
