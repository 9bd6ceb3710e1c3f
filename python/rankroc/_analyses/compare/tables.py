"""From many classifiers to the tables of a `MultipleComparison`."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from rankroc._analyses.compare.methods import (
    COMPARISON_METHODS,
    Question,
    conclude,
    is_of_counts,
    lacks_a_fit,
    or_empirical,
    settled,
)
from rankroc._analyses.fields import design_fields, horizon_fields, size_fields
from rankroc._design.cohorts import Cohort, Study, in_given_order, pair_of
from rankroc._design.covariance import Influence
from rankroc._design.degrees_of_freedom import NORMAL
from rankroc._design.moments import Difference, JointMoments, Moments
from rankroc._design.rows import RowsByClass
from rankroc._inference.call_differences import (
    all_callers,
    call_conclusion,
    joint_of_callers,
    pair_from,
)
from rankroc._inference.choice import FOLD_METHOD
from rankroc._inference.continuity import allowing_for_bias
from rankroc._inference.default_differences import pair_pivots, with_caution
from rankroc._inference.interval_methods import Interval, Request, interval_method
from rankroc._inference.intervals import warn_of_one_member
from rankroc._inference.multiplicity import adjusted
from rankroc._inference.other_variances import classical_moments
from rankroc._inference.pivots import pivot_conclusion
from rankroc._inference.scales import shrunken_limits
from rankroc._inference.tests import Conclusion
from rankroc._inputs.samples import Sample, as_batch
from rankroc._kernel.execution import Execution
from rankroc._kernel.fields import BestPointFields
from rankroc._results.comparisons import MARGIN_PVALUES
from rankroc._results.many import MultipleComparison
from rankroc._results.table import Table
from rankroc._scalars import INF, NAN, sqrt
from rankroc._statistics.call_moments import call_joint
from rankroc._statistics.concordance import Concordance
from rankroc._statistics.definitions import AUC, WHOLE_AUC, AtThreshold, Statistic
from rankroc._statistics.delong import auc_influence
from rankroc._statistics.estimation import joint_of
from rankroc._statistics.folds import fold_joint
from rankroc._types import Array, Floats, Numbers, ScoreNumbers
from rankroc._warnings import each_warning_once

PAIRS_AT_ONCE = 1 << 18


class Classifiers(NamedTuple):
    """Checked data of many markers."""

    study: Study  # With the scores that the statistic needs.
    plain: Study  # With those that the AUC needs.
    directions: list[str]
    # From a classifier and a row of its cohort, that row's score. Row -1 is beyond all scores.
    threshold_of: Callable[[int, int], Any]
    numbers: list[ScoreNumbers | None]


def tabulate(
    question: Question, many: Classifiers, names: list[Any], adjust: str
) -> MultipleComparison:
    """Make the result of `compare_all`."""
    with each_warning_once(), np.errstate(invalid="ignore"):  # Ratios may be infinite.
        return _tabulate(question, many, names, adjust)


def _tabulate(
    question: Question, many: Classifiers, names: list[Any], adjust: str
) -> MultipleComparison:
    study, execution = many.study, question.execution
    question = settled(question._replace(numbers=many.numbers), study)
    method = COMPARISON_METHODS[question.method]
    is_auc = isinstance(question.statistic, AUC | Concordance)  # That is an ordered outcome's AUC.
    area = question.statistic if is_auc else WHOLE_AUC
    aucs, best = _aucs_and_best_points(area, many.plain, execution)
    if question.method == FOLD_METHOD:
        aucs = fold_joint(area, many.plain, execution.again())
    warn_of_one_member(aucs.each)
    order = np.arange(len(names))
    first, second = (order[:, None] < order).nonzero()
    if len(first) > PAIRS_AT_ONCE:  # Narrow places save memory, and cost time at each use.
        first, second = first.astype(np.int16), second.astype(np.int16)
    with_limits = with_caution(area, many.plain, aucs, execution)
    joint: JointMoments | None
    if is_of_counts(question):
        joint, pairs = _from_counts(question, study, first, second)
    elif method.joint is None:
        pairs = _pair_by_pair(question, study, first, second)
        joint = None if question.method == "venkatraman" else _implied(aucs, question, study, pairs)
    else:
        if is_auc and question.options is None:
            joint = with_limits if method.is_default else aucs
        else:
            joint = method.joint(question, study)
            if method.is_default:
                joint = with_caution(question.statistic, study, joint, execution)
        pairs = _in_parts(partial(_from_joint, question, joint, with_limits), first, second)
        if joint.half_widths is not None and lacks_a_fit(question.statistic, joint.each):
            # Its contrasts rule no value out, so the joint test goes by the pairs.
            unfitted = np.isnan(joint.each.estimate)
            joint = joint._replace(half_widths=np.where(unfitted, INF, joint.half_widths))
    pairs["adjusted_pvalue"] = adjusted(pairs["pvalue"], adjust)
    matrices = [np.ones((len(names), len(names))) for _ in range(2)]
    for matrix, key in zip(matrices, ("pvalue", "adjusted_pvalue"), strict=True):
        matrix[first, second] = matrix[second, first] = pairs[key]
    labels = np.fromiter(names, object)
    table = Table({"first": labels[first].tolist(), "second": labels[second].tolist()} | pairs)
    summary = _summary(question, many, names, with_limits.each, best)
    if joint is not None:  # Contrasts need the bounds, and not the pairs' variances.
        joint = joint._replace(
            difference_variances=np.empty((0, 0)), bounds=question.statistic.bounds
        )
    result = MultipleComparison._of(
        {
            "names": names,
            "auc": aucs.each.estimate,
            "estimate": summary["auc" if is_auc else "estimate"],
            "covariance": None if joint is None else joint.covariance,
            "pvalues": matrices[0],
            "adjusted_pvalues": matrices[1],
            "pairs": table,
            "summary": summary,
            "paired": study.kind != "unpaired",
            "pairing": study.reason,
            "adjust": adjust,
            "confidence_level": question.confidence.level,
            "name": question.statistic.name,
            "method": question.method,
            "margin": question.margin,
            "lower_is_better": question.statistic.lower_is_better,
            "n_resamples": question.options and question.options.n_resamples,
            "direction": many.directions,
            **design_fields(study.blocks),
            "horizon": horizon_fields(study.cohorts[0].sample).get("horizon"),
            "_joint": joint,
        }
    )
    vars(result)["joint"] = result._all_equal()
    return result


def _aucs_and_best_points(
    area: Statistic, study: Study, execution: Execution
) -> tuple[JointMoments, BestPointFields | None]:
    """Estimate the AUCs together, and find the most accurate points in the same sort."""
    if isinstance(area, Concordance):  # It has no curve, and so no such point.
        return joint_of(area._influence, study, execution), None
    points: list[BestPointFields] = []

    def influence_of(sample: Sample, rows: RowsByClass, execution: Execution) -> Influence:
        influence, best = auc_influence(sample, rows, execution, best_point=True)
        assert best is not None
        points.append(best)
        return influence

    joint = joint_of(influence_of, study, execution)
    return joint, in_given_order(study, points)


def _columns(difference: Difference, conclusion: Conclusion) -> dict[str, Numbers]:
    limits, outcome, *by_margin = conclusion
    columns = {"difference": difference.estimate, "standard_error": sqrt(difference.variance)}
    columns |= limits._asdict() | outcome._asdict()
    return columns | {
        key: p for key, p in zip(MARGIN_PVALUES, by_margin, strict=True) if p is not None
    }


def _in_parts(
    compare: Callable[[Array, Array], tuple[Difference, Conclusion]], first: Array, second: Array
) -> dict[str, Floats]:
    table: dict[str, Floats] = {}
    for start in range(0, len(first), PAIRS_AT_ONCE):
        some = slice(start, start + PAIRS_AT_ONCE)
        for key, values in _columns(*compare(first[some], second[some])).items():
            if key not in table:
                table[key] = np.empty(len(first))
            table[key][some] = values
    return table


def _from_joint(
    question: Question, joint: JointMoments, aucs: JointMoments, first: Array, second: Array
) -> tuple[Difference, Conclusion]:
    if joint.half_widths is None:
        difference = joint.difference(first, second)
        return difference, conclude(question, difference)
    statistic, _, confidence, margin, *_ = question
    difference, pivot = pair_pivots(joint, first, second, statistic)
    corrected = allowing_for_bias(statistic, difference, pivot)
    conclusion = pivot_conclusion(corrected, statistic, confidence, margin)
    if lacks_a_fit(statistic, difference):
        _, pivot = pair_pivots(aucs, first, second, WHOLE_AUC)
        conclusion = or_empirical(question, difference, conclusion, pivot)
    return difference, conclusion


def _from_counts(
    question: Question, study: Study, first: Array, second: Array
) -> tuple[JointMoments, dict[str, Floats]]:
    statistic, method, confidence, margin, _, execution, _, _ = question
    assert isinstance(statistic, AtThreshold)
    joint = call_joint(statistic.ratio, study, execution)
    callers = all_callers(statistic.ratio, study, execution)

    def compare(first: Array, second: Array) -> tuple[Difference, Conclusion]:
        pair = pair_from(joint, callers, first, second)
        return call_conclusion(statistic, method, pair, confidence, margin)

    return joint_of_callers(joint, callers), _in_parts(compare, first, second)


def _pair_by_pair(
    question: Question, study: Study, first: Array, second: Array
) -> dict[str, Floats]:
    compare = COMPARISON_METHODS[question.method].compare
    rows = [
        _columns(*compare(question, pair_of(study, i, j)))
        for i, j in zip(first.tolist(), second.tolist(), strict=True)
    ]
    return {key: np.array([row[key] for row in rows]) for key in rows[0]}


def _implied(
    aucs: JointMoments, question: Question, study: Study, pairs: dict[str, Floats]
) -> JointMoments:
    """Return the covariance that Hanley and McNeil's variances and their differences' imply."""
    own = [
        classical_moments(as_batch(c.sample), question.method, question.execution.again())
        for c in study.cohorts
    ]
    each = in_given_order(study, own)
    differences = np.zeros_like(aucs.covariance)
    differences[np.triu_indices(len(differences), 1)] = pairs["standard_error"] ** 2
    differences += differences.T
    covariance = (np.add.outer(each.variance, each.variance) - differences) / 2
    return JointMoments(
        each, covariance, np.full_like(covariance, NORMAL), aucs.same_subjects, differences
    )


def _summary(
    question: Question,
    many: Classifiers,
    names: list[Any],
    aucs: Moments,
    best: BestPointFields | None,
) -> Table:
    statistic, confidence = question.statistic, question.confidence
    columns: dict[str, object] = {"name": names, "auc": aucs.estimate}
    if isinstance(statistic, AUC | Concordance):
        moments, limits = aucs, shrunken_limits(aucs, statistic.bounds, confidence.tail)
    else:
        moments, limits, _ = in_given_order(
            many.study, [_default_interval(question, cohort) for cohort in many.study.cohorts]
        )
    if not isinstance(statistic, AUC):
        columns["estimate"] = moments.estimate
    columns |= {"standard_error": sqrt(moments.variance), **limits._asdict()}
    columns["somers_d"] = 2 * aucs.estimate - 1
    columns |= ({} if best is None else _best_columns(many, best)) | size_fields(aucs.sizes)
    if many.plain.cohorts[0].sample.censoring is not None:
        censored = [horizon_fields(as_batch(c.sample))["n_censored"] for c in many.plain.cohorts]
        columns["n_censored"] = in_given_order(many.plain, censored)
    return Table(columns)


def _best_columns(many: Classifiers, best: BestPointFields) -> dict[str, object]:
    thresholds = [
        NAN if math.isnan(row) else many.threshold_of(k, int(row))
        for k, row in enumerate(np.asarray(best.row).tolist())
    ]
    return {
        "accuracy": best.accuracy,
        "threshold": np.array(thresholds)
        if all(isinstance(t, float) for t in thresholds)
        else thresholds,
        "fpr": best.fpr,
        "tpr": best.tpr,
    }


def _default_interval(question: Question, cohort: Cohort) -> Interval:
    alone = Cohort(as_batch(cohort.sample), cohort.design.on_its_own())
    _, method = interval_method(None, question.statistic, alone)
    request = Request(
        question.statistic, alone, question.confidence, question.options, question.execution.again()
    )
    moments, limits, _ = method.compute(request)
    return Interval(moments._replace(class_variances=()), limits)
