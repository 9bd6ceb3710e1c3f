"""Sample sizes for the width of an interval, against studies of the planned size."""

import numpy as np
import pytest
from scipy import stats

import rankroc
from rankroc import AtThreshold, sample_size

approx = pytest.approx


def labels(rng, plan, runs):
    if plan.prevalence is None:
        return np.arange(plan.n_subjects) < plan.n_positives
    return rng.random((runs, plan.n_subjects)) < plan.prevalence


def widths(y, scores, plan, **options):
    result = rankroc.auc_interval(
        y, scores, method=plan.method, confidence_level=plan.confidence_level, axis=-1, **options
    )
    return result.high - result.low


def assert_meets(plan, *each):
    if plan.assurance is None:
        assert max(map(np.mean, each)) == approx(plan.width, rel=0.02)
    else:
        assert np.mean(np.max(each, axis=0) <= plan.width) == approx(plan.assurance, abs=0.035)


@pytest.mark.parametrize("assurance", [None, 0.85])
@pytest.mark.parametrize(
    ("auc", "options"),
    [
        (0.8, {"width": 0.1}),
        (0.97, {"width": 0.08, "negatives_per_positive": 3}),
        (0.7, {"width": 0.25, "prevalence": 0.2, "method": "logit"}),
        (0.9, {"width": 0.15, "method": "delong", "confidence_level": 0.99}),
        (0.85, {"width": 0.035}),
    ],
)
def test_an_auc_has_the_planned_width(rng, auc, options, assurance):
    plan = sample_size(auc, assurance=assurance, **options)
    y = labels(rng, plan, 2000)
    scores = rng.normal(size=(2000, plan.n_subjects)) + y * np.sqrt(2) * stats.norm.ppf(auc)
    assert_meets(plan, widths(y, scores, plan))


def test_a_pilot_of_ratings_is_taken_as_the_population(rng):
    y = np.arange(300) < 100
    ratings = np.clip((rng.normal(size=300) * (1 + y) + 2 * y).round(), -1, 3)
    plan = sample_size(rankroc.roc(y, ratings), width=0.08, assurance=0.8)
    assert plan.n_negatives == approx(2 * plan.n_positives, abs=1)
    drawn = np.hstack(
        [
            rng.choice(ratings[y], (2000, plan.n_positives)),
            rng.choice(ratings[~y], (2000, plan.n_negatives)),
        ]
    )
    assert_meets(plan, widths(labels(rng, plan, 2000), drawn, plan))


@pytest.mark.parametrize("assurance", [None, 0.9])
@pytest.mark.parametrize(
    ("sensitivity", "specificity", "options"),
    [
        (0.9, 0.7, {"width": 0.15, "prevalence": 0.3}),
        (0.98, 0.95, {"width": 0.1, "prevalence": 0.25}),
        (0.75, 0.9, {"width": 0.12, "method": "clopper-pearson"}),
        (0.8, 0.8, {"width": 0.1, "method": "wilson"}),
    ],
)
def test_two_rates_have_the_planned_width(rng, sensitivity, specificity, options, assurance):
    rates = {"sensitivity": sensitivity, "specificity": specificity}
    plan = sample_size(**rates, assurance=assurance, **options)
    y = labels(rng, plan, 3000)
    calls = 1.0 * (rng.random((3000, plan.n_subjects)) < np.where(y, sensitivity, 1 - specificity))
    assert_meets(plan, *(widths(y, calls, plan, statistic=AtThreshold(0.5, k)) for k in rates))


@pytest.mark.parametrize("assurance", [None, 0.8])
@pytest.mark.parametrize(("rate", "width"), [(0.5, 0.3), (0.85, 0.1), (0.99, 0.08)])
def test_one_positive_fewer_falls_short(rate, width, assurance):
    def meets(size):
        hits = np.arange(size + 1)
        limits = [stats.binomtest(k, size).proportion_ci(method="wilson") for k in hits]
        each, chances = np.ptp(limits, axis=1), stats.binom.pmf(hits, size, rate)
        return chances @ (each <= width) >= assurance if assurance else chances @ each <= width

    size = sample_size(
        sensitivity=rate, width=width, assurance=assurance, method="wilson"
    ).n_positives
    assert meets(size)
    assert not meets(size - 1)


def test_buderers_formula():
    # 1.96^2 * 0.9 * 0.1 / 0.05^2 / 0.2 = 691.5, and 1.96^2 * 0.85 * 0.15 / 0.05^2 / 0.8 = 244.9.
    options = {"width": 0.1, "prevalence": 0.2, "method": "buderer"}
    assert sample_size(specificity=0.85, **options).n_subjects == 245
    assert str(sample_size(sensitivity=0.9, specificity=0.85, **options)) == (
        "692 subjects at prevalence 0.2 (about 138 positives and 554 negatives), for a full width "
        "of 0.1 at the expected values (95% CI of sensitivity and specificity; Buderer's formula)"
    )


def test_a_vast_study_needs_what_the_textbook_says():
    options = {"sensitivity": 0.8, "width": 0.001, "prevalence": 0.1}
    by_formula = sample_size(**options, method="buderer").n_subjects
    assert sample_size(**options).n_subjects == approx(by_formula, rel=1e-4)


def test_an_auc_is_never_planned_on_fewer_than_ten_in_a_class():
    assert sample_size(0.99, width=0.5, method="delong").n_positives == 10


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"a": 0.8, "width": 0}, "width is 0; pass a number between 0 and 1"),
        ({"a": 0.8, "width": 1e-300}, "over 1,000,000,000 subjects"),
        ({"sensitivity": 0.8, "width": 1e-300}, "over 1,000,000,000 subjects"),
        ({"a": 0.8, "width": 0.1, "negatives_per_positive": 1e-30}, "over 1,000,000,000"),
        ({"sensitivity": 1, "width": 0.1}, "sensitivity is 1"),
        ({"sensitivity": 0.9}, "pass width= too"),
        ({"a": 0.8, "prevalence": 0.1}, "pass width= too"),
        ({"width": 0.1}, "pass either an AUC"),
        ({"a": 0.8, "specificity": 0.9, "width": 0.1}, "pass either an AUC"),
        ({"a": 0.8, "b": 0.7, "width": 0.1}, "not for a difference"),
        ({"a": 0.8, "width": 0.1, "power": 0.8}, "power has no effect on a width"),
        ({"a": 0.8, "width": 0.1, "alpha": 0.1}, "alpha has no effect on a width"),
        ({"a": 0.8, "width": 0.1, "assurance": 0.2}, "from 0.5 to 0.99"),
        ({"a": 0.8, "width": 0.1, "prevalence": 0.1, "negatives_per_positive": 9}, "not both"),
        ({"a": 0.8, "width": 0.1, "method": "buderer"}, "method is 'buderer'"),
        ({"sensitivity": 0.8, "width": 0.1, "method": "buderer", "assurance": 0.9}, "no assurance"),
    ],
)
def test_impossible_plans_are_refused(options, message):
    with pytest.raises(ValueError, match=message):
        sample_size(**options)
