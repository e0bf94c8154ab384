"""The command `serve`."""

import argparse
import threading
from contextlib import suppress

from ...batching.shared.starting import warm_up
from ...errors import InputError
from ...workers.backends import BACKENDS, describe
from ..settings import Settings
from .startup import lasting_imports

HOST = "127.0.0.1"
PORT = 8765


def run(options: argparse.Namespace) -> int:
    names_an_address = options.host is not None or options.port is not None
    if names_an_address and not options.http:
        raise InputError("--host and --port are for HTTP. Add --http.")
    host = HOST if options.host is None else options.host
    port = PORT if options.port is None else options.port
    if not 0 <= port <= 65535:
        raise InputError(f"--port is {port}. Give a number from 1 to 65535, or 0 for any free port.")

    threading.Thread(target=_start_engine, args=[Settings.load()], daemon=True).start()
    keywords = {"answers": options.answers} if options.answers else {}
    if options.http:
        _serve_http(host, port, keywords)
    else:
        _serve_stdio(keywords)
    return 0


def _serve_http(host: str, port: int, keywords: dict[str, str]) -> None:
    with lasting_imports():
        from ..api import AsyncSemantics
        from ..http.serve import serve
    serve(AsyncSemantics(**keywords), host, port)


def _serve_stdio(keywords: dict[str, str]) -> None:
    with lasting_imports():
        from ..api import AsyncSemantics
        from ..mcp.serve import serve
    serve(AsyncSemantics(**keywords))


def _start_engine(settings: Settings) -> None:
    """Start the shared engine on another core while this process imports, if its workers cost little."""
    may_be_light = settings.encoder == "auto" or BACKENDS[settings.encoder].is_light
    if not settings.share or not may_be_light:
        return
    # The first call reports any fault.
    with suppress(Exception):
        model = describe(settings.wanted(), fetch=False)
        if model and BACKENDS[model.encoder].is_light:
            warm_up(settings.engine_config(model))
