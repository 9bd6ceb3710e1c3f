"""What a planned study is to detect, from expected AUCs or from pilot curves."""

import math
from typing import Any, NamedTuple

from rankroc._analyses.binormal import win_covariance
from rankroc._analyses.covariance import delong_of, profile
from rankroc._analyses.curve import Roc
from rankroc._analyses.hanley_mcneil import checked_correlation
from rankroc._analyses.numeric import special
from rankroc._inputs.design import design_of, is_exchangeable
from rankroc._inputs.options import choice, optional_flag, proportion
from rankroc._inputs.weights import for_inference

# What one positive and one negative add to a variance: divide by the class sizes, and sum.
Parts = tuple[float, float]


class Effect(NamedTuple):
    """A difference to detect, with its variance where it is real and as the test takes it."""

    size: float
    variance: Parts
    tested_variance: Parts

    def deviations(self, m: float, n: float) -> list[float]:
        """Return the two standard errors at these class sizes."""
        return [
            math.sqrt(parts[0] / m + parts[1] / n)
            for parts in (self.variance, self.tested_variance)
        ]


def effect_of(a: Any, b: Any, null: Any, correlation: Any, paired: Any, method: Any) -> Effect:
    """Check the description of one curve or two."""
    paired = optional_flag(paired, "paired")
    unused = (
        {"correlation": correlation, "paired": paired}
        if b is None
        else {"null": null, "method": method}
    )
    if isinstance(a, Roc):
        unused["correlation"] = correlation
    for name, value in unused.items():
        if value is not None:
            raise ValueError(
                f"{name} has no effect on {'one curve' if b is None else 'these curves'}; "
                "leave it out"
            )
    if b is None:
        effect = _one_curve(a, 0.5 if null is None else proportion(null, "null"), method)
    elif isinstance(a, Roc) != isinstance(b, Roc):
        raise TypeError("pass two AUCs or two pilot curves, not one of each")
    else:
        effect = (
            _two_pilots(a, b, paired)
            if isinstance(a, Roc)
            else _two_aucs(a, b, correlation, paired)
        )
    if not sum(effect.variance) > 1e-20:
        raise ValueError(
            "the estimated variance is 0 or undefined; pass expected AUCs, or a larger pilot"
        )
    return effect


def _one_curve(given: Any, null: float, method: Any) -> Effect:
    if isinstance(given, Roc):
        _require_plain([given], None)
        found = delong_of(given._sample, None, False)
        auc, m, n = found.auc, found.n_positives, found.n_negatives
        variance = found.positive_variance * m, found.negative_variance * n
        chance = found.null_variance * m * n / (m + n + 1)  # 1/12, less what ties take.
    else:
        auc, chance = proportion(given, "a"), 1 / 12
        variance = (win_covariance(auc, auc, 0.5),) * 2
    if method is not None:
        choice(method, "method", ("obuchowski",))
        if null != 0.5:
            raise ValueError("method='obuchowski' tests against 0.5 only; leave method out")
        # Obuchowski, Lieber and Wians (2004), with their rounded constants.
        square = (1.414 * special("ndtri", auc)) ** 2
        factor = 0.0099 * math.exp(-square / 2)
        return Effect(
            auc - 0.5, (factor * (5 * square + 8), factor * (square + 8)), (0.0792, 0.0792)
        )
    if null == 0.5:
        return Effect(auc - 0.5, variance, (chance, chance))
    if not 0 < auc < 1:
        return Effect(0.0, variance, variance)
    # The test is on the logit scale, where the standard error grows with the estimate and so damps
    # the statistic's own spread.
    logit, step = special("logit", auc), 1e-4
    gap = logit - special("logit", null)
    growth = math.log(_logit_deviation(logit + step) / _logit_deviation(logit - step)) / (2 * step)
    damping = max(0.25, 1 - gap * growth) ** 2
    return Effect(gap * auc * (1 - auc), (variance[0] * damping, variance[1] * damping), variance)


def _logit_deviation(logit: float) -> float:
    auc: float = special("expit", logit)
    return math.sqrt(win_covariance(auc, auc, 0.5)) / (auc * (1 - auc))


def _two_aucs(a: Any, b: Any, correlation: Any, paired: bool | None) -> Effect:
    if (correlation is None) != (paired is False):
        raise ValueError(
            "pass either correlation= for the same subjects, or paired=False for two samples"
        )
    a, b = proportion(a, "a"), proportion(b, "b")
    shared = (
        0 if correlation is None else win_covariance(a, b, checked_correlation(correlation) / 2)
    )
    part = win_covariance(a, a, 0.5) + win_covariance(b, b, 0.5) - 2 * shared
    return Effect(a - b, (part, part), (part, part))


def _require_plain(curves: list[Roc], paired: bool | None) -> list[Any]:
    design = design_of(
        [c._subjects for c in curves], [for_inference(c._sample) for c in curves], paired
    )
    if not is_exchangeable(design.cohorts):
        raise ValueError(
            "a pilot must have no clusters, sampling weights or partial pairing; pass its AUCs"
        )
    return design.cohorts


def _two_pilots(a: Roc, b: Roc, paired: bool | None) -> Effect:
    """Keep each class's variance apart, so that any ratio of class sizes can be planned."""
    aucs: list[float] = []
    parts = [0.0, 0.0]
    for cohort in _require_plain([a, b], paired):
        fields, loadings = profile(cohort.sample, None, False)
        gaps = loadings[0] - loadings[1] if len(loadings) == 2 else loadings[0]
        for k, label in enumerate((1, 0)):
            parts[k] += fields[k, 0] * (gaps[cohort.sample.labels == label] ** 2).sum()
        aucs += fields[3].tolist()
    variance = float(parts[0]), float(parts[1])
    return Effect(aucs[0] - aucs[1], variance, variance)
