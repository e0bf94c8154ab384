import os
import re
import sys

import pytest

from mcp_local_semantics.server.files.roots import Roots
from mcp_local_semantics.server.items import index, reading

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs links and pipes")


async def read(caller, *paths, **arguments):
    """The places of the items, and the note."""
    answer = await caller.call("classify_texts", paths=list(paths), labels=["a", "b"], **arguments)
    return [f"{row['path']}:{row['line']}" for row in answer["result"]], answer.get("note", "")


async def test_a_walk_honours_gitignore_and_counts_what_it_skips(caller):
    names = "a.md a.log keep.log build/b.md .hidden/c.md src/d.py src/gen.py src/e.log src/deep/gen.py"
    for name in names.split():
        caller.write(f"repo/{name}", "text")
    caller.write("repo/.gitignore", "*.log\r\n!keep.log\r\nbuild/\r\n!\r\n")
    caller.write("repo/src/.gitignore", "/gen.py\n")
    caller.write("repo/data.bin", b"\0\1\2\3" * 50)
    caller.write("repo/empty.py", "")
    caller.write("repo/a.md", "café".encode("cp1252"))
    places, note = await read(caller, "repo")
    assert "café".encode("cp1252").decode(re.search(r"Guessed the encoding: (\S+) for repo/a.md", note)[1]) == "café"
    assert places == ["repo/a.md:1", "repo/keep.log:1", "repo/src/d.py:1", "repo/src/deep/gen.py:1"]
    assert "1 binary, 1 empty, 3 hidden, 4 ignored by .gitignore" in note
    assert (await read(caller, "repo/src"))[0] == places[2:]
    assert (await read(caller, "repo/**/*.{py,md}"))[0] == [places[0], *places[2:]]
    assert (await read(caller, "repo/build", "repo/a.*", "repo/a.md"))[0] == [
        "repo/build/b.md:1",
        "repo/a.log:1",
        places[0],
    ]


async def test_globs_respect_brackets_in_names_and_ignore_rules_below_a_match(caller):
    for name in ("[id]/page.txt", "pack/a.txt", "pack/build/b.txt"):
        caller.write(f"app/{name}", "text")
    caller.write("app/.gitignore", "build/")
    assert (await read(caller, "app/[id]/*.txt", "app/pa*"))[0] == ["app/[id]/page.txt:1", "app/pack/a.txt:1"]


@posix
async def test_a_named_link_keeps_its_own_name_and_kind(caller):
    (caller.root / "linked.csv").symlink_to(caller.write("blob", "text\none\n"))
    assert (await read(caller, "linked.csv"))[0] == ["linked.csv:2"]


async def test_what_one_item_is(caller):
    path = caller.write("split/[one].txt", "first line of the text\nsecond line\n\n\nthird line of the text\n")
    assert (await read(caller, path))[0] == [f"{path}:{line}" for line in (1, 2, 5)]
    assert (await read(caller, path, split="passages"))[0] == [f"{path}:{line}" for line in (1, 5)]
    assert (await read(caller, "split"))[0] == (await read(caller, "split/*.txt"))[0] == [f"{path}:1"]
    hit = (await caller.search("third", paths=["split"]))["result"][0]
    assert (*hit["best_lines"], "similarity" in hit) == (5, 5, True)


async def test_a_hit_in_a_long_file_says_where_its_excerpt_is(caller):
    path = caller.write("long.txt", "\n" + "Nothing much is said here.\n" * 200 + "\nThe zebra is here.\n")
    hit = (await caller.search("zebra", paths=[path], split="files"))["result"][0]
    assert (hit["line"], hit["end_line"]) == (1, 203)
    assert hit["text_line"] + hit["text"].count("\n") == 203


@posix
async def test_nothing_outside_the_roots_is_read_and_nothing_hangs(caller):
    secret, links = caller.folder / "secret.txt", caller.root / "links"
    secret.write_text("secret")
    caller.write("links/real.txt", "text")
    for name, target in {
        "out.txt": secret,
        "up": caller.folder,
        "loop": "loop",
        "self": ".",
        "alias": "real.txt",
    }.items():
        (links / name).symlink_to(target)
    os.mkfifo(links / "pipe")
    places, note = await read(caller, "links")
    assert places == ["links/real.txt:1"]
    assert "1 broken or looping link, 2 linked outside the roots, 1 pipe or device" in note
    for path in (
        str(secret),
        "../secret.txt",
        "links/out.txt",
        "links/up/secret.txt",
        "../*.txt",
        "links/loop/../up/secret.txt",
        "links/loop/../up/*.txt",
        "../absent",
    ):
        assert "add its folder to MCP_SEMANTICS_ROOTS" in await caller.error("cluster_texts", paths=[path])
    assert "pipe or a device" in await caller.error("cluster_texts", paths=["links/pipe"])
    assert "could not be read" in await caller.error("cluster_texts", paths=["links/loop"])
    assert "gave no text" in await caller.error("cluster_texts", paths=["links/*/../../secret.txt"])


async def test_one_bad_path_is_named_and_does_not_fail_the_call(caller, monkeypatch):
    good, locked = caller.write("some/good.txt", "text"), caller.write("some/locked.txt", "text")
    read_bytes = reading.read_bytes

    def refuse(path, limit):
        if path.endswith("locked.txt"):
            raise PermissionError(13, "Permission denied")
        return read_bytes(path, limit)

    monkeypatch.setattr(reading, "read_bytes", refuse)
    places, note = await read(caller, good, locked, "some/god.txt", "some/*.csv")
    assert places == [f"{good}:1"]
    for part in ("locked.txt: could not be read (Permission denied)", "Did you mean some/good.txt?", "No file matches"):
        assert part in note


async def test_an_edit_shows_at_once_and_costs_only_what_changed(caller, monkeypatch):
    paragraphs = [f"This is paragraph number{n} of the edited file." for n in range(30)]
    caller.write("edit/a.md", "\n\n".join(paragraphs))
    caller.write("edit/b.md", "Another file, which stays as it is.")
    await caller.search("zebras7", paths=["edit"])
    opened, read_document = [], index.read_document
    monkeypatch.setattr(
        index, "read_document", lambda file, *rest: opened.append(file.shown) or read_document(file, *rest)
    )
    await caller.search("zebras7", paths=["edit"])
    before, stamp = (await caller.status())["encoded"], (caller.root / "edit/a.md").stat()
    caller.write("edit/a.md", "\n\n".join(paragraphs).replace("number7", "zebras7"))
    os.utime(caller.root / "edit/a.md", ns=(stamp.st_atime_ns, stamp.st_mtime_ns + (sys.platform == "win32") * 1000))
    assert (await caller.search("zebras7", paths=["edit"]))["result"][0]["best_lines"][0] == 15
    assert (opened, (await caller.status())["encoded"] - before) == (["edit/a.md"], 1)


def test_where_the_roots_come_from(tmp_path, monkeypatch):
    setting, offered, project = (tmp_path / name for name in "abc")
    project.mkdir()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(project))
    assert Roots.choose((setting,), [str(offered)]).folders == (str(setting),)
    assert Roots.choose((), [str(offered)]).folders == (str(offered),)
    assert Roots.choose((), []).folders == (str(project),)
    monkeypatch.delenv("CLAUDE_PROJECT_DIR")
    assert Roots.choose((), []).folders == (str(tmp_path),)
    monkeypatch.chdir(tmp_path.anchor)
    assert Roots.choose((), []).folders == ()
