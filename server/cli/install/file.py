"""One entry in a host's settings file. Everything else in the file stays as it is, byte for byte."""

import json
import os
import shutil
import stat
import sys
import tomllib
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import tomlkit

from ....errors import SemanticsError, first_line
from ....workers.atomic_files import atomic_file
from . import jsonc, toml
from .entry import Entry

_BYTE_ORDER_MARK = "\ufeff"
# The line break tells a file that we made from an empty one of the user's.
_NEW_JSON = "{\n}\n"


class _Parsed(NamedTuple):
    entry: Any
    """None if there is none."""
    all_else: Any


class SettingsFile:
    """A JSON or TOML file whose `section` holds servers by name."""

    def __init__(self, path: Path, section: str, name: str) -> None:
        # Settings are often links into a repository of dotfiles.
        self.path = Path(os.path.realpath(path))
        self._is_link = path.is_symlink()
        self._is_toml = path.suffix == ".toml"
        self._section = section
        self._name = name

    def entry(self) -> Entry | None:
        try:
            entry = self._parse(self._read().removeprefix(_BYTE_ORDER_MARK)).entry
            return None if entry is None else dict(entry)
        except ValueError as error:
            raise self._unreadable(first_line(error)) from error
        except (TypeError, AttributeError, RecursionError) as error:
            raise self._unreadable(f"its {self._section} is not a set of entries") from error

    def has_comments(self) -> bool:
        if self._is_toml:
            return "#" in self._read()
        return jsonc.has_comments(self._read())

    def has_variables(self) -> bool:
        return "$" in self._read()

    def alone(self, entry: Entry) -> str:
        """The text of a file that holds only this entry."""
        settings = {self._section: {self._name: entry}}
        if self._is_toml:
            return tomlkit.dumps(settings).strip()
        return json.dumps(settings, indent=2)

    def write(self, entry: Entry | None) -> None:
        """Put the entry in. None takes it out."""
        if self.path.exists() and not self.path.stat().st_mode & stat.S_IWUSR:
            raise SemanticsError(f"{self.path} is read-only, so it was left alone. `install --print` shows the entry.")
        before = self._read()
        is_crlf = "\r\n" in before and before.count("\r\n") == before.count("\n")
        text = before.removeprefix(_BYTE_ORDER_MARK)
        if is_crlf:
            text = text.replace("\r\n", "\n")

        text = self._edited(text, entry)
        if text in ("", _NEW_JSON) and not self._is_link:
            self.path.unlink()
            return

        if is_crlf:
            text = text.replace("\n", "\r\n")
        if before.startswith(_BYTE_ORDER_MARK):
            text = _BYTE_ORDER_MARK + text
        self._replace(text.encode())

    def _edited(self, text: str, entry: Entry | None) -> str:
        """The text with the entry in it, checked by parsing it again."""
        wanted = _Parsed(entry, self._parse(text).all_else)
        with_entry = toml.with_entry if self._is_toml else jsonc.with_entry
        with suppress(ValueError, LookupError):
            edited = with_entry(text, self._section, self._name, entry)
            if self._parse(edited) == wanted:
                return edited
        raise SemanticsError(
            f"{self.path} has a layout that cannot be edited safely, so it was left alone. Edit it by hand; "
            "`install --print` shows the entry."
        )

    def _read(self) -> str:
        text = self.path.read_bytes().decode() if self.path.exists() else ""
        is_blank = not text.removeprefix(_BYTE_ORDER_MARK).strip()
        if is_blank and not self._is_toml:
            return _NEW_JSON
        return text

    def _parse(self, text: str) -> _Parsed:
        settings: Any = tomllib.loads(text) if self._is_toml else jsonc.loads(text)
        servers = settings.setdefault(self._section, {})
        return _Parsed(servers.pop(self._name, None), settings)

    def _replace(self, content: bytes) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with atomic_file(self.path.parent) as unfinished:
            with unfinished.open("r+b") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            if self.path.exists():
                _copy_access(self.path, unfinished)
            unfinished.replace(self.path)

    def _unreadable(self, cause: str) -> SemanticsError:
        return SemanticsError(
            f"{self.path} cannot be read ({cause}), so it was left alone. Mend it, and run this again."
        )


def _copy_access(source: Path, target: Path) -> None:
    shutil.copymode(source, target)
    # Under sudo, the file must stay its user's.
    if sys.platform != "win32" and os.geteuid() == 0:
        status = source.stat()
        os.chown(target, status.st_uid, status.st_gid)
