"""The MCP face of the tools: listing, calling, progress, roots and the status resource."""

import logging
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import partial
from typing import Any

import anyio
from mcp import MCPError, types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.types.version import MODERN_PROTOCOL_VERSIONS

from ...errors import SemanticsError, first_line
from ...workers import VERSION
from .. import limits
from ..answers.paging import text_form
from ..context import Call, Progress, alongside
from ..runtime import Runtime, open_runtime
from ..settings import Settings
from ..sources.roots import Roots, path_of_uri
from ..tools.catalogue import TOOLS
from ..wording import excerpt, well_formed

STATUS_URI = "semantics://status"

_ROOTS_SECONDS = 3.0
_INSTRUCTIONS = (
    "Search, compare, cluster and classify text by meaning, on this computer and at no cost. "
    "When the text is in files, pass `paths` instead of reading or pasting it."
)

Context = ServerRequestContext[Runtime]

logger = logging.getLogger(__name__)


def build_server(settings: Settings) -> Server[Runtime]:
    """The SDK's low-level server: the tools declare their own flat schemas and word their own errors."""

    @asynccontextmanager
    async def lifespan(_: Server[Runtime]) -> AsyncIterator[Runtime]:
        async with open_runtime(settings) as runtime:
            yield runtime

    server = Server(
        "local-semantics",
        version=VERSION,
        instructions=_INSTRUCTIONS,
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


async def _list_tools(context: Context, params: types.PaginatedRequestParams | None) -> types.ListToolsResult:
    hints = types.ToolAnnotations(read_only_hint=True, idempotent_hint=True, open_world_hint=False)
    tools = [
        types.Tool(
            name=tool.name,
            title=tool.title,
            description=tool.description,
            input_schema=tool.arguments.schema(),
            annotations=hints,
        )
        for tool in TOOLS.values()
    ]
    return types.ListToolsResult(tools=tools)


async def _call_tool(
    context: Context, params: types.CallToolRequestParams
) -> types.CallToolResult | types.InputRequiredResult:
    """The one place where a failure becomes an error result."""
    started, runtime, sent = time.monotonic(), context.lifespan_context, params.arguments or {}
    if params.name not in TOOLS:
        return error_result(f"There is no tool {excerpt(params.name, 60)!r}. Use one of: {', '.join(TOOLS)}.")
    roots = Roots(())
    if sent.get("paths") or sent.get("examples_path"):
        offered = [] if runtime.settings.roots else await _client_roots(context, params)
        if offered is None:
            return types.InputRequiredResult(input_requests={"roots": types.ListRootsRequest()})
        roots = Roots.choose(runtime.settings.roots, offered)
    call = Call(runtime, roots, limits.CALL_SECONDS - (time.monotonic() - started))
    try:
        answer = partial(TOOLS[params.name].answer, call, sent)
        wants_progress = context.meta is not None and "progress_token" in context.meta
        result = await (alongside(answer, partial(_report, context, call.progress)) if wants_progress else answer())
        return types.CallToolResult(content=[types.TextContent(text=text_form(result))], structured_content=result)
    except SemanticsError as error:
        return error_result(str(error))
    except MemoryError:
        return error_result("The server ran out of memory on this call. Send fewer or smaller texts at a time.")
    except Exception as error:
        logger.exception("%s failed", params.name)
        return error_result(f"Internal error ({first_line(error)}). Other calls still work; please report this one.")


def error_result(message: str) -> types.CallToolResult:
    return types.CallToolResult(content=[types.TextContent(text=well_formed(message))], is_error=True)


async def _report(context: Context, progress: Progress) -> None:
    sent = 0.0
    with suppress(anyio.ClosedResourceError, anyio.BrokenResourceError, MCPError):
        while True:
            await anyio.sleep(1)
            # The protocol wants every value above the last, even while nothing is counted.
            sent = max(sent + 0.01, progress.done)
            await context.session.report_progress(sent, progress.total + 1 if progress.total else None, progress.stage)


async def _client_roots(context: Context, params: types.CallToolRequestParams) -> list[str] | None:
    """The folders that the client offers. None if they must be asked for in the reply, as newer protocols have it."""
    capabilities = context.session.client_capabilities
    if capabilities is None or capabilities.roots is None:
        return []
    listing: Any = None
    if context.protocol_version in MODERN_PROTOCOL_VERSIONS:
        if params.input_responses is None:
            return None
        listing = params.input_responses.get("roots")
    else:
        with anyio.move_on_after(_ROOTS_SECONDS), suppress(MCPError, ValueError):
            listing = await context.session.send_request(types.ListRootsRequest(), types.ListRootsResult)
    return [path_of_uri(uri) for root in getattr(listing, "roots", []) if (uri := str(root.uri)).startswith("file:")]


async def _list_resources(context: Context, params: types.PaginatedRequestParams | None) -> types.ListResourcesResult:
    description = "The encoder, its workers and its caches."
    status = types.Resource(name="status", uri=STATUS_URI, description=description, mime_type="application/json")
    return types.ListResourcesResult(resources=[status])


async def _list_resource_templates(
    context: Context, params: types.PaginatedRequestParams | None
) -> types.ListResourceTemplatesResult:
    return types.ListResourceTemplatesResult(resource_templates=[])


async def _read_resource(context: Context, params: types.ReadResourceRequestParams) -> types.ReadResourceResult:
    if str(params.uri) != STATUS_URI:
        raise MCPError(types.INVALID_PARAMS, f"There is no such resource. The only one is {STATUS_URI}.")
    text = text_form(await context.lifespan_context.status())
    contents = types.TextResourceContents(uri=STATUS_URI, mime_type="application/json", text=text)
    return types.ReadResourceResult(contents=[contents])
