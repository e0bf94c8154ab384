"""Texts to a model's token ids, by the library that suits its vocabulary."""

import importlib.util
from pathlib import Path

from ..catalogue import MULTILINGUAL
from ..spec import Model
from .interface import Tokenizer, TokenSequence

__all__ = ["TokenSequence", "Tokenizer", "calibration_sequences", "has_tokenizer", "load_tokenizer"]

_CALIBRATION_LENGTHS = (1, 2, 4, 8, 16, 32, 64)
_CALIBRATION_REPEATS = 3


def has_tokenizer(model: Model) -> bool:
    """Whether the model's tokenizer is on this computer."""
    return bool(model.folder) and Path(model.folder, "tokenizer.json").exists()


def load_tokenizer(model: Model) -> Tokenizer:
    # `sentencepiece` has no wheel for some systems. Both tokenizers give the same ids.
    if model.name == MULTILINGUAL.name and importlib.util.find_spec("sentencepiece"):
        from .from_sentencepiece import SentencePieceTokenizer

        return SentencePieceTokenizer(model)
    from .from_json import JsonTokenizer

    return JsonTokenizer(model)


def calibration_sequences(tokenizer: Tokenizer, window: int) -> list[TokenSequence]:
    """Fixed strides through the vocabulary. Outlier channels belong to the model, not to any language."""
    [empty] = tokenizer.sequences([""])
    opening = empty.ids[:1]
    closing = empty.ids[1:]
    room = window - len(empty.ids)
    sequences: list[TokenSequence] = []
    for number, length in enumerate(sorted(_CALIBRATION_LENGTHS * _CALIBRATION_REPEATS)):
        start = 1009 * (number + 1)
        stride = 7919 * (number + 3)
        ids = [(start + stride * step) % tokenizer.size for step in range(min(length, room))]
        sequences.append(TokenSequence(opening + ids + closing))
    return sequences
