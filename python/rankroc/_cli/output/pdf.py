"""A report as a PDF."""

import io
from html import escape
from pathlib import Path
from typing import Any

import matplotlib
from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfbase import pdfmetrics, ttfonts
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import (
    CondPageBreak,
    Flowable,
    Image,
    KeepTogether,
    LongTable,
    Paragraph,
    SimpleDocTemplate,
)

from rankroc._cli.output.findings import Columns
from rankroc._cli.output.report import DOTS_PER_INCH, Report
from rankroc._results import text
from rankroc._results.layout import Part

MARGIN = 42
WIDTH, HEIGHT = (side - 2 * MARGIN - 12 for side in A4)
REGULAR, BOLD = "DejaVuSans", "DejaVuSans-Bold"
CELL_SIZE, PADDING = 7, 3
NARROWEST = 45
LONGEST_CELL = 400  # A row cannot be taller than a page.
BODY = ParagraphStyle("body", fontName=REGULAR, fontSize=9, leading=13, spaceBefore=8, spaceAfter=4)
CELL = ParagraphStyle("cell", fontName=REGULAR, fontSize=CELL_SIZE, leading=CELL_SIZE + 2)
CAPTION = ParagraphStyle("caption", BODY, fontName=BOLD)
HEADING = ParagraphStyle("heading", CAPTION, fontSize=12, leading=16, spaceBefore=14)
TITLE = ParagraphStyle("title", HEADING, fontSize=17, leading=22)


def as_pdf(report: Report) -> bytes:
    """Lay out the report on A4 pages, in the font that comes with matplotlib."""
    for name in (REGULAR, BOLD):
        path = Path(matplotlib.get_data_path(), "fonts", "ttf", f"{name}.ttf")
        pdfmetrics.registerFont(ttfonts.TTFont(name, path))
    story = [
        Paragraph(escape(report.title), TITLE),
        Paragraph("Methods", HEADING),
        *_flow(report.methods),
        *(_figure(*figure) for figure in report.figures),
        CondPageBreak(150),
        Paragraph("Results", HEADING),
        *_flow(report.results),
    ]
    file = io.BytesIO()
    margins: dict[str, Any] = {
        f"{side}Margin": MARGIN for side in ("left", "right", "top", "bottom")
    }
    document = SimpleDocTemplate(
        file,
        pagesize=A4,
        title=report.title,
        author="",
        creator="rankroc",
        invariant=True,
        **margins,
    )
    document.build(story, onFirstPage=_number_page, onLaterPages=_number_page)
    return file.getvalue()


def _number_page(canvas: Canvas, document: SimpleDocTemplate) -> None:
    canvas.setFont(REGULAR, CELL_SIZE)
    canvas.drawCentredString(A4[0] / 2, MARGIN / 2, str(document.page))


def _flow(parts: list[Part]) -> list[Flowable]:
    story: list[Flowable] = []
    for part in parts:
        if isinstance(part, str):
            story += [CondPageBreak(70), Paragraph(escape(part), BODY)]
        else:
            story.append(_table(part))
    return story


def _figure(caption: str, png: bytes) -> KeepTogether:
    image = Image(io.BytesIO(png), hAlign="LEFT")
    width, height = image.imageWidth, image.imageHeight
    scale = min(0.9 * 72 / DOTS_PER_INCH, WIDTH / width, (HEIGHT - 50) / height)
    image.drawWidth, image.drawHeight = scale * width, scale * height
    return KeepTogether([Paragraph(escape(caption), CAPTION), image])


def _table(columns: Columns) -> LongTable:
    cells, _ = text.cells(columns, None)
    words = [k for k, values in enumerate(columns.values()) if text.holds_text(values)]
    for column in cells:
        column[0] = column[0].replace("_", "\n")
    widths = [
        2 * PADDING + 1 + max(pdfmetrics.stringWidth(line, REGULAR, CELL_SIZE) for line in lines)
        for lines in ({*column[0].split(), *column[1:]} for column in cells)
    ]
    # Where the table is too wide, its widest columns of words wrap.
    while words and (excess := sum(widths) - WIDTH) > 0.01:
        widest = max(words, key=widths.__getitem__)
        if widths[widest] < NARROWEST:
            break
        widths[widest] -= min(excess, widths[widest] / 10)
    shown: list[list[Any]] = [
        [column[0], *(Paragraph(escape(cell[:LONGEST_CELL]), CELL) for cell in column[1:])]
        if k in words
        else column
        for k, column in enumerate(cells)
    ]
    style: list[Any] = [
        ("FONT", (0, 0), (-1, -1), REGULAR, CELL_SIZE, CELL.leading),
        ("ALIGN", (0, 0), (-1, -1), "RIGHT"),
        *(("ALIGN", (k, 0), (k, -1), "LEFT") for k in words),
        ("VALIGN", (0, 1), (-1, -1), "TOP"),
        *((f"{side}PADDING", (0, 0), (-1, -1), PADDING) for side in ("LEFT", "RIGHT")),
        *((f"{side}PADDING", (0, 0), (-1, -1), 1.5) for side in ("TOP", "BOTTOM")),
        ("LINEBELOW", (0, 0), (-1, 0), 0.5, "black"),
        ("ROWBACKGROUNDS", (0, 1), (-1, -1), ["#ffffff", "#f0f0f0"]),
    ]
    rows = [list(row) for row in zip(*shown, strict=True)]
    return LongTable(rows, widths, style=style, repeatRows=1, hAlign="LEFT")
