"""The command `serve`."""

import argparse
import threading
from contextlib import suppress
from functools import partial

from ...batching.shared.address import connect_or_start
from ...errors import InputError
from ...workers import frames
from ...workers.backends import BACKENDS, describe
from ..settings import Settings
from .startup import lasting_imports

HOST, PORT = "127.0.0.1", 8765


def run(options: argparse.Namespace) -> int:
    port = PORT if options.port is None else options.port
    if not options.http and (options.host, options.port) != (None, None):
        raise InputError("--host and --port are for HTTP. Add --http.")
    if not 0 <= port <= 65535:
        raise InputError(f"--port is {port}. Give a number from 1 to 65535, or 0 for any free port.")
    threading.Thread(target=_head_start, args=[Settings.load()], daemon=True).start()
    with lasting_imports():
        from ..api import AsyncSemantics

        if options.http:
            from ..http.serve import serve as serve_http

            serve = partial(serve_http, host=HOST if options.host is None else options.host, port=port)
        else:
            from ..mcp.serve import serve
    serve(AsyncSemantics())
    return 0


def _head_start(settings: Settings) -> None:
    """While this process imports, another core can start the engine. A call reports any fault."""
    if settings.share and (settings.encoder == "auto" or BACKENDS[settings.encoder].is_light):
        with suppress(Exception):
            model = describe(settings.wanted(), fetch=False)
            if model and BACKENDS[model.encoder].is_light:
                with connect_or_start(settings.engine_config(model)) as connection:
                    connection.sendall(frames.pack({"op": "warm", "id": 0}))
