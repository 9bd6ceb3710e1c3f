"""A report's content, and its form as one HTML file."""

import base64
import io
import warnings
from collections.abc import Iterator
from html import escape
from typing import NamedTuple

import matplotlib
import matplotlib.style

from rankroc import __version__
from rankroc._cli.findings import Findings
from rankroc._results.layout import Part, as_html

STYLE = """
body { font: 15px/1.45 system-ui, sans-serif; color: #111; background: #fff; max-width: 68rem;
       margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere; }
section { overflow-x: auto; }
table { border-collapse: collapse; margin-bottom: 1.5rem; font-size: 0.88em;
        font-variant-numeric: tabular-nums; }
th, td { padding: 0.2em 0.6em; text-align: right; white-space: nowrap; vertical-align: top; }
th { border-bottom: 1px solid; }
.text { text-align: left; }
td.text { white-space: normal; min-width: 6em; }
tbody tr:nth-child(even) { background: #f3f3f3; }
figure { margin: 0 0 2rem; break-inside: avoid; }
figcaption { font-weight: 600; }
img { max-width: 100%; }
"""
POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
DOTS_PER_INCH = 250


class Report(NamedTuple):
    """Each section is a list of lines and tables, and each figure a caption and an image."""

    title: str
    results: list[Part]
    figures: list[tuple[str, bytes]]
    methods: list[Part]


def make(found: Findings, notes: list[str], command_line: str, suffix: str) -> bytes:
    """Return the content of a report file."""
    methods: list[Part] = [
        f"{found.methods} The analysis was made with rankroc {__version__}.",
        f"Command: {command_line.encode(errors='replace').decode()}",
        *(f"{note[0].upper()}{note[1:]}." for note in notes),
    ]
    figures = list(_drawn(found, "png" if suffix == ".pdf" else "svg"))
    report = Report(found.title, found.parts, figures, methods)
    if suffix != ".pdf":
        return _html(report).encode()
    from rankroc._cli.pdf import as_pdf

    return as_pdf(report)


def lacks_glyphs(caught: list[warnings.WarningMessage]) -> bool:
    """Whether drawing met a character that the font does not have."""
    return any("missing from" in str(warning.message) for warning in caught)


def _drawn(found: Findings, kind: str) -> Iterator[tuple[str, bytes]]:
    matplotlib.use("agg")
    from matplotlib import pyplot

    # As text, names can be copied and show in any script. The salt makes runs give equal files.
    with matplotlib.style.context(["default", {"svg.fonttype": "none", "svg.hashsalt": "rankroc"}]):
        for number, (caption, axes) in enumerate(found.figures(), 1):
            image, blank = io.BytesIO(), {"Date": None, "Creator": None} if kind == "svg" else None
            options = {"format": kind, "dpi": DOTS_PER_INCH, "bbox_inches": "tight"}
            axes.figure.savefig(image, metadata=blank, **options)
            pyplot.close(axes.figure)
            yield f"Figure {number}. {caption}", image.getvalue()


def _html(report: Report) -> str:
    figures = "\n".join(
        f'<figure><figcaption>{escape(caption)}</figcaption><img alt="{escape(caption)}" '
        f'src="data:image/svg+xml;base64,{base64.b64encode(image).decode()}"></figure>'
        for caption, image in report.figures
    )
    return f"""<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{escape(report.title)}</title>
<style>{STYLE}</style>
</head>
<body>
<h1>{escape(report.title)}</h1>
<h2>Methods</h2>
{as_html(report.methods)}
<h2>Figures</h2>
{figures}
<h2>Results</h2>
<section>
{as_html(report.results, None)}
</section>
</body>
</html>
"""
