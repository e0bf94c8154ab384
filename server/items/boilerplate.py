"""Text that many files have without anybody having copied it by mistake: licences, imports, banners."""

import re
from collections import defaultdict
from enum import StrEnum
from typing import NamedTuple

_HEADER_CHARS = 6000
_LEAST_FILES = 3
_SCRAP_WORDS = 4
"""Such as `return 0; }` or `module Shop`."""
_LEAST_SHARE = 0.6
"""Of a passage's characters. A short definition may be packed with the header before it."""

_COMMENT = re.compile(
    r"""(?msx) ^[ \t]* (?: /\*.*?\*/ | <!--.*?--> | \(\*.*?\*\) | \"\"\".*?\"\"\"
    | (?: // | \#(?![ \t]*(?:include|define|if|\[)) | -- | ; | % | \* ) [^\n]* )"""
)
_LEGAL = re.compile(r"(?i)copyright|©|licen[sc]e|all rights|warrant(?:y|ies)|merchantability|permission is hereby")
_IMPORT = re.compile(
    r"""(?mx) ^[ \t]* (?:
        (?:from[ ][\w.]+[ ])? import [ ]? \( [^()]{0,4000} \)
      | (?:import|export|(?:pub(?:\(\w+\))?[ ])?use) [ ] [\w:, *]{0,200} \{ [^;=()]{0,4000} \} (?:;|[ ]from[ ].*)
      | (?:from[ ][\w.]+[ ])? import [ ] .*
      | export [ ] \* .*
      | (?:(?:pub(?:\(\w+\))?[ ])?(?:use|mod)|using|extern[ ]crate|namespace) [ ] [^(){}\n]* ;
      | package [ ] [\w.]+ ;? $
      | \#[ \t]* (?:include|import|pragma[ ]once) .*
      | (?:(?:const|let|var|local)[ ][^=\n]{1,200}=[ ]?)? (?:require(?:_relative|_once)?|library) [ (] .*
      | <\?php .* | declare\(strict_types .* | ['"]use[ ]\w+['"];?
    )"""
)
_WORD = re.compile(r"\w+")
_DIGITS = re.compile(r"\d+")


class Boilerplate(StrEnum):
    """A kind of text that is set aside, as a note names it."""

    LICENCE = "licence headers"
    IMPORTS = "imports"
    SCRAPS = "code of a few words"
    SHARED = "text that most files share"


class Excerpt(NamedTuple):
    """A passage or a line of a file."""

    text: str
    file: int
    is_code: bool
    is_in_a_definition: bool
    is_line: bool = False


def find_boilerplate(excerpts: dict[int, Excerpt]) -> dict[int, Boilerplate]:
    """The kind of each excerpt that is boilerplate, under the same key."""
    kinds = dict.fromkeys(_shared_by_most_files(excerpts), Boilerplate.SHARED)
    for key, excerpt in excerpts.items():
        if not excerpt.is_code:
            continue
        header = _header_kind(excerpt.text)
        if header:
            kinds[key] = header
        elif not excerpt.is_line and len(_WORD.findall(excerpt.text)) <= _SCRAP_WORDS:
            kinds[key] = Boilerplate.SCRAPS
    return dict(sorted(kinds.items()))


def without_header(code: str) -> str:
    """A file of code without its licence and its imports, unless that is all."""
    head, rest = code[:_HEADER_CHARS], code[_HEADER_CHARS:]
    head = _IMPORT.sub("", _COMMENT.sub(lambda comment: "" if _LEGAL.search(comment[0]) else comment[0], head))
    return (head + rest).strip() or code


def _header_kind(code: str) -> Boilerplate | None:
    comments = "".join(_COMMENT.findall(code))
    statements = _COMMENT.sub("", code)
    licence_size = _size(comments) if _LEGAL.search(comments) else 0
    imports_size = _size("".join(_IMPORT.findall(statements)))
    if licence_size + imports_size < _LEAST_SHARE * (licence_size + _size(statements)):
        return None
    if licence_size:
        return Boilerplate.LICENCE
    return Boilerplate.IMPORTS if imports_size else None


def _shared_by_most_files(excerpts: dict[int, Excerpt]) -> list[int]:
    keys_by_text: defaultdict[str, list[int]] = defaultdict(list)
    for key, excerpt in excerpts.items():
        # A banner has its year or its version in it.
        keys_by_text[_DIGITS.sub("0", excerpt.text)].append(key)
    file_count = len({excerpt.file for excerpt in excerpts.values()})

    shared: list[list[int]] = []
    for keys in keys_by_text.values():
        holders = len({excerpts[key].file for key in keys})
        # A function that was pasted into most files is what the caller looks for.
        if holders >= _LEAST_FILES and holders > file_count / 2 and not excerpts[keys[0]].is_in_a_definition:
            shared.append(keys)
    are_versions_of_one_text = len(shared) > len(keys_by_text) / 2
    if are_versions_of_one_text:
        return []
    return [key for keys in shared for key in keys]


def _size(text: str) -> int:
    """The characters that are not white space."""
    return sum(map(len, text.split()))
