"""One entry in a host's settings file. Everything else in the file stays as it is, byte for byte."""

import json
import os
import shutil
import stat
import sys
import tomllib
from pathlib import Path
from typing import Any

import tomlkit

from ....errors import SemanticsError, first_line
from ....workers.drafts import draft_in
from . import jsonc, toml
from .entry import Entry

_MARK = "\ufeff"
# The line break tells a file that we made from an empty one of the user's.
_NEW_JSON = "{\n}\n"


class SettingsFile:
    def __init__(self, path: Path, section: str, name: str) -> None:
        # Settings are often links into a repository of dotfiles.
        self._path = Path(os.path.realpath(path))
        self._is_link = path.is_symlink()
        self._section, self._name = section, name
        self._is_toml = path.suffix == ".toml"

    def entry(self) -> Entry | None:
        try:
            entry = self._others(self._text().removeprefix(_MARK))[0]
            return None if entry is None else dict(entry)
        except (ValueError, TypeError, AttributeError, RecursionError) as error:
            cause = (
                first_line(error) if isinstance(error, ValueError) else f"its {self._section} is not a set of entries"
            )
            raise SemanticsError(
                f"{self._path} cannot be read ({cause}), so it was left alone. Mend it, and run this again."
            ) from error

    def has_comments(self) -> bool:
        return "#" in self._text() if self._is_toml else jsonc.has_comments(self._text())

    def has_variables(self) -> bool:
        return "$" in self._text()

    def alone(self, entry: Entry) -> str:
        settings = {self._section: {self._name: entry}}
        return tomlkit.dumps(settings).strip() if self._is_toml else json.dumps(settings, indent=2)

    def write(self, entry: Entry | None) -> None:
        """None takes the entry out."""
        if self._path.exists() and not self._path.stat().st_mode & stat.S_IWUSR:
            raise SemanticsError(f"{self._path} is read-only, so it was left alone. `install --print` shows the entry.")
        before = self._text()
        mark, is_crlf = _MARK * before.startswith(_MARK), before.count("\r\n") == before.count("\n") > 0
        text = before.removeprefix(_MARK).replace("\r\n", "\n") if is_crlf else before.removeprefix(_MARK)
        wanted = entry, self._others(text)[1]
        try:
            text = (toml if self._is_toml else jsonc).with_entry(text, self._section, self._name, entry)
            is_right = self._others(text) == wanted
        except (ValueError, LookupError):
            is_right = False
        if not is_right:
            raise SemanticsError(
                f"{self._path} has a layout that cannot be edited safely, so it was left alone. Edit it by hand; "
                "`install --print` shows the entry."
            )
        if text in ("", _NEW_JSON) and not self._is_link:
            self._path.unlink()
            return
        self._replace((mark + (text.replace("\n", "\r\n") if is_crlf else text)).encode())

    def _text(self) -> str:
        text = self._path.read_bytes().decode() if self._path.exists() else ""
        return text if text.removeprefix(_MARK).strip() or self._is_toml else _NEW_JSON

    def _others(self, text: str) -> tuple[Any, Any]:
        """The entry, and all else."""
        settings: Any = tomllib.loads(text) if self._is_toml else jsonc.loads(text)
        servers = settings.setdefault(self._section, {})
        return servers.pop(self._name, None), settings

    def _replace(self, content: bytes) -> None:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        with draft_in(self._path.parent) as draft:
            with draft.open("r+b") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            if self._path.exists():
                shutil.copymode(self._path, draft)
                # Under sudo, the file must stay its user's.
                if sys.platform != "win32" and os.geteuid() == 0:
                    os.chown(draft, self._path.stat().st_uid, self._path.stat().st_gid)
            draft.replace(self._path)
