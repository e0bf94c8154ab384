"""The words that some models expect before each text."""

import re
from pathlib import Path
from typing import NamedTuple

from .folder import read_json

_HEADING = re.compile(r"^# (.*)", re.MULTILINE)


class Prefixes(NamedTuple):
    query: str = ""
    passage: str = ""
    text: str = ""
    """For texts that are compared with their own kind."""


_INSTRUCTION = "Instruct: Given a web search query, retrieve relevant passages that answer the query\nQuery:"
_FAMILIES = {
    r"\be5-.*instruct": Prefixes(query=f"{_INSTRUCTION} "),
    r"\be5-(small|base|large)": Prefixes("query: ", "passage: ", "query: "),
    r"nomic-embed-text": Prefixes("search_query: ", "search_document: ", "clustering: "),
    r"embedding-?gemma": Prefixes(
        "task: search result | query: ", "title: none | text: ", "task: sentence similarity | query: "
    ),
    r"qwen3-embedding": Prefixes(query=_INSTRUCTION),
    r"bge-(small|base|large)-en|mxbai-embed-large": Prefixes(
        query="Represent this sentence for searching relevant passages: "
    ),
}


def read_prefixes(name: str, folder: Path) -> Prefixes:
    """The prefixes that the model declares, or else those that its name implies."""
    config = read_json(folder, "config_sentence_transformers.json")
    declared: dict[str, str] = config.get("prompts") or {}
    prompts = {purpose: prompt for purpose, prompt in declared.items() if prompt}
    if not prompts:
        return named_prefixes(_titles(name, folder))
    default_purpose = config.get("default_prompt_name") or ""
    default = prompts.get(default_purpose, "")
    query = prompts.get("query", default)
    passage = prompts.get("document") or prompts.get("passage") or prompts.get("corpus") or default
    return Prefixes(query, passage, default)


def named_prefixes(titles: list[str]) -> Prefixes:
    """The prefixes of the families that were trained with some, and do not always declare them."""
    for pattern, prefixes in _FAMILIES.items():
        if any(re.search(pattern, title, re.IGNORECASE) for title in titles):
            return prefixes
    return Prefixes()


def _titles(name: str, folder: Path) -> list[str]:
    """What the model is called: by the user, by the hub's cache and by its card, which a renamed copy keeps."""
    repository = folder.parent.parent
    titles = [Path(name).name, repository.name]
    card = folder / "README.md"
    if card.exists():
        heading = _HEADING.search(card.read_text("utf-8", "replace"))
        if heading:
            titles.append(heading[1])
    return titles
