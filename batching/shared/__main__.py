"""The shared engine's process. Its setup comes on standard input."""

import json
import os
import sys

from ...workers.child import close_standard_input

if __name__ == "__main__":
    setup = json.load(sys.stdin)
    close_standard_input()
    # The address is taken before the slow imports, so that clients wait for this engine and start no other.
    if sys.platform == "win32":
        from .win32 import take_address
    else:
        from .unix import take_address

        # After the fork the engine belongs to no server's process tree. It is safe here: no thread exists yet.
        if os.fork():
            os._exit(0)
        # After a fork, asking macOS for its proxies may crash. With any proxy variable set, urllib does not ask.
        if sys.platform == "darwin":
            os.environ.setdefault("no_proxy", "localhost")
    listener = take_address(setup["address"])

    from .daemon import main

    main(setup["config"], listener)
    if sys.platform == "win32":
        # A thread still waits on the pipe for a client, and a usual exit would wait for that thread.
        os._exit(0)
