"""Turn files, folders and globs into a list of files, in a stable order."""

from collections import Counter
from collections.abc import Callable

from ...errors import InputError
from .. import limits
from ..text.wording import listed
from .file import File
from .lookup import Lookup
from .patterns import Exclusions
from .roots import Roots
from .scope import EXCLUDED, Scope, Skipped


class Walk:
    """The files that `paths` stands for, and what was left out. `argument` is what messages call the list.

    `is_binary` tells the files that are skipped for their name alone.
    """

    def __init__(
        self,
        paths: list[str],
        roots: Roots,
        argument: str = "paths",
        check_cancelled: Callable[[], None] = lambda: None,
        is_binary: Callable[[str], bool] = lambda name: False,
    ) -> None:
        self.paths = tuple(paths)
        self.roots = roots
        self.argument = argument
        self._is_binary = is_binary
        # A file's own name may begin with the sign too.
        excluded = [named for named in paths if named.startswith("!") and not roots.existing(named)]
        wanted = [named for named in dict.fromkeys(paths) if named not in excluded]
        scope = Scope(roots, is_binary, Exclusions(excluded) if excluded else None, check_cancelled)
        self._omissions = scope.omissions
        self.files = self._collect(wanted or ["."], scope)
        if excluded and not self._omissions.skipped[EXCLUDED]:
            self.problems.append(f"Nothing matched {listed(excluded, 3)}.")

    @property
    def problems(self) -> list[str]:
        return self._omissions.problems

    @property
    def skipped(self) -> list[Skipped]:
        return self._omissions.entries

    @property
    def is_one_file(self) -> bool:
        return len(self.files) == 1 and self.files[0].named

    def found_the_same(self, other: "Walk") -> bool:
        return self.files == other.files and self._omissions == other._omissions

    def is_current(self) -> bool:
        """Whether walking again gives the same files, unchanged."""
        again = Walk(list(self.paths), self.roots, self.argument, is_binary=self._is_binary)
        return self.found_the_same(again)

    def notes(self, also_skipped: Counter[str]) -> list[str]:
        """The sentences on what was left out. `also_skipped` counts the files that were left out for their content."""
        return self._omissions.notes(also_skipped)

    def _collect(self, wanted: list[str], scope: Scope) -> list[File]:
        lookup = Lookup(scope)
        kept: dict[tuple[str, str | None], File] = {}
        for named in wanted:
            if "\0" in named or not named.strip():
                raise InputError(
                    f"`{self.argument}` holds a blank or invalid path. Give files, folders or globs; '.' is the root."
                )
            for file in sorted(lookup.files_of(named), key=_folder_by_folder):
                if scope.exclusions and scope.exclusions.has_file(file):
                    self._omissions.skipped[EXCLUDED] += 1
                    continue
                key = (file.real, file.sheet)
                earlier = kept.setdefault(key, file)
                # A file that is named is read as such, wherever in `paths` its name stands.
                if file.named and not earlier.named:
                    kept[key] = file
            if len(kept) > limits.ITEMS:
                raise limits.too_many_items("files")
        return list(kept.values())


def _folder_by_folder(file: File) -> str:
    """A key that sorts paths by their names, so that `a/b` comes before `a.txt`."""
    return file.shown.replace("/", "\0")
