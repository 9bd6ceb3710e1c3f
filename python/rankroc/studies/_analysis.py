"""One analysis of a simulation: how it is called, and what it estimates."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from rankroc._analyses.marker.values import auc, average_precision, partial_auc
from rankroc._inputs.options import flag, number
from rankroc._results.base import Result
from rankroc._scalars import NAN
from rankroc._statistics.definitions import AVERAGE_PRECISION, WHOLE_AUC, PartialAUC, Statistic
from rankroc._types import Array
from rankroc.studies._answers import (
    ONE_AT_A_TIME,
    Answers,
    answers_of_batch,
    answers_of_each,
    parts_of,
    require_same_parts,
)
from rankroc.studies._model import Drawn, Model

BARE = auc, partial_auc, average_precision  # They return plain numbers.


class Analysis(NamedTuple):
    """A user's function, with its checked options."""

    name: str
    function: Callable[..., Any]
    vectorized: bool
    takes: frozenset[str]  # Which of `rng` and `axis` it is given.
    # A number, a function of the model, a `Statistic`, None, or a dict of those by part.
    estimand: Any

    def answers(self, drawn: Drawn, rng: np.random.Generator, count: int) -> list[Answers]:
        """Analyse `count` studies."""
        y, scores, design = drawn
        inner, fixed = _unwrapped(self.function)
        offered = {"rng": rng, "axis": -1}
        options: dict[str, Any] = {name: offered[name] for name in self.takes}
        options |= {name: value for name, value in design.items() if name not in fixed}
        if inner in BARE:
            options.pop("cluster", None)  # A bare estimate is the same with clusters.
        if self.vectorized:
            parts = self._call(y, scores, options).items()
            return [answers_of_batch(part, one, count) for part, one in parts]
        varying = {name: value for name, value in options.items() if _is_by_study(value, count)}
        studies = []
        for k in range(count):
            options |= {name: value[k] for name, value in varying.items()}
            studies.append(self._call(y if y.ndim == 1 else y[k], [x[k] for x in scores], options))
            require_same_parts(list(studies[0]), list(studies[k]))
        return [answers_of_each(part, [study[part] for study in studies]) for part in studies[0]]

    def _call(
        self, y: Array, scores: Sequence[Array], options: dict[str, Any]
    ) -> Mapping[Any, Any]:
        try:
            parts = parts_of(self.function(y, *scores, **options))
        except (TypeError, ValueError) as error:
            if not _accepts(self.function, (y, *scores), options):
                arguments = ["labels", *["scores"] * len(scores), *(f"{k}=..." for k in options)]
                error.add_note(f"For this model it must take ({', '.join(arguments)}).")
            elif self.vectorized and not _is_ours(self.function):
                error.add_note(ONE_AT_A_TIME)
            raise
        if isinstance(self.estimand, Mapping) and not self.estimand.keys() <= parts.keys():
            raise ValueError(
                f"its true_value has the keys {list(self.estimand)}; pass a single value, or "
                "keys of the dict of results that it returns"
            )
        return parts

    def row_name(self, answers: Answers) -> str:
        """Return what the table calls these answers."""
        return self.name if answers.part is None else f"{self.name}: {answers.part}"

    def true_value(self, model: Any, prevalence: float, answers: Answers) -> float:
        """Return what the estimates aim at, or NaN if that is not known."""
        named = self.estimand
        if isinstance(named, Mapping):
            named = named.get(answers.part)
        if named is not None and not isinstance(named, Statistic):
            return number(named(model) if callable(named) else named, "true_value")
        statistic, result = named or _statistic_of(self.function), answers.result
        asked = _unwrapped(self.function)[1]
        directions = np.ravel(getattr(result, "direction", asked.get("direction", "higher")))
        is_reversed = (directions != "higher").any() or asked.get("pos_label") not in (None, True)
        if not isinstance(model, Model) or is_reversed:
            return NAN
        if named is None and not _is_of(self.function, result, statistic):
            return NAN
        values = model._true_values(statistic, prevalence)
        if len(values) == 2 and "difference" in answers.columns:
            return values[0] - values[1]
        return values[0] if len(values) == 1 and "difference" not in answers.columns else NAN


def read_analyses(given: Any, vectorized: Any, true_value: Any) -> list[Analysis]:
    """Check the analyses, and the options that may differ between them."""
    functions = {_name_of(given): given} if callable(given) else given
    if not isinstance(functions, Mapping) or not functions:
        raise TypeError(f"analyses is {given!r}; pass a function, or a dict of functions by name")
    batched = _for_each(vectorized, "vectorized", functions, True)
    estimands = _for_each(true_value, "true_value", functions, None)
    analyses = []
    for name, function in functions.items():
        if not callable(function):
            raise TypeError(f"the analysis {name!r} is {function!r}; pass a function")
        keywords = _unwrapped(function)[1]
        if isinstance(keywords.get("rng"), np.random.Generator | np.random.BitGenerator):
            raise ValueError(
                f"the analysis {name!r} holds a generator, which threads would draw from in no "
                "fixed order; leave out its rng, and pass one to simulate"
            )
        takes = _open_parameters(function)
        is_batched = flag(batched[name], "vectorized")
        analyses.append(Analysis(str(name), function, is_batched, takes, estimands[name]))
    return analyses


def _for_each(given: Any, option: str, names: Mapping[Any, Any], default: Any) -> dict[Any, Any]:
    if not isinstance(given, Mapping):
        return dict.fromkeys(names, given)
    for name in given:
        if name not in names:
            raise ValueError(f"{option} has the key {name!r}; pass keys among {list(names)}")
    return {name: given.get(name, default) for name in names}


def _unwrapped(function: Any) -> tuple[Any, dict[str, Any]]:
    return (function.func, function.keywords) if isinstance(function, partial) else (function, {})


def _name_of(function: Any) -> str:
    return str(getattr(_unwrapped(function)[0], "__name__", "analysis"))


def _is_ours(function: Any) -> bool:
    module = getattr(_unwrapped(function)[0], "__module__", None) or ""
    return module.partition(".")[0] == "rankroc"


def _open_parameters(function: Any) -> frozenset[str]:
    """Our own functions find the generator themselves, and refuse one that they do not need."""
    inner, keywords = _unwrapped(function)
    offered = frozenset({"axis"} if _is_ours(inner) else {"axis", "rng"}).difference(keywords)
    with suppress(ValueError):  # A compiled function may have no signature.
        return offered.intersection(inspect.signature(inner).parameters)
    return frozenset()


def _accepts(function: Any, arguments: Sequence[Any], options: dict[str, Any]) -> bool:
    try:
        with suppress(ValueError):
            inspect.signature(function).bind(*arguments, **options)
    except TypeError:
        return False
    return True


def _statistic_of(function: Any) -> Statistic:
    inner, keywords = _unwrapped(function)
    if inner is partial_auc:
        return PartialAUC(
            **{k: keywords[k] for k in ("fpr", "tpr", "standardize") if k in keywords}
        )
    named = keywords.get("statistic")
    if isinstance(named, Statistic):
        return named
    return AVERAGE_PRECISION if inner is average_precision else WHOLE_AUC


def _is_of(function: Any, result: Any, statistic: Statistic) -> bool:
    """Plain numbers may estimate anything, unless the function or its `statistic` says what."""
    if isinstance(result, Result):
        return getattr(result, "name", WHOLE_AUC.name) == statistic.name
    inner, keywords = _unwrapped(function)
    return inner in BARE or keywords.get("statistic") is statistic


def _is_by_study(value: Any, count: int) -> bool:
    return getattr(value, "ndim", 0) > 1 and len(value) == count
