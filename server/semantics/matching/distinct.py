"""A list without its repeats. Equal texts are scored once, and are no rivals of each other."""

from collections.abc import Sequence

import numpy as np


class Distinct:
    """The distinct texts of a list, numbered in the order in which they first occur."""

    def __init__(self, texts: Sequence[str], vectors: np.ndarray) -> None:
        self.numbers: dict[str, int] = {}
        self.positions: list[list[int]] = []
        """For each distinct text, where the list has it."""
        for position, text in enumerate(texts):
            number = self.numbers.setdefault(text, len(self.positions))
            if number == len(self.positions):
                self.positions.append([])
            self.positions[number].append(position)
        self.texts = list(self.numbers)
        self.number_at = np.array([self.numbers[text] for text in texts])
        """For each position in the list, the number of its text."""
        self.first_positions = np.array([positions[0] for positions in self.positions])
        has_repeats = len(self.texts) < len(texts)
        self.vectors = vectors[self.first_positions] if has_repeats else vectors

    def __len__(self) -> int:
        return len(self.texts)
