"""The shared engine's process. Its setup comes on standard input."""

import os
import sys

from .detaching import detach

if __name__ == "__main__":
    config, listener = detach()

    from .daemon import main

    main(config, listener)
    if sys.platform == "win32":
        # A thread still waits on the pipe for a client, and a usual exit would wait for that thread.
        os._exit(0)
