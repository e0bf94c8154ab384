"""The loop of a search: read on, ask several things, find more like this, and follow a name."""

import json
import os

import openpyxl
import pytest

from rig import command, in_memory

CLAUSES = [
    "The supplier delivers every Monday.",
    "Invoices are due in thirty days.",
    "Either side may withdraw in writing.",
    "Disputes go to the harbour court.",
]
CONTRACT = "\n\n".join(CLAUSES) + "\n"
SENTENCES = [f"Sentence number{n} is about the lighthouse and its keeper, at some length." for n in range(80)]
KEY = "-----BEGIN PRIVATE KEY-----\n" + "Ab1" * 30 + "\n-----END PRIVATE KEY-----\n"


async def opened(caller, place, **arguments):
    answer = await caller.call("semantic_search", at=place, **arguments)
    [hit] = answer["result"]
    return hit, answer.get("note", "")


async def test_context_gives_the_neighbours_within_a_file(caller):
    caller.write("around/a.md", CONTRACT)
    caller.write("around/b.md", "Another file begins here.\n")
    answer = await caller.search("invoices due", paths=["around"], k=1, context=5)
    assert answer["result"][0]["before"] == CLAUSES[0]
    assert answer["result"][0]["after"] == "\n\n".join(CLAUSES[2:])
    answer = await caller.search("two", ["one", "two", "three", "four"], k=1, context=1)
    assert (answer["result"][0]["before"], answer["result"][0]["after"]) == ("one", "three")


async def test_a_neighbour_that_is_cut_keeps_its_near_end(caller):
    path = caller.write("near.txt", "far " * 200 + "close\nneedle\nclose" + " far" * 200)
    answer = await caller.search("needle", paths=[path], split="lines", k=1, context=1, max_chars=900)
    hit = answer["result"][0]
    assert (hit["before"][0], hit["before"][-5:], hit["after"][:5], hit["after"][-1]) == ("…", "close", "close", "…")


async def test_next_reads_a_whole_file_once(caller):
    rows = json.dumps([{"body": f"row number{n}"} for n in range(5)])
    for name, text, arguments, expected in (
        ("walk.md", CONTRACT, {}, CLAUSES),
        ("walk.json", rows, {"field": "body"}, [f"row number{n}" for n in range(5)]),
    ):
        hit = {"next": f"{caller.write(name, text)}:1"}
        texts = []
        while "next" in hit:
            hit, _ = await opened(caller, hit["next"], **arguments)
            texts.append(hit["text"])
        assert texts == expected


async def test_every_place_that_is_shown_opens_its_hit(caller):
    book = openpyxl.Workbook()
    for name in ("Spring", "Autumn"):
        sheet = book.create_sheet(name)
        for row in (["id", "remark"], [1, f"the lighthouse in {name}"], [2, f"the keeper in {name}"]):
            sheet.append(row)
    caller.write("places/a.md", CONTRACT)
    caller.write("places/copy.md", CONTRACT)
    caller.write("places/paragraph.md", "# Title\n\n" + " ".join(SENTENCES[:10]))
    caller.write("places/endless.md", " ".join(SENTENCES[10:]))
    caller.write("places/rows.json", json.dumps([{"body": f"row number{n}"} for n in range(3)]))
    book.save(caller.root / "places/book.xlsx")
    hits = (await caller.search("lighthouse", paths=["places"], k=100, max_chars=80_000))["result"]
    assert {hit["path"].rpartition("/")[2] for hit in hits} >= {"paragraph.md", "endless.md", "rows.json", "book.xlsx"}
    for hit in hits:
        for place in (hit.get("at", f"{hit['path']}:{hit['line']}"), *hit.get("also_at", ())):
            alone = (await opened(caller, place))[0]["text"]
            assert alone == hit["text"] or hit["path"].endswith("endless.md")
            assert (await opened(caller, place, paths=["places"]))[0]["text"] == alone
    assert "book.xlsx#Autumn:2" in await caller.error("semantic_search", at="places/book.xlsx:2")
    hit, _ = await opened(caller, "places/book.xlsx#Spring:3", paths=["places"], context=3)
    assert ("lighthouse in Spring" in hit["before"], hit["after"]) == (True, "")


async def test_a_paragraph_is_one_hit_and_gives_way_to_its_passage(caller):
    paragraph = " ".join(SENTENCES[:12])
    arguments = {"paths": [caller.write("long.md", f"{paragraph}\n\nSomething else entirely.\n")], "k": 2}
    hits = (await caller.search("number11 lighthouse", **arguments))["result"]
    assert [hit["text"] for hit in hits] == [paragraph, "Something else entirely."]
    hits = (await caller.search("number11 lighthouse", max_chars=950, **arguments))["result"]
    assert ("number11" in hits[0]["text"], "number0 " in hits[0]["text"]) == (True, False)


@pytest.mark.parametrize(
    ("name", "text", "reason"),
    [
        (".hidden/a.md", "words", "hidden"),
        ("secrets.json", "words", "key or credential"),
        ("build/out.txt", "words", "ignored"),
        ("notes.txt", KEY, "key or credential"),
    ],
)
async def test_a_place_is_screened_as_a_search_is(caller, name, text, reason):
    caller.write("screened/.gitignore", "build/\n")
    path = caller.write(f"screened/{name}", text)
    assert reason in await caller.error("semantic_search", at=f"{path}:1")
    assert reason in await caller.error("semantic_search", like=f"{path}:1", documents=["words"])
    await caller.search("words", paths=[path])
    assert (await opened(caller, f"{path}:1"))[0]["path"] == path


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"at": "../outside.txt:1"}, "outside the folders"),
        ({"like": "odd.md", "paths": ["odd.md"]}, "path and a line"),
        ({"at": "odd.md:5-3"}, "ends before it begins"),
        ({"at": "nothing"}, "Give a file or a folder"),
        ({"at": "absent.md:1"}, "does not exist"),
        ({"at": "odd.md:99"}, "The nearest is odd.md:7"),
        ({"at": "odd.md#item4:1"}, "Nothing is at"),
        ({"at": "odd.md:1", "query": "a"}, "only one of them"),
        ({"at": "odd.md:1", "paths": ["odd.md"], "where": "line > 2"}, "does not meet"),
        ({"paths": ["odd.md"]}, "`query` is missing"),
        ({"queries": ["a", " "], "paths": ["odd.md"]}, "`queries[1]` is blank"),
        ({"queries": ["a"] * 21, "paths": ["odd.md"]}, "limit of 20"),
    ],
)
async def test_what_cannot_be_asked_names_its_cause(caller, arguments, cause):
    caller.write("odd.md", CONTRACT)
    assert cause in await caller.error("semantic_search", **arguments)


async def test_a_stale_place_says_so_and_where_its_text_went(caller):
    path = caller.write("stale.md", CONTRACT)
    await caller.search("withdraw", paths=[path], k=1)
    caller.write(path, CONTRACT + "\nA clause was added at the end.\n")
    assert (await opened(caller, "stale.md:5"))[1] == ""
    caller.write(path, "A preamble was put in front.\n\n" + CONTRACT)
    for _ in range(2):
        hit, note = await opened(caller, "stale.md:5")
        assert (hit["text"], "is stale" in note, "now at stale.md:7" in note) == (CLAUSES[1], True, True)
    assert "may be stale" in (await opened(caller, "stale.md:3"))[1]


async def test_only_the_place_whose_text_changed_is_stale(caller):
    path = caller.write("fruit.json", json.dumps([{"body": word} for word in ("apple", "banana", "cherry")]))
    await caller.search("banana", paths=[path])
    caller.write(path, json.dumps([{"body": word} for word in ("apple", "banana", "sour cherry")]))
    notes = [(await opened(caller, f"{path}#item{n}:1"))[1] for n in (1, 2, 3)]
    assert ["is stale" in note for note in notes] == [False, False, True]


async def test_a_file_whose_name_holds_a_hash_is_no_sheet(caller):
    caller.write("hashes/notes", "the first file")
    caller.write("hashes/notes#2.txt", "the second file")
    assert (await opened(caller, "hashes/notes#2.txt:1", paths=["hashes"]))[0]["text"] == "the second file"


def test_the_command_reads_on_and_knows_a_stale_place_from_another_run(folder):
    command(folder, "--version")
    (folder / "root" / "a.md").write_text(CONTRACT)
    printed = command(folder, "search", "--at", "a.md:3", "--context", "1").stdout
    assert printed.splitlines()[1:5] == [
        f"  | {CLAUSES[0]}",
        f"3 {CLAUSES[1]}",
        f"  | {CLAUSES[2]}",
        "Read on at a.md:7",
    ]
    (folder / "root" / "a.md").write_text("A preamble was put in front.\n\n" + CONTRACT)
    assert "may be stale" in command(folder, "search", "--at", "a.md:3").stderr
    printed = command(
        folder, "search", "--queries", "harbour", "--queries", "Monday", ".", "-k", "1", "--match", "keywords"
    )
    lines = printed.stdout.splitlines()
    assert (lines[0], lines[2], lines[4], lines[6]) == (
        "Query 0: harbour",
        f"9 {CLAUSES[3]}",
        "Query 1: Monday",
        f"3 {CLAUSES[0]}",
    )


async def test_queries_take_turns_and_get_what_they_would_alone(caller):
    arguments = {"paths": [caller.write("turns.md", CONTRACT)], "k": 2}
    queries = ["supplier Monday invoices", "harbour court", "supplier delivers withdraw"]
    alone = [(await caller.search(query, **arguments))["result"] for query in queries]
    expected = {}
    for rank in range(2):
        for number, hits in enumerate(alone):
            expected.setdefault(hits[rank]["index"], hits[rank] | {"query": number})
    answer = await caller.call("semantic_search", queries=queries, **arguments)
    assert answer["result"] == list(expected.values())
    assert len(expected) < 6


async def test_a_brief_hit_shows_the_sentence_that_matched_whatever_the_note_takes(caller):
    for n in range(6):
        caller.write(f"brief/{n}.md", f"{SENTENCES[n]} {SENTENCES[n + 1]} Slugs stay away from a ring of shells, {n}.")
        caller.write(f"brief/a damaged document with a long name, number {n}.docx", "no zip")
    hits = (await caller.search("slugs", paths=["brief"], brief=True))["result"]
    assert [hit["text"][:-3] for hit in hits] == ["Slugs stay away from a ring of shells,"] * 5


async def test_like_leaves_out_its_item_but_not_a_copy(caller):
    caller.write("like/a.md", CONTRACT)
    caller.write("like/b.md", f"Invoices are due in sixty days.\n\n{CLAUSES[1]}\n")
    hits = (await caller.call("semantic_search", like="like/a.md:3", paths=["like"], k=10))["result"]
    places = [(hit["path"], hit["line"]) for hit in hits]
    assert places[:2] == [("like/b.md", 3), ("like/b.md", 1)]
    assert (("like/a.md", 3) in places, "also_at" in hits[0]) == (False, False)


CODE = {
    "gate.py": "def open_gate(ticket):\n    return ticket.is_valid\n",
    "open/gate.py": "def open(gate):\n    # Open the gate: open gate, open gate.\n    return gate.open_gates()\n",
    "a/b/c/far.py": "def run(visitor, queue, weather):\n    return open_gate(visitor.ticket) and weather\n",
    "tests/test_far.py": "def test_run():\n    assert open_gate(None)\n",
    "other.py": "def paint():\n    return OPEN_GATE\n",
}


@pytest.mark.parametrize("query", ["open_gate", "open_gate()", "def open_gate", "gate.open_gate", "`open_gate`"])
async def test_a_name_gives_its_definition_and_then_every_use(caller, query):
    for name, text in CODE.items():
        caller.write(f"named/{name}", text)
    answer = await caller.search(query, paths=["named"])
    paths = [hit["path"].removeprefix("named/") for hit in answer["result"]]
    assert (paths, answer["occurrences"]) == (["gate.py"], 3)
    assert answer["uses"] == [
        "named/a/b/c/far.py:2 run: return open_gate(visitor.ticket) and weather",
        "named/tests/test_far.py:2 test_run: assert open_gate(None)",
    ]
    hits = (await caller.search(query, paths=["named"], k=5))["result"]
    assert [hit["path"] for hit in hits] == ["named/gate.py", "named/a/b/c/far.py", "named/tests/test_far.py"]


@pytest.mark.parametrize(
    ("query", "files", "occurrences"),
    [
        ("close_gate", CODE, 0),
        ("weather", CODE, 1),
        ("open the gate", CODE, None),
        ("example.org", CODE, None),
        ("harbour", {"a.md": CONTRACT}, None),
        ("HarbourCourt", {"a.md": CONTRACT}, 0),
    ],
)
async def test_occurrences_are_for_names_of_code(caller, query, files, occurrences):
    paths = [caller.write(f"counted/{name}", text) for name, text in files.items()]
    answer = await caller.search(query, paths=paths)
    assert answer.get("occurrences") == occurrences
    assert ("is nowhere" in answer.get("note", "")) == (occurrences == 0)


async def test_modified_is_a_column_of_passages_and_rows(caller):
    for name, text, day in (("old.md", "old words", 10), ("new.md", "new words", 50), ("t.csv", "a,b\n1,words", 50)):
        os.utime(caller.root / caller.write(f"recent/{name}", text), (0, (day + 0.5) * 86_400 + 10**9))
    answer = await caller.search("words", paths=["recent"], where="modified > '2001-10-01'", columns=["modified"])
    assert {hit["path"]: hit["columns"]["modified"][:7] for hit in answer["result"]} == {
        "recent/new.md": "2001-10",
        "recent/t.csv": "2001-10",
    }
    answer = await caller.call("cluster_texts", paths=["recent/*.md"], groups=1, by="month(modified)")
    assert answer["result"][0]["counts_by"] == {"2001-09": 1, "2001-10": 1}
    path = caller.write("dated.csv", "body,Modified\nwords,1999-01-01\n")
    assert (await caller.search("words", paths=[path], where="modified < '2000-01-01'"))["total"] == 1


async def test_keywords_and_places_need_no_model(folder, monkeypatch):
    monkeypatch.setattr("mcp_local_semantics.server.embedding.models.describe", None)
    async with in_memory(folder, encoder="auto") as caller:
        path = caller.write("a.csv", f"body\n{'filler words ' * 400} harbour\nother\n")
        hit = (await caller.search("harbour", paths=[path], match="keywords"))["result"][0]
        assert (hit["text"].endswith("harbour"), len(hit["text"]) < 700) == (True, True)
        assert (await opened(caller, "a.csv:3"))[0]["text"] == "other"


@pytest.mark.parametrize(
    ("typed", "written"),
    [("lodz", "Łódź"), ("soren", "Søren"), ("dang", "Đặng"), ("thor", "Þór"), ("oeuvre", "œuvre"), ("am", "ấm")],
)
async def test_a_word_is_found_without_its_accents(caller, typed, written):
    answer = await caller.search(typed, ["nothing here", f"in {written} today"], match="keywords")
    assert (answer["result"][0]["index"], answer["result"][0]["score"] > 0) == (1, True)
