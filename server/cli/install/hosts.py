"""Where each host keeps its servers, and its own commands for them."""

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_config_path

from ....errors import SemanticsError
from ...wording import excerpt
from .entry import Entry
from .file import SettingsFile

NAME = "local-semantics"
_COMMAND_SECONDS = 90


@dataclass(frozen=True)
class Host:
    file: Path
    section: str = "mcpServers"
    program: str = ""
    adding: Callable[[Entry], list[str]] | None = None
    removing: tuple[str, ...] = ()
    is_typed: bool = False
    needs_root: bool = False
    fills_in_variables: bool = False
    """Its command writes the value of each $VARIABLE back into the file, secrets too."""

    def add(self, new: Entry) -> tuple[Entry, bool]:
        """The entry as it now stands, and whether that was a change. What the user added to it stays."""
        file = SettingsFile(self.file, self.section, NAME)
        old = file.entry()
        if old and old.keys() & {"url", "httpUrl", "serverUrl"}:
            raise SemanticsError(
                f"{self.file} already has {NAME} as a server at a URL, so it was left alone. "
                "To run a local one in its place, `uninstall` it first."
            )
        entry = self._typed(old or {}) | new
        if old and isinstance(old.get("env"), dict):
            entry["env"] = old["env"] | new.get("env", {})
        if entry == old:
            return entry, False
        if not (old is None and self.adding and self._run(file, self.adding(entry))):
            file.write(entry)
        return entry, True

    def remove(self) -> bool:
        file = SettingsFile(self.file, self.section, NAME)
        if file.entry() is None:
            return False
        if not (self.removing and self._run(file, list(self.removing))):
            file.write(None)
        return True

    def printed(self, entry: Entry) -> str:
        return SettingsFile(self.file, self.section, NAME).alone(self._typed(entry))

    def _typed(self, entry: Entry) -> Entry:
        return entry | {"type": "stdio"} if self.is_typed else entry

    def _run(self, file: SettingsFile, arguments: list[str]) -> bool:
        """False if the file is to be edited instead."""
        program = shutil.which(self.program)
        # The hosts' commands drop some comments, and cmd.exe would read a batch file's arguments as its own syntax.
        if not program or file.has_comments() or program.lower().endswith((".cmd", ".bat")):
            return False
        if self.fills_in_variables and file.has_variables():
            return False
        try:
            outcome = subprocess.run(
                [program, *arguments], stdin=subprocess.DEVNULL, capture_output=True, timeout=_COMMAND_SECONDS
            )
            said = (outcome.stderr or outcome.stdout).decode(errors="replace").strip() if outcome.returncode else None
        except (OSError, subprocess.TimeoutExpired) as error:
            said = type(error).__name__
        if said is not None:
            raise SemanticsError(
                f"`{self.program} {arguments[0]}` failed: {excerpt(said, 300)} Mend that, or edit {self.file} by hand; "
                "--print shows the entry."
            )
        return True


def host_named(name: str) -> Host:
    home = Path.home()
    # On macOS platformdirs follows XDG_CONFIG_HOME, and the hosts do not.
    apps = home / "Library/Application Support" if sys.platform == "darwin" else user_config_path(roaming=True)

    def folder(variable: str, default: Path) -> Path:
        return Path(os.environ.get(variable) or default)

    user = ("--scope", "user")
    return {
        "claude-code": Host(
            folder("CLAUDE_CONFIG_DIR", home) / ".claude.json",
            program="claude",
            adding=lambda entry: ["mcp", "add", *user, NAME, *_variables(entry), "--", *_line(entry)],
            removing=("mcp", "remove", *user, NAME),
            is_typed=True,
        ),
        "claude-desktop": Host(apps / "Claude" / "claude_desktop_config.json", needs_root=True),
        "codex": Host(
            folder("CODEX_HOME", home / ".codex") / "config.toml",
            "mcp_servers",
            "codex",
            lambda entry: ["mcp", "add", NAME, *_variables(entry), "--", *_line(entry)],
            ("mcp", "remove", NAME),
        ),
        "cursor": Host(home / ".cursor" / "mcp.json", is_typed=True),
        "gemini": Host(
            folder("GEMINI_CLI_HOME", home) / ".gemini" / "settings.json",
            program="gemini",
            adding=lambda entry: [
                "mcp",
                "add",
                *user,
                NAME,
                entry["command"],
                *_variables(entry),
                "--",
                *entry["args"],
            ],
            removing=("mcp", "remove", *user, NAME),
            fills_in_variables=True,
        ),
        "vscode": Host(
            apps / "Code" / "User" / "mcp.json",
            "servers",
            "code",
            lambda entry: ["--add-mcp", json.dumps({"name": NAME} | entry)],
            is_typed=True,
        ),
    }[name]


def _line(entry: Entry) -> list[str]:
    return [entry["command"], *entry["args"]]


def _variables(entry: Entry) -> list[str]:
    return [part for name, value in entry.get("env", {}).items() for part in ("--env", f"{name}={value}")]
