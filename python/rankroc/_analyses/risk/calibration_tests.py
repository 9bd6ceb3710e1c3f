"""The tests that predicted probabilities are right."""

from rankroc._inference.distributions import pvalue
from rankroc._kernel.calls import CalibrationFields
from rankroc._results.risks import CalibrationTest
from rankroc._scalars import INF, NAN, absolute, clip, greater, lesser, special, sqrt, where
from rankroc._statistics.calibration import CalibrationMoments, DesignEffects
from rankroc._types import Flags, Numbers

HUGE_RATIO = 1e50  # Its fourth power is still a float.


def calibration_tests(
    fit: CalibrationFields,
    moments: CalibrationMoments,
    method: str,
    refuted: Flags,
    horizon: object,
) -> dict[str, CalibrationTest]:
    """Return the tests by the names of their fields.

    A risk of 0 or 1 that was wrong has likelihood 0 under each null hypothesis, and has `refuted`
    them all.
    """
    df, effects = moments.fit_df, moments.effects
    if method == "wald":
        slope = (fit.slope - 1) ** 2 / _positive(moments.slope)
        shift = fit.shift**2 / _positive(moments.shift)
        joint = moments.joint_wald
    else:
        slope = clip(fit.shifted_deviance - fit.fitted_deviance, 0.0, INF)
        shift = clip(fit.given_deviance - fit.shifted_deviance, 0.0, INF)
        joint = clip(fit.given_deviance - fit.fitted_deviance, 0.0, INF)
        if effects is not None:
            method = "rao-scott"
            slope = slope / greater(_positive(effects.slope), moments.least_effect)
            shift = shift * fit.shift_variance / _positive(moments.shift)
            joint = joint / _positive((effects.level + effects.slope) / 2)
    if refuted is not False:
        slope, shift, joint = (where(refuted, INF, value) for value in (slope, shift, joint))
    if effects is None:
        joint_pvalue = special("chdtrc", 2.0, joint)
    else:
        joint_pvalue = _joint_pvalue(joint, effects, df, method)
    z = fit.brier_excess / sqrt(_positive(fit.excess_variance * moments.spiegelhalter_effect))
    z = where(refuted & (fit.excess_variance == 0), INF, z)

    def test(
        value: Numbers,
        count: float,
        p: Numbers,
        words: str,
        name: str = method,
        design_df: Numbers = df,
    ) -> CalibrationTest:
        if effects is not None:  # Even where the design gives no degrees of freedom.
            p = where(value == INF, 0.0, p)
        return CalibrationTest._of(
            {
                "statistic": value,
                "df": count,
                "pvalue": p,
                "hypothesis": words,
                "method": name,
                "design_df": None if effects is None else design_df,
                "horizon": horizon,
            }
        )

    slope_pvalue = pvalue(sqrt(slope), df, "two-sided")
    shift_pvalue = pvalue(sqrt(shift), df, "two-sided")
    z_pvalue = pvalue(z, moments.df, "two-sided")
    return {
        "slope_test": test(slope, 1, slope_pvalue, "Slope 1"),
        "intercept_test": test(shift, 1, shift_pvalue, "Intercept 0 at slope 1"),
        "joint_test": test(joint, 2, joint_pvalue, "Intercept 0 and slope 1"),
        "spiegelhalter": test(z, INF, z_pvalue, "Risks right", "spiegelhalter", moments.df),
    }


def matched_limits(
    wald: tuple[Numbers, Numbers],
    value: Numbers,
    ideal: float,
    chi_square: Numbers,
    critical: Numbers,
) -> tuple[Numbers, Numbers]:
    """Move a limit that holds the ideal value though its test rejects that, or the reverse.

    The variance is taken as linear in the distance from the estimate: Wald's there, and at the
    ideal value that which the test implies. The limit is then close to the profile likelihood's.
    """
    low, high = wald
    contradicts = ((low > ideal) | (high < ideal)) != (chi_square > critical * critical)
    if contradicts is False:
        return wald
    contradicts = contradicts & (chi_square > 0) & (chi_square < INF) & (low == low)
    # In units of the gap, a limit's distance d solves d^2 = margin^2 + slope * d. Nearly separated
    # classes give margins and slopes whose squares would overflow, or cancel in the usual root.
    gap = _positive(absolute(value - ideal))
    square = lesser((high - value) / gap, HUGE_RATIO) ** 2
    slope = lesser(critical * critical / _positive(chi_square), HUGE_RATIO) - square
    larger = _positive(absolute(slope) / 2 + sqrt(slope**2 / 4 + square))
    distance = gap * where(slope < 0, square / larger, larger)
    return (
        where(contradicts & (value > ideal), value - distance, low),
        where(contradicts & (value < ideal), value + distance, high),
    )


def _positive(variance: Numbers) -> Numbers:
    return where(variance > 0, variance, NAN)


def _joint_pvalue(statistic: Numbers, effects: DesignEffects, df: Numbers, method: str) -> Numbers:
    """Refer a chi-square on two degrees of freedom to F.

    Wald's is scaled as Hotelling's T^2 is. Rao and Scott's has Satterthwaite's degrees of freedom
    in the numerator, which are fewer than 2 where the two design effects differ.
    """
    if method == "wald":
        rest = greater(df - 1, 1e-9)
        return _f_tail(statistic / 2 / (1 + 1 / rest), 2.0, rest)
    level, slope, both = effects
    squares = _positive(level * level + slope * slope + 2 * both * both)
    return _f_tail(statistic / 2, (level + slope) * (level + slope) / squares, df)


def _f_tail(value: Numbers, numerator_df: Numbers, df: Numbers) -> Numbers:
    by_chi_square = special("chdtrc", numerator_df, numerator_df * value)
    return where(df == INF, by_chi_square, special("fdtrc", numerator_df, df, value))
