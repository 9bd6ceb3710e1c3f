"""Censored outcomes by their definitions, over all pairs, with numerical derivatives.

Every estimate is a function of the rows' weights `w`, which may be complex. The censoring survival
G comes from `w` too, unless `fixed` gives other weights for it.
"""

import numpy as np

STEP = 1e-30


def uncensored_before(time, event, w):
    """G just before each row's time. In a tie, events leave first."""
    chance = np.ones(len(time), np.result_type(w, float))
    for u in np.unique(time):
        later, lost = w[time > u].sum(), w[(time == u) & (event == 0)].sum()
        if later.real > 0:
            chance[time > u] *= later / (later + lost)
    return chance


def inverse_weights(time, event, horizon, w, fixed=None):
    """W / G(T-) for an event of any cause by the horizon, w / G(h) beyond it, and otherwise 0."""
    before = uncensored_before(time, event, w if fixed is None else fixed)
    beyond = time > horizon
    at_horizon = before[beyond][time[beyond].argmin()]
    return w * np.where(beyond, 1 / at_horizon, (event > 0) / before)


def cases(time, event, horizon):
    return (time <= horizon) & (event == 1)


def auc(time, event, horizon, x, w, fixed=None):
    inverse, case = inverse_weights(time, event, horizon, w, fixed), cases(time, event, horizon)
    return share(_by_order(x, np.outer(inverse * case, inverse * ~case)))


def brier(time, event, horizon, risk, w, fixed=None):
    inverse = inverse_weights(time, event, horizon, w, fixed)
    return inverse @ (cases(time, event, horizon) - risk) ** 2 / w.sum()


def pair_sums(time, event, x, w, method="harrell", horizon=None, groups=None, fixed=None):
    """The weight of the concordant, discordant and tied pairs. Row i has the event."""
    fixed = w if fixed is None else fixed
    if groups is not None:
        return sum(
            pair_sums(time[k], event[k], x[k], w[k], method, horizon, None, fixed[k])
            for k in (groups == key for key in np.unique(groups))
        )
    i = np.s_[:, None]
    pairs = (time > time[i]) | ((time == time[i]) & (event == 0))
    if method == "uno":
        g = uncensored_before(time, event, fixed)
        pairs = pairs / g[i] ** 2 + ((event > 1) & (time <= time[i])) / (g[i] * g)
    return _by_order(x, pairs * (cases(time, event, horizon or np.inf) * w)[i] * w)


def _by_order(x, pairs):
    first = x[:, None]
    return np.array([pairs[order].sum() for order in (first > x, first < x, first == x)])


def share(sums):
    """Concordant pairs and half of the tied ones, over all."""
    return (sums[0] + sums[2] / 2) / sums.sum()


def influences(estimate, w):
    """Each row's weight times the derivative by it. A complex step is exact to rounding."""
    steps = 1 + STEP * 1j * np.eye(len(w))
    return np.array([estimate(w * step).imag for step in steps]) / STEP


def weights_of(design, n):
    return np.asarray(design.get("sample_weight", np.ones(n)), float)


def standard_error(u, design):
    """From influences, under the keywords of a design. Rows of weight 0 need frequencies."""
    w = weights_of(design, len(u))
    if design.get("weight_type") == "frequency":
        return np.sqrt((u[w > 0] ** 2 / w[w > 0]).sum() * w.sum() / (w.sum() - 1))
    _, first, unit = np.unique(design.get("cluster", np.arange(len(u))), True, True)
    sums, strata = np.bincount(unit, u), design.get("strata", np.zeros(len(u)))[first]
    return np.sqrt(sum(sums[strata == s].var(ddof=1) * (strata == s).sum() for s in set(strata)))
