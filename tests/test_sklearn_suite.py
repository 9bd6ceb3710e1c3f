"""Runs scikit-learn's own tests of its ranking metrics and displays on rankroc.metrics.

The wording of messages is ours, so the `match=` patterns are dropped.
"""

import importlib.util
import inspect
import re
import warnings
from unittest import mock

import pytest
import sklearn.metrics

from rankroc import metrics

pytest.importorskip("sklearn", minversion="1.9", reason="rankroc.metrics follows scikit-learn 1.10")

OURS = [*metrics.__all__, "RocCurveDisplay", "PrecisionRecallDisplay"]
USES_OURS = re.compile(rf"\b({'|'.join(metrics.__all__)}|curve_func|metric)\(")


class AnyWording:
    def __getattr__(self, name):
        return getattr(pytest, name)

    def raises(self, kind, match=None):
        return pytest.raises(kind)

    def warns(self, kind, match=None):
        return pytest.warns(kind)


@pytest.fixture(params=[0, 1, 2])
def global_random_seed(request):
    return request.param


@pytest.fixture
def pyplot():
    return importlib.import_module("matplotlib.pyplot")


def load(name):
    """Run one of their modules with our names in place of theirs."""
    spec = importlib.util.find_spec(f"sklearn.metrics.{name}")
    module = importlib.util.module_from_spec(spec)
    with (
        mock.patch.multiple(sklearn.metrics, **{name: getattr(metrics, name) for name in OURS}),
        warnings.catch_warnings(action="ignore"),
    ):
        spec.loader.exec_module(module)
    module.pytest = AnyWording()
    return vars(module)


THEIR_TESTS = {
    name: test
    for name, test in load("tests.test_ranking").items()
    if name.startswith("test_") and USES_OURS.search(source := inspect.getsource(test))
    # We return numpy arrays, and do not dispatch on the array API.
    if "_array_api_for_tests" not in source
}
for page in ("common_curve", "precision_recall", "roc_curve"):
    for name, member in load(f"_plot.tests.test_{page}_display").items():
        if name.startswith(("test_", "data")):
            THEIR_TESTS[name] = member
# We never took these arguments by position, so there is nothing to deprecate.
THEIR_TESTS.pop("test_confusion_matrix_at_thresholds_positional_args_deprecation", None)
# Nor did our displays take `y_pred`, which 1.10 removed.
THEIR_TESTS.pop("test_y_score_and_y_pred_specified_error", None)
globals().update(THEIR_TESTS)
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def test_their_tests_were_found_and_call_ours():
    assert len(THEIR_TESTS) > 35
    assert THEIR_TESTS["test_roc_curve"].__globals__["roc_curve"] is metrics.roc_curve
