"""One analysis of a simulation: how it is called, what it gives, and what it estimates."""

import inspect
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from rankroc._analyses.marker.values import auc, average_precision, partial_auc
from rankroc._inputs.options import flag, number
from rankroc._results.base import Result
from rankroc._scalars import NAN
from rankroc._statistics.definitions import AVERAGE_PRECISION, WHOLE_AUC, PartialAUC, Statistic
from rankroc._types import Floats
from rankroc.studies._model import Drawn, Model

FIELDS = ("estimate", "difference", "standard_error", "low", "high", "pvalue")
SHAPES = "numbers, an object or dict with some of " + ", ".join(FIELDS) + ", or a dict of those"
ONE_AT_A_TIME = "If it takes one study at a time, pass vectorized=False."


class Answers(NamedTuple):
    """What an analysis gave for some studies, for one row of the table."""

    part: Any  # The result's key, if the analysis gives a dict of several. Else None.
    columns: dict[str, Floats]  # Those of FIELDS that it has, with a value for each study.
    result: Any  # One of its results, which may name its statistic, direction and level.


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
        offered = {"rng": rng, "axis": -1}
        options = {name: offered[name] for name in self.takes} | design
        if _unwrapped(self.function)[0] in (auc, partial_auc, average_precision):
            options.pop("cluster", None)  # A bare estimate is the same with clusters.
        if self.vectorized:
            try:
                result = self.function(y, *scores, **options)
            except (TypeError, ValueError) as error:
                if not _is_ours(self.function):
                    error.add_note(ONE_AT_A_TIME)
                raise
            parts = _parts_of(result).items()
            return [_checked(part, _fields_of(one), one, count) for part, one in parts]
        varying = [name for name, value in design.items() if _is_by_study(value, count)]
        studies = []
        for k in range(count):
            options |= {name: design[name][k] for name in varying if name in options}
            own = y if y.ndim == 1 else y[k]
            studies.append(_parts_of(self.function(own, *(x[k] for x in scores), **options)))
        for study in studies:
            require_same_parts(list(studies[0]), list(study))
        return [_stacked(part, [study[part] for study in studies]) for part in studies[0]]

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
        asked = _unwrapped(self.function)[1].get("direction", "higher")
        directions = np.ravel(getattr(result, "direction", asked))
        if not isinstance(model, Model) or (directions != "higher").any():
            return NAN
        if named is None and isinstance(result, Result) and not _is_of(result, statistic):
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


def require_same_parts(first: list[Any], other: list[Any]) -> None:
    """Require that studies gave results of the same names."""
    if first != other:
        raise ValueError(
            f"some studies gave the results {first}, and others {other}; return the same keys "
            "in the same order, with NaN for an answer that is missing"
        )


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


def _is_of(result: Result, statistic: Statistic) -> bool:
    return getattr(result, "name", WHOLE_AUC.name) == statistic.name


def _is_by_study(value: Any, count: int) -> bool:
    return getattr(value, "ndim", 0) > 1 and len(value) == count


def _parts_of(result: Any) -> Mapping[Any, Any]:
    is_dict = isinstance(result, Mapping) and result and result.keys().isdisjoint(FIELDS)
    return result if is_dict and all(map(_named_fields, result.values())) else {None: result}


def _stacked(part: Any, results: list[Any]) -> Answers:
    """Join single studies' results. The fullest stands for all, since a failure may be a NaN."""
    rows = list(map(_fields_of, results))
    names = dict.fromkeys(name for row in rows for name in row)
    columns = {name: [row.get(name, NAN) for row in rows] for name in names}
    fullest = max(range(len(rows)), key=lambda k: len(rows[k]))
    if "difference" in rows[fullest] and "estimate" not in rows[fullest]:
        columns.pop("estimate", None)
    return _checked(part, columns, results[fullest], len(rows))


def _checked(part: Any, columns: dict[str, Any], result: Any, count: int) -> Answers:
    arrays = {name: np.asarray(values, np.float64) for name, values in columns.items()}
    for name, values in arrays.items():
        if values.shape != (count,):
            raise ValueError(
                f"its {name} has the shape {values.shape} for {count:,} studies; "
                f"return one number for each study. {ONE_AT_A_TIME}"
            )
    return Answers(part, arrays, result)


def _named_fields(result: Any) -> dict[str, Any]:
    if isinstance(result, Mapping):
        given = {name: result.get(name) for name in FIELDS}
    else:
        given = {name: getattr(result, name, None) for name in FIELDS}
    if getattr(result, "method", None) == "venkatraman":  # Its NaN limits are no failure.
        given |= dict.fromkeys(("standard_error", "low", "high"))
    return {name: value for name, value in given.items() if value is not None}


def _fields_of(result: Any) -> dict[str, Any]:
    fields = _named_fields(result)
    if not fields and (isinstance(result, Real | list) or hasattr(result, "__array__")):
        return {"estimate": result}
    if not fields or ("low" in fields) != ("high" in fields):
        kind = "one limit alone" if fields else f"a {type(result).__name__}"
        raise TypeError(f"it returned {kind}; return {SHAPES}")
    return fields
