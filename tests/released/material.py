"""The files that the pins and the comparison of answers read. They are made anew each time, and always alike."""

import csv
import io
import json
import random
from email.message import EmailMessage

COMPLAINTS = {
    "billing": [
        "I was charged {n} euros twice for one order",
        "The invoice shows a fee of {n} euros that I never agreed to",
        "Please refund the {n} euros on my last invoice",
    ],
    "parcel": [
        "My parcel has not arrived after {n} days",
        "The courier left the parcel at house {n} instead of mine",
        "Tracking says that the parcel is still in depot {n}",
    ],
    "crash": [
        "The app crashes when I open tab {n}",
        "Since update {n} the app freezes on the login screen",
        "The app does not start and shows error {n}",
    ],
}
CLOSINGS = ["", "", ". Please help", ". This is urgent", ". Thank you"]

FAQ = """\
# Help

## I was charged twice

We refund a double charge within five days. The invoice then shows one order.

## Where is my parcel?

Tracking shows the depot. The courier needs three days.

## The app crashes

Install the latest update, and open the login screen again.
"""

CODE = '''\
"""Uploads that survive a bad line."""

import time


def retry_upload(send, attempts=3):
    """Send again after a failure, and wait longer each time."""
    for attempt in range(attempts):
        if send():
            return True
        time.sleep(2**attempt)
    return False


class ParcelTracker:
    """Knows which depot holds a parcel."""

    def depot_of(self, parcel):
        return retry_upload(parcel.ask)
'''

PAGE = "<html><title>Returns</title><h1>Returns</h1><p>Send the parcel back.</p><h2>Fees</h2><p>No fee.</p></html>"


def tickets(count=90):
    chance = random.Random(1)
    rows = []
    for number in range(count):
        topic = chance.choice(list(COMPLAINTS))
        complaint = chance.choice(COMPLAINTS[topic]).format(n=chance.randint(2, 6))
        rows.append(
            {
                "id": f"T-{number:03}",
                "opened": f"2026-{1 + number % 3:02}-{1 + number % 28:02}",
                "amount": str(chance.randint(1, 200)),
                "topic": topic,
                "subject": f"About {topic}",
                "body": complaint + chance.choice(CLOSINGS),
            }
        )
    return rows


def as_csv(rows, delimiter=","):
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]), delimiter=delimiter, lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def log():
    lines = []
    for number in range(60):
        stamp = f"2026-03-01 09:{number:02}:00"
        lines.append(f"{stamp} INFO payment {8000 + number} settled in {40 + number} ms")
        if number % 20 == 7:
            lines.append(f"{stamp} ERROR payment {8000 + number} failed: the gateway timed out")
        if number % 15 == 3:
            lines.append(f"{stamp} WARN the disk of depot{number} is nearly full")
    return "\n".join(lines) + "\n"


def mail():
    message = EmailMessage()
    message["From"] = "shop@example.org"
    message["Subject"] = "Your refund"
    message["Date"] = "Sun, 01 Mar 2026 09:00:00 +0000"
    message.set_content("We have refunded the fee on your invoice.")
    return message.as_string()


def notebook():
    cells = [
        {"cell_type": "markdown", "source": ["# Parcels by depot"]},
        {"cell_type": "code", "source": ["count_parcels(depot)"], "outputs": []},
    ]
    return json.dumps({"cells": cells, "nbformat": 4})


def write_workbook(path, rows):
    import openpyxl

    book = openpyxl.Workbook()
    book.active.title = "Open"
    book.active.append(list(rows[0]))
    for row in rows:
        book.active.append(list(row.values()))
    book.save(path)


def write_pdf(path, pages):
    from reportlab.pdfgen.canvas import Canvas

    canvas = Canvas(str(path))
    for text in pages:
        canvas.drawString(72, 720, text)
        canvas.showPage()
    canvas.save()


def write_material(folder):
    rows = tickets()
    questions = [{"topic": topic, "question": texts[0].format(n=3)} for topic, texts in COMPLAINTS.items()]
    texts = {
        "tickets.csv": as_csv(rows),
        "tickets.tsv": as_csv(rows[:20], delimiter="\t"),
        "tickets.json": json.dumps(rows[:20]),
        "tickets.jsonl": "".join(json.dumps(row) + "\n" for row in rows[:20]),
        "questions.csv": as_csv(questions),
        "lines.txt": "".join(row["body"] + "\n" for row in rows[:30]),
        "app.log": log(),
        "project/faq.md": FAQ,
        "project/uploads.py": CODE,
        "project/returns.html": PAGE,
        "project/refund.eml": mail(),
        "project/depots.ipynb": notebook(),
    }
    (folder / "project").mkdir()
    for name, text in texts.items():
        (folder / name).write_bytes(text.encode())
    write_workbook(folder / "tickets.xlsx", rows[:20])
    write_pdf(folder / "project" / "terms.pdf", ["A parcel is insured for 500 euros.", "An invoice is due in 30 days."])
