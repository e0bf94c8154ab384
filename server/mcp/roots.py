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
from ..wording import listed

ROOTS_SECONDS = 20.0

_AS_SENT = "local-semantics/uri"
_ADVICE = "Call again, or set MCP_SEMANTICS_ROOTS in the server's settings."


async def client_roots(
    request: ServerRequestContext[Any], params: types.CallToolRequestParams, notes: list[str]
) -> Roots | None:
    """None if they must be asked for in the reply, as newer protocols have it."""
    capabilities = request.session.client_capabilities
    if capabilities is None or capabilities.roots is None:
        return Roots.choose((), [])
    listing: Any = None
    if request.protocol_version in MODERN_PROTOCOL_VERSIONS:
        if params.input_responses is None:
            return None
        listing = params.input_responses.get("roots")
    else:
        with anyio.move_on_after(ROOTS_SECONDS), suppress(MCPError, ValueError):
            listing = await request.session.send_request(types.ListRootsRequest(), types.ListRootsResult)
    if not isinstance(listing, types.ListRootsResult):
        raise InputError(f"The client offers roots, but did not list them, so nothing was read. {_ADVICE}")
    paths = {
        uri: path_of_uri(uri) for root in listing.roots for uri in [str((root.meta or {}).get(_AS_SENT, root.uri))]
    }
    unusable = [uri for uri, path in paths.items() if not path or "\0" in path]
    if unusable and len(unusable) == len(paths):
        raise InputError(f"None of the client's roots ({listed(unusable)}) is a folder on this computer. {_ADVICE}")
    roots = Roots.choose((), [path for uri, path in paths.items() if path and uri not in unusable])
    if unusable:
        notes.append(f"These roots are not folders on this computer, and were left out: {listed(unusable)}.")
    elif not paths and roots.folders:
        notes.append(f"The client lists no roots, so paths start at {roots.folders[0]}.")
    return roots


def with_valid_roots(line: str) -> str:
    """The SDK rejects a whole list for one root that is no file URI. So each goes beside one that it accepts."""
    if '"roots"' not in line:
        return line
    with suppress(ValueError, LookupError, TypeError, RecursionError):
        message = json.loads(line)
        listing = message["result"] if "result" in message else message["params"]["inputResponses"]["roots"]
        sent = [root.get("uri") if isinstance(root, dict) else root for root in listing["roots"]]
        listing["roots"] = [{"uri": "file:///", "_meta": {_AS_SENT: str(uri)}} for uri in sent]
        return json.dumps(message)
    return line
