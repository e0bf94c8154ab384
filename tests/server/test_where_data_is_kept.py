"""DataFrames, SQLite and Parquet in, and a workbook out."""

import datetime
import sqlite3
from contextlib import closing

import duckdb
import openpyxl
import pandas
import polars
import pyarrow
import pyarrow.parquet
import pytest
from made_files import document_of_bytes, saved
from page_material import write_table

import rig
from mcp_local_semantics import AsyncSemantics

COLUMNS = {"note": ["apple fruit", None, "saw tools", "pear fruit"], "price": [1.5, 2.0, float("nan"), 9.0]}
LABELS = ["fruit", "tools"]


@pytest.mark.parametrize("make", [pandas.DataFrame, polars.DataFrame, pyarrow.table])
async def test_a_frame_comes_back_with_its_rows_in_line(folder, make):
    import narwhals

    frame = make(COLUMNS)
    async with AsyncSemantics(**rig.keywords(folder)) as semantics:
        answer = await semantics.classify(frame, LABELS, field="note", where="price IS NULL OR price < 5")
        assert type(answer["rows"]) is type(frame)
        labels = narwhals.from_native(answer["rows"])["label"]
        assert labels.fill_null("").to_list() == ["fruit", "", "tools", ""]
        of_series = await semantics.classify(frame["note"], LABELS)
        assert [entry["label"] for entry in of_series["result"]] == ["fruit", None, "tools", "fruit"]
        matched = await semantics.compare(["saw tools"], against=frame, against_field="note")
        assert matched["result"][0]["score"] == 1


async def test_a_database_is_read_while_it_is_written(caller):
    with closing(sqlite3.connect(caller.root / "shop.db", isolation_level=None)) as database:
        database.executescript(
            """PRAGMA journal_mode = WAL; CREATE TABLE orders (id, note); CREATE VIRTUAL TABLE other USING fts5(note);
            CREATE VIEW broken AS SELECT * FROM gone;
            CREATE VIEW "late ones" AS SELECT * FROM orders WHERE id > 1; INSERT INTO orders VALUES (1, 'apple')"""
        )
        for number, note in [(2, "pear"), (3, "plum")]:
            database.execute("INSERT INTO orders VALUES (?, ?)", (number, note))
            answer = await caller.search(note, paths=["shop.db#late ones"], field="note")
            assert (answer["total"], answer["result"][0]["text"]) == (number - 1, note)
    assert "one of: orders, other, late ones." in await caller.error(
        "semantic_search", query="x", paths=["shop.db#none"]
    )


def test_parquet_values_are_as_duckdb_shows_them():
    table = pyarrow.table(
        {
            "text": ["a"],
            "small": pyarrow.array([19.99], pyarrow.float32()),
            "list": [["bug", None]],
            "struct": [{"name": "Ann", "day": datetime.date(2020, 1, 1)}],
            "map": pyarrow.array([[("a", 1)]], pyarrow.map_(pyarrow.string(), pyarrow.int8())),
        }
    )
    [expected] = duckdb.from_arrow(table).select("columns(*)::varchar").fetchall()
    document = document_of_bytes(
        "a.parquet", saved(lambda file: pyarrow.parquet.write_table(table, file)), field="text"
    )
    assert tuple(document.records[0].values()) == expected


async def test_the_folders_of_a_partitioned_table_are_columns(caller):
    table = pyarrow.table({"note": ["apple", "apple"], "year": [2025, 2026]})
    pyarrow.parquet.write_to_dataset(table, caller.root / "hive", partition_cols=["year"])
    answer = await caller.search("apple", paths=["hive"], field="note", where="year = 2026")
    assert [hit["path"].split("/")[1] for hit in answer["result"]] == ["year=2026"]
    files = sorted((caller.root / "hive").glob("*/*.parquet"))
    for year, file in enumerate(files, 2025):
        answer = await caller.search("apple", paths=[str(file)], columns=["year"])
        assert answer["result"][0]["columns"] == {"year": str(year)}


async def test_the_workbook_has_texts_as_texts_and_values_as_values(caller):
    rows = [
        {"note": "=1+1 fruit", "code": "007", "price": "$1,200.50", "day": "2026-03-05"},
        {"note": "'saw tools", "code": "12", "price": "$3.00", "day": ""},
    ]
    arguments = {"paths": [write_table(caller, "book.csv", rows)], "field": "note", "labels": LABELS, "xlsx": True}
    answer = await caller.call("classify_texts", **arguments)
    book = openpyxl.load_workbook(answer["xlsx"])
    assert [row[:5] for row in book["Rows"].values] == [
        ("note", "code", "price", "day", "label"),
        ("=1+1 fruit", "007", 1200.5, datetime.datetime(2026, 3, 5), "fruit"),
        ("'saw tools", "12", 3, None, "tools"),
    ]
    assert book["Rows"]["A2"].data_type == "s"
    assert [row[1:3] for row in book["Counts"].values] == [("label", "count"), ("fruit", 1), ("tools", 1)]
    assert (await caller.call("classify_texts", **arguments))["xlsx"] == answer["xlsx"]
