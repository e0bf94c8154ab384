"""Choose the model for a call. The choice rests on the call's texts and arguments alone."""

from collections.abc import Sequence
from typing import Literal

from ...workers.models.catalogue import MULTILINGUAL, RERANKER, RETRIEVAL, PinnedModel
from ..call import Call
from ..items.corpus import Corpus
from ..text.wording import counted
from .embedder import Embedder
from .models import Models, NotHereError

Language = Literal["auto", "english", "multilingual"]
"""The argument `model`."""


async def choose_embedder(
    call: Call, models: Models, language: Language, corpora: Sequence[Corpus], *, is_retrieval: bool = False
) -> Embedder:
    """The one model for all these texts. `is_retrieval` asks for the one that finds answers to English questions."""
    default = await models.default(call)
    if default.model.passed_over:
        call.note_one_time(f"A slower encoder ({default.model.encoder}) is in use. {default.model.passed_over}")
    if models.has_one_model:
        if language != "auto":
            call.note_once(f"`model` was not used: this server's settings choose {default.model.name}.")
        return default
    if await is_multilingual(call, models, language, corpora):
        embedder = await _further(call, models, MULTILINGUAL, "This text is not English, so its scores are unreliable")
        if embedder is None:
            call.lacks_multilingual = True
            return default
        call.used_multilingual = True
        return embedder
    if is_retrieval:
        return await _further(call, models, RETRIEVAL, "The hits may be worse") or default
    return default


async def choose_for_some(call: Call, models: Models, count: int) -> Embedder | None:
    """The multilingual model, for a few items among English ones. None, with a note, if it cannot be had now."""
    return await _further(
        call, models, MULTILINGUAL, f"Results are unreliable for {counted(count, 'item')} not in English"
    )


async def choose_reranker(call: Call, models: Models) -> Embedder | None:
    """None, with a note, if it cannot be had now."""
    return await _further(call, models, RERANKER, "The hits are not reranked or graded")


async def is_multilingual(call: Call, models: Models, language: Language, corpora: Sequence[Corpus]) -> bool:
    """Whether the call needs a model for other languages than English."""
    if language != "auto":
        return language == "multilingual"
    english = await models.default(call)
    for corpus in corpora:
        if await models.languages.is_foreign(call, corpus, english.knows_word):
            return True
    return False


async def _further(call: Call, models: Models, pinned: PinnedModel, loss: str) -> Embedder | None:
    """A model beside the default one. Without it the call goes on, and `loss` says what that costs."""
    try:
        return await models.further(call, pinned)
    except NotHereError as obstacle:
        call.note_once(f"{loss}: {obstacle}")
        return None
