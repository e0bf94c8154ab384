"""Tables that are text on disk, and the encodings of text."""

import csv
import io
import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from table_files import read, zipped

TEXTS = ["Café crème, s’il vous plaît", "It costs £5; too much", 'She said "no" twice']
CLEAN = 'id,text\n1,"Café crème, s’il vous plaît"\n2,It costs £5; too much\n3,"She said ""no"" twice"\n'


def rows(document):
    assert not document.field_error
    return [(item.text, item.row, item.line) for item in document.items]


def table(records, separator, **options):
    out = io.StringIO()
    csv.writer(out, delimiter=separator, **options).writerows(records)
    return out.getvalue()


RECORDS = [["id", "text"], *enumerate(TEXTS, 1)]
SAVED_AS = {
    "clean": (CLEAN, 2),
    **{name: (CLEAN.encode(name), 2) for name in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")},
    "CRLF": (CLEAN.replace("\n", "\r\n"), 2),
    "CR": (CLEAN.replace("\n", "\r"), 2),
    "semicolons": (table(RECORDS, ";"), 2),
    "tabs": (table(RECORDS, "\t"), 2),
    "all quoted": (table(RECORDS, ";", quoting=csv.QUOTE_ALL), 2),
    "declared separator": ("sep=;\n" + table(RECORDS, ";"), 3),
    "letter case": (CLEAN.replace("id,text", "ID, Text "), 2),
    "empty rows": (CLEAN.replace("text\n", "text\n\n,\n"), 4),
    "empty columns": (table([["", *record, "", ""] for record in RECORDS], ","), 2),
    "title": ("Ticket export\n" + CLEAN, 3),
    "padded title": ("Ticket export,\n,\n" + CLEAN, 4),
    "title with a comma": ("Tickets, exported in March\n\n" + CLEAN, 4),
    "title that is the field's name": ("Text\n" + CLEAN, 3),
    "one column, unquoted": ("text\n" + "\n".join(TEXTS), 2),
    "many comment lines": ("# exported\n" * 15 + CLEAN, 17),
    "one column with comments": ("# Source: a shop\n# Rows: 3\ntext\n" + "\n".join(TEXTS), 4),
    "one column with a title": ("Ticket export\n\ntext\n" + "\n".join(TEXTS), 4),
}


@pytest.mark.parametrize("field", ["text", None])
@pytest.mark.parametrize(("content", "first_line"), SAVED_AS.values(), ids=SAVED_AS)
def test_a_table_as_people_save_it(content, first_line, field):
    assert rows(read("t.CSV", content, field)) == [(text, n + 1, first_line + n) for n, text in enumerate(TEXTS)]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Die Größe der Tür ändern", "cp1252"),
        ("Моя карта не пришла, верните деньги", "cp1251"),
        ("カードが届きません。返金してください", "shift_jis"),
        ("我的卡还没有到，请退款给我", "gbk"),
        ("Zażółć gęślą jaźń, proszę o zwrot pieniędzy", "cp1250"),
    ],
)
def test_a_legacy_encoding_is_guessed_and_named(text, encoding):
    document = read("t.txt", text.encode(encoding))
    assert document.items[0].text == text
    assert text.encode(encoding).decode(document.guessed_encoding) == text


def test_utf_8_with_a_bad_byte_is_never_read_without_a_word():
    assert read("t.txt", "Größe ändern ".encode() + b"\xff").guessed_encoding


def test_plain_and_coloured_text_needs_no_guess():
    for content in ("plain", "Größe", "\x1b[31mERROR\x1b[0m disk full\n" * 9):
        document = read("t.log", content)
        assert (document.guessed_encoding, document.texts) == (None, [re.sub(r"\x1b\[\d+m", "", content).strip()])


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.csv", 'id,text\n1,one\n2,"never closed\n3,three\n'),
        ("t.csv", "id,text,team\n1,one,a\n2,an unquoted, comma,b\n3,three,c\n"),
        ("t.jsonl", '\n{"text": "one"}\n{"text": \n{"text": "three"}\n'),
        ("t.json", '[\n {"text": "one"},\n {"text": oops},\n {"text": "three"}\n]'),
    ],
)
def test_a_broken_line_is_named_and_costs_only_itself(name, content):
    document = read(name, content, "text")
    assert rows(document) == [("one", 1, 2), ("three", 3, 4)]
    assert document.notes == ["skipped 1 broken row, at line 3 (check its quotes and separators)"]


def test_fields():
    content = 'id,title,body,"a,b"\n1,A title,The body,both\n2,Only title,,\n'
    assert rows(read("t.csv", content, "title, BODY")) == [("A title\nThe body", 1, 2), ("Only title", 2, 3)]
    assert rows(read("t.csv", content, "a,b")) == [("both", 1, 2)]
    assert read("t.csv", content, "body").notes == ["skipped 1 row with nothing in body"]
    for field in (None, "absent", "title,absent"):
        assert "id, title, body, a,b" in str(read("t.csv", content, field).field_error)
    assert "could mean Text, TEXT" in str(read("t.csv", "Text,TEXT\na,b\n", "text").field_error)
    assert read("t.csv", "text,text\na,b\n", "text").texts == ["a\nb"]
    assert read("t.csv", "text,text\na,b\n", "text (2)").texts == ["b"]


def test_a_stray_nul_does_not_make_a_named_file_binary():
    assert len(read("t.csv", CLEAN.replace("much", "much\0")).items) == 3


@pytest.mark.parametrize("before", ["", "started\n" * 50])
def test_the_hole_that_a_crash_leaves_in_a_log_is_no_text(before):
    last = read("a.log", before.encode() + bytes(300) + b"ERROR lost\n", split="lines").items[-1]
    assert (last.text, last.line) == ("ERROR lost", before.count("\n") + 1)


def test_what_is_no_text_is_named_with_what_to_do():
    assert read("a.zip", zipped({"a.log": "a log"})).notes == ["is an archive; unpack it"]
    assert read("a.dat", bytes(300)).notes == ["is binary, not text"]


def test_a_banner_above_a_log_of_json_costs_only_its_line():
    document = read("a.log", "starting server\n" + '{"level":"info","msg":"ready"}\n' * 2, "msg")
    assert (rows(document), "1 broken row, at line 1" in document.notes[0]) == (
        [("ready", 2, 2), ("ready", 3, 3)],
        True,
    )


def test_a_header_whose_last_column_has_no_name_and_lines_after_many_blank_ones():
    document = read("t.csv", "Ticket ID,Issue text,\n101,card declined,call\n\n\n\n102,parcel lost,pay\n")
    assert rows(document) == [("card declined", 1, 2), ("parcel lost", 2, 6)]


@pytest.mark.parametrize(
    "text", ['{"id":{"a":1,"b":2},"body":{"a":"x","b":"y"}}', '{"T1":{"body":"x"},"T2":{"body":"y","tag":1}}']
)
def test_the_field_tells_which_way_an_object_of_objects_runs(text):
    assert read("t.json", text, "body").texts == ["x", "y"]


def test_tables_that_were_typed_joined_or_saved_without_a_header():
    typed = "id,text\n1,late, very late\n2,hello, anyone\nid,text\n3,ok, thanks\n"
    assert rows(read("t.csv", typed, "text")) == [
        ("late, very late", 1, 2),
        ("hello, anyone", 2, 3),
        ("ok, thanks", 3, 5),
    ]
    headless = "1,I was charged twice\n2,The app crashes\n"
    assert "set `field` by position" in read("t.csv", headless).notes[0]
    assert "set `field` by position" in str(read("t.csv", headless, "body").field_error)
    assert rows(read("t.csv", headless, "column 2")) == [("I was charged twice", 1, 1), ("The app crashes", 2, 2)]


def test_a_table_that_is_read_as_text_says_so():
    for name, content in (
        ("t.txt", "id\tbody\n1\ta\n2\tb\n"),
        ("t.json", json.dumps({"t": [{"id": 1, "body": "a"}] * 2})),
    ):
        assert "set `field` to one of id, body" in read(name, content).notes[0]
    assert read("t.txt", "Hello, world\nGoodbye, world\nAgain, world\n").notes == []


def test_nothing_is_lost_without_a_word():
    def texts(*arguments, **options):
        return [item.text for item in read(*arguments, **options).items]

    assert texts("t.json", '["a"]["b"]\n["c"]') == ["a", "b", "c"]
    assert "1 broken row" in read("t.json", '["a"] and more').notes[0]
    assert texts("t.json", '[{"t":"a"},{"t":"\\q"},{"t":"c"}]') == ["a", "c"]
    assert texts("t.log", "[123] one\n[124] two", split="rows") == ["[123] one", "[124] two"]
    assert texts("t.txt", "line one\nline two", split="rows") == ["line one", "line two"]
    assert texts("t.tsv", 'id\ttitle\ttext\n1\t"Best\ta\n2\tok\tb\n3\t27"\tc\n', "text") == ["a", "b", "c"]
    assert texts("t.csv", "Report,Comments\n\nid,comments,score\n1,fine,5\n", "comments") == ["fine"]


def test_json_shapes():
    assert rows(read("t.json", '```json\n// exported\n["one"]\n```')) == [("one", 1, 3)]
    assert rows(read("t.jsonl", '# exported\n{"text": "one"}')) == [("one", 1, 2)]
    assert rows(read("t.jsonl", '["a", "b"]\n["c"]')) == [("a\nb", 1, 1), ("c", 2, 2)]
    assert rows(read("t.json", '["one",\n"two"]')) == [("one", 1, 1), ("two", 2, 2)]
    assert rows(read("t.json", '{"n": 1,\n"rows": [{"a": {"b": "deep"}}]}', "a.b")) == [("deep", 1, 2)]
    assert rows(read("t.json", '{"text": "one"}\n{"text": "\\ud800"}')) == [("one", 1, 1), ("\ufffd", 2, 2)]
    assert rows(read("package.json", '{"name": "plain text"}')) == [('{"name": "plain text"}', None, 1)]


cells = st.text('ab é,;\t"\n字\u2028', min_size=1).map(str.strip).filter(bool)


@given(st.lists(cells, min_size=1, max_size=8), st.sampled_from([",", ";", "\t", "jsonl", "json"]))
def test_whatever_a_writer_wrote_is_read_back_with_true_lines(texts, form):
    records = [{"id": str(n), "text": text} for n, text in enumerate(texts)]
    if form == "jsonl":
        name, content = "t.jsonl", "\n".join(json.dumps(record, ensure_ascii=False) for record in records)
        expected = [(n + 1, n + 1) for n in range(len(texts))]
    elif form == "json":
        name, content = "t.json", json.dumps(records, indent=1)
        expected = [(2 + 4 * n, 5 + 4 * n) for n in range(len(texts))]
    else:
        name, content = "t.csv", table([["id", "text"], *enumerate(texts)], form)
        ends = [2 + n + "".join(texts[: n + 1]).count("\n") for n in range(len(texts))]
        expected = [(end - text.count("\n"), end) for end, text in zip(ends, texts, strict=True)]
    items = read(name, content, "text").items
    assert [item.text for item in items] == texts
    assert [(item.line, item.end_line) for item in items] == expected


@given(
    st.binary(max_size=200) | st.text('a,;"\n[]{}: 1', max_size=60).map(str.encode),
    st.sampled_from(["t.csv", "t.json", "t.jsonl", "t.txt"]),
    st.sampled_from([None, "a"]),
)
def test_no_bytes_break_a_reader(data, name, field):
    assert all(item.text.strip() and 1 <= item.line <= item.end_line for item in read(name, data, field).items)


@pytest.mark.parametrize("field", ['"Title, short","Comments, if any"', "Title, short,Comments, if any"])
def test_fields_with_commas_find_their_header_below_a_title(field):
    content = 'Export,from,May\nId,"Title, short","Comments, if any"\n1,Late,A week late\n'
    assert rows(read("t.csv", content, field)) == [("Late\nA week late", 1, 3)]
