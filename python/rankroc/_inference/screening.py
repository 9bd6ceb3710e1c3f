"""The moments, test and score of every feature of a matrix, for each class against the rest."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rankroc import _core
from rankroc._design.cohorts import Cohort
from rankroc._design.degrees_of_freedom import NORMAL
from rankroc._design.design import Design
from rankroc._design.moments import Moments, Sizes
from rankroc._inference.bootstrap import BootstrapOptions, draws_for, streams_from
from rankroc._inference.tests import Outcome, mann_whitney, test_auc
from rankroc._inputs.features import Features
from rankroc._inputs.options import ALTERNATIVES
from rankroc._inputs.samples import UNTYPED, Sample
from rankroc._kernel import calls
from rankroc._kernel.execution import Execution
from rankroc._records import broadcast, combined
from rankroc._statistics.definitions import AUC, WHOLE_AUC, Statistic
from rankroc._types import Array, Floats

VALUES_AT_ONCE = 1 << 22


class TopPlan(NamedTuple):
    """The bootstrap of a feature's chance to be among the best."""

    top_k: int
    options: BootstrapOptions


class Screened(NamedTuple):
    """The numbers have a row for each class and a column for each feature."""

    method: str
    moments: Moments
    outcome: Outcome
    score: Floats
    top_shares: Floats | None


def screen(
    features: Features,
    design: Design,
    statistic: Statistic,
    side: _core.Side,
    plan: TopPlan | None,
    execution: Execution,
) -> Screened:
    """Use the kernel's screen for plain rows, which sorts a feature once for all classes."""
    alternative = ALTERNATIVES[side]
    if features.sample.weights is not None or design.units is not None:
        codes = [1] if features.classes is None else range(len(features.classes))
        classes = [
            _one_class(features, code, design, statistic, side, plan, execution) for code in codes
        ]
        return Screened(classes[0].method, *combined([one[1:] for one in classes], np.stack))
    top = plan and (plan.top_k, plan.options.n_resamples, streams_from(plan.options.rng).seeds[0])
    fields = calls.screen(features, statistic._kernel_form(), side, execution, top)
    m, n = fields.n_positives, fields.n_negatives
    moments = Moments(
        fields.auc, fields.variance, NORMAL, Sizes(m, n, features.sample.rows - m - n, (m, n))
    )
    outcome = mann_whitney(fields.auc, fields.null_variance, alternative)
    return Screened("mann-whitney", moments, outcome, fields.score, fields.top_shares)


def _one_class(
    features: Features,
    code: int,
    design: Design,
    statistic: Statistic,
    side: _core.Side,
    plan: TopPlan | None,
    execution: Execution,
) -> Screened:
    """Treat the features as a batch of markers."""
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
        )
        blocks.append(
            broadcast(
                (moments, outcome, _score(block, statistic, side, quiet.again())), block.shape
            )
        )
    moments, outcome, score = combined(blocks, np.concatenate)
    shares = plan and _top_shares(
        Cohort(sample, design), features, ~np.isnan(score), statistic, side, plan, execution.again()
    )
    return Screened(method, moments, outcome, score, shares)


def _dense_blocks(sample: Sample, features: Features) -> Iterator[Sample]:
    """Yield all features at once, or those of a sparse matrix a few at a time."""
    if features.sparse is None:
        yield sample
        return
    from scipy import sparse

    starts, indices, values, by_sample = features.sparse
    layout = sparse.csc_array if by_sample else sparse.csr_array
    lines = layout(
        (values, indices, starts.astype(np.int64)), (sample.shape[0], sample.rows)
    ).tocsr()
    step = max(1, VALUES_AT_ONCE // sample.rows)
    for first in range(0, lines.shape[0], step):
        dense = lines[first : first + step].toarray()
        yield sample._replace(shape=dense.shape[:1], scores=(dense,))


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
    cohort: Cohort,
    features: Features,
    has_score: Array,
    statistic: Statistic,
    side: _core.Side,
    plan: TopPlan,
    execution: Execution,
) -> Floats:
    """Rank the features under each replicate's weights. Features that tie share the places left."""
    sample, (count,) = cohort.sample, cohort.sample.shape
    rows = sample._replace(shape=(), scores=(sample.labels,), score_mask=None)
    _, draws = draws_for([cohort._replace(sample=rows)], plan.options)
    shares = np.zeros(count)
    for weights in calls.each_replicate(rows, draws, execution):
        blocks = _dense_blocks(sample._replace(weights=weights, weight_type=UNTYPED), features)
        score = np.concatenate([_score(block, statistic, side, execution) for block in blocks])
        takes_part = has_score & ~np.isnan(score)
        score = np.where(takes_part, score.round(13), -np.inf)
        last = np.partition(score, count - plan.top_k)[count - plan.top_k]
        above, level = score > last, score == last
        shares += above + (level & takes_part) * ((plan.top_k - above.sum()) / level.sum())
    return shares / draws.n_resamples
