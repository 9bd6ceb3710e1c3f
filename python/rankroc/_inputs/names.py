"""Matches names that are written differently, such as the class "cat" and the column "p_cat"."""

import re
from collections.abc import Hashable, Sequence
from decimal import Decimal

Words = tuple[str | Decimal, ...]
# A number, with its sign unless that is a hyphen; a run of letters; or a symbol such as "+".
_WORD = re.compile(r"((?:(?<![^\W_])-)?\d+(?:\.\d+)?)|([^\W\d_]+|[^\w\s.-])")
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")


def _words(name: Hashable) -> Words:
    spaced = _CAMEL_HUMP.sub(" ", str(name)).casefold()
    return tuple(Decimal(number) if number else word for number, word in _WORD.findall(spaced))


def stems(names: Sequence[Hashable]) -> list[Words]:
    """Split names into words, and drop those with which all of them start or end."""
    split = list(map(_words, names))
    for _ in ("start", "end"):
        while min(map(len, split)) > 1 and len({words[0] for words in split}) == 1:
            split = [words[1:] for words in split]
        split = [words[::-1] for words in split]
    return split


def positions_in(names: Sequence[Hashable], wanted: Sequence[Hashable]) -> list[int] | None:
    """Return each name's position in `wanted`, if the two list the same things."""
    if len(names) != len(wanted):
        return None
    for spell in (list, lambda some: list(map(str, some)), stems):
        positions = {key: k for k, key in enumerate(spell(wanted))}
        keys = spell(names)
        if len(positions) == len(wanted) and set(keys) == set(positions):
            return [positions[key] for key in keys]
    return None


def are_in_other_places(first: Sequence[Hashable], second: Sequence[Hashable]) -> bool:
    """Whether two lists name one thing in different positions."""
    if list(first) == list(second):
        return False
    for keys, other_keys in ((first, second), (stems(first), stems(second))):
        positions = {key: k for k, key in enumerate(keys)}
        if any(positions.get(key, k) != k for k, key in enumerate(other_keys)):
            return not _count_up(first, second)
    return False


def numbers_in(names: Sequence[Hashable]) -> list[Decimal] | None:
    """Return the numbers of names that differ only in a number, such as "V1" and "V2"."""
    numbers = [w[0] for w in stems(names) if len(w) == 1 and isinstance(w[0], Decimal)]
    return numbers if len(numbers) == len(names) else None


def _count_up(first: Sequence[Hashable], second: Sequence[Hashable]) -> bool:
    """Whether both lists only number their items in order, such as from 0 and from 1."""
    numbered = numbers_in(first), numbers_in(second)
    return not set(first) & set(second) and all(n and n == sorted(n) for n in numbered)
