"""A report as a PDF."""

import io
from html import escape
from pathlib import Path
from typing import Any

import matplotlib
from pypdf import PdfReader, PdfWriter, Transformation
from reportlab.lib.enums import TA_RIGHT
from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfbase import pdfmetrics, ttfonts
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import (
    CondPageBreak,
    Flowable,
    KeepTogether,
    LongTable,
    Paragraph,
    SimpleDocTemplate,
)

from rankroc._cli.output import tables
from rankroc._cli.output.findings import Columns
from rankroc._cli.output.report import Report
from rankroc._results.layout import Part

MARGIN = 42
WIDTH, HEIGHT = (side - 2 * MARGIN - 12 for side in A4)
REGULAR, BOLD = "DejaVuSans", "DejaVuSans-Bold"
CELL_SIZE, PADDING = 7, 4
NARROWEST = 45
FIGURE_SCALE = 0.8
LONGEST_CELL = 400  # A row cannot be taller than a page.
BODY = ParagraphStyle("body", fontName=REGULAR, fontSize=9, leading=13, spaceBefore=8, spaceAfter=4)
CELL = ParagraphStyle("cell", fontName=REGULAR, fontSize=CELL_SIZE, leading=CELL_SIZE + 2)
OVER_NUMBERS = ParagraphStyle("over numbers", CELL, alignment=TA_RIGHT)
CAPTION = ParagraphStyle("caption", BODY, fontName=BOLD)
HEADING = ParagraphStyle("heading", CAPTION, fontSize=12, leading=16, spaceBefore=14)
TITLE = ParagraphStyle("title", HEADING, fontSize=17, leading=22)


class Drawing(Flowable):
    """Keeps room for a figure, which is a PDF page of its own, and notes where that room is."""

    def __init__(self, content: bytes) -> None:
        super().__init__()
        (self.source,) = PdfReader(io.BytesIO(content)).pages
        width, height = float(self.source.mediabox.width), float(self.source.mediabox.height)
        self.scale = min(FIGURE_SCALE, WIDTH / width, (HEIGHT - 100) / height)
        self.width, self.height = self.scale * width, self.scale * height

    def draw(self) -> None:
        """Note the page and the position."""
        self.page = self.canv.getPageNumber() - 1
        corner = self.canv.absolutePosition(0, 0)
        self.placement = Transformation().scale(self.scale).translate(*corner)


def as_pdf(report: Report) -> bytes:
    """Lay out the report on A4 pages, in the font that comes with matplotlib."""
    for name in (REGULAR, BOLD):
        path = Path(matplotlib.get_data_path(), "fonts", "ttf", f"{name}.ttf")
        pdfmetrics.registerFont(ttfonts.TTFont(name, path))
    story = [
        Paragraph(escape(report.title), TITLE),
        Paragraph("Results", HEADING),
        *_flow(report.results),
    ]
    drawings = [Drawing(content) for _, content in report.figures]
    for k, ((caption, _), drawing) in enumerate(zip(report.figures, drawings, strict=True)):
        heading = [Paragraph("Figures", HEADING)] * (k == 0)
        story.append(KeepTogether([*heading, Paragraph(escape(caption), CAPTION), drawing]))
    story += [CondPageBreak(120), Paragraph("Methods", HEADING), *_flow([*report.methods])]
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
    return _with_drawings(file, drawings)


def _with_drawings(pages: io.BytesIO, drawings: list[Drawing]) -> bytes:
    """Put each figure into the room kept for it, as vectors."""
    writer, file = PdfWriter(clone_from=pages), io.BytesIO()
    for drawing in drawings:
        writer.pages[drawing.page].merge_transformed_page(drawing.source, drawing.placement)
    for page in {drawing.page for drawing in drawings}:
        writer.pages[page].compress_content_streams()
    writer.write(file)
    return file.getvalue()


def _number_page(canvas: Canvas, document: SimpleDocTemplate) -> None:
    canvas.setFont(REGULAR, CELL_SIZE)
    canvas.drawCentredString(A4[0] / 2, MARGIN / 2, str(document.page))


def _flow(parts: list[Part]) -> list[Flowable]:
    story: list[Flowable] = []
    for words, columns in tables.captioned(parts):
        if columns is None:
            story.append(Paragraph(escape(words), BODY))
        else:
            story += [CondPageBreak(90), Paragraph(escape(words), CAPTION), _table(columns)]
    return story


def _table(columns: Columns) -> LongTable:
    cells = [[tables.heading(key), *tables.cells(key, values)] for key, values in columns.items()]
    words = [k for k, values in enumerate(columns.values()) if tables.holds_text(values)]

    def room(lines: set[str]) -> float:
        return 2 * PADDING + 1 + max(pdfmetrics.stringWidth(x, REGULAR, CELL_SIZE) for x in lines)

    widths = [room(set(column)) for column in cells]
    if sum(widths) > WIDTH:
        widths = [room({*column[0].split(), *column[1:]}) for column in cells]
    # Where it is too wide even with wrapped headings, its widest columns of words wrap.
    while words and (excess := sum(widths) - WIDTH) > 0.01:
        widest = max(words, key=widths.__getitem__)
        if widths[widest] < NARROWEST:
            break
        widths[widest] -= min(excess, widths[widest] / 10)
    shown: list[list[Any]] = [
        [Paragraph(escape(cell[:LONGEST_CELL]), CELL) for cell in column]
        if k in words
        else [Paragraph(escape(column[0]), OVER_NUMBERS), *column[1:]]
        for k, column in enumerate(cells)
    ]
    style: list[Any] = [
        ("FONT", (0, 0), (-1, -1), REGULAR, CELL_SIZE, CELL.leading),
        ("ALIGN", (0, 0), (-1, -1), "RIGHT"),
        ("VALIGN", (0, 1), (-1, -1), "TOP"),
        *((f"{side}PADDING", (0, 0), (-1, -1), PADDING) for side in ("LEFT", "RIGHT")),
        *((f"{side}PADDING", (0, 0), (-1, -1), 1.5) for side in ("TOP", "BOTTOM")),
        ("LINEABOVE", (0, 0), (-1, 0), 0.5, "black"),
        *(("LINEBELOW", (0, row), (-1, row), 0.5, "black") for row in (0, -1)),
        ("ROWBACKGROUNDS", (0, 1), (-1, -1), ["#ffffff", "#f0f0f0"]),
    ]
    rows = [list(row) for row in zip(*shown, strict=True)]
    return LongTable(rows, widths, style=style, repeatRows=1, hAlign="LEFT")
