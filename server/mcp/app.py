"""The MCP face of the tools: listing, calling, progress and the status resource."""

import logging
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Any

import anyio
from mcp import MCPError, types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server

from ...errors import ModelError, SemanticsError, first_line
from ...workers import VERSION
from ...workers.addresses import without_secrets
from .. import limits
from ..answers.paging import text_form
from ..api import AsyncSemantics
from ..call import Progress
from ..files.roots import Roots
from ..tasks import companions
from ..tools.catalogue import TOOLS
from ..wording import excerpt, well_formed
from .roots import client_roots

STATUS_URI = "semantics://status"

_READS_FILES = ("paths", "examples_path", "against", "at", "like")
_INSTRUCTIONS = (
    "Search, compare, cluster and classify text by meaning. When the text is in files, pass `paths` instead of "
    "reading or pasting it."
)

logger = logging.getLogger(__name__)


class Door:
    """What depends on how a client comes in. This one is for a client on the same computer."""

    def __init__(self, semantics: AsyncSemantics) -> None:
        self.semantics = semantics

    async def roots(self, request: "McpRequest", params: types.CallToolRequestParams, notes: list[str]) -> Roots | None:
        configured = self.semantics.settings.roots
        return Roots.choose(configured, []) if configured else await client_roots(request, params, notes)

    def publisher(self, request: "McpRequest") -> Callable[[Path], str]:
        return str

    def shown(self, failure: str) -> str:
        """A failure that is the server's, and not the caller's."""
        return failure

    async def status(self) -> dict[str, Any]:
        return await self.semantics.status()


McpRequest = ServerRequestContext[Door]


def build_server(semantics: AsyncSemantics, door: Door | None = None) -> Server[Door]:
    """The SDK's low-level server: the tools declare their own flat schemas and word their own errors."""

    @asynccontextmanager
    async def lifespan(_: Server[Door]) -> AsyncIterator[Door]:
        async with semantics:
            yield door or Door(semantics)

    server = Server(
        "local-semantics",
        version=VERSION,
        instructions=f"{_INSTRUCTIONS} {_where_text_goes(semantics)}",
        lifespan=lifespan,
        on_list_tools=_list_tools,
        on_call_tool=_call_tool,
        on_list_resources=_list_resources,
        on_list_resource_templates=_list_resource_templates,
        on_read_resource=_read_resource,
    )
    # The SDK's default is a tracing span around every request, which nothing here collects.
    server.middleware.clear()
    return server


def _where_text_goes(semantics: AsyncSemantics) -> str:
    if not (address := semantics.settings.wanted().address):
        return "Local and free."
    kind = "Ray cluster" if semantics.settings.encoder == "ray" else "service"
    return f"All text is sent to the {kind} at {excerpt(without_secrets(address), 70)}."


async def _list_tools(request: McpRequest, params: types.PaginatedRequestParams | None) -> types.ListToolsResult:
    semantics = request.lifespan_context.semantics
    is_sent = bool(semantics.settings.wanted().address)
    hints = types.ToolAnnotations(read_only_hint=True, idempotent_hint=True, open_world_hint=is_sent)
    tools = [
        types.Tool(
            name=tool.name,
            title=tool.title,
            description=f"{tool.description} {_where_text_goes(semantics)}",
            input_schema=tool.arguments.input_schema(),
            annotations=hints,
        )
        for tool in TOOLS.values()
    ]
    return types.ListToolsResult(tools=tools)


async def _call_tool(
    request: McpRequest, params: types.CallToolRequestParams
) -> types.CallToolResult | types.InputRequiredResult:
    """The one place where a failure becomes an error result."""
    if params.name not in TOOLS:
        message = f"There is no tool {excerpt(params.name, 60)!r}. Use one of: {', '.join(TOOLS)}."
        raise MCPError(types.INVALID_PARAMS, well_formed(message))
    try:
        result = await _answer(request, params)
    except ModelError as error:
        return error_result(request.lifespan_context.shown(str(error)))
    except SemanticsError as error:
        return error_result(str(error))
    except MemoryError:
        return error_result("The server ran out of memory on this call. Send fewer or smaller texts at a time.")
    except Exception as error:
        logger.exception("%s failed", params.name)
        cause = request.lifespan_context.shown(first_line(error))
        return error_result(f"Internal error ({cause}). Other calls still work; please report this one.")
    if result is None:
        return types.InputRequiredResult(input_requests={"roots": types.ListRootsRequest()})
    return types.CallToolResult(content=[types.TextContent(text=text_form(result))], structured_content=result)


async def _answer(request: McpRequest, params: types.CallToolRequestParams) -> dict[str, Any] | None:
    started, door, sent, notes = time.monotonic(), request.lifespan_context, params.arguments or {}, list[str]()
    semantics = door.semantics
    roots = await door.roots(request, params, notes) if any(map(sent.get, _READS_FILES)) else Roots(())
    if roots is None:
        return None
    async with semantics.call(roots, limits.CALL_SECONDS - (time.monotonic() - started)) as call:
        call.notes += notes
        call.publish = door.publisher(request)
        if request.meta is None or "progress_token" not in request.meta:
            return await semantics.fitted_answer(call, params.name, sent)
        async with companions() as group:
            group.start_soon(_report, request, call.progress)
            return await semantics.fitted_answer(call, params.name, sent)


def error_result(message: str) -> types.CallToolResult:
    return types.CallToolResult(content=[types.TextContent(text=well_formed(message))], is_error=True)


async def _report(request: McpRequest, progress: Progress) -> None:
    sent = 0.0
    with suppress(anyio.ClosedResourceError, anyio.BrokenResourceError, MCPError):
        while True:
            await anyio.sleep(1)
            # The protocol wants every value above the last, even while nothing is counted.
            sent = max(sent + 0.01, progress.done)
            await request.session.report_progress(sent, progress.total + 1 if progress.total else None, progress.stage)


async def _list_resources(
    request: McpRequest, params: types.PaginatedRequestParams | None
) -> types.ListResourcesResult:
    description = "The encoder, its workers and its caches."
    status = types.Resource(name="status", uri=STATUS_URI, description=description, mime_type="application/json")
    return types.ListResourcesResult(resources=[status])


async def _list_resource_templates(
    request: McpRequest, params: types.PaginatedRequestParams | None
) -> types.ListResourceTemplatesResult:
    return types.ListResourceTemplatesResult(resource_templates=[])


async def _read_resource(request: McpRequest, params: types.ReadResourceRequestParams) -> types.ReadResourceResult:
    if str(params.uri) != STATUS_URI:
        raise MCPError(types.INVALID_PARAMS, f"There is no such resource. The only one is {STATUS_URI}.")
    text = text_form(await request.lifespan_context.status())
    contents = types.TextResourceContents(uri=STATUS_URI, mime_type="application/json", text=text)
    return types.ReadResourceResult(contents=[contents])
