"""The calls whose answers are compared with a release's. They read the files of material.py."""

from released.material import tickets

TEXTS = [row["body"] for row in tickets(24)]
TICKETS = {"paths": ["tickets.csv"], "field": "body"}
LABELS = ["invoice and euros", "parcel delivery", "app crash"]

# Every tool is called on each of these, in full and in brief.
SOURCES = [
    TICKETS,
    {"paths": ["tickets.csv"]},
    {"paths": ["tickets.csv"], "field": "subject,body", "columns": ["id", "amount"]},
    {"paths": ["tickets.tsv", "tickets.json", "tickets.jsonl"], "field": "body"},
    {"paths": ["tickets.xlsx#Open"], "field": "body", "split": "rows"},
    {"paths": ["lines.txt"]},
    {"paths": ["project"]},
    {"paths": ["project", "!*.py"], "split": "passages"},
    {"paths": ["project/*.{md,pdf,py}"], "split": "lines"},
    {"paths": ["project"], "split": "files"},
    {"paths": ["app.log"]},
    {"paths": ["app.log"], "split": "templates"},
    {"paths": ["app.log"], "split": "templates", "where": "text LIKE '%payment%'"},
    {**TICKETS, "where": "amount > 100 AND opened >= '2026-02-01'"},
    {**TICKETS, "max_chars": 80_000},
    {**TICKETS, "max_chars": 1500},
    {**TICKETS, "max_chars": 1500, "offset": 2},
    {**TICKETS, "max_chars": 300},
    {**TICKETS, "unknown": 1},
    {**TICKETS, "field": "absent"},
    {**TICKETS, "where": "absent = 1"},
    {**TICKETS, "where": "amount > 1000"},
    {**TICKETS, "columns": ["absent"]},
    {**TICKETS, "split": "words"},
    {"paths": ["absent.txt"]},
    {"paths": ["../outside.txt"]},
    {},
]
REQUIRED = {
    "semantic_search": {"query": "the parcel is late"},
    "compare_texts": {},
    "cluster_texts": {},
    "classify_texts": {"labels": LABELS},
}
QUESTIONS = {"against": ["questions.csv"], "against_field": "question"}
PARTICULAR = {
    "semantic_search": [
        {"query": "refund", "documents": TEXTS},
        {"query": "refund", "documents": TEXTS, "diversity": 0.7},
        {"query": "refund", "documents": TEXTS * 9, "k": 200, "max_chars": 1200, "offset": 3},
        {"query": "refund", "documents": ["退款", "refund " * 400]},
        {"query": "refund", "documents": []},
        {"query": " ", "documents": TEXTS},
        {"query": "retry_upload", "paths": ["project"]},
        {"query": "how are failed uploads retried", "paths": ["."], "k": 8},
        {"query": "courier depot", "match": "keywords", **TICKETS},
        {"query": "courier depot", "match": "meaning", **TICKETS},
        {"query": "courier depot", "match": "hybrid", "k": 60, **TICKETS},
    ],
    "compare_texts": [
        {"texts": TEXTS[:2]},
        {"texts": TEXTS, "k": 30},
        {"texts": TEXTS, "duplicates_above": 0.8},
        {"texts": ["It is ready on 3 May", "It is not ready on 4 May", "two million", "2 billion"]},
        {"texts": TEXTS[:1]},
        {"texts": TEXTS, "min_score": 0.5},
        {"texts": TEXTS, **QUESTIONS},
        {"duplicates_above": 0.85, **TICKETS},
        {"duplicates_above": 0.85, "max_chars": 1500, "offset": 1, **TICKETS},
        {"duplicates_above": 0.9, "paths": ["lines.txt", "project"], "split": "lines"},
        {"duplicates_above": 0.9, **TICKETS, **QUESTIONS},
        {**TICKETS, **QUESTIONS},
        {"min_score": 0.6, "columns": ["id"], "offset": 5, **TICKETS, **QUESTIONS},
        {"against": ["project/faq.md"], **TICKETS},
        {"against": ["tickets.xlsx"], "min_score": 0.99, **TICKETS},
        {"against": ["absent.csv"], **TICKETS},
    ],
    "cluster_texts": [
        {"texts": TEXTS},
        {"texts": TEXTS, "groups": 3},
        {"texts": TEXTS[:1]},
        {"texts": TEXTS, "groups": 500},
        {"groups": 3, "by": "topic", **TICKETS},
        {"groups": 20, "by": "substr(opened, 1, 7)", **TICKETS},
        {"by": "level", "paths": ["app.log"], "split": "templates"},
    ],
    "classify_texts": [
        {"texts": TEXTS, "labels": LABELS},
        {"texts": TEXTS, "labels": LABELS[:1]},
        {"texts": TEXTS, "labels": []},
        {"texts": TEXTS, "examples": {"money": ["a fee on the invoice"], "post": ["the courier", "a parcel"]}},
        {"labels": LABELS, "adapt": False, "min_score": 0.3, **TICKETS},
        {"labels": LABELS, "by": "topic", **TICKETS},
        {"examples_path": "tickets.jsonl", "label_field": "topic", **TICKETS},
        {"examples_path": "questions.csv", "examples_field": "question", "label_field": "topic", **TICKETS},
        {"examples_path": "questions.csv", "label_field": "absent", **TICKETS},
    ],
}
COMMANDS = (
    "search parcel project",
    "search parcel tickets.csv --field body --format csv",
    "search parcel tickets.csv --field body --brief",
    "compare tickets.csv --field body",
    "compare tickets.csv --field body --duplicates-above 0.85",
    "compare tickets.csv --field body --duplicates-above 0.85 --format csv",
    "compare tickets.csv --field body --against questions.csv --min-score 0.6",
    "compare lines.txt --format jsonl",
    "cluster tickets.csv --field body --groups 3 --by topic",
    "cluster app.log --split templates --brief",
    "cluster lines.txt --format json",
    "classify tickets.csv --field body --label parcel --label app --label euros",
    "classify tickets.csv --field body --label parcel --label app --brief --by topic",
    "classify lines.txt --label parcel --label app --format csv",
    "text project/terms.pdf",
    "search parcel absent.txt",
)


def every_call():
    for tool, required in REQUIRED.items():
        on_sources = [required | source for source in SOURCES]
        for arguments in on_sources + PARTICULAR[tool]:
            yield tool, arguments
            yield tool, arguments | {"brief": True}


CALLS = list(every_call())
