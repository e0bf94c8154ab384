"""The rules of a walk, without a server: `!`, limits, several roots, and folders that are asked for though ignored."""

import os
import shutil
import subprocess
import sys
from collections import Counter

import pytest

from mcp_local_semantics.errors import InputError
from mcp_local_semantics.server import limits
from mcp_local_semantics.server.files import scope
from mcp_local_semantics.server.files.descent import why_left_out
from mcp_local_semantics.server.files.file import File, read_bytes
from mcp_local_semantics.server.files.roots import Roots, path_of_uri
from mcp_local_semantics.server.files.walk import Walk
from rig import write

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs links and pipes")


def walk(folder, *paths, roots=None, **options):
    result = Walk(list(paths), roots or Roots((os.path.realpath(folder),)), **options)
    return [file.shown for file in result.files], " ".join(result.notes(Counter()))


def test_an_exclusion_leaves_out_files_and_does_not_enter_folders(tmp_path):
    write(tmp_path, "a.md", "a.txt", "old/b.md", "old/c.md", "new/old", "new/a.txt")
    assert "Nothing matched" in walk(tmp_path, "!a\0")[1]
    note = "Skipped files or folders: 2 left out by !."
    assert walk(tmp_path, "!old/", "!./a.txt") == (["a.md", "new/a.txt", "new/old"], note)
    assert walk(tmp_path, "old/b.md", "*.{md,txt}", "!old", "!*.txt") == (["a.md"], note)
    assert walk(tmp_path, f"!{tmp_path / 'old'}", f"!{tmp_path / 'new'}") == (["a.md", "a.txt"], note)


def test_files_come_folder_by_folder_and_one_that_is_named_counts_as_named(tmp_path):
    write(tmp_path, "a.txt", "a/z/deep.txt", "a-b.txt", "b.png")
    roots = Roots((os.path.realpath(tmp_path),))
    files = Walk(["**/*", "a.txt"], roots, is_binary=lambda name: name.endswith(".png")).files
    assert [(file.shown, file.named) for file in files] == [
        ("a/z/deep.txt", False),
        ("a-b.txt", False),
        ("a.txt", True),
    ]
    assert walk(tmp_path, "**/deep.txt")[0] == ["a/z/deep.txt"]


@pytest.mark.parametrize("paths", [["a"], ["a/1", "a/2", "a/3"]])
def test_too_many_files_are_refused(tmp_path, monkeypatch, paths):
    write(tmp_path, "a/1", "a/2", "a/3")
    monkeypatch.setattr(limits, "ITEMS", 2)
    with pytest.raises(InputError, match="more than 2 files"):
        walk(tmp_path, *paths)


def test_too_many_entries_are_refused_though_none_is_wanted(tmp_path, monkeypatch):
    write(tmp_path, "1", "2", "3")
    monkeypatch.setattr(scope, "_MAX_ENTRIES", 2)
    with pytest.raises(InputError, match="the limit for one call"):
        walk(tmp_path, "*.md")


@pytest.mark.parametrize(("path", "cause"), [(" ", "blank"), ("a\0", "invalid"), ("{a,b}" * 7, "at most 64")])
def test_a_path_that_cannot_be_meant_is_refused(tmp_path, path, cause):
    with pytest.raises(InputError, match=cause):
        walk(tmp_path, path)


def test_paths_that_give_nothing_are_named_up_to_five(tmp_path):
    note = walk(tmp_path, str(tmp_path / "far"), "*.md", *"abcde")[1]
    assert note.startswith(f"{tmp_path / 'far'} does not exist. No file matches *.md in ")
    assert note.endswith("2 more paths gave nothing.")


def test_a_path_in_two_roots_is_read_in_the_first_and_a_uri_names_the_other(tmp_path):
    write(tmp_path, "one/a.txt", "two/a.txt")
    roots = Roots.choose((tmp_path / "one", tmp_path / "two"), [])
    result = Walk(["a.txt", (tmp_path / "two/a.txt").as_uri()], roots)
    assert [file.root for file in result.files] == list(roots.folders)
    assert "a.txt is in several roots" in result.problems[0]
    assert path_of_uri("file://C:/work", windows=True) == "C:\\work"


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
@pytest.mark.parametrize("git", ["answers", "fails", "is missing", "is not asked"])
def test_an_ignored_folder_that_is_named_is_read_by_its_own_rules(tmp_path, monkeypatch, git):
    write(tmp_path, "build/a.txt", "build/b.log", "build/c.tmp", "src/d.txt", "src/e.log")
    write(tmp_path, ".gitignore", text="build/\n*.log")
    write(tmp_path, "build/.gitignore", text="*.tmp")
    if git == "fails":
        write(tmp_path, ".git")
    elif git != "is not asked":
        subprocess.run(["git", "init", "-q", tmp_path], check=True)
    if git == "is missing":
        monkeypatch.setenv("PATH", "")
    files, note = walk(tmp_path, "build", "src")
    assert files == ["build/a.txt", "build/b.log", "src/d.txt"]
    assert ("git could not list" in note) == (git in ("fails", "is missing"))


@posix
def test_a_link_is_judged_by_where_it_leads_and_entered_once(tmp_path):
    write(tmp_path, "cache/a.txt", "build/b.txt", "shared/c.txt", "docs/d.txt")
    write(tmp_path, ".gitignore", text="build")
    targets = {"1": "../cache/a.txt", "2": "../build/b.txt", "3": "../shared", "4": "../shared", "5": "."}
    for name, target in targets.items():
        (tmp_path / "docs" / name).symlink_to(target)
    roots = Roots((str(tmp_path),), cache_dir=str(tmp_path / "cache"))
    files, note = walk(tmp_path, "docs", roots=roots)
    assert files == ["docs/3/c.txt", "docs/d.txt"]
    assert note == "Skipped files or folders: 1 ignored by .gitignore, 1 our own cache."


@posix
def test_a_file_that_became_a_pipe_or_a_link_is_not_read(tmp_path):
    write(tmp_path, "a.txt")
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "link").symlink_to("a.txt")
    for name, cause in (("pipe", "not a regular file"), ("link", "symbolic links")):
        with pytest.raises(OSError, match=cause):
            read_bytes(str(tmp_path / name), 10)


@posix
def test_a_working_folder_that_is_gone_is_no_root(tmp_path, monkeypatch):
    monkeypatch.delenv("CLAUDE_PROJECT_DIR", raising=False)
    (tmp_path / "gone").mkdir()
    monkeypatch.chdir(tmp_path / "gone")
    (tmp_path / "gone").rmdir()
    assert Roots.choose((), []).folders == ()


def test_a_pipe_has_no_time_and_is_admitted_and_a_file_that_is_gone_is_not(tmp_path):
    root = os.path.realpath(tmp_path)
    pipe = File("-", "stdin", root, (1, 0, 1, 0), named=True, content=b"a")
    assert pipe.modified == ""
    assert why_left_out(pipe, Roots((root,))) is None
    gone = File(os.path.join(root, "a"), "a", root, (1, 1_800_000_000 * 10**9, 1, 0))
    assert gone.modified.startswith("2027-01-1")
    assert why_left_out(gone, Roots((root,))) == "unreadable"
