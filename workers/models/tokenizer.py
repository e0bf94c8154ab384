"""Texts to the model's token ids."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from .download import DamagedModelError
from .spec import Model

if TYPE_CHECKING:
    from tokenizers import Tokenizer


def load_tokenizer(model: Model) -> "Tokenizer":
    """The model's tokenizer without the padding and cutting that its file asks for."""
    from tokenizers import Tokenizer

    path = Path(model.folder, "tokenizer.json")
    try:
        tokenizer = Tokenizer.from_file(str(path))
    except Exception as error:
        raise DamagedModelError(path, "is not a tokenizer") from error
    for setting, value in json.loads(model.normalising or "{}").items():
        setattr(tokenizer.normalizer, setting, value)
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer


def sequencer(model: Model) -> Callable[[list[str]], list[list[int]]]:
    """Gives each text's ids, with the special tokens, as sentence-transformers would."""
    tokenizer = load_tokenizer(model)
    # A guard only: the front end splits whatever is longer.
    tokenizer.enable_truncation(model.window)

    def sequences(texts: list[str]) -> list[list[int]]:
        texts = [text.strip().lower() if model.lower_case else text.strip() for text in texts]
        return [encoding.ids for encoding in tokenizer.encode_batch_fast(texts)]

    return sequences


def calibration_sequences(model: Model) -> list[list[int]]:
    """Fixed strides through the vocabulary. Outlier channels belong to the model, not to any language."""
    tokenizer = load_tokenizer(model)
    special, size = tokenizer.encode("").ids, tokenizer.get_vocab_size()
    lengths = sorted(min(length, model.window - len(special)) for length in (1, 2, 4, 8, 16, 32, 64) * 3)
    return [
        [*special[:1], *((1009 * (n + 1) + 7919 * (n + 3) * i) % size for i in range(length)), *special[1:]]
        for n, length in enumerate(lengths)
    ]
