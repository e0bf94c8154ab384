"""What is compared of two versions."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field

from ....items.corpus import Corpus
from .words import WordReader


@dataclass
class Version:
    """The items of one version."""

    corpus: Corpus
    parts: Sequence[tuple[str, ...]]
    """For each item, the texts that are compared: a row's cells, or a clause without its number."""
    identities: Sequence[Hashable]
    """Equal for items of the same wording."""


@dataclass
class Versions:
    """Both versions, read in the same way."""

    new: Version
    old: Version
    reader: WordReader
    part_names: list[str]
    """A table's columns. Any other item has one part, without a name."""
    keys: tuple[list[str], list[str]] | None = None
    """The id of each new and each old row, if the table has ids."""
    notes: list[str] = field(default_factory=list[str])

    def words_of(self, version: Version, position: int) -> tuple[str, ...]:
        """The words of one item, in lower case and without its punctuation."""
        words = self.reader.words(" ".join(version.parts[position]))
        return tuple(word.form.lower() for word in words if word.form[-1].isalnum())
