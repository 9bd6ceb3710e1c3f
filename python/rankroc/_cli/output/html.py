"""A report as one HTML file."""

import base64
from html import escape

from rankroc._cli.output.report import Report
from rankroc._results.layout import as_html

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


def as_page(report: Report) -> str:
    """Lay out the report, with its figures embedded."""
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
