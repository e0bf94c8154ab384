"""Reading a PDF and a sheet, against what their libraries alone take to give the text or the cells."""

import datetime
import io
from collections.abc import Callable
from functools import partial
from statistics import median

import openpyxl
import pypdfium2
import python_calamine
from reportlab.pdfgen.canvas import Canvas

from mcp_local_semantics.server.corpora.items import document_of
from mcp_local_semantics.server.readers import read_content
from mcp_local_semantics.server.readers.content import ReadOptions, Source
from mcp_local_semantics.server.readers.extract import Extract

from .harness import Texts, report, seconds

_ROUNDS = 9
_OPTIONS = ReadOptions("body")


def make_pdf(pages: int) -> bytes:
    data, texts = io.BytesIO(), Texts()
    canvas = Canvas(data)
    for _ in range(pages):
        for n, line in enumerate(texts.take(45, 11, 14, 95)):
            canvas.drawString(50, 790 - 16 * n, line)
        canvas.showPage()
    canvas.save()
    return data.getvalue()


def make_sheet(rows: int) -> bytes:
    book, data = openpyxl.Workbook(write_only=True), io.BytesIO()
    sheet = book.create_sheet()
    sheet.append(["id", "opened", "product", "amount", "body"])
    for n, text in enumerate(Texts().short(rows)):
        sheet.append([n, datetime.date(2026, 1 + n % 12, 1 + n % 28), f"product {n % 7}", n / 8, text.lstrip("=")])
    book.save(data)
    return data.getvalue()


def pdf_alone(data: bytes) -> object:
    return [page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(data)]


def sheet_alone(data: bytes) -> object:
    return python_calamine.CalamineWorkbook.from_filelike(io.BytesIO(data)).get_sheet_by_index(0).to_python()


def measure(title: str, ending: str, data: bytes, alone: Callable[[bytes], object]) -> dict[str, object]:
    source = Source(data, ending, True, _OPTIONS)
    steps = partial(alone, data), partial(read_content, source)
    steps += (lambda: document_of(Extract().content(steps[1], _OPTIONS), _OPTIONS),)
    runs = [list(map(seconds, steps)) for _ in range(_ROUNDS)]
    read, cut = (median(run[n] / run[0] for run in runs) for n in (1, 2))
    return {
        "file": title,
        "library s": median(run[0] for run in runs),
        "reader / library": read,
        "with items / library": cut,
    }


if __name__ == "__main__":
    rows = [measure(f"PDF, {pages} pages", ".pdf", make_pdf(pages), pdf_alone) for pages in (50, 500)]
    rows += [measure(f"sheet, {size:,} rows", ".xlsx", make_sheet(size), sheet_alone) for size in (10_000, 100_000)]
    report("documents", rows)
