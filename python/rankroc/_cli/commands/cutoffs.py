"""Each curve of `rankroc compare` as a test at one cut-off, which is given or chosen."""

import math
import warnings
from argparse import Namespace
from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

import rankroc
from rankroc._analyses.curves.best_threshold import profile_limits
from rankroc._analyses.curves.operating_points import read_criterion
from rankroc._cli.commands.summary import curve_names, rules
from rankroc._cli.commands.wording import level_of
from rankroc._cli.output.findings import Columns
from rankroc._cli.output.tables import UNDEFINED, estimates, intervals
from rankroc._cli.reading.dataset import Dataset
from rankroc._cli.reading.header import Header, listed
from rankroc._inference.bootstrap import DEFAULT_RESAMPLES, read_bootstrap_options
from rankroc._inputs.options import read_confidence
from rankroc._kernel.execution import execution_of
from rankroc._results.layout import Part
from rankroc._warnings import warn

GIVEN = "given"
CRITERIA = {
    "youden": "the greatest Youden's index",
    "topleft": "the least distance from the top left corner of the ROC plot",
    "accuracy": "the greatest accuracy",
    "f1": "the greatest F1 score",
}
# The library would also weigh the other two by a prevalence, and they would lose their names.
BY_PREVALENCE = ("accuracy", "f1")
COUNTS = {
    "tp": "True positives",
    "fn": "False negatives",
    "fp": "False positives",
    "tn": "True negatives",
}
RATES = ("sensitivity", "specificity")
PREDICTIVE = {"ppv": "PPV", "npv": "NPV", "accuracy": "Accuracy"}
RATIOS = {
    "positive_likelihood_ratio": "Positive likelihood ratio",
    "negative_likelihood_ratio": "Negative likelihood ratio",
    "diagnostic_odds_ratio": "Diagnostic odds ratio",
}
MEASURES = (*RATES, *PREDICTIVE, *RATIOS)
LIMITS = ("cutoff", "cutoff_low", "cutoff_high")
FIELDS = (
    *LIMITS,
    "cutoff_criterion",
    *(f"cutoff_{key}" for key in COUNTS),
    *(f"cutoff_{key}{end}" for key in MEASURES for end in ("", "_low", "_high")),
)


class Cutoffs(NamedTuple):
    """The summary's fields, each cut-off and its limits as text, and whether any was resampled."""

    fields: dict[str, list[Any]]
    spelt: list[list[str]]
    resampled: bool


def given_cutoffs(data: Dataset, options: Namespace) -> dict[str, float]:
    """Match --threshold to the markers. A value with no name is for all that are not named."""
    markers, given = list(data.scores), options.threshold or []
    header, named = Header(markers), {}
    common = [value for name, value in given if name is None]
    if len(common) > 1:
        raise ValueError(
            "--threshold has several values with no column; name each, as in "
            f"--threshold {markers[0]}={common[0]}"
        )
    for name, value in given:
        if name is not None:
            if name not in header:
                raise ValueError(
                    f"--threshold names {name!r}, which is not among the scores in use: "
                    f"{listed(markers)}"
                )
            if (marker := markers[header.find(name, "--threshold")]) in named:
                raise ValueError(f"--threshold names {marker!r} twice; give it one value")
            named[marker] = value
    cutoffs = (dict.fromkeys(markers, common[0]) if common else {}) | named
    if options.criterion is not None and len(cutoffs) == len(markers):
        raise ValueError("--criterion has no effect where --threshold gives every cut-off")
    return cutoffs


def find_cutoffs(
    data: Dataset,
    curves: Mapping[str, Callable[[], rankroc.Roc]],
    given: Mapping[str, float],
    options: Namespace,
) -> Cutoffs:
    """Evaluate each curve at its cut-off, and put the names of the curves into any warning."""
    groups, rows, resampled = len(curves) // len(data.scores), [], False
    markers = (marker for marker in data.scores for _ in range(groups))
    spelt: list[list[str]] = []
    warned: dict[str, list[str]] = defaultdict(list)
    for marker, (name, make) in zip(markers, curves.items(), strict=True):
        curve = make()
        with warnings.catch_warnings(record=True) as caught:
            if marker in given:
                rows.append(_at_given(curve, given[marker], options))
            else:
                rows.append(_at_best(curve, options))
                resampled |= _needs_replicates(curve, options)
        spelt.append([_spelt(curve, rows[-1].get(key), marker in given) for key in LIMITS])
        for message in dict.fromkeys(str(warning.message) for warning in caught):
            warned[message].append(name)
    for message, names in warned.items():
        warn(f"at the cut-off of {listed(names, 5)}: {message}")
    fields = {key: [row.get(key, math.nan) for row in rows] for key in FIELDS}
    ruled = {key: rules(data, fields[key]) for key in LIMITS}
    fields |= {key: columns["threshold"] for key, columns in ruled.items()}
    return Cutoffs(fields | {"cutoff_rule": ruled["cutoff"]["rule"]}, spelt, resampled)


def _spelt(curve: rankroc.Roc, cutoff: float | None, as_given: bool) -> str:
    """Shorten a chosen cut-off to six digits, or to as many more as call the same rows positive."""
    if cutoff is None or cutoff != cutoff:
        return ""
    words = str(cutoff).removesuffix(".0")
    return words if as_given or len(words) <= 6 else curve.at(threshold=cutoff)._threshold_text(0)


def _at_given(curve: rankroc.Roc, cutoff: float, options: Namespace) -> dict[str, Any]:
    table = curve.table(cutoff, prevalence=options.prevalence, confidence_level=1 - options.alpha)
    if not table.tp + table.fp or not table.fn + table.tn:
        warn("every score is on one side of --threshold; check its units")
    row = {"cutoff": cutoff, "cutoff_criterion": GIVEN}
    row |= {f"cutoff_{key}": getattr(table, key) for key in COUNTS}
    for key in MEASURES:
        row |= _with_limits(f"cutoff_{key}", table[key])
    return row


def _at_best(curve: rankroc.Roc, options: Namespace) -> dict[str, Any]:
    """Give limits only where they allow for the choice. Those of `Roc.table` would not."""
    criterion = options.criterion or "youden"
    prevalence = options.prevalence if criterion in BY_PREVALENCE else None
    optima = curve.best(criterion, prevalence=prevalence).threshold
    cutoff = optima.item(len(optima) // 2)
    # The threshold that no score meets can be NaN, which `at` takes only at the head of several.
    points = curve.at(threshold=[cutoff, 0], prevalence=options.prevalence)
    row = {f"cutoff_{key}": getattr(points, key).item(0) for key in (*COUNTS, *MEASURES)}
    row |= {"cutoff": cutoff, "cutoff_criterion": criterion}
    if options.folds is not None:
        return row
    level, keys = 1 - options.alpha, ("cutoff", *(f"cutoff_{key}" for key in RATES))
    rule = read_criterion(criterion, 1, prevalence, None)
    drawn = read_bootstrap_options(DEFAULT_RESAMPLES, None, options.seed, not rule.kernel.of_rates)
    execution = execution_of(None, None)
    limits = profile_limits(curve._marker, rule, read_confidence(level), drawn, execution)
    for key, (low, high) in zip(keys, limits, strict=True):
        row |= {f"{key}_low": low, f"{key}_high": high}
    return row


def _needs_replicates(curve: rankroc.Roc, options: Namespace) -> bool:
    """On independent rows the limits of a best threshold do not depend on the bootstrap."""
    return options.folds is None and not curve._marker.cohort.is_exchangeable


def _with_limits(key: str, estimate: rankroc.Estimate) -> dict[str, Any]:
    return {key: estimate.estimate, f"{key}_low": estimate.low, f"{key}_high": estimate.high}


def cutoff_parts(
    summary: Columns, spelt: list[list[str]], options: Namespace, when: str = ""
) -> list[Part]:
    """Lay out the rates, the 2x2 counts, the predictive values and the ratios."""
    level, names = level_of(options), curve_names(summary)
    given = [criterion == GIVEN for criterion in summary["cutoff_criterion"]]

    def column(key: str, decimals: int = 3) -> object:
        ends = (summary[f"cutoff_{key}{end}"] for end in ("", "_low", "_high"))
        return intervals(next(ends), next(ends), next(ends), decimals)

    signs = ("≥" if direction == "higher" else "≤" for direction in summary["direction"])
    cutoffs = {
        "Positive if": [
            f"{sign} {cutoff}" if cutoff else "never"
            for sign, (cutoff, _, _) in zip(signs, spelt, strict=True)
        ]
    }
    if not all(given) and options.folds is None:
        cutoffs[f"{level} of cut-off"] = [
            GIVEN if fixed else f"{low} to {high}" if low and high else UNDEFINED
            for fixed, (_, low, high) in zip(given, spelt, strict=True)
        ]
    source = (
        "the given cut-off"
        if all(given)
        else f"{'the given cut-off, or else at ' * any(given)}the cut-off with "
        f"{_criterion(options)} in these data"
    )
    prevalence = (
        "the sample's prevalence"
        if options.prevalence is None
        else f"a prevalence of {100 * options.prevalence:.10g}%"
    )
    weighted = ", as sums of sampling weights" * (options.weight_type == "sampling")
    weighted += ", weighted for censoring" * bool(when)
    suffix = f" ({level})" * any(given)
    of_rates = f" ({level})" if options.folds is None else suffix
    return [
        f"Sensitivity and specificity{when}{',' * bool(when)} at {source}",
        names | cutoffs | {key + of_rates: column(key) for key in RATES},
        f"Test results against the outcome{when}, at that cut-off{weighted}",
        names | _counts(summary),
        f"Positive and negative predictive values (PPV, NPV) and accuracy, at {prevalence}",
        names | {words + suffix: column(key) for key, words in PREDICTIVE.items()},
        f"Likelihood and odds ratios at that cut-off{suffix}",
        names | {words: column(key, 2) for key, words in RATIOS.items()},
    ]


def _counts(summary: Columns) -> dict[str, Any]:
    """Print whole counts whole, and other sums of weights to four digits of the largest."""
    counts = np.array([summary[f"cutoff_{key}"] for key in COUNTS], float)
    decimals = 0 if (counts % 1 == 0).all() else max(0, 3 - math.floor(math.log10(counts.max())))
    if decimals == 0:
        return {
            w: list(map(round, x.tolist())) for w, x in zip(COUNTS.values(), counts, strict=True)
        }
    return {w: estimates(x, decimals) for w, x in zip(COUNTS.values(), counts, strict=True)}


def _criterion(options: Namespace) -> str:
    weighed = options.prevalence is not None and options.criterion in BY_PREVALENCE
    return CRITERIA[options.criterion or "youden"] + " at the given prevalence" * weighed


def describe_cutoffs(
    data: Dataset, given: Mapping[str, float], resampled: bool, options: Namespace
) -> list[str]:
    """Say where the cut-offs came from, and what their intervals allow for."""
    sentences, mixed = [], 0 < len(given) < len(data.scores)
    if given:
        sentences.append(
            f"Cut-offs were given{(' for ' + ', '.join(given)) * mixed}, and are taken as fixed "
            "before the data were seen. At these, proportions have Wilson's intervals, modified "
            "near 0 and 1, and other measures have intervals that combine such limits (MOVER)."
        )
    if len(given) < len(data.scores):
        sentences.append(
            f"Each {'other ' * mixed}cut-off is the score with {_criterion(options)}"
            f"{' within its group' * (data.groups is not None)}, or the middle one of several. "
            "A cut-off chosen on the same data flatters sensitivity, specificity and the measures "
            "that follow from them."
        )
        sentences.append(
            "The intervals of the cut-off, sensitivity and specificity allow for that choice: they "
            "are for the population's best cut-off, and span those that a likelihood ratio test "
            f"cannot tell from the best{', and at least the range of a bootstrap' * resampled} "
            "(a method of rankroc's own). The other measures have intervals only at a cut-off "
            "that is fixed in advance (--threshold)."
            if data.folds is None
            else "With folds, only a cut-off that is fixed in advance (--threshold) has intervals."
        )
    return [
        *sentences,
        "A score that equals the cut-off is called positive.",
        "Measures at a cut-off are of the pooled folds." * (data.folds is not None),
        "The given prevalence is taken as known." * (options.prevalence is not None),
    ]
