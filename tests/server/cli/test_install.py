"""`install` and `uninstall`, in a scratch home folder."""

import argparse
import json
import os
import re
import shlex
import sys
import tomllib
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mcp_local_semantics import SemanticsError
from mcp_local_semantics.server.cli import install
from mcp_local_semantics.server.cli.install import entry, jsonc, proof
from mcp_local_semantics.server.cli.install.host import NAME
from mcp_local_semantics.server.cli.install.hosts import host_named
from mcp_local_semantics.server.cli.parser import HOST_NAMES
from rig import COMMAND, command

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the paths are those of Linux")

ENTRY = {"command": "/opt/my tools/local-semantics", "args": ["serve"], "env": {"MCP_SEMANTICS_ROOTS": '/a "é"'}}
FILES = {
    "claude-code": (".claude.json", "mcpServers"),
    "claude-desktop": (".config/Claude/claude_desktop_config.json", "mcpServers"),
    "codex": (".codex/config.toml", "mcp_servers"),
    "cursor": (".cursor/mcp.json", "mcpServers"),
    "gemini": (".gemini/settings.json", "mcpServers"),
    "vscode": (".config/Code/User/mcp.json", "servers"),
}
JSON_FILES = [
    '{"theme":"dark"}',
    '{\n  "SECTION": {}\n}\n',
    '\ufeff// mine\r\n{\r\n\t"SECTION": { // first\r\n\t\t"other": {"url": "http://x/*y*/",}, /* } */\r\n\t},\r\n}\r\n',
]
TOML_FILES = [
    'model = "x" # mine\n',
    '[mcp_servers.other] # first\ncommand = "x"\n\n# about the next\n[tui]\ntheme = "dark"\n',
]


@pytest.fixture
def home(folder, monkeypatch):
    for name in os.environ.copy():
        if name.startswith(("XDG_", "CLAUDE_", "CODE", "GEMINI_", "VSCODE_", "SSH_", "WSL_", "REMOTE_", "MCP_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("PATH", str(folder / "bin"))
    return folder


def write(path, text, mode=0o600):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    path.chmod(mode)


def put_on_path(home, program, script):
    write(home / "bin" / program, f"#!/bin/sh\n{script}\n", 0o700)


@pytest.fixture
def installed(home, monkeypatch, capsys):
    """Runs `install`, with its proof taken as given, and returns what it printed."""

    async def proved(entry):
        return "it answered."

    def run(name):
        options = argparse.Namespace(command="install", host=name, print=False, root=[])
        # The command runs an event loop, and the tests' thread has one already.
        with ThreadPoolExecutor() as thread:
            thread.submit(install.run, options).result()
        return capsys.readouterr().out

    monkeypatch.setattr(proof, "prove", proved)
    return run


def assert_doubted(output, cause):
    assert "It works" not in output
    assert cause in output
    assert "Check that" in output
    assert COMMAND in output


def parsed(path):
    return (tomllib if path.suffix == ".toml" else jsonc).loads(path.read_text("utf-8-sig"))


@pytest.mark.parametrize("name", HOST_NAMES)
def test_an_entry_is_added_once_and_taken_out_without_a_trace(home, name):
    host = host_named(name)
    file_name, section = FILES[name]
    path = home / file_name
    assert host.add(ENTRY).is_changed
    assert path.stat().st_mode & 0o777 == 0o600
    assert host.remove() == [path]
    assert host.remove() == []
    assert not path.exists()

    for text in TOML_FILES if name == "codex" else JSON_FILES:
        before = text.replace("SECTION", section)
        write(path, before, 0o640)
        others = parsed(path)
        assert host.add(ENTRY).is_changed
        settings = parsed(path)
        assert ENTRY.items() <= settings[section].pop(NAME).items()
        assert settings == {section: {}} | others

        stamp = path.stat()
        assert stamp.st_mode & 0o777 == 0o640
        assert not host.add(ENTRY).is_changed
        assert path.stat().st_mtime_ns == stamp.st_mtime_ns

        assert host.remove() == [path]
        assert path.read_bytes() == before.encode()


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("cursor", '{"mcpServers": {"local-semantics": {"command": "old", // why\n"env": {"A": "1"}, "timeout": 9}}}'),
        ("codex", '[mcp_servers.local-semantics]\ncommand = "old"\ntimeout = 9\nenv = {A = "1"}\n\n# why\n[tui]\n'),
    ],
)
def test_what_the_user_added_to_an_entry_stays_and_a_link_stays_a_link(home, name, text):
    host = host_named(name)
    real = home / "dotfile"
    real.write_text(text)
    host.file.parent.mkdir()
    host.file.symlink_to(real)
    host.add(ENTRY)
    merged = parsed(host.file)[host.section][NAME]
    assert merged["command"] == ENTRY["command"]
    assert merged["timeout"] == 9
    assert merged["env"] == {"A": "1"} | ENTRY["env"]
    assert "why" in real.read_text()
    assert host.file.is_symlink()
    host.remove()
    assert not parsed(host.file).get(host.section)
    assert name != "codex" or "# why" in real.read_text()


@pytest.mark.parametrize(
    "text",
    [
        '[mcp_servers]\nlocal-semantics.command = "old"\n# why\nb.command = "y"\n',
        '[mcp_servers."local-semantics"]\ncommand = "old"\n# why\n[mcp_servers.b]\r\ncommand = "y"\n'
        "[mcp_servers.local-semantics.tools.x]\na = 1\n",
    ],
)
def test_other_spellings_of_toml_lose_nothing(home, text):
    host = host_named("codex")
    host.file.parent.mkdir()
    host.file.write_bytes(text.encode())
    host.add(ENTRY)
    assert ENTRY.items() <= parsed(host.file)["mcp_servers"][NAME].items()
    host.remove()
    assert parsed(host.file) == {"mcp_servers": {"b": {"command": "y"}}}
    assert "# why" in host.file.read_text()


@pytest.mark.parametrize("content", [b'{"mcpServers": {', b"[]", b'{"mcpServers": []}', b"\xff\xfe{\0}\0"])
def test_a_file_that_cannot_be_read_is_left_alone(home, content):
    (home / ".claude.json").write_bytes(content)
    with pytest.raises(SemanticsError, match="left alone"):
        host_named("claude-code").add(ENTRY)
    assert (home / ".claude.json").read_bytes() == content


@pytest.mark.parametrize(
    ("text", "mode"), [('{"mcpServers": {"local-semantics": {"url": "http://team/mcp"}}}', 0o600), ("{}", 0o400)]
)
def test_an_entry_for_a_teams_server_and_a_read_only_file_are_left_alone(home, text, mode):
    (home / ".claude.json").write_text(text)
    (home / ".claude.json").chmod(mode)
    with pytest.raises(SemanticsError, match="left alone"):
        host_named("claude-code").add(ENTRY)
    assert (home / ".claude.json").read_text() == text


@pytest.mark.parametrize(
    "text", ['{"mcpServers": {"other": {"env": {"TOKEN": "$TOKEN"}}}}', '// mine\n{"mcpServers": {"other": {}}}']
)
def test_a_command_that_would_write_out_a_secret_or_drop_a_comment_is_not_used(home, text):
    host = host_named("gemini")
    put_on_path(home, "gemini", "exit 1")
    write(host.file, text)
    assert host.add(ENTRY).is_changed
    assert host.remove() == [host.file]
    assert host.file.read_text() == text


def test_the_hosts_own_command_is_used_and_its_failure_is_shown(home):
    settings = json.dumps({"mcpServers": {NAME: {"command": "as the host wrote it"}}})
    put_on_path(home, "claude", f'printf "%s\\n" "$@" > asked; echo {shlex.quote(settings)} > .claude.json')
    assert host_named("claude-code").add(ENTRY).doubt == ""
    options = ["--scope", "user", NAME, "--env", 'MCP_SEMANTICS_ROOTS=/a "é"']
    assert (home / "asked").read_text().splitlines() == ["mcp", "add", *options, "--", ENTRY["command"], "serve"]
    assert (home / ".claude.json").read_text().strip() == settings

    put_on_path(home, "codex", "echo not signed in >&2; exit 1")
    with pytest.raises(SemanticsError, match="not signed in"):
        host_named("codex").add(ENTRY)


def test_no_hosts_command_is_taken_from_the_working_folder(home, monkeypatch):
    put_on_path(home, "codex", "exit 1")
    monkeypatch.chdir(home / "bin")
    monkeypatch.setenv("PATH", os.pathsep.join(["", "."]))
    assert host_named("codex").add(ENTRY).is_changed


@pytest.mark.parametrize("name", HOST_NAMES)
def test_it_works_is_said_only_of_a_host_that_is_there(home, installed, name):
    # The file that the first run writes is no sign of the host.
    for _ in range(2):
        assert_doubted(installed(name), "no sign that it is installed")
    folder = home / ".claude" if name == "claude-code" else host_named(name).file.parent
    write(folder / "history", "")
    assert "It works" in installed(name)


@pytest.mark.parametrize(("name", "program"), [("vscode", "code"), ("claude-code", "claude")])
def test_a_command_that_ends_well_and_writes_nothing_is_not_believed(home, installed, name, program):
    put_on_path(home, program, "echo Ignoring an option >&2")
    assert_doubted(installed(name), f"`{program}` did not write")
    host = host_named(name)
    assert NAME in parsed(host.file)[host.section]
    assert host.remove() == [host.file]
    assert not host.file.exists()


@pytest.mark.parametrize("variable", ["VSCODE_IPC_HOOK_CLI", "SSH_CONNECTION", "WSL_DISTRO_NAME"])
def test_a_remote_terminal_gets_the_remote_settings_and_a_check(home, installed, monkeypatch, variable):
    monkeypatch.setenv(variable, "set")
    put_on_path(home, "code", "exit 1")
    put_on_path(home, "cursor", "exit 1")
    assert_doubted(installed("vscode"), "SSH, WSL or a container")
    assert NAME in parsed(home / ".vscode-server/data/User/mcp.json")["servers"]
    assert_doubted(installed("cursor"), "SSH, WSL or a container")


def test_another_profile_or_a_switch_may_hide_the_entry(home, installed):
    write(home / ".config/Code/User/profiles/1a2b/mcp.json", "{}")
    assert_doubted(installed("vscode"), "another profile")
    write(home / ".codex/history", "")
    write(home / ".codex/config.toml", f'[mcp_servers.{NAME}]\nenabled = false\nenv = {{KEY = "sesame"}}\n')
    output = installed("codex")
    assert "switched off" in output
    assert "It works" not in output
    assert "sesame" not in output


def test_the_packaged_claude_desktop_gets_the_file_that_it_reads(home, monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    monkeypatch.setenv("APPDATA", str(home / "Roaming"))
    monkeypatch.setenv("LOCALAPPDATA", str(home / "Local"))
    plain = home / "Roaming/Claude/claude_desktop_config.json"
    package = home / "Local/Packages/Claude_abc"
    packaged = package / "LocalCache/Roaming/Claude/claude_desktop_config.json"

    def chosen():
        host = host_named("claude-desktop")
        return host.file, bool(host.doubt)

    write(plain.with_name("Preferences"), "")
    assert chosen() == (plain, False)
    package.mkdir(parents=True)
    assert chosen() == (packaged, False)
    # A new private copy would hide the servers that the user has in the plain file.
    write(plain, json.dumps({"mcpServers": {NAME: ENTRY}}))
    assert chosen() == (plain, True)
    write(packaged, "{}")
    assert chosen() == (packaged, False)

    host_named("claude-desktop").add(ENTRY)
    assert host_named("claude-desktop").remove() == [packaged, plain]
    package.with_name("Claude_xyz").mkdir()
    assert chosen() == (packaged, True)


VALUES = st.recursive(
    st.text('a"/*,}\\ ', max_size=4), lambda inner: st.dictionaries(st.text("as,}", max_size=2), inner)
)


@given(st.dictionaries(st.sampled_from("abn"), VALUES), st.sampled_from([None, 1, "\t"]), st.booleans())
def test_any_entry_comes_out_of_any_layout(servers, indent, has_comments):
    text = json.dumps({"s": servers}, indent=indent).replace("\n", ' // "c",\n' if has_comments else "\n")
    added = jsonc.with_entry(text, "s", "n", ["new"])
    assert jsonc.loads(added) == {"s": servers | {"n": ["new"]}}
    servers.pop("n", None)
    assert jsonc.loads(jsonc.with_entry(added, "s", "n", None)).get("s", {}) == servers


def test_an_environment_that_uvx_may_remove_is_not_named(home, monkeypatch):
    monkeypatch.setattr(sys, "prefix", str(home / "uv" / "archive-v0" / "abc"))
    monkeypatch.setenv("UV", "/bin/uv")
    monkeypatch.setenv("SSL_CERT_FILE", "/etc/ours.pem")
    monkeypatch.setenv("UV_CACHE_DIR", "/cache/uv")
    new = entry.new_entry([])
    assert new["env"]["SSL_CERT_FILE"] == "/etc/ours.pem"
    assert new["env"]["UV_CACHE_DIR"] == "/cache/uv"
    assert new["command"] == "/bin/uv"
    assert new["args"][:3] == ["tool", "run", "--from"]
    assert re.match(r"mcp-local-semantics\[.*parquet.*\] @ file:", new["args"][3])
    assert new["args"][4:] == ["--python", f"3.{sys.version_info.minor}", "local-semantics", "serve"]


def test_pipx_run_is_told_which_python(home, monkeypatch):
    monkeypatch.setattr(sys, "prefix", str(home / ".cache" / "pipx" / "abc"))
    put_on_path(home, "pipx", "")
    new = entry.new_entry([])
    assert new["command"] == str(home / "bin" / "pipx")
    assert new["args"][3] == "--python"
    assert os.path.samefile(new["args"][4], sys.executable)


def test_the_server_gets_the_folders_and_settings_of_the_command_line(home, monkeypatch):
    variables = {"XDG_CACHE_HOME": "/big/cache", "HF_HOME": "/big/hub", "MCP_SEMANTICS_REMOTE_QUERY_PREFIX": "query: "}
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("HF_ENDPOINT", "https://me:sesame@mirror.example")
    written = entry.new_entry([])["env"]
    assert variables.items() <= written.items()
    assert "HF_ENDPOINT" not in written

    monkeypatch.setenv("MCP_SEMANTICS_REMOTE_URL", "https://me:sesame@service.example/v1")
    with pytest.raises(SemanticsError, match="may hold a secret"):
        entry.new_entry([])
    with pytest.raises(SemanticsError, match="is not a folder"):
        entry.new_entry(["absent"])


@pytest.mark.slow
def test_the_command_prints_or_installs_and_proves_the_entry(home):
    path = home / FILES["cursor"][0]
    write(path.with_name("argv.json"), "{}")
    shown = json.loads(command(home, "install", "cursor", "--print", "--root", ".", token="sesame").stdout)
    assert shown["mcpServers"][NAME]["command"] == COMMAND
    assert shown["mcpServers"][NAME]["env"]["MCP_SEMANTICS_ROOTS"] == str(home / "root")
    assert not path.exists()

    assert "It works" in command(home, "install", "cursor", "--root", ".", token="sesame").stdout
    assert parsed(path) == shown
    assert "sesame" not in path.read_text()
    assert "Removed" in command(home, "uninstall", "cursor").stdout


async def test_an_entry_that_does_not_start_is_not_proved(home):
    variables = {"MCP_SEMANTICS_ENCODER": "hash", "MCP_SEMANTICS_CACHE_DIR": str(home / "cache")}
    with pytest.raises(SemanticsError, match="a call through it failed"):
        await proof.prove({"command": "/bin/false", "args": [], "env": variables})
