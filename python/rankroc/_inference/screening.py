"""The moments, test and score of every feature of a matrix, for each class against the rest."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import NamedTuple

import numpy as np

from rankroc import _core
from rankroc._design.cohorts import Cohort
from rankroc._design.degrees_of_freedom import NORMAL
from rankroc._design.design import Design
from rankroc._design.moments import Moments, Sizes
from rankroc._inference.bootstrap import BootstrapOptions, draws_for, streams_from
from rankroc._inference.tests import Outcome, mann_whitney, test_auc
from rankroc._inputs.expression import refuse_counts_as_logarithms
from rankroc._inputs.features import UNLABELLED, Features, as_scipy, pair_of, with_matrix
from rankroc._inputs.options import ALTERNATIVES
from rankroc._inputs.samples import UNTYPED, Sample, reweighted
from rankroc._kernel import calls
from rankroc._kernel import features as kernel
from rankroc._kernel.column_blocks import column_blocks, view_order
from rankroc._kernel.execution import Execution
from rankroc._kernel.progress import watching
from rankroc._records import broadcast, combined
from rankroc._statistics.definitions import AUC, WHOLE_AUC, Statistic
from rankroc._statistics.expression import Expression, expression_of
from rankroc._types import Array, Floats
from rankroc._warnings import each_warning_once

VALUES_AT_ONCE = 1 << 22


class Plan(NamedTuple):
    """What to find out about each feature."""

    statistic: Statistic
    side: _core.Side
    top_k: int | None  # For a bootstrap of its chance to be among that many best.
    max_t: bool
    resampling: BootstrapOptions | None  # For either of those two.
    expression: bool
    scale: str | None


class Screened(NamedTuple):
    """The numbers have a row for each class and a column for each feature."""

    moments: Moments
    outcome: Outcome
    score: Floats
    top_shares: Floats | None
    expression: Expression | None = None
    max_t_pvalue: Floats | None = None


def screen(
    features: Features, design: Design, plan: Plan, execution: Execution
) -> tuple[str, Screened]:
    """Return the name of the test, and the numbers. A stored matrix is taken block by block."""
    corrections = _max_t_corrections(features, plan)
    method, parts, ranges = "", [], []
    with each_warning_once() if features.stored or features.has_pairs else nullcontext():
        for block, own in _blocks(features, execution):
            with _naming_block(features, block):
                method, part = _screen_block(block, design, plan, corrections, own)
                if plan.expression:
                    auc = np.asarray(part.moments.estimate)
                    expression, extremes = expression_of(block, plan.scale, auc, own.again())
                    part = part._replace(expression=expression)
                    ranges.append(extremes)
            parts.append(part)
    if plan.scale is not None:
        refuse_counts_as_logarithms(plan.scale, np.concatenate(ranges))
    whole = _joined(parts, axis=1)
    if corrections:
        pvalues = [kernel.max_t_pvalues(correction, execution) for correction in corrections]
        whole = whole._replace(max_t_pvalue=np.concatenate(pvalues))
    if features.stored and (order := view_order(features.stored.columns)) is not None:
        whole = combined([whole], lambda one: one[0][:, order] if np.ndim(one[0]) else one[0])
    return method, whole


def _joined(parts: list[Screened], axis: int) -> Screened:
    """Join the arrays. A single number is the same for all features."""
    if len(parts) == 1:
        return parts[0]
    return combined(parts, lambda same: np.concatenate(same, axis) if np.ndim(same[0]) else same[0])


def _max_t_corrections(features: Features, plan: Plan) -> list[_core.MaxT]:
    """Start one for all the classes, or one for each pair, whose ranks are its own."""
    if not plan.max_t:
        return []
    assert plan.resampling is not None
    draws = (plan.side, plan.resampling.n_resamples, streams_from(plan.resampling.rng).seeds[-1])
    if features.has_pairs:
        return [_core.MaxT(1, 1, *draws) for _ in features.tested]
    return [_core.MaxT(features.tested.start, len(features.tested), *draws)]


def _blocks(features: Features, execution: Execution) -> Iterator[tuple[Features, Execution]]:
    if features.stored is None:
        yield kernel.with_columns_stored(features, execution), execution
        return
    own, done = execution._replace(progress=False), 0
    with watching(execution.progress) as bar:
        for matrix in column_blocks(features.stored, own):
            yield kernel.with_columns_stored(with_matrix(features, matrix), own), own
            done += matrix.shape[1]
            if bar is not None:
                bar(done / features.sample.shape[0])


@contextmanager
def _naming_block(features: Features, block: Features) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        if block.sample.shape != features.sample.shape:
            error.add_note(f"This concerns one block, of {block.sample.shape[0]:,} features.")
        raise


def _screen_block(
    features: Features,
    design: Design,
    plan: Plan,
    corrections: list[_core.MaxT],
    execution: Execution,
) -> tuple[str, Screened]:
    """Use the kernel's screen for plain rows, which sorts a feature once for all classes."""
    plain = features.sample.weights is None and design.units is None
    if plain and not (features.has_pairs and plan.resampling):
        return "mann-whitney", _plain(features, plan, corrections, execution)
    classes = []
    for k, code in enumerate(features.tested):
        if features.has_pairs:
            pair, rows = pair_of(features, code)
            within = _design_of_rows(design, rows)
            classes.append(_screen_block(pair, within, plan, corrections[k : k + 1], execution))
        else:
            classes.append(_one_class(features, code, design, plan, execution))
    return classes[0][0], _joined([numbers for _, numbers in classes], axis=0)


def _design_of_rows(design: Design, rows: Array) -> Design:
    """Keep every unit, as an analysis of part of a survey must."""
    if design.units is None:
        return design
    return design._replace(units=design.units._replace(of_row=design.units.of_row[rows]))


def _plain(
    features: Features, plan: Plan, corrections: list[_core.MaxT], execution: Execution
) -> Screened:
    top = None
    if plan.top_k and plan.resampling:
        top = (plan.top_k, plan.resampling.n_resamples, streams_from(plan.resampling.rng).seeds[0])
    statistic = plan.statistic._kernel_form()
    fields = kernel.screen(features, statistic, plan.side, execution, top, *corrections)
    m, n, rows = fields.n_positives, fields.n_negatives, np.array(features.sample.rows)
    if features.has_pairs:
        sizes = np.bincount(features.codes[features.codes != UNLABELLED])
        rows = rows - sizes[1:].sum() + sizes[features.tested.start :, None]
    moments = Moments(fields.auc, fields.variance, NORMAL, Sizes(m, n, rows - m - n, (m, n)))
    outcome = mann_whitney(fields.auc, fields.null_variance, ALTERNATIVES[plan.side])
    return Screened(moments, outcome, fields.score, fields.top_shares)


def _one_class(
    features: Features, code: int, design: Design, plan: Plan, execution: Execution
) -> tuple[str, Screened]:
    """Treat the features as a batch of markers."""
    statistic, side = plan.statistic, plan.side
    sample, quiet = (
        features.sample._replace(labels=features.codes == code),
        execution._replace(quiet=True),
    )
    blocks = []
    for block in _dense_blocks(sample, features):
        method, moments, outcome = test_auc(
            Cohort(block, design),
            0.5,
            ALTERNATIVES[side],
            "mann-whitney" if Cohort(block, design).is_exchangeable else None,
            quiet,
            WHOLE_AUC,
        )
        blocks.append(
            broadcast(
                (moments, outcome, _score(block, statistic, side, quiet.again())), block.shape
            )
        )
    moments, outcome, score = combined(blocks, np.concatenate)
    shares = None
    if plan.top_k:
        cohort = Cohort(sample, design)
        shares = _top_shares(cohort, features, ~np.isnan(score), plan, execution.again())
    return method, combined([Screened(moments, outcome, score, shares)], np.stack)


def _dense_blocks(sample: Sample, features: Features) -> Iterator[Sample]:
    """Yield all features at once, or those of a sparse matrix a few at a time."""
    if features.sparse is None:
        yield reweighted(sample)
        return
    lines = as_scipy(features).T.tocsr()
    step = max(1, VALUES_AT_ONCE // sample.rows)
    for first in range(0, lines.shape[0], step):
        dense = lines[first : first + step].toarray()
        yield reweighted(sample._replace(shape=dense.shape[:1], scores=(dense,)))


def _score(sample: Sample, statistic: Statistic, side: _core.Side, execution: Execution) -> Floats:
    """Evaluate the statistic in the direction that the side gives each feature."""

    def measure(statistic: Statistic, higher: bool) -> Floats:
        turned = sample._replace(higher=(higher,))
        return np.asarray(calls.measure(turned, statistic._kernel_form(), execution))

    if side != _core.Side.EITHER:
        return measure(statistic, side == _core.Side.HIGHER)
    auc = measure(WHOLE_AUC, True)
    if isinstance(statistic, AUC):
        return np.maximum(auc, 1 - auc)
    return np.where(auc < 0.5, measure(statistic, False), measure(statistic, True))


def _top_shares(
    cohort: Cohort, features: Features, has_score: Array, plan: Plan, execution: Execution
) -> Floats:
    """Rank the features under each replicate's weights. Features that tie share the places left."""
    assert plan.top_k is not None
    assert plan.resampling is not None
    statistic, side = plan.statistic, plan.side
    sample, (count,) = cohort.sample, cohort.sample.shape
    rows = sample._replace(shape=(), scores=(sample.labels,), score_mask=None)
    _, draws = draws_for([cohort._replace(sample=rows)], plan.resampling)
    shares = np.zeros(count)
    for weights in calls.each_replicate(rows, draws, execution):
        # The weights hold those of any censoring, estimated anew.
        drawn = sample._replace(weights=weights, weight_type=UNTYPED, censoring=None)
        blocks = _dense_blocks(drawn, features)
        score = np.concatenate([_score(block, statistic, side, execution) for block in blocks])
        takes_part = has_score & ~np.isnan(score)
        score = np.where(takes_part, score.round(13), -np.inf)
        last = np.partition(score, count - plan.top_k)[count - plan.top_k]
        above, level = score > last, score == last
        shares += above + (level & takes_part) * ((plan.top_k - above.sum()) / level.sum())
    return shares / draws.n_resamples
