"""The C-index of each marker in `rankroc compare`, and its comparisons."""

from argparse import Namespace
from typing import Any, NamedTuple

import numpy as np

import rankroc
from rankroc._cli.commands.compare_methods import METHODS, keywords
from rankroc._cli.commands.curves import compare_curves, curves_of, marker_in
from rankroc._cli.commands.outcomes import Outcomes, Rows, horizons_of
from rankroc._cli.commands.pairs import pairs_by_group
from rankroc._cli.commands.summary import OF_INTERVAL, members_of
from rankroc._cli.output.findings import only
from rankroc._cli.reading.dataset import Dataset
from rankroc._cli.reading.follow_up import COMPETING
from rankroc._inference.multiplicity import adjusted
from rankroc._inputs.survival import time_in_words

OF_PAIR = ("difference", *OF_INTERVAL, "statistic", "df", "pvalue")
OF_SAMPLE = ("sample_weight", "cluster", "strata", "folds")


class Indexes(NamedTuple):
    """The index in words, each curve's estimate, and tables of those and of their pairs."""

    name: str
    estimates: dict[str, rankroc.Estimate]
    summary: dict[str, Any]
    pairs: dict[str, Any]
    joint: rankroc.Contrast | None


def c_indexes(data: Dataset, y: Outcomes, members: dict[str, Rows], options: Namespace) -> Indexes:
    """Estimate and compare the C-index. Harrell's is of all follow-up, whatever the horizons."""
    statistic = rankroc.Concordance(options.concordance or "harrell")
    end = max(horizons_of(data), default=None) if statistic.method == "uno" else None
    data, method = data._replace(horizon=end), METHODS[options.method]
    common = {"statistic": statistic, "confidence_level": 1 - options.alpha}
    curves = curves_of(data, y, members)
    markers = [(score, rows) for score in data.scores for rows in members.values()]

    def arguments(k: int) -> tuple[Any, Any, dict[str, Any]]:
        outcome, scores, design = marker_in(data, y, *markers[k])
        design.pop("ids", None)
        return outcome, scores, design

    def estimate(k: int) -> rankroc.Estimate:
        outcome, scores, design = arguments(k)
        named = keywords(method.interval, options.seed)
        return rankroc.auc_interval(outcome, scores, **design, **common, **named)

    def difference(i: int, j: int) -> rankroc.Comparison:
        (outcome, a, design), (other, b, second) = arguments(i), arguments(j)
        design["direction"] = design["direction"], second["direction"]
        if (i - j) % len(members):
            design |= {f"{key}_b": value for key, value in only(second, *OF_SAMPLE).items()}
            design["y_true_b"] = other
        named = keywords(method.comparison, options.seed)
        return rankroc.auc_difference(outcome, a, b, **design, **common, **named)

    estimates = {name: estimate(k) for k, name in enumerate(curves)}
    summary: dict[str, Any] = {"name": list(curves)} | members_of(data, members)
    summary["direction"] = ["lower" if score in data.lower else "higher" for score, _ in markers]
    for key, field in (("concordance", "estimate"), *zip(OF_INTERVAL, OF_INTERVAL, strict=True)):
        summary[key] = np.array([getattr(one, field) for one in estimates.values()])
    summary["n_subjects"] = [one.n_positives + one.n_negatives for one in estimates.values()]
    summary["n_events"] = [one.n_positives for one in estimates.values()]
    pairs, joint = dict[str, Any](), None
    if len(curves) > 1 and data.groups is None:
        result = compare_curves(data, y, curves, options, statistic=statistic)
        pairs, joint = result.pairs.to_dict(), result.joint
    elif len(curves) > 1:
        _, first, second = pairs_by_group(data)
        names, each = np.array(list(curves), object), list(map(difference, first, second))
        pairs = {"first": names[first].tolist(), "second": names[second].tolist()}
        pairs |= {key: np.array([getattr(one, key) for one in each], float) for key in OF_PAIR}
        pairs["adjusted_pvalue"] = adjusted(pairs["pvalue"], options.adjust)
        pairs["between"] = np.where((first - second) % len(members), "groups", "markers").tolist()
    if pairs:
        pairs["significant"] = pairs["adjusted_pvalue"] < options.alpha
    name = "Harrell's C"
    if statistic.method == "uno":
        name = "Wolbers' C" if data.labels.levels[COMPETING] else "Uno's C"
    name += f" up to time {time_in_words(end)}" * (end is not None)
    return Indexes(name, estimates, summary, pairs, joint)


def describe_index(data: Dataset, options: Namespace) -> str:
    """Define the C-index."""
    competing, horizons = bool(data.labels.levels[COMPETING]), horizons_of(data)
    share = (
        "the share of comparable pairs in which the subject with the earlier event has the worse "
        "score, with ties counting half. A pair is comparable if one subject has the event and the "
        "other is followed longer, or is censored at the same time."
    )
    if options.concordance != "uno":
        return (
            f"The concordance index is Harrell's C (Harrell and others 1982), over all follow-up: "
            f"{share}" + " In it, a competing event ends follow-up as censoring does." * competing
        )
    name = "Wolbers' C (Wolbers and others 2014)" if competing else "Uno's C (Uno and others 2011)"
    span = f"for events up to time {time_in_words(horizons[-1])}" if horizons else "for all events"
    return (
        f"The concordance index is {name}, {span}: {share}"
        + " So is a pair in which the other had a competing event by then." * competing
        + " Each pair is weighted by the inverse of its chance of being uncensored, from the "
        "Kaplan-Meier estimate of the censoring distribution."
    )
