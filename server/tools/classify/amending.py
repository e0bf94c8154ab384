"""Give the exceptions their own entries."""

from functools import partial

import numpy as np

from ....errors import SemanticsError
from ...embedding.choice import choose_for_some
from ...items.corpus import Corpus
from ...items.source import ItemSource
from ...pipeline.call import ToolCall
from ...pipeline.totals import Results
from ...text.wording import counted
from .arguments import ClassifyArguments
from .exceptions import Amended, Exceptions
from .fitting import Fitting
from .teaching import Teaching


async def with_exceptions(
    call: ToolCall,
    arguments: ClassifyArguments,
    source: ItemSource,
    teaching: Teaching,
    results: Results,
    exceptions: Exceptions,
) -> Results:
    """Items that say nothing lose their labels, and the multilingual model labels those in another language."""
    if len(results.indices) < source.count:
        return results
    foreign = exceptions.foreign[:0]
    entries = results.entries[:0]
    if len(exceptions.foreign):
        chunk = await call.in_thread(partial(source.take, exceptions.foreign.tolist()))
        texts = [chunk.corpus.for_model(chunk.offset_of(index)) for index in exceptions.foreign.tolist()]
        entries = await _label_foreign(call, arguments, teaching, texts, entries)
        foreign = exceptions.foreign[: len(entries)]
    return Results(Amended(results.entries, exceptions.blank, foreign, entries), results.indices)


async def _label_foreign(
    call: ToolCall, arguments: ClassifyArguments, teaching: Teaching, texts: list[str], no_entries: np.ndarray
) -> np.ndarray:
    """An entry for each text, or none if that cannot be done now."""
    embedder = await choose_for_some(call, call.models, len(texts))
    if embedder is None:
        return no_entries
    corpus = Corpus.inline([*teaching.for_model().texts, *texts])
    embedding = await embedder.prepare(call, corpus, embedder.model.text_prefix, "paths")
    await embedder.fill(call, [embedding.missing()], reserve=1)
    if not embedding.is_complete:
        embedder.finish_later(embedding)
        raise SemanticsError("The rows in other languages are still being embedded. Make the same call again.")
    taught = await embedder.prepare(call, teaching.for_model(), embedder.model.text_prefix, "labels, then examples")
    await embedder.fill(call, [taught.missing()])

    def label() -> np.ndarray:
        classifier = Fitting(arguments, teaching, taught, call.check_cancelled).alone()
        vectors = embedding.means().vectors[-len(texts) :]
        return classifier.label(texts, vectors, np.zeros(len(texts), np.intp), call.check_cancelled)

    call.notes.append(f"The multilingual model labelled the {counted(len(texts), 'item')} in other languages.")
    return await call.in_thread(label, items=len(corpus))
