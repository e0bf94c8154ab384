"""A host: a program that starts MCP servers. This adds our entry to its settings, and takes it out."""

import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from ....errors import SemanticsError
from ...files.programs import find_program
from ...text.wording import excerpt
from .entry import Entry
from .file import SettingsFile

NAME = "local-semantics"

_COMMAND_SECONDS = 90
_URL_KEYS = ("url", "httpUrl", "serverUrl")


@dataclass(frozen=True)
class HostCommand:
    """The host's own command for its list of servers."""

    program: str
    adding: Callable[[Entry], list[str]]
    """The arguments that add an entry."""
    removing: tuple[str, ...] = ()
    fills_in_variables: bool = False
    """It writes the value of each $VARIABLE back into the file, secrets too."""

    def can_edit(self, file: SettingsFile) -> bool:
        path = find_program(self.program)
        if path is None:
            return False
        # cmd.exe would read a batch file's arguments as its own syntax.
        if path.lower().endswith((".cmd", ".bat")):
            return False
        if self.fills_in_variables and file.has_variables():
            return False
        # The hosts' commands drop some comments.
        return not file.has_comments()

    def run(self, arguments: list[str], file: SettingsFile) -> None:
        line = [find_program(self.program) or "", *arguments]
        try:
            # In the home folder, so that it takes no program or setting from the user's working folder.
            outcome = subprocess.run(
                line, cwd=Path.home(), stdin=subprocess.DEVNULL, capture_output=True, timeout=_COMMAND_SECONDS
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            raise self._failure(arguments, type(error).__name__, file) from error
        if outcome.returncode:
            output = outcome.stderr or outcome.stdout
            raise self._failure(arguments, output.decode(errors="replace").strip(), file)

    def _failure(self, arguments: list[str], cause: str, file: SettingsFile) -> SemanticsError:
        return SemanticsError(
            f"`{self.program} {arguments[0]}` failed: {excerpt(cause, 300)} Mend that, or edit {file.path} by hand; "
            "--print shows the entry."
        )


@dataclass(frozen=True)
class Written:
    """The outcome of adding an entry."""

    entry: Entry
    """As it now stands in the file."""
    is_changed: bool
    doubt: str
    """Why the host may not read it, and what to check. Empty if it will."""


@dataclass(frozen=True)
class Host:
    title: str
    file: Path
    doubt: str
    """Why the host may not read this file, and what to check. Empty if it will."""
    section: str = "mcpServers"
    command: HostCommand | None = None
    other_files: tuple[Path, ...] = ()
    """Where an earlier `install` may have written."""
    is_typed: bool = False
    """Its entries say that they are for stdio."""
    needs_root: bool = False

    def add(self, new: Entry) -> Written:
        """Add the entry, or bring it up to date. What the user added to it stays."""
        file = self._settings(self.file)
        old = file.entry()
        if old and any(key in old for key in _URL_KEYS):
            raise SemanticsError(
                f"{self.file} already has {NAME} as a server at a URL, so it was left alone. "
                "To run a local one in its place, `uninstall` it first."
            )
        entry = self._merged(old or {}, new)
        doubt = self.doubt
        if entry.get("disabled") is True or entry.get("enabled") is False:
            doubt = f"It is switched off in {self.file}. Switch it on there."
        if entry == old:
            return Written(entry, is_changed=False, doubt=doubt)

        if old is None and self.command and self.command.can_edit(file):
            self.command.run(self.command.adding(entry), file)
            # A command can end well and have done nothing.
            if file.entry() is not None:
                return Written(entry, is_changed=True, doubt=doubt)
            doubt = (
                f"`{self.command.program}` did not write to that file, so the file was edited instead. "
                f"Check that {self.title} lists {NAME} among its MCP servers, and if not, add it there."
            )
        file.write(entry)
        return Written(entry, is_changed=True, doubt=doubt)

    def remove(self) -> list[Path]:
        """Take the entry out, and return the files that had it."""
        changed: list[Path] = []
        for path in (self.file, *self.other_files):
            file = self._settings(path)
            if file.entry() is None:
                continue
            if self.command and self.command.removing and self.command.can_edit(file):
                self.command.run(list(self.command.removing), file)
            if file.entry() is not None:
                file.write(None)
            changed.append(path)
        return changed

    def printed(self, entry: Entry) -> str:
        """A settings file that holds only this entry."""
        return self._settings(self.file).alone(self._merged({}, entry))

    def _settings(self, path: Path) -> SettingsFile:
        return SettingsFile(path, self.section, NAME)

    def _merged(self, old: Entry, new: Entry) -> Entry:
        entry = old | new
        if isinstance(old.get("env"), dict):
            entry["env"] = old["env"] | new.get("env", {})
        if self.is_typed:
            entry["type"] = "stdio"
        return entry
