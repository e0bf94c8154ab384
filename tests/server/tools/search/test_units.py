"""A hit is a whole unit, `more` points on, and `at` opens ranges and outlines."""

import json

import pytest
import tree_sitter_c
import tree_sitter_go
import tree_sitter_java
import tree_sitter_php
import tree_sitter_python
import tree_sitter_ruby
import tree_sitter_rust
import tree_sitter_typescript
from tree_sitter import Language, Parser

from rig import in_memory

PYTHON = """import os


class Store:
    # It keeps things.
    @staticmethod
    def load(path,
             mode):
        query = \'\'\'
SELECT lighthouse
\'\'\'
        if mode:
            return query
# left behind
        return os.stat(path)
""" + "".join(f"\n    def other{n}(self):\n        return {n}\n" for n in range(9))
SOURCES = {
    "a.py": (tree_sitter_python.language, PYTHON),
    "a.c": (
        tree_sitter_c.language,
        "static struct node* find(int a,\n    int b)\n{\n#ifdef X\n  go(lighthouse);\n#endif\nfail:\n  return 0;\n}\n\n"
        "int other(void) {\n  return 1;\n}\n",
    ),
    "a.go": (
        tree_sitter_go.language,
        "package a\n\n// Load loads.\nfunc (s *Store) Load() string {\n\treturn `\n}\nlighthouse`\n}\n\n"
        "func Other() {\n}\n",
    ),
    "A.java": (
        tree_sitter_java.language,
        "class A {\n  /** Loads. */\n  public int load(int a)\n      throws Error {\n    return lighthouse;\n  }\n"
        + "".join(f"\n  int other{n}() {{\n    return {n};\n  }}\n" for n in range(9))
        + "}\n",
    ),
    "a.php": (
        tree_sitter_php.language_php,
        "<?php\n\nfunction load($a)\n{\n    return <<<TEXT\n}\nlighthouse\nTEXT;\n}\n\nfunction other()\n{\n}\n",
    ),
    "a.rb": (
        tree_sitter_ruby.language,
        "def load(a)\n  lighthouse\nrescue Error\n  nil\nensure\n  close\nend\n\ndef other\n  1\nend\n",
    ),
    "a.rs": (
        tree_sitter_rust.language,
        "/// Loads.\npub fn load<T>(\n    a: T,\n) -> T\nwhere\n    T: Copy,\n{\n    lighthouse(a)\n}\n\n"
        "fn other() {\n}\n",
    ),
    "a.ts": (
        tree_sitter_typescript.language_typescript,
        "export function load<T extends object>(options: {\n  a: T;\n}): T {\n  return lighthouse;\n}\n\n"
        "function other() {\n}\n",
    ),
}
LOG = """commit 1234567890abcdef1234567890abcdef12345678
Author: A <a@example.org>
Date:   Mon Jan 5 10:00:00 2026 +0000

    Retry the upload

diff --git a/src/up.py b/src/up.py
index 1..2 100644
--- a/src/up.py
+++ b/src/up.py
@@ -1,2 +1,2 @@
-tries = 1
+tries = 3
@@ -40,2 +40,2 @@ def send():
-    pause(1)
+    pause(lighthouse)
diff --git a/old.txt b/old.txt
--- a/old.txt
+++ /dev/null
@@ -1 +0,0 @@
-harbour
"""


async def first_hit(caller, query, path):
    return (await caller.search(query, paths=[path], match="keywords"))["result"][0]


@pytest.mark.parametrize("name", SOURCES)
async def test_a_function_ends_where_a_real_parser_says(caller, name):
    grammar, text = SOURCES[name]
    position = text.index("lighthouse")
    node = Parser(Language(grammar())).parse(text.encode()).root_node.descendant_for_byte_range(position, position)
    while not node.type.startswith(("function_", "method")):
        node = node.parent
    hit = await first_hit(caller, "the lighthouse", caller.write(f"languages/{name}", text))
    assert hit["end_line"] == node.end_point[0] + 1
    assert hit["line"] <= node.start_point[0] + 1
    assert hit["text"] == "\n".join(text.split("\n")[hit["line"] - 1 : hit["end_line"]])


async def test_a_long_function_is_one_hit_and_is_cut_around_its_best_passage(caller):
    lines = ["def long():", *(f"    step{n} = harbour({n})" for n in range(300)), "def short():", "    harbour()"]
    lines[200] = "    lighthouse = harbour()"
    answer = await caller.search("harbour lighthouse", paths=[caller.write("long.py", "\n".join(lines))])
    long, short = answer["result"]
    assert (long["section"], long["cut"], "cut" in short) == ("long", True, False)
    assert 75 < long["end_line"] - long["line"] < 80
    assert long["line"] < long["best_lines"][0] <= 201 <= long["best_lines"][1] < long["end_line"]


async def test_a_short_section_and_a_form_come_whole(caller):
    path = caller.write(
        "terms.md", "# Fees\n\nThe lighthouse costs money.\n\nIt is 40 a year.\n\n# Other\n\nNo more.\n"
    )
    assert (await first_hit(caller, "lighthouse", path))["text"].endswith("It is 40 a year.")
    path = caller.write(
        "invoice.txt", "Invoice 17 for the Lighthouse Trust\n\nLamps, 4 at 10.00 each\n\nTotal due: 40.00\n"
    )
    assert (await first_hit(caller, "lighthouse", path))["text"].endswith("Total due: 40.00")


async def test_a_row_of_a_table_in_restructured_text_is_no_heading(caller):
    grid = "+---+------------+\n| x | pad byte   |\n+===+============+\n| c | lighthouse |\n+---+------------+\n"
    simple = "=====  =====\nName   Size\n=====  =====\nlamp   12\n=====  =====\n"
    path = caller.write("struct.rst", f"Formats\n=======\n\n{grid}\n{simple}\nThe end of it all.\n")
    assert (await caller.call("semantic_search", at=path))["outline"] == ["struct.rst:1-16 Formats"]


async def test_a_hunk_is_a_hit_with_its_commit_and_its_file(caller):
    path = caller.write("history.txt", LOG)
    hit = await first_hit(caller, "lighthouse", path)
    assert (hit["line"], hit["end_line"], hit["section"]) == (14, 16, "1234567890 Retry the upload > src/up.py")
    assert (await first_hit(caller, "harbour", path))["section"].endswith("> old.txt")


async def test_more_points_at_the_next_units_and_at_opens_them(caller):
    path = caller.write("many.py", "".join(f"def job{n}():\n    return harbour({n})\n\n\n" for n in range(30)))
    answer = await caller.search("the harbour", paths=[path], k=2)
    following = (await caller.search("the harbour", paths=[path], k=12))["result"][2:]
    assert answer["more"] == [f"many.py:{hit['line']}-{hit['end_line']} {hit['section']}" for hit in following]
    [opened] = (await caller.call("semantic_search", at=answer["more"][0].split()[0]))["result"]
    assert opened["text"] == following[0]["text"]


async def test_a_range_gives_those_lines_or_rows(caller):
    path = caller.write("range.py", PYTHON)
    for first, last in ((7, 9), (1, 30), (12, 12), (2, 5)):
        [hit] = (await caller.call("semantic_search", at=f"{path}:{first}-{last}"))["result"]
        assert hit["text"] == "\n".join(PYTHON.split("\n")[first - 1 : last]).strip("\n")
    path = caller.write("range.csv", "body\none\ntwo\nthree\nfour\n")
    assert [hit["text"] for hit in (await caller.call("semantic_search", at=f"{path}:3-4"))["result"]] == [
        "two",
        "three",
    ]


async def test_a_path_alone_gives_an_outline(caller):
    caller.write("outlined/a.rs", SOURCES["a.rs"][1])
    caller.write("outlined/b.md", "# Guide\n\nWords come here.\n\n## Set up\n\nMore words.\n")
    caller.write("outlined/c.csv", "id,body\n1,one\n2,two\n")
    assert (await caller.call("semantic_search", at="outlined/a.rs"))["outline"] == [
        "outlined/a.rs:1-9 load",
        "outlined/a.rs:11-12 other",
    ]
    assert (await caller.call("semantic_search", at="outlined"))["outline"] == [
        "outlined/a.rs:1-12 load, other",
        "outlined/b.md:1-7 Guide, Set up",
        "outlined/c.csv:2-3 2 rows: id, body",
    ]


async def test_absent_has_only_words_that_are_nowhere(caller):
    caller.write("absent/harbour.md", "Die Urlaubstage are booked early.\n\n灯台は白い。\n")
    answer = await caller.search("when is Urlaub booking in the harbour zeppelin 灯台 飛行船", paths=["absent"])
    assert answer["absent"] == ["zeppelin", "飛行船"]


async def test_a_skipped_file_that_holds_a_name_is_named(caller):
    caller.write("skipping/a.py", "def run():\n    pass\n")
    caller.write("skipping/.tool/settings.json", '{"CACHE_DIR": 1}')
    caller.write("skipping/.github/checks.yml", "env:\n  BUILD_DIR: out\n")
    answer = await caller.search("CACHE_DIR", paths=["skipping"])
    assert (answer["result"], "skipping/.tool/settings.json (hidden)" in answer["note"]) == ([], True)
    assert (await caller.search("BUILD_DIR", paths=["skipping"]))["occurrences"] == 1


async def test_code_comes_before_its_tests_unless_those_are_asked_for(caller):
    caller.write("ranked/upload.py", "def send(chunk):\n    for attempt in range(3):\n        upload(chunk)\n")
    caller.write("ranked/tests/test_send.py", "def test_upload_attempt_is_retried():\n    assert send(b'x')\n")
    for query, path in (("upload attempt retried", "upload.py"), ("the test for an upload attempt", "test_send.py")):
        assert (await caller.search(query, paths=["ranked"]))["result"][0]["path"].endswith(path)


async def test_a_text_answer_is_one_block_with_numbered_lines_that_fits(folder):
    async with in_memory(folder, answers="text") as caller:
        caller.write("a.py", PYTHON)
        caller.write("rows.json", json.dumps([{"body": f"word{n % 7} row{n} " * 9} for n in range(400)]))
        result = await caller.result("semantic_search", query="the lighthouse", paths=["a.py"], k=1)
        assert result.structured_content is None
        assert result.content[0].text.split("\n")[1:4] == [
            "4 class Store:",
            "5     # It keeps things.",
            "6     @staticmethod",
        ]
        jobs = {"compare_texts": {}, "cluster_texts": {}, "classify_texts": {"labels": ["word1", "word2"]}}
        for tool, arguments in jobs.items():
            [block] = (
                await caller.result(tool, paths=["rows.json"], field="body", max_chars=3000, **arguments)
            ).content
            assert ("rows.json" in block.text, len(block.text.encode()) <= 3000) == (True, True)
