"""One tool call over MCP: its roots, its progress, and its answer or failure as a result."""

import logging
import time
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import anyio
from mcp import MCPError, types

from ...errors import OUT_OF_DESCRIPTORS, ModelError, SemanticsError, first_line, is_out_of_descriptors
from .. import limits
from ..answers.answer import as_json
from ..call import Progress
from ..files.roots import Roots
from ..tasks import companions
from ..text.wording import excerpt, well_formed
from ..tools import TOOLS
from .client_policy import McpRequest

_ARGUMENTS_THAT_READ_FILES = ("paths", "examples_path", "against", "at", "like")

logger = logging.getLogger(__name__)


async def call_tool(
    request: McpRequest, params: types.CallToolRequestParams
) -> types.CallToolResult | types.InputRequiredResult:
    """Answer `tools/call`. This is the one place where a failure becomes an error result."""
    if params.name not in TOOLS:
        message = f"There is no tool {excerpt(params.name, 60)!r}. Use one of: {', '.join(TOOLS)}."
        raise MCPError(types.INVALID_PARAMS, well_formed(message))
    policy = request.lifespan_context
    try:
        answer = await _answer(request, params)
    except ModelError as error:
        return error_result(policy.shown(str(error)))
    except SemanticsError as error:
        return error_result(str(error))
    except MemoryError:
        return error_result("The server ran out of memory on this call. Send fewer or smaller texts at a time.")
    except Exception as error:
        if is_out_of_descriptors(error):
            return error_result(f"The server is out of open files. {OUT_OF_DESCRIPTORS}")
        logger.exception("%s failed", params.name)
        cause = policy.shown(first_line(error))
        return error_result(f"Internal error ({cause}). Other calls still work; please report this one.")
    if answer is None:
        return types.InputRequiredResult(input_requests={"roots": types.ListRootsRequest()})
    if isinstance(answer, str):
        # A host that gets both forms shows its model only the structured one.
        return types.CallToolResult(content=[types.TextContent(text=answer)])
    text = types.TextContent(text=as_json(answer))
    return types.CallToolResult(content=[text], structured_content=answer)


def error_result(message: str) -> types.CallToolResult:
    text = types.TextContent(text=well_formed(message))
    return types.CallToolResult(content=[text], is_error=True)


async def _answer(request: McpRequest, params: types.CallToolRequestParams) -> Any | None:
    """The tool's answer, or None if the client must first send its roots."""
    deadline = time.monotonic() + limits.CALL_SECONDS
    policy = request.lifespan_context
    sent = params.arguments or {}
    notes: list[str] = []
    roots = Roots(())
    if _reads_files(sent):
        roots = await policy.roots(request, params, notes)
    if roots is None:
        return None

    async with policy.semantics.call(roots, deadline - time.monotonic()) as call:
        call.notes += notes
        call.publish = policy.publisher(request)
        if not _wants_progress(request):
            return await policy.semantics.fitted_answer(call, params.name, sent)
        async with companions() as group:
            group.start_soon(_report_progress, request, call.progress)
            return await policy.semantics.fitted_answer(call, params.name, sent)


def _reads_files(sent: Mapping[str, Any]) -> bool:
    return any(sent.get(name) for name in _ARGUMENTS_THAT_READ_FILES)


def _wants_progress(request: McpRequest) -> bool:
    return request.meta is not None and "progress_token" in request.meta


async def _report_progress(request: McpRequest, progress: Progress) -> None:
    reported = 0.0
    with suppress(anyio.ClosedResourceError, anyio.BrokenResourceError, MCPError):
        while True:
            await anyio.sleep(1)
            # The protocol wants every value above the last, even while nothing is counted.
            reported = max(reported + 0.01, progress.done)
            total = progress.total + 1 if progress.total else None
            message = f"{progress.stage}: {progress.detail}" if progress.detail else progress.stage
            await request.session.report_progress(reported, total, message)
