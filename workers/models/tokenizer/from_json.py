"""The tokenizer that a model's tokenizer.json describes."""

import json
import re
from pathlib import Path

import tokenizers
from tokenizers import normalizers, pre_tokenizers

from ...memo import WordMemo
from ..folder import DamagedModelError, read_json
from ..pairs import split_pair
from ..spec import Model
from .bert_words import BertWords
from .interface import TokenSequence

# Python splits words at these, but a tokenizer may delete them and so join the words.
_DOUBTFUL_SPACE = re.compile("[\v\f\x1c-\x1f]")
_WORD_AND_SPACE_BEFORE = re.compile(r"\s*\S+|\s+")
_WORD_BETWEEN_SPACES = re.compile(r"[^ \t\n\r]+")
_BYTE_OF_A_SPACE = "Ġ"


class JsonTokenizer:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._tokenizer = _read_tokenizer(model)
        self._unknown_ids = {self._tokenizer.token_to_id(token) for token in ("[UNK]", "<unk>")}
        self._special_ids: list[int] = self._tokenizer.encode("").ids
        self._word_pattern = _word_pattern(self._tokenizer)
        self._word_counts = WordMemo(self._count_directly)
        self._bert_words = None
        if _is_bert(self._tokenizer):
            self._bert_words = BertWords(self._tokenizer, self._count_directly, model.lower_case)
        self.size: int = self._tokenizer.get_vocab_size()
        self.word_mark = _word_mark(self._tokenizer)
        self.spells_bytes = self.word_mark == _BYTE_OF_A_SPACE

    def sequences(self, texts: list[str]) -> list[TokenSequence]:
        return [self._sequence(self._in_its_case(text)) for text in texts]

    def ids(self, text: str) -> list[int]:
        return self._tokenizer.encode(text, add_special_tokens=False).ids

    def count(self, text: str) -> int:
        """Where no token spans two words, counts add up by word, and each word is tokenised only once."""
        if self._bert_words:
            return self._bert_words.count(text)
        if self._word_pattern is None or _DOUBTFUL_SPACE.search(text):
            return self._count_directly(text)
        words = self._word_pattern.findall(text)
        return sum(map(self._word_counts.__getitem__, words))

    def entry(self, token_id: int) -> str:
        if token_id in self._unknown_ids:
            return ""
        return self._tokenizer.id_to_token(token_id) or ""

    def entries(self) -> list[str]:
        return [self.entry(token_id) for token_id in range(self.size)]

    def _sequence(self, text: str) -> TokenSequence:
        if self._model.scores_pairs:
            return self._through_the_library(split_pair(text))
        if not self.spells_bytes:
            text = text.strip()
        ids = self._bert_words.ids(text) if self._bert_words else None
        if ids is None or len(ids) + len(self._special_ids) > self._model.window:
            return self._through_the_library(text)
        return TokenSequence(self._special_ids[:1] + ids + self._special_ids[1:])

    def _through_the_library(self, text: str | tuple[str, str]) -> TokenSequence:
        [encoding] = self._tokenizer.encode_batch_fast([text])
        if len(encoding) > self._model.window:
            # A guard only: the front end splits whatever is longer.
            self._tokenizer.enable_truncation(self._model.window)
            [encoding] = self._tokenizer.encode_batch_fast([text])
            self._tokenizer.no_truncation()
        return TokenSequence(encoding.ids, sum(encoding.type_ids))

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


def _is_bert(tokenizer: tokenizers.Tokenizer) -> bool:
    splits_as_bert = isinstance(tokenizer.pre_tokenizer, pre_tokenizers.BertPreTokenizer)
    return splits_as_bert and isinstance(tokenizer.normalizer, normalizers.BertNormalizer)


def _word_pattern(tokenizer: tokenizers.Tokenizer) -> re.Pattern[str] | None:
    """What finds the words whose tokens add up to the text's, if that is known of the tokenizer."""
    splitting = repr(tokenizer.pre_tokenizer)
    if "Whitespace" in splitting:
        return _WORD_BETWEEN_SPACES
    if splitting.startswith("ByteLevel(add_prefix_space=False") and tokenizer.normalizer is None:
        return _WORD_AND_SPACE_BEFORE
    return None


def _word_mark(tokenizer: tokenizers.Tokenizer) -> str:
    splitting = repr(tokenizer.pre_tokenizer)
    if "ByteLevel" in splitting:
        return _BYTE_OF_A_SPACE
    if "Metaspace" in splitting:
        return "▁"
    return ""
