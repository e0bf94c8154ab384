"""A nested value as the words in it, in order."""

import re
from typing import Any

_CHILDREN = ("text", "content", "elements", "children", "rich_text", "ops", "insert")
_KINDS = ("type", "nodeType", "object", "ops", "insert")
_OF_ITS_LOOK = frozenset(
    """version id block_id href url style language format mode direction tag user_id channel_id document_id""".split()
)
_INLINE = re.compile(
    r"text|plain|bold|italic|underline|strikethrough|spoiler|code|(?:text_|hyper)?link|mention\w*|(?:custom_)?emoji"
    r"|hashtag|cashtag|bot_command|email|phone|user|channel|inlineCard|None"
)
_ID = re.compile(r"(?=(?:\D*\d){4})[A-Za-z0-9-]{16,}|\d{6,}|[A-Z]\d[0-9A-Z]{7,}")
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
    strings = {key for key, member in members.items() if isinstance(member, str)}
    has_only_looks = not strings.difference(_KINDS, _CHILDREN, _OF_ITS_LOOK)
    return has_only_looks and any(key in members for key in _KINDS) and any(key in members for key in _CHILDREN)


def _node_words(node: Any, depth: int) -> str:
    if not isinstance(node, dict):
        return words_of(node, depth + 1)
    is_inline = _INLINE.fullmatch(str(node.get("type", node.get("nodeType")))) and not node.keys().isdisjoint(_KINDS)
    if _is_node(node):
        words = "\n".join(filter(None, (words_of(node[key], depth + 1) for key in _CHILDREN if key in node)))
    elif is_inline or node.keys() <= {"type", "attrs"}:
        # A mention, a link or an emoji has its words among its attributes.
        attributes = node["attrs"] if isinstance(node.get("attrs"), dict) else node
        words = words_of(next(filter(None, map(attributes.get, ("text", "value", "url", "name", "user_id"))), ""))
    else:
        words = words_of(node, depth + 1)
    return words if is_inline else words.rstrip("\n") + "\n"


def _has_ids_for_keys(members: dict[str, Any]) -> bool:
    return bool(members) and all(_ID.fullmatch(key) for key in members)
