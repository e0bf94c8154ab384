"""The text of shapes, SmartArt and charts, which Word and PowerPoint store in the same way."""

from collections.abc import Iterator

from ..tables.sheets import number_text
from . import markdown, runs
from .archive import Element, tag_of


def text_of(root: Element) -> str:
    """A line for each paragraph."""
    return markdown.lines(runs.finished("".join(_pieces(paragraph))) for paragraph in root.iter("{*}p"))


def _pieces(paragraph: Element) -> Iterator[str]:
    for element in paragraph.iter("{*}t", "{*}br"):
        yield "\n" if tag_of(element) == "br" else _run(element.text or "", element.getparent().find("{*}rPr"))


def _run(text: str, properties: Element | None) -> str:
    if properties is None:
        return text
    fonts = {tag_of(font): font.get("typeface", "") for font in properties}
    text = runs.with_signs(runs.in_font(text, fonts.get("latin", "")), fonts.get("sym", ""))
    baseline = float(properties.get("baseline", "0").rstrip("%"))
    position = "raised" if baseline > 0 else "lowered" if baseline < 0 else ""
    return runs.marked(text, position, is_struck=properties.get("strike", "noStrike") != "noStrike")


def chart_text(chart: Element) -> str:
    """A chart's titles, and a line for each series, with each value beside its category."""
    lines = [text_of(chart)]
    for series in chart.iter("{*}ser"):
        name = " ".join(value.text or "" for value in series.iterfind("{*}tx//{*}v"))
        categories = _points(series, "cat", "xVal")
        values = _points(series, "val", "yVal")
        cells = [f"{categories.get(point, '')} {values.get(point, '')}" for point in categories | values]
        lines.append(markdown.table_row([name, *cells]))
    return markdown.lines(lines)


def _points(series: Element, *tags: str) -> dict[str, str]:
    """By their numbers. Categories may have several levels."""
    points: dict[str, str] = {}
    for tag in tags:
        for point in series.iterfind(f"{{*}}{tag}//{{*}}pt"):
            value = point.findtext("{*}v") or ""
            if tag_of(point.getparent()).startswith("num") and "." in value:
                value = number_text(float(value))
            points[point.get("idx")] = f"{value} {points.get(point.get('idx'), '')}".strip()
    return points
