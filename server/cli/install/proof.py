"""The proof of an entry: fetch the models, start the entry as a host would, and make one call."""

import os
import tempfile

import anyio
from mcp import Client, StdioServerParameters, types

from ....errors import SemanticsError, first_cause, first_line
from ....workers.backends import describe
from ...settings import PREFIX, SECRETS, Settings
from ..download import download
from .entry import Entry

_SECONDS = 300
_QUESTION = {"query": "a failed payment", "documents": ["Rain is expected at noon.", "The payment was declined."]}


async def prove(entry: Entry) -> str:
    """Return what was shown, as the end of a sentence. Raises SemanticsError if the call fails."""
    variables = _known_variables(entry)
    settings = _settings_in(variables)
    print(await download(settings), flush=True)
    await _search_through(entry, variables)

    model = describe(settings.wanted())
    assert model
    sentences = [f"a search through the entry was answered by {model.name} on {model.encoder}."]
    if model.passed_over:
        sentences.append(f"That is not the fastest encoder. {model.passed_over}")
    if model.key:
        sentences.append(f"Add {PREFIX}REMOTE_KEY to the entry yourself: no secret is written.")
    return " ".join(sentences)


def _known_variables(entry: Entry) -> dict[str, str]:
    """The entry's variables, except those such as ${workspaceFolder} that only the host can fill in."""
    variables = {name: str(value) for name, value in entry.get("env", {}).items()}
    return {name: value for name, value in variables.items() if "${" not in value}


def _settings_in(variables: dict[str, str]) -> Settings:
    keywords: dict[str, str] = {}
    for name in Settings.model_fields:
        variable = PREFIX + name.upper()
        if variable in variables:
            keywords[name] = variables[variable]
    return Settings.load(**keywords)


async def _search_through(entry: Entry, variables: dict[str, str]) -> None:
    secret_names = [PREFIX + name.upper() for name in SECRETS]
    secrets = {name: os.environ[name] for name in secret_names if name in os.environ}
    # With an engine of its own, so that nothing is left running.
    env = variables | secrets | {PREFIX + "SHARE": "0"}
    parameters = StdioServerParameters(command=entry["command"], args=entry["args"], env=env, cwd=tempfile.gettempdir())
    try:
        with anyio.fail_after(_SECONDS):
            async with Client(parameters) as client:
                result = await client.call_tool("semantic_search", _QUESTION)
    except Exception as error:
        raise _failure(entry, f"{first_line(first_cause(error))}.") from error
    if result.is_error:
        texts = [part.text for part in result.content if isinstance(part, types.TextContent)]
        raise _failure(entry, " ".join(texts))


def _failure(entry: Entry, cause: str) -> SemanticsError:
    return SemanticsError(f"The entry is written, but a call through it failed: {cause} It runs {entry['command']}.")
