"""The comparison of two curves."""

from rankroc._analyses.compare import methods
from rankroc._analyses.compare.conclusion import conclude
from rankroc._analyses.compare.hanley_mcneil import CORRELATIONS, by_hanley_mcneil
from rankroc._analyses.curves.roc import Roc
from rankroc._analyses.setting import setting_of
from rankroc._design.cohorts import design_of
from rankroc._inference.bootstrap import DEFAULT_RESAMPLES, plan_for
from rankroc._inputs.options import checked_margin, choice, optional_flag, tail_probability
from rankroc._results.comparisons import Comparison
from rankroc._statistics.definitions import AUC, WHOLE_AUC, Statistic, as_statistic, choose_method
from rankroc._types import Alternative, Seed

METHODS = ("delong", "bootstrap", "venkatraman", "hanley-mcneil")


def compare(
    a: Roc,
    b: Roc,
    *,
    statistic: Statistic = WHOLE_AUC,
    method: str | None = None,
    paired: bool | None = None,
    margin: float | None = None,
    correlation: str | None = None,
    confidence_level: float = 0.95,
    alternative: Alternative = "two-sided",
    n_resamples: int = DEFAULT_RESAMPLES,
    stratified: bool | None = None,
    rng: Seed = None,
    workers: int | None = None,
    progress: bool | None = None,
) -> Comparison:
    """Compare two curves, paired if they are on the same subjects.

    Parameters
    ----------
    a, b
        Curves from `roc`. The difference is the first's statistic minus the second's.
    statistic
        As for `auc_interval`. `AtThreshold` takes a threshold for each curve.
    method
        "delong" is the default for the AUC. "bootstrap", the default for the rest, divides the
        difference by its bootstrap standard error. "venkatraman" is a permutation test of whether
        the curves differ anywhere, even if their areas are equal; it gives no interval.
        "hanley-mcneil" is their test of 1983.
    paired
        None decides from `ids`, pandas indexes and labels, and raises where they leave doubt. The
        result's `pairing` gives the reason.
    margin
        Also test that the first is not worse than the second by this much (non-inferiority), and
        that they differ by less than this either way (equivalence).
    correlation
        For a paired "hanley-mcneil" test, how the scores' correlation is measured: "pearson", the
        default for finite numbers, "kendall", which suits ratings, or "normal-scores".
    confidence_level, alternative
        As in scipy.stats. "greater" means that the first statistic is the larger.
    n_resamples, stratified, rng, workers, progress
        As for `auc_interval`.

    Examples
    --------
    >>> import rankroc
    >>> y = [0, 0, 0, 0, 1, 1, 1, 1]
    >>> a = rankroc.roc(y, [1, 2, 3, 6, 4, 5, 7, 8])
    >>> b = rankroc.roc(y, [5, 1, 7, 3, 2, 8, 4, 6])
    >>> rankroc.compare(a, b).pairing
    'paired by position, inferred from identical label sequences'
    """
    require_curves(a, b)
    statistic = as_statistic(statistic)
    by_default = method is None
    method = choose_method(
        method, METHODS, METHODS if isinstance(statistic, AUC) else ("bootstrap",), statistic
    )
    tail = tail_probability(confidence_level, alternative)
    margin = checked_margin(margin, statistic.bounds[1] - statistic.bounds[0])
    if method == "venkatraman" and (margin is not None or alternative != "two-sided"):
        raise ValueError(
            "method='venkatraman' tests only whether the curves differ anywhere; "
            "for a margin or a one-sided test pass method='delong'"
        )
    plan = plan_for(
        statistic.depends_on_prevalence, method, n_resamples, stratified, rng, by_default
    )
    if correlation is not None and method != "hanley-mcneil":
        raise ValueError(f"correlation has no effect with method={method!r}; leave it out")
    subjects = [a._subjects, b._subjects]
    samples = [a._sample_for(statistic, 0, 2), b._sample_for(statistic, 1, 2)]
    # Draws must not depend on which curve came first, so that swapping changes only the sign.
    step = -1 if plan is not None and _rank_among_curves(b) < _rank_among_curves(a) else 1
    cohorts, reason, paired = design_of(
        subjects[::step], samples[::step], optional_flag(paired, "paired")
    )
    if method == "hanley-mcneil":
        kind = correlation and choice(correlation, "correlation", CORRELATIONS)
        found = by_hanley_mcneil(cohorts, [a._values(), b._values()], kind, workers, progress)
    elif plan is None:
        found = methods.by_delong(cohorts, workers, progress)
    elif method == "bootstrap":
        found = methods.by_bootstrap(cohorts, statistic, plan, workers, progress)
    else:
        found = methods.by_permutation(cohorts, plan, workers, progress)
    return conclude(
        found if step == 1 else found.reversed(),
        statistic, paired, reason, method, confidence_level, alternative, tail, margin,
        None if plan is None else plan.n_resamples, setting_of((a.direction, b.direction), cohorts),
    )  # fmt: skip


def require_curves(a: object, b: object) -> None:
    """Refuse anything but two curves."""
    for name, curve in (("a", a), ("b", b)):
        if not isinstance(curve, Roc):
            raise TypeError(
                f"{name} is of type {type(curve).__name__}; pass a curve from rankroc.roc, "
                "or call delong_test on arrays"
            )


def _rank_among_curves(curve: Roc) -> tuple[float, int, bytes]:
    return curve.auc, curve.n_positives, curve._subjects.groups[:256].tobytes()
