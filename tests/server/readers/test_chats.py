"""A chat's item is one message, and a nested value reads as its words."""

import json

import pytest
from made_files import document_of_bytes

from mcp_local_semantics.server.readers.chats.slack_users import users_file
from mcp_local_semantics.server.readers.tables.nested import words_of

SAID = "Café at nine\nor ten"
BOLD = ["Café at ", {"type": "bold", "text": "nine"}, "\nor ten"]
ASKED = {"author": {"role": "Ann"}, "create_time": 1773306000.5, "content": {"content_type": "text", "parts": [SAID]}}
EXPORTS = {
    "slack": [{"type": "message", "ts": "1773306000.0001", "user_profile": {"real_name": "Ann"}, "text": SAID}],
    "telegram": {"name": "Trip", "messages": [{"date": "2026-03-12 09:00:00", "from": "Ann", "text": BOLD}]},
    "discord": {"messages": [{"timestamp": "2026-03-12 09:00:00", "author": {"name": "Ann"}, "content": SAID}]},
    "messenger": {
        "messages": [{"timestamp_ms": 1773306000000, "sender_name": "Ann", "content": SAID.encode().decode("latin-1")}]
    },
    "assistant": [{"title": "Trip", "mapping": {"root": {"message": None}, "a1": {"message": ASKED}}}],
}


@pytest.mark.parametrize("service", EXPORTS)
def test_each_export_gives_the_message_with_its_sender_and_time(service):
    document = document_of_bytes("chat.json", json.dumps(EXPORTS[service]).encode())
    assert document.texts == [SAID]
    assert (document.records[0]["sender"], document.records[0]["time"]) == ("Ann", "2026-03-12 09:00:00")


@pytest.mark.parametrize("start", ["[12/03/2026, 09:00:11] ", "3/12/26, 9:00\u202fAM - ", "12.03.26,\xa009:00 – "])
def test_whatsapp_keeps_a_message_whole_and_its_notices_out(start):
    lines = ["Ann joined", f"Ann: {SAID}", "Bob: <Media omitted>", "Ann: Note: bring tea"]
    document = document_of_bytes("chat.txt", "\n".join(start + line for line in lines).encode())
    assert document.texts == [SAID, "Note: bring tea"]
    assert [record["sender"] for record in document.records] == ["", "Ann", "Bob", "Ann"]


def test_a_log_is_no_chat():
    assert not document_of_bytes("app.txt", b"12/03/2026 09:00 - ERROR: disk full\n" * 5).is_table


async def test_slack_names_come_from_its_list_of_users(caller):
    caller.write("slack/users.json", json.dumps([{"id": "U1", "name": "ann", "real_name": "Ann"}]))
    asked = {"ts": "1773306000.0001", "user": "U1", "text": "<@U1> books the cabin &amp; sauna"}
    warned = {"ts": "1773306001.0001", "bot_id": "B1", "text": "", "attachments": [{"text": "Gale warning"}]}
    path = caller.write("slack/trip/2026-03-12.json", json.dumps([asked, warned]))
    hits = (await caller.search("cabin", paths=[path], columns=["sender"], k=2))["result"]
    assert [(hit["text"], hit["columns"]["sender"]) for hit in hits] == [
        ("@Ann books the cabin & sauna", "Ann"),
        ("Gale warning", "B1"),
    ]
    caller.write("slack/users.json", json.dumps([{"id": "U1", "real_name": "Annika"}]))
    assert (await caller.search("cabin", paths=[path], k=1))["result"][0]["text"].startswith("@Annika books")


def test_rich_text_is_one_field_of_words():
    paragraphs = [
        [{"type": "text", "text": "Pictures are "}, {"type": "text", "text": "missing", "marks": []}],
        ["Why?"],
    ]
    description = {"type": "doc", "content": [{"type": "paragraph", "content": parts} for parts in paragraphs]}
    data = json.dumps([{"fields": {"description": description}}]).encode()
    assert document_of_bytes("a.json", data, field="fields.description").texts == ["Pictures are missing\nWhy?"]


def test_all_that_a_message_shows_is_read_and_has_its_own_line():
    pasted = {"sender": "human", "created_at": "2026", "text": "See", "attachments": [{"extracted_content": "walrus"}]}
    parts = [
        {"type": "text", "text": "Here"},
        {"type": "tool_use", "name": "artifacts", "input": {"content": "boiler"}},
    ]
    answered = {"sender": "assistant", "created_at": "2026", "text": "Here", "content": parts}
    text = '[{"chat_messages": [\n' + ",\n".join(map(json.dumps, [pasted, answered]))
    document = document_of_bytes("conversations.json", f"{text}]}}]".encode())
    assert (document.texts, document.places["line"]) == (["See\nwalrus", "Here\nboiler"], [2, 3])


async def test_slack_names_follow_their_file(caller):
    path = caller.write(
        "team/trip/2026-03-12.json", json.dumps([{"ts": "1773306000.1", "user": "U1", "text": "cabin"}])
    )
    for name in ("Ann", "Bobby"):
        caller.write("team/users.json", json.dumps([{"id": "U1", "name": name}]))
        answer = await caller.search("cabin", paths=["team"], columns=["sender"], k=1)
        assert answer["result"][0]["columns"] == {"sender": name}
    assert users_file(str(caller.root / path), str(caller.root / "team" / "trip")) is None


def test_a_ticket_with_a_thread_is_no_chat():
    thread = [{"sender": "Ann", "date": "2026-03-12", "text": "Thanks"}]
    data = json.dumps([{"description": "The pump leaks at night", "messages": thread}]).encode()
    assert document_of_bytes("a.json", data, field="description").texts == ["The pump leaks at night"]


@pytest.mark.parametrize(
    ("value", "words"),
    [
        ({"type": "article", "title": "Zebra", "content": ["One"]}, "type: article, title: Zebra, content: One"),
        ({"type": "section", "text": "Intro", "children": ["More"]}, "Intro\nMore"),
        ([{"type": "comment", "text": "Hi"}, {"type": "note", "text": "Yes"}, {"body": "Kept"}], "Hi\nYes\nbody: Kept"),
    ],
)
def test_no_word_of_a_nested_value_is_lost_or_glued(value, words):
    assert words_of(value).strip() == words
