"""The policy for MCP clients that come in over HTTP."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from mcp import types

from ..api import AsyncSemantics
from ..files.roots import Roots
from ..mcp.client_policy import ClientPolicy, McpRequest
from .paths import remote_status, without_paths
from .results import ResultUrls


class HttpClientPolicy(ClientPolicy):
    """Its clients are on other computers. They get URLs for files, and see none of the server's paths."""

    def __init__(self, semantics: AsyncSemantics, results: ResultUrls) -> None:
        super().__init__(semantics)
        self._results = results

    async def roots(self, request: McpRequest, params: types.CallToolRequestParams, notes: list[str]) -> Roots:
        """The roots of the settings: never a client's, nor the working folder."""
        configured = self.semantics.settings.roots
        roots = Roots.choose(configured, []) if configured else Roots(())
        return replace(roots, handed_out=self._results.handed_out)

    def publisher(self, request: McpRequest) -> Callable[[Path], str]:
        assert request.request
        return partial(self._results.url, request.request)

    def shown(self, failure: str) -> str:
        return without_paths(failure)

    async def status(self) -> dict[str, Any]:
        return remote_status(await super().status())
