"""The routes, inside the middleware that every request passes: metrics, the guard, then admission."""

from functools import partial

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import ASGIApp

from ...workers import VERSION
from ..api import AsyncSemantics
from .admission import Admission
from .bodies import RefusalError, json_response, refusal
from .connections import Connections
from .embeddings import embeddings, models
from .guard import Guard
from .metrics import Metrics
from .rerank import rerank
from .results import ResultUrls


def build_app(
    semantics: AsyncSemantics, host: str, mcp: ASGIApp, results: ResultUrls, connections: Connections
) -> ASGIApp:
    metrics = Metrics(connections)

    async def scrape(request: Request) -> Response:
        return metrics.response(await semantics.status(), admission.held)

    routes = [
        Route("/mcp", mcp),
        Route("/v1/embeddings", partial(embeddings, semantics), methods=["POST"]),
        Route("/v1/rerank", partial(rerank, semantics), methods=["POST"]),
        # Cohere's newer client sends the same request here.
        Route("/v2/rerank", partial(rerank, semantics), methods=["POST"]),
        Route("/v1/models", partial(models, semantics)),
        Route("/results/{name}", results.serve),
        Route("/health", _health),
        Route("/metrics", scrape),
    ]
    handlers = {RefusalError: _refused, HTTPException: _unknown_route, Exception: _failed}
    admission = Admission(Starlette(routes=routes, exception_handlers=handlers))
    token = semantics.settings.token.get_secret_value()
    guard = Guard(admission, token, [host, *semantics.settings.allowed_hosts])
    return metrics.around(guard)


async def _health(request: Request) -> Response:
    return json_response({"status": "ok", "version": VERSION})


async def _refused(request: Request, error: RefusalError) -> Response:
    return error.response


async def _unknown_route(request: Request, error: HTTPException) -> Response:
    advice = "Use POST /mcp, POST /v1/embeddings, POST /v1/rerank, GET /health or GET /metrics."
    return refusal(error.status_code, "unknown_url", advice)


async def _failed(request: Request, error: Exception) -> Response:
    return refusal(500, "internal_error", f"Internal error ({type(error).__name__}). Other calls still work.")
