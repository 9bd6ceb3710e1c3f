"""Draws the figures of some findings, and makes a report file of them."""

import io
import warnings
from collections.abc import Iterator

import matplotlib
import matplotlib.style
from matplotlib.figure import Figure

from rankroc import __version__
from rankroc._cli.output.findings import Findings
from rankroc._cli.output.html import as_page
from rankroc._cli.output.report import Report

# As text, names can be copied, and in SVG they show in any script. Journals refuse the Type 3 fonts
# that matplotlib would embed. The salt, and blank dates, make runs give equal files.
STYLE = {"svg.fonttype": "none", "svg.hashsalt": "rankroc", "pdf.fonttype": 42}


def make(findings: Findings, notes: list[str], command_line: str, suffix: str) -> bytes:
    """Return the content of a report file."""
    methods = [
        *f"{findings.methods} The analysis was made with rankroc {__version__}.".split("\n"),
        f"Command: {command_line.encode(errors='replace').decode()}",
        *(f"{note[0].upper()}{note[1:]}." for note in notes),
    ]
    figures = list(_drawn(findings, "pdf" if suffix == ".pdf" else "svg"))
    report = Report(findings.title, findings.parts, figures, methods)
    if suffix != ".pdf":
        return as_page(report).encode()
    from rankroc._cli.output.pdf import as_pdf

    return as_pdf(report)


def lacks_glyphs(caught: list[warnings.WarningMessage]) -> bool:
    """Whether drawing met a character that the font does not have."""
    return any("missing from" in str(warning.message) for warning in caught)


def _drawn(findings: Findings, kind: str) -> Iterator[tuple[str, bytes]]:
    matplotlib.use("agg")
    from matplotlib import pyplot

    with matplotlib.style.context(["default", STYLE]):
        for number, (caption, axes) in enumerate(findings.figures(), 1):
            image, figure = io.BytesIO(), axes.figure
            assert isinstance(figure, Figure)
            blank = {"Date" if kind == "svg" else "CreationDate": None, "Creator": None}
            figure.savefig(image, metadata=blank, format=kind, bbox_inches="tight")
            pyplot.close(figure)
            yield f"Figure {number}. {caption}", image.getvalue()
