"""What `rankroc calibrate` says of its models on the rows that all have: which is the better."""

from argparse import Namespace
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

import rankroc
from rankroc._cli.commands.design import shared_options
from rankroc._cli.commands.outcomes import EVERY_ROW, Outcomes, known, require_follow_up, truth
from rankroc._cli.commands.wording import ADJUSTMENTS, level_of
from rankroc._cli.output.findings import Columns, Figures, in_panels, only
from rankroc._cli.output.report import MOST_REPORTED
from rankroc._cli.output.tables import estimates, intervals
from rankroc._cli.reading.dataset import Dataset
from rankroc._results import text
from rankroc._results.layout import Part
from rankroc._types import Data

THRESHOLDS = (0.05, 0.1, 0.2, 0.3, 0.4, 0.5)
DRAWN_THRESHOLDS = 101


class Section(NamedTuple):
    """A share of a command's `Findings`."""

    parts: list[Part]
    methods: list[str]
    tables: dict[str, Columns]
    facts: dict[str, object]
    figures: Callable[[], Figures]
    notes: list[str]


def side_by_side(data: Dataset, y: Outcomes, options: Namespace) -> Section:
    """Compare the Brier scores, and give the net benefit."""
    y = y.copy()
    for risks in data.scores.values():
        y.mask |= risks != risks
    used = y.compressed() if data.weights is None else y[data.weights > 0].compressed()
    facts = {"adjust": options.adjust, "n_complete": len(used)}
    tables: dict[str, Columns] = {"pairs": {}, "net_benefit": {}}
    if data.times is not None:
        require_follow_up(data, y, EVERY_ROW, "in the complete rows")
    elif used.all() or not used.any():
        note = "net benefit and differences need both classes among the complete rows"
        return Section([], [], tables, facts, lambda: (), [note])
    outcome, models, common = truth(data, y), known(data, y), shared_options(data, options)
    where = f", on the {len(used):,} complete rows" * (len(data.scores) > 1 and bool(y.mask.any()))
    parts: list[Part] = []
    methods, notes = [], []
    if len(data.scores) > MOST_REPORTED:
        notes.append(f"Brier scores are compared for up to {MOST_REPORTED} models; see --scores")
    elif len(data.scores) > 1:
        result = rankroc.compare_all(
            models, y_true=outcome, statistic=rankroc.BrierScore(), adjust=options.adjust, **common
        )
        significant = result.pairs.adjusted_pvalue < options.alpha
        tables["pairs"] = result.pairs.to_dict() | {"significant": significant}
        parts += _pair_parts(tables["pairs"], where, options)
        methods.append(
            f"Brier scores were compared in pairs{where}, by a test that combines their own "
            "intervals and allows for their correlation (adapted from MOVER; Zou and Donner 2008)."
        )
        methods.append(
            f"The p-values were {ADJUSTMENTS[options.adjust]}, and the intervals are not adjusted."
            * (len(result.pairs) > 1)
        )
    thresholds = sorted(set(options.thresholds or THRESHOLDS))
    curve = rankroc.decision_curve(outcome, models, thresholds=thresholds, **common)
    tables["net_benefit"] = curve.to_dict()
    parts += _benefit_parts(tables["net_benefit"], where, options)
    methods.append(
        f"Net benefit{where}{',' * bool(where)} is that of treating those whose risk is at least a "
        "threshold probability t: the share of true positives, less that of false positives times "
        "t / (1 - t) (Vickers and Elkin 2006). Its pointwise intervals combine Wilson's limits "
        "(MOVER). It rests on the sample's "
        + (
            "prevalence."
            if data.times is None
            else "cumulative incidence, and both shares use the weights for censoring."
        )
    )
    return Section(
        parts,
        methods,
        tables,
        facts,
        lambda: _figures(outcome, models, thresholds[-1], common),
        notes,
    )


def _pair_parts(pairs: Columns, where: str, options: Namespace) -> list[Part]:
    difference = intervals(pairs["difference"], pairs["low"], pairs["high"])
    several = len(difference) > 1
    return [
        f"Differences in Brier score, first minus second{where}"
        + f", with p-values {ADJUSTMENTS[options.adjust]}" * several,
        only(pairs, "first", "second")
        | {f"Difference ({level_of(options)})": difference}
        | only(pairs, "pvalue", *["adjusted_pvalue"] * (several and options.adjust != "none")),
    ]


def _benefit_parts(points: Columns, where: str, options: Namespace) -> list[Part]:
    """Put the models together under each threshold."""
    order = np.argsort(points["threshold"], kind="stable")
    rows = {key: np.asarray(values)[order] for key, values in points.items()}
    benefit = intervals(rows["net_benefit"], rows["low"], rows["high"])
    avoided, low, high = (
        100 * rows[key] for key in ("interventions_avoided", "avoided_low", "avoided_high")
    )
    return [
        f"Net benefit, in true positives per subject{where}. That of treating no one is 0",
        {
            "threshold": [f"{100 * threshold:.10g}%" for threshold in rows["threshold"]],
            "model": rows["name"].tolist(),
            f"Net benefit ({level_of(options)})": benefit,
            "treating all": estimates(rows["treat_all"], benefit.decimals),
            f"Interventions avoided per 100 ({level_of(options)})": intervals(
                avoided, low, high, 1
            ),
        },
    ]


def _figures(outcome: Data, models: Columns, highest: float, common: dict[str, Any]) -> Figures:
    from rankroc import plot

    thresholds = np.linspace(0, highest, DRAWN_THRESHOLDS)
    level = text.level(common["confidence_level"], "two-sided")
    for names in in_panels(list(models), 6):
        curve = rankroc.decision_curve(
            outcome, only(models, *names), thresholds=thresholds, **common
        )
        band = len(names) <= 3
        yield (
            f"Decision curves: net benefit{f' with its pointwise {level}' * band}, beside treating "
            "all and treating none",
            plot.decision_curve(curve, band=band),
        )
