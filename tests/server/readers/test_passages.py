from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from made_files import document_of_bytes

from mcp_local_semantics.server.readers.passages import code, prose


def items_of(name, text):
    document = document_of_bytes(name, text)
    places = [{"section": None} | document.place(position) for position in range(len(document.texts))]
    return [SimpleNamespace(text=text, **place) for text, place in zip(document.texts, places, strict=True)]


@pytest.mark.parametrize(
    ("code", "section"),
    [
        ("class A {\n  int a;\n\n  int doPeek() throws IOException {\n    if (a) {\n    }\n  }\n}", "A.doPeek"),
        ("class K {\n  a = 1;\n\n  handle = async (e: Event) => {\n  };\n}", "K.handle"),
        ("class K {\n  a = 1;\n\n  two<T>(\n    a: T,\n  ): T {\n  }\n}", "K.two"),
        ("std::string Foo::name() const {\n  while (a) {\n  }\n}", "name"),
        ("deploy() {\n  echo hi\n}", "deploy"),
        ("fun <T> load(x: T) = x", "load"),
        ("clean <- function(x) x", "clean"),
        ("def outer():\n    a = 1\n    def inner():\n        pass\n\n" + "    call(a_long_name)\n" * 60, "outer"),
    ],
)
def test_the_last_passage_knows_its_definition(code, section):
    assert items_of("a.src", code)[-1].section == section


@pytest.mark.parametrize(
    ("text", "section"),
    [
        ("---\n# draft\ntitle: >-\n  Trip\n---\n", "Trip"),
        ("# Top\n\n<!--\n# Old\n-->\n\n````\n```\n# No\n```\n````\n", "Top"),
        ("===\nTop\n===\n\nPart\n====\n\nDeep\n++++\n", "Top > Part > Deep"),
    ],
)
def test_the_last_paragraph_knows_its_headings(text, section):
    assert items_of("a.md", text + "\nThe last paragraph.")[-1].section == section


def test_an_example_in_a_docstring_is_no_definition():
    example = "    class Own(View):\n        def get(self): pass\n"
    code = f'class View:\n    """Use it so:\n\n{example}    """\n\n    def run(self): pass\n'
    assert [item.section for item in items_of("a.py", code)] == ["View", "View.run"]


pieces = st.sampled_from(
    ["word ", "end. ", "\n", "\n\n", "# Title\n", "def f():\n", "```\n", "字", "。", "x" * 300, "\t"]
)


@given(st.lists(st.tuples(pieces, st.integers(1, 40)), max_size=15), st.sampled_from(["prose", "code"]))
def test_passages_fit_and_lose_nothing(parts, kind):
    text = "".join(piece * count for piece, count in parts)
    size = code.PASSAGE_BYTES if kind == "code" else 60
    spans = code.passages(text) if kind == "code" else prose.Outline().passages(text, size)
    passages = [text[span.start : span.end] for span in spans]
    assert "".join("".join(passages).split()) == "".join(text.split())
    assert all(passage == passage.strip() != "" and len(passage.encode()) <= size for passage in passages)


def test_passages_follow_headings_and_definitions():
    guide = (
        "# Setup\n\nInstall the package first.\n\nThen run this:\n\n```\n# no heading\n\nrun\n```\n## Use\nCall it.\n"
    )
    assert [(item.line, item.end_line) for item in items_of("a.md", guide)] == [(1, 3), (5, 11), (12, 13)]
    code = "import os\n\n# Why\n@cache\ndef a():\n    x = 1\n\n    return x\nclass B:\n    def c(self): pass\n\nZ = 1\n"
    assert [(item.line, item.end_line) for item in items_of("a.py", code)] == [(1, 1), (3, 8), (9, 10), (12, 12)]


def test_a_line_added_to_a_long_log_leaves_later_passages_alone():
    log = "".join(f"request {n} was served from the cache\n" for n in range(3000))
    before = {item.text for item in items_of("a.log", log)}
    after = {item.text for item in items_of("a.log", "a new first line of the log\n" + log)}
    assert len(after - before) < 10 < len(before) / 10


def test_asciidoc_has_headings_and_blocks_of_its_own():
    manual = """= Manual

[[oven]]
== Oven

[NOTE]
====
Keep the door shut.
====

----
# not a heading

== nor this
----

Wipe it when it is cold.

Fridge
------

Set it to four degrees.

=== Ice

Defrost it every spring.
"""
    sections = {item.text.split("\n")[-1]: item.section for item in items_of("a.adoc", manual)}
    assert sections == {
        "====": "Manual > Oven",
        "----": "Manual > Oven",
        "Wipe it when it is cold.": "Manual > Oven",
        "Set it to four degrees.": "Manual > Fridge",
        "Defrost it every spring.": "Manual > Fridge > Ice",
    }


def test_a_name_is_defined_where_it_is_code_and_not_in_its_comment():
    comment = "// load reads the whole file, and takes its time over that.\n" * 13
    text = f"{comment}func (s *Store) load() {{\n}}\n\nimpl Show for Store {{\n}}\n\nLIMIT = 3\n"
    passages = [(passage.section, passage.defines) for passage in code.passages(text)]
    assert passages == [("Store.load", ()), ("Store.load", ("load",)), ("Store", ()), (None, ("LIMIT",))]


def test_a_scrap_stays_with_what_follows_and_a_long_table_keeps_its_header():
    rows = "| plums | ripe in late summer |\n" * 15
    items = items_of("a.md", f"Short one.\n\nA paragraph of full length.\n\n| Fruit | Season |\n{rows}")
    assert items[0].text == "Short one.\n\nA paragraph of full length."
    assert [item.section for item in items] == [None, None, "| Fruit | Season |"]
