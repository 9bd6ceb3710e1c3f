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
from rankroc._cli.output.report import DOTS_PER_INCH, Report
from rankroc._results.layout import Part


def make(findings: Findings, notes: list[str], command_line: str, suffix: str) -> bytes:
    """Return the content of a report file."""
    methods: list[Part] = [
        f"{findings.methods} The analysis was made with rankroc {__version__}.",
        f"Command: {command_line.encode(errors='replace').decode()}",
        *(f"{note[0].upper()}{note[1:]}." for note in notes),
    ]
    figures = list(_drawn(findings, "png" if suffix == ".pdf" else "svg"))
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

    # As text, names can be copied and show in any script. The salt makes runs give equal files.
    with matplotlib.style.context(["default", {"svg.fonttype": "none", "svg.hashsalt": "rankroc"}]):
        for number, (caption, axes) in enumerate(findings.figures(), 1):
            image, blank = io.BytesIO(), {"Date": None, "Creator": None} if kind == "svg" else None
            figure = axes.figure
            assert isinstance(figure, Figure)
            figure.savefig(
                image, metadata=blank, format=kind, dpi=DOTS_PER_INCH, bbox_inches="tight"
            )
            pyplot.close(figure)
            yield f"Figure {number}. {caption}", image.getvalue()
