"""The four tools by name, and the one way to run any of them."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import anyio

from ...errors import SemanticsError
from ..answers.paging import fitted_answer
from ..answers.report import Report
from ..context import Call, OutOfTimeError
from . import classify, cluster, compare, search
from .arguments import Arguments

_STILL_BUSY = {
    "loading the model": "The model is still downloading, and that goes on. Call again in a minute.",
    "reading the files": "The files are still being read, and that goes on. Call again soon, or name fewer files.",
}


@dataclass(frozen=True)
class Tool:
    name: str
    title: str
    description: str
    arguments: type[Arguments]
    run: Callable[[Call, Any], Awaitable[Report]]

    async def draft(self, call: Call, sent: Mapping[str, Any]) -> tuple[Report, Arguments]:
        # Arguments come first: bad input is refused before any model is looked for.
        arguments = self.arguments.read(sent, call.notes)
        call.backend = await call.runtime.backend()
        return await self.run(call, arguments), arguments

    async def answer(self, call: Call, sent: Mapping[str, Any]) -> dict[str, Any]:
        """The fitted answer, within the call's time."""
        try:
            with anyio.move_on_after(call.seconds_left):
                draft, arguments = await self.draft(call, sent)
                call.progress.stage = "computing"
                limits = arguments.offset, arguments.max_chars, call.runtime.settings.cache_dir
                fit = partial(fitted_answer, draft, call.notes, *limits, call.checkpoint)
                return await call.compute(fit, 0, heavy=not draft.is_slight)
        finally:
            call.ended = True
        if call.progress.stage in _STILL_BUSY:
            raise SemanticsError(_STILL_BUSY[call.progress.stage])
        raise OutOfTimeError("This work", call.seconds)


TOOLS = {
    tool.name: tool
    for tool in (
        Tool("semantic_search", "Search by meaning", search.DESCRIPTION, search.SearchArguments, search.search),
        Tool("compare_texts", "Compare texts", compare.DESCRIPTION, compare.CompareArguments, compare.compare),
        Tool("cluster_texts", "Cluster texts", cluster.DESCRIPTION, cluster.ClusterArguments, cluster.cluster),
        Tool("classify_texts", "Classify texts", classify.DESCRIPTION, classify.ClassifyArguments, classify.classify),
    )
}
