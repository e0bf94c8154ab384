"""What a process that was launched to listen at an address does first."""

import json
import os
import sys
from typing import Any

from ...workers.child import close_standard_input
from .address import channel
from .launch import Listener


def detach() -> tuple[dict[str, Any], Listener]:
    """Leave the starter, and take the address. Returns the config that came on standard input, and the listener.

    Call it before the slow imports, so that clients wait for this process and start no other.
    """
    setup = json.load(sys.stdin)
    close_standard_input()
    # After the fork it belongs to no server's process tree. That is safe here: no thread exists yet.
    if sys.platform != "win32" and os.fork():
        os._exit(0)
    # After a fork, asking macOS for its proxies may crash. With any proxy variable set, urllib does not ask.
    if sys.platform == "darwin":
        os.environ.setdefault("no_proxy", "localhost")
    return setup["config"], channel.take_address(setup["address"])
