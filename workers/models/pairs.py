"""A question and a passage as one text, so that a reranker's scores are batched and cached as vectors are."""

# BERT's tokenizer deletes this control character, so a question loses nothing without it.
_SEPARATOR = "\x1e"


def pair_text(query: str, passage: str) -> str:
    """The input of a model that scores pairs."""
    query = query.replace(_SEPARATOR, "")
    return f"{query} {_SEPARATOR}{passage}"


def split_pair(text: str) -> tuple[str, str]:
    """The query and the passage of a pair's text."""
    query, _, passage = text.partition(_SEPARATOR)
    return query.strip(), passage.strip()
