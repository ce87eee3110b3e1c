"""Rebuild the demo's PDFs in recipes/sample from the YAML files in tools/sample.

    pip install reportlab
    python tools/build_sample.py

A page is a `title`, a `text` (one paragraph a line; "# " starts a subheading and "- " a bullet)
and `figures`, which share the height that the text leaves. The same input and version of
reportlab give the same bytes.
"""

from pathlib import Path
from typing import Any
from xml.sax.saxutils import escape

import yaml
from reportlab import rl_config
from reportlab.graphics.charts.barcharts import VerticalBarChart
from reportlab.graphics.charts.legends import Legend
from reportlab.graphics.charts.linecharts import HorizontalLineChart
from reportlab.graphics.shapes import Drawing, Line, Polygon, Rect, String
from reportlab.lib.colors import Color, HexColor, white
from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Flowable, Paragraph, Table

ROOT = Path(__file__).resolve().parent.parent
SLIDE = (800.0, 450.0)
MARGIN = 60
GAP = 10
SANS, BOLD = "Helvetica", "Helvetica-Bold"
GREY, PALE, AMBER = HexColor("#666666"), HexColor("#eef1f3"), HexColor("#e0922b")
NOTICE = "Fictional sample: organisations, places and their figures are invented. Not for real use."

Spec = dict[str, Any]


def table(spec: Spec, width: float, height: float, accent: Color) -> Flowable:
    head = ParagraphStyle("head", fontName=BOLD, fontSize=11.5, leading=14, textColor=white)
    cell = ParagraphStyle("cell", fontName=SANS, fontSize=11.5, leading=14)
    rows = [
        [Paragraph(escape(text), cell if number else head) for text in line.split(" | ")]
        for number, line in enumerate(spec["rows"].splitlines())
    ]
    widths = [width * share / sum(spec["widths"]) for share in spec["widths"]]
    style: list[Any] = [
        ("BACKGROUND", (0, 0), (-1, 0), accent),
        ("ROWBACKGROUNDS", (0, 1), (-1, -1), [white, PALE]),
        ("GRID", (0, 0), (-1, -1), 0.4, GREY),
        ("VALIGN", (0, 0), (-1, -1), "MIDDLE"),
    ]
    return Table(rows, widths, height / len(rows), style=style)


def chart(spec: Spec, width: float, height: float, accent: Color) -> Flowable:
    series = spec["series"]
    colours = [accent, AMBER, GREY][: len(series)]
    plot: Any = VerticalBarChart() if spec["kind"] == "bar" else HorizontalLineChart()
    plot.x, plot.y, plot.width, plot.height = 36, 22, width - 40, height - 48
    plot.data = list(series.values())
    plot.categoryAxis.categoryNames = [str(label) for label in spec["labels"]]
    axis = plot.valueAxis
    axis.valueMin, axis.valueMax, axis.valueStep = spec["axis"]
    axis.visibleGrid, axis.gridStrokeColor = True, PALE
    if spec["kind"] == "bar":
        plot.barLabelFormat, plot.barLabels.nudge = "%s", 8
        plot.bars.strokeColor = None
        values = plot.barLabels
        for number, colour in enumerate(colours):
            plot.bars[number].fillColor = colour
    else:
        plot.lineLabelFormat, plot.lines.strokeWidth = "%s", 2.2
        values, plot.lineLabelNudge = plot.lineLabels, 15
        for number, colour in enumerate(colours):
            plot.lines[number].strokeColor = colour
    legend: Any = Legend()
    legend.x, legend.y, legend.alignment, legend.columnMaximum = 36, height - 4, "right", 1
    legend.colorNamePairs, legend.strokeColor = list(zip(colours, series, strict=True)), None
    legend.dxTextSpace, legend.deltax = 5, 110
    for labels in (values, axis.labels, plot.categoryAxis.labels, legend):
        labels.fontName, labels.fontSize = SANS, 10
    return Drawing(width, height, plot, legend)


def flow(spec: Spec, width: float, height: float, accent: Color) -> Flowable:
    """Draw steps from top to bottom, each a box with a note beside it."""
    drawing = Drawing(width, height)
    steps = [line.split(" | ") for line in spec["steps"].splitlines()]
    arrow, box_width = 26, width * 0.4
    box_height = (height + arrow) / len(steps) - arrow
    centre = box_width / 2
    for number, (name, *notes) in enumerate(steps):
        y = height - box_height - number * (box_height + arrow)
        middle = y + box_height / 2
        for box, fill in (
            (Rect(0, y, width, box_height), PALE),
            (Rect(0, y, box_width, box_height), accent),
        ):
            box.fillColor, box.strokeColor = fill, None
            drawing.add(box)
        label: Spec = {"fontName": BOLD, "fontSize": 13, "fillColor": white}
        drawing.add(String(centre, middle - 4, name, textAnchor="middle", **label))
        for row, note in enumerate(notes):
            baseline = middle + 8 * len(notes) - 12 - 16 * row
            drawing.add(String(box_width + 14, baseline, note, fontName=SANS, fontSize=11))
        if number < len(steps) - 1:
            tip = y - arrow
            drawing.add(Line(centre, y, centre, tip + 8, strokeWidth=2))
            drawing.add(Polygon([centre - 5, tip + 10, centre + 5, tip + 10, centre, tip + 1]))
    return drawing


FIGURES = {"table": table, "bar": chart, "line": chart, "flow": flow}


def place(canvas: Canvas, item: Flowable, x: float, top: float, width: float) -> float:
    """Draw the item below `top` and return where the next one starts."""
    _, height = item.wrapOn(canvas, width, top)
    if top - height < MARGIN - GAP:
        raise SystemExit(f"Page {canvas.getPageNumber()} overflows: shorten its text.")
    item.drawOn(canvas, x, top - height)
    return top - height - GAP


def paragraph(line: str, document: Spec) -> Paragraph:
    size = document["font_size"]
    style = ParagraphStyle("body", fontName=document["font"], fontSize=size, leading=size * 1.5)
    if line.startswith("# "):
        style.fontName, style.textColor = BOLD, HexColor(document["colour"])
        return Paragraph(escape(line[2:]), style)
    if line.startswith("- "):
        style.leftIndent = 14
        return Paragraph(escape(line[2:]), style, bulletText="•")
    return Paragraph(escape(line), style)


def draw_page(canvas: Canvas, document: Spec, page: Spec, size: tuple[float, float]) -> None:
    accent = HexColor(document["colour"])
    x, width = float(MARGIN), size[0] - 2 * MARGIN
    canvas.setFillColor(GREY)
    canvas.setFont(SANS, 9)
    canvas.drawString(x, size[1] - 36, document["title"])

    title = ParagraphStyle("title", fontName=BOLD, fontSize=21, leading=30, textColor=accent)
    top = below_title = place(
        canvas, Paragraph(escape(page["title"]), title), x, size[1] - 50, width
    )
    lines = page["text"].splitlines()
    side_by_side = size == SLIDE and len(lines) > 1
    for line in lines:
        text_width = width * 0.44 if side_by_side else width
        top = place(canvas, paragraph(line, document), x, top, text_width)
    if side_by_side:
        x, top, width = x + width * 0.48, below_title, width * 0.52

    caption = ParagraphStyle("caption", fontName=BOLD, fontSize=10.5, leading=13)
    figures = page.get("figures", [])
    for number, spec in enumerate(figures):
        bottom = top - (top - MARGIN) / (len(figures) - number)
        top = place(canvas, Paragraph(escape(spec["caption"]), caption), x, top - 4, width)
        figure = FIGURES[spec["kind"]](spec, width, top - bottom, accent)
        top = place(canvas, figure, x, top, width)

    # Drawn last, so that extracted text starts with the page's subject.
    canvas.setFont(SANS, 7)
    canvas.drawString(MARGIN, 28, NOTICE)
    canvas.drawRightString(size[0] - MARGIN, 28, str(canvas.getPageNumber()))
    canvas.showPage()


def build(source: Path, target: Path) -> None:
    document = yaml.safe_load(source.read_text(encoding="utf-8"))
    size = SLIDE if document.get("slides") else A4
    # invariant fixes the dates and the file identifier.
    canvas = Canvas(str(target), pagesize=size, invariant=True, pageCompression=1, lang="en")
    canvas.setTitle(document["title"])
    canvas.setAuthor("datagen")
    canvas.setCreator("datagen")
    canvas.setSubject("Fictional sample document")
    for page in document["pages"]:
        draw_page(canvas, document, page, size)
    canvas.save()


if __name__ == "__main__":
    rl_config.useA85 = 0  # Binary streams, so that git leaves the line endings alone.
    for path in sorted((ROOT / "tools" / "sample").glob("*.yaml")):
        build(path, ROOT / "recipes" / "sample" / f"{path.stem}.pdf")
