import numpy as np
import pytest
import sklearn
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import get_scorer as their_scorer
from sklearn.model_selection import GridSearchCV, cross_val_score

from rankroc.sklearn import get_scorer, roc_auc_scorer


@pytest.mark.parametrize(
    ("name", "n_classes"),
    [
        ("roc_auc", 2),
        ("average_precision", 2),
        ("average_precision", 3),
        ("roc_auc_ovr", 3),
        ("roc_auc_ovo_weighted", 3),
    ],
)
def test_cross_validation_matches(name, n_classes):
    data = make_classification(200, n_informative=4, n_classes=n_classes, random_state=0)
    ours, theirs = (
        cross_val_score(LogisticRegression(), *data, scoring=s) for s in (get_scorer(name), name)
    )
    assert ours == pytest.approx(theirs, rel=1e-12)


def test_parallel_search_with_text_labels():
    x, y = make_classification(200, random_state=0)
    ours, theirs = (
        GridSearchCV(
            LogisticRegression(), {"fit_intercept": [False, True]}, scoring=scoring, n_jobs=2
        )
        .fit(x, np.array(["no", "yes"])[y])
        .cv_results_["mean_test_score"]
        for scoring in (roc_auc_scorer, "roc_auc")
    )
    assert ours == pytest.approx(theirs, rel=1e-12)


def test_weights_are_routed():
    x, y = make_classification(200, flip_y=0.3, random_state=0)
    params = {"sample_weight": np.random.default_rng(0).random(200)}
    with sklearn.config_context(enable_metadata_routing=True):
        model = LogisticRegression().set_fit_request(sample_weight=False)
        ours, theirs = (
            cross_val_score(
                model,
                x,
                y,
                scoring=get("roc_auc").set_score_request(sample_weight=True),
                params=params,
                n_jobs=2,
            )
            for get in (get_scorer, their_scorer)
        )
    assert ours == pytest.approx(theirs, rel=1e-12)
    assert ours != pytest.approx(cross_val_score(model, x, y, scoring="roc_auc"))


def test_a_misspelt_option_is_refused_at_once():
    with pytest.raises(TypeError, match="maxfpr"):
        get_scorer("roc_auc", maxfpr=0.1)
