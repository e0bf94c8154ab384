"""What may be read: roots, secrets, git's ignore rules, and names as people type them."""

import os
import random
import shutil
import subprocess
import sys
import unicodedata

import pytest
from mcp import Client, types

from mcp_local_semantics import AsyncSemantics
from mcp_local_semantics.server.files.descent import why_left_out
from mcp_local_semantics.server.files.roots import Roots, path_of_uri
from mcp_local_semantics.server.files.walk import Walk
from mcp_local_semantics.server.mcp import build_server
from mcp_local_semantics.server.mcp import roots as client_roots
from rig import Caller, RawServer, keywords

KEY = "-----BEGIN RSA PRIVATE KEY-----\n" + "QUJDREVGR0g0" * 6 + "\n-----END RSA PRIVATE KEY-----\n"
needs_git = pytest.mark.skipif(not shutil.which("git"), reason="needs git")
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs links and a shell")


async def found(caller, *paths, **arguments):
    answer = await caller.search("word", paths=list(paths), k=100, max_chars=80_000, **arguments)
    return sorted({hit["path"] for hit in answer["result"]}), answer.get("note", "")


def walked(folder, start="."):
    return sorted(file.shown for file in Walk([start], Roots((os.path.realpath(folder),))).files)


def git(folder, *arguments):
    line = ["git", "-C", folder, "-c", "user.name=a", "-c", "user.email=a@example.org", *arguments]
    return subprocess.run(line, capture_output=True, text=True, check=True).stdout


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


@pytest.fixture
def repository(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    git(tmp_path, "init", "repository")
    return tmp_path / "repository"


@pytest.mark.parametrize(
    ("uri", "on_windows", "elsewhere"),
    [
        ("file:///c%3A/My%20Work", "c:\\My Work", "/c:/My Work"),
        ("file://server/share/a", "\\\\server\\share\\a", None),
        ("file://localhost/a#b", "\\a#b", "/a#b"),
        ("C:\\work", "C:\\work", None),
        ("/work", None, "/work"),
        ("https://example.org/a", None, None),
    ],
)
def test_roots_as_hosts_spell_them(uri, on_windows, elsewhere):
    assert (path_of_uri(uri, windows=True), path_of_uri(uri, windows=False)) == (on_windows, elsewhere)


@pytest.mark.slow
def test_good_roots_are_kept_beside_bad_ones_and_the_working_folder_never_stands_in(folder):
    write(folder, {"offered/a.txt": "word", "here.txt": "word"})
    with RawServer(folder, {"roots": {}}, roots="") as server:

        def search(*uris):
            server.ask(
                "tools/call", {"name": "semantic_search", "arguments": {"query": "word", "paths": ["."]}}, "call"
            )
            server.reply(server.receive()["id"], {"roots": [{"uri": uri} for uri in uris]})
            return server.receive()["result"]

        answer = search("vscode-vfs://github/a", str(folder / "offered"))["structuredContent"]
        assert ([hit["path"] for hit in answer["result"]], "vscode-vfs" in answer["note"]) == (["a.txt"], True)
        assert "None of the client's roots" in search("vscode-vfs://github/a")["content"][0]["text"]


async def test_roots_that_never_come_are_an_error(folder, monkeypatch):
    monkeypatch.setattr(client_roots, "ROOTS_SECONDS", 0)

    async def refuse(context):
        return types.ErrorData(code=-1, message="no")

    server = build_server(AsyncSemantics(**keywords(folder, roots="")))
    async with Client(server, mode="legacy", list_roots_callback=refuse) as client:
        assert "did not list them" in await Caller(client, folder).error("semantic_search", query="q", paths=["."])


@posix
async def test_a_walk_skips_secrets_also_behind_links_and_reads_what_is_named(caller):
    secrets = {
        "deploy/id_rsa": "word",
        "certs/server.key": "word",
        "prod.env": "word",
        "env.production": "word",
        "aws_accessKeys.csv": "word",
        "secrets.yaml.old": "word",
        "pasted.md": "Comment: word\n" + KEY,
    }
    hidden = {".env": "word", ".ssh/config": "word", "build/out.txt": "word"}
    code = {
        "keys.py": 'word = "-----BEGIN RSA PRIVATE KEY-----"',
        "secrets.py": "word = 1",
        "app.env.example": "word=2",
    }
    write(caller.root / "trust", secrets | hidden | code | {".gitignore": "build/"})
    for link, target in {"a.txt": ".env", "b": ".ssh", "c.txt": "build/out.txt", "d.txt": "deploy/id_rsa"}.items():
        (caller.root / "trust" / link).symlink_to(target)
    paths, note = await found(caller, "trust")
    assert (paths, "8 key or credential" in note) == (sorted(f"trust/{name}" for name in code), True)
    assert (await found(caller, "trust/**/*.key", "trust/keys.py"))[0] == ["trust/keys.py"]
    for name in ("trust/deploy/id_rsa", "trust/pasted.md", "trust/.env"):
        assert name in (await found(caller, "trust", name))[0]
        assert (await found(caller, name, "trust"))[0] == (await found(caller, "trust", name))[0]


RULES = [
    "*",
    "*.md",
    "!*.md",
    "!*/",
    "a",
    "a/",
    "/b",
    "!b/",
    "a/**",
    "**/c.txt",
    "!c.txt",
    "a/*",
    "!a/b",
    "[ab]/d.md",
    "?.txt",
]
NAMES = [f"{folder}{name}" for folder in ("", "a/", "b/", "a/b/", "b/a/") for name in ("c.txt", "d.md")]


@needs_git
@pytest.mark.parametrize("seed", range(12))
def test_a_walk_lists_what_git_lists(repository, seed):
    draw = random.Random(seed)
    rules = {f"{folder}.gitignore": "\n".join(draw.sample(RULES, 3)) for folder in ("", "a/", "b/a/")}
    write(repository, dict.fromkeys(NAMES, "word") | rules)

    def listed(start="."):
        return sorted(
            name for name in git(repository, "ls-files", "-co", "--exclude-standard", start).split() if name in NAMES
        )

    # Outside a repository, the same .gitignore files count.
    plain = shutil.copytree(repository, repository.parent / "plain", ignore=shutil.ignore_patterns(".git"))
    assert walked(plain) == listed()
    write(repository, {".git/info/exclude": draw.choice(RULES), "../config/git/ignore": draw.choice(RULES)})
    git(repository, "add", "-f", *draw.sample(NAMES, 2))
    assert walked(repository) == listed()
    for start in ("a", "b", "a/b"):
        if listed(start):
            assert walked(repository, start) == listed(start)
            assert [f"{start}/{name}" for name in walked(repository / start)] == listed(start)


@needs_git
@posix
def test_worktrees_and_inner_repositories_have_their_own_rules_and_run_no_command(repository):
    write(repository, {"a.txt": "", ".gitignore": "*.md", ".git/info/exclude": "mine.txt"})
    git(repository, "add", ".")
    git(repository, "commit", "-m", "first")
    git(repository, "worktree", "add", "../tree")
    git(repository, "init", "inner")
    write(repository, {"inner/b.md": "", "inner/c.txt": "", "inner/.gitignore": "c.txt", "../tree/mine.txt": ""})
    for own in (repository, repository / "inner"):
        git(own, "config", "core.fsmonitor", f"touch {repository}/ran")
    assert (walked(repository), walked(repository.parent / "tree")) == (
        [".gitignore", "a.txt", "inner/b.md"],
        [".gitignore", "a.txt"],
    )
    assert not (repository / "ran").exists()


async def test_names_as_people_type_them(caller):
    decomposed = unicodedata.normalize("NFD", "typed/Größe é/Café.md")
    write(
        caller.root, {"typed/shop/[item]/page.tsx": "word one", "typed/shop/i/page.tsx": "word two", decomposed: "word"}
    )
    assert "typed/shop/[item]/page.tsx" in (await found(caller, "typed/**/[item]/page.tsx"))[0]
    for typed in ("typed/Größe é/Café.md", "typed/*é/Café*"):
        assert (await found(caller, unicodedata.normalize("NFC", typed)))[0] == [decomposed]


@pytest.mark.parametrize(("text", "line"), [("a\r\r\r50%\r\nb\x0c\u2028\nneedle\n", 3), ("a\rb\rc\rneedle\r", 4)])
async def test_lines_are_counted_as_grep_counts_them(caller, text, line):
    answer = await caller.search("needle", paths=[caller.write(f"lines{line}.log", text)], split="lines")
    assert answer["result"][0]["line"] == line


@posix
def test_an_absolute_pattern_leaves_out_however_it_is_spelled(tmp_path):
    write(tmp_path, {"notes/a.md": "", "notes/private/b.md": "", "work/c.md": ""})
    (tmp_path / "link").symlink_to("notes")
    roots = Roots((str(tmp_path / "work"),), confined=False)
    for pattern in ("notes/private", "link/private/*.md"):
        walk = Walk([str(tmp_path / "notes"), f"!{tmp_path / pattern}"], roots)
        assert [os.path.basename(file.real) for file in walk.files] == ["a.md"]
    assert Walk([".", "!absent"], roots).problems == ["Nothing matched !absent."]


async def test_a_glob_enters_no_ignored_folder_by_a_star_and_says_when_it_reads_an_ignored_file(caller):
    files = {name: f"word in {name}" for name in ("private/db.yaml", "config/local.yaml", "config/app.yaml")}
    write(caller.root / "globbed", files | {".gitignore": "local.yaml\nprivate/"})
    paths, note = await found(caller, "globbed/*/*.yaml")
    assert paths == ["globbed/config/app.yaml", "globbed/config/local.yaml"]
    assert ("1 ignored by .gitignore" in note, "matched what .gitignore covers" in note) == (True, True)
    assert (await found(caller, "globbed/**/*.yaml"))[0] == ["globbed/config/app.yaml"]


async def test_odd_files_that_are_text_are_read(caller):
    files = {"hole.log": b"word\n" * 2000 + bytes(9000) + b"word", "bar.log": b"word 10%\b\b\b\b" * 90}
    files |= {"export.xls": b"id\tbody\n1\tword\n", "a.min.js": b"word();" * 900}
    for name, content in files.items():
        path = caller.write(f"odd/{name}", content)
        assert (await found(caller, path.replace("a.min", "*.min"), match="keywords"))[0] == [path]


@posix
def test_one_file_is_admitted_exactly_if_a_walk_of_its_root_has_it(tmp_path):
    reasons = {
        "docs/a.md": None,
        ".ssh/config": "hidden",
        "build/deep/a.txt": "ignored by .gitignore",
        "docs/id_rsa": "key or credential",
        "node_modules/a/index.js": "machine-made",
        "cache/a.txt": "our own cache",
    }
    write(tmp_path, dict.fromkeys(reasons, "word") | {".gitignore": "build/"})
    (tmp_path / "docs/link.txt").symlink_to("../.ssh/config")
    reasons["docs/link.txt"] = "hidden"
    roots = Roots((str(tmp_path),), cache_dir=str(tmp_path / "cache"))
    assert {name: why_left_out(Walk([name], roots).files[0], roots) for name in reasons} == reasons
    assert [file.shown for file in Walk(["."], roots).files] == ["docs/a.md"]
    anywhere = Roots((str(tmp_path / "build"),), confined=False)
    for name in ("docs/a.md", "docs/id_rsa"):
        assert why_left_out(Walk([f"../{name}"], anywhere).files[0], anywhere) == reasons[name]


def test_mail_folders_are_walked_without_their_housekeeping(tmp_path):
    mail = ["Maildir/.Sent/cur/2", "Maildir/.Sent/new/3", "Maildir/cur/1", "Maildir/new/4", "bird/Inbox", "tmp/a.txt"]
    others = ["Maildir/tmp/5", "Maildir/dovecot.index", "Maildir/.Sent/maildirfolder", "bird/Inbox.msf", ".old/new/a"]
    write(tmp_path, dict.fromkeys(mail + others, "word"))
    assert walked(tmp_path) == mail


@needs_git
def test_a_hidden_folder_gives_only_what_git_tracks(repository):
    write(repository, {".tool/shared.json": "", "a.txt": ""})
    git(repository, "add", ".")
    write(repository, {".tool/mine.json": "", ".other": ""})
    assert walked(repository) == [".tool/shared.json", "a.txt"]
