"""Fetch the model, then start the entry as a host would and make one call."""

import os
import tempfile
from functools import partial

import anyio
import anyio.to_thread
from mcp import Client, StdioServerParameters, types

from ....errors import SemanticsError, first_line
from ....workers.backends import describe
from ...settings import PREFIX, SECRETS, Settings
from .entry import Entry

_SECONDS = 300
_QUESTION = {"query": "a failed payment", "documents": ["Rain is expected at noon.", "The payment was declined."]}


async def prove(entry: Entry) -> str:
    # Only the host can fill in a value such as ${workspaceFolder}.
    env = {name: str(value) for name, value in entry.get("env", {}).items() if "${" not in str(value)}
    own = {name.removeprefix(PREFIX).lower(): value for name, value in env.items() if name.startswith(PREFIX)}
    settings = Settings.load(**{name: value for name, value in own.items() if name in Settings.model_fields})
    # The hub's client shows its own progress bars.
    model = await anyio.to_thread.run_sync(partial(describe, settings.wanted()), abandon_on_cancel=True)
    secrets = {name: os.environ[name] for own in SECRETS if (name := PREFIX + own.upper()) in os.environ}
    # Its own engine, so that nothing is left running.
    env |= secrets | {PREFIX + "SHARE": "0"}
    parameters = StdioServerParameters(command=entry["command"], args=entry["args"], env=env, cwd=tempfile.gettempdir())
    try:
        with anyio.fail_after(_SECONDS):
            async with Client(parameters) as client:
                result = await client.call_tool("semantic_search", _QUESTION)
    except Exception as error:
        cause: BaseException = error
        while isinstance(cause, BaseExceptionGroup):
            cause = cause.exceptions[0]
        raise _failed(entry, f"{first_line(cause)}.") from error
    if result.is_error:
        raise _failed(entry, " ".join(part.text for part in result.content if isinstance(part, types.TextContent)))
    assert model
    needs_key = f" Add {PREFIX}REMOTE_KEY to the entry yourself: no secret is written." * bool(model.key)
    return f"It works: a search through the entry was answered by {model.name} on {model.encoder}.{needs_key}"


def _failed(entry: Entry, cause: str) -> SemanticsError:
    return SemanticsError(f"The entry is written, but a call through it failed: {cause} It runs {entry['command']}.")
