"""`GET /metrics`. No label holds anything that a client wrote."""

import time
from collections.abc import Iterator, Mapping
from typing import Any

from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, Histogram, ProcessCollector, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from .admission import Budget
from .connections import Connections

_ROUTES = ("/mcp", "/v1/embeddings", "/v1/rerank", "/v2/rerank", "/v1/models", "/health", "/metrics", "/results/")
_BUCKETS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 20, 45)
_DISCONNECTED = 499


class Metrics(Collector):
    """The times of requests, and the state of the engine and the server at each scrape."""

    def __init__(self, connections: Connections) -> None:
        self._connections = connections
        self._status: Mapping[str, Any] = {}
        self._held: Mapping[Budget, int] = {}
        self._registry = CollectorRegistry()
        self._seconds = Histogram(
            "semantics_request_seconds",
            "HTTP requests. Status 499 is a client that left.",
            ("route", "status"),
            registry=self._registry,
            buckets=_BUCKETS,
        )
        ProcessCollector(registry=self._registry)
        self._registry.register(self)

    def around(self, app: ASGIApp) -> ASGIApp:
        """The app, with each of its requests timed."""

        async def timed(scope: Scope, receive: Receive, send: Send) -> None:
            started = time.perf_counter()
            sender = _StatusWatcher(send)
            try:
                await app(scope, receive, sender)
            finally:
                histogram = self._seconds.labels(_route_of(scope["path"]), sender.outcome)
                histogram.observe(time.perf_counter() - started)

        return timed

    def response(self, status: Mapping[str, Any], held: Mapping[Budget, int]) -> Response:
        self._status = status
        self._held = held
        return Response(generate_latest(self._registry), media_type=CONTENT_TYPE_LATEST)

    def collect(self) -> Iterator[Metric]:
        yield from self._of_engine()
        yield from self._of_server()

    def _of_engine(self) -> Iterator[Metric]:
        status = self._status
        cache = status["cache"]
        yield CounterMetricFamily("semantics_texts_encoded", "Texts that went through the model.", status["encoded"])
        yield CounterMetricFamily("semantics_batches", "Batches that went through the model.", status["batches"])
        yield CounterMetricFamily("semantics_cache_hits", "Vectors that were found in memory.", cache["hits"])
        yield CounterMetricFamily("semantics_cache_misses", "Vectors that were not.", cache["misses"])
        yield GaugeMetricFamily("semantics_cache_bytes", "Vectors in memory, with their texts.", cache["bytes"])
        yield GaugeMetricFamily("semantics_texts_queued", "Texts that wait for an encoder.", status["queued"])
        yield GaugeMetricFamily("semantics_workers", "Live encoders.", len(status["workers"]))

    def _of_server(self) -> Iterator[Metric]:
        calls = GaugeMetricFamily("semantics_calls", "Requests under way.", labels=["size"])
        calls.add_metric(["small"], self._held.get(Budget.SMALL_CALLS, 0))
        calls.add_metric(["large"], self._held.get(Budget.LARGE_CALLS, 0))
        yield calls
        yield GaugeMetricFamily("semantics_connections", "Open connections.", len(self._connections))
        meaning = "Connections that were closed because their client kept the server waiting."
        yield CounterMetricFamily("semantics_connections_dropped", meaning, self._connections.dropped)


class _StatusWatcher:
    """Sends a response on, and keeps its status once all of it is sent."""

    def __init__(self, send: Send) -> None:
        self._send = send
        self._status = 0
        self.outcome = _DISCONNECTED

    async def __call__(self, message: Message) -> None:
        if message["type"] == "http.response.start":
            self._status = message["status"]
        elif not message.get("more_body"):
            self.outcome = self._status
        await self._send(message)


def _route_of(path: str) -> str:
    for route in _ROUTES:
        if path.startswith(route):
            return route
    return "other"
