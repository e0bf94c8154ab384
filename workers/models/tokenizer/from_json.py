"""The tokenizer that a model's tokenizer.json describes."""

import json
import re
import string
from collections.abc import Iterable
from pathlib import Path

import tokenizers
from tokenizers import pre_tokenizers

from ...memo import WordMemo
from ..folder import DamagedModelError, read_json
from ..pairs import split_pair
from ..spec import Model
from .interface import TokenSequence

# Python splits words at these, but a tokenizer may delete them and so join the words.
_DOUBTFUL_SPACE = re.compile("[\v\f\x1c-\x1f]")
_WORD_WITH_ITS_SPACE = re.compile(r"\s*\S+|\s+")
_PUNCTUATION = string.punctuation.encode()
_PUNCTUATION_TO_SPACE = bytes.maketrans(_PUNCTUATION, b" " * len(_PUNCTUATION))


class JsonTokenizer:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._tokenizer = _read_tokenizer(model)
        self._unknown_ids = {self._tokenizer.token_to_id(token) for token in ("[UNK]", "<unk>")}
        splitting = repr(self._tokenizer.pre_tokenizer)
        self._is_bert = splitting == "BertPreTokenizer()"
        self._splits_at_spaces = "Whitespace" in splitting
        self._is_roberta = splitting.startswith("ByteLevel(add_prefix_space=False") and not self._tokenizer.normalizer
        self._word_counts = WordMemo(self._count_word)
        self._spaced_word_counts = WordMemo(self._count_directly)
        self.size: int = self._tokenizer.get_vocab_size()
        self.spells_bytes = "ByteLevel" in splitting
        self.word_mark = _word_mark(splitting)

    def sequences(self, texts: list[str]) -> list[TokenSequence]:
        prepare = split_pair if self._model.scores_pairs else str.strip
        inputs = [prepare(self._in_its_case(text)) for text in texts]
        # The cut is a guard only: the front end splits whatever is longer.
        self._tokenizer.enable_truncation(self._model.window)
        encodings = self._tokenizer.encode_batch_fast(inputs)
        self._tokenizer.no_truncation()
        return [TokenSequence(encoding.ids, sum(encoding.type_ids)) for encoding in encodings]

    def ids(self, text: str) -> list[int]:
        return self._tokenizer.encode(text, add_special_tokens=False).ids

    def count(self, text: str) -> int:
        """Where no token spans two words, counts add up by word, and each word is tokenised only once."""
        if self._is_bert:
            return self._count_words_and_punctuation(text)
        if _DOUBTFUL_SPACE.search(text):
            return self._count_directly(text)
        if self._splits_at_spaces:
            words = text.encode().split()
            return sum(map(self._word_counts.__getitem__, words))
        if self._is_roberta:
            words = _WORD_WITH_ITS_SPACE.findall(text)
            return sum(map(self._spaced_word_counts.__getitem__, words))
        return self._count_directly(text)

    def entry(self, token_id: int) -> str:
        if token_id in self._unknown_ids:
            return ""
        return self._tokenizer.id_to_token(token_id) or ""

    def entries(self) -> Iterable[str]:
        return self._tokenizer.get_vocab()

    def _count_words_and_punctuation(self, text: str) -> int:
        # Each punctuation mark is a token to BERT. Without them, even code has few distinct words.
        data = text.encode()
        marks = len(data) - len(data.translate(None, _PUNCTUATION))
        words = data.translate(_PUNCTUATION_TO_SPACE, b"\v\f").split()
        return marks + sum(map(self._word_counts.__getitem__, words))

    def _count_word(self, word: bytes) -> int:
        normalizer = self._tokenizer.normalizer
        if self._is_bert and normalizer and word.isalnum() and not self._model.lower_case:
            # Nothing splits a plain word, and most of the full pipeline's time goes to its bookkeeping.
            normalised = normalizer.normalize_str(word.decode())
            return len(self._tokenizer.model.tokenize(normalised))
        return self._count_directly(word.decode())

    def _count_directly(self, text: str) -> int:
        return len(self.ids(self._in_its_case(text)))

    def _in_its_case(self, text: str) -> str:
        return text.lower() if self._model.lower_case else text


def _read_tokenizer(model: Model) -> tokenizers.Tokenizer:
    """The model's tokenizer, without the padding and cutting that its file asks for."""
    path = Path(model.folder, "tokenizer.json")
    try:
        tokenizer = tokenizers.Tokenizer.from_file(str(path))
    except Exception as error:
        raise DamagedModelError(path, "is not a tokenizer") from error
    overruling = json.loads(model.normalising or "{}")
    for setting, value in overruling.items():
        setattr(tokenizer.normalizer, setting, value)
    is_xlm_roberta = read_json(path.parent, "config.json").get("model_type") == "xlm-roberta"
    if is_xlm_roberta and isinstance(tokenizer.pre_tokenizer, pre_tokenizers.Metaspace):
        # transformers and SentencePiece take a run of spaces as one, whatever the file says.
        steps = [pre_tokenizers.WhitespaceSplit(), tokenizer.pre_tokenizer]
        tokenizer.pre_tokenizer = pre_tokenizers.Sequence(steps)
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer


def _word_mark(splitting: str) -> str:
    if "ByteLevel" in splitting:
        return "Ġ"
    if "Metaspace" in splitting:
        return "▁"
    return ""
