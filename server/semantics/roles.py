"""What a file is for, by its path, and how much that suits a question."""

import re

import numpy as np

SOURCE, TESTS, EXAMPLES, CHANGES, DOCS, OTHER = range(6)

_PATHS = {
    TESTS: re.compile(
        r"(?i:(?:^|/)(?:[\w-]*[_.-])?(?:tests?|specs?|e2e|fixtures|testdata|mocks|benchmarks?|benches)_*/"
        r"|(?:^|/)(?:test[_-][^/]*|conftest\.py|tests?\.\w+)$|[_.-](?:tests?|spec|bench)\.\w+$)|[a-z](?:Tests?|Spec)\.\w+$"
    ),
    EXAMPLES: re.compile(r"(?i)(?:^|/)_?(?:examples?|samples?|demos?|tutorials?)/"),
    CHANGES: re.compile(
        r"(?i)(?:^|/)(?:change(?:log|s)|history|news|release[_-]?notes?|upgrad\w+)(?:\.(?:md|rst|txt|adoc))?$"
    ),
    DOCS: re.compile(r"(?i)(?:^|/)(?:docs?|documentation|www|website)/"),
    OTHER: re.compile(r"(?i)\.(?:json|ya?ml|toml|ini|cfg|xml|csv|tsv|svg|po|snap)$|(?:^|/)(?:vendor|third[_-]party)/"),
}
_ASKS_FOR = {
    TESTS: re.compile(
        r"(?i)\b(?:tests|tested|specs|fixtures?|benchmarks?|(?:unit|a|which|the) test\b(?! \w+ (?:is|are))"
        r"|test (?:for|of|that|case))\b|\btest_|^test (?!client|runner)"
    ),
    EXAMPLES: re.compile(r"(?i)\b(?:examples?|samples? (?:app|code)|demos?|tutorials?)\b"),
    CHANGES: re.compile(
        r"(?i)\b(?:changelog|release notes?|what(?:'s| is| has)? (?:new|changed)"
        r"|(?:which|what) (?:version|release)|when was|upgrad\w+)\b"
    ),
    DOCS: re.compile(
        r"(?i)\b(?:docs|documentation|documented|guide|readme|manual|quickstart|tutorials?"
        r"|how (?:do|can|should) (?:i|we|you)|how to)\b"
    ),
    OTHER: re.compile(r"(?i)\b(?:config(?:uration)? file|dependenc\w+|workflow|yaml|toml)\b"),
}
_NAMED_BY_FOLDER = ("__init__", "index", "mod", "main", "lib", "readme", "page")
# Prose reads closer to a question than the code that it describes.
_ASIDE = 0.6
# A project's core lies near its top.
_DEEPER, _MAX_DEPTH = 0.95, 4
_CODE_SHARE = 0.15
"""From this share of source on, a folder is a project. Notes with a script among them are not."""


def role_of(path: str, is_code: bool) -> int:
    return next((role for role, pattern in _PATHS.items() if pattern.search(path)), SOURCE if is_code else DOCS)


def own_name(path: str) -> str:
    """Of a path without its ending. A file such as `index` goes by its folder's name."""
    folder, _, name = path.rpartition("/")
    return folder.rpartition("/")[2] if name.lower() in _NAMED_BY_FOLDER else name


def standings(roles: np.ndarray, depths: np.ndarray, question: str) -> np.ndarray:
    """A factor for each item. Among code, a question is about the source unless it asks for something else."""
    asked = [role for role, pattern in _ASKS_FOR.items() if pattern.search(question)]
    as_project = min(1, np.mean(roles == SOURCE) / _CODE_SHARE) ** 2
    factors = np.full(OTHER + 1, _ASIDE ** (1 if asked else as_project))
    factors[SOURCE] = _ASIDE**0.5 if asked else 1
    factors[asked] = 1
    return factors[roles] * _DEEPER ** (as_project * np.minimum(depths - depths.min(), _MAX_DEPTH))
