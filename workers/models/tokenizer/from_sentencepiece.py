"""The multilingual model's tokenizer.

`sentencepiece` gives the ids that `tokenizers` would, but loads these 250,000 entries in a fraction of the time and
memory.
"""

import re
from pathlib import Path

from sentencepiece import SentencePieceProcessor

from ..folder import DamagedModelError
from ..spec import Model
from .interface import TokenSequence

# XLM-R puts its special tokens first, and so numbers each piece one higher than SentencePiece does.
_SPECIAL_IDS = {"<s>": 0, "<pad>": 1, "</s>": 2, "<unk>": 3, "<mask>": 250_001}
_SPECIAL_TOKEN = re.compile("(" + "|".join(_SPECIAL_IDS) + ")")
_START = _SPECIAL_IDS["<s>"]
_END = _SPECIAL_IDS["</s>"]
_UNKNOWN = _SPECIAL_IDS["<unk>"]
_MASK = _SPECIAL_IDS["<mask>"]
_SPECIAL_ENTRIES = {token_id: token for token, token_id in _SPECIAL_IDS.items()} | {_UNKNOWN: ""}


class SentencePieceTokenizer:
    size = _MASK + 1
    word_mark = "▁"
    spells_bytes = False

    def __init__(self, model: Model) -> None:
        self._room = model.window - 2
        path = Path(model.folder, "sentencepiece.bpe.model")
        self._processor = SentencePieceProcessor()
        try:
            self._processor.LoadFromSerializedProto(path.read_bytes())
        except (OSError, RuntimeError) as error:
            raise DamagedModelError(path, "is not a tokenizer") from error

    def sequences(self, texts: list[str]) -> list[TokenSequence]:
        sequences: list[TokenSequence] = []
        for text in texts:
            # The cut is a guard only: the front end splits whatever is longer.
            ids = self.ids(text.strip())[: self._room]
            sequences.append(TokenSequence([_START, *ids, _END]))
        return sequences

    def ids(self, text: str) -> list[int]:
        # SentencePiece alone does not take this line break for a space.
        text = text.replace("\x85", " ")
        ids: list[int] = []
        for part in _SPECIAL_TOKEN.split(text):
            if part in _SPECIAL_IDS:
                ids.append(_SPECIAL_IDS[part])
                continue
            pieces = self._processor.EncodeAsIds(part)
            ids += [piece + 1 if piece else _UNKNOWN for piece in pieces]
        return ids

    def count(self, text: str) -> int:
        return len(self.ids(text))

    def entry(self, token_id: int) -> str:
        if token_id in _SPECIAL_ENTRIES:
            return _SPECIAL_ENTRIES[token_id]
        return self._processor.IdToPiece(token_id - 1)

    def entries(self) -> list[str]:
        return [self.entry(token_id) for token_id in range(self.size)]
