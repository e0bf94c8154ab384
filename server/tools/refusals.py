"""pydantic's errors and unknown arguments, in words that say what to do."""

import difflib
import json
from collections.abc import Iterable
from typing import Any

from pydantic_core import ErrorDetails

from ..wording import excerpt

SAVE_TO_A_FILE = "Save the texts to a file and pass `paths`, or send them in several calls."
TOO_MANY_LABELS = "Classify in two steps: broad labels first, then the narrow ones of each."

_FOR_FEWER = {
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
    argument, *inner = error["loc"]
    name = str(argument) + "".join(f"[{part}]" if isinstance(part, int) else f".{part[:40]}" for part in inner)
    schema, value, limit = properties[str(argument)], error["input"], error.get("ctx", {}).get("max_length")
    if error["type"] == "missing":
        return f"`{name}` is missing. Give it: {schema['description']}"
    if limit and isinstance(value, str):
        return f"`{name}` is over the limit of {limit:,} characters. Shorten it."
    if limit:
        return (
            f"`{name}` has {len(value):,} entries, over the limit of {limit:,}. {_FOR_FEWER.get(name, SAVE_TO_A_FILE)}"
        )
    got = f"a {type(value).__name__.replace('dict', 'JSON object')}" if isinstance(value, list | dict) else None
    wanted = _wanted(schema) if not inner else "a string for every entry"
    return f"`{name}` is {got or excerpt(json.dumps(value, default=str)[:80], 60)}. Give {wanted}."


def _wanted(schema: dict[str, Any]) -> str:
    if "enum" in schema:
        return "one of " + ", ".join(schema["enum"])
    if "minimum" not in schema:
        return _WANTED[schema["type"]]
    least, most = schema["minimum"], schema.get("maximum")
    span = f"of {least} or more" if most is None else f"from {least} to {most:,}"
    return f"a {'whole ' * (schema['type'] == 'integer')}number {span}"


def ignored(sent: Iterable[str], known: list[str]) -> list[str]:
    """Unknown arguments are allowed, since some hosts add their own. Every other one is named."""
    unknown = [name for name in sent if name not in known and name not in _ADDED_BY_HOSTS]
    notes: list[str] = []
    for name in unknown[:10]:
        meant = [own for own in known if name.lower() in _USUAL_SLIPS.get(own, ())]
        meant = meant or (
            [] if name.lower() in _INSTEAD else difflib.get_close_matches(name[:40].lower(), known, 1, 0.7)
        )
        advice = f"; did you mean `{meant[0]}`?" if meant else _INSTEAD.get(name.lower(), "") + "."
        notes.append(f"`{excerpt(name, 40)}` is not an argument and was ignored{advice}")
    return notes + [f"So were {len(unknown) - 10:,} more."] * (len(unknown) > 10)
