"""The models of `rankroc.studies`, as generators and for their true values."""

import tracemalloc

import numpy as np
import pytest
from scipy import stats

import rankroc as r
from rankroc.studies import Binormal, Clustered, Exponential, Pilot, RandomPrevalence, Ratings

NULL = Binormal(0.5)
PAIR = Binormal((0.85, 0.7), (2, 0.5), 0.5)
Y, X = PAIR.sample(15, 25, 1, rng=0)
MODELS = [
    PAIR,
    Exponential(0.8),
    Exponential((0.8, 0.6), 0.4),
    Ratings(PAIR, 5),
    Ratings(Exponential(0.7), cuts=(0.5, 2)),
    Clustered(PAIR, (2, 5), 0.3),
    Clustered(Exponential(0.8), 3, 0.3, mixed=True),
    RandomPrevalence(Ratings(Clustered(PAIR, 3, 0.2), 4)),
    Pilot(Y, X[:, 0]),
    RandomPrevalence(Pilot(Y, X[0, 0], sample_weight=np.arange(40))),
]


@pytest.mark.parametrize("model", MODELS, ids=repr)
@pytest.mark.parametrize("sizes", [(3, 4), (700, 1501)])
def test_a_study_has_the_same_bits_however_it_is_drawn(model, sizes, each_isa):
    whole = model._draw(*sizes, range(300), 7, 3)
    for _ in each_isa():
        part = model._draw(*sizes, range(151, 290), 7, 1)
        assert np.array_equal(part.scores, np.array(whole.scores)[:, 151:290])
        labels = whole.y_true[151:290] if whole.y_true.ndim == 2 else whole.y_true
        assert np.array_equal(part.y_true, labels)


@pytest.mark.parametrize(
    ("model", "law"),
    [
        (NULL, stats.norm),
        (Exponential(0.5), stats.expon),
        (Exponential((0.5, 0.5), 0.5), stats.expon),
    ],
)
def test_scores_follow_their_law_into_the_tails_and_never_tie(model, law):
    scores = np.sort(model.sample(50, 50, 40_000, rng=1)[1].ravel()[-4_000_000:])
    tails = 10.0 ** np.arange(-5, -1)
    edges = np.r_[0, tails, np.linspace(0.02, 0.98, 97), 1 - tails[::-1], 1]
    counts = np.diff(np.searchsorted(scores, law.ppf(edges)))
    expected = len(scores) * np.diff(edges)
    assert stats.chisquare(counts, expected).pvalue > 1e-3
    assert (abs(counts - expected) < 4.5 * np.sqrt(expected)).all()
    assert np.diff(scores).all()


def test_rows_studies_and_seeds_are_independent():
    x, next_key = (NULL._draw(10, 10, range(50_000), key, 1).scores[0] for key in (0, 1))
    for power in (1, 2):
        a, b = (stats.zscore(values.ravel() ** power) for values in (x, next_key))
        spectrum = np.fft.rfft(a)
        for other in (spectrum, np.fft.rfft(b)):  # The correlations at every lag.
            assert abs(np.fft.irfft(spectrum * other.conj())[1:]).max() < 6 * len(a) ** 0.5
        assert abs(a @ b) < 4 * len(a) ** 0.5
    assert stats.kstest(x.sum(1) / 20**0.5, "norm").pvalue > 1e-3


@pytest.mark.parametrize("family", [Binormal, Exponential])
def test_markers_and_clusters_have_their_correlations(family):
    matrix = np.array([[1, 0.6, 0.2], [0.6, 1, 0.4], [0.2, 0.4, 1]])
    model = Clustered(family((0.6, 0.7, 0.8), correlation=matrix), 2, 0.3)
    scores = model.sample(2, 4, 200_000, rng=2)[1]
    for row in (0, 5):
        assert np.corrcoef(scores[..., row]) == pytest.approx(matrix, abs=0.015)
    cluster = model.clusters(2, 4)
    within = 0.3 * (cluster[:, None] == cluster) + 0.7 * np.eye(6)
    assert np.corrcoef(scores[2].T) == pytest.approx(within, abs=0.015)
    assert abs(np.corrcoef(scores[2, :-1, -1], scores[2, 1:, 0])[0, 1]) < 0.01


def test_classes_are_drawn_by_row_or_by_cluster():
    counts = RandomPrevalence(NULL).sample(6, 14, 100_000, rng=3)[0].sum(1)
    assert (counts.mean(), counts.var()) == pytest.approx((6, 4.2), rel=0.02)
    y = RandomPrevalence(Clustered(NULL, 2, 0)).sample(6, 14, 100_000, rng=3)[0]
    assert np.array_equal(y[:, ::2], y[:, 1::2])
    assert y.sum(1).var() == pytest.approx(8.4, rel=0.02)
    for model in (RandomPrevalence(Clustered(NULL, 4, 0)), Clustered(RandomPrevalence(NULL), 4, 0)):
        assert np.bincount(model.clusters(6, 14)).tolist() == [4] * 5
    y = Clustered(NULL, 4, 0.5, mixed=True).sample(5, 15, 1)[0]
    assert y.reshape(5, 4).sum(1).tolist() == [1] * 5


def test_a_pilot_draws_whole_rows_by_weight():
    scores = np.arange(7.0)
    table = {"a": scores, "b": np.where(scores == 6, np.nan, -scores)}
    weights = [1, 0, 7, 2, 3, 1, 9]
    model = Pilot(scores > 3, table, sample_weight=weights, nan_policy="omit")
    a, b = model.sample(100_000, 100_000, 1, rng=4)[1][:, 0]
    assert np.array_equal(a, -b)
    shares = np.bincount(a.astype(int)) / 100_000
    assert shares == pytest.approx([0.1, 0, 0.7, 0.2, 0.75, 0.25], abs=0.005)
    assert Pilot(Y, X[:, 0].T, axis=0) == Pilot(Y, X[:, 0])


@pytest.mark.parametrize("model", MODELS, ids=repr)
def test_true_values_are_those_of_a_large_study(model):
    drawn = model._draw(200_000, 600_000, range(1), 5, None)
    y, scores = drawn.y_true.ravel(), drawn.scores[0][0]
    curve, called = r.roc(y, scores), scores >= 1
    estimates = {
        r.AUC(): curve.auc,
        r.PartialAUC(fpr=(0, 0.2)): r.partial_auc(y, scores, fpr=(0, 0.2)),
        r.PartialAUC(tpr=(0.5, 1), standardize=True): r.partial_auc(
            y, scores, tpr=(0.5, 1), standardize=True
        ),
        r.AveragePrecision(): r.average_precision(y, scores),
        r.SensitivityAt(0.83): np.interp(0.17, curve.fpr, curve.tpr),
        r.SpecificityAt(0.77): 1 - np.interp(0.77, curve.tpr, curve.fpr),
        r.AtThreshold(1, "ppv"): y[called].mean(),
        r.AtThreshold(1, "youden"): called[y].mean() - called[~y].mean(),
    }
    for statistic, estimate in estimates.items():
        true = np.ravel(model.true_value(statistic, prevalence=0.25))[0]
        assert true == pytest.approx(estimate, abs=0.006), statistic


def test_true_values_match_closed_forms():
    assert PAIR.true_value() == (0.85, 0.7)
    for whole in (r.PartialAUC(fpr=(0, 1)), r.PartialAUC(tpr=(0, 1))):
        assert PAIR.true_value(whole) == pytest.approx((0.85, 0.7), abs=1e-10)
    assert Exponential(0.8).true_value(r.PartialAUC(fpr=(0, 0.1))) == pytest.approx(0.8 * 0.1**1.25)
    assert NULL.true_value(r.AveragePrecision(), prevalence=0.1) == pytest.approx(0.1)
    assert Ratings(NULL, 4).true_value(r.AtThreshold(4, "sensitivity")) == pytest.approx(0.25)


@pytest.mark.parametrize("sd_ratio", [1e-6, 1e-4, 1e-2, 1e2, 1e4, 1e6])
def test_the_area_under_a_curve_that_is_nearly_a_step(sd_ratio):
    model = Binormal(np.linspace(0.01, 0.99, 50), sd_ratio)
    for whole in (r.PartialAUC(fpr=(0, 1)), r.PartialAUC(tpr=(0, 1))):
        assert model.true_value(whole) == pytest.approx(model.auc, abs=1e-10)


def test_independent_markers_need_no_matrix():
    tracemalloc.start()
    scores = Binormal((0.6,) * 5000).sample(2, 3, 1)[1]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert scores.shape == (5000, 1, 5)
    assert peak < 10**7


def test_a_subclass_cannot_replace_what_simulate_passes_by():
    with pytest.raises(TypeError, match="Mine replaces sample"):
        type("Mine", (Binormal,), {"sample": lambda *_: None})


def test_too_many_studies_point_to_simulate():
    with pytest.raises(MemoryError, match="use simulate"):
        NULL.sample(50, 50, 10**16)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Binormal(1), "auc is 1; pass a number between"),
        (lambda: Binormal(0.8, 0), "sd_ratio is 0"),
        (lambda: Binormal((0.8, 0.7), (1, 2, 3)), "auc is for 2 and sd_ratio is for 3"),
        (lambda: Binormal(0.8, correlation=0.5), "between markers, but there is one"),
        (lambda: Binormal((0.8,) * 3, correlation=-0.6), "at least -0.5"),
        (lambda: Binormal(0.8, correlation=[[1, 0.2], [0.3, 1]]), "symmetric"),
        (lambda: Binormal((0.8,) * 2001, correlation=0.1), "the limit is 2,000"),
        (lambda: Exponential((0.8, 0.7), -0.1), "correlation is negative"),
        (lambda: Ratings(NULL), "either n_categories"),
        (lambda: Ratings(NULL, cuts=(1, 0)), "rising order"),
        (lambda: Ratings(RandomPrevalence(Ratings(NULL, 3)), 3), "has Ratings already"),
        (lambda: Clustered(MODELS[-1], 2, 0.1), "cannot share a random effect"),
        (lambda: Pilot([1, 1], [0.1, 0.2]), "class"),
        (lambda: Pilot([0, 1], [0.1, np.nan]), "nan_policy"),
        (lambda: Pilot([[0, 1], [1, 0]], [[1, 2], [3, 4]], axis=1), "one label for each"),
        (lambda: NULL.sample(0, 5, 1), "n_positives is 0"),
        (lambda: NULL.true_value(r.AveragePrecision()), "pass prevalence"),
        (lambda: NULL.true_value(r.SmoothAUC()), "knows no true value"),
    ],
)
def test_bad_input_is_explained(call, message):
    with pytest.raises(ValueError, match=message):
        call()
