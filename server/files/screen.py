"""Decide whether an entry of a folder belongs in a walk, and give the reason if not."""

import os
import re
import stat
from typing import NamedTuple

from ...workers.memo import WordMemo
from . import machine_made, secrets
from .file import is_listed_as_placeholder, is_placeholder
from .globs import Glob
from .ignore import IgnoreRules, Judge
from .real_paths import is_inside
from .scope import PLACEHOLDER, Scope

HIDDEN = "hidden"
IGNORED = "ignored by .gitignore"
OUR_CACHE = "our own cache"
BINARY = "binary"

_OF_A_PROJECT = (".github", ".gitlab", ".gitlab-ci.yml", ".circleci", ".devcontainer", ".pre-commit-config.yaml")
"""These are read even where git does not say that it tracks them."""
_IS_WINDOWS = os.name == "nt"
# The bit of a reparse tag that marks links and junctions. Cloud drives have tags without it.
_NAME_SURROGATE = 0x20000000

# `tmp` holds messages that are still being written.
_HOUSEKEEPING = re.compile(r"tmp|dovecot.*|courier.*|maildirfolder|maildirsize|subscriptions")


class LeftOutError(Exception):
    """An entry does not belong in a walk. The message is the reason."""


class FolderRules(NamedTuple):
    """What holds for all the entries of one folder."""

    judge: Judge
    honours_ignore: bool
    is_in_cache: bool
    is_mail_folder: bool
    is_in_hidden_folder: bool
    """It was entered only for the files that git tracks in it."""
    name: str


class Screen:
    """The rules of one descent, which starts at the folder `base`."""

    def __init__(self, scope: Scope, root: str, base: str, glob: Glob) -> None:
        self._base = base
        self._root = root
        self._roots = scope.roots
        self._is_binary = scope.is_binary
        self._glob = glob
        self._problems = scope.omissions.problems
        self._ignore_rules: dict[str, IgnoreRules] = {}

    def rules_in(self, folder: str, *, honours_ignore: bool = True) -> FolderRules:
        judge = self._rules_below(self._top_of(folder)).judge(folder)
        is_in_cache = self._is_in_cache(folder)
        name = os.path.basename(folder)
        return FolderRules(
            judge, honours_ignore, is_in_cache, is_mail_folder(folder), self._is_behind_hidden(folder), name
        )

    def admit(self, entry: os.DirEntry[str], is_folder: bool, rules: FolderRules) -> tuple[str, os.stat_result]:
        """The real path and the status of an entry. Raises LeftOutError."""
        name = entry.name
        real = entry.path
        is_hidden = rules.is_in_hidden_folder or (name[0] == "." and self._is_hidden(real))
        if is_hidden and not rules.judge.tracks(real):
            raise LeftOutError(HIDDEN)
        if not is_folder and secrets.is_in_secrets_folder(rules.name, name):
            raise LeftOutError(secrets.REASON)
        if rules.is_mail_folder and is_housekeeping(name):
            raise LeftOutError(machine_made.REASON)
        if rules.is_in_cache or (is_folder and self._is_in_cache(real)):
            raise LeftOutError(OUR_CACHE)
        if rules.judge.ignores(real, is_folder):
            self._meet_ignored(rules)
        self._check_name(name, is_folder)
        try:
            if _IS_WINDOWS and is_listed_as_placeholder(entry.stat(follow_symlinks=False)):
                raise LeftOutError(PLACEHOLDER)
            if entry.is_symlink() or (_IS_WINDOWS and _is_junction(entry)):
                # Strict, since a loop would leave the rest of the path unresolved.
                real = os.path.realpath(real, strict=True)
                self._check_target(real, is_folder, rules)
            # Not entry.stat(): on Windows, that lags while a writer holds the file open.
            status = os.stat(real)
        except OSError:
            raise LeftOutError("broken or looping link" if entry.is_symlink() else "unreadable") from None
        if not (is_folder or stat.S_ISREG(status.st_mode)):
            raise LeftOutError("pipe or device")
        if is_placeholder(status):
            raise LeftOutError(PLACEHOLDER)
        return real, status

    def _check_target(self, real: str, is_folder: bool, rules: FolderRules) -> None:
        """Check where a link leads, with every folder on the way there."""
        if not self._roots.root_of(real):
            raise LeftOutError("linked outside the roots")
        top = self._top_of(real)
        if self._is_behind_hidden(real):
            raise LeftOutError(HIDDEN)
        folder, name = os.path.split(real)
        if not is_folder and secrets.is_in_secrets_folder(os.path.basename(folder), name):
            raise LeftOutError(secrets.REASON)
        if self._is_in_cache(real):
            raise LeftOutError(OUR_CACHE)
        if self._rules_below(top).covers(real, is_folder):
            self._meet_ignored(rules)
        self._check_name(name, is_folder)

    def _is_behind_hidden(self, path: str) -> bool:
        """Whether an entry, or any folder on the way to it, is hidden."""
        on_the_way = self._top_of(path)
        below = path[len(on_the_way) :]
        if "." not in below:
            return False
        for name in below.split(os.sep):
            on_the_way = os.path.join(on_the_way, name)
            if name.startswith(".") and self._is_hidden(on_the_way):
                return True
        return False

    def _is_hidden(self, path: str) -> bool:
        """Whether an entry whose name begins with a point is skipped for that."""
        name = os.path.basename(path)
        return name not in _OF_A_PROJECT and not self._glob.names_hidden(name) and not is_mail_folder(path)

    def _meet_ignored(self, rules: FolderRules) -> None:
        if rules.honours_ignore:
            raise LeftOutError(IGNORED)
        self._problems.append("A glob matched what .gitignore covers, so that was not skipped. With ** it is.")

    def _check_name(self, name: str, is_folder: bool) -> None:
        reason = _folder_name_reason(name) if is_folder else _FILE_NAME_REASONS[name]
        is_asked_for = reason == machine_made.REASON and self._glob.spells_out(name)
        if reason and not is_asked_for:
            raise LeftOutError(reason)
        if not is_folder and self._is_binary(name):
            raise LeftOutError(BINARY)

    def _is_in_cache(self, path: str) -> bool:
        return bool(self._roots.cache_dir) and is_inside(path, self._roots.cache_dir)

    def _top_of(self, path: str) -> str:
        """The lowest folder that holds both the path and the base. A link may lead away from the base."""
        if is_inside(path, self._base):
            return self._base
        try:
            return os.path.commonpath([path, self._base])
        except ValueError:
            # They are on two drives.
            return os.path.splitdrive(path)[0] + os.sep

    def _rules_below(self, top: str) -> IgnoreRules:
        if top not in self._ignore_rules:
            self._ignore_rules[top] = IgnoreRules(top, self._root, self._problems)
        return self._ignore_rules[top]


def _folder_name_reason(name: str) -> str | None:
    return machine_made.REASON if machine_made.is_machine_name(name, is_folder=True) else None


def _file_name_reason(name: str) -> str | None:
    if secrets.is_secret_name(name):
        return secrets.REASON
    if machine_made.is_machine_name(name, is_folder=False):
        return machine_made.REASON
    return None


# Every call meets the same names again, and matching them costs more than listing them.
_FILE_NAME_REASONS = WordMemo(_file_name_reason)


def _is_junction(entry: os.DirEntry[str]) -> bool:
    tag = getattr(entry.stat(follow_symlinks=False), "st_reparse_tag", 0)
    return bool(tag & _NAME_SURROGATE)


def leads_to_folder(entry: os.DirEntry[str]) -> bool:
    """Whether an entry is a folder, or a link to one. A loop of links is not."""
    try:
        return entry.is_dir()
    except OSError:
        return False


def is_mail_folder(folder: str) -> bool:
    return all(os.path.isdir(os.path.join(folder, name)) for name in ("cur", "new"))


def is_housekeeping(name: str) -> bool:
    """Whether an entry of a mail folder holds no mail."""
    return _HOUSEKEEPING.fullmatch(name) is not None
