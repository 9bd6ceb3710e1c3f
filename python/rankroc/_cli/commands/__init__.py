"""The commands, each from its options to its findings."""

from argparse import Namespace
from collections.abc import Callable

from rankroc._cli.commands import calibrate, compare, rank, wu_lee
from rankroc._cli.output.findings import Findings

COMMANDS: dict[str, Callable[[Namespace], Findings]] = {
    "compare": compare.compare,
    "calibrate": calibrate.calibrate,
    "rank": rank.rank,
    "wu-lee": wu_lee.wu_lee,
}
