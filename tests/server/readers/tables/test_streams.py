"""A table that is streamed from disk has the rows of one that is read whole."""

import io
import json

import pyarrow
import pyarrow.parquet
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from table_files import on_disk

from mcp_local_semantics.server.items.reading import content_of
from mcp_local_semantics.server.readers import decoding
from mcp_local_semantics.server.readers.content import ReadOptions
from mcp_local_semantics.server.readers.tables import streams
from mcp_local_semantics.server.readers.tables.streams import TableStream, can_stream

BODY = "".join(f'{n};"Größe {n}\r\nin two lines";\r\n' for n in range(300))
CSV = f'sep=;\r\nExport\r\nid;text;\r\n{BODY}7;"never closed\r\n8;last;late\r\n'
JSON_LINES = "# export\n" + "".join(json.dumps({"id": n, "a": {"b": "é"}}) + "\n" for n in range(300)) + "{broken"


def parquet():
    table = pyarrow.table({"id": range(300), "text": ["a b"] * 300})
    pyarrow.parquet.write_table(table, data := io.BytesIO(), row_group_size=70)
    return data.getvalue()


@pytest.fixture(autouse=True)
def small_parts(monkeypatch):
    monkeypatch.setattr(decoding, "_PART_BYTES", 1001)
    monkeypatch.setattr(streams, "_CHUNK_BYTES", 300)


def whole_table(file):
    [table] = content_of(file, ReadOptions()).tables
    return table


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.csv", CSV),
        ("t.csv", CSV.encode("utf-16")),
        ("t.csv", CSV.replace("\r\n", "\r") + "\x1a"),
        ("t.jsonl", JSON_LINES),
        ("t.parquet", parquet()),
    ],
    ids=["UTF-8", "UTF-16", "CR", "JSON Lines", "Parquet"],
)
def test_batches_have_the_rows_their_numbers_and_the_share_done(tmp_path, name, content):
    file = on_disk(tmp_path / name, content)
    assert can_stream(file)
    stream = TableStream(file, None)
    batches = list(stream.batches(70))
    whole = whole_table(file)
    assert [row for batch in batches for row in batch.rows] == list(whole.rows())
    assert (stream.table.header, stream.table.notes) == (whole.header, whole.notes)
    assert [batch.first_number for batch in batches] == [1, 71, 141, 211, 281]
    assert [batch.share_done for batch in batches] == pytest.approx([0.25, 0.5, 0.75, 0.95, 1], abs=0.15)


def test_an_encoding_that_shows_only_far_down_is_guessed_there(tmp_path):
    text = "id,text\n" + "1,plain words\n" * 300 + "2,Die Größe der Tür ändern\n"
    stream = TableStream(on_disk(tmp_path / "t.csv", text.encode("cp1252")), "text")
    assert list(stream.table.rows())[-1].cells["text"] == "Die Größe der Tür ändern"
    assert stream.guessed_encoding


def test_a_quote_that_stays_open_too_long_costs_only_its_line(tmp_path, monkeypatch):
    monkeypatch.setattr(streams, "_MOST_ROW_CHARS", 100)
    file = on_disk(tmp_path / "t.csv", 'id,text\n1,"open\n' + "2,plain\n" * 100 + '3,27"\n')
    assert [row.broken for row in TableStream(file, "text").table.rows()] == [True] + [False] * 101


def test_what_must_be_read_whole(tmp_path):
    pretty = json.dumps({"id": 1}, indent=1) * 2
    for name, content in (("t.jsonl", pretty), ("t.jsonl", "[1, 2]"), ("t.json", "[1]"), ("t.txt", CSV)):
        assert not can_stream(on_disk(tmp_path / name, content))


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text('ab,,"\n\n é', max_size=80), st.integers(8, 20))
def test_any_text_gives_the_same_rows_wherever_it_is_cut(tmp_path, monkeypatch, text, part_bytes):
    monkeypatch.setattr(decoding, "_PART_BYTES", part_bytes)
    file = on_disk(tmp_path / "t.csv", ("id,text\n" + text).encode("utf-8-sig"))
    assert list(TableStream(file, None).table.rows()) == list(whole_table(file).rows())
