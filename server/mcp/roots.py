"""The folders that a client offers. None is dropped in silence, and no other is read in their place."""

import json
from contextlib import suppress
from typing import Any

import anyio
from mcp import MCPError, types
from mcp.server.context import ServerRequestContext
from mcp.types.version import MODERN_PROTOCOL_VERSIONS

from ...errors import InputError
from ..files.roots import Roots, path_of_uri
from ..text.wording import listed

ROOTS_SECONDS = 20.0

_AS_SENT = "local-semantics/uri"
_ADVICE = "Call again, or set MCP_SEMANTICS_ROOTS in the server's settings."


async def client_roots(
    request: ServerRequestContext[Any], params: types.CallToolRequestParams, notes: list[str]
) -> Roots | None:
    """The client's roots. None if they must be asked for in the reply, as newer protocols have it."""
    capabilities = request.session.client_capabilities
    if capabilities is None or capabilities.roots is None:
        return Roots.choose((), [])
    if request.protocol_version not in MODERN_PROTOCOL_VERSIONS:
        listing = await _ask_for_roots(request)
    elif params.input_responses is None:
        return None
    else:
        listing = params.input_responses.get("roots")
    if not isinstance(listing, types.ListRootsResult):
        raise InputError(f"The client offers roots, but did not list them, so nothing was read. {_ADVICE}")
    return _roots_in(listing, notes)


async def _ask_for_roots(request: ServerRequestContext[Any]) -> types.ListRootsResult | None:
    with anyio.move_on_after(ROOTS_SECONDS), suppress(MCPError, ValueError):
        return await request.session.send_request(types.ListRootsRequest(), types.ListRootsResult)
    return None


def _roots_in(listing: types.ListRootsResult, notes: list[str]) -> Roots:
    folders: list[str] = []
    unusable: list[str] = []
    for uri in dict.fromkeys(map(_uri_as_sent, listing.roots)):
        path = path_of_uri(uri)
        if path and "\0" not in path:
            folders.append(path)
        else:
            unusable.append(uri)
    if unusable and not folders:
        raise InputError(f"None of the client's roots ({listed(unusable)}) is a folder on this computer. {_ADVICE}")

    roots = Roots.choose((), folders)
    if unusable:
        notes.append(f"These roots are not folders on this computer, and were left out: {listed(unusable)}.")
    elif not folders and roots.folders:
        notes.append(f"The client lists no roots, so paths start at {roots.folders[0]}.")
    return roots


def _uri_as_sent(root: types.Root) -> str:
    meta = root.meta or {}
    return str(meta.get(_AS_SENT, root.uri))


def with_valid_roots(line: str) -> str:
    """The same message, with each root as one that the SDK accepts, and what was sent beside it.

    The SDK would reject a whole list for one root that is no file URI.
    """
    if '"roots"' not in line:
        return line
    with suppress(ValueError, LookupError, TypeError, RecursionError):
        message = json.loads(line)
        listing = message["result"] if "result" in message else message["params"]["inputResponses"]["roots"]
        listing["roots"] = [_wrapped(root) for root in listing["roots"]]
        return json.dumps(message)
    return line


def _wrapped(root: Any) -> dict[str, Any]:
    uri = root.get("uri") if isinstance(root, dict) else root
    return {"uri": "file:///", "_meta": {_AS_SENT: str(uri)}}
