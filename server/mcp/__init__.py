"""The MCP server: what it says of itself, its list of tools, and the status resource."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from mcp import MCPError, types
from mcp.server.lowlevel import Server

from ...workers import VERSION
from ...workers.addresses import without_secrets
from ..answers.answer import as_json
from ..api import AsyncSemantics
from ..settings import Settings
from ..text.wording import excerpt
from ..tools import TOOLS
from .calls import call_tool
from .client_policy import ClientPolicy, McpRequest

STATUS_URI = "semantics://status"

_INSTRUCTIONS = (
    "These tools read files themselves: pass `paths`, and never read a file to paste it. "
    "Use semantic_search before grep when you do not know the exact words, to see a name's definition with its uses, "
    "to outline a file or a folder, and for PDF, Office files and mail. Its hits are whole functions and sections, so "
    "there is seldom need to read the file. Use grep for an exact string or a pattern. "
    "For more rows than you would read, cluster_texts says what they are about, classify_texts labels and counts them "
    "or finds all on one subject, and compare_texts finds repeats, matches two lists or shows what changed."
)

_Page = types.PaginatedRequestParams | None


def build_server(semantics: AsyncSemantics, policy: ClientPolicy | None = None) -> Server[ClientPolicy]:
    """The server. It is the SDK's low-level one, since the tools declare their own schemas and word their errors."""

    @asynccontextmanager
    async def lifespan(_: Server[ClientPolicy]) -> AsyncIterator[ClientPolicy]:
        async with semantics:
            yield policy or ClientPolicy(semantics)

    server = Server(
        "local-semantics",
        version=VERSION,
        instructions=f"{_INSTRUCTIONS} {_where_text_goes(semantics.settings)}",
        lifespan=lifespan,
        on_list_tools=_list_tools,
        on_call_tool=call_tool,
        on_list_resources=_list_resources,
        on_list_resource_templates=_list_resource_templates,
        on_read_resource=_read_resource,
    )
    # The SDK's default is a tracing span around every request, which nothing here collects.
    server.middleware.clear()
    return server


def _where_text_goes(settings: Settings) -> str:
    address = settings.wanted().address
    if not address:
        return "Local and free."
    kind = "Ray cluster" if settings.encoder == "ray" else "service"
    shown_address = excerpt(without_secrets(address), 70)
    return f"All text is sent to the {kind} at {shown_address}."


async def _list_tools(request: McpRequest, params: _Page) -> types.ListToolsResult:
    settings = request.lifespan_context.semantics.settings
    sends_text_away = bool(settings.wanted().address)
    hints = types.ToolAnnotations(read_only_hint=True, idempotent_hint=True, open_world_hint=sends_text_away)
    tools = [
        types.Tool(
            name=tool.name,
            title=tool.title,
            description=f"{tool.arguments.description} {_where_text_goes(settings)}",
            input_schema=tool.arguments.input_schema(),
            annotations=hints,
            # Without this, a host that defers tools does not show them to its model.
            _meta={"anthropic/alwaysLoad": True},
        )
        for tool in TOOLS.values()
    ]
    return types.ListToolsResult(tools=tools)


async def _list_resources(request: McpRequest, params: _Page) -> types.ListResourcesResult:
    description = "The encoder, its workers and its caches."
    status = types.Resource(name="status", uri=STATUS_URI, description=description, mime_type="application/json")
    return types.ListResourcesResult(resources=[status])


async def _list_resource_templates(request: McpRequest, params: _Page) -> types.ListResourceTemplatesResult:
    return types.ListResourceTemplatesResult(resource_templates=[])


async def _read_resource(request: McpRequest, params: types.ReadResourceRequestParams) -> types.ReadResourceResult:
    if str(params.uri) != STATUS_URI:
        raise MCPError(types.INVALID_PARAMS, f"There is no such resource. The only one is {STATUS_URI}.")
    status = await request.lifespan_context.status()
    contents = types.TextResourceContents(uri=STATUS_URI, mime_type="application/json", text=as_json(status))
    return types.ReadResourceResult(contents=[contents])
