"""Runs a command, and turns whatever goes wrong into one line."""

import io
import os
import shlex
import sys
import warnings
from argparse import Namespace
from collections.abc import Sequence

from rankroc._cli.arguments import UsageError, parse
from rankroc._cli.startup import keep_pandas_from_arrow
from rankroc._extras import require


def main(arguments: Sequence[str] | None = None) -> int:
    """Return the exit status: 0, 1 for a failure, 2 for wrong arguments, or 130 after Ctrl-C."""
    words = list(sys.argv[1:] if arguments is None else arguments)
    try:
        options = parse(words)
        require("cli", "the command")
        if arguments is None:  # The process is the command's own.
            keep_pandas_from_arrow()
        _run(options, shlex.join(["rankroc", *words]))
    except BrokenPipeError:
        # The reader closed the pipe early. Python would complain again as it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except KeyboardInterrupt:
        _say("interrupted")
        return 130
    except Exception as error:
        _say(f"error: {_in_words(error)}")
        return 2 if isinstance(error, UsageError) else 1
    return 0


def _run(options: Namespace, command_line: str) -> None:
    from rankroc._cli import commands
    from rankroc._cli.output import destination, formats

    destination.check(options.report, getattr(options, "file", None))
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        findings = commands.COMMANDS[options.command](options)
        notes = [*findings.notes, *dict.fromkeys(f"warning: {w.message}" for w in caught)]
        if options.report is not None:
            from rankroc._cli.output import render

            caught.clear()
            content = render.make(findings, notes, command_line, options.report.suffix.lower())
            destination.write(options.report, content)
            if options.report.suffix.lower() == ".pdf" and render.lacks_glyphs(caught):
                notes.append("warning: the PDF's font lacks some characters; HTML shows them all")
    for note in notes:
        _say(note)
    if isinstance(sys.stdout, io.TextIOWrapper):
        encoding = None if sys.stdout.isatty() else "utf-8"
        sys.stdout.reconfigure(encoding=encoding, errors="backslashreplace")
    sys.stdout.writelines(formats.FORMATS[options.format](findings))
    sys.stdout.flush()


def _in_words(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return "out of memory; use fewer rows or columns"
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return str(error) or type(error).__name__


def _say(message: str) -> None:
    line = "".join(c if c.isprintable() else " " for c in message)
    print(f"rankroc: {line}", file=sys.stderr)
