"""The command `download`: fetch the models, and run each once, so that no later call has to wait for them."""

import sys
from dataclasses import replace
from functools import partial

import anyio
import anyio.to_thread

from ...batching.engine import LocalEngine
from ...errors import ModelError, SemanticsError, first_line
from ...workers.backends import describe
from ...workers.models.catalogue import MULTILINGUAL, PINNED, RERANKER, RETRIEVAL
from ...workers.models.spec import Model, Wanted
from ...workers.models.verdicts import forget_verdicts
from ..settings import Settings
from ..text.terminal import printable


async def download(settings: Settings, *, multilingual: bool = False) -> str:
    """Make the models ready, and return a line on each.

    It raises SemanticsError for the settings' model and for one that was asked for. Calls can do without the others.
    """
    if multilingual and settings.has_one_model:
        raise SemanticsError(
            "The multilingual model would not be used, since the settings choose one model for all texts. "
            "Unset MCP_SEMANTICS_MODEL and MCP_SEMANTICS_ENCODER, or leave out --multilingual."
        )
    forget_verdicts(settings.cache_dir)
    lines = [await _make_ready(settings, settings.model)]
    if not settings.has_one_model:
        for pinned in (RETRIEVAL, RERANKER):
            lines.append(await _try_to_make_ready(settings, pinned.name))
    if multilingual:
        lines.append(await _make_ready(settings, MULTILINGUAL.name))
    return "\n".join(map(printable, lines))


async def _try_to_make_ready(settings: Settings, name: str) -> str:
    try:
        return await _make_ready(settings, name)
    except SemanticsError as error:
        return f"{name} is not ready, so a search of files does without it. {error}"


async def _make_ready(settings: Settings, name: str) -> str:
    model = await anyio.to_thread.run_sync(partial(_fetch, settings.wanted_for(name)), abandon_on_cancel=True)
    await _run_once(settings, model)
    return f"{model.name} is ready ({model.encoder}, {model.precision}). {model.folder}"


def _fetch(wanted: Wanted) -> Model:
    """The model, fetched if need be. On a terminal the hub's client shows a progress bar for each file."""
    try:
        pinned = PINNED.get(wanted.name)
        if pinned and wanted.encoder != "remote" and describe(wanted, fetch=False) is None:
            print(f"Fetching {pinned.name} ({pinned.megabytes} MB).", file=sys.stderr, flush=True)
        model = describe(wanted, fetch=True)
    except SemanticsError:
        raise
    except Exception as error:
        raise ModelError(
            f"The model {wanted.name} cannot be read ({first_line(error)}). "
            "Set MCP_SEMANTICS_MODEL to a sentence-transformers model."
        ) from error
    assert model
    return model


async def _run_once(settings: Settings, model: Model) -> None:
    """Encode one text in an engine of its own. That builds and stores what the back end makes of the model."""
    config = replace(settings.engine_config(model), workers=1, disk_bytes=0)
    engine = LocalEngine(config)
    failure: SemanticsError | None = None
    async with anyio.create_task_group() as group:
        group.start_soon(engine.run)
        try:
            await engine.embed(model, ["ready"], _ignore)
        except SemanticsError as error:
            # Raised here, it would be wrapped in an exception group.
            failure = error
        group.cancel_scope.cancel()
    if failure:
        raise failure


async def _ignore(positions: list[int], vectors: bytes) -> None:
    pass
