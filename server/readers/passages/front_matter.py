"""The metadata that a Markdown file may have above its text, in YAML or TOML."""

import re
from typing import NamedTuple

_FRONT_MATTER = re.compile(
    r"""
    (?P<fence>---|\+\+\+)[ \t]*\n
    (?=(?:\#[^\n]*+\n)*+[\w-]+[ ]?[:=])    # a key comes first, or this is only a rule
    (?P<metadata>(?:[^\n]*+\n){1,200}?)
    (?P=fence)[ \t]*\n(?=\s*\S)
    """,
    re.VERBOSE,
)
_TITLE = re.compile(r"""^title ?[:=] *(?:[>|][-+]?\n +)?["']?(.*?)["']?$""", re.MULTILINE | re.IGNORECASE)
_KEY = re.compile(r"^[\w-]+ ?[:=]", re.MULTILINE)


class FrontMatter(NamedTuple):
    end: int
    """Where the text below it starts."""
    metadata: str

    @property
    def title(self) -> str | None:
        title = _TITLE.search(self.metadata)
        return title[1] if title else None

    @property
    def values(self) -> str:
        """The metadata without its keys."""
        return _KEY.sub("", self.metadata)


def front_matter(text: str) -> FrontMatter:
    match = _FRONT_MATTER.match(text)
    if not match:
        return FrontMatter(0, "")
    return FrontMatter(match.end(), match["metadata"])
