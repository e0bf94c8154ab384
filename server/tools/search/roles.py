"""What a file is for, by its path, and how much that suits a question."""

import re
from enum import IntEnum

import numpy as np


class Role(IntEnum):
    """What a file is for."""

    SOURCE = 0
    TESTS = 1
    EXAMPLES = 2
    CHANGES = 3
    DOCS = 4
    OTHER = 5
    COMMENTS = 6
    """Not a file's role, but that of a passage of source that only describes."""


_PATHS = {
    Role.TESTS: re.compile(
        r"(?i:(?:^|/)(?:[\w-]*[_.-])?(?:tests?|specs?|e2e|fixtures|testdata|mocks|benchmarks?|benches)_*/"
        r"|(?:^|/)(?:test[_-][^/]*|conftest\.py|tests?\.\w+)$|[_.-](?:tests?|spec|bench)\.\w+$)|[a-z](?:Tests?|Spec)\.\w+$"
    ),
    Role.EXAMPLES: re.compile(r"(?i)(?:^|/)_?(?:examples?|samples?|demos?|tutorials?)/"),
    Role.CHANGES: re.compile(
        r"(?i)(?:^|/)(?:change(?:log|s)|history|news|release[_-]?notes?|upgrad\w+)(?:\.(?:md|rst|txt|adoc))?$"
    ),
    Role.DOCS: re.compile(r"(?i)(?:^|/)(?:docs?|documentation|www|website)/"),
    Role.OTHER: re.compile(
        r"(?i)\.(?:json|ya?ml|toml|ini|cfg|xml|csv|tsv|svg|po|snap)$|(?:^|/)(?:vendor|third[_-]party)/"
    ),
}
_ASKS_FOR = {
    Role.TESTS: re.compile(
        r"(?i)\b(?:tests|tested|specs|fixtures?|benchmarks?|(?:unit|a|which|the) test\b(?! \w+ (?:is|are))"
        r"|test (?:for|of|that|case))\b|\btest_|^test (?!client|runner)"
    ),
    Role.EXAMPLES: re.compile(r"(?i)\b(?:examples?|samples? (?:app|code)|demos?|tutorials?)\b"),
    Role.CHANGES: re.compile(
        r"(?i)\b(?:changelog|release notes?|what(?:'s| is| has)? (?:new|changed)"
        r"|(?:which|what) (?:version|release)|when was|upgrad\w+)\b"
    ),
    Role.DOCS: re.compile(
        r"(?i)\b(?:docs|documentation|documented|guide|readme|manual|quickstart|tutorials?"
        r"|how (?:do|can|should) (?:i|we|you)|how to)\b"
    ),
    Role.OTHER: re.compile(r"(?i)\b(?:config(?:uration)? file|dependenc\w+|workflow|yaml|toml)\b"),
}
_NAMED_BY_FOLDER = ("__init__", "index", "mod", "main", "lib", "readme", "page")
_MAX_DEPTH = 4
_COMMENT_MARKS = ("//", "/*", "*", "# ")
_HARDLY = 0.1
_STEPS_UNASKED = {Role.SOURCE: 0, Role.COMMENTS: 0.5, Role.TESTS: 1.75, Role.CHANGES: 1.5}
"""Other roles stand one step aside. A test's name says in plain words what the code only does."""
_CODE_SHARE = 0.15
"""From this share of source on, a folder is a project. Notes with a script among them are not."""


def role_of(path: str, *, is_code: bool) -> Role:
    for role, pattern in _PATHS.items():
        if pattern.search(path):
            return role
    return Role.SOURCE if is_code else Role.DOCS


def is_only_comments(passage: str) -> bool:
    return passage.startswith(_COMMENT_MARKS) and passage.rpartition("\n")[2].lstrip().startswith(_COMMENT_MARKS)


def telling_name(path: str) -> str:
    """The name of a path without its ending. A file such as `index` goes by its folder's name."""
    folder, _, name = path.rpartition("/")
    if name.lower() in _NAMED_BY_FOLDER:
        return folder.rpartition("/")[2]
    return name


def as_project(roles: np.ndarray) -> float:
    """From 0 to 1: how far items of these roles are a project's, where a question is about the source."""
    source_share = float(np.mean((roles == Role.SOURCE) | (roles == Role.COMMENTS)))
    return min(1, source_share / _CODE_SHARE) ** 2


def steps_aside(roles: np.ndarray, question: str) -> np.ndarray:
    """From 0 to 1: how far each item is from what was asked for. Prose reads closer to a question than its code."""
    asked = [role for role, pattern in _ASKS_FOR.items() if pattern.search(question)]
    if asked and as_project(roles) > _HARDLY:
        steps = np.ones(len(Role))
        steps[[Role.SOURCE, Role.COMMENTS]] = 0.5
        steps[asked] = 0
    else:
        steps = np.full(len(Role), as_project(roles), float)
        for role, share in _STEPS_UNASKED.items():
            steps[role] *= share
    return steps[roles]


def steps_deeper(roles: np.ndarray, depths: np.ndarray) -> np.ndarray:
    """How many folders each item of a project lies below the topmost."""
    return as_project(roles) * np.minimum(depths - depths.min(), _MAX_DEPTH)
