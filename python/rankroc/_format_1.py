"""Opens the pickles of stored format 1, which name the modules of release 0.1.0.

Each module that has since moved gets a stand-in, which finds a class by its public name.
"""

import sys
from collections import namedtuple
from types import ModuleType
from typing import Any, TypeAlias

import numpy as np

MOVED = (
    *("_analyses.auc_limits", "_analyses.covariance", "_analyses.crossings", "_analyses.curve"),
    *("_analyses.many_results", "_analyses.planning", "_analyses.statistics", "_inputs.pairing"),
    *("_inputs.sample", "_inputs.values", "_results.inference"),
)


# The fields of the named tuples that curves and comparisons held.
TUPLES = {
    "Values": "data mask levels ordered",
    "Subjects": "classes used groups pos_label ids row_index cluster",
    "Sample": "shape rows scores higher nan_policy names labels weights label_mask score_mask "
    "positive_label groups weight_type source clusters",
    "DeLong": "n_positives n_negatives n_omitted auc positive_variance negative_variance "
    "null_variance effective_positives effective_negatives cluster_df",
    "Joint": "each most_accurate covariance df together loadings",
}
State: TypeAlias = dict[str, Any]


def _curve(state: State) -> State:
    sample, subjects = state["_sample"], state["_subjects"]._asdict()
    keys = {"cluster": subjects.pop("cluster"), "strata": None}
    return state | {
        "points": state["_points"],
        "distinct": state["_distinct"]._asdict(),
        "subjects": subjects | {"keys": keys},
        "weights": sample.weights,
        "weight_type": (None, "frequency", "sampling")[sample.weight_type],
        "nan_policy": ("raise", "omit", "propagate")[sample.nan_policy],
    }


def _comparison(state: State) -> State:
    kind = "paired" if state["paired"] else "unpaired"
    return state | {"pairing_kind": "partly " * state["pairing"].startswith("partly") + kind}


def _many(state: State) -> State:
    old, _, covariance, df, together, _ = state.pop("_joint")
    sizes = dict(zip(old._fields[:3], old, strict=False), effective=old[7:9])
    each = {
        "estimate": old.auc,
        "variance": old.positive_variance + old.negative_variance,
        "df": np.where(old.cluster_df > 0, old.cluster_df, np.inf),
        "sizes": sizes,
        "class_variances": old[4:6],
    }
    moments = {"each": each, "covariance": covariance, "df": df, "same_subjects": together}
    moments["difference_variances"] = np.empty((0, 0))
    return state | {"estimate": state["auc"], "joint_moments": moments}


MIGRATIONS = {"Roc": _curve, "Comparison": _comparison, "MultipleComparison": _many}


def _find(name: str) -> Any:
    if name in TUPLES:
        return namedtuple(name, TUPLES[name])
    if not name[0].isupper():
        raise AttributeError(name)
    public = getattr(sys.modules["rankroc"], name)
    if name not in MIGRATIONS:
        return public

    class Old:
        """Becomes today's class once pickle has handed it its state."""

        def __setstate__(self, state: State) -> None:
            vars(self).update(vars(public._from_state(MIGRATIONS[name](state))))
            self.__class__ = public

    return Old


def add_stand_ins() -> None:
    """Let pickle find the old modules."""
    for name in MOVED:
        sys.modules[f"rankroc.{name}"] = module = ModuleType(f"rankroc.{name}")
        vars(module)["__getattr__"] = _find
