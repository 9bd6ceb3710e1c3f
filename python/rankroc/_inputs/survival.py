"""A censored outcome: its times, events and horizons, checked and sorted once."""

import datetime
import math
from fractions import Fraction
from numbers import Real
from typing import Any, NoReturn, Self, TypeGuard

import numpy as np

from rankroc import _core
from rankroc._inputs.adapters import read_values
from rankroc._inputs.arrays import Values, as_builtin, if_any, is_missing
from rankroc._inputs.axes import only_column
from rankroc._inputs.frames import common_index
from rankroc._inputs.options import within_limit
from rankroc._inputs.scores import as_scores
from rankroc._stored import Stored
from rankroc._types import Array, Data

CENSORED, EVENT, COMPETING = range(3)  # A timeline's statuses.
DURATIONS = (datetime.timedelta, np.timedelta64)
EVENT_CODES = "0 for censored, 1 for the event, and 2 or more for a competing event"
NOT_TAKEN = (
    "a Survival is not taken here, since this cannot allow for censoring; "
    "pass it as y_true to a function that can, such as rankroc.auc_interval or rankroc.roc"
)


def are_several(horizon: Any) -> TypeGuard[tuple[Any, ...]]:
    """Whether a checked `horizon` came as a list, which makes a batch even if it has one entry."""
    return type(horizon) is tuple


def each_horizon(horizon: Any) -> tuple[Any, ...]:
    """Return one horizon, or several, as a tuple."""
    return horizon if are_several(horizon) else (horizon,)


class Survival(Stored):
    """A censored outcome, which stands where labels do.

    At a horizon, the cases are those who have had the event by then, and the controls all others
    whose fate is known. Each is weighted by the inverse of its chance of being still uncensored,
    which stands in for those censored earlier (Uno and others, JASA 2007; 102: 527-537). That
    assumes that censoring is independent of the outcome and of the scores.

    Parameters
    ----------
    time
        When each subject had an event or was last seen: numbers or durations, none negative.
        Times are compared exactly. In a tie, events come before censoring.
    event
        0 or False for censored, 1 or True for the event, and 2 or more for a competing event.
        Codes of 1 and 2 alone are refused, since R takes them for censored and the event: pass
        `event == 2` for that meaning, or code the competing event as 3 if nobody is censored.
    horizon
        The time by which the event counts, inclusive: a duration if the times are. Several make a
        batch, whose first axis they are.

    Examples
    --------
    >>> from rankroc import Survival
    >>> Survival([2, 3, 5, 6, 8, 9], [1, 0, 1, 2, 0, 0], horizon=5)
    Survival(6 subjects: 2 events, 1 competing, 3 censored; horizon 5)
    """

    __array_ufunc__ = None  # So that `array == outcome` is False, and no error.

    _time: Array
    _event: Array
    _row_index: Any  # Of pandas, if the times or the events had one.
    _timeline: _core.Timeline
    _horizon: Any
    # For each horizon, how many distinct times lie at or before it.
    _reaches: tuple[int, ...]

    def __init__(self, time: Data, event: Data, *, horizon: Any = None) -> None:
        index = None
        if not _core.plain_rows(event, time):
            given = {"time": time, "event": event}
            time, event = _read_times(time), _read_events(event)
            if len(time) != len(event):
                raise ValueError(
                    f"time has {len(time)} subjects but event has {len(event)}; "
                    "pass one value per subject"
                )
            index = common_index(given)
        self._prepare(np.array(time), np.array(event), index, horizon)
        _refuse_other_codings(self._time, self._event, self._timeline)

    def _prepare(self, time: Array, event: Array, index: Any, horizon: Any) -> None:
        """Take over arrays that nobody else holds."""
        time.setflags(write=False)
        event.setflags(write=False)
        ticks = _ticks(time)
        try:
            timeline = _core.timeline((1, None), ticks, event)
        except _core.BadInputError as error:
            if error.cause == _core.Cause.MISSING:
                raise _missing("time", np.isnan(time)) from None
            raise _event_error(event) from None
        order = timeline.order
        if ticks[order[0]] < 0 or ticks[order[-1]] == math.inf:
            bad = time[order[0 if ticks[order[0]] < 0 else -1]]
            raise ValueError(f"time holds {bad}; pass finite times that are not negative")
        vars(self).update(_time=time, _event=event, _row_index=index, _timeline=timeline)
        self._set_horizon(horizon)

    def _set_horizon(self, horizon: Any) -> None:
        reaches: tuple[int, ...] = ()
        if horizon is not None:
            horizon = _read_horizon(horizon)
            each = each_horizon(horizon)
            reaches = self._timeline.reaches(_ticks(self._time), _limits(each, self._time.dtype))
        vars(self).update(_horizon=horizon, _reaches=reaches)

    @property
    def time(self) -> Array:
        """Each subject's time, read-only."""
        return self._time.view()

    @property
    def event(self) -> Array:
        """Each subject's event code, read-only."""
        return self._event.view()

    @property
    def horizon(self) -> Any:
        """The horizon, a tuple of several, or None."""
        return self._horizon

    def at(self, horizon: Any) -> Self:
        """Return the same outcome with another horizon, several or None, without sorting again."""
        other = object.__new__(type(self))
        vars(other).update(vars(self))
        other._set_horizon(horizon)
        return other

    def _at_one(self, k: int) -> Self:
        """Keep one of several horizons."""
        other = object.__new__(type(self))
        vars(other).update(vars(self), _horizon=self._horizon[k], _reaches=(self._reaches[k],))
        return other

    def _require_follow_up(self) -> None:
        """Refuse a horizon that lies beyond every time."""
        if max(self._reaches) < self._timeline.times:
            return
        last = self._timeline.order[-1]
        for horizon in each_horizon(self._horizon):
            if _ticks(self._time)[last] < _in_ticks(horizon, self._time.dtype):
                raise ValueError(
                    f"nobody was followed until the horizon {time_in_words(horizon)}; pass one up "
                    f"to the last time, {time_in_words(as_builtin(self._time[last]))}, or none"
                )

    def _with_rows(self, rows: Array) -> Self:
        """Keep the rows at some positions."""
        part = object.__new__(type(self))
        part._prepare(self._time[rows], self._event[rows], None, self._horizon)
        return part

    def __len__(self) -> int:
        return len(self._time)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Survival):
            return NotImplemented
        every = slice(None)
        return self._agrees_with(other, every, every) and np.array_equal(
            np.array(self._horizon, object), np.array(other._horizon, object)
        )

    def __hash__(self) -> int:
        return hash((len(self), self._reaches))

    def _agrees_with(self, other: "Survival", rows: Array | slice, others: Array | slice) -> bool:
        """Whether some rows have the times and the events of some rows of another."""
        status, other_status = self._timeline.status_of_row, other._timeline.status_of_row
        return (
            (self._time.dtype.kind == "m") == (other._time.dtype.kind == "m")
            and np.array_equal(status[rows], other_status[others])
            and np.array_equal(self._time[rows], other._time[others])
        )

    def __repr__(self) -> str:
        censored, events, competing = np.bincount(self._timeline.status_of_row, minlength=3)
        words = f"{len(self):,} subject{'s' * (len(self) > 1)}: "
        words += f"{events:,} event{'s' * int(events != 1)}"
        words += f", {competing:,} competing" * int(competing > 0) + f", {censored:,} censored"
        if are_several(self._horizon):
            words += f"; horizons {', '.join(map(time_in_words, self._horizon))}"
        elif self._horizon is not None:
            words += f"; horizon {time_in_words(self._horizon)}"
        return f"Survival({words})"

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError("a Survival cannot be changed; for another horizon call its at()")

    def __delattr__(self, name: str) -> NoReturn:
        raise AttributeError("a Survival cannot be changed")

    def __array__(self, dtype: object = None, copy: object = None) -> NoReturn:
        raise TypeError(NOT_TAKEN)

    def _state(self) -> dict[str, Any]:
        return {
            "time": self._time,
            "event": self._event,
            "index": self._row_index,
            "horizon": self._horizon,
        }

    @classmethod
    def _from_state(cls, state: dict[str, Any]) -> Self:
        outcome = object.__new__(cls)
        time, event = np.array(state["time"]), np.array(state["event"])
        outcome._prepare(time, event, state["index"], state["horizon"])
        return outcome


def time_in_words(time: Any) -> str:
    """Write a time or a duration briefly."""
    if isinstance(time, datetime.timedelta):
        return str(time).removesuffix(", 0:00:00").removesuffix(" 00:00:00")
    return f"{time:.10g}" if isinstance(time, float) else str(time)


def _ticks(time: Array) -> Array:
    return time.view(np.int64) if time.dtype.kind == "m" else time


def _vector(value: Data, name: str) -> Values:
    values = read_values(value, name)
    if values.data.shape[1:] == (1,):
        values = only_column(values)
    if values.data.ndim > 1:
        raise ValueError(f"{name} has shape {values.data.shape}; pass one value per subject")
    if not len(values.data):
        raise ValueError(f"{name} is empty; pass one value per subject")
    within_limit(len(values.data), name)
    if values.mask is not None and values.mask.any():
        raise _missing(name, values.mask)
    return values


def _numbers(values: Values, name: str, wanted: str) -> Array:
    if values.levels is not None or values.data.dtype.kind in "USMm":
        kind = "text or categories" if values.levels is not None else f"dtype {values.data.dtype}"
        raise TypeError(f"{name} has {kind}; pass {wanted}")
    try:
        data, mask, levels, *_ = as_scores(values, name)
    except TypeError:
        raise TypeError(f"{name} holds values that are no real numbers; pass {wanted}") from None
    if mask is not None:
        raise _missing(name, mask)
    return data if levels is None else np.asarray(levels, np.float64)[data]


def _read_times(time: Data) -> Array:
    values = _vector(time, "time")
    data = values.data
    if data.dtype == object and any(isinstance(one, DURATIONS) for one in data):
        if (absent := if_any(np.fromiter(map(is_missing, data), bool))) is not None:
            raise _missing("time", absent)
        if all(isinstance(one, DURATIONS) for one in data):
            data = np.array(list(map(as_duration, data)))
    if data.dtype.kind == "m":
        if (absent := if_any(np.isnat(data))) is not None:
            raise _missing("time", absent)
        return data.astype(data.dtype.newbyteorder("="), copy=False)
    return _numbers(values, "time", "numbers or durations, such as the end less the start")


def _read_events(event: Data) -> Array:
    return _numbers(_vector(event, "event"), "event", EVENT_CODES)


def _missing(name: str, absent: Array) -> ValueError:
    count = np.count_nonzero(absent)
    return ValueError(
        f"{name} has {count:,} missing value{'s' * int(count > 1)}, the first in row "
        f"{absent.argmax()}; leave those subjects out"
    )


def _event_error(event: Array) -> ValueError:
    if (absent := if_any(event != event)) is not None:
        return _missing("event", absent)
    bad = event[(event < 0) | np.isinf(event) | (event != np.floor(event))]
    return ValueError(
        f"event holds {bad[0]}; pass {EVENT_CODES}. Times come first, and events second"
    )


def _refuse_other_codings(time: Array, event: Array, timeline: _core.Timeline) -> None:
    """Refuse valid codes that most likely mean something else."""
    if timeline.times <= 3 and event.max() > 2 >= _ticks(time).max() and len(np.unique(event)) > 4:
        raise ValueError(
            f"time goes up to {time.max()} and event up to {event.max()}; times come first, and "
            "events second. If they already do, code all competing events as 2"
        )
    statuses = timeline.status_of_row.tobytes()
    if CENSORED not in statuses and EVENT in statuses and event.max() == 2:
        raise ValueError(
            "event holds only 1 and 2. If 1 is censored and 2 the event, as in R, pass event == 2. "
            "If nobody is censored and 2 is a competing event, code that as 3"
        )


def as_duration(value: Any) -> np.timedelta64:
    """Convert a duration of Python, numpy or pandas, whose nanoseconds numpy would drop."""
    return np.timedelta64(value.to_timedelta64() if hasattr(value, "to_timedelta64") else value)


def _read_horizon(horizon: Any) -> Any:
    """Return one horizon, or a tuple of them."""
    if isinstance(horizon, np.ndarray) and not horizon.ndim:
        horizon = horizon[()]
    if isinstance(horizon, str | bytes | dict) or not hasattr(horizon, "__len__"):
        return _one_horizon(horizon)
    if not len(horizon):
        raise ValueError("horizon is empty; pass a time, several, or None")
    return tuple(map(_one_horizon, horizon))


def _one_horizon(value: Any) -> Any:
    if type(value) is float or type(value) is int:
        positive = 0 < value < math.inf
    elif isinstance(value, DURATIONS):
        positive = bool(as_duration(value).astype(np.int64) > 0)
    elif isinstance(value, Real) and not isinstance(value, bool):
        value = as_builtin(value)
        positive = 0 < value < math.inf
    else:
        raise TypeError(f"horizon holds {value!r}; pass a time, or a list of times")
    if not positive:
        raise ValueError(f"horizon holds {value!r}; pass a finite time above 0")
    return value


def _limits(horizons: tuple[Any, ...], dtype: np.dtype[Any]) -> Array:
    """Return the horizons as an array of ticks."""
    if dtype == np.float64 and set(map(type, horizons)) == {float}:
        return np.array(horizons)
    ticks = [_in_ticks(one, dtype) for one in horizons]
    return np.array(ticks, np.int64 if dtype.kind == "m" else dtype)


def _in_ticks(horizon: Any, dtype: np.dtype[Any]) -> Any:
    """Return the horizon in the times' type. Floats round it, as they do thresholds."""
    if isinstance(horizon, DURATIONS) != (dtype.kind == "m"):
        held = "durations" if dtype.kind == "m" else "plain numbers"
        raise TypeError(f"horizon holds {horizon!r}, but time holds {held}; pass {held} for both")
    if dtype.kind == "f":
        return min(horizon, float(np.finfo(dtype).max))
    if dtype.kind == "m":
        duration = as_duration(horizon)
        horizon = int(duration.astype(np.int64)) * _seconds(duration.dtype) / _seconds(dtype)
    most = 1 if dtype.kind == "b" else (1 << 8 * dtype.itemsize - (dtype.kind != "u")) - 1
    return min(math.floor(horizon), most)


def _seconds(dtype: np.dtype[Any]) -> Fraction:
    """Return the length of a duration's tick."""
    unit, count = np.datetime_data(dtype)
    if unit in ("Y", "M", "generic"):
        raise TypeError(
            f"a duration of type {dtype} has no fixed length; pass days, or plain numbers"
        )
    tick, second = np.timedelta64(1, unit), np.timedelta64(1, "s")  # type: ignore[call-overload]
    return count * (Fraction(int(tick // second)) or Fraction(1, int(second // tick)))
