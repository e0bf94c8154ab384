"""What the model reads of an item, where items are compared as wholes: its own words, and of a long file a sample."""

from collections.abc import Callable
from functools import lru_cache, partial

from ..embedding.language import telling_items
from ..items.boilerplate import without_header
from ..items.corpus import Corpus
from ..items.document import ItemKind
from ..items.shared_text import LEAST_ROWS, SharedText
from ..items.source import ItemSource
from ..text.wording import counted, excerpt
from .call import ToolCall
from .vectors import language_sample

OwnWords = Callable[[Corpus], Corpus]

_STRETCHES = 4
_STRETCH_CHARS = 500


async def own_words_of(call: ToolCall, source: ItemSource, *, samples_files: bool = False) -> OwnWords:
    """Gives the same items with only their own words. With `samples_files`, a long file is known by a few stretches."""
    find = partial(_own_words_of, call, source, samples_files)
    return await call.in_thread(find) if source.files or source.count >= LEAST_ROWS else find()


def _own_words_of(call: ToolCall, source: ItemSource, samples_files: bool) -> OwnWords:
    chunk = language_sample(source)
    shared = SharedText(chunk.corpus, [chunk.offset_of(index) for index in telling_items(source.count)])
    if shared:
        call.note_once(f"Text that most items share was not used, such as {excerpt(shared.example, 60)!r}.")
    files = [document for document in chunk.corpus.documents if document.kind is ItemKind.FILE]
    long_files = sum(len(text) > _STRETCHES * _STRETCH_CHARS for document in files for text in document.texts)
    if samples_files and long_files:
        call.note_once(
            f"Of {counted(long_files, 'long file')}, the model read {_STRETCHES} evenly spaced stretches each."
        )

    @lru_cache(maxsize=1)
    def own_words(corpus: Corpus) -> Corpus:
        if not shared and not files:
            return corpus
        texts: list[str] = []
        for offset, text in enumerate(corpus.texts):
            is_file = bool(files) and corpus.kind(offset) is ItemKind.FILE
            if is_file and corpus.document(offset).is_code:
                text = without_header(text)
            text = shared.taken_out_of(text)
            texts.append(_stretches_of(text) if is_file and samples_files else text)
        return corpus.with_texts(texts)

    return own_words


def _stretches_of(text: str) -> str:
    if len(text) <= _STRETCHES * _STRETCH_CHARS:
        return text
    starts = [0, *(text.find(" ", len(text) * number // _STRETCHES) + 1 for number in range(1, _STRETCHES))]
    return "\n".join(text[start : start + _STRETCH_CHARS] for start in starts)
