"""The joint test and contrasts of statistics other than the AUC."""

from functools import partial

import numpy as np

import rankroc
from levels.aucs import pair_settings
from levels.curves import FIXED_RATES, STATISTICS
from levels.measures import (
    BOOTSTRAP,
    CUTS,
    NARROW,
    RATIOS,
    RESAMPLES,
    WIDE,
    areas,
    at_zero,
    matched,
    measures,
    true_area,
    worse_first,
)
from levels.sources import independent
from levels.study import Plan, Study, limits

# The number of markers, and their correlation. None is unpaired.
GROUPS = [(count, correlation) for count in (3, 6) for correlation in (None, 0.2, 0.8)]


def first_against_rest(statistic, markers, truths, sizes, count, correlation):
    """Two kinds of marker take turns. The tests count if the kinds' true values are equal."""
    weights = np.append(1, np.full(count - 1, -1 / (count - 1)))
    is_null, draws_classes = abs(truths[0] - truths[1]) < 1e-4, statistic.depends_on_prevalence
    markers = [markers[k % 2] for k in range(count)]
    if correlation is None and draws_classes:
        correlation = 0  # The markers share their labels, so they are paired.

    def analyse(method, y, *scores):
        result = rankroc.compare_all(
            [rankroc.roc(y, x) for x in scores], statistic=statistic, method=method,
            paired=correlation is not None, n_resamples=RESAMPLES,
        )  # fmt: skip
        contrast = result.contrast(weights)
        if not is_null:
            return limits(contrast)
        return {"contrast": contrast, "joint": {"pvalue": result.joint.pvalue}}

    return Plan(
        independent(markers, sizes, correlation or 0, draws_classes),
        [partial(analyse, method) for method in (None, "bootstrap")],
        0 if is_null else weights @ np.resize(truths, count),
        vectorized=False,
    )


def of_curves(rng, first, second, a, b, sizes, statistic, group):
    """With equal AUCs, the second kind's is moved to make the statistics equal."""
    share = sizes[0] / sum(sizes)
    kinds = [(first, a), matched(statistic, first, second, a, share) if a == b else (second, b)]
    truths = [true_area(statistic, *kind, share) for kind in kinds]
    markers = [population.marker(auc) for population, auc in kinds]
    return first_against_rest(statistic, markers, truths, sizes, *group)


def at_threshold(rng, first, second, a, b, sizes, cut, measure, group):
    markers, truths = worse_first(measure, sizes[0] / sum(sizes), first, second, a, b, cut)
    return first_against_rest(at_zero(measure, group[0]), markers, truths, sizes, *group)


def rates(grid):
    return [kind(rate) for kind in STATISTICS.values() for rate in FIXED_RATES[grid.seed]]


def settings_of(*choices):
    return lambda grid: pair_settings(grid, 10, *(of(grid) for of in choices), GROUPS)


def study(name, plan, *choices, hardest=()):
    name = f"{name}: joint test and contrast"
    return Study(name, BOOTSTRAP, settings_of(*choices), plan, 400, hardest)


STUDIES = [
    study("Partial AUC", of_curves, partial(areas, kind="partial")),
    study("Average precision", of_curves, partial(areas, kind="precision")),
    study(
        "Rate at a fixed rate",
        of_curves,
        rates,
        hardest=[((WIDE, NARROW, 0.75, 0.75, (80, 10), rankroc.SensitivityAt(0.9), (6, 0.8)), 150)],
    ),
    study(
        "At a threshold",
        at_threshold,
        lambda grid: CUTS[grid.seed],
        partial(measures, kind="all"),
        hardest=[
            (
                (WIDE, WIDE, 0.9, 0.9, (25, 25), CUTS[1][3], (RATIOS[0], None), (3, 0.2)),
                150,
            )
        ],
    ),
]
