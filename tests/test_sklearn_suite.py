"""Runs scikit-learn's own ranking tests, from where it is installed, on rankroc.metrics.

The wording of messages is ours, so the `match=` patterns are dropped.
"""

import importlib.util
import inspect
import re
from unittest import mock

import pytest
import sklearn.metrics

from rankroc import metrics

if not sklearn.__version__.startswith("1.9."):
    pytest.skip("rankroc.metrics mirrors scikit-learn 1.9", allow_module_level=True)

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


def load_their_tests():
    spec = importlib.util.find_spec("sklearn.metrics.tests.test_ranking")
    module = importlib.util.module_from_spec(spec)
    with mock.patch.multiple(
        sklearn.metrics, **{name: getattr(metrics, name) for name in metrics.__all__}
    ):
        spec.loader.exec_module(module)
    module.pytest = AnyWording()
    return {
        name: test
        for name, test in vars(module).items()
        if name.startswith("test_") and USES_OURS.search(inspect.getsource(test))
    }


THEIR_TESTS = load_their_tests()
# We never took these arguments by position, so there is nothing to deprecate.
THEIR_TESTS.pop("test_confusion_matrix_at_thresholds_positional_args_deprecation", None)
globals().update(THEIR_TESTS)
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def test_their_tests_were_found_and_call_ours():
    assert len(THEIR_TESTS) > 35
    assert THEIR_TESTS["test_roc_curve"].__globals__["roc_curve"] is metrics.roc_curve
