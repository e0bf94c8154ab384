"""What every tokenizer offers."""

from typing import NamedTuple, Protocol


class TokenSequence(NamedTuple):
    """A text as the model takes it, with its special tokens."""

    ids: list[int]
    second_length: int = 0
    """How many of the ids, at the end, belong to a pair's second text."""


class Tokenizer(Protocol):
    size: int
    """The number of entries in the vocabulary."""
    word_mark: str
    """The sign with which an entry begins a word, if the vocabulary has one."""
    spells_bytes: bool
    """Whether the entries are made of bytes, so that no text is unknown."""

    def sequences(self, texts: list[str]) -> list[TokenSequence]:
        """Each text as sentence-transformers would give it to the model."""
        ...

    def ids(self, text: str) -> list[int]:
        """The ids of a text, with no special token added and nothing cut."""
        ...

    def count(self, text: str) -> int:
        """The number of tokens in a text, without special tokens."""
        ...

    def entry(self, token_id: int) -> str:
        """A token's entry in the vocabulary. The unknown token's is empty."""
        ...

    def entries(self) -> list[str]:
        """The whole vocabulary, by id."""
        ...
