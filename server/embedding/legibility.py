"""Notes on texts that a model cannot read."""

import itertools
import re
from collections.abc import Sequence
from functools import partial

from ...workers.models.catalogue import MULTILINGUAL
from ...workers.models.spec import MULTILINGUAL_MODEL
from ..call import Call
from ..text.wording import counted, listed
from .embedder import Embedder
from .embedding import Embedding

_PLAIN_SIGN = re.compile(r"[A-Za-z0-9]")
_SAMPLE_TEXTS = 200
_SAMPLE_CHARS = 200
_GLANCE_TEXTS = 1000
_GLANCE_WIDE_TEXTS = 50


async def note_illegible(call: Call, embedder: Embedder, embedding: Embedding, others: Sequence[str] = ()) -> None:
    """Say so if much of the text is in a script that the model cannot read, or if it reads nothing of some item.

    `others` are the call's texts beside the items, such as its query or its labels.
    """
    if call.lacks_multilingual:
        # That has a note already.
        return
    texts = embedding.corpus.texts
    if len(texts) + len(others) <= _GLANCE_TEXTS and _is_plain_at_a_glance([*texts, *others]):
        return
    for note in await call.in_thread(partial(_notes, embedder, embedding, others)):
        call.note_once(note)


def _is_plain_at_a_glance(texts: list[str]) -> bool:
    wide_texts = list(itertools.filterfalse(str.isascii, texts))
    if len(wide_texts) >= _GLANCE_WIDE_TEXTS:
        return False
    starts = [text[:_SAMPLE_CHARS] for text in wide_texts]
    return all(_is_nearly_ascii(start) and _PLAIN_SIGN.search(start) for start in starts)


def _notes(embedder: Embedder, embedding: Embedding, others: Sequence[str]) -> list[str]:
    corpus = embedding.corpus
    step = max(1, len(corpus) // _SAMPLE_TEXTS)
    for sample in (corpus.texts[::step], others[:_SAMPLE_TEXTS]):
        script = _unreadable_script(embedder, sample)
        if script:
            return [
                f"Much of the text is in {script} script, which this model cannot read well, so its cosines are "
                "unreliable. Leave `model` and MCP_SEMANTICS_MODEL unset to have the multilingual one."
            ]
    names = [corpus.address(index) for index in embedding.items.tolist() if _is_blank_to(embedder, corpus.texts[index])]
    names += [repr(text) for text in others if _is_blank_to(embedder, text)]
    if not names:
        return []
    how_many = counted(len(names), "text")
    return [f"The model can read nothing of {how_many} ({listed(names)}), whose scores mean nothing."]


def _unreadable_script(embedder: Embedder, texts: Sequence[str]) -> str | None:
    sample = " ".join(text[:_SAMPLE_CHARS] for text in texts)
    if _is_nearly_ascii(sample) or embedder.model.name in (MULTILINGUAL.name, MULTILINGUAL_MODEL):
        return None
    return embedder.tokens.unreadable_script(sample)


def _is_blank_to(embedder: Embedder, text: str) -> bool:
    if text.isascii() or _PLAIN_SIGN.search(text):
        return False
    return embedder.tokens.reads_nothing_of(text)


def _is_nearly_ascii(text: str) -> bool:
    return len(text.encode("ascii", "ignore")) >= 0.9 * len(text)
