"""Tell running text from other text, such as a log's lines, a list of values or a row of figures."""

import re

_SAMPLE_CHARS = 600
_LEAST_WORDS = 4
_LEAST_WORD_SHARE = 0.6
_PLAIN_WORD = re.compile(r"""[(\["'“‘*_]*[^\W\d_]+(?:[-'’][^\W\d_]+)*[)\]"'”’*_.,;:!?]*""")


def is_running_text(text: str) -> bool:
    """Whether a text is mostly plain words."""
    tokens = text[:_SAMPLE_CHARS].split()
    plain_words = sum(_PLAIN_WORD.fullmatch(token) is not None for token in tokens)
    return plain_words >= _LEAST_WORDS and plain_words >= _LEAST_WORD_SHARE * len(tokens)
