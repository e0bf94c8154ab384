"""What one item of a file is, when the caller has not said."""

from ..files.walk import Walk
from ..readers.content import ReadOptions
from ..readers.text import kind_of

_LIST_ENDINGS = ("", ".txt")


def for_first_list(walk: Walk, options: ReadOptions, where: str = "") -> ReadOptions:
    """The options for `paths`, with the split of text files settled."""
    return _settled(options, _default_split(walk, is_search=options.searching), where)


def for_copied_passages(options: ReadOptions, where: str) -> ReadOptions:
    """The options for `across_files`, which would leave nothing out if each file were one item."""
    return _settled(options, "passages", where)


def for_matched_list(walk: Walk, options: ReadOptions, where: str) -> ReadOptions:
    """The options for `paths` beside `against`. A document is matched by its passages, as it is on the other side."""
    default = _split_by_kind(walk) if walk.is_one_file else "files"
    return _settled(options, default, where)


def for_second_list(walk: Walk, options: ReadOptions) -> ReadOptions:
    """The options for an `against` of its own kind. A FAQ answers with a passage, not with a line or a whole file."""
    if options.split != "templates" or not _is_list_or_log(walk):
        options = options._replace(split="auto")
    return _settled(options, _split_by_kind(walk), where="")


def are_alike(first: Walk, second: Walk) -> bool:
    """Whether two lists are of one kind, and so are split in the same way."""
    if first.is_one_file != second.is_one_file:
        return False
    return not _endings(first).isdisjoint(_endings(second))


def _endings(walk: Walk) -> set[str]:
    return {file.ending for file in walk.files}


def _default_split(walk: Walk, *, is_search: bool) -> str:
    if is_search:
        return "passages"
    if walk.is_one_file:
        return "lines"
    return "files"


def _split_by_kind(walk: Walk) -> str:
    if walk.is_one_file and _is_list_or_log(walk):
        return "lines"
    return "passages"


def _is_list_or_log(walk: Walk) -> bool:
    if walk.is_one_file and walk.files[0].ending in _LIST_ENDINGS:
        return True
    return all(kind_of(file.ending) == "log" for file in walk.files)


def _settled(options: ReadOptions, default: str, where: str) -> ReadOptions:
    if options.split == "auto":
        return options._replace(text_split=default)
    if options.split == "rows":
        return options._replace(text_split="lines")
    if options.split == "templates":
        # Lines are chosen before they are collapsed.
        options = options._replace(where=where)
    return options._replace(text_split=options.split)
