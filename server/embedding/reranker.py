"""Have the reranker score passages for one query."""

import math
from functools import partial

import numpy as np

from ...errors import InputError, ModelError
from ...workers.models.catalogue import RERANKER
from ...workers.models.pairs import pair_text
from ...workers.models.tokens import Tokens
from ..call import Call
from ..items.corpus import Corpus
from .embedder import Embedder
from .models import Models, NotHereError
from .windows import fitting_parts

MAX_QUERY_TOKENS = 256
"""Half of what the reranker reads at once. A longer query would leave a passage little room."""

_PAIR_TOKENS = 2
"""What a pair has more than one text."""


def relevance_of(logit: float) -> float:
    """The reranker's output, from 0 to 1."""
    return 0.5 + 0.5 * math.tanh(logit / 2)


def is_short_enough(reranker: Embedder, query: str) -> bool:
    return reranker.tokens.fits(query) and reranker.tokens.count(query) <= MAX_QUERY_TOKENS


async def relevances(call: Call, models: Models, query: str, documents: list[str]) -> np.ndarray:
    """Each document's relevance to the query, from 0 to 1, for a call with no deadline."""
    try:
        reranker = await models.further(call, RERANKER)
    except NotHereError as obstacle:
        raise ModelError(f"There is no reranker: {obstacle}") from None
    if not await call.in_thread(partial(is_short_enough, reranker, query)):
        raise InputError(f"`query` is over the reranker's limit of {MAX_QUERY_TOKENS} tokens. Shorten it.")
    logits = await rerank_logits(call, reranker, query, documents)
    assert logits is not None
    return np.array([relevance_of(logit) for logit in logits.tolist()])


async def rerank_logits(
    call: Call, reranker: Embedder, query: str, passages: list[str], *, reserve: float = 0
) -> np.ndarray | None:
    """How well each passage answers the query. A long one counts by its best part. None if the time ran out."""
    pairs, starts = await call.in_thread(partial(_pairs, reranker.tokens, query, passages), items=len(passages))
    embedding = await reranker.prepare(call, Corpus.inline(pairs, "pair"), "", "query")
    await reranker.fill(call, [embedding.missing()], reserve=reserve)
    if not embedding.is_complete:
        return None
    logits = embedding.vectors[embedding.row_of_window, 0]
    return np.maximum.reduceat(logits, embedding.starts[starts])


def _pairs(tokens: Tokens, query: str, passages: list[str]) -> tuple[list[str], list[int]]:
    """The texts for the model, and where each passage's begin."""
    room = tokens.room - tokens.count(query) - _PAIR_TOKENS
    pairs: list[str] = []
    starts: list[int] = []
    for passage in passages:
        starts.append(len(pairs))
        pairs += [pair_text(query, part) for part in fitting_parts(passage, tokens, room)]
    return pairs, starts
