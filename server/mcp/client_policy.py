"""The part of serving MCP that depends on how a client comes in."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from mcp import types
from mcp.server.context import ServerRequestContext

from ..api import AsyncSemantics
from ..files.roots import Roots
from .roots import client_roots


class ClientPolicy:
    """The policy for a client on the same computer. HTTP has its own."""

    def __init__(self, semantics: AsyncSemantics) -> None:
        self.semantics = semantics

    async def roots(self, request: "McpRequest", params: types.CallToolRequestParams, notes: list[str]) -> Roots | None:
        """What a call may read. None if the client must first be asked."""
        configured = self.semantics.settings.roots
        if configured:
            return Roots.choose(configured, [])
        return await client_roots(request, params, notes)

    def publisher(self, request: "McpRequest") -> Callable[[Path], str]:
        """A function that gives the name by which the client can get a result file."""
        return str

    def shown(self, failure: str) -> str:
        """What the client may see of a failure that is the server's own."""
        return failure

    async def status(self) -> dict[str, Any]:
        return await self.semantics.status()


McpRequest = ServerRequestContext[ClientPolicy]
