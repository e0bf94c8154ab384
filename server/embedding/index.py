"""What a tool may ask for: a corpus, and the vectors of its items."""

import itertools
import re
from collections.abc import Sequence
from functools import partial

import anyio
import numpy as np

from ...batching.engine import Engine
from ...errors import SemanticsError
from ...workers.models.spec import MULTILINGUAL_MODEL, Model
from ...workers.models.tokens import Tokens
from ...workers.models.words import WordTable
from ..context import Context
from ..corpora.corpus import Corpus
from ..files.walk import Walk
from ..readers.content import ReadOptions
from ..readers.text import kind_of
from ..wording import counted, listed
from .corpora import CorpusCache
from .embedding import Embedding, RowRequest, fill

STILL_READING = "The files are still being read, and that goes on. Call again soon, or name fewer files."

_SCRIPT_SAMPLE = 200
_PLAIN_SIGN = re.compile(r"[A-Za-z0-9]")


class Index:
    def __init__(self, model: Model, engine: Engine, corpora: CorpusCache) -> None:
        self.model = model
        self.engine = engine
        self.tokens = Tokens(model)
        self.words = WordTable(model, self.tokens)
        self._corpora = corpora

    def inline(self, texts: list[str], noun: str = "text") -> Corpus:
        """The cache has it only if an earlier call left it incomplete."""
        return self._corpora.get((noun, *texts)) or Corpus.inline(texts, noun)

    async def files(
        self, context: Context, paths: list[str], options: ReadOptions, where: str = "", argument: str = "paths"
    ) -> Corpus:
        context.progress.stage = "reading the files"
        walk = await context.compute(partial(Walk, paths, context.roots, argument, context.checkpoint), 0, heavy=True)
        context.walks.append(walk)
        by_itself = "passages" if options.searching else "lines" if walk.is_one_file else "files"
        # A FAQ or a guide answers with a passage, not with a line or a whole file.
        if argument == "against":
            is_list = walk.is_one_file and walk.files[0].ending in ("", ".txt")
            is_log = all(kind_of(file.ending) == "log" for file in walk.files)
            by_itself = by_itself if is_list or (is_log and walk.is_one_file) else "passages"
            options = options if is_list or is_log else options._replace(split="auto")
        options = options._replace(
            text_split={"auto": by_itself, "rows": "lines"}.get(options.split, options.split),
            where=where * (options.split == "templates"),
        )
        if corpus := await self._corpora.read(walk, options, where, context.seconds_left - 0.2):
            return corpus
        raise SemanticsError(STILL_READING)

    async def embedding(
        self, context: Context, corpus: Corpus, prefix: str, argument: str, items: np.ndarray | None = None
    ) -> Embedding:
        """Of some items or of all, with the vectors that this server already holds for it."""
        older = self._corpora.embedding(corpus, prefix) if items is None else None
        if older and older.corpus is corpus:
            return older

        def make() -> Embedding:
            embedding = Embedding(corpus, self.tokens, prefix, argument, items)
            if older:
                embedding.adopt(older)
            return embedding

        is_slight = not corpus.files and self.tokens.surely_fit(*corpus.texts)
        embedding = await context.compute(make, len(corpus if items is None else items), heavy=not is_slight)
        if items is None and corpus.files:
            self._corpora.keep(embedding)
        return embedding

    async def fill(
        self,
        context: Context,
        wanted: Sequence[RowRequest],
        reserve: float = 0,
        patience: float = 0,
        *,
        joins_job: bool = True,
    ) -> None:
        """Wait for vectors until `reserve` seconds are left, or the last request would take over `patience` more."""
        progress, last = context.progress, wanted[-1].embedding
        progress.stage, progress.total = "embedding", progress.done + sum(len(rows) for _, rows in wanted)

        def arrived(texts: int) -> None:
            progress.done += texts
            if patience and last.seconds_to_go() > patience:
                scope.cancel()

        with anyio.move_on_after(context.seconds_left - min(reserve, context.seconds / 3)) as scope:
            # What a background job is at is not asked for twice.
            if joins_job and self._corpora.job_for(last):
                await fill(self.engine, wanted[:-1], arrived)
                wanted = wanted[-1:]
            while joins_job and (job := self._corpora.job_for(last)):
                with anyio.move_on_after(0.25):
                    await job.done.wait()
                wanted = [last.missing()]
                progress.done = progress.total - len(wanted[-1].rows)
                arrived(0)
            await fill(self.engine, wanted, arrived)
        progress.stage, context.seconds_for_maths = "computing", context.seconds_left
        self._corpora.trim()

    def finish_later(self, embedding: Embedding) -> None:
        self._corpora.finish_later(embedding)

    async def note_illegible(self, context: Context, embedding: Embedding, *others: str) -> None:
        """Say so if much of the text is in a script that the model cannot read, or if it reads nothing of some item."""
        texts = embedding.corpus.texts
        if len(texts) + len(others) <= 1000:
            wide = list(itertools.islice(itertools.filterfalse(str.isascii, (*texts, *others)), 50))
            if len(wide) < 50 and all(_is_nearly_ascii(text[:200]) and _PLAIN_SIGN.search(text[:200]) for text in wide):
                return
        context.notes += await context.compute(partial(self._illegible, embedding, others), 0, heavy=True)

    def _illegible(self, embedding: Embedding, others: Sequence[str]) -> list[str]:
        corpus = embedding.corpus
        for texts in (corpus.texts[:: max(1, len(corpus) // _SCRIPT_SAMPLE)], others[:_SCRIPT_SAMPLE]):
            sample = " ".join([text[:200] for text in texts])
            if (
                not _is_nearly_ascii(sample)
                and self.model.name != MULTILINGUAL_MODEL
                and (script := self.tokens.unreadable_script(sample))
            ):
                return [
                    f"Much of the text is in {script} script, which this model cannot read well, so its cosines are "
                    f"unreliable. Start the server with MCP_SEMANTICS_MODEL={MULTILINGUAL_MODEL}."
                ]

        def is_blank_to_it(text: str) -> bool:
            return not text.isascii() and not _PLAIN_SIGN.search(text) and self.tokens.reads_nothing_of(text)

        names = [corpus.address(n) for n in embedding.items.tolist() if is_blank_to_it(corpus.texts[n])]
        names += [repr(text) for text in others if is_blank_to_it(text)]
        return [
            f"The model can read nothing of {counted(len(names), 'text')} ({listed(names)}), whose scores mean nothing."
        ] * bool(names)


def _is_nearly_ascii(text: str) -> bool:
    return len(text.encode("ascii", "ignore")) >= 0.9 * len(text)
