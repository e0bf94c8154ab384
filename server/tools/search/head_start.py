"""While a large folder is being read, load what its shortlist will need. It only fills caches, so no answer changes."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import partial

import anyio
import numpy as np

from ...items.corpus import Corpus
from ...pipeline.call import ToolCall
from ...tasks import companions
from .arguments import SearchArguments
from .shortlist import words_near

_SLOW_READING_SECONDS = 0.15


@asynccontextmanager
async def head_start(call: ToolCall, arguments: SearchArguments) -> AsyncIterator[None]:
    """Around the reading. One word may be a name, which needs no model."""
    query = arguments.query or ""
    if not arguments.may_shortlist or arguments.model == "multilingual" or len(query.split(maxsplit=1)) < 2:
        yield
        return
    async with companions() as group:
        group.start_soon(_load, call, query)
        yield


async def _load(call: ToolCall, query: str) -> None:
    await anyio.sleep(_SLOW_READING_SECONDS)
    # The search meets the same failure, and has somebody to tell.
    with suppress(Exception):
        embedder = await call.models.likely_for_questions()
        words = await call.in_thread(partial(words_near, query, embedder)) if embedder else []
        if embedder and words:
            await embedder.warm(Corpus.inline(words), np.arange(len(words)))
