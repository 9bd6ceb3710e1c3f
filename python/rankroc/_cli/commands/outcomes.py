"""The outcomes of a data set with two classes, or with follow-up."""

import numpy as np

import rankroc
from rankroc._cli.reading.dataset import Dataset
from rankroc._cli.reading.follow_up import COMPETING, EVENT
from rankroc._inputs.survival import time_in_words
from rankroc._types import Array, Data

Outcomes = np.ma.MaskedArray[tuple[int, ...], np.dtype[np.bool_]]
Rows = Array | slice
EVERY_ROW = slice(None)


def outcomes(data: Dataset) -> Outcomes:
    """Return whether each row is positive, or has the event at any time. The missing are masked."""
    codes = data.labels.codes
    missing = codes < 0 if data.times is None else (codes < 0) | np.isnan(data.times)
    return np.ma.MaskedArray(codes == EVENT, missing)


def horizons_of(data: Dataset) -> list[float]:
    """Return the horizons in order. There may be none."""
    return data.horizon if isinstance(data.horizon, list) else [data.horizon] * bool(data.horizon)


def truth(data: Dataset, y: Outcomes, rows: Rows = EVERY_ROW) -> Data:
    """Return the library's `y_true` for some rows. Their scores must come from `known`."""
    if data.times is None:
        return y[rows]
    times, codes = np.nan_to_num(data.times[rows]), data.labels.codes[rows].clip(0)
    codes[codes == COMPETING] = 3  # A Survival refuses 1 and 2 alone, which may be R's coding.
    return rankroc.Survival(times, codes, horizon=data.horizon)


def known(data: Dataset, y: Outcomes) -> dict[str, Array]:
    """Return the scores. A `Survival` has no mask, so they take over that of its incomplete rows.

    Such rows are not dropped, since a survey's units count in the variance even without them.
    """
    if data.times is None or not y.mask.any():
        return data.scores
    return {name: np.ma.MaskedArray(values, y.mask) for name, values in data.scores.items()}


def require_both_classes(y: Outcomes, weights: Array | None, subject: str, remedy: str) -> None:
    """Refuse rows that lack a class."""
    complete = ~np.ma.getmaskarray(y)
    used = complete if weights is None else complete & (weights > 0)
    for name, members in (("positives", y.data), ("negatives", ~y.data)):
        if not (members & used).any():
            weighed = " with a weight above 0" * bool((members & complete).any())
            raise ValueError(f"{subject} no {name}{weighed}; {remedy}")


def require_follow_up(data: Dataset, y: Outcomes, rows: Rows, where: str) -> None:
    """Refuse rows with no event by each horizon, or with nobody followed beyond it."""
    assert data.times is not None
    used = data.counted(~np.ma.getmaskarray(y))[rows]
    times, events = data.times[rows][used], y.data[rows][used]
    if not events.any():
        raise ValueError(f"nobody has the event {where}; check --event and --positive")
    _check_horizons(data, times, events, where)
    if data.folds is not None:
        folds = data.folds[rows][used]
        for fold in (folds == code for code in np.unique(folds[events])):
            place = f"in one of the folds of {data.columns['folds']!r}, {where}"
            _check_horizons(data, times[fold], events[fold], place)


def _check_horizons(data: Dataset, times: Array, events: Array, where: str) -> None:
    first, last = (float(str(time)) for time in (times[events].min(), times.max()))
    for horizon in horizons_of(data):
        if not first <= horizon < last:
            problem = "nobody has the event by" if horizon < first else "nobody is followed beyond"
            raise ValueError(
                f"{problem} --horizon {time_in_words(horizon)} {where}: the first event is at "
                f"{time_in_words(first)} and the last time is {time_in_words(last)}; give a time "
                f"between them, in the units of {data.columns['time']!r}"
            )
