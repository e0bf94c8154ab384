"""What differs between computers: where hosts start a server, how programs are found, and cloud drives."""

import os
import shutil
import subprocess
import sys
from collections import Counter
from contextlib import contextmanager
from types import SimpleNamespace

import pytest

from mcp_local_semantics.errors import InputError
from mcp_local_semantics.server.files import git, screen
from mcp_local_semantics.server.files.programs import find_program
from mcp_local_semantics.server.files.real_paths import is_inside
from mcp_local_semantics.server.files.roots import Roots
from mcp_local_semantics.server.files.walk import Walk
from mcp_local_semantics.server.files.working_folder import why_unchosen
from rig import write

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs a shell and POSIX paths")
needs_git = pytest.mark.skipif(not shutil.which("git"), reason="needs git")


def walk(folder, *paths):
    result = Walk(list(paths) or ["."], Roots((os.path.realpath(folder),)))
    return [file.shown for file in result.files], " ".join(result.notes(Counter()))


@pytest.fixture
def home(tmp_path, monkeypatch):
    home = tmp_path / "people" / "ana"
    home.mkdir(parents=True)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("USERPROFILE", str(home))
    monkeypatch.delenv("CLAUDE_PROJECT_DIR", raising=False)
    return home


@posix
@pytest.mark.parametrize(
    ("folder", "is_chosen"),
    [
        ("/", False),
        ("/usr/local/bin", False),
        ("/private/tmp", False),
        ("/Users", False),
        ("/Applications/Some Host", False),
        ("/work/Host.app/Contents/MacOS", False),
        ("C:\\Windows\\System32", False),
        ("D:\\Program Files\\Host", False),
        ("C:\\Users\\bo", False),
        ("C:\\Users\\bo\\AppData\\Local\\AnthropicClaude\\app-1.0.0", False),
        ("/mnt/c/WINDOWS/system32", False),
        ("/srv/drive_c/windows/system32", False),
        ("/usr/src/app", True),
        ("/opt/shop", True),
        ("/var/log", True),
        ("/app", True),
        ("/System/Volumes/Data/work", True),
        ("/libraries", True),
        ("C:\\Users\\bo\\code\\windows", True),
        ("C:\\Users\\bo\\AppData\\Local\\Temp\\trial", True),
    ],
)
def test_folders_of_the_system_and_of_programs_are_told_from_projects(home, monkeypatch, folder, is_chosen):
    # Here a Windows path is a relative one, which must not lead into a checkout.
    monkeypatch.chdir(home)
    spelled = folder.replace("\\", "/")
    assert (why_unchosen(spelled) is None) == is_chosen


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        (".", "the home folder"),
        ("..", "a system folder"),
        (".cursor", "a program's own folder"),
        ("Library/Application Support/Host", "a program's own folder"),
        ("tools/host", "a folder of the system or of a program"),
        ("system/inner", "a folder of the system or of a program"),
        ("code/shop", None),
        (".cursor/worktrees/shop/src", None),
        ("Library/CloudStorage/Drive/notes", None),
    ],
)
def test_a_working_folder_is_a_root_only_if_somebody_chose_it(home, monkeypatch, name, kind):
    write(home, ".git/HEAD", ".cursor/worktrees/shop/.git", "tools/host/resources/app.asar", f"{name}/a.txt")
    monkeypatch.setenv("PROGRAMDATA", str(home / "system"))
    monkeypatch.chdir(home / name)
    roots = Roots.choose((), [])
    if kind is None:
        assert [file.shown for file in Walk(["a.txt"], roots).files] == ["a.txt"]
    else:
        with pytest.raises(InputError, match=f"which is {kind}.*MCP_SEMANTICS_ROOTS.*--root FOLDER"):
            Walk(["a.txt"], roots)


def test_the_home_folder_is_a_root_when_it_is_named(home, monkeypatch):
    monkeypatch.chdir(home)
    assert Roots.choose((home,), []).folders == (str(home),)
    assert Roots.choose((), [str(home)]).folders == (str(home),)


def plant_program(path):
    write(path.parent, path.name, text=f"#!/bin/sh\n: > '{path}.ran'\n")
    path.chmod(0o755)


def test_a_program_is_found_on_the_path_and_never_in_the_working_folder(tmp_path, monkeypatch):
    name = "tool.exe" if sys.platform == "win32" else "tool"
    for folder in ("work", "work/bin", "installed"):
        plant_program(tmp_path / folder / name)
    monkeypatch.chdir(tmp_path / "work")
    monkeypatch.setenv("PATH", os.pathsep.join(["", ".", "bin", str(tmp_path), str(tmp_path / "installed")]))
    assert find_program("tool") == str(tmp_path / "installed" / name)
    assert find_program("tool", [str(tmp_path)]) is None


@posix
@needs_git
def test_a_walk_runs_no_git_of_the_folder_that_it_searches(home, monkeypatch):
    project = home / "project"
    subprocess.run(["git", "init", "-q", project], check=True)
    write(project, "a.txt", "b.txt")
    write(project, ".git/info/exclude", text="b.txt\ngit\nbin\n")
    plant_program(project / "git")
    plant_program(project / "bin" / "git")
    monkeypatch.chdir(project)
    monkeypatch.setenv("PATH", os.pathsep.join([".", str(project / "bin"), os.environ["PATH"]]))
    assert walk(project)[0] == ["a.txt"]
    assert not list(project.rglob("*.ran"))


@posix
def test_git_that_is_installed_in_the_home_folder_serves_a_walk_of_that(home, monkeypatch):
    write(home, "project/.git/HEAD")
    plant_program(home / ".local" / "bin" / "git")
    monkeypatch.setenv("PATH", str(home / ".local" / "bin"))
    walk(home)
    assert (home / ".local" / "bin" / "git.ran").exists()


def with_fields(status, **fields):
    given = {name: getattr(status, name) for name in dir(status) if name.startswith("st_")}
    return SimpleNamespace(**given | fields)


def mark(monkeypatch, names, **fields):
    """Give the status of some files the fields that another system gives them."""

    def marking(ask):
        def marked(path, **options):
            status = ask(path, **options)
            return with_fields(status, **fields) if os.path.basename(path) in names else status

        return marked

    monkeypatch.setattr(os, "stat", marking(os.stat))
    monkeypatch.setattr(os, "lstat", marking(os.lstat))


def list_as_windows(monkeypatch, name, **fields):
    """Let a listing say something of its own about one file, as it does on Windows."""
    scandir = os.scandir

    def disguised(entry):
        status = with_fields(entry.stat(), **fields) if entry.name == name else entry.stat()
        methods = {"is_dir": entry.is_dir, "is_symlink": entry.is_symlink, "stat": lambda **_: status}
        return SimpleNamespace(name=entry.name, path=entry.path, **methods)

    @contextmanager
    def listing(path):
        with scandir(path) as entries:
            yield map(disguised, entries)

    monkeypatch.setattr(screen, "_IS_WINDOWS", True)
    monkeypatch.setattr(os, "scandir", listing)


@pytest.mark.parametrize(
    ("fields", "absent"),
    [
        ({"st_flags": 0x40000020}, "far.txt, sub"),
        # OneDrive's "available when online", and the older mark of an offline file.
        ({"st_file_attributes": 0x500020}, "far.txt"),
        ({"st_file_attributes": 0x1020}, "far.txt"),
    ],
)
def test_a_placeholder_is_named_and_skipped_unless_it_is_asked_for(tmp_path, monkeypatch, fields, absent):
    write(tmp_path, "far.txt", "near.txt", "sub/inner.txt")
    mark(monkeypatch, ["far.txt", "sub"], **fields)
    files, note = walk(tmp_path)
    assert files == (["near.txt"] if "sub" in absent else ["near.txt", "sub/inner.txt"])
    assert f"has not downloaded them: {absent}." in note
    assert walk(tmp_path, "far.txt") == (["far.txt"], "")


def test_a_file_that_a_cloud_drive_has_fetched_is_read(tmp_path, monkeypatch):
    write(tmp_path, "a.txt")
    # Pinned, with a reparse point, and with extended attributes, whose bit means "recall on open" in a listing.
    mark(monkeypatch, ["a.txt"], st_file_attributes=0xC0420)
    assert walk(tmp_path) == (["a.txt"], "")


def test_a_file_that_windows_would_fetch_on_opening_is_skipped(tmp_path, monkeypatch):
    write(tmp_path, "far.txt", "near.txt")
    list_as_windows(monkeypatch, "far.txt", st_file_attributes=0x40020)
    files, note = walk(tmp_path)
    assert files == ["near.txt"]
    assert "has not downloaded them: far.txt." in note


def test_a_stub_of_icloud_is_named_as_the_file_that_it_stands_for(tmp_path):
    write(tmp_path, ".far.pdf.icloud", "near.pdf", "near.txt")
    for path in (".", "*.pdf", "**/f*"):
        note = walk(tmp_path, path, "near.pdf")[1]
        assert "has not downloaded them: far.pdf." in note
        assert "hidden" not in note
    assert walk(tmp_path, "*.txt") == (["near.txt"], "")


def test_ignore_rules_that_are_only_in_the_cloud_are_not_fetched(tmp_path, monkeypatch):
    write(tmp_path, "a.txt", ".git/HEAD")
    write(tmp_path, ".gitignore", text="a.txt")
    mark(monkeypatch, [".gitignore"], st_flags=0x40000000)
    files, note = walk(tmp_path)
    assert files == ["a.txt"]
    assert ".gitignore is only in the cloud, so its rules were not applied" in note


def test_ignore_rules_that_cannot_be_read_are_named(tmp_path):
    write(tmp_path, "a.txt")
    (tmp_path / ".gitignore").mkdir()
    files, note = walk(tmp_path)
    assert files == ["a.txt"]
    assert ".gitignore could not be read" in note


def test_a_log_that_is_held_open_has_its_true_size_though_the_listing_lags(tmp_path, monkeypatch):
    write(tmp_path, "app.log", text="two lines\nby now\n")
    list_as_windows(monkeypatch, "app.log", st_size=0)
    (file,) = Walk(["."], Roots((os.path.realpath(tmp_path),))).files
    assert file.size == (tmp_path / "app.log").stat().st_size


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_a_tracked_folder_that_changed_its_case_is_not_ignored(tmp_path):
    write(tmp_path, "components/a.md")
    for line in ("init -q", "config core.ignorecase true", "add components"):
        subprocess.run(["git", "-C", tmp_path, *line.split()], check=True)
    (tmp_path / ".gitignore").write_text("components\n")
    (tmp_path / "components").rename(tmp_path / "Components")
    assert "Components/a.md" in walk(tmp_path)[0]


@pytest.mark.parametrize("ignores_case", [False, True])
def test_the_disk_decides_whether_case_matters(monkeypatch, ignores_case):
    monkeypatch.setattr(os.path, "normcase", str)
    monkeypatch.setattr(os.path, "samefile", lambda one, other: ignores_case)
    assert is_inside(os.path.join("Documents", "a.md"), "documents") == ignores_case


def test_apples_stub_of_git_is_not_run(monkeypatch, tmp_path):
    monkeypatch.setattr(git, "sys", SimpleNamespace(platform="darwin"))
    monkeypatch.setattr(git, "_APPLES_TOOLS", [str(tmp_path)])
    monkeypatch.delenv("DEVELOPER_DIR", raising=False)
    assert git._is_apples_stub("/usr/bin/git")
    write(tmp_path, "usr/bin/git")
    assert not git._is_apples_stub("/usr/bin/git")
