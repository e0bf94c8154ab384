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

from mcp_local_semantics.server.items.filling import document_of
from mcp_local_semantics.server.readers import read_content
from mcp_local_semantics.server.readers.content import Content, ReadOptions, Source
from mcp_local_semantics.server.readers.extract import Extract

from .harness import Texts, report, seconds

_ROUNDS = 9
_OPTIONS = ReadOptions("body")


def make_pdf(pages: int) -> bytes:
    data = io.BytesIO()
    texts = Texts()
    canvas = Canvas(data)
    for _ in range(pages):
        for n, line in enumerate(texts.take(45, 11, 14, 95)):
            canvas.drawString(50, 790 - 16 * n, line)
        canvas.showPage()
    canvas.save()
    return data.getvalue()


def make_sheet(rows: int) -> bytes:
    book = openpyxl.Workbook(write_only=True)
    data = io.BytesIO()
    sheet = book.create_sheet()
    sheet.append(["id", "opened", "product", "amount", "body"])
    for n, text in enumerate(Texts().short(rows)):
        opened = datetime.date(2026, 1 + n % 12, 1 + n % 28)
        sheet.append([n, opened, f"product {n % 7}", n / 8, text.lstrip("=")])
    book.save(data)
    return data.getvalue()


def pdf_alone(data: bytes) -> object:
    return [page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(data)]


def sheet_alone(data: bytes) -> object:
    book = python_calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
    return book.get_sheet_by_index(0, load_merged_cells=True).to_python()


def read_items(read: Callable[[], Content]) -> object:
    return document_of(Extract().content(read, _OPTIONS), _OPTIONS)


def measure(title: str, ending: str, data: bytes, alone: Callable[[bytes], object]) -> dict[str, object]:
    source = Source(data, ending, True, _OPTIONS)
    read = partial(read_content, source)
    library_seconds: list[float] = []
    reader_ratios: list[float] = []
    item_ratios: list[float] = []
    for _ in range(_ROUNDS):
        library = seconds(partial(alone, data))
        library_seconds.append(library)
        reader_ratios.append(seconds(read) / library)
        item_ratios.append(seconds(partial(read_items, read)) / library)
    return {
        "file": title,
        "library s": median(library_seconds),
        "reader / library": median(reader_ratios),
        "with items / library": median(item_ratios),
    }


if __name__ == "__main__":
    rows = [measure(f"PDF, {pages} pages", ".pdf", make_pdf(pages), pdf_alone) for pages in (50, 500)]
    rows += [measure(f"sheet, {size:,} rows", ".xlsx", make_sheet(size), sheet_alone) for size in (10_000, 100_000)]
    report("documents", rows)
