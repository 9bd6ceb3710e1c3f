"""The selector and the rule panel."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

import rankroc
from rankroc.sklearn import AUCSelector, RulePanelClassifier


@pytest.fixture
def golub(published):
    data = published("golub.csv")
    return data.iloc[:, 2:], data.aml.to_numpy()


def left_out_hits(model, x, y):
    return int((cross_val_predict(model, np.asarray(x), y, cv=LeaveOneOut()) == y).sum())


@pytest.mark.filterwarnings("ignore")
@parametrize_with_checks([AUCSelector(k=2), RulePanelClassifier()])
def test_estimator_checks(estimator, check):
    check(estimator)


def test_the_panel_on_golub(golub):
    """The expected values are from a separate prototype, not from a paper."""
    panel = RulePanelClassifier().fit(*golub)
    assert [rule.names for rule in panel.rules_] == [
        ["M55150_at"],
        ["X95735_at"],
        ["M27891_at", "M31523_at"],
        ["M27783_s_at", "M29536_at"],
        ["M23197_at", "L41870_at"],
    ]
    assert "M31523_at (AUC 0.980): 0 if > " in panel.describe()
    assert [left_out_hits(RulePanelClassifier(count), *golub) for count in (1, 5)] == [36, 38]


@pytest.mark.parametrize(
    "model", [RulePanelClassifier(), make_pipeline(AUCSelector(20), LogisticRegression())]
)
def test_selection_does_not_leak_into_validation(golub, rng, model):
    x, y = golub[0].to_numpy(), golub[1]
    shuffled = [rng.permutation(y) for _ in range(4)]
    assert min(model.fit(x, labels).score(x, labels) for labels in shuffled) > 0.9
    # Always naming the larger class gets 27 of 38.
    assert np.mean([left_out_hits(model, x, labels) for labels in shuffled]) < 27


@pytest.mark.parametrize("labels", ["aaabb", "bbbaa"])
def test_abstention_is_zero_and_falls_back_to_the_larger_class(labels):
    panel = RulePanelClassifier().fit([[1], [2], [4], [3], [5]], list(labels))
    assert panel.decision_function([[3]]) == [0]
    assert panel.predict([[0], [3], [9]]).tolist() == [labels[0], labels[0], labels[-1]]


def test_no_cut_off_errs_in_training_even_between_neighbouring_floats(rng):
    for _ in range(50):
        y = rng.permutation(12) < 5
        x = 1 + (rng.integers(4, size=(12, 6)) + np.outer(y, [4, -4, 1, -1, 2, 0])) * 2.0**-52
        for column in x.T:
            lead = RulePanelClassifier().fit(column[:, None], y).decision_function(column[:, None])
            assert not ((lead != 0) & ((lead > 0) != y)).any()
        assert RulePanelClassifier(1).fit(x, y).score(x, y) == 1


def test_sparse_input_gives_the_same_panel(rng):
    y, x = np.arange(40) % 2, rng.poisson(0.5, (40, 30)) * rng.choice([-1, 1], (40, 30))
    found, expected = (RulePanelClassifier().fit(m, y).describe() for m in (sparse.csr_array(x), x))
    assert found == expected


def test_the_selector_keeps_the_best_in_both_directions(golub):
    x, y = golub
    folded = abs(rankroc.auc(y, x) - 0.5).round(12)
    kept = AUCSelector(15).fit(x, y).get_feature_names_out()
    assert folded[kept].min() >= folded.drop(kept).max()
    assert "M31523_at" in kept
    expected = sum(rankroc.rank_features(y, x).adjusted_pvalue <= 0.01)
    assert AUCSelector(None, fdr=0.01).fit(x, y).get_support().sum() == expected


def test_classes_take_turns(rng):
    y, x = np.arange(300) % 3, rng.normal(size=(300, 8))
    x[:, :5] += 9 * (y == 0)[:, None]
    x[:, 5:7] += 2 * (y[:, None] == [1, 2])
    kept = AUCSelector(3, alternative="greater").fit(x, y).get_support(indices=True)
    assert kept.tolist() == [0, 5, 6]


def test_printed_cut_offs_keep_the_digits_that_matter():
    x = 1e6 + np.array([[0.1], [0.2], [0.4], [0.3], [0.5]])
    assert (
        "y if > 1000000.45, n if < 1000000.25"
        in RulePanelClassifier().fit(x, list("nnnyy")).describe()
    )


def test_the_ranking_of_the_selector_has_names():
    best = AUCSelector(1).fit(pd.DataFrame({"g": range(6)}), list("aabbcc")).ranking_.top(1)
    assert (best["class"], best.feature) == (["a", "b", "c"], ["g"] * 3)
