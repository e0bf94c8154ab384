"""Makes the workbooks in this folder, as LibreOffice saves them. Run it here, with `soffice` installed."""

import datetime
import subprocess
import tempfile
from pathlib import Path

import xlsxwriter

CODES = ("00000", "@", "0%", '#,##0.00 "€"', "d mmm yyyy", "[h]:mm")
ROWS = [
    (17, "Garden hose", 0.05, 1250.5, datetime.date(2026, 11, 3), 1.25),
    (42, "Watering can", 0.15, -9.999, datetime.date(2026, 12, 24), 0.5),
    (108, "Rake,  two\nlines", 0.3, 12, datetime.date(2027, 1, 1), 0.75),
]


def write_offers(book):
    sheet = book.add_worksheet("Offers")
    sheet.merge_range("A1:A2", "Article", None)
    sheet.merge_range("B1:B2", "Name", None)
    sheet.merge_range("C1:D1", "Price", None)
    sheet.merge_range("E1:F1", "Delivery", None)
    sheet.write_row("C2", ["Discount", "Net", "Day", "Takes"])
    for column, code in enumerate(CODES):
        cells = [row[column] for row in ROWS]
        sheet.write_column(2, column, cells, book.add_format({"num_format": code}))
    sheet.set_row(3, None, None, {"hidden": True})
    sheet.set_column("D:D", None, None, {"hidden": True})


def write_draft(book):
    sheet = book.add_worksheet("Draft")
    bold = book.add_format({"bold": True})
    sheet.write_row("A1", ["Team", "Name", "Open"], bold)
    sheet.merge_range("A2:A3", "Boats", None)
    sheet.write_row("B2", ["Canoe", True])
    sheet.write_row("B3", ["Kayak"])
    sheet.write_formula("C3", "=NA()", None, "#N/A")
    sheet.write("IV60000", "stray")
    sheet.hide()


def write_people(book):
    sheet = book.add_worksheet("People")
    bold = book.add_format({"bold": True})
    sheet.write_row("A1", ["Name", "Town"], bold)
    sheet.write_row("A2", ["Ann", "Leeds"])
    sheet.write_row("A4", ["Firm", "Trade"], bold)
    sheet.write_row("A5", ["Acme", "Anvils"])


with tempfile.TemporaryDirectory() as scratch:
    source = Path(scratch, "shop.xlsx")
    with xlsxwriter.Workbook(source) as book:
        write_offers(book)
        write_draft(book)
        write_people(book)
    profile = f"-env:UserInstallation={Path(scratch, 'profile').as_uri()}"
    for ending in ("xlsx", "xls", "ods"):
        subprocess.run(["soffice", profile, "--headless", "--convert-to", ending, source], check=True)
