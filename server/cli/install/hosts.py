"""The hosts that `install` knows: where each reads its servers from, and its own command for them."""

import json
import os
import sys
from pathlib import Path

from ...files.programs import find_program
from .entry import Entry
from .host import NAME, Host, HostCommand

_FOR_THE_USER = ("--scope", "user")
_DESKTOP_FILE = "claude_desktop_config.json"
_DESKTOP_CHECK = f"Check that Settings > Developer lists {NAME}."
_CURSOR_CHECK = f"Check that its MCP settings list {NAME}, and if not, add it there."
_VSCODE_CHECK = f'Check that "MCP: List Servers" shows {NAME}, and if not, add it with "MCP: Add Server".'


def host_named(name: str) -> Host:
    hosts = {
        "claude-code": _claude_code,
        "claude-desktop": _claude_desktop,
        "codex": _codex,
        "cursor": _cursor,
        "gemini": _gemini,
        "vscode": _vscode,
    }
    return hosts[name]()


def _claude_code() -> Host:
    def adding(entry: Entry) -> list[str]:
        return ["mcp", "add", *_FOR_THE_USER, NAME, *_env_options(entry), "--", entry["command"], *entry["args"]]

    file = _folder("CLAUDE_CONFIG_DIR", Path.home()) / ".claude.json"
    state = _folder("CLAUDE_CONFIG_DIR", Path.home() / ".claude")
    return Host(
        "Claude Code",
        file,
        _doubt_if_absent("claude", state, file, f"Check that `claude mcp list` shows {NAME}."),
        command=HostCommand("claude", adding, ("mcp", "remove", *_FOR_THE_USER, NAME)),
        is_typed=True,
    )


def _codex() -> Host:
    def adding(entry: Entry) -> list[str]:
        return ["mcp", "add", NAME, *_env_options(entry), "--", entry["command"], *entry["args"]]

    file = _folder("CODEX_HOME", Path.home() / ".codex") / "config.toml"
    return Host(
        "Codex",
        file,
        _doubt_if_absent("codex", file.parent, file, f"Check that `codex mcp list` shows {NAME}."),
        section="mcp_servers",
        command=HostCommand("codex", adding, ("mcp", "remove", NAME)),
    )


def _gemini() -> Host:
    def adding(entry: Entry) -> list[str]:
        return ["mcp", "add", *_FOR_THE_USER, NAME, entry["command"], *_env_options(entry), "--", *entry["args"]]

    file = _folder("GEMINI_CLI_HOME", Path.home()) / ".gemini" / "settings.json"
    return Host(
        "Gemini CLI",
        file,
        _doubt_if_absent(
            "gemini",
            file.parent,
            file,
            f"Check that `gemini mcp list` shows {NAME}, in a folder that you trust. In any other it starts none.",
        ),
        command=HostCommand("gemini", adding, ("mcp", "remove", *_FOR_THE_USER, NAME), fills_in_variables=True),
    )


def _cursor() -> Host:
    file = Path.home() / ".cursor" / "mcp.json"
    doubt = _doubt_if_remote(_CURSOR_CHECK) or _doubt_if_absent("cursor", file.parent, file, _CURSOR_CHECK)
    return Host("Cursor", file, doubt, is_typed=True)


def _vscode() -> Host:
    def adding(entry: Entry) -> list[str]:
        return ["--add-mcp", json.dumps({"name": NAME} | entry)]

    file = _settings_folder() / "Code" / "User" / "mcp.json"
    # In a remote window `code` ignores --add-mcp, or passes it to the other computer, and ends well either way.
    remote_doubt = _doubt_if_remote(_VSCODE_CHECK)
    if remote_doubt:
        remote_file = _folder("VSCODE_AGENT_FOLDER", Path.home() / ".vscode-server") / "data" / "User" / "mcp.json"
        return Host("VS Code", remote_file, remote_doubt, section="servers", other_files=(file,), is_typed=True)

    doubt = _doubt_if_absent("code", file.parent, file, _VSCODE_CHECK)
    if any(file.parent.glob("profiles/*/mcp.json")):
        doubt = f"The file is the default profile's, and another profile has its own. {_VSCODE_CHECK}"
    return Host("VS Code", file, doubt, section="servers", command=HostCommand("code", adding), is_typed=True)


def _claude_desktop() -> Host:
    plain_file = _settings_folder() / "Claude" / _DESKTOP_FILE
    packaged_files = _packaged_desktop_files()
    candidates = [*packaged_files, plain_file]
    # Windows shows the packaged app its private copy if there is one, and else the plain file.
    file = next((candidate for candidate in candidates if candidate.exists()), candidates[0])
    if len(packaged_files) > 1:
        doubt = f"Several copies of the app are installed, each with its own settings. {_DESKTOP_CHECK}"
    elif not packaged_files:
        doubt = _doubt_if_absent("claude-desktop", file.parent, file, _DESKTOP_CHECK)
    elif file == plain_file:
        doubt = f"The packaged app may keep to {packaged_files[0]}. {_DESKTOP_CHECK}"
    else:
        doubt = ""
    candidates.remove(file)
    return Host("Claude Desktop", file, doubt, other_files=tuple(candidates), needs_root=True)


def _packaged_desktop_files() -> list[Path]:
    """The settings file of each copy of Claude Desktop that Windows has installed as a package."""
    if sys.platform != "win32":
        return []
    packages = _folder("LOCALAPPDATA", Path.home() / "AppData" / "Local") / "Packages"
    copies = sorted(packages.glob("Claude_*"))
    return [copy / "LocalCache" / "Roaming" / "Claude" / _DESKTOP_FILE for copy in copies]


def _doubt_if_absent(program: str, folder: Path, file: Path, check: str) -> str:
    """A doubt, unless the host's program is on PATH or its folder holds more than the file that we write."""
    has_run = any(path != file for path in folder.glob("*"))
    if has_run or find_program(program):
        return ""
    return f"There is no sign that it is installed for this user on this computer. {check}"


def _doubt_if_remote(check: str) -> str:
    """A doubt if an editor's window is likely on another computer, or outside this container or WSL."""
    signs = ("VSCODE_IPC_HOOK_CLI", "SSH_CONNECTION", "WSL_DISTRO_NAME", "REMOTE_CONTAINERS", "CODESPACES")
    if any(os.environ.get(name) for name in signs):
        return f"This terminal is in SSH, WSL or a container, and the editor runs outside it. {check}"
    return ""


def _settings_folder() -> Path:
    """Where desktop apps keep their settings."""
    if sys.platform == "win32":
        return _folder("APPDATA", Path.home() / "AppData" / "Roaming")
    if sys.platform == "darwin":
        return Path.home() / "Library" / "Application Support"
    return _folder("XDG_CONFIG_HOME", Path.home() / ".config")


def _folder(variable: str, default: Path) -> Path:
    return Path(os.environ.get(variable) or default)


def _env_options(entry: Entry) -> list[str]:
    options: list[str] = []
    for name, value in entry.get("env", {}).items():
        options += ["--env", f"{name}={value}"]
    return options
