"""A nested value as the words in it, in order."""

import re
from typing import Any

_CHILDREN = ("text", "content", "elements", "children", "rich_text", "ops", "insert")
_KINDS = ("type", "nodeType", "object", "ops", "insert")
_BLOCK = re.compile(r"(?i)paragraph|heading|item|block|section|quote|cell|row|break|list")
_ID = re.compile(r"(?=.*\d)[\w-]{16,}|\d{6,}|[A-Z]\d[0-9A-Z]{7,}")
_MOST_DEPTH = 100


def is_one_value(members: dict[str, Any]) -> bool:
    """Whether an object's keys are no fields: it is rich text, or they are ids."""
    has_children = any(isinstance(members.get(key), list) for key in _CHILDREN)
    return (has_children and _is_node(members)) or _has_ids_for_keys(members)


def words_of(value: Any, depth: int = 0) -> str:
    if value is None or depth > _MOST_DEPTH:
        return ""
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, list):
        is_rich_text = any(isinstance(part, dict) and _is_node(part) for part in value)
        words = [_node_words(part, depth) if is_rich_text else words_of(part, depth + 1) for part in value]
        return "".join(words) if is_rich_text else "\n".join(filter(None, words))
    if not isinstance(value, dict):
        return str(value)
    if _is_node(value):
        return _node_words(value, depth)
    named = {key: words_of(member, depth + 1).strip() for key, member in value.items()}
    if _has_ids_for_keys(value):
        return "\n".join(filter(None, named.values()))
    return ", ".join(f"{key}: {words}" for key, words in named.items() if words)


def _is_node(members: dict[str, Any]) -> bool:
    """Whether it is a part of rich text, whose other members only say how that looks."""
    return any(key in members for key in _KINDS) and any(key in members for key in _CHILDREN)


def _node_words(node: Any, depth: int) -> str:
    if not isinstance(node, dict):
        return words_of(node, depth + 1)
    # A mention, a link or an emoji has its words among its attributes.
    attributes = node.get("attrs") if isinstance(node.get("attrs"), dict) else node
    parts = [node[key] for key in _CHILDREN if key in node]
    parts = parts or [attributes.get(key) for key in ("text", "value", "url", "name")]  # pyright: ignore[reportOptionalMemberAccess]
    words = words_of(next(filter(None, parts), ""), depth + 1)
    return words.rstrip("\n") + "\n" if _BLOCK.search(str(node.get("type", node.get("nodeType")))) else words


def _has_ids_for_keys(members: dict[str, Any]) -> bool:
    return bool(members) and all(_ID.fullmatch(key) for key in members)
