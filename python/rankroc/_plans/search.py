"""The search for the least size of a study."""

from collections.abc import Callable


def least(suffices: Callable[[int], bool], guess: int) -> int:
    """Find the least size from 2 that suffices: step from the guess until past it, then bisect."""
    short, enough = 1, None
    while enough is None or enough - short > 1:
        if suffices(guess):
            enough = guess
        else:
            short = guess
        if enough is None:
            guess = short + 1 + short // 8
        else:
            guess = max((short + enough) // 2, enough - 1 - enough // 8)
    return enough
