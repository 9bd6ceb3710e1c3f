"""The named methods of comparing markers."""

import dataclasses
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from rankroc import _core
from rankroc._analyses.curves.sorted_marker import SortedMarker
from rankroc._design.caution import cautious
from rankroc._design.cohorts import PairingKind, Study, expanded
from rankroc._design.linking import study_of
from rankroc._design.moments import Difference, JointMoments, Moments
from rankroc._inference.bootstrap import (
    DEFAULT_RESAMPLES,
    BootstrapOptions,
    DrawArguments,
    bootstrap_difference,
    bootstrap_joint,
    draws_for,
    options_for,
    refuse_ignored,
    streams_from,
)
from rankroc._inference.call_differences import TANGO_METHODS, call_conclusion, call_difference
from rankroc._inference.choice import (
    FOLD_METHOD,
    choose_method,
    for_folds,
    has_influence,
    is_in_kernel,
)
from rankroc._inference.continuity import allowing_for_bias
from rankroc._inference.default_differences import default_difference
from rankroc._inference.hanley_mcneil import CORRELATIONS, hanley_mcneil_difference
from rankroc._inference.intervals import warn_of_one_member
from rankroc._inference.pivots import Pivot, paired_pivot, pivot_conclusion
from rankroc._inference.scales import Limits
from rankroc._inference.tests import Conclusion, Outcome, wald_conclusion
from rankroc._inputs.options import Confidence, checked_margin, choice
from rankroc._inputs.weights import for_inference
from rankroc._kernel import calls
from rankroc._kernel.execution import Execution
from rankroc._records import combined
from rankroc._results.comparisons import Comparison
from rankroc._scalars import NAN, counts, like, sqrt, where
from rankroc._statistics.definitions import (
    AUC,
    WHOLE_AUC,
    AtThreshold,
    SmoothAUC,
    Statistic,
    as_statistic,
)
from rankroc._statistics.estimation import by_vector, difference_of, joint_of
from rankroc._statistics.folds import fold_joint
from rankroc._types import ScoreNumbers

BLANK_COMPARISON: dict[str, object] = dict.fromkeys(f.name for f in dataclasses.fields(Comparison))


@_core.record
class Question(NamedTuple):
    """What a comparison asks, whatever the data."""

    statistic: Statistic
    method: str
    confidence: Confidence
    margin: float | None
    options: BootstrapOptions | None
    execution: Execution
    correlation: str | None = None
    # For each marker, the numbers that its kernel scores stand for. None if it has only an order.
    numbers: Sequence[ScoreNumbers | None] = ()


class ComparisonMethod(NamedTuple):
    """Where a method applies, and what it makes of two markers and of many."""

    applies: Callable[[Statistic, Study | None], bool]  # None stands for any data.
    compare: Callable[[Question, Study], tuple[Difference, Conclusion]]
    joint: Callable[[Question, Study], JointMoments] | None  # None if it goes pair by pair.
    resamples: bool = False
    is_default: bool = False


def conclude(question: Question, difference: Difference) -> Conclusion:
    """Test a difference, and give its interval."""
    statistic, _, confidence, margin, _, _, _, _ = question
    return wald_conclusion(
        difference, statistic.bounds, confidence, margin, statistic.lower_is_better
    )


def _default(question: Question, study: Study) -> tuple[Difference, Conclusion]:
    if is_of_counts(question):
        return _at_threshold(question, study)
    statistic, _, confidence, margin, options, execution, _, _ = question
    difference, pivot = default_difference(statistic, study, options, execution)
    corrected = allowing_for_bias(statistic, difference, pivot)
    conclusion = pivot_conclusion(corrected, statistic, confidence, margin)
    if lacks_a_fit(statistic, difference):
        _, pivot = default_difference(WHOLE_AUC, study, None, execution.again())
        conclusion = or_empirical(question, difference, conclusion, pivot)
    return difference, conclusion


def lacks_a_fit(statistic: Statistic, estimated: Difference | Moments) -> bool:
    """Whether it is a smooth AUC, and some marker has no such curve."""
    return isinstance(statistic, SmoothAUC) and bool(np.isnan(estimated.estimate).any())


def or_empirical(
    question: Question, difference: Difference, smooth: Conclusion, empirical: Pivot
) -> Conclusion:
    """Compare the empirical AUCs where a curve does not fit, as one marker's interval does."""
    other = pivot_conclusion(empirical, WHOLE_AUC, question.confidence, question.margin)
    unfitted = difference.estimate != difference.estimate
    return combined([other, smooth], lambda values: where(unfitted, *values))


def _shrunken_score(question: Question, study: Study) -> tuple[Difference, Conclusion]:
    statistic, execution = question.statistic, question.execution
    difference = difference_of(statistic, study, execution)
    warn_of_one_member(difference)
    pivot = paired_pivot(cautious(difference, study.blocks[0][0], execution))
    conclusion = pivot_conclusion(pivot, statistic, question.confidence, question.margin)
    return difference, conclusion


def _at_threshold(question: Question, study: Study) -> tuple[Difference, Conclusion]:
    statistic, method, confidence, margin, _, execution, _, _ = question
    assert isinstance(statistic, AtThreshold)
    pair = call_difference(statistic.ratio, study, execution)
    return call_conclusion(statistic, method, pair, confidence, margin)


def is_of_counts(question: Question) -> bool:
    """Whether the answer follows from the counts at a threshold, with no resampling."""
    return isinstance(question.statistic, AtThreshold) and question.options is None


def _default_jointly(question: Question, study: Study) -> JointMoments:
    if question.method == FOLD_METHOD:
        return fold_joint(question.statistic, study, question.execution)
    return (_delong_jointly if question.options is None else _bootstrap_jointly)(question, study)


def _delong(question: Question, study: Study) -> tuple[Difference, Conclusion]:
    difference = difference_of(question.statistic, study, question.execution)
    warn_of_one_member(difference)
    return difference, conclude(question, difference)


def _delong_jointly(question: Question, study: Study) -> JointMoments:
    return joint_of(question.statistic._influence, study, question.execution)


def _bootstrap(question: Question, study: Study) -> tuple[Difference, Conclusion]:
    assert question.options is not None
    difference = bootstrap_difference(
        question.statistic, study, question.options, question.execution
    )
    return difference, conclude(question, difference)


def _bootstrap_jointly(question: Question, study: Study) -> JointMoments:
    assert question.options is not None
    textbook = question.method == "bootstrap"
    return bootstrap_joint(
        question.statistic, study, question.options, question.execution, textbook
    )


def _require_exchangeable(method: str, study: Study) -> None:
    if not study.is_exchangeable:
        raise ValueError(
            f"method={method!r} needs exchangeable subjects, which clusters, strata, sampling "
            "weights, censored and partly paired samples are not; "
            "pass method='delong', or no method"
        )


def _hanley_mcneil(question: Question, study: Study) -> tuple[Difference, Conclusion]:
    _require_exchangeable(question.method, study)
    difference = hanley_mcneil_difference(
        study, question.numbers, question.correlation, question.execution
    )
    warn_of_one_member(difference)
    return difference, conclude(question, difference)


def _venkatraman(question: Question, study: Study) -> tuple[Difference, Conclusion]:
    _require_exchangeable(question.method, study)
    assert question.options is not None
    options = question.options._replace(rng=streams_from(question.options.rng))
    aucs = difference_of(WHOLE_AUC, study, question.execution)

    def permute(one: Study, _: int) -> Outcome:
        samples, draws = draws_for(list(map(expanded, one.cohorts)), options)
        fields = calls.venkatraman(samples, draws, question.execution._replace(quiet=True))
        return Outcome(fields.statistic, NAN, fields.pvalue)

    outcome, undefined = (
        by_vector(study, permute, question.execution.again()),
        like(aucs.estimate, NAN),
    )
    return aucs._replace(variance=undefined), Conclusion(Limits(undefined, undefined), outcome)


def _has_folds(statistic: Statistic, study: Study | None) -> bool:
    return study is None or study.blocks[0][0].design.folds is not None


def _is_paired_auc(statistic: Statistic, study: Study | None) -> bool:
    return isinstance(statistic, AUC) and (study is None or study.kind == "paired")


def _is_at_threshold(statistic: Statistic, study: Study | None) -> bool:
    return isinstance(statistic, AtThreshold)


def _is_paired_proportion(statistic: Statistic, study: Study | None) -> bool:
    return (
        isinstance(statistic, AtThreshold)
        and statistic.ratio.is_linear
        and statistic.ratio.is_proportion
        and (study is None or (study.kind == "paired" and study.is_exchangeable))
    )


def _has_variance(statistic: Statistic, study: Study | None) -> bool:
    return statistic.has_influence or statistic._is_in_kernel


def _is_auc(statistic: Statistic, study: Study | None) -> bool:
    return isinstance(statistic, AUC)


# The first that applies is the default.
COMPARISON_METHODS: dict[str, ComparisonMethod] = {
    FOLD_METHOD: ComparisonMethod(_has_folds, _default, _default_jointly, is_default=True),
    "shrunken-score": ComparisonMethod(
        _is_paired_auc, _shrunken_score, _default_jointly, is_default=True
    ),
    **dict.fromkeys(
        TANGO_METHODS, ComparisonMethod(_is_paired_proportion, _at_threshold, None, is_default=True)
    ),
    "mover-wilson": ComparisonMethod(_is_at_threshold, _at_threshold, None, is_default=True),
    "mover": ComparisonMethod(
        _has_variance, _default, _default_jointly, resamples=True, is_default=True
    ),
    "delong": ComparisonMethod(has_influence, _delong, _delong_jointly),
    "bootstrap": ComparisonMethod(is_in_kernel, _bootstrap, _bootstrap_jointly, resamples=True),
    "venkatraman": ComparisonMethod(_is_auc, _venkatraman, None, resamples=True),
    "hanley-mcneil": ComparisonMethod(_is_auc, _hanley_mcneil, None),
}


def read_question(
    statistic: Any,
    method: Any,
    confidence: Confidence,
    margin: Any,
    draws: DrawArguments,
    execution: Execution,
    correlation: Any = None,
) -> Question:
    """Check the options of a comparison. With no method, `settled` chooses one for the data."""
    if statistic is WHOLE_AUC and method is margin is correlation is None:
        return Question(statistic, "", confidence, None, None, execution, None, ())
    as_statistic(statistic)
    name = "mover" if method is None else choice(method, "method", COMPARISON_METHODS)
    if method is not None and not COMPARISON_METHODS[name].applies(statistic, None):
        raise ValueError(
            f"method={method!r} does not apply to {statistic.name}; "
            "pass method='bootstrap', or no method"
        )
    if margin is not None:
        margin = checked_margin(margin, statistic.bounds[1] - statistic.bounds[0])
    if name == "venkatraman":
        if margin is not None or confidence.alternative != "two-sided":
            raise ValueError(
                "method='venkatraman' tests only whether the curves differ anywhere; "
                "for a margin or a one-sided test pass method='delong'"
            )
        refuse_ignored(name, DEFAULT_RESAMPLES, draws[1], None)
    if correlation is not None:
        if name != "hanley-mcneil":
            raise ValueError(f"correlation has no effect with method={name!r}; leave it out")
        choice(correlation, "correlation", CORRELATIONS)
    options = options_for(COMPARISON_METHODS[name], method, statistic, draws)
    return Question(statistic, method or "", confidence, margin, options, execution, correlation)


def settled(question: Question, study: Study) -> Question:
    """Choose the default method for some data, or check that the named one suits them."""
    statistic, named, options = question.statistic, question.method, question.options
    if study.blocks[0][0].design.folds is not None:
        name = for_folds(named or None, COMPARISON_METHODS)
    elif statistic is WHOLE_AUC and not named:  # The commonest calls are spared the search.
        name = "shrunken-score" if study.kind == "paired" else "mover"
    else:
        name = choose_method(named or None, COMPARISON_METHODS, statistic, study)
    if options is not None and not COMPARISON_METHODS[name].resamples:
        options = None
    return Question(
        statistic, name, question.confidence, question.margin, options,
        question.execution, question.correlation, question.numbers,
    )  # fmt: skip


def study_of_markers(
    markers: Sequence[SortedMarker], question: Question, paired: bool | None, each: bool = False
) -> Study:
    """Pair some curves, and give them the scores that the question's statistic needs."""
    samples = [
        for_inference(m.sample_for(question.statistic, k, len(markers)))
        for k, m in enumerate(markers)
    ]
    order = list(range(len(markers)))
    if question.options is not None:  # So that swapping two curves changes only the sign.
        order.sort(key=lambda k: markers[k].sort_key())
    return study_of([marker.subjects for marker in markers], samples, paired, order, each)


def comparison_fields(
    question: Question,
    difference: Difference,
    conclusion: Conclusion,
    kind: PairingKind,
    reason: str,
) -> dict[str, object]:
    """Return the fields of a `Comparison`, but for those of its design."""
    limits, outcome, confidence = conclusion.limits, conclusion.outcome, question.confidence
    estimate, sizes, df = difference.estimate, difference.sizes, outcome.df
    m, n, omitted = counts(sizes.n_positives), counts(sizes.n_negatives), counts(sizes.n_omitted)
    # Filling a copy of a dict takes half as long as building one.
    fields = BLANK_COMPARISON.copy()
    fields["difference"], fields["standard_error"] = estimate, sqrt(difference.variance)
    fields["low"], fields["high"] = limits.low, limits.high
    fields["estimate_a"], fields["estimate_b"] = difference.a, difference.b
    fields["statistic"], fields["pvalue"] = outcome.statistic, outcome.pvalue
    fields["df"] = df if type(estimate) is float else like(estimate, df)
    fields["paired"], fields["pairing"], fields["pairing_kind"] = kind != "unpaired", reason, kind
    fields["name"], fields["method"] = question.statistic.name, question.method
    fields["confidence_level"], fields["alternative"] = confidence.level, confidence.alternative
    fields["n_positives"], fields["n_negatives"], fields["n_omitted"] = m, n, omitted
    if difference.sizes_b is not sizes:
        m, n, omitted = map(counts, difference.sizes_b[:3])
    fields["n_positives_b"], fields["n_negatives_b"], fields["n_omitted_b"] = m, n, omitted
    if question.options is not None:
        fields["n_resamples"] = question.options.n_resamples
    fields["lower_is_better"] = question.statistic.lower_is_better
    if question.margin is not None:
        fields["margin"] = question.margin
        fields["noninferiority_pvalue"] = conclusion.noninferiority_pvalue
        fields["equivalence_pvalue"] = conclusion.equivalence_pvalue
    return fields
