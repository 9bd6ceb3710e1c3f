"""The command's arguments. This module imports nothing slow, so that --help is quick."""

import argparse
import math
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

from rankroc import __version__

EXAMPLE = "example: rankroc compare scores.csv --label outcome --positive yes --report report.html"
DELIMITERS = {"comma": ",", "semicolon": ";", "tab": "\t", "pipe": "|", "space": " "}


class UsageError(Exception):
    """The arguments are wrong."""


class Parser(argparse.ArgumentParser):
    """Reports an error in one line, and takes no abbreviations."""

    def __init__(self, **options: Any) -> None:
        super().__init__(allow_abbrev=False, **options)
        # Otherwise argparse may take a value such as -1e-3 for an option.
        self._negative_number_matcher = re.compile(r"-\.?\d")

    def error(self, message: str) -> NoReturn:
        """Raise instead of printing the usage."""
        raise UsageError(f"{message}; see {self.prog} --help")


def _share(word: str) -> float:
    try:
        if 0 < float(word) < 1:
            return float(word)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"{word!r} is not a number between 0 and 1, such as 0.05")


def _whole(least: int) -> Callable[[str], int]:
    def convert(word: str) -> int:
        if not word.isdecimal() or int(word) < least:
            raise argparse.ArgumentTypeError(f"{word!r} is not a whole number of {least} or more")
        return int(word)

    return convert


def _time(word: str) -> float:
    for convert in (int, float):
        with suppress(ValueError):
            if 0 < convert(word) < math.inf:
                return convert(word)
    raise argparse.ArgumentTypeError(f"{word!r} is not a number above 0, in the units of --time")


def _threshold(word: str) -> tuple[str | None, float]:
    name, named, value = word.rpartition("=")
    for convert in (int, float):  # Large integer scores would lose digits as floats.
        with suppress(ValueError):
            if (number := convert(value)) == number:
                return name if named else None, number
    raise argparse.ArgumentTypeError(f"{word!r} is not a number such as 0.5, or COLUMN=0.5")


def _report(word: str) -> Path:
    if Path(word).suffix.lower() not in (".html", ".htm", ".pdf"):
        raise argparse.ArgumentTypeError(f"{word!r} must end in .html or .pdf")
    return Path(word)


def _add_input(parser: Parser, scores: str) -> None:
    kinds = "CSV, TSV, xlsx, Parquet, Feather, Stata, SPSS or SAS; - for standard input"
    parser.add_argument("file", help=kinds)
    add = parser.add_argument_group("input").add_argument
    add("--label", metavar="COLUMN", help="the column of outcomes; or pass --time and --event")
    words = "the positive outcome, unless it is 1 or true; for --event it may be repeated"
    add("--positive", action="append", metavar="VALUE", help=words)
    add("--scores", nargs="+", action="extend", metavar="COLUMN", help=scores)
    add("--id", metavar="COLUMN", help="names the subjects; checked for repeats")
    add("--omit-missing", action="store_true", help="drop missing values instead of stopping")
    for option, words in (
        ("--missing", "more values that mean missing, such as -99"),
        ("--not-missing", "real classes, groups or keys that look missing, such as NA"),
    ):
        add(option, nargs="+", action="extend", default=[], metavar="VALUE", help=words)
    add("--no-header", action="store_true", help="the columns are then named 1, 2, 3 and so on")
    add("--sheet", metavar="NAME", help="of a workbook with several")
    add("--delimiter", choices=DELIMITERS, help="if the one found is wrong")
    add("--decimal", choices=("point", "comma"), help="where numbers such as 1,234 leave it open")
    add("--encoding", default="utf-8", help="of a text file (default: utf-8)")
    add = parser.add_argument_group("follow-up, in place of --label").add_argument
    add("--time", metavar="COLUMN", help="the time to an event, or to when last seen")
    add("--event", metavar="COLUMN", help="how that time ended; see --positive")
    for option, kind, metavar, words in (
        ("--censored", str, "VALUE", "the values of --event that mean no event was seen"),
        ("--competing", str, "VALUE", "those that mean another event, which rules this one out"),
        ("--horizon", _time, "TIME", "the time by which the event counts; compare takes several"),
    ):
        add(option, nargs="+", action="extend", type=kind, metavar=metavar, help=words)
    add = parser.add_argument_group("design").add_argument
    add("--cluster", metavar="COLUMN", help="rows with one value here are not independent")
    add("--strata", metavar="COLUMN", help="a survey's sampling strata")
    add("--weight", metavar="COLUMN", help="each row's weight; needs --weight-type")
    words = "a number of identical subjects, or the inverse of a chance of selection"
    add("--weight-type", choices=("frequency", "sampling"), help=words)


def _add_output(parser: Parser, seed: str | None) -> None:
    add = parser.add_argument_group("output").add_argument
    add("--format", choices=("table", "csv", "json"), default="table", help="(default: table)")
    add("--report", type=_report, metavar="FILE", help="also write an .html or .pdf report")
    if seed:
        add("--seed", type=_whole(0), default=0, help=f"of {seed} (default: 0)")


def _add_adjust(parser: Parser, default: str) -> None:
    parser.add_argument(
        "--adjust",
        choices=("holm", "bonferroni", "bh", "by", "none"),
        default=default,
        help=f"the correction for many tests (default: {default})",
    )


def _add_alpha(parser: Parser) -> None:
    words = "the significance level; intervals cover 1 - alpha (default: 0.05)"
    parser.add_argument("--alpha", type=_share, default=0.05, help=words)


def _add_compare(parser: Parser) -> None:
    _add_input(parser, "the classifiers (default: every other numeric column)")
    add = parser.add_argument
    words = "classifiers whose low scores point to the positives"
    add("--lower", nargs="+", action="extend", metavar="COLUMN", help=words)
    add("--folds", metavar="COLUMN", help="for out-of-fold scores, each row's fold")
    add("--by", metavar="COLUMN", help="compare each score across these groups, and within each")
    add(
        "--method",
        choices=("delong", "logit", "bootstrap", "hanley-mcneil", "venkatraman"),
        help="a published method (default: those that hold their level in small studies)",
    )
    words = "the C-index of follow-up (default: harrell); uno ends at the last --horizon"
    add("--concordance", choices=("harrell", "uno"), help=words)
    _add_alpha(parser)
    _add_adjust(parser, "holm")
    add("--bands", action="store_true", help="draw pointwise bands in the report")
    add = parser.add_argument_group("cut-offs").add_argument
    words = "a cut-off fixed in advance: one for all scores, or COLUMN=VALUE for each"
    add("--threshold", nargs="+", action="extend", type=_threshold, metavar="VALUE", help=words)
    words = "chooses the other cut-offs from the data (default: youden)"
    add("--criterion", choices=("youden", "topleft", "accuracy", "f1"), help=words)
    words = "for predictive values and accuracy (default: the sample's)"
    add("--prevalence", type=_share, metavar="SHARE", help=words)
    _add_output(
        parser, "a resampling --method, and of cut-offs and --bands under a design or --time"
    )


def _add_calibrate(parser: Parser) -> None:
    _add_input(parser, "the predictions (default: every other column of probabilities)")
    add, tests = parser.add_argument, ("likelihood-ratio", "wald")
    add("--test", choices=tests, default=tests[0], help=f"(default: {tests[0]})")
    add("--bins", type=_whole(1), default=10, help="of the calibration curve (default: 10)")
    words = "threshold probabilities for net benefit (default: 0.05 0.1 0.2 0.3 0.4 0.5)"
    add("--thresholds", nargs="+", action="extend", type=_share, metavar="RISK", help=words)
    _add_alpha(parser)
    _add_adjust(parser, "holm")
    _add_output(parser, None)


def _add_rank(parser: Parser) -> None:
    _add_input(parser, "the features (default: every other numeric column)")
    add, sides = parser.add_argument, ("two-sided", "greater", "less")
    add("--statistic", choices=("auc", "partial-auc", "sensitivity"), default="auc")
    add("--specificity", type=_share, help="for partial-auc and sensitivity (default: 0.9)")
    add("--alternative", choices=sides, default=sides[0], help=f"(default: {sides[0]})")
    _add_adjust(parser, "bh")
    add("--top-k", type=_whole(1), metavar="K", help="add the probability of being in the top K")
    add("--resamples", type=_whole(2), metavar="N", help="for --top-k (default: 2000)")
    add(
        "--show", type=_whole(1), metavar="N", help="best features (default: 20 in a table, or all)"
    )
    _add_output(parser, "--top-k")


def _add_wu_lee(parser: Parser) -> None:
    add = parser.add_argument
    add("--scheme", type=int, choices=(1, 2, 3), default=1, help="(default: 1)")
    add("--replicates", type=_whole(2), default=10_000, metavar="N", help="(default: 10000)")
    _add_output(parser, "the simulation")


def _outcome_problem(options: argparse.Namespace) -> str | None:
    """Say what is wrong with the options that name the outcome."""
    of_follow_up = ("time", "event", "horizon", "censored", "competing", "concordance")
    given = [name for name in of_follow_up if getattr(options, name, None) is not None]
    if options.label is not None:
        if given:
            return f"--{given[0]} does not go with --label; for follow-up pass --time and --event"
        return None
    if options.time is None or options.event is None:
        return "the outcome is required: pass --label, or both --time and --event"
    if options.command != "compare" and len(set(options.horizon or [])) != 1:
        reason = {"calibrate": "the time by which the risks predict the event"}.get(
            options.command, "the time by which the event counts"
        )
        return f"{options.command} needs one --horizon, {reason}"
    return None


def parse(words: Sequence[str]) -> argparse.Namespace:
    """Read the arguments of any command."""
    options = _make_parser().parse_args(words)
    if "label" in options and (problem := _outcome_problem(options)):
        raise UsageError(f"{problem}; see rankroc {options.command} --help")
    return options


def _make_parser() -> Parser:
    parser = Parser(prog="rankroc", description="Fast, exact ROC analysis.", epilog=EXAMPLE)
    parser.add_argument("--version", action="version", version=f"rankroc {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, words, add_options in (
        ("compare", "compare the AUCs or C-indexes of classifiers", _add_compare),
        ("calibrate", "check predicted probabilities against outcomes", _add_calibrate),
        ("rank", "rank features, such as genes, by their ROC curves", _add_rank),
        ("wu-lee", "run Wu and Lee's simulation study", _add_wu_lee),
    ):
        add_options(commands.add_parser(name, help=words, description=words))
    return parser
