"""Writes a report so that neither the input nor an earlier report can be lost."""

import os
import secrets
import shutil
import stat
from contextlib import suppress
from pathlib import Path


def check(report: Path | None, source: str | None) -> None:
    """Refuse, before any work, an output that is the input or that has no place."""
    if report is not None and (report.is_dir() or not report.resolve().parent.is_dir()):
        problem = "is a folder" if report.is_dir() else "is in a folder that does not exist"
        raise ValueError(f"the report {report} {problem}")
    given = None if source is None else _identity(0 if source == "-" else source)
    if given is not None and report is not None and given == _identity(report):
        raise ValueError(f"the report {report} is the input file; choose another name")
    if given is not None and given == _identity(1):
        raise ValueError("standard output is the input file; send it elsewhere")


def _identity(file: int | str | Path) -> tuple[int, int] | None:
    with suppress(OSError):
        status = os.stat(file)
        if stat.S_ISREG(status.st_mode):
            return status.st_dev, status.st_ino
    return None


def write(report: Path, content: bytes) -> None:
    """Replace the report in one step, keeping its permissions and any link to it."""
    target = report.resolve()
    draft = target.with_name(f".rankroc-{secrets.token_hex(8)}")
    try:
        with draft.open("xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(report)) from None
    finally:
        draft.unlink(missing_ok=True)
