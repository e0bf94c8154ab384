"""`GET /metrics`. No label holds anything that a client wrote."""

import time
from collections.abc import Iterator, Mapping
from typing import Any

from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, Histogram, ProcessCollector, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_ROUTES = ("/mcp", "/v1/embeddings", "/v1/models", "/health", "/metrics", "/results/")
_BUCKETS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 20, 45)
_DISCONNECTED = 499


class Metrics(Collector):
    def __init__(self) -> None:
        self._status: Mapping[str, Any] = {}
        self._held: Mapping[str, int] = {}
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
        async def timed(scope: Scope, receive: Receive, send: Send) -> None:
            started, status, outcome = time.perf_counter(), 0, _DISCONNECTED

            async def watched(message: Message) -> None:
                nonlocal status, outcome
                status = message.get("status", status)
                if message["type"] != "http.response.start" and not message.get("more_body"):
                    outcome = status
                await send(message)

            try:
                await app(scope, receive, watched)
            finally:
                route = next((route for route in _ROUTES if scope["path"].startswith(route)), "other")
                self._seconds.labels(route, outcome).observe(time.perf_counter() - started)

        return timed

    def response(self, status: Mapping[str, Any], held: Mapping[str, int]) -> Response:
        self._status, self._held = status, held
        return Response(generate_latest(self._registry), media_type=CONTENT_TYPE_LATEST)

    def collect(self) -> Iterator[Metric]:
        status, cache = self._status, self._status["cache"]
        yield CounterMetricFamily("semantics_texts_encoded", "Texts that went through the model.", status["encoded"])
        yield CounterMetricFamily("semantics_batches", "Batches that went through the model.", status["batches"])
        yield CounterMetricFamily("semantics_cache_hits", "Vectors that were found in memory.", cache["hits"])
        yield CounterMetricFamily("semantics_cache_misses", "Vectors that were not.", cache["misses"])
        yield GaugeMetricFamily("semantics_cache_bytes", "Vectors in memory, with their texts.", cache["bytes"])
        yield GaugeMetricFamily("semantics_texts_queued", "Texts that wait for an encoder.", status["queued"])
        yield GaugeMetricFamily("semantics_workers", "Live encoders.", len(status["workers"]))
        calls = GaugeMetricFamily("semantics_calls", "Requests under way.", labels=["size"])
        for size in ("small", "large"):
            calls.add_metric([size], self._held.get(f"{size} calls", 0))
        yield calls
