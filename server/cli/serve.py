"""The command `serve`."""

import argparse

from ..api import AsyncSemantics
from ..mcp.serve import serve


def run(options: argparse.Namespace) -> int:
    serve(AsyncSemantics())
    return 0
