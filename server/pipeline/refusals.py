"""pydantic's errors and unknown arguments, in words that say what to do."""

import difflib
import json
from collections.abc import Iterable
from typing import Any

from pydantic_core import ErrorDetails

from ..text.wording import excerpt

SAVE_TO_A_FILE = "Save the texts to a file and pass `paths`, or send them in several calls."
TOO_MANY_LABELS = "Classify in two steps: broad labels first, then the narrow ones of each."

_NAME_CHARS = 40
_MOST_NAMED = 10
_FOR_FEWER = {
    "queries": "Ask the rest in another call.",
    "labels": TOO_MANY_LABELS,
    "paths": "Name a folder or a glob instead.",
    "against": "Name a folder instead.",
}
_WANTED = {
    "string": "a string",
    "boolean": "true or false",
    "array": 'an array of strings, such as ["first", "second"]',
    "object": 'an object from label to texts, such as {"bug": ["It crashes"]}',
}
_ADDED_BY_HOSTS = ("wait_for_previous",)
_USUAL_SLIPS = {
    "k": ("top_k", "topk", "top_n", "limit", "n", "max_results", "num_results", "count"),
    "groups": ("k", "n", "n_clusters", "num_clusters", "clusters", "n_groups", "num_groups"),
    "documents": ("texts", "docs", "corpus", "items"),
    "texts": ("documents", "docs", "items"),
    "paths": ("file", "files", "file_path", "folder", "directory", "dir", "glob", "include"),
    "field": ("column", "key", "text_field", "text_column"),
    "labels": ("categories", "classes", "candidate_labels"),
    "query": ("q", "question", "text"),
    "match": ("mode",),
    "where": ("filter", "condition"),
    "by": ("group_by", "count_by"),
    "duplicates_above": ("threshold", "cutoff"),
    "min_score": ("threshold", "cutoff"),
}
_INSTEAD = {
    **dict.fromkeys(("threshold", "cutoff", "min_score"), "; this tool has no threshold, so judge by the scores"),
    **dict.fromkeys(("exclude", "ignore", "exclude_paths"), "; to leave files out, add `!pattern` to `paths`"),
}


def refusal(error: ErrorDetails, properties: dict[str, Any]) -> str:
    """The message for one of pydantic's errors. `properties` are those of the tool's schema."""
    argument, *inner = error["loc"]
    name = str(argument) + "".join(map(_step, inner))
    schema = properties[str(argument)]
    value = error["input"]
    if error["type"] == "missing":
        return f"`{name}` is missing. Give it: {schema['description']}"
    limit = error.get("ctx", {}).get("max_length")
    if limit and isinstance(value, str):
        return f"`{name}` is over the limit of {limit:,} characters. Shorten it."
    if limit:
        advice = _FOR_FEWER.get(name, SAVE_TO_A_FILE)
        return f"`{name}` has {len(value):,} entries, over the limit of {limit:,}. {advice}"
    wanted = "a string for every entry" if inner else _wanted(schema)
    return f"`{name}` is {_described(value)}. Give {wanted}."


def ignored(sent: Iterable[str], known: list[str]) -> list[str]:
    """Notes on unknown arguments. They are allowed, since some hosts add some."""
    unknown = [name for name in sent if name not in known and name not in _ADDED_BY_HOSTS]
    notes = [
        f"`{excerpt(name, _NAME_CHARS)}` is not an argument and was ignored{_advice(name.lower(), known)}"
        for name in unknown[:_MOST_NAMED]
    ]
    if len(unknown) > _MOST_NAMED:
        notes.append(f"So were {len(unknown) - _MOST_NAMED:,} more.")
    return notes


def _step(part: int | str) -> str:
    """One step into a list or an object."""
    if isinstance(part, int):
        return f"[{part}]"
    return f".{part[:_NAME_CHARS]}"


def _described(value: object) -> str:
    if isinstance(value, list):
        return "a list"
    if isinstance(value, dict):
        return "a JSON object"
    return excerpt(json.dumps(value, default=str), 60)


def _wanted(schema: dict[str, Any]) -> str:
    if "enum" in schema:
        return "one of " + ", ".join(schema["enum"])
    if "minimum" not in schema:
        return _WANTED[schema["type"]]
    number = "a whole number" if schema["type"] == "integer" else "a number"
    if "maximum" in schema:
        return f"{number} from {schema['minimum']} to {schema['maximum']:,}"
    return f"{number} of {schema['minimum']} or more"


def _advice(unknown: str, known: list[str]) -> str:
    """The end of the note on an unknown argument."""
    meant = [name for name in known if unknown in _USUAL_SLIPS.get(name, ())]
    if not meant and unknown not in _INSTEAD:
        meant = difflib.get_close_matches(unknown[:_NAME_CHARS], known, n=1, cutoff=0.7)
    if meant:
        return f"; did you mean `{meant[0]}`?"
    return _INSTEAD.get(unknown, "") + "."
