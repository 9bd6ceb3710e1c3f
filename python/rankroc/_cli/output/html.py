"""A report as one HTML file."""

import base64
from collections.abc import Iterable
from html import escape

from rankroc._cli.output import tables
from rankroc._cli.output.findings import Columns
from rankroc._cli.output.report import Report

STYLE = """
body { font: 15px/1.45 system-ui, sans-serif; color: #111; background: #fff; max-width: 68rem;
       margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere; }
table { border-collapse: collapse; margin-top: 0.4rem; border-block: 1px solid; font-size: 0.88em;
        font-variant-numeric: tabular-nums; }
th, td { padding: 0.2em 0.6em; text-align: right; white-space: nowrap; vertical-align: top; }
th { border-bottom: 1px solid; white-space: normal; overflow-wrap: normal; vertical-align: bottom; }
.text { text-align: left; }
td.text { white-space: normal; min-width: 6em; }
tbody tr:nth-child(even) { background: #f3f3f3; }
figure { margin: 0 0 2rem; break-inside: avoid; overflow-x: auto; }
figcaption { font-weight: 600; }
img { max-width: 100%; }
"""
POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"


def as_page(report: Report) -> str:
    """Lay out the report, with its figures embedded."""
    figures = "\n".join(
        f'<figure><figcaption>{escape(caption)}</figcaption><img alt="{escape(caption)}" '
        f'src="data:image/svg+xml;base64,{base64.b64encode(image).decode()}"></figure>'
        for caption, image in report.figures
    )
    results = "\n".join(
        _paragraph(words) if columns is None else _table(words, columns)
        for words, columns in tables.captioned(report.results)
    )
    methods = "\n".join(map(_paragraph, report.methods))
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
<h2>Results</h2>
{results}
<h2>Figures</h2>
{figures}
<h2>Methods</h2>
{methods}
</body>
</html>
"""


def _paragraph(words: str) -> str:
    return f"<p>{escape(words)}</p>"


def _table(caption: str, columns: Columns) -> str:
    kinds = [' class="text"' * tables.holds_text(values) for values in columns.values()]

    def row(tag: str, cells: Iterable[str]) -> str:
        pairs = zip(kinds, cells, strict=True)
        return f"<tr>{''.join(f'<{tag}{kind}>{escape(cell)}</{tag}>' for kind, cell in pairs)}</tr>"

    lines = zip(*map(tables.cells, columns, columns.values()), strict=True)
    body = "\n".join(row("td", line) for line in lines)
    return (
        f"<figure><figcaption>{escape(caption)}</figcaption>\n<table>\n"
        f"<thead>{row('th', map(tables.heading, columns))}</thead>\n"
        f"<tbody>\n{body}\n</tbody>\n</table></figure>"
    )
