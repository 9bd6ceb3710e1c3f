"""The scales on which amounts, such as a gene's expression, may be given."""

import math

from rankroc._types import Floats

# The natural logarithm of the base, and whether one was added to each amount first.
LOGARITHMS: dict[str, tuple[float, bool] | None] = {
    "linear": None,
    "log1p": (1.0, True),
    "log2p1": (math.log(2), True),
    "log10p1": (math.log(10), True),
    "log": (1.0, False),
    "log2": (math.log(2), False),
    "log10": (math.log(10), False),
}
LARGEST_LOGARITHM = 40  # Of an amount of 2e17.


def refuse_wrong_scale(scale: str, ranges: Floats) -> None:
    """Refuse values that cannot be on a scale, given each feature's least and greatest."""
    logarithm, low, highs = LOGARITHMS[scale], ranges[:, 0].min(), ranges[:, 1]
    if low < 0 and (logarithm is None or logarithm[1]):
        raise ValueError(
            f"scale is {scale!r}, but X holds {low:.4g}, and no amount is negative; centred values "
            "have no fold change, so pass the values from before that step, or leave scale out"
        )
    if logarithm is not None and highs.max() * logarithm[0] > LARGEST_LOGARITHM:
        raise ValueError(
            f"scale is {scale!r}, but X holds {highs.max():.4g}, which is too large for a "
            "logarithm; pass scale='linear' for counts"
        )


def refuse_counts_as_logarithms(scale: str, ranges: Floats) -> None:
    """Refuse small counts too, once all the features have been seen."""
    highs = ranges[:, 1]
    if scale == "log1p" and highs.any() and not (highs % 1).any():
        raise ValueError(
            "scale is 'log1p', but the largest value of every feature is a whole number; "
            "pass scale='linear' for counts"
        )
