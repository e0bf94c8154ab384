"""`install` and `uninstall`, in a scratch home folder."""

import json
import os
import re
import sys
import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mcp_local_semantics import SemanticsError
from mcp_local_semantics.server.cli.install import entry, jsonc
from mcp_local_semantics.server.cli.install.hosts import NAME, host_named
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
    for name in ("XDG_CONFIG_HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("PATH", str(folder / "bin"))
    return folder


def parsed(path):
    return (tomllib if path.suffix == ".toml" else jsonc).loads(path.read_text("utf-8-sig"))


@pytest.mark.parametrize("name", HOST_NAMES)
def test_an_entry_is_added_once_and_taken_out_without_a_trace(home, name):
    host, path, section = host_named(name), home / FILES[name][0], FILES[name][1]
    assert (host.add(ENTRY)[1], path.stat().st_mode & 0o777) == (True, 0o600)
    assert (host.remove(), host.remove(), path.exists()) == (True, False, False)
    for text in TOML_FILES if name == "codex" else JSON_FILES:
        path.write_bytes(before := text.replace("SECTION", section).encode())
        path.chmod(0o640)
        others = parsed(path)
        assert host.add(ENTRY)[1]
        settings, stamp = parsed(path), path.stat()
        assert ENTRY.items() <= settings[section].pop(NAME).items()
        assert settings == {section: {}} | others
        assert (host.add(ENTRY)[1], path.stat().st_mtime_ns, stamp.st_mode & 0o777) == (False, stamp.st_mtime_ns, 0o640)
        assert (host.remove(), path.read_bytes(), os.listdir(path.parent).count(path.name)) == (True, before, 1)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("cursor", '{"mcpServers": {"local-semantics": {"command": "old", // why\n"env": {"A": "1"}, "timeout": 9}}}'),
        ("codex", '[mcp_servers.local-semantics]\ncommand = "old"\ntimeout = 9\nenv = {A = "1"}\n\n# why\n[tui]\n'),
    ],
)
def test_what_the_user_added_to_an_entry_stays_and_a_link_stays_a_link(home, name, text):
    host, real = host_named(name), home / "dotfile"
    real.write_text(text)
    host.file.parent.mkdir()
    host.file.symlink_to(real)
    host.add(ENTRY)
    own = parsed(host.file)[host.section][NAME]
    assert (own["command"], own["timeout"], own["env"]) == (ENTRY["command"], 9, {"A": "1"} | ENTRY["env"])
    assert ("why" in real.read_text(), host.file.is_symlink()) == (True, True)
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
    assert (parsed(host.file), "# why" in host.file.read_text()) == ({"mcp_servers": {"b": {"command": "y"}}}, True)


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


def test_a_command_that_would_write_out_a_secret_is_not_used(home):
    host, text = host_named("gemini"), '{"mcpServers": {"other": {"env": {"TOKEN": "$TOKEN"}}}}'
    for path, content in ((home / "bin" / "gemini", "#!/bin/sh\nexit 1\n"), (host.file, text)):
        path.parent.mkdir()
        path.write_text(content)
        path.chmod(0o700)
    assert (host.add(ENTRY)[1], host.remove(), host.file.read_text()) == (True, True, text)


def test_the_hosts_own_command_is_used_and_its_failure_is_shown(home):
    (home / "bin").mkdir()
    (home / "bin" / "claude").write_text(f'#!/bin/sh\nprintf "%s\\n" "$@" > {home}/asked\n')
    (home / "bin" / "codex").write_text("#!/bin/sh\necho not signed in >&2; exit 1\n")
    for program in (home / "bin").iterdir():
        program.chmod(0o700)
    host_named("claude-code").add(ENTRY)
    expected = [
        "mcp",
        "add",
        "--scope",
        "user",
        NAME,
        "--env",
        'MCP_SEMANTICS_ROOTS=/a "é"',
        "--",
        ENTRY["command"],
        "serve",
    ]
    assert (home / "asked").read_text().splitlines() == expected
    with pytest.raises(SemanticsError, match="not signed in"):
        host_named("codex").add(ENTRY)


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
    own = entry.new_entry([])
    assert own["env"]["SSL_CERT_FILE"] == "/etc/ours.pem"
    assert (own["command"], own["args"][:3]) == ("/bin/uv", ["tool", "run", "--from"])
    assert re.match(r"mcp-local-semantics\[parquet.*\] @ file:", own["args"][3])


@pytest.mark.slow
def test_the_command_prints_or_installs_and_proves_the_entry(home):
    path = home / FILES["cursor"][0]
    shown = json.loads(command(home, "install", "cursor", "--print", "--root", ".", token="sesame").stdout)
    own = shown["mcpServers"][NAME]
    assert (own["command"], own["env"]["MCP_SEMANTICS_ROOTS"], path.exists()) == (COMMAND, str(home / "root"), False)
    assert "It works" in command(home, "install", "cursor", "--root", ".", token="sesame").stdout
    assert (parsed(path), "sesame" in path.read_text()) == (shown, False)
    assert "Removed" in command(home, "uninstall", "cursor").stdout
    assert "is not a folder" in command(home, "install", "cursor", "--root", "absent").stderr
