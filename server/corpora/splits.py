"""What one item of a file is, when the caller has not said."""

from ..files.walk import Walk
from ..readers.content import ReadOptions
from ..readers.text import kind_of

_LIST_ENDINGS = ("", ".txt")


def for_first_list(walk: Walk, options: ReadOptions, where: str = "") -> ReadOptions:
    """The options for `paths`, with the split of text files settled."""
    if options.split == "templates":
        # Lines are chosen before they are collapsed.
        options = options._replace(where=where)
    return _with_text_split(options, _default_split(walk, is_search=options.searching))


def for_second_list(walk: Walk, options: ReadOptions) -> ReadOptions:
    """The options for `against`. A FAQ or a guide answers with a passage, not with a line or a whole file."""
    is_list = walk.is_one_file and walk.files[0].ending in _LIST_ENDINGS
    is_log = all(kind_of(file.ending) == "log" for file in walk.files)
    if not is_list and not is_log:
        return _with_text_split(options._replace(split="auto"), "passages")
    return _with_text_split(options, "lines" if walk.is_one_file else "passages")


def _default_split(walk: Walk, *, is_search: bool) -> str:
    if is_search:
        return "passages"
    if walk.is_one_file:
        return "lines"
    return "files"


def _with_text_split(options: ReadOptions, default: str) -> ReadOptions:
    if options.split == "auto":
        return options._replace(text_split=default)
    if options.split == "rows":
        return options._replace(text_split="lines")
    return options._replace(text_split=options.split)
